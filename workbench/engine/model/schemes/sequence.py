"""A label for each token of a sentence."""

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Inputs, Learner, Parameters
from workbench.engine.model.decision import Decision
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
                f"{chosen.name} labels whole sentences, so it takes no vote and no threshold."
            )
        return chosen

    def judge(self, parameters: Parameters, inputs: Inputs) -> tuple[Array, Array]:
        return parameters.tag(inputs) or super().judge(parameters, inputs)
