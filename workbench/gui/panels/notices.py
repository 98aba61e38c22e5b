"""Inline notices: one strip for each topic, dismissed by hand or by what comes next."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from workbench.engine.base.phrases import counted
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import ElidedLabel, button, column, label, row
from workbench.gui.widgets.wording import with_controls

_LONGEST = 700
_MOST_LINES = 6
_MOST_NOTICES = 2


class Notice(QFrame):
    """An error is shown whole. Other notices take one line until they are unfolded."""

    def __init__(
        self,
        level: str,
        lines: Sequence[str],
        dismiss: Callable[[], object],
        show_others: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setProperty("role", level)
        self.lines = tuple(lines)
        shown = [line if len(line) <= _LONGEST else f"{line[:_LONGEST]}…" for line in lines[:_MOST_LINES]]
        shown += [f"And {len(lines) - _MOST_LINES} more."] if len(lines) > _MOST_LINES else []
        self._brief = ElidedLabel(shown[0])
        self._whole = label("\n".join(shown), wrap=True)
        self._whole.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for text in (self._brief, self._whole):
            text.setSizePolicy(QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred))
        policy = self._whole.sizePolicy()
        policy.setHeightForWidth(True)
        self._whole.setSizePolicy(policy)
        self._more = button(f"{len(lines) - 1} more" if len(lines) > 1 else "More", self._unfold, "link")
        close = button("✕", dismiss, "link")
        close.setAccessibleName("Dismiss")
        # Further buttons go in here.
        self.buttons = row(self._more)
        self.others = button("", show_others, "link")
        layout = row(self._brief, self._whole, self.buttons, self.others, close)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        layout.setContentsMargins(10, 3, 6, 3)
        self.setLayout(layout)
        self._whole.hide()
        if level != "warning" or (len(lines) == 1 and len(lines[0]) < 120):
            self._unfold()

    def _unfold(self) -> None:
        self._brief.hide()
        self._more.hide()
        self._whole.show()


class Notices(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.setObjectName("notices")
        self.shown: dict[str, Notice] = {}
        self._dismissed: dict[str, tuple[str, ...]] = {}
        self._all_wanted = False
        self._column = column(spacing=3)
        self.setLayout(self._column)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()
        state.noticed.connect(self.post)
        state.project_changed.connect(self._forget)

    def _forget(self) -> None:
        self._dismissed.clear()
        self._all_wanted = False
        self._fold()

    def post(self, topic: str, level: str, lines: Sequence[str]) -> Notice | None:
        """Replace a topic's notice. A run's warning that was dismissed does not come back with every run."""
        lines = list(map(with_controls, lines))
        if old := self.shown.pop(topic, None):
            old.hide()
            old.deleteLater()
        if lines and not (topic == "run" and self._dismissed.get(topic) == tuple(lines)):
            self.shown[topic] = Notice(level, lines, lambda: self._dismiss(topic), self._show_all)
            self._column.addWidget(self.shown[topic])
        self._fold()
        self.setVisible(bool(self.shown))
        return self.shown.get(topic)

    def _fold(self) -> None:
        """The oldest plain information gives its room to the plots. A lesson and the newest never do."""
        earlier = list(self.shown.items())[:-1]
        plain = [each for topic, each in earlier if each.property("role") == "info" and topic != "lesson"]
        folded = [] if self._all_wanted else plain[: max(0, len(self.shown) - _MOST_NOTICES)]
        in_view = [each for each in self.shown.values() if each not in folded]
        for each in self.shown.values():
            each.others.setText(counted(len(folded), "other notice"))
            each.others.setVisible(bool(folded) and each is in_view[-1])
            each.setVisible(each in in_view)

    def _show_all(self) -> None:
        self._all_wanted = True
        self._fold()

    def _dismiss(self, topic: str) -> None:
        self._dismissed[topic] = self.shown[topic].lines
        self.post(topic, "", ())
