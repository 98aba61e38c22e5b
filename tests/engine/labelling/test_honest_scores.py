"""Which labels may be learnt from and scored, and what is kept of them."""

import random
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import add_documents, relabel, without_labels
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.pool import checking_order, draw_pool
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.labelling.bootstrapping import last_round_taken_back, next_round, rounds
from workbench.engine.labelling.estimate import Estimate, estimate_curve, skipped_checks, verdict
from workbench.engine.labelling.queue import upcoming
from workbench.engine.labelling.strategies import likely_in, most_useful
from workbench.engine.labelling.suggestions import LabellingData, predict_visible, rest_labelled
from workbench.engine.labelling.text_map import map_texts
from workbench.engine.labelling.themes import find_themes, split_theme
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage import journal
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.teaching.lesson_file import LESSONS
from workbench.engine.tuning.tune import final_run, plan_tuning, search
from workbench.engine.workflows.corpus_export import export_corpus
from workbench.engine.workflows.few_labels import simulate_on

P = Progress()


def topical(count, classes=3, own=4, seed=0):
    """Each text has some of its class's 12 words among shared ones."""
    chance = random.Random(seed)
    labels = [chance.choice("abcdefgh"[:classes]) for _ in range(count)]
    texts = [
        " ".join(
            [name * 2 + chance.choice("ijklmnopqrst") for _ in range(own)]
            + [f"w{chance.randrange(300)}" for _ in range(3)]
        )
        for name in labels
    ]
    return workbench.Corpus.from_texts(texts, labels)


class Work:
    def __init__(self):
        self.truth = topical(400)
        self.project = Project.start(workbench.Corpus.from_texts(self.truth.texts))
        self.pool = self.split.pool
        self.visible = self.split.visible(400)

    @property
    def split(self):
        return self.project.experiment.split(self.project.recipe, P)

    def give(self, rows, origin):
        rows = [int(row) for row in rows]
        self.project.relabel(
            Relabelling.of(rows, [self.truth.labels[row][0] for row in rows], origin), origin
        )

    def run(self):
        return run_recipe(self.project.experiment, self.project.recipe, P)

    def guesses(self):
        return predict_visible(self.project.experiment, self.project.recipe, self.visible, P)


@pytest.fixture
def work():
    return Work()


def test_the_pool_is_a_fifth_and_at_most_a_thousand(work):
    assert len(work.pool) == 80
    assert len(draw_pool(workbench.Corpus.from_texts(f"text {n}" for n in range(9000)), P)) == 1000


def test_copies_of_a_pooled_text_are_hidden_with_it_even_when_added_later(work):
    copy = workbench.Corpus.from_texts([work.truth.texts[work.pool[0]].upper()], ["a"])
    work.project.edit(add_documents(work.project.corpus, copy), "add")
    assert 400 in work.split.pool and 400 not in work.split.train


@pytest.mark.parametrize("protocol", ["auto", "hold-out", "k-fold-all", "none"])
def test_nothing_learns_from_checks_and_checking_is_no_opening(work, protocol):
    work.give(work.visible[:60], origins.ONE_BY_ONE)
    work.give(work.pool[:50], origins.CHECK)
    work.project.recipe = work.project.recipe.with_settings({"protocol": protocol})
    run = work.run()
    assert not np.isin(np.r_[run.split.train, run.split.dev, run.split.visible(400)], work.pool).any()
    assert sum(run.full_model(P).tasks[""].class_counts) == 60
    assert work.project.openings == []


def test_a_score_on_chosen_labels_is_not_called_accuracy(work):
    work.give(work.visible[:60], origins.IN_BULK)
    work.give(work.visible[60:200], origins.RULE)
    run = work.run()
    assert (
        run.main_score["value"] is None
        and "does not tell how well the model does on new texts" in run.warnings[0]
    )
    assert run.evaluation.rows.tolist() == work.visible[:60].tolist()
    plan = plan_tuning(work.project.experiment, work.project.recipe, P)
    tuned = final_run(plan, search(plan, 0.5, P), P)
    assert (
        "does not tell how well the model does on new texts" in tuned.caveat
        and np.isin(tuned.split.dev, work.visible[:60]).all()
    )


