"""Sets as sorted arrays, against Python's own sets."""

import numpy as np

from workbench.engine.base.sets import difference, distinct, intersection, union


def test_they_agree_with_pythons_sets():
    random = np.random.default_rng(0)
    for _ in range(200):
        some, others = (random.integers(-3, 12, random.integers(8)) for _ in range(2))
        ours, theirs = set(some.tolist()), set(others.tolist())
        assert distinct(some).tolist() == sorted(ours)
        assert union(some, others).tolist() == sorted(ours | theirs)
        assert intersection(some, others).tolist() == sorted(ours & theirs)
        assert difference(some, others).tolist() == sorted(ours - theirs)
        assert union(some, others).dtype == difference(some, others).dtype == some.dtype
