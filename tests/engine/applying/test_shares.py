import numpy as np
import pytest

from workbench.engine.applying.groups import months
from workbench.engine.applying.shares import TOO_SMALL, TOO_WEAK, Correction, correction_from


def guesses(truth, chance, skill=1.6):
    return (skill * np.eye(3)[truth] + chance.normal(size=(len(truth), 3))).argmax(axis=1)


def correction(chance, skill=1.6):
    predicted = guesses(truth := np.arange(450) % 3, chance, skill)
    return Correction(np.bincount(3 * truth + predicted, minlength=9).reshape(3, 3))


def test_a_worked_example():
    # Found 90% of the time and claimed falsely 10% of the time, a class that is counted at 18% is 10%.
    shares = Correction(np.array([[900, 100], [100, 900]])).shares(np.array([820, 180]), 1000)
    assert shares.estimate == pytest.approx([0.9, 0.1]) and shares.counted == pytest.approx([0.82, 0.18])


def test_over_shifted_mixes_it_beats_counting_and_its_intervals_hold():
    chance, errors, held = np.random.default_rng(0), [], []
    for _ in range(400):
        truth = chance.choice(3, 500, p=chance.dirichlet([1, 1, 1]))
        predicted, real = guesses(truth, chance), np.bincount(truth, minlength=3) / 500
        shares = correction(chance).shares(np.bincount(predicted, minlength=3), 500)
        errors.append([abs(each - real).mean() for each in (shares.estimate, shares.counted)])
        held.append((shares.low <= real) & (real <= shares.high))
    corrected, counted = np.mean(errors, axis=0)
    assert corrected < 0.6 * counted and 0.93 < np.mean(held) < 0.98


def test_a_weak_model_and_a_small_group_are_named():
    chance = np.random.default_rng(0)
    counts = np.array([5, 3, 1])
    weak = correction(chance, skill=0.1).shares(counts, 9)
    assert (weak.note, weak.corrected, weak.high.min()) == (TOO_WEAK, False, 1)
    assert correction(chance).shares(counts, 9).note == TOO_SMALL


@pytest.mark.parametrize(
    ("dates", "expected", "guessed"),
    [
        (["2026-03-04", "2026/11/30"], ["2026-03", "2026-11"], False),
        (["3/4/2026", "3/25/2026"], ["2026-03", "2026-03"], False),
        (["3.4.26", "25.3.26"], ["2026-04", "2026-03"], False),
        (["3/4/2026"], ["2026-04"], True),
    ],
)
def test_months(dates, expected, guessed):
    found, note = months(dates)
    assert (list(found.values()), bool(note)) == (expected, guessed)


@pytest.mark.parametrize("several", [False, True])
def test_one_mistake_in_a_class_of_two_checks_does_not_double_its_share(several):
    counts = np.diag([1.0, 4, 7, 6, 5, 5, 4, 7, 6, 7])
    counts[0, 1] = 1
    if several:
        found = np.diag(counts)
        missed, extra = counts.sum(axis=1) - found, counts.sum(axis=0) - found
        counts = np.column_stack([53 - found - missed - extra, extra, missed, found]).reshape(-1, 2, 2)
    shares = correction_from(counts).shares(np.full(10, 25), 250)
    assert shares.corrected and np.abs(shares.estimate - 0.1).max() < 0.025
    assert (shares.low < 0.1).all() and shares.high.max() < 0.3


def test_with_many_checks_the_rates_are_taken_as_measured():
    counts, given = np.array([[50.0, 5], [2, 3]]), np.array([80, 20])
    assert correction_from(counts).shares(given, 100).estimate == pytest.approx(
        Correction(counts).shares(given, 100).estimate
    )
