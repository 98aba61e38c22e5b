import numpy as np
import pytest
from sklearn.metrics import log_loss

import workbench
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.curves import numeric_options, option_curve, size_curve
from workbench.engine.comparison.maxent_studies import compare_optimisers, weight_path
from workbench.engine.model.metrics import ACCURACY, LOG_LOSS
from workbench.engine.runs.sampling import stratified_order
from workbench.engine.workflows.evaluate import score_recipe


def test_every_prefix_of_the_order_is_stratified():
    y = np.repeat([0, 1, 2], [700, 290, 10])
    order = stratified_order(y, 3)
    assert sorted(order) == list(range(1000))
    assert set(y[order[:3]]) == {0, 1, 2}
    for size in (20, 100, 333):
        assert np.abs(np.bincount(y[order[:size]]) - np.array([0.7, 0.29, 0.01]) * size).max() <= 2


@pytest.mark.parametrize("protocol", ["hold-out", "k-fold"])
def test_the_learning_curve_ends_at_the_score_of_the_run(toy_run, protocol):
    run = toy_run(3, protocol=protocol)
    curve = size_curve(run, "", ACCURACY, Progress())
    held = curve.mean(curve.held[ACCURACY])
    assert held[-1] == pytest.approx(run.accuracy)
    assert held[0] < held[-1]
    assert np.ptp(curve.held[ACCURACY][:, 0]) > 0
    assert curve.baseline[ACCURACY] == pytest.approx(run.evaluation.baseline)


def test_curves_never_learn_from_held_or_sealed_rows(toy_run, monkeypatch):
    run, fitted = toy_run(3), []
    fit = run.experiment.fit
    monkeypatch.setattr(
        run.experiment,
        "fit",
        lambda recipe, rows, *rest, **more: fitted.append(rows) or fit(recipe, rows, *rest, **more),
    )
    size_curve(run, "", ACCURACY, Progress())
    option_curve(run, "", "C", ACCURACY, Progress())
    assert len(fitted) > 10
    assert set(np.concatenate(fitted)) == set(run.split.train)


def test_log_loss_agrees_with_scikit_learn(toy_run):
    run = toy_run(3)
    dev = run.corpus.take(run.split.dev)
    expected = log_loss(dev.y, run.model(Progress()).predict_proba(dev))
    curve = size_curve(run, "", LOG_LOSS, Progress())
    assert curve.held[LOG_LOSS][0, -1] == pytest.approx(expected, rel=1e-5)


def test_each_point_of_an_option_curve_is_the_run_at_that_value(toy_run):
    curve = option_curve(toy_run(3, C=0.37), "", "C", ACCURACY, Progress())
    assert 0.37 in curve.x
    for at in (0, -1):
        assert curve.held[ACCURACY][0, at] == toy_run(3, C=curve.x[at]).accuracy


def test_options_that_cannot_be_varied_are_refused(toy_run):
    run = toy_run(2)
    assert {"C", "min-count"} <= numeric_options(run.recipe).keys()
    with pytest.raises(WorkbenchError, match="Choose from: C"):
        option_curve(run, "", "loss", ACCURACY, Progress())
    opened = score_recipe(run.corpus, run.recipe, Progress(), open_test=True)
    with pytest.raises(WorkbenchError, match="scored on a test set"):
        option_curve(opened, "", "C", ACCURACY, Progress())


def test_a_cancelled_curve_stops():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        size_curve(workbench.evaluate(workbench.read("sample:topics"), cv=2), "", ACCURACY, progress)


def test_l1_admits_features_gradually_and_l2_at_once(toy_run):
    path = weight_path(toy_run(2), "", "", 4, Progress())
    assert path.used["L1"][0] == 0 < path.used["L1"][1] < path.used["L1"][-1] <= path.used["L2"][0]
    for name, weight in zip(path.features, path.weights["L1"][-1], strict=True):
        assert (weight > 0) == name.startswith("word:b")


def test_the_optimisers_descend_one_objective(toy_run):
    laps = {lap.optimizer: lap for lap in compare_optimisers(toy_run(2), "", Progress()).laps}
    assert len(laps) == 6
    assert laps["dual"].objective[-1] == pytest.approx(laps["lbfgs"].objective[-1], rel=1e-3)
    assert all(lap.objective[-1] < lap.objective[0] for lap in laps.values())
