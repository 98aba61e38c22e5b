"""Help > Add to my applications."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.shell.applications import shortcut_here
from workbench.gui.shell.applications.base import FILE_KINDS
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import button, having


class ShortcutDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        shortcut = shortcut_here()
        *first, last = FILE_KINDS.values()
        opening = f"a double click on a {', '.join(first)} or {last} file"
        exists = shortcut.exists()
        text = (
            f"Workbench is in {shortcut.place}, and {opening} opens it.\n\n"
            "If you have moved Workbench or have a new copy, press Update. Remove takes away only the "
            "shortcut and the double click. Workbench and your files stay."
            if exists
            else f"This puts Workbench in {shortcut.place}. Then {opening} will open it in Workbench.\n\n"
            "It changes nothing for other users of this computer. To undo it, come back here."
        )
        super().__init__(parent, state, "Add to my applications", text, "Update" if exists else "Add")
        self._shortcut = shortcut
        if exists:
            remove = having(button("Remove", self._remove), objectName="remove-shortcut")
            self.buttons.addButton(remove, QDialogButtonBox.ButtonRole.ActionRole)

    def submit(self) -> None:
        self._change("Adding", self._shortcut.add, f"Workbench is now in {self._shortcut.place}.")

    def _remove(self) -> None:
        self._change("Removing", self._shortcut.remove, f"Workbench is no longer in {self._shortcut.place}.")

    def _change(self, title: str, change: Callable[[], None], news: str) -> None:
        def done(_: None) -> None:
            self.finish()
            self.state.notify(news)

        self.work(title, lambda _: change(), done)
