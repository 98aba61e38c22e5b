import json
import os
import subprocess
import sys

import pytest

from workbench import __version__
from workbench.cli import COMMANDS
from workbench.cli.dispatch import dispatch


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert dispatch([str(each) for each in arguments]) == status
        out, err = capsys.readouterr()
        if status:
            assert out == ""
            return err
        return json.loads(out, parse_constant=pytest.fail) if "--json" in arguments else out

    return run


def test_inspect(run, tmp_path):
    (tmp_path / "a.csv").write_text(
        "sense,text\nliving,Water the [[plant]]\nfactory,The [[plant]] shut\n,A [[plant]]\n"
    )
    found = run("inspect", "a.csv", "--header", "--documents", "--json")
    assert (found["format"], found["documents"], found["unlabelled"]) == ("csv", 3, 1)
    assert list(found["classes"].items()) == [("factory", 1), ("living", 1)]
    assert [(row["text"], row["label"], row["target"]) for row in found["rows"]][::2] == [
        ("Water the plant", "living", [10, 15]),
        ("A plant", None, [2, 7]),
    ]
    assert run("inspect", "a.csv", "--map-label", "living=factory", "--json")["classes"] == {"factory": 2}


def test_features(run):
    assert (
        run("features", "Call now call", "--templates", "words,bigrams", "--json")["features"].items()
        >= {"word:call": 2, "word:now": 1, "bigram:call now": 1}.items()
    )
    found = run("features", "The county jail [[served]] 11,166 meals last month", "--json")["features"]
    assert {"context:county", "local-context:jail", "subcat:NP", "object-head:meals"} <= found.keys()


def test_a_printed_recipe_reproduces_its_score(run, tmp_path):
    first = run(
        "train", "sample:topics", "--learner", "maxent", "--set", "C=3", "--seed", 4, "--cv", 3, "--json"
    )
    assert first["evaluated"] == 150
    (tmp_path / "recipe.json").write_text(json.dumps(first["recipe"]))
    assert run("train", "sample:topics", "--recipe", "recipe.json", "--json") == first


def test_train_predict_and_weights(run, tmp_path):
    assert "all 428 labelled" in run(
        "train", "sample:spam", "--templates", "words", "--refit", "--out", "m.wbmodel"
    )
    (tmp_path / "new.csv").write_text("text\nClaim your free prize now\nsee you at lunch\n")
    predictions = run("predict", "m.wbmodel", "new.csv", "--explain", "--json")["predictions"]
    assert [each["label"] for each in predictions] == ["spam", "ham"]
    for each in predictions:
        assert each["bias"] + sum(each["contributions"].values()) == pytest.approx(
            each["scores"][each["label"]], abs=1e-9
        )
        assert each["scores"]["ham"] == -each["scores"]["spam"]
    weights = run("weights", "m.wbmodel", "--top", 5, "--json")["weights"]
    assert list(weights) == ["ham", "spam"]
    assert all(len(top) == 5 and top == sorted(top, key=lambda entry: -entry[1]) for top in weights.values())


def test_an_option_without_effect_is_warned_of(run):
    assert run("train", "sample:topics", "--set", "rate=0.37", "--json")["warnings"][0].startswith(
        "The option rate has no"
    )


def test_a_split_beside_cv_is_warned_of(run):
    assert (
        "no effect"
        in run("train", "sample:topics", "--split", "60/20/20", "--cv", 3, "--json")["warnings"][0]
    )


def test_history_gives_each_epoch(run):
    history = run("train", "sample:topics", "--learner", "perceptron", "--history", "--json")["history"]
    assert [each["epoch"] for each in history] == list(range(1, len(history) + 1))
    assert history[0]["mistakes"] > history[-1]["mistakes"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["train", "absent.csv"], "absent.csv"),
        (["train", "sample:spam", "--templates", ""], "No template"),
        (["train", "sample:spam", "--templates", "context"], "needs a target"),
        (["train", "sample:spam", "--set", "C"], "OPTION=VALUE"),
        (["train", "sample:spam", "--cv", "1"], "not a valid value for folds"),
        (["train", "sample:spam", "--cv", "3", "--open-test"], "only one of"),
        (["train", "sample:spam", "--recipe", "absent.json"], "absent.json"),
        (["train", "sample:topics", "--out", "no/such/folder.wbmodel"], "Cannot write"),
        (["weights", "absent.wbmodel"], "absent.wbmodel"),
    ],
)
def test_a_users_error_is_one_line_and_status_2(run, arguments, words):
    message = run(*arguments, status=2)
    assert words in message
    assert message.count("\n") == 1


def test_help_and_version(run):
    assert __version__ in run("--version")
    assert set(COMMANDS) <= set(run("--help").split())


@pytest.mark.skipif(sys.platform != "linux", reason="not on this system: it always has a display")
@pytest.mark.parametrize("extra", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
@pytest.mark.slow
def test_without_a_display_the_subcommands_are_named(extra):
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    done = subprocess.run(
        [sys.executable, "-m", "workbench"], env=environment | extra, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "no display" in done.stderr
    assert ", ".join(COMMANDS) in done.stderr


def test_inspect_lists_all_of_a_texts_labels(run, tmp_path):
    rows = ["late and rude,late; rude", "so late,late", "how rude,rude", "hello,(none of these)"]
    (tmp_path / "a.csv").write_text("\n".join(["text,label", *rows * 3]))
    listed = run("inspect", "a.csv", "--documents", "--json")["rows"]
    assert [row["labels"] for row in listed[:4]] == [["late", "rude"], ["late"], ["rude"], []]
    assert "late; rude" in run("inspect", "a.csv", "--documents")
