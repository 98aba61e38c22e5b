"""Each `start` stands for a new process: it runs a kernel's file afresh, with the same cache."""

import errno
import os
import runpy

import pytest

from workbench.engine.jit import kernels
from workbench.engine.workflows import warm_up

SOURCE = """
from workbench.engine.jit.kernels import kernel

@kernel
def scaled(x):
    return x * 2 + IMPORTED
"""
checked_cache = pytest.mark.skipif(
    "checked-cache" not in kernels.shortcuts(), reason="the checked cache is off with this release of numba"
)


@pytest.fixture(params=["in use", "plain"])
def either_cache(request, monkeypatch):
    if request.param == "plain":
        monkeypatch.setitem(kernels.TESTED_ON, "checked-cache", set())


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels.numba_module().config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "module.py").write_text(SOURCE, encoding="utf-8")
    return tmp_path / "module.py"


def start(source, x=10, imported=0):
    """The result, and whether it came from the cache."""
    kernels._source_checksum.cache_clear()
    scaled = runpy.run_path(str(source), {"IMPORTED": imported}, __name__)["scaled"]
    return scaled(x), bool(scaled._ready.stats.cache_hits)


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def with_hole(data):
    at = len(data) // 8
    return data[:at] + bytes(512) + data[at + 512 :]


def test_a_kernel_is_compiled_once_and_again_after_an_edit(source, either_cache):
    assert [start(source), start(source)] == [(20, False), (20, True)]
    source.write_text(SOURCE.replace("2", "30"), encoding="utf-8")
    assert start(source) == (300, False)


@checked_cache
@pytest.mark.parametrize("suffix", ["nbc", "nbi"])
@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data)), with_hole]
)
def test_a_damaged_cache_mends_itself(source, suffix, damage):
    start(source)
    (path,) = source.parent.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [start(source), start(source)] == [(20, False), (20, True)]


@checked_cache
def test_an_edit_that_keeps_the_size_and_the_date_is_compiled(source):
    start(source)
    before = source.stat()
    source.write_text(SOURCE.replace("2", "3"), encoding="utf-8")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert start(source) == (30, False)


@checked_cache
def test_a_constant_from_another_file_is_not_kept(source):
    assert [start(source), start(source, imported=1)] == [(20, False), (21, False)]


@checked_cache
def test_a_disk_that_fills_between_the_index_and_the_code_leaves_no_stale_code(source, monkeypatch):
    start(source)
    source.write_text(SOURCE.replace("2", "3"), encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr("workbench.engine.jit.cache._CheckedFiles._save_data", full_disk)
        assert start(source) == (30, False)
    assert [start(source), start(source)] == [(30, False), (30, True)]


@checked_cache
def test_an_index_that_points_to_another_signature_is_a_miss(source):
    start(source), start(source, 0.25)
    first, second = sorted(source.parent.rglob("*.nbc"))
    second.write_bytes(first.read_bytes())
    assert start(source, 0.25) == (0.5, False)


def test_kernels_run_when_no_folder_can_be_written(source, either_cache, monkeypatch):
    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", full_disk)
    assert start(source) == (20, False)


def test_the_window_compiles_in_the_background_again_after_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    code = kernels.cache_folder() / "kernel.1.nbc"
    code.parent.mkdir(parents=True)
    code.write_bytes(b"code")
    warm_up._record("stage")
    assert warm_up._is_compiled("stage")
    code.write_bytes(b"co")
    assert not warm_up._is_compiled("stage")
