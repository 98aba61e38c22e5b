"""A model's answer for one document, worked out as a lecture writes it."""

from collections.abc import Callable

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.explanation.evidence import Evidence
from workbench.engine.explanation.sums import bayes, convolutions, linear, rules, tfidf
from workbench.engine.explanation.sums.case import Case
from workbench.engine.explanation.sums.steps import Sum

# Each gives None for a model that it does not apply to. The first that applies is shown first.
_WORKERS: tuple[Callable[[Case], Sum | None], ...] = (
    bayes.counted,
    bayes.measured,
    linear.probabilities,
    linear.margins,
    rules.fired,
    convolutions.convolved,
    linear.scores,
    linear.block_vectors,
    tfidf.weighted,
)


def sums_for(evidence: Evidence, truth: str = "") -> list[Sum]:
    """Losses and updates take `truth` for the right class, or else the predicted one."""
    evidence.model.learner.require("contributions")
    if not evidence.model.learner.has_sums:
        raise WorkbenchError(
            f"{evidence.model.learner.title} has too many sums to write out. Choose a simpler learner, "
            "such as svm."
        )
    case = Case(evidence, truth if truth in evidence.task.classes else evidence.label)
    return [found for worker in _WORKERS if (found := worker(case))]
