"""Cutting text in any script into words, numbers, emoji and punctuation.

A word is a run of letters, digits and combining marks; "don't", "snake_case" and "11,166" stay whole. In
scripts written without spaces, each character with its marks is a token. So is each emoji, and each run of
one symbol.

Version 2 also ends a token after a French or Italian elision, as in "l'eau", and reads ligatures and
full-width letters as plain ones. A saved model keeps the version that it was trained with.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.corpus.elisions import ELIDED
from workbench.engine.corpus.marks import Span
from workbench.engine.features.text.strings import SPARE, Strings, encode
from workbench.engine.jit.kernels import inline_kernel, kernel, small_kernel

UNSEEN, LETTER, DIGIT, MARK, SPACE, SYMBOL, UNSPACED, EMOJI, FLAG_HALF = range(9)
VERSION = 2
_WORTH_A_PLAIN_SCAN = 48
_ZERO_WIDTH_JOINER = 0x200D
# By version, each of those as the number that its bytes make.
_ELISIONS = {
    1: np.zeros(0, dtype=np.int64),
    2: np.array([int.from_bytes(word.encode()) for word in ELIDED.split()], dtype=np.int64),
}
COMPATIBLE = re.compile("[\ufb00-\ufb06\u0132\u0133\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+")
UNSPACED_SCRIPTS = (
    "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR",
    "TAI ", "NEW TAI", "YI ",
)  # fmt: skip
# Classifying all of Unicode would slow every launch, so characters are classified as they are met.
_KINDS = np.zeros(0x110000, dtype=np.uint8)


def kind_of(character: str) -> int:
    code, category = ord(character), unicodedata.category(character)
    skin_tone_or_tag = 0x1F3FB <= code <= 0x1F3FF or 0xE0020 <= code <= 0xE007F
    if category[0] == "M" or character in "\u200c\u200d\u00ad" or skin_tone_or_tag:
        return MARK
    if 0x1F1E6 <= code <= 0x1F1FF:
        return FLAG_HALF
    if 0x1F000 <= code <= 0x1FAFF or (category == "So" and 0x2600 <= code <= 0x2BFF):
        return EMOJI
    if category[0] == "L":
        return UNSPACED if unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS) else LETTER
    if category[0] == "N":
        return DIGIT
    return SPACE if category[0] == "Z" or category in ("Cc", "Cf") else SYMBOL


_KINDS[:128] = [kind_of(chr(code)) for code in range(128)]


def kinds_in(text: str) -> Array:
    """The kind of each character."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    for code in np.unique(codes[_KINDS[codes] == UNSEEN]).tolist():
        _KINDS[code] = kind_of(chr(code))
    return _KINDS[codes]


