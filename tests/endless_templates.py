"""Template files that never end. Each writes its process's id to the file `stuck` just before it hangs."""

import time
from pathlib import Path

import psutil

_HEAD = """import os, pathlib, re, time

def arrive():
    draft = pathlib.Path(__file__).with_name("draft")
    draft.write_text(str(os.getpid()))
    draft.replace(draft.with_name("stuck"))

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


def stuck_process(folder: Path) -> psutil.Process:
    deadline = time.monotonic() + 120
    while not (folder / "stuck").exists():
        assert time.monotonic() < deadline, "the template never started"
        time.sleep(0.02)
    return psutil.Process(int((folder / "stuck").read_text()))


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
