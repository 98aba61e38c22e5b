"""What the window and the plots ask of an `Evaluation`, against counting by hand."""

import numpy as np
import pytest

from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.thresholds import Sweep, class_sweep


def test_every_threshold_is_judged_as_the_sweep_counts_it(toy_run):
    evaluation = toy_run(2).evaluation
    sweep = class_sweep(evaluation, 1)
    for threshold, hits, alarms in zip(sweep.thresholds, sweep.hits, sweep.false_alarms, strict=True):
        judged = evaluation.at_threshold(threshold)
        assert judged.by_class.missed.tolist() == [alarms, sweep.positives - hits]
    assert evaluation.at_threshold(0).accuracy == evaluation.accuracy


def test_a_runs_own_cut_has_its_precision_and_recall(toy_run):
    evaluation = toy_run(12).evaluation
    for class_id in range(12):
        cut, scores = Sweep.as_decided(evaluation, class_id), evaluation.by_class
        assert cut.recall[0] == scores.recall[class_id]
        assert cut.false_alarms[0] == ((evaluation.predicted == class_id) & ~evaluation.correct).sum()


def test_points_are_judged_whatever_numbers_their_classes_have():
    judged = Evaluation.of_points(np.array([10, 2, 2, 4]), np.array([10, 10, 2, 2]))
    assert judged.correct.tolist() == [True, False, True, False]


def test_gains_and_guessing(toy_run):
    good, guessing = toy_run(3).evaluation, toy_run(3, "majority").evaluation
    assert good.accuracy - guessing.accuracy == pytest.approx(good.main.gain_over_baseline)
    assert good.gain_from_vote == 0
    assert guessing.no_better_than_guessing and not good.no_better_than_guessing
