"""What the commands say of their reading, and spans from a labelling tool to a tagger and back."""

import json

import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.paths import bundled

TABLE = "note;kind\n" + "".join(
    f"un café {'très bon' if n % 2 else 'déjà froid'} {n};{'ab'[n % 2]}\n" for n in range(40)
)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert dispatch(line.split()) == status
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "line",
    [
        "train a.csv --templates words",
        "predict a.wbmodel a.csv --json",
        pytest.param("ablate a.csv --templates words", marks=pytest.mark.slow),
        pytest.param("tune a.csv --budget 1", marks=pytest.mark.slow),
        pytest.param("simulate a.csv --labels 10", marks=pytest.mark.slow),
        pytest.param("plot a.csv --kind weights --out a.svg", marks=pytest.mark.slow),
        pytest.param("report a.csv --out a.py", marks=pytest.mark.slow),
    ],
)
def test_every_command_says_what_it_assumed(run, tmp_path, line):
    (tmp_path / "a.csv").write_bytes(TABLE.encode("cp1252"))
    workbench.train(workbench.read("a.csv"), "naive-bayes", ["words"]).save("a.wbmodel")
    said = run(line).err
    assert "Assumed: Text that is not UTF-8 is read as cp1252" in said and "--encoding" in said


def test_predict_refuses_a_file_that_it_would_garble(run, tmp_path):
    workbench.train(workbench.read("sample:topics"), "naive-bayes", ["words"]).save("a.wbmodel")
    (tmp_path / "a.csv").write_bytes(TABLE.encode() + b"it\x92s late;a\n")
    said = run("predict a.wbmodel a.csv --out b.csv", 2).err
    assert "a.csv, line 42" in said and "--encoding utf-8" in said and not (tmp_path / "b.csv").exists()
    run("predict a.wbmodel a.csv --out b.csv --encoding utf-8")
    assert "déjà froid" in (tmp_path / "b.csv").read_text(encoding="utf-8")


LESSON = """version = 1
title = "Homework"
[[steps]]
text = "Train it."
[corpus]
sample = "topics"
[recipe]
learner = "naive-bayes"
templates = ["words"]
"""


def test_a_lesson_gives_its_corpus_and_its_recipe(run, tmp_path):
    for name in ("hw.wblesson", "hw.txt"):
        (tmp_path / name).write_text(LESSON)
    lesson = json.loads(run("train hw.wblesson --json").out)
    plain = json.loads(run("train sample:topics --learner naive-bayes --templates words --json").out)
    assert (lesson["accuracy"], lesson["recipe"]) == (plain["accuracy"], plain["recipe"])
    assert "it is a lesson" in run("train hw.txt", 2).err
    points = next(
        path for path in (bundled("resources") / "lessons").iterdir() if "[points]" in path.read_text("utf-8")
    )
    (tmp_path / "points.wblesson").write_bytes(points.read_bytes())
    assert "Open it in the window" in run("train points.wblesson", 2).err


@pytest.mark.slow
def test_spans_train_a_tagger_that_writes_spans(run, tmp_path):
    def record(person, place, start="Today"):
        text = f"{start}  {person} flew to {place}, alone."
        spans = [(text.index(name), name, kind) for name, kind in ((person, "PER"), (place, "LOC"))]
        return {"text": text, "label": [[at, at + len(name), kind] for at, name, kind in spans]}

    people, places = (
        ["Ada Byron", "Bo", "Cleo Dee", "Dan", "Eve Fox"],
        ["Oslo", "New York", "Rome", "São Paulo"],
    )
    lines = [json.dumps(record(person, place)) for person in people for place in places]
    (tmp_path / "doccano.jsonl").write_text("\n".join(lines))
    run("train doccano.jsonl --refit --out names.wbmodel")
    new = [record("Ada Byron", "São Paulo", "😀 Today"), record("Dan", "Oslo")]
    (tmp_path / "new.jsonl").write_text("\n".join(json.dumps({"text": each["text"]}) for each in new))
    run("predict names.wbmodel new.jsonl --out found.jsonl")
    found = list(map(json.loads, (tmp_path / "found.jsonl").read_text(encoding="utf-8").splitlines()))
    for row, truth in zip(found, new, strict=True):
        assert [[span["start"], span["end"], span["label"]] for span in row["spans"]] == truth["label"]
    again = workbench.read("found.jsonl")
    assert again.class_counts["B-PER"] == 2 and set(again.origins) == {"model"}
