"""The model behind the labelling, and what it makes of every text that may be shown."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.origins import MODEL
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.model.model import Model, said
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes.class_scores import class_counts
from workbench.engine.runs.experiment import Experiment


@dataclass(frozen=True, eq=False)
class Guesses:
    """Arrays follow `rows`, which are sorted. Class ids are the model's."""

    model: Model
    learnt: Rows
    rows: Rows
    scores: Array
    predicted: Array
    # How far the best score is ahead of the second. 0 where the model has no two classes to choose from.
    margins: Array
    answers: Array

    def _position(self, row: int) -> int | None:
        at = int(np.searchsorted(self.rows, row))
        return at if at < len(self.rows) and self.rows[at] == row and self.predicted[at] >= 0 else None

    def label(self, row: int) -> str:
        at = self._position(row)
        return "" if at is None else "; ".join(said(self.answers[at : at + 1], self.model.classes)[0])

    def ranking(self, row: int) -> list[str]:
        """The classes that could be the row's, the likeliest first."""
        if (at := self._position(row)) is None:
            return []
        order = np.argsort(-self.scores[at], kind="stable")
        return [self.model.classes[class_id] for class_id in order if self.scores[at, class_id] > -np.inf]

    def counts(self) -> dict[str, int]:
        counts = class_counts(self.answers, len(self.model.classes))
        return dict(zip(self.model.classes, counts.tolist(), strict=True))


def guess(experiment: Experiment, recipe: Recipe, visible: Rows, progress: Progress) -> Guesses | None:
    """Learn from the labels among the visible rows, and score them all. None until there are two classes."""
    corpus = experiment.corpus
    learnt = corpus.learnable[np.isin(corpus.learnable, visible, kind="table")]
    if len(np.unique(corpus.y[learnt])) < 2:
        return None
    experiment.check(recipe)
    model = experiment.fit(recipe, learnt, progress.part(0, 0.5))
    found = model.score_rows(experiment.cache, corpus, visible, progress.part(0.5, 1))
    scores = found.scores.astype(np.float32)
    task = next(iter(model.tasks.values()))
    margins = model.scheme.margins(scores, task.parameters, model.classes)
    return Guesses(model, learnt, visible, scores, found.predicted, margins, found.answers)


def rest_labelled(
    experiment: Experiment, recipe: Recipe, visible: Rows, pool: Rows, progress: Progress
) -> Relabelling:
    """The model's label for each text that has none, or has an earlier model's. The pool's stay hidden."""
    corpus = experiment.corpus
    model = experiment.model(recipe, np.intersect1d(corpus.learnable, visible), progress.part(0, 0.5))
    bare = np.union1d(np.flatnonzero(corpus.y < 0), corpus.labelled_by(MODEL))
    rows = np.intersect1d(bare, np.union1d(visible, pool))
    found = model.score_rows(experiment.cache, corpus, rows, progress.part(0.5, 1))
    return Relabelling.of(rows.tolist(), found.said, MODEL)
