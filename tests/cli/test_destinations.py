"""No command replaces what it read, and each refuses a destination before it trains."""

import contextlib
import os
import shutil
import zipfile
from pathlib import Path

import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.model.model import Model
from workbench.engine.runs.experiment import Experiment
from workbench.engine.storage.project_file import load_project, save_project, snapshot
from workbench.engine.writing.conflicts import Conflict
from workbench.engine.writing.inputs import forget_inputs

TABLE = "label,text\n" + "".join(f"a,red apple {n}\nb,blue sky {n}\n" for n in range(12))


def run(line):
    # Each command is a process of its own.
    forget_inputs()
    return dispatch(line.split())


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name in ("mine.csv", "other.csv", "in/a.csv", "in/b.csv", "q.svm.names.csv"):
        Path(name).write_text(TABLE)
    Path("q.svm.dev").write_text("1 1:1 2:0.5\n2 2:1 3:1\n" * 12)
    Path("key.csv").write_text("w.n 1 a\n")
    workbench.train(workbench.read("mine.csv"), templates=["words"]).save("m.wbmodel")
    shutil.copy("m.wbmodel", "model.csv")


@pytest.fixture
def refused(monkeypatch, capsys):
    def check(line, reason="also an input"):
        before = contents()
        for owner, name in ((Experiment, "split"), (Experiment, "fit"), (Model, "apply")):
            if name != "split" or "wbproject" not in line:
                monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("the work was started"))
        assert run(line) == 2
        assert reason in capsys.readouterr().err
        assert contents() == before

    return check


@pytest.mark.parametrize(
    "line",
    [
        "plot mine.csv --kind weights --out mine.csv",
        "predict m.wbmodel in --out in/a.csv",
        "report q.svm.dev --out q.svm",
        "report q.svm.names.csv --out q.svm",
        "plot in --kind weights --out in/../in/b.csv",
        "plot mine.csv --test other.csv --kind weights --out other.csv",
        "plot mine.csv --key key.csv --kind weights --out key.csv",
        "predict model.csv mine.csv --out model.csv",
        "weights model.csv --out model.csv",
        "tune in --out in/a.csv",
    ],
)
def test_an_input_is_not_replaced(refused, line):
    refused(line, "would be lost")


@pytest.mark.skipif(os.name != "posix", reason="links need rights on Windows")
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_through_a_link(refused, link):
    link(os.path.abspath("other.csv"), "in/c.csv")
    link("mine.csv", "alias.csv")
    refused("plot mine.csv --kind weights --out alias.csv")
    refused("plot alias.csv --kind weights --out mine.csv")
    refused("predict m.wbmodel in --out other.csv")


@pytest.mark.parametrize(("source", "member"), [("mine.csv", "mine.csv"), ("in", "in/a.csv")])
def test_a_projects_sources_are_known_from_another_folder(refused, monkeypatch, tmp_path, source, member):
    elsewhere = tmp_path.with_name(f"{tmp_path.name}-elsewhere")
    elsewhere.mkdir()
    assert run(f"report {source} --templates words --out {elsewhere}/p.wbproject") == 0
    monkeypatch.chdir(elsewhere)
    refused(f"predict {tmp_path}/m.wbmodel p.wbproject --out {tmp_path / member}")
    assert (tmp_path / member).read_text() == TABLE


def test_a_relative_source_is_found_from_the_projects_folder(refused, monkeypatch):
    assert run("report mine.csv --templates words --out new.wbproject") == 0
    with zipfile.ZipFile("new.wbproject") as new, zipfile.ZipFile("in/old.wbproject", "w") as old:
        absolute = os.path.abspath("mine.csv").replace("\\", "\\\\").encode()
        assert absolute in new.read("workbench.json")
        for name in new.namelist():
            old.writestr(name, new.read(name).replace(absolute, b"mine.csv"))
    monkeypatch.chdir("in")
    refused("plot old.wbproject --kind weights --out ../mine.csv")


@pytest.mark.parametrize(
    "command",
    [
        "train mine.csv --out {}.wbmodel",
        "tune mine.csv --out {}",
        "predict m.wbmodel mine.csv --out {}.csv",
        "weights m.wbmodel --out {}.csv",
        "plot mine.csv --out {}.png",
        *(f"report mine.csv --out {{}}{suffix}" for suffix in (".html", ".py", ".svm", ".wbproject")),
    ],
)
def test_a_missing_folder_is_refused_before_the_work(refused, command):
    refused(command.format("no/such/x"), "folder does not exist")


