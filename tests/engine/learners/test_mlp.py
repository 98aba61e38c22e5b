from dataclasses import replace

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from workbench.engine.base.arrays import softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.neural.backpropagation import MlpTraining
from workbench.engine.learners.neural.mlp_network import ACTIVATIONS


def shape(name):
    random = np.random.default_rng(5)
    y, along = np.arange(200) % 2, random.random(200)
    if name == "xor":
        points = random.uniform(-1, 1, (200, 2))
        return points, points.prod(axis=1) > 0
    places = {
        "circles": (0.4 + 0.5 * y) * np.exp(2j * np.pi * along),
        "moons": (1 - 2 * y) * np.exp(1j * np.pi * along) + y * (1 + 0.5j),
        "spirals": (0.3 + 2 * along) * np.exp(1j * np.pi * (3 * along + y)),
    }[name]
    return np.column_stack([places.real, places.imag]) + random.normal(0, 0.05, (200, 2)), y


@pytest.mark.parametrize("options", [{}, {"hidden": "16,16", "activation": "tanh"}])
@pytest.mark.parametrize("name", ["xor", "circles", "moons", "spirals"])
def test_learns_curved_boundaries(name, options, dataset_of, fit, accuracy):
    dataset = dataset_of(*shape(name), numeric=True)
    assert accuracy(fit("mlp", dataset, **options).parameters(), dataset) >= 0.97


@pytest.mark.parametrize("hidden", [(1,), (5,), (9, 4, 3)])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_step_follows_the_finite_difference_gradient(activation, hidden, dataset_of):
    dataset = replace(dataset_of([[0.5, 0, -1.5]], [2], seed=2), classes=("a", "b", "c"))
    state = MlpTraining(dataset, hidden, activation, 0.0, 5.0, np.ones(1), Progress())
    state.biases += 0.3

    def objective():
        network = state.network()
        squares = np.square(network.weights[0], dtype=float).sum() + np.square(state.dense, dtype=float).sum()
        return squares / 2 / 5.0 - np.log(softmax(network.scores(dataset.X))[0, 2])

    def gradients(array):
        found = np.zeros(array.shape)
        for cell in np.ndindex(array.shape):
            value = array[cell]
            for way in (1, -1):
                array[cell] = value + way * 1e-3
                found[cell] += way * objective() / 2e-3
            array[cell] = value
        return found

    arrays = [state.table[:-1], *state.dense, *state.biases]
    expected, before = [gradients(array) for array in arrays], [array.copy() for array in arrays]
    rates = state.rates(1e-3)
    state.epoch(1e-3, Progress())
    state.table *= state.scale
    for old, new, slope, rate in zip(before, arrays, expected, [*rates, 1e-3, *rates[1:]], strict=True):
        assert (old - new) / rate == pytest.approx(slope, abs=3e-3)
    assert np.abs(expected[0]).max() > 0.03


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_scikit_learn_gives_the_same_probabilities_and_objective(activation, noisy, fit):
    dataset = noisy(3)
    last = fit("mlp", dataset, hidden="7,5", activation=activation, C=2, epochs=40)
    ours, X = last.parameters(), dataset.X.toarray().astype(float)
    theirs = MLPClassifier((7, 5), activation=activation, max_iter=1).fit(X, dataset.y)
    theirs.coefs_, theirs.intercepts_ = ours.weights, ours.biases
    probabilities = theirs.predict_proba(X)
    assert softmax(ours.scores(dataset.X)) == pytest.approx(probabilities)
    penalty = sum(np.square(weights).sum() for weights in ours.weights) / 2
    assert last.objective() == pytest.approx(penalty - 2 * np.log(probabilities[range(240), dataset.y]).sum())
    assert [layer.shape for layer in ours.hidden(dataset.X)] == [(240, 7), (240, 5)]


@pytest.mark.parametrize("options", [{"C": 0.3}, {"dropout": 0.8}])
def test_regularisation_holds_back_the_fit(options, noisy, fit, accuracy):
    dataset = noisy(3)
    free, held = (
        accuracy(fit("mlp", dataset, epochs=150, **each).parameters(), dataset) for each in ({}, options)
    )
    assert free - 0.05 > held > dataset.class_sizes().max() / 240


def test_a_very_rare_class_with_balanced_weights_does_not_diverge(dataset_of, fit, accuracy):
    y = np.arange(6000) < 4
    dataset = dataset_of(np.random.default_rng(0).normal(size=(6000, 3)) + 3 * y[:, None], y, numeric=True)
    model = fit("mlp", dataset, class_weight="balanced").parameters()
    assert model.scores(dataset.X[:4]).argmax(axis=1).all()
    assert accuracy(model, dataset) > 0.99


def test_attribution_finds_the_feature_that_matters(dataset_of, fit):
    rows = np.random.default_rng(0).random((200, 6)) < 0.5
    dataset = dataset_of(rows, rows[:, 4])
    model = fit("mlp", dataset, hidden=8).parameters()
    assert model.class_weights()[:, 1].argmax() == 4
    assert model.explain(dataset_of(np.ones((1, 6)), [0]).X)[1][:, 1].argmax() == 4


@pytest.mark.parametrize("hidden", [(), (2, 2, 2, 2)])
def test_one_to_three_layers(hidden, noisy, fit):
    with pytest.raises(WorkbenchError, match="one to three"):
        fit("mlp", noisy(2), hidden=hidden)
