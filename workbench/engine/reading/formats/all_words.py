"""The unified all-words format of SemCor and the SemEval tasks: sentences of <wf> and <instance>."""

import functools
import re
from typing import Any

from workbench.engine.base.progress import checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.senseval import attributes_of, unescaped
from workbench.engine.reading.source import SourceFile

_WORD = re.compile(r"<(wf|instance)\b([^<>]*)>([^<>]*)<")
_PARTS_OF_SPEECH = {"NOUN": ".n", "VERB": ".v", "ADJ": ".a", "ADV": ".r"}


def _read(source: SourceFile) -> Corpus:
    rows: list[tuple[Any, ...]] = []
    # Most words occur many times, with the same attributes.
    attributes_in = functools.lru_cache(50_000)(attributes_of)
    for sentence in checked(re.split(r"<sentence\b", source.text()), source.session.progress):
        words = [
            (kind, attributes_in(given), unescaped(word).strip())
            for kind, given, word in _WORD.findall(sentence)
        ]
        text, tags, start = " ".join(word for *_, word in words), [], 0
        for kind, attributes, word in words:
            span, tag = (start, start + len(word)), attributes.get("pos", "")
            tags.append((*span, tag))
            start = span[1] + 1
            if kind == "instance" and word:
                task = attributes.get("lemma", word.lower()) + _PARTS_OF_SPEECH.get(tag, "")
                rows.append((text, (), attributes.get("id") or str(len(rows) + 1), span, task, tags))
    texts, labels, ids, targets, tasks, tagged = ([row[at] for row in rows] for at in range(6))
    return Corpus(texts, labels, ids, targets, tasks, tags=tagged)


def _recognises(source: SourceFile) -> bool:
    start = "\n".join(source.filled_sample).lstrip()
    return start.startswith("<") and "<sentence" in start and "<instance" in start and "<context" not in start


ALL_WORDS = Reader("all-words", "All-words senses (SemCor)", _recognises, _read)
