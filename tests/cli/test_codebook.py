"""Starting from a codebook on the command line."""

import csv
import json

import pytest

from tests.described_texts import DESCRIPTIONS, text, truth, write_codebook, write_sheet
from workbench.cli.dispatch import dispatch
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings.download import fetch_files
from workbench.engine.features.templates.embedding import Embedding


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_codebook(tmp_path / "book.csv")
    write_sheet(tmp_path / "test.csv", 30, labelled=30, start=900)

    def run(line):
        status = dispatch(line.split())
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return run


def write(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.mark.parametrize("header", [["text"], ["text", "label"], ["text", "channel"]])
def test_with_no_labels_there_is_a_model_but_no_score(run, toy_encoder, tmp_path, header):
    cells = {"text": text, "label": lambda _: "", "channel": lambda row: ("mail", "phone")[row % 2]}
    write(tmp_path / "in.csv", header, *([cells[name](row) for name in header] for row in range(90)))
    found = run("train in.csv --codebook book.csv --out m.wbmodel --json")
    assert found["accuracy"] is None and found["recipe"]["learner"] == "codebook"
    assert not [line for line in found["warnings"] if "column" in line or "codebook" in line]
    assert run("predict m.wbmodel test.csv --json")["accuracy"] == 1
    scored = run("train in.csv --codebook book.csv --test test.csv --json")
    assert (scored["accuracy"], scored["evaluated"], scored["warnings"]) == (1, 30, [])
    assert scored["baseline"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("column", ["label", "remark"])
def test_labels_that_the_codebook_names_are_never_doubted(run, toy_encoder, tmp_path, column):
    names = [f"{truth(row)} {letter}" for row, letter in enumerate("abcdefghijklmnopqrstuvwx")]
    write(tmp_path / "names.csv", ["name"], *([name] for name in names))
    rows = ([text(row), names[row].upper() if row < 24 else ""] for row in range(60))
    write(tmp_path / "in.csv", ["text", column], *rows)
    said = run("train in.csv --codebook names.csv --set protocol=none --out m.wbmodel")
    assert "a codebook of 24 classes and all 24 labelled documents" in said
    assert run("train in.csv --codebook names.csv --set protocol=none --json")["warnings"] == []


def test_a_label_that_it_lacks_is_a_further_class_with_a_warning(run, toy_encoder, tmp_path):
    write(tmp_path / "in.csv", ["text", "label"], [text(0), "fees"], [text(1), "parcel"], [text(2), ""])
    assert 'does not name the label "parcel"' in run("train in.csv --codebook book.csv --json")["warnings"][0]


def test_simulate_starts_at_no_labels(run, toy_encoder, tmp_path):
    write_sheet(tmp_path / "in.csv", 90, labelled=90)
    for strategy, labels, expected in (("useful", 7, [0, 5, 7]), ("random", 0, [0])):
        found = run(f"simulate in.csv --codebook book.csv --labels {labels} --strategy {strategy} --json")
        assert [(point["labels"], point["accuracy"]) for point in found["curve"]] == [
            (n, 1) for n in expected
        ]


def test_a_missing_codebook_and_writing_over_one_are_refused(run, toy_encoder):
    assert "There is no file absent.csv" in run("train test.csv --codebook absent.csv")
    assert "book.csv" in run("train test.csv --codebook book.csv --out book.csv")


@pytest.mark.slow
def test_the_summary_prints_the_codebook_and_claims_no_accuracy(run, toy_encoder, tmp_path, qapp):
    write_sheet(tmp_path / "in.csv", 90)
    run("train in.csv --codebook book.csv --out m.wbmodel")
    run("predict m.wbmodel in.csv --summary summary.html")
    page = (tmp_path / "summary.html").read_text(encoding="utf-8")
    assert all(each in page for each in DESCRIPTIONS.values())
    assert "have not been checked" in page and "were right" not in page


@pytest.mark.slow
def test_the_real_encoder_knows_words_that_the_codebook_lacks(run, tmp_path):
    pytest.importorskip("onnxruntime")
    try:
        fetch_files(Embedding().model, Progress())
    except WorkbenchError as error:
        pytest.skip(str(error))
    write(tmp_path / "book.csv", ["name", "description"], ["a", "the weather"], ["b", "cooking and meals"])
    write(tmp_path / "in.csv", ["text", "label"], ["It will rain all day", "a"], ["Fry two onions", "b"])
    assert run("train sample:tickets --codebook book.csv --test in.csv --json")["accuracy"] == 1
