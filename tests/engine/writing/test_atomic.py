import os
import subprocess
import sys
import threading

import pytest

import workbench
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.writing.atomic import check_destination, replacing, write_text
from workbench.engine.writing.tables import write_table

STALLED_SAVE = """
import sys, time
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import load_project, save_project

def stall(message, done):
    if message == "Saving the project" and done:
        print("half way", flush=True)
        time.sleep(120)

project, _ = load_project(sys.argv[1], Progress())
project.records[0].note = "changed"
save_project(project, sys.argv[1], Progress(stall), compressed=False)
"""


@pytest.mark.slow
def test_a_kill_in_mid_save_leaves_the_earlier_file_whole(started, tmp_path):
    path = tmp_path / "a.wbproject"
    save_project(started("sample:topics"), path, Progress())
    before = path.read_bytes()
    with subprocess.Popen(
        [sys.executable, "-c", STALLED_SAVE, path], stdout=subprocess.PIPE, text=True
    ) as saver:
        try:
            assert saver.stdout.readline() == "half way\n"
        finally:
            saver.kill()
    (draft,) = set(tmp_path.iterdir()) - {path}
    assert draft.stat().st_size > 0
    assert path.read_bytes() == before
    assert load_project(path, Progress())[0].records[0].note == ""


@pytest.mark.parametrize("suffix", ["wbproject", "wbmodel", "csv", "jsonl", "xlsx", "html"])
def test_a_full_disk_leaves_the_earlier_file_whole(started, model, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    path, project = tmp_path / f"a.{suffix}", started("sample:topics")
    write = {
        "wbproject": lambda: save_project(project, path, Progress()),
        "wbmodel": lambda: model.save(path),
        "html": lambda: write_text(path, project.corpus.texts),
    }.get(suffix, lambda: write_table(path, ["text"], ([text] for text in project.corpus.texts)))
    write()
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(WorkbenchError, match=r"Cannot write .*free some space"):
            write()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_cancelled_save_leaves_nothing(started, tmp_path):
    progress = Progress(lambda _, done: done and progress.cancel())
    with pytest.raises(Cancelled):
        save_project(started("sample:topics"), tmp_path / "a.wbproject", progress)
    assert not list(tmp_path.iterdir())


def test_impossible_destinations_are_refused(tmp_path, monkeypatch):
    (mine := tmp_path / "mine.csv").write_text("label,text\n")
    with pytest.raises(WorkbenchError, match="folder does not exist"):
        write_text(tmp_path / "absent" / "a.txt", ["a"])
    with pytest.raises(WorkbenchError, match="not an ordinary file"):
        write_text(tmp_path, ["a"])
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(WorkbenchError, match="read-only"):
        write_text(mine, ["a"])
    with pytest.raises(WorkbenchError, match="folder is read-only"):
        check_destination(tmp_path / "new.csv")


def test_a_model_replaces_a_model_of_any_name_but_no_other_file(model, tmp_path):
    (corpus := tmp_path / "mail.csv").write_text("label,text\n")
    with pytest.raises(WorkbenchError, match="not a model, and would be lost"):
        model.save(corpus)
    assert corpus.read_text() == "label,text\n"
    for _ in range(2):
        model.save(tmp_path / "model.bin")
    assert workbench.load_model(tmp_path / "model.bin").classes == model.classes


@pytest.mark.skipif(os.name != "posix", reason="links and modes differ on Windows")
def test_a_link_and_the_permissions_survive(tmp_path):
    (real := tmp_path / "real.txt").touch(mode=0o600)
    (link := tmp_path / "link.txt").symlink_to(real)
    write_text(link, ["new"])
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize("held", ["the draft", "the earlier file"])
def test_a_file_that_a_virus_scanner_holds_for_a_moment_is_saved(held, tmp_path, hold_open):
    (path := tmp_path / "a.txt").write_text("old")
    with replacing(path) as draft:
        draft.write_text("new")
        handle = hold_open(draft if held == "the draft" else path, like="a reader")
        threading.Timer(0.2, handle.Close).start()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]
