"""The codebook in a project, and what a model may and may not read beside it."""

from dataclasses import replace

import numpy as np
import pytest

import workbench
from tests.described_texts import CODEBOOK, DESCRIPTIONS, NAMES, own_word, text, truth, write_sheet
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import drop_classes, rename_classes, with_codebook
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.labelling import vectors_ahead
from workbench.engine.labelling.codebook_effect import codebook_effect
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.labelling.themes import as_definition, find_themes
from workbench.engine.learners.codebook.neighbours import NeighbourGraph
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage import journal
from workbench.engine.storage.corpus_packing import Packer, Unpacker
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.workflows.codebooks import codebook_recipe
from workbench.engine.workflows.few_labels import simulate_on
from workbench.engine.workflows.starting import recover_project, start_project

P = Progress()
pytestmark = pytest.mark.usefixtures("toy_encoder")


def started(texts, labels=None, codebook=CODEBOOK):
    project = start_project(workbench.Corpus.from_texts(texts, labels), (), {}, P)
    project.seal.reserve_pool(project.corpus, P)
    project.relabel(Relabelling({}, codebook=codebook), "add classes")
    split = project.experiment.split(project.recipe, P)
    return LabellingSession(project, split.visible(len(texts)), split.pool)


@pytest.fixture
def session():
    return started([text(row) for row in range(240)])


@pytest.fixture
def in_graphs(monkeypatch, toy_encoder):
    """Tells which of some texts have been in any graph of unlabelled texts."""
    seen, real = [], NeighbourGraph.of
    monkeypatch.setattr(
        NeighbourGraph, "of", lambda vectors, progress: real(seen.extend(vectors) or vectors, progress)
    )
    return lambda texts: [
        each for each in texts if (np.array(seen) @ toy_encoder.vector(each)).max() > 0.99999
    ]


def test_a_first_codebook_gives_suggestions_but_no_label_and_no_score(session):
    assert session.project.recipe.learner.name == "codebook" and session.corpus.classes == tuple(
        sorted(NAMES)
    )
    session.predictions = session.training()(P)
    assert [session.suggestion(row) for row in session.visible] == [truth(row) for row in session.visible]
    assert not len(session.corpus.labelled) and session.estimating()(P) == []
    assert run_recipe(session.project.experiment, session.project.recipe, P).accuracy is None
    session.project.step(back=True)
    assert session.project.recipe.learner.name == "svm" and not session.corpus.classes


def test_describing_a_labelled_corpus_leaves_its_learner_alone():
    session = started([text(row) for row in range(60)], [truth(row) for row in range(60)])
    assert session.project.recipe.learner.name == "svm"


def test_the_checks_measure_it_from_no_labels_on(session):
    rows = session.check(40)
    session.update({row: (truth(row + (at < 10)),) for at, row in enumerate(rows)})
    session.update({row: (truth(row),) for row in session.visible[:8].tolist()})
    session.predictions = session.training()(P)
    curve = session.estimating()(P)
    assert [each.labels for each in curve] == [0, 1, 2, 4, 8] and curve[0].evaluation.accuracy == 0.75


def test_the_pool_held_out_texts_and_their_copies_are_never_read_as_unlabelled(in_graphs):
    texts = [text(row) for row in [*range(300), *range(60)]]
    session = started(texts, [truth(row) if row < 60 else None for row in range(360)])
    project = session.project
    recipe = codebook_recipe(project.recipe, project.corpus).with_settings({"protocol": "hold-out"})
    split = run_recipe(project.experiment, recipe, P).split
    assert all(map(len, (split.pool, split.test, split.dev)))
    assert set(in_graphs(texts)) == set(texts) - {
        texts[row] for row in [*split.pool, *split.test, *split.dev]
    }


def test_a_saved_projects_pool_stays_unread_from_python(session, in_graphs, tmp_path):
    save_project(session.project, path := tmp_path / "work.wbproject", P)
    test = workbench.Corpus.from_texts(new := [text(row) for row in range(900, 930)], NAMES * 10)
    workbench.train(workbench.read(path))
    assert workbench.evaluate(workbench.read(path), test=test).accuracy == 1
    assert in_graphs([*session.corpus.texts, *new]) == [text(row) for row in session.visible]


def test_a_simulation_starts_at_no_labels_and_never_reads_what_scores_it(in_graphs):
    corpus = workbench.Corpus.from_texts(
        [text(row) for row in range(240)], [truth(row) for row in range(240)]
    )
    corpus = with_codebook(corpus, CODEBOOK)
    played, split = simulate_on(
        corpus, None, codebook_recipe(Recipe.default(corpus), corpus), 10, "useful", 38, P
    )
    assert played.curve == [(0, 1), (5, 1), (10, 1)]
    scoring = [corpus.texts[row] for row in [*split.dev, *played.estimate.evaluation.rows]]
    assert len(in_graphs(corpus.texts)) == 240 - len(scoring) and not in_graphs(scoring)


def test_an_example_is_learnt_unless_it_was_copied_from_a_text_that_scores(session):
    def scores(example):
        fees = replace(CODEBOOK["fees"], examples=example)
        session.project.relabel(Relabelling({}, codebook=CODEBOOK.with_definitions([fees])), "describe")
        return session.training()(P).scores

    without = scores(())
    assert np.array_equal(scores((text(session.pool[0]).upper(),)), without)
    assert not np.allclose(scores((text(session.visible[1]),)), without)


