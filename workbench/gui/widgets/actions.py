"""The menu bar, and the actions that buttons share with it."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from workbench.gui.widgets.basic import button, tip

MENUS = ("&File", "&Edit", "&Corpus", "E&xperiment", "&Lessons", "&View", "&Help")
Shortcut = str | QKeySequence.StandardKey | None


class Actions(QObject):
    """A place such as ("File", 2) is a menu and a section of it; separators stand between sections."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in MENUS}
        self._sections: dict[tuple[str, int], QAction] = {}
        self._named: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[], object]] = {}

    def __getitem__(self, name: str) -> QAction:
        return self._named[name]

    def add(
        self,
        place: tuple[str, int],
        name: str,
        text: str,
        triggered: Callable[[], object],
        shortcut: Shortcut = None,
        enabled: Callable[[], object] | None = None,
        help: str = "",
    ) -> QAction:
        """`enabled` is asked again whenever the application's state changes."""
        action = self._named[name] = QAction(text, self._window)
        action.setObjectName(name)
        action.setData(help)
        action.triggered.connect(lambda *_: triggered())
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        elif shortcut is not None:
            action.setShortcuts(shortcut)
        if enabled:
            self._conditions[action] = enabled
            action.setEnabled(bool(enabled()))
        self._menus[place[0]].insertAction(self._end_of(place), action)
        return action

    def add_menu(self, place: tuple[str, int], title: str) -> QMenu:
        menu = QMenu(title, self._menus[place[0]])
        self._menus[place[0]].insertMenu(self._end_of(place), menu)
        return menu

    def _end_of(self, place: tuple[str, int]) -> QAction:
        if place not in self._sections:
            menu = self._menus[place[0]]
            later = sorted(key for key in self._sections if key[0] == place[0] and key[1] > place[1])
            earlier = sorted(key for key in self._sections if key[0] == place[0] and key[1] < place[1])
            start = menu.actions().index(self._sections[earlier[-1]]) + 1 if earlier else 0
            self._sections[place] = (
                menu.insertSeparator(menu.actions()[start]) if later else menu.addSeparator()
            )
        return self._sections[place]

    def button(self, name: str, text: str, role: str = "link") -> QPushButton:
        """A button that triggers an action and is enabled with it."""
        action = self[name]
        made = button(text, action.trigger, role)
        made.setToolTip(tip(action.data()))
        made.setEnabled(action.isEnabled())
        action.enabledChanged.connect(made.setEnabled)
        return made

    def update_enabled(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
