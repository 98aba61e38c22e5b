"""A model's weights as a table, and a run's feature matrix for other tools."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.space import FeatureSpace
from workbench.engine.model.classifier import UnlearntWord
from workbench.engine.model.model import Model
from workbench.engine.model.top_weights import model_weights
from workbench.engine.runs.run import Run
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import write_table

_NAMES_AT_ONCE = 5000
_ROWS_AT_ONCE = 1000


def _names(space: FeatureSpace, columns: Rows, progress: Progress) -> Iterator[str]:
    for start in range(0, len(columns), _NAMES_AT_ONCE):
        progress.update("Writing the features", start / len(columns))
        yield from space.names(columns[start : start + _NAMES_AT_ONCE])


def write_weights(model: Model, path: str | os.PathLike[str], progress: Progress) -> None:
    """Every kept weight, largest first in each class. A model of several words has a column for the word."""
    if "phrases" in model.learner.shows:
        write_top_weights(model_weights(model, sys.maxsize), path)
        return
    model.learner.require("weights")
    word_column = [] if "" in model.tasks else ["word"]

    def rows() -> Iterator[tuple[str | float, ...]]:
        total, done = sum(len(task.classes) for task in model.tasks.values()), 0
        for word, task in model.tasks.items():
            table, columns = task.parameters.by_class(), np.arange(task.space.size)
            for class_id, label in enumerate(task.classes):
                weights, kept = table.lookup(class_id), table.kept(class_id, columns)
                order = kept[np.argsort(-weights[kept], kind="stable")]
                names = _names(task.space, order, progress.part(done / total, (done + 1) / total))
                key = (word, label) if word_column else (label,)
                for name, weight in zip(names, weights[order], strict=True):
                    yield (*key, name, float(weight))
                done += 1

    write_table(path, (*word_column, "class", "feature", "weight"), rows())


def write_top_weights(
    weights: Mapping[str, Iterable[tuple[str, float]]], path: str | os.PathLike[str]
) -> None:
    rows = ((name, *entry) for name, entries in weights.items() for entry in entries)
    write_table(path, ("class", "feature", "weight"), rows)


def write_matrix(run: Run, task: str, path: str | os.PathLike[str], progress: Progress) -> list[Path]:
    """One task's training rows as svmlight; beside them its held-out rows, and the names of the numbers.

    Sealed documents are left out. The lines have no comments, which LIBSVM and LIBLINEAR would refuse.
    """
    experiment, out = run.experiment, EXPORTS["matrix"].to(path)
    if task not in run.corpus.task_names:
        raise WorkbenchError(f'{run.corpus.name} has no target word "{task}".')
    train, held = (experiment.task_rows(task, rows) for rows in (run.split.train, run.split.dev))
    if not len(train):
        raise UnlearntWord(task)
    space = experiment.matrix(run.recipe, train, progress.part(0, 0.2))[0]

    def lines(rows: Rows, progress: Progress) -> Iterator[str]:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            X = space.transform(experiment.cache, some, progress.quiet())
            X.sort_indices()
            for label, (first, last) in zip(run.corpus.y[some], pairwise(X.indptr), strict=True):
                progress.update("Writing the feature matrix", start / len(rows))
                entries = zip(X.indices[first:last].tolist(), X.data[first:last].tolist(), strict=True)
                yield f"{label + 1}{''.join(f' {column + 1}:{value:.9g}' for column, value in entries)}\n"

    def key() -> Iterator[tuple[str, int, str]]:
        yield from (("class", number, name) for number, name in enumerate(run.corpus.classes, 1))
        names = _names(space, np.arange(space.size), progress.part(0.9, 1))
        yield from (("feature", number, name) for number, name in enumerate(names, 1))

    written = [out.path]
    write_text(out.path, lines(train, progress.part(0.2, 0.75)))
    if len(held):
        written.append(out.side_file(".test" if run.split.scores_test else ".dev"))
        write_text(written[-1], lines(held, progress.part(0.75, 0.9)))
    written.append(out.side_file(".names.csv"))
    write_table(written[-1], ("kind", "number", "name"), key())
    return written
