import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit

from workbench.engine.runs.project import Project
from workbench.plots.canvas.style import DARK

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def state(window, user, toy_run):
    run = toy_run(3, names=("$$", "<b>", "R&D"))

    def make(_):
        project = Project.start(run.corpus, (), {})
        project.recipe = run.recipe
        return project

    window.state.open_project(make)
    user.settle()
    return window.state


@pytest.fixture
def listed(window, state):
    """The rows last sent to the Documents tab."""
    rows = []
    state.documents_wanted.connect(lambda found, _: rows.__setitem__(slice(None), found.tolist()))
    return rows


@pytest.fixture
def choose(user):
    def choose(tab, name, text):
        box = tab.findChild(QComboBox, f"plot:{name}")
        assert box.findText(text) >= 0
        box.setCurrentText(text)
        user.settle()

    return choose


def shown(window, user, name):
    tab = window.show_tab(name)
    user.settle()
    return tab


def pixel_of(figure, x, y):
    return figure.mapFromScene(figure.plots()[0].vb.mapViewToScene(QPointF(x, y)))


def test_the_overview_follows_the_run_and_the_theme(window, user, state):
    tab = window.tab("overview")
    cards = [feed.card for feed in (tab.curve, tab.boundary, tab.weights)]
    assert all(card.has_plot and not card.stale for card in cards)
    assert "validation documents" in cards[1].caption.text()
    state.pin(state.record)
    state.set_live(False)
    state.change_recipe(lambda recipe: recipe.with_learner("tree"))
    assert all(card.stale for card in cards)
    user.trigger("train")
    user.settle()
    assert not any(card.stale for card in cards)
    assert "copy trained in 2D" in cards[1].caption.text()
    labels = [series.label for series in cards[0].figure.data.panels[0].series]
    assert labels[:3] == ["validation, tree", "train", "validation, svm (run 1)"]
    window.themes.choose("dark")
    user.settle()
    assert all(card.figure.theme is DARK for card in cards)
    window.themes.choose("light")


@pytest.mark.slow
def test_a_hidden_tab_computes_nothing(window, user, state):
    tab = shown(window, user, "boundary")
    before = tab.feed.card.figure.data
    window.show_tab("overview")
    state.change_recipe(lambda recipe: recipe.with_settings({"C": 0.1}))
    user.settle()
    assert tab.feed.card.figure.data is before
    assert shown(window, user, "boundary").feed.shown is state.run


def test_a_point_explains_itself_and_a_loop_lists_documents(window, user, state, listed, qtbot):
    tab = shown(window, user, "boundary")
    figure = tab.feed.card.figure
    plane = figure.data.plane
    at = int(plane.xy[:, 0].argmax())
    text = state.corpus.texts[plane.rows[at]]
    assert text in figure.hit_at(QPointF(pixel_of(figure, *plane.xy[at]))).text
    qtbot.mouseClick(figure.viewport(), LEFT, pos=pixel_of(figure, *plane.xy[at]))
    user.settle()
    assert tab.point.reader.text.toPlainText() == text
    assert window.width() == 1280
    assert tab.point.features.model().index(0, 0).data().removeprefix("word:") in text.split()
    (_, right), (low, high) = figure.data.regions.x_range, figure.data.regions.y_range
    ordered = np.sort(plane.xy[:, 0])
    gap = np.diff(ordered)[5:-5].argmax() + 5
    cut = ordered[gap : gap + 2].mean()
    corners = [pixel_of(figure, *each) for each in ((cut, low), (cut, high), (right, high), (right, low))]
    qtbot.mousePress(figure.viewport(), LEFT, pos=corners[0] - QPoint(0, 3))
    for corner in corners[1:]:
        qtbot.wait(20)
        qtbot.mouseMove(figure.viewport(), corner)
    qtbot.mouseRelease(figure.viewport(), LEFT, pos=corners[-1])
    assert listed == plane.rows[plane.xy[:, 0] > cut].tolist()


@pytest.mark.slow
def test_the_boundary_takes_chosen_classes_and_features(window, user, state, choose):
    tab = shown(window, user, "boundary")
    card, classes = tab.feed.card, user.find("plot:classes").items
    classes.item(0).setCheckState(Qt.CheckState.Checked)
    user.settle()
    assert "two classes or more" in card.message.text()
    classes.item(2).setCheckState(Qt.CheckState.Checked)
    choose(tab, "view", "a copy trained in 2D")
    choose(tab, "axes", "two features")
    assert card.figure.data.plane.class_ids.tolist() == [0, 2]
    assert all(name.startswith("word:") for name in card.figure.data.plane.axis_names)