def tokenise(texts: list[str], version: int = VERSION) -> tuple[Strings, Array, Array]:
    """All the tokens, each text's bounds among them, and each text's offset in the buffer."""
    kinds_in("".join([text for text in texts if not text.isascii()]))
    source = Strings.of(texts)
    size, longest = len(source.data) - SPARE, int((source.ends - source.starts).max(initial=0)) + 1
    bounds, scratch = np.empty(len(texts) + 1, dtype=np.int64), np.empty((2, longest), dtype=np.uint8)
    # Prose has a token for every four bytes or so, and no text has more than one for each.
    for room in (min(size // 3 + longest, size + 1), size + 1):
        starts, ends = np.empty((2, room), dtype=np.int64)
        if _scan(source.data, source.ends, _KINDS, _ELISIONS[version], *scratch, starts, ends, bounds):
            break
    return Strings(source.data, starts[: bounds[-1]], ends[: bounds[-1]]), bounds, source.starts


def character_spans(tokens: Strings) -> Array:
    """Tokens by (start, end), counted in characters from the start of their buffer."""
    before = np.append(0, np.cumsum((tokens.data & 0xC0) != 0x80))
    return np.column_stack([before[tokens.starts], before[tokens.ends]])


def token_spans(pieces: Iterable[str], version: int = VERSION) -> list[Span]:
    """Where the tokens are in a text, given as pieces that no token crosses."""
    return [(start, end) for start, end in character_spans(tokenise(list(pieces), version)[0]).tolist()]


def normalise(text: str, lower: bool, version: int = 1) -> str:
    """One spelling for what reads the same: composed accents, straight apostrophes and no invisible hints."""
    if not text.isascii():
        text = text.replace("\u00ad", "").replace("\ufe0f", "").replace("’", "'")
        # The first bytes of those letters, which are far quicker to look for.
        if version > 1 and (b"\xef" in (data := encode(text)) or b"\xc4" in data):
            text = COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text.lower() if lower else text)


@inline_kernel
def _read(data: Array, at: int) -> tuple[Any, Any]:
    """The code point at an offset of UTF-8, and the offset after it."""
    code = np.int64(data[at])
    if code < 0x80:
        return code, at + 1
    length = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> length
    for step in range(1, length):
        code = (code << 6) | (data[at + step] & 0x3F)
    return code, at + length


@inline_kernel
def _is_elided(data: Array, start: int, end: int, following: int, elisions: Array) -> bool:
    """Whether a word that an apostrophe follows has lost its vowel to that of the next."""
    if end - start > 7 or not (
        0xC0 <= following <= 0x153 or (following | 0x20) in (0x61, 0x65, 0x68, 0x69, 0x6F, 0x75, 0x79)
    ):
        return False
    word = 0
    for at in range(start, end):
        word = (word << 8) | int(data[at]) | 0x20
    found = False
    for elision in elisions:
        found |= elision == word
    return found


@inline_kernel
def _is_digit(byte: Any) -> Any:
    return np.uint8(byte - 0x30) < 10


@inline_kernel
def _is_letter(byte: Any) -> Any:
    return np.uint8((byte | 0x20) - 0x61) < 26


@kernel
def _scan_plain(text: Array, offset: int, words: Array, edges: Array, starts: Array, ends: Array) -> int:
    """The tokens that `_scan` would find, with no branch on the text, which is twice as fast.

    Returns their number, or -1 for a text that is not ASCII or may hold an elision.
    """
    # Everything is kept to single bytes, so that 32 are handled at once.
    size, hard = len(text), np.uint8(0)
    for at in range(size):
        words[at] = _is_letter(text[at]) | _is_digit(text[at])
        hard = np.uint8(hard | text[at] >> 7)
    for at in range(size - 2):
        before, byte, after = text[at], text[at + 1], text[at + 2]
        word, lower = _is_letter(before) | _is_digit(before), np.uint8(after | 0x20)
        apostrophe = word & (byte == 0x27) & _is_letter(after)
        vowel = (lower == 0x61) | (lower == 0x65) | (lower == 0x68) | (lower == 0x69) | (lower == 0x6F)
        hard = np.uint8(hard | (apostrophe & (vowel | (lower == 0x75) | (lower == 0x79))))
        words[at + 1] |= np.uint8(
            apostrophe
            | (word & (byte == 0x5F) & (_is_letter(after) | _is_digit(after)))
            | (((byte == 0x2C) | (byte == 0x2E)) & _is_digit(before) & _is_digit(after))
        )
    if hard:
        return -1
    # Bit 0 says that a token starts at this byte, and bit 1 that one ends before it.
    for at in range(size - 1):
        before, byte = text[at], text[at + 1]
        apart = (before != byte) & ((words[at] & words[at + 1]) == 0)
        edges[at + 1] = (apart & (np.uint8(byte - 0x21) < 94)) + 2 * (apart & (np.uint8(before - 0x21) < 94))
    edges[0], edges[size] = np.uint8(text[0] - 0x21) < 94, 2 * (np.uint8(text[size - 1] - 0x21) < 94)
    begun = ended = np.uint64(0)
    for at in range(size + 1):
        edge = np.uint64(edges[at])
        starts[begun] = ends[ended] = offset + at
        begun += edge & np.uint64(1)
        ended += edge >> np.uint64(1)
    return np.int64(ended)  # type: ignore[return-value]


@small_kernel(lambda data: 4 * len(data))
def _scan(
    data: Array, text_ends: Array, kinds: Array, elisions: Array, words: Array, edges: Array,
    starts: Array, ends: Array, bounds: Array,
) -> bool:  # fmt: skip
    """Returns whether there was room."""
    count = at = 0
    for text in range(len(text_ends)):
        bounds[text] = count
        stop = text_ends[text]
        if count + stop - at >= len(starts):
            return False
        if stop - at >= _WORTH_A_PLAIN_SCAN:
            found = _scan_plain(data[at:stop], at, words, edges, starts[count:], ends[count:])
            if found >= 0:
                count, at = count + found, stop
        while at < stop:
            start = at
            first, at = _read(data, at)
            kind = kinds[first]
            if MARK <= kind <= SPACE:
                continue
            word = kind <= DIGIT
            previous = first
            while at < stop:
                if word and data[at] < 0x80 and kinds[data[at]] <= DIGIT:
                    previous = np.int64(data[at])
                    at += 1
                    continue
                code, after = _read(data, at)
                met = kinds[code]
                if met == SPACE:
                    break
                if met == MARK:
                    joins = True
                elif not word:
                    joins = (
                        (kind == SYMBOL and code == first)
                        or (kind == EMOJI and met == EMOJI and previous == _ZERO_WIDTH_JOINER)
                        or (kind == FLAG_HALF and met == FLAG_HALF and at == start + 4)
                    )
                elif met == SYMBOL and after < stop:
                    next_code = _read(data, after)[0]
                    following = kinds[next_code]
                    apostrophe = (code == 0x27 or code == 0x2019) and following == LETTER
                    if apostrophe and _is_elided(data, start, at, next_code, elisions):
                        at = after
                        break
                    joins = (
                        apostrophe
                        or (code == 0x5F and following <= DIGIT)
                        or (
                            (code == 0x2C or code == 0x2E) and following == DIGIT and kinds[previous] == DIGIT
                        )
                    )
                else:
                    joins = met <= DIGIT
                if not joins:
                    break
                previous, at = code, after
            starts[count], ends[count] = start, at
            count += 1
    bounds[len(text_ends)] = count
    return True
