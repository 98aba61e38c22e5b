"""Finding the texts that hold a word, a phrase or a regular expression, whatever its case."""

import re
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.text.expressions import compiled, spans_matching
from workbench.engine.features.text.tokeniser import UNSPACED, kinds_in


def pattern_of(written: str) -> Any:
    """For /expression/, or for whole words with a final * for any ending."""
    if written.startswith("/"):
        if len(written) < 3 or not written.endswith("/"):
            raise WorkbenchError(f'"{written:.60}" starts a pattern, which must end with / too.')
        return compiled(f"(?i){written[1:-1]}", written)
    phrase = written.rstrip("*").strip()
    if not phrase:
        raise WorkbenchError("Give a word, a phrase or a /pattern/.")
    words = r"\s+".join(re.escape(word).replace("'", "['’]") for word in phrase.split())
    return compiled(
        f"(?i){_edge(phrase[0])}{words}{'' if written.endswith('*') else _edge(phrase[-1])}", written
    )


def _edge(character: str) -> str:
    """Scripts with no spaces have no edges to their words, and nor has punctuation."""
    return r"\b" if character.isalnum() and kinds_in(character)[0] != UNSPACED else ""


def matching(corpus: Corpus, rows: Rows, written: str, progress: Progress) -> Array:
    """A mask of the rows."""
    pattern, texts, ids = pattern_of(written), corpus.texts, corpus.ids
    every = 1 if written.startswith("/") else 256
    found = (
        bool(spans_matching(pattern, texts[row], written, ids[row]))
        for row in checked(rows.tolist(), progress, every)
    )
    return np.fromiter(found, bool, len(rows))
