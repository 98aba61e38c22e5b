import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QScrollArea, QWidget

from workbench.engine.corpus.edits import rename_classes
from workbench.gui.panels import notices
from workbench.gui.panels.scores import ScoreTiles
from workbench.gui.shell.window import first_size
from workbench.gui.tabs import TABS, WORKSPACES
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.terms import LinkedText, Term, definitions


def controls(window):
    shown = [each for each in window.findChildren(QWidget) if each.isVisible()]
    stops = [each for each in shown if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()]
    return [
        each
        for each in stops
        if not window.notices.isAncestorOf(each) and each.objectName() != "list-notices"
    ]


def test_every_tab_has_its_action_and_the_recipe_only_where_it_applies(window, user, reviews):
    user.open(reviews)
    for workspace in WORKSPACES:
        for tab in workspace.tabs:
            user.trigger(f"show:{tab.name}")
            assert window.tab(tab.name).isVisible() and user.find(f"workspace:{workspace.name}").isChecked()
            assert window.navigation.tab_bar.count() == len(workspace.tabs)
            wanted = workspace.name in ("train", "check")
            assert user.find("runs").isVisible() == user.find("learner").isVisible() == wanted


def test_a_tab_stays_until_the_next_is_whole_and_the_last_choice_wins(window, user, qtbot):
    user.trigger("show:lessons")
    window.commands["show:marking"].trigger()
    assert window.tab("lessons").isVisible()
    qtbot.waitUntil(lambda: "marking" in window.navigation._tabs)
    user.trigger("show:results")
    qtbot.wait(50)
    assert window.navigation.current == "results" and window.tab("results").isVisible()
    assert all(tab.window() is window for tab in window.navigation._tabs.values())


@pytest.mark.slow
def test_a_workspace_opens_where_it_was_left_and_a_drop_lands_on_the_overview(window, user, qtbot, reviews):
    user.open("sample:word-order")
    user.trigger("show:compare")
    user.click("workspace:data")
    qtbot.waitUntil(window.tab("documents").isVisible)
    user.click("workspace:check")
    assert window.tab("compare").isVisible()
    user.drop(reviews)
    user.settle()
    assert window.tab("overview").isVisible() and window.tab("overview").weights.card.has_plot


@pytest.mark.slow
@pytest.mark.parametrize("screen", [(1280, 720), (1280, 672), (1440, 900)])
def test_the_first_window_leaves_room_for_its_frame(window, user, reviews, screen):
    user.open(reviews)
    window.resize(size := first_size(QSize(*screen)))
    for name in TABS:
        window.show_tab(name)
        user.settle()
        assert window.size() == size
    assert size.width() + 10 <= screen[0] and size.height() + 40 <= screen[1]


@pytest.mark.slow
def test_notices_move_no_control_and_only_errors_come_up_unasked(window, user, reviews, qtbot, monkeypatch):
    user.open(reviews)

    def places():
        user.settle()
        return {each: (each.mapTo(window, QPoint()), each.size()) for each in controls(window)}

    def in_view():
        return [topic for topic, notice in window.notices.shown.items() if notice.isVisible()]

    before, line = places(), window.statusBar().notice
    monkeypatch.setattr(notices, "FADE_MS", 0)
    for topic, level in {"run": "warning", "error": "error", "saved": "info"}.items():
        window.state.notify(f"{topic} " * 200, level=level, topic=topic)
    qtbot.waitUntil(lambda: line.text.text().startswith("run run"))
    assert in_view() == ["error"] and places() == before
    user.click("list-notices")
    assert in_view()[-3:] == ["run", "error", "saved"] and places() == before
    assert window.navigation.rect().contains(window.notices.geometry())


@pytest.mark.slow
def test_an_earlier_run_is_undimmed_and_a_test_run_says_so(window, user, reviews):
    user.open(reviews)
    state, line, card = window.state, user.find("run-line"), window.tab("overview").weights.card
    user.toggle("trigrams")
    user.settle()
    assert not line.isVisible()
    state.select(state.project.records[0])
    user.settle()
    assert not card.stale and line.text.text() == "The recipe has changed since run 1."
    state.set_live(False)
    user.toggle("length")
    user.settle()
    assert card.stale
    state.open_test(state.record)
    user.settle()
    for tab in ("documents", "errors"):
        window.show_tab(tab)
        assert line.isVisible() and "Run 3 is scored on the test set" in line.text.text()


