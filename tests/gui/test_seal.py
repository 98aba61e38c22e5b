"""No sealed text reaches any tab or export, before the test set is opened or after leaving that run."""

import random
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from workbench.gui.tabs import TABS

CODE = re.compile(r"zq\d{3}")
EXPORTS = {"report": ".html", "predictions": ".csv", "weights": ".csv", "matrix": ".svm", "script": ".py"}


def words_in(window):
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        yield widget.toolTip()
        if isinstance(widget, QLabel | QLineEdit):
            yield widget.text()
        elif isinstance(widget, QTextEdit | QPlainTextEdit):
            yield widget.toPlainText()
        elif isinstance(widget, QAbstractItemView) and widget.inherits("QTableView"):
            model = widget.model()
            for row in range(model.rowCount()):
                for column in range(model.columnCount()):
                    yield str(model.index(row, column).data(Qt.ItemDataRole.DisplayRole))


@pytest.fixture
def shown(window, user, tmp_path):
    """The codes of the documents that can be found in the tabs and the exports."""

    def shown():
        words = []
        for each in TABS.values():
            tab = window.show_tab(each.name)
            user.settle()
            words += words_in(window)
            for bar in tab.findChildren(QTabBar):
                for index in filter(bar.isTabVisible, range(bar.count())):
                    bar.setCurrentIndex(index)
                    user.settle()
                    words += words_in(window)
        for name, suffix in EXPORTS.items():
            user.will_save(tmp_path / f"out-{name}{suffix}")
            user.trigger(f"export-{name}")
            user.settle()
        for path in tmp_path.glob("out-*"):
            words.append(path.read_text(encoding="utf-8"))
            path.unlink()
        return set(CODE.findall(" ".join(words)))

    return shown


@pytest.mark.slow
def test_sealed_texts_are_seen_only_with_the_run_that_opened_them(window, user, shown, tmp_path):
    draw, state = random.Random(0), window.state
    rows = [(f"{draw.choice('aaab' if n % 2 else 'abbb')} zq{n:03}", "xy"[n % 2]) for n in range(80)]
    # An export often repeats a text in a row that nobody has labelled.
    rows += [(text, "") for text, _ in rows[:60]]
    path = tmp_path / "notes.csv"
    path.write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows), encoding="utf-8")
    user.open(path)
    first = state.record
    sealed = {f"zq{row:03}" for row in first.run.split.test}
    assert len(sealed) > 5
    assert shown() == {f"zq{row:03}" for row in range(80)} - sealed
    state.open_test(first)
    user.settle()
    assert shown() >= sealed
    state.select(first)
    assert not shown() & sealed


def test_raising_the_test_share_is_counted_and_said(window, user, documents):
    user.open("sample:topics")
    state = window.state
    state.change_recipe(lambda recipe: recipe.with_settings({"shares": (45, 15, 40)}))
    user.settle()
    assert len(state.project.openings) == 1
    assert "counts as opening the test set: a new split put into the test set 38 texts" in user.notices()


def test_exporting_sealed_texts_or_a_model_of_them_is_counted(window, user, documents, reviews, tmp_path):
    user.open(reviews)
    user.will_save(tmp_path / "all.csv")
    user.trigger("export-corpus")
    user.click(user.dialog().accept_button)
    user.settle()
    assert len(window.state.project.openings) == 1
    user.will_save(tmp_path / "all.wbmodel")
    user.trigger("export-model")
    user.click("refit")
    user.click(user.dialog().accept_button)
    user.settle()
    assert len(window.state.project.openings) == 2
    assert f"a model was trained on {len(window.state.split.test)} test texts" in user.notices()


def test_opening_a_corpus_again_after_another_keeps_its_count(window, user, documents, reviews):
    user.open(reviews)
    window.state.open_test(window.state.record)
    user.settle()
    user.open("sample:topics")
    assert not window.state.project.openings
    user.open(reviews)
    assert [each.how for each in window.state.project.openings] == ["in an earlier project on these texts"]
