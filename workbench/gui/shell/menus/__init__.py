"""Each module here has `install(window)`, which adds its actions. All load at launch: keep them light."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def install_menus(window: "MainWindow") -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}").install(window)
