"""The Threshold view counts the same errors as the run, and as the run that its threshold would give."""

import numpy as np
import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.threshold_choice import ThresholdChoice
from workbench.engine.runs.facets import with_threshold
from workbench.engine.runs.run import run_recipe
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.boundary import boundary


@pytest.fixture(scope="module", params=["hold-out", "k-fold"])
def run(request):
    """Many texts give no sign of their label, so they pass no threshold and are given their best label."""
    random, names = np.random.default_rng(0), ["a", "b", "c", "d"]
    labels = [random.choice(names, 1 + (row % 8 == 0), replace=False).tolist() for row in range(400)]
    texts = [
        " ".join([*(f"w{word}" for word in random.integers(200, size=6)), *own * (random.random() < 0.5)])
        for own in labels
    ]
    corpus = workbench.Corpus.from_texts(texts, labels)
    return workbench.evaluate(corpus, "svm", ["words"], protocol=request.param)


def mistakes(run):
    return run.evaluation.mistaken_about(run.corpus.classes.index("b"))


def test_the_runs_own_threshold_gives_the_runs_own_errors(run):
    choice = ThresholdChoice.of(run, "b", Progress())
    assert np.array_equal(~choice.at(choice.current).correct, mistakes(run)) and not choice.chosen
    picture = boundary(run, Choices(label="b"), Progress())
    assert picture.wrong.sum() == mistakes(run).sum() and "For “b”" in picture.caption


@pytest.mark.parametrize("threshold", [-0.6, 0.5, 50])
def test_another_threshold_gives_the_errors_that_were_shown(run, threshold):
    choice = ThresholdChoice.of(run, "b", Progress())
    after = run_recipe(run.experiment, with_threshold(run, "b", threshold), Progress())
    assert choice.anyway.any() and np.array_equal(~choice.at(threshold).correct, mistakes(after))
    assert ThresholdChoice.of(after, "b", Progress()).chosen


def test_a_limit_on_errors_counts_the_texts_that_get_the_label_anyway(run):
    choice = ThresholdChoice.of(run, "b", Progress())
    others = choice.evaluation.truth == 0
    fewest = (choice.anyway & others).sum()
    for most in (0, fewest + 3):
        cut = choice.sweep.losing_at_most(most / others.sum())
        false_alarms = (~choice.at(float(choice.sweep.thresholds[cut])).correct & others).sum()
        assert 0 < fewest <= false_alarms <= max(most, fewest)
