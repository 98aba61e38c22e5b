"""Every tab and export of the window on every kind of corpus."""

import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QDialog, QLabel, QTabBar

from tests.chat_server import by_length
from tests.corpus_kinds import KINDS
from workbench.engine.corpus.marks import mark
from workbench.engine.learners import learners_for
from workbench.engine.writing.exports import EXPORTS
from workbench.gui.dialogs.ordering import set_order
from workbench.gui.tabs import WORKSPACES
from workbench.gui.views.plot_card import PlotCard

pytestmark = pytest.mark.slow

# "Export plot" has a dialog of its own, and tests/cli/test_every_kind.py saves every plot.
WITHOUT_A_FILE_DIALOG = {"table", "plot", "sample", "lesson", "marks"}
ITEMS_TRIED = 4


@pytest.fixture(params=KINDS, ids=lambda kind: kind.name)
def kind(request, window, user, tmp_path):
    window.show_tab("documents")
    user.open(request.param.write(tmp_path))
    assert window.state.corpus.kind == request.param.read_as
    for flag in request.param.flags:
        if flag.startswith("order="):
            set_order(window.state, flag.removeprefix("order=").split(","))
            user.settle()
    return request.param


def in_view(parent, widget_class):
    return [each for each in parent.findChildren(widget_class) if each.isVisible() and each.isEnabled()]


def check(window, user, where):
    user.settle()
    said = [each.text() for each in in_view(window, QLabel)]
    assert not [text for text in said if "unexpected" in text.lower() or text == "Drawing…"], where
    assert not {"unexpected", "error"} & window.notices.shown.keys(), (where, user.notices())


def try_the_choices(window, user, tab, where):
    check(window, user, where)
    for box in in_view(tab, QComboBox):
        first = box.currentIndex()
        for index in [*(each for each in range(min(box.count(), ITEMS_TRIED)) if each != first), first]:
            if box.isVisible() and index < box.count():
                box.setCurrentIndex(index)
                box.activated.emit(index)
                check(window, user, f"{where}, {box.accessibleName()}: {box.currentText()}")


def test_every_tab_with_its_pages_and_choices(window, user, kind):
    user.trigger("train-all")
    check(window, user, "all learners")
    assert window.tab("compare").all_learners.table.model().rowCount() == len(
        learners_for(window.state.corpus)
    )
    window.state.select(window.state.project.records[bool(kind.flags)])
    walk(window, user, plots=True)


@pytest.mark.parametrize(
    "kind",
    [each for each in KINDS if each.name == "several-labels"],
    indirect=True,
    ids=lambda kind: kind.name,
)
def test_every_tab_with_a_language_model_that_leaves_some_texts_out(window, user, kind, chat):
    chat.answer, options = by_length, {"server": chat.address, "model": "m"}
    window.state.change_recipe(lambda recipe: recipe.with_learner("prompt").with_settings(options))
    user.trigger("train")
    user.settle()
    user.click(user.dialog().accept_button)
    user.settle()
    run, sent = window.state.run, len(chat.bodies)
    assert (run.evaluation.predicted < 0).any()
    walk(window, user, plots=False)
    assert window.state.run is run and len(chat.bodies) == sent


def walk(window, user, *, plots):
    for name in [tab.name for each in WORKSPACES if each.needs_corpus for tab in each.tabs]:
        tab = window.show_tab(name)
        check(window, user, name)
        assert not plots or all(card.has_plot for card in in_view(tab, PlotCard)), name
        try_the_choices(window, user, tab, name)
        for bar in in_view(tab, QTabBar):
            for page in range(bar.count()):
                if page != bar.currentIndex() and bar.isTabVisible(page) and bar.isTabEnabled(page):
                    bar.setCurrentIndex(page)
                    try_the_choices(window, user, tab, f"{name}, {bar.tabText(page)}")


def test_apply_on_the_corpus_itself(window, user, kind, tmp_path):
    window.show_tab("results")
    user.drop(tmp_path / kind.file)
    user.settle()
    if (results := window.tab("results")).show_sealed.isVisible():
        user.click(results.show_sealed)
    for name in ("results", "shares", "what_changed", "export", "inside"):
        try_the_choices(window, user, window.show_tab(name), name)
    tagged = [("conll", "out.conll")] * (kind.read_as == "tokens")
    for name, file in (("predictions", "out.xlsx"), ("summary", "out.pdf"), *tagged):
        user.will_save(tmp_path / file)
        user.trigger(f"export-{name}")
        check(window, user, name)
        assert (tmp_path / file).stat().st_size


@pytest.mark.parametrize(
    "kind",
    [each for each in KINDS if each.name in ("several-labels", "one-word", "partly-labelled")],
    ids=lambda kind: kind.name,
    indirect=True,
)
def test_a_batch_is_checked_saved_and_reported(window, user, kind, qtbot, tmp_path):
    corpus = window.state.corpus
    rows = window.state.split.train[:30].tolist()
    with (tmp_path / "new.csv").open("w", encoding="utf-8", newline="") as file:
        texts = ([f"{mark(corpus.texts[row], corpus.target(row))} again {row}"] for row in rows)
        csv.writer(file).writerows([["text"], *texts])
    tab = window.show_tab("what_changed")
    user.drop(tmp_path / "new.csv")
    check(window, user, "the batch")
    user.click(tab.checks.check)
    dialog = user.dialog()
    for _ in range(22):
        qtbot.keyClick(
            dialog.finder.line if dialog.finder.isVisible() else dialog,
            Qt.Key.Key_Return if dialog.finder.isVisible() else Qt.Key.Key_1,
        )
        if corpus.multi_label:
            user.click(dialog.next)
    dialog.reject()
    for action, file in (("export-summary", "out.docx"), ("save-project", "out.wbproject")):
        user.will_save(tmp_path / file)
        user.trigger(action)
        check(window, user, action)
    user.open(tmp_path / "out.wbproject")
    check(window, user, "opened again")
    assert "22 random checks" in tab.checks.basis.text() and (tmp_path / "out.docx").stat().st_size


def test_every_export(window, user, kind, tmp_path):
    for export in [each for each in EXPORTS if each.name not in WITHOUT_A_FILE_DIALOG]:
        action = user.find("save-project" if export.name == "project" else f"export-{export.name}", QAction)
        corpus = window.state.corpus
        if export.name == "standalone" and not corpus.has_standalone_texts:
            continue
        if export.name in ("summary", "conll") or (
            export.name == "predictions" and len(corpus.labelled) == len(corpus)
        ):
            assert not action.isEnabled()
            continue
        user.will_save(out := tmp_path / f"{export.name}{next(iter(export.formats))}")
        user.trigger(action.objectName())
        for question in in_view(window, QDialog):
            user.click(question.accept_button)
            user.settle()
        check(window, user, export.name)
        assert out.stat().st_size
