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
# Given by a person to a text of the random pool, but not as a check: perhaps to correct the model's label.
IN_POOL = "random pool"
RULE, MODEL = "rule", "model"
LANGUAGE_MODEL = "language model"
_ROUND = "bootstrap round "

SAMPLED = (FILE, CORRECTED)
CHOSEN = (ONE_BY_ONE, IN_BULK, AGREED)
SETTLED = (CORRECTED, AGREED)
BY_PEOPLE = (*SAMPLED, *CHOSEN, CHECK, IN_POOL)
# A model gains nothing from its own guesses, and must not meet what measures it.
NOT_LEARNT = (MODEL, CHECK, IN_POOL)


def of_round(number: int) -> str:
    return f"{_ROUND}{number}"


def round_of(origin: str) -> int:
    """The round of bootstrapping that gave a label, or 0."""
    found = re.fullmatch(_ROUND + "([0-9]{1,6})", origin)
    return int(found[1]) if found else 0


def cell_for(origin: str) -> str:
    return origin or "file"


def rank(origin: str) -> int:
    """A label is never replaced by one of a lower rank, unless the user asks for that."""
    return 3 if origin in BY_PEOPLE else {LANGUAGE_MODEL: 1, MODEL: 0}.get(origin, 2)
