import numpy as np
import pytest

from tests.learner_names import ON_POINTS
from workbench.engine.base.arrays import softmax
from workbench.engine.base.progress import Progress
from workbench.engine.jit import sparse_rows as rows
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.calibration import calibrate, fit_scale
from workbench.engine.learners.holdout import held_out_scores, inner_splits


@pytest.mark.parametrize("seed", range(20))
def test_inner_splits_keep_groups_whole_and_every_class_in_training(seed, dataset_of):
    random = np.random.default_rng(seed)
    y, groups = np.append(random.integers(0, 3, 30), [0, 1, 2, 3, 4, 4]), random.integers(0, 15, 36)
    splits = inner_splits(dataset_of(np.ones((36, 1)), y, groups=lambda: groups, seed=seed))
    assert splits
    for kept, held in splits:
        assert sorted([*kept, *held]) == list(range(36))
        assert not set(groups[kept]) & set(groups[held])
        assert set(y[kept]) == set(y)


def test_inner_splits_are_stratified_and_few_on_large_data(dataset_of):
    y = np.arange(10_000) % 10 == 0
    ((_, held),) = inner_splits(dataset_of(np.ones((10_000, 1)), y))
    assert (len(held), y[held].sum()) == (2000, 200)


def test_the_scale_of_known_probabilities_is_recovered():
    random = np.random.default_rng(0)
    scores = random.normal(size=(5000, 4))
    y = (2.5 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert fit_scale(scores, y) == pytest.approx(2.5, rel=0.05)


def test_few_separable_scores_give_modest_probabilities():
    scores = np.array([[1.0, -1.0], [-1.0, 1.0]] * 4)
    assert softmax(fit_scale(scores, np.array([0, 1] * 4)) * scores)[0, 0] == pytest.approx(0.9, abs=1e-3)


@pytest.mark.parametrize("name", ["svm", "perceptron"])
def test_calibration_is_not_fooled_by_memorised_noise(name, dataset_of):
    random = np.random.default_rng(0)
    dataset, learner = dataset_of(random.random((200, 900)) < 0.02, np.arange(200) % 2), LEARNERS[name]()
    scores = learner.solve(dataset, Progress()).scores(dataset.X)
    assert (scores.argmax(axis=1) == dataset.y).mean() > 0.95
    held, rows = held_out_scores(learner, dataset, Progress())
    assert softmax(calibrate(held, dataset.y[rows]) * scores).max(axis=1).mean() < 0.7


def test_auto_c_is_chosen_and_reported(dataset_of, fit):
    # Values this small need large weights, which a small C forbids.
    y = np.arange(120) % 4 == 0
    dataset = dataset_of(np.column_stack([y, ~y]) * 0.04, y)
    last = fit("svm", dataset, C="auto")
    assert last.chosen["C"] > 1
    assert np.array_equal(last.parameters().weights, fit("svm", dataset, **last.chosen).parameters().weights)


@pytest.mark.parametrize("name", ["perceptron", "mlp"])
def test_early_stopping_returns_the_best_epoch(name, noisy):
    dataset, seen = noisy(3, rows=600), {}
    for snapshot in LEARNERS[name](early_stopping=True, epochs=300).fit(dataset, Progress()):
        seen[snapshot.epoch] = snapshot.parameters().scores(dataset.X)
    assert snapshot.best_epoch < snapshot.epoch < 300
    held = inner_splits(dataset)[0][1]
    accuracies = [(scores[held].argmax(axis=1) == dataset.y[held]).mean() for scores in seen.values()]
    assert np.argmax(accuracies) + 1 == snapshot.best_epoch
    assert np.array_equal(seen[snapshot.epoch], seen[snapshot.best_epoch])


@pytest.mark.parametrize("name", ON_POINTS)
def test_cutting_the_work_into_slices_changes_nothing(name, noisy, monkeypatch):
    dataset = noisy(3)
    learner = LEARNERS[name]().with_values({"epochs": 5} if "epochs" in LEARNERS[name].options() else {})
    whole = learner.solve(dataset, Progress()).scores(dataset.X)
    monkeypatch.setattr(rows, "_SLICE_WORK", 10_000)
    monkeypatch.setattr(rows, "_BLOCK_CELLS", 10)
    assert learner.solve(dataset, Progress()).scores(dataset.X) == pytest.approx(whole, abs=1e-5)
