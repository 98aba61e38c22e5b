"""Files of every released format version open for ever. If a test fails, mend the code, not the files."""

import datetime
import json
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.engine.storage.make_kept_files import NEW_TEXTS
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import load_project

DATA = Path(__file__).parent / "data"
KINDS = ("linear", "perceptron", "naive-bayes", "mlp", "tree", "decision-list")


def expected_in(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", sorted(folder.name.split("-")[1] for folder in DATA.glob("model-*")))
def test_a_kept_model_scores_as_it_did(version, kind):
    folder = DATA / f"model-{version}"
    model, expected = workbench.load_model(folder / f"{kind}.wbmodel"), expected_in(folder)[kind]
    corpus = workbench.read(f"{DATA}/project-1/kept.wbproject:1")
    assert model.tasks[""].parameters.kind == kind
    assert model.predict(corpus)[:6] == expected["labels"]
    # Another processor may round differently.
    np.testing.assert_allclose(model.scores(corpus)[:6], expected["scores"], atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(corpus)[:6], expected["probabilities"], atol=1e-5)


def test_every_template_of_the_kept_model_has_features():
    counts = workbench.load_model(DATA / "model-1" / "linear.wbmodel").tasks[""].space.counts
    assert len(counts) >= 20
    assert [name for name, count in counts.items() if not count] == []


@pytest.mark.parametrize("version", sorted(folder.name.split("-")[1] for folder in DATA.glob("project-*")))
def test_a_kept_project_opens_with_its_seal(version):
    folder = DATA / f"project-{version}"
    project, warnings = load_project(folder / "kept.wbproject", Progress())
    first, second, third = project.records
    assert not warnings
    assert [record.run.accuracy for record in project.records] == expected_in(folder)["accuracies"]
    assert (first.note, project.pinned) == ("Every template, café", first)
    # Since format 2, the second run's new test share counts as an opening too.
    assert len(project.openings) == {"1": 1, "2": 2}[version]
    assert (first.run.corpus.labels[0], project.corpus.labels[0]) == (("food",), ("jail",))
    assert [each.edit for each in (*project.undo, *project.redo)] == ["relabel", "unlabel"]
    assert first.run.history
    assert third.run.split.scores_test
    # New runs draw the split again, so a change to the draw would unseal every saved project.
    for run in (first.run, second.run):
        drawn = run.experiment.split(run.recipe, Progress())
        for part in ("train", "dev", "test"):
            assert np.array_equal(getattr(drawn, part), getattr(run.split, part))
        assert run.model(Progress()).classes == ["food", "function", "jail"]


@pytest.mark.parametrize("kind", ["answers", "labels", "cnn", "chain"])
def test_the_kinds_of_model_that_came_with_format_2(kind):
    model, expected = (
        workbench.load_model(DATA / f"model-2/{kind}.wbmodel"),
        expected_in(DATA / "model-2")[kind],
    )
    assert model.tasks[""].parameters.kind == kind
    assert model.predict(NEW_TEXTS) == expected["labels"]
    np.testing.assert_allclose(model.scores(NEW_TEXTS), expected["scores"], atol=1e-4)


def test_a_kept_track_record():
    model = workbench.load_model(DATA / "model-2/track-record.wbmodel")
    texts, expected = (
        workbench.read(f"{DATA}/project-1/kept.wbproject:1").texts,
        expected_in(DATA / "model-2")["track-record"],
    )
    found = workbench.apply(model, list(texts), min_confidence=0.6)
    assert found["review"] == expected["review"] and any(found["review"])
    for name, share in expected["shares"].items():
        assert found["shares"][name]["estimate"] == pytest.approx(share["estimate"], abs=1e-4)


def test_a_kept_labelling_project_has_its_pool_origins_rules_and_types():
    project, warnings = load_project(DATA / "project-2/labelling.wbproject", Progress())
    expected, corpus = expected_in(DATA / "project-2"), project.corpus
    drawn = project.experiment.split(project.recipe, Progress())
    assert not warnings
    assert (drawn.pool.tolist(), drawn.train.tolist()) == (expected["pool"], expected["train"])
    assert [len(corpus.labelled_by(each)) for each in ("one by one", "random check", "rule")] == [12, 4, 8]
    assert corpus.rules == (("refund", "money"), ("delivery", "parcel"))
    assert corpus.columns["day"][1].value == datetime.date(2026, 1, 2)
    project.step(back=True)
    assert (project.corpus.rules, len(project.corpus.labelled)) == ((), 16)
