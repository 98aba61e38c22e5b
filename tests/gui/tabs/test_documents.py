import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFont

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import relabel
from workbench.engine.runs.project import Project
from workbench.gui.state.edits import BUSY, CHANGED, start_edit
from workbench.gui.views.document_view import PAGE


def cells(tab, title):
    model = tab.table.model()
    titles = [
        model.headerData(position, Qt.Orientation.Horizontal) for position in range(model.columnCount())
    ]
    titles = [name.rstrip(" ▴▾") for name in titles]
    return [model.index(line, titles.index(title)).data() for line in range(model.rowCount())]


def listed(tab):
    return [int(name) - 1 for name in cells(tab, "id")]


def click_line(qtbot, tab, line, modifier=Qt.KeyboardModifier.NoModifier):
    position = tab.table.visualRect(tab.table.model().index(line, 1)).center()
    qtbot.mouseClick(tab.table.viewport(), Qt.MouseButton.LeftButton, modifier, position)


def show(window, user, corpus):
    window.state.open_project(lambda _: Project.start(corpus))
    user.settle()
    window.show_tab("documents")
    user.settle()


def bold_pieces(tab):
    block, found = tab.pane.reader.text.document().begin(), []
    while block.isValid():
        for stretch in block.layout().formats():
            if stretch.format.fontWeight() == QFont.Weight.Bold:
                units = block.text().encode("utf-16-le")
                found.append(
                    units[2 * stretch.start : 2 * (stretch.start + stretch.length)].decode("utf-16-le")
                )
        block = block.next()
    return found


@pytest.fixture
def tab(documents, user, reviews):
    user.open(reviews)
    return documents


def test_only_unsealed_documents_are_listed_until_the_test_set_is_opened(tab, window, user):
    state = window.state
    first, sealed = state.record, set(state.split.sealed.tolist())
    assert sealed and set(listed(tab)) == set(range(120)) - sealed
    assert f"{len(sealed)} more kept aside for the final test" in tab.count.text()
    state.open_test(first)
    user.settle()
    assert listed(tab) == list(range(120))
    tested = {row for row, part in enumerate(cells(tab, "part")) if part == "test"}
    assert tested == set(state.split.test.tolist())
    state.select(first)
    assert not sealed & set(tab.table.selected_rows().tolist()) and tab.table.model().rowCount() == 0
    user.settle()
    assert set(listed(tab)) == set(range(120)) - sealed


@pytest.mark.slow
def test_show_only_keeps_the_order_counts_the_sealed_and_can_be_removed(tab, window, user):
    visible, sealed = window.state.visible_rows(), window.state.split.sealed
    tab.search.setText("no such words")
    window.state.show_documents([visible[5], *sealed[:3], visible[2]], "with <b> & more")
    user.settle()
    assert listed(tab) == [visible[5], visible[2]]
    assert "with <b> && more" in tab.chip.text() and "3 kept aside for the final test" in tab.withheld.text()
    user.click(tab.chip)
    user.settle()
    assert listed(tab) == visible.tolist() and not tab.chip.isVisible()


def test_search_and_filters_combine(tab, window, user, qtbot, choose):
    state = window.state
    corpus, visible, found = state.corpus, state.visible_rows().tolist(), state.run.evaluation
    qtbot.keyClicks(tab.search, "SUPERB")
    qtbot.keyClick(tab.search, Qt.Key.Key_Return)
    user.settle()
    superb = [row for row in visible if "superb" in corpus.texts[row]]
    assert listed(tab) == superb
    choose(tab.classes, "bad")
    assert listed(tab) == [row for row in superb if corpus.labels[row] == ("bad",)]
    tab.search.clear()
    choose(tab.classes, "")
    assert listed(tab) == [row for row in visible if row >= 116] != []
    choose(tab.classes, "good")
    user.click(tab.errors)
    user.settle()
    wrong = [row for row in found.rows[~found.correct].tolist() if corpus.labels[row] == ("good",)]
    assert listed(tab) == wrong != []
    assert set(cells(tab, "predicted")) == {"✗ bad"}


def test_a_label_is_corrected_in_place_and_undone(tab, window, user, qtbot, reviews):
    state, source = window.state, reviews.read_bytes()
    before, row = state.corpus, listed(tab)[3]
    click_line(qtbot, tab, 3)
    assert state.selected_row == row and before.texts[row] in tab.pane.reader.text.toPlainText()
    qtbot.keyClick(tab.table, Qt.Key.Key_F2)
    box = tab.table.indexWidget(tab.table.currentIndex())
    box.lineEdit().selectAll()
    qtbot.keyClicks(box, "go")
    box.completer().popup().hide()
    qtbot.keyClick(box, Qt.Key.Key_Return)
    user.settle()
    assert state.corpus.labels[row] == ("go",) and cells(tab, "label")[3] == "go"
    assert len(state.project.undo) == 1 and tab.table.current_row() == row
    assert window.commands["undo"].text() == f"&Undo label document {row + 1} as go"
    user.trigger("undo")
    user.settle()
    assert state.corpus is before and cells(tab, "label")[3] == before.labels[row][0]
    user.trigger("redo")
    user.settle()
    assert state.corpus.labels[row] == ("go",) and reviews.read_bytes() == source


