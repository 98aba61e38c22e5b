"""A few typed lines of a label and a text, in which no label need come twice."""

import csv
import io
import re

from workbench.engine.reading.column_names import UNRANKED, label_rank, text_rank

_LINE = re.compile(r'\s*([^\s,;|{\[<"]{1,40}(?: [^\s,;|]{1,20})?) *[,\t] *([^\t"][^\t]*)')
_MOST_LINES = 20


def as_worked_example(text: str) -> str | None:
    """The lines as CSV with a header. None if they have a header, or may be a table of another shape."""
    lines = [line for line in text.splitlines() if line.strip()]
    found = [_LINE.fullmatch(line.rstrip()) for line in lines[:_MOST_LINES]]
    pairs = [(each[1], each[2]) for each in found if each]
    if not pairs or len(pairs) < len(lines):
        return None
    first = [cell.strip() for cell in re.split("[,\t]", lines[0])]
    headed = sum(min(label_rank(cell), text_rank(cell)) < UNRANKED and " " not in cell for cell in first) > 1
    texts, commas = [each for _, each in pairs], {each.count(",") for _, each in pairs}
    label_last = len(set(texts)) < len(texts) or any(
        len(label.split()) > len(each.split()) for label, each in pairs
    )
    if headed or label_last or (len(commas) == 1 and commas != {0}):
        return None
    csv.writer(table := io.StringIO()).writerows([("label", "text"), *pairs])
    return table.getvalue()