def test_a_click_on_the_option_curve_adopts_the_value(window, user, state, choose, qtbot):
    tab = shown(window, user, "curves")
    choose(tab, "curve", "by an option")
    figure = tab.feed.card.figure
    dev = figure.data.panels[0].series[0]
    qtbot.mouseClick(figure.viewport(), LEFT, pos=pixel_of(figure, np.log10(dev.x[1]), dev.y[1]))
    user.settle()
    assert dev.x[1] == state.run.recipe.learner.C != 1
    assert 100 * state.run.accuracy == pytest.approx(dev.y[1])


@pytest.mark.slow
def test_epochs_are_watched_only_while_they_are_in_view(window, user, state, choose):
    tab = shown(window, user, "curves")
    choose(tab, "curve", "by epoch")
    state.change_recipe(
        lambda recipe: recipe.with_learner("perceptron").with_settings({"early-stopping": True})
    )
    user.settle()
    panels = tab.feed.card.figure.data.panels
    assert panels[-1].series[0].y.tolist() == [epoch.mistakes for epoch in state.run.history]
    assert panels[0].rule == (state.run.history[-1].best_epoch, "early stop")
    state.change_recipe(lambda recipe: recipe.with_learner("naive-bayes"))
    user.settle()
    assert "no epochs" in tab.feed.card.message.text()
    window.show_tab("overview")
    assert not state.epoch_watchers


def test_a_bar_leads_to_its_uses_and_to_a_ban(window, user, state, listed, qtbot):
    tab = shown(window, user, "weights")
    figure = tab.bars.card.figure
    position = QPoint(60, 2 * figure.fontMetrics().height() + 8)
    feature = figure.hit_at(QPointF(position)).payload.feature
    qtbot.mouseClick(figure.viewport(), LEFT, pos=position)
    user.settle()
    word = feature.removeprefix("word:")
    assert word in tab.feature.uses.toPlainText()
    user.click(tab.feature.list_button)
    assert listed == [row for row in state.visible_rows() if word in state.corpus.texts[row].split()]
    shown(window, user, "weights")
    user.click(tab.feature.ban_button)
    user.settle()
    assert state.run.recipe.options.banned == (feature,)
    assert feature not in [weight.feature for each in figure.data.classes for weight in each.weights]


@pytest.mark.slow
def test_the_table_is_searched_and_sorted_and_a_tree_shows_rules(window, user, state, choose, qtbot):
    tab = shown(window, user, "weights")
    choose(tab, "show", "Table")
    qtbot.keyClicks(user.find("plot:search", QLineEdit), ":b")
    qtbot.waitUntil(lambda: tab.table.view.model().rowCount() == 6)
    qtbot.mouseClick(tab.table.view.horizontalHeader().viewport(), LEFT, pos=QPoint(30, 8))
    user.settle()
    assert [row[0].text for row in tab.table.view.rows()] == [f"word:b{at}" for at in range(6)]
    assert tab.table.view.headers()[2:] == ["$$", "<b>", "R&D"]
    state.change_recipe(lambda recipe: recipe.with_learner("tree"))
    user.settle()
    choose(tab, "show", "Rules")
    assert "word:b" in next(tab.rules.view.rows())[0].text


@pytest.mark.slow
def test_the_export_dialog_copies_and_saves_any_plot_in_view(user, state, tmp_path, qtbot):
    user.trigger("export-plot")
    dialog = user.dialog()
    assert dialog.plot.count() == 3
    dialog.plot.setCurrentIndex(1)
    dialog.sides[0].setValue(500)
    user.click(dialog.copy_button)
    qtbot.waitUntil(lambda: QGuiApplication.clipboard().image().width() == 1000)
    QGuiApplication.clipboard().clear()
    user.will_save(tmp_path / "missing" / "plot.png")
    user.click(dialog.save_button)
    qtbot.waitUntil(lambda: "Cannot write" in dialog.note.text())
    user.will_save(tmp_path / "plot.png")
    with qtbot.waitSignal(dialog.accepted, timeout=30_000):
        user.click(dialog.save_button)
    assert QImage(str(tmp_path / "plot.png")).width() == 1000


@pytest.mark.slow
def test_export_all_saves_each_plot_and_replaces_nothing(user, state, tmp_path, monkeypatch):
    state.change_recipe(lambda recipe: recipe.with_learner("naive-bayes"))
    user.settle()
    (tmp_path / "weights.svg").write_text("mine", encoding="utf-8")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    user.trigger("export-all-plots")
    user.dialog().findChild(QComboBox).show_value("svg")
    user.dialog().accept()
    user.settle()
    assert {"boundary.svg", "learning-curve.svg", "weights (2).svg"} <= {
        path.name for path in tmp_path.iterdir()
    }
    assert (tmp_path / "weights.svg").read_text(encoding="utf-8") == "mine"
    assert "No epochs" in user.notices()
