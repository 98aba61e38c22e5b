"""The Compare tab and its menu actions."""

import socket

import pytest
from PySide6.QtWidgets import QLineEdit

from tests.learner_names import ON_TEXTS
from workbench.engine.learners import LEARNERS, learners_for
from workbench.engine.tuning import tune


@pytest.fixture(autouse=True)
def on_the_tab_with_no_embeddings(window, monkeypatch):
    window.show_tab("compare")
    monkeypatch.setattr(tune, "affordable_encoders", lambda *_: ([], []))


def change(window, user, how):
    window.state.change_recipe(how)
    user.settle()


def test_two_runs_are_compared_only_on_the_same_documents(window, user):
    user.open("sample:topics")
    view = window.show_tab("compare").two_runs
    user.settle()
    assert "nothing to compare" in view.verdict.text()
    change(window, user, lambda recipe: recipe.with_learner("majority"))
    first, second = (record.run.evaluation.correct for record in window.state.project.records)
    assert "Run 2 is very likely worse than run 1" in view.verdict.text()
    assert view.difference.text() == f"−{100 * (first.mean() - second.mean()):.1f}"
    assert view.settings.model().index(0, 2).data() == LEARNERS["svm"].title
    assert [row[0].text for row in view.settings.rows()][-1] == "model size"
    assert "time taken" not in [row[0].text for row in view.settings.rows()]
    view.which.setCurrentIndex(1)
    user.settle()
    assert view.pane.table.model().rowCount() == (first & ~second).sum()
    change(window, user, lambda recipe: recipe.with_settings({"protocol": "hold-out"}))
    assert "not scored on the same documents" in view.verdict.text() and not view.difference.isVisible()
    assert not view.pane.isVisible()
    newest, _, _ = user.find("runs").contents().rows(".csv")
    assert newest[0] == 3 and newest[2] == window.state.run.features


@pytest.mark.slow
def test_train_all_fills_the_table_with_runs(window, user):
    user.open("sample:word-order")
    change(window, user, lambda recipe: recipe.with_templates(["bigrams"]))
    user.trigger("train-all")
    user.settle()
    all_learners, state = window.tab("compare").all_learners, window.state
    assert all_learners.isVisible() and all_learners.table.model().rowCount() == len(
        learners_for(state.corpus)
    )
    all_learners.table.selectRow(0)
    user.click(all_learners.use)
    user.settle()
    assert state.recipe == state.run.recipe and len(state.project.records) == 2 + len(ON_TEXTS)
    assert state.run.accuracy == max(record.run.accuracy for record in state.project.records)


def test_cancelling_a_search_keeps_the_best_so_far_as_an_ordinary_run(window, user, qtbot):
    user.open("sample:spam")
    change(window, user, lambda recipe: recipe.with_learner("majority"))
    user.trigger("tune")
    tuner, state = window.tab("compare").tuner, window.state
    qtbot.waitUntil(lambda: "in cross-validation" in tuner.best.text(), timeout=60_000)
    assert tuner.best.text().startswith("Best so far")
    user.trigger("cancel")
    user.settle()
    start, tuned = state.project.records[-2:]
    assert state.record is tuned and tuned.title.startswith("tuned") and not state.stale
    assert tuned.run.split.scored_on == "dev" and tuned.run.paired_with(start.run)
    assert f"very likely better than run {start.number}" in tuner.caption.text()


@pytest.mark.slow
def test_the_cluster_setting_is_used_and_its_failure_is_a_notice(window, user, qtbot, monkeypatch):
    cluster = pytest.importorskip("workbench.engine.cluster.connection")
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.3)
    user.open("sample:topics")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        user.trigger("cluster")
        qtbot.keyClicks(user.find("scheduler", QLineEdit), address)
        user.click(user.dialog().accept_button)
        user.trigger("tune")
        user.settle()
    assert f'No Dask scheduler answers at "{address}"' in user.notices()
    assert len(window.state.project.records) == 1
