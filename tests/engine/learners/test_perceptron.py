import itertools

import numpy as np
import pytest
from sklearn.linear_model import Perceptron as TheirPerceptron

from workbench.engine.base.progress import Progress
from workbench.engine.learners.linear.margins import mistake_bound
from workbench.engine.learners.linear.perceptron import Perceptron, PerceptronWeights

TEXTBOOK = {"averaged": False, "bias": False, "shuffle": False}
POINTS = [[1, 1], [1, -1], [-1, -1]]


def test_the_first_worked_example(dataset_of, fit, accuracy):
    dataset = dataset_of(POINTS, [1, 1, 0])
    last = fit("perceptron", dataset, **TEXTBOOK)
    assert last.parameters().weights[:, 1].tolist() == [1, 1]
    assert (last.epoch, last.mistakes) == (2, 0)
    assert accuracy(last.parameters(), dataset) == 1


def test_the_second_worked_example_needs_a_bias(dataset_of, fit):
    dataset = dataset_of([*POINTS, [0.25, 0.25]], [1, 1, 0, 0])
    path = [
        visit.weights.weights[:, 1].tolist()
        for visit in Perceptron(**TEXTBOOK).trace(dataset)
        if visit.mistake
    ]
    assert path[:4] == [[1, 1], [0.75, 0.75], [0.5, 0.5], [0.25, 0.25]]
    assert fit("perceptron", dataset, **TEXTBOOK, epochs=200).mistakes > 0
    assert fit("perceptron", dataset, **TEXTBOOK | {"bias": True}, epochs=200).mistakes == 0
    assert mistake_bound(dataset, False, Progress()) is None
    assert mistake_bound(dataset, True, Progress()) is not None


def test_block_weights(dataset_of):
    blocks = np.array([[1, 1, -1, -2], [1, -1, 1, -2], [-2, -1, -1, 1]], np.float32)
    model = PerceptronWeights(blocks.T.copy(), np.zeros(3))
    assert model.scores(dataset_of([[1, 0, 1, 0]], [0]).X).tolist() == [[0, 2, -3]]


def test_the_bound_of_many_points_is_set_by_the_nearest(dataset_of):
    far = np.random.default_rng(0).uniform([4, -3], [9, 3], (500, 2))
    points = np.vstack([far, [[3, 4], [-3, 4]], -far])
    found = mistake_bound(dataset_of(points, [1] * 501 + [0] * 501), False, Progress())
    assert found.margin == pytest.approx(3)


def test_the_bound_by_hand(dataset_of):
    found = mistake_bound(dataset_of([[3, 4], [-3, 4]], [1, 0]), False, Progress())
    assert (found.radius, found.margin, found.bound) == pytest.approx((5, 3, 25 / 9))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_mistakes_stay_within_the_bound(seed, classes, dataset_of, fit):
    random = np.random.default_rng(seed)
    points = random.normal(size=(80, 2))
    angles = seed + 2 * np.pi * np.arange(classes) / classes
    scores = points @ [np.cos(angles), np.sin(angles)] + random.normal(0, 0.2, classes)
    clear = np.diff(np.sort(scores))[:, -1] > 0.3
    dataset = dataset_of(points[clear], scores.argmax(axis=1)[clear], seed=seed)
    last = fit("perceptron", dataset, epochs=5000)
    assert last.mistakes == 0
    assert 0 < last.facts["mistakes in all"] <= mistake_bound(dataset, True, Progress()).bound


@pytest.mark.parametrize("classes", [2, 10])
def test_the_trace_is_the_fit_and_the_average_is_its_mean(classes, noisy, fit):
    dataset = noisy(classes, rows=60)
    visits, last = list(Perceptron(epochs=3).trace(dataset)), fit("perceptron", dataset, epochs=3)
    assert np.array_equal(visits[-1].result.weights, last.parameters().weights)
    mean = np.mean([visit.weights.weights for visit in visits], axis=0)
    assert last.parameters().weights == pytest.approx(mean, abs=1e-4)
    assert sum(visit.mistake for visit in visits if visit.epoch == 3) == last.mistakes
    for before, visit in itertools.pairwise(visits):
        assert visit.scores == pytest.approx(before.weights.scores(dataset.X[visit.row])[0], abs=1e-4)
        assert visit.mistake == (visit.weights.decide(visit.scores[None])[0] != dataset.y[visit.row])


def test_one_vs_all_agrees_with_scikit_learn(dataset_of, fit):
    # scikit-learn also updates on a score of zero, so the first row must be a mistake for both: a negative.
    random = np.random.default_rng(0)
    dataset = dataset_of(random.normal(size=(90, 5)), [3, *random.integers(0, 3, 89)])
    theirs = TheirPerceptron(shuffle=False, max_iter=4, tol=None).fit(dataset.X.toarray(), dataset.y)
    ours = fit(
        "perceptron", dataset, averaged=False, shuffle=False, epochs=4, multiclass="one-vs-all"
    ).parameters()
    assert ours.weights.T[:3] == pytest.approx(theirs.coef_[:3], abs=1e-4)
    assert ours.bias[:3] == pytest.approx(theirs.intercept_[:3])
