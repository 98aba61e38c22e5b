"""Asking for files and for confirmation."""

from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPushButton, QWidget

from workbench.gui.state.jobs import Jobs
from workbench.gui.state.settings import settings
from workbench.gui.widgets.basic import label, literal
from workbench.gui.widgets.layouts import Item, column


def _folder() -> Path:
    return Path(str(settings().value("folder", str(Path.home()))))


def _remember_folder(path: str) -> None:
    settings().setValue("folder", str(Path(path).parent))


def ask_files(parent: QWidget, title: str, filters: str = "All files (*)") -> list[str]:
    paths, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder()), filters)
    if paths:
        _remember_folder(paths[0])
    return paths


def ask_folder(parent: QWidget, title: str) -> str:
    return QFileDialog.getExistingDirectory(parent, title, str(_folder()))


def ask_save_path(
    parent: QWidget, title: str, stem: str, kinds: dict[str, str], *, replaces: bool = True
) -> Path | None:
    """`kinds` maps each suffix, such as ".csv", to its name. A missing suffix is added."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    first = next(iter(kinds))
    options = QFileDialog.Option(0) if replaces else QFileDialog.Option.DontConfirmOverwrite
    entered, chosen = QFileDialog.getSaveFileName(
        parent, title, str(_folder() / f"{stem}{first}"), ";;".join(filters), options=options
    )
    if not entered:
        return None
    _remember_folder(entered)
    if Path(entered).suffix.lower() in kinds:
        return Path(entered)
    # The dialog asked about overwriting the name as typed, not this one.
    path = Path(entered + filters.get(chosen, first))
    return unused_path(path) if replaces else path


def unused_path(path: Path) -> Path:
    """The path itself if nothing is there, and otherwise such as "plot (2).png"."""
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


class Dialog(QDialog):
    """A dialog that is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def button_box(self, leave: QDialogButtonBox.StandardButton, *others: QPushButton) -> QDialogButtonBox:
        """The button that closes the dialog, and others that do not."""
        box = QDialogButtonBox()
        # The window's style sheet reaches the box only later, when its buttons have been given icons.
        box.setStyleSheet("QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0 }")
        box.setStandardButtons(leave)
        box.rejected.connect(self.reject)
        for each in others:
            box.addButton(each, QDialogButtonBox.ButtonRole.ActionRole)
        return box

    def lay_out(self, *content: Item, spacing: int = 10) -> None:
        self.setLayout(column(*content, spacing=spacing, margins=(16, 16, 16, 16)))


class ToolDialog(Dialog):
    """A dialog with jobs of its own, which the window's Cancel does not stop."""

    def __init__(self, parent: QWidget, name: str, title: str) -> None:
        super().__init__(parent.window(), title)
        self.setObjectName(name)
        self.jobs = Jobs(self)

    def done(self, result: int) -> None:
        # A file that is being written is finished first.
        self.jobs.shut_down()
        super().done(result)


class Question(Dialog):
    """A window-modal dialog that does not block: `open()` it, and `then` is called if it is accepted."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        accept: str,
        then: Callable[[], object],
        *content: Item,
    ) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(460)
        self.buttons = self.button_box(QDialogButtonBox.StandardButton.Cancel)
        self.accept_button = self.buttons.addButton(literal(accept), QDialogButtonBox.ButtonRole.AcceptRole)
        self.accept_button.setProperty("role", "primary")
        self.accept_button.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.accepted.connect(then)
        self.lay_out(label(text, wrap=True), *content, self.buttons)
