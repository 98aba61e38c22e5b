"""Asking a language model from the window, against a server of our own."""

import csv
import threading
import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QWidget

from tests.chat_server import CODEBOOK, by_keyword, completion, refusal, tickets
from workbench.engine.asking.server import Server
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.origins import LANGUAGE_MODEL
from workbench.engine.storage.project_file import save_project

TRUTH = dict(tickets(150))
SECRET = "sk-very-secret-123"


def sheet(path, *, labelled):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(text, name if labelled else at) for at, (text, name) in enumerate(TRUTH.items())]
        csv.writer(file).writerows([("text", "label" if labelled else "id"), *rows])
    return path


def text_in(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def asked(window):
    return len(window.state.corpus.labelled_by(LANGUAGE_MODEL))


@pytest.fixture
def send_dialog(window, user, qtbot, chat, tmp_path, toy_encoder):
    """Goes from a sheet and a codebook as far as the question whether to send."""
    (book := tmp_path / "book.csv").write_text(CODEBOOK, encoding="utf-8")
    for path in (sheet(tmp_path / "sheet.csv", labelled=False), book):
        user.drop(path)
        user.settle()

    def reach():
        user.click("ask-language-model")
        dialog = user.dialog()
        if not dialog.address.text():
            user.click(dialog.accept_button)
            assert "not the address" in text_in(dialog)
            qtbot.keyClicks(dialog.address, chat.address)
            qtbot.keyClicks(dialog.model, "tiny")
        user.click(dialog.accept_button)
        user.settle()
        return user.dialog()

    return reach


def test_from_the_codebook_to_two_scores_and_the_disagreements(window, user, qtbot, chat, send_dialog):
    wrong = set(list(TRUTH)[1::15])
    chat.answer = lambda text, _: completion("Account") if text in wrong else by_keyword(text)
    dialog = send_dialog()
    assert f"150 texts to {chat.host}" in text_in(dialog) and "tokens" in text_in(dialog)
    assert "A late or lost package" in dialog.request.toPlainText()
    for each in dialog.parent().findChildren(QWidget):
        if (
            each.isVisible()
            and each.focusPolicy() & Qt.FocusPolicy.TabFocus
            and "qt_" not in each.objectName()
        ):
            assert each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()), each
    qtbot.keyClick(dialog.key, Qt.Key.Key_Return)
    user.settle()
    assert not chat.bodies
    user.click(dialog.trial)
    user.settle()
    assert (len(chat.bodies), dialog.answers.model().rowCount(), asked(window)) == (20, 20, 0)
    user.click(dialog.accept_button)
    user.settle()
    assert (len(chat.bodies), asked(window)) == (150, 150)

    user.click(window.tab("codebook").estimate.check)
    user.settle()
    one, corpus = window.tab("one_by_one"), window.state.corpus
    rows = list(one.labelling.pool)
    for _ in rows:
        assert "language model" not in text_in(one.card) and not one.suggestion
        qtbot.keyClicks(one, str(corpus.full_codebook.names.index(TRUTH[corpus.texts[one.row]]) + 1))
    user.settle()
    right = sum(corpus.texts[row] not in wrong for row in rows) / len(rows)
    assert right < 1 and f"Language model {right:.0%}" in text_in(one.estimate)
    user.click(one.estimate.both.differ)
    user.settle()
    assert corpus.texts[one.row] in wrong and one.suggestion == "Billing"
    assert "“Account” (language model)" in text_in(one.card)
    coders = window.show_tab("coders")
    user.settle()
    assert coders.coding.between.figures["agreement"][0] == pytest.approx(right)
    assert len(chat.bodies) == 150


