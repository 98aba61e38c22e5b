"""Shares from random checks, people's labels and a model's."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.engine.applying.batches import next_checks, start_checking, with_check, with_labels
from workbench.engine.applying.changes import CLEAR, UNCLEAR, UNKNOWN, Period, compare_periods
from workbench.engine.applying.label_counts import LabelCounts
from workbench.engine.applying.prediction_powered import CheckedSample
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.runs.batch import FileBatch, ModelVersion

P = Progress()


def batch_of(labels, classes="abc", **model):
    corpus = Corpus(
        [""] * len(labels), [()] * len(labels), [""] * len(labels), multi_label="multi_label" in model
    )
    return FileBatch(
        corpus,
        ModelVersion(tuple(classes), lack="None.", **model),
        list(map(tuple, labels)),
        np.zeros(len(labels)),
    )


def told(batch, rows, truth, origin=origins.CHECK):
    return with_labels(batch, {int(row): (tuple(truth[row]), origin) for row in rows})


def shares_of(batch):
    return LabelCounts(batch.model).add(batch, None, P).shares()


def drawn(chance, mix, size=2000, right=0.85):
    truth = chance.choice(len(mix), size, p=mix)
    wrong = (truth + chance.integers(1, len(mix), size)) % len(mix)
    names = np.array(list("abcde"))
    return names[truth].tolist(), names[np.where(chance.random(size) < right, truth, wrong)].tolist()


def test_a_worked_example():
    # The model puts 400 of 1,000 texts in a class. Of 100 checks it put 50 there, and 45 of those and 5
    # others belong there. So 400 × 0.9 + 600 × 0.1 = 420, where the checks alone would say 500.
    sample = CheckedSample(1000, 100, *np.array([[400, 600], [50, 50], [50, 50], [45, 45]], float))
    assert sample.weights == pytest.approx([0.8, 0.8]) and sample.estimate == pytest.approx([420, 580])
    low, high = sample.interval
    (inside, _), (outside, _) = wilson_interval(45, 50), wilson_interval(5, 50)
    reach = np.hypot((400 * 350) ** 0.5 * (0.9 - inside), (600 * 550) ** 0.5 * (0.1 - outside))
    assert low[0] == pytest.approx(420 - reach) and high[1] == pytest.approx(580 + reach)


@pytest.mark.parametrize(
    ("mix", "narrower"), [([0.5, 0.5], 0.25), ([0.2] * 5, 0.25), ([0.6, 0.38, 0.02], 0.1)]
)
def test_intervals_hold_and_are_narrower_than_the_checks_alone(mix, narrower):
    chance, held, widths = np.random.default_rng(0), [], []
    for _ in range(600):
        truth = chance.choice(len(mix), 5000, p=mix)
        guess = np.where(
            chance.random(5000) < 0.85, truth, (truth + chance.integers(1, len(mix), 5000)) % len(mix)
        )
        real, said = (each[:, None] == np.arange(len(mix)) for each in (truth, guess))
        counts = (each.sum(axis=0) for each in (said, said[:200], real[:200], (said & real)[:200]))
        low, high = CheckedSample(5000, 200, *counts).interval
        held.append((low <= real.sum(axis=0)) & (real.sum(axis=0) <= high))
        widths.append(
            [
                (high - low).sum() / 5000,
                sum(np.ptp(wilson_interval(each, 200)) for each in real[:200].sum(axis=0)),
            ]
        )
    ours, alone = np.mean(widths, axis=0)
    assert np.mean(held, axis=0).min() >= 0.93 and ours < (1 - narrower) * alone


def test_the_checks_that_are_asked_for_give_the_wanted_margin():
    chance, margins = np.random.default_rng(1), []
    for _ in range(10):
        truth, labels = drawn(chance, [0.5, 0.3, 0.2])
        more = shares_of(told(batch_of(labels), range(150), truth)).more_checks(0.03)
        margins.append(shares_of(told(batch_of(labels), range(150 + more), truth)).margin)
    assert 0.027 < np.mean(margins) < 0.032


@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(
            *[
                st.sampled_from(each)
                for each in ("abc", "abcz", ["", *[origins.CHECK] * 3, origins.IN_POOL, origins.ONE_BY_ONE])
            ]
        ),
        min_size=1,
        max_size=90,
    )
)
def test_shares_add_up_and_never_contradict_a_person(rows):
    changes = {at: ((truth,), origin) for at, (_, truth, origin) in enumerate(rows) if origin}
    shares = shares_of(with_labels(batch_of([label for label, *_ in rows]), changes))
    own = np.array([sum(each[0] == (name,) for each in changes.values()) for name in shares.classes]) / len(
        rows
    )
    assert shares.estimate.sum() == pytest.approx(1)
    assert (shares.low <= shares.estimate + 1e-9).all() and (shares.estimate <= shares.high + 1e-9).all()
    assert (own <= shares.estimate + 1e-9).all() and (
        own[shares.known] <= shares.low[shares.known] + 1e-9
    ).all()


def test_texts_that_people_labelled_count_as_they_are():
    truth, labels = ["a"] * 300 + ["b"] * 700, ["b"] * 1000
    batch = told(told(batch_of(labels), range(300), truth, origins.ONE_BY_ONE), range(300, 500), truth)
    shares = shares_of(batch)
    assert shares.estimate[0] == shares.low[0] == pytest.approx(0.3) and shares.high[0] < 0.32
    everything = shares_of(told(batch, range(500, 1000), truth, origins.FILE))
    assert everything.exact and everything.high.tolist() == pytest.approx([0.3, 0.7, 0])


def test_a_mistake_that_the_checks_allowed_for_is_not_corrected_twice():
    truth, labels = ["a", "b", "b", "b"] * 250, ["b"] * 1000
    batch = told(replace(batch_of(labels), labelled_first=np.empty(0, int)), range(200), truth)
    later = told(batch, range(200, 600, 4), truth, origins.ONE_BY_ONE)
    assert shares_of(later).estimate[0] == pytest.approx(0.25) == shares_of(batch).estimate[0]


def test_none_of_these_is_a_share_of_its_own_and_each_month_has_only_its_own_checks():
    truth = [("a",), ("a",), ("a",), ("None of these",)] * 100 + [("a",)] * 400
    counts = LabelCounts((batch := told(batch_of(["a"] * 800), range(100), truth)).model)
    counts.add(batch, [("june",)] * 400 + [("july",)] * 400, P)
    months = counts.by_group({group: group for group in counts.groups})[1]
    june, july = months["june",], months["july",]
    assert june.classes[-1] == NONE and june.estimate.tolist() == pytest.approx([0.75, 0, 0, 0.25])
    assert not july.corrected and july.estimate[0] == 1


def test_with_several_labels_each_has_its_own_share():
    truth, labels = ["ab", "a", "b", "ab"] * 100, ["a", "a", "b", "ab"] * 100
    shares = shares_of(told(batch_of(labels, "ab", multi_label=True), range(80), truth))
    assert shares.estimate.tolist() == pytest.approx([0.75, 0.75]) and shares.right == 60


def test_checks_follow_one_order_and_pass_over_what_was_labelled_first():
    batch = told(batch_of(["a"] * 200), range(100), ["a"] * 200, origins.ONE_BY_ONE)
    first = next_checks(batch := start_checking(batch, batch), 50).tolist()
    for row in first[:20]:
        batch = with_check(batch, row, ("b",))
    assert min(first) >= 100 and first != sorted(first) and next_checks(batch, 30).tolist() == first[20:]
    assert next_checks(with_check(batch, first[19], ()), 1).tolist() == [first[19]]


def test_a_large_change_is_marked_and_chance_seldom_is():
    chance = np.random.default_rng(0)

    def period(mix, checks):
        truth, labels = drawn(chance, mix, 600)
        batch = told(batch_of(labels, "abcde"), range(checks), truth)
        return Period("", shares_of(batch), batch)

    for checks in (0, 150):
        rise = compare_periods(period([0.08, *[0.23] * 4], checks), period([0.32, *[0.17] * 4], checks))
        assert rise.changes["a"].verdict == CLEAR and rise.changes["a"].written.startswith("up ")
        alike = (compare_periods(*(period([0.2] * 5, checks) for _ in "12")) for _ in range(100))
        assert sum(len(each.having(UNCLEAR)) < 5 for each in alike) <= 8


def test_batches_with_other_classes_are_not_compared():
    before, now = batch_of("abc" * 100), batch_of("abb" * 100, "ab")
    found = compare_periods(Period("May", shares_of(before), before), Period("June", shares_of(now), now))
    assert len(found.having(UNKNOWN)) == 2 and "label that one again" in found.note
