"""What every learner is given: rows to train on, and rows to score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.errors import NegativeValues
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.sentences import bounds_of
from workbench.engine.jit.sparse_rows import take_rows

Namer = Callable[[Sequence[int]], list[str]]


def _numbered(columns: Sequence[int]) -> list[str]:
    return [f"x{column + 1}" for column in columns]


@dataclass(frozen=True, eq=False)
class Inputs:
    """The rows to be scored. For tokens, `sentences` gives the number of each row's sentence."""

    X: Matrix
    sentences: Array | None = None
    # For parameters that are slow to score with.
    progress: Progress = field(default_factory=Progress)

    @property
    def bounds(self) -> Array:
        """Where each sentence starts, and where the last ends. With no sentences, each row is one."""
        return np.arange(self.X.shape[0] + 1) if self.sentences is None else bounds_of(self.sentences)


class Scored(NamedTuple):
    """A learner's answers for some rows of its own dataset, in rising order."""

    rows: Rows
    scores: Array
    predicted: Array
    # With several labels a text, rows by labels.
    marks: Array | None = None


def rows_of(X: Matrix, rows: Rows, progress: Progress) -> Matrix:
    return take_rows(X, rows, progress) if X.ndim == 2 else X[rows]


def batches(rows: int, sentences: Array | None, size: int) -> list[slice]:
    """Stretches of about `size` rows that cut no sentence."""
    starts = np.arange(0, rows, size)
    if sentences is not None:
        starts = np.unique(sentences.searchsorted(sentences[starts]))
    return [slice(*ends) for ends in pairwise([*starts.tolist(), rows])]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training data. Every class has at least one row."""

    # One row for each document, in the form that the learner reads: a sparse matrix, or an array of strings.
    X: Matrix
    # int32 indices in `classes`, which are in code-point order. Of two classes, the second is positive.
    # With several labels a text it is bool, rows by labels, and only `PerLabel` passes it on to a learner.
    y: Array
    classes: tuple[str, ...]
    seed: int = 0
    # Gives each row's group; copies of a text share one, and stay together when a learner holds rows out.
    groups: Callable[[], Array] | None = None
    # A table of numbers or points in a plane, where the bias should be free of the penalty.
    numeric: bool = False
    feature_names: Namer = _numbered
    # Of tokens, as in `Inputs`.
    sentences: Array | None = None
    # Each template's columns, and those that new texts may well lack.
    columns: Mapping[str, range] = field(default_factory=dict)
    unreliable: range = range(0)
    # Gives some of its rows as they would be if the features had been fitted on some others alone.
    as_new: Callable[[Matrix, Matrix], Matrix] = lambda X, _: X
    # Each row's target word as a number from 0, for a learner that `shares_target_words`.
    tasks: Array | None = None
    # The main score of some answers, for a costly learner to choose by. Higher is better.
    judge: Callable[[Scored], float] | None = None

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.X, self.sentences)

    @property
    def width(self) -> int:
        """The number of features, which is 0 for raw texts."""
        return self.X.shape[1] if self.X.ndim == 2 else 0

    def subset(self, rows: Rows, progress: Progress | None = None) -> "Dataset":
        """These rows alone. They must include every class."""
        groups, X = self.groups, rows_of(self.X, rows, progress or Progress())
        sentences = None if self.sentences is None else self.sentences[rows]
        return replace(
            self, X=X, y=self.y[rows], groups=groups and (lambda: groups()[rows]), sentences=sentences
        )

    def row_groups(self) -> Array:
        """Each row's group. Without `groups`, each row is a group of its own."""
        return self.groups() if self.groups else np.arange(len(self.y))

    @property
    def has_negative_values(self) -> bool:
        return bool(self.X.nnz and self.X.data.min() < 0)

    def class_sizes(self) -> Array:
        return self.y.sum(axis=0) if self.y.ndim == 2 else np.bincount(self.y, minlength=len(self.classes))

    def row_weights(self, class_weight: str) -> Array:
        """Ones, or when "balanced" weights of mean 1 that give every class the same total."""
        if class_weight == "balanced":
            return len(self.y) / (len(self.classes) * self.class_sizes()[self.y])
        return np.ones(len(self.y))

    def refuse_negative_values(self, method: str, cure: str) -> None:
        if self.has_negative_values:
            (name,) = self.feature_names([int(self.X.indices[self.X.data.argmin()])])
            remedy = (
                "A table's numbers are centred on their means, which puts some below zero, so"
                if self.numeric
                else "Switch off the template that makes it, or"
            )
            raise NegativeValues(
                f'{method} cannot use negative values, and the feature "{name}" has some. {remedy} {cure}.'
            )
