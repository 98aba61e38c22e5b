import subprocess
import sys

import pytest

from workbench.engine.base.progress import Progress
from workbench.engine.workflows import warm_up

WINDOW = """
import sys
from PySide6.QtWidgets import QApplication
app = QApplication([])
from workbench.gui.shell.window import MainWindow
window = MainWindow()
print(*(name for name in ("numba", "scipy", "pyqtgraph", "spacy", "sklearn") if name in sys.modules))
"""

CLOSE_MID_RUN = """
import faulthandler, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from workbench.gui.shell.app import launch

def step():
    window = next(each for each in QApplication.topLevelWidgets() if each.inherits("QMainWindow"))
    if window.state.run and not window.state.jobs.busy:
        timer.stop()
        # A run that ended first would leave a question about unsaved work, and nobody to answer it.
        window.state.change_recipe(lambda recipe: recipe.with_learner("mlp").with_settings(ENDLESS))
        QTimer.singleShot(100, lambda: (print(window.state.training), window.close()))

ENDLESS = {"epochs": 1000, "early-stopping": False}
faulthandler.dump_traceback_later(200, exit=True)
app = QApplication([])
timer = QTimer(interval=50, timeout=step)
timer.start()
sys.exit(launch(["sample:spam"], ()))
"""

SENT_A_FILE = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from workbench.gui.shell.app import launch

def step():
    window = next(each for each in QApplication.topLevelWidgets() if each.inherits("QMainWindow"))
    if window.state.corpus:
        timer.stop()
        print(window.state.corpus.name)
        window.services.close_guard.may_close = lambda: True
        window.close()

app = QApplication([])
# As when a double click starts the application: the event is waiting before there is a window.
app.postEvent(app, QFileOpenEvent({path!r}))
timer = QTimer(interval=50, timeout=step)
timer.start()
sys.exit(launch([], ()))
"""


def run(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)


def test_the_window_is_built_before_any_heavy_library_is_imported():
    done = run(WINDOW)
    assert (done.returncode, done.stdout.strip()) == (0, "")


@pytest.mark.slow
def test_closing_mid_run_ends_the_process_cleanly():
    done = run(CLOSE_MID_RUN)
    assert (done.returncode, done.stdout.strip()) == (0, "True"), done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_file_that_macos_sends_at_launch_is_opened(reviews):
    done = run(SENT_A_FILE.format(path=str(reviews)))
    assert (done.returncode, done.stdout.strip()) == (0, "reviews.csv")


def test_a_first_run_waits_with_a_notice_until_the_children_have_compiled(tmp_path, monkeypatch):
    monkeypatch.setattr(warm_up, "_stamp", lambda stage: tmp_path / stage)
    waiting, said = warm_up.WarmUp(), []
    waiting.start()

    def hear(message, _):
        said.append(message)
        for side in ("features", "learners"):
            (tmp_path / f"{side}-first").touch()

    waiting.wait(Progress(hear))
    waiting.stop()
    assert said == [warm_up.NOTICE]
    assert waiting.finished


@pytest.mark.slow
def test_closing_the_window_ends_the_process_even_if_another_is_in_view(reviews):
    stray = "from PySide6.QtWidgets import QLabel\nstray = QLabel('left over')\nstray.show()\ntimer = QTimer("
    done = run(SENT_A_FILE.format(path=str(reviews)).replace("timer = QTimer(", stray))
    assert (done.returncode, done.stdout.strip()) == (0, "reviews.csv")
