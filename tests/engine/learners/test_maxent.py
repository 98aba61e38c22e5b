import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from workbench.engine.base.arrays import softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.probabilistic.maxent import MaxEnt
from workbench.engine.learners.solvers.objective import Objective

OPTIMIZERS = [name for name in MaxEnt.option_named("optimizer").choices if name != "auto"]


def oracle(dataset, C, y=None, l1=False):
    """scikit-learn's objective, probabilities and weights. A penalised bias is a constant column."""
    X, y = dataset.X.toarray().astype(float), dataset.y if y is None else y
    X = X if dataset.numeric else np.column_stack([X, np.ones(len(X))])
    solver = {"solver": "saga", "l1_ratio": 1, "random_state": 0} if l1 else {}
    model = LogisticRegression(C=C, fit_intercept=dataset.numeric, tol=1e-8, max_iter=10**5, **solver).fit(
        X, y
    )
    probabilities = model.predict_proba(X)
    penalty = np.abs(model.coef_).sum() if l1 else np.square(model.coef_).sum() / 2
    return penalty - C * np.log(probabilities[np.arange(len(y)), y]).sum(), probabilities, model.coef_


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_reaches_the_same_optimum(optimizer, classes, numeric, noisy, fit):
    dataset = noisy(classes, numeric=numeric)
    best, probabilities, _ = oracle(dataset, 0.5)
    last = fit("maxent", dataset, C=0.5, optimizer=optimizer, tolerance=1e-6, epochs=3000)
    rough = optimizer == "sgd"
    assert last.objective() == pytest.approx(best, rel=1e-3 if rough else 1e-5)
    assert softmax(last.parameters().scores(dataset.X)) == pytest.approx(
        probabilities, abs=0.02 if rough else 3e-3
    )


@pytest.mark.parametrize("C", [1e-3, 1e3])
@pytest.mark.parametrize("classes", [2, 9])
def test_dual_ascent_with_long_rows_and_extreme_costs(C, classes, noisy, fit):
    dataset = noisy(classes, rows=80, features=300)
    dataset.X.data *= 20
    assert fit("maxent", dataset, C=C, epochs=2000).objective() == pytest.approx(
        oracle(dataset, C)[0], rel=3e-3
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("optimizer", ["auto", "gradient"])
def test_l1_gives_exact_zeros(optimizer, classes, noisy, fit):
    dataset = noisy(classes)
    best, _, weights = oracle(dataset, 0.3, l1=True)
    last = fit("maxent", dataset, C=0.3, penalty="l1", optimizer=optimizer, tolerance=1e-9, epochs=3000)
    assert last.objective() == pytest.approx(best, rel=1e-6)
    zeros = last.parameters().weights[:, -len(weights) :] == 0
    assert 0 < zeros.sum() < zeros.size
    assert np.array_equal(zeros, weights.T[:-1] == 0)


@pytest.mark.parametrize("optimizer", ["dual", "lbfgs"])
def test_one_vs_all_is_a_binary_model_for_each_class(optimizer, noisy, fit):
    dataset = noisy(3)
    parts = [oracle(dataset, 2, (dataset.y == label).astype(int)) for label in range(3)]
    last = fit("maxent", dataset, C=2, multiclass="one-vs-all", optimizer=optimizer, tolerance=1e-8)
    assert last.objective() == pytest.approx(sum(part[0] for part in parts), rel=1e-6)
    assert (
        pytest.approx(np.vstack([part[2][:, :-1] for part in parts]), abs=3e-3) == last.parameters().weights.T
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [{"penalty": "none"}, {"C": 2}, {"C": 2, "multiclass": "one-vs-all", "class_weight": "balanced"}],
)
def test_empirical_minus_expected_counts_is_the_penalty(options, classes, noisy):
    dataset, learner = noisy(classes), MaxEnt(tolerance=1e-10, **options)
    model = learner.solve(dataset, Progress())
    counts = learner.counts(model, dataset, Progress())
    assert counts.empirical - counts.expected == pytest.approx(counts.pull, abs=2e-3)
    assert counts.pull.any() == (learner.penalty != "none")
    if learner.class_weight == "none":
        assert counts.empirical[:, 1] == pytest.approx(
            dataset.X.toarray()[dataset.y == 1].sum(axis=0), rel=1e-5
        )


def test_separable_data_have_no_unpenalised_optimum(noisy, fit):
    assert "separable" in fit("maxent", noisy(2, rows=30, features=60), penalty="none").warnings[0]
    assert not fit("maxent", noisy(2), penalty="none").warnings


@pytest.mark.parametrize(("optimizer", "penalty"), [("dual", "l1"), ("dual", "none"), ("sgd", "l1")])
def test_pairs_that_cannot_work_are_refused(optimizer, penalty, noisy, fit):
    with pytest.raises(WorkbenchError, match="optimizer=auto"):
        fit("maxent", noisy(2), optimizer=optimizer, penalty=penalty)


@pytest.mark.parametrize("free_bias", [False, True])
@pytest.mark.parametrize("loss", ["logistic", "softmax", "hinge", "squared-hinge", "crammer-singer"])
def test_gradients_agree_with_finite_differences(loss, free_bias, noisy):
    random = np.random.default_rng(1)
    objective = Objective(noisy(3), loss, random.uniform(0.5, 2, 240), free_bias)
    table, gradient = random.normal(size=(13, 3)), np.zeros((13, 3))
    objective.value(table, Progress(), gradient)
    for cell, nudge in enumerate(1e-6 * np.eye(39).reshape(39, 13, 3)):
        rise = objective.value(table + nudge, Progress()) - objective.value(table - nudge, Progress())
        assert gradient.flat[cell] == pytest.approx(rise / 2e-6, abs=1e-4)
