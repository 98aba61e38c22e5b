import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QScrollArea

from workbench.engine.corpus.splitting.splits import Split
from workbench.gui.panels.recipe import RecipePanel

pytestmark = pytest.mark.slow


def test_tab_follows_the_layout_even_through_a_form_that_was_made_late(window, user, qtbot):
    user.open("sample:topics")
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    learner = user.find("learner", QComboBox)
    learner.setFocus()
    learner.setCurrentIndex(learner.findData("naive-bayes"))
    user.settle()
    stops = []
    while len(stops) < 200 and (not stops or window.focusWidget() is not learner):
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        stops.append(window.focusWidget().accessibleName() or window.focusWidget().text())
    expected = ["Variant", "Retrain on every change", "Views", "Curve", "Export Learning curve", "Runs"]
    expected += ["Health", "Words", "Weighting", "Learner"]
    assert [stop for stop in stops if stop in expected] == expected
    assert stops[0] == "Variant"


def test_the_pin_link_says_what_a_click_will_do(user):
    user.open("sample:topics")
    link = user.find("pin-link", QPushButton)
    user.click(link)
    assert link.text() == "Unpin"
    user.toggle("trigrams")
    user.settle()
    assert link.text() == "Pin"


def test_a_long_split_takes_two_lines(window, user, monkeypatch):
    described = "Train 150,399 / validation 110,801 / test 110,800"
    monkeypatch.setattr(Split, "describe", lambda _: described)
    user.open("sample:topics")
    split = user.find("split")
    assert split.text().splitlines() == ["Train 150,399 / validation 110,801", "test 110,800"]
    assert split.sizeHint().width() <= split.width()


def test_runs_of_names_are_listed_by_entity_f1(window, user):
    user.open("sample:names")
    runs = user.find("runs").model()
    assert runs.headerData(3, Qt.Orientation.Horizontal) == "entity F1"
    assert runs.index(0, 3).data() == f"{window.state.run.figures['entity_f1']:.1%} validation"


def test_details_at_the_foot_of_the_list_open_in_view_and_a_new_corpus_starts_at_the_top(window, user, qtbot):
    window.resize(1280, 720)
    user.open("sample:serve")
    user.click(user.find("details:object-head"))
    about = next(each for each in window.findChildren(QLabel) if "object-head:meals" in each.text())
    qtbot.waitUntil(lambda: about.visibleRegion().boundingRect() == about.rect())
    user.open("sample:plant")
    assert window.findChild(RecipePanel).findChild(QScrollArea).verticalScrollBar().value() == 0