def test_labels_of_rules_and_models_score_nothing(work):
    work.give(work.visible[:100], origins.RULE)
    work.project.relabel(
        rest_labelled(work.project.experiment, work.project.recipe, work.visible, work.pool, P), "rest"
    )
    run = work.run()
    assert len(run.corpus.labelled) == 400 and run.accuracy is None and len(run.split.train) == 100


def test_labels_added_to_a_labelled_corpus_are_learnt_and_its_own_still_score():
    truth = topical(400)
    corpus = workbench.Corpus.from_texts(
        truth.texts, [own[0] if row < 200 else None for row, own in enumerate(truth.labels)]
    )
    before = workbench.evaluate(corpus)
    after = workbench.evaluate(
        relabel(relabel(corpus, range(200, 260), "a"), [int(before.split.train[0])], "b")
    )
    assert not after.split.chosen and np.array_equal(after.evaluation.rows, before.evaluation.rows)
    assert len(after.split.train) == len(before.split.train) + 60


def test_a_score_on_a_handful_says_so():
    assert "only 9 documents" in workbench.evaluate(topical(90), test=topical(9, seed=1)).caveat


def test_an_export_keeps_each_origin_and_the_pool(work, tmp_path):
    work.give(work.visible[:30], origins.IN_BULK)
    work.give(work.visible[30:40], origins.of_round(2))
    work.give(checking_order(work.project.corpus, work.pool)[:20], origins.CHECK)
    export_corpus(work.project.corpus, tmp_path / "out.csv")
    again = Project.start(workbench.read(tmp_path / "out.csv"))
    assert list(again.corpus.origins) == list(work.project.corpus.origins)
    split = again.experiment.split(again.recipe, P)
    assert split.chosen and not len(split.test) and np.array_equal(split.pool, work.pool)


def test_every_label_can_be_undone_after_saving_and_no_corpus_is_kept_for_it(work, tmp_path):
    states = []
    for row in work.visible[:25]:
        states.append(list(work.project.corpus.labels))
        work.give([row], origins.ONE_BY_ONE)
    assert len(work.project.experiments) == 1
    save_project(work.project, tmp_path / "p.wbproject", P)
    project, _ = load_project(tmp_path / "p.wbproject", P)
    assert np.array_equal(project.seal.pool(project.corpus, P), work.pool)
    assert project.labelling_order() == work.visible[:25].tolist()
    for labels in reversed(states):
        project.step(back=True)
        assert list(project.corpus.labels) == labels
    for _ in states:
        project.step(back=False)
    assert list(project.corpus.origins) == list(work.project.corpus.origins)


def test_the_journal_brings_back_what_came_after_a_save(work, tmp_path):
    project, path = work.project, tmp_path / "labels"
    for row in range(6):
        change = Relabelling.by_hand(project.corpus, [row], "é")
        project.relabel(change, "label")
        journal.append(path, journal.latest_step(project))
        if row == 2:
            save_project(project, tmp_path / "p.wbproject", P)
            path.write_text(path.read_text() + '\n{"step": 4, "edi')
    project.step(back=True)
    journal.append(path, journal.latest_step(project, back=True))
    found, _ = load_project(tmp_path / "p.wbproject", P)
    journal.replay(path, found, P)
    assert found.corpus.labelled.tolist() == [0, 1, 2, 3, 4] and len(found.redo) == 1


def test_the_estimate_is_the_share_of_checks_that_the_model_gets_right(work):
    work.give(work.visible[:12], origins.ONE_BY_ONE)
    order = checking_order(work.project.corpus, work.pool)
    work.give(checked := np.delete(order[:42], [3, 7]), origins.CHECK)
    guesses = work.guesses()
    curve = estimate_curve(work.project.experiment, guesses, work.project.labelling_order(), P)
    said = guesses.model.predict(work.truth.take(checked).texts)
    assert curve[-1].evaluation.accuracy == np.mean(
        [(name,) == work.truth.labels[row] for name, row in zip(said, checked, strict=True)]
    )
    assert [each.labels for each in curve][-2:] == [6, 12]
    assert skipped_checks(work.project.corpus, order) == 2


