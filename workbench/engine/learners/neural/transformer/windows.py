"""From texts to windows of word pieces, and from windows to padded batches.

Training and prediction both read through here, so they cannot disagree about what a text is.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.marks import Span
from workbench.engine.features.embeddings.onnx_network import ready_tokeniser
from workbench.engine.features.targeted_texts import TargetedText

# How a word is written: 1 with a capital, 2 all in capitals, 3 with a capital inside, and else 0.
CASES = 4
# Time and memory grow with the square of a window's length, whatever an encoder allows.
LONGEST = 2048
_UNSPACED = re.compile(r"\S+")
# A web address has dozens of pieces, and its first few are enough to tag it.
_MOST_PIECES_OF_A_TOKEN = 8
# No piece is longer than this on average, so no more of a text without spaces is ever read.
_CHARACTERS_A_PIECE = 16


class PaddedWindows(NamedTuple):
    # Windows by pieces. `mask` is 0 for padding.
    ids: Array
    cases: Array
    mask: Array
    # For each document: its window, and the first piece and the end of those that are averaged for it.
    spans: Array


class PiecesOfWords(NamedTuple):
    """A text's pieces, and where each of its words starts among the characters and among the pieces."""

    ids: list[int]
    cases: list[int]
    starts: list[int]
    firsts: list[int]
    # The character at which the reading stopped.
    end: int


