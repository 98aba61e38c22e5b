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


def choose_scheduler(address: str) -> None:
    """Only the Cluster dialog calls this, so no file that is opened can send texts anywhere."""
    settings().setValue("scheduler", address)
    follow_chosen_scheduler()


def follow_chosen_scheduler() -> None:
    # Imported here, since the settings are read before the window is painted.
    from workbench.engine.features.embeddings.cluster_vectors import use_cluster_for_vectors

    use_cluster_for_vectors(chosen_scheduler())
