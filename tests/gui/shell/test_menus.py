from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.gui.shell.menus import MENUS
from workbench.gui.shell.menus.view import tab_actions
from workbench.gui.tabs import Tab
from workbench.gui.widgets.actions import Action, Actions

ACTIONS = [entry for entries in MENUS.values() for entry in entries if isinstance(entry, Action)]


def test_a_tenth_tab_has_a_key_that_exists_and_an_eleventh_none(qtbot):
    qtbot.addWidget(window := QMainWindow())
    commands = Actions(window, {"View": tab_actions([Tab(str(n), str(n), "") for n in range(1, 12)])})
    assert commands["show-1"].shortcut() == QKeySequence(Qt.Modifier.CTRL | Qt.Key.Key_1)
    assert commands["show-10"].shortcut() == QKeySequence(Qt.Modifier.CTRL | Qt.Key.Key_0)
    assert commands["show-11"].shortcuts() == []


def test_no_two_actions_share_a_name_or_a_key(window):
    keys = [key.toString() for each in ACTIONS for key in window.commands[each.name].shortcuts()]
    counts = Counter([*keys, *(each.name for each in ACTIONS)])
    assert [name for name, count in counts.items() if count > 1] == []


def test_a_key_shows_its_tab(window, qtbot):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    tabs = window.navigation.tab_bar
    assert tabs.tabText(tabs.currentIndex()) == "Documents"


def test_a_submenu_lists_what_there_is_when_it_is_shown(window, user, documents, reviews):
    menu = user.find("recent", QMenu)
    menu.aboutToShow.emit()
    assert [(each.text(), each.isEnabled()) for each in menu.actions()] == [("Nothing yet", False)]
    user.open(reviews)
    user.open("sample:word-order")
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    user.settle()
    assert window.state.project.sources == (str(reviews),)


@pytest.mark.parametrize("name", ["about", "cluster", "manual", "tutorial"])
def test_an_action_that_needs_no_corpus_shows_its_dialog(user, name):
    user.trigger(name)
    assert user.dialog().windowTitle()
    user.dialog().close()
