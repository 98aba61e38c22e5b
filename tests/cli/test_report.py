import base64
import json
import runpy
import shlex
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.commands import command_line
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import relabel
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage.project_file import load_project, save_project
from workbench.plots.output import report

MARKUP = '<script>alert("x")</script>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.by_id, self.text, self._id = set(), [], {}, "", None
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self._id = dict(attributes).get("id", self._id)

    def handle_endtag(self, tag):
        if tag == "pre":
            self._id = None

    def handle_data(self, data):
        self.text += data
        self.by_id[self._id] = self.by_id.get(self._id, "") + data


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, qapp):
    monkeypatch.chdir(tmp_path)
    rows = (f"{'ab'[n % 2]};{MARKUP} w{n % 2 + n % 5} é{n % 7} only{n}x;{n % 3}" for n in range(80))
    Path("my mail.txt").write_text("\n".join(["kind;body;ring", *rows]), encoding="cp1252")

    def run(line, status=0):
        assert dispatch(shlex.split(line)) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    return run


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(report, "PLOTS", [])


READ = (
    "'my mail.txt' --delimiter semicolon --encoding cp1252 --header --label-column kind --role ring=ignored"
)


def score_of(run, page):
    return run(page.by_id["command"].removeprefix("workbench ") + " --json")


def test_the_report_is_whole_escaped_and_shows_nothing_sealed(run):
    run(f"report {READ} --map-label 'a=<b>' --templates words --split 60/20/20 --out r.html")
    page = Page("r.html")
    for part in (
        "Corpus and its health",
        "has not been opened",
        "Recipe",
        "95% interval",
        "Top weights",
        "Sample errors",
    ):
        assert part in page.text
    assert MARKUP in page.text
    assert "script" not in page.tags
    assert len(page.addresses) >= 5
    assert all(address.startswith("data:image/") for address in page.addresses)
    pictures = b"".join(base64.b64decode(address.partition(",")[2]) for address in page.addresses)
    corpus = workbench.read("my mail.txt", label_column="kind", map_label={"a": "<b>"})
    scored = workbench.evaluate(corpus, templates="words", split="60/20/20")
    assert f"{scored.accuracy:.1%}validation accuracy" in page.text
    shown = {row for row in range(80) if f"only{row}x" in page.text + pictures.decode("utf-8")}
    assert shown & set(scored.split.dev.tolist())
    assert not shown & set(scored.split.test.tolist())


@pytest.mark.parametrize(
    "flags",
    [
        "--learner maxent --set C=0.123456789012 --set min-count=2 --seed 4 --templates words,bigrams",
        "--learner naive-bayes --weighting binary --split 50/25/25 --open-test",
        "--templates lexicon,words --set 'lexicon.lists=low: w0, w1\nhigh: w5' --cv 3 --map-label b=c",
        "--templates words --test 'my mail.txt'",
        "--templates words --set protocol=none",
    ],
)
def test_the_command_and_the_script_reproduce_the_run(run, no_plots, flags):
    expected = run(f"train {READ} {flags} --json")
    run(f"report {READ} {flags} --out r.html")
    run(f"report {READ} {flags} --out again.py")
    assert score_of(run, Page("r.html")) == expected
    assert json.loads(Page("r.html").by_id["recipe"]) == expected["recipe"]
    again = runpy.run_path("again.py")["run"]
    assert (again.accuracy, again.macro_f1) == (expected["accuracy"], expected["macro_f1"])


@pytest.mark.slow
def test_the_command_works_in_this_systems_own_shell(run, no_plots, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    Path("my mail.txt").rename(name := "R&D (é) 100%.txt")
    flags = READ.replace("my mail.txt", name) + " --templates words --set 'banned=w0\nw1'"
    expected = run(f"train {flags} --json")
    run(f"report {flags} --out r.html")
    command = Page("r.html").by_id["command"]
    assert "\n" not in command
    printed = subprocess.check_output(f"{command_line([sys.executable, '-m'])} {command} --json", shell=True)
    assert json.loads(printed) == expected


@pytest.fixture
def project(run):
    """Two runs with an edit between them, and the source gone."""
    run(f"report {READ} --learner maxent --templates words --seed 3 --split 60/20/20 --out p.wbproject")
    Path("my mail.txt").unlink()
    project = load_project("p.wbproject", Progress())[0]
    project.edit(relabel(project.corpus, range(0, 40, 4), "b"), "relabel 10 documents")
    project.add(run_recipe(project.experiment, project.recipe, Progress())).note = "after <mending>"
    save_project(project, "p.wbproject", Progress())
    return project


def test_a_project_brings_its_recipe_and_split(run, project):
    first, second = (record.run for record in project.records)
    assert first.macro_f1 != second.macro_f1
    assert run("train p.wbproject --json")["macro_f1"] == second.macro_f1
    assert run("train p.wbproject:1 --json")["macro_f1"] == first.macro_f1
    assert workbench.evaluate(workbench.read("p.wbproject")).macro_f1 == second.macro_f1
    assert run("inspect p.wbproject --json")["classes"] == {"a": 30, "b": 50}
    assert "has no run 9" in run("train p.wbproject:9", 2)
    assert "cannot be used with" in run("train p.wbproject --map-label a=c")


@pytest.mark.parametrize("asked", ["p.wbproject", "p.wbproject:1", "p.wbproject --seed 0 --set C=7"])
def test_a_projects_report_lists_its_runs_and_reproduces(run, project, no_plots, asked):
    run(f"report {asked} --out r.html")
    page = Page("r.html")
    assert "after <mending>" in page.text
    assert ("Edited since it was read: relabel 10" in page.text) == (":1" not in asked)
    assert score_of(run, page) == run(f"train {asked} --json")


@pytest.mark.parametrize("look", ["--open-test", "--cv 3", "--split 80/20/0"])
def test_a_look_at_a_projects_test_set_is_counted_or_said_not_to_be(run, project, no_plots, look):
    assert "no record of this" not in run("train p.wbproject --seed 9")
    assert "no record of this" in run(f"train p.wbproject {look}")
    assert "no record of this" in run(f"report p.wbproject {look} --out r.html")
    assert "opened once" in Page("r.html").text
    assert not load_project("p.wbproject", Progress())[0].openings
    assert "no record of this" not in run(f"report p.wbproject {look} --out p.wbproject")
    run("report p.wbproject:1 --out r.html")
    assert "opened once" in Page("r.html").text


def test_a_report_of_several_words_shows_the_chosen_one(run, no_plots):
    rows = (
        f"{word},{word}-{n % 2},a [[{word}]] w{n % 2} x{n}" for word in ("bank", "bass") for n in range(20)
    )
    Path("words.csv").write_text("\n".join(["lexelt,sense,text", *rows]))
    run("report words.csv --templates context --word bass --out r.html")
    text = Page("r.html").text
    assert ("2 target words" in text, "bass-1" in text, "bank-1" in text) == (True, True, False)
    assert "no target word" in run("report words.csv --templates context --word cod --out r.html", 2)


def test_the_matrix_and_refusals(run):
    assert "m.svm, m.svm.names.csv" in run(f"report {READ} --templates words --out m.svm")
    assert "end its name" in run(f"report {READ} --out r.pdf", 2)
    assert "folder does not exist" in run(f"report {READ} --out absent/r.html", 2)
    assert "also an input" in run("report m.svm --out m.svm", 2)
