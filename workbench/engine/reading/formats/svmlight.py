"""The sparse numeric lines of SVMlight and LIBSVM."""

import math
import re
from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.reading import limits
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile

_LINE = re.compile(r"\s*[^\s:]+(\s+(qid|\d+):[-+.\deE]+)+\s*(#.*)?")


class SparseRows:
    """Numeric rows, gathered one at a time."""

    def __init__(self) -> None:
        self.values, self.columns, self.starts = array("d"), array("q"), array("q", [0])

    def append(self, row: Mapping[int, float]) -> None:
        for column, value in row.items():
            if value:
                self.columns.append(column)
                self.values.append(value if math.isfinite(value) else math.nan)
        self.starts.append(len(self.values))

    def numbers(self, names: Sequence[str]) -> Numbers:
        arrays = tuple(np.array(part) for part in (self.values, self.columns, self.starts))
        matrix = scipy_sparse().csr_matrix(arrays, shape=(len(self.starts) - 1, len(names)))
        return Numbers(tuple(names), matrix.sorted_indices())


def _read(source: SourceFile) -> Corpus:
    rows, labels, ids, groups = SparseRows(), [], [], []
    # Only the indices that occur become columns, so a huge index costs nothing.
    index_of: dict[int, int] = {}
    for number, line in enumerate(source.lines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        label = "" if ":" in words[0] else words.pop(0)
        try:
            pairs = dict(word.split(":") for word in words)
            group = pairs.pop("qid", "")
            row = {int(index): float(value) for index, value in pairs.items()}
        except ValueError:
            source.session.skip_row(source.name, f"line {number}", "not a label and index:value pairs")
            continue
        rows.append({index_of.setdefault(index, len(index_of)): value for index, value in row.items()})
        if len(index_of) > limits.NUMERIC_COLUMNS:
            raise WorkbenchError(
                f"{source.name} has more than the limit of {limits.NUMERIC_COLUMNS:,} columns. Save it "
                "with fewer."
            )
        labels.append(tuple(filter(None, label.split(","))))
        ids.append(str(number))
        groups.append(group)
    found = rows.numbers([str(index) for index in index_of])
    order = np.argsort(list(index_of))
    numbers = Numbers(
        tuple(found.names[position] for position in order), found.values[:, order].sorted_indices()
    )
    return Corpus([""] * len(ids), labels, ids, groups=groups if any(groups) else None, numbers=numbers)


def _recognises(source: SourceFile) -> bool:
    lines = [
        line for line in source.filled_sample[:100] if not line.startswith("#") and len(line.split()) > 1
    ]
    return source.suffix != ".csv" and sum(bool(_LINE.fullmatch(line)) for line in lines) > 0.6 * len(lines)


SVMLIGHT = Reader("svmlight", "SVMlight or LIBSVM", _recognises, _read)
