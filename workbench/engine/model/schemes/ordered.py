"""One label for each document, from classes that have an order."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Learner
from workbench.engine.learners.wrappers.ordinal import Ordinal
from workbench.engine.model.decision import Decision
from workbench.engine.model.metrics import ACCURACY, MACRO_F1, MEAN_ERROR, WEIGHTED_KAPPA, Metric
from workbench.engine.model.schemes.single import SingleLabel


class Ordered(SingleLabel):
    @classmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        return bool(decision.order)

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if lacking := [name for name in corpus.classes if name not in self.decision.order]:
            raise WorkbenchError(
                f"The order leaves out {quoted(lacking)}. Name every class in the order, or clear the order."
            )

    def learner(self, chosen: Learner) -> Learner:
        if chosen.tags_sentences:
            raise WorkbenchError(
                f"{chosen.name} cannot use an order of the classes. Clear the order, or choose svm."
            )
        if chosen.reads_codebook:
            return chosen
        return chosen.for_order(self.decision.order) or Ordinal(chosen, self.decision.order)

    def telling_classes(self, classes: Sequence[str]) -> dict[str, str]:
        present = [name for name in self.decision.order if name in classes]
        return {present[0]: f"down, towards {present[0]}", present[-1]: f"up, towards {present[-1]}"}

    def metrics(self, classes: Sequence[str]) -> tuple[Metric, ...]:
        return WEIGHTED_KAPPA, MEAN_ERROR, ACCURACY, MACRO_F1

    def _steps(self, corpus: Corpus) -> Array:
        """Each class's place in the order. One that only new texts have comes after the last."""
        step = {name: at for at, name in enumerate(self.decision.order)}
        return np.array([step.get(name, len(step)) for name in corpus.classes])

    def counts(
        self, metric: Metric, answers: Array, best: Array, corpus: Corpus, rows: Rows
    ) -> Array | Matrix:
        if metric not in (WEIGHTED_KAPPA, MEAN_ERROR):
            return super().counts(metric, answers, best, corpus, rows)
        steps, ones = self._steps(corpus), np.ones(len(rows))
        true, given = steps[self.truth(answers, corpus, rows)], steps[answers]
        # Giving no answer is as bad as the worst answer.
        given = np.where(answers >= 0, given, np.where(2 * true > steps.max(), 0, steps.max()))
        if metric == MEAN_ERROR:
            return np.column_stack([np.abs(true - given), ones])
        return np.column_stack([ones, true, given, true**2 + given**2, (true - given) ** 2])

    def best_guess(self, metric: Metric, corpus: Corpus, rows: Rows) -> tuple[Array, int]:
        if metric != MEAN_ERROR:
            return super().best_guess(metric, corpus, rows)
        steps = self._steps(corpus)
        median = int((np.abs(steps[:, None] - steps) @ corpus.counts_in(rows)).argmin())
        return np.array(median), median
