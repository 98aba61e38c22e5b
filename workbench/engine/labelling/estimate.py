"""How good the model is, from the random checks alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import CHECK
from workbench.engine.corpus.splitting.splits import HANDFUL, uniform
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.labelling.guesses import Guesses
from workbench.engine.model.model import Model
from workbench.engine.runs.experiment import Experiment

CHECKS_AT_ONCE = 50
_HALVINGS = 4


@dataclass(frozen=True, eq=False)
class Estimate:
    labels: int
    # For each checked text, whether the model of that many labels is right.
    correct: Array

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(int(self.correct.sum()), len(self.correct))


def estimate(experiment: Experiment, model: Model, progress: Progress) -> Estimate | None:
    """None until a text has been checked."""
    if not len(checked := experiment.corpus.labelled_by(CHECK)):
        return None
    labels = sum(task.documents for task in model.tasks.values())
    return Estimate(labels, experiment.evaluate(model, checked, progress).correct)


def estimate_curve(
    experiment: Experiment, guesses: Guesses, order: Sequence[int], progress: Progress
) -> list[Estimate]:
    """The estimate with all the labels, and before it with the first half, quarter and so on.

    `order` has the rows as they were labelled. Any others came before them, in no order.
    """
    if (latest := estimate(experiment, guesses.model, progress)) is None:
        return []
    corpus, rows = experiment.corpus, guesses.learnt
    when = uniform(np.arange(len(corpus)), 0) - 1
    when[list(order)] = np.arange(len(order))
    rows, curve = rows[np.argsort(when[rows])], [latest]
    for halving in range(1, _HALVINGS + 1):
        first = np.sort(rows[: len(rows) >> halving])
        if len(np.unique(corpus.y[first])) < 2:
            break
        model = experiment.fit(guesses.model.recipe, first, progress.quiet())
        curve.append(
            Estimate(len(first), experiment.evaluate(model, corpus.labelled_by(CHECK), progress).correct)
        )
    return curve[::-1]


def verdict(curve: Sequence[Estimate]) -> str:
    """Whether more labels still help, by the checks that the last doubling won and lost."""
    if len(curve[-1].correct) < HANDFUL:
        return "Too few checks to tell whether more labels help."
    if len(curve) < 2:
        return "Too few labels to tell whether more help."
    before, now = curve[-2].correct, curve[-1].correct
    won, lost = int((now & ~before).sum()), int((before & ~now).sum())
    # One standard deviation of the difference, were wins and losses equally likely.
    if won - lost > max((won + lost) ** 0.5, 1):
        return "Still improving: keep labelling."
    return "The checks show no clear gain from the latest half of the labels."


def skipped_checks(corpus: Corpus, order: Rows) -> int:
    """How many texts of the pool, in its checking order, were passed over. They make the estimate kinder."""
    checked = np.flatnonzero(np.isin(order, corpus.labelled_by(CHECK)))
    return int(checked[-1] + 1 - len(checked)) if len(checked) else 0
