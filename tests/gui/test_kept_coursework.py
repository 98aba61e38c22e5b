"""What a teacher or a student has drawn or typed is there again later."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from tests.homework import TOLD, set_homework, write_corpus
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import load_project
from workbench.engine.teaching.drawings import kept_drawings
from workbench.engine.teaching.lesson_file import parse_drawn
from workbench.engine.teaching.lessons import LessonStep, PointLesson
from workbench.engine.teaching.marking.submission import Submission
from workbench.engine.teaching.playground.training import Setup
from workbench.engine.workflows.lesson_export import export_homework, save_homework


@pytest.mark.slow
def test_drawn_points_outlive_other_points_and_the_window(window, user, qtbot):
    tab = window.show_tab("playground")
    qtbot.waitUntil(lambda: tab.built, timeout=60_000)
    state, source, earlier = tab.playground, tab.points.source, len(kept_drawings())

    def choose(index):
        source.setCurrentIndex(index)
        source.activated.emit(index)

    state.add_point(0.25, 2)
    first = state.points.xy.tolist()
    user.click(tab.points.clear)
    state.add_point(1, 1)
    choose(source.findData("xor"))
    assert "are kept" in user.notices()
    choose(source.findData(kept_drawings()[1].name))
    assert source.currentText().startswith("Your points, ") and state.points.xy.tolist() == first
    state.add_point(-1, 2)
    # With no other event, as before a crash.
    qtbot.waitUntil(lambda: len(kept_drawings()) == earlier + 3)
    state.add_point(-1, -2)
    window.close()
    assert [each.load().xy.tolist() for each in kept_drawings()[:3]] == [
        [*first, [-1, 2], [-1, -2]], [[1, 1]], first
    ]  # fmt: skip


@pytest.mark.slow
def test_points_drawn_for_a_homework_are_in_its_project(window, user, qtbot, tmp_path):
    lesson = PointLesson("Break it", (LessonStep("Draw.", "Why?"),), "separable", (Setup.of("svm"),))
    save_homework(lesson, given := tmp_path / "one.wblesson")
    user.open(given)
    state, store = window.tab("playground").playground, window.services.store
    assert not store.unsaved
    state.set_brush(2, True)
    state.add_point(0.25, 2)
    drawn = state.points.xy.tolist()
    assert store.unsaved
    user.will_save(saved := tmp_path / "mine.wbproject")
    user.trigger("save-project")
    user.settle()
    kept = parse_drawn(load_project(saved, Progress())[0].own_worksheet.drawn)
    assert (kept.labels[-1], kept.held[-1]) == (2, True)
    user.trigger("lesson-word-order")
    user.settle()
    user.open(saved)
    assert state.points.xy.tolist() == drawn and not store.unsaved
    assert Submission.of(window.state.project).run is None
    user.trigger("hand-in")
    assert not user.dialog().runs.count() and user.dialog().caution.isHidden()
    user.dialog().reject()
    state.reset()
    assert len(state.points) == len(drawn) - 1 and not window.state.project.own_worksheet.drawn


@pytest.mark.slow
def test_a_lesson_that_was_not_saved_is_offered_again_until_it_is(window, user, qtbot, tmp_path):
    window.show_tab("playground")
    user.trigger("save-homework")
    dialog = user.dialog()
    qtbot.keyClicks(dialog.title, "Long")
    qtbot.keyClicks(dialog.cards[0].question, 'Why, "a=b"?')
    dialog.cards[0].points.setValue(0)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    user.trigger("save-homework")
    dialog = user.dialog()
    assert (dialog.title.text(), dialog.cards[0].step) == ("Long", LessonStep(question='Why, "a=b"?'))
    user.will_save(tmp_path / "one.wblesson")
    user.click(dialog.save_button)
    user.settle()
    user.trigger("save-homework")
    assert not user.dialog().title.text()
    user.dialog().reject()
    user.open(tmp_path / "one-teacher-only.wblesson")
    user.trigger("save-homework")
    assert user.dialog().cards[0].points.value() == 0
    user.dialog().reject()


@pytest.mark.slow
def test_handing_in_says_when_the_latest_run_will_not_be_marked(window, user, tmp_path):
    user.open(set_homework(write_corpus(tmp_path / "corpus.csv", 90), tmp_path)[0])
    user.trigger("pin")
    user.toggle("bigrams")
    user.settle()
    user.trigger("hand-in")
    dialog = user.dialog()
    assert dialog.caution.text() == "Run 1 will be marked, and not your latest, run 2."
    dialog.runs.setCurrentIndex(0)
    assert dialog.caution.isHidden()
    dialog.reject()


@pytest.mark.slow
def test_a_homework_with_unlabelled_texts_starts_with_a_run(window, user, qtbot, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "engine/storage/data/project-2/labelling.wbproject", tmp_path)
    project = load_project(tmp_path / "labelling.wbproject", Progress())[0]
    export_homework(project, TOLD, "overview", given := tmp_path / "one.wblesson", Progress())
    user.open(given)
    qtbot.waitUntil(lambda: len(window.state.project.records) == 1, timeout=60_000)
