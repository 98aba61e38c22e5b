"""What follows an English verb: its frame and the head of its object, by rules or from a parse.

A frame is "passive", "intransitive", or the complements in order, from NP, PP[preposition], VP[to] and S.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.engine.corpus.marks import Span
from workbench.engine.features.text import english
from workbench.engine.features.text.parser import Word

# Unlike the tokeniser's, these words keep their hyphens and shed their clitics, as a grammar wants.
_WORD = re.compile(
    r"n['’]t\b|['’](?:s|ll|d|ve|re|m)\b|[$£€]?\w+?(?:[-.,/&]\w+)*?(?=n['’]t\b|\b(?![-.,/&]\w))|\S", re.I
)
_BEFORE, _AFTER = 40, 120
_QUOTES = frozenset("\"`“”'‘’")
_CLOSED = (
    english.DETERMINERS | english.SUBJECTS | english.PRONOUNS | english.PREPOSITIONS | english.PARTICLES
    | english.AUXILIARIES | english.CLAUSE_OPENERS | english.CONJUNCTIONS | english.ADVERBS
)  # fmt: skip


class Frame(NamedTuple):
    name: str
    object_head: Span | None = None


def _is_adverb(word: str) -> bool:
    return word in english.ADVERBS or (word.endswith("ly") and word not in english.NOUNS_IN_LY)


def _is_open(word: str) -> bool:
    """Whether a word could be a noun, an adjective or a number."""
    return word[-1:].isalnum() and word not in _CLOSED


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3


class _Phrases:
    """Reads the words after a verb from left to right."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        return self._words[self.at + ahead] if self.at + ahead < len(self._words) else ""

    def _at_time(self) -> bool:
        return self.peek() in english.TIME_MODIFIERS and self.peek(1) in english.TIMES

    def skip_adverbs(self) -> None:
        while self._at_time() or _is_adverb(self.peek()) or self.peek() in english.PARTICLES:
            self.at += 2 if self._at_time() else 1

    def noun_phrase(self) -> int | None:
        """Pass over a noun phrase, if one starts here, and give the position of its head."""
        if self.peek() in english.PRONOUNS:
            self.at += 1
            return self.at - 1
        head = None
        while self.peek() in english.DETERMINERS and not (head is not None and self._at_time()):
            head, self.at = self.at, self.at + 1
        nouns = 0
        while True:
            word = self.peek()
            if word == "'s" and nouns and _is_open(self.peek(1)):
                nouns = 0
            elif _is_adverb(word) or word in english.TIME_MODIFIERS:
                if nouns or head is None or not (_is_open(self.peek(1)) or _is_adverb(self.peek(1))):
                    return head
            elif not _is_open(word) or (nouns and self._starts_clause(word)):
                return head
            else:
                head, nouns = self.at, nouns + 1
            self.at += 1

    def _starts_clause(self, word: str) -> bool:
        """Whether a word after a noun is more likely a verb than the rest of a compound."""
        if _is_plural(self.peek(-1)) and not _is_plural(word):
            return True
        return word.endswith(("ed", "ing")) and self.peek(1) in _CLOSED and self.peek(1) != "of"

    def oblique(self) -> str | None:
        """The infinitive or prepositional phrase that starts here."""
        word, following = self.peek(), self.peek(1)
        if word == "to" and self._is_verb(following, self.peek(2)):
            return "VP[to]"
        if word not in english.PREPOSITIONS or following in english.SUBJECTS:
            return None
        starts_noun = _is_open(following) or following in english.DETERMINERS | english.PRONOUNS
        gerund = following.endswith("ing") and self.peek(2) in english.DETERMINERS | english.PRONOUNS
        return f"PP[{word}]" if starts_noun and not gerund else None

    @staticmethod
    def _is_verb(word: str, following: str) -> bool:
        if word in ("be", "have", "do") or _is_adverb(word):
            return True
        if not _is_open(word) or not word.replace("-", "").isalpha() or not word.islower():
            return False
        return not (
            _is_plural(word)
            or word.endswith(("ion", "ity", "ness", "people"))
            or (_is_plural(following) and word.endswith(("al", "ic", "ous")))
        )

    def at_clause(self) -> bool:
        word, following = self.peek(), self.peek(1)
        if word == "that":
            return following[:1].isalnum() and following not in english.PREPOSITIONS | english.PARTICLES
        return word in english.SUBJECTS or word in english.CLAUSE_OPENERS - {"if"}


