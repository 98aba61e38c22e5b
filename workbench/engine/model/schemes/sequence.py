"""A label for each token of a sentence."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import Entity, entities, marks_entities, why_no_entities
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.learners.base import Learner
from workbench.engine.learners.dataset import Inputs
from workbench.engine.learners.parameters import Parameters
from workbench.engine.model.decision import Decision
from workbench.engine.model.metrics import ACCURACY, ENTITY_F1, MACRO_F1, Metric
from workbench.engine.model.schemes.single import SingleLabel


class SequenceLabelling(SingleLabel):
    """A chain labels a sentence as a whole. Any other learner labels each token alone."""

    @classmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        return data.has_sequences and not decision.order

    def learner(self, chosen: Learner) -> Learner:
        chosen = chosen.for_sentences()
        if chosen.tags_sentences and (self.decision.vote or self.decision.threshold is not None):
            raise WorkbenchError(
                f"{chosen.name} labels whole sentences, so it cannot use a vote or a threshold. Clear them."
            )
        return chosen

    def judge(self, parameters: Parameters, inputs: Inputs) -> tuple[Array, Array]:
        return parameters.tag(inputs) or super().judge(parameters, inputs)

    def metrics(self, classes: Sequence[str]) -> tuple[Metric, ...]:
        return (ENTITY_F1, ACCURACY, MACRO_F1) if marks_entities(classes) else super().metrics(classes)

    def warnings(self, classes: Sequence[str]) -> list[str]:
        return list(filter(None, [why_no_entities(classes)]))

    def counts(
        self, metric: Metric, answers: Array, best: Array, corpus: Corpus, rows: Rows
    ) -> Array | Matrix:
        """An entity is counted at its first token. It is right only if its start, end and type all are."""
        if metric != ENTITY_F1:
            return super().counts(metric, answers, best, corpus, rows)
        real, claimed = (
            entities_in(ids, corpus, rows) for ids in (self.truth(answers, corpus, rows), answers)
        )

        def starts(some: set[Entity]) -> Array:
            return np.bincount(np.array([first for first, *_ in some], np.intp), minlength=len(rows))

        return np.column_stack([2 * starts(real & claimed), starts(real) + starts(claimed)])

    def best_guess(self, metric: Metric, corpus: Corpus, rows: Rows) -> tuple[Array, int]:
        if metric != ENTITY_F1:
            return super().best_guess(metric, corpus, rows)
        # One tag on every token can find only the entities that are one token long.
        y = corpus.y[rows]
        tags = Counter(int(y[first]) for first, last, _ in entities_in(y, corpus, rows) if first == last)
        commonest = max(sorted(tags), key=tags.__getitem__, default=int(y[0]))
        return np.array(commonest), commonest


def entities_in(class_ids: Array, corpus: Corpus, rows: Rows) -> set[Entity]:
    """Those that these tags mark on these rows. Tokens of no sentence count as one each."""
    sentences = sentences_of(corpus, rows)
    return entities(class_ids, corpus.classes, np.arange(len(rows)) if sentences is None else sentences)
