"""A homework in the window from setting to marking, and the views that the course needs."""

import csv
import itertools

import pypdfium2
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from tests.homework import begin, hand_in, set_homework, train, write_corpus
from workbench.engine.base.progress import Progress
from workbench.engine.features.templates.files import load_templates
from workbench.engine.storage.project_file import save_project
from workbench.plots.canvas.style import DARK, LIGHT


def attach(user, panel, words):
    user.click(panel.answer.attach)
    menu = QApplication.activePopupWidget()
    next(each for each in menu.actions() if each.text().startswith(words)).trigger()
    menu.close()


@pytest.mark.slow
def test_a_homework_is_set_answered_and_handed_in(window, user, qtbot, tmp_path):
    user.open(write_corpus(tmp_path / "corpus.csv"))
    user.trigger("save-homework")
    dialog = user.dialog()
    qtbot.keyClicks(dialog.title, "Homework 1")
    user.click(dialog.add_button)
    for card, question in zip(dialog.cards, ("Why <b>so?", "And then?"), strict=True):
        qtbot.keyClicks(card.question, question)
        qtbot.keyClicks(card.answer, "Top secret.")
    qtbot.waitUntil(lambda: "60 texts" in dialog.teachers.text(), timeout=30_000)
    assert "340 texts" in dialog.students.text() and dialog.warning.isHidden()
    user.will_save(given := tmp_path / "one.wblesson")
    user.click(dialog.save_button)
    user.settle()
    assert "Top secret" in (tmp_path / "one-teacher-only.wblesson").read_text(encoding="utf-8")

    user.drop(given)
    user.settle()
    panel = user.find("lesson")
    assert panel.reveal.isHidden() and len(window.state.corpus) == 340
    qtbot.keyClicks(panel.answer.box, "Because <i>words matter.")
    qtbot.waitUntil(lambda: window.tab("overview").weights.card.has_plot, timeout=60_000)
    for words in ("Plot: Top weights", "Table: Runs", "Run 1"):
        attach(user, panel, words)
    user.toggle("bigrams")
    user.settle()
    user.click(panel.hand_in)
    dialog = user.dialog()
    assert "2. And then?" in dialog.status.text()
    user.will_save(handed := tmp_path / "ann.wbproject")
    user.click(dialog.accept_button)
    assert "Type your name" in dialog.problem.text() and not handed.exists()
    qtbot.keyClicks(dialog.name, "Ann Lee")
    qtbot.keyClick(dialog.runs, Qt.Key.Key_Down)
    user.click(dialog.accept_button)
    qtbot.waitUntil(lambda: "Send your teacher" in user.notices(), timeout=30_000)
    pages = pypdfium2.PdfDocument((tmp_path / "ann.pdf").read_bytes())
    text = " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())
    assert all(
        each in text for each in ("Ann Lee", "Why <b>so?", "Because <i>words matter.", "Not answered.")
    )

    user.open("sample:topics")
    assert panel.isHidden()
    user.drop(handed)
    user.settle()
    assert panel.isVisible() and panel.answer.box.toPlainText() == "Because <i>words matter."
    assert (len(panel.answer.answer.attachments), window.state.project.pinned.number) == (3, 1)


@pytest.mark.slow
@pytest.mark.usefixtures("own_templates")
def test_a_teacher_marks_and_comes_back(window, user, qtbot, tmp_path):
    students, teachers = set_homework(write_corpus(tmp_path / "corpus.csv"), tmp_path)
    (code := tmp_path / "mine.py").write_text("def features(document):\n    yield document.words[1]\n")
    train(project := begin(students))
    hand_in(project, tmp_path / "class" / "a.wbproject", "Ann", {0: "First of Ann.", 2: "Second of Ann."})
    train(project := begin(students), own=load_templates(code))
    hand_in(project, tmp_path / "class" / "b.wbproject", "Bo", {0: "First of Bo."})
    user.trigger("show:marking")
    tab, pane = window.tab("marking"), window.tab("marking").answers
    user.drop(students)
    user.settle()
    assert "is a file for students" in user.notices()
    user.drop(teachers)
    user.settle()
    user.drop(tmp_path / "class")
    user.settle()
    assert [(row[1].text, row[3].text == "–") for row in tab.table.rows()] == [("Ann", False), ("Bo", True)]

    qtbot.keyClicks(pane.points, "33")
    qtbot.keyClick(pane.points, Qt.Key.Key_Return)
    assert "0 to 3" in pane.problem.text() and pane.student.text() == "Ann"
    qtbot.keyClicks(pane.points, "2,5")
    qtbot.keyClicks(pane.comment, "Good.")
    qtbot.keyClick(pane.points, Qt.Key.Key_Return)
    assert (pane.student.text(), pane.points.text(), pane.comment.toPlainText()) == ("Bo", "", "")
    qtbot.keyClicks(pane.points, "1\r")
    assert (pane.student.text(), pane.asked.text()) == ("Ann", "What surprised you?")
    qtbot.keyClicks(pane.points, "2")

    user.click(tab.allow)
    dialog = user.dialog()
    assert dialog.code.toPlainText() == code.read_text() and not dialog.accept_button.isEnabled()
    dialog.table.setCurrentIndex(dialog.table.model().index(0, 0))
    qtbot.keyClick(dialog.table, Qt.Key.Key_Space)
    user.click(dialog.accept_button)
    user.settle()
    assert all(row.score for row in tab.marking.book.rows) and not tab.allow.isVisible()

    tab.marking.close()
    user.click(tab.resume)
    user.settle()
    user.will_save(out := tmp_path / "marks.csv")
    user.click(tab.export)
    user.settle()
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["student"], float(row["total points"]), row["Q1 comment"]) for row in rows] == [
        ("Ann", 4.5, "Good."), ("Bo", 1, "")
    ]  # fmt: skip


