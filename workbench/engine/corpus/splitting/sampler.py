"""Random draws that are the same on every machine, and that an edit of the corpus leaves as they were."""

import zlib

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus


def uniform(keys: Array, salt: int) -> Array:
    """A number in [0, 1) for each key, by the SplitMix64 mixer: the same on every machine."""
    mixed = keys.astype(np.uint64) + np.uint64((salt + 2) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


class StratifiedSampler:
    """Orders units by a hash of their ids within each stratum, so that edits leave the draw as it was."""

    _MIXED, _LATE = -1, -2

    def __init__(self, corpus: Corpus, unit: Array, progress: Progress) -> None:
        self.unit = unit
        self._key = np.array([_checksum(name) for name in corpus.ids], dtype=np.int64)
        progress.check()
        labels, self._multi_label = corpus.first_strata, corpus.multi_label
        tasks = corpus.tasks or [""] * len(corpus)
        codes = {pair: _checksum("\0".join(pair)) for pair in set(zip(tasks, labels, strict=True)) if pair[1]}
        self._stratum = np.array([codes.get(pair, self._LATE) for pair in zip(tasks, labels, strict=True)])

    def _shuffled_units(self, rows: Rows, salt: int) -> tuple[Array, Array, Array, Array, Array]:
        """Each row's unit, the units in drawn order, and each unit's stratum, size and random key."""
        heads, unit_of = np.unique(self.unit[rows], return_inverse=True)
        early = self._stratum[rows] != self._LATE
        strata, members = self._stratum[rows][early], unit_of[early]
        stratum = np.full(len(heads), self._LATE)
        stratum[members] = strata
        stratum[members[stratum[members] != strata]] = self._MIXED
        random_key = uniform(self._key[heads], salt)
        return (
            unit_of,
            np.lexsort((random_key, stratum)),
            stratum,
            np.bincount(members, minlength=len(heads)),
            random_key,
        )

    def draw(self, rows: Rows, share: float, salt: int, *, late: bool = True) -> Rows:
        """About `share` of each stratum, but never its last unit.

        Without `late`, none is drawn that was added later or had no label when read: the user saw those.
        """
        unit_of, order, stratum, size, quantile = self._shuffled_units(rows, salt)
        strata = np.split(order, np.flatnonzero(np.diff(stratum[order])) + 1)
        # A rare label gets a text on each side, unless such texts would crowd out the rest.
        rare = sum(3 <= len(members) < 1 / share for members in strata) if self._multi_label and share else 0
        for members in strata:
            # Documents labelled after reading go by their random key alone, so they move no other.
            if len(members) and stratum[members[0]] != self._LATE:
                sizes = size[members]
                # A random phase lets classes too small for a whole share have their chance.
                phase = uniform(stratum[members[:1]] - self._LATE, salt)[0]
                quantile[members] = (np.cumsum(sizes) - sizes * phase) / sizes.sum()
                quantile[members[-1]] = 1.0
                if len(members) >= 3 and 0 < 5 * rare <= share * len(rows):
                    quantile[members[0]] = 0.0
        if not late:
            quantile[stratum == self._LATE] = 1.0
        return rows[quantile[unit_of] < share]

    def folds(self, rows: Rows, count: int, salt: int) -> list[Rows]:
        unit_of, order, stratum, _, random_key = self._shuffled_units(rows, salt)
        fold = (random_key * count).astype(np.int64)
        early = order[stratum[order] != self._LATE]
        fold[early] = np.arange(len(early)) % count
        return [rows[fold[unit_of] == number] for number in range(count)]
