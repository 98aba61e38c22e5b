from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from workbench.gui.shell.menus import MENUS
from workbench.gui.widgets.actions import Action

ACTIONS = [entry for entries in MENUS.values() for entry in entries if isinstance(entry, Action)]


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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("name", ["about", "cluster", "manual", "tutorial", "install-extra"])
def test_an_action_that_needs_no_corpus_shows_its_dialog(user, name):
    user.trigger(name)
    assert user.dialog().windowTitle()
    user.dialog().close()
