"""Files of every released format version open for ever. If a test fails, mend the code, not the files."""

import json
from pathlib import Path

import numpy as np
import pytest

import workbench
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
    assert (first.note, project.pinned, len(project.openings)) == ("Every template, café", first, 1)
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
