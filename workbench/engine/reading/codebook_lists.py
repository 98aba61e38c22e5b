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


def definitions_in(text: str) -> list[Definition]:
    """A description may follow its name on the same line, or stand on the lines below it."""
    raw = [line for line in text.replace("**", "").splitlines() if line.strip().casefold() not in _HEADER]
    if len(filled := [line for line in raw if line.strip()]) == 1 and not _named(filled[0]):
        raw = re.split(r"[,;]\s*", filled[0])
    # Blank lines divide the classes if there are some, and no paragraph is a long list of its own.
    sizes = [len(block.splitlines()) for block in re.split(r"\n\s*\n", "\n".join(raw).strip())]
    in_blocks = len(sizes) > 1 and 1 < min(sizes[1:]) <= max(sizes) <= 4
    found: list[Definition] = []
    opens, listing, indent, heading = True, False, 0, False
    for whole in raw:
        if not (line := whole.strip()):
            opens = True
            continue
        bullet, deeper = _BULLET.match(line), len(whole) - len(whole.lstrip()) > indent
        line = line[bullet.end() :] if bullet else line
        is_heading = whole.lstrip().startswith("#")
        if found and (lead := _EXAMPLES.match(line)):
            found[-1], listing = _described(found[-1], line), lead.end() == len(line)
        elif found and (
            _QUOTED.fullmatch(line) or (listing and (deeper or bullet) and not _named(line) and not opens)
        ):
            found[-1] = replace(found[-1], examples=(*found[-1].examples, line.strip('"“”')))
        elif found and (_DESCRIBES.match(line) or _QUALIFIES.match(line)):
            found[-1] = _described(found[-1], _DESCRIBES.sub("", line, count=1))
        else:
            line = line[lead.end() :] if (lead := _NAMES.match(line)) else line
            new = _named(line)
            below = (
                found and not is_heading and (heading or deeper or (in_blocks and not opens and not bullet))
            )
            if not new and not below and (_is_name(line) or is_heading or bullet):
                new = Definition(tidy(line))
            if new and not (heading and not is_heading and not bullet):
                found.append(new)
                listing, indent, heading = False, len(whole) - len(whole.lstrip()), is_heading
            elif found:
                found[-1] = _described(found[-1], line)
        opens = False
    # A first line with nothing to it, above classes that all have descriptions, is the document's title.
    titled = len(found) > 2 and not found[0].description and all(each.description for each in found[1:])
    introduced = len(found) > 2 and filled[0].rstrip().endswith(":") and found[0] == Definition(found[0].name)
    return found[titled or introduced :]
