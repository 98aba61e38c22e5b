"""Template files that never end. Each makes a file named after its process's id just before it hangs."""

import time
from pathlib import Path

import psutil

_HEAD = """import os, pathlib, re, time

def arrive():
    pathlib.Path(__file__).with_name(str(os.getpid()) + ".stuck").touch()

"""
_FUNCTION = _HEAD + "def features(document):\n    arrive()\n    {}\n"
ENDLESS = {
    "loop": _FUNCTION.format("while True: pass"),
    "sleep": _FUNCTION.format("time.sleep(1000)"),
    "pattern": _FUNCTION.format("re.match('(a+)+$', 'a' * 80 + 'b')"),
    "import": _HEAD + "arrive()\nre.match('(a+)+$', 'a' * 80 + 'b')\n",
}


def write_endless(folder: Path, how: str) -> Path:
    (path := folder / "endless.py").write_text(ENDLESS[how], encoding="utf-8")
    return path


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_stuck(folder: Path) -> bool:
    return any(_is_alive(int(each.stem)) for each in folder.glob("*.stuck"))


def wait_until_stuck(folder: Path) -> None:
    deadline = time.monotonic() + 120
    while not is_stuck(folder):
        assert time.monotonic() < deadline, "the template never started"
        time.sleep(0.02)