@pytest.mark.slow
def test_larger_text_comes_and_goes_without_a_restart(window, user, reviews):
    user.open(reviews)

    def sizes():
        user.settle()
        figure = window.tab("overview").curve.card.figure
        fonts = [each.fontMetrics().height() for each in (user.find("template:words"), figure)]
        return [*fonts, user.find("runs").rowHeight(0), window.statusBar().height()]

    usual = sizes()
    user.trigger("larger-text")
    larger = sizes()
    user.trigger("larger-text")
    assert all(after > before for before, after in zip(usual, larger, strict=True))
    assert sizes() == usual and window.size() == QSize(1280, 720)


@pytest.mark.slow
def test_the_count_of_features_gives_way_to_the_scores_under_larger_text(window, user, reviews):
    user.open(reviews)
    tiles = window.tab("overview").findChild(ScoreTiles)._tiles
    for shown in ([True, True, True, False], [True] * 4):
        user.trigger("larger-text")
        user.settle()
        assert [tile.isVisible() for tile in tiles] == shown


@pytest.mark.slow
def test_every_control_has_a_name(window, user, reviews):
    def named(control):
        if isinstance(control, QAbstractButton) and any(map(str.isalpha, control.text())):
            return True
        owner = control.parentWidget() if isinstance(control.parentWidget(), QComboBox) else control
        return owner.accessibleName() or (type(control) is QScrollArea and not control.widget())

    user.open(reviews)
    nameless = set()
    for name in TABS:
        window.show_tab(name)
        user.settle()
        nameless |= {
            (name, type(each).__name__, each.objectName()) for each in controls(window) if not named(each)
        }
    assert not nameless


@pytest.mark.slow
def test_templates_that_do_not_apply_are_a_click_away(window, user):
    user.open("sample:plant")
    assert user.find("template:context").isVisible() and not user.find("template:bigrams").isVisible()
    user.click("more-templates")
    assert user.find("template:bigrams").isVisible()
    user.open("sample:word-order")
    assert not user.find("template:context").isVisible()


@pytest.mark.slow
def test_a_term_leads_to_its_place_in_the_glossary(window, user, reviews):
    user.open(reviews)
    user.click(next(each for each in user.find("scores").findChildren(Term) if each.text() == "macro-F1"))
    assert window.services.manual.page.textCursor().selectedText() == "Macro-F1"
    assert (
        definitions()["recall"]
        == "Of the texts that really belong to a class, the share that the model put in it."
    )


def test_a_linked_caption_keeps_markup_as_text(qtbot):
    qtbot.addWidget(caption := LinkedText())
    caption.setText("<img src=x> & its recall")
    assert QLabel.text(caption).startswith('&lt;img src=x&gt; &amp; its <a href="recall"')


@pytest.mark.slow
def test_a_class_keeps_its_colour_in_the_plots_after_a_rename(window, user, reviews):
    def styles():
        user.settle()
        return {each.label: each.style for each in window.tab("overview").weights.card.figure.data.classes}

    user.open(reviews)
    assert styles() == {"bad": 0, "good": 1}
    window.state.edit_corpus(rename_classes(window.state.corpus, {"bad": "poor"}), "rename")
    assert styles() == {"good": 1, "poor": 0}


@pytest.mark.slow
def test_learners_are_set_side_by_side_from_the_boundary_tab(window, user, reviews):
    user.open(reviews)
    figure, ticks = window.show_tab("boundary").findChild(PlotCard).figure, user.find("plot:side-by-side")
    for at in range(3):
        ticks.items.item(at).setCheckState(Qt.CheckState.Checked)
    user.settle()
    QApplication.processEvents()
    assert [plot.heading.text.partition(":")[0] for plot in figure.plots()][1:] == [
        ticks.items.item(1).text(),
        "Gaussian Naive Bayes",
    ]
