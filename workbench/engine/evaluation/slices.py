"""Scores for each value of a field, to find where a model is weak."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.number_format import in_full
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.evaluation.evaluation import Evaluation

LENGTH = "(length in characters)"
TARGET_WORD = "(target word)"
BLANK = "(blank)"
_RANGES = 5
_MOST_PLAIN_NUMBERS = 12
_MOST_SLICES = 200
_MOST_PERIODS = 36
_GLANCE = 500
_DATE = re.compile(r"\d{4}[-/.]\d\d[-/.]\d\d")
_MOST_NUMERIC_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class Slice:
    value: str
    # Positions in the evaluation.
    members: Array
    evaluation: Evaluation


def slice_fields(corpus: Corpus) -> list[str]:
    """What a corpus's scores can be broken down by."""
    numeric = corpus.numbers.names[:_MOST_NUMERIC_COLUMNS] if corpus.numbers else ()
    # A field whose every value differs, such as an address, says least, so it does not come first.
    fields = sorted(corpus.fields, key=lambda name: _varied(corpus.fields[name][:_GLANCE]))
    names = [*([TARGET_WORD] if corpus.tasks else []), *fields, *numeric]
    return list(dict.fromkeys(names + ([LENGTH] if corpus.has_text else [])))


def _varied(values: Sequence[str]) -> bool:
    return len(set(values)) > max(_MOST_PLAIN_NUMBERS, len(values) / 4)


def scores_by(evaluation: Evaluation, field: str, progress: Progress) -> list[Slice]:
    """Numbers fall into five ranges and dates into periods; other values come commonest first."""
    values = _values(evaluation.corpus, field, evaluation.rows)
    progress.check()
    numbers = _as_numbers(values)
    parts = (_by_period(values) or _by_value(values)) if numbers is None else _by_range(numbers)
    return [Slice(value, members, evaluation.subset(members)) for value, members in parts]


def _values(corpus: Corpus, field: str, rows: Rows) -> list[str]:
    if field in corpus.fields:
        return [corpus.fields[field][row] for row in rows.tolist()]
    if corpus.numbers and field in corpus.numbers.names:
        column = corpus.numbers.values[rows][:, corpus.numbers.names.index(field)].toarray().ravel()
        return list(map(in_full, column.tolist()))
    if field == TARGET_WORD and corpus.tasks:
        return [corpus.tasks[row] for row in rows.tolist()]
    return [str(len(corpus.texts[row])) for row in rows.tolist()]


def _as_numbers(values: Sequence[str]) -> Array | None:
    if len(set(values)) <= _MOST_PLAIN_NUMBERS:
        return None
    try:
        numbers = np.array([float(value or "nan") for value in values])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).any() else None


def _by_range(numbers: Array) -> list[tuple[str, Array]]:
    known = np.isfinite(numbers)
    edges = np.quantile(numbers[known], np.arange(1, _RANGES) / _RANGES, method="lower")
    bin_of = np.where(known, edges.searchsorted(numbers), -1)
    parts = []
    for each in np.unique(bin_of[known]):
        members = np.flatnonzero(bin_of == each)
        ends = dict.fromkeys(f"{end:.10g}" for end in (numbers[members].min(), numbers[members].max()))
        parts.append((" to ".join(ends), members))
    return parts if known.all() else [*parts, (BLANK, np.flatnonzero(~known))]


def _by_period(values: Sequence[str]) -> list[tuple[str, Array]]:
    """Many dates written year first, by day, month or year: the finest that gives few periods."""
    distinct = set(values) - {""}
    if len(distinct) <= _MOST_PLAIN_NUMBERS or not all(map(_DATE.match, distinct)):
        return []
    length = next((n for n in (10, 7) if len({value[:n] for value in distinct}) <= _MOST_PERIODS), 4)
    return sorted(_by_value([value[:length] for value in values]), key=lambda part: part[0])


def _by_value(values: Sequence[str]) -> list[tuple[str, Array]]:
    members = defaultdict(list)
    for at, value in enumerate(values):
        members[value or BLANK].append(at)
    ranked = sorted(members.items(), key=lambda entry: (-len(entry[1]), entry[0]))
    if len(rare := ranked[_MOST_SLICES:]) > 1:
        ranked[_MOST_SLICES:] = [(f"({len(rare):,} rarer values)", [at for _, some in rare for at in some])]
    return [(value, np.array(positions)) for value, positions in ranked]
