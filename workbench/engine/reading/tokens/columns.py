"""With one token in each row: which column holds the tokens, which their tags, and where sentences end."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby, pairwise

from workbench.engine.reading.column_names import names_sentence

TAG = re.compile(r"O|[BIESLUM][-_]\S.*")
# A token's number or offsets, such as 7, 2-7 or 31:36.
_PLACE = re.compile(r"\d+([-.:_]\d+)*")
_FINAL_STOPS = frozenset([".", "!", "?", "。", "！", "？"])


def are_tags(cells: Collection[str]) -> bool:
    """Whether they mark names or chunks: as B-PER and I-PER do, or with O for most tokens."""
    counts = Counter(cell for cell in map(str.strip, cells) if cell)
    marked = {cell for cell in counts if cell != "O" and TAG.fullmatch(cell)}
    if sum(counts[cell] for cell in ("O", *marked)) >= 0.9 * counts.total() and marked:
        return "O" in counts or len({cell[0] for cell in marked}) > 1
    bare = {"B"} < counts.keys() <= set("BIOESM") and not counts.keys().isdisjoint("IEM")
    return bare or (2 * counts["O"] > counts.total() and len(counts) > 1)


def are_places(cells: Collection[str]) -> bool:
    return sum(bool(_PLACE.fullmatch(cell)) for cell in cells) > 0.9 * len(cells)


def tag_column(columns: Mapping[int, Sequence[str]]) -> int | None:
    """The last column of such tags, unless it only adds a few names inside those of an earlier one."""
    marks = {
        at: [cell[2:] for cell in cells if cell != "O"] for at, cells in columns.items() if are_tags(cells)
    }
    if not marks:
        return None
    last = marks[max(marks)]
    outer = (at for at, own in marks.items() if len(own) > 2 * len(last) and set(last) & set(own))
    return next(outer, max(marks))


def word_column(columns: Mapping[int, Sequence[str]]) -> int | None:
    """The first column that varies about as much as any, and does not number the tokens or sentences."""
    variety = {
        at: len(set(cells))
        for at, cells in columns.items()
        if not (
            are_places([re.sub(r"^\D{1,12}(?=\d)", "", cell) for cell in cells if cell]) or are_tags(cells)
        )
    }
    return next((at for at, own in variety.items() if 2 * own > max(variety.values())), None)


def sentence_starts(columns: Mapping[str, Sequence[str]]) -> set[int]:
    """Where sentences start, by those of these columns that name a sentence or count its tokens."""
    starts: set[int] = set()
    for name, cells in columns.items():
        filled = [(at, cell) for at, cell in enumerate(cells) if cell.strip()]
        runs = [next(run) for _, run in groupby(filled, key=lambda each: each[1])]
        if not 1 < len(runs) <= 0.5 * len(cells):
            starts |= _restarts(cells)
        elif names_sentence(name) or (runs[0][0] == 0 and len({cell for _, cell in runs}) == len(runs)):
            starts |= {at for at, _ in runs}
    return starts


def _restarts(cells: Sequence[str]) -> set[int]:
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return set()
    numbers = list(map(int, cells))
    jumps = {at for at, (one, other) in enumerate(pairwise(numbers), 1) if other != one + 1}
    return jumps if 2 * len(jumps) < len(numbers) and all(numbers[at] <= 1 for at in jumps) else set()


def divided(words: Sequence[str], starts: Collection[int]) -> list[slice]:
    """The rows of each sentence. If nothing marks their starts, a full stop ends one."""
    starts = starts or [at for at, word in enumerate(words, 1) if word in _FINAL_STOPS]
    return [slice(*ends) for ends in pairwise(sorted({0, *starts, len(words)}))]
