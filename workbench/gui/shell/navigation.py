"""What the window shows: the workspaces at the left edge, and the tabs of one with its recipe and runs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QSignalBlocker, QSize, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QTabBar, QWidget

from workbench.gui.panels.lesson import LessonPanel
from workbench.gui.panels.notices import Notices
from workbench.gui.panels.rail import Rail
from workbench.gui.panels.recipe import RecipePanel
from workbench.gui.panels.run_line import RunLine
from workbench.gui.panels.runs import RunsPanel
from workbench.gui.panels.scores import ScoreTiles
from workbench.gui.panels.welcome import Welcome
from workbench.gui.panels.word_picker import WordPicker
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import settings
from workbench.gui.tabs import HOME, LABELLING_HOME, LABELLING_START, TABS, WORKSPACES, Workspace
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import delayed, having, tab_bar
from workbench.gui.widgets.layouts import boxed, column, grow, row, splitter

_STEP_MS = 2
_SMALLEST_TAB = QSize(480, 260)
_WORKSPACE_OF = {tab.name: workspace for workspace in WORKSPACES for tab in workspace.tabs}


def _remembered(name: str, parts: QSplitter, grows: int) -> QSplitter:
    """Keep a splitter's position between launches. The part at `grows` takes any new room."""
    parts.setObjectName(name)
    parts.setStretchFactor(grows, 1)
    if isinstance(saved := settings().value(f"layout/{name}"), QByteArray):
        parts.restoreState(saved)
    parts.splitterMoved.connect(lambda *_: settings().setValue(f"layout/{name}", parts.saveState()))
    return parts


class _TabStack(QStackedWidget):
    """It takes the room that it is given. Qt's own measures every hidden tab whenever one changes."""

    def sizeHint(self) -> QSize:
        return _SMALLEST_TAB

    def minimumSizeHint(self) -> QSize:
        return _SMALLEST_TAB

    def hasHeightForWidth(self) -> bool:
        return False


