"""Where jobs meet: what one does to the seal, the labels or the model must hold in the next."""

import json
import runpy

import numpy as np
import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.applying.portable.export import write_portable
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.explanation.live_prediction import try_text
from workbench.engine.labelling.rules import Votes, parse_rules
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage.opening_log import log_openings, recall_openings
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.engine.workflows.batches import apply_in_project
from workbench.engine.workflows.corpus_export import export_revision
from workbench.engine.workflows.lesson_export import lesson_on
from workbench.engine.workflows.predict import unlabelled

P = Progress()
WORDS = {"refund": "money back return", "delivery": "parcel late courier", "account": "password login locked"}


def trained(project):
    return project.add(run_recipe(project.experiment, project.recipe, P)).run


@pytest.fixture
def spam():
    return Project.start(workbench.read("sample:spam"))


@pytest.fixture
def session():
    """On 300 texts, of which a person has labelled 30."""
    texts = [f"{words} n{n} m{7 * n} k{13 * n}" for n, words in enumerate([*WORDS.values()] * 100)]
    project = Project.start(workbench.Corpus.from_texts(texts))
    split = project.experiment.split(project.recipe, P)
    made = LabellingSession(project, split.visible(300), split.pool)
    made.update({row: (list(WORDS)[row % 3],) for row in made.visible[:30].tolist()})
    return made


@pytest.mark.parametrize(("method", "openings"), [("hold-out", 0), ("k-fold-all", 1)])
def test_only_a_protocol_that_unseals_counts_as_an_opening(spam, method, openings):
    trained(spam)
    spam.recipe = spam.recipe.with_settings({"protocol": method})
    assert (trained(spam).recipe.protocol.protocol, len(spam.openings)) == (method, openings)


def test_applying_exporting_and_refitting_on_sealed_texts_are_each_counted(spam, tmp_path):
    run = trained(spam)
    assert not spam.openings
    applied = apply_in_project(run.model(P), lambda _: [spam.corpus], spam, spam.records[-1], P)
    assert applied.learnt == len(run.split.train) and not spam.openings
    spam.seal.expose(applied.sealed, "Apply showed {}")
    export_revision(spam.experiment, tmp_path / "all.csv", P)
    run.full_model(P)
    assert [each.how for each in spam.openings] == [
        f"{how} {len(run.split.test)} test texts"
        for how in ("Apply showed", "the corpus was exported with", "a model was trained on")
    ]


def test_the_random_pool_is_no_test_set_and_stays_out_of_a_lesson(session, tmp_path):
    run, project = trained(session.project), session.project
    applied = apply_in_project(
        run.model(P), unlabelled(project.corpus, run.split), project, project.records[-1], P
    )
    export_revision(project.experiment, tmp_path / "all.csv", P)
    assert len(applied.results) == len(project.corpus) and not len(applied.sealed) and not project.openings
    lesson = lesson_on(project, Lesson("Title", (LessonStep("Read."),)), "overview", P)
    assert set(lesson.corpus.read(P).texts) == set(project.corpus.take(session.visible).texts)


def test_sealed_texts_are_noticed_in_small_files_but_a_stock_phrase_passes(spam):
    run = trained(spam)
    texts, test = fingerprints(spam.corpus, P), run.split.test
    small_files = np.array_split(np.arange(len(texts)), 20)
    assert sum(len(spam.seal.sealed_among(texts[rows])) for rows in small_files) >= 0.9 * len(test)
    spam.seal.parts.pop("recurred", None)
    # One at a time among many new texts, they pass until a tenth of the test set has.
    noticed = [len(spam.seal.sealed_among(np.append(np.arange(500), texts[row]))) for row in test]
    assert noticed == [0] * (len(test) // 10) + [1] * (len(test) - len(test) // 10)


def test_a_new_project_on_the_same_texts_recalls_their_openings(spam):
    trained(spam).full_model(P)
    log_openings(spam.seal)
    for _ in range(2):
        again = Project.start(workbench.read("sample:spam"))
        again.experiment.split(again.recipe, P)
        recall_openings(again.seal)
        log_openings(again.seal)
        assert [each.when for each in again.openings] == [spam.openings[0].when]


def test_undo_takes_back_rules_and_their_labels_but_not_the_users(session):
    project, corpus = session.project, session.corpus
    rules = parse_rules("refund: money\ndelivery: parcel", corpus.classes)
    project.relabel(Votes.of(corpus, session.visible, rules, P).relabelling(corpus), "rules")
    ruled = list(project.corpus.labels)
    assert len(project.corpus.labelled) > 100
    project.step(back=True)
    assert (list(project.corpus.labels), project.corpus.rules) == (list(corpus.labels), ())
    project.step(back=False)
    assert list(project.corpus.labels) == ruled


def test_cleaning_goes_into_every_model_and_into_no_exported_text(tmp_path):
    rows = [(name, f"{words} w{n}\n> {name}") for n, (name, words) in enumerate([*WORDS.items()] * 20)]
    labels, texts = map(list, zip(*rows, strict=True))
    project = Project.start(workbench.Corpus.from_texts(texts, labels))
    project.recipe = project.recipe.with_settings({"clean": "quotes"})
    model = trained(project).model(P)
    model.save(tmp_path / "m.wbmodel")
    write_portable(model, tmp_path / "m.py", P)
    export_revision(project.experiment, tmp_path / "c.jsonl", P)
    saved, standalone = workbench.load_model(tmp_path / "m.wbmodel"), runpy.run_path(tmp_path / "m.py")
    for scores in (saved.scores, standalone["scores"]):
        plain, quoted = scores(["money", "money\n> parcel late courier"])
        assert list(quoted) == pytest.approx(list(plain))
    assert list(workbench.read(tmp_path / "c.jsonl").texts) == texts


def test_predict_explain_gives_the_same_numbers_as_a_typed_text(tmp_path, capsys):
    model, text = trained(Project.start(workbench.read("sample:topics"))).model(P), "The team scored late"
    evidence = try_text(model, text, None, {}, P).evidence
    model.save(saved := tmp_path / "m.wbmodel")
    (new := tmp_path / "new.csv").write_text(f"text\n{text}\n", encoding="utf-8")
    assert dispatch(["predict", str(saved), str(new), "--explain", "--json"]) == 0
    (printed,) = json.loads(capsys.readouterr().out)["predictions"]
    assert (printed["bias"], printed["contributions"]) == evidence.explanation.for_class(evidence.label)
