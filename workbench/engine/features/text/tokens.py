"""A whole corpus as token numbers, and the word forms that those numbers stand for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import GrowableArray
from workbench.engine.base.parallel import map_ahead, side_by_side
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.features.text.strings import Strings, Vocabulary, encode
from workbench.engine.features.text.tokeniser import tokenise

_TYPES_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Tokens:
    """Document d has the tokens `ids[starts[d]:ends[d]]`. Neighbours with the same text share theirs."""

    # Each distinct token, as written.
    types: Strings
    ids: Array
    starts: Array
    ends: Array
    # The target's tokens, on the same terms. Without a target, both are the document's end.
    target_starts: Array
    target_ends: Array

    @property
    def nbytes(self) -> int:
        return self.types.data.nbytes + self.types.starts.nbytes + self.ids.nbytes + 4 * self.starts.nbytes


@dataclass(frozen=True, eq=False)
class Forms:
    """Another spelling of each token type, such as its lower case, its stem or its shape."""

    vocabulary: Vocabulary
    # By token type; -1 for one that is left out.
    ids: Array

    @property
    def nbytes(self) -> int:
        return self.vocabulary.nbytes + self.ids.nbytes


def pieces_of(text: str, target: Span | None) -> list[str]:
    """The text, cut where needed so that no token runs over an edge of the target."""
    if target is None:
        return [text]
    start, end = target
    if not text[start - 1 : start].strip() and not text[end : end + 1].strip():
        return [text]
    return [text[:start], text[start:end], text[end:]]


def read_tokens(corpus: Corpus, halves: list[Iterator[slice]], version: int) -> Tokens:
    """Each half of the corpus numbers its own types. Joined, they have the numbers that one pass gives."""
    room = sum(map(len, corpus.texts)) // 3 if corpus.targets is None else 0
    offsets = np.empty((4, len(corpus)), dtype=np.int64)

    def read(chunks: Iterator[slice]) -> tuple[Vocabulary, GrowableArray, int]:
        types, ids, end = Vocabulary(), GrowableArray(np.int32, room), 0
        for rows in chunks:
            if corpus.targets is None:
                tokens, bounds, _ = tokenise(list(corpus.texts[rows]), version)
                offsets[0, rows], offsets[1:, rows] = bounds[:-1], bounds[1:]
            else:
                tokens, offsets[:, rows] = _with_targets(corpus, rows, version)
            offsets[:, rows] += ids.size
            ids.extend(types.add(tokens))
            end = rows.stop
        return types, ids, end

    (types, ids, middle), *rest = side_by_side(read, halves)
    for later_types, later_ids, _ in rest:
        offsets[:, middle:] += ids.size
        ids.take_over(later_ids, types.add(later_types.strings))
    return Tokens(types.strings.compact(), ids.finish(), *offsets)


def _with_targets(corpus: Corpus, rows: slice, version: int) -> tuple[Strings, Array]:
    pieces: list[str] = []
    layout = []
    whole, whole_at = None, 0
    for row in range(rows.start, rows.stop):
        text, target = corpus.texts[row], corpus.target(row)
        own = pieces_of(text, target)
        first = len(pieces)
        if len(own) > 1:
            pieces += own
        elif text == whole:
            first = whole_at
        else:
            whole, whole_at = text, first
            pieces.append(text)
        start, end = target or (len(text), len(text))
        if not text.isascii():
            start, end = len(encode(text[:start])), len(encode(text[:end]))
        layout.append((first, first + len(own), start, end))
    tokens, bounds, offsets = tokenise(pieces, version)
    first_piece, after_pieces, starts, ends = np.array(layout).T
    targets = tokens.starts.searchsorted(offsets[first_piece] + np.array([starts, ends]))
    return tokens, np.vstack([bounds[first_piece], bounds[after_pieces], targets])


def respell(types: Strings, change: Callable[[str], str], progress: Progress) -> Forms:
    """`change` is given many types, each ended by a line feed, and empties the lines that it leaves out."""
    vocabulary = Vocabulary()
    ids = np.empty(len(types), dtype=np.int32)

    def changed(start: int) -> tuple[int, Strings]:
        progress.check()
        return start, Strings.of_lines(change(types[start : start + _TYPES_AT_ONCE].lines())).hashed()

    for start, spelt in map_ahead(changed, range(0, len(types), _TYPES_AT_ONCE)):
        ids[start : start + _TYPES_AT_ONCE] = vocabulary.add(spelt)
    return Forms(vocabulary, ids)


def each_line(change: Callable[[str], str]) -> Callable[[str], str]:
    """Turn a change of one word into one that `respell` takes."""
    return lambda lines: "".join([change(line) + "\n" for line in lines.split("\n")[:-1]])
