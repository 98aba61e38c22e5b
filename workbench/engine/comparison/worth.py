"""What each template adds to a run's held-out score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.significance import Comparison, between
from workbench.engine.runs.run import Run


@dataclass(frozen=True)
class Worth:
    template: str
    # The run, against the same run without the template.
    comparison: Comparison

    @property
    def points(self) -> float:
        return 100 * self.comparison.difference

    @property
    def within_noise(self) -> bool:
        return not self.comparison.significant


def template_worths(run: Run, progress: Progress) -> Iterator[Worth]:
    """Score the run again without each template in turn. With no features left, the baseline stands in."""
    scored, names = run.evaluation, run.recipe.template_names
    if scored is None or run.split.scores_test or not run.learner.uses_templates:
        return
    for number, name in enumerate(names):
        progress.update(f"Measuring the worth of {name}", number / len(names))
        try:
            without = run.experiment.held_out(run.recipe.without(name), run.split, progress.quiet())
        except WorkbenchError:
            if run.features > run.feature_counts.get(name, 0):
                continue
            without = replace(scored, predicted=scored.majority, marks=None)
        yield Worth(name, between(scored, without))
