"""The four tiles at the top of the Overview."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.metrics import PRECISION_AT_1
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.project import RunRecord
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import having, label, tip
from workbench.gui.widgets.layouts import column, grow, row
from workbench.gui.widgets.terms import Term
from workbench.gui.widgets.text_size import follow_font, scaled

# A figure, what it is, and a line beneath.
Content = tuple[str, str, str]
_NOTHING = "–"
_NARROWEST_TILE = 170
_WIDTH_FOR_FOUR = 850
_LONGEST_NAME = 25


def _main(run: Run, scored: Evaluation) -> Content:
    main = scored.main
    if run.estimate:
        return main.written, main.metric.title, f"{run.estimate.checks}: {main.written_interval}"
    how_sure = f"only {counted(len(scored), 'text')}:" if len(scored) < HANDFUL else "95% interval"
    if len(run.score_name) > _LONGEST_NAME:
        title = main.metric.title.removesuffix(" in steps")
        return main.written, title, f"{run.scored_on}, 95%: {main.written_interval}"
    return main.written, run.score_name, f"{how_sure} {main.written_interval}"


def _others(scored: Evaluation) -> Content:
    second, rest = scored.score(scored.metrics[1]), scored.metrics[2:]
    # Where there are several scores, one may look fine although guessing does as well.
    if rest:
        beside = f"guessing scores {second.metric.written(second.baseline)}"
    else:
        beside = f"weakest: {scored.weakest_class}"
    return second.written, second.metric.title.removesuffix(" in steps"), beside


def _gain(run: Run, scored: Evaluation, pinned: RunRecord | None) -> Content:
    main, written = scored.main, scored.main.metric.written_gain
    baseline = f"guessing scores {main.metric.written(main.baseline)}"
    if run.recipe.decision.vote:
        return written(scored.gain_from_vote), "from the vote", baseline
    other = pinned.run.measured if pinned and pinned.run is not run else None
    other = other and other.judged_by(run.scheme)
    if pinned and other and main.metric in other.metrics and scored.same_documents(other):
        gain = main.metric.gain(main.value, other.score(main.metric).value)
        return written(gain), f"against run {pinned.number}", baseline
    return written(main.gain_over_baseline), "over the baseline", baseline


def _features(run: Run) -> Content:
    count = len(run.recipe.templates)
    words = f", {len(run.corpus.task_names):,} words" if run.corpus.tasks else ""
    if run.learner.reads_raw_text:
        return _NOTHING, "features", f"it reads the raw text{words}"
    if run.learner.reads == "tokens":
        return f"{run.features:,}", "words", f"each with its own vector{words}"
    return f"{run.features:,}", "features", f"from {counted(count, 'template')}{words}"


class _Tile(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.parts = (label(role="figure"), Term(), Term(role="muted"))
        self.top = row(self.parts[0], grow(self.parts[1]), spacing=6)
        self.setLayout(column(self.top, self.parts[2], spacing=0, margins=(12, 4, 8, 6)))

    def width_wanted(self) -> int:
        figure, title, below = (each.fontMetrics().horizontalAdvance(each.text()) for each in self.parts)
        arrow = scaled(22) if self.top.count() > 2 else 0
        return max(figure + title + arrow + 30, below + 24, scaled(_NARROWEST_TILE))


class ScoreTiles(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.setObjectName("scores")
        self._state = state
        self._shown: list[Content] = []
        self._tiles = [_Tile() for _ in range(4)]
        self._choose = having(QToolButton(), text="▾", objectName="main-score", accessibleName="Main score")
        self._choose.setProperty("role", "arrow")
        self._choose.setToolTip(
            tip("Choose the main score, which is used in curves, comparisons and tuning.")
        )
        self._choose.clicked.connect(self._offer_metrics)
        self._tiles[0].top.addWidget(self._choose)
        self._row = row(*self._tiles, spacing=6)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        state.run_changed.connect(self._show)
        state.runs_changed.connect(self._show)
        state.status_changed.connect(self._show_staleness)
        self._show()
        follow_font(self, self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """In a narrow window, hide the count of features, so that the scores' words are not cut."""
        self._tiles[-1].setVisible(self.width() >= scaled(_WIDTH_FOR_FOUR))
        self._choose.setFixedSize(scaled(16), self.fontMetrics().height() + 5)
        self._share_width()

    def _share_width(self) -> None:
        """A long name, such as "cross-validation accuracy", takes room from the other tiles."""
        for at, tile in enumerate(self._tiles):
            self._row.setStretch(at, tile.width_wanted())

    def _offer_metrics(self) -> None:
        if (project := self._state.project) is None:
            return
        scheme, menu = scheme_for(project.corpus, project.recipe.decision), QMenu(self)
        for at, metric in enumerate(scheme.metrics(project.corpus.classes)):
            choose = partial(self._use_metric, metric.name if at else "auto")
            term = " (precision at 1)" if metric == PRECISION_AT_1 else ""
            action = menu.addAction(metric.heading + term + ("" if at else " (usual)"), choose)
            having(action, checkable=True, checked=metric == scheme.main_metric(project.corpus.classes))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self._choose.mapToGlobal(self._choose.rect().bottomLeft()))

    def _use_metric(self, name: str) -> None:
        self._state.change_recipe(lambda recipe: recipe.with_settings({"main-score": name}))

    def _contents(self) -> list[Content]:
        run, project = self._state.run, self._state.project
        if run is None or project is None:
            return [
                (_NOTHING, what, "no run yet")
                for what in ("score", "macro-F1", "over the baseline", "features")
            ]
        if scored := run.measured:
            return [_main(run, scored), _others(scored), _gain(run, scored, project.pinned), _features(run)]
        why = "no random checks yet" if run.split.chosen else "nothing was held out"
        first = (_NOTHING, run.metric.title, why)
        if run.split.chosen:
            first = (_NOTHING, f"{run.metric.title} not known", "check texts at random in Label")
        return [first, (_NOTHING, "other scores", why), (_NOTHING, "over the baseline", why), _features(run)]

    def _show(self) -> None:
        contents = self._contents()
        if contents == self._shown:
            return
        self._shown = contents
        for tile, content in zip(self._tiles, contents, strict=True):
            tile.setAccessibleName(" ".join(content))
            for part, text in zip(tile.parts, content, strict=True):
                part.setText(text)
        self._share_width()

    def _show_staleness(self) -> None:
        self.setEnabled(not self._state.dimmed)
