"""`predict --out-dir`: one output for each file, shares over all, and going on after a crash."""

import csv
import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

import workbench
from tests.corpus_kinds import text, topic
from workbench.cli.dispatch import dispatch
from workbench.engine.applying.combined_shares import combined
from workbench.engine.applying.shares import Shares
from workbench.engine.base.errors import Cancelled
from workbench.engine.workflows import many_files
from workbench.engine.writing.inputs import forget_inputs

HEADER = ("id", "text", "date")


def rows(start, count):
    return [(f"N{n}", text(n, 3), f"2026-0{1 + n % 2}-05") for n in range(start, start + count)]


def write_csv(path, body, header=HEADER):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *body])


def write_part(path, body):
    columns = {name: Array([row[at] for row in body], DataType.string()) for at, name in enumerate(HEADER)}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_parquet(Table.from_pydict(columns), str(path))


def train(learner):
    corpus = workbench.Corpus.from_texts([text(n, 3) for n in range(300)], [topic(n, 3) for n in range(300)])
    workbench.train(corpus, learner, "words").save("m.wbmodel")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train("naive-bayes")
    Path("in").mkdir()
    for at, name in enumerate("abc"):
        write_csv(f"in/{name}.csv", rows(1000 + 100 * at, 60 + 10 * at))


