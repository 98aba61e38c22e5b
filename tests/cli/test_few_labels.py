import json

import pytest

from tests.corpus_kinds import KINDS
from workbench.cli.dispatch import dispatch


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    KINDS[0].write(tmp_path)

    def run(line):
        status = dispatch([*line.split(), "--json"])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


def test_both_strategies_are_scored_on_one_fifth(run):
    useful, chance = (
        run(f"simulate two-classes.csv --labels 17 --strategy {name} --check 5")
        for name in ("useful", "random")
    )
    assert [point["labels"] for point in useful["curve"]] == [5, 10, 15, 17]
    assert useful["evaluated"] == chance["evaluated"] == 12
    assert useful["interval"][0] <= useful["estimate"] <= useful["interval"][1]


@pytest.mark.parametrize(
    ("flags", "cure"), [("--labels 999", "--labels"), ("--labels 5 --check 999", "--check")]
)
def test_more_than_there_are_is_refused(run, flags, cure):
    assert cure in run(f"simulate two-classes.csv {flags}")


def test_the_corpus_labels_only_score_rules(run, tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text("food: /bread|soup|rice/\nsport: /goal|match|team/")
    right = run("train two-classes.csv --rules rules.txt")
    rules.write_text("sport: /bread|soup|rice/\nfood: /goal|match|team/")
    assert run("train two-classes.csv --rules rules.txt")["accuracy"] == pytest.approx(1 - right["accuracy"])
    assert right["accuracy"] > 0.6 and len(right["rules"]) == 2
