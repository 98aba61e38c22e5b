import datetime
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pypdfium2
import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.applying.held_out import TOO_OLD, UNMEASURED
from workbench.engine.applying.returning import label_column, match_labels
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import add_documents, relabel
from workbench.engine.corpus.labels import origins

P = Progress()


def texts(topics, count, seed):
    draw = random.Random(seed)
    labels = [topics[row % len(topics)] for row in range(count)]
    words = [
        [f"{draw.choice([name, name, 'any'])}{int(draw.paretovariate(0.6))}" for _ in range(9)]
        for name in labels
    ]
    return workbench.Corpus.from_texts(map(" ".join, words), labels)


@pytest.fixture(scope="module")
def model():
    return workbench.train(texts(["cat", "dog", "owl"], 900, 0), templates=["words"])


@pytest.fixture
def sheet(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.wbmodel")
    book = openpyxl.Workbook()
    book.active.append(["id", "when", "text", "paid", "code", "done"])
    for row, text in enumerate(texts(["cat", "dog"], 90, 1).texts):
        book.active.append(
            [row + 1, datetime.datetime(2026, 1 + row % 3, 2, 9, 30), text, row / 3, "007", row > 5]
        )
    book.save("new.xlsx")
    return list(openpyxl.load_workbook("new.xlsx").active.values)


def test_other_topics_are_flagged_and_few_of_its_own(model):
    own, other = (
        workbench.apply(model, texts(names, 1000, 2).texts)["review"] for names in (["cat", "owl"], ["eel"])
    )
    assert 20 < own.count("unfamiliar") < 90 and other.count("unfamiliar") > 900


def test_what_is_promised_of_the_accepted_holds_on_new_texts():
    def noisy(seed):
        corpus = texts(["cat", "dog"], 1500, seed)
        return replace(corpus, texts=[" ".join(text.split()[:2]) for text in corpus.texts])

    new, model = noisy(1), workbench.train(noisy(0), templates=["words"])
    found = workbench.apply(model, new.texts, min_confidence=0.8)
    right = [
        (label,) == truth
        for label, truth, why in zip(found["labels"], new.labels, found["review"], strict=True)
        if not why
    ]
    low, high = found["accepted"]["interval"]
    assert low - 0.01 < np.mean(right) <= high + 0.01 and len(right) == found["accepted"]["texts"] < 1450


def test_chosen_labels_promise_nothing_but_random_checks_do():
    corpus = texts(["cat", "dog"], 200, 0)
    chosen = replace(corpus, origins=[origins.ONE_BY_ONE] * 200)
    found = workbench.apply(workbench.train(chosen), ["cat1"])
    assert (found["accepted"]["right"], found["shares_corrected"], found["notes"]) == (
        None,
        False,
        [UNMEASURED],
    )
    checked = replace(corpus, origins=[origins.ONE_BY_ONE] * 140 + [origins.CHECK] * 60)
    assert workbench.apply(workbench.train(checked), ["cat1"])["shares_corrected"]


def test_a_model_of_the_first_format_says_what_it_lacks():
    (path, *_) = sorted(Path(__file__).parents[1].glob("storage/**/*.wbmodel"))
    found = workbench.apply(workbench.load_model(path), ["some text"])
    assert (found["review"], found["shares_corrected"], found["notes"][0]) == ([None], False, TOO_OLD)


def test_new_labels_are_scored_with_what_changed(model):
    new = texts(["cat", "dog"], 400, 3)
    new = replace(new, texts=[text.replace("dog", "hound") for text in new.texts])
    found = workbench.apply(model, new)
    assert found["accuracy"] == pytest.approx(
        np.mean([(a,) == b for a, b in zip(model.predict(new), new.labels, strict=True)])
    )
    assert found["earlier_accuracy"] > 0.95 and found["changed_classes"][0]["name"] == "dog"
    assert "hound1" in [each["name"] for each in found["changed_words"]]
    assert "accuracy" not in workbench.apply(model, texts(["eel"], 9, 0))


def test_the_sheet_comes_back_with_its_types(sheet, capsys):
    line = (
        "predict m.wbmodel new.xlsx --keep-types --min-confidence 0.9 --shares-by month --out out.xlsx --json"
    )
    assert dispatch(line.split()) == 0
    back, printed = (
        list(openpyxl.load_workbook("out.xlsx").active.values),
        json.loads(capsys.readouterr().out),
    )
    assert [row[:6] for row in back] == sheet
    assert back[0][6:] == ("label", "confidence", "review", "label_origin", "model_label")
    assert [row[8] for row in back[1:]] == [each["review"] for each in printed["predictions"]]
    assert list(printed["shares_by"]) == ["2026-01", "2026-02", "2026-03"]


def test_the_summary_is_one_page_in_which_text_stays_text(sheet, qapp):
    Path("a&b.csv").write_text(
        "date,text\n" + "".join(f"2026-0{n % 3 + 1}-01,<i>cat1 cat2 cat{n}\n" for n in range(99))
    )
    for name in ("s.html", "s.pdf"):
        assert dispatch(["predict", "m.wbmodel", "a&b.csv", "--summary", name]) == 0
    page, (printed,) = Path("s.html").read_text(encoding="utf-8"), pypdfium2.PdfDocument("s.pdf")
    assert "&lt;i&gt;cat1" in page and "<i>" not in page and page.count("<img") == 2
    assert "<i>cat1" in printed.get_textpage().get_text_range()


def test_only_corrections_come_back_from_a_labelled_sheet(sheet):
    dispatch(["predict", "m.wbmodel", "new.xlsx", "--keep-types", "--out", "out.xlsx"])
    book = openpyxl.load_workbook("out.xlsx")
    book.active["G2"] = "Owl"
    book.save("edited.xlsx")
    corpus, edited = texts(["cat", "dog", "owl"], 900, 0), workbench.read("edited.xlsx", labelled=False)
    found = match_labels(corpus, edited, label_column(edited, corpus), P)
    grown = add_documents(corpus, found.unmatched)
    assert (found.matched_by, found.left["model"], grown.labels[900:]) == ("id and text", 89, [("owl",)])
    assert grown.origin(900) == origins.ONE_BY_ONE
    assert workbench.read("edited.xlsx").learnable.tolist() == [0]


def test_labels_are_matched_by_id_and_counted(tmp_path):
    corpus = workbench.Corpus.from_texts(
        [f"the text of {n}" for n in range(1, 8)], ["a", "a", None, "a", "a", "b", "b"]
    )
    corpus = relabel(corpus, [3], "b")
    rows = [(1, "a"), (2, "b"), (3, "b"), (4, "a"), (6, "a"), (6, "c"), (7, "a"), (9, "a")]
    (path := tmp_path / "s.csv").write_text(
        "id,label,text\n" + "".join(f"{n},{label},the text of {n}\n" for n, label in rows)
    )
    found = match_labels(corpus, workbench.read(path, labelled=False), "label", P)
    assert (found.new, found.changed, found.conflicting) == ({2: "b"}, {1: "b", 6: "a"}, {3: "a", 5: ""})
    assert (len(found.unmatched), found.left) == (1, {"same": 1})
    mended = add_documents(found.relabelling(corpus, overrule=True).applied(corpus), found.unmatched)
    assert "".join(answers[0] for answers in mended.labels) == "abbaabaa" and mended.ids[-1] == "9"


def test_a_label_never_follows_an_id_to_another_text(tmp_path):
    (first := tmp_path / "a.csv").write_text("id,text\n7,red fox\n7,blue jay\n8,grey owl\n9,tan elk\n")
    (back := tmp_path / "b.csv").write_text(
        "id,text,label\n7,blue jay,b\n7,red fox,r\n8,grey owl,g\n9,pink eel,p\n"
    )
    corpus, sheet = (workbench.read(path, labelled=False, roles={"id": "id"}) for path in (first, back))
    found = match_labels(corpus, sheet, "label", P)
    assert (found.new, list(found.unmatched.texts)) == ({0: "r", 1: "b", 2: "g"}, ["pink eel"])
