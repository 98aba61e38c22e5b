import numpy as np
import pytest
from nltk.metrics import binary_distance, interval_distance
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score, f1_score

from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.agreement import agreement, class_agreements


def coded(chance, count):
    first = chance.integers(4, size=count)
    return first, np.where(chance.random(count) < 0.6, first, chance.integers(4, size=count))


@pytest.mark.parametrize("order", ["", "0123"])
@pytest.mark.parametrize("seed", range(3))
def test_kappa_and_alpha_are_the_references(seed, order):
    both = coded(np.random.default_rng(seed), 80)
    found = agreement(*(list(map(str, each)) for each in both), order, Progress()).figures
    given = [(coder, item, int(label)) for coder, each in enumerate(both) for item, label in enumerate(each)]
    assert found["alpha"][0] == pytest.approx(
        AnnotationTask(given, interval_distance if order else binary_distance).alpha()
    )
    assert found["kappa"][0] == pytest.approx(
        cohen_kappa_score(*both, weights="quadratic" if order else None)
    )


def test_the_interval_holds_the_true_kappa():
    chance = np.random.default_rng(0)
    found = [
        agreement(*(list(map(str, each)) for each in coded(chance, 120)), (), Progress()) for _ in range(60)
    ]
    assert sum(each.figures["kappa"][1] < 0.6 < each.figures["kappa"][2] for each in found) >= 53


def test_full_agreement_on_a_few_claims_no_certainty():
    value, low, _ = agreement(list("abab"), list("abab"), (), Progress()).figures["kappa"]
    assert value == 1 and low < 0.2


def test_each_class_has_its_own_agreement_and_the_weakest_comes_first():
    first, second = np.random.default_rng(0).random((2, 200, 3)) < [0.1, 0.5, 0.8]
    found = class_agreements(
        *([[str(at) for at in np.flatnonzero(row)] for row in each] for each in (first, second))
    )
    assert [each.name for each in found] == ["0", "1", "2"]
    for each, one, other in zip(found, first.T, second.T, strict=True):
        assert each.kappa == pytest.approx(cohen_kappa_score(one, other))
        assert each.specific[0] == pytest.approx(f1_score(one, other))


def test_a_class_interval_holds_the_true_agreement():
    chance = np.random.default_rng(0)
    found = [class_agreements(*([[str(x)] for x in each] for each in coded(chance, 80))) for _ in range(200)]
    assert np.mean([each.specific[1] < 0.7 < each.specific[2] for some in found for each in some]) >= 0.92
