"""A text classifier exported from Workbench. It needs Python 3.11 or later, and nothing else.

Run it to label each line of standard input, or import it:

    predict(["a text", ...])  a label for each text, or a list if it learnt several a text
    scores(["a text", ...])   for each text, a score for each of `classes`

What it learnt is the JSON at the end of the file. The features and their numbers are compressed; see `load`.
"""

import base64
import functools
import json
import math
import re
import struct
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

MODEL: dict[str, Any] = {}
classes: list[str] = []
Span = tuple[int, int]
PIECE = re.compile(r"\\[pP]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.DOTALL)
ESCAPE = re.compile(r"\\[pP]\{[^}]*\}|\\.", re.DOTALL)


def load(data: str) -> None:
    MODEL.update(json.loads(data))
    classes[:] = MODEL["classes"]
    for task in MODEL["tasks"].values():
        for part in task["parts"]:
            names = json.loads(unpacked(part["features"]))
            part["features"] = {name: at for at, name in enumerate(names)}
            # Both hold 32-bit floats: an idf for each feature, and a row of weights for each.
            part["idf"], part["weights"] = unpacked(part["idf"]), unpacked(part["weights"])
            # A pruned model lists where each feature's weights start, and the class of each weight.
            if "starts" in part:
                part["starts"], part["classes"] = unpacked(part["starts"]), unpacked(part["classes"])


def unpacked(lines: list[str]) -> bytes:
    return zlib.decompress(base64.b64decode("".join(lines)))


def numbers_of(task: dict[str, Any], part: dict[str, Any], name: str) -> tuple[float, list[float]]:
    """A feature's idf and its weights. Of two weights that are opposites, only the second is stored."""
    at, width = part["features"][name], len(task["classes"]) - task["opposites"]
    if "starts" in part:
        first, end = struct.unpack_from("<2i", part["starts"], 4 * at)
        classes = struct.unpack_from(f"<{end - first}i", part["classes"], 4 * first)
        weights = [0.0] * width
        for each, weight in enumerate(struct.unpack_from(f"<{end - first}f", part["weights"], 4 * first)):
            weights[classes[each]] = weight
    else:
        weights = list(struct.unpack_from(f"<{width}f", part["weights"], 4 * width * at))
    (idf,) = struct.unpack_from("<f", part["idf"], 4 * at)
    return idf, [-weights[0], *weights] if task["opposites"] else weights


def spelt_out(expression: str, sets: dict[str, str]) -> str:
    """With the characters that each of \\w and the like meant in training. Python's own differ."""

    def piece(found: re.Match[str]) -> str:
        if found[0][0] == "[":
            return ESCAPE.sub(lambda inner: sets.get(inner[0], inner[0]), found[0])
        if found[0] in (r"\b", r"\B"):
            edge = spelt_out(r"(?<=\w)(?!\w)|(?<!\w)(?=\w)", sets)
            return f"(?-i:{edge})" if found[0] == r"\b" else f"(?!(?-i:{edge}))"
        return f"[{sets[found[0]]}]" if found[0] in sets else found[0]

    return PIECE.sub(piece, expression)


@functools.cache
def compiled(expression: str, for_ascii: bool) -> re.Pattern[str]:
    # The whole sets are slow to compile, and most texts need only their first few characters.
    return re.compile(spelt_out(expression, MODEL["ascii sets" if for_ascii else "sets"]))


def spans(expression: str, text: str, start: int = 0) -> list[Span]:
    found = compiled(expression, text.isascii()).finditer(text, start)
    return [match.span() for match in found if match[0]]


def cleaned(text: str, target: Span | None) -> str:
    """What is hidden becomes spaces."""
    shown = text
    for rule, expression in MODEL["cleaning"]:
        hidden = (
            footer(shown, expression) if rule == "footers" else spans(expression, shown if rule else text)
        )
        characters = list(shown)
        for start, end in hidden:
            kept = "\r\n" if "\n" in shown[start:end] else ""
            characters[start:end] = (each if each in kept else " " for each in shown[start:end])
        shown = "".join(characters)
    return shown[: target[0]] + text[slice(*target)] + shown[target[1] :] if target else shown


def footer(text: str, endings: list[tuple[str, int]]) -> list[Span]:
    body = text.rstrip()
    opening = len(body) - len(body.lstrip())
    found = (spans(sign, body, max(len(body.rsplit("\n", lines)[0]), opening + 1)) for sign, lines in endings)
    return sorted((matches[0][0], len(body)) for matches in found if matches)[:1]


@functools.cache
def kind(character: str) -> str:
    """Letter, Number, Mark, Z for space, Symbol, Emoji, half a Flag, or a letter of an Unspaced script."""
    code, category = ord(character), unicodedata.category(character)
    if character in "\u200c\u200d\u00ad" or 0x1F3FB <= code <= 0x1F3FF or 0xE0020 <= code <= 0xE007F:
        return "M"
    if 0x1F000 <= code <= 0x1FAFF or (category == "So" and 0x2600 <= code <= 0x2BFF):
        return "F" if 0x1F1E6 <= code <= 0x1F1FF else "E"
    if category[0] == "L" and unicodedata.name(character, "").startswith(tuple(MODEL["unspaced"])):
        return "U"
    return category[0] if category[0] in "LNMZ" else "Z" if category in ("Cc", "Cf") else "S"


def tokens(text: str, at: int, stop: int) -> Iterator[Span]:
    while at < stop:
        start, at, first = at, at + 1, kind(text[at])
        if first in "MZ":
            continue
        while at < stop:
            character, met = text[at], kind(text[at])
            if met == "M":
                joins = True
            elif first not in "LN":
                joins = (
                    (first == "S" and character == text[start])
                    or (first == met == "E" and text[at - 1] == "\u200d")
                    or (first == met == "F" and at == start + 1)
                )
            elif met == "S" and at + 1 < stop:
                following = kind(text[at + 1])
                apostrophe = character in "'’" and following == "L"
                if apostrophe and elided(text[start:at], text[at + 1]):
                    at += 1
                    break
                joins = (
                    apostrophe
                    or (character == "_" and following in "LN")
                    or (character in ",." and following == kind(text[at - 1]) == "N")
                )
            else:
                joins = met in "LN"
            if not joins:
                break
            at += 1
        yield start, at


def elided(word: str, following: str) -> bool:
    vowel = following in "aehiouyAEHIOUY" or 0xC0 <= ord(following) <= 0x153
    return vowel and word.isascii() and word.lower() in MODEL["elided"]


def normalised(text: str) -> str:
    text = text.replace("\u00ad", "").replace("\ufe0f", "").replace("’", "'")
    text = re.sub(MODEL["compatible"], lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text.lower() if MODEL["lower"] else text)


def words_around(text: str, target: Span | None) -> tuple[list[str], list[str], list[str]]:
    """The words before the target, its own, and those after."""
    start, end = target or (len(text), len(text))
    touches = target and (text[start - 1 : start].strip() or text[end : end + 1].strip())
    pieces = [(0, start), (start, end), (end, len(text))] if touches else [(0, len(text))]
    sides: tuple[list[str], list[str], list[str]] = [], [], []
    for piece in pieces:
        for first, last in tokens(text, *piece):
            sides[(first >= start) + (first >= end)].append(normalised(text[first:last]))
    return sides


def bag(words: list[str], punctuation: bool) -> list[str]:
    kept = [word for word in words if word.lower() not in MODEL["stop words"]]
    return [word for word in kept if punctuation or not spans(MODEL["punctuation"], word)]


def character_runs(text: str, shortest: int, longest: int, across_words: bool) -> Iterator[str]:
    spelt = normalised("_".join(["", *text.split(), ""])) if text.split() else ""
    for start in range(len(spelt)):
        for end in range(start + 1, min(start + longest, len(spelt)) + 1):
            if end - start >= shortest:
                yield spelt[start:end]
            if end - start > 1 and spelt[end - 1] == "_" and not across_words:
                break


def collocations(before: list[str], after: list[str], window: int) -> Iterator[str]:
    near = [*(["<start>"] * window + before)[-window:], "_", *(after + ["<end>"] * window)[:window]]
    for first in range(window + 1):
        for last in range(window, len(near)):
            if 0 < last - first < max(window + 1, 3):
                yield " ".join(near[first : last + 1])
    for gap in range(1, window):
        yield near[window - gap - 1] + " *" * gap + " _"
        yield "_ " + "* " * gap + near[window + gap + 1]


def features(template: str, text: str, sides: tuple[list[str], list[str], list[str]]) -> Iterable[str]:
    options, (before, own, after) = MODEL["templates"][template], sides
    words = before + own + after
    match template:
        case "words":
            return bag(words, options["punctuation"])
        case "bigrams" | "trigrams":
            size = 2 if template == "bigrams" else 3
            return (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
        case "char-ngrams":
            return character_runs(text, options["shortest"], options["longest"], options["across-words"])
        case "patterns":
            return (name for name, expression in MODEL["patterns"] for _ in spans(expression, text))
        case "context":
            reach = (own and options["window"]) or len(words)
            return bag(before[-reach:] + after[:reach], False)
        case "local-context" if own:
            return before[-options["window"] :] + after[: options["window"]]
        case "collocations" if own:
            return collocations(before, after, options["window"])
        case "target-form" if own:
            return [" ".join(own)]
    return ()


def task_scores(task: dict[str, Any], text: str, target: Span | None) -> list[float]:
    text, weighting = cleaned(text, target), MODEL["weighting"]
    sides, entries = words_around(text, target), list[tuple[float, list[float]]]()
    for part in task["parts"]:
        counts = Counter(name for name in features(part["template"], text, sides) if name in part["features"])
        values, most = [], max(counts.values(), default=1)
        for name, count in counts.items():
            idf, weights = numbers_of(task, part, name)
            forms = {
                "count": count,
                "binary": 1,
                "tfidf": 1 + math.log(count),
                "tfidf-textbook": count / most,
            }
            values.append((forms[weighting] * idf, weights))
        length = math.hypot(*(value for value, _ in values))
        factor = part["emphasis"] / math.sqrt(length) if weighting == "tfidf" and length else 1
        entries += [(value * factor, weights) for value, weights in values if value]
    length = math.hypot(*(value for value, _ in entries)) if weighting == "tfidf" else 1
    totals = list(task["bias"])
    for value, weights in entries:
        for at, weight in enumerate(weights):
            totals[at] += weight * (1 if task["presence"] else value / length)
    return totals


def judged(text: str) -> tuple[Any, list[float]]:
    """A label, and a score for each class."""
    target, name = None, ""
    if MODEL["target"]:
        marked = re.search(MODEL["mark"], text)
        if marked and (word := marked[1] or marked[2]).strip():
            start = marked.start() + len(word) - len(word.lstrip())
            text = re.sub(MODEL["mark"], lambda found: found[1] or found[2], text)
            target = start, start + len(word.strip())
        target = target or next(iter(spans(MODEL["target"], text)), None)
        name = MODEL["task of form"].get(text[slice(*target)].lower(), "") if target else ""
    if (task := MODEL["tasks"].get("") or MODEL["tasks"].get(name)) is None:
        return "", [-math.inf] * len(classes)
    totals = task_scores(task, text, target)
    by_class = dict(zip(task["classes"], totals, strict=True))
    return decided(task, totals), [by_class.get(each, -math.inf) for each in classes]


def decided(task: dict[str, Any], totals: list[float]) -> Any:
    if "cuts" in task:
        above = [
            name
            for name, total, cut in zip(task["classes"], totals, task["cuts"], strict=True)
            if total > cut
        ]
        return above or ([task["classes"][totals.index(max(totals))]] if task["forced"] else [])
    if len(totals) == 2 and MODEL["threshold"] is not None:
        return task["classes"][totals[1] > MODEL["threshold"]]
    if len(totals) == 2 and totals[0] == totals[1]:
        return task["classes"][task["tie"]]
    return task["classes"][totals.index(max(totals))]


def _listed(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise TypeError("give a list of texts, not one string")
    return texts


def predict(texts: Iterable[str]) -> list[Any]:
    return [judged(text)[0] for text in _listed(texts)]


def scores(texts: Iterable[str]) -> list[list[float]]:
    return [judged(text)[1] for text in _listed(texts)]


def main() -> None:
    for line in sys.stdin.buffer:
        (label,) = predict([line.decode("utf-8-sig", "replace").rstrip("\r\n")])
        label = label if isinstance(label, str) else "; ".join(label)
        sys.stdout.buffer.write(" ".join(label.splitlines()).encode("utf-8", "replace") + b"\n")
        sys.stdout.buffer.flush()
