"""A shortcut in the Start menu, and kinds of file in the user's own part of the registry."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pythoncom
import pywintypes
import win32api
import win32con
from win32com.propsys import propsys, pscon
from win32com.shell import shell, shellcon

from workbench.engine.base.paths import user_folder
from workbench.engine.writing.atomic import write_bytes
from workbench.gui.shell.applications.base import APP_ID, ARGUMENTS, FILE_KINDS, SUMMARY, Shortcut, icon_file

CLASSES = r"Software\Classes"
_USER = win32con.HKEY_CURRENT_USER
_ARGUMENTS = " ".join(ARGUMENTS)


@contextlib.contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (pywintypes.error, pywintypes.com_error) as error:
        raise OSError(str(error.strerror).rstrip(".")) from error


def _new_link() -> Any:
    # Each thread needs this once, and more calls do no harm.
    pythoncom.CoInitialize()
    return pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )


def _set(key: str, value: str) -> None:
    win32api.RegSetValue(_USER, rf"{CLASSES}\{key}", win32con.REG_SZ, value)


class StartMenuShortcut(Shortcut):
    place = "the Start menu"

    def __init__(self) -> None:
        self.path = Path(shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS, None, 0), "Workbench.lnk")
        self._icon = user_folder("data") / "workbench.ico"

    def _is_ours(self) -> bool:
        return _ARGUMENTS.encode("utf-16-le") in self.path.read_bytes()

    @_as_os_errors()
    def _add(self) -> None:
        # pythonw opens no console.
        python = Path(sys.executable).with_name("pythonw.exe")
        write_bytes(self._icon, icon_file("ico", 256))
        link = _new_link()
        link.SetPath(str(python))
        link.SetArguments(_ARGUMENTS)
        link.SetWorkingDirectory(str(Path.home()))
        link.SetDescription(SUMMARY)
        link.SetIconLocation(str(self._icon), 0)
        # The window has the same id, so pinning it to the taskbar pins this shortcut and not Python.
        properties = link.QueryInterface(propsys.IID_IPropertyStore)
        properties.SetValue(pscon.PKEY_AppUserModel_ID, propsys.PROPVARIANTType(APP_ID))
        properties.Commit()
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(self.path), 0)
        for kind, suffix in FILE_KINDS.items():
            _set(f"Workbench.{kind}", f"Workbench {kind}")
            _set(rf"Workbench.{kind}\DefaultIcon", str(self._icon))
            _set(rf"Workbench.{kind}\shell\open\command", f'"{python}" {_ARGUMENTS} "%1"')
            _set(suffix, f"Workbench.{kind}")
        self._announce()

    @_as_os_errors()
    def _remove(self) -> None:
        for kind, suffix in FILE_KINDS.items():
            # The user may have deleted a key already.
            with contextlib.suppress(pywintypes.error):
                win32api.RegDeleteTree(_USER, rf"{CLASSES}\Workbench.{kind}")
            with contextlib.suppress(pywintypes.error):
                if win32api.RegQueryValue(_USER, rf"{CLASSES}\{suffix}") == f"Workbench.{kind}":
                    win32api.RegDeleteTree(_USER, rf"{CLASSES}\{suffix}")
        self._icon.unlink(missing_ok=True)
        self.path.unlink()
        self._announce()

    def _announce(self) -> None:
        shell.SHChangeNotify(shellcon.SHCNE_ASSOCCHANGED, shellcon.SHCNF_IDLIST, None, None)