@dataclass(frozen=True, eq=False)
class Windows:
    """Stretches of pieces that the encoder reads in one go. All the tokens of a sentence share one."""

    ids: list[list[int]]
    cases: list[list[int]]
    # For each window, its documents as (row, first piece, end).
    documents: list[list[tuple[int, int, int]]]
    # How many texts were longer than a window, and so were cut.
    cut: int

    @cached_property
    def lengths(self) -> Array:
        return np.array([len(each) for each in self.ids], np.int64)

    def batches(self, chosen: Array, most_pieces: int) -> Iterator[tuple[PaddedWindows, Array]]:
        """These windows, longest first, in batches of about so many pieces. Each comes with its rows."""
        order = chosen[np.argsort(-self.lengths[chosen], kind="stable")].tolist()
        start = 0
        while start < len(order):
            count = max(most_pieces // int(self.lengths[order[start]]), 1)
            yield self._padded(order[start : start + count])
            start += count

    def _padded(self, chosen: list[int]) -> tuple[PaddedWindows, Array]:
        ids, cases, mask = np.zeros((3, len(chosen), self.lengths[chosen[0]]), np.int64)
        for at, window in enumerate(chosen):
            own = slice(self.lengths[window])
            ids[at, own], cases[at, own], mask[at, own] = self.ids[window], self.cases[window], 1
        table = np.array(
            [(row, at, *span) for at, window in enumerate(chosen) for row, *span in self.documents[window]]
        )
        return PaddedWindows(ids, cases, mask, table[:, 1:]), table[:, 0]


@lru_cache(2)
def _parsed(tokeniser: str) -> Any:
    """Remembered, since parsing holds the interpreter's lock and every fold and epoch has the same one."""
    from tokenizers import Tokenizer

    return ready_tokeniser(Tokenizer.from_str(tokeniser))


class WindowCutter:
    """Cuts texts with the encoder's own tokeniser, which is given as the JSON of the tokenizers library."""

    def __init__(self, tokeniser: str, length: int, tagging: bool) -> None:
        self.length, self.tagging, self._tokeniser = length, tagging, _parsed(tokeniser)
        self._pieces = lru_cache(2**16)(self._encode)
        bare, framed = self._encode("a"), self._encode("a", special=True)
        start = framed.index(bare[0])
        self._opening, self._closing = framed[:start], framed[start + len(bare) :]
        self._room = length - len(self._opening) - len(self._closing)
        if self._room < 2:
            raise ValueError("the length leaves no room for a text")

    def _encode(self, word: str, special: bool = False) -> list[int]:
        word = word.encode("utf-8", "replace").decode("utf-8")
        return [int(piece) for piece in self._tokeniser.encode(word, add_special_tokens=special).ids]

    def _words(self, text: str, cuts: tuple[int, ...], enough: float) -> PiecesOfWords:
        """A word runs from space to space, or to one of `cuts`. Stops after more than `enough` pieces."""
        ids, cases, starts, sizes = (list[int]() for _ in range(4))
        most, stop = _MOST_PIECES_OF_A_TOKEN if self.tagging else None, len(text)
        for first, end in pairwise((0, *cuts, len(text))):
            for found in _UNSPACED.finditer(text, first, end):
                word, start = found[0][: _CHARACTERS_A_PIECE * self.length], found.start()
                # Some tokenisers have one piece for a word after a space, and another for it elsewhere.
                own = self._pieces(" " + word if ids and text[start - 1].isspace() else word)[:most]
                ids += own
                cases += [_case(word)] * len(own)
                starts.append(start)
                sizes.append(len(own))
                if len(ids) > enough:
                    stop = start + len(word)
                    break
        return PiecesOfWords(ids, cases, starts, list(accumulate(sizes, initial=0)), stop)

    def _read(self, document: TargetedText) -> PiecesOfWords:
        cuts = tuple(at for at in document.target or () if _inside_a_word(document.text, at))
        return self._words(document.text, cuts, np.inf if document.target else self._room)

    def _placed(self, words: PiecesOfWords, target: Span | None) -> tuple[int, int, int]:
        """Among a text's pieces, where its window starts, and where its target starts and ends.

        A text is read from its start, and a target in the middle of its window. A long sentence is tagged in
        windows that overlap by half, so that its tokens can share them.
        """
        if not target:
            return 0, 0, 0
        first, end = (words.firsts[bisect_left(words.starts, at)] for at in target)
        step = self._room // 2 if self.tagging else 1
        start = round((first - self._room // 2) / step) * step
        start = min(max(start, 0), max(len(words.ids) - self._room, 0))
        return start, first, min(end, start + self._room)

    def part_read(self, document: TargetedText) -> Span:
        """The characters of the words that have a piece in the document's window."""
        words = self._read(document)
        start = self._placed(words, document.target)[0]
        first, end = bisect_right(words.firsts, start) - 1, bisect_left(words.firsts, start + self._room)
        ends = [*words.starts, words.end]
        return ends[min(first, len(words.starts))], ends[min(end, len(words.starts))]

    def windows(self, documents: Sequence[TargetedText] | Array, progress: Progress) -> Windows:
        ids: list[list[int]] = []
        cases: list[list[int]] = []
        members: list[list[tuple[int, int, int]]] = []
        # The sentence whose tokens are being read, and the numbers of its windows by their starts.
        sentence, numbers, cut = None, dict[int, int](), 0
        for row, each in checked(enumerate(documents), progress, 32):
            is_token = (
                self.tagging and each.target and not any(_inside_a_word(each.text, at) for at in each.target)
            )
            if not is_token or each.text != sentence:
                words, numbers, sentence = self._read(each), {}, each.text if is_token else None
            start, first, end = self._placed(words, each.target)
            cut += not each.target and len(words.ids) > self._room
            if start not in numbers:
                numbers[start], some = len(ids), slice(start, start + self._room)
                # Some tokenisers add no pieces of their own, and the encoder needs at least one.
                ids.append([*self._opening, *words.ids[some], *self._closing] or self._pieces("."))
                own = [0] * len(self._opening) + words.cases[some]
                cases.append(own + [0] * (len(ids[-1]) - len(own)))
                members.append([])
            window, shift = numbers[start], len(self._opening) - start
            # With no target, or one of which the tokeniser keeps nothing, the whole window is averaged.
            span = (first + shift, end + shift) if first < end else (0, len(ids[window]))
            members[window].append((row, *span))
        return Windows(ids, cases, members, cut)


def _inside_a_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and not (text[at - 1].isspace() or text[at].isspace())


def _case(word: str) -> int:
    if word == word.lower():
        return 0
    letters = [letter for letter in word[:20] if letter.isalpha()]
    if len(letters) > 1 and word.isupper():
        return 2
    return 1 if letters and letters[0].isupper() else 3
