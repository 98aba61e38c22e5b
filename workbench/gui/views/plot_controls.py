"""Controls that the plots' tabs share."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QWidgetAction

from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, literal, tip
from workbench.plots.canvas.text import one_line
from workbench.plots.kinds.boundary import usual_view
from workbench.plots.kinds.epochs import EPOCHS
from workbench.plots.kinds.learning_curve import LEARNING_CURVE

# A control gives way to a side card rather than widen the window.
NARROWEST = 70
VIEWS = (("by each text's scores", "plane"), ("a copy trained in 2D", "refit"))
_BEFORE_AND_AFTER = (("after training", "hidden"), ("before training", "before"))
RANKS = (
    ("hide repeated words", "readable"),
    ("all, by weight", "weight"),
    ("weight × frequency", "frequency"),
)
SIDES = (("for each class", "for"), ("against each class", "against"), ("for and against", "both"))


def choice(name: str, items: Iterable[tuple[str, Any]], changed: Callable[[], object]) -> Choice:
    made = Choice(name, items)
    made.setObjectName(f"plot:{name.lower().replace(' ', '-')}")
    made.setToolTip(name)
    made.setMinimumWidth(NARROWEST)
    made.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
    made.currentIndexChanged.connect(lambda *_: changed())
    return made


def class_items(run: Run | None, task: str) -> list[tuple[str, str]]:
    """The classes that a task's model learnt, as items of a list."""
    if run is None:
        return []
    corpus = run.corpus
    learnt = set(np.flatnonzero(corpus.counts_in(run.experiment.task_rows(task, run.split.train))).tolist())
    return [
        (one_line(corpus.classes[at], 60), corpus.classes[at])
        for at in corpus.listed
        if at in learnt and corpus.classes[at] != NONE
    ]


class ViewChoice(Choice):
    """The model's own plane or a refit. A change between a linear learner and another resets it."""

    def __init__(self) -> None:
        super().__init__("View", VIEWS)
        self.setObjectName("plot:view")
        self.setMinimumWidth(NARROWEST)
        self.setToolTip(
            tip(
                "“By each text's scores” places each text by the scores that your model gives it. “A copy "
                "trained in 2D” trains a second model on only two numbers for each text, and draws that one."
            )
        )
        self._usual = "plane"

    def follow(self, run: Run | None) -> None:
        if run:
            views = [*VIEWS, *[("its hidden layer", "hidden")] * ("hidden layer" in run.learner.shows)]
            self.fill(_BEFORE_AND_AFTER if "before training" in run.learner.shows else views)
            if usual_view(run) != self._usual:
                self._usual = usual_view(run)
                self.show_value(self._usual)


def follow_cost(curves: Choice, state: AppState) -> None:
    """Show a costly learner by epoch, since its learning curve waits to be asked for. Go back afterwards."""
    was_costly = False

    def follow() -> None:
        nonlocal was_costly
        recipe = (
            state.in_training[1]
            if state.training_costly and state.in_training
            else state.run and state.run.recipe
        )
        costly = recipe is not None and recipe.learner.costly and "epochs" in recipe.learner.options()
        if costly != was_costly:
            was_costly, (old, new) = costly, (LEARNING_CURVE, EPOCHS)[:: 1 if costly else -1]
            if curves.currentData() is old:
                curves.setCurrentIndex(next(at for at in range(curves.count()) if curves.itemData(at) is new))

    state.status_changed.connect(follow)
    follow()


class TickList(QPushButton):
    """A button that drops a list in which any number of items can be ticked."""

    changed = Signal()

    def __init__(self, title: str, help: str) -> None:
        super().__init__(title, autoDefault=False)
        self.setObjectName(f"plot:{title.lower().replace(' ', '-')}")
        self.setToolTip(help)
        self._title, self._values = title, list[Any]()
        self.items = QListWidget()
        self.items.setAccessibleName(title)
        self.items.setMinimumWidth(320)
        # Fusion's empty box cannot be seen on a dark list.
        self.items.setStyleSheet(
            "QListView::indicator:unchecked { border: 1px solid gray; border-radius: 2px }"
        )
        self.items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items.itemChanged.connect(self._ticked)
        menu = QMenu(self)
        menu.setStyleSheet("QMenu { border: 1px solid palette(mid) }")
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.items)
        menu.addAction(holder)
        menu.addAction("Tick all", partial(self.tick_all, True))
        menu.addAction("Tick none", partial(self.tick_all, False))
        menu.aboutToShow.connect(self.items.setFocus)
        self.setMenu(menu)

    def ticked(self) -> list[Any]:
        states = (self.items.item(at).checkState() for at in range(len(self._values)))
        return [
            value for value, state in zip(self._values, states, strict=True) if state == Qt.CheckState.Checked
        ]

    def fill(self, items: Iterable[tuple[str, Any]], ticked: Iterable[Any] | None = None) -> None:
        """Replace the items without a signal, keeping the ticks unless others are given."""
        kept, entries = self.ticked() if ticked is None else list(ticked), list(items)
        if ticked is None and [value for _, value in entries] == self._values:
            return
        self.items.clear()
        self._values = [value for _, value in entries]
        for text, value in entries:
            item = QListWidgetItem(text)
            item.setCheckState(Qt.CheckState.Checked if value in kept else Qt.CheckState.Unchecked)
            self.items.addItem(item)
        self.items.setFixedHeight(min(len(entries), 14) * max(self.items.sizeHintForRow(0), 1) + 6)
        self._count()

    def tick_all(self, ticked: bool) -> None:
        self.fill(
            [(self.items.item(at).text(), value) for at, value in enumerate(self._values)],
            self._values * ticked,
        )
        self.changed.emit()

    def _ticked(self) -> None:
        self._count()
        self.changed.emit()

    def _count(self) -> None:
        count = len(self.ticked())
        self.setText(literal(f"{self._title} ({count})" if count else self._title))
