"""The search: its evidence, its budget and what it may see."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.metrics import ACCURACY
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe
from workbench.engine.tuning import search as search_module
from workbench.engine.tuning import tune
from workbench.engine.tuning.moves import moves_for
from workbench.engine.tuning.search import Attempt, Search, SearchState
from workbench.engine.tuning.trials import Bench, Executor, Trial, TrialResult

CORPUS = Corpus.from_texts(["one", "two"], "ab")
START = Recipe.default(CORPUS)


@pytest.fixture(autouse=True)
def no_embeddings(monkeypatch):
    """Whether the pretrained model is on this machine must not change the path."""
    monkeypatch.setattr(tune, "affordable_encoders", lambda *_: ([], []))


class Scripted(Executor):
    """Gets `right(recipe)` of each fold's 100 documents right, and takes a second of its own clock."""

    def __init__(self, right, slots=1):
        self.right, self.slots, self.clock = right, slots, 0.0

    def submit(self, trial, limit):
        self.clock += 1
        future, right = Future(), self.right(trial.recipe)
        if isinstance(right, Exception):
            future.set_exception(right)
        else:
            future.set_result(
                TrialResult(
                    np.column_stack([np.arange(100) < right, np.ones(100)]),
                    100,
                    1.0,
                    "" if right else "No good.",
                )
            )
        return future

    def close(self):
        pass


def climb(executor, seconds=1e4, progress=None, on_standing=None):
    return Search(executor, 5, moves_for(CORPUS), seconds, progress or Progress()).run(
        START, ACCURACY, on_standing
    )


def by_cost(recipe):
    return {3: 85, 10: 90}.get(getattr(recipe.learner, "C", 0), 80) if recipe.learner.name == "svm" else 70


@pytest.mark.parametrize("slots", [1, 7])
def test_it_climbs_while_the_gain_is_clear(slots):
    standing = climb(Scripted(by_cost, slots))
    assert (standing.best, standing.ended) == (START.with_settings({"C": 10}), "finished")
    assert standing.gain == pytest.approx(0.1)


def test_a_gain_within_noise_leaves_the_start_standing():
    class Lucky(Scripted):
        def submit(self, trial, limit):
            self.right = lambda recipe: 80 + (recipe != START and trial.fold < 2)
            return super().submit(trial, limit)

    standing = climb(Lucky(None))
    assert standing.best == START and any(attempt.led for attempt in standing.attempts)


def test_a_recipe_that_cannot_train_is_passed_over_unless_it_is_the_start():
    standing = climb(Scripted(lambda recipe: 80 * (recipe.learner.name == "svm")))
    assert standing.ended == "finished" and "No good." in {attempt.problem for attempt in standing.attempts}
    with pytest.raises(WorkbenchError, match="No good"):
        climb(Scripted(lambda recipe: 0))


def test_the_budget_is_kept_with_time_over_for_the_final_run(monkeypatch):
    executor = Scripted(lambda recipe: 80)
    monkeypatch.setattr(search_module, "monotonic", lambda: executor.clock)
    assert climb(executor, seconds=30).ended == "budget"
    assert 25 <= executor.clock <= 28


def test_cancel_keeps_the_best_so_far():
    progress = Progress()
    standing = climb(Scripted(by_cost), 1e4, progress, lambda now: now.best != START and progress.cancel())
    assert (standing.best, standing.ended) == (START.with_settings({"C": 3}), "cancelled")


def test_an_executor_that_fails_midway_keeps_the_best_so_far():
    gone = WorkbenchError("The cluster has gone.")
    standing = climb(Scripted(lambda recipe: by_cost(recipe) if recipe.learner.name == "svm" else gone))
    assert (standing.best.learner.C, standing.ended, standing.warnings) == (10, "failed", (str(gone),))


def test_a_trial_gives_up_at_its_limit():
    corpus = workbench.read("sample:spam")
    endless = Recipe.default(corpus).with_settings(
        {"tolerance": 0, "epochs": 10**6, "optimizer": "subgradient"}
    )
    assert "Too slow" in Bench(corpus, [np.arange(50)]).run(Trial(endless, 0), 0.05).problem


def test_moves_keep_what_the_user_ruled_out_and_never_add_fields():
    corpus = Corpus.from_texts(["one", "two"], "ab", fields={"folder": "ab"})
    start = START.with_learner("maxent").with_settings({"banned": ["word:one"], "class-weight": "balanced"})
    for recipe in (move(start) for move in moves_for(corpus)):
        assert recipe.options.banned == ("word:one",) and recipe.learner.class_weight == "balanced"
        assert "metadata" not in recipe.template_names


def test_small_corpora_get_a_dev_part_that_the_search_never_sees():
    corpus = workbench.read("sample:word-order")
    start = Recipe.default(corpus).with_templates(["words"]).with_learner("majority")
    experiment = Experiment(corpus)
    plan = tune.plan_tuning(experiment, start, Progress())
    assert len(plan.split.dev) and np.array_equal(plan.split.test, experiment.split(start, Progress()).test)
    standing = tune.search(plan, 600, Progress())
    run = tune.final_run(plan, standing, Progress())
    assert standing.best.learner.name != "majority" and "held out" in run.warnings[-1]
    assert np.array_equal(
        run_recipe(Experiment(corpus), run.recipe, Progress()).evaluation.scores, run.evaluation.scores
    )

    hidden = {*plan.split.dev.tolist(), *plan.split.test.tolist()}
    spoilt = replace(
        corpus,
        texts=["spoilt" if row in hidden else text for row, text in enumerate(corpus.texts)],
        labels=[corpus.classes[:1] if row in hidden else each for row, each in enumerate(corpus.labels)],
    )
    assert tune.search(replace(plan, experiment=Experiment(spoilt)), 600, Progress()) == standing


@pytest.mark.parametrize("budget", [0, -1, float("nan"), float("inf")])
def test_a_budget_must_be_a_positive_number(budget):
    with pytest.raises(WorkbenchError, match="above 0"):
        tune.check_budget(budget)


def test_a_search_that_tried_nothing_does_not_say_that_nothing_was_better():
    start = Recipe.default(CORPUS)
    assert "before it had tried" in (said := SearchState(start, start, ended="budget").why_unchanged)
    assert "Raise the time limit" in said
    assert "Nothing that was tried" in SearchState(start, start, attempts=(Attempt(start, ""),)).why_unchanged