def test_other_impossible_destinations_are_refused_before_the_work(refused):
    refused("weights m.wbmodel --out w.pdf", "end its name")
    refused("tune mine.csv --out other.csv", "not a model")
    Path("z.svm.names.csv").mkdir()
    refused("report mine.csv --out z.svm", "not an ordinary file")


def test_a_file_that_excel_has_open_is_refused_before_the_work(refused, hold_open):
    hold_open("other.csv", like="Excel")
    refused("predict m.wbmodel mine.csv --out other.csv", "open in another program, such as Excel")


def test_a_file_that_another_program_keeps_reading_is_left_whole(hold_open, capsys):
    before = contents()
    hold_open("other.csv", like="a reader")
    assert run("weights m.wbmodel --out other.csv") == 2
    assert "Close it there" in capsys.readouterr().err
    assert contents() == before


def test_a_text_that_excel_would_cut_is_refused(capsys):
    fits = "a" + "\N{GRINNING FACE}" * 16_383
    Path("long.csv").write_text(f"text\nred apple\n{fits}\n", encoding="utf-8")
    assert run("predict m.wbmodel long.csv --out out.xlsx") == 0
    assert workbench.read("out.xlsx", text_column="text").texts[1] == fits
    Path("long.csv").write_text(f"text\nred apple\na{fits}\n", encoding="utf-8")
    before = contents()
    assert run("predict m.wbmodel long.csv --out out.xlsx") == 2
    assert "row 3 is beyond what a workbook holds" in capsys.readouterr().err
    assert contents() == before


def test_another_project_is_kept_under_a_new_name(capsys):
    line = "report {} --templates words --out p.wbproject"
    assert run(line.format("mine.csv")) == 0
    for source, name in (("other.csv", "p-earlier.wbproject"), ("in", "p-earlier-2.wbproject")):
        before = Path("p.wbproject").read_bytes()
        assert run(line.format(source)) == 0
        assert name in capsys.readouterr().err
        assert Path(name).read_bytes() == before
        assert load_project("p.wbproject", Progress())[0].sources == (os.path.abspath(source),)


def test_a_project_that_is_only_touched_or_moved_is_its_own():
    assert run("report mine.csv --templates words --out p.wbproject") == 0
    project, _ = load_project("p.wbproject", Progress())
    os.utime(moved := Path("p.wbproject").rename("q.wbproject"), (0, 0))
    for note in ("one", "two"):
        project.records[0].note = note
        save_project(snapshot(project), moved, Progress())
    assert load_project(moved, Progress())[0].records[0].note == "two"


@pytest.mark.parametrize("keep_other", [False, True])
def test_a_save_that_lands_during_another_is_not_lost(keep_other):
    assert run("report mine.csv --templates words --out p.wbproject") == 0
    ours, theirs = (load_project("p.wbproject", Progress())[0] for _ in range(2))
    ours.records[0].note, theirs.records[0].note = "ours", "theirs"
    meanwhile = Progress(lambda _, done: done and save_project(theirs, "p.wbproject", Progress()))
    with contextlib.nullcontext() if keep_other else pytest.raises(Conflict):
        save_project(ours, "p.wbproject", meanwhile, keep_other=keep_other)
    notes = {
        path.stem: load_project(path, Progress())[0].records[0].note for path in Path().glob("*.wbproject")
    }
    assert notes == ({"p": "ours", "p-earlier": "theirs"} if keep_other else {"p": "theirs"})


def test_outputs_may_be_written_again():
    for label in "ab":
        Path("folders", label).mkdir(parents=True)
        for number in range(12):
            Path("folders", label, f"{number}.txt").write_text(f"{label}word text {number}")
    assert run("report mine.csv --templates words --out p.wbproject") == 0
    for line in 2 * [
        "train mine.csv --templates words --out m.wbmodel",
        "report p.wbproject --learner naive-bayes --out p.wbproject",
        "predict m.wbmodel mine.csv --out labelled.csv",
        "report folders --templates words --out folders/again.py",
    ]:
        assert run(line) == 0
    assert list(Path().glob("*.wbproject")) == [Path("p.wbproject")]
    workbench.load_model("m.wbmodel").save("m.wbmodel")
    assert workbench.load_model("m.wbmodel").predict(["red apple"]) == ["a"]
