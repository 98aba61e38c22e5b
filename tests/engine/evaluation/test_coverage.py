"""benchmarks/coverage.py in small, on made-up texts. With so few draws, a rate may miss its bar by chance."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import workbench
from benchmarks import coverage
from tests.engine.evaluation.test_main_score import hard
from tests.engine.labelling.test_honest_scores import topical
from tests.engine.model.test_label_kinds import STEPS, rated
from workbench.engine.comparison.ablation import Cell
from workbench.engine.corpus.corpus import Corpus


def check(rates):
    """Each rate must be within two standard errors of its bar."""
    rates = list(rates)
    assert rates
    for rate in rates:
        misses = rate.share if rate.is_alarm else 1 - rate.share
        assert misses <= 0.08 + 2 * (0.08 * 0.92 / len(rate.outcomes)) ** 0.5, str(rate)


def with_copies(count, seed):
    corpus, draw = topical(count, 3, 1, seed), np.random.default_rng(seed)
    return corpus.take(np.repeat(np.arange(count), np.where(draw.random(count) < 0.2, 8, 1)))


def uneven(count, seed):
    """One class is far harder than the other, as spam is."""
    draw = np.random.default_rng(seed)
    labels = draw.choice(["easy", "hard"], count, p=[0.75, 0.25])
    cues = np.where((labels == "hard") & (draw.random(count) < 0.6), "hard", "easy")
    texts = [f"{cue}{draw.integers(5)} w{draw.integers(200)} w{draw.integers(200)}" for cue in cues]
    return Corpus.from_texts(texts, labels)


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (with_copies, {}),
        pytest.param(hard, {}, marks=pytest.mark.slow),
        pytest.param(rated, {"order": STEPS}, marks=pytest.mark.slow),
    ],
)
def test_scores_and_their_differences(make, options):
    train, test = make(80, 0), make(1500, 1)
    runs = (
        workbench.evaluate(train, each, ["words"], test=test, **options) for each in ("svm", "perceptron")
    )
    check(coverage.score_rates("made up", *runs, 100, 100))


@pytest.mark.slow
def test_entities():
    train, test = coverage.halves(workbench.read("sample:names"), 300, np.random.default_rng(0))
    runs = (
        workbench.evaluate(train, templates=each, test=test) for each in (["token-affixes"], ["token-words"])
    )
    check(coverage.score_rates("names", *runs, 60, 100))


@pytest.mark.slow
def test_apply_when_the_mix_changes():
    check(coverage.applying_rates("made up", uneven(4000, 0), 500, 300, 15))


@pytest.mark.slow
def test_no_alarm_on_texts_of_the_same_kind():
    check(coverage.drift_rates("made up", topical(2500, 3, 1), 150, 2000, 15))


def test_a_star_allows_for_the_number_of_cells(toy_run):
    whole, without = toy_run(3, C=0.001), toy_run(3, "majority")
    one = Cell(without.recipe, "words", without, whole=whole.evaluation)
    many = Cell(without.recipe, "words", without, whole=whole.evaluation, tests=int(0.06 / one.comparison.p))
    assert one.written.endswith("*") and not many.written.endswith("*")


@pytest.mark.slow
def test_the_file_is_not_taken_for_the_package_that_numba_looks_for():
    folder = Path(coverage.__file__).parent
    assert subprocess.run([sys.executable, "-c", "import numba"], cwd=folder).returncode == 0
