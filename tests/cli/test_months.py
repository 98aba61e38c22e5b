"""`predict` with earlier files and random checks, and its report."""

import csv
import json
from collections import Counter
from pathlib import Path

import docx
import openpyxl
import pypdfium2
import pytest
from selectolax.lexbor import LexborHTMLParser

import workbench
from tests.months import USUAL, messages, write_month
from workbench.cli.dispatch import dispatch
from workbench.engine.corpus.labels.classes import NONE

NEW = USUAL | {"passport": 55}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("months")
    write_month(made / "april.csv", 4, {name: 2 * count for name, count in USUAL.items()}, labelled=True)
    write_month(made / "may.csv", 5, USUAL)
    workbench.train(workbench.read(made / "april.csv"), templates=["words"]).save(made / "m.wbmodel")
    return made


@pytest.fixture
def predict(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*flags, earlier=("april.csv", "may.csv"), status=0):
        before = [each for name in earlier for each in ("--earlier", str(folder / name))]
        capsys.readouterr()
        assert dispatch(["predict", str(folder / "m.wbmodel"), "june.csv", *before, *flags]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in flags and not status else printed.out + printed.err

    return run


def test_a_new_topic_raises_the_alarm_and_no_old_figure_is_quoted(predict, qapp):
    truth = write_month(Path("june.csv"), 6, NEW)
    found = predict("--json", "--summary", "r.html")
    (topic,) = found["new_topics"]
    kinds = Counter(truth[name] for name in topic["ids"])
    assert "passport" in topic["words"] and kinds["passport"] >= 50 and len(topic["ids"]) <= 60
    assert {each["review"] for each in found["predictions"] if each["id"] in topic["ids"]} == {"unfamiliar"}
    assert not found["shares_corrected"] and found["accepted"]["right"] is None
    assert {tuple(each["interval"]) for each in found["shares"].values()} == {(0, 1)}
    page = Path("r.html").read_text(encoding="utf-8")
    assert "Do not rely on the shares yet" in page and "were right" not in page and "Likely range" not in page


def test_another_mix_of_known_classes_is_a_change_and_no_new_topic(predict):
    write_month(Path("june.csv"), 6, {"fraud": 130, "fees": 100, "cards": 70})
    found = predict("--json")
    assert found["new_topics"] == [] and found["shares_corrected"]
    assert (found["changes"]["before"], found["changes"]["classes"]["fraud"]["verdict"]) == (
        "May 2026",
        "clear",
    )
    assert "new_topics" not in predict("--json", earlier=())


def test_many_copies_of_one_text_are_no_topic(folder):
    model, earlier = workbench.load_model(folder / "m.wbmodel"), workbench.read(folder / "april.csv").texts
    copies = [
        f"Your parcel number {n} is waiting at the depot, so collect it before Friday" for n in range(60)
    ]
    texts = [text for _, text in messages(USUAL, 9)]
    assert workbench.apply(model, texts + copies, earlier=earlier)["new_topics"] == []
    assert "needs at least 50" in workbench.apply(model, texts, earlier=earlier[:20])["warnings"][0]


def test_a_topic_is_found_in_a_file_much_larger_than_the_earlier_ones(folder):
    rows = messages({name: 8 * count for name, count in NEW.items()}, 3)
    earlier = [text for _, text in messages(USUAL, 4)]
    found = workbench.apply(
        workbench.load_model(folder / "m.wbmodel"), [text for _, text in rows], earlier=earlier
    )
    kinds = Counter(rows[int(name) - 1][0] for name in found["new_topics"][0]["ids"])
    assert kinds["passport"] > 400 and kinds.total() < 470


@pytest.mark.parametrize("earlier", [(), ("april.csv",)])
def test_the_files_own_checks_correct_its_shares(predict, earlier):
    write_month(Path("june.csv"), 6, NEW, checks=120)
    found = predict("--json", "--margin", "0.02", earlier=earlier)
    assert (
        found["shares_corrected"] and found["checks"]["texts"] == 120 and found["checks"]["more_needed"] > 0
    )
    # The model has no class for 15% of the texts, and that must show in its score.
    assert found["checks"]["right"] < 0.85
    for name, count in (USUAL | {NONE: 55}).items():
        low, high = found["shares"][name]["interval"]
        # One draw may miss a 95% interval. How often that happens is tested in test_checked_shares.py.
        assert abs(found["shares"][name]["estimate"] - count / 355) < 0.75 * (high - low) < 0.12


@pytest.mark.parametrize("copy", ["model_label", "language_model_label"])
def test_checks_correct_a_language_models_labels_too(predict, copy):
    # Its labels are right but for one class, while the texts tell our own model nothing.
    truth = [topic for topic, _ in messages({"fraud": 300, "fees": 400, "cards": 300}, 0)]
    said = ["fees" if topic == "fraud" and at % 5 == 0 else topic for at, topic in enumerate(truth)]
    with open("june.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label", "label_origin", copy])
        for at, (topic, label) in enumerate(zip(truth, said, strict=True)):
            own = [topic, "random check"] if at < 200 else [label, "language model"]
            writer.writerow([f"please help {at}", *own, label])
    shares = predict("--json", earlier=())["shares"]
    (low, high), cards = shares["fraud"]["interval"], shares["cards"]["interval"]
    assert low < 0.3 < high and cards[0] <= 0.3 <= cards[1] < cards[0] + 0.04


