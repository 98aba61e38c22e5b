"""A message is data, and each front end names its cure."""

import ast
import copy
import dataclasses
import doctest
import inspect
import json
import re
from pathlib import Path

import pytest

import workbench
from workbench.cli import ask, mark
from workbench.cli.dispatch import dispatch
from workbench.engine.base import messages
from workbench.engine.base.messages import Message, as_flag, joined, worded
from workbench.engine.base.progress import Progress
from workbench.engine.reading.options import ReadOptions
from workbench.engine.storage.message_packing import unpack_messages
from workbench.engine.storage.project_file import load_project, save_project

ENGINE = Path(workbench.__file__).parent / "engine"
TRICKY = "--key {sheet} <count>"
TABLE = "text,label\n" + "".join(f"some words about thing {n},{'ab'[n % 2]}\n" for n in range(30))


def nodes(kind):
    for path in sorted(ENGINE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, kind):
                yield path, node


def test_the_engine_spells_no_flag_outside_whole_commands():
    spelt = [
        f"{path.name}:{node.lineno}"
        for path, node in nodes(ast.Constant)
        if isinstance(node.value, str)
        and path.name not in ("reproduction.py", "installing.py", "messages.py")
        and re.search(r"(?<![\w-])--[a-z]", re.sub(r"`workbench [^`]*`", "", node.value))
    ]
    assert spelt == []


def test_cures_hold_no_users_text_and_name_options_that_exist():
    known = {field.name for field in dataclasses.fields(ReadOptions)}
    known |= {"labels", "check"}  # Flags of `simulate`.
    for function in (
        workbench.evaluate,
        workbench.ablate,
        workbench.apply,
        workbench.apply_files,
        workbench.load_model,
        ask.command,
        mark.command,
    ):
        known |= set(inspect.signature(function).parameters)
    cured, checked = {"Message": 1, "WorkbenchError": 1, "Ambiguous": 1, "NoLabels": 1, "Unreadable": 2}, 0
    for path, call in nodes(ast.Call):
        if (at := cured.get(getattr(call.func, "id", ""))) is None:
            continue
        given = {each.arg: each.value for each in call.keywords}
        cure, where = given.get("cure") or next(iter(call.args[at:]), None), f"{path.name}:{call.lineno}"
        assert not isinstance(cure, ast.JoinedStr), where
        if isinstance(cure, ast.Constant):
            assert (
                set(Message("", cure.value, **dict.fromkeys(given.keys() - {"cure", "place"}, 0)).options)
                <= known
            ), where
            checked += 1
    assert checked > 30


def test_the_docstrings_example_runs():
    assert doctest.testmod(messages) == (0, 3)


def test_a_message_keeps_its_data_when_copied_or_joined():
    said = Message(TRICKY, "{Give format:csv} for {name}.", place=TRICKY, name=TRICKY)
    assert said == f'{TRICKY}: {TRICKY} Give format="csv" for {TRICKY}.'
    assert (said.place, said.cause, said.options) == (TRICKY, TRICKY, ("format",))
    flagged = f"{TRICKY}: {TRICKY} Give --format csv for {TRICKY}."
    assert worded(copy.deepcopy(workbench.WorkbenchError(said)), as_flag) == flagged
    assert worded(joined(["One.", said, "Two.", said]), as_flag) == f"One. {flagged} Two. {flagged}"


def test_python_names_the_argument_and_the_command_line_the_flag(write, capsys):
    path = write("a.csv", TABLE)
    with pytest.raises(workbench.WorkbenchError, match="label_column=") as refusal:
        workbench.read(path, label_column="zzz")
    assert "--" not in str(refusal.value)
    assert dispatch(["inspect", str(path), "--label-column", "zzz"]) == 2
    assert "--label-column" in capsys.readouterr().err


def test_warnings_name_each_front_ends_option_and_leave_the_users_text(write, capsys):
    path, rest = write("a.csv", TABLE), f' names "{TRICKY}", but the labels are "a", "b".'
    warnings = workbench.read(path, map_label={TRICKY: "a"}).warnings
    assert json.loads(json.dumps(warnings)) == [f"map_label={rest}"]
    for command in ("inspect", "train"):
        arguments = [command, str(path), f"--map-label={TRICKY}=a"]
        assert dispatch(arguments) == 0
        assert f"Warning: --map-label{rest}" in capsys.readouterr().err
        assert dispatch([*arguments, "--json"]) == 0
        assert f"--map-label{rest}" in json.loads(capsys.readouterr().out)["warnings"]


def test_a_column_named_like_the_count_of_a_tally_is_left_alone(read):
    rows = "".join(f"some words about thing {n},{'ab'[n % 2]},{n / 7 if n else 'x'}\n" for n in range(200))
    assert '"<count>" is not a number in 1 row' in read("a.csv", f"text,label,<count>\n{rows}").warnings[0]


def test_a_project_keeps_its_cures(write, started, tmp_path):
    corpus = workbench.read(write("a.csv", TABLE), map_label={TRICKY: "a"})
    save_project(started(corpus), tmp_path / "a.wbproject", Progress())
    (warning,) = load_project(tmp_path / "a.wbproject", Progress())[0].corpus.warnings
    assert warning == corpus.warnings[0] and warning.options == ("map_label",)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Not UTF-8, so read 1 file as cp1251 (if letters look wrong, give --encoding): a.csv.", "encoding"),
        ('"notes" holds text too, but is only a field. To use it, give --text-column.', "text_column"),
        ('a.xlsx: read the sheet "May" and left out "June". --sheet chooses.', "sheet"),
        ("2 with no label, to be predicted. If the answers are in a key file, give --key.", "key"),
        (
            "The split's shares have no effect with --test or --cv, which use every document.",
            "test cv",
        ),
        ('--map-label names "x", but the labels are "a".', "map_label"),
        ('The rare label "--map-label names --sheet chooses." may be a misspelling.', ""),
    ],
)  # fmt: skip
def test_warnings_saved_as_text_alone_regain_their_cures(text, options):
    (warning,) = unpack_messages("warnings", {"warnings": [text]})
    assert worded(warning, as_flag) == text
    assert list(getattr(warning, "options", ())) == options.split()
