"""The learners by name, and what they learn by the kind written in a model file."""

from workbench.engine.base.arrays import Saved
from workbench.engine.base.registry import Registry
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Learner
from workbench.engine.learners.parameters import Parameters

_BUILT_IN = (
    "linear.svm:SVM",
    "probabilistic.maxent:MaxEnt",
    "probabilistic.naive_bayes:NaiveBayes",
    "linear.perceptron:Perceptron",
    "linear.multiclass_svm:MulticlassSVM",
    "linear.nbsvm:NBSVM",
    "neural.mlp:MLP",
    "neural.cnn:CNN",
    "neural.transformer.learner:Transformer",
    "rules.tree:Tree",
    "rules.decision_list:DecisionList",
    "probabilistic.majority:Majority",
    "codebook.learner:CodebookLearner",
    "prompting:PromptLearner",
    "sequence.crf:CRF",
    "sequence.structured_perceptron:StructuredPerceptron",
)
LEARNERS: Registry[type[Learner]] = Registry(
    "learner",
    [f"{__name__}.{each}" for each in _BUILT_IN],
    "workbench.learners",
)


def parameters_from_saved(kind: str, saved: Saved, features: int, classes: int) -> Parameters:
    """Rebuild what a learner learnt. Raises ValueError when the kind is unknown or the arrays are wrong."""
    if kind not in Parameters.kinds:
        LEARNERS.names()  # Loads every learner and plug-in, one of which may bring the kind.
    if kind not in Parameters.kinds:
        raise ValueError(f'no installed learner makes parameters of the kind "{kind}"')
    return Parameters.kinds[kind].from_saved(saved, features, classes)


def learners_for(data: OfKind | None) -> list[type[Learner]]:
    """Those that suit a corpus or a model; with none, those that learn from points."""
    return [each for each in LEARNERS if (each.takes_any_rows() if data is None else not each.refusal(data))]
