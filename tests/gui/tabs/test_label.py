import csv
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMenu

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.queue import open_rows
from workbench.engine.storage import journal
from workbench.engine.storage.project_file import load_project
from workbench.engine.workflows.starting import recover_project
from workbench.gui.state.autosaves import Autosave, autosave_folder, left_behind
from workbench.gui.tabs.label.estimate_panel import EstimatePanel
from workbench.gui.views.document_view import PAGE

Key = Qt.Key
WORDS = {"refund": "money back return", "delivery": "parcel late courier", "account": "password login locked"}


@pytest.fixture
def tab(window, user, tmp_path, monkeypatch, qtbot):
    monkeypatch.setattr("workbench.engine.labelling.text_map.with_vectors_at_hand", lambda recipe, _: recipe)
    chance, path = random.Random(0), tmp_path / "sheet.csv"
    with path.open("w", newline="") as file:
        rows = [
            (n, f"{' '.join(chance.sample(words.split(), 2))} about w{n}")
            for n, words in enumerate([*WORDS.values()] * 100)
        ]
        csv.writer(file).writerows([("id", "text"), *rows])
    window.activateWindow()
    user.drop(path)
    user.settle()
    assert window.navigation.current == "codebook"
    shown = window.show_tab("one_by_one")
    user.settle()
    shown.setFocus()
    return shown


@pytest.fixture
def press(qtbot, tab):
    def send(*keys):
        for key in keys:
            (qtbot.keyClicks if isinstance(key, str) else qtbot.keyClick)(tab.window().focusWidget(), key)

    return send


@pytest.fixture
def label(tab, press, user):
    def some(count):
        for _ in range(count):
            name = list(WORDS)[tab.row % 3]
            if name in tab.keys.names:
                press(str(1 + tab.keys.names.index(name)))
            else:
                press(Key.Key_N, name, Key.Key_Return)
        user.settle()

    return some


