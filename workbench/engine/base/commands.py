"""Commands for the user to paste into a terminal."""

import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

_NEEDS_NO_QUOTES = re.compile(r"[\w./\\:=+-]+")


def command_line(words: Sequence[str]) -> str:
    """The words as one command, quoted for cmd.exe on Windows and for a POSIX shell elsewhere."""
    return _for_cmd(words) if sys.platform == "win32" else shlex.join(words)


def _for_cmd(words: Sequence[str]) -> str:
    # A variable needs two per cent signs, as in %NAME%.
    risky = "".join(words).count("%") > 1
    return " ".join(_escaped(word) if risky and "%" in word else _quoted(word) for word in words)


def _escaped(word: str) -> str:
    """cmd.exe replaces %NAME% even between quotes. So each % stands outside them, and ^ hides every mark."""
    parts = "%".join(part and _in_quotes(part) for part in word.split("%"))
    return re.sub(r'[%"^&|<>()]', r"^\g<0>", parts)


def _quoted(word: str) -> str:
    """`subprocess.list2cmdline` will not do, since it leaves & and | for cmd.exe to obey."""
    return word if _NEEDS_NO_QUOTES.fullmatch(word) else _in_quotes(word)


def _in_quotes(word: str) -> str:
    # A backslash is special only before a quote. A quote is doubled, since cmd.exe does not know \".
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def console_python() -> str:
    """This Python, in the form that prints. On Windows, a shortcut starts pythonw.exe, which does not."""
    return re.sub(r"(?i)pythonw\.exe$", "python.exe", sys.executable)


def own_command() -> list[str]:
    """What starts this very copy of Workbench. Often the name `workbench` finds none, or another copy."""
    found = shutil.which("workbench")
    if found and Path(found).resolve().parent == Path(sysconfig.get_path("scripts")).resolve():
        return ["workbench"]
    return [console_python(), "-m", "workbench"]
