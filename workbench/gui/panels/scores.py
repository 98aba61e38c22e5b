"""The four tiles at the top of the Overview."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from workbench.engine.base.number_format import in_points, interval, percent, signed_points
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.origins import CHECK
from workbench.engine.corpus.splitting.splits import FIT_TO_CHOSEN, HANDFUL
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.runs.project import RunRecord
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import label
from workbench.gui.widgets.layouts import column, grow, row
from workbench.gui.widgets.terms import Term
from workbench.gui.widgets.text_size import follow_font, scaled

# A figure, what it is, and a line beneath.
Content = tuple[str, str, str]
_NOTHING = "–"
_WIDTH_FOR_FOUR = 780


def _accuracy(run: Run, scored: Evaluation) -> Content:
    if run.split.chosen:
        if checks := len(run.corpus.labelled_by(CHECK)):
            return _NOTHING, "accuracy: see Label", f"from {counted(checks, 'random check')}"
        return _NOTHING, "accuracy not known", "check texts at random in Label"
    how_sure = f"only {counted(len(scored), 'text')}:" if len(scored) < HANDFUL else "95% interval"
    name = run.scheme.exactness or run.split.score_name
    return percent(scored.accuracy), name, f"{how_sure} {interval(scored.interval)}"


def _f1(scored: Evaluation) -> Content:
    if scored.figures:
        first, *others = scored.figures
        beside = [f"{each.title} {each.written}" for each in others if not each.is_share] or [
            f"macro-F1 {in_points(scored.macro_f1)}"
        ]
        return first.written, first.title, ", ".join(beside)
    return in_points(scored.macro_f1), "macro-F1", f"weakest: {scored.weakest_class}"


def _gain(run: Run, scored: Evaluation, pinned: RunRecord | None) -> Content:
    baseline = "on chosen labels" if run.split.chosen else f"guessing scores {percent(scored.baseline)}"
    if run.recipe.decision.vote:
        return signed_points(scored.gain_from_vote), "from the vote", baseline
    if pinned and pinned.run is not run and pinned.run.evaluation and run.comparable(pinned.run):
        return (
            signed_points(scored.gain_over(pinned.run.evaluation)),
            f"against run {pinned.number}",
            baseline,
        )
    if shares := [each for each in scored.figures[1:] if each.is_share]:
        return shares[0].written, shares[0].title, baseline
    return signed_points(scored.gain_over_baseline), "over the baseline", baseline


def _features(run: Run) -> Content:
    count = len(run.recipe.templates)
    words = f", {len(run.corpus.task_names)} words" if run.corpus.tasks else ""
    if run.learner.reads == "text":
        return _NOTHING, "features", f"it reads the raw text{words}"
    if run.learner.reads == "tokens":
        return f"{run.features:,}", "words", f"each with a learnt vector{words}"
    return f"{run.features:,}", "features", f"from {counted(count, 'template')}{words}"


class _Tile(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.parts = (label(role="figure"), Term(), Term(role="muted"))
        top = row(self.parts[0], grow(self.parts[1]), spacing=6)
        self.setLayout(column(top, self.parts[2], spacing=0, margins=(12, 4, 8, 6)))


class ScoreTiles(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.setObjectName("scores")
        self._state = state
        self._shown: list[Content] = []
        self._tiles = [_Tile() for _ in range(4)]
        self.setLayout(row(*self._tiles, spacing=6))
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

    def _contents(self) -> list[Content]:
        run, project = self._state.run, self._state.project
        why = "nothing was held out" if run else "no run yet"
        blank = [(_NOTHING, what, why) for what in ("accuracy", "macro-F1", "over the baseline", "features")]
        if run is None or project is None:
            return blank
        if (scored := run.evaluation) is None:
            return [*blank[:3], _features(run)]
        second = _f1(scored)
        if run.split.chosen:
            second = in_points(scored.accuracy), FIT_TO_CHOSEN, "only for comparing runs"
        return [_accuracy(run, scored), second, _gain(run, scored, project.pinned), _features(run)]

    def _show(self) -> None:
        contents = self._contents()
        if contents == self._shown:
            return
        self._shown = contents
        for tile, content in zip(self._tiles, contents, strict=True):
            tile.setAccessibleName(" ".join(content))
            for part, text in zip(tile.parts, content, strict=True):
                part.setText(text)

    def _show_staleness(self) -> None:
        self.setEnabled(not self._state.dimmed)
