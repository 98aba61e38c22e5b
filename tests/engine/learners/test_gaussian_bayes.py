import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.naive_bayes import GaussianNB

from workbench.engine.base.progress import Progress
from workbench.engine.learners import parameters_from_saved
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.probabilistic.gaussian_bayes import GaussianNaiveBayes


def test_it_agrees_with_scikit_learn_and_its_explanation_adds_up():
    draw = np.random.default_rng(0)
    y = draw.choice(3, 200, p=[0.6, 0.3, 0.1]).astype(np.int32)
    table = (draw.normal(y[:, None], 1 + y[:, None], (200, 4)) * (draw.random((200, 4)) < 0.8)).astype(
        np.float32
    )
    X = csr_matrix(table)
    learnt = GaussianNaiveBayes().solve(Dataset(X, y, ("a", "b", "c")), Progress())
    learnt = parameters_from_saved(learnt.kind, learnt.to_saved(), 4, 3)
    expected = GaussianNB().fit(table.astype(float), y).predict_proba(table.astype(float))
    np.testing.assert_allclose(softmax(learnt.scores(X), axis=1), expected, atol=1e-8)
    bias, parts = learnt.explain(X[5])
    np.testing.assert_allclose(bias + parts.sum(axis=0), learnt.scores(X)[5])
