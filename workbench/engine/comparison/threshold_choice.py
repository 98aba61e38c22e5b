"""What a run would answer at each threshold, for the second of two classes or for one of several labels."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.thresholds import Sweep
from workbench.engine.learners.wrappers.per_label import LabelScores
from workbench.engine.runs.facets import facet, facets_of
from workbench.engine.runs.held_out import scored
from workbench.engine.runs.run import Run


@dataclass(frozen=True, eq=False)
class ThresholdChoice:
    # Of several labels, the facet of one.
    run: Run
    evaluation: Evaluation
    sweep: Sweep
    # A mask of the texts that get the label at any threshold, because they would otherwise have no label.
    anyway: Array
    # Whether the recipe has a threshold of the user's for this class or label.
    chosen: bool

    @classmethod
    def of(cls, whole: Run, label: str, progress: Progress) -> "ThresholdChoice":
        labels, run = facets_of(whole), facet(whole, label, progress)
        evaluation = _to_choose_on(run)
        if len(run.corpus.classes) != 2:
            raise WorkbenchError(f"A threshold needs two classes, not {len(run.corpus.classes)}.")
        if not evaluation.by_class.support.all():
            raise WorkbenchError(
                "Only one class was held out. Choose a larger validation set, or cross-validation."
            )
        anyway, decision = np.zeros(len(evaluation), bool), whole.recipe.decision
        chosen = decision.threshold is not None
        if labels:
            label = label or labels[0]
            anyway, chosen = _only_label(whole, label, progress), label in decision.own_thresholds()
        sweep = Sweep.of(evaluation.scores[:, 1], evaluation.truth == 1, anyway)
        return cls(run, evaluation, sweep, anyway, chosen)

    @property
    def scores(self) -> Array:
        return self.evaluation.scores[:, 1]

    @property
    def current(self) -> float:
        return self.run.recipe.decision.threshold or 0.0

    @property
    def current_cut(self) -> int:
        """The cut of the sweep in which the run's own threshold lies."""
        flagged = ((self.scores > self.current) | self.anyway).sum()
        return int((self.sweep.hits + self.sweep.false_alarms).searchsorted(flagged))

    def at(self, threshold: float) -> Evaluation:
        """The answers with this threshold, before any vote."""
        if threshold == self.current:
            # In cross-validation, each part's model may have chosen a threshold of its own.
            return self.evaluation.without_vote
        return self.evaluation.at_threshold(threshold, self.anyway)

    def furthest_first(self, wrong: Array, threshold: float) -> Array:
        """The positions of some errors, those furthest on the wrong side of the threshold first."""
        errors = np.flatnonzero(wrong)
        above = np.where(self.evaluation.truth[errors] == 1, -1, 1) * (self.scores[errors] - threshold)
        return errors[np.argsort(-above, kind="stable")]


def _to_choose_on(run: Run) -> Evaluation:
    """Never the random checks, since a threshold that was chosen on them would make the estimate too high."""
    return scored(replace(run, estimate=None))


def _only_label(run: Run, label: str, progress: Progress) -> Array:
    """A mask of the texts whose best label this is, and that got no other, if every text must have one."""
    evaluation, parameters = _to_choose_on(run), run.model(progress).tasks[""].parameters
    column = run.corpus.classes.index(label)
    forced = isinstance(parameters, LabelScores) and parameters.forced
    others = np.delete(evaluation.answers, column, axis=1).any(axis=1)
    return np.asarray((evaluation.predicted == column) & ~others & forced)
