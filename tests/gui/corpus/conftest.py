import csv
import random

import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def reviews(tmp_path):
    """120 reviews, of which every tenth has the other class's words and the last four have no label."""
    chance = random.Random(0)
    words = {"good": ["lovely", "superb", "fine", "warm"], "bad": ["awful", "dull", "grim", "cold"]}
    path = tmp_path / "reviews.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["label", "text", "shop"])
        for number in range(120):
            label, other = ("good", "bad") if number % 3 else ("bad", "good")
            said = " ".join(chance.choices(words[other if number % 10 == 0 else label], k=4))
            verb = ("was", "was", "served", "serves")[number % 4]
            text = f"Visit number {number} {verb} {said}"
            writer.writerow([label if number < 116 else "", text, "Café" if number % 7 == 0 else "kiosk"])
    return path


@pytest.fixture
def documents(window):
    """The Documents tab, in view, so that no plot is drawn."""
    window.show_tab("documents")
    return window.tab("documents")


@pytest.fixture
def choose(qtbot, user):
    """Pick a value from a combo box's list."""

    def pick(box, value):
        place = box.findData(value)
        assert place >= 0, f"{value!r} is not offered"
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(place, 0))
        qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        user.settle()

    return pick
