"""Senseval's lexical samples. Few are well-formed XML, so they are scanned, and no entity is fetched."""

import html
import re

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus, Tags
from workbench.engine.corpus.marks import Span
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile

_OPENING = re.compile(r"<(lexelt|instance)\b([^<>]*)>", re.IGNORECASE)
_ANSWER = re.compile(r"<answer\b([^<>]*)>", re.IGNORECASE)
_CONTEXT = re.compile(r"<context\b[^<>]*>(.*?)(</context>|</instance>|\Z)", re.IGNORECASE | re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/>]+))""")
_TAG = re.compile(r"<(/?)([A-Za-z]\w*)((?:[\s=][^<>]*|/)?)>")
_ENTITY = re.compile(r"&#?\w+;")
# Entities of the British National Corpus that HTML lacks.
_BNC = {"&bquo;": "“", "&equo;": "”", "&ft;": "′", "&ins;": "″", "&formula;": "", "&shilling;": "/-"}
UNASSIGNABLE = "U"


def unescaped(text: str) -> str:
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda found: _BNC.get(found[0], html.unescape(found[0])), text)


def attributes_of(text: str) -> dict[str, str]:
    return {name.lower(): unescaped("".join(values)) for name, *values in _ATTRIBUTE.findall(text)}


def ordered(senses: list[str]) -> tuple[str, ...]:
    return tuple(sorted(dict.fromkeys(filter(None, senses)), key=lambda sense: sense == UNASSIGNABLE))


def _context(markup: str, known_tags: dict[str, str]) -> tuple[str, Span | None, Tags]:
    """The plain text with single spaces, the span of its first head, and its tagged words."""
    pieces: list[str] = []
    tags = []
    length, spaced, in_head, tag = 0, False, False, ""
    target: Span | None = None
    head_done = False
    last_word = (0, 0)
    parts = _TAG.split(markup.replace("<![CDATA[", "").replace("]]>", ""))
    for index in range(0, len(parts), 4):
        between = parts[index]
        if between and (words := " ".join(unescaped(between).split())):
            if length and (spaced or between[0].isspace()):
                pieces.append(" ")
                length += 1
            start, length = length, length + len(words)
            pieces.append(words)
            last_word = (start + words.rfind(" ") + 1, length)
            if tag:
                tags.append((start, length, tag))
            if in_head and not head_done:
                target = (target[0] if target else start, length)
            spaced = between[-1].isspace()
        elif between:
            spaced = True
        if index + 1 == len(parts):
            break
        closing, name, rest = parts[index + 1 : index + 4]
        name = name.lower()
        if name == "head":
            in_head, head_done = not closing, head_done or (bool(closing) and target is not None)
        elif name in ("wf", "w"):
            if rest not in known_tags:
                known_tags[rest] = attributes_of(rest).get("pos", "")
            tag, spaced = known_tags[rest], spaced or not closing
        elif name == "p" and rest.startswith("="):
            # Ted Pedersen's files put <p="NN"/> after the word.
            tags.append((*last_word, rest.strip('="/ ')))
        elif name in ("s", "p"):
            spaced = True
    return "".join(pieces), target, tags


def _read(source: SourceFile) -> Corpus:
    session, content = source.session, source.text()
    openings = list(_OPENING.finditer(content))
    ids: list[str] = []
    texts, labels, targets, tasks, tags, documents = [], [], [], [], [], []
    task, line, counted_to = "", 1, 0
    known_tags: dict[str, str] = {}
    for number, opening in enumerate(openings):
        if not number % 50:
            session.progress.update(f"Reading {source.path[-1]}", number / len(openings))
        attributes = attributes_of(opening[2])
        if opening[1].lower() == "lexelt":
            task = attributes.get("item", "")
            continue
        line += content.count("\n", counted_to, opening.start())
        counted_to = opening.start()
        body = content[opening.end() : openings[number + 1].start() if number + 1 < len(openings) else None]
        context = _CONTEXT.search(body)
        if not context or not context[2]:
            session.skip_row(source.name, f"line {line}", "an instance with no whole <context>")
            continue
        text, target, tagged = _context(context[1], known_tags)
        texts.append(text)
        targets.append(target)
        tags.append(tagged)
        labels.append(ordered([attributes_of(answer).get("senseid", "") for answer in _ANSWER.findall(body)]))
        ids.append(attributes.get("id") or str(len(ids) + 1))
        tasks.append(task)
        documents.append(attributes.get("docsrc", ""))
    if not texts:
        raise WorkbenchError(f"{source.name} has no <instance> with a <context>.", "Give {another format}.")
    # A file with no <lexelt> may name its one word in each id, as in "plant.1000000".
    named = {name.partition(".")[0] for name in ids}
    if not any(tasks) and len(named) == 1 and "." in ids[0]:
        tasks = [*named] * len(ids)
    return Corpus(
        texts=texts,
        labels=labels,
        ids=ids,
        targets=targets,
        tasks=tasks,
        tags=tags if any(tags) else None,
        fields={"docsrc": documents} if any(documents) else {},
    )


def _recognises(source: SourceFile) -> bool:
    start = "\n".join(source.filled_sample).lower()
    return start.lstrip().startswith("<") and "<instance" in start and "<context" in start


SENSEVAL = Reader("senseval", "Senseval", _recognises, _read)
