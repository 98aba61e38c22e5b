"""The document behind a point of the boundary plot, and why the model labels it as it does."""

from functools import partial

from workbench.engine.base.progress import Progress
from workbench.engine.explanation.evidence import Evidence, held_out_evidence, weigh_row
from workbench.engine.runs.run import Run
from workbench.gui.views.document_view import DocumentView
from workbench.gui.views.plot_feed import PlotFeed
from workbench.gui.widgets.basic import ElidedLabel, button, having
from workbench.gui.widgets.cells import signed_cell
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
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
        self.truth, self.answer = ElidedLabel(), ElidedLabel()
        self.header.addWidget(button("Open", self._open, "link", "Show this document in the Documents tab."))
        self.header.addWidget(button("Close", self.hide, "link"))
        self.reader, self.features = DocumentView("Text"), having(Table("Contributions"), minimumHeight=44)
        self.body.addLayout(
            column(self.truth, self.answer, grow(self.reader), grow(self.features), spacing=4)
        )
        self.hide()
        feed.picked.connect(self._show_document)
        feed.card.figure.drawn.connect(self.hide)

    def _show_document(self, document: ClickedPoint) -> None:
        run, self._row = self._feed.shown, document.row
        assert run is not None
        corpus = run.corpus
        self.truth.setText(f"Labelled {corpus.written(self._row)}")
        self.answer.clear()
        self.features.show_rows(["explaining…"], ())
        self.show()
        self.raise_()
        self.reader.show_row(corpus, self._row)
        work = partial(_evidence, run, self._row, self._feed.card.figure.data.plane.held_out)
        self._feed.compute("Explaining", work, partial(self._show_evidence, corpus.palette), key="explain")

    def _show_evidence(self, palette: tuple[str, ...], evidence: Evidence | None) -> None:
        if evidence is None:
            self.features.show_rows(["no model has this word"], ())
            return
        self.answer.setText(f"The full model says {'; '.join(evidence.labels)}")
        self.reader.shade(evidence, palette)
        rows = [(feature, signed_cell(weight)) for feature, weight in evidence.strongest(MOST_FEATURES)]
        self.features.show_rows((one_line(f"{evidence.label} over {evidence.rival}", 60), "margin"), rows)

    def _open(self) -> None:
        if run := self._feed.shown:
            self._feed.state.show_documents([self._row], "Clicked in the boundary plot", run.corpus)
