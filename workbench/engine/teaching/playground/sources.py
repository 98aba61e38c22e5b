"""A corpus as points, and a preset as a corpus."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Rows, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.model.recipe import Recipe
from workbench.engine.projection.directions import main_directions
from workbench.engine.runs.experiment import Experiment
from workbench.engine.teaching.playground.points import MOST_CLASSES, Points
from workbench.engine.teaching.playground.presets import PRESETS

HOVER_CHARACTERS = 400

PREFIX = "preset:"
_PRESET_FORMAT = "preset"
MOST_TRAINING, MOST_HELD = 400, 200
_MOST_FOR_SVD = 4000


def preset_corpus(paths: Sequence[str]) -> Corpus | None:
    """What preset:NAME stands for on the command line; None for any other paths."""
    if len(paths) != 1 or not paths[0].startswith(PREFIX):
        return None
    points = PRESETS[paths[0].removeprefix(PREFIX)].points()
    return Corpus(
        points.texts,
        [(points.classes[label],) for label in points.labels],
        [str(number) for number in range(1, len(points) + 1)],
        numbers=Numbers(("x1", "x2"), scipy_sparse().csr_matrix(points.xy)),
        name=paths[0],
        format=_PRESET_FORMAT,
    )


def numeric_columns(corpus: Corpus) -> tuple[str, ...]:
    return corpus.numbers.names if corpus.numbers else ()


def corpus_points(
    experiment: Experiment, recipe: Recipe, task: str, columns: Sequence[str], progress: Progress
) -> Points:
    """A sample of the five largest classes on two numeric columns, or else on two SVD components.

    The axes are found and standardised on training rows alone. The held-out points are dev rows, or the first
    fold. No sealed row is used, even once the test set has been opened.
    """
    corpus = experiment.corpus
    if corpus.format == _PRESET_FORMAT:
        return PRESETS[corpus.name.removeprefix(PREFIX)].points()
    split = experiment.split(recipe, progress)
    pair = next(iter(split.pairs), (split.train, NO_ROWS))
    train, held = (experiment.task_rows(task, rows) for rows in pair)
    sizes = np.bincount(corpus.y[train])
    class_ids = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_CLASSES, np.count_nonzero(sizes))])
    if len(class_ids) < 2:
        raise WorkbenchError(
            f"The training documents of {corpus.name} all have the same class here. Choose one of "
            "the built-in sets of points."
        )
    random = np.random.default_rng(recipe.seed)
    train, held = (random.permutation(rows[np.isin(corpus.y[rows], class_ids)]) for rows in (train, held))
    rows = np.concatenate([_each_class_first(corpus, train)[:MOST_TRAINING], held[:MOST_HELD]])
    if not columns and not corpus.has_text and len(numeric_columns(corpus)) == 2:
        columns = numeric_columns(corpus)
    if columns:
        xy = _column_values(corpus, columns, rows)
    else:
        experiment.check(recipe)
        space, dataset = experiment.matrix(recipe, np.sort(train[:_MOST_FOR_SVD]), progress.part(0, 0.8))
        directions = main_directions(dataset.X, 2, progress)
        xy = space.transform(experiment.cache, rows, progress.part(0.8, 1)) @ directions
        columns = ("SVD component 1", "SVD component 2")
    known = np.isfinite(xy).all(axis=1)
    xy, rows = xy[known], rows[known]
    is_held = np.isin(rows, held)
    if is_held.all():
        raise WorkbenchError(f'No training row has both "{columns[0]}" and "{columns[1]}". Choose others.')
    spread = xy[~is_held].std(axis=0)
    xy = (xy - xy[~is_held].mean(axis=0)) / np.where(spread > 0, spread, 1)
    shown = f", {len(class_ids)} largest classes" if np.count_nonzero(sizes) > len(class_ids) else ""
    return Points(
        f"{corpus.name}{f' ({task})' if task else ''} in 2D{shown}",
        xy,
        np.searchsorted(class_ids, corpus.y[rows]),
        is_held,
        tuple(corpus.texts[row][:HOVER_CHARACTERS] or corpus.ids[row] for row in rows),
        tuple(corpus.classes[class_id] for class_id in class_ids),
        tuple(class_ids.tolist()),
        (f"{columns[0]} (standardised)", f"{columns[1]} (standardised)"),
        float(np.clip(1.05 * np.abs(xy).max(), 2, 6)),
    )


def _each_class_first(corpus: Corpus, rows: Rows) -> Rows:
    """So that no class is lost when the rows are cut short."""
    firsts = np.unique(corpus.y[rows], return_index=True)[1]
    return np.concatenate([rows[firsts], np.delete(rows, firsts)])


def _column_values(corpus: Corpus, columns: Sequence[str], rows: Rows) -> Array:
    names = numeric_columns(corpus)
    if corpus.numbers is None or len(set(columns)) != 2 or len(columns) != 2 or set(columns) - set(names):
        cure = (
            f"Choose from: {', '.join(names[:20])}."
            if len(names) > 1
            else ("It does not have two numeric columns.")
        )
        raise WorkbenchError(f"Give two different numeric columns of {corpus.name}. {cure}")
    return corpus.numbers.values[rows][:, [names.index(name) for name in columns]].toarray()
