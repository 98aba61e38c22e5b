import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from tests.learner_names import ON_POINTS
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.teaching.playground import training as training_module
from workbench.engine.teaching.playground.narration import narrate, position
from workbench.engine.teaching.playground.points import MOST_POINTS, Points
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.sweeps import by_degree, by_penalty, sweep
from workbench.engine.teaching.playground.terms import monomials
from workbench.engine.teaching.playground.training import Setup, train


def trained(preset, learner, degree=1, **options):
    return train(PRESETS[preset].points(), Setup.of(learner, degree, **options), Progress())


def updates(training):
    visits = (step.visit for step in training.steps if step.visit and step.visit.mistake)
    return [tuple(visit.weights.weights[:, 1].tolist()) for visit in visits]


def test_the_first_worked_example_ends_at_one_one():
    training = trained("three-points", "perceptron", bias=False)
    assert training.points.xy.tolist() == [[1, 1], [1, -1], [-1, -1]]
    assert updates(training) == [(1, 1)]
    assert narrate(training, 3) == [
        "x = (−1, −1), y = −1: w·x = 0, a mistake.",
        "w ← (0, 0) − (−1, −1) = (1, 1).",
        "Mistakes so far: 1. There can be at most (R/γ)² = (1.41/1)² = 2.0.",
    ]
    assert position(training, 4) == "epoch 2, point 1 of 3"


def test_the_fourth_point_shrinks_w_and_needs_a_bias():
    without = trained("four-points", "perceptron", bias=False)
    assert updates(without)[:4] == [(1, 1), (0.75, 0.75), (0.5, 0.5), (0.25, 0.25)]
    assert without.steps[-1].epoch == without.setup.learner.epochs
    assert "not linearly separable without a bias" in narrate(without, 4)[-1]
    assert [without.next_mistake(at) for at in (0, 3, 4)] == [3, 4, 8]
    biased = trained("four-points", "perceptron")
    assert biased.errors(-1)[0] == 0
    assert 0 < biased.steps[-1].mistakes <= biased.bound.bound


def test_a_multiclass_update_names_both_classes():
    training = trained("three-classes", "perceptron")
    lines = narrate(training, training.next_mistake(0))
    assert sorted(") + (" in line for line in lines if line.startswith("w[")) == [False, True]
    assert training.steps[-1].mistakes <= training.bound.bound


@pytest.mark.parametrize("learner", ON_POINTS)
def test_the_last_step_is_the_real_learners_result(learner):
    training = trained("moons", learner, 2)
    X, direct = training.dataset.X, training.setup.learner.solve(training.dataset, Progress())
    assert np.array_equal(training.steps[-1].parameters.scores(X), direct.scores(X))


def test_a_long_trace_goes_on_by_epochs_to_the_true_end(monkeypatch):
    whole = trained("xor", "perceptron", averaged=True)
    monkeypatch.setattr(training_module, "MOST_VISITS", 100)
    cut = trained("xor", "perceptron", averaged=True)
    assert len(cut.steps) < 130 and cut.steps[-1].mistakes == whole.steps[-1].mistakes
    assert np.allclose(cut.steps[-1].parameters.weights, whole.steps[-1].parameters.weights)


def test_a_bound_that_would_stall_the_window_is_not_sought():
    points = Points.of("", np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 5)
    training = train(points, Setup.of("perceptron", 10, epochs=1), Progress())
    assert training.bound is None and "too many" in narrate(training, 0)[-1]


def test_held_out_points_teach_nothing():
    points, setup = PRESETS["moons"].points(), Setup.of("maxent", 3)
    other = points.moved(int(points.held.argmax()), 2.9, 2.9).added(-2, -2, 4, held=True)
    first, second = (train(each, setup, Progress()).steps[-1].parameters for each in (points, other))
    assert np.array_equal(first.weights, second.weights)


def test_the_svms_margins_are_scikit_learns():
    training = trained("overlapping", "svm", tolerance=1e-6)
    xy, y = training.points.xy[training.rows], training.dataset.y
    oracle = SVC(kernel="linear", tol=1e-6).fit(xy, y)
    assert np.allclose(training.margins(-1), oracle.decision_function(xy) * (2 * y - 1), atol=1e-3)
    assert narrate(training, -1)[0].startswith(
        f"Margin {1 / np.linalg.norm(oracle.coef_):.3g}; {len(oracle.support_)} support"
    )


def test_maxents_margin_is_the_log_odds():
    training = trained("overlapping", "maxent", C=1)
    scores = training.steps[-1].parameters.scores(training.dataset.X)
    right = np.exp(scores[np.arange(len(scores)), training.dataset.y]) / np.exp(scores).sum(axis=1)
    assert np.allclose(training.margins(-1), np.log(right / (1 - right)))


def test_terms_are_scikit_learns():
    xy = np.random.default_rng(0).normal(size=(5, 2))
    assert np.allclose(monomials(xy, 4), PolynomialFeatures(4, include_bias=False).fit_transform(xy))


@pytest.mark.parametrize("preset", ["xor", "circles", "moons", "spirals"])
def test_the_mlp_learns_what_a_line_cannot(preset):
    assert trained(preset, "mlp").errors(-1)[0] < 0.02 < 0.08 < trained(preset, "svm").errors(-1)[0]


def test_naive_bayes_fits_bell_curves_to_points():
    assert trained("separable", "naive-bayes").errors(-1)[0] == 0


def test_a_learner_of_counts_is_given_shifted_inputs_and_says_so():
    training = trained("moons", "naive-bayes", variant="complement")
    assert training.dataset.X.data.min() > 0 and "shifted" in narrate(training, 0)[-1]


@pytest.mark.parametrize(
    ("learner", "options", "words"),
    [("svm", {"margin": "hard"}, "not separable"), ("mlp", {"rate": 1e6}, "rate")],
)
def test_refusals_are_plain(learner, options, words):
    with pytest.raises(WorkbenchError, match=words):
        trained("overlapping", learner, **options)


def test_too_few_classes_and_too_many_points():
    with pytest.raises(WorkbenchError, match="two classes"):
        train(Points.of("", [0, 0], [0]).added(1, 1, 1, held=True), Setup.of("svm"), Progress())
    with pytest.raises(WorkbenchError, match="1,000 points"):
        Points.of("", np.zeros((MOST_POINTS, 2)), np.zeros(MOST_POINTS)).added(0, 0, 0)


def test_sweeps_say_what_they_need_and_can_be_cancelled():
    setups = list(by_degree(Setup.of("svm")).values())
    with pytest.raises(WorkbenchError, match="held out"):
        sweep(PRESETS["xor"].points(), setups, Progress())
    with pytest.raises(WorkbenchError, match="no λ"):
        by_penalty(Setup.of("svm", margin="hard"))
    assert pytest.approx(0.01) == by_penalty(Setup.of("svm"))[100].learner.C
    (stopped := Progress()).cancel()
    with pytest.raises(Cancelled):
        sweep(PRESETS["moons"].points(), setups, stopped)


def test_the_multiclass_margin_is_the_distance_to_the_nearest_dashes():
    training = trained("three-classes", "multiclass-svm")
    w = training.steps[-1].parameters.weights
    # The middle band meets each of the others, and dashes lie where it leads or trails by 1.
    distance = min(1 / np.linalg.norm(w[:, 1] - w[:, other]) for other in (0, 2))
    assert f"Narrowest margin {distance:.3g};" in " ".join(narrate(training, -1))
