import numpy as np
import pytest
from sklearn.svm import SVC, LinearSVC

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.linear.margins import support_of
from workbench.engine.learners.solvers import newton, smo


def svm_objective(scores, squares, y, C, power):
    signs = np.where(y[:, None] == np.unique(y)[-scores.shape[1] :], 1, -1)
    return squares / 2 + C * (np.maximum(0, 1 - signs * scores) ** power).sum()


@pytest.mark.parametrize("classes", [2, 3, 11])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
@pytest.mark.parametrize("C", [0.01, 3.0])
def test_agrees_with_linear_svc(classes, loss, C, noisy, fit):
    dataset = noisy(classes)
    theirs = LinearSVC(C=C, loss=loss.replace("-", "_"), tol=1e-4, max_iter=10**5, random_state=0)
    scores = theirs.fit(dataset.X, dataset.y).decision_function(dataset.X).reshape(240, -1)
    squares = np.square(theirs.coef_).sum() + np.square(theirs.intercept_).sum()
    best = svm_objective(scores, squares, dataset.y, C, 1 if loss == "hinge" else 2)
    assert fit("svm", dataset, C=C, loss=loss).objective() == pytest.approx(best, rel=2e-3)
    ours = fit("svm", dataset, C=C, loss=loss, tolerance=1e-7, epochs=20_000)
    assert ours.objective() == pytest.approx(best, rel=1e-5)
    assert ours.parameters().scores(dataset.X)[:, -scores.shape[1] :] == pytest.approx(scores, abs=0.01)


def test_balanced_weights_agree_with_linear_svc(noisy, fit):
    dataset = noisy(2)
    theirs = LinearSVC(class_weight="balanced", tol=1e-8).fit(dataset.X, dataset.y)
    ours = fit("svm", dataset, class_weight="balanced", tolerance=1e-8).parameters()
    assert ours.weights[:, 1] == pytest.approx(theirs.coef_[0], abs=2e-3)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
def test_subgradient_descent_nears_the_same_optimum(loss, numeric, noisy, fit):
    dataset = noisy(3, numeric=numeric)
    best = fit("svm", dataset, loss=loss, tolerance=1e-6).objective()
    assert best * 0.9999 <= fit("svm", dataset, loss=loss, optimizer="subgradient").objective() <= best * 1.01


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
@pytest.mark.parametrize("C", [1e-3, 1e3])
def test_newton_and_smo_agree(C, loss, noisy, fit, monkeypatch):
    dataset = noisy(3, rows=60, features=4, numeric=True)
    ours = fit("svm", dataset, C=C, loss=loss)
    monkeypatch.setattr(newton, "MOST_FEATURES", 0)
    assert ours.objective() == pytest.approx(
        fit("svm", dataset, C=C, loss=loss, tolerance=1e-6).objective(), rel=1e-4
    )
    assert ours.epoch < 100


@pytest.mark.parametrize(
    ("features", "rows"), [(99, 0), (0, 999), (0, 0)], ids=["newton", "pairs", "multipliers"]
)
@pytest.mark.parametrize("C", [0.05, 5.0])
def test_a_numeric_table_has_a_free_bias(features, rows, C, noisy, fit, monkeypatch):
    monkeypatch.setattr(newton, "MOST_FEATURES", features)
    monkeypatch.setattr(smo, "MOST_ROWS", rows)
    dataset = noisy(2, numeric=True)
    theirs = SVC(kernel="linear", C=C, tol=1e-7).fit(dataset.X.toarray(), dataset.y)
    last = fit("svm", dataset, C=C, loss="hinge", tolerance=1e-7, epochs=20_000)
    ours = last.parameters()
    assert ours.weights[:, 1] == pytest.approx(theirs.coef_[0], abs=5e-3)
    assert ours.bias[1] == pytest.approx(theirs.intercept_[0], abs=5e-3)
    found = support_of(LEARNERS["svm"](), ours, dataset)
    margins = (2 * dataset.y - 1) * theirs.decision_function(dataset.X.toarray())
    assert found.vectors[theirs.support_].all()
    assert not found.vectors[margins > 1.01].any()
    assert last.facts["support vectors"] == found.vectors.sum()
    slack = np.maximum(0, 1 - margins)
    assert found.slack == pytest.approx(slack, abs=0.02)


