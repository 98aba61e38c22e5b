"""The first screen: the main score, each template's worth, and the estimate where labels were chosen."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QLabel

from tests.engine.labelling.test_honest_scores import P, Work
from workbench.engine.corpus.labels import origins
from workbench.engine.storage.project_file import save_project

pytestmark = pytest.mark.slow


def tiles(user):
    return [
        each.accessibleName() for each in user.find("scores").findChildren(QFrame) if each.accessibleName()
    ]


def test_another_main_score_drives_the_tile_the_curve_and_the_runs(window, user, qtbot):
    window.show_tab("overview")
    user.open("sample:names")
    assert "validation entity F1" in tiles(user)[0]
    user.click("main-score")
    menu = QApplication.activePopupWidget()
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[2]).center())
    user.settle()
    assert tiles(user)[0].startswith(f"{window.state.run.macro_f1:.1%} validation macro-F1")
    assert window.tab("overview").curve.card.figure.data.panels[0].y_name == "macro-F1 (%)"
    runs = user.find("runs").model()
    assert runs.index(0, 3).data() == runs.index(1, 3).data() == f"{window.state.run.macro_f1:.1%} validation"


def test_a_click_on_a_worth_gives_the_score_alone_and_the_cost_of_removing(window, user, qtbot):
    user.open("sample:word-order")
    worth = user.find("worth:bigrams", QLabel)
    qtbot.waitUntil(lambda: bool(worth.text()), timeout=60_000)
    assert float(worth.text()) > 40 and worth.property("role") == "good"
    user.click(worth)
    shown = " ".join(each.text() for each in worth.parent().findChildren(QLabel) if each.isVisible())
    assert "With this template alone, the model scores" in shown and "switch it off, the model loses" in shown


@pytest.mark.parametrize("checks", [0, 50])
def test_chosen_labels_show_the_estimate_and_the_checks_that_were_missed(window, user, checks, tmp_path):
    work = Work()
    work.give(work.visible[:12], origins.IN_BULK)
    work.give(work.pool[:checks], origins.CHECK)
    work.project.add(run := work.run())
    save_project(work.project, tmp_path / "p.wbproject", P)
    window.show_tab("overview")
    user.open(tmp_path / "p.wbproject")
    first, listed = tiles(user)[0], user.find("runs").model().index(0, 3).data()
    errors = window.show_tab("errors")
    user.settle()
    if not checks:
        assert "not known" in first and tiles(user)[2].startswith("–") and listed == "no checks yet"
        assert "No random checks yet" in errors.headline.text()
        return
    value = f"{run.main_score['value']:.1%}"
    assert first.startswith(f"{value} accuracy 50 random checks") and listed == f"{value}, 50 checks"
    assert errors.pane.title.text() == f"Random checks that it got wrong ({(~run.measured.correct).sum()})"
