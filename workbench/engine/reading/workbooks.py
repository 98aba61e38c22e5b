"""Finding a corpus's rows again in the xlsx file that it was read from."""

import os
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.containers.archives import gather
from workbench.engine.reading.formats.spreadsheet import SPREADSHEET
from workbench.engine.reading.options import ReadOptions
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable


def with_workbook(corpus: Corpus, paths: Sequence[str | Path], options: Mapping[str, Any]) -> Corpus:
    if len(paths) != 1 or Path(paths[0]).suffix.lower() != ".xlsx" or corpus.format != SPREADSHEET.name:
        return corpus
    how = {name: options.get(name) for name in ("sheet", "header")}
    return replace(corpus, workbook=(os.path.abspath(paths[0]), how))


@dataclass(frozen=True)
class SheetRows:
    """Rows are counted from 1, as a spreadsheet counts them."""

    path: str
    sheet: str
    header: list[str]
    first: int
    # For each document, its row. None for one that the sheet lacks, such as one that was added later.
    rows: list[int | None]


def find_rows(corpus: Corpus, progress: Progress) -> SheetRows | None:
    """None unless the file is still there, and has the corpus's columns under a header in one sheet.

    A document is found by all its cells, so a label cannot reach another row if the file has been sorted.
    """
    if corpus.workbook is None or not os.path.isfile(path := corpus.workbook[0]):
        return None
    session = Session(ReadOptions(**corpus.workbook[1]), progress, labelled=False)
    try:
        (source,) = gather(Path(path), session)
        table = SPREADSHEET.read(source)
    except WorkbenchError:
        return None
    if not (
        isinstance(table, RawTable) and table.has_header and table.records and "sheet" in session.settled
    ):
        return None
    if not (names := [name for name in table.names if name in corpus.columns]):
        return None
    places, free = list(map(table.names.index, names)), defaultdict[tuple[str, ...], deque[int]](deque)
    for line, cells in checked(table.records, progress):
        free[tuple(cells[at] if at < len(cells) else "" for at in places)].append(line)
    keys = zip(*(corpus.columns[name] for name in names), strict=True)
    rows = [free[key].popleft() if any(key) and free[key] else None for key in checked(keys, progress)]
    found = SheetRows(path, session.settled["sheet"], table.header_cells, table.records[0][0], rows)
    return found if any(rows) else None
