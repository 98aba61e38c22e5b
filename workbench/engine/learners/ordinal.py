"""Learning classes that have an order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Parameters, Problem, Snapshot
from workbench.engine.learners.questions import Wrapper, answer_all, mixed


@dataclass(frozen=True)
class Ordinal(Wrapper):
    """Asks of each step, "is it above this?" (Frank and Hall, 2001).

    A class scores the sum of the answers for the steps below it, so the best class is where they turn to no.
    Half of all the answers is taken from each, so the lowest and highest classes score as opposites.
    """

    order: tuple[str, ...] = ()

    def fit(self, problem: Problem, progress: Progress) -> Iterator[Snapshot]:
        rank = np.argsort(np.argsort([self.order.index(name) for name in problem.classes]))
        steps = np.arange(len(rank) - 1)
        mix = (steps[:, None] < rank) - 0.5

        def by_class(snapshot: Snapshot) -> Parameters:
            return mixed(snapshot.parameters(), mix)

        for snapshot in answer_all(
            self.inner, replace(problem, y=rank[problem.y][:, None] > steps), progress
        ):
            yield replace(snapshot, parameters=partial(by_class, snapshot))
