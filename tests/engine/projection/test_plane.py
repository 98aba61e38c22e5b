import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import confusion_matrix

from tests.learner_names import ON_POINTS
from workbench.engine.base.arrays import softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.projection.directions import main_directions
from workbench.engine.projection.plane import model_plane, most_confused
from workbench.engine.projection.refit import Projection


def regions(plane):
    return plane.class_ids[plane.scores_at(plane.xy).argmax(axis=1)]


def test_main_directions_agree_with_a_dense_svd():
    random = np.random.default_rng(0)
    dense = random.normal(3, 1, (200, 30)) * 0.8 ** np.arange(30)
    barred = random.normal(size=30)
    unit = barred / np.linalg.norm(barred)
    for without, data in ((None, dense), (barred, dense - np.outer(dense @ unit, unit))):
        expected = np.linalg.svd(data - data.mean(axis=0))[2][:2]
        found = main_directions(csr_matrix(dense), 2, Progress(), without)
        assert np.abs(expected @ found) == pytest.approx(np.eye(2), abs=1e-4)


def test_constant_data_have_no_direction():
    assert not main_directions(csr_matrix(np.ones((5, 3))), 2, Progress()).any()


@pytest.mark.parametrize("protocol", ["hold-out", "k-fold"])
@pytest.mark.parametrize("classes", [2, 3])
def test_two_and_three_classes_are_exact(toy_run, classes, protocol):
    run = toy_run(classes, "maxent", protocol=protocol)
    plane = model_plane(run, "", (), True, Progress())
    assert plane.faithfulness is None
    assert np.array_equal(regions(plane), run.evaluation.predicted)
    assert softmax(plane.scores_at(plane.xy)) == pytest.approx(softmax(run.evaluation.scores), abs=1e-5)
    assert not np.isin(plane.rows, run.split.sealed).any()


def test_a_threshold_moves_the_boundary(toy_run):
    run = toy_run(2, threshold=0.4)
    assert not np.array_equal(run.evaluation.predicted, toy_run(2).evaluation.predicted)
    assert np.array_equal(regions(model_plane(run, "", (), True, Progress())), run.evaluation.predicted)


def test_faithfulness_is_the_share_in_their_predicted_region(toy_run):
    run = toy_run(8)
    plane = model_plane(run, "", (), True, Progress())
    assert 0.5 < plane.faithfulness == np.mean(regions(plane) == run.evaluation.predicted) < 1


def test_the_most_confused_classes_are_exact_among_themselves(toy_run):
    run = toy_run(8)
    names = most_confused(run, "", run.corpus.classes)
    plane = model_plane(run, "", names, True, Progress())
    mixed = confusion_matrix(run.evaluation.truth, run.evaluation.predicted) * (1 - np.eye(8))
    assert (mixed + mixed.T)[np.ix_(plane.class_ids, plane.class_ids)].max() == (mixed + mixed.T).max()
    among = np.isin(plane.predicted, plane.class_ids)
    assert np.array_equal(regions(plane)[among], plane.predicted[among])


@pytest.mark.parametrize("learner", ["svm", "multiclass-svm"])
def test_support_vectors_are_the_training_points_not_beyond_their_margin(toy_run, learner):
    run = toy_run(2, learner)
    plane = model_plane(run, "", (), False, Progress())
    beyond = (plane.margin_of(plane.scores_at(plane.xy)) > 1.005) & (plane.truth == plane.predicted)
    assert np.array_equal(plane.rows, run.split.train)
    assert 0 < beyond.sum() < len(beyond)
    assert np.array_equal(plane.support, ~beyond)


@pytest.mark.parametrize("learner", ON_POINTS)
def test_every_learner_can_be_refitted(toy_run, learner):
    run = toy_run(3, learner)
    projection = Projection(run, "", (), (), Progress())
    found = projection.refit(run.recipe.learner, Progress())
    assert np.array_equal(found.train.rows, run.split.train)
    assert np.array_equal(found.held.rows, run.split.dev)
    assert np.array_equal(regions(found.held), found.held.predicted)
    assert projection.full_model_on(run.split.dev, Progress()).accuracy == run.accuracy


def test_a_refit_on_features_plots_their_values(toy_run):
    run = toy_run(2, "naive-bayes")
    plane = (
        Projection(run, "", (), ("word:a0", "word:b1"), Progress()).refit(run.recipe.learner, Progress()).held
    )
    words = [run.corpus.texts[row].split() for row in plane.rows]
    assert plane.xy.tolist() == [[each.count("a0"), each.count("b1")] for each in words]
    with pytest.raises(WorkbenchError, match="such as word:a0"):
        Projection(run, "", (), ("a0", "word:b1"), Progress())
