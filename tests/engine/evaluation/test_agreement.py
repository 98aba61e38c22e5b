import numpy as np
import pytest
from nltk.metrics import binary_distance, interval_distance
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.agreement import agreement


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