@pytest.mark.slow
def test_an_answer_in_the_playground_is_kept_and_a_polynomial_follows_its_degree(window, user, qtbot):
    user.trigger("lesson-polynomial")
    page, panel = window.tab("playground").show_regression(), user.find("lesson")
    box = page.form.editors["degree"].line
    box.selectAll()
    qtbot.keyClicks(box, "9\r")
    qtbot.waitUntil(lambda: "0.00 on the training points" in page.curve.figure.caption())
    assert len(list(page.weights.rows())) == 10
    qtbot.keyClicks(panel.answer.box, "It learnt the noise.")
    user.settle()
    assert window.navigation.current == "playground" and window.services.store.unsaved
    panel.end()
    window.show_tab("lessons")
    user.click("worksheet:0")
    assert page.isVisible() and panel.answer.box.toPlainText() == "It learnt the noise."


@pytest.mark.slow
def test_weights_are_typed_and_saved(window, user, qtbot, choose, tmp_path):
    user.trigger("lesson-by-hand")
    user.settle()
    tab = window.tab("weights")
    choose(tab._view, tab._view.itemData(tab._view.findText("By hand")))
    view, before = tab.by_hand, len(list(tab.by_hand.mistakes.rows()))
    choose(view.label, "spam")
    qtbot.keyClicks(view.feature, "free\r")
    user.settle()
    assert view.weights.cell(1, 0).text == "word:free" and 0 < len(list(view.mistakes.rows())) < before
    view.weights.model().setData(view.weights.model().index(1, 3), "−1")
    user.settle()
    assert len(list(view.mistakes.rows())) == before
    user.click(view.learn)
    user.settle()
    assert (
        view.weights.cell(1, 4).text.startswith("+")
        and window.state.run.measured.main.written in view.others.text()
    )
    save_project(window.state.project, saved := tmp_path / "weights.wbproject", Progress())
    user.open("sample:topics")
    assert not window.state.project.hand_weights
    user.open(str(saved))
    window.show_tab("weights")
    choose(tab._view, tab._view.itemData(tab._view.findText("By hand")))
    user.settle()
    assert [(each.feature, each.weight) for each in view.trial.weights] == [("(bias)", 1), ("word:free", -1)]


@pytest.mark.slow
def test_try_it_shows_a_networks_filters_and_names_a_tokens_role(window, user, qtbot):
    user.trigger("lesson-filters")
    user.settle()
    view = window.tab("try_it").prediction
    view.show_document("I like apples but not oranges")
    qtbot.waitUntil(
        lambda: view.filters.isVisible() and len(view.filters.figure.data.columns) == 7, timeout=60_000
    )
    shown = view.filters.figure.data
    assert shown.boxes and all(shown.values[row].argmax() == column for row, column, _ in shown.boxes)
    user.trigger("lesson-viterbi")
    user.settle()
    view.show_document("I met Anna")
    qtbot.waitUntil(lambda: view.answer.text() == "“I” is not in a name (O)", timeout=60_000)
    assert view.filters.isHidden()


@pytest.mark.slow
def test_on_a_projector_the_template_to_tick_and_the_weights_are_in_view(window, user, qtbot):
    def in_view(widget, down):
        return widget.visibleRegion().contains(QPoint(5, down))

    window.themes.set_larger(True)
    try:
        user.trigger("lesson-syntax")
        user.settle()
        qtbot.waitUntil(lambda: in_view(user.find("template:object-head"), 8))
        card = window.tab("overview").weights.card
        qtbot.waitUntil(lambda: card.has_plot and in_view(card.figure.viewport(), 70), timeout=20_000)
    finally:
        window.themes.set_larger(False)


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(name):
        linear = (
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()[:3]
        )
        return sum(share * value for share, value in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    low, high = sorted(map(luminance, (one, other)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=lambda theme: theme.name)
def test_words_stand_out_from_every_background(theme):
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    inks = ("text", "muted", "accent", "good", "bad", "caution")
    pairs = list(itertools.product(inks, ("window", "card", "selection", "warning_fill", "error_fill")))
    # In the dark, even the controls that are switched off, which WCAG does not ask for.
    pairs += [("on_accent", "accent"), *[("faint", "card"), ("faint", "window")] * theme.dark]
    assert [pair for pair in pairs if contrast(*(getattr(theme, each) for each in pair)) < 4.5] == []