def frame_by_rules(text: str, target: Span) -> Frame | None:
    """None when the target looks like a noun. The rules need no tags, and read lower-cased text too."""
    start, end = target
    before = [word.lower().replace("’", "'") for word in _WORD.findall(text[max(start - _BEFORE, 0) : start])]
    if before and before[-1] in english.ARTICLES:
        return None
    found = [word for word in _WORD.finditer(text, end, end + _AFTER) if word[0] not in _QUOTES]
    words = [word[0].lower().replace("’", "'") for word in found]
    # A capital after "to" is a name, not a verb.
    for position in range(1, len(words)):
        if words[position - 1] == "to" and found[position][0].istitle() and _is_open(words[position]):
            words[position] = found[position][0]
    after = _Phrases(words)
    after.skip_adverbs()
    if _is_passive(before, text[start:end].lower(), after.peek()):
        return Frame("passive")
    if after.at_clause():
        return Frame("S")
    gerund = after.peek().endswith("ing") and _is_open(after.peek()) and not _is_plural(after.peek(1))
    head = None if gerund else after.noun_phrase()
    if head is None:
        return Frame(after.oblique() or "intransitive")
    if after.peek() in english.AUXILIARIES:
        return Frame("S")
    complements = ["NP"]
    if words[head] in english.PRONOUNS and after.peek() in english.SUBJECTS | {"that"} and after.at_clause():
        return Frame("NP S", found[head].span())
    after.skip_adverbs()
    if after.peek() in english.ARTICLES or (
        words[head] in ("me", "him", "us", "them") and _is_plural(after.peek()) and _is_open(after.peek())
    ):
        complements.append("NP")
        head = after.noun_phrase() or head
    elif words[head] in english.PRONOUNS or after.peek() not in english.NOUN_PREPOSITIONS:
        complements += filter(None, [after.oblique()])
    return Frame(" ".join(complements), found[head].span())


def _is_passive(before: list[str], verb: str, following: str) -> bool:
    if not (verb.endswith(("ed", "en")) or verb in english.PARTICIPLES):
        return False
    previous = next((word for word in reversed(before) if not _is_adverb(word)), "")
    if previous in english.BE:
        return True
    if previous in ("has", "have", "had", "having", "'ve", "'d") or previous in english.SUBJECTS:
        return False
    return following == "by" or (previous in (",", "when", "if") and following in english.PREPOSITIONS)


def frame_from_parse(words: Sequence[Word], verb: int) -> Frame | None:
    """None when the target is not tagged as a verb."""
    if not words[verb].tag.startswith("VB"):
        return None

    def children(head: int) -> list[int]:
        return [position for position, word in enumerate(words) if word.head == head and position != head]

    relations = {words[child].relation for child in children(verb)}
    if "auxpass" in relations or (words[verb].tag == "VBN" and not relations & {"aux", "nsubj", "dobj"}):
        return Frame("passive")
    objects, head, other = 0, None, None
    for child in (position for position in children(verb) if position > verb):
        word = words[child]
        if word.relation in ("dobj", "attr") or (word.relation == "dative" and word.tag not in ("IN", "TO")):
            objects, head = objects + 1, (word.start, word.end)
        elif other is None and word.relation in ("prep", "dative"):
            other = f"PP[{word.lemma}]"
        elif other is None and word.relation in ("xcomp", "advcl", "ccomp"):
            if any(words[position].tag == "TO" for position in children(child)):
                other = "VP[to]"
            elif word.relation == "ccomp":
                other = "S"
    complements = ["NP"] * objects + ([other] if other else [])
    return Frame(" ".join(complements[:2]) or "intransitive", head)
