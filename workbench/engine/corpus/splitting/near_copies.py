"""Grouping texts that are nearly the same, in time that is linear in the corpus. No label is read."""

import threading
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.memo import Memo
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.duplicates import text_groups
from workbench.engine.corpus.splitting.sketches import HASHES, sketch
from workbench.engine.jit.kernels import inline_kernel, kernel

# Near copies of n words share this part of their word pairs (the Jaccard index), plus _SHORT_MARGIN / n:
# short texts come to resemble each other by a stock phrase alone.
RESEMBLANCE, _SHORT_MARGIN = 0.5, 1.25
# In a shorter text, one other word makes another text.
FEWEST_WORDS = 8
# Texts are compared when a band of their sketches is equal, each with only the latest few of that band.
_BAND, _MOST_COMPARED = 3, 4
# A chain of resemblances may gather this share of the texts, within these bounds.
_CHAIN_SHARE, _CHAIN_BOUNDS = 0.02, (8, 100)
_BUDGET_BYTES = 50_000_000


@dataclass(frozen=True, eq=False)
class NearCopies:
    """For each document, the first row of its group. Exact copies are near copies too."""

    groups: Array
    # Finer groups: the texts differ only in numbers, punctuation and case.
    same_words: Array

    @property
    def nbytes(self) -> int:
        return self.groups.nbytes + self.same_words.nbytes

    def of(self, row: int) -> Rows:
        """The other documents of this one's group, sealed or not."""
        members = np.flatnonzero(self.groups == self.groups[row])
        return members[members != row]


_known: WeakKeyDictionary[Corpus, Memo] = WeakKeyDictionary()
_lock = threading.Lock()


def near_copies(corpus: Corpus, progress: Progress, left_out: Rows | None = None) -> NearCopies:
    """Found once for a corpus, and for all that are made from it by editing labels.

    The rows `left_out` are not read: they go with their exact copies alone.
    """
    if not corpus.has_text:
        return NearCopies(*[text_groups(corpus, progress)] * 2)
    with _lock:
        earlier = (memo for other, memo in list(_known.items()) if other.texts is corpus.texts)
        memo = _known[corpus] = next(earlier, Memo(_BUDGET_BYTES))
    skipped = np.array([] if left_out is None else left_out, dtype=np.int64)
    return memo.get(skipped.tobytes(), lambda: _find(corpus, skipped, progress), progress)


def _find(corpus: Corpus, skipped: Rows, progress: Progress) -> NearCopies:
    copies = text_groups(corpus, progress)
    # A sentence is sketched once, however many of its tokens are documents.
    rows = np.flatnonzero(np.bincount(np.delete(copies, skipped)))
    made = sketch([corpus.texts[row] for row in rows.tolist()], progress)
    _, firsts, which = np.unique(made.wording, return_index=True, return_inverse=True)
    same, near = np.arange(len(corpus)), np.arange(len(corpus))
    same[rows] = np.where(made.words > 0, rows[firsts[which]], rows)
    compared = np.flatnonzero((same[rows] == rows) & (made.words >= FEWEST_WORDS))
    near[rows[compared]] = rows[compared[_cluster(made.minima[compared], made.words[compared], progress)]]
    return NearCopies(near[same[copies]], same[copies])


def _cluster(minima: Array, words: Array, progress: Progress) -> Array:
    """For each sketch, the first of its group."""
    count = len(minima)
    needed = np.rint(HASHES * (RESEMBLANCE + _SHORT_MARGIN / words)).astype(np.uint8)
    parent, size = np.arange(count), np.ones(count, dtype=np.int64)
    longest_chain = int(np.clip(count * _CHAIN_SHARE, *_CHAIN_BOUNDS))
    keys, earlier = np.empty(count, np.int32), np.empty(count, np.int32)
    for band in range(0, HASHES - _BAND + 1, _BAND):
        progress.check()
        latest = np.full(1 << (4 * count).bit_length(), -1, dtype=np.int32)
        _join_band(minima, needed, band, keys, latest, earlier, parent, size, longest_chain)
    while not np.array_equal(parent, above := parent[parent]):
        parent = above
    return parent


@inline_kernel
def _resemble(minima: Array, needed: Array, one: int, other: int) -> bool:
    agreeing = 0
    for which in range(HASHES):
        agreeing += minima[one, which] == minima[other, which]
    return agreeing >= max(needed[one], needed[other])


@inline_kernel
def _root(parent: Array, at: int) -> int:
    while parent[at] != at:
        parent[at] = parent[parent[at]]
        at = parent[at]
    return at


@kernel
def _join_band(
    minima: Array,
    needed: Array,
    band: int,
    keys: Array,
    latest: Array,
    earlier: Array,
    parent: Array,
    size: Array,
    longest_chain: int,
) -> None:
    """`latest` is an empty hash table of the band's values, whose buckets are linked through `earlier`."""
    for text in range(len(minima)):
        key = 0
        for which in range(band, band + _BAND):
            key = key << 8 | minima[text, which]
        keys[text] = key
    for text in range(len(minima)):
        bucket = (keys[text] * 0x9E3779B1 >> 16) & (len(latest) - 1)
        other = np.int64(latest[bucket])
        earlier[text], latest[bucket] = other, text
        for _ in range(_MOST_COMPARED):
            if other < 0:
                break
            if keys[other] == keys[text] and _resemble(minima, needed, text, other):  # type: ignore[arg-type]
                one, two = _root(parent, text), _root(parent, other)
                # Past the limit, groups join only if their first texts are themselves near copies.
                within = size[one] + size[two] <= longest_chain
                if one != two and (within or _resemble(minima, needed, one, two)):
                    parent[max(one, two)] = min(one, two)
                    size[min(one, two)] += size[max(one, two)]
            other = np.int64(earlier[other])
