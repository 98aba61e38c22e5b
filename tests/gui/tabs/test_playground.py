import threading
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from workbench.engine.teaching.lesson_file import LESSONS
from workbench.engine.teaching.playground.sources import HOVER_CHARACTERS
from workbench.engine.teaching.playground.training import Setup
from workbench.gui.tabs.playground import latest
from workbench.gui.widgets.option_form import OptionForm

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PATIENCE_MS = 180_000


class Player:
    def __init__(self, window, qtbot):
        self.tab, self.qtbot = window.show_tab("playground"), qtbot
        qtbot.waitUntil(lambda: self.tab.built and self.tab.canvases[0].has_plot, timeout=PATIENCE_MS)
        self.state, self.canvas = self.tab.playground, self.tab.canvases[0]
        self.view = self.canvas.figure.viewport()
        self.until = partial(qtbot.waitUntil, timeout=PATIENCE_MS)

    def scene(self, side=0):
        """Once it shows the present points, learner and step."""

        def current():
            scene, state = self.tab.canvases[side].figure.data.scene, self.state
            asked = (state.points, state.setups[side])
            return bool(
                scene
                and (scene.training.points, scene.training.setup) == asked
                and scene.step == scene.training.clamp(state.step)
            )

        self.until(current)
        return self.tab.canvases[side].figure.data.scene

    def pixel(self, x, y):
        figure = self.canvas.figure
        figure.settle()
        return figure.mapFromScene(figure.plots()[0].vb.mapViewToScene(QPointF(x, y)))

    def click(self, x, y, button=LEFT):
        self.qtbot.mouseClick(self.view, button, pos=self.pixel(x, y))

    def choose(self, choice, value):
        choice.setCurrentIndex(index := choice.findData(value))
        assert index >= 0
        choice.activated.emit(index)

    def editor(self, name):
        forms = self.tab.learners[0].findChildren(OptionForm)
        return next(form.editors[name] for form in reversed(forms) if name in form.editors)


@pytest.fixture
def player(window, qtbot):
    made = Player(window, qtbot)
    made.scene()
    return made


def test_points_are_added_deleted_and_restored(player, user, qtbot):
    state, card, before = player.state, player.tab.points, len(player.state.points)
    user.click(card.brushes[4])
    player.click(0, 2.5)
    assert np.allclose(state.points.xy[-1], (0, 2.5), atol=0.03)
    assert player.scene().training.dataset.classes == ("A", "B", "E")
    user.click(card.held)
    player.click(0, -2.5)
    assert state.points.held.tolist() == [False] * (before + 1) + [True]
    player.click(0, 2.5, RIGHT)
    user.click(card.eraser)
    player.click(0, -2.5)
    assert len(state.points) == before
    qtbot.keySequence(player.canvas.figure, QKeySequence(QKeySequence.StandardKey.Undo))
    assert len(state.points) == before + 1
    user.click(card.clear)
    player.until(lambda: "two classes" in player.canvas.narration.text())
    user.click(card.reset)
    assert len(player.scene().training.points) == before


@pytest.mark.slow
def test_the_boundary_follows_a_drag_which_is_undone_at_once(player, user, qtbot):
    start, first = player.state.points, player.scene()
    held, corner = int(first.vectors[0]), player.pixel(2, 2)
    qtbot.mousePress(player.view, LEFT, pos=player.pixel(*start.xy[held]))
    # A press on an inactive window brings the focus after it.
    QApplication.sendEvent(player.canvas.figure, QFocusEvent(QEvent.Type.FocusIn))
    for x in (0.2, -0.3):
        qtbot.mouseMove(player.view, player.pixel(x, 2))
        assert np.allclose(player.state.points.xy[held], (x, 2), atol=0.03)
        assert player.canvas.figure.data.scene is not None
        assert player.scene().lines != first.lines
    qtbot.mouseRelease(player.view, LEFT, pos=player.pixel(-0.3, 2))
    assert player.pixel(2, 2) == corner
    user.click(player.tab.points.undo)
    assert player.state.points is start


