"""Comparing runs and learners, and finding suspect labels."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest

import workbench
from tests.learner_names import ON_TEXTS
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.all_learners import train_all
from workbench.engine.comparison.two_runs import compare
from workbench.engine.corpus.edits import relabel
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import Comparison, between, mcnemar, p_in_words, paired_interval
from workbench.engine.labelling.suspects import find_suspects
from workbench.engine.model.metrics import MACRO_F1
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe


@pytest.fixture(scope="module")
def run():
    corpus = workbench.read("sample:spam")
    return run_recipe(Experiment(corpus), Recipe.default(corpus).with_templates(["words"]), Progress())


@pytest.mark.parametrize(("fixed", "broken"), [(1, 0), (0, 6), (5, 5), (12, 3), (480, 520), (30_000, 29_500)])
def test_mcnemar_is_the_exact_binomial_test(fixed, broken):
    assert mcnemar(fixed, broken) == pytest.approx(binomtest(fixed, fixed + broken).pvalue)


@pytest.mark.parametrize(("documents", "up", "down"), [(60, 0.1, 0.03), (800, 0.01, 0.005), (800, 0.1, 0.1)])
@pytest.mark.slow
def test_the_paired_interval_covers_the_truth_95_times_in_100(documents, up, down):
    draws = np.random.default_rng(0).multinomial(documents, [up, down, 1 - up - down], 1000)
    outcomes, counts = np.unique(draws[:, :2], axis=0, return_counts=True)
    ends = np.array([paired_interval(fixed, broken, documents) for fixed, broken in outcomes.tolist()])
    assert 0.945 < np.average((ends[:, 0] <= up - down) & (up - down <= ends[:, 1]), weights=counts) < 0.995


@pytest.mark.parametrize("documents", [14, 100_000])
def test_the_interval_leaves_out_zero_just_when_the_test_is_significant(documents):
    for fixed in range(15):
        for broken in range(15 - fixed):
            low, high = paired_interval(fixed, broken, documents)
            assert -1 <= low <= (fixed - broken) / documents <= high <= 1
            assert (low > 0 or high < 0) == (
                fixed != broken and binomtest(fixed, fixed + broken).pvalue < 0.05
            )


@pytest.mark.parametrize(
    ("fixed", "broken", "documents"), [(9, 2, 67), (12, 1, 40), (0, 3, 20), (70, 50, 2000)]
)
def test_the_ends_are_quantiles_of_the_melded_distribution(fixed, broken, documents):
    def lower_end(fixed, broken):
        beta, changes = partial(np.random.default_rng(0).beta, size=400_000), fixed + broken
        lead = 2 * beta(fixed, broken + 1) - 1 if fixed else -1
        changed = beta(changes, documents - changes + 1), beta(changes + 1, documents - changes)
        return min(np.quantile(share * lead, 0.025) for share in changed)

    expected = lower_end(fixed, broken), -lower_end(broken, fixed)
    assert paired_interval(fixed, broken, documents) == pytest.approx(
        expected, abs=0.02 * np.ptp(expected) / 4
    )


def test_rounding_never_hides_which_side_a_figure_is_on():
    narrow = Comparison(100_000, np.arange(6), np.arange(0))
    assert re.fullmatch(r"\+0\.0+[1-9] to \+0\.01", narrow.written_interval)
    assert [p_in_words(p) for p in (0.0499, 0.0503, 0.031)] == ["p = 0.0499", "p = 0.0503", "p = 0.031"]


@pytest.mark.parametrize(
    ("fixed", "broken", "words"),
    [
        (0, 0, "exactly the same documents"),
        (4, 2, "no clear difference between run 2 and run 1. Run 2 fixed 4 errors and made 2 new ones"),
        (6, 0, "very likely better.*about 1 time in 32"),
        (3, 40, "very likely worse.*less than 1 time in 1,000"),
    ],
)
def test_the_verdict_in_plain_words(fixed, broken, words):
    verdict = Comparison(500, np.arange(fixed), np.arange(broken)).verdict("Run 2", "run 1")
    assert re.search(words, verdict)


def test_fixed_and_broken_documents_make_the_difference(run):
    majority = run_recipe(run.experiment, run.recipe.with_learner("majority"), Progress())
    comparison = compare(run, majority)
    assert comparison.gain == pytest.approx(run.accuracy - majority.accuracy)
    assert set(run.evaluation.truth[comparison.fixed]) == {1} and comparison.significant


def test_runs_on_other_documents_or_labels_are_not_compared(run):
    held_out = run_recipe(run.experiment, run.recipe.with_settings({"protocol": "hold-out"}), Progress())
    with pytest.raises(WorkbenchError, match="another split"):
        compare(run, held_out)
    row = int(run.evaluation.rows[run.evaluation.truth == 0][0])
    edited = run_recipe(Experiment(relabel(run.corpus, [row], "spam")), run.recipe, Progress())
    with pytest.raises(WorkbenchError, match="edited"):
        compare(edited, run)


def test_every_learner_is_scored_on_the_same_documents():
    corpus = workbench.read("sample:word-order")
    experiment = Experiment(corpus)
    entries = list(train_all(experiment, Recipe.default(corpus).with_templates(["words"]), Progress()))
    entries = [entry for entry in entries if not entry.recipe.learner.costly]
    assert [entry.recipe.learner.name for entry in entries] == ON_TEXTS
    assert all(
        entry.run.paired_with(entries[0].run) and entry.run.experiment is experiment for entry in entries
    )
    sizes = {entry.recipe.learner.name: entry.size for entry in entries}
    assert sizes["majority"] <= sizes["svm"] < sizes["mlp"]


def test_flipped_labels_top_the_suspects_and_sealed_ones_never_appear(run):
    flipped = np.random.default_rng(0).choice(len(run.corpus), 24, replace=False)
    labels = [(run.corpus.classes[1 - y if row in flipped else y],) for row, y in enumerate(run.corpus.y)]
    experiment = Experiment(replace(run.corpus, labels=labels))
    split = experiment.split(run.recipe, Progress())
    visible = np.setdiff1d(flipped, split.test)
    assert len(visible) < len(flipped)
    for each in (split, split.opened()):
        suspects = find_suspects(experiment, run.recipe, each, Progress())
        assert not np.isin(suspects.rows, split.test).any()
        # Chance would find 6 in 100.
        assert np.isin(suspects.rows[: len(visible)], visible).mean() > 0.4
        assert (suspects.suggested != experiment.corpus.y[suspects.rows]).all()


def test_a_run_on_the_test_set_is_told_apart_from_one_with_another_seed(run):
    tested = workbench.evaluate(run.corpus, recipe=run.recipe, open_test=True)
    with pytest.raises(WorkbenchError, match="only one was scored on the test set"):
        compare(tested, run)


def test_the_verdict_says_why_a_better_score_may_come_with_more_errors():
    texts = [f"text {row}" for row in range(40)]
    corpus, rows = workbench.Corpus.from_texts(texts, ["a"] * 36 + ["b"] * 4), np.arange(40)
    never, often = (Evaluation.of_ids(corpus, rows, 1 * (rows >= first)) for first in (40, 30))
    assert "does not simply count errors" in between(often, never, MACRO_F1).verdict("Run 2", "run 1")
    assert "does not simply count errors" not in between(often, never).verdict("Run 2", "run 1")
