"""The manual, and About."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox

from workbench.engine.base.version import __version__
from workbench.gui.dialogs.prompts import Question

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow

ABOUT = (
    f"Workbench {__version__}\n\nExperiments in text classification and word-sense disambiguation.\n\n"
    "Free software under the MIT licence. It draws with Qt (PySide6, under the LGPL) and pyqtgraph, "
    "and computes with NumPy, SciPy and Numba."
)


def install(window: "MainWindow") -> None:
    def show_manual(page: str) -> None:
        from workbench.gui.dialogs.manual import Manual

        manual = window.findChild(Manual) or Manual(window)
        manual.show_page(page)
        manual.show()
        manual.raise_()

    def show_about() -> None:
        about = Question(window, "About Workbench", ABOUT, "Close", lambda: None)
        about.buttons.setStandardButtons(QDialogButtonBox.StandardButton.NoButton)
        about.open()

    add = window.commands.add
    add(
        ("Help", 0),
        "manual",
        "&Manual",
        lambda: show_manual("window.md"),
        QKeySequence.StandardKey.HelpContents,
    )
    add(("Help", 0), "tutorial", "Ten-minute &tutorial", lambda: show_manual("tutorial.md"))
    add(("Help", 1), "about", "&About Workbench", show_about)
