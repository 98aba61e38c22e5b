"""Asking for files and for confirmation."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLayout, QWidget

from workbench.gui.state.settings import settings
from workbench.gui.widgets.basic import column, label, literal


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
    suffix = filters.get(chosen, first)
    path, copy = Path(entered + suffix), 1
    while replaces and path.exists():
        copy += 1
        path = Path(f"{entered} ({copy}){suffix}")
    return path


class Question(QDialog):
    """A window-modal dialog that does not block: `open()` it, and `then` is called if it is accepted."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        accept: str,
        then: Callable[[], object],
        *content: QWidget | QLayout,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.accept_button = self.buttons.addButton(literal(accept), QDialogButtonBox.ButtonRole.AcceptRole)
        self.accept_button.setProperty("role", "primary")
        self.accept_button.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(then)
        layout = column(label(text, wrap=True), *content, self.buttons, spacing=10)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