def test_rows_that_came_before_are_labelled_but_not_counted(predict, folder):
    write_month(Path("new.csv"), 6, {"fraud": 100})
    Path("june.csv").write_text(
        (folder / "may.csv").read_text() + Path("new.csv").read_text().partition("\n")[2]
    )
    found = predict("--json")
    assert (found["seen_before"], len(found["predictions"])) == (300, 400)
    assert found["shares"]["fraud"]["estimate"] > 0.8


def test_shares_by_two_columns_and_refusals(predict):
    write_month(Path("june.csv"), 6, USUAL)
    by = ["--shares-by", "month", "--shares-by", "channel"]
    assert list(predict("--json", *by)["shares_by"]) == ["2026-06 / app", "2026-06 / web"]
    assert "--shares-by takes one column or two" in predict(*by, "--shares-by", "id", status=2)
    assert "--margin takes" in predict("--margin", "3", status=2)
    assert "absent.csv" in predict(earlier=("absent.csv",), status=2)
    write_month(Path("old.csv"), 3, USUAL)
    assert "also an input" in predict("--earlier", "old.csv", "--out", "old.csv", status=2)


def text_in(path):
    if path.suffix == ".docx":
        document = docx.Document(str(path))
        cells = (cell.text for table in document.tables for row in table.rows for cell in row.cells)
        return " ".join([*(each.text for each in document.paragraphs), *cells])
    if path.suffix == ".pdf":
        return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return LexborHTMLParser(path.read_text(encoding="utf-8")).body.text(separator=" ")


@pytest.mark.parametrize("suffix", [".docx", ".pdf", ".html"])
def test_the_report_leads_with_the_change_and_is_whole(predict, qapp, suffix):
    write_month(Path("june.csv"), 6, {"fraud": 120, "fees": 100, "cards": 80, "passport": 55}, checks=150)
    title = "Complaints <b>&\x07 more"
    predict("--summary", f"r{suffix}", "--title", title, "--shares-by", "month", "--shares-by", "channel")
    text = " ".join(text_in(Path(f"r{suffix}")).split())
    wanted = [
        "Complaints <b>&",
        "1 June 2026 to 28 June 2026",
        "seem to be on a new topic: passport",
        "“fraud” rose from",
    ]
    wanted += [
        "Shares by month and channel",
        "typical texts",
        "labelled 150 of these",
        "PPI++",
        "used Workbench",
    ]
    places = [text.index(each) for each in wanted]
    assert places == sorted(places) and places[3] < 400 and "May 2026 web 150" in text


def test_a_long_pdf_loses_no_page(tmp_path, qapp):
    rows = messages({f"topic{letter}": 12 for letter in "abcdefghijklmnopqrstuvwxyz"}, 0)
    workbench.train(
        workbench.Corpus.from_texts(*list(zip(*rows, strict=True))[::-1]), templates=["words"]
    ).save(tmp_path / "m")
    (tmp_path / "new.csv").write_text("text\n" + "\n".join(text for _, text in rows))
    assert (
        dispatch(
            [
                "predict",
                *(str(tmp_path / each) for each in ("m", "new.csv")),
                "--summary",
                str(tmp_path / "r.pdf"),
            ]
        )
        == 0
    )
    # pdfium takes a page of short lines for vertical writing, and breaks it after each letter.
    text = "".join(text_in(tmp_path / "r.pdf").split())
    assert all(f"{name}:12texts" in text for name, _ in rows) and "Workbench" in text[-200:]


def test_the_workbook_has_the_same_numbers_and_no_formula(predict, qapp):
    write_month(Path("june.csv"), 6, NEW, checks=120)
    shares = predict("--json", "--summary", "r.xlsx", "--title", "=1+1", "--shares-by", "channel")["shares"]
    book = openpyxl.load_workbook("r.xlsx")
    assert book.sheetnames == [
        "Summary",
        "Shares",
        "Changes",
        "Trend",
        "Breakdown 1",
        "New topics",
        "Classes",
    ]
    assert (book["Summary"]["A1"].value, book["Summary"]["A1"].data_type) == ("=1+1", "s")
    for name, texts, *percents, _, _ in list(book["Shares"].values)[1:]:
        wanted = [100 * each for each in (shares[name]["estimate"], *shares[name]["interval"])]
        assert texts == shares[name]["texts"] and percents == pytest.approx(wanted, abs=0.051)
