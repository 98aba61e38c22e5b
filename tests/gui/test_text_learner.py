"""A learner that reads raw text and has no weights: each view works, or says why it is empty."""

import csv
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QTabBar

import workbench
from workbench.gui.tabs import WORKSPACES
from workbench.gui.views.plot_card import PlotCard

# What a view would say if it took features and weights for granted, or never finished.
NONSENSE = re.compile(r"\b0 (active )?features|unexpected|■|Strongest|^(Drawing|Working|Weighing).*…$")


def in_view(parent, kind):
    return [each for each in parent.findChildren(kind) if each.isVisible()]


def text_in(parent):
    return "\n".join(each.text() for each in in_view(parent, QLabel))


@pytest.fixture
def trained(text_learner, window, user, documents, reviews, choose):
    user.open(reviews)
    window.show_tab("compare")
    choose(user.find("learner"), text_learner)
    assert window.state.run.recipe.learner.name == text_learner
    return window.state.run


def test_every_view_works_or_says_why_not(window, user, trained, qtbot):
    seen = {}

    def look(tab, name):
        user.settle()
        if name == "try_it":
            qtbot.waitUntil(tab.prediction.answer.isVisible, timeout=60_000)
        seen[name] = text_in(tab)
        assert not [line for line in text_in(window).splitlines() if NONSENSE.search(line)], name
        assert not {"unexpected", "error"} & window.notices.shown.keys(), (name, user.notices())
        assert all(card.has_plot or card.message.text().endswith(".") for card in in_view(tab, PlotCard)), (
            name
        )
        shown = {each.text() for each in in_view(tab, QPushButton)}
        assert not shown & {"Show the calculation", "How the model scores it"}, name

    for name in [
        each.name for workspace in WORKSPACES for each in workspace.tabs if workspace.name != "learn"
    ]:
        user.trigger(f"show:{name}")
        look(tab := window.tab(name), name)
        for bar in in_view(tab, QTabBar):
            for page in filter(bar.isTabVisible, range(bar.count())):
                qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(page).center())
                # Another model, which has weights, finds the suspect labels.
                if bar.tabText(page) != "Suspects":
                    look(tab, f"{name}, {bar.tabText(page)}")
        for box in in_view(tab, QComboBox):
            if box.objectName() in ("plot:curve", "plot:view", "plot:show"):
                for index in range(1, box.count()):
                    box.showPopup()
                    qtbot.keyClick(box.view(), Qt.Key.Key_Down)
                    qtbot.keyClick(box.view(), Qt.Key.Key_Return)
                    look(tab, f"{name}, {box.itemText(index)}")
    for name in ("overview", "boundary", "weights", "weights, Table", "inside", "rules"):
        assert re.search("no (features or )?weights", seen[name]), name
    for name in ("errors", "compare", "try_it"):
        assert "cannot show which words" in seen[name], name
    assert "no numeric option" in seen["curves, by an option"]
    assert "may hold parts of your documents" in seen["export"]
    assert not window.tab("try_it").prediction.features.isVisibleTo(window.tab("try_it"))
    assert user.find("runs").model().index(0, 2).data() == "raw text"


def test_it_labels_new_texts_and_is_exported(window, user, trained, tmp_path):
    (new := tmp_path / "new.csv").write_text("text\nlovely superb fine warm\nawful dull grim cold\n")
    user.trigger("show:results")
    user.drop(new)
    user.settle()
    user.will_save(tmp_path / "out.csv")
    user.click(window.tab("results").export)
    user.settle()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["good", "bad"]
    user.will_save(tmp_path / "m.wbmodel")
    user.trigger("export-model")
    user.click(user.dialog().accept_button)
    user.settle()
    assert workbench.load_model(tmp_path / "m.wbmodel").predict(["awful dull grim cold"]) == ["bad"]
    user.will_save(tmp_path / "weights.csv")
    user.trigger("export-weights")
    user.settle()
    assert "has no weights" in user.notices()


def test_it_suggests_labels(window, user, trained, qtbot):
    user.trigger("show:one_by_one")
    user.settle()
    tab = window.tab("one_by_one")
    qtbot.keyClick(tab, Qt.Key.Key_Space)
    user.settle()
    row, suggested = tab.row, tab.suggestion
    assert tab.labelling.predictions.model.learner.name == "compression"
    assert "cannot show which words" in text_in(tab)
    qtbot.keyClick(tab, Qt.Key.Key_Return)
    assert window.state.corpus.labels[row] == (suggested,) != ("",)


@pytest.mark.slow
def test_its_report_names_no_template_and_says_what_is_missing(user, trained, tmp_path):
    user.will_save(tmp_path / "report.html")
    user.trigger("export-report")
    user.settle()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "It reads the raw text, and no template." in page and "has no weights to show" in page
    assert "<img" in page and ">words<" not in page
