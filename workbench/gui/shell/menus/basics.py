"""Opening, quitting, the theme, the tabs and the Tab key."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence

from workbench.engine.reading.samples import PREFIX, SAMPLES
from workbench.gui.dialogs.prompts import ask_files, ask_folder
from workbench.gui.state.settings import recent_files, settings
from workbench.gui.tabs import TABS
from workbench.gui.widgets.basic import literal
from workbench.gui.widgets.tab_order import TabOrder
from workbench.gui.widgets.theme import CHOICES

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def install(window: "MainWindow") -> None:
    add = window.commands.add

    def open_files() -> None:
        window.open_paths(ask_files(window, "Open a corpus, project or model"))

    def open_folder() -> None:
        if folder := ask_folder(window, "Open a folder with a folder or file for each class"):
            window.open_paths([folder])

    add(("File", 0), "open", "&Open…", open_files, QKeySequence.StandardKey.Open)
    add(("File", 0), "open-folder", "Open &folder…", open_folder, "Ctrl+Shift+O")
    samples = window.commands.add_menu(("File", 0), "Open sa&mple")
    for sample in SAMPLES:
        samples.addAction(sample.title, partial(window.open_paths, [PREFIX + sample.name]))
    recent = window.commands.add_menu(("File", 0), "Open &recent")

    def list_recent() -> None:
        recent.clear()
        for path in recent_files():
            recent.addAction(literal(path), partial(window.open_paths, [path]))
        if recent.isEmpty():
            recent.addAction("Nothing yet").setEnabled(False)

    recent.aboutToShow.connect(list_recent)
    add(("File", 9), "quit", "&Quit", window.close, "Ctrl+Q")
    for number, tab in enumerate(TABS, 1):
        add(("View", 0), f"show-{tab.name}", tab.title, partial(window.show_tab, tab.name), f"Ctrl+{number}")
    _install_themes(window)
    TabOrder(window)


def _install_themes(window: "MainWindow") -> None:
    def choose(choice: str) -> None:
        settings().setValue("theme", choice)
        window.themes.choose(choice)

    group = QActionGroup(window)
    for choice in CHOICES:
        action = window.commands.add(
            ("View", 1), f"theme-{choice}", f"&{choice.title()} theme", partial(choose, choice)
        )
        action.setCheckable(True)
        action.setChecked(choice == window.themes.choice)
        group.addAction(action)
