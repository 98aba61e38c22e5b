"""Learning classes that have an order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.wrappers.binary import Wrapper, answer_all, mixed


@dataclass(frozen=True)
class Ordinal(Wrapper):
    """Asks of each step, "is it above this?" (Frank and Hall, 2001).

    A class scores the sum of the answers for the steps below it, so the best class is where they turn to no.
    Half of all the answers is taken from each, so the lowest and highest classes score as opposites.
    """

    order: tuple[str, ...] = ()

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        rank = np.argsort(np.argsort([self.order.index(name) for name in dataset.classes]))
        steps = np.arange(len(rank) - 1)
        mix = (steps[:, None] < rank) - 0.5

        def by_class(snapshot: Snapshot) -> Parameters:
            return mixed(snapshot.parameters(), mix)

        for snapshot in answer_all(
            self.inner, replace(dataset, y=rank[dataset.y][:, None] > steps), progress
        ):
            yield replace(snapshot, parameters=partial(by_class, snapshot))
