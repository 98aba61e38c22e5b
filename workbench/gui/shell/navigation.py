"""What the window shows: the recipe on the left, the tabs in the middle, the runs below."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from workbench.gui.panels.notices import Notices
from workbench.gui.panels.recipe import RecipePanel
from workbench.gui.panels.runs import RunsPanel
from workbench.gui.panels.welcome import Welcome
from workbench.gui.panels.word_picker import WordPicker
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import settings
from workbench.gui.tabs import TABS
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import column, having, row


class Navigation(QWidget):
    def __init__(
        self, state: AppState, commands: Actions, open_paths: Callable[[Sequence[str]], None]
    ) -> None:
        super().__init__()
        self._state = state
        self._tabs: dict[str, QWidget] = {}
        self.notices = Notices(state)
        # The workspace, and whatever takes its place, such as an opened model.
        self.pages = QStackedWidget()
        self._lay_out(commands, open_paths)
        state.project_changed.connect(self._show_project)
        state.documents_wanted.connect(self._list_documents)

    def _lay_out(self, commands: Actions, open_paths: Callable[[Sequence[str]], None]) -> None:
        self.tab_bar = having(
            QTabBar(), objectName="tabs", drawBase=False, expanding=False, accessibleName="Views"
        )
        for tab in TABS:
            self.tab_bar.addTab(tab.title)
        self.tab_bar.currentChanged.connect(self._show_current_tab)
        self._recipe = RecipePanel(self._state, commands)
        self._welcome = Welcome(commands, open_paths)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._welcome)
        self._runs = RunsPanel(self._state, commands)
        results = self._splitter("results", Qt.Orientation.Vertical, self._stack, self._runs, [760, 128], 0)
        middle = QWidget()
        self._middle = column(row(self.tab_bar, None, WordPicker(self._state)), self.notices, results)
        middle.setLayout(self._middle)
        self.workspace = self._splitter(
            "columns", Qt.Orientation.Horizontal, self._recipe, middle, [312, 1110], 1
        )
        self.pages.addWidget(self.workspace)
        self.pages.currentChanged.connect(self._move_notices)
        self._outer = column(self.pages)
        self.setLayout(self._outer)
        self._outer.setContentsMargins(8, 6, 8, 0)
        self._show_current_tab()

    def _splitter(
        self, name: str, way: Qt.Orientation, first: QWidget, second: QWidget, sizes: list[int], grows: int
    ) -> QSplitter:
        splitter = having(QSplitter(way), objectName=name, handleWidth=6, childrenCollapsible=False)
        splitter.addWidget(first)
        splitter.addWidget(second)
        splitter.setStretchFactor(grows, 1)
        splitter.setSizes(sizes)
        if isinstance(saved := settings().value(f"layout/{name}"), QByteArray):
            splitter.restoreState(saved)
        splitter.splitterMoved.connect(lambda *_: settings().setValue(f"layout/{name}", splitter.saveState()))
        return splitter

    def _move_notices(self) -> None:
        """Notices stay in view whichever page is shown."""
        at_home = self.pages.currentWidget() is self.workspace
        layout = self._middle if at_home else self._outer
        layout.insertWidget(1 if at_home else 0, self.notices)

    def show_workspace(self) -> None:
        self.pages.setCurrentWidget(self.workspace)

    def tab(self, name: str) -> Any:
        if name not in self._tabs:
            self._tabs[name] = next(tab for tab in TABS if tab.name == name).load()(self._state)
            self._stack.addWidget(self._tabs[name])
        return self._tabs[name]

    def show_tab(self, name: str) -> Any:
        self.show_workspace()
        self.tab_bar.setCurrentIndex([tab.name for tab in TABS].index(name))
        return self._stack.currentWidget() or self._welcome

    def _show_current_tab(self) -> None:
        tab, has_corpus = TABS[self.tab_bar.currentIndex()], self._state.project is not None
        self._stack.setCurrentWidget(
            self.tab(tab.name) if has_corpus or not tab.needs_corpus else self._welcome
        )
        # A tab with its own data has no use for the recipe or the runs, and needs their room.
        self._recipe.setVisible(tab.needs_corpus)
        self._runs.setVisible(tab.needs_corpus and has_corpus)

    def _show_project(self) -> None:
        self.show_workspace()
        if not TABS[self.tab_bar.currentIndex()].needs_corpus:
            self.tab_bar.setCurrentIndex(0)
        self._show_current_tab()

    def _list_documents(self, rows: object, title: str) -> None:
        self.show_tab("documents").show_only(rows, title)
