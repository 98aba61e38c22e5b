"""The cards that choose the points and the learners."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QPushButton

from workbench.engine.base.options import Configurable, option
from workbench.engine.learners import learners_for
from workbench.engine.learners.base import Learner
from workbench.engine.teaching.drawings import kept_drawings
from workbench.engine.teaching.playground.points import MOST_CLASSES
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.sources import numeric_columns
from workbench.engine.teaching.playground.terms import HIGHEST_DEGREE
from workbench.engine.teaching.playground.training import Setup
from workbench.gui.tabs.playground.state import CORPUS, LESSON, PlaygroundState
from workbench.gui.widgets.basic import Choice, Note, button, tip
from workbench.gui.widgets.layouts import Card, column, row
from workbench.gui.widgets.option_form import FormSlot, OptionForm
from workbench.plots.canvas.marks import symbol_path
from workbench.plots.playground.plane import class_styles

_MOST_COLUMNS = 2000
_ERASE = "Eraser"


def _marker(colour: str, symbol: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(symbol_path(symbol, 34).translated(24, 24), QColor(colour))
    return QIcon(picture)


class PointsCard(Card):
    def __init__(self, state: PlaygroundState) -> None:
        super().__init__("Points")
        self._state = state
        self.source = Choice("Points").shrinkable()
        self.source.setObjectName("playground-source")
        self.source.activated.connect(lambda: state.choose_source(self.source.currentData()))
        self.axes = [Choice(f"{name} axis").shrinkable(4) for name in "xy"]
        for axis, choice in enumerate(self.axes):
            choice.activated.connect(partial(self._choose_column, axis))
        self.brushes = [self._brush(class_id) for class_id in range(MOST_CLASSES)]
        self.eraser = self._brush(None)
        self.held = QCheckBox("Add as held out")
        self.held.setToolTip(
            tip("New points are held out: the model is scored on them, but does not learn from them.")
        )
        self.held.clicked.connect(lambda: state.set_brush(state.brush, self.held.isChecked()))
        self.undo = button("Undo", state.undo, "link", "Undo the last change to the points.")
        self.reset = button("Undo all", state.reset, "link", "Undo all your changes to this set of points.")
        self.clear = button("Delete all", state.clear, "link", "Remove every point.")
        for link in (self.undo, self.reset, self.clear):
            self.header.addWidget(link)
        hint = Note("Click to add, drag to move, right-click to delete.")
        brushes = row(*self.brushes, None, self.eraser, spacing=2)
        self.body.addLayout(
            column(self.source, row(*self.axes, spacing=4), brushes, self.held, hint, spacing=4)
        )
        state.app.corpus_changed.connect(self._list_sources)
        state.drawings_changed.connect(self._list_sources)
        state.choices_changed.connect(self._show)
        state.points_changed.connect(self._show_edits)
        self._list_sources()

    def _brush(self, class_id: int | None) -> QPushButton:
        made = button(
            _ERASE if class_id is None else "",
            lambda: self._state.set_brush(class_id, self._state.brush_held),
        )
        made.setCheckable(True)
        made.setStyleSheet("QPushButton { padding: 4px 6px; }")
        return made

    def _list_sources(self) -> None:
        corpus = self._state.app.corpus
        names = numeric_columns(corpus)[:_MOST_COLUMNS] if corpus else ()
        sources = [(preset.title, preset.name) for preset in PRESETS]
        sources += [("The open corpus in 2D", CORPUS)] * (corpus is not None)
        self.source.fill([*sources, *((each.title, each.name) for each in kept_drawings())])
        for choice in self.axes:
            choice.fill([("automatic", ""), *((name, name) for name in names)])
        self._show()

    def _choose_column(self, axis: int, index: int) -> None:
        chosen = [choice.currentData() for choice in self.axes]
        if chosen[axis] and chosen[1 - axis] in ("", chosen[axis]):
            chosen[1 - axis] = self.axes[axis].itemData(2 if index == 1 else 1)
        self._state.choose_source(CORPUS, tuple(chosen) if chosen[axis] else ())

    def _show(self) -> None:
        state, points = self._state, self._state.points
        if state.lesson_points and self.source.findData(LESSON) < 0:
            self.source.insertItem(0, "The lesson's points", LESSON)
        self.source.show_value(state.source)
        for choice, name in zip(self.axes, state.columns or ("", ""), strict=True):
            choice.setVisible(state.source == CORPUS and choice.count() > 2)
            choice.show_value(name)
        for class_id, brush in enumerate(self.brushes):
            brush.setHidden(class_id >= len(points.classes))
            brush.setChecked(class_id == state.brush)
            if class_id < len(points.classes):
                brush.setIcon(_marker(*class_styles(points)[class_id]))
                brush.setAccessibleName(f"Add points of {points.classes[class_id]}")
                brush.setToolTip(tip(brush.accessibleName()))
        self.eraser.setChecked(state.brush is None)
        self.held.setChecked(state.brush_held)
        self._show_edits()

    def _show_edits(self) -> None:
        self.undo.setEnabled(bool(self._state.earlier))
        self.reset.setEnabled(self._state.edited)
        self.clear.setEnabled(len(self._state.points) > 0)


@dataclass(frozen=True)
class _PolynomialTerms(Configurable):
    name: ClassVar[str] = "inputs"

    degree: int = option(
        1,
        "Give the learner products of the coordinates as extra features. Degree 2 adds x₁², x₁x₂ and x₂², "
        "so the boundary can curve.",
        low=1,
        high=HIGHEST_DEGREE,
    )


class LearnerCard(Card):
    def __init__(self, state: PlaygroundState, side: int) -> None:
        super().__init__()
        self.setObjectName(f"playground-learner:{side}")
        self._state, self._side = state, side
        name = "Second learner" if side else "Learner"
        self.choice = Choice(name, [(each.title, each.name) for each in learners_for(None)]).shrinkable()
        self.choice.set_tips(each.help for each in learners_for(None))
        self.choice.currentIndexChanged.connect(
            lambda: self._adopt(Setup.of(self.choice.currentData()).learner)
        )
        self._inputs = OptionForm(_PolynomialTerms(), live=True)
        self._inputs.changed.connect(
            lambda inputs: state.set_setup(side, replace(state.setups[side], degree=inputs.degree))
        )
        self._options = FormSlot(self._adopt, live=True)
        self.body.addLayout(column(self.choice, self._inputs, self._options, spacing=4))
        state.choices_changed.connect(self._show)
        self._show()

    def _adopt(self, learner: Learner) -> None:
        self._state.set_setup(self._side, replace(self._state.setups[self._side], learner=learner))

    def _show(self) -> None:
        setup = self._state.setups[self._side]
        self.choice.show_value(setup.learner.name)
        self._inputs.show_owner(_PolynomialTerms(setup.degree))
        self._options.show_owner(setup.learner)
