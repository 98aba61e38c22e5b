"""The decision boundary at full size, with every choice of what it shows."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.learners import learners_for
from workbench.engine.model.top_weights import top_weights
from workbench.engine.projection.plane import task_model
from workbench.engine.runs.facets import facets_of
from workbench.gui.state.app_state import AppState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.plot_controls import NARROWEST, TickList, ViewChoice, choice, class_items
from workbench.gui.views.plot_feed import PlotFeed
from workbench.gui.views.point_card import PointCard
from workbench.gui.widgets.basic import Choice, having, label
from workbench.gui.widgets.layouts import boxed, row
from workbench.gui.widgets.text_size import fix_width
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.boundary import BOUNDARY
from workbench.plots.kinds.boundary_figure import BoundaryFigure

SUGGESTED_FEATURES = 60
_PARTS = (("held-out documents", "held-out"), ("training documents", "train"))
_HINT = (
    "Click a point to see its text. Draw a circle around points to list them. Scroll to zoom. "
    "Right-click to reset."
)


class BoundaryTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        card = PlotCard("Decision boundary", BoundaryFigure())
        card.hint = _HINT
        self.feed = PlotFeed(state, card, BOUNDARY, self._choices)
        self._view = ViewChoice()
        self._view.currentIndexChanged.connect(self.feed.invalidate)
        self._part = choice("Points", _PARTS, self.feed.invalidate)
        self._classes = TickList(
            "Classes",
            "Tick two or three classes for an exact picture, or tick them all for an approximate one.",
        )
        self._classes.changed.connect(self.feed.invalidate)
        self._compare = TickList(
            "Compare learners", "Tick two to four learners to see their boundaries side by side."
        )
        self._compare.setObjectName("plot:side-by-side")
        self._compare.fill((each.title, each.name) for each in learners_for(None))
        self._compare.changed.connect(self._set_side_by_side)
        card.add_controls(self._view, self._part, self._classes, self._compare)
        self._axes = choice(
            "Axes", (("axes that separate the classes", False), ("two features", True)), self.feed.invalidate
        )
        self._features = [self._feature_box(name) for name in ("Across", "Up")]
        self._refit_row = boxed(row(label("Train the copy on", "muted"), self._axes, *self._features, None))
        self._refit_row.hide()
        card.column.insertWidget(1, self._refit_row)
        self._epoch = having(
            QSlider(Qt.Orientation.Horizontal), objectName="plot:epoch", accessibleName="Epoch"
        )
        self._epoch.valueChanged.connect(self.feed.invalidate)
        self._epochs: Sequence[int] = ()
        self._epoch_row = boxed(row(label("Epoch", "muted"), self._epoch))
        self._epoch_row.hide()
        card.column.insertWidget(1, self._epoch_row)
        card.figure.drawn.connect(self._offer_epochs)
        self.point = PointCard(self.feed)
        fix_width(self.point, 290)
        self.setLayout(row(self.feed, self.point, spacing=6))
        state.project_changed.connect(self._forget_features)
        state.run_changed.connect(lambda: self._epoch.setValue(self._epoch.maximum()))

    def _offer_epochs(self) -> None:
        epochs = self.feed.card.figure.data.epochs if self.feed.card.has_plot else ()
        self._epoch_row.setVisible(bool(epochs))
        if epochs and epochs != self._epochs:
            self._epochs = epochs
            with QSignalBlocker(self._epoch):
                self._epoch.setRange(0, len(epochs) - 1)
                self._epoch.setValue(len(epochs) - 1)

    def _feature_box(self, name: str) -> Choice:
        box = Choice(name).shrinkable(22)
        box.setObjectName(f"plot:{name.lower()}")
        box.setEditable(True)
        box.setMinimumWidth(NARROWEST)
        box.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        box.activated.connect(self.feed.invalidate)
        if edit := box.lineEdit():
            edit.setPlaceholderText(f"{name}: a feature's name")
            edit.returnPressed.connect(self.feed.invalidate)
        return box

    def _set_side_by_side(self) -> None:
        if self._compare.ticked():
            self._view.show_value("refit")
        self.feed.invalidate()

    def _forget_features(self) -> None:
        self._axes.show_value(False)
        for box in self._features:
            box.clear()

    def _choices(self) -> Choices:
        self._view.follow(self.state.run)
        run = self.state.run
        available = [] if run and facets_of(run) else class_items(run, self.state.task)
        self._classes.fill(available)
        self._classes.setVisible(len(available) > 2 and self._view.currentData() in ("plane", "refit"))
        self._compare.setVisible(run is None or not run.learner.reads_raw_text)
        refitted = self._view.currentData() == "refit"
        if not refitted:
            self._compare.fill(((each.title, each.name) for each in learners_for(None)), ())
        by_name = refitted and self._axes.currentData()
        self._refit_row.setVisible(refitted)
        for box in self._features:
            box.setVisible(by_name)
        if by_name and not self._features[0].count():
            self._suggest()
        ticked = self._classes.ticked()
        return Choices(
            view=self._view.currentData(),
            part=self._part.currentData(),
            classes=tuple(ticked),
            step=self._epochs[self._epoch.value()] if self._epoch.value() < len(self._epochs) - 1 else None,
            compare=tuple(self._compare.ticked()),
            features=tuple(box.currentText() for box in self._features if by_name),
        )

    def _suggest(self) -> None:
        run, task = self.state.run, self.state.task
        assert run is not None

        def work(progress: Progress) -> list[str]:
            model = task_model(run, task, progress)
            by_class = top_weights(model, 1 + SUGGESTED_FEATURES // len(model.classes)).values()
            names = (name for rank in zip(*by_class, strict=False) for name, _ in rank)
            return list(dict.fromkeys(name for name in names if model.space.column(name) is not None))

        def offer(names: list[str]) -> None:
            for at, box in enumerate(self._features):
                box.fill((name, name) for name in names)
                box.setCurrentIndex(at)
            if names:
                self.feed.invalidate()

        self.feed.compute("Finding features", work, offer, key="features")
