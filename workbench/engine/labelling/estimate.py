"""The estimate as the labels grew, and whether more of them still help."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import FILE
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.evaluation.significance import between
from workbench.engine.labelling.suggestions import learnt_rows
from workbench.engine.model.predictions import Predictions
from workbench.engine.runs.checks import Estimate, estimate
from workbench.engine.runs.experiment import Experiment

CHECKS_AT_ONCE = 50
_HALVINGS = 4
_NEARLY_ALL = 0.97
# With fewer labels than either of these, a flat curve says little.
_FEWEST_TO_STOP, _FEWEST_A_CLASS = 50, 5


def estimate_curve(
    experiment: Experiment, found: Predictions, order: Sequence[int], progress: Progress
) -> list[Estimate]:
    """The estimates for models of the first sixteenth, eighth, quarter and half of the labels, and of all.

    With a codebook the curve starts at no labels. `order` lists rows as they were labelled. Rows that it
    lacks count as labelled before those.
    """
    if (latest := estimate(experiment, found.model, progress)) is None:
        return []
    corpus, rows = experiment.corpus, learnt_rows(found.corpus, found.rows)
    when = uniform(np.arange(len(corpus)), 0) - 1
    when[list(order)] = np.arange(len(order))
    rows, curve = rows[np.argsort(when[rows])], [latest]
    recipe, sizes = found.model.recipe, [len(rows) >> halving for halving in range(1, _HALVINGS + 1)]
    for size in sorted({*sizes, 0} - {len(rows)}, reverse=True):
        if not experiment.can_learn(recipe, first := np.sort(rows[:size])):
            break
        # The later texts had no label then, so a model may read them as unlabelled.
        then = Relabelling.of(rows[size:].tolist(), [()] * (len(rows) - size), FILE).applied(corpus)
        model = Experiment(then, experiment).fit(recipe, first, progress.quiet())
        curve += filter(None, [estimate(experiment, model, progress)])
    return curve[::-1]


def verdict(curve: Sequence[Estimate]) -> str:
    """Whether more labels still help, by whether the last doubling gained more than one standard error."""
    if len(curve[-1].evaluation) < HANDFUL:
        return "There are too few checks to tell whether more labels would help."
    last = curve[-1]
    # Past this point, the checks could not show a further gain even if there were one.
    if last.evaluation.accuracy >= _NEARLY_ALL:
        share = "every check" if last.evaluation.accuracy == 1 else "nearly every check"
        return f"You can stop labelling: the model gets {share} right."
    if len(curve) < 2:
        return "There are too few labels to tell whether more would help."
    change = between(curve[-1].evaluation, curve[-2].evaluation)
    if change.gain > change.error and len(change.fixed) + len(change.broken) > 1:
        if curve[0].evaluation.accuracy > last.evaluation.accuracy:
            return "The model did better at the start. Keep labelling, and give every class some labels."
        return "The model is still improving, so keep labelling."
    if last.labels < max(_FEWEST_TO_STOP, _FEWEST_A_CLASS * len(last.evaluation.corpus.classes)):
        return "The checks show no clear gain yet, but you have given only a few labels. Keep labelling."
    return "The latest half of your labels brought no clear gain. Stop if the model is good enough."


def skipped_checks(corpus: Corpus, order: Rows) -> int:
    """How many texts of the pool, in its checking order, were passed over. Skips can raise the estimate."""
    checked = np.flatnonzero(np.isin(order, corpus.checks))
    return int(checked[-1] + 1 - len(checked)) if len(checked) else 0
