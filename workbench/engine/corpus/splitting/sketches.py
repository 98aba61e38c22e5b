"""MinHash sketches (Broder 1997) of texts' word pairs, from which their resemblance is read.

The words are found here, so that a change to the tokeniser or its options never moves a split.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import running_total, slices_of
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel

HASHES = 64
_SLICE = 250_000
# Numbers are ignored beside at least this many words, unless they outnumber those two to one.
_WORDS_BESIDE_NUMBERS = 3
# A character's code is its lower-case code point above these flags, or 0 until it has been met.
_DIGIT, _IN_WORD, _GOES_ON, _FLAG_BITS = 1, 2, 4, 3
_UNSPACED_ALPHABETS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_UNSPACED_SYLLABLES = ("CJK", "HIRAGANA", "KATAKANA", "YI ")
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = np.array([pow(0x2C9277B5, n + 1, 2**32) for n in range(HASHES)], dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class Sketches:
    # Texts by HASHES. Two rows agree in about the share of word pairs that their texts have in common.
    minima: Array
    # A hash of all the words in order, and how many there are.
    wording: Array
    words: Array


def _code(point: int) -> int:
    character = chr(point)
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Nd":
        flags = _IN_WORD | _GOES_ON | _DIGIT
    elif category == "So" or (category[0] == "L" and name.startswith(_UNSPACED_SYLLABLES)):
        flags = _IN_WORD
    elif category[0] in "LMN":
        # Where no spaces are written, every third letter of the alphabet stands in for one.
        flags = _IN_WORD | (0 if name.startswith(_UNSPACED_ALPHABETS) and point % 3 == 0 else _GOES_ON)
    else:
        character, flags = " ", 0
    return ord(character.casefold()[0]) << _FLAG_BITS | flags


@kernel
def _hash_words(points: Array, codes: Array, words: Array) -> int:
    """Write a hash of each word from `words[1]` on, odd if it starts with a digit, and count them.

    The flags are used as masks, since branches on them would take three times as long.
    """
    count, word, goes_on, one = np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(1)
    for at in range(len(points)):
        code = np.uint64(codes[points[at]])
        inside = code >> one & one
        starts = inside & ~goes_on
        count += starts
        word = (word & -goes_on) * _MIX + (code << one | code & starts)
        words[count & -inside] = word
        goes_on = code >> np.uint64(2) & one
    return np.int64(count)  # type: ignore[return-value]


@kernel
def _sketch(
    points: Array,
    bounds: Array,
    codes: Array,
    words: Array,
    pairs: Array,
    minima: Array,
    wording: Array,
    counts: Array,
) -> None:
    for text in range(len(bounds) - 1):
        found = _hash_words(points[bounds[text] : bounds[text + 1]], codes, words)
        numbers = 0
        for at in range(1, found + 1):
            numbers += np.int64(words[at] & np.uint64(1))  # type: ignore[assignment]
        plain = found - numbers
        skip = np.uint64(plain >= _WORDS_BESIDE_NUMBERS and numbers <= 2 * plain)
        count, before, whole = 0, np.uint64(0), np.uint64(0)
        for at in range(1, found + 1):
            if not words[at] & skip:
                word = words[at] * _MIX
                word ^= word >> np.uint64(29)
                pairs[count] = ((before * _MIX + word) * _MIX) >> np.uint64(32)
                count, before, whole = count + 1, word, (whole ^ whole >> np.uint64(31)) * _MIX + word
        pairs[count] = (before * _MIX) >> np.uint64(32)
        wording[text], counts[text] = whole, count
        least = pairs[len(pairs) - HASHES :]
        for which in range(HASHES):
            least[which] = 0xFFFFFFFF
        for at in range(count + 1):
            pair = pairs[at]
            for which in range(HASHES):
                least[which] = min(least[which], np.uint32(pair * _MULTIPLIERS[which]))
        for which in range(HASHES):
            minima[text, which] = least[which] >> np.uint32(4)


def sketch(texts: Sequence[str], progress: Progress) -> Sketches:
    size = len(texts)
    made = Sketches(np.empty((size, HASHES), np.uint8), np.empty(size, np.uint64), np.empty(size, np.int64))
    codes = np.zeros(0x110000, dtype=np.uint32)
    codes[:128] = [_code(point) for point in range(128)]

    def fill(part: slice, progress: Progress) -> None:
        progress.check()
        some = [unicodedata.normalize("NFC", text) for text in texts[part]]
        joined, lengths = "".join(some), list(map(len, some))
        points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        if not joined.isascii():
            beyond = points[points > 127]
            new = np.unique(beyond[codes[beyond] == 0])
            codes[new] = [_code(point) for point in new.tolist()]
        room = max(lengths) + 1
        scratch = np.empty(room, np.uint64), np.empty(room + HASHES, np.uint32)
        results = made.minima[part], made.wording[part], made.words[part]
        _sketch(points, running_total(lengths), codes, *scratch, *results)

    parts = list(slices_of(np.fromiter(map(len, texts), np.int64, size) + 1, _SLICE))
    map_threads(fill, parts, progress.quiet(), "Part")
    return made