class Navigation(QWidget):
    moved = Signal()

    def __init__(
        self, state: AppState, commands: Actions, open_paths: Callable[[Sequence[str]], None]
    ) -> None:
        super().__init__()
        self._state = state
        self._tabs: dict[str, QWidget] = {}
        self._early_home: QWidget | None = None
        self.current = ""
        self._opening: Iterator[None] = iter(())
        self._paint = delayed(self, _STEP_MS, lambda: self.window().setUpdatesEnabled(True))
        self._next_step = delayed(self, _STEP_MS, self._take_step)
        # The tab that each workspace was left on.
        self._left_on = {workspace.name: workspace.tabs[0].name for workspace in WORKSPACES}
        self._lay_out(commands, open_paths)
        self.notices = Notices(state, self)
        self.show_tab(HOME)
        self.tab_bar.setFocus()
        state.project_changed.connect(self._show_home)
        state.tab_wanted.connect(self.show_tab)
        state.documents_wanted.connect(self._list_documents)

    def _lay_out(self, commands: Actions, open_paths: Callable[[Sequence[str]], None]) -> None:
        self._rail = Rail({workspace.name: workspace.help for workspace in WORKSPACES})
        self._rail.chosen.connect(lambda name: self.open_tab(self._left_on[name]))
        self.tab_bar: QTabBar = tab_bar("Views", (), lambda at: self.open_tab(self.tab_bar.tabData(at)))
        having(self.tab_bar, objectName="tabs", usesScrollButtons=False)
        self._recipe = RecipePanel(self._state, commands)
        self._welcome = Welcome(commands, open_paths)
        self._stack = _TabStack()
        # Or the widest tab that was ever shown would squeeze the recipe for all.
        self._stack.setMinimumSize(_SMALLEST_TAB)
        self._blank = QWidget()
        self._stack.addWidget(self._welcome)
        self._stack.addWidget(self._blank)
        self._runs = RunsPanel(self._state, commands)
        results = _remembered("results", splitter({self._stack: 760, self._runs: 128}, vertical=True), 0)
        self.lesson = LessonPanel(self._state, commands)
        self.lesson.turned.connect(self._recipe.point_at)
        self._about_run = boxed(row(RunLine(self._state, commands), WordPicker(self._state)))
        middle = boxed(column(row(self.tab_bar, None, self._about_run), self.lesson, grow(results)))
        self.workspace = _remembered("columns", splitter({self._recipe: 312, middle: 1110}), 1)
        self.setLayout(row(self._rail, column(self.workspace, margins=(6, 6, 8, 0)), spacing=0))

    def _show_home(self) -> None:
        project = self._state.project
        if project and project.own_worksheet:
            # A lesson chooses its own tab.
            return
        if project and project.being_labelled:
            self._show_and_paint_later(LABELLING_HOME if len(project.corpus.labelled) else LABELLING_START)
        else:
            self._show_and_paint_later(HOME)

    @property
    def workspace_name(self) -> str:
        return _WORKSPACE_OF[self.current].name

    def tab(self, name: str) -> Any:
        tab = self._made(name)
        if self._stack.indexOf(tab) < 0:
            self._stack.addWidget(tab)
        return tab

    def _made(self, name: str) -> QWidget:
        if name not in self._tabs:
            self._tabs[name] = TABS[name].load()(self._state)
        return self._tabs[name]

    def open_tab(self, name: str) -> None:
        """For the user's own choice. A new tab is built in steps, and is shown once it is whole."""

        def steps() -> Iterator[None]:
            self._made(name)
            yield
            self.tab(name).ensurePolished()
            yield
            self._show_and_paint_later(name)

        if name in self._tabs or name == HOME or self._lacks_corpus(name):
            self._show_and_paint_later(name)
        else:
            self._give_up_opening()
            self._opening = steps()
            self._next_step.start()

    def _show_and_paint_later(self, name: str) -> None:
        """Laying a tab out and painting it are two pauses. The screen keeps the last tab in between."""
        self.window().setUpdatesEnabled(False)
        self._paint.start()
        self.show_tab(name)

    def _take_step(self) -> None:
        for _ in self._opening:
            self._next_step.start()
            break

    def _give_up_opening(self) -> None:
        self._opening = iter(())
        # A tab that was only just made still needs its place in the window.
        for name in self._tabs:
            self.tab(name)

    def _lacks_corpus(self, name: str) -> bool:
        return _WORKSPACE_OF[name].needs_corpus and self._state.project is None

    def show_tab(self, name: str) -> Any:
        workspace, has_corpus = _WORKSPACE_OF[name], self._state.project is not None
        self._give_up_opening()
        if self.current and workspace.shows_recipe != _WORKSPACE_OF[self.current].shows_recipe:
            # Or the tab that is left would be laid out at the new size, and again when the user returns.
            self._stack.setCurrentWidget(self._blank)
        self._list_tabs(workspace, name)
        self.current = self._left_on[workspace.name] = name
        self._rail.mark(workspace.name)
        self._recipe.setVisible(workspace.shows_recipe)
        self._runs.setVisible(workspace.shows_recipe and has_corpus)
        self.lesson.follow_tab(name)
        self._state.set_labelling(workspace is _WORKSPACE_OF[LABELLING_HOME])
        self._about_run.setVisible(workspace.needs_corpus and not self._state.labelling)
        if self._lacks_corpus(name):
            shown: QWidget = self._welcome
        else:
            shown = (name == HOME and self._early_home) or self.tab(name)
        if self._stack.currentWidget() is self._blank:
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._stack.setCurrentWidget(shown)
        self.moved.emit()
        return shown

    def hold_plots(self) -> None:
        """Show the home tab's scores alone, so that a launch's first result need not wait for pyqtgraph."""
        self._early_home = boxed(column(ScoreTiles(self._state), None))
        self._stack.addWidget(self._early_home)

    def release_plots(self) -> None:
        home, early, self._early_home = self.tab(HOME), self._early_home, None
        if early:
            if self._stack.currentWidget() is early:
                self._stack.setCurrentWidget(home)
            early.deleteLater()

    def _list_tabs(self, workspace: Workspace, name: str) -> None:
        bar, names = self.tab_bar, [tab.name for tab in workspace.tabs]
        with QSignalBlocker(bar):
            if self.current not in names:
                while bar.count():
                    bar.removeTab(0)
                for tab in workspace.tabs:
                    bar.setTabData(bar.addTab(tab.title), tab.name)
            bar.setCurrentIndex(names.index(name))

    def _list_documents(self, rows: object, title: str) -> None:
        self.show_tab("documents").show_only(rows, title)
