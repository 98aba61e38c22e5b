import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider

from workbench.engine.base.progress import Progress


def offered(window):
    box = window.findChild(QComboBox, "learner")
    return {box.itemData(at) for at in range(box.count())}


def test_a_sentence_is_tagged_and_a_token_explained(window, user, qtbot):
    user.open("sample:names")
    assert {"crf", "structured-perceptron"} <= offered(window) and "cnn" not in offered(window)
    view = window.show_tab("try_it").prediction
    user.settle()
    qtbot.keyClicks(view.text, "We met Anna Berg.")
    qtbot.waitUntil(lambda: view.result is not None and view.result.evidence.text == "We met Anna Berg.")
    assert [row[0].text for row in view.sentence.tokens.rows()] == ["We", "met", "Anna", "Berg", "."]
    view.sentence.tokens.choose(3)
    qtbot.waitUntil(lambda: view.answer.text() == "“Berg” continues a name (I-person)")
    assert [row[0].text for row in view.features.rows()][:3] == ["total", "bias", "previous label: B-person"]
    assert [name for name, _ in view.sentence.lattice.figure.data.paths] == ["best path (Viterbi)", "greedy"]
    view.sentence.tokens.choose(0)
    qtbot.waitUntil(lambda: view.answer.text().startswith("“We”"))
    user.settle()
    lattice = view.sentence.lattice.figure.data
    assert view.result.evidence.task.calibration.scale(Progress()) != pytest.approx(1, abs=0.01)
    assert lattice.values[:, 0].max() == pytest.approx(next(view.classes.rows())[1].bar)
    errors = window.show_tab("errors").show_view("Entities")
    user.settle()
    assert [row[0].text for row in errors.table.rows()] == ["wrong boundary", "wrong type", "missed", "false"]


@pytest.mark.slow
def test_the_network_has_its_own_views(window, user, choose):
    user.open("sample:word-order")
    assert "crf" not in offered(window)
    choose(window.findChild(QComboBox, "learner"), "cnn")
    user.settle()
    box = window.findChild(QCheckBox, "template:bigrams")
    assert not box.isEnabled() and "no template" in box.toolTip()
    tab = window.show_tab("boundary")
    user.settle()
    choose(tab.findChild(QComboBox, "plot:view"), "hidden")
    user.settle()
    tab.findChild(QSlider, "plot:epoch").setValue(0)
    user.settle()
    assert tab.feed.card.figure.caption().startswith("After epoch 1 of")