@pytest.mark.slow
def test_points_by_keyboard(player, qtbot):
    state, figure, before = player.state, player.canvas.figure, len(player.state.points)
    for key in [Qt.Key.Key_Up] * 8 + [Qt.Key.Key_Return]:
        qtbot.keyClick(figure, key)
    x, y = state.points.xy[-1]
    assert len(state.points) == before + 1 and abs(x) < 0.03 < 0.5 < y
    for _ in range(4):
        qtbot.keyClick(figure, Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert np.allclose(state.points.xy[-1], (-y / 2, y), atol=0.05) and len(state.earlier) == 2
    qtbot.keyClick(figure, Qt.Key.Key_Delete)
    assert len(state.points) == before


@pytest.mark.slow
def test_the_margin_follows_c_while_the_slider_is_held(player):
    before, slider = len(player.scene().vectors), player.editor("C").slider
    slider.setSliderDown(True)
    slider.setSliderPosition(10)
    assert len(player.scene().vectors) > before


@pytest.mark.slow
def test_a_refusal_is_inline_and_passes(player, user):
    player.state.set_setup(0, Setup.of("svm", margin="hard"))
    player.choose(player.tab.points.source, "xor")
    player.until(lambda: "not separable" in player.canvas.narration.text())
    player.until(lambda: len(player.canvas.figure.data.points) == 80)
    assert not user.notices()
    player.editor("degree").slider.setValue(1)
    assert "80 of 80" in player.scene().score


@pytest.mark.slow
def test_stepping_playing_and_scrubbing(player, user):
    user.trigger("lesson-bias")
    transport = player.tab.transport
    assert player.scene().step == 0 and "watch w" in user.find("lesson").text.text()
    for control in (transport.mistake, transport.forward):
        user.click(control)
    player.scene()
    assert "w ← (1, 1) − (0.25, 0.25) = (0.75, 0.75)." in player.canvas.narration.text()
    transport.slider.setValue(77)
    assert player.scene().step == 77
    user.click(transport.play)
    assert transport.play.text() == "Pause"
    player.until(lambda: transport.play.text() == "Play")
    assert player.scene().step == 80
    user.click(player.editor("bias").box)
    assert "4 of 4" in player.scene().score and "There can be at most" in player.canvas.narration.text()


@pytest.mark.slow
def test_two_learners_share_the_points(player, user):
    user.click(player.tab.compare)
    player.choose(player.tab.learners[1].choice, "tree")
    player.click(0, 2.5)
    assert player.scene(1).training.points is player.scene(0).training.points
    assert player.scene(1).training.setup.learner.name == "tree"


@pytest.mark.slow
def test_the_mlp_brings_its_own_views(player):
    player.choose(player.tab.learners[0].choice, "mlp")
    player.until(lambda: all(detail.has_plot for detail in player.tab.details))
    assert ["idden" in detail.figure.title() for detail in player.tab.details] == [True, True]


@pytest.mark.slow
def test_a_click_on_the_degree_curve_adopts_it(player, qtbot):
    player.choose(player.tab.points.source, "moons")
    detail = player.tab.details[0]
    player.choose(detail.choice, "degree")
    player.until(lambda: detail.has_plot and not detail.stale)
    figure = detail.figure
    figure.settle()
    at = figure.plots()[0].vb.mapViewToScene(QPointF(3, figure.data.panels[0].series[0].y[2]))
    qtbot.mouseClick(figure.viewport(), LEFT, pos=figure.mapFromScene(at))
    assert player.scene().training.setup.degree == 3


@pytest.mark.slow
def test_the_open_corpus_follows_its_split_and_stays_sealed(player, window, user):
    user.open("sample:topics")
    window.show_tab("playground")
    player.choose(player.tab.points.source, "corpus")
    for shares in ("70,15,15", "40,10,50"):
        window.state.change_recipe(
            lambda recipe, shares=shares: recipe.with_settings({"protocol": "hold-out", "shares": shares})
        )
        user.settle()
        player.until(lambda: len(player.state.points) > 0)
        texts = window.state.corpus.texts
        assert set(player.scene().training.points.texts) == {
            texts[row][:HOVER_CHARACTERS] for row in window.state.visible_rows()
        }


@pytest.mark.slow
def test_two_numeric_columns(player, window, user, tmp_path):
    rows = [f"{row % 7}.5,{row}.25,{row * row}.5,{'ab'[row < 20]}" for row in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["p,q,r,class", *rows]), "utf-8")
    user.open(tmp_path / "t.csv")
    window.show_tab("playground")
    player.choose(player.tab.points.source, "corpus")
    player.choose(player.tab.points.axes[1], "r")
    player.until(lambda: player.state.points.axes == ("p (standardised)", "r (standardised)"))


@pytest.mark.parametrize("name", ["word-order", "prefix"])
def test_a_lesson_on_text_opens_its_corpus_and_recipe(window, user, name):
    lesson = LESSONS[name]
    user.trigger(f"lesson-{lesson.name}")
    user.settle()
    assert window.state.run.recipe.template_names == lesson.recipe["templates"]
    assert window.tab(lesson.tab).isVisible() and lesson.steps[0].text == window.navigation.lesson.text.text()


@pytest.mark.slow
def test_a_lesson_goes_when_another_corpus_comes(window, user):
    user.trigger("lesson-margin")
    user.open("sample:word-order")
    assert window.navigation.lesson.isHidden()


@pytest.mark.slow
def test_a_stream_of_requests_cannot_starve_the_work(window, qtbot, monkeypatch):
    monkeypatch.setattr(latest, "PATIENCE_MS", PATIENCE_MS)
    work, gate, landed = latest.LatestJob(window.state.jobs, "", print, window), threading.Event(), []
    for number in range(5):
        work.request(lambda _, number=number: gate.wait() and number, landed.append)
    gate.set()
    qtbot.waitUntil(lambda: landed == [0, 4])


@pytest.mark.slow
def test_slow_work_can_be_cancelled(player, window, user):
    player.state.set_setup(0, Setup.of("mlp", epochs=1_000_000))
    player.until(lambda: window.state.jobs.busy)
    user.trigger("cancel")
    assert "Cancelled" in player.canvas.narration.text()
    player.choose(player.tab.learners[0].choice, "maxent")
    assert player.scene().training.setup.learner.name == "maxent"
