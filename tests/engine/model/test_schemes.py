import json

import numpy as np
import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.model.decision import Decision
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.model.schemes.single import SingleLabel
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe


def test_the_last_epoch_scores_what_the_run_does_under_a_threshold(capsys):
    def train(*more):
        options = ["--templates", "words", "--split", "60/20/20", "--history", "--json", *more]
        assert not dispatch(["train", "sample:spam", *options])
        return json.loads(capsys.readouterr().out)

    plain, shifted = train(), train("--set", "threshold=0.4")
    assert shifted["accuracy"] != plain["accuracy"]
    assert shifted["history"][-1]["dev"]["accuracy"] == shifted["accuracy"]


def test_the_last_epoch_scores_what_the_run_does_after_a_vote():
    spam = workbench.read("sample:spam")
    labels = [answers[0] for answers in spam.labels]
    corpus = workbench.Corpus.from_texts(spam.texts, labels, fields={"thread": ["one"] * len(spam)})
    recipe = build_recipe(
        Recipe.default(corpus), templates=["words"], split="60/20/20", settings={"vote": "thread"}
    )
    run = run_recipe(Experiment(corpus), recipe, Progress(), on_epoch=lambda epoch: None)
    assert run.accuracy != run.evaluation.without_vote.accuracy
    assert (run.history[-1].dev.accuracy, run.history[-1].dev.macro_f1) == (run.accuracy, run.macro_f1)


@pytest.mark.parametrize("threshold, expected", [(-0.5, [1, 1, 1]), (0.0, [0, 1, 1]), (0.4, [0, 0, 1])])
def test_regions_are_drawn_where_the_decision_falls(threshold, expected):
    scheme, scores = SingleLabel(Decision(threshold=threshold)), np.outer([-0.2, 0.3, 0.9], [-1, 1])
    assert scheme.decide(scores, None).tolist() == expected
    assert (scores + scheme.offsets(2)).argmax(axis=1).tolist() == expected


def test_a_class_map_keeps_names_and_the_absence_of_a_class():
    to_all = ClassMap(["b", "d"], ["a", "b", "c", "d"])
    assert to_all.widen_ids(np.array([1, -1, 0])).tolist() == [3, -1, 1]
    assert to_all.widen_columns(np.array([[0.25, 0.75]]), 0).tolist() == [[0, 0.25, 0, 0.75]]
