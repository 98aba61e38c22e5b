"""What comes back to the user: their own cells, and labels that say who gave them."""

import csv
import datetime
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.table import Table

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.applying.returning import label_column, match_labels, read_returned
from workbench.engine.applying.workbook_copy import _formatted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.coders import compare_coders, settled
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import save_project
from workbench.engine.workflows.corpus_export import export_corpus

P = Progress()
SPAM, HAM = "claim your free prize now", "sorry, I will be home late"


@pytest.fixture(scope="module")
def model():
    return workbench.train(workbench.read("sample:spam"), templates=["words"])


@pytest.fixture
def predict(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("m.wbmodel")

    def run(*arguments):
        assert dispatch(["predict", "m.wbmodel", *arguments]) == 0
        return capsys.readouterr()

    return run


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def test_a_models_labels_are_never_scored_as_truth(predict):
    write("new.csv", [("text",), *((f"{text} {n}",) for n in range(20) for text in (SPAM, HAM))])
    predict("new.csv", "--out", "x.csv")
    assert {row["label_origin"] for row in rows_of("x.csv")} == {"model"}
    with pytest.raises(workbench.WorkbenchError, match="came from a model"):
        workbench.evaluate(workbench.read("sample:spam"), test=workbench.read("x.csv"))
    corpus = workbench.read("new.csv", labelled=False)
    found = match_labels(corpus, sheet := read_returned("x.csv", corpus, P), label_column(sheet, corpus), P)
    assert (found.new, found.left["model"]) == ({}, 40)


@pytest.mark.parametrize("own", ["label", "category"])
def test_the_sheets_own_labels_stay_a_persons(predict, own):
    # The model says spam of them all, and is right of half.
    write("new.csv", [("text", own), *((f"{SPAM} {n}", ["ham", "spam"][n % 2]) for n in range(40))])
    predict("new.csv", "--out", "x.csv")
    predict("x.csv", "--out", "y.csv")
    for path in ("x.csv", "y.csv"):
        test = workbench.read(path, label_column=own)
        run = workbench.evaluate(workbench.read("sample:spam"), templates=["words"], test=test)
        assert (run.evaluated, run.accuracy, test.fields) == (40, 0.5, {})


def test_several_labels_keep_their_origin_and_may_have_a_column_each(tmp_path):
    texts, labels = (
        ["late and rude", "late again", "rude staff"] * 4,
        [["late", "rude"], ["late"], ["rude"]] * 4,
    )
    model = workbench.train(workbench.Corpus.from_texts(texts, labels), threshold=0)
    found = workbench.apply(
        model, ["late and rude", "late again", ""], out=tmp_path / "x.csv", label_columns=True
    )
    assert found["labels"] == [["late", "rude"], ["late"], None]
    assert [(row["label: late"], row["label: rude"]) for row in rows_of(tmp_path / "x.csv")] == [
        ("1", "1"),
        ("1", "0"),
        ("", ""),
    ]
    assert list(workbench.read(tmp_path / "x.csv", label_column="label").by_origin) == ["model"]


def test_an_empty_text_has_no_label_and_moves_no_share(model, predict):
    texts = [SPAM] * 40 + [HAM] * 60
    plain, found = (
        workbench.apply(model, each, min_confidence=1) for each in (texts, [*texts, *["", " "] * 50])
    )
    assert (found["labels"][-2:], found["confidence"][-1], found["review"][-1]) == ([None, None], None, None)
    assert (found["shares"], found["empty"]) == (plain["shares"], 100)
    assert model.predict([""])[0] in model.classes
    write("new.csv", [("id", "text"), (1, SPAM), (2, "")])
    printed = json.loads(predict("new.csv", "--json", "--explain").out)["predictions"]
    assert [(each["label"], each["label_origin"]) for each in printed] == [("spam", "model"), (None, None)]


def test_a_tagger_writes_the_names_that_it_found(tmp_path):
    corpus = workbench.read("sample:names")
    model, text = workbench.train(corpus), corpus.texts[0]
    workbench.apply(model, [text, "it is"], out=tmp_path / "x.csv")
    first, second = rows_of(tmp_path / "x.csv")
    named = [f"{kind}: {words}" for kind, words in re.findall(r"\[(\S+) (.*?)]", first["tagged"])]
    assert named and (first["label"], second["label"]) == ("; ".join(named), "(none of these)")


@pytest.fixture
def book(predict):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Tickets"
    for row in (
        ["March tickets"],
        [],
        ["zip", "text", "price", "twice"],
        [501, SPAM, 1.1, "=C4*2"],
        [],
        [90210, HAM, 2, "=C6*2"],
    ):
        sheet.append(row)
    for line in (4, 6):
        sheet.cell(line, 1).number_format, sheet.cell(line, 3).number_format = "00000", "0.00"
    sheet.column_dimensions["B"].width = 55
    sheet.add_table(Table(displayName="Tickets", ref="A3:D6"))
    book.create_sheet("Notes")["A1"] = "Keep this"
    book.save("in.xlsx")
    return book


def test_a_workbook_comes_back_as_a_copy_of_itself(predict, book):
    assert "may lose" not in predict("in.xlsx", "--out", "out.xlsx").err
    copy = openpyxl.load_workbook("out.xlsx")
    sheet = copy["Tickets"]
    assert copy["Notes"]["A1"].value == "Keep this" and sheet.column_dimensions["B"].width == 55
    rows = list(sheet.values)
    assert [row[:4] for row in rows] == list(book["Tickets"].values) and sheet["A4"].number_format == "00000"
    assert [row[4] for row in rows] == [None, None, "label", "spam", None, "ham"]
    # Sorting the table in Excel must move our columns too.
    assert (sheet.tables["Tickets"].ref, sheet.tables["Tickets"].column_names) == ("A3:H6", list(rows[2]))
    sheet["E6"] = "spam"
    copy.save("out.xlsx")
    corpus = workbench.read("in.xlsx", labelled=False)
    back = read_returned("out.xlsx", corpus, P)
    found = match_labels(corpus, back, label_column(back, corpus), P)
    assert {corpus.texts[row]: name for row, name in found.new.items()} == {HAM: "spam"}


def test_a_chart_that_may_be_lost_is_named(predict, book):
    (chart := BarChart()).add_data(Reference(book["Tickets"], 3, 4, 3, 6))
    book["Notes"].add_chart(chart)
    book.save("in.xlsx")
    assert "may lose or change these parts of in.xlsx: charts" in predict("in.xlsx", "--out", "out.xlsx").err


def test_a_label_in_a_workbook_is_no_formula(book):
    model = workbench.train(workbench.Corpus.from_texts([SPAM, HAM] * 2, ["=1+1", "b"] * 2))
    workbench.apply(model, workbench.read("in.xlsx", labelled=False), out="out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx")["Tickets"]["E4"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_workbooks_numbers_reach_a_csv_as_they_were_shown(predict, book):
    predict("in.xlsx", "--out", "out.csv")
    assert [(row["zip"], row["price"]) for row in rows_of("out.csv") if row["text"]] == [
        ("00501", "1.10"),
        ("90210", "2.00"),
    ]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (12345678, "00000\\-0000", "01234-5678"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (0.125, "0%", "13%"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (1.5, "General", ""),
        (1.5, "0.00E+00", ""),
        (1.5, "# ?/?", ""),
    ],
)
def test_number_formats(value, code, shown):
    assert _formatted(value, code) == shown


def test_cells_of_a_csv_or_json_lines_reach_a_workbook_as_they_were(predict):
    rows = [(SPAM, "1.10", "12.50", "1850-06-01", "00501"), (HAM, "1.1", "3.00", "2026-01-02", "90210")]
    write("in.csv", [("text", "version", "price", "born", "zip"), *rows])
    predict("in.csv", "--keep-types", "--out", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [row[1:5] for row in sheet.values][1:] == [
        ("1.10", 12.5, "1850-06-01", "00501"),
        ("1.1", 3, datetime.datetime(2026, 1, 2), "90210"),
    ]
    assert sheet["C2"].number_format == "0.00"
    ids = [1234567890123456789, 1234567890123456780]
    Path("in.jsonl").write_text("".join(json.dumps({"id": each, "text": SPAM}) + "\n" for each in ids))
    predict("in.jsonl", "--keep-types", "--out", "out.xlsx")
    assert [row[0] for row in openpyxl.load_workbook("out.xlsx").active.values][1:] == list(map(str, ids))


def test_coders_agree_on_every_text_and_their_export_keeps_both(tmp_path):
    rows = [(f"text n{n} m{n}", "ab"[n % 2], "ab"[n % 2] if n % 5 else "ba"[n % 2]) for n in range(100)]
    write(tmp_path / "in.csv", [("text", "coder 1", "coder 2"), *rows])
    corpus = workbench.read(tmp_path / "in.csv", label_column="coder 1")
    coding = compare_coders(corpus, np.arange(15), ["coder 1", "coder 2"], None, P)
    assert (coding.between.texts, len(coding.disagreements), coding.withheld.tolist()) == (
        100,
        17,
        [0, 5, 10],
    )
    export_corpus(settled(corpus, 20, "b").applied(corpus), tmp_path / "out.csv")
    row = rows_of(tmp_path / "out.csv")[20]
    assert (row["label"], row["coder 1"], row["coder 2"]) == ("b", "a", "b")


def test_edited_held_out_labels_are_disclosed(tmp_path, capsys):
    project = Project.start(workbench.read("sample:spam"))
    split = project.experiment.split(project.recipe, P)
    project.relabel(Relabelling.by_hand(project.corpus, [*split.train[:3], *split.test[:2]], "spam"), "edit")
    save_project(project, tmp_path / "p.wbproject", P)
    assert dispatch(["train", str(tmp_path / "p.wbproject"), "--json"]) == 0
    warned = " ".join(json.loads(capsys.readouterr().out)["warnings"])
    assert "3 labels that this run was scored on" in warned and "2 labels of the test set" in warned
