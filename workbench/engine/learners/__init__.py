"""The learners by name, and what they learn by the kind written in a model file."""

from workbench.engine.base.arrays import Saved
from workbench.engine.base.registry import Registry
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Learner, Parameters
from workbench.engine.learners.codebook.learner import CodebookLearner
from workbench.engine.learners.linear.multiclass_svm import MulticlassSVM
from workbench.engine.learners.linear.nbsvm import NBSVM
from workbench.engine.learners.linear.perceptron import Perceptron
from workbench.engine.learners.linear.svm import SVM
from workbench.engine.learners.neural.cnn import CNN
from workbench.engine.learners.neural.mlp import MLP
from workbench.engine.learners.neural.transformer.learner import Transformer
from workbench.engine.learners.probabilistic.majority import Majority
from workbench.engine.learners.probabilistic.maxent import MaxEnt
from workbench.engine.learners.probabilistic.naive_bayes import NaiveBayes
from workbench.engine.learners.prompting import PromptLearner
from workbench.engine.learners.rules.decision_list import DecisionList
from workbench.engine.learners.rules.tree import Tree
from workbench.engine.learners.sequence.crf import CRF
from workbench.engine.learners.sequence.structured_perceptron import StructuredPerceptron

LEARNERS: Registry[type[Learner]] = Registry(
    "learner",
    [
        SVM,
        MaxEnt,
        NaiveBayes,
        Perceptron,
        MulticlassSVM,
        NBSVM,
        MLP,
        CNN,
        Transformer,
        Tree,
        DecisionList,
        Majority,
        CodebookLearner,
        PromptLearner,
        CRF,
        StructuredPerceptron,
    ],
    "workbench.learners",
)


def parameters_from_saved(kind: str, saved: Saved, features: int, classes: int) -> Parameters:
    """Rebuild what a learner learnt. Raises ValueError when the kind is unknown or the arrays are wrong."""
    if kind not in Parameters.kinds:
        LEARNERS.names()  # Loads the plug-ins, which may bring the kind.
    if kind not in Parameters.kinds:
        raise ValueError(f'no installed learner makes parameters of the kind "{kind}"')
    return Parameters.kinds[kind].from_saved(saved, features, classes)


def learners_for(data: OfKind | None) -> list[type[Learner]]:
    """Those that suit a corpus or a model; with none, those that learn from points."""
    return [each for each in LEARNERS if (each.takes_any_rows() if data is None else not each.refusal(data))]
