"""Notices, one for each topic. The newest stands in the status bar, and the list floats above it.

Neither takes room from the rest of the window, so no control ever moves for one.
"""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from workbench.engine.base.errors import extra_in
from workbench.engine.base.phrases import counted
from workbench.gui.dialogs.install_offer import InstallButton
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import ElidedLabel, button, label, set_role
from workbench.gui.widgets.layouts import boxed, column, grow, row
from workbench.gui.widgets.text_size import scaled
from workbench.gui.widgets.wording import with_controls

_LONGEST = 700
_MOST_LINES = 6
_WIDTH, _MARGIN = 640, 6
FADE_MS = 12_000


class Notice(QFrame):
    def __init__(self, level: str, lines: Sequence[str], urgent: bool, dismiss: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", level)
        self.level, self.lines, self.urgent, self.faded = level, tuple(lines), urgent, False
        shown = [line if len(line) <= _LONGEST else f"{line[:_LONGEST]}…" for line in lines[:_MOST_LINES]]
        shown += [f"And {len(lines) - _MOST_LINES} more."] if len(lines) > _MOST_LINES else []
        text = label("\n".join(shown), wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = button("✕", dismiss, "link")
        close.setAccessibleName("Dismiss")
        # Further buttons go in here.
        self.buttons = row()
        self.setLayout(row(grow(text), self.buttons, close, margins=(10, 5, 6, 5)))


class Notices(QScrollArea):
    """Floats over its parent's lower right corner. Unasked, it shows only what needs an answer."""

    changed = Signal()

    def __init__(self, state: AppState, parent: QWidget) -> None:
        super().__init__(parent, widgetResizable=True)
        self.setObjectName("notices")
        self.setAccessibleName("Notices")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.shown: dict[str, Notice] = {}
        self._dismissed: dict[str, tuple[str, ...]] = {}
        self._state, self._over, self._listing = state, parent, False
        self._column = column(spacing=3, margins=(4, 4, 4, 4))
        self.setWidget(content := boxed(self._column))
        content.setAutoFillBackground(False)
        self.hide()
        parent.installEventFilter(self)
        state.noticed.connect(self.post)
        state.project_changed.connect(self._dismissed.clear)

    def post(self, topic: str, level: str, lines: Sequence[str], *, urgent: bool = False) -> Notice | None:
        """Replace a topic's notice. A run's warning that was dismissed does not come back with every run."""
        lacking = next(filter(extra_in, lines), None)
        lines = tuple(map(with_controls, lines))
        if old := self.shown.pop(topic, None):
            old.hide()
            self._column.removeWidget(old)
            old.deleteLater()
        if lines and not (topic == "run" and self._dismissed.get(topic) == lines):
            notice = Notice(level, lines, urgent or level == "error", lambda: self._dismiss(topic))
            self.shown[topic] = notice
            self._column.addWidget(notice)
            if lacking:
                notice.buttons.addWidget(
                    offer := InstallButton(self._state, lambda: self.post(topic, "", ()))
                )
                offer.show_for(lacking)
            if level == "info":
                QTimer.singleShot(FADE_MS, notice, lambda: self._fade(notice))
        if old or lines:
            self._arrange()
            # Once any buttons have been added.
            QTimer.singleShot(0, self, self._place)
        return self.shown.get(topic)

    def toggle_list(self) -> None:
        self._listing = not self._listing
        self._arrange()

    def _fade(self, notice: Notice) -> None:
        notice.faded = True
        self.changed.emit()

    def _dismiss(self, topic: str) -> None:
        self._dismissed[topic] = self.shown[topic].lines
        self.post(topic, "", ())

    def _arrange(self) -> None:
        self._listing &= bool(self.shown)
        for each in self.shown.values():
            each.setVisible(self._listing or each.urgent)
        self.setVisible(self._listing or any(each.urgent for each in self.shown.values()))
        self._place()
        self.changed.emit()

    def _place(self) -> None:
        room = self._over.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        width = min(scaled(_WIDTH), room.width())
        self._column.invalidate()
        height = min(self._column.heightForWidth(width - 2) + 2, room.height())
        self.setGeometry(room.right() - width, room.bottom() - height, width, max(height, 0))
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self.parent():
            self._place()
        return super().eventFilter(watched, event)


class NoticeLine(QFrame):
    """The newest warning or news in one line, and the link that lists them all."""

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices, self.text = notices, ElidedLabel()
        self.link = button("", notices.toggle_list, "link", "Show or hide every notice.")
        self.link.setObjectName("list-notices")
        self.setLayout(row(self.text, self.link, margins=(8, 0, 4, 0)))
        notices.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        every = list(self._notices.shown.values())
        fresh = [each for each in every if not (each.faded or each.urgent)]
        self.text.setText(" ".join(fresh[-1].lines)[:_LONGEST] if fresh else "")
        set_role(self, fresh[-1].level if fresh else "")
        self.link.setText(counted(len(every), "notice"))
        self.link.setVisible(bool(every))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._notices.toggle_list()