@pytest.mark.parametrize(
    ("size", "right", "said"),
    [
        (50, 40, "still improving"),
        (50, 31, "no clear gain yet"),
        (20, 20, "too few checks"),
        (50, 50, "You can stop"),
    ],
)
def test_whether_more_labels_help(size, right, said):
    rows, checks = np.arange(size), Corpus.from_texts(["text"] * size, ["a"] * size)
    before, now = (Evaluation.of_ids(checks, rows, np.where(rows < count, 0, -1)) for count in (30, right))
    assert said in verdict([Estimate(10, before), Estimate(20, now)])
    assert ("Stop if" in verdict([Estimate(100, before), Estimate(200, now)])) == (right == 31)
    # A recovery from harmful labels is not yet an improvement.
    start = Estimate(0, Evaluation.of_ids(checks, rows, np.where(rows < 45, 0, -1)))
    assert ("better at the start" in verdict([start, Estimate(10, before), Estimate(20, now)])) == (
        right == 40
    )


def test_themes_find_the_classes_and_choosing_spreads_over_them(work):
    project = work.project
    text_map = map_texts(project.experiment.cache, project.corpus, project.recipe, work.visible, P)
    themes = find_themes(text_map, 3, P)
    for theme in themes:
        counts = np.bincount(work.truth.y[theme.rows])
        assert counts.max() > 0.9 * counts.sum() and theme.words[0][0] == "abc"[counts.argmax()]
    assert np.array_equal(np.sort(np.concatenate([theme.rows for theme in themes])), work.visible)
    assert sum(len(half.rows) for half in split_theme(text_map, themes[0], P)) == len(themes[0].rows)
    first = most_useful(LabellingData(project.corpus, work.visible, text_map))[:10]
    assert set(work.truth.y[first]) == {0, 1, 2}
    assert (work.truth.y[text_map.most_like(first[0])[:5]] == work.truth.y[first[0]]).all()
    work.give(work.visible[:60], origins.ONE_BY_ONE)
    known = LabellingData(project.corpus, work.visible, text_map, work.guesses())
    assert (work.truth.y[likely_in(known, "b")[:30]] == 1).all()
    assert most_useful(known)[0] == work.visible[known.predictions.margins.argmin()]


def test_a_near_copy_of_a_labelled_text_waits_until_last():
    long = "please could you tell me when the parcel with my new reading lamp will finally be here"
    corpus = relabel(
        workbench.Corpus.from_texts([long, f"{long} thanks", "broken cup", "lost key"]), [0], "a"
    )
    project, rows = Project.start(corpus), np.arange(4)
    text_map = map_texts(project.experiment.cache, corpus, project.recipe, rows, P)
    assert list(upcoming(corpus, rows, text_map)) == [2, 3, 1]


def test_the_interval_of_the_checks_holds_the_true_accuracy():
    corpus, test, held = topical(600, 6, 1), topical(3000, 6, 1, seed=1), 0
    recipe = Project.start(corpus).recipe.with_templates(["words"])
    for seed in range(30):
        found, _ = simulate_on(corpus, test, replace(recipe, seed=seed), 40, "random", 100, P)
        low, high = found.estimate.evaluation.interval
        held += low <= found.curve[-1][1] <= high
    assert held >= 26


def test_the_lesson_on_bootstrapping_gains_and_a_round_can_be_taken_back():
    project = LESSONS["bootstrapping"].project(P)
    visible = project.experiment.split(project.recipe, P).visible(len(project.corpus))
    for _ in range(3):
        before = list(project.corpus.labels)
        project.relabel(next_round(project.experiment, project.recipe, visible, "source", P), "round")
    found = rounds(project.experiment, project.recipe, visible, P)
    assert found[-1].estimate.evaluation.accuracy > found[0].estimate.evaluation.accuracy
    assert list(last_round_taken_back(project.corpus).applied(project.corpus).labels) == before


def test_starting_afresh_keeps_the_old_labels_as_a_field():
    bare = without_labels(truth := topical(20))
    assert not bare.classes and [(name,) for name in bare.fields["earlier label"]] == list(truth.labels)


def test_vectors_count_for_more_with_few_labels_but_not_in_an_older_recipe():
    (older,) = Recipe.from_json({"templates": ["embedding"]}).templates
    newer = type(older)()
    assert [older.vector_length(labels) for labels in (10, 1000)] == [0.7, 0.7]
    assert [newer.vector_length(labels) for labels in (2, 120, 10_000)] == [2, 1, 0.5]
