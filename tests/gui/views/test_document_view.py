import re

import pytest
from PySide6.QtCore import Qt

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.explanation.evidence import weigh
from workbench.gui.views.document_view import PAGE, DocumentView
from workbench.plots.canvas.style import colour_of


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(made := DocumentView("Text"))
    made.show()
    return made


def marked(view):
    """The stretches that have a mark, cut from each line as Qt counts it."""
    found, block = [], view.text.document().firstBlock()
    while block.isValid():
        units = block.text().encode("utf-16-le")
        for each in block.layout().formats():
            found.append(units[2 * each.start : 2 * (each.start + each.length)].decode("utf-16-le"))
        block = block.next()
    return [each for each in found if each]


def test_a_long_text_opens_at_the_match_and_each_page_has_its_own_marks(view, qtbot):
    text = "word " * (PAGE // 4) + "😀\r\nlate parcel " + "more " * (PAGE // 5) + "late\nparcel"
    view.show_row(Corpus.from_texts([text]), 0, sought=re.compile(r"late\s+parcel"))
    assert marked(view) == ["late parcel"]
    qtbot.mouseClick(view.on, Qt.MouseButton.LeftButton)
    assert marked(view) == ["late", "parcel"] and not view.on.isEnabled()
    view.turn(-2)
    assert marked(view) == [] and not view.back.isEnabled()


def test_a_short_text_has_no_pages_and_markup_stays_text(view):
    view.show_row(Corpus.from_texts(["<b>a</b> &amp;"]), 0)
    assert view.text.toPlainText() == "<b>a</b> &amp;" and not view.on.isVisible()


def test_fields_are_shown_only_when_asked_for_or_when_there_is_no_text(view):
    fields = {"shop": ["kiosk", "van"], "note": ["", "x"]}
    corpus = Corpus.from_texts(["fine", " "], fields=fields)
    view.show_row(corpus, 0)
    assert view.text.toPlainText() == "fine"
    view.show_row(corpus, 0, details=True)
    assert view.text.toPlainText() == "fine\nshop: kiosk"
    view.show_row(corpus, 1)
    assert view.text.toPlainText().strip() == "This text is empty."
    view.show_row(Corpus.from_texts(["", ""], fields=fields), 0)
    assert view.text.toPlainText() == "shop: kiosk\nnote: missing"


@pytest.mark.parametrize("pair", ["ah", "ha", "bf", "ab"])
def test_each_class_is_shaded_in_its_own_colour(view, pair):
    """The eighth colour is grey, and the second and sixth are both orange."""
    palette, corpus = tuple("abcdefgh"), Corpus.from_texts(["one", "two"] * 2, list(pair) * 2)
    text = Corpus.from_texts(["one one two"])
    view.show_row(text, 0)
    view.shade(weigh(workbench.train(corpus, "naive-bayes", ["words"]), text, Progress()), palette)
    marks = sorted(view.text.document().firstBlock().layout().formats(), key=lambda each: each.start)
    colours = [each.format.background().color().name() for each in marks[1:]]
    assert colours == [colour_of(name, palette) for name in pair]
    assert marks[2].format.fontUnderline() == (pair == "bf")
