"""Shortcuts through numba's internals give what the plain path gives, and only tested releases take them."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse

from workbench.engine.jit import kernels, sparse_rows

TRAIN = """
import sys
import numba
import numpy as np
import workbench
from workbench.engine.jit import kernels

if sys.argv[2] == "plain":
    for releases in kernels.TESTED_ON.values():
        releases.clear()
corpus = workbench.read("sample:topics")
np.save(sys.argv[1], workbench.train(corpus, "svm", ["words"]).scores(list(corpus.texts)))
for module, shortcut in (("simd", "simd"), ("cache", "checked-cache")):
    assert (f"workbench.engine.jit.{module}" in sys.modules) == (shortcut in kernels.shortcuts())
"""


@pytest.fixture(scope="module", params=["in use", "plain"])
def steps(request):
    numba = kernels.numba_module()
    from workbench.engine.jit import plain

    if request.param == "plain":
        return plain
    score_row, update_row = sparse_rows.score_row._build(), sparse_rows.update_row._build()
    return SimpleNamespace(
        score_row=numba.njit(lambda X, row, table, scores: score_row(X, row, table, scores)),
        update_row=numba.njit(lambda X, row, table, step, bias: update_row(X, row, table, step, bias)),
    )


# One column, each size of band, and more than one band.
@pytest.mark.parametrize("columns", [1, 3, 16, 20, 32, 33, 77])
def test_rows_are_scored_and_updated_as_numpy_does(steps, columns):
    random = np.random.default_rng(columns)
    dense = (random.normal(size=(6, 50)) * (random.random((6, 50)) < 0.6)).astype(np.float32)
    dense[2] = 0
    X = sparse_rows.sparse(scipy.sparse.csr_matrix(dense))
    table = sparse_rows.new_table(50, columns)
    table[:] = random.normal(size=table.shape)
    for row, x in enumerate(dense):
        scores, step = random.normal(size=(2, table.shape[1])).astype(np.float32)
        steps.score_row(X, row, table, scores)
        assert scores == pytest.approx(np.append(x, 1) @ table, abs=1e-4)
        wanted = table + np.outer(np.append(x, 0.5), step)
        steps.update_row(X, row, table, step, 0.5)
        assert table == pytest.approx(wanted, abs=1e-5)


@pytest.mark.slow
def test_the_plain_path_trains_the_same_model(tmp_path):
    def scores(path):
        command = [sys.executable, "-c", TRAIN, tmp_path / "scores.npy", path]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return np.load(tmp_path / "scores.npy")

    # The first fills the cache if need be, so that the second loads from it.
    first, cached = scores("in use"), scores("in use")
    assert np.array_equal(first, cached)
    assert scores("plain") == pytest.approx(cached, abs=1e-5)


def test_an_untested_release_takes_the_plain_path_and_its_own_cache(monkeypatch):
    numba = kernels.numba_module()
    monkeypatch.setattr(numba, "version_info", SimpleNamespace(short=(0, 68)))
    folder = kernels.cache_folder()
    assert kernels.shortcuts() == list(kernels.TESTED_ON)
    monkeypatch.setattr(numba, "version_info", SimpleNamespace(short=(9, 9)))
    assert kernels.shortcuts() == []
    assert kernels.cache_folder() != folder
