"""Works the installed window, from a sample to a saved project. --checkout accepts a checkout's."""

import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

import workbench
from workbench.gui.shell.app import launch

installed = Path(sys.prefix) in Path(workbench.__file__).parents
assert installed or "--checkout" in sys.argv, "this is not the installed package"
PROJECT = Path("saved.wbproject")
PROJECT.unlink(missing_ok=True)
QFileDialog.getSaveFileName = lambda *_, **__: (str(PROJECT), "")


def step():
    window = next(each for each in QApplication.topLevelWidgets() if each.inherits("QMainWindow"))
    if window.state.jobs.busy or not window.state.run:
        return
    if PROJECT.exists():
        window.close()
    else:
        window.commands["save-project"].trigger()


app = QApplication([])
timer = QTimer(interval=200, timeout=step)
timer.start()
QTimer.singleShot(300_000, lambda: app.exit(1))
sys.exit(launch(["sample:plant"], ()))
