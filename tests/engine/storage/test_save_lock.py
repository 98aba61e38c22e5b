import threading
import time
from concurrent.futures import ThreadPoolExecutor

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage import save_lock
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.writing import atomic
from workbench.engine.writing.conflicts import Conflict


def test_of_two_saves_at_one_moment_the_second_is_refused(tmp_path, monkeypatch):
    save_project(
        Project.start(workbench.read("sample:word-order")), path := tmp_path / "a.wbproject", Progress()
    )
    together, rename = threading.Barrier(2), atomic._replace
    monkeypatch.setattr(atomic, "_replace", lambda *paths: time.sleep(0.5) or rename(*paths))

    def save(name):
        project = load_project(path, Progress())[0]
        project.student = name
        together.wait()
        try:
            save_project(project, path, Progress())
        except Conflict:
            return None
        return name

    with ThreadPoolExecutor(2) as threads:
        saved = list(filter(None, threads.map(save, ("Ann", "Bo"))))
    assert saved == [load_project(path, Progress())[0].student]
    assert list(tmp_path.glob(".workbench-*")) == []


def test_a_lock_left_by_a_crash_does_not_stop_a_save(tmp_path, monkeypatch):
    monkeypatch.setattr(save_lock, "STALE_SECONDS", 0.1)
    with save_lock.save_lock(path := tmp_path / "a.wbproject"):
        (left,) = tmp_path.glob(".workbench-*")
    left.touch()
    save_project(Project.start(workbench.read("sample:word-order")), path, Progress())
    assert path.exists() and not left.exists()
