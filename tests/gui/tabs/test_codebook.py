import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QLabel, QTabBar

from tests.described_texts import AS_A_LIST, CODEBOOK, DESCRIPTIONS, NAMES, truth, write_codebook, write_sheet
from workbench.engine.base.progress import Progress
from workbench.engine.labelling import vectors_ahead
from workbench.engine.reading.codebooks import parse_codebook, read_codebook
from workbench.gui.tabs import WORKSPACES
from workbench.gui.tabs.label.codebook.class_list import COUNT

Key = Qt.Key


@pytest.fixture
def tab(window, user, tmp_path, toy_encoder):
    window.activateWindow()
    user.drop(write_sheet(tmp_path / "sheet.csv"))
    user.settle()
    assert window.navigation.current == "codebook"
    return window.tab("codebook")


@pytest.fixture
def described(tab, user, tmp_path):
    user.drop(write_codebook(tmp_path / "book.csv"))
    user.settle()
    return tab


@pytest.fixture
def press(window, qtbot):
    def send(*keys):
        for key in keys:
            (qtbot.keyClicks if isinstance(key, str) else qtbot.keyClick)(window.focusWidget(), key)

    return send


def text_in(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def counts(tab):
    items = map(tab.classes.item, range(tab.classes.count()))
    return {item.text(): int(item.data(COUNT) or -1) for item in items}


def test_typed_classes_take_texts_and_follow_each_edit(window, tab, user, press, qtbot):
    assert "Some of your texts" in text_in(tab)
    for name in NAMES:
        user.click(tab.add)
        press(name, Key.Key_Return, DESCRIPTIONS[name])
    qtbot.waitUntil(lambda: window.state.corpus.codebook == CODEBOOK)
    user.settle()
    assert counts(tab) == pytest.approx(dict.fromkeys(NAMES, 80), abs=10)
    assert "Texts for “login”" in text_in(tab.pane) and "passcode" in text_in(tab.pane)
    assert (
        "Not checked yet" in text_in(tab)
        and "%" not in text_in(tab)
        and not len(window.state.corpus.labelled)
    )
    tab.editor.description.selectAll()
    press("charged charges costly priced")
    qtbot.waitUntil(lambda: "charged" in text_in(tab.pane), timeout=60_000)
    assert window.focusWidget() is tab.editor.description and not window.state.project.records


def test_a_pasted_list_is_previewed_exported_and_undone(window, tab, user, qtbot, tmp_path):
    user.click(tab.paste)
    (dialog := user.dialog()).box.setPlainText(f"{AS_A_LIST}\n<b>&x: <img src=a>")
    qtbot.waitUntil(dialog.accept_button.isEnabled)
    assert [cells[0].text for cells in dialog.table.rows()] == [*NAMES, "<b>&x"]
    user.click(dialog.accept_button)
    user.will_save(path := tmp_path / "out.xlsx")
    user.click(tab.export)
    user.settle()
    assert read_codebook(path, Progress()) == window.state.corpus.codebook
    shown = window.show_tab("one_by_one").reference.descriptions
    user.settle()
    assert "<b>&x" in shown.toPlainText() and "<img src=a>" in shown.toPlainText()
    user.trigger("undo")
    assert not window.state.corpus.classes


def test_a_dropped_table_is_a_codebook_only_if_its_header_says_so(window, described, user, tmp_path):
    assert window.state.corpus.codebook == CODEBOOK and "Added 3 classes" in user.notices()
    user.drop(write_sheet(tmp_path / "other.csv", 40))
    user.settle()
    assert (
        len(window.state.corpus) == 40 and described.classes.count() == 0 and not described.editor.name.text()
    )


@pytest.mark.slow
def test_a_faulty_file_is_refused_by_its_line(window, described, user, tmp_path, monkeypatch):
    (path := tmp_path / "bad.csv").write_text("name,description\nfees,a\n,b\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    user.click(described.load)
    user.settle()
    assert "bad.csv, line 3" in user.notices() and window.state.corpus.codebook == CODEBOOK


@pytest.mark.slow
def test_renaming_keeps_labels_and_deleting_asks_first(window, described, user, press):
    tab, row = described, int(described.labelling.visible[0])
    tab.labelling.session.update({row: ("fees",)})
    for name in ("Login", "money"):
        tab.editor.name.setFocus()
        tab.editor.name.selectAll()
        press(name, Key.Key_Return)
        assert ("already a class" in text_in(tab.editor)) == (name == "Login")
    user.settle()
    assert window.state.corpus.labels[row] == ("money",) and list(counts(tab)) == [
        "money",
        "parcels",
        "login",
    ]
    user.click(tab.editor.delete)
    user.click(user.dialog().accept_button)
    user.settle()
    assert list(counts(tab)) == ["parcels", "login"] and len(window.state.corpus) == 240


@pytest.mark.slow
def test_a_text_between_two_classes_is_labelled_with_a_click(window, described, user, press, qtbot):
    tab = described
    user.click(tab.add)
    press("bills", Key.Key_Return, DESCRIPTIONS["fees"], Key.Key_Tab)
    user.settle()
    assert [cell.text for cell in next(tab.overlaps.rows())][:2] == ["bills", "fees"]
    assert "could also be “fees”" in text_in(tab.pane)
    user.click(tab.pane.buttons[1])
    (row,) = window.state.corpus.labelled_by("one by one")
    assert window.state.corpus.labels[row] == (truth(row),) == ("fees",)


@pytest.mark.slow
def test_a_theme_of_the_misfits_becomes_a_class(window, described, user, tmp_path):
    tab = described
    user.click(tab.editor.delete)
    user.settle()
    user.click(tab.estimate.vectors)
    user.settle()
    tab.take(parse_codebook("login: passwords passcode locked"))
    user.settle()
    user.click(tab.misfits)
    assert "fit none of your classes" in text_in(tab.pane)
    user.click(tab.pane.buttons[0])
    user.settle()
    themes = window.tab("themes")
    assert {truth(row) for each in themes.themes for row in each.rows} == {"fees", "parcels"}
    words = themes.themes[0].words
    user.click(themes.make_class)
    user.settle()
    assert window.navigation.current == "codebook" and words[0] in tab.editor.name.selectedText().lower()
    assert counts(tab)[tab.editor.name.text()] > 30


def test_one_by_one_shows_descriptions_and_similar_texts_but_a_check_gets_no_hint(
    window, described, user, press
):
    tab = window.show_tab("one_by_one")
    user.settle()
    tab.setFocus()
    for _ in range(6):
        assert tab.suggestion == truth(tab.row)
        press(Key.Key_Return)
    assert all(each in tab.reference.descriptions.toPlainText() for each in DESCRIPTIONS.values())
    assert tab.reference.nearest.toPlainText().startswith(f"● {truth(tab.row)}")
    user.click(tab.estimate.check)
    for _ in range(35):
        assert tab.reference.descriptions.isVisible() and not tab.reference.nearest.isVisible()
        assert not tab.suggestion and tab.keys.names == NAMES
        press(str(1 + tab.row % 3))
    user.settle()
    assert tab.estimate.figure.text() == "100%" and "You can stop" in text_in(tab.estimate)


@pytest.mark.slow
def test_labelling_goes_on_while_vectors_are_computed(
    window, user, toy_encoder, tmp_path, monkeypatch, qtbot
):
    go_on, stage = threading.Event(), vectors_ahead.next_stage

    def held_up(experiment, recipe, rows, done, progress):
        while done and not go_on.wait(0.01):
            progress.check()
        return stage(experiment, recipe, rows, done, progress)

    monkeypatch.setattr(vectors_ahead, "_SHORTEST_STAGE_SECONDS", 0)
    monkeypatch.setattr("workbench.engine.labelling.session.next_stage", held_up)
    user.drop(write_sheet(tmp_path / "large.csv", 6000))
    qtbot.waitUntil(lambda: window.navigation.current == "codebook", timeout=60_000)
    window.tab("codebook").take(CODEBOOK)
    tab = window.show_tab("one_by_one")
    qtbot.waitUntil(lambda: tab.labelling.predictions is not None and tab.row is not None, timeout=60_000)
    qtbot.waitUntil(lambda: "read 25 of 5,000" in text_in(tab))
    qtbot.waitUntil(lambda: tab.suggestion == truth(tab.row), timeout=60_000)
    user.trigger("cancel")
    user.settle()
    go_on.set()
    user.click(tab.estimate.resume)
    user.settle()
    assert len(tab.labelling.predictions) == 5000 and "So far" not in text_in(tab)


@pytest.mark.slow
@pytest.mark.parametrize(("labels", "learner"), [(0, "codebook"), (30, "codebook"), (30, "svm")])
def test_every_other_tab_takes_a_class_with_no_labels(window, described, user, tmp_path, labels, learner):
    session = described.labelling.session
    session.update({row: (truth(row),) for row in session.visible[session.visible % 3 > 0][:labels].tolist()})
    window.state.change_recipe(lambda recipe: recipe.with_learner(learner))

    def check(where):
        user.settle()
        assert "unexpected" not in text_in(window).lower(), where
        assert not {"unexpected", "error"} & window.notices.shown.keys(), (where, user.notices())

    for name in [each.name for workspace in WORKSPACES[:5] for each in workspace.tabs]:
        tab = window.show_tab(name)
        check(name)
        for widget in (*tab.findChildren(QTabBar), *tab.findChildren(QComboBox)):
            for at in range(min(widget.count(), 5) if widget.isVisible() and widget.isEnabled() else 0):
                widget.setCurrentIndex(at)
                check(f"{name}, {widget.accessibleName()}, {at}")
    user.will_save(report := tmp_path / "report.html")
    user.trigger("export-report")
    check("report")
    assert DESCRIPTIONS["fees"] in report.read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_fully_labelled_corpus_is_told_where_to_find_its_confused_classes(window, user):
    user.open("sample:topics")
    tab = window.show_tab("codebook")
    user.settle()
    assert "go to Check > Errors" in text_in(tab) and "So far, the model has found no" not in text_in(tab)
