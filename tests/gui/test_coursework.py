"""A homework in the window: tables, an ablation, a template of one's own, and the sum."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLabel

from workbench.engine.base.progress import Progress
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.storage.project_file import save_project
from workbench.engine.teaching.drawings import kept_drawings
from workbench.gui.widgets.table import Table

pytestmark = pytest.mark.usefixtures("own_templates", "documents")


@pytest.mark.slow
def test_a_table_is_copied_and_saved(window, user, qtbot, choose, tmp_path):
    user.open("sample:spam")
    runs = user.find("runs", Table)
    qtbot.keyClick(runs, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    header, line = QGuiApplication.clipboard().text().splitlines()
    assert header.split("\t") == runs.headers() and f"{100 * window.state.record.run.accuracy:.1f}" in line
    user.trigger("export-table")
    dialog = user.dialog()
    choose(dialog.format, ".tex")
    user.will_save(out := tmp_path / "documents.tex")
    user.click(dialog.save_button)
    qtbot.waitUntil(out.exists)
    assert out.read_text(encoding="utf-8").count("\\\\\n") == len(window.state.visible_rows()) + 1


@pytest.mark.slow
def test_a_cell_of_the_ablation_becomes_a_run(window, user, qtbot):
    user.open("sample:word-order")
    window.state.change_recipe(lambda recipe: recipe.with_templates(["words", "bigrams"]))
    user.settle()
    user.trigger("ablate")
    user.settle()
    table, before = window.tab("compare").ablation.table, len(window.state.project.records)
    assert [row[0].text for row in table.rows()] == ["(nothing)", "words", "bigrams"]
    assert table.cell(2, 2).text.startswith("50.0") and table.cell(2, 2).text.endswith("*")
    place = table.visualRect(table.model().index(2, 2)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    run = window.state.record.run
    assert (len(window.state.project.records), run.accuracy) == (before + 1, 0.5)
    assert (run.recipe.learner.title, run.recipe.template_names) == (table.headers()[2], ["words"])


@pytest.mark.slow
def test_saving_a_template_file_trains_again(window, user, qtbot, tmp_path):
    def save(code):
        records = len(window.state.project.records)
        path.write_text(code)
        qtbot.waitUntil(
            lambda: len(window.state.project.records) > records or "line" in user.notices(), timeout=60_000
        )
        user.settle()

    user.open("sample:spam")
    user.will_save(path := tmp_path / "mine.py")
    user.trigger("new-template")
    user.settle()
    first = window.state.record.run
    assert "mine" in first.recipe.template_names and user.find("template:mine", QCheckBox).isChecked()
    save("def features(document):\n    yield 'last=' + document.words[-1]\n")
    space = window.state.record.run.model(Progress()).tasks[""].space
    assert all(name.startswith("mine:last=") for name in space.names(list(space.ranges["mine"])))
    assert "cannot be trained again" in first.obstacles[0]
    window.state.select_document(row := int(window.state.visible_rows()[0]))
    user.settle()
    assert any("last=" in each.text() for each in window.findChildren(QLabel)), row
    save("def features(document):\n    yield document.words[500]\n")
    assert "IndexError" in user.notices() and "line 2 of mine.py" in user.notices()


@pytest.mark.slow
def test_a_project_waits_for_its_template_file(window, user, tmp_path):
    (path := tmp_path / "mine.py").write_text("def features(document):\n    yield document.words[0]\n")
    user.open("sample:spam")
    user.drop(path)
    user.click(user.dialog().accept_button)
    user.settle()
    accuracy = window.state.record.run.accuracy
    save_project(window.state.project, tmp_path / "a.wbproject", Progress())
    user.open("sample:topics")
    TEMPLATES.remove("mine")
    user.open(tmp_path / "a.wbproject")
    assert "mine" not in TEMPLATES and "needs the template file mine.py" in user.notices()
    user.drop(path)
    user.click(user.dialog().accept_button)
    user.settle()
    run = window.state.record.run
    assert (run.accuracy, run.obstacles) == (accuracy, []) and "mine" in run.recipe.template_names


def test_the_sum_for_a_document_and_for_typed_text(window, user, qtbot, choose, documents):
    user.open("sample:spam")
    window.state.select_document(row := int(window.state.visible_rows()[0]))
    user.settle()
    user.click(documents.pane.sum_button)
    dialog = user.dialog()
    qtbot.waitUntil(lambda: dialog.shown is not None, timeout=60_000)
    assert dialog.truth.currentData() == window.state.corpus.labels[row][0]
    dialog.close()
    view = window.show_tab("try_it").prediction
    view.show_document("claim your prize")
    qtbot.waitUntil(lambda: view.result is not None and "prize" in view.result.evidence.text, timeout=60_000)
    user.click(view.sum_button)
    dialog = user.dialog()
    qtbot.waitUntil(lambda: dialog.shown is not None)
    choose(dialog.truth, "ham")
    qtbot.waitUntil(lambda: '"ham"' in dialog.shown.steps[1].note)
    user.click(dialog.copy_latex)
    assert "word:prize & " in QGuiApplication.clipboard().text()
    dialog.close()


@pytest.mark.slow
def test_a_teacher_saves_a_lesson_and_a_student_drops_it(window, user, qtbot, reviews, tmp_path):
    user.open(reviews)
    user.toggle("bigrams")
    user.settle()
    window.show_tab("errors")
    first = window.state.run
    user.trigger("save-lesson")
    dialog = user.dialog()
    qtbot.keyClicks(dialog.title, "<b>Reviews")
    user.click(dialog.add_button)
    qtbot.keyClicks(dialog.cards[0].text, "Look.")
    qtbot.keyClicks(dialog.cards[1].question, "Why?")
    qtbot.keyClicks(dialog.cards[1].answer, "Noise.")
    user.will_save(path := tmp_path / "a.wblesson")
    user.click(dialog.save_button)
    user.settle()
    user.open("sample:spam")
    user.drop(path)
    user.settle()
    panel = user.find("lesson")
    # The lesson leaves out the sealed texts, so its own split seals none.
    assert window.state.run.recipe.features == first.recipe.features and not len(window.state.split.test)
    assert len(window.state.corpus) == len(first.corpus) - len(first.split.test)
    assert (window.navigation.current, panel.text.text()) == ("errors", "Look.")
    user.click(panel.on)
    assert panel.question.text() == "Question: Why?"
    user.click(panel.reveal)
    assert panel.question.text().endswith("Answer: Noise.")


@pytest.mark.slow
def test_a_lesson_keeps_the_points_that_were_placed(window, user, qtbot, tmp_path):
    playground = window.show_tab("playground").playground
    playground.add_point(0.25, 2)
    own = playground.points
    user.trigger("save-lesson")
    qtbot.keyClicks(user.dialog().title, "Mine")
    qtbot.keyClicks(user.dialog().cards[0].text, "Look.")
    user.will_save(path := tmp_path / "a.wblesson")
    user.click(user.dialog().save_button)
    user.settle()
    user.trigger("lesson-xor")
    assert (kept_drawings()[0].load().xy == own.xy).all()
    user.drop(path)
    user.settle()
    assert playground.points is not own and (playground.points.xy == own.xy).all()
    assert user.find("playground-source").currentText() == "The lesson's points"
