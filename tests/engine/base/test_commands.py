import json
import random
import subprocess
import sys

import pytest

from workbench.engine.base.commands import command_line

AWKWARD = [
    "",
    "a b",
    "R&D.csv",
    "a|b<c>^",
    'say "hi" & go',
    "C:\\my files\\",
    'x\\"y',
    "it's",
    "é,ü;(1)",
    "$x `y`",
]


def through_the_shell(words):
    """What a program receives when the command is given to this system's own shell."""
    line = command_line(
        [sys.executable, "-S", "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words]
    )
    return json.loads(subprocess.check_output(line, shell=True))


@pytest.mark.parametrize("words", [AWKWARD, ["50% off"], ["%PATH%", "a %OS% b\\%", "100%", '%a% & "b" (c)^']])
def test_awkward_words_arrive_unchanged(words):
    assert through_the_shell(words) == words


def test_random_words_arrive_unchanged():
    draw = random.Random(0)
    words = ["".join(draw.choices("ab \\\"'&|^<>()=,;!", k=draw.randrange(7))) for _ in range(150)]
    assert through_the_shell(words) == words


def test_on_windows_only_words_that_need_them_get_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = [
        "workbench",
        "train",
        r"C:\Zoë\a.csv",
        r"C:\my mail.csv",
        "--set",
        "C=2",
        "--map-label",
        "R&D=rd",
    ]
    assert (
        command_line(words) == r'workbench train C:\Zoë\a.csv "C:\my mail.csv" --set C=2 --map-label "R&D=rd"'
    )
