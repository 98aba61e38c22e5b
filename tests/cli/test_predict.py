import csv
import json
from pathlib import Path

import openpyxl
import pytest

import workbench
from workbench.cli import predict
from workbench.cli.dispatch import dispatch
from workbench.engine.workflows import predict as labelling

TEXTS = ["win cash now", "lunch at noon", "=cash prize win", "see you at café", "win a prize", "noon it is"]


def write_csv(path, header, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(labelling, "BATCH", 25)
    made = workbench.train(
        workbench.Corpus.from_texts(TEXTS * 2, ["spam", "ham"] * 6), "maxent", "words", C=9
    )
    made.save("m.wbmodel")
    write_csv("new.csv", ["when", "text", "Label"], [[f"day {n}", TEXTS[n % 6], ""] for n in range(60)])
    return made


def run(*arguments):
    return dispatch(["predict", "m.wbmodel", *arguments])


def test_columns_and_order_are_kept_across_batches(model):
    assert run("new.csv", "--out", "out.csv") == 0
    header, *rows = read_csv("out.csv")
    assert header == ["when", "text", "Label", "predicted_label", "confidence", "label_origin", "model_label"]
    assert [row[0] for row in rows] == [f"day {n}" for n in range(60)]
    assert [row[1] for row in rows[2:4]] == ["'=cash prize win", "see you at café"]
    assert [row[3] for row in rows] == ["spam", "ham"] * 30
    assert [float(row[4]) for row in rows] == pytest.approx(
        model.predict_proba(TEXTS * 10).max(axis=1), abs=1e-6
    )


def test_the_text_is_in_the_column_that_was_learnt_from():
    rows = [[("spam", "ham")[n % 2], TEXTS[n % 6], f"{TEXTS[(n + 1) % 6]} and so on"] for n in range(12)]
    write_csv("old.csv", ["kind", "title", "text"], rows)
    write_csv("new.csv", ["text", "title"], [row[:0:-1] for row in rows])
    workbench.train(
        workbench.read("old.csv", text_column="title", label_column="kind"), "maxent", "words"
    ).save("m.wbmodel")
    for flags, first in (((), "spam"), (("--text-column", "text"), "ham")):
        assert run("new.csv", "--out", "out.csv", *flags) == 0
        assert read_csv("out.csv")[1][2] == first


def test_predicting_a_prediction_clobbers_nothing():
    assert run("new.csv", "--out", "once.csv") == run("once.csv", "--out", "twice.csv", "--explain") == 0
    header, first, *_ = read_csv("twice.csv")
    assert header[3:] == [
        "predicted_label",
        "confidence",
        "label_origin",
        "model_label",
        "predicted_label_2",
        "predicted_confidence",
        "explanation",
        "predicted_label_origin",
        "predicted_model_label",
    ]
    assert first[-3].startswith("word:win +")


def test_json_and_a_workbook_at_once(model, capsys):
    assert run("new.csv", "--json", "--explain", "--out", "out.xlsx") == 0
    found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["predictions"]
    assert [entry["id"] for entry in found] == [str(n) for n in range(1, 61)]
    for entry, scores in zip(found, model.scores(TEXTS * 10), strict=True):
        assert list(entry["scores"].values()) == scores.tolist()
        assert entry["bias"] + sum(entry["contributions"].values()) == pytest.approx(max(scores))
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)
    assert (len(rows), rows[3][1], rows[3][3]) == (61, "=cash prize win", "spam")


@pytest.mark.filterwarnings("ignore:With alpha = 0")
def test_an_infinite_score_is_null(capsys):
    corpus = workbench.Corpus.from_texts(TEXTS * 2, ["spam", "ham"] * 6)
    workbench.train(corpus, "naive-bayes", "words", alpha=0).save("m.wbmodel")
    assert run("new.csv", "--json") == 0
    first = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["predictions"][0]
    assert (first["label"], first["scores"]["ham"]) == ("spam", None)


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_batch_is_printed_before_the_next_is_read(monkeypatch, capsys, flags):
    printed, stream = [], labelling.stream_corpus

    def watched(*arguments, **options):
        for batch in stream(*arguments, **options):
            yield batch
            printed.append(len(capsys.readouterr().out))

    monkeypatch.setattr(labelling, "stream_corpus", watched)
    assert run("new.csv", *flags) == 0
    assert len(printed) == 3
    assert min(printed) > 0


