import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.engine.features.of_document import word_at, word_spans
from workbench.engine.features.text.tokeniser import tokenise


def tokens(text):
    return [text[start:end] for start, end in word_spans(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't pay $11,166.50, e-mail snake_case!!!", "Don't pay $ 11,166.50 , e - mail snake_case !!!"),
        ("'quoted' dogs' end.Start 1,a", "' quoted ' dogs ' end . Start 1 , a"),
        ("हिन्दी भाषा। தமிழ் مُحَمَّد שָׁלוֹם", "हिन्दी भाषा । தமிழ் مُحَمَّد שָׁלוֹם"),
        ("می\u200cخواهم 한국어 привет", "می\u200cخواهم 한국어 привет"),
        ("ok👍🏽😀😀👨‍👩‍👧❤️🇫🇷🇩🇪1️⃣", "ok 👍🏽 😀 😀 👨‍👩‍👧 ❤️ 🇫🇷 🇩🇪 1️⃣"),
        ("很好吃iPhone12です。", "很 好 吃 iPhone12 で す 。"),
        ("น้ำดี", "น้ ำ ดี"),
        ("a\u00a0b\u2028c\x85d\u200be\0f\ufeff", "a b c d e f"),
        ("", ""),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


def test_composed_and_decomposed_text_give_the_same_features(features):
    text = "Café Ångström tiếng Việt 한국어 がぎ co\u00adoperate don’t"
    for template in ("words", "bigrams", "char-ngrams"):
        assert features(unicodedata.normalize("NFD", text), template) == features(text, template)
    assert {"café", "cooperate", "don't"} <= set(features(text, "words"))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("a1 '.,_\ud800\u0301\u200d"), max_size=30))
def test_tokens_are_in_order_and_lose_no_letter_or_digit(text):
    edges = [edge for span in word_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(token and token.split() == [token] for token in tokens(text))
    assert list(filter(str.isalnum, "".join(tokens(text)))) == list(filter(str.isalnum, text))


def test_the_word_under_a_cursor():
    text = "😀 he served,  it"
    assert [word_at(text, offset) for offset in (0, 5, 11, 13, 16)] == [
        (0, 1),
        (5, 11),
        (5, 11),
        None,
        (14, 16),
    ]


@pytest.mark.parametrize("version", [1, 2])
def test_the_scan_for_plain_text_agrees_with_the_general_one(version):
    draw = random.Random(0)
    alphabets = ["sT19 '.,_-!", "lD1 'ae,", "".join(map(chr, range(128))), "a,"]
    texts = ["".join(draw.choices(alphabets[each % 4], k=draw.randrange(40, 200))) for each in range(4000)]
    plain, bounds, _ = tokenise(texts, version)
    # A no-break space is no token, and sends a text the general way.
    general, its_bounds, _ = tokenise([text + "\u00a0" for text in texts], version)
    assert plain.tolist() == general.tolist()
    assert bounds.tolist() == its_bounds.tolist()
    assert tokenise(["a," * 50] * 9)[0].tolist() == ["a", ","] * 450
