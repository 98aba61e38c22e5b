"""The main window: the recipe on the left, what it gives in the middle, the runs below."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDropEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabBar, QWidget

from workbench.engine.base.paths import bundled
from workbench.gui.panels.notices import Notices
from workbench.gui.panels.recipe import RecipePanel
from workbench.gui.panels.runs import RunsPanel
from workbench.gui.panels.status import StatusBar
from workbench.gui.panels.welcome import Welcome
from workbench.gui.panels.word_picker import WordPicker
from workbench.gui.shell.menus import install_menus
from workbench.gui.state.app_state import AppState
from workbench.gui.state.project_store import ProjectStore
from workbench.gui.state.settings import remember_file, settings
from workbench.gui.tabs import TABS
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import column, having, row
from workbench.gui.widgets.theme import Themes

if TYPE_CHECKING:
    from workbench.gui.shell.exporting import Exports

_DRAGS = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.state = state = AppState(self)
        self.store = ProjectStore(state)
        self.themes = Themes(str(settings().value("theme", "system")), self)
        self.commands = Actions(self)
        # Each is offered the paths that are opened or dropped, and says whether it took them.
        self.openers: list[Callable[[list[str]], bool]] = []
        # Each is asked before closing, and may refuse.
        self.close_guards: list[Callable[[], bool]] = []
        self._tabs: dict[str, QWidget] = {}
        self.setWindowTitle("Workbench")
        self.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "workbench.svg")))
        self.setAcceptDrops(True)
        self.notices = Notices(state)
        # The workspace, and whatever takes its place, such as an opened model.
        self.pages = QStackedWidget()
        install_menus(self)
        self._lay_out()
        state.project_changed.connect(self._show_project)
        state.documents_wanted.connect(self._list_documents)
        for signal in (
            state.status_changed,
            state.runs_changed,
            state.split_changed,
            state.document_selected,
        ):
            signal.connect(self.commands.update_enabled)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        if isinstance(geometry := settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    @cached_property
    def exports(self) -> "Exports":
        from workbench.gui.shell.exporting import Exports

        return Exports(self, self.state, self.store)

    def _lay_out(self) -> None:
        self.tab_bar = having(
            QTabBar(), objectName="tabs", drawBase=False, expanding=False, accessibleName="Views"
        )
        for tab in TABS:
            self.tab_bar.addTab(tab.title)
        self.tab_bar.currentChanged.connect(self._show_current_tab)
        self._recipe = RecipePanel(self.state, self.commands)
        self._welcome = Welcome(self.commands, self.open_paths)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._welcome)
        self._runs = RunsPanel(self.state, self.commands)
        results = self._splitter("results", Qt.Orientation.Vertical, self._stack, self._runs, [760, 128], 0)
        middle = QWidget()
        self._notice_place = column(row(self.tab_bar, None, WordPicker(self.state)), self.notices, results)
        middle.setLayout(self._notice_place)
        self.workspace = self._splitter(
            "columns", Qt.Orientation.Horizontal, self._recipe, middle, [312, 1110], 1
        )
        self.pages.insertWidget(0, self.workspace)
        self.pages.setCurrentIndex(0)
        self.pages.currentChanged.connect(self._move_notices)
        centre = QWidget()
        self._outer = column(self.pages)
        centre.setLayout(self._outer)
        self._outer.setContentsMargins(8, 6, 8, 0)
        self.setCentralWidget(centre)
        self.setStatusBar(StatusBar(self.state, self.commands))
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
        place = self._notice_place if at_home else self._outer
        place.insertWidget(1 if at_home else 0, self.notices)

    def open_paths(self, paths: Sequence[str]) -> None:
        """Open whatever was dropped, chosen or named on the command line."""
        listed = [str(path) for path in paths]
        if listed and not any(opener(listed) for opener in self.openers):
            self.state.open_paths(listed)

    def tab(self, name: str) -> QWidget:
        if name not in self._tabs:
            self._tabs[name] = next(tab for tab in TABS if tab.name == name).load()(self.state)
            self._stack.addWidget(self._tabs[name])
        return self._tabs[name]

    def show_tab(self, name: str) -> QWidget:
        self.pages.setCurrentWidget(self.workspace)
        self.tab_bar.setCurrentIndex([tab.name for tab in TABS].index(name))
        return self._stack.currentWidget() or self._welcome

    def _show_current_tab(self) -> None:
        tab, has_corpus = TABS[self.tab_bar.currentIndex()], self.state.project is not None
        self._stack.setCurrentWidget(
            self.tab(tab.name) if has_corpus or not tab.needs_corpus else self._welcome
        )
        # A tab with its own data has no use for the recipe or the runs, and needs their room.
        self._recipe.setVisible(tab.needs_corpus)
        self._runs.setVisible(tab.needs_corpus and has_corpus)

    def _show_project(self) -> None:
        project = self.state.project
        assert project is not None
        self.setWindowTitle(f"{project.corpus.name.replace('[*]', '[*][*]')}[*] – Workbench")
        if len(project.sources) == 1 and os.path.exists(project.sources[0]):
            remember_file(os.path.abspath(project.sources[0]))
        self.pages.setCurrentWidget(self.workspace)
        if not TABS[self.tab_bar.currentIndex()].needs_corpus:
            self.tab_bar.setCurrentIndex(0)
        self._show_current_tab()

    def _list_documents(self, rows: object, title: str) -> None:
        self.show_tab("documents").show_only(rows, title)  # type: ignore[attr-defined]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Text boxes swallow dropped files, so drags are caught before they reach any widget.
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return self._take_drag(event)

    def event(self, event: QEvent) -> bool:
        return self._take_drag(event) or super().event(event)

    def _take_drag(self, event: QEvent) -> bool:
        if event.type() not in _DRAGS or not isinstance(event, QDropEvent):
            return False
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # Never a move, after which the file manager would delete the source.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self.open_paths(paths)
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(guard() for guard in self.close_guards):
            event.ignore()
            return
        settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.state.cancel()
        self.state.jobs.shut_down()
        event.accept()
