"""A file that lists documents by their paths, each with its labels, as Reuters's cats.txt does."""

import csv
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.class_folders import read_documents
from workbench.engine.reading.column_names import label_rank, part_named
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, SourceFile
from workbench.engine.reading.tables.label_cells import labels_in

_FEWEST_DOCUMENTS = 4
_MOST_CANDIDATES = 12
_LISTS = ("", ".txt", ".csv", ".tsv", ".list", ".labels")


def _rows(source: SourceFile, lines: Iterable[str]) -> Iterator[list[str]]:
    first = source.filled_sample[0]
    delimiter = next(
        (mark for mark in "\t,;" if mark in first and (mark == "\t" or source.suffix == ".csv")), ""
    )
    rows = csv.reader(lines, delimiter=delimiter) if delimiter else map(str.split, lines)
    return (cells for cells in rows if cells)


def _spellings(files: list[RelativeSource]) -> dict[str, int]:
    """Each way to name just one file: any end of its path, with or without the suffix."""
    found: dict[str, int] = {}
    for at, (_, path) in enumerate(files):
        ends = ["/".join(path[start:]) for start in range(len(path))]
        for name in {*ends, *(os.path.splitext(end)[0] for end in ends)}:
            found[name] = -1 if name in found else at
    return {name: at for name, at in found.items() if at >= 0}


def _plain(cell: str) -> str:
    return cell.strip().replace("\\", "/").removeprefix("./")


def read_by_path(files: list[RelativeSource], session: Session) -> Corpus | None:
    """None unless one of the outermost files names the others."""
    outermost = [source for source, path in files if len(path) == 1 and source.suffix in _LISTS]
    if len(outermost) > _MOST_CANDIDATES:
        outermost = [source for source in outermost if source.suffix in (".csv", ".tsv")]
    if len(files) <= _FEWEST_DOCUMENTS or not 0 < len(outermost) <= _MOST_CANDIDATES:
        return None
    places = _spellings(files)
    for source in outermost:
        try:
            sample = list(
                _rows(replace(source, session=session.aside()), source.head.decode("latin-1").splitlines())
            )
        except (WorkbenchError, IndexError, csv.Error):
            continue
        for column in (0, 1):
            named = {_plain(cells[column]) for cells in sample if len(cells) > column} & places.keys()
            short = (
                all(len(cell) < 300 for cells in sample for cell in cells)
                and max(map(len, sample), default=0) > 1
            )
            if short and len(named) >= max(_FEWEST_DOCUMENTS, 0.7 * len(sample)):
                return _read(files, source, column, places, session)
    return None


def _read(
    files: list[RelativeSource], key: SourceFile, column: int, places: dict[str, int], session: Session
) -> Corpus:
    rows = [cells for cells in _rows(key, key.lines()) if len(cells) > column]
    header = [] if _plain(rows[0][column]) in places else rows.pop(0)
    others = [at for at in range(len(header)) if at != column]
    chosen = min(
        others,
        key=lambda at: (header[at] != session.options.label_column, label_rank(header[at])),
        default=None,
    )
    if chosen is None:
        labels = [tuple(filter(None, cells[:column] + cells[column + 1 :])) for cells in rows]
    else:
        labels = labels_in(["".join(cells[chosen : chosen + 1]) for cells in rows])
    answers: dict[int, tuple[str, ...]] = {}
    for cells, own in zip(rows, labels, strict=True):
        if (at := places.get(_plain(cells[column]))) is None:
            session.tally(f"{key.name} names <count> that could not be found", "file", cells[column])
        else:
            answers[at] = tuple(dict.fromkeys((*answers.get(at, ()), *own)))
    folders = {files[at][1][:-1] for at in answers}
    kept = []
    for at, (source, path) in enumerate(files):
        if source is not key and (path[:-1] in folders or len(path) > 1):
            kept.append(at)
        elif source is not key:
            session.skip_file(source.name, f"not named in {key.path[-1]}")
    session.assume(f"Each file is a document, and {key.path[-1]} gives its labels.")
    corpus = read_documents([files[at] for at in kept], session, [answers.get(at, ()) for at in kept])
    parts = [part_named(name.partition("/")[0]) if "/" in name else None for name in corpus.ids]
    if None in parts or "train" not in parts or len(set(parts)) < 2:
        return corpus
    session.assume("The outer folders are used as the corpus's own split.")
    return replace(corpus, parts=[part or "" for part in parts])