def text_in(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def test_a_sheet_with_no_labels_opens_in_label_and_labels_make_no_run(window, tab, label, press, user):
    assert "press N" in text_in(tab) and "column of labels" not in user.notices()
    label(1)
    assert "needs a second class" in text_in(tab)
    label(20)
    corpus, at = window.state.corpus, tab.row
    assert len(corpus.labelled_by("one by one")) == 21 and not window.state.project.records
    assert not np.isin(corpus.labelled, window.state.split.pool).any()
    press(Key.Key_Space)
    at, suggested = tab.row, tab.suggestion
    press(Key.Key_Return)
    assert window.state.corpus.labels[at] == (suggested,) != ("",)


@pytest.mark.slow
def test_half_a_name_finds_a_class_and_never_makes_one(window, tab, label, press):
    label(12)
    at = tab.row
    press("/", "zz", Key.Key_Return)
    assert tab.row == at
    press(Key.Key_Escape, "/", "re", Key.Key_Return)
    assert window.state.corpus.labels[at] == ("refund",) and len(window.state.corpus.classes) == 3
    press("n", "Refund", Key.Key_Return)
    assert len(window.state.corpus.classes) == 3


@pytest.mark.slow
def test_back_and_undo_return_to_the_text(window, tab, label, press, user):
    label(12)
    first = tab.row
    press("1")
    second = tab.row
    press(Key.Key_Left, "2")
    assert window.state.corpus.labels[first] == (tab.keys.names[1],) and tab.row == second
    for _ in range(2):
        user.trigger("undo")
    assert window.state.corpus.labels[first] == () and tab.row == first


def test_checks_are_blind_and_alone_give_the_estimate(window, tab, label, user):
    label(20)
    assert "Not checked yet" in text_in(tab.estimate)
    user.click(tab.estimate.check)
    for _ in range(50):
        assert tab.row in window.state.split.pool and tab.suggestion == ""
        name = "refund" if tab.row % 2 else list(WORDS)[tab.row % 3]
        user.click(tab.keys.buttons[tab.keys.names.index(name)])
    user.settle()
    checked = window.state.corpus.labelled_by("random check")
    right = np.mean([row % 2 == 0 or row % 3 == 0 for row in checked])
    assert tab.estimate.figure.text() == f"{right:.0%}" and "50 random texts" in text_in(tab.estimate)
    assert tab.row not in window.state.split.pool and not window.state.project.openings


@pytest.mark.slow
def test_search_results_labelled_in_bulk_give_no_accuracy(window, tab, press, user, qtbot):
    for query, name in (("money OR return", "refund"), ("parcel NOT late", "delivery")):
        press("s", query, Key.Key_Return)
        user.settle()
        user.click(tab.bulk)
        qtbot.keyClicks(user.dialog().box, name)
        user.click(user.dialog().accept_button)
        user.settle()
    corpus = window.state.corpus
    assert (
        list(corpus.by_origin) == ["in bulk"] and not np.isin(corpus.labelled, window.state.split.pool).any()
    )
    window.show_tab("overview")
    user.trigger("train")
    user.settle()
    tiles = text_in(user.find("scores"))
    assert "accuracy not known" in tiles and "%" not in tiles
    assert window.tab("overview").curve.card.figure.data.panels[0].y_name == "score on selected texts (%)"


def test_a_theme_is_split_and_labelled_whole(window, tab, user, qtbot):
    themes = window.show_tab("themes")
    user.settle()
    count = len(themes.themes)
    user.click(themes.split)
    user.settle()
    assert len(themes.themes) == count + 1
    user.click(themes.label_all)
    qtbot.keyClicks(user.dialog().box, "first")
    user.click(user.dialog().accept_button)
    assert window.state.corpus.labelled.tolist() == themes.themes[0].rows.tolist()


def test_rules_are_judged_refused_by_line_and_undone(window, tab, user):
    rules = window.show_tab("rules")
    rules.editor.setPlainText("refund: money\nnonsense")
    user.click(rules.apply)
    assert "Line 2" in rules.outcome.text()
    rules.editor.setPlainText("refund: money\ndelivery: parcel")
    user.click(rules.apply)
    user.settle()
    covered = sum(cells[1].number for cells in rules.table.rows())
    assert covered == len(window.state.corpus.labelled_by("rule")) > 50
    assert ["delivery", "courier"] in [[cell.text for cell in cells] for cells in rules.words.rows()]
    user.click(rules.rounds.more)
    user.settle()
    assert len(list(rules.rounds.table.rows())) == 2
    for _ in range(2):
        user.trigger("undo")
    assert rules.editor.toPlainText() == "" and not window.state.corpus.classes


@pytest.mark.slow
def test_the_split_link_goes_through_a_class(window, tab, label, press, user):
    label(12)
    members = np.flatnonzero(window.state.corpus.y == window.state.corpus.classes.index("refund"))
    user.click(tab.estimate.split)
    menu = tab.estimate.findChild(QMenu)
    next(each for each in menu.actions() if each.text() == "refund").trigger()
    menu.close()
    press(Key.Key_Return, "n", "exchange", Key.Key_Return)
    assert [window.state.corpus.labels[row] for row in members[:2]] == [("refund",), ("exchange",)]


@pytest.mark.slow
def test_the_rest_gets_the_models_labels(window, tab, label, user):
    label(20)
    user.click(tab.estimate.rest)
    user.click(user.dialog().accept_button)
    user.settle()
    assert len(window.state.corpus.labelled_by("model")) == 280 and len(window.state.corpus.learnable) == 20


def test_labels_are_on_disk_before_the_next_autosave(window, tab, label, press, qtbot):
    label(3)
    qtbot.waitUntil(lambda: any(autosave_folder().glob("sheet*.wbproject")))
    press("1", "1", "1")
    (path,) = autosave_folder().glob("sheet*.wbproject")
    project, _ = load_project(path, Progress())
    journal.replay(path.with_suffix(".labels"), project, Progress())
    assert len(project.corpus.labelled) == 6


KILLED = """
import os, sys
from PySide6.QtWidgets import QApplication
from workbench.engine.labelling import text_map
from workbench.gui.shell.window import MainWindow
from workbench.gui.state.autosaves import autosave_folder

text_map.with_vectors_at_hand = lambda recipe, _: recipe
app, window = QApplication(), MainWindow()
window.show()
window.open(["sample:tickets"])
while not window.state.project or window.show_tab("one_by_one").row is None:
    app.processEvents()
window.tab("one_by_one").give("first")
while not any(autosave_folder().glob("tickets*.wbproject")):
    app.processEvents()
for name in "abcde":
    window.tab("one_by_one").give(name)
os._exit(9)
"""


@pytest.mark.slow
def test_a_kill_loses_no_label(window, user):
    assert subprocess.run([sys.executable, "-c", KILLED], timeout=300).returncode == 9
    user.open(*autosave_folder().glob("tickets*.wbproject"))
    assert window.state.corpus.classes == (*"abcde", "first")


@pytest.mark.slow
def test_a_smaller_sheet_opens_while_a_late_row_waits_in_a_hidden_tab(window, tab, user, tmp_path):
    tab.go_through("", [int(tab.labelling.visible[-1])])
    window.show_tab("themes")
    (small := tmp_path / "small.csv").write_text(
        "id,text\n" + "".join(f"{n},a text on w{n}\n" for n in range(20))
    )
    user.drop(small)
    user.settle()
    window.show_tab("one_by_one")
    user.settle()
    assert tab.row < 20


@pytest.mark.slow
def test_page_down_turns_the_page_of_a_long_text(window, user, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.labelling.text_map.with_vectors_at_hand", lambda recipe, _: recipe)
    rows = "".join(f"{n},{f'word{n} ' * (PAGE // 5)}the end\n" for n in range(4))
    (path := tmp_path / "long.csv").write_text(f"id,text\n{rows}")
    user.drop(path)
    user.settle()
    tab = window.show_tab("one_by_one")
    user.settle()
    assert not tab.card.reader.text.toPlainText().endswith("the end")
    qtbot.keyClick(tab, Key.Key_PageDown)
    assert tab.card.reader.text.toPlainText().endswith("the end")


def test_not_saving_names_the_labels_at_stake_and_keeps_them(window, tab, label, user, qtbot):
    label(3)
    given = list(window.state.corpus.labels)
    window.close()
    assert "including 3 labels that you gave" in text_in(user.dialog())
    user.click("discard")
    qtbot.waitUntil(lambda: not window.isVisible())
    ((autosave, crashed),) = left_behind()
    assert (
        not crashed
        and list(recover_project(autosave.path, autosave.journal, Progress())[0].corpus.labels) == given
    )


@pytest.mark.parametrize("saved", [True, False])
def test_labels_are_recovered_though_no_autosave_was_written(
    window, tab, label, user, tmp_path, monkeypatch, saved
):
    def fail(*_):
        raise WorkbenchError("The disk is full.")

    monkeypatch.setattr(Autosave, "write", fail)
    if saved:
        label(2)
        user.will_save(tmp_path / "work.wbproject")
        user.trigger("save-project")
        user.settle()
    label(3)
    given = list(window.state.corpus.labels)
    # A kill leaves the files, and frees the lock.
    (journal_file,) = autosave_folder().glob("*.labels")
    shutil.copy(journal_file, journal_file.with_stem("sheet-killed"))
    ((autosave, _),) = left_behind()
    window.services.store.open(str(autosave.path))
    user.settle()
    assert list(window.state.corpus.labels) == given and len(window.state.corpus.labelled) == 3 + 2 * saved


def test_a_bulk_action_takes_the_ticked_texts_and_is_removed_after_newer_work(
    window, tab, label, user, qtbot
):
    tab.ask_to_label(tab.labelling.visible[:10])
    dialog = user.dialog()
    dialog.table.setCurrentIndex(dialog.table.model().index(0, 0))
    qtbot.keyClick(dialog.table, Key.Key_Space)
    dialog.box.setEditText("other")
    assert dialog.accept_button.text() == "Label 9 texts"
    unticked = dialog.rows[0]
    user.click(dialog.accept_button)
    user.settle()
    assert window.state.corpus.class_counts == {"other": 9} and not window.state.corpus.labels[unticked]
    tab.go_through("", tab.labelling.visible[20:23].tolist())
    label(3)
    (menu := user.find("remove-bulk", QMenu)).aboutToShow.emit()
    (action,) = menu.actions()
    assert action.text() == "Label 9 texts as other"
    action.trigger()
    assert len(window.state.corpus.labelled) == 3 and "other" not in window.state.corpus.classes


@pytest.mark.slow
def test_a_harmful_bulk_action_is_offered_for_removal(window, tab, label, user, qtbot):
    label(12)
    panel = tab.findChild(EstimatePanel)
    user.click(panel.check)
    label(50)
    rows = open_rows(window.state.corpus, tab.labelling.visible)
    window.state.relabel(
        Relabelling.by_hand(window.state.corpus, rows[rows % 3 == 0], "account"), "label many"
    )
    qtbot.waitUntil(panel.remove.isVisible, timeout=60_000)
    assert "Without “label many”, the model would get 100%" in text_in(panel)
    user.click(panel.remove)
    user.settle()
    assert len(window.state.corpus.learnable) == 12 and "Check at least 30 more" in text_in(panel)


def test_a_review_adds_only_the_texts_that_were_labelled_with_their_columns(
    window, tab, label, user, press, tmp_path
):
    label(12)
    results = window.show_tab("results")
    user.settle()
    lines = "".join(f"new-{n},2026-05-0{1 + n % 9},parcel for x{n} y{n}\n" for n in range(40))
    (path := tmp_path / "may.csv").write_text(f"id,date,text\n{lines}")
    user.drop(path)
    user.settle()
    results.slider.setValue(100)
    user.click(results.review)
    user.settle()
    press("1", "1")
    user.click(tab.leave)
    user.settle()
    added = window.state.corpus.take(range(300, len(window.state.corpus)))
    assert len(added) == len(added.labelled) == 2
    assert all(name.startswith("new-") for name in added.ids) and all(added.columns["date"])


def test_classes_that_have_no_key_are_counted_beside_the_way_to_find_them(tab, user):
    for number in range(11):
        tab.give(f"class {number}")
    user.settle()
    assert len(tab.keys.names) == 9
    assert "Show 2 more classes (/)" in [link.text() for link in tab.links.values()]
