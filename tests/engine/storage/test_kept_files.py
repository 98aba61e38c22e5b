"""Files of every released format version open for ever. If a test fails, mend the code, not the files."""

import datetime
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.engine.storage.make_kept_files import CODEBOOK, NEW_TEXTS, WORD_TEXTS, batch_facts
from workbench.engine.base.progress import Progress
from workbench.engine.runs.worksheet import HandWeight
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
    assert len(project.openings) == (1 if version == "1" else 2)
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
@pytest.mark.parametrize("version", [2, 3])
def test_the_kinds_of_model_that_came_with_format_2(version, kind):
    folder = DATA / f"model-{version}"
    model, expected = workbench.load_model(folder / f"{kind}.wbmodel"), expected_in(folder)[kind]
    assert model.tasks[""].parameters.kind == kind
    assert model.predict(NEW_TEXTS) == expected["labels"]
    np.testing.assert_allclose(model.scores(NEW_TEXTS), expected["scores"], atol=1e-4)


@pytest.mark.parametrize("version", [2, 3])
def test_a_kept_track_record(version):
    model = workbench.load_model(DATA / f"model-{version}/track-record.wbmodel")
    texts, expected = (
        workbench.read(f"{DATA}/project-1/kept.wbproject:1").texts,
        expected_in(DATA / f"model-{version}")["track-record"],
    )
    found = workbench.apply(model, list(texts), min_confidence=0.6)
    assert found["review"] == expected["review"] and any(found["review"])
    for name, share in expected["shares"].items():
        assert found["shares"][name]["estimate"] == pytest.approx(share["estimate"], abs=1e-4)


@pytest.mark.parametrize("version", [2, 3])
def test_a_kept_labelling_project_has_its_pool_origins_rules_and_types(version):
    project, warnings = load_project(DATA / f"project-{version}/labelling.wbproject", Progress())
    expected, corpus = expected_in(DATA / f"project-{version}"), project.corpus
    drawn = project.experiment.split(project.recipe, Progress())
    assert not warnings
    assert (drawn.pool.tolist(), drawn.train.tolist()) == (expected["pool"], expected["train"])
    assert [len(corpus.labelled_by(each)) for each in ("one by one", "random check", "rule")] == [12, 4, 8]
    assert corpus.rules == (("refund", "money"), ("delivery", "parcel"))
    assert corpus.columns["day"][1].value == datetime.date(2026, 1, 2)
    project.step(back=True)
    assert (project.corpus.rules, len(project.corpus.labelled)) == ((), 16)


def test_a_kept_pruned_model_with_its_codebook():
    model = workbench.load_model(DATA / "model-3/sparse-linear.wbmodel")
    expected = expected_in(DATA / "model-3")["sparse-linear"]
    assert model.tasks[""].parameters.kind == "sparse-linear"
    assert [(each.name, each.description) for each in model.codebook] == [("sports", "Games")]
    assert model.predict(NEW_TEXTS) == expected["labels"]
    np.testing.assert_allclose(model.scores(NEW_TEXTS), expected["scores"], atol=1e-5)


def test_a_kept_model_whose_target_words_share_their_arrays():
    path, expected = DATA / "model-3/words.wbmodel", expected_in(DATA / "model-3")["words"]
    with zipfile.ZipFile(path) as archive:
        assert any(name.startswith("joined/") for name in archive.namelist())
    model = workbench.load_model(path)
    assert model.predict(WORD_TEXTS) == ["bank%water", "bank%money", "bass%water", "crane%water"]
    np.testing.assert_allclose(model.predict_proba(WORD_TEXTS), expected["probabilities"], atol=1e-5)


def test_a_kept_project_has_its_codebook_answers_and_batches():
    project, warnings = load_project(DATA / "project-3/months.wbproject", Progress())
    corpus, facts = project.corpus, batch_facts(project)
    assert not warnings
    assert corpus.codebook == CODEBOOK
    assert (corpus.asked_with.model, corpus.asked_labels(0), corpus.asked_labels(1)) == (
        "tiny",
        ("cards",),
        (),
    )
    assert facts == expected_in(DATA / "project-3")["months"]
    assert "loans" in facts["topics"][0]


def test_a_kept_hand_in_has_its_student_answers_and_run():
    project, warnings = load_project(DATA / "project-3/hand-in.wbproject", Progress())
    answers = project.own_worksheet.answers
    assert not warnings
    assert (project.student, answers[0].text, answers[2].text) == ("Student 1", "Words, café.", "Nothing.")
    assert [(each.rows, each.picture) for each in answers[0].attachments] == [
        ((("a", "1"),), b""),
        ((), b"\x89PNG"),
    ]
    assert project.pinned.run.accuracy == expected_in(DATA / "project-3")["hand-in"]
    assert project.hand_weights == {"": (HandWeight("word:a1", "a", 2.5),)}
