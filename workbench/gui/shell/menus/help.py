"""The Help menu: the manual, what can be installed, and About."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox

from workbench.engine.base.version import __version__
from workbench.gui.dialogs.prompts import Question
from workbench.gui.shell.services import Services
from workbench.gui.widgets.actions import Action, MenuEntry, Separator

ABOUT = (
    f"Workbench {__version__}\n\nExperiments in text classification and word-sense disambiguation.\n\n"
    "Free software under the MIT licence. It draws with Qt (PySide6, under the LGPL) and pyqtgraph, "
    "and computes with NumPy, SciPy and Numba."
)


def _show_manual(app: Services, page: str) -> None:
    app.manual.show_page(page)


def _install_an_extra(app: Services) -> None:
    from workbench.gui.dialogs.installing import InstallDialog

    InstallDialog(app.window, app.state).open()


def _add_to_applications(app: Services) -> None:
    from workbench.gui.shell.applications.dialog import ShortcutDialog

    ShortcutDialog(app.window, app.state).open()


def _show_about(app: Services) -> None:
    about = Question(app.window, "About Workbench", ABOUT, "Close", lambda: None)
    about.buttons.setStandardButtons(QDialogButtonBox.StandardButton.NoButton)
    about.open()


ENTRIES: list[MenuEntry[Services]] = [
    Action(
        "manual",
        "&Manual",
        partial(_show_manual, page="window.md"),
        shortcut=QKeySequence.StandardKey.HelpContents,
    ),
    Action("tutorial", "The first &ten minutes", partial(_show_manual, page="tutorial.md")),
    Action("glossary", "&Glossary", partial(_show_manual, page="glossary.md")),
    Separator(),
    Action("install-extra", "&Install an extra…", _install_an_extra),
    Action("add-to-applications", "Add to my a&pplications…", _add_to_applications),
    Separator(),
    Action("about", "&About Workbench", _show_about),
]
