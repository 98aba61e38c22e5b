import csv
import runpy

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins


@pytest.fixture
def tab(window, user, reviews, tmp_path):
    user.open(reviews)
    said = ["lovely superb fine", "awful dull grim", "lovely grim", "parking costs money"]
    rows = "".join(f"N{n},2026-0{1 + n % 2}-05,Visit {n} was {said[n % 4]}\n" for n in range(120))
    (path := tmp_path / "april.csv").write_text(f"id,date,text\n{rows}")
    window.activateWindow()
    window.show_tab("results")
    user.drop(path)
    user.settle()
    return window.tab("results")


@pytest.mark.slow
def test_a_drop_says_what_it_will_do_and_the_experiment_stays(window, tab):
    assert (window.state.corpus.name, len(tab.rows)) == ("reviews.csv", 120)
    assert (
        window.drop_hint.text() == "Drop to label with the model of run 1"
        and not window.drop_hint.isVisible()
    )
    window.show_tab("documents")
    assert window.services.meaning(["a.csv"]) == "Drop to open as a corpus"


@pytest.mark.slow
def test_the_slider_moves_texts_into_review(tab, user, qtbot):
    user.click(tab.views["review"])
    qtbot.keyClick(tab.slider, Qt.Key.Key_Home)
    assert len(tab.rows) == tab.applying.outcome.results.unfamiliar.sum() < 120
    qtbot.keyClick(tab.slider, Qt.Key.Key_End)
    assert len(tab.rows) == 120 and tab.accepted.text().startswith("0 accepted. 120 to review")


def test_a_review_joins_the_corpus_as_chosen_and_reaches_the_sheet(window, tab, user, qtbot, tmp_path):
    user.click(tab.review)
    user.settle()
    screen = window.tab("one_by_one")
    qtbot.waitUntil(lambda: screen.leave.isVisible())
    row, other = screen.row, next(name for name in screen.keys.names if name != screen.suggestion)
    qtbot.keyClicks(screen, str(1 + screen.keys.names.index(other)))
    corpus = window.state.corpus
    assert (corpus.origin(row), len(window.state.project.records)) == (origins.ONE_BY_ONE, 1)
    window.show_tab("results")
    user.settle()
    user.will_save(out := tmp_path / "out.csv")
    user.click(tab.export)
    user.settle()
    with out.open(encoding="utf-8-sig") as file:
        own = [
            (each["id"], each["label"]) for each in csv.DictReader(file) if each["label_origin"] != "model"
        ]
    assert own == [(corpus.ids[row], other)]


def test_shares_are_by_month_at_once(window, tab, user):
    shares = window.show_tab("shares")
    user.settle()
    assert shares.card.figure.data.panels[0].x_names == ["2026-01", "2026-02"]
    assert shares.table.model().rowCount() == 6


@pytest.mark.parametrize("saved", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_apply_asks_before_it_shows_the_test_set(window, tab, user, reviews, tmp_path, saved):
    project, sealed = window.state.project, len(window.state.split.test)
    if saved:
        window.state.run.model(Progress()).save(tmp_path / "m.wbmodel")
    user.drop(*[tmp_path / "m.wbmodel"] * saved, reviews)
    user.settle()
    assert f"{sealed} of these texts are in the test set" in tab.message.text() and not tab.table.isVisible()
    user.click(tab.leave_out)
    user.settle()
    assert len(tab.rows) == 120 - sealed and not project.openings
    user.drop(reviews)
    user.settle()
    user.click(tab.show_sealed)
    user.settle()
    assert (
        len(tab.rows) == 120
        and len(project.openings) == 1
        and (saved or "probably too high" in tab.notes.text())
    )


def test_what_cannot_be_exported_is_retrained_without(window, tab, user, tmp_path):
    window.state.change_recipe(lambda old: old.with_settings({"stemming": True}))
    user.settle()
    export = window.show_tab("export")
    user.settle()
    assert "stemming" in export.obstacle.text()
    user.will_save(out := tmp_path / "m.py")
    user.click(export.as_python)
    user.click(user.dialog().accept_button)
    user.settle()
    assert runpy.run_path(str(out))["predict"](["lovely superb"]) == ["good"]


@pytest.mark.slow
def test_labels_come_back_as_one_step(window, user, reviews, tmp_path, monkeypatch):
    user.open(reviews)
    corpus = window.state.corpus
    row = int(window.state.run.split.train[0])
    (path := tmp_path / "back.csv").write_text(
        f"label,text\nodd,{corpus.texts[row]}\ngood,Something else entirely\n"
    )
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    user.trigger("bring-labels-back")
    user.settle()
    assert [cells[1].text for cells in user.dialog().table.rows()] == ["0", "1", "0", "1"]
    user.click(user.dialog().accept_button)
    user.settle()
    assert (window.state.corpus.labels[row], len(window.state.corpus)) == (("odd",), 121)
    user.trigger("undo")
    assert window.state.corpus is corpus
