import pytest
from PySide6.QtWidgets import QLabel, QRadioButton

from workbench.engine.features.templates import embedding

pytestmark = pytest.mark.slow

pytest.importorskip("onnxruntime")


def test_the_encoders_are_offered_with_size_and_time_and_one_click_chooses(window, user, monkeypatch):
    monkeypatch.setattr(embedding, "local_files", lambda _: None)
    monkeypatch.setattr(embedding, "without_transformers", lambda: None)
    user.open("sample:plant")
    window.state.set_live(False)
    user.click("details:target-embedding")
    user.settle()
    offered = [each for each in window.findChildren(QRadioButton) if each.objectName().startswith("preset:")]
    assert [each.text() for each in offered] == ["Small and quick", "Multilingual", "Best for word senses"]
    assert "90 MB to download · a few seconds" in [each.text() for each in window.findChildren(QLabel)]
    monkeypatch.setattr(embedding.Pretrained, "blocks", lambda *_: [])
    offered[2].click()
    assert window.state.recipe.template("target-embedding").model == "google-bert/bert-base-uncased"
    assert [each.isChecked() for each in offered] == [False, False, True]
    user.settle()


def test_without_the_extra_the_others_say_how_to_get_it(window, user, monkeypatch):
    monkeypatch.setattr(embedding, "local_files", lambda _: None)
    monkeypatch.setattr(embedding, "without_transformers", lambda: "needs the extra")
    user.open("sample:spam")
    user.click("details:embedding")
    user.settle()
    offered = [each for each in window.findChildren(QRadioButton) if each.objectName().startswith("preset:")]
    assert [each.isEnabled() for each in offered] == [True, False, False]
    assert "Each greyed model needs the extra." in [each.text() for each in window.findChildren(QLabel)]
