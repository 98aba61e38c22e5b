import os
import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QPushButton, QSplitter

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project
from workbench.engine.teaching.lesson_file import LESSONS
from workbench.engine.teaching.lessons import TextLesson
from workbench.gui.shell.unexpected import ExceptionHandler
from workbench.gui.shell.window import MainWindow
from workbench.gui.state import autosaves, project_store
from workbench.gui.state.settings import recent_files
from workbench.gui.widgets.actions import Action, Actions

CRASHING_WINDOW = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from workbench.gui.state.autosaves import autosave_folder
from workbench.gui.shell.window import MainWindow

app, window = QApplication([]), MainWindow()
window.open(["sample:word-order"])

def work():
    if list(autosave_folder().glob("word-order*.wbproject")):
        os._exit(9)
    if window.state.record and not window.state.record.note:
        window.state.set_note(window.state.record, "an hour's work")

QTimer(window, interval=20, timeout=work).start()
app.exec()
"""


@pytest.fixture(autouse=True)
def no_plots_in_view(window):
    window.show_tab("compare")


@pytest.fixture(autouse=True)
def quick_autosaves(monkeypatch):
    monkeypatch.setattr(project_store, "AUTOSAVE_MS", 10)
    monkeypatch.setattr(project_store, "_BACKOFF", 0)


@pytest.fixture
def worked(window, user):
    user.open("sample:word-order")
    window.state.set_note(window.state.record, "my note")


@pytest.fixture
def second_window(qtbot):
    made = []
    yield lambda: made.append(MainWindow()) or made[-1].show() or qtbot.wait(20) or made[-1]
    for each in made:
        each.services.close_guard.may_close = lambda: True
        each.close()
        each.deleteLater()


def kept_files():
    return sorted(autosaves.autosave_folder().glob("[!.]*.wbproject"))


def asking(window):
    return any(each.isVisible() for each in window.findChildren(QDialog))


def recoverable(window):
    menu = window.findChild(QMenu, "recover")
    menu.aboutToShow.emit()
    return [action for action in menu.actions() if action.isEnabled()]


def test_saving_and_opening_again(window, user, worked, tmp_path):
    user.toggle("trigrams")
    user.settle()
    user.trigger("open-test")
    user.click(user.dialog().accept_button)
    user.settle()
    before, sealed = window.state.project, window.state.split.sealed.tolist()
    assert window.isWindowModified()
    user.will_save(path := tmp_path / "work.wbproject")
    user.trigger("save-project")
    user.settle()
    assert not window.isWindowModified()
    user.open("sample:plant")
    user.drop(path)
    user.settle()
    after = window.state.project
    assert [(each.title, each.note, each.run.accuracy) for each in after.records] == [
        (each.title, each.note, each.run.accuracy) for each in before.records
    ]
    assert (after.recipe, len(after.openings), window.state.split.sealed.tolist()) == (
        before.recipe,
        1,
        sealed,
    )
    assert (recent_files()[0], window.isWindowModified(), kept_files()) == (str(path), False, [])
    window.state.set_note(after.records[0], "again")
    user.will_save(tmp_path / "not asked")
    user.trigger("save-project")
    assert not window.close()
    user.settle()
    assert load_project(path, Progress())[0].records[0].note == "again"


def saved_notes(folder):
    return {
        path.stem: load_project(path, Progress())[0].records[0].note for path in folder.glob("*.wbproject")
    }


@pytest.fixture
def saved_by_both(window, user, worked, second_window, qtbot, tmp_path):
    """The folder of a project that a second window has saved since this one did."""
    (folder := tmp_path / "shared").mkdir()
    user.will_save(path := folder / "work.wbproject")
    user.trigger("save-project")
    user.settle()
    other = second_window()
    other.open([str(path)])
    qtbot.waitUntil(lambda: other.state.record is not None and not other.state.jobs.busy, timeout=30_000)
    other.state.set_note(other.state.record, "theirs")
    other.services.saving.save()
    qtbot.waitUntil(lambda: not other.isWindowModified())
    window.state.set_note(window.state.record, "ours")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choice", "notes"),
    [
        ("Keep both", {"work": "theirs", "work-copy": "ours"}),
        ("Replace", {"work": "ours"}),
        ("Cancel", {"work": "theirs"}),
    ],
)
def test_two_windows_save_one_project(window, user, saved_by_both, choice, notes):
    user.trigger("save-project")
    user.settle()
    assert saved_notes(saved_by_both) == {"work": "theirs"}
    user.click(next(each for each in user.dialog().buttons.buttons() if each.text() == choice))
    user.settle()
    assert (saved_notes(saved_by_both), window.isWindowModified()) == (notes, choice == "Cancel")
    user.trigger("save-project")
    user.settle()
    assert asking(window) == (choice == "Cancel")


@pytest.mark.slow
def test_closing_waits_for_the_choice(window, user, saved_by_both, qtbot):
    assert not window.close()
    user.click(user.dialog().accept_button)
    user.settle()
    assert window.isVisible()
    user.click(user.dialog().accept_button)
    qtbot.waitUntil(lambda: not window.isVisible())
    assert saved_notes(saved_by_both) == {"work": "theirs", "work-copy": "ours"}


@pytest.mark.slow
def test_saving_as_another_project_asks(window, user, saved_by_both):
    user.open("sample:plant")
    user.trigger("save-project")
    user.settle()
    assert asking(window) and saved_notes(saved_by_both) == {"work": "theirs"}


@pytest.mark.slow
def test_a_damaged_project_leaves_the_window_as_it_was(window, user, worked, tmp_path):
    (path := tmp_path / "cut.wbproject").write_bytes(b"PK")
    before = window.state.project
    user.open(path)
    assert "damaged or cut short" in user.notices()
    assert (window.state.project, window.isWindowModified()) == (before, True)


@pytest.mark.slow
def test_closing_after_only_the_first_run_does_not_ask(window, user):
    user.open("sample:word-order")
    assert window.close()
    assert not kept_files()


@pytest.mark.slow
def test_a_typed_corpus_is_unsaved_work(window, user):
    corpus = workbench.Corpus.from_texts(["a b", "c d"], "xy")
    window.state.open_project(lambda _: Project.start(corpus))
    user.settle()
    assert not window.close()
    assert asking(window)


def test_closing_asks_and_can_be_called_off_or_discard(window, user, worked, qtbot):
    qtbot.waitUntil(lambda: bool(kept_files()), timeout=20_000)
    user.toggle("trigrams")
    assert not window.close()
    assert not window.state.training
    user.dialog().reject()
    assert window.isVisible()
    assert kept_files()
    window.close()
    user.click(user.dialog().findChild(QPushButton, "discard"))
    assert not window.isVisible()
    assert not list(autosaves.autosave_folder().iterdir())


@pytest.mark.slow
def test_a_note_that_is_still_being_typed_is_unsaved_work(window, user, qtbot):
    user.open("sample:word-order")
    runs = user.find("runs")
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    runs.edit(runs.model().index(0, runs.model().columnCount() - 1))
    qtbot.keyClicks(window.focusWidget(), "half a thought")
    assert not window.close()
    assert window.state.record.note == "half a thought"


@pytest.mark.slow
def test_closing_saves_first_and_stays_open_if_that_fails(window, user, worked, tmp_path):
    for path, stays in ((tmp_path / "absent" / "a.wbproject", True), (tmp_path / "a.wbproject", False)):
        user.will_save(path)
        window.close()
        user.click(user.dialog().accept_button)
        user.settle()
        assert window.isVisible() == stays
    assert load_project(path, Progress())[0].records[0].note == "my note"
    assert not kept_files()


def test_another_corpus_sets_unsaved_work_aside(window, user, worked, qtbot):
    user.open("sample:plant")
    qtbot.waitUntil(lambda: "Recover unsaved work" in user.notices(), timeout=20_000)
    assert not asking(window)
    assert [action.text().split(",")[0] for action in recoverable(window)] == ["word-order"]
    user.click("restore-work")
    user.settle()
    assert (window.state.record.note, window.isWindowModified()) == ("my note", True)
    assert not recoverable(window)


@pytest.mark.slow
def test_work_that_cannot_be_autosaved_is_not_dropped(window, user, qtbot, monkeypatch):
    def full(*_, **__):
        raise WorkbenchError("No space left.")

    monkeypatch.setattr(autosaves, "save_project", full)
    user.open("sample:word-order")
    window.state.set_note(window.state.record, "my note")
    qtbot.waitUntil(lambda: "Autosave failed" in user.notices())
    user.open("sample:plant")
    qtbot.waitUntil(lambda: "only in memory" in user.notices())
    assert not window.close()
    user.settle()
    assert window.state.record.note == "my note"
    assert not window.close()
    assert asking(window)


@pytest.mark.slow
def test_a_second_window_leaves_the_firsts_autosave_alone(window, worked, second_window, qtbot):
    qtbot.waitUntil(lambda: bool(kept_files()), timeout=20_000)
    other, (path,) = second_window(), kept_files()
    assert (recoverable(other), other.notices.shown) == ([], {})
    other.open([str(path)])
    assert "open in a window already" in other.notices.shown["error"].lines[0]
    assert other.close()
    assert kept_files() == [path]


@pytest.mark.slow
def test_work_is_restored_after_a_crash(second_window, qtbot):
    assert subprocess.run([sys.executable, "-c", CRASHING_WINDOW], timeout=180).returncode == 9
    window = second_window()
    window.findChild(QPushButton, "restore-work").click()
    qtbot.waitUntil(lambda: window.state.record is not None, timeout=20_000)
    assert (window.state.record.note, window.isWindowModified()) == ("an hour's work", True)


def test_only_autosaves_that_are_both_old_and_surplus_are_deleted(qapp):
    for days in (*range(12), *range(40, 43)):
        (path := autosaves.autosave_folder() / f"a-{days}.wbproject").touch()
        os.utime(path, (then := time.time() - days * 86_400, then))
    assert len(autosaves.left_behind()) == len(kept_files()) == 12


@pytest.mark.slow
def test_layout_theme_and_recent_files_persist(window, user, second_window, tmp_path):
    (path := tmp_path / "a.csv").write_text("label,text\na,one two\nb,three four\n")
    user.open(path)
    user.trigger("theme-dark")
    columns = user.find("columns", QSplitter)
    columns.moveSplitter(columns.sizes()[0] + 40, 1)
    assert window.close()
    other = second_window()
    assert other.themes.choice == "dark"
    other.themes.choose("light")
    assert other.findChild(QSplitter, "columns").saveState() == columns.saveState()
    assert recent_files() == [str(path)]


@pytest.mark.slow
@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_shown_logged_and_survived(window, user, qtbot, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_LOG_DIR", str(tmp_path))
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    ExceptionHandler(window.state, window.notices)
    Actions(window, {"Faults": [Action(name="faulty", text="Faulty", run=lambda _: {}["<b>"])]})
    for _ in range(3):
        user.trigger("faulty")
    qtbot.waitUntil(lambda: "KeyError: '<b>'" in user.notices())
    assert "Traceback" not in user.notices()
    user.click("copy-details")
    details = QApplication.clipboard().text()
    assert "Traceback" in details
    assert (tmp_path / "errors.log").read_text(encoding="utf-8") == f"{details}\n"
    window.state.jobs.start("faulty", "", lambda _: 1 / 0, print)
    qtbot.waitUntil(lambda: "ZeroDivisionError" in user.notices())
    user.open("sample:word-order")
    assert window.state.run.accuracy is not None


@pytest.mark.slow
def test_an_untouched_lesson_is_not_unsaved_work(window, user):
    for lesson in LESSONS:
        if isinstance(lesson, TextLesson):
            user.trigger(f"lesson-{lesson.name}")
            user.settle()
            assert not window.services.store.unsaved
