"""The offer to install an extra. Here "embeddings" is a tiny library on a server of the tests."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QDialogButtonBox, QPushButton

from tests.serving import index, server  # noqa: F401
from workbench.engine.base.errors import WorkbenchError, missing_extra
from workbench.engine.features.embeddings import lazy_vectors
from workbench.engine.features.templates import embedding

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def apple_is_the_extra(index, monkeypatch):  # noqa: F811
    monkeypatch.setattr(embedding, "_missing", lambda: missing_extra("embeddings", "apple"))
    for name in ("fetch_files", "encoder_for", "local_files"):
        monkeypatch.setattr(embedding, name, lambda *_: None)
    monkeypatch.setattr(embedding.Pretrained, "cannot_predict", lambda *_: embedding._missing())
    monkeypatch.setattr(lazy_vectors, "embed", lambda _, texts, *rest: np.ones((len(texts), 2), np.float32))


@pytest.fixture
def offer(window, user, documents):
    """The dialog that comes when the template is switched on."""
    user.open("sample:spam")
    window.state.set_live(False)
    user.toggle("embedding")
    user.settle()
    return user.dialog()


def is_on(window, user):
    ticked = user.find("template:embedding", QCheckBox).isChecked()
    assert ticked == (window.state.recipe.template("embedding") is not None)
    return ticked


def test_switching_a_template_on_offers_its_extra_and_then_uses_it(offer, window, user, index):  # noqa: F811
    assert offer.download.text() == "Download: about 4.0 MB, from pypi.org."
    assert (is_on(window, user), index.server.asked) == (False, [])
    user.click(offer.accept_button)
    user.settle()
    assert index.installed() == ["apple-1.0", "pear-1.0"]
    assert is_on(window, user)
    assert "“embeddings” is installed" in user.notices()


def test_the_download_shows_progress_and_can_be_cancelled(offer, window, user, qtbot, index):  # noqa: F811
    index.server.stalling.add("/apple-1.0-py3-none-any.whl")
    user.click(offer.accept_button)
    qtbot.waitUntil(lambda: offer.outcome.text() == "Downloading apple…", timeout=60_000)
    qtbot.waitUntil(lambda: 490 < offer.bar.value() < 510, timeout=60_000)
    user.click(offer.buttons.button(QDialogButtonBox.StandardButton.Cancel))
    user.settle()
    window.state.jobs.shut_down()
    assert (is_on(window, user), index.installed()) == (False, [])


def test_after_a_failure_it_gives_the_command_and_can_try_again(offer, window, user, qtbot, index):  # noqa: F811
    wheel = index.server.files.pop("/pear-1.0-py3-none-any.whl")
    user.click(offer.accept_button)
    user.settle()
    assert "Check that this computer is online" in offer.outcome.text()
    copy = next(each for each in offer.findChildren(QPushButton) if each.text() == "Copy")
    qtbot.mouseClick(copy, Qt.MouseButton.LeftButton)
    assert QApplication.clipboard().text().endswith("apple==1.0")
    index.server.files["/pear-1.0-py3-none-any.whl"] = wheel
    user.click(offer.accept_button)
    user.settle()
    assert is_on(window, user)


def test_any_error_that_an_extra_would_cure_has_a_button(window, user):
    window.state.complain(WorkbenchError("This learner " + missing_extra("embeddings", "apple") + "."))
    assert (
        user.notices()
        == 'This learner needs the extra "embeddings": choose “Help > Install an extra” to get it.'
    )
    user.click(window.notices.findChild(QPushButton, "offer-install"))
    user.settle()
    user.click(user.dialog().accept_button)
    user.settle()
    assert user.notices() == "The extra “embeddings” is installed."


def test_a_run_that_failed_for_want_of_the_extra_is_made_again(window, user, documents):
    user.open("sample:word-order")
    window.state.change_recipe(lambda recipe: recipe.with_templates(["words", "embedding"]))
    user.settle()
    user.click(window.notices.findChild(QPushButton, "offer-install"))
    user.settle()
    user.click(user.dialog().accept_button)
    user.settle()
    assert list(window.state.run.recipe.template_names) == ["words", "embedding"]


def test_a_colleagues_model_labels_the_texts_once_its_extra_is_there(
    window, user, monkeypatch, tmp_path, reviews
):
    import workbench

    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(embedding, "_missing", lambda: None)
        workbench.train(workbench.read(reviews), templates="words,embedding").save(tmp_path / "m.wbmodel")
    monkeypatch.setattr(embedding.Pretrained, "cannot_predict", lambda *_: embedding._missing())
    user.drop(tmp_path / "m.wbmodel", reviews)
    user.settle()
    user.click(window.tab("results").findChild(QPushButton, "offer-install"))
    user.settle()
    user.click(user.dialog().accept_button)
    user.settle()
    assert len(window.services.applying.outcome.results) == 120
