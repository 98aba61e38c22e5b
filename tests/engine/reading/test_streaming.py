"""Packed files in batches. Each is checked against reading the same file whole."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import zipfile

import pytest
from arro3.core import Array, DataType, Field, Table, struct_array
from arro3.io import write_parquet

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import unique
from workbench.engine.reading import limits, streaming
from workbench.engine.reading.read import read_corpus, stream_corpus
from workbench.engine.reading.seen_ids import SeenIds

ROWS = [
    (f"N{n % 90}", f"Text {n}, about the café on the corner", f"2026-0{1 + n % 3}-05") for n in range(100)
]
NAMES = ("id", "text", "date")


def as_csv(rows=ROWS):
    file = io.StringIO()
    csv.writer(file).writerows([NAMES, *rows])
    return file.getvalue().encode()


def zipped(name):
    def pack(content):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)
        return file.getvalue()

    return pack


def parquet(path, rows=ROWS, **more):
    columns = {name: Array(list(cells), DataType.string()) for name, *cells in zip(NAMES, *rows, strict=True)}
    write_parquet(Table.from_pydict(columns | more), str(path), max_row_group_size=40)
    return path


def same_as_whole(path, batches):
    parts, whole = list(stream_corpus(path, batch=30, packed=True)), read_corpus([path], labelled=False)
    assert len(parts) == batches
    for name in ("texts", "ids", "labels"):
        assert [each for part in parts for each in getattr(part, name)] == list(getattr(whole, name))
    assert {
        name: [cell for part in parts for cell in part.columns[name]] for name in parts[0].columns
    } == whole.columns
    assert (parts[0].name, parts[0].format) == (whole.name, whole.format)
    return whole


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [(".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress), (".zip", zipped("new.csv"))],
)
def test_a_compressed_table(tmp_path, suffix, pack):
    (path := tmp_path / f"new.csv{suffix}").write_bytes(pack(as_csv()))
    assert same_as_whole(path, 4).ids[-1] == "N9#2"


def test_compressed_json_lines_and_plain_lines(tmp_path, monkeypatch):
    lines = "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in ROWS)
    (path := tmp_path / "new.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    same_as_whole(path, 4)
    plain = (
        "text\n" + "".join(f"The {row[1]}\n" + "\n" * (n == 29) for n, row in enumerate(ROWS)) + "\n\n"
    ).encode()
    (path := tmp_path / "new.txt.gz").write_bytes(gzip.compress(plain))
    assert len(same_as_whole(path, 4)) == 101
    monkeypatch.setattr(streaming, "LINES_READ_WHOLE_BYTES", 100)
    (path := tmp_path / "new.txt").write_bytes(plain)
    same_as_whole(path, 4)


def test_parquet_with_a_nested_column_that_is_filled_only_late(tmp_path):
    same_as_whole(parquet(tmp_path / "plain.parquet"), 4)
    town = Array(["Oslo"] * 100, DataType.string())
    empty = Array([n < 70 for n in range(100)], DataType.bool())
    nested = struct_array([town], fields=[Field("town", DataType.string())], mask=empty)
    assert (
        same_as_whole(parquet(tmp_path / "nested.parquet", place=nested), 4).columns["place.town"][-1]
        == "Oslo"
    )


@pytest.mark.parametrize("name", ["new.csv.gz", "new.parquet"])
def test_the_limits_on_unpacking_hold_only_for_what_is_kept(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    path = tmp_path / name
    parquet(path) if name.endswith("parquet") else path.write_bytes(gzip.compress(as_csv()))
    assert sum(map(len, stream_corpus(path, batch=30, packed=True))) == 100
    with pytest.raises(WorkbenchError, match="unpacks to more than"):
        list(stream_corpus(path, batch=30))


def test_a_file_that_is_cut_short_is_named_and_progress_follows_the_packed_bytes(tmp_path):
    draw = random.Random(0)
    packed = gzip.compress(as_csv([(n, f"The text {draw.random()} café", "") for n in range(90_000)]))
    (path := tmp_path / "new.csv.gz").write_bytes(packed)
    shares = []
    list(stream_corpus(path, progress=Progress(lambda _, share: shares.append(share)), packed=True))
    shares = [share for share in shares if share]
    assert shares == sorted(shares) and 0.3 < shares[len(shares) // 2] < 0.7
    path.write_bytes(packed[:-5000])
    with pytest.raises(WorkbenchError, match=r"new\.csv\.gz: it is damaged or cut short"):
        list(stream_corpus(path, packed=True))
    (path := parquet(tmp_path / "new.parquet")).write_bytes(path.read_bytes()[:-20])
    with pytest.raises(WorkbenchError, match=r"new\.parquet: it is damaged"):
        list(stream_corpus(path, packed=True))


def test_ids_on_disk_are_made_unique_as_those_in_memory_are():
    draw, on_disk, in_memory = random.Random(1), SeenIds(), {}
    for _ in range(200):
        names = [f"{draw.randrange(400)}{draw.choice(['', '', '#2'])}" for _ in range(3)]
        assert list(on_disk.made_unique(names)) == unique(names, in_memory)
    assert dict(on_disk) == in_memory and max(in_memory.values()) > 2
    on_disk.close()
