import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as oracle

from workbench.engine.corpus.entities import entities
from workbench.engine.evaluation import intervals
from workbench.engine.model.schemes.class_scores import class_scores


@pytest.mark.parametrize("seed", range(5))
def test_class_scores_agree_with_scikit_learn(seed):
    truth, predicted = np.random.default_rng(seed).integers(0, 9, (2, 14))
    ours = class_scores(truth, predicted, 12)
    theirs = oracle.precision_recall_fscore_support(truth, predicted, labels=range(12), zero_division=0)
    np.testing.assert_allclose([ours.precision, ours.recall, ours.f1, ours.support], theirs)
    assert ours.macro_f1 == pytest.approx(oracle.f1_score(truth, predicted, average="macro"))


@pytest.mark.parametrize(("right", "total"), [(0, 10), (7, 10), (657, 657), (617, 657)])
def test_the_interval_is_wilsons(right, total):
    assert intervals.wilson_interval(right, total) == pytest.approx(
        binomtest(right, total).proportion_ci(method="wilson")
    )


def test_a_name_counts_only_when_whole_and_never_crosses_a_sentence():
    truth = ["B-per", "I-per", "O", "B-loc", "B-loc", "B-per"]
    predicted = ["B-per", "O", "O", "I-loc", "I-loc", "B-loc"]
    # Four names each; the two places are right, the cut-short person and the mistyped one are wrong.
    classes, sentences = sorted({*truth, *predicted}), np.array([1, 1, 1, 1, 2, 2])
    real, said = (entities(np.searchsorted(classes, each), classes, sentences) for each in (truth, predicted))
    assert (len(real), len(said), real & said) == (4, 4, {(3, 3, "loc"), (4, 4, "loc")})
