"""An ablation, a template of one's own, and a worked example, from the command line."""

import hashlib
import json
import shutil

import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.reading.read import read_pasted

pytestmark = pytest.mark.usefixtures("own_templates")

OWN = """from pathlib import Path
Path("ran").touch()

def features(document):
    print("chatter")
    yield "first=" + document.words[0]
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert dispatch(line.split()) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return run


def test_each_cell_of_an_ablation_equals_the_single_run(run, tmp_path):
    rows = run("ablate sample:word-order --templates words,bigrams --learners svm,naive-bayes --json")["rows"]
    assert [(row["learner"], row["without"]) for row in rows] == [
        (learner, without) for learner in ("svm", "naive-bayes") for without in (None, "words", "bigrams")
    ]
    for row in rows:
        kept = ",".join(name for name in ("words", "bigrams") if name != row["without"])
        single = run(f"train sample:word-order --templates {kept} --learner {row['learner']} --json")
        assert row["accuracy"] == single["accuracy"]
        assert bool(row["significant"]) == (row["without"] == "bigrams")
    run("ablate sample:word-order --templates words,bigrams --out grid.tex")
    assert "bigrams & 50.0 (" in (tmp_path / "grid.tex").read_text(encoding="utf-8")


def test_totals_by_part_of_speech(run, tmp_path):
    lines = [
        f"{word},{sense},the [[{word[:-2]}]] {sense if word[-1] == 'n' else 'same'} number {at}"
        for word, uses in (("bank.n", 20), ("bass.n", 10), ("serve.v", 20))
        for at in range(uses)
        for sense in (f"{word[:-2]}one", f"{word[:-2]}two")
    ]
    (tmp_path / "a.csv").write_text("\n".join(["lexelt,sense,text", *lines]))
    found = run("train a.csv --cv 3 --json")
    words, parts = found["words"], found["parts_of_speech"]
    assert list(parts) == ["nouns", "verbs"] and parts["verbs"] == words["serve.v"]
    pooled = (40 * words["bank.n"]["accuracy"] + 20 * words["bass.n"]["accuracy"]) / 60
    assert parts["nouns"]["evaluated"] == 60 and parts["nouns"]["accuracy"] == pytest.approx(pooled)


def test_a_missing_template_file_is_started(run):
    assert "an example template" in run("train sample:serve --template-file mine.py", 2)
    found = run("train sample:serve --template-file mine.py --templates mine --json")
    assert found["recipe"]["templates"] == ["mine"] and found["features"] > 10


def test_a_model_names_its_template_file_and_never_runs_it(run, tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    run("train sample:spam --template-file own.py --out m.wbmodel --json")
    run("report sample:spam --template-file own.py --out p.wbproject")
    before = run("predict m.wbmodel sample:spam --json")
    TEMPLATES.remove("own")
    (tmp_path / "ran").unlink()
    for line in ("predict m.wbmodel sample:spam", "weights m.wbmodel", "train p.wbproject"):
        refusal = run(line, 2)
        assert "own.py" in refusal and hashlib.sha256(OWN.encode()).hexdigest() in refusal
    assert not (tmp_path / "ran").exists()
    (tmp_path / "changed.py").write_text(OWN.replace("[0]", "[-1]"))
    shutil.copy("changed.py", tmp_path / "own.py")
    assert "was given own.py" in run("predict m.wbmodel sample:spam --template-file own.py", 2)
    (tmp_path / "own.py").write_bytes(OWN.replace("\n", "\r\n").encode())
    assert run("predict m.wbmodel sample:spam --template-file own.py --json") == before
    assert "own" in run("train p.wbproject --template-file own.py --json")["recipe"]["templates"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (
            "def features(document):\n    yield str(1 / 0)\n",
            "ZeroDivisionError: division by zero (line 2 of own.py)",
        ),
        ("\n\ndef features(:\n", "line 3 of own.py: SyntaxError"),
        ("raise SystemExit(3)\n", "line 1 of own.py: SystemExit"),
        ("x = 1\n", "has no template"),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line(run, tmp_path, code, said):
    (tmp_path / "own.py").write_text(code)
    assert said in run("train sample:spam --template-file own.py", 2)


def test_a_document_gives_the_targets_place_and_its_tags(tmp_path):
    (tmp_path / "own.py").write_text(
        "def features(document):\n"
        "    at = document.target_index\n"
        "    yield f'{at} {document.words[at]} {document.tags[at + 1]}'\n"
    )
    (tmp_path / "a.pos").write_text(
        '<corpus><lexelt item="serve-v">'
        + "".join(
            f'<instance id="{sense}"><answer instance="{sense}" senseid="{sense}"/><context>'
            f'<wf pos="PRP">They</wf> <head><wf pos="VB">serve</wf></head> <wf pos="{tag}">{word}</wf>'
            "</context></instance>"
            for sense, word, tag in (("dish", "fish", "NN"), ("role", "as", "IN"))
        )
        + "</lexelt></corpus>"
    )
    model = workbench.train(
        workbench.read(tmp_path / "a.pos"), templates=["own"], template_file=tmp_path / "own.py"
    )
    assert next(iter(model.tasks.values())).space.names([0, 1]) == ["own:1 serve NN", "own:1 serve IN"]


@pytest.mark.parametrize("between", [",", ", ", "\t"])
def test_one_typed_text_for_each_class_opens(between):
    corpus = read_pasted(f"spam{between}win money now\nham{between}see you at lunch\n")
    assert (list(corpus.texts), sorted(corpus.classes)) == (
        ["win money now", "see you at lunch"],
        ["ham", "spam"],
    )
    assert workbench.train(corpus, "naive-bayes").predict(["money"]) == ["spam"]
