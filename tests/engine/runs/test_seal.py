import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import add_documents, drop_classes
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project, save_project

KEPT = Path(__file__).parents[1] / "storage" / "data" / "project-1" / "kept.wbproject"


@pytest.fixture
def project():
    made = Project.start(workbench.read("sample:topics"))
    split_of(made)
    return made


def split_of(project, shares=None):
    if shares:
        project.recipe = replace(project.recipe, protocol=replace(project.recipe.protocol, shares=shares))
    return project.experiment.split(project.recipe, Progress())


def sealed_texts(project, shares=None):
    return {project.corpus.texts[row] for row in split_of(project, shares).sealed}


def reopened(project, folder):
    save_project(project, folder / "p.wbproject", Progress())
    return load_project(folder / "p.wbproject", Progress())[0]


def test_a_fingerprint_is_what_the_format_says():
    corpus = workbench.Corpus.from_texts(["  CAFE\u0301\n au lait", "café au lait", "", ""])
    digest = hashlib.blake2b("café au lait".encode(), digest_size=8).digest()
    found = fingerprints(corpus, Progress()).tolist()
    assert found[:2] == [int.from_bytes(digest, "little", signed=True)] * 2
    assert len(set(found)) == 3


def test_unsealing_is_counted_on_both_sides_of_an_undo(project):
    sealed = sealed_texts(project)
    project.edit(drop_classes(project.corpus, project.corpus.classes[:1]), "drop")
    left = sealed_texts(project)
    assert left == sealed & set(project.corpus.texts)
    assert not project.openings
    assert not sealed_texts(project, (85, 15, 0))
    project.step(back=True)
    assert not sealed_texts(project)
    assert [each.how for each in project.openings] == [
        f"a new split took {count} texts out of the test set" for count in (len(left), len(sealed - left))
    ]


def test_sealing_what_was_on_show_is_counted_once_and_warned_of(project, tmp_path):
    before = sealed_texts(project)
    shown = len(sealed_texts(project, (45, 15, 40)) - before)
    project = reopened(project, tmp_path)
    assert any(line.startswith(f"{shown} of the ") for line in split_of(project).warnings)
    assert sealed_texts(project, (70, 15, 15)) == before
    assert not split_of(project).warnings
    (opening,) = project.openings
    assert f"put into the test set {shown} texts that had been shown" in opening.how


@pytest.mark.parametrize("step", [7, 20])
def test_removing_documents_unseals_none(project, tmp_path, step):
    before = sealed_texts(project)
    project.edit(project.corpus.take(range(0, len(project.corpus), step)), "keep a few")
    project = reopened(project, tmp_path)
    assert sealed_texts(project) == before & set(project.corpus.texts)
    assert not project.openings


def test_a_removed_text_that_is_added_again_is_still_sealed(project):
    corpus, row = project.corpus, split_of(project).test[0]
    text, (label,) = corpus.texts[row].upper(), corpus.labels[row]
    project.edit(drop_classes(corpus, [label]), "drop")
    project.edit(add_documents(project.corpus, workbench.Corpus.from_texts([text], [label])), "add")
    assert text in sealed_texts(project)
    assert not project.openings


def test_a_project_of_version_1_keeps_its_splits_and_openings_in_version_2(tmp_path):
    old, _ = load_project(KEPT, Progress())
    new = reopened(old, tmp_path)
    assert new.openings == old.openings
    for record in new.records[:2]:
        drawn = record.run.experiment.split(record.run.recipe, Progress())
        for part in ("train", "dev", "test"):
            assert np.array_equal(getattr(drawn, part), getattr(record.run.split, part))
    assert len(new.openings) == 1


def test_the_runs_of_version_1_tell_what_was_sealed():
    old, _ = load_project(KEPT, Progress())
    split_of(old, (85, 15, 0))
    assert f"took {len(old.records[0].run.split.test)} texts out of the test set" in old.openings[-1].how
