"""Tags and dependencies from spaCy's small English model."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.engine.base.commands import command_line, console_python
from workbench.engine.base.errors import WorkbenchError, missing_extra
from workbench.engine.corpus.corpus import Tags
from workbench.engine.features.text.source import Source

MODEL = "en_core_web_sm"
# spaCy's makers publish the model here, and not on PyPI.
MODEL_URL = f"https://github.com/explosion/spacy-models/releases/download/{MODEL}-3.8.0/{MODEL}-3.8.0-py3-none-any.whl"
MODEL_BYTES = 12.8e6
REQUIREMENTS = dict.fromkeys(("syntax", MODEL), "run workbench install syntax")
# Characters parsed on each side of the target, in a text too long to be one sentence.
_REACH = 200
_AT_ONCE = 16
_BYTES_A_WORD = 250
_lock = threading.Lock()


class Word(NamedTuple):
    start: int
    end: int
    tag: str
    relation: str
    # A position among the same words. A sentence's root is its own head.
    head: int
    lemma: str


@dataclass(frozen=True, eq=False)
class Parses:
    # For each document, the words around its target.
    words: list[Sequence[Word]]
    nbytes: int


def missing_parser() -> str | None:
    """What to install, as words that follow a template's name."""
    return missing_extra("syntax", "spacy", MODEL)


@functools.cache
def _pipeline() -> Any:
    try:
        import spacy

        return spacy.load(MODEL, exclude=["ner"])
    except (ImportError, OSError, ValueError) as error:
        download = command_line([console_python(), "-m", "spacy", "download", MODEL])
        raise WorkbenchError(
            f"Cannot load spaCy's {MODEL} ({error}). To get it again, run {download}"
        ) from error


def parses(source: Source, *, untagged_only: bool = False) -> list[Sequence[Word]]:
    skipped = source.corpus.tags if untagged_only else None
    return source.shared(("parses", skipped is None), lambda: _parse(source, skipped)).words


def _parse(source: Source, skipped: Sequence[Tags] | None) -> Parses:
    corpus = source.corpus
    # The tokens of one sentence all ask for the same passage.
    wanted: dict[tuple[str, int], list[int]] = {}
    for rows in source.chunks("Preparing to parse"):
        for row in range(rows.start, rows.stop):
            if (target := corpus.target(row)) and not (skipped and skipped[row]):
                wanted.setdefault(_passage(corpus.texts[row], *target), []).append(row)
    passages = list(wanted)
    words: list[Sequence[Word]] = [()] * len(corpus)
    count = 0
    for first in range(0, len(passages), _AT_ONCE):
        source.progress.update("Parsing with spaCy", first / len(passages))
        some = passages[first : first + _AT_ONCE]
        with _lock:
            parsed = list(_pipeline().pipe(text.encode("utf-8", "replace").decode() for text, _ in some))
        for passage, document in zip(some, parsed, strict=True):
            found = _words(document, passage[1])
            count += len(found)
            for row in wanted[passage]:
                words[row] = found
    return Parses(words, count * _BYTES_A_WORD)


def _passage(text: str, start: int, end: int) -> tuple[str, int]:
    """The stretch to parse, cut between words, and where it starts."""
    if len(text) <= 2 * _REACH:
        return text, 0
    first = text.find(" ", start - _REACH, start) + 1 or start if start > _REACH else 0
    last = max(text.rfind(" ", end, end + _REACH), end) if end + _REACH < len(text) else len(text)
    return text[first:last], first


def _words(document: Any, offset: int) -> list[Word]:
    tokens = [token for token in document if not token.is_space]
    positions = {token.i: position for position, token in enumerate(tokens)}
    return [
        Word(
            offset + token.idx,
            offset + token.idx + len(token),
            token.tag_,
            token.dep_,
            positions.get(token.head.i, position),
            token.lemma_.lower(),
        )
        for position, token in enumerate(tokens)
    ]
