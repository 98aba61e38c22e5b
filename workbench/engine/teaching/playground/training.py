"""A learner trained on points, with its steps kept so that they can be played again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import NegativeValues, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.base import Learner, Snapshot, Visit
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.linear.margins import MistakeBound, mistake_bound, support
from workbench.engine.learners.linear.perceptron import PerceptronWeights
from workbench.engine.learners.parameters import Parameters
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.terms import HIGHEST_DEGREE, Terms

MOST_VISITS = 10_000
_MOST_BOUND_CELLS = 60_000
# Every early epoch is kept, and later ones each this much further on than the last.
_THINNING = 1.03


@dataclass(frozen=True)
class Setup:
    learner: Learner
    degree: int = 1

    @classmethod
    def of(cls, learner: str, degree: int = 1, **options: Any) -> "Setup":
        """A learner as the playground first offers it."""
        usual = LEARNERS[learner]()
        if not usual.takes_any_rows():
            raise WorkbenchError(f"{learner} cannot learn from points. Choose another learner.")
        return cls(usual.with_values(dict(usual.playground_options) | options), degree)

    def __post_init__(self) -> None:
        if not 1 <= self.degree <= HIGHEST_DEGREE:
            raise WorkbenchError(f"The degree cannot be {self.degree}: give 1 to {HIGHEST_DEGREE}.")

    @property
    def biased(self) -> bool:
        return bool(self.learner.values().get("bias", True))


@dataclass(frozen=True, eq=False)
class TrainingStep:
    epoch: int
    parameters: Parameters
    # The perceptron's: the example just met, and its mistakes so far.
    visit: Visit | None = None
    mistakes: int | None = None


@dataclass(frozen=True, eq=False)
class Training:
    points: Points
    setup: Setup
    terms: Terms
    dataset: Dataset
    # The label of each of the dataset's classes.
    present: Array
    steps: list[TrainingStep]
    chosen: Mapping[str, Any]
    warnings: tuple[str, ...]
    # For the perceptron, when the points are separable.
    bound: MistakeBound | None

    @cached_property
    def rows(self) -> Array:
        """The point of each of the dataset's rows."""
        return np.flatnonzero(~self.points.held)

    @cached_property
    def _every_point(self) -> Any:
        return self.terms.matrix(self.points.xy)

    @property
    def by_example(self) -> bool:
        """Whether the steps are the perceptron's visits, after one for the start."""
        return self.steps[0].epoch == 0

    def clamp(self, step: int | None) -> int:
        """None is the last step."""
        return len(self.steps) - 1 if step is None else min(step, len(self.steps) - 1)

    def predicted(self, step: int) -> Array:
        parameters = self.steps[step].parameters
        return self.present[parameters.decide(parameters.scores(self._every_point))]

    def errors(self, step: int) -> tuple[float, float]:
        """The share of training points and of held-out points that are wrong; NaN where there are none."""
        scored, held = Evaluation.of_points(self.points.labels, self.predicted(step)), self.points.held
        return 1 - scored.subset(~held).accuracy, 1 - scored.subset(held).accuracy if held.any() else np.nan

    def margins(self, step: int) -> Array:
        """y·f(x) for each training point, in the units of the learner's own loss."""
        joint = self.setup.learner.joint_margin(len(self.present))
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(support(self.steps[step].parameters, self.dataset, joint).margins)

    def next_mistake(self, step: int) -> int:
        """The next step at which the perceptron errs, or else the last."""
        later = (at for at, each in enumerate(self.steps) if at > step and each.visit and each.visit.mistake)
        return next(later, len(self.steps) - 1)


def train(points: Points, setup: Setup, progress: Progress, *, stepwise: bool = True) -> Training:
    """Held-out points play no part. Unless `stepwise`, only the last step is kept."""
    xy = points.xy[~points.held]
    present, y = np.unique(points.labels[~points.held], return_inverse=True)
    if len(present) < 2:
        raise WorkbenchError(
            "Add training points of at least two classes: choose a class and click the plot."
        )
    learner, classes = setup.learner, tuple(points.classes[label] for label in present)
    learner.refuse_conflict()

    def attempt(terms: Terms) -> Training:
        dataset = Dataset(terms.matrix(xy), y.astype(np.int32), classes, numeric=True)
        steps, last = _epochs(learner.fit(dataset, progress), stepwise)
        bound = None
        if learner.traceable and stepwise:
            visits = list(_visits(learner, dataset, progress))
            cut = len(visits) > MOST_VISITS
            steps = visits + [step for step in steps if cut and step.epoch >= visits[-1].epoch]
            bound = mistake_bound(dataset, setup.biased, progress) if boundable(dataset) else None
        return Training(points, setup, terms, dataset, present, steps, last.chosen, last.warnings, bound)

    terms = Terms.fitted(xy, setup.degree)
    try:
        return attempt(terms)
    except NegativeValues:
        return attempt(terms.shifted(xy))


def boundable(dataset: Dataset) -> bool:
    """Whether the mistake bound is quick enough to find after every edit."""
    (rows, terms), classes = dataset.X.shape, len(dataset.classes)
    return rows * (terms + 1) * (1 if classes == 2 else classes * (classes - 1)) <= _MOST_BOUND_CELLS


def _epochs(snapshots: Iterator[Snapshot], stepwise: bool) -> tuple[list[TrainingStep], Snapshot]:
    def step_of(snapshot: Snapshot) -> TrainingStep:
        mistakes = snapshot.facts.get("mistakes in all")
        return TrainingStep(
            snapshot.epoch, snapshot.parameters(), None, None if mistakes is None else int(mistakes)
        )

    steps: list[TrainingStep] = []
    for snapshot in snapshots:
        if stepwise and (not steps or snapshot.epoch >= steps[-1].epoch * _THINNING):
            steps.append(step_of(snapshot))
    return [*(step for step in steps if step.epoch < snapshot.epoch), step_of(snapshot)], snapshot


def _visits(learner: Learner, dataset: Dataset, progress: Progress) -> Iterator[TrainingStep]:
    shape = (dataset.X.shape[1], len(dataset.classes))
    yield TrainingStep(0, PerceptronWeights(np.zeros(shape, np.float32), np.zeros(shape[1])), mistakes=0)
    mistakes = 0
    for visit in islice(learner.trace(dataset), MOST_VISITS):
        progress.check()
        mistakes += visit.mistake
        yield TrainingStep(visit.epoch, visit.result, visit, mistakes)
