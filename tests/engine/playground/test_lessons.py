"""What each lesson tells the student to see really happens."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.base.progress import Progress
from workbench.engine.model.recipe import build_recipe
from workbench.engine.playground.lessons import LESSONS
from workbench.engine.playground.presets import PRESETS
from workbench.engine.playground.training import Setup, train
from workbench.engine.runs.run import run_recipe


def on_points(name, side=0, degree=None, points=None, **options):
    setup = LESSONS[name].setups[side]
    setup = replace(setup, learner=setup.learner.with_values(options), degree=degree or setup.degree)
    return train(points or PRESETS[LESSONS[name].preset].points(), setup, Progress())


def on_text(name, **changes):
    project = LESSONS[name].project(Progress())
    return run_recipe(project.experiment, build_recipe(project.recipe, **changes), Progress())


def weights(run):
    return run.model(Progress()).tasks[""].parameters.class_weights()


def weight(run, feature, label):
    model = run.model(Progress()).tasks[""]
    return weights(run)[model.space.column(feature), model.classes.index(label)]


def test_bias():
    without, biased = on_points("bias"), on_points("bias", bias=True)
    assert all(without.errors(step)[0] > 0 for step in range(len(without.steps)))
    assert biased.errors(-1)[0] == 0 and biased.steps[-1].mistakes <= biased.bound.bound


def test_averaging():
    plain, averaged = (
        [each.errors(-at)[0] for at in range(1, 300)]
        for each in (on_points("averaging", side) for side in (0, 1))
    )
    assert np.ptp(plain) > 0.2 and np.ptp(averaged) < 0.04


def test_margin():
    dear, cheap = on_points("margin"), on_points("margin", C=0.1)
    narrow, wide = (1 / np.linalg.norm(each.steps[-1].parameters.weights[:, 1]) for each in (dear, cheap))
    assert wide > 2 * narrow
    assert [(each.margins(-1) < 0).sum() for each in (dear, cheap)] == [0, 1]
    assert (cheap.margins(-1) < 1.005).sum() > (dear.margins(-1) < 1.005).sum()
    far = int(dear.margins(-1).argmax())
    moved = on_points("margin", points=dear.points.moved(far, *(1.1 * dear.points.xy[far])))
    assert np.allclose(moved.steps[-1].parameters.weights, dear.steps[-1].parameters.weights, atol=0.01)


@pytest.mark.parametrize("cost", [1, 100])
def test_one_vs_all(cost):
    alone, joint = (on_points("one-vs-all", side, C=cost) for side in (0, 1))
    assert (alone.predicted(-1)[alone.points.labels == 0] == 1).all()
    assert joint.errors(-1)[0] == 0


def test_xor():
    assert on_points("xor").errors(-1)[0] == 0 and on_points("xor", hidden=1).errors(-1)[0] >= 0.2
    line, curve = (train(PRESETS["xor"].points(), Setup.of("svm", degree), Progress()) for degree in (1, 2))
    assert line.errors(-1)[0] >= 0.2 and curve.errors(-1)[0] == 0


@pytest.mark.parametrize("cure", [{"degree": 3}, {"C": 1}])
def test_overfitting(cure):
    free, cured = on_points("overfitting"), on_points("overfitting", **cure)
    assert cured.errors(-1)[0] > free.errors(-1)[0] and cured.errors(-1)[1] < free.errors(-1)[1] - 0.05
    assert not free.warnings


def test_smoothing():
    bare = on_text("smoothing")
    assert np.isinf(weights(bare)).any()
    assert on_text("smoothing", settings={"alpha": 1}).accuracy > bare.accuracy + 0.1


def test_l1_against_l2():
    sparse, dense = on_text("l1-l2"), on_text("l1-l2", settings={"penalty": "l2"})
    assert (weights(sparse) != 0).mean() < 0.25 and (weights(dense) != 0).all()
    assert abs(sparse.accuracy - dense.accuracy) < 0.05


@pytest.mark.parametrize("learner", ["svm", "naive-bayes", "tree"])
def test_word_order(learner):
    assert on_text("word-order", learner=learner).accuracy == 0.5


def test_word_order_yields_to_bigrams():
    run = on_text("word-order", templates="words,bigrams")
    assert run.accuracy > 0.9
    assert weight(run, "bigram:like apples", "apples") > 0 > weight(run, "bigram:not apples", "apples")


def test_prefix():
    both, words = on_text("prefix"), on_text("prefix", templates="target-form")
    whole = weight(both, "target-form:macdonald", "person")
    assert weight(both, "target-shape:mac-", "person") > 2 * whole > 0
    assert weight(both, "target-form:newman", "person") > 2 * whole
    assert weight(words, "target-form:macdonald", "person") > 2 * whole


def test_syntax():
    parsed = on_text("syntax", templates="context,subcat,object-head")
    assert parsed.accuracy > on_text("syntax").accuracy + 0.02
    assert weight(parsed, "object-head:years", "jail") > 0


def test_viterbi():
    task = on_text("viterbi").model(Progress()).tasks[""]
    chain, (begun, inside, outside) = task.parameters, map(task.classes.index, ("B-person", "I-person", "O"))
    assert chain.pairs[begun, inside] > 0
    assert chain.possible[begun, inside] and not chain.possible[outside, inside]
