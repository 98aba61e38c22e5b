"""Where labels were chosen, the random checks give every score, and easy labels add no confidence."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import workbench
from tests.engine.labelling.test_honest_scores import P, Work, topical
from workbench.cli.dispatch import dispatch
from workbench.engine.comparison.two_runs import by_fit, compare
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.runs.held_out import scored
from workbench.engine.storage.project_file import load_project, save_project


@pytest.fixture
def work():
    made = Work()
    made.give(made.visible[:12], origins.ONE_BY_ONE)
    return made


def test_a_run_is_measured_on_the_blind_answers_and_keeps_that(work, tmp_path):
    checked = work.pool[:50]
    blind = ["a"] * 10 + [work.truth.labels[row][0] for row in checked[10:]]
    work.project.relabel(Relabelling.of(checked.tolist(), blind, origins.CHECK), "check")
    said = work.run().model(P).predict(work.truth.take(checked).texts)
    right = np.array(said) == blind
    missed = int(np.flatnonzero(~right)[0])
    work.project.relabel(Relabelling.of([int(checked[missed])], [said[missed]], origins.IN_POOL), "agree")
    work.project.add(run := work.run())
    assert (run.main_score["value"], run.main_score["checks"]) == (right.mean(), 50)
    assert f"On 50 random checks, the model scores {right.mean():.1%}" in run.warnings[0]
    assert scored(run).rows[~scored(run).correct].tolist() == checked[~right].tolist()
    save_project(work.project, tmp_path / "p.wbproject", P)
    assert load_project(tmp_path / "p.wbproject", P)[0].records[0].run.main_score == run.main_score


def test_runs_on_other_labels_are_compared_on_the_checks(work):
    alone = work.run()
    assert by_fit(alone, work.run())
    work.give(work.pool[:50], origins.CHECK)
    before = work.run()
    work.give(work.visible[12:200], origins.IN_BULK)
    after = work.run()
    assert compare(after, before).gain == pytest.approx(
        after.main_score["value"] - before.main_score["value"]
    )
    assert not by_fit(after, before)


@pytest.mark.parametrize("checks", [0, 40])
def test_the_command_and_the_report_lead_with_the_estimate_or_its_lack(work, checks, tmp_path, capsys, qapp):
    work.give(work.visible[12:100], origins.IN_BULK)
    work.give(work.pool[:checks], origins.CHECK)
    save_project(work.project, path := tmp_path / "p.wbproject", P)
    assert dispatch(["train", str(path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["accuracy"] is found["baseline"] is None and found["main_score"]["checks"] == checks
    assert (found["main_score"]["value"] is None) == (not checks)
    assert dispatch(["train", str(path)]) == 0
    first = re.search(r"(?m)^Accuracy.*", capsys.readouterr().out)[0]
    assert dispatch(["report", str(path), "--out", str(tmp_path / "r.html")]) == 0
    lead = (tmp_path / "r.html").read_text(encoding="utf-8").split("<body>")[1].split("<ul>")[0]
    for shown in (first, lead):
        assert ("on 40 random checks" if checks else "no estimate yet") in shown and "chosen" not in shown


@pytest.mark.parametrize("learner", ["svm", "maxent"])
@pytest.mark.parametrize("checks", [0, 50])
def test_easy_labels_in_bulk_make_the_model_no_surer_than_it_is_right(learner, checks):
    truth = topical(1500, 4, 1)
    names = [own[0] for own in truth.labels]
    given = {row: (names[row], origins.CHECK) for row in range(checks)}
    given |= {row: (names[row], origins.ONE_BY_ONE) for row in range(100, 160)}

    def applied():
        labels, kinds = zip(*(given.get(row, (None, "")) for row in range(1500)), strict=True)
        corpus = replace(workbench.Corpus.from_texts(truth.texts, labels), origins=kinds)
        return workbench.apply(workbench.train(corpus, learner, ["words"]), truth.texts, min_confidence=0.8)

    before = applied()
    surest = 300 + np.argsort(before["confidence"][300:])[-500:]
    given |= {int(row): (before["labels"][row], origins.IN_BULK) for row in surest}
    after, rest = applied(), np.setdiff1d(np.arange(1500), list(given))
    right = np.array(after["labels"]) == names
    assert np.array(after["confidence"])[rest].mean() < right[rest].mean() + 0.08
    assert after["review"].count("unfamiliar") < 0.08 * 1500