def test_typing_is_one_step_of_undo_and_outlives_a_kill(tmp_path):
    corpus = workbench.read(source := write_sheet(tmp_path / "in.csv"))
    project = start_project(corpus, (str(source),), {}, P)
    journal.append(path := tmp_path / "j.labels", journal.opening(project, None))
    typed = [
        CODEBOOK.with_definitions([Definition("fees", "a charge"[:end], ("why?",))]) for end in (1, 4, 8)
    ]
    for codebook, description in [(CODEBOOK, "add classes"), *((each, "describe fees") for each in typed)]:
        project.relabel(Relabelling({}, codebook=codebook), description)
        journal.append(path, journal.latest_step(project))
    save_project(project, saved := tmp_path / "p.wbproject", P)
    for back in (recover_project(tmp_path / "absent", path, P)[0], load_project(saved, P)[0]):
        assert back.corpus.codebook == typed[-1] and back.recipe == project.recipe
        back.step(back=True)
        assert back.corpus.codebook == CODEBOOK


def test_definitions_and_colours_follow_renaming_merging_and_dropping(session):
    corpus = session.corpus
    assert corpus.palette[:3] == tuple(NAMES)
    merged = rename_classes(corpus, {"fees": "money", "login": "parcels"})
    assert merged.full_codebook.names == ("money", "parcels") == merged.palette[:2]
    assert merged.codebook["parcels"].description == f"{DESCRIPTIONS['parcels']}; {DESCRIPTIONS['login']}"
    assert drop_classes(corpus, ["parcels"]).classes == ("fees", "login")


def test_a_codebook_takes_the_spelling_of_the_labels_and_keeps_what_it_leaves_blank():
    corpus = with_codebook(workbench.Corpus.from_texts(["a", "b"], ["Fees", "x"]), CODEBOOK)
    corpus = with_codebook(corpus, Codebook((Definition("FEES", examples=("why?",)),)))
    assert corpus.class_counts == {"Fees": 1, "login": 0, "parcels": 0, "x": 1}
    assert corpus.codebook["Fees"] == Definition("Fees", DESCRIPTIONS["fees"], ("why?",))


def test_an_old_description_of_a_class_with_no_texts_adds_no_class():
    saved = (packer := Packer(P)).corpus(workbench.Corpus.from_texts(["a", "b"], ["x", "y"]))
    del saved["codebook"]
    corpus = Unpacker(dict(packer.members(P)), P).corpus(
        saved | {"descriptions": {"gone": "old", "y": "why"}}
    )
    assert corpus.classes == ("x", "y") and corpus.codebook.definitions == (Definition("y", "why"),)


def test_labelling_starts_on_the_vectors_that_are_ready(toy_encoder, monkeypatch):
    monkeypatch.setattr(vectors_ahead, "_SHORTEST_STAGE_SECONDS", 0)
    session = started([text(row) for row in range(2000)])
    session.ready, sizes = NO_ROWS, []
    for _ in range(3):
        session.ready = session.embedding()(P)
        sizes.append(len(session.ready))
    assert sizes == [25, 50, 112]
    waiting = int(np.setdiff1d(session.visible, session.ready)[0])
    session.update({waiting: (truth(waiting),)})
    session.text_map, found = session.mapping()(P), session.training()(P)
    assert found.labels == [truth(row) for row in found.rows] and set(found.rows) == {waiting, *session.ready}
    assert len(set(toy_encoder) & set(session.corpus.texts)) == 113


def test_the_effect_shows_counts_typical_texts_overlaps_and_misfits():
    odd = [f"weather sunny rain {own_word(row)}" for row in range(40)]
    mixed = [f"{DESCRIPTIONS['fees']} {DESCRIPTIONS['parcels']} {own_word(row)}" for row in range(12)]
    session = started([*(text(row) for row in range(240)), *odd, *mixed])
    session.project.recipe = session.project.recipe.with_settings({"unlabelled": False})
    effect = codebook_effect(session.training()(P), session.mapping()(P), P)
    assert sum(map(effect.in_all, effect.counts.values())) == pytest.approx(292, abs=2)
    assert all(truth(row) == name and row < 240 for name in NAMES for row in effect.typical[name])
    assert set(effect.misfits) == {row for row in session.visible if 240 <= row < 280}
    assert effect.overlaps[0].classes == ("fees", "parcels") and effect.overlaps[0].rows[0] >= 280


def test_a_theme_gets_a_name_from_its_words():
    texts = [f"{'credit card' if row % 2 else 'parcel late'} {own_word(row)}" for row in range(120)]
    session = started(texts, codebook=Codebook((Definition("Parcel late"),)))
    made = [as_definition(each, session.corpus) for each in find_themes(session.mapping()(P), 2, P)]
    assert sorted(each.name for each in made) == ["Credit card", "Parcel late 2"]
    assert all(len(each.examples) == 3 and set(each.examples) <= set(texts) for each in made)


def test_similar_labelled_texts_are_no_hint_in_a_check(session):
    session.text_map, (row, *others) = session.mapping()(P), session.visible[:13].tolist()
    session.update({each: (truth(each),) for each in others})
    assert truth(session.nearest_labelled(row, 3)[0]) == truth(row)
    assert session.nearest_labelled(session.check(1)[0], 3) == []


def test_with_no_labels_a_sense_is_chosen_by_the_plain_cosine_with_its_gloss(toy_encoder):
    mixed = [f"bank {text(row)} {text(row + 1)}" for row in range(60)]
    marked = [each.replace("bank", "[[bank]]") for each in mixed]
    model = workbench.train(workbench.Corpus.from_texts(marked), codebook=DESCRIPTIONS, unlabelled=False)
    glosses = np.array([toy_encoder.vector(DESCRIPTIONS[name]) for name in NAMES])
    assert model.predict(marked) == [NAMES[(glosses @ toy_encoder.vector(each)).argmax()] for each in mixed]
