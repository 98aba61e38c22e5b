"""What each template adds to a run's held-out score."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.intervals import inflation
from workbench.engine.evaluation.significance import SIGNIFICANT, mcnemar
from workbench.engine.runs.run import Run


@dataclass(frozen=True)
class Worth:
    template: str
    # Documents that are right only with the template, and right only without it.
    fixed: int
    broken: int
    scored: int
    inflation: float = 1.0

    @property
    def points(self) -> float:
        return 100 * (self.fixed - self.broken) / self.scored

    @property
    def within_noise(self) -> bool:
        return mcnemar(round(self.fixed / self.inflation), round(self.broken / self.inflation)) >= SIGNIFICANT


def template_worths(run: Run, progress: Progress) -> Iterator[Worth]:
    """Score the run again without each template in turn. With no features left, the baseline stands in."""
    scored, names = run.evaluation, run.recipe.template_names
    if scored is None or run.split.scores_test or run.recipe.learner.reads_order:
        return
    for number, name in enumerate(names):
        progress.update(f"Measuring the worth of {name}", number / len(names))
        try:
            without = run.experiment.held_out(run.recipe.without(name), run.split, progress.quiet()).correct
        except WorkbenchError:
            if run.features > run.feature_counts.get(name, 0):
                continue
            without = scored.is_right(scored.majority)
        yield Worth(
            name,
            int((scored.correct & ~without).sum()),
            int((without & ~scored.correct).sum()),
            len(scored),
            inflation(1.0 * scored.correct - without, scored.sentences),
        )
