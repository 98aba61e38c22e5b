"""`workbench tune`."""

import json

import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.tuning import tune


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.setattr(tune, "affordable_encoders", lambda *_: ([], []))

    def call(*arguments):
        status = dispatch([str(each) for each in arguments])
        return status, *capsys.readouterr()

    return call


def test_the_result_is_a_recipe_that_train_repeats_and_a_model(cli, tmp_path):
    model, saved = tmp_path / "best.wbmodel", tmp_path / "best.json"
    status, out, _ = cli("tune", "sample:word-order", "--learner", "majority", "--out", model, "--json")
    tuned = json.loads(out)
    assert status == 0 and tuned["tried"] > 5 and tuned["recipe"]["learner"] != "majority"
    saved.write_text(out, encoding="utf-8")
    trained = json.loads(cli("train", "sample:word-order", "--recipe", saved, "--json")[1])
    for key in ("accuracy", "macro_f1", "evaluated", "features", "recipe"):
        assert trained[key] == tuned[key]
    assert workbench.load_model(model).recipe.to_json() == tuned["recipe"]


def test_a_tiny_budget_gives_the_start_scored_on_the_test_corpus(cli):
    arguments = ("sample:topics", "--test", "sample:topics", "--json")
    tuned = json.loads(cli("tune", *arguments, "--budget", 1e-6)[1])
    assert (tuned["evaluated"], tuned["recipe"]) == (150, json.loads(cli("train", *arguments)[1])["recipe"])
    assert "time ran out" in tuned["warnings"][-1]


def test_a_bad_budget_is_one_message(cli):
    status, out, error = cli("tune", "sample:topics", "--budget", 0)
    assert (status, out, error.count("\n")) == (2, "", 1) and "above 0" in error
