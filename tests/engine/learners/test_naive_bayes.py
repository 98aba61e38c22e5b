import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from workbench.engine.base.arrays import softmax
from workbench.engine.learners import parameters_from_saved


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("variant", "oracle"),
    [("multinomial", MultinomialNB), ("bernoulli", BernoulliNB), ("complement", ComplementNB)],
)
def test_agrees_with_scikit_learn(variant, oracle, classes, noisy, fit):
    dataset = noisy(classes)
    ours = fit("naive-bayes", dataset, variant=variant, alpha=0.5).parameters()
    theirs = oracle(alpha=0.5).fit(dataset.X, dataset.y)
    assert softmax(ours.scores(dataset.X)) == pytest.approx(theirs.predict_proba(dataset.X), abs=1e-5)
    assert ours.weights.sum(axis=1) == pytest.approx(0, abs=1e-5)


def test_the_table_by_hand(dataset_of, fit):
    dataset = dataset_of([[2, 1, 0], [1, 0, 0], [0, 1, 2]], [0, 0, 1])
    counts = fit("naive-bayes", dataset, alpha=1).parameters().counts
    assert counts.table.tolist() == [[3, 0], [1, 1], [0, 2]]
    assert counts.prior() == pytest.approx([2 / 3, 1 / 3])
    assert counts.likelihood() == pytest.approx(np.array([[4 / 7, 1 / 6], [2 / 7, 2 / 6], [1 / 7, 3 / 6]]))


@pytest.mark.parametrize("variant", ["multinomial", "bernoulli", "complement"])
def test_without_smoothing_a_zero_count_rules_a_class_out(variant, dataset_of, fit):
    last = fit(
        "naive-bayes",
        dataset_of([[2, 1, 0, 0], [1, 0, 0, 0], [0, 1, 2, 0]], [0, 0, 1]),
        alpha=0,
        variant=variant,
    )
    assert "rule a class out" in last.warnings[0]
    model = parameters_from_saved("naive-bayes", last.parameters().to_saved(), 4, 2)
    asked = dataset_of([[1, 9, 0, 1], [0, 1, 1, 0], [1, 1, 1, 0], [0, 0, 0, 0]], [0] * 4).X
    scores = model.scores(asked)
    assert softmax(scores)[:3].tolist() == [[1, 0], [0, 1], [0.5, 0.5]]
    assert not np.isnan(softmax(scores)).any()
    for row in range(4):
        bias, contributions = model.explain(asked[row])
        assert bias + contributions.sum(axis=0) == pytest.approx(scores[row])


def test_smoothing_is_chosen_to_suit_skewed_classes(dataset_of, fit, accuracy):
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(3000, 0.5), 2) * 0.3 + 0.7 / np.arange(1, 3001) / 8.6
    y = (np.arange(600) % 10 == 0).astype(int)
    rows = [random.multinomial(60, topics[label] / topics[label].sum()) for label in y]
    train, test = dataset_of(rows[:400], y[:400]), dataset_of(rows[400:], y[400:])
    auto = fit("naive-bayes", train)
    assert auto.chosen["alpha"] == auto.parameters().counts.alpha < 1
    assert accuracy(auto.parameters(), test) > accuracy(fit("naive-bayes", train, alpha=1).parameters(), test)
