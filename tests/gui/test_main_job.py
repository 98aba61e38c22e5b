import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSlider, QSpinBox

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.reading.samples import sample_named
from workbench.gui.state import app_state as state_module
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.option_form import OptionForm

SPAM = sample_named("sample:spam").path


def titles(user):
    runs = user.find("runs").model()
    return [runs.index(row, 1).data() for row in range(runs.rowCount())]


def test_the_whole_way(window, user, tmp_path, qtbot):
    user.drop(SPAM)
    user.settle()
    assert len(titles(user)) == 1

    user.click("live")
    user.toggle("metadata")
    user.settle()
    assert window.state.stale and len(titles(user)) == 1
    user.trigger("train")
    user.settle()
    assert titles(user)[0] == "+ metadata" and not window.state.stale

    cards = window.tab("overview").findChildren(PlotCard)
    assert len(cards) == 3
    for card in cards:
        assert card.figure.table()[1], f"{card.figure.title()} shows nothing"
    for suffix in (".png", ".svg", ".pdf"):
        user.will_save(tmp_path / f"plot{suffix}")
        user.trigger("export-plot")
        with qtbot.waitSignal(user.dialog().accepted, timeout=60_000):
            user.click(user.dialog().save_button)
    assert not QImage(str(tmp_path / "plot.png")).isNull()
    assert b"<svg" in (tmp_path / "plot.svg").read_bytes()
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")

    user.will_save(tmp_path / "spam.wbmodel")
    user.trigger("export-model")
    user.dialog().accept()
    user.settle()
    run, corpus = window.state.run, workbench.read(SPAM)
    assert f"{len(run.split.train)} of the {len(corpus)}" in user.notices()
    reloaded = workbench.load_model(tmp_path / "spam.wbmodel")
    np.testing.assert_array_equal(reloaded.scores(corpus), run.model(Progress()).scores(corpus))


@pytest.mark.slow
def test_the_export_offers_a_refit_on_every_row(user, tmp_path):
    user.open("sample:plant")
    user.will_save(tmp_path / "plant")
    user.trigger("export-model")
    user.click("refit")
    user.dialog().accept()
    user.settle()
    model = workbench.load_model(tmp_path / "plant.wbmodel")
    assert model.learnt_from.startswith("all 240")
    assert model.predict(["The plants need water and sun", "Workers at the plant went on strike"]) == [
        "living",
        "manufacturing",
    ]


@pytest.mark.slow
def test_a_drop_on_a_text_box_opens_the_file(window, user):
    user.open("sample:topics")
    box = user.find("option:C").findChild(QLineEdit)
    user.drop(SPAM, at=box.mapTo(window, QPoint(5, 5)))
    user.settle()
    assert (window.state.corpus.name, box.text()) == ("spam.csv", "1")


@pytest.mark.slow
def test_a_sample_opens_by_a_click_and_says_who_wrote_it(window, user):
    user.click("sample:serve")
    user.settle()
    assert window.state.run.evaluated
    assert "An AI language model wrote and labelled the samples" in user.notices()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "bad.csv"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\0", "bad.csv"),
        (b"label,text\na,one more text\na,two more texts\n", "one class"),
    ],
)
def test_a_bad_file_leaves_the_window_as_it_was(window, user, tmp_path, content, words):
    user.open("sample:topics")
    before = window.state.record
    (tmp_path / "bad.csv").write_bytes(content)
    user.drop(tmp_path / "bad.csv")
    user.settle()
    assert words in user.notices()
    assert window.state.record is before and window.state.corpus is before.run.corpus


@pytest.mark.slow
def test_no_template_is_a_message_that_goes_when_mended(window, user):
    user.open("sample:topics")
    for name in window.state.recipe.template_names:
        user.toggle(name)
    user.settle()
    assert "No template" in user.notices()
    assert window.state.stale and len(titles(user)) == 1
    user.toggle("words")
    user.settle()
    assert "No template" not in user.notices()
    assert window.state.run.recipe.template_names == ["words"]


@pytest.mark.slow
def test_one_drag_of_a_slider_is_one_run(window, user, qtbot):
    user.open("sample:topics")
    slider = user.find("option:C").findChild(QSlider)
    middle = slider.rect().center()
    qtbot.mousePress(slider, Qt.MouseButton.LeftButton, pos=middle)
    for step in (8, 16, 24):
        qtbot.mouseMove(slider, middle + QPoint(step, 0))
        user.settle()
    qtbot.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=middle + QPoint(24, 0))
    user.settle()
    assert window.state.recipe.learner.C > 1
    assert titles(user)[:-1] == [f"C = {window.state.recipe.learner.C:g}"]


