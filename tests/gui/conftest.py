import csv
import random
import threading
from functools import partial
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QDialog, QFileDialog, QWidget

from workbench.gui.shell.window import MainWindow

# Generous, since the first test to train also compiles.
PATIENCE_MS = 180_000


@pytest.fixture
def window(qtbot):
    """The real window, shown. Fails a test that leaves a thread running."""
    made = MainWindow()
    made.resize(1280, 720)
    made.show()
    qtbot.waitExposed(made)
    yield made
    made.services.close_guard.may_close = lambda: True
    made.close()
    made.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread.name for thread in threading.enumerate() if thread.name == "workbench-job"]


@pytest.fixture
def user(window, qtbot, monkeypatch):
    """What a person can do to the window, through real events."""

    def settle():
        quiet = 0
        while quiet < 3:
            qtbot.waitUntil(
                lambda: not (window.state.jobs.busy or window.state.training), timeout=PATIENCE_MS
            )
            qtbot.wait(5)
            quiet = 0 if window.state.jobs.busy or window.state.training else quiet + 1

    def drop(*paths, at=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        position = QPointF(at or window.rect().center())
        rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        for event in (
            QDragEnterEvent(position, *rest),
            QDragMoveEvent(position, *rest),
            QDropEvent(position, *rest),
        ):
            QApplication.sendEvent(window.windowHandle(), event)

    def open_corpus(*paths):
        """Then go back to the tab that was in view, so that no plots are drawn unless a test wants them."""
        back = partial(window.show_tab, window.navigation.current)
        window.state.project_changed.connect(back)
        window.open([str(path) for path in paths])
        settle()
        window.state.project_changed.disconnect(back)

    def find(name, kind=QWidget):
        found = window.findChild(kind, name)
        assert found is not None, f"no {name} in the window"
        return found

    def click(widget):
        widget = find(widget) if isinstance(widget, str) else widget
        position = (
            QPoint(7, widget.height() // 2) if widget.inherits("QAbstractButton") else widget.rect().center()
        )
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position)

    def trigger(name):
        action = find(name, QAction)
        assert action.isEnabled(), f"{name} is disabled"
        action.trigger()
        if name.startswith("show:"):
            qtbot.waitUntil(lambda: window.navigation.current == name.removeprefix("show:"))

    def dialog():
        return next(each for each in reversed(window.findChildren(QDialog)) if each.isVisible())

    def will_save(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))

    def notices():
        return " ".join(line for notice in window.notices.shown.values() for line in notice.lines)

    return SimpleNamespace(
        settle=settle,
        drop=drop,
        open=open_corpus,
        find=find,
        click=click,
        toggle=lambda template: click(find(f"template:{template}", QCheckBox)),
        trigger=trigger,
        dialog=dialog,
        will_save=will_save,
        notices=notices,
    )


@pytest.fixture
def reviews(tmp_path):
    """120 reviews, of which every tenth has the other class's words and the last four have no label."""
    chance = random.Random(0)
    words = {"good": ["lovely", "superb", "fine", "warm"], "bad": ["awful", "dull", "grim", "cold"]}
    path = tmp_path / "reviews.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["label", "text", "shop"])
        for number in range(120):
            label, other = ("good", "bad") if number % 3 else ("bad", "good")
            said = " ".join(chance.choices(words[other if number % 10 == 0 else label], k=4))
            verb = ("was", "was", "served", "serves")[number % 4]
            text = f"Visit number {number} {verb} {said}"
            writer.writerow([label if number < 116 else "", text, "Café" if number % 7 == 0 else "kiosk"])
    return path


@pytest.fixture
def documents(window):
    """The Documents tab, in view, so that no plot is drawn."""
    window.show_tab("documents")
    return window.tab("documents")


@pytest.fixture
def choose(qtbot, user):
    """Pick a value from a combo box's list."""

    def pick(box, value):
        position = box.findData(value)
        assert position >= 0, f"{value!r} is not offered"
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(position, 0))
        qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        user.settle()

    return pick
