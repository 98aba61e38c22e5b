"""One label for each document, from classes that have an order."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Learner
from workbench.engine.learners.wrappers.ordinal import Ordinal
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes.base import Metric
from workbench.engine.model.schemes.class_scores import kappa
from workbench.engine.model.schemes.single import SingleLabel


class Ordered(SingleLabel):
    @classmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        return bool(decision.order)

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if lacking := [name for name in corpus.classes if name not in self.decision.order]:
            raise WorkbenchError(
                f"The order leaves out {quoted(lacking)}. Name every class in it, or clear it."
            )

    def learner(self, chosen: Learner) -> Learner:
        if chosen.tags_sentences:
            raise WorkbenchError(
                f"{chosen.name} cannot use an order of the classes. Clear it, or choose svm."
            )
        return chosen if chosen.reads_codebook else Ordinal(chosen, self.decision.order)

    def telling_classes(self, classes: Sequence[str]) -> dict[str, str]:
        present = [name for name in self.decision.order if name in classes]
        return {present[0]: f"down, towards {present[0]}", present[-1]: f"up, towards {present[-1]}"}

    def figures(self, answers: Array, best: Array, corpus: Corpus, rows: Rows) -> list[Metric]:
        order = self.decision.order
        step = np.array([order.index(name) for name in corpus.classes])
        table, every = np.zeros((len(order),) * 2), np.arange(len(order))
        np.add.at(table, (step[self.truth(answers, corpus, rows)], step[answers]), 1)
        gaps = np.abs(every[:, None] - every)
        return [
            Metric("mean_error", "mean error in steps", float((table * gaps).sum() / table.sum()), False),
            Metric("weighted_kappa", "weighted kappa", float(np.nan_to_num(kappa(table, gaps**2))), False),
        ]
