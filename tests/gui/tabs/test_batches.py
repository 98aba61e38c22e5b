"""Month after month in the window."""

import csv

import docx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

import workbench
from tests.months import USUAL, write_month
from workbench.engine.applying.batches import checks_of
from workbench.engine.corpus.edits import rename_classes
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.writing.tables import WorkbookSheet, write_workbook

NEW = USUAL | {"passport": 55}


@pytest.fixture
def tab(window, user, tmp_path):
    write_month(tmp_path / "april.csv", 4, {name: 2 * count for name, count in USUAL.items()}, labelled=True)
    window.show_tab("documents")
    user.open(tmp_path / "april.csv")
    window.activateWindow()
    return window.show_tab("what_changed")


@pytest.fixture
def month(user, tmp_path):
    def drop(name, number, counts):
        truth = write_month(tmp_path / name, number, counts)
        user.drop(tmp_path / name)
        user.settle()
        return truth

    return drop


@pytest.fixture
def check(tab, user, qtbot):
    def answer(truth, count=50):
        user.click(tab.checks.check)
        dialog, ids = user.dialog(), tab.applying.batch.corpus.ids
        for row in dialog.rows[:count]:
            topic = truth[ids[row]]
            qtbot.keyClicks(
                dialog, str(1 + dialog.keys.names.index(topic)) if topic in dialog.keys.names else "0"
            )
        if count < 50:
            qtbot.keyClick(dialog, Qt.Key.Key_Escape)
        user.settle()

    return answer


def lines(tab):
    return {cells[0].text: [each.text for each in cells[1:]] for cells in tab.table.rows()}


@pytest.mark.slow
def test_batches_keep_their_model_and_checks_through_a_save(
    window, tab, user, month, check, choose, tmp_path
):
    month("may.csv", 5, USUAL)
    truth = month("june.csv", 6, {"fraud": 130, "fees": 100, "cards": 70})
    assert tab.against.title.text() == "June 2026 against May 2026" and not tab.topics
    assert lines(tab)["fraud"][-1].startswith("up ")
    assert tab.chart.figure.data.panels[0].x_names == ["Apr 2026", "May 2026", "Jun 2026"]
    check(truth, 10)
    assert "You have checked 10" in tab.checks.basis.text() and window.services.store.unsaved_labels == 10
    check(truth)
    assert (
        "corrected by 60 random checks" in tab.checks.basis.text()
        and "check about" in tab.checks.basis.text()
    )
    before = lines(tab)
    window.state.change_recipe(lambda old: old.with_learner("naive-bayes"))
    user.settle()
    assert lines(tab) == before and tab.again.text() == "Label again with run 2" and tab.again.isVisible()
    user.will_save(tmp_path / "p.wbproject")
    user.trigger("save-project")
    user.settle()
    user.open(tmp_path / "p.wbproject")
    assert lines(tab) == before and "run 1" in tab.about.text() and not window.services.store.unsaved
    choose(tab.batch_choice, 0)
    assert (
        tab.against.title.text() == "May 2026 against April 2026"
        and "probably makes similar ones here" in tab.checks.basis.text()
    )
    # The same file again is the same batch, with its checks.
    user.drop(tmp_path / "june.csv")
    user.settle()
    assert lines(tab) == before and tab.batch_choice.count() == 2
    user.click(tab.remove)
    user.click(user.dialog().accept_button)
    user.settle()
    assert [each.name for each in tab.applying.batches] == ["may.csv"] and "May" in tab.against.title.text()


def test_one_click_makes_a_class_of_a_new_topic(window, tab, user, month):
    truth = month("may.csv", 5, NEW)
    assert "passport" in tab.topics[0].headline.text() and "check some" in tab.checks.basis.text()
    assert "are right" not in window.show_tab("results").accepted.text()
    window.show_tab("what_changed")
    # Until it has a class, the topic is still new in the next month.
    month("june.csv", 6, NEW)
    user.click(tab.topics[0].read)
    assert 50 <= user.dialog().table.model().rowCount() <= 60
    user.dialog().reject()
    user.click(tab.topics[0].make)
    user.settle()
    (name,) = set(window.state.corpus.classes) - set(USUAL)
    assert "assport" in name and 50 <= int(lines(tab)[name][0]) <= 60 and not tab.topics[0].make.isVisible()
    window.state.edit_corpus(rename_classes(window.state.corpus, {name: "ID", "fees": "costs"}), "rename")
    user.settle()
    assert set(lines(tab)) == {"ID", "costs", "fraud", "cards"} and lines(tab)["costs"][2] != "–"
    truth = month("july.csv", 7, NEW)
    labels = dict(zip(tab.applying.batch.corpus.ids, tab.applying.batch.labels, strict=True))
    assert not tab.topics and sum(labels[key] == ("ID",) for key in truth if truth[key] == "passport") >= 50


