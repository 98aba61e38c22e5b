"""What is remembered between launches."""

from PySide6.QtCore import QSettings

from workbench.engine.base.paths import user_folder

MOST_RECENT = 8


def settings() -> QSettings:
    return QSettings(str(user_folder("config") / "settings.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[str]:
    listed = settings().value("recent", [], list)
    return [str(path) for path in listed] if isinstance(listed, list) else []


def remember_file(path: str) -> None:
    settings().setValue("recent", list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT])


def chosen_scheduler() -> str:
    """The address of a Dask scheduler, or nothing for this computer."""
    return str(settings().value("scheduler", ""))