def test_json_lines_and_plain_lines(tmp_path, capsys):
    (tmp_path / "a.jsonl").write_text(
        "".join(json.dumps({"text": text, "by": "me"}) + "\n" for text in TEXTS)
    )
    (tmp_path / "a.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    assert run("a.jsonl", "--out", "b.jsonl") == run("a.txt", "--out", "c.csv") == 0
    first = json.loads((tmp_path / "b.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert list(first.items())[:3] == [("text", TEXTS[0]), ("by", "me"), ("label", "spam")]
    assert [row[-5:-3] for row in read_csv("c.csv")[:2]] == [["text", "label"], [TEXTS[0], "spam"]]


@pytest.mark.parametrize("batch", [25, 40, 1000])
@pytest.mark.parametrize("story", ["story {}", "{}"])
def test_a_vote_does_not_depend_on_the_batches(monkeypatch, batch, story):
    corpus = workbench.Corpus.from_texts(TEXTS * 2, ["spam", "ham"] * 6, fields={"document": "abcdefghijkl"})
    workbench.train(corpus, "maxent", "words", C=9, vote="document").save("m.wbmodel")
    # Each story's first rows, which fill the first batch, are outvoted by its later ones.
    rows = [[story.format(n % 2), TEXTS[(n % 2) ^ (n < 26)]] for n in range(60)]
    write_csv("new.csv", ["document", "text"], rows)
    monkeypatch.setattr(labelling, "BATCH", batch)
    assert run("new.csv", "--out", "out.csv") == 0
    _, *found = read_csv("out.csv")
    assert [row[2] for row in found] == ["spam", "ham"] * 30
    assert float(found[0][3]) < 0.5 < float(found[-1][3])


def test_a_warning_is_given_once_and_a_text_with_no_target_keeps_its_row(capsys):
    senses = workbench.Corpus.from_texts(
        ["a [[plant]] grows", "the [[plant]] shut"] * 3, ["living", "works"] * 3
    )
    workbench.train(senses, "maxent", "context").save("m.wbmodel")
    assert run("new.csv", "--out", "out.csv") == 0
    assert capsys.readouterr().err.count("No target word") == 1
    assert len(read_csv("out.csv")) == 61


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("new.csv", "--out", "./new.csv"), "also an input"),
        (("new.csv", "--out", "a.pdf"), "end its name"),
        (("absent.csv", "--json"), "absent.csv"),
        (("m.wbmodel",), "is a model"),
    ],
)
def test_refusals_lose_nothing(tmp_path, capsys, arguments, words):
    before = (tmp_path / "new.csv").read_bytes()
    assert run(*arguments) == 2
    out, err = capsys.readouterr()
    assert (out, words in err, (tmp_path / "new.csv").read_bytes()) == ("", True, before)


def test_an_unexpected_exception_is_one_line_and_is_logged(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("WORKBENCH_LOG_DIR", str(tmp_path))
    monkeypatch.setattr(predict, "load_model", lambda *_: 1 / 0)
    assert run("new.csv") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "ZeroDivisionError" in line
    assert str(tmp_path / "errors.log") in line
    assert "Traceback" in (tmp_path / "errors.log").read_text(encoding="utf-8")


def test_listing_a_projects_sealed_documents_says_so(capsys):
    write_csv("old.csv", ["text", "label"], [[f"{TEXTS[n % 6]} x{n}", "ab"[n % 2]] for n in range(40)])
    assert dispatch(["report", "old.csv", "--out", "p.wbproject"]) == 0
    for command in ("predict m.wbmodel p.wbproject", "inspect p.wbproject --documents"):
        assert dispatch(command.split()) == 0
        assert "6 documents of the test set of p.wbproject" in capsys.readouterr().err


@pytest.mark.parametrize("batch", [7, 30])
def test_keys_that_first_appear_in_a_later_batch_count_as_in_a_whole_reading(batch, monkeypatch):
    def record(n):
        late = {"shop": "ab"[n % 2], "meta": {"stars": n % 5}, "Label": "ab"[n % 2]}
        return {"text": f"{TEXTS[n % 3]} x{n}"} | (late if n >= 40 else {})

    Path("late.jsonl").write_text("\n".join(json.dumps(record(n)) for n in range(100)))
    workbench.train(workbench.read("late.jsonl"), templates="words,metadata").save("late.wbmodel")
    written = []
    for size in (batch, 1000):
        monkeypatch.setattr("workbench.engine.workflows.predict.BATCH", size)
        assert dispatch(["predict", "late.wbmodel", "late.jsonl", "--out", f"{size}.csv"]) == 0
        written.append(Path(f"{size}.csv").read_text())
    assert written[0] == written[1]
    rows = list(csv.DictReader(written[0].splitlines()))
    assert [row["predicted_label"] for row in rows[40:]] == [row["shop"] for row in rows[40:]]
