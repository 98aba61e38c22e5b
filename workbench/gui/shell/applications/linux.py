"""A desktop entry and its kinds of file, as freedesktop.org specifies them."""

import re
import sys

import platformdirs

from workbench.engine.writing.atomic import write_bytes, write_text
from workbench.gui.shell.applications.base import (
    APP_ID,
    ARGUMENTS,
    FILE_KINDS,
    ICON,
    SUMMARY,
    Shortcut,
    announce,
)


def _media_type(kind: str) -> str:
    return f"application/x-workbench-{kind}"


def _quoted(word: str) -> str:
    """For the Exec line, which is unescaped twice: first as a value, and then as a command."""
    as_command = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'
    return as_command.replace("\\", "\\\\")


class DesktopEntry(Shortcut):
    place = "your menu of applications"

    def __init__(self) -> None:
        self._data = platformdirs.user_data_path()
        self.path = self._data / "applications" / f"{APP_ID}.desktop"
        self._kinds = self._data / "mime" / "packages" / f"{APP_ID}.xml"
        self._icon = self._data / "icons" / "hicolor" / "scalable" / "apps" / f"{APP_ID}.svg"

    def _add(self) -> None:
        for file in (self._kinds, self._icon):
            file.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self._icon, ICON.read_bytes())
        kinds = [
            f'<mime-type type="{_media_type(kind)}"><comment>Workbench {kind}</comment>'
            f'<icon name="{APP_ID}"/><glob pattern="*{suffix}"/></mime-type>\n'
            for kind, suffix in FILE_KINDS.items()
        ]
        opening = '<?xml version="1.0"?>\n<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">\n'
        write_text(self._kinds, [opening, *kinds, "</mime-info>\n"])
        entry = {
            "Type": "Application",
            "Name": "Workbench",
            "Comment": SUMMARY,
            # GLib looks for the first word before it turns %% into %, so Python's path must not be first.
            "Exec": f"env {_quoted(sys.executable)} {' '.join(ARGUMENTS)} %F",
            "Icon": APP_ID,
            "Categories": "Education;ComputerScience;",
            "MimeType": "".join(f"{_media_type(kind)};" for kind in FILE_KINDS),
            "StartupWMClass": "Workbench",
        }
        write_text(self.path, ["[Desktop Entry]\n", *(f"{key}={value}\n" for key, value in entry.items())])
        self._announce()

    def _remove(self) -> None:
        for file in (self._kinds, self._icon, self.path):
            file.unlink(missing_ok=True)
        self._announce()

    def _announce(self) -> None:
        announce("update-mime-database", self._data / "mime")
        announce("update-desktop-database", self.path.parent)
