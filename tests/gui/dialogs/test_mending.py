import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QLabel

from workbench.gui.dialogs.classes import CLASS, KEEP, NAME

pytestmark = pytest.mark.usefixtures("documents")


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def words_in(dialog):
    return " ".join(each.text() for each in dialog.findChildren(QLabel))


def click_cell(qtbot, table, line, column, modifier=Qt.KeyboardModifier.NoModifier):
    box = table.visualRect(table.model().index(line, column))
    at = QPoint(box.left() + 10, box.center().y())
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, at)


def rename(qtbot, table, line, name):
    click_cell(qtbot, table, line, NAME)
    box = table.indexWidget(table.currentIndex())
    box.selectAll()
    qtbot.keyClick(box, Qt.Key.Key_Delete)
    qtbot.keyClicks(box, name)


def test_classes_are_merged_renamed_and_dropped_as_one_edit(window, user, qtbot, tmp_path):
    names = ["easy_ham", "hard_ham", "other", "spam"]
    user.open(
        write(
            tmp_path / "mail.csv",
            [["label", "text"], *([name, f"a {name} mail {n}"] for name in names for n in "12")],
        )
    )
    before = window.state.corpus
    user.trigger("classes")
    dialog = user.dialog()
    table = dialog.table
    assert not dialog.accept_button.isEnabled()
    for line in (0, 1):
        click_cell(qtbot, table, line, CLASS, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(dialog.into, "ham")
    qtbot.keyClick(dialog.into, Qt.Key.Key_Return)
    click_cell(qtbot, table, 2, KEEP)
    assert table.cell(2, NAME).text == "(dropped)"
    for name in ("", "ham"):
        rename(qtbot, dialog.table, 3, name)
        assert not dialog.accept_button.isEnabled()
    rename(qtbot, table, 3, "junk")
    assert dialog.outcome.text() == "Leaves 2 classes of 4. Drops 2 documents."
    user.click(dialog.accept_button)
    user.settle()
    assert window.state.run.corpus.class_counts == {"ham": 4, "junk": 2}
    assert window.commands["undo"].text() == "&Undo merge and drop classes"
    user.trigger("undo")
    assert window.state.corpus is before


@pytest.mark.slow
def test_typed_lines_and_files_are_added(window, user, qtbot, reviews, tmp_path, monkeypatch):
    user.open(reviews)
    user.trigger("add-documents")
    dialog = user.dialog()
    dialog.editor.setPlainText("Tasty, and cheap\n\nQuick")
    qtbot.keyClicks(dialog.labels, "GOOD")
    qtbot.waitUntil(dialog.accept_button.isEnabled)
    user.click(dialog.accept_button)
    user.settle()
    corpus = window.state.corpus
    assert corpus.texts[120:] == ["Tasty, and cheap", "Quick"] and corpus.labels[120:] == [("good",)] * 2

    more = write(tmp_path / "more.csv", [["text", "label"], ["So so", "middling"]])
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(more)], ""))
    user.trigger("add-documents")
    dialog = user.dialog()
    user.click(dialog.files)
    user.settle()
    assert "New classes: middling" in dialog.outcome.text()
    user.click(dialog.accept_button)
    user.settle()
    assert (window.state.corpus.texts[-1], window.state.corpus.labels[-1]) == ("So so", ("middling",))


@pytest.mark.slow
def test_naming_a_target_makes_a_word_sense_task(window, user, qtbot, reviews):
    user.open(reviews)
    user.trigger("name-target")
    dialog = user.dialog()
    qtbot.keyClicks(dialog.word, "zebra")
    user.settle()
    assert not dialog.accept_button.isEnabled() and "Name another word" in dialog.outcome.text()
    dialog.word.setText("serve")
    user.settle()
    assert "Leaves out the other 60" in dialog.outcome.text()
    qtbot.keyClick(dialog.word, Qt.Key.Key_Return)
    user.settle()
    corpus = window.state.run.corpus
    assert {text[slice(*span)] for text, span in zip(corpus.texts, corpus.targets, strict=True)} == {
        "served",
        "serves",
    }
    assert len(corpus) == 60 and "context" in [each.name for each in window.state.recipe.templates]


def test_each_health_finding_leads_to_its_documents(window, user, documents, tmp_path):
    rows = [["a", "the same words"], ["b", "other words"], ["b", "the same words"], ["a", "more of them"]]
    user.open(write(tmp_path / "copies.csv", [["label", "text"], *rows]))
    user.trigger("health")
    user.settle()
    tab = window.tab("health")
    assert "different labels" in words_in(tab) and "50.0%" in words_in(tab)
    user.click(tab.links["conflicts"])
    user.settle()
    assert documents.table.listing.rows.tolist() == [0, 2]


@pytest.mark.slow
def test_the_export_says_that_it_holds_sealed_rows_and_spares_the_source(window, user, reviews, tmp_path):
    user.open(reviews)
    source, sealed = reviews.read_bytes(), len(window.state.split.sealed)
    for path in (reviews, tmp_path / "mended.csv"):
        user.will_save(path)
        user.trigger("export-corpus")
        assert f"the {sealed} that are kept aside for the final test" in words_in(user.dialog())
        user.click(user.dialog().accept_button)
        user.settle()
    assert reviews.read_bytes() == source and "Choose another name" in user.notices()
    with (tmp_path / "mended.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == window.state.corpus.texts


@pytest.mark.slow
def test_a_name_typed_in_another_case_joins_the_class_that_has_it(window, user, qtbot, tmp_path):
    rows = ([name, f"a {name} mail {n}"] for name in ("Biling", "Billing", "Other") for n in "12")
    user.open(write(tmp_path / "mail.csv", [["label", "text"], *rows]))
    user.trigger("classes")
    dialog = user.dialog()
    rename(qtbot, dialog.table, 0, "billing")
    rename(qtbot, dialog.table, 2, "other")
    user.click(dialog.accept_button)
    user.settle()
    assert window.state.corpus.class_counts == {"Billing": 4, "other": 2}
