"""Seeded random labelling in a process that is killed without warning. KILL_SEEDS makes it longer."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time

import pytest

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.workflows.starting import recover_project

pytestmark = pytest.mark.slow

FIRST, _, LAST = os.environ.get("KILL_SEEDS", "0-1").partition("-")


def given_by_the_user(corpus):
    return {
        corpus.ids[row]: corpus.written(row) for row in corpus.labelled_by(*origins.CHOSEN, origins.CHECK)
    }


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_a_kill_at_any_moment_loses_no_label(tmp_path, seed):
    folders = {f"WORKBENCH_{kind}_DIR": str(tmp_path) for kind in ("DATA", "CONFIG", "LOG")}
    ended = subprocess.run(
        [sys.executable, __file__, str(seed)],
        env=os.environ | folders,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ended.returncode in (-9, signal.SIGTERM) and "Traceback" not in ended.stderr, ended.stderr
    last = json.loads(ended.stdout.split("\n")[-2])
    (labels,) = (tmp_path / "autosaves").glob("tickets*.labels")
    project, _ = recover_project(labels.with_suffix(".wbproject"), labels, Progress())
    found = given_by_the_user(project.corpus)
    # The kill may have come within one more step.
    assert len({name for name, _ in last.items() ^ found.items()}) <= 1
    assert len(last) > 2


def storm(seed):
    import gc

    from PySide6.QtWidgets import QApplication

    from workbench.engine.labelling import text_map
    from workbench.gui.shell.window import MainWindow
    from workbench.gui.tabs import TABS

    gc.disable()
    text_map.with_vectors_at_hand = lambda recipe, _: recipe
    app, chance = QApplication([]), random.Random(seed)
    window = MainWindow()
    window.show()
    state = window.state

    def wait(seconds=0.0, busy=lambda: False):
        end = time.monotonic() + seconds
        while time.monotonic() < end or busy():
            app.processEvents()
            time.sleep(0.002)

    def give():
        window.show_tab("one_by_one").give(chance.choice(["refund", "delivery", "account"]))

    def rule():
        tab = window.show_tab("rules")
        tab.editor.appendPlainText(f"refund: {chance.choice(['money', 'order', 'please', 'back'])}")
        tab.apply.click()

    def command():
        window.commands[chance.choice(["undo", "undo", "redo", "train", "cancel"])].trigger()

    def wander():
        window.show_tab(chance.choice(list(TABS)))

    window.open(["sample:tickets"])
    wait(0.1, lambda: state.jobs.busy or not state.project)
    steps = chance.randrange(40, 80)
    for step in range(10_000):
        if step == steps:
            kill = getattr(signal, "SIGKILL", signal.SIGTERM)
            threading.Timer(chance.random() / 2, os.kill, (os.getpid(), kill)).start()
        chance.choices([give, rule, command, wander], [6, 1, 3, 1] if step > 8 else [1, 0, 0, 0])[0]()
        print(json.dumps(given_by_the_user(state.corpus)), flush=True)
        wait(chance.choice([0.001, 0.02, 0.15]))


if __name__ == "__main__":
    storm(int(sys.argv[1]))