@pytest.fixture
def predict(capsys):
    def run(*arguments, status=0):
        forget_inputs()
        assert dispatch(["predict", "m.wbmodel", *arguments, "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def reused(result):
    return [each["reused"] for each in result["files"]]


def test_each_output_is_that_of_its_file_alone_and_the_totals_are_those_of_all_the_rows(predict):
    flags = ("--min-confidence", "0.9", "--shares-by", "month")
    header = (*HEADER, "label")
    labelled = [(*row, topic(int(row[0][1:]), 3)) for row in rows(1000, 200)]
    for at, name in enumerate("abc"):
        write_csv(f"in/{name}.csv", labelled[70 * at : 70 * at + 70], header)
    done = predict("in", "--out-dir", "out", *flags)
    for name, each in zip("abc", done["files"], strict=True):
        alone = predict(f"in/{name}.csv", "--out", "alone.csv", *flags)
        assert Path(f"out/{name}.csv").read_bytes() == Path("alone.csv").read_bytes()
        assert each["shares"] == alone["shares"]
    write_csv("all.csv", labelled, header)
    together = predict("all.csv", *flags)
    del together["predictions"]
    assert {key: done[key] for key in together} == together and "accuracy" in together
    assert done["texts"] == 200


def test_parquet_in_parts_keeps_its_folders_and_skips_what_is_no_part(predict):
    write_part("table/year=2025/part-0.parquet", rows(0, 40))
    write_part("table/year=2026/part-0.parquet", rows(40, 50))
    write_part("table/year=2026/part-1.parquet", [])
    for name in ("_SUCCESS", ".part-0.parquet.crc", "README.md"):
        Path("table", name).write_text("x")
    for _ in range(2):
        done = predict("table", "--out-dir", "table/out", "--out-format", "jsonl")
        assert [Path(each["out"]).as_posix() for each in done["files"]] == [
            "table/out/year=2025/part-0.jsonl",
            "table/out/year=2026/part-0.jsonl",
        ]
    assert done["warnings"] == ["Skipped 1 file with no rows: year=2026/part-1.parquet."]
    write_csv("all.csv", rows(0, 90))
    together = predict("all.csv")
    assert done["shares"] == together["shares"] and done["shares_corrected"]
    lines = [line for each in done["files"] for line in Path(each["out"]).read_text().splitlines()]
    assert [json.loads(line)["label"] for line in lines] == [
        each["label"] for each in together["predictions"]
    ]


def test_files_of_one_name_get_outputs_of_their_own(predict):
    Path("in/a.csv.gz").write_bytes(gzip.compress(Path("in/b.csv").read_bytes()))
    write_part("in/a.parquet", rows(0, 5))
    done = predict("in", "--out-dir", "out")
    assert [Path(each["out"]).name for each in done["files"]][:3] == [
        "a.csv.csv",
        "a.csv.gz.csv",
        "a.parquet.csv",
    ]


def test_a_job_that_stopped_goes_on_where_it_was(predict, monkeypatch):
    whole, real, labelled = predict("in", "--out-dir", "whole"), many_files.label_file, []

    def stopping(model, source, *rest):
        outcome = real(model, source, *rest)
        labelled.append(source.name)
        if len(labelled) == 2:
            raise Cancelled
        return outcome

    monkeypatch.setattr(many_files, "label_file", stopping)
    predict("in", "--out-dir", "out", status=130)
    assert [each.name for each in Path("out").rglob("*.csv")] == ["a.csv"]
    done = predict("in", "--out-dir", "out")
    assert labelled == ["a.csv", "b.csv", "b.csv", "c.csv"] and reused(done) == [True, False, False]
    assert done | {"files": []} == whole | {"files": []}
    assert all(
        Path("out", each.name).read_bytes() == each.read_bytes() for each in Path("whole").glob("*.csv")
    )


def test_a_file_is_done_again_when_anything_that_it_depends_on_has_changed(predict):
    def again(*flags):
        return reused(predict("in", "--out-dir", "out", *flags))

    assert (again(), again()) == ([False] * 3, [True] * 3)
    # The same size and the same time, so that only the content tells.
    shutil.copy2("in/a.csv", "before.csv")
    Path("in/a.csv").write_bytes(Path("in/a.csv").read_bytes().replace(b"soup", b"goal"))
    shutil.copystat("before.csv", "in/a.csv")
    Path("out/b.csv").write_bytes(Path("out/b.csv").read_bytes()[:-40])
    assert again() == [False, False, True]
    Path("out/c.csv").unlink()
    assert again() == [True, True, False]
    for record in Path("out/.workbench").iterdir():
        record.write_bytes(record.read_bytes()[:100])
    assert again() == [False] * 3
    for flags in (
        ["--explain"],
        ["--min-confidence", "0.5"],
        ["--min-confidence", "0.6"],
        ["--text-column", "id"],
        [],
    ):
        assert again(*flags) == [False] * 3
    train("maxent")
    assert (again(), again()) == ([False] * 3, [True] * 3)


def test_an_output_that_the_user_has_edited_is_never_lost(predict):
    predict("in", "--out-dir", "out")
    Path("out/a.csv").write_text("my corrections")
    assert "renamed to a.csv.1.bak." in predict("in", "--out-dir", "out", "--explain")["warnings"][0]
    assert [each.read_text() for each in Path("out").glob("*.bak")] == ["my corrections"]


def test_random_checks_correct_only_their_own_file(predict):
    """The checks of one file find that all its texts are about food, whatever the model says."""
    checked = [
        (*row, *(("food", "random check") if at < 40 else ("", ""))) for at, row in enumerate(rows(0, 100))
    ]
    write_csv("in/a.csv", checked, (*HEADER, "label", "label_origin"))
    done, rest = predict("in", "--out-dir", "out"), predict("in/b.csv", "in/c.csv", "--out-dir", "rest")
    own = predict("in/a.csv")["shares"]["food"]["estimate"]
    assert own > 0.85 and rest["shares"]["food"]["estimate"] < 0.45
    expected = (100 * own + 150 * rest["shares"]["food"]["estimate"]) / 250
    assert done["shares"]["food"]["estimate"] == pytest.approx(expected)
    assert done["accepted"]["right"] > 0.7


def test_the_errors_of_two_files_add_in_squares():
    def part(classes, estimate, reach):
        estimate = np.array(estimate)
        return Shares(100, estimate, estimate, estimate - reach, estimate + reach, True, classes=classes)

    both = combined([part(("a", "b"), [0.2, 0.8], 0.06), part(("b", "a"), [0.4, 0.6], 0.08)])
    assert np.allclose([both.low, both.estimate, both.high], [[0.35, 0.55], [0.4, 0.6], [0.45, 0.65]])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in --out-dir in", "cannot go in in itself"),
        ("in/a.csv in/b.csv --out-dir in", "also an input"),
        ("in --out-dir m.wbmodel", "is a file"),
        ("in --out-dir out --out all.csv", "cannot be used with --out"),
        ("in --out-format csv", "works only with --out-dir"),
        ("in --out-dir out --out-format doc", "takes one of csv"),
        ("nowhere --out-dir out", "no such file or folder"),
        ("sample:spam --out-dir out", "in place of --out-dir"),
        ("in --out-dir out --shares-by town", 'a.csv has no column "town"'),
        ("in --out-dir out --min-confidence 7", "from 0 to 1"),
    ],
)
def test_a_mistake_gets_one_message_and_harms_no_input(predict, arguments, words):
    before = Path("in/a.csv").read_bytes()
    assert words in predict(*arguments.split(), status=2)
    assert Path("in/a.csv").read_bytes() == before


def test_python_gives_what_the_command_prints(predict):
    printed = predict("in", "--out-dir", "out", "--keep-types", "--text-column", "text")
    done = workbench.apply_files(workbench.load_model("m.wbmodel"), "in", out_dir="out", text_column="text")
    assert reused(done) == [True] * 3 and done | {"files": []} == printed | {"files": []}
    with pytest.raises(workbench.WorkbenchError, match="no reading option named column"):
        workbench.apply_files(workbench.load_model("m.wbmodel"), "in", out_dir="out", column="text")
