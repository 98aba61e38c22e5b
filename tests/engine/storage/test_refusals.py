import io
import random
import zipfile

import numpy as np
import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.model.model import load_model
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.writing import archive

LOADERS = {"model": load_model, "project": load_project}
DAMAGED = "damaged or cut short"


@pytest.fixture(params=list(LOADERS))
def path(request, model, started, tmp_path):
    path = tmp_path / f"a.wb{request.param}"
    if request.param == "model":
        model.save(path)
    else:
        save_project(started("sample:plant", ["target-form"], on_epoch=lambda _: None), path, Progress())
    return path


def load(path):
    return LOADERS[path.suffix.removeprefix(".wb")](path, Progress())


def refused(path, words):
    with pytest.raises(WorkbenchError, match=words) as refusal:
        load(path)
    assert str(path) in str(refusal.value)


def first_array(path):
    with zipfile.ZipFile(path) as file:
        return file.namelist()[1]


def test_cut_short_foreign_and_absent_files(path):
    whole = path.read_bytes()
    for content in (b"", whole[:60], whole[: len(whole) // 2], whole[:-1], b"label,text\na,b\n"):
        path.write_bytes(content)
        refused(path, DAMAGED)
    with zipfile.ZipFile(path, "w") as foreign:
        foreign.writestr("notes.txt", "hello")
    refused(path, "not a Workbench")
    path.unlink()
    refused(path, "Check the path")


def test_a_changed_byte_is_noticed(path):
    content = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as file:
        largest = max(file.infolist(), key=lambda member: member.compress_size)
    content[largest.header_offset + largest.compress_size // 2] ^= 1
    path.write_bytes(content)
    refused(path, DAMAGED)


def test_the_other_kind_of_file(path):
    other = ".wbproject" if path.suffix == ".wbmodel" else ".wbmodel"
    refused(path.rename(path.with_suffix(other)), f"it is a {path.suffix[3:]}, not a {other[3:]}")


def test_a_newer_version(path, rewrite):
    rewrite(path, lambda header: header.update(version=99))
    refused(path, "format version 99.*Upgrade Workbench")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_HEADER_BYTES", "MOST_MEMBERS"])
def test_an_oversized_file(path, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 3)
    refused(path, "too large")


def test_nothing_is_saved_that_could_not_be_opened(model, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(WorkbenchError, match="too large to open again"):
        model.save(tmp_path / "a.wbmodel")


def test_an_array_that_claims_more_than_it_holds(path, rewrite):
    np.lib.format.write_array_header_1_0(
        claim := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    rewrite(path, members={first_array(path): claim.getvalue()})
    refused(path, DAMAGED)


def test_opening_runs_no_code(path, rewrite, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(pickled := io.BytesIO(), np.array([Marker()]), allow_pickle=True)
    rewrite(path, members={first_array(path): pickled.getvalue()})
    refused(path, DAMAGED)
    assert not (tmp_path / "ran").exists()


def test_any_wrong_value_in_the_header_is_refused_or_harmless(path, rewrite):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    def spoil(header):
        holder, key = chance.choice(list(places(header)))
        holder[key] = chance.choice([None, -1, 1e99, "", "arrays/1", [], [7], {}, True])

    whole, chance, refusals = path.read_bytes(), random.Random(0), 0
    for _ in range(60):
        path.write_bytes(whole)
        rewrite(path, spoil)
        try:
            load(path)
        except WorkbenchError:
            refusals += 1
    assert refusals > 15