def test_the_textbook_hard_margin(dataset_of, fit):
    last = fit("svm", dataset_of([[4, 4], [5, 6], [9, 9]], [0, 1, 1]), margin="hard")
    assert last.facts == pytest.approx({"margin": 5**0.5 / 2, "support vectors": 2, "slack": 0}, abs=1e-5)
    assert last.parameters().weights[:, 1] == pytest.approx([0.4, 0.8])
    assert last.parameters().bias[1] == pytest.approx(-5.8)
    assert last.objective() == pytest.approx(0.4)


@pytest.mark.parametrize("most_rows", [smo.MOST_ROWS, 0], ids=["pairs", "multipliers"])
def test_hard_margins(most_rows, noisy, dataset_of, fit, monkeypatch):
    monkeypatch.setattr(smo, "MOST_ROWS", most_rows)
    wide = noisy(2, rows=60, features=80)
    theirs = SVC(kernel="linear", C=1e9, tol=1e-7).fit(wide.X.toarray(), wide.y)
    margin = fit("svm", wide, margin="hard").facts["margin"]
    assert margin == pytest.approx(1 / np.linalg.norm(theirs.coef_), rel=2e-3)
    for dataset in (noisy(2), noisy(3), dataset_of([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])):
        with pytest.raises(WorkbenchError, match=r"not separable.*margin=soft"):
            fit("svm", dataset, margin="hard")
    with pytest.raises(WorkbenchError, match=r'"c00" and one of "c02" have the same features'):
        fit("svm", dataset_of([[1, 0], [0, 1], [1, 0]], [0, 1, 2]), margin="hard")


def test_running_out_of_epochs_is_reported(noisy, fit):
    assert "limit of 2 epochs" in fit("svm", noisy(3), epochs=2).warnings[0]
    assert not fit("svm", noisy(3)).warnings


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 3, 5])
def test_crammer_singer_agrees_with_linear_svc(classes, noisy, fit):
    dataset = noisy(classes)
    theirs = LinearSVC(multi_class="crammer_singer", tol=3e-4, random_state=0).fit(dataset.X, dataset.y)
    weights = np.column_stack([theirs.coef_, theirs.intercept_])
    # scikit-learn keeps the difference of two classes' weights.
    weights = np.vstack([-weights, weights]) / 2 if classes == 2 else weights
    scores = dataset.X @ weights[:, :-1].T + weights[:, -1]
    own = dataset.y[:, None] == np.arange(classes)
    losses = (scores + ~own).max(axis=1) - scores[own]
    last = fit("multiclass-svm", dataset, tolerance=1e-7, epochs=20_000)
    assert last.objective() == pytest.approx(np.square(weights).sum() / 2 + losses.sum(), rel=1e-4)
    assert last.parameters().scores(dataset.X) == pytest.approx(scores, abs=0.01)
    assert last.facts["slack"] == pytest.approx(losses.sum(), rel=1e-2)


@pytest.mark.parametrize("classes", [2, 3])
def test_nbsvm_is_an_svm_on_log_count_ratios(classes, noisy, fit):
    dataset = noisy(classes)
    X, last = dataset.X.toarray(), fit("nbsvm", dataset, C=1, alpha=0.5, beta=0.25, tolerance=1e-8)
    ours, objective = last.parameters(), 0
    for label in range(classes == 2, classes):
        inside = dataset.y == label
        p, q = 0.5 + X[inside].sum(axis=0), 0.5 + X[~inside].sum(axis=0)
        ratios = np.log((p / p.sum()) / (q / q.sum()))
        svm = LinearSVC(tol=1e-9).fit(X * ratios, inside)
        w, b = svm.coef_[0], svm.intercept_[0]
        assert ours.weights[:, label] == pytest.approx(
            ratios * (0.25 * w + 0.75 * np.abs(w).mean()), abs=2e-3
        )
        assert ours.bias[label] == pytest.approx(0.25 * b, abs=2e-3)
        objective += svm_objective(svm.decision_function(X * ratios)[:, None], w @ w + b * b, inside, 1, 2)
    assert last.objective() == pytest.approx(objective, rel=1e-4)
