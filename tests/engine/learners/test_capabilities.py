"""What a learner declares is true of it, and declaring is all that a new learner need do."""

from dataclasses import dataclass

import numpy as np
import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.learners import LEARNERS, learners_for
from workbench.engine.learners.linear.margins import support
from workbench.engine.learners.neural.mlp_network import FeedForward
from workbench.engine.learners.rules.rule_model import RuleModel
from workbench.engine.model.recipe import Recipe
from workbench.engine.teaching.playground.training import Setup
from workbench.engine.tuning.moves import moves_for

EVERY = [each() for each in learners_for(None)]
LOSSES = {
    "hinge": lambda margin: np.maximum(0, 1 - margin),
    "squared hinge": lambda margin: np.maximum(0, 1 - margin) ** 2,
    "logistic": lambda margin: np.logaddexp(0, -margin),
}


def each_of(learners):
    return pytest.mark.parametrize("learner", learners, ids=lambda learner: learner.name)


@each_of(EVERY)
def test_the_parameters_are_of_the_declared_kind(learner, noisy):
    dataset = noisy(3)
    model = learner.solve(dataset, Progress())
    assert ("rules" in learner.shows) == isinstance(model, RuleModel)
    assert ("hidden layer" in learner.shows) == isinstance(model, FeedForward)
    rest = model.scores(dataset.X) - dataset.X @ model.class_weights()
    assert learner.linear == np.allclose(rest, rest[0], atol=1e-4)


@each_of([each for each in (*EVERY, LEARNERS["svm"](loss="hinge")) if each.margin_loss in LOSSES])
def test_the_objective_is_a_penalty_plus_the_declared_loss(learner, noisy):
    dataset, learner = noisy(2), learner.with_values({"C": 2.0})
    *_, last = learner.fit(dataset, Progress())
    model = last.parameters()
    margins = support(model, dataset, learner.halves_binary_score).margins
    penalty = last.objective() - 2 * LOSSES[learner.margin_loss](margins).sum()
    if learner.linear:
        # ½‖w‖² of one class's weights, of both classes', or of their difference.
        half = (np.square(model.weights[:, 1]).sum() + model.bias[1] ** 2) / 2
        assert any(penalty == pytest.approx(times * half, rel=1e-3) for times in (1, 2, 4))
    else:
        arrays = model.to_saved()[1].values()
        weights = sum(np.square(each).sum() for each in arrays if each.ndim == 2)
        assert penalty == pytest.approx(weights / 2, rel=1e-3)


@each_of(EVERY)
def test_only_a_traceable_learner_replays_its_training(learner, noisy):
    dataset = noisy(2, rows=30)
    if not learner.traceable:
        with pytest.raises(NotImplementedError):
            next(learner.trace(dataset))
        return
    visits = list(learner.trace(dataset))
    trained = learner.solve(dataset, Progress())
    assert np.array_equal(visits[-1].result.scores(dataset.X), trained.scores(dataset.X))
    for visit in visits:
        margin = visit.scores[dataset.y[visit.row]]
        assert margin == 0 or visit.mistake == (margin < 0)


@each_of([each for each in EVERY if each.margin_kind])
def test_the_margin_lies_where_it_is_declared_to(learner, dataset_of):
    dataset = dataset_of(np.eye(3), [0, 1, 2])
    model = learner.with_values({"C": 1e4, "tolerance": 1e-6}).solve(dataset, Progress())
    assert support(model, dataset, learner.margin_kind == "joint").margins == pytest.approx(1, abs=0.01)


@each_of(EVERY)
def test_the_playground_takes_the_declared_options(learner):
    assert dict(learner.playground_options).items() <= Setup.of(learner.name).learner.values().items()


def rivals(corpus):
    start = Recipe.default(corpus)
    names = (move(start).learner.name for move in moves_for(corpus))
    return [name for name in names if name != start.learner.name]


def test_tuning_tries_learners_by_their_ranks(tmp_path):
    (tmp_path / "table.csv").write_text(
        "a,b,label\n" + "".join(f"{n}.5,{n % 7}.25,{'xy'[n % 2]}\n" for n in range(30))
    )
    numbers, spam = workbench.read(tmp_path / "table.csv"), workbench.read("sample:spam")
    assert rivals(numbers) == ["tree", "maxent", "mlp", "naive-bayes", "multiclass-svm"]
    assert rivals(spam) == ["nbsvm", "naive-bayes", "maxent"]
    assert rivals(workbench.read("sample:topics")) == [*rivals(spam), "multiclass-svm"]

    @LEARNERS.add
    @dataclass(frozen=True)
    class Newcomer(LEARNERS["majority"]):
        name = "newcomer"
        tuning_rank_on_text = 0

    try:
        assert rivals(spam)[0] == "newcomer"
        assert "newcomer" not in rivals(numbers)
    finally:
        LEARNERS.remove("newcomer")
