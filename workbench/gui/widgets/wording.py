"""Sentences about a corpus, for the window."""

import re

from workbench.engine.base.phrases import counted
from workbench.engine.corpus.corpus import Corpus

_MOST_CLASSES = 6
_CONTROLS = {
    "format": "Format", "encoding": "Encoding", "delimiter": "Delimiter", "quote": "Quote mark",
    "header": "Header row", "sheet": "Sheet", "key": "Key file", "multi-label": "Several labels",
}  # fmt: skip
_FLAG = f"--({'|'.join(_CONTROLS)})\\b"
_COLUMN = r"--(text|label|group|target)-column"
_REWORDINGS = (
    (r"Give --multi-label first to keep .*", "Choose under “Several labels” what to learn."),
    (rf"Name one with {_COLUMN}", r"Give the right column the role “\1”"),
    (rf"(?:give|name it with) {_COLUMN}(?=[.,)]| or )", r"give it the role “\1”"),
    (rf"Give {_COLUMN}(?=\.| or )", r"Give a column the role “\1”"),
    (_COLUMN, r"the role “\1”"),
    (r"another --target", "another word"),
    (rf"\b(another|an?|the) {_FLAG}", r"\1 \2"),
    (rf"\bgive (?={_FLAG}(?:[.,)]| \())", "set "),
)


def without_flags(message: str) -> str:
    """A message of the engine's, with the import preview's controls in place of command-line flags."""
    for pattern, words in _REWORDINGS:
        message = re.sub(pattern, words, message)
    return re.sub(rf"(?<![\w-]){_FLAG}", lambda flag: f"“{_CONTROLS[flag[1]]}”", message)


def documents(corpus: Corpus, count: int) -> str:
    return counted(count, {"tokens": "token", "numbers": "row"}.get(corpus.kind, "document"))


def tally(corpus: Corpus) -> str:
    """Such as "5 documents: ham (3), spam (1), no label (1)"."""
    commonest = sorted(corpus.class_counts.items(), key=lambda item: -item[1])
    parts = [f"{name:.30} ({count:,})" for name, count in commonest[:_MOST_CLASSES]]
    if len(commonest) > _MOST_CLASSES:
        parts.append(counted(len(commonest) - _MOST_CLASSES, "more class"))
    if unlabelled := len(corpus) - len(corpus.labelled):
        parts.append(f"no label ({unlabelled:,})")
    return f"{documents(corpus, len(corpus))}: {', '.join(parts)}"
