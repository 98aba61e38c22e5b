"""Finding how a column joins several labels in one cell. The mark that does so may also be in a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import pairwise

# These are seldom part of a name.
_STRONG = re.compile(r"(\s*[;；|\n]+\s*)")
_COMMA = re.compile(r"(\s*[,，、]\s*)")
# As in doccano's CSV, but not as in "C#".
_HASH = re.compile(r"((?<=\S)#(?=\w))")
# These often are, as in "card payment" and "N/A".
_WEAK = (re.compile(r"(\s*[/+&]\s*| and |\s+-\s+)"), re.compile(r"(\s+)"))
_DECIMAL = re.compile(r"-?\d+,[05]0?")
_MOST_PIECES = 60
# By cell, the labels that it joins.
Parted = dict[str, list[str]]


def parted(cells: Collection[str], known: Collection[str], rows: int) -> Parted:
    """The labels of the different cells of so many rows. `known` are names that are known to be joined so."""
    found = {cell: [cell] for cell in cells}
    # A class's name comes again and again, while most sets of labels are rare.
    seldom_alike = len(cells) > max(20, rows / 3)
    for mark in (_STRONG, _COMMA, _HASH, *_WEAK):
        # Cells typed by hand may mix semicolons and commas, but then a space is surely part of a name.
        if mark is not _COMMA and any(len(own) > 1 for own in found.values()):
            break
        inner = _parted_by(mark, {name for own in found.values() for name in own}, set(known), seldom_alike)
        found = {
            cell: [each for name in own for each in inner.get(name, [name])] for cell, own in found.items()
        }
    return found


def _parted_by(mark: re.Pattern[str], names: set[str], known: set[str], seldom_alike: bool) -> Parted:
    joined = {name for name in names - known if mark.search(name)}
    # "2,5" is a rating, unless other cells are plainly lists of numbers.
    if all(_DECIMAL.fullmatch(name) for name in joined if re.fullmatch(r"\d+(,\d+)+", name)):
        joined = {name for name in joined if not _DECIMAL.fullmatch(name)}
    alone = (names - joined) | known
    pieces: Parted = {}
    # The shorter first, since "Food, drink" must be known as one name before "Food, drink, Price" is read.
    for name in sorted(joined, key=len):
        pieces[name] = own = _longest_names(mark.split(name), alone, mark)
        if len(own) == 1:  # Microsoft Forms ends every answer with a semicolon.
            alone.update(own)
        elif mark is not _STRONG and alone.isdisjoint(own) and not seldom_alike:
            alone.add(name)
    if not _is_separator(mark, pieces, alone, 1 if known else 2, seldom_alike):
        return {}
    return pieces if mark is _STRONG else _with_whole_names(pieces, alone, mark)


def _longest_names(parts: list[str], alone: set[str], mark: re.Pattern[str]) -> list[str]:
    """`parts` are pieces with the marks between them. Neighbours that make up a known name stay together."""
    found, start = [], 0
    while start < len(parts):
        ends = range(min(len(parts), start + _MOST_PIECES + 1), start, -2) if mark is not _STRONG else ()
        end = next((end for end in ends if "".join(parts[start:end]) in alone), start + 1)
        found.append("".join(parts[start:end]))
        start = end + 1
    return list(filter(None, found)) or ["".join(parts)]


def _is_separator(
    mark: re.Pattern[str], pieces: Parted, alone: set[str], enough: int, seldom_alike: bool
) -> bool:
    """Whether the pieces also stand alone, or turn up at different places in different cells."""
    known = [sum(piece in alone for piece in own) for own in pieces.values()]
    if mark in _WEAK:
        whole = sum(count == len(own) > 1 for count, own in zip(known, pieces.values(), strict=True))
        return whole >= enough and (8 if seldom_alike else 2) * sum(known) > sum(map(len, pieces.values()))
    firsts = {own[0] for own in pieces.values()}
    moving = firsts.intersection(piece for own in pieces.values() for piece in own[1:])
    if mark is _STRONG:
        return any(known) or bool(moving) or (len(pieces) > 1 and not alone)
    return max(known, default=0) > 1 or len(moving) > 1 or (len(moving) == 1 and any(known))


def _with_whole_names(pieces: Parted, alone: set[str], mark: re.Pattern[str]) -> Parted:
    """Pieces that never occur apart are one name, as are those of a cell that shares none with another."""
    uses = Counter(piece for own in pieces.values() for piece in set(own))
    pairs = Counter(pair for own in pieces.values() for pair in set(pairwise(own)))
    found: Parted = defaultdict(list)
    for name, own in pieces.items():
        if name in alone and (mark in _WEAK or all(uses[piece] == 1 for piece in own)):
            continue
        marks = iter(mark.findall(name))
        found[name].append(own[0])
        for one, other in pairwise(own):
            inseparable = uses[one] == uses[other] == pairs[one, other] and alone.isdisjoint((one, other))
            if (
                inseparable
                and mark is _COMMA
                and (uses[one] > 1 or (one[0].isupper() and other[0].islower()))
            ):
                found[name][-1] += next(marks, ", ") + other
            else:
                found[name].append(other)
    return found
