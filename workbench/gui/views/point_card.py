"""The document behind a point of the boundary plot, and why the model labels it as it does."""

from functools import partial

from workbench.engine.base.progress import Progress
from workbench.engine.explanation.evidence import SHADED_CHARACTERS, Evidence, held_out_evidence, weigh_row
from workbench.engine.runs.run import Run
from workbench.gui.views.plot_feed import PlotFeed
from workbench.gui.widgets.basic import Card, ElidedLabel, button
from workbench.gui.widgets.cells import signed_cell
from workbench.gui.widgets.evidence_text import ShadedText, qt_offset
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.style import class_colour
from workbench.plots.canvas.text import one_line
from workbench.plots.kinds.boundary_figure import ClickedPoint

MOST_FEATURES = 30


def _evidence(run: Run, row: int, held_out: bool, progress: Progress) -> Evidence | None:
    if held_out:
        return held_out_evidence(run, row, progress)
    return weigh_row(run.model(progress), run.corpus, row, progress, run.corpus.labels[row][0])


class PointCard(Card):
    """Hidden until a point of the feed's plot is clicked."""

    def __init__(self, feed: PlotFeed) -> None:
        super().__init__("Document")
        self._feed, self._row = feed, 0
        self.truth, self.verdict = ElidedLabel(), ElidedLabel()
        self.header.addWidget(button("Open", self._open, "link", "Show this document in the Documents tab."))
        self.header.addWidget(button("Close", self.hide, "link"))
        self.text = ShadedText("Text")
        self.text.setReadOnly(True)
        self.features = Table("Contributions")
        self.features.setMinimumHeight(44)
        self.body.addWidget(self.truth)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.text, 1)
        self.body.addWidget(self.features, 2)
        self.hide()
        feed.picked.connect(self._show_document)
        feed.card.figure.drawn.connect(self.hide)

    def _show_document(self, document: ClickedPoint) -> None:
        run, self._row = self._feed.shown, document.row
        assert run is not None
        corpus = run.corpus
        self.truth.setText(f"Labelled {corpus.written(self._row)}")
        self.verdict.clear()
        text = corpus.texts[self._row][:SHADED_CHARACTERS]
        self.text.show_text(text or f"Row {corpus.ids[self._row]}")
        self.features.show_rows(["explaining…"], ())
        self.show()
        self.raise_()
        if (target := corpus.target(self._row)) and target[0] < len(text):
            cursor = self.text.textCursor()
            cursor.setPosition(qt_offset(text, target[0]))
            self.text.setTextCursor(cursor)
        work = partial(_evidence, run, self._row, self._feed.card.figure.data.plane.held_out)
        self._feed.compute("Explaining", work, partial(self._show_evidence, corpus.palette), key="explain")

    def _show_evidence(self, palette: tuple[str, ...], evidence: Evidence | None) -> None:
        if evidence is None:
            self.features.show_rows(["no model has this word"], ())
            return
        self.verdict.setText(f"The full model says {'; '.join(evidence.labels)}")
        self.text.shade(evidence, lambda name: class_colour(palette.index(name)))
        rows = [(feature, signed_cell(weight)) for feature, weight in evidence.strongest(MOST_FEATURES)]
        self.features.show_rows((one_line(f"{evidence.label} over {evidence.rival}", 60), "margin"), rows)

    def _open(self) -> None:
        if run := self._feed.shown:
            self._feed.state.show_documents([self._row], "Clicked in the boundary plot", run.corpus)
