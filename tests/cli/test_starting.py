"""How the command starts and ends."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import cli
from workbench.cli.dispatch import dispatch
from workbench.cli.output import showing_progress


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The paths of each window that was opened."""
    windows = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "quit_on_ctrl_c", lambda: None)
    monkeypatch.setattr("workbench.gui.shell.app.launch", lambda paths, _: windows.append(paths) or 0)
    return windows


def status(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["workbench", *arguments])
    with pytest.raises(SystemExit) as end:
        cli.main()
    return end.value.code


@pytest.mark.parametrize(
    ("word", "said"), [("trian", 'mean "train"'), ("PREDICT", 'mean "predict"'), ("classify", "inspect, ")]
)
def test_a_mistyped_subcommand_opens_no_window(word, said, opened, monkeypatch, capsys):
    assert status(monkeypatch, word, "x.csv") == 2
    assert said in capsys.readouterr().err
    assert opened == []


@pytest.mark.parametrize("path", ["trains", "train.csv", "sample:spam"])
def test_a_path_that_looks_like_a_subcommand_opens_the_window(path, opened, monkeypatch):
    Path("trains").mkdir()
    assert status(monkeypatch, path) == 0
    assert opened == [[path]]


def test_wildcards_that_the_shell_left_are_expanded(opened, monkeypatch, capsys):
    for name in ("b[1].csv", "a[1].csv", "c1.csv"):
        Path(name).write_text(f"label,text\nyes,good {name}\nno,bad {name}\n", encoding="utf-8")
    assert status(monkeypatch, "*[1].csv") == 0
    assert opened == [["a[1].csv", "b[1].csv"]]
    assert dispatch(["inspect", "*.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["documents"] == 6
    assert dispatch(["inspect", "*.tsv"]) == 2
    assert "*.tsv" in capsys.readouterr().err
    assert dispatch(["train", "a*.csv", "--test", "c?.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["evaluated"] == 2
    assert dispatch(["train", "sample:spam", "--test", "*.csv"]) == 2
    assert "matches 3 files" in capsys.readouterr().err
    assert dispatch(["features", "*", "--templates", "words"]) == 0
    assert "csv" not in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "written"), [("", "привет".encode()), ("cp1252", rb"\u043f\u0440")])
def test_redirected_output_loses_nothing_in_a_legacy_code_page(asked, written, monkeypatch):
    """On Windows, Python gives a pipe such a code page unasked."""
    monkeypatch.setenv("PYTHONIOENCODING", asked)
    command = [sys.executable, "-m", "workbench", "features", "привет", "--templates", "words"]
    assert written in subprocess.check_output(command)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "nt", reason="not on this system: every program has streams")
def test_the_program_with_no_console_does_its_job(tmp_path):
    program = Path(sys.executable).with_name("workbench-gui.exe")
    command = [program, "train", "sample:word-order", "--out", tmp_path / "m.wbmodel"]
    assert subprocess.run(command, creationflags=subprocess.DETACHED_PROCESS).returncode == 0
    assert (tmp_path / "m.wbmodel").exists()


INTERRUPTING = """
import atexit, signal, sys
import workbench.cli.features
from workbench.cli import main
from workbench.engine.writing.atomic import write_text

def command(out: str):
    write_text(out, ["text"])

workbench.cli.features.command = command

def press(*_):
    signal.raise_signal(signal.SIGINT)

def disguised(*_):
    try:
        press()
    except KeyboardInterrupt as error:
        raise ImportError("initialization failed") from error

class Finalised:
    __del__ = press

def on(wanted, name, act):
    sys.addaudithook(lambda event, about: event == wanted and name in str(about[0]) and act())

{}
main()
"""


@pytest.mark.parametrize(
    "when",
    [
        "on('import', 'cli.dispatch', press)",
        "on('os.rename', '.csv', press)",
        "on('os.rename', '.csv', disguised)",
        "on('os.rename', '.csv', Finalised)",
        "atexit.register(press)",
    ],
)
@pytest.mark.slow
def test_ctrl_c_prints_nothing_and_leaves_no_draft(when, tmp_path):
    command = [sys.executable, "-c", INTERRUPTING.format(when), "features", tmp_path / "out.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
    assert {path.name for path in tmp_path.iterdir()} <= {"out.csv"}


def test_a_second_ctrl_c_stops_work_that_is_slow_to_cancel(monkeypatch):
    reached = []

    def command():
        with showing_progress():
            for press in (1, 2):
                signal.raise_signal(signal.SIGINT)
                reached.append(press)

    monkeypatch.setattr("workbench.cli.train.command", command)
    assert (dispatch(["train"]), reached) == (130, [1])
