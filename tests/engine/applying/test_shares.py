import numpy as np
import pytest

from workbench.engine.applying.groups import months
from workbench.engine.applying.shares import TOO_SMALL, TOO_WEAK, Correction
from workbench.engine.applying.trust import Trust


def guesses(truth, chance, skill=1.6):
    return (skill * np.eye(3)[truth] + chance.normal(size=(len(truth), 3))).argmax(axis=1)


def correction(chance, skill=1.6):
    predicted = guesses(truth := np.arange(450) % 3, chance, skill)
    return Correction(Trust(np.ones(450), predicted, truth), 3)


def test_a_worked_example():
    # Found 90% of the time and claimed falsely 10% of the time, a class that is counted at 18% is 10%.
    truth = np.repeat([0, 1], 1000)
    predicted = np.where(np.arange(2000) % 10 == 0, 1 - truth, truth)
    shares = Correction(Trust(np.ones(2000), predicted, truth), 2).shares(np.array([820, 180]))
    assert shares.estimate == pytest.approx([0.9, 0.1]) and shares.counted == pytest.approx([0.82, 0.18])


def test_over_shifted_mixes_it_beats_counting_and_its_intervals_hold():
    chance, errors, held = np.random.default_rng(0), [], []
    for _ in range(400):
        truth = chance.choice(3, 500, p=chance.dirichlet([1, 1, 1]))
        predicted, real = guesses(truth, chance), np.bincount(truth, minlength=3) / 500
        shares = correction(chance).shares(np.bincount(predicted, minlength=3))
        errors.append([abs(each - real).mean() for each in (shares.estimate, shares.counted)])
        held.append((shares.low <= real) & (real <= shares.high))
    corrected, counted = np.mean(errors, axis=0)
    assert corrected < 0.6 * counted and 0.93 < np.mean(held) < 0.98


def test_a_weak_model_and_a_small_group_are_named():
    chance = np.random.default_rng(0)
    counts = np.array([5, 3, 1])
    weak = correction(chance, skill=0.1).shares(counts)
    assert (weak.note, weak.corrected, weak.high.min()) == (TOO_WEAK, False, 1)
    assert correction(chance).shares(counts).note == TOO_SMALL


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
