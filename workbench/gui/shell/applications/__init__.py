"""Adding Workbench to the user's applications, so that it has an icon and opens its own files."""

import sys

from workbench.gui.shell.applications.base import Shortcut


def shortcut_here() -> Shortcut:
    """The kind of shortcut that this operating system has."""
    if sys.platform == "win32":
        from workbench.gui.shell.applications.windows import StartMenuShortcut

        return StartMenuShortcut()
    from workbench.gui.shell.applications.linux import DesktopEntry
    from workbench.gui.shell.applications.macos import AppBundle

    return AppBundle() if sys.platform == "darwin" else DesktopEntry()
