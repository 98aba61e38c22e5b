"""Cells that hold labelled stretches of a text, given by character offsets."""

import re
from collections.abc import Collection
from typing import Any

from workbench.engine.reading.table import RawTable
from workbench.engine.reading.tables.nested_cells import nested_value
from workbench.engine.reading.tokens.spans import LabelledSpan

_OFFSETS = (("start", "end"), ("start_offset", "end_offset"), ("startOffset", "endOffset"), ("begin", "end"))
_OFFSET = re.compile(r"[0-9]{1,12}(\.0)?")
_TYPES = ("label", "labels", "type", "entity", "entity_group", "tag")


def spans_in(cell: str) -> list[LabelledSpan] | None:
    """As doccano, Prodigy, Label Studio and spaCy write them. None for a cell that holds anything else."""
    given = nested_value(cell)
    if isinstance(given, dict):
        given = given.get("entities", [given])
    spans = list(map(_span, given)) if isinstance(given, list | tuple) else []
    return [span for span in spans if span] if any(spans) else None


def _span(given: Any) -> LabelledSpan | None:
    words = None
    if isinstance(given, dict):
        offsets = next(([given[key] for key in pair] for pair in _OFFSETS if given.keys() >= {*pair}), [])
        label = next((given[key] for key in _TYPES if key in given), None)
        given, words = [*offsets, label[0] if isinstance(label, list) and label else label], given.get("text")
    match given:
        case [start, end, str() | int() as label] if all(_OFFSET.fullmatch(str(at)) for at in (start, end)):
            covered = words if isinstance(words, str) else ""
            return LabelledSpan(int(float(start)), int(float(end)), str(label).strip(), covered)
    return None


def span_columns(table: RawTable, names: Collection[str]) -> list[str]:
    """Those of these columns that hold labelled spans. The first rows may have none."""

    def holds_spans(at: int) -> bool:
        first = next((cells[at] for _, cells in table.records if at < len(cells) and len(cells[at]) > 2), "")
        return spans_in(first) is not None or first.replace("'", '"') == '{"entities": []}'

    return [name for at, name in enumerate(table.names) if name in names and holds_spans(at)]
