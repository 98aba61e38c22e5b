"""Menus described as data, and the menu bar whose actions buttons share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from workbench.gui.widgets.basic import button, literal, tip

Context = TypeVar("Context")


@dataclass(frozen=True)
class Action(Generic[Context]):
    """One entry of a menu. Its functions are given the context of `Actions.bind`."""

    # Its object name.
    name: str
    text: str
    run: Callable[[Context], object]
    _: KW_ONLY
    shortcut: str | QKeySequence.StandardKey | None = None
    # The tip of its buttons.
    help: str = ""
    # These three are asked again whenever the application's state changes. `detail` follows the text.
    enabled: Callable[[Context], object] | None = None
    detail: Callable[[Context], str] | None = None
    checked: Callable[[Context], bool] | None = None
    # Of the actions in one group, one is checked at a time.
    group: str = ""


@dataclass(frozen=True, kw_only=True)
class Submenu(Generic[Context]):
    """A list that is made each time it is shown. `items` gives each one's text and what it does."""

    name: str
    text: str
    items: Callable[[Context], Iterable[tuple[str, Callable[[], object]]]]
    empty: str = "Nothing yet"


@dataclass(frozen=True)
class MenuSection(Generic[Context]):
    """Actions in a submenu of their own."""

    text: str
    actions: Sequence[Action[Context]]


class Separator:
    pass


MenuEntry = Action[Context] | Submenu[Context] | MenuSection[Context] | Separator


class Actions(QObject):
    """The actions exist at once, so that widgets can make buttons of them, and work after `bind`."""

    def __init__(self, window: QMainWindow, menus: Mapping[str, Sequence[MenuEntry[Any]]]) -> None:
        super().__init__(window)
        self._context: object = None
        self._named: dict[str, tuple[QAction, Action[Any]]] = {}
        self._groups: dict[str, QActionGroup] = {}
        for title, entries in menus.items():
            menu = window.menuBar().addMenu(title)
            for entry in entries:
                if isinstance(entry, Action):
                    menu.addAction(self._action(entry))
                elif isinstance(entry, MenuSection):
                    menu.addMenu(entry.text).addActions(list(map(self._action, entry.actions)))
                elif isinstance(entry, Submenu):
                    submenu = menu.addMenu(entry.text)
                    submenu.setObjectName(entry.name)
                    submenu.aboutToShow.connect(partial(self._fill, submenu, entry))
                else:
                    menu.addSeparator()

    def __getitem__(self, name: str) -> QAction:
        return self._named[name][0]

    def _action(self, entry: Action[Any]) -> QAction:
        action = QAction(entry.text, self)
        action.setObjectName(entry.name)
        action.setCheckable(entry.checked is not None)
        action.triggered.connect(lambda *_: entry.run(self._context))
        if isinstance(entry.shortcut, str):
            action.setShortcut(QKeySequence(entry.shortcut))
        elif entry.shortcut is not None:
            action.setShortcuts(entry.shortcut)
        if entry.group:
            if entry.group not in self._groups:
                self._groups[entry.group] = QActionGroup(self)
            self._groups[entry.group].addAction(action)
        self._named[entry.name] = action, entry
        return action

    def _fill(self, menu: QMenu, entry: Submenu[Any]) -> None:
        menu.clear()
        for text, run in entry.items(self._context):
            menu.addAction(literal(text), run)
        if menu.isEmpty():
            menu.addAction(entry.empty).setEnabled(False)

    def bind(self, context: object) -> None:
        self._context = context
        self.update_enabled()

    def button(self, name: str, text: str, role: str = "link") -> QPushButton:
        """A button that triggers an action and is enabled with it."""
        action, entry = self._named[name]
        made = button(text, action.trigger, role)
        made.setToolTip(tip(entry.help))
        made.setEnabled(action.isEnabled())
        action.enabledChanged.connect(made.setEnabled)
        return made

    def update_enabled(self) -> None:
        """Bring every action into line with the context: whether it is enabled, its detail and its check."""
        for action, entry in self._named.values():
            if entry.enabled:
                action.setEnabled(bool(entry.enabled(self._context)))
            if entry.detail:
                action.setText(f"{entry.text} {literal(entry.detail(self._context))}".rstrip())
            if entry.checked:
                action.setChecked(entry.checked(self._context))
