"""A text in each row, beside the labelled spans that a tool marked in it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.columns import ORIGIN, origin_of
from workbench.engine.reading.column_names import text_rank
from workbench.engine.reading.table import ListCell
from workbench.engine.reading.tables.span_cells import span_columns, spans_in
from workbench.engine.reading.tables.tagged.token_table import NamedRow, TokenTable
from workbench.engine.reading.tokens.sentences import TaggedSentence
from workbench.engine.reading.tokens.spans import CUTS, MISPLACED, OVERLAPS, tagged

_FAULTS = {
    CUTS: "widened <count> that cut a token, to take in the whole token",
    OVERLAPS: "left out <count> that overlapped a longer or earlier one",
    MISPLACED: "left out <count> that covered no token of the text",
}
_FEWEST_TO_JUDGE = 10


def with_spans(look: TokenTable) -> Iterator[TaggedSentence] | None:
    # A text that is to be predicted stays as it is, so that the offsets of its new spans fit it.
    found = span_columns(look.table, look.columns) if look.session.labelled else []
    label = look.chosen("label") or next(iter(found), None)
    sizes = {name: sum(map(len, cells)) for name, cells in look.columns.items() if name not in found}
    if label is None or label not in found or not any(sizes.values()):
        return None
    text = look.chosen("text") or min(sizes, key=lambda name: (text_rank(name), -sizes[name]))
    rows = look.settle(text, label, "labelled spans")
    # `predict` adds its spans last, with their origin, and with the names that it found as a label.
    predicted = found[-1] if ORIGIN in look.columns and found[-1].endswith("spans") else None
    look.ask_about(label, [*found, *([] if predicted else look.labels_of_whole_texts())])
    return _sentences(look, rows, text, label, has_origins=label == predicted)


def _sentences(
    look: TokenTable, rows: list[NamedRow], text: str, label: str, *, has_origins: bool
) -> Iterator[TaggedSentence]:
    session, name, faults = look.session, look.table.source_name, Counter[str]()

    def report(line: int, fault: str) -> None:
        faults[fault] += 1
        session.tally(f"{name}: {_FAULTS[fault]}", "span", look.table.place(line))

    total = bare = 0
    for line, cells in rows:
        spans, written = spans_in(cells[label]) or [], cells[text]
        words, tags = tagged(
            " ".join(written.items) if isinstance(written, ListCell) else written,
            spans,
            partial(report, line),
        )
        # An empty cell is not an empty list, except in Label Studio's CSV, which has only annotated texts.
        annotated = cells[label].strip() or isinstance(cells[label], ListCell) or "annotation_id" in cells
        total, bare = total + len(spans), bare + bool(annotated and not spans)
        origin = origin_of(cells[ORIGIN], "", "") if has_origins else origins.FILE
        yield TaggedSentence(
            words, tags if annotated else [""] * len(tags), None, look.part_of(cells), origin
        )
    if 2 * bare > len(rows):
        session.warn(
            f"{name}: {bare:,} of the {len(rows):,} texts have no span, so the model learns that they "
            "contain no names. If they have not been annotated yet, export only those that have."
        )
    if total >= _FEWEST_TO_JUDGE and 2 * faults.total() > total:
        cause = f"In {name}, most spans do not fit the words, so their offsets may not count characters."
        session.doubt(cause, "Export them again. To read them as they are, {name them with label_column}.")
