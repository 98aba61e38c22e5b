"""The target's place in its sentence's structure."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.engine.base.options import option
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates.document import Document, DocumentTemplate, Feature
from workbench.engine.features.text.frames import Frame, frame_by_rules, frame_from_parse
from workbench.engine.features.text.parser import REQUIREMENTS, Word, missing_parser, parses
from workbench.engine.features.text.subjects import subject_of

_FRAMES = {"passive": "in the passive", "intransitive": "with no object", "NP NP": "followed by two objects"}
_COMPLEMENTS = {"NP": "an object", "S": "a clause", "VP[to]": "“to” and a verb"}


def _parsed(document: Document) -> tuple[list[Word], int | None]:
    """The words around the target, and its position among them."""
    words = list(parses(document.source)[document.row])
    start, end = document.target or (0, 0)
    return words, next((at for at, word in enumerate(words) if word.end > start and word.start < end), None)


@dataclass(frozen=True)
class _Syntax(DocumentTemplate):
    section = "Syntax"
    needs_target = True

    @property
    def parses(self) -> bool:
        return True

    def unavailable(self, corpus: Corpus) -> str | None:
        return super().unavailable(corpus) or self.cannot_predict(corpus, [])

    def cannot_predict(self, corpus: Corpus, needs: list[str]) -> str | None:
        return missing_parser() if self.parses else None

    def requirements(self) -> dict[str, str]:
        return REQUIREMENTS if self.parses else {}


@dataclass(frozen=True)
class _FromFrame(_Syntax):
    parser: str = option(
        "rules",
        "How the grammar of the sentence is worked out. With rules, Workbench uses its own rules for "
        "English, which need no download. With spacy, it uses spaCy's parser, which must be installed.",
        choices=("rules", "spacy"),
    )

    @property
    def parses(self) -> bool:
        return self.parser == "spacy"

    def frame(self, document: Document) -> Frame | None:
        if not self.parses:
            return document.target and frame_by_rules(document.text, document.target)
        words, verb = _parsed(document)
        return None if verb is None else frame_from_parse(words, verb)


@dataclass(frozen=True)
class Subcat(_FromFrame):
    name = "subcat"
    title = "What follows it"
    help = (
        'What follows the target verb: an object (NP), a preposition (PP), "to" and a verb (VP), a clause '
        "(S) or nothing. This is called its subcategorisation frame."
    )
    example = "subcat:PP[as]"
    follows_wording = False

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        if value in _FRAMES:
            return _FRAMES[value]
        parts = (_COMPLEMENTS.get(part) or re.sub(r"PP\[(.*)\]", r"“\1”", part) for part in value.split(" "))
        return f"followed by {', then '.join(parts)}"

    def subject(self, value: str) -> str:
        # A frame that is only a preposition says what that word does.
        return found[1] if (found := re.fullmatch(r"[PV]P\[(\S*)\]", value)) else super().subject(value)

    def features(self, document: Document) -> Iterator[Feature]:
        if document.target and (frame := self.frame(document)):
            yield Feature(frame.name, document.target)


@dataclass(frozen=True)
class ObjectHead(_FromFrame):
    name = "object-head"
    title = "Its object"
    help = 'The main noun in the object of the target verb. In "served hot meals", it is "meals".'
    example = "object-head:meals"

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return f"the object is “{value}”"

    def subject(self, value: str) -> str:
        return subject_of(value)

    def features(self, document: Document) -> Iterator[Feature]:
        if (frame := self.frame(document)) and (span := frame.object_head):
            yield Feature(
                replace(document.source.wording, drop_stop_words=False).apply(
                    document.text[span[0] : span[1]]
                ),
                span,
            )


@dataclass(frozen=True)
class Dependencies(_Syntax):
    name = "dependencies"
    title = "Grammar links"
    kind = "dependency"
    help = (
        "The words that are linked to the target word by grammar, such as its subject (dependencies). "
        "spaCy's parser finds them."
    )
    example = "dependency:nsubj=jail"
    follows_wording = False

    def features(self, document: Document) -> Iterator[Feature]:
        words, position = _parsed(document)
        if position is None:
            return
        target, head = words[position], words[words[position].head]
        yield Feature(f"is {target.relation}", (target.start, target.end))
        if target.head != position:
            yield Feature(f"is {target.relation} of {head.lemma}", (head.start, head.end))
        for at, word in enumerate(words):
            span = (word.start, word.end)
            if word.head == position and at != position and word.relation != "punct":
                yield Feature(f"has {word.relation}", span)
                yield Feature(f"{word.relation}={word.lemma}", span)
            elif word.relation == "pobj" and words[word.head].head == position and word.head != position:
                yield Feature(f"{words[word.head].lemma}={word.lemma}", span)
