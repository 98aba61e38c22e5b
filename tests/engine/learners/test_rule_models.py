import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from workbench.engine.learners.solvers import tree_splits

NAMES = ("life", "car", "the")


def names(columns):
    return [NAMES[column] for column in columns]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("share_filled", [0.5, 1.0])
@pytest.mark.parametrize("class_weight", ["none", "balanced"])
@pytest.mark.parametrize(("depth", "leaves", "least"), [(3, 1000, 1), (50, 9, 1), (4, 1000, 25)])
def test_the_tree_agrees_with_scikit_learn(
    depth, leaves, least, class_weight, share_filled, criterion, dataset_of, fit, monkeypatch
):
    monkeypatch.setattr(tree_splits, "_SCAN_CELLS", 700)
    monkeypatch.setattr(tree_splits, "_SORT_CELLS", 700)
    random = np.random.default_rng(3)
    values = (random.normal(size=(900, 6)) * (random.random((900, 6)) < share_filled)).astype(np.float32)
    y = (values @ random.normal(size=(6, 3)) + random.gumbel(size=(900, 3))).argmax(axis=1)
    dataset = dataset_of(values, y, numeric=True)
    options = {"criterion": criterion, "class_weight": None if class_weight == "none" else class_weight}
    theirs = DecisionTreeClassifier(max_depth=depth, max_leaf_nodes=leaves, min_samples_leaf=least, **options)
    ours = fit("tree", dataset, depth=depth, leaves=leaves, min_leaf=least, **options).parameters()
    assert np.array_equal(ours.scores(dataset.X).argmax(axis=1), theirs.fit(values, y).predict(values))
    assert ours.rule_count == theirs.get_n_leaves()


def test_a_tree_reads_as_rules(dataset_of, fit):
    rows = [[1, 0, 1]] * 4 + [[0, 1, 1]] * 3 + [[0, 0, 1]] * 2 + [[1, 1, 1]]
    model = fit("tree", dataset_of(rows, [0] * 4 + [1] * 3 + [0] * 3)).parameters()
    assert list(map(str, model.rules(names, ["living", "factory"]))) == [
        "if no car then living (100%, 6 documents)",
        "if car and no life then factory (100%, 3 documents)",
        "if car and life then living (100%, 1 document)",
    ]
    assert np.sign(model.class_weights()[:, 1]).tolist() == [-1, 1, 0]


def test_a_tree_of_numbers_shows_its_thresholds(dataset_of, fit):
    model = fit("tree", dataset_of([[-1], [1], [-3]], [0, 1, 0], numeric=True)).parameters()
    assert [rule.conditions for rule in model.rules(names, "ab")] == [("life ≤ 0",), ("life > 0",)]


def test_the_decision_list_by_hand(dataset_of, fit):
    rows = [[1, 0, 1]] * 2 + [[0, 1, 1]] * 5 + [[0, 1, 1]] + [[0, 0, 1]] * 4
    dataset = dataset_of(rows, [0] * 2 + [1] * 5 + [0] * 5)
    model = fit("decision-list", dataset).parameters()
    assert list(map(str, model.rules(names, ["living", "factory"]))) == [
        "if life then living (100%, 2 documents)",
        "if car then factory (83%, 6 documents)",
        "otherwise living (58%, 12 documents)",
    ]
    asked = dataset_of([[1, 9, 0], [0, 1, 1], [0, 0, 1], [0, 0, 0]], [0] * 4).X
    assert model.scores(asked).argmax(axis=1).tolist() == [0, 1, 0, 0]
    assert model.explain(asked[0])[1].any(axis=1).tolist() == [True, False]
    # Heavier smoothing trusts the commoner feature more.
    assert fit("decision-list", dataset, alpha=5, rules=1).parameters().features.tolist() == [1]


def test_a_decision_list_says_what_it_makes_of_measurements(dataset_of, fit):
    (warning,) = fit("decision-list", dataset_of([[-1], [1]], [0, 1], numeric=True)).warnings
    assert "above the column's mean" in warning
    assert not fit("decision-list", dataset_of([[0], [1]], [0, 1], numeric=True)).warnings