def test_a_wrong_key_is_mended_in_the_dialog_and_kept_only_in_the_keyring(
    window, user, qtbot, chat, keys, send_dialog, tmp_path, monkeypatch
):
    monkeypatch.setattr(Server, "is_local", False)
    monkeypatch.setenv("no_proxy", "*")
    chat.answer = lambda text, _: (
        by_keyword(text) if "authorization" in chat.headers[-1] else refusal(401, "")
    )
    dialog = send_dialog()
    assert not dialog.accept_button.isEnabled() and not dialog.trial.isEnabled()
    user.click(dialog.unencrypted)
    user.click(dialog.accept_button)
    user.settle()
    assert "wants a key" in text_in(dialog) and len(chat.bodies) == 1
    qtbot.keyClicks(dialog.key, SECRET)
    user.click(dialog.remember)
    user.click(dialog.accept_button)
    user.settle()
    assert asked(window) == 150 and keys == {chat.address: SECRET}
    save_project(window.state.project, tmp_path / "a.wbproject", Progress())
    with zipfile.ZipFile(tmp_path / "a.wbproject") as saved:
        content = b"".join(map(saved.read, saved.namelist()))
    assert SECRET.encode() not in content and chat.host.encode() not in content
    user.trigger("undo")
    assert asked(window) == 0


def test_cancel_keeps_the_answers_so_far_and_the_rest_follow_later(window, user, qtbot, chat, send_dialog):
    go_on = threading.Event()
    chat.answer = lambda text, _: (len(chat.bodies) < 30 or go_on.wait(30)) and by_keyword(text)
    user.click(send_dialog().accept_button)
    qtbot.waitUntil(lambda: len(chat.bodies) > 30, timeout=30_000)
    user.trigger("cancel")
    go_on.set()
    qtbot.waitUntil(lambda: asked(window) > 0, timeout=30_000)
    user.settle()
    assert asked(window) < 150 and "Cancelled" in user.notices()
    user.click(send_dialog().accept_button)
    user.settle()
    assert asked(window) == 150 and sorted(chat.texts) == sorted(TRUTH)


def test_the_learner_runs_only_when_asked_and_a_saved_run_contacts_nobody(
    window, user, qtbot, choose, chat, tmp_path, monkeypatch, documents
):
    user.open(sheet(tmp_path / "labelled.csv", labelled=True))
    choose(user.find("learner", QComboBox), "prompt")
    window.state.change_recipe(lambda old: old.with_settings({"server": chat.address, "model": "tiny"}))
    user.settle()
    user.trigger("train")
    user.settle()
    assert not chat.bodies
    user.click(user.dialog().accept_button)
    user.settle()
    first, second = (each.run for each in window.state.project.records)
    assert second.paired_with(first) and second.accuracy == 1 and len(chat.bodies) == second.evaluated

    window.state.open_test(window.state.record)
    user.settle()
    dialog = user.dialog()
    assert not any(text in dialog.request.toPlainText() for text in TRUTH) and not dialog.trial.isVisible()
    dialog.reject()
    assert not window.state.project.openings

    # As on another computer, which has none of the answers.
    save_project(window.state.project, tmp_path / "a.wbproject", Progress())
    monkeypatch.setenv("WORKBENCH_DATA_DIR", str(tmp_path / "elsewhere"))
    window.services.close_guard.may_close = lambda: True
    window.services.store.open(str(tmp_path / "a.wbproject"))
    user.settle()
    chat.bodies.clear()
    for name in ("overview", "errors", "compare", "try_it"):
        window.show_tab(name)
        user.settle()
    qtbot.keyClicks(user.find("try-text"), "an invoice")
    qtbot.waitUntil(lambda: "Nothing is sent unless you agree" in user.notices())
    user.settle()
    assert window.state.run is not second and window.state.run.accuracy == 1 and not chat.bodies
    qtbot.waitUntil(lambda: "unsent" in window.notices.shown)
    user.click(window.notices.shown["unsent"].findChild(QWidget, "offer-sending"))
    user.settle()
    user.click(user.dialog().accept_button)
    user.settle()
    assert chat.texts == ["an invoice"]
    qtbot.waitUntil(lambda: "Billing" in text_in(window.tab("try_it")))