@pytest.mark.slow
def test_an_old_run_is_shown_and_restored_without_another_run(window, user, qtbot):
    user.open("sample:topics")
    first = window.state.run
    user.find("learner").setCurrentIndex(user.find("learner").findData("naive-bayes"))
    user.settle()
    assert window.state.recipe.weighting == "count"
    runs = user.find("runs")
    qtbot.mouseClick(
        runs.viewport(), Qt.MouseButton.LeftButton, pos=runs.visualRect(runs.model().index(1, 1)).center()
    )
    assert window.state.run is first and window.state.stale
    user.trigger("restore")
    user.settle()
    assert (window.state.recipe, user.find("learner").currentData(), len(titles(user))) == (
        first.recipe,
        "svm",
        2,
    )


@pytest.fixture
def endless(monkeypatch):
    """Makes the next training run until it is cancelled. The list says how far it got."""
    events = []

    def never_ends(experiment, recipe, progress, **_):
        events.append("started")
        try:
            while True:
                progress.update("Training", 0.5)
        finally:
            events.append("stopped")

    return lambda: monkeypatch.setattr(state_module, "run_recipe", never_ends) or events


def test_cancel_stops_the_work_and_keeps_the_last_run(window, user, qtbot, endless):
    user.open("sample:topics")
    cancel, events = user.find("cancel", QAction), endless()
    assert not cancel.isEnabled()
    user.toggle("trigrams")
    qtbot.waitUntil(lambda: events == ["started"])
    user.trigger("cancel")
    qtbot.waitUntil(lambda: events == ["started", "stopped"])
    user.settle()
    assert not cancel.isEnabled() and len(titles(user)) == 1


@pytest.mark.slow
def test_closing_mid_run_stops_the_work(window, user, qtbot, endless):
    user.open("sample:topics")
    events = endless()
    user.trigger("train")
    qtbot.waitUntil(lambda: events == ["started"])
    assert window.close()
    assert events == ["started", "stopped"]


@pytest.mark.slow
def test_slow_runs_turn_live_mode_off_and_say_so(user, monkeypatch):
    user.open("sample:topics")
    monkeypatch.setattr(state_module, "SLOWEST_LIVE_SECONDS", 0)
    user.toggle("trigrams")
    user.settle()
    assert not user.find("live").isChecked()
    assert "now off" in user.notices()


@pytest.mark.slow
def test_a_bad_expression_is_flagged_in_place_and_a_good_one_is_listed(window, user, qtbot):
    user.open("sample:spam")
    user.click("details:patterns")
    form = user.find("template:patterns").parent().findChild(OptionForm)
    form.findChild(QPlainTextEdit).setPlainText("any=(")
    qtbot.waitUntil(form.problem.isVisible)
    assert len(titles(user)) == 1
    form.findChild(QPlainTextEdit).setPlainText("any=^.")
    qtbot.waitUntil(form.problem.isHidden)
    user.settle()
    assert "pattern:any" in user.find("features:patterns").text()
    assert len(titles(user)) == 2


def test_the_test_set_stays_sealed_until_an_opening_is_counted(window, user):
    user.open("sample:spam")
    state = window.state
    sealed = set(state.split.test)
    assert not sealed & set(state.visible_rows())
    user.trigger("open-test")
    user.dialog().accept()
    user.settle()
    assert set(state.run.evaluation.rows) == sealed <= set(state.visible_rows())
    assert [opening.run for opening in state.project.openings] == [1]
    assert user.find("runs").model().index(0, 5).data() == "not comparable"


@pytest.mark.slow
def test_a_protocol_that_unseals_counts_as_an_opening(window, user):
    user.open("sample:spam")
    user.click("split")
    user.find("method").setCurrentIndex(user.find("method").findData("k-fold-all"))
    user.dialog().accept()
    user.settle()
    assert (window.state.run.recipe.protocol.protocol, len(window.state.project.openings)) == (
        "k-fold-all",
        1,
    )


@pytest.mark.slow
def test_help_opens_the_manual(user):
    user.trigger("tutorial")
    assert user.dialog().page.toPlainText().startswith("The first ten minutes")


@pytest.mark.slow
def test_the_split_dialog_shows_only_the_settings_that_the_method_uses(user):
    def shown(method):
        user.find("method").setCurrentIndex(user.find("method").findData(method))
        return [
            name for name in ("dev", "test", "folds") if user.dialog().findChild(QSpinBox, name).isVisible()
        ]

    user.open("sample:spam")
    user.click("split")
    # So small a corpus is cross-validated, and has no validation set.
    assert shown("auto") == ["test", "folds"]
    assert shown("hold-out") == ["dev", "test"]
    assert shown("k-fold-all") == ["folds"]
    assert shown("none") == []
    user.dialog().reject()
