"""Where the workspaces meet: one part's work carried into another."""

import datetime
import random
import shutil
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from PySide6.QtWidgets import QPushButton

from tests.gui.test_every_kind import check
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import load_project
from workbench.gui.tabs import TABS

pytestmark = pytest.mark.slow

WORDS = {"refund": "money back return", "delivery": "parcel late courier", "account": "password login locked"}
RELEASED = Path(__file__).parents[1] / "engine/storage/data/project-1/kept.wbproject"


def press(window, user, text):
    user.click(
        next(each for each in window.findChildren(QPushButton) if text in each.text() and each.isVisible())
    )
    user.settle()


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    """With no labels, but with a column that could pass for them."""
    monkeypatch.setattr("workbench.engine.labelling.text_map.with_vectors_at_hand", lambda recipe, _: recipe)
    chance, book = random.Random(0), openpyxl.Workbook()
    book.active.append(["Ticket #", "Received", "Channel", "Message"])
    for number, words in enumerate([*WORDS.values()] * 100):
        text = f"{' '.join(chance.sample(words.split(), 2))} about w{number}"
        book.active.append([number, datetime.datetime(2026, 1 + number % 6, 2, 9), chance.choice("ab"), text])
    book.save(tmp_path / "sheet.xlsx")
    return tmp_path / "sheet.xlsx"


@pytest.fixture
def labelled(window, user, sheet):
    user.open(sheet)
    assert "“Channel” as the label, but the model does no better than guessing" in user.notices()
    press(window, user, "Label from scratch")
    tab = window.show_tab("one_by_one")
    user.settle()
    for _ in range(30):
        tab.give(list(WORDS)[tab.row % 3])
    user.settle()
    assert "doubt" not in window.notices.shown
    return window.state


def test_a_column_that_the_texts_predict_is_not_doubted(window, user, sheet):
    book = openpyxl.load_workbook(sheet)
    for number, row in enumerate(book.active.iter_rows(min_row=2)):
        row[2].value = "abc"[number % 3]
    book.save(sheet)
    user.open(sheet)
    assert "doubt" not in window.notices.shown


def test_from_a_bare_sheet_through_a_saved_project_to_all_its_rows_labelled(window, user, labelled, tmp_path):
    assert labelled.run is None
    window.show_tab("results")
    user.settle()
    assert len(labelled.run.split.train) == 30
    user.will_save(tmp_path / "work.wbproject")
    user.trigger("save-project")
    user.settle()
    window.show_tab("documents")
    user.open(tmp_path / "work.wbproject")
    window.show_tab("results")
    user.settle()
    press(window, user, "Or make a report on all 300")
    assert not labelled.project.openings
    user.will_save(tmp_path / "out.xlsx")
    press(window, user, "Export my sheet")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert [row[:2] for row in rows] == [(n, datetime.datetime(2026, 1 + n % 6, 2, 9)) for n in range(300)]
    assert [row[header.index("label")] for row in rows] == [*WORDS] * 100
    assert sum(row[header.index("label_origin")] != "model" for row in rows) == 30


def test_exported_predictions_hold_the_users_labels_and_open_nothing(window, user, labelled, tmp_path):
    window.show_tab("overview")
    user.settle()
    user.will_save(tmp_path / "out.xlsx")
    user.trigger("export-predictions")
    user.settle()
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert Counter(row[header.index("label_origin")] for row in rows) == {"model": 270, "one by one": 30}
    assert not labelled.project.openings


def test_a_project_of_format_1_serves_every_tab_and_keeps_its_runs(window, user, tmp_path):
    user.open(shutil.copy(RELEASED, tmp_path))
    state = window.state
    before = [(each.run.accuracy, each.run.split.test.tolist()) for each in state.project.records]
    sealed = state.split.test.tolist()
    for name in TABS:
        window.show_tab(name)
        check(window, user, name)
    state.change_recipe(lambda recipe: recipe.with_settings({"clean": "urls"}))
    user.settle()
    assert state.run.split.test.tolist() == sealed
    user.trigger("save-project")
    user.settle()
    again, _ = load_project(tmp_path / RELEASED.name, Progress())
    assert [(each.run.accuracy, each.run.split.test.tolist()) for each in again.records[:3]] == before
    assert (len(again.openings), again.records[-1].run.recipe.options.clean) == (1, "urls")


def test_the_whole_corpus_can_be_reached_beside_a_batch(window, user, labelled, tmp_path):
    tab = window.show_tab("results")
    (path := tmp_path / "new.csv").write_text("text\n" + "".join(f"some other text {n}\n" for n in range(40)))
    user.settle()
    user.drop(path)
    user.settle()
    for at, name, size in ((1, "The whole corpus", 300), (0, "new.csv", 40)):
        tab.batch_choice.activated.emit(at)
        user.settle()
        assert (tab.batch_choice.currentText(), len(tab.applying.outcome.results)) == (name, size)
