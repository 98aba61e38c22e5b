import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.corpus_kinds import KINDS
from workbench.engine.corpus.labels.classes import NONE


@pytest.fixture
def opened(window, user, tmp_path):
    def open_kind(name):
        window.show_tab("documents")
        window.activateWindow()
        user.open(next(kind for kind in KINDS if kind.name == name).write(tmp_path))

    return open_kind


@pytest.mark.slow
def test_the_chosen_label_has_its_own_matrix_and_threshold(window, user, opened, choose, qtbot):
    opened("several-labels")
    errors = window.show_tab("errors")
    choose(user.find("facet"), "travel")
    matrix = errors.show_view("Confusion")
    user.settle()
    assert matrix.figure.data.confusion.classes == ("(not travel)", "travel")
    view = errors.show_view("Threshold")
    user.settle()
    view.slider.setValue(view.slider.maximum())
    user.click(view.use)
    user.settle()
    scored = window.state.run.evaluation
    assert list(window.state.recipe.decision.own_thresholds()) == ["travel"]
    assert scored.by_class.recall[scored.corpus.classes.index("travel")] == 1


@pytest.mark.slow
def test_keys_tick_several_labels_or_none(window, user, opened, qtbot):
    opened("several-labels")
    user.trigger("label-from-scratch")
    user.settle()
    tab = window.show_tab("one_by_one")
    user.settle()
    first = tab.row
    for name in ("late", "rude"):
        qtbot.keyClick(tab, Qt.Key.Key_N)
        qtbot.keyClicks(tab.finder.line, name)
        qtbot.keyClick(tab.finder.line, Qt.Key.Key_Return)
    qtbot.keyClick(tab, Qt.Key.Key_Return)
    second = tab.row
    qtbot.keyClicks(tab, "0")
    third = tab.row
    qtbot.keyClicks(tab, "121")
    qtbot.keyClick(tab, Qt.Key.Key_Return)
    user.settle()
    assert [window.state.corpus.labels[row] for row in (first, second, third)] == [
        ("late", "rude"),
        (NONE,),
        ("rude",),
    ]


@pytest.mark.slow
def test_an_order_is_set_and_undone(window, user, opened):
    opened("three-classes")
    user.trigger("order-classes")
    user.click(user.dialog().down)
    user.click(user.dialog().accept_button)
    user.settle()
    assert (
        window.state.run.recipe.decision.order == ("sport", "food", "travel")
        and "mean_error" in window.state.run.figures
    )
    user.trigger("undo")
    user.settle()
    assert not window.state.run.figures


def test_a_disagreement_is_settled_and_the_originals_stay(window, user, opened):
    opened("coders")
    tab = window.show_tab("coders")
    user.settle()
    before, row = tab.coding, int(tab.coding.disagreements[0])
    assert len(list(tab.figures.rows())) == 4
    user.click(tab.takes[1])
    user.settle()
    assert window.state.corpus.labels[row] == (before.second[row],) and tab.coding.first == before.first


def test_disagreements_are_settled_by_keyboard(window, user, opened, qtbot):
    opened("coders")
    window.activateWindow()
    tab = window.show_tab("coders")
    user.settle()
    coding, rows = tab.coding, tab.coding.disagreements.tolist()
    assert {cells[0].text for cells in tab.by_class.rows()} == {"food", "sport"}
    for key in (Qt.Key.Key_2, Qt.Key.Key_Down, Qt.Key.Key_1, Qt.Key.Key_Slash):
        qtbot.keyClick(window.focusWidget(), key)
    qtbot.keyClicks(window.focusWidget(), "1 more")
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    user.settle()
    corpus = window.state.corpus
    settled = {row: corpus.written(row) for row in corpus.labelled_by("corrected").tolist()}
    assert settled == {rows[0]: coding.second[rows[0]], rows[2]: coding.first[rows[2]], rows[3]: "1 more"}


@pytest.mark.slow
def test_a_blind_sample_comes_back_as_a_second_coder(window, user, opened, tmp_path, monkeypatch):
    opened("two-classes")
    tab = window.show_tab("coders")
    user.settle()
    user.will_save(sample := tmp_path / "sample.csv")
    user.click(tab.sample)
    user.click(user.dialog().accept_button)
    user.settle()
    with sample.open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert len(rows) == len(window.state.visible_rows()) and not any(row[2] for row in rows)
    with (back := tmp_path / "second.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:2], "Food"] for row in rows)])
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(back)], ""))
    user.click(tab.add)
    user.settle()
    assert (tab.coding.between.texts, tab.coding.between.figures["kappa"][0]) == (len(rows), 0)