@pytest.mark.slow
def test_checks_reach_the_sheet_and_the_report(window, tab, user, month, check, qtbot, tmp_path):
    check(month("may.csv", 5, NEW))
    assert NONE in lines(tab) and "(" in lines(tab)["fraud"][1]
    user.click(tab.report)
    dialog = user.dialog()
    qtbot.keyClicks(dialog.title, "For the board")
    user.click(dialog.tables["channel",])
    user.will_save(tmp_path / "r.docx")
    user.click(dialog.accept_button)
    user.settle()
    said = [each.text for each in docx.Document(str(tmp_path / "r.docx")).paragraphs]
    assert said[0] == "For the board" and "Shares by channel" in said
    assert any("labelled 50 of these texts" in line and "checks were made on" in line for line in said)
    user.will_save(tmp_path / "out.csv")
    user.click(window.show_tab("results").export)
    user.settle()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert sum(each["label_origin"] == "random check" for each in csv.DictReader(file)) == 50
    again = workbench.apply(
        tab.applying.model,
        workbench.read(tmp_path / "out.csv"),
        earlier=workbench.read(tmp_path / "april.csv"),
    )
    shares = tab.applying.outcome.findings.shares
    assert [again["shares"][name]["estimate"] for name in shares.classes] == pytest.approx(
        shares.estimate, abs=0.01
    )
    # New labels need new checks, and the old answers stay as labels.
    window.show_tab("what_changed")
    window.state.change_recipe(lambda old: old.with_learner("naive-bayes"))
    user.settle()
    user.click(tab.again)
    user.click(user.dialog().accept_button)
    user.settle()
    shares = tab.applying.outcome.findings.shares
    assert (tab.applying.batch.model.run, shares.checks, shares.by_people, shares.corrected) == (
        2,
        0,
        50,
        False,
    )


@pytest.mark.slow
def test_a_saved_model_checks_one_file_and_joins_no_project(window, user, qtbot, tmp_path):
    many = {f"topic{letter}": 20 for letter in "abcdefghijkl"}
    write_month(tmp_path / "april.csv", 4, many, labelled=True)
    workbench.train(workbench.read(tmp_path / "april.csv"), templates=["words"]).save(tmp_path / "m.wbmodel")
    truth = write_month(tmp_path / "may.csv", 5, many)
    user.drop(tmp_path / "m.wbmodel", tmp_path / "may.csv")
    user.settle()
    tab = window.show_tab("shares")
    user.click(tab.checks.check)
    dialog, ids = user.dialog(), tab.applying.batch.corpus.ids
    for row in dialog.rows[:22]:
        qtbot.keyClicks(dialog.finder.line, truth[ids[row]])
        qtbot.keyClick(dialog.finder.line, Qt.Key.Key_Return)
    user.click(dialog.back)
    dialog.reject()
    user.settle()
    batch = tab.applying.batch
    assert [batch.corpus.labels[row] for row in checks_of(batch)] == [
        (truth[ids[row]],) for row in checks_of(batch)
    ]
    assert "21 random checks" in tab.checks.basis.text() and "not saved" in user.notices()
    assert window.state.project is None and not tab.batch_choice.isVisible()


@pytest.mark.slow
def test_a_check_has_the_number_keys_of_the_label_workspace(window, tab, user, month):
    window.state.relabel(Relabelling.of(range(60), ["atm"] * 60, "corrected"), "add a class")
    window.state.change_recipe(lambda old: old.with_learner("naive-bayes"))
    user.settle()
    month("may.csv", 5, USUAL)
    user.click(tab.checks.check)
    assert list(user.dialog().keys.names) == ["cards", "fees", "fraud", "atm"]
    user.dialog().reject()


@pytest.mark.slow
def test_corrections_that_come_back_are_not_taken_for_a_score(window, tab, user, month, tmp_path):
    month("may.csv", 5, USUAL)
    results = window.show_tab("results")
    user.settle()
    user.will_save(out := tmp_path / "out.csv")
    user.click(results.export)
    user.settle()
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows[:5]:
        row["label"] = "fees" if row["label"] == "fraud" else "fraud"
    with (back := tmp_path / "back.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    user.drop(back)
    user.settle()
    assert "You have labelled 5." in results.accepted.text()
    assert results.applying.outcome.findings.drift is None


@pytest.mark.slow
def test_a_note_on_a_batch_does_not_send_the_user_to_the_import_options(window, tab, user, tmp_path):
    write_month(tmp_path / "may.csv", 5, USUAL)
    with (tmp_path / "may.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    sheets = [WorkbookSheet("May", header, rows), WorkbookSheet("Notes", ["mine"], [])]
    write_workbook(tmp_path / "may.xlsx", sheets)
    user.drop(tmp_path / "may.xlsx")
    user.settle()
    said = " ".join(each.text() for each in window.findChildren(QLabel))
    assert "into a new Excel file" in said and "import options" not in said
