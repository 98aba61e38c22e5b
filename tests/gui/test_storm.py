"""Seeded random use of the whole window. STORM_SEEDS and STORM_STEPS make the storm longer."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QSlider,
    QWidget,
)

from workbench.engine.base.progress import Progress
from workbench.engine.reading.samples import SAMPLES
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe
from workbench.gui.tabs import TABS

pytestmark = pytest.mark.slow

FIRST, _, LAST = os.environ.get("STORM_SEEDS", "0-1").partition("-")
STEPS = int(os.environ.get("STORM_STEPS", "70"))
# These reach the network, end the window or take their time by design.
AVOIDED = {"get-corpus", "cluster", "quit", "template:embedding", "template:target-embedding"}
FILES = {
    "empty.csv": "",
    "tiny.csv": "label,text\n<b>,one & two\nR&D,three 😀\n<b>,one\nR&D,three\n",
    "numbers.csv": "x,y,class\n" + "".join(f"{n % 7 - 3},{n * n % 11}.5,{'abc'[n % 3]}\n" for n in range(60)),
    "many.csv": "label,text\n"
    + "".join(f"class {n % 25},word{n % 25} other{n % 9} n{n}\n" for n in range(130)),
    "unlabelled.txt": "just a line of text\nand another line of it\n",
}


class Storm:
    def __init__(self, window, user, qtbot, folder, seed):
        self.window, self.user, self.qtbot, self.folder = window, user, qtbot, folder
        self.random = random.Random(seed)

    def scope(self):
        return QApplication.activeModalWidget() or self.window

    def some(self, kind):
        found = self.scope().findChildren(kind)
        usable = [each for each in found if each.isVisible() and each.isEnabled() and not self.avoided(each)]
        return self.random.choice(usable) if usable else None

    def avoided(self, widget):
        texts = (widget.objectName(), widget.parent().objectName(), getattr(widget, "text", str)())
        return any(text in AVOIDED or "real corpus" in text or "luster" in text for text in texts)

    def random_point(self, widget):
        return QPoint(self.random.randrange(widget.width() or 1), self.random.randrange(widget.height() or 1))

    def drop(self):
        saved = [path for path in sorted(self.folder.iterdir()) if path.is_file() and path.suffix != ".png"]
        self.user.drop(self.random.choice([*(sample.path for sample in SAMPLES), *saved]))

    def change_tab(self):
        self.window.show_tab(self.random.choice(list(TABS.values())).name)

    def press(self):
        if button := self.some(QAbstractButton):
            button.click()

    def choose(self):
        if (box := self.some(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))

    def slide(self):
        if slider := self.some(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def type_in(self):
        if line := self.some(QLineEdit):
            line.selectAll()
            self.qtbot.keyClicks(line, self.random.choice(["2", "0", "-1", "the", "<b>&", "(", "1e9"]))
            line.editingFinished.emit()

    def point(self):
        if view := self.some(self.random.choice([QAbstractItemView, QGraphicsView])):
            self.qtbot.mouseClick(
                view.viewport(), Qt.MouseButton.LeftButton, pos=self.random_point(view.viewport())
            )

    def command(self):
        actions = [
            each for each in self.window.findChildren(QAction) if each.objectName() and each.isEnabled()
        ]
        # Restyling every widget is slow, and other tests cover it.
        action = self.random.choice([each for each in actions if not each.objectName().startswith("theme")])
        if action.objectName() not in AVOIDED and self.scope() is self.window:
            action.trigger()

    def cancel(self):
        self.window.commands["cancel"].trigger()

    def step(self):
        if isinstance(dialog := self.scope(), QDialog) and self.random.random() < 0.25:
            dialog.reject()
            return
        weights = {
            self.drop: 1, self.change_tab: 4, self.press: 8, self.choose: 4, self.slide: 1, self.type_in: 1,
            self.point: 4, self.command: 3, self.cancel: 1,
        }  # fmt: skip
        self.random.choices(list(weights), list(weights.values()))[0]()
        if popup := QApplication.activePopupWidget():
            popup.close()
        self.qtbot.wait(self.random.choice([1, 1, 20, 60, 200]))


@pytest.mark.usefixtures("own_templates")
@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_a_storm_leaves_no_crash_warning_or_stale_result(window, user, qtbot, tmp_path, monkeypatch, seed):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "saved"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "many.csv")], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    storm = Storm(window, user, qtbot, tmp_path, seed)
    user.open(SAMPLES[seed % len(SAMPLES)].path)
    for _ in range(STEPS):
        storm.step()
    for dialog in window.findChildren(QDialog):
        dialog.reject()
    window.state.cancel()
    window.show_tab("documents")
    user.settle()

    state = window.state
    assert user.find("runs").model().rowCount() == len(state.project.records)
    for name in ("words", "context", "bigrams"):
        assert user.find(f"template:{name}").isChecked() == (name in state.recipe.template_names)
    if run := state.run:
        assert state.record in state.project.records
        assert (
            run_recipe(Experiment(run.corpus), run.recipe, Progress(), split=run.split).accuracy
            == run.accuracy
        )
    # The fixture now closes the window, with this run under way.
    state.train()


def test_every_control_has_a_name_for_screen_readers(window, user):
    user.open("sample:topics")
    unnamed = set()
    for tab in TABS.values():
        window.show_tab(tab.name)
        for widget in window.findChildren(QWidget):
            takes_input = isinstance(widget, QComboBox | QSlider | QLineEdit | QAbstractButton)
            named = widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())
            inner = widget.parent().inherits("QAbstractSpinBox") or isinstance(
                widget.parent(), QLineEdit | QComboBox
            )
            if takes_input and widget.isVisible() and not (named or inner):
                unnamed.add((tab.name, type(widget).__name__, widget.objectName(), widget.toolTip()))
    assert unnamed == set()
