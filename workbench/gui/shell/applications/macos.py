"""An app bundle in the user's own Applications folder, whose program is a script that starts Python."""

import platform
import plistlib
import shlex
import shutil
import sys
from pathlib import Path

from workbench.engine.base.version import __version__
from workbench.engine.writing.atomic import write_bytes, write_text
from workbench.gui.shell.applications.base import APP_ID, ARGUMENTS, FILE_KINDS, Shortcut, announce, icon_file

_REGISTER = (
    "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister"
)
_ICON = "workbench.icns"


class AppBundle(Shortcut):
    place = "the folder Applications in your home folder"

    def __init__(self) -> None:
        self.path = Path.home() / "Applications" / "Workbench.app"
        self._description = self.path / "Contents" / "Info.plist"

    def _is_ours(self) -> bool:
        return self._description.is_file() and APP_ID.encode() in self._description.read_bytes()

    def _add(self) -> None:
        program, icon = self.path / "Contents/MacOS/Workbench", self.path / "Contents/Resources" / _ICON
        for file in (program, icon):
            file.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self._description, plistlib.dumps(_description()))
        # With exec, Python stays the process that macOS started, and so receives the files to open.
        write_text(program, [f'#!/bin/sh\nexec {shlex.join([sys.executable, *ARGUMENTS])} "$@"\n'])
        program.chmod(0o755)
        write_bytes(icon, _block(b"icns", _block(b"ic09", icon_file("png", 512))))
        announce(_REGISTER, "-f", self.path)

    def _remove(self) -> None:
        announce(_REGISTER, "-u", self.path)
        shutil.rmtree(self.path)


def _block(kind: bytes, content: bytes) -> bytes:
    """A part of an icon file. Qt can write such a file, but then warns that it is corrupted."""
    return kind + (8 + len(content)).to_bytes(4, "big") + content


def _description() -> dict[str, object]:
    return {
        "CFBundleIdentifier": APP_ID,
        "CFBundleName": "Workbench",
        "CFBundleExecutable": "Workbench",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        "CFBundleIconFile": _ICON,
        "NSHighResolutionCapable": True,
        # Without this, Apple silicon asks for Rosetta to run a script.
        "LSArchitecturePriority": [platform.machine()],
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": f"Workbench {kind}",
                "CFBundleTypeRole": "Editor",
                "CFBundleTypeIconFile": _ICON,
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [f"{APP_ID}.{kind}"],
            }
            for kind in FILE_KINDS
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": f"{APP_ID}.{kind}",
                "UTTypeDescription": f"Workbench {kind}",
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [suffix.removeprefix(".")]},
            }
            for kind, suffix in FILE_KINDS.items()
        ],
    }
