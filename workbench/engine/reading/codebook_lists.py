"""The classes of a list that a person wrote, such as "1. Fees: questions about a charge"."""

import re
from dataclasses import replace

from workbench.engine.corpus.labels.classes import tidy
from workbench.engine.corpus.labels.codebook import Definition

_BULLET = re.compile(r"(?:[-*+•◦▪·–\uf0b7]|#{1,6}|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z])[.)])\s+")
_DIVIDER = re.compile(r":\s+|:$|：|\s+[-–=]\s+|—|\t+")
_EXAMPLES = re.compile(r"(?:\(?\b(?:examples?|for example)\s*:|^e\.g\.[,:]?)\s*", re.IGNORECASE)
# Lines that say more about the class above them.
_DESCRIBES = re.compile(r"(?:description|definition)\s*:\s*", re.IGNORECASE)
_QUALIFIES = re.compile(r"(?:includes?|excludes?|inclusions?|exclusions?|notes?|use when)\s*:", re.IGNORECASE)
_NAMES = re.compile(r"(?:name|class|code|label|category)\s*:\s*", re.IGNORECASE)
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_HEADER = {"name", "class", "code", "label", "category", "description", "definition", "example", "examples"}
_MOST_WORDS_IN_A_NAME = 7


def _is_name(text: str) -> bool:
    return 0 < len(text.split()) <= _MOST_WORDS_IN_A_NAME and not text.endswith((".", "?", "!", "。"))


def _examples(text: str) -> tuple[str, ...]:
    parts = _QUOTED.findall(text) or re.split("[;|]", text.rstrip(")"))
    return tuple(filter(None, map(str.strip, parts)))


def _described(definition: Definition, text: str) -> Definition:
    description, *examples = _EXAMPLES.split(text, maxsplit=1)
    return replace(
        definition,
        description=f"{definition.description} {description}".strip(),
        examples=definition.examples + _examples("".join(examples)),
    )


def _named(line: str) -> Definition | None:
    """For a line that gives a name and then, after a colon, a dash or a bracket, what it means."""
    name, *rest = _DIVIDER.split(line, maxsplit=1)
    if not rest and (bracketed := re.fullmatch(r"([^()]+) \(([^()]* [^()]*)\)", line)):
        name, *rest = bracketed.groups()
    return _described(Definition(tidy(name)), rest[0]) if rest and _is_name(name) else None


class _ListParser:
    """Takes a list line by line. Each line starts a class, or else says more about the last one."""

    def __init__(self, in_paragraphs: bool) -> None:
        self.found: list[Definition] = []
        self._in_paragraphs = in_paragraphs
        self._after_blank, self._under_examples = True, False
        # Of the line that named the last class.
        self._indent, self._was_heading = 0, False

    def take(self, whole: str) -> None:
        if line := whole.strip():
            bullet, indent = _BULLET.match(line), len(whole) - len(whole.lstrip())
            text = line[bullet.end() :] if bullet else line
            if not (self.found and self._adds_detail(text, listed=bool(bullet) or indent > self._indent)):
                self._name_or_describe(text, indent, bool(bullet), heading=line.startswith("#"))
        self._after_blank = not line

    def _adds_detail(self, text: str, listed: bool) -> bool:
        """For a line that says what it is, such as "Examples:", and for the examples below that one."""
        last, is_example = self.found[-1], self._under_examples and listed and not self._after_blank
        if lead := _EXAMPLES.match(text):
            self.found[-1], self._under_examples = _described(last, text), lead.end() == len(text)
        elif _QUOTED.fullmatch(text) or (is_example and not _named(text)):
            self.found[-1] = replace(last, examples=(*last.examples, text.strip('"“”')))
        elif _DESCRIBES.match(text) or _QUALIFIES.match(text):
            self.found[-1] = _described(last, _DESCRIBES.sub("", text, count=1))
        else:
            return False
        return True

    def _name_or_describe(self, text: str, indent: int, bulleted: bool, heading: bool) -> None:
        text = text[lead.end() :] if (lead := _NAMES.match(text)) else text
        # Under a heading, a plain line is a description even if it has a colon in it.
        new = None if self._was_heading and not bulleted else _named(text)
        goes_on = self._in_paragraphs and not (self._after_blank or bulleted)
        belongs_above = self.found and not heading and (self._was_heading or indent > self._indent or goes_on)
        if not (new or belongs_above) and (bulleted or _is_name(text)):
            new = Definition(tidy(text))
        if new:
            self.found.append(new)
            self._under_examples, self._indent, self._was_heading = False, indent, heading
        elif self.found:
            self.found[-1] = _described(self.found[-1], text)


def definitions_in(text: str) -> list[Definition]:
    """A description may follow its name on the same line, or stand on the lines below it."""
    lines = [line for line in text.replace("**", "").splitlines() if line.strip().casefold() not in _HEADER]
    if len(filled := [line for line in lines if line.strip()]) == 1 and not _named(filled[0]):
        lines = re.split(r"[,;]\s*", filled[0])
    # Each paragraph is one class if there are several, and none is a long list of its own.
    sizes = [len(each.splitlines()) for each in re.split(r"\n\s*\n", "\n".join(lines).strip())]
    parser = _ListParser(len(sizes) > 1 and 1 < min(sizes[1:]) <= max(sizes) <= 4)
    for line in lines:
        parser.take(line)
    if len(found := parser.found) < 3 or found[0] != Definition(found[0].name):
        return found
    # A bare first line is a title if it ends in a colon, or if all the others have descriptions.
    is_title = filled[0].rstrip().endswith(":") or all(each.description for each in found[1:])
    return found[is_title:]
