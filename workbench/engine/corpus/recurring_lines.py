"""Lines, such as signatures and footers, that many documents of one class share."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus

_SHORTEST, _FEWEST, _IN_ONE_CLASS = 12, 5, 0.9
# Where one class is nearly all of the corpus, any line would recur within it by chance.
_BY_CHANCE = 0.05


@dataclass(frozen=True)
class RecurringLine:
    text: str
    label: str
    rows: tuple[int, ...]


def recurring_lines(corpus: Corpus, labelled: Rows, copies: Array, progress: Progress) -> list[RecurringLine]:
    """The commonest first. Documents with the same value in `copies` count once."""
    rows = np.sort(labelled[np.unique(copies[labelled], return_index=True)[1]])
    shares = np.bincount(corpus.y[rows]) / max(len(rows), 1)
    holders: dict[str, list[int]] = {}
    for row in checked(rows.tolist(), progress):
        if "\n" in (text := corpus.texts[row].strip()):
            for line in set(map(str.strip, text.split("\n"))):
                if len(line) >= _SHORTEST:
                    holders.setdefault(line, []).append(row)
    found = []
    for line, own in checked(holders.items(), progress):
        if len(own) >= _FEWEST and any(map(str.isalpha, line)):
            votes = np.bincount(corpus.y[own])
            best = int(votes.argmax())
            if votes[best] >= _IN_ONE_CLASS * len(own) and shares[best] ** votes[best] < _BY_CHANCE:
                found.append(
                    RecurringLine(
                        line, corpus.classes[best], tuple(row for row in own if corpus.y[row] == best)
                    )
                )
    return sorted(found, key=lambda line: (-len(line.rows), line.text))
