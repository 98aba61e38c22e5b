"""Precision and recall of the subcat and object-head templates against a treebank's gold parses.

    python benchmarks/syntax_rules.py en_ewt-ud-dev.conllu

Every word tagged VERB is a target. The rules were written with the odd-numbered sentences in view, so the
even-numbered ones are scored unless --development is given.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.text.wording import Wording

KINDS = ("NP", "NP PP", "NP NP", "PP", "VP[to]", "S", "passive", "intransitive")


class Word(NamedTuple):
    number: int
    form: str
    tag: str
    features: str
    head: int
    relation: str


class Verb(NamedTuple):
    marked: str
    frame: str
    object_head: str


def sentences(path: Path) -> Iterator[tuple[str, list[Word]]]:
    for lines in (block.split("\n") for block in path.read_text(encoding="utf-8").strip().split("\n\n")):
        text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
        rows = [row for row in (line.split("\t") for line in lines) if row[0].isdecimal()]
        yield text, [Word(int(row[0]), row[1], row[3], row[5], int(row[6]), row[7]) for row in rows]


def gold(verb: Word, words: list[Word]) -> tuple[str, str]:
    """The frame that Universal Dependencies gives a verb, counting only what follows it, and its object."""
    if "Voice=Pass" in verb.features:
        return "passive", ""
    objects, others = [], []
    for child in (word for word in words if word.head == verb.number and word.number > verb.number):
        marks = {word.relation: word.form.lower() for word in reversed(words) if word.head == child.number}
        relation = child.relation.partition(":")[0]
        if relation in ("obj", "iobj"):
            objects.append(child.form.lower())
        elif relation == "obl" and "case" in marks:
            others.append(f"PP[{marks['case']}]")
        elif relation in ("xcomp", "advcl") and marks.get("mark") == "to":
            others.append("VP[to]")
        elif relation == "ccomp":
            others.append("S")
    return " ".join((["NP"] * len(objects) + others[:1])[:2]) or "intransitive", "".join(objects[-1:])


def verbs(path: Path, development: bool) -> Iterator[Verb]:
    for text, words in list(sentences(path))[0 if development else 1 :: 2]:
        end = 0
        for word in words:
            start = text.find(word.form, end)
            if start < 0:
                continue
            end = start + len(word.form)
            if word.tag == "VERB":
                yield Verb(f"{text[:start]}[[{word.form}]]{text[end:]}", *gold(word, words))


def predicted(cache: FeatureCache, template: str, parser: str) -> list[str]:
    block = cache.blocks(TEMPLATES[template]().with_values({"parser": parser}), Wording(), Progress())[0]
    return ["".join(block.row(row)).partition(":")[2] for row in range(len(cache.corpus))]


def scores(truth: list[str], guesses: list[str], kind: str | None = None) -> str:
    """Precision and recall. A frame is right only if its preposition is too."""

    def counts(frame: str) -> bool:
        return bool(frame) and kind in (None, frame, frame.partition("[")[0])

    right = sum(counts(guess) and guess == true for guess, true in zip(guesses, truth, strict=True))
    return " | ".join(f"{100 * right / max(sum(map(counts, each)), 1):.1f}" for each in (guesses, truth))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("treebank", type=Path)
    arguments.add_argument("--development", action="store_true", help="score the odd-numbered sentences")
    chosen = arguments.parse_args()
    found = list(verbs(chosen.treebank, chosen.development))
    cache = FeatureCache(Corpus.from_texts([verb.marked for verb in found]))
    parsers = ["rules"] + ([] if TEMPLATES["dependencies"]().unavailable(cache.corpus) else ["spacy"])
    frames, heads = [verb.frame for verb in found], [verb.object_head for verb in found]
    totals = Counter(frame if frame in KINDS else frame.partition("[")[0] for frame in frames)
    guesses = [predicted(cache, "subcat", parser) for parser in parsers]
    print("| Feature | Verbs |", *(f"{parser}: precision | {parser}: recall |" for parser in parsers))
    print("|---|---|" + "---|---|" * len(parsers))
    for kind in KINDS:
        print(f"| {kind} | {totals[kind]} |", *(f"{scores(frames, each, kind)} |" for each in guesses))
    print(f"| every frame | {len(frames)} |", *(f"{scores(frames, each)} |" for each in guesses))
    found_heads = (f"{scores(heads, predicted(cache, 'object-head', parser))} |" for parser in parsers)
    print(f"| object head | {sum(map(bool, heads))} |", *found_heads)


if __name__ == "__main__":
    main()
