"""Where a label came from, which decides whether it may be learnt from and whether it may score."""

import re

# Projects and exports hold these words. A document with no label has FILE.
FILE = ""
# A label of the file that the user changed. Its text is as much a sample as the file's others.
CORRECTED = "corrected"
ONE_BY_ONE, IN_BULK = "one by one", "in bulk"
# A chosen label on which two coders differed, once it is settled.
AGREED = "settled"
# Given blind, to a text of the random pool.
CHECK = "random check"
RULE, MODEL = "rule", "model"
_ROUND = "bootstrap round "

SAMPLED = (FILE, CORRECTED)
CHOSEN = (ONE_BY_ONE, IN_BULK, AGREED)
SETTLED = (CORRECTED, AGREED)
BY_PEOPLE = (*SAMPLED, *CHOSEN, CHECK)
# A model gains nothing from its own guesses, and must not meet what measures it.
NOT_LEARNT = (MODEL, CHECK)

# The column of an exported corpus.
COLUMN = "label_origin"
# Beside a model's labels, a copy of them. A label that differs from it was changed by a person.
MODEL_COLUMN = "model_label"


def of_round(number: int) -> str:
    return f"{_ROUND}{number}"


def round_of(origin: str) -> int:
    """The round of bootstrapping that gave a label, or 0."""
    found = re.fullmatch(_ROUND + "([0-9]{1,6})", origin)
    return int(found[1]) if found else 0


def cell_for(origin: str) -> str:
    return origin or "file"


def parsed(cell: str, label: str = "", as_written: str = "") -> str:
    """`as_written` is the label that the origin was written for, if that is known."""
    origin = cell.strip()
    if (
        as_written
        and origin not in (*BY_PEOPLE, "file")
        and label.casefold() != as_written.strip().casefold()
    ):
        return ONE_BY_ONE
    return origin if origin in (*BY_PEOPLE, RULE, MODEL) or round_of(origin) else FILE


def rank(origin: str) -> int:
    """A label is never replaced by one of a lower rank, unless the user asks for that."""
    return 2 if origin in BY_PEOPLE else 0 if origin == MODEL else 1
