"""The Errors and Try it tabs, worked as a user would."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit

from workbench.engine.base.progress import Progress
from workbench.gui.tabs.errors.tab import VIEWS
from workbench.gui.widgets.evidence_text import qt_offset

pytestmark = pytest.mark.qt_log_ignore("Mouse event .* not accepted")
LEFT = Qt.MouseButton.LeftButton


def cells(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def marked(box, test):
    """The words that carry a format, cut from the text as Qt counts it."""
    words, block = [], box.document().firstBlock()
    while block.isValid():
        units = block.text().encode("utf-16-le")
        ranges = [each for each in block.layout().formats() if test(each.format)]
        words += [
            units[2 * each.start : 2 * (each.start + each.length)].decode("utf-16-le") for each in ranges
        ]
        block = block.next()
    return words


def shaded(look):
    return look.background().style() != Qt.BrushStyle.NoBrush


@pytest.fixture
def errors(window, user, qtbot):
    window.show_tab("errors")

    def show(title):
        tab = window.show_tab("errors")
        qtbot.mouseClick(tab.bar, LEFT, pos=tab.bar.tabRect(list(VIEWS).index(title)).center())
        user.settle()
        return next(view for view in tab.findChildren(VIEWS[title]) if view.isVisible())

    return show


def test_a_cell_lists_its_documents_and_every_view_leads_to_some(window, user, errors, qtbot):
    user.open("sample:spam")
    view, found = errors("Confusion"), window.state.run.evaluation
    assert len(cells(view.pane.table)) == (~found.correct).sum()
    figure = view.figure
    at = figure.mapFromScene(figure.cells.mapToScene(figure.cells.boxes()[0, 1].center()))
    qtbot.mouseClick(figure.viewport(), LEFT, pos=at)
    user.settle()
    wrong = np.flatnonzero((found.truth == 0) & (found.predicted == 1))
    surest = found.rows[wrong[found.scores[wrong, 1].argmax()]]
    assert view.pane.title.text() == f"“ham” predicted as “spam” ({len(wrong)})"
    assert view.pane.reader.text.toPlainText() == found.corpus.texts[surest]
    assert (
        marked(view.pane.reader.text, shaded)
        and "More common here than in correct ham" in view.pane.note.text()
    )

    assert sum(int(line[2]) for line in cells(errors("Pairs").table)) == (~found.correct).sum()
    recalls = {line[0]: line[2] for line in cells(errors("Classes").table)}
    assert recalls["spam"] == f"{found.correct[found.truth == 1].mean():.1%}"
    fields = cells(errors("Fields").table)
    assert sum(int(line[1]) for line in fields) == len(found)
    assert len(cells(view.pane.table)) == int(fields[0][1])
    curves = errors("Curves")
    for title in ("Precision and recall", "Calibration"):
        qtbot.keyClick(curves.kind, Qt.Key.Key_Down)
        user.settle()
        assert curves.card.has_plot and curves.card.figure.title() == title


def test_a_threshold_that_loses_no_ham_goes_into_the_model(window, user, errors, qtbot):
    user.open("sample:spam")
    view = errors("Threshold")
    assert int(cells(view.table)[0][1]) > 0 and not view.use.isEnabled()
    user.click(view.search)
    promised = [int(line[1]) for line in cells(view.table)]
    user.click(view.use)
    user.settle()
    run = window.state.run
    assert (
        promised[0] == 0 and np.bincount(run.evaluation.truth[~run.evaluation.correct]).tolist() == promised
    )
    assert run.model(Progress()).recipe.decision.threshold > 0
    assert "expect more errors on new ones" in view.caption.text()
    qtbot.keyClick(view.slider, Qt.Key.Key_Left)
    assert cells(view.table)[0][1] == "1"
    user.click(view.reset)
    user.settle()
    assert window.state.run.recipe.decision.threshold is None


def test_a_suspect_is_corrected_in_place_and_the_list_stays_still(window, user, errors):
    user.open("sample:spam")
    view, state = errors("Suspects"), window.state
    before, corpus = cells(view.table), state.corpus
    row = corpus.texts.index(view.pane.reader.text.toPlainText())
    assert row in state.visible_rows()
    user.click(view.correct)
    user.settle()
    assert state.corpus.labels[row] == (before[0][1],) != corpus.labels[row]
    assert cells(view.table) == [[before[0][1], "corrected", before[0][2]], *before[1:]]
    assert view.table.current == 1
    state.step_edits(back=True)
    user.settle()
    assert cells(view.table) == before


@pytest.mark.slow
def test_views_explain_a_run_with_no_score_and_forget_the_last_corpus(window, user, errors, tmp_path):
    user.open("sample:spam")
    pane = errors("Threshold").pane
    (tmp_path / "few.csv").write_text("text,label\ngood day,a\nbad day,b\nfine day,c\n", encoding="utf-8")
    user.open(tmp_path / "few.csv")
    assert "trained on all its documents" in errors("Confusion").card.message.text()
    assert "trained on all its documents" in errors("Classes").caption.text()
    assert "too few" in errors("Suspects").caption.text()
    assert not cells(pane.table) and not pane.reader.isVisible()


@pytest.fixture
def prediction(window, user, qtbot):
    window.show_tab("try_it")

    def open_on(path):
        user.open(path)
        made = window.show_tab("try_it").prediction
        user.settle()
        made.show_document("")
        return made

    return open_on


def answered(qtbot, user, prediction, ready):
    qtbot.waitUntil(
        lambda: prediction.result is not None and ready(prediction.result.evidence), timeout=60_000
    )
    user.settle()
    return prediction.result.evidence


def test_typing_gives_the_models_own_answer_with_marks_that_survive_emoji(window, user, prediction, qtbot):
    made, text = prediction("sample:spam"), "😀😀 hello\n𝒳 <b>claim your free prize zzyzx"
    made.text.insertPlainText(text[:-6])
    qtbot.keyClicks(made.text, text[-6:])
    answered(qtbot, user, made, lambda evidence: evidence.text == text)
    model = window.state.run.model(Progress())
    assert made.answer.text() == model.predict([text])[0]
    sure = model.predict_proba([text]).max()
    assert cells(made.classes)[0][1] == (f"{sure:.1%}" if sure <= 0.999 else "> 99.9%")
    assert "free" in marked(made.text, shaded) and "zzyzx" in marked(
        made.text, lambda look: look.fontItalic()
    )
    total, *parts = (float(line[2].replace("−", "-")) for line in cells(made.features))
    assert total == pytest.approx(model.scores([text]).max(), abs=5e-4)
    assert sum(parts) == pytest.approx(total, abs=0.02)
    made.text.clear()
    qtbot.waitUntil(lambda: made.result is None and not cells(made.features))


@pytest.mark.slow
def test_a_click_or_a_mark_chooses_the_target(user, prediction, qtbot):
    made, text = prediction("sample:plant"), "😀 The plant makes cars and the plants need water"
    made.text.insertPlainText(text)
    assert answered(qtbot, user, made, lambda evidence: evidence.text == text).target == (6, 11)
    cursor = QTextCursor(made.text.document())
    cursor.setPosition(qt_offset(text, text.index("plants") + 2))
    qtbot.mouseClick(made.text.viewport(), LEFT, pos=made.text.cursorRect(cursor).center() + QPoint(1, 0))
    answered(qtbot, user, made, lambda evidence: text[slice(*evidence.target)] == "plants")
    made.text.moveCursor(QTextCursor.MoveOperation.End)
    qtbot.keyClicks(made.text, " in [[May]]")
    evidence = answered(qtbot, user, made, lambda evidence: evidence.text == f"{text} in May")
    assert (
        marked(made.text, lambda look: look.font().bold())
        == ["May"]
        == [evidence.text[slice(*evidence.target)]]
    )
    assert 'did not learn the senses of "May"' in made.note.text()


@pytest.mark.slow
def test_a_table_of_numbers_is_tried_through_its_fields(user, prediction, qtbot, tmp_path):
    lines = (f"{n + 0.5},{'red' if n % 3 else 'blue'},{'tall' if n > 20 else 'short'}" for n in range(40))
    (tmp_path / "t.csv").write_text("\n".join(["height,colour,class", *lines]), encoding="utf-8")
    made = prediction(tmp_path / "t.csv")
    box = next(each for each in made.findChildren(QLineEdit) if each.accessibleName() == "height")
    box.selectAll()
    qtbot.keyClicks(box, "3")
    answered(qtbot, user, made, lambda evidence: evidence.label == "short")
    qtbot.keyClicks(box, "9")
    answered(qtbot, user, made, lambda evidence: evidence.label == "tall")
    assert not made.text.isVisible()


@pytest.mark.slow
def test_typing_goes_to_the_text_as_soon_as_the_tab_is_shown(window, user):
    user.open("sample:spam")
    user.find("learner").setFocus()
    tab = window.show_tab("try_it")
    assert window.focusWidget() is tab.prediction.text
