"""Fisher's exact test, against scipy's."""

import numpy as np
import pytest
from scipy import stats

from workbench.engine.evaluation.significance import fisher_exact


def test_it_agrees_with_scipy_on_small_and_large_tables():
    random = np.random.default_rng(0)
    for most in [4] * 100 + [60] * 100 + [20_000] * 30:
        sizes = random.integers(1, most, 2)
        counts = random.binomial(sizes, random.random() * np.array([1, 0.9]))
        expected = stats.fisher_exact([counts, sizes - counts]).pvalue
        assert fisher_exact(counts, sizes) == pytest.approx(expected, rel=1e-6)
