import dataclasses
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import add_documents, drop_classes, relabel
from workbench.engine.evaluation.evaluation import BY_ROW
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage import corpus_packing
from workbench.engine.storage.project_file import load_project, save_project, snapshot


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.wbproject"


def reopened(project, path):
    save_project(project, path, Progress())
    return load_project(path, Progress())[0]


def train(project):
    return project.add(run_recipe(project.experiment, project.recipe, Progress()))


def plain(value):
    if isinstance(value, dict):
        return [(name, plain(each)) for name, each in value.items()]
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def assert_same_corpus(ours, theirs):
    for name in {field.name for field in dataclasses.fields(Corpus)} - {"numbers"}:
        assert plain(getattr(ours, name)) == plain(getattr(theirs, name)), name
    assert (ours.numbers and ours.numbers.names) == (theirs.numbers and theirs.numbers.names)
    if ours.numbers:
        np.testing.assert_array_equal(ours.numbers.values.toarray(), theirs.numbers.values.toarray())


def awkward_corpus():
    texts = ["", "a\0b", "lone \udc80", "😀 naïve\r\n", "\ud83d", "\ude00", *(f"text {n}" for n in range(20))]
    corpus = Corpus.from_texts(texts, ["a", "\udc80", None] * 8 + ["a", "a"], fields={"<b>": texts})
    return replace(corpus, labels=[("a", "\udc80"), *corpus.labels[1:]], parts=["train"] * 26)


def numeric_corpus(folder):
    rows = [f"{n % 2},{n / 3},{'' if n == 4 else n * n}" for n in range(30)]
    (folder / "n.csv").write_text("\n".join(["label,x,y", *rows]))
    return workbench.read(folder / "n.csv")


@pytest.mark.parametrize("name", ["spam", "plant", "names", "word-order", "awkward", "numeric"])
def test_every_kind_of_corpus_and_its_run_come_back(started, path, monkeypatch, name):
    monkeypatch.setattr(corpus_packing, "_BLOCK_STRINGS", 50)
    corpus = {"awkward": awkward_corpus(), "numeric": numeric_corpus(path.parent)}.get(name, f"sample:{name}")
    templates = {"numeric": ["metadata"], "names": ["target-form"]}.get(name, ["words"])
    project = started(corpus, templates, on_epoch=lambda _: None)
    (path.parent / "n.csv").unlink()
    again = reopened(project, path)
    ours, theirs = project.records[0].run, again.records[0].run
    assert_same_corpus(project.corpus, again.corpus)
    assert theirs.experiment is again.experiment
    for field in (
        "recipe",
        "history",
        "feature_counts",
        "warnings",
        "chosen",
        "facts",
        "seconds",
        "accuracy",
    ):
        assert getattr(ours, field) == getattr(theirs, field), field
    for field in BY_ROW:
        assert np.array_equal(getattr(ours.evaluation, field), getattr(theirs.evaluation, field))
    assert np.array_equal(ours.split.sealed, theirs.split.sealed)
    assert np.array_equal(train(again).run.evaluation.scores, ours.evaluation.scores)


def test_edits_notes_and_openings_come_back(started, path):
    project = started("sample:topics")
    project.edit(relabel(project.corpus, [0, 1], "new"), "relabel")
    project.pinned = train(project)
    project.pinned.note = "best <so> far"
    project.edit(drop_classes(project.corpus, ["new"]), "drop a class")
    project.edit(add_documents(project.corpus, Corpus.from_texts(["more"], ["sports"])), "add")
    project.step(back=True)
    project.seal.count_opening(2, "by hand")
    again = reopened(project, path)
    assert again.openings == project.openings
    assert (again.pinned, again.pinned.note, again.pinned.title) == (
        again.records[1],
        "best <so> far",
        "relabel",
    )
    for back in (False, True, True, True):
        for each in (project, again):
            each.step(back)
        assert_same_corpus(project.corpus, again.corpus)
    assert again.experiment is again.records[0].run.experiment
    assert again.corpus.ids is again.records[1].run.corpus.ids


def test_revisions_do_not_repeat_texts(started, path):
    project = started("sample:topics")
    for number in range(5):
        project.edit(project.corpus.take(range(1, len(project.corpus))), f"drop {number}")
    save_project(project, path, Progress(), compressed=False)
    assert path.read_bytes().count(project.corpus.texts[-1].encode()) == 1


def test_a_run_with_no_score(started, path):
    run = reopened(started(Corpus.from_texts(["a b", "c d"], "xy")), path).records[0].run
    assert (run.evaluation, run.model(Progress()).predict(["c"])) == (None, ["y"])


def test_a_protocol_that_cannot_split_does_not_lock_the_project(started, path):
    project = started("sample:topics")
    project.recipe = project.recipe.with_settings({"protocol": "k-fold", "folds": 900, "C": 3})
    again = reopened(project, path)
    assert (again.recipe.protocol, again.recipe.learner.C) == (project.records[0].run.recipe.protocol, 3)


def test_a_snapshot_is_not_changed_by_later_work(started):
    project = started("sample:topics")
    project.pinned = project.records[0]
    copy = snapshot(project)
    project.records[0].note = "later"
    project.seal.count_opening(1)
    train(project)
    assert ([each.note for each in copy.records], copy.openings, copy.pinned) == ([""], [], copy.records[0])


@pytest.mark.parametrize("part", ["template", "learner"])
def test_a_run_whose_plug_in_is_absent_is_kept_and_saved_again(started, rewrite, path, part):
    def use_plug_in(header):
        header["requires"] = {"exotic": "install the package exotic-things"}
        for recipe in (header["recipe"], header["runs"][0]["recipe"]):
            if part == "learner":
                recipe.update(learner="exotic", learner_options={"depth": 3})
            else:
                recipe["templates"].append("exotic")
                recipe["template_options"]["exotic"], recipe["template_versions"]["exotic"] = {"depth": 3}, 2

    def first_recipe():
        with zipfile.ZipFile(path) as file:
            return json.loads(file.read("workbench.json"))["runs"][0]["recipe"]

    original = started("sample:topics")
    save_project(original, path, Progress())
    rewrite(path, use_plug_in)
    before = first_recipe()
    project, (warning,) = load_project(path, Progress())
    run = project.records[0].run
    assert "install the package exotic-things" in warning
    assert run.accuracy == original.records[0].run.accuracy
    assert "exotic" in run.recipe.describe()
    with pytest.raises(WorkbenchError, match="install the package exotic-things"):
        run.model(Progress())
    assert train(project).run.accuracy == run.accuracy
    save_project(project, path, Progress())
    assert first_recipe() == before
    assert load_project(path, Progress())[1] == [warning]