@pytest.mark.slow
def test_escape_and_arrow_keys_change_no_label(tab, window, user, qtbot):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(tab.table, Qt.Key.Key_F2)
    box = tab.table.indexWidget(tab.table.currentIndex())
    box.lineEdit().setModified(True)
    box.setEditText("bad" if box.currentText() == "good" else "good")
    qtbot.keyClick(box, Qt.Key.Key_Escape)
    qtbot.keyClick(tab.pane.labels, Qt.Key.Key_Down)
    tab.pane.labels.hidePopup()
    user.settle()
    assert not window.state.project.undo


@pytest.mark.slow
def test_several_rows_are_labelled_at_once(tab, window, qtbot, choose):
    before, rows = window.state.corpus, listed(tab)[1:6]
    click_line(qtbot, tab, 1)
    click_line(qtbot, tab, 5, Qt.KeyboardModifier.ShiftModifier)
    choose(tab.pane.labels, "")
    changed = [row for row in range(120) if window.state.corpus.labels[row] != before.labels[row]]
    assert changed == rows and cells(tab, "label")[1:6] == ["no label"] * 5


@pytest.mark.slow
def test_a_corrected_error_leaves_the_list_before_retraining_and_the_next_is_selected(
    tab, window, user, choose
):
    window.state.set_live(False)
    user.click(tab.errors)
    user.settle()
    errors = listed(tab)
    choose(tab.pane.labels, cells(tab, "predicted")[0].removeprefix("✗ "))
    assert listed(tab) == errors[1:] and window.state.selected_row == errors[1]
    assert BUSY not in user.notices()


@pytest.mark.slow
def test_an_edit_does_not_land_on_a_corpus_that_changed_meanwhile(tab, window, user):
    state, gate = window.state, threading.Event()
    corpus = state.corpus
    start_edit(state, corpus, "slow", lambda _: gate.wait(10) and relabel(corpus, [0], "slow"))
    start_edit(state, corpus, "second", lambda _: relabel(corpus, [1], "second"))
    assert BUSY in user.notices()
    state.edit_corpus(relabel(corpus, [2], "quick"), "quick")
    gate.set()
    user.settle()
    assert state.corpus.classes == ("bad", "good", "quick") and CHANGED in user.notices()


def test_the_target_is_aligned_and_marked_after_emoji_and_line_ends(documents, window, user):
    show(window, user, Corpus.from_texts(["😀😀 a\r\nb 𝒳 [[plant]] grew <b>", "the [[plants]] shut"], "ab"))
    assert cells(documents, "before") == ["😀😀 a b 𝒳", "the"]
    assert cells(documents, "target") == ["plant", "plants"]
    assert cells(documents, "after") == ["grew <b>", "shut"]
    assert bold_pieces(documents) == ["plant"]
    assert documents.pane.reader.text.toPlainText().endswith("grew <b>")
    assert not documents.errors.isEnabled() and cells(documents, "part") == ["train", "train"]


def test_a_very_long_text_opens_at_its_target_and_can_be_read_to_its_end(documents, window, user):
    text = "word " * (PAGE // 2) + "[[plant]] " + "more " * (PAGE // 5) + "end"
    show(window, user, Corpus.from_texts([text, "a [[plant]]"], "ab"))
    pane = documents.pane.reader
    assert bold_pieces(documents) == ["plant"] and max(map(len, cells(documents, "before"))) <= 300
    while pane.back.isEnabled():
        user.click(pane.back)
    pages = [pane.text.toPlainText()]
    while pane.on.isEnabled():
        user.click(pane.on)
        pages.append(pane.text.toPlainText())
    assert "".join(pages) == window.state.corpus.texts[0]


@pytest.mark.slow
def test_a_numeric_table_shows_its_numbers(documents, user, tmp_path):
    path = tmp_path / "sizes.csv"
    path.write_text("width,height,class\n1.5,0,a\n2,,b\n3,4.25,a\n5,6,b\n", encoding="utf-8")
    user.open(path)
    assert cells(documents, "height") == ["0", "", "4.25", "6"]
    assert "width: 1.5" in documents.pane.reader.text.toPlainText()


@pytest.mark.slow
def test_a_corpus_of_several_words_lists_the_chosen_word(documents, window, user):
    texts = ["a [[bank]] loan", "river [[bank]]", "a [[bass]] solo", "sea [[bass]]"]
    show(window, user, replace(Corpus.from_texts(texts, "abcd"), tasks=["bank", "bank", "bass", "bass"]))
    window.state.set_task("bass")
    user.settle()
    assert cells(documents, "label") == ["c", "d"]
    documents.show_only(np.array([0, 3]), "both")
    user.settle()
    assert listed(documents) == [0, 3]


@pytest.mark.slow
def test_a_header_sorts_like_a_concordance_and_then_restores_the_order(documents, window, user, qtbot):
    texts = ["a zoo [[plant]] Nine", "z  ant [[plant]] ten", "m Bee [[plant]] eight"]
    show(window, user, Corpus.from_texts(texts, "aba", fields={"size": [10, 9, 100]}))
    header, orders = documents.table.horizontalHeader(), []
    for title in ("before", "before", "before", "after", "size"):
        position = [each.title for each in documents.table.columns].index(title)
        at = QPoint(header.sectionViewportPosition(position) + 15, 8)
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=at)
        user.settle()
        orders.append(listed(documents))
    assert orders == [[1, 2, 0], [0, 2, 1], [0, 1, 2], [2, 0, 1], [1, 0, 2]]
