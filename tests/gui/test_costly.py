"""A costly learner in the window: it is asked about, drawn as it trains, and not trained twice."""

import csv
import threading

import pytest
from PySide6.QtWidgets import QComboBox, QDialog

import workbench
from tests import tiny_encoder as tiny
from workbench.engine.learners import LEARNERS
from workbench.plots.kinds.epochs import EPOCHS


@pytest.fixture
def opened(window, user, tmp_path):
    corpus, path = tiny.reviews(), tmp_path / "reviews.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip((label for (label,) in corpus.labels), corpus.texts, strict=True)
        csv.writer(file).writerows([("label", "text"), *rows])
    window.show_tab("documents")
    user.open(path)
    window.state.change_recipe(lambda recipe: recipe.with_settings({"protocol": "hold-out"}))
    user.settle()
    return window.state


def asked(user):
    user.settle()
    dialog = user.dialog()
    assert dialog.objectName() == "cost-dialog"
    return dialog


def agree(user):
    user.click(asked(user).accept_button)
    user.settle()


def column(table, at):
    return [table.model().index(row, at).data() for row in range(table.model().rowCount())]


def test_it_starts_only_after_train_and_a_yes(costly_learner, opened, window, user, choose):
    choose(user.find("learner", QComboBox), "dear")
    opened.change_recipe(lambda recipe: recipe.with_settings({"effort": 3}))
    user.settle()
    assert "Press Train" in user.find("run-line").text.text()
    assert not any(each.isVisible() for each in window.findChildren(QDialog))
    user.trigger("train")
    assert asked(user).headline.text() == "About 2 min, and 1.5 GB of memory"
    user.dialog().reject()
    user.settle()
    assert not costly_learner.fits and opened.run.learner.name == "svm"
    user.trigger("train")
    agree(user)
    assert len(costly_learner.fits) == 1 and opened.run.learner.name == "dear" and not opened.stale
    settings = window.show_tab("compare").two_runs.settings
    user.settle()
    assert column(settings, 0)[-2:] == ["time taken", "model size"]
    assert column(settings, 1)[-1] == "624 bytes"


@pytest.mark.slow
def test_a_curve_a_refit_and_the_test_set_each_ask(costly_learner, opened, window, user, tmp_path):
    opened.change_recipe(lambda recipe: recipe.with_learner("dear"))
    user.trigger("train")
    agree(user)
    feed = window.show_tab("curves").feed
    user.settle()
    assert "trains it only when you ask" in feed.card.message.text() and len(costly_learner.fits) == 1
    user.click(feed.card.offer)
    agree(user)
    assert feed.card.has_plot and "svm" in feed.card.figure.caption()
    costly_learner.fits.clear()
    user.will_save(path := tmp_path / "dear.wbmodel")
    for refit in (False, True):
        user.trigger("export-model")
        user.find("refit").setChecked(refit)
        user.click(user.dialog().accept_button)
        user.settle()
        assert not costly_learner.fits and path.exists()
    agree(user)
    assert costly_learner.fits == [300] and workbench.load_model(path).tasks[""].documents == 300
    user.trigger("open-test")
    user.click(user.dialog().accept_button)
    agree(user)
    assert opened.run.split.scores_test and len(costly_learner.fits) == 2


@pytest.mark.slow
def test_a_transformer_is_drawn_live_and_explained(
    tiny_encoder, kept_folder, opened, window, user, choose, qtbot, monkeypatch
):
    overview, fit, go_on = window.show_tab("overview"), LEARNERS["transformer"].fit, threading.Event()

    def pausing(*arguments):
        for number, snapshot in enumerate(fit(*arguments)):
            if number == 2:
                go_on.wait(60)
            yield snapshot

    monkeypatch.setattr(LEARNERS["transformer"], "fit", pausing)
    opened.change_recipe(
        lambda recipe: recipe.with_learner("transformer").with_settings(tiny.options(tiny_encoder))
    )
    user.trigger("train")
    user.click(asked(user).accept_button)
    card = overview.curve.card
    qtbot.waitUntil(lambda: card.has_plot and card.figure.caption().startswith("So far"), timeout=60_000)
    assert [panel.y_name for panel in card.figure.data.panels] == ["accuracy (%)", "training loss"]
    # Neither a change nor a second press throws the training away.
    opened.change_recipe(lambda recipe: recipe.with_learner("svm"))
    user.trigger("train")
    assert opened.training_costly and "still being trained" in user.notices()
    go_on.set()
    user.settle()
    monkeypatch.setattr(LEARNERS["transformer"], "fit", None)
    assert opened.run.learner.name == "transformer" and overview.curve.kind is EPOCHS
    assert "was kept" in card.figure.caption()
    assert overview.weights.card.figure.title() == "Strongest phrases for each class"
    assert overview.boundary.card.figure.title() == "The last layer, after fine-tuning"
    choose(overview.findChild(QComboBox, "plot:view"), "before")
    assert overview.boundary.card.figure.title() == "The last layer, before fine-tuning"
    prediction = window.show_tab("try_it").prediction
    user.settle()
    prediction.show_document("the film was lovely")
    qtbot.waitUntil(lambda: bool(prediction.result) and "was lovely" in prediction.result.evidence.text)
    assert column(prediction.features, 0)[:4] == ["total", "bias", "the words together", "lovely"]
