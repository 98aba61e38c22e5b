"""Terminal colour codes and NULs, which nobody sees in a text but which would change its features."""

import re
from dataclasses import replace

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.session import Session

COLOUR_CODE = r"\x1b\[[0-9;]*[A-Za-z]"
_COLOUR, _NULS = re.compile(COLOUR_CODE), re.compile("\0+")


def _plain(text: str) -> str:
    """NULs pad a text or divide its words, so they become a space."""
    return _NULS.sub(" ", _COLOUR.sub("", text))


def without_control_codes(corpus: Corpus, session: Session) -> Corpus:
    """The table's own cells are left as they are, for export."""
    rows = [row for row, text in enumerate(corpus.texts) if "\0" in text or "\x1b[" in text]
    # Tags and tokens are found by their places in the text.
    if not rows or corpus.has_sequences or corpus.tags:
        return corpus
    texts, targets = list(corpus.texts), corpus.targets and list(corpus.targets)
    for row in rows:
        text = texts[row].rstrip("\0")
        texts[row] = _plain(text)
        if isinstance(targets, list) and (span := targets[row]):
            targets[row] = len(_plain(text[: span[0]])), len(_plain(text[: span[1]]))
        session.tally(
            f"{corpus.name}: removed hidden codes (terminal colours or NULs) from <count>",
            "text",
            corpus.ids[row],
        )
    return replace(corpus, texts=texts, targets=targets)
