"""The main window: it makes its services and menus, and takes drops."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDropEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QMainWindow

from workbench.engine.learners.cost import CostlyJob
from workbench.gui.dialogs.cost import CostDialog
from workbench.gui.panels.status import StatusBar
from workbench.gui.shell.applications.base import ICON
from workbench.gui.shell.menus import MENUS
from workbench.gui.shell.navigation import Navigation
from workbench.gui.shell.sending import offer_sending
from workbench.gui.shell.services import Services
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import remember_file, settings
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import having, label
from workbench.gui.widgets.tab_order import TabOrder
from workbench.gui.widgets.table_copying import TableWanted
from workbench.gui.widgets.terms import GLOSSARY, TermWanted
from workbench.gui.widgets.theme import Themes

_DRAGS = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)
_SMALLEST, _USUAL = QSize(960, 540), QSize(1440, 900)
# A frame's size is not known until the window is shown. This allows for the thickest of the usual ones.
_FRAME = QSize(16, 48)


def first_size(available: QSize) -> QSize:
    return (available - _FRAME).boundedTo(_USUAL)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.state = state = AppState(self)
        self.themes = Themes(
            str(settings().value("theme", "system")),
            self,
            larger=bool(settings().value("larger-text", False, bool)),
        )
        self.commands = commands = Actions(self, MENUS)
        self.navigation = Navigation(state, commands, self.open)
        self.notices = self.navigation.notices
        self.services = Services(self, state, commands, self.themes, self.navigation)
        commands.bind(self.services)
        self.setWindowTitle("Workbench")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.setCentralWidget(self.navigation)
        self.setStatusBar(StatusBar(state, commands, self.notices))
        TabOrder(self)
        self.drop_hint = having(label(role="drop-hint"), alignment=Qt.AlignmentFlag.AlignCenter)
        self.drop_hint.setParent(self)
        self.drop_hint.hide()
        state.action_wanted.connect(lambda name: commands[name].trigger())
        state.consent_wanted.connect(self._ask_consent)
        offer_sending(self, state, self.notices)
        state.project_changed.connect(self._show_project)
        self.services.store.changed.connect(self._show_unsaved)
        for signal in (
            state.status_changed,
            state.runs_changed,
            state.split_changed,
            state.document_selected,
            self.navigation.moved,
        ):
            signal.connect(commands.update_enabled)
        self.setMinimumSize(_SMALLEST)
        self.resize(first_size(self.screen().availableSize()))
        if isinstance(geometry := settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def open(self, paths: Sequence[str]) -> None:
        self.services.open(paths)

    def tab(self, name: str) -> Any:
        return self.navigation.tab(name)

    def show_tab(self, name: str) -> Any:
        return self.navigation.show_tab(name)

    def _ask_consent(self, job: CostlyJob, purpose: str, start: Callable[[], object]) -> None:
        CostDialog(self, self.state, job, purpose, start).open()

    def _show_project(self) -> None:
        project = self.state.project
        assert project is not None
        self.setWindowTitle(f"{project.corpus.name.replace('[*]', '[*][*]')}[*] – Workbench")
        if len(project.sources) == 1 and os.path.exists(project.sources[0]):
            remember_file(os.path.abspath(project.sources[0]))

    def _show_unsaved(self) -> None:
        if (unsaved := self.services.store.unsaved) != self.isWindowModified():
            self.setWindowModified(unsaved)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Text boxes swallow dropped files, so drags are caught before they reach any widget.
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return self._take_drag(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, TermWanted):
            self.services.manual.show_page(GLOSSARY, event.term)
            return True
        if isinstance(event, TableWanted):
            from workbench.gui.dialogs.table_export import TableDialog

            TableDialog([event.contents], event.table, event.suffix).open()
            return True
        return self._take_drag(event) or super().event(event)

    def _take_drag(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.DragLeave, QEvent.Type.Drop):
            self.drop_hint.hide()
        if event.type() not in _DRAGS or not isinstance(event, QDropEvent):
            return False
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # Never a move, after which the file manager would delete the source.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self.services.take_drop(paths)
        else:
            self.drop_hint.setText(self.services.meaning(paths))
            self.drop_hint.setGeometry(0, self.height() // 2 - 45, self.width(), 90)
            self.drop_hint.show()
            self.drop_hint.raise_()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.services.close_guard.may_close():
            event.ignore()
            return
        settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.state.cancel()
        self.state.jobs.shut_down()
        event.accept()
        self.closed.emit()
