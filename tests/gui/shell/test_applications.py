"""Help > Add to my applications, and the files that the system then sends."""

import configparser
import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QFileOpenEvent, QImage

from workbench.engine.base.errors import WorkbenchError
from workbench.gui.shell.applications import dialog, linux, macos
from workbench.gui.shell.file_opening import receive_files

ICON_BLUE = "#175cd8"
posix = pytest.mark.skipif(os.name != "posix", reason="not on this system: it starts a shell script")
on_windows = pytest.mark.skipif(os.name != "nt", reason="not on this system: it has no Start menu")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setattr(Path, "home", lambda: folder)
    monkeypatch.setattr(linux.platformdirs, "user_data_path", lambda: folder / "share")
    # The Mac that runs the tests must not learn of their bundles.
    monkeypatch.setattr(macos, "_REGISTER", "not-a-program")
    return folder


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Puts a Python with an awkward path in place of ours. Gives the file in which it lists its arguments."""
    python, record = tmp_path / 'Zoë\'s $HOME "100%" \\ `x`', tmp_path / "arguments"
    python.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >"{record}.new" && mv "{record}.new" "{record}"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    return record


def colour_of(icon):
    image = QImage(str(icon))
    return image.pixelColor(image.width() // 2, image.height() // 10).name()


def test_the_menu_adds_the_shortcut_and_takes_it_away(window, user, home, monkeypatch):
    monkeypatch.setattr(dialog, "shortcut_here", linux.DesktopEntry)
    user.trigger("add-to-applications")
    user.click(user.dialog().accept_button)
    user.settle()
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(linux.DesktopEntry().path, encoding="utf-8")
    assert entry["Desktop Entry"]["Name"] == "Workbench" and "is now in" in user.notices()
    user.trigger("add-to-applications")
    user.click("remove-shortcut")
    user.settle()
    assert "no longer" in user.notices()
    left = [path for path in home.rglob("*") if path.is_file()]
    assert [path for path in left if b"workbench" in (path.name.encode() + path.read_bytes()).lower()] == []


def test_a_folder_that_cannot_be_made_is_named(home):
    (home / "share").write_text("a file is in the way")
    with pytest.raises(WorkbenchError, match=r"Cannot add Workbench to your menu.*share"):
        linux.DesktopEntry().add()


@pytest.mark.skipif(
    not all(map(shutil.which, ("gio", "update-mime-database", "update-desktop-database"))),
    reason="not on this system: it has no freedesktop.org desktop",
)
@pytest.mark.parametrize("suffix", [".wbproject", ".wbmodel", ".wblesson"])
def test_a_linux_desktop_opens_our_files_with_this_python(suffix, started, home, qtbot):
    linux.DesktopEntry().add()
    subprocess.run(["desktop-file-validate", linux.DesktopEntry().path], check=True)
    file = shutil.make_archive(home / "a", "zip", home / "share" / "icons")
    file = Path(file).rename(home / f"my work{suffix}")
    desktop = {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_DATA_HOME": str(home / "share")}
    subprocess.run(["gio", "open", file], env=desktop | {"LC_ALL": "C.UTF-8"}, check=True)
    qtbot.waitUntil(started.exists)
    assert started.read_text().splitlines() == ["-P", "-m", "workbench", str(file)]


@posix
def test_the_mac_bundle_starts_this_python_and_claims_our_files(started, qapp):
    bundle = macos.AppBundle()
    bundle.add()
    contents = bundle.path / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    suffixes = {
        each["UTTypeIdentifier"]: each["UTTypeTagSpecification"]["public.filename-extension"][0]
        for each in facts["UTExportedTypeDeclarations"]
    }
    claimed = [suffixes[each["LSItemContentTypes"][0]] for each in facts["CFBundleDocumentTypes"]]
    assert claimed == ["wbproject", "wbmodel", "wblesson"]
    assert colour_of(contents / "Resources" / facts["CFBundleIconFile"]) == ICON_BLUE
    subprocess.run([contents / "MacOS" / facts["CFBundleExecutable"]], check=True)
    assert started.read_text().split() == ["-P", "-m", "workbench"]
    bundle.remove()
    assert not bundle.path.exists()


def test_another_program_of_the_same_name_is_left_alone():
    bundle = macos.AppBundle()
    (theirs := bundle.path / "Contents" / "Info.plist").parent.mkdir(parents=True)
    theirs.write_bytes(content := plistlib.dumps({"CFBundleIdentifier": "com.example.Workbench"}))
    with pytest.raises(WorkbenchError, match="belongs to another program"):
        bundle.add()
    bundle.remove()
    assert (bundle.exists(), theirs.read_bytes()) == (False, content)


@on_windows
@pytest.mark.slow
def test_windows_opens_our_files_with_this_python(home, monkeypatch, qtbot):
    import winreg

    import pythoncom

    from workbench.gui.shell.applications import windows

    # Other names than the real ones, which the user of this computer may have added.
    monkeypatch.setattr(windows, "FILE_KINDS", {"test": ".wbtest"})
    record, program = home / "arguments", home / "record.py"
    program.write_text(f"import json, sys\njson.dump(sys.argv[1:], open({str(record)!r}, 'w'))", "utf-8")
    monkeypatch.setattr(windows, "_ARGUMENTS", f'"{program}"')
    shortcut = windows.StartMenuShortcut()
    assert shortcut.path.parts[-3:] == ("Start Menu", "Programs", "Workbench.lnk")
    shortcut.path = home / "Workbench.lnk"
    shortcut.add()
    try:
        # Wine's WScript.Shell does not read a shortcut that exists, so the shell's own reader is used.
        link = windows._new_link()
        link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(shortcut.path))
        assert shortcut.exists() and link.GetArguments() == f'"{program}"'
        assert colour_of(link.GetIconLocation()[0]) == ICON_BLUE
        (file := home / "Zoë & co.wbtest").touch()
        # Wine's shell ignores the user's own kinds of file, so the test follows them itself.
        kind = winreg.QueryValue(winreg.HKEY_CURRENT_USER, r"Software\Classes\.wbtest")
        command = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{kind}\shell\open\command")
        if "WINEPREFIX" in os.environ:
            subprocess.run(command.replace("%1", str(file)), check=True)
        else:
            os.startfile(file)
        qtbot.waitUntil(lambda: record.exists() and record.stat().st_size > 0, timeout=60_000)
        assert json.loads(record.read_text()) == [str(file)]
    finally:
        shortcut.remove()
    assert not shortcut.path.exists()
    for key in (".wbtest", "Workbench.test"):
        with pytest.raises(FileNotFoundError):
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}")


def test_files_that_macos_sends_together_are_opened_together(qapp, qtbot, tmp_path):
    opened, paths = [], [(tmp_path / name).as_posix() for name in ("m.wbmodel", "néw texts.csv")]
    receive_files(qapp, qapp, opened.append)
    try:
        for path in paths:
            QCoreApplication.sendEvent(qapp, QFileOpenEvent(path))
        qtbot.waitUntil(lambda: bool(opened))
    finally:
        del qapp.event
    assert opened == [paths]
