"""The baseline that every other learner must beat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.weights import Linear


@dataclass(frozen=True)
class Majority(Learner):
    """Ignores the features. Each class scores the log of its share of the training data, centred."""

    name = "majority"
    title = "Majority baseline"
    help = "Always answers with the commonest class of the training data."
    example = (
        'If 87% of messages are not spam, it answers "not spam" every time, and is correct 87% of the time.'
    )

    @property
    def probabilistic(self) -> bool:
        return True

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        progress.update("Counting classes", 0.0)
        parameters = by_class_size(dataset.class_sizes(), dataset.width)
        yield Snapshot(1, lambda: parameters)


def by_class_size(sizes: Sequence[int] | Array, features: int) -> Linear:
    logs = np.log(sizes)
    return Linear(np.zeros((features, len(logs)), np.float32), logs - logs.mean())
