"""How texts become windows of word pieces. None of this needs PyTorch."""

import json

import numpy as np
import pytest

from tests.tiny_encoder import PIECES
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import unmark
from workbench.engine.corpus.sentences import as_tokens
from workbench.engine.features.targeted_texts import TargetedText
from workbench.engine.learners.neural.transformer.phrases import candidates
from workbench.engine.learners.neural.transformer.windows import WindowCutter

pytest.importorskip("tokenizers", reason="needs the embeddings extra")
TOKENISER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {
        "type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True,
    },
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
    "model": {
        "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100, "vocab": {piece: at for at, piece in enumerate(PIECES)},
    },
}  # fmt: skip


def read(documents, length=10, tagging=False):
    """For each document, the pieces of its window and those that are averaged for it."""
    windows = WindowCutter(json.dumps(TOKENISER), length, tagging).windows(documents, Progress())
    found = {}
    for batch, rows in windows.batches(np.arange(len(windows.ids)), 25):
        for row, (window, first, end) in zip(rows, batch.spans, strict=True):
            pieces = [PIECES[at] for at in batch.ids[window, batch.mask[window] > 0]]
            found[row] = " ".join(pieces), " ".join(pieces[first:end])
    return [found[row] for row in range(len(documents))], windows


def test_a_text_is_read_from_its_start_and_averaged_whole():
    texts = ["A  great\nfilm!", "", "the film was very very very very dull and so plain", "bad\ud800"]
    found, windows = read([TargetedText(text) for text in texts])
    assert [window for window, _ in found[:3]] == [
        "[CLS] a great film ! [SEP]",
        "[CLS] [SEP]",
        "[CLS] the film was very very very very dull [SEP]",
    ]
    assert all(window == averaged for window, averaged in found) and windows.cut == 1


@pytest.mark.parametrize(
    ("text", "window", "averaged"),
    [
        ("we met in the river [[bank]], so very dull and plain", "met in the river bank , so very", "bank"),
        ("[[Bank]] was so very dull and so very plain", "bank was so very dull and so very", "bank"),
        ("the film was so very dull and so [[xy]]", "was so very dull and so x ##y", "x ##y"),
        ("a [[river bank]]", "a river bank", "river bank"),
        ("a [[\u200b]] film", "a film", "[CLS] a film [SEP]"),
    ],
)
def test_a_target_is_read_in_the_middle_of_its_window(text, window, averaged):
    assert read([TargetedText(*unmark(text))])[0] == [(f"[CLS] {window} [SEP]", averaged)]


def test_every_token_of_a_long_sentence_is_read_with_words_on_both_sides_whatever_its_batch():
    words = [PIECES[5 + at % 25] for at in range(50)]
    corpus = as_tokens([words])
    tokens = [TargetedText(corpus.texts[row], corpus.target(row)) for row in range(50)]
    found, windows = read(tokens, tagging=True)
    assert [averaged for _, averaged in found] == words and len(windows.ids) <= 13
    assert all(" ".join(words[at - 1 : at + 2]) in found[at][0] for at in range(1, 49))
    assert [read([token], tagging=True)[0][0] for token in tokens[::7]] == found[::7]


def test_capitals_are_noted_though_the_tokeniser_drops_them():
    assert read([TargetedText("bass Bass BASS aB")])[1].cases == [[0, 0, 1, 2, 3, 3, 0]]


def test_the_part_that_is_read_is_known():
    cutter = WindowCutter(json.dumps(TOKENISER), 6, False)
    for marked, part in [
        ("a great film", "a great film"),
        ("", ""),
        ("the film was very dull and so plain", "the film was very "),
        ("we met in the river [[bank]] so very dull", "the river bank so "),
    ]:
        document = TargetedText(*unmark(marked))
        assert document.text[slice(*cutter.part_read(document))] == part


def test_phrases_are_those_that_set_a_class_apart_and_cross_no_punctuation():
    texts = ["It is top notch, I say"] * 3 + ["It is dull, I say"] * 3 + ["很好吃"] * 3
    marks = np.repeat(np.eye(3, dtype=bool), 3, axis=0)
    found = [each.text for each in candidates(np.array(list(map(TargetedText, texts))), marks, 6, Progress())]
    assert {"top notch", "is dull", "好吃"} <= set(found[:5] + found[8:]) and "notch, i" not in found
    assert found.index("top notch") < found.index("it")
