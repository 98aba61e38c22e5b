"""A tiny corpus of each kind, as a user would save it. Every command, plot, export and tab is tried on each.

A new kind is one line of `KINDS`.
"""

import csv
import io
import json
import random
from collections.abc import Callable
from dataclasses import dataclass

ROWS = 60
WORDS = {
    "food": ["bread", "soup", "rice", "apple"],
    "sport": ["goal", "match", "team", "race"],
    "travel": ["train", "hotel", "ticket", "beach"],
}
FILLERS = ["the", "a", "some", "my", "our", "that", "new", "old", "good", "late", "first", "last"]


@dataclass(frozen=True)
class Kind:
    file: str
    content: Callable[[], str]
    # What `Corpus.kind` must say of it.
    read_as: str = "texts"
    # Flags for whatever trains on it.
    flags: tuple[str, ...] = ()
    # The commands, plots and exports that must refuse it, each with words of its message.
    refused: tuple[tuple[str, str], ...] = ()

    @property
    def name(self):
        return self.file.partition(".")[0]

    @property
    def refusals(self):
        untagged = {"transitions": "Only a tagger", "conll": "model of tokens"}
        return dict(self.refused) | ({} if self.read_as == "tokens" else untagged)

    def write(self, folder):
        path = folder / self.file
        path.write_text(self.content(), encoding="utf-8", newline="")
        return path


def topic(row, classes=2):
    return list(WORDS)[row % classes]


def text(row, classes=2):
    """Words of the row's topic, or in every seventh row of the next one, so that a model makes errors."""
    draw = random.Random(row)
    own = WORDS[topic(row + (row % 7 == 0), classes)]
    return " ".join(word for _ in range(3) for word in (draw.choice(FILLERS), draw.choice(own)))


def table(header, cells_of):
    def content():
        file = io.StringIO()
        csv.writer(file).writerows([header.split(), *map(cells_of, range(ROWS))])
        return file.getvalue()

    return content


def lines(line_of):
    return lambda: "".join(f"{line_of(row)}\n" for row in range(ROWS))


def measures(row):
    draw = random.Random(row)
    return [round(draw.gauss(row % 2, 0.6), 2) for _ in range(3)]


def sentence(row):
    words = text(row).split()[:4]
    return "".join(f"{word} {'O' if word in FILLERS else f'B-{topic(row).upper()}'}\n" for word in words)


def senseval():
    """Words with three senses, two, one, and a single instance. Some instances have two right answers."""

    def instance(word, senses, row):
        answers = {topic(row, senses), topic(row + (row % 10 == 9), senses)}
        tags = "".join(
            f'<answer instance="{word}.{row}" senseid="{word}%{each}"/>' for each in sorted(answers)
        )
        context = f"{text(row, senses)} <head>{word[:-2]}</head> {FILLERS[row % 12]}"
        return f'<instance id="{word}.{row}">{tags}<context>{context}</context></instance>\n'

    words = (("bank.n", 3, 45), ("serve.v", 2, 30), ("solid.a", 1, 8), ("wash.v", 1, 1))
    items = (
        f'<lexelt item="{word}">\n{"".join(instance(word, senses, row) for row in range(count))}</lexelt>\n'
        for word, senses, count in words
    )
    return f'<corpus lang="english">\n{"".join(items)}</corpus>\n'


NOT_TEXTS = tuple(
    (name, "texts and word senses") for name in ("simulate", "labelling", "export", "standalone")
)
NOT_PORTABLE = (("export", "context-stems"), ("standalone", "context-stems"))

KINDS = [
    Kind("two-classes.csv", table("text label", lambda n: (text(n), topic(n)))),
    Kind("three-classes.csv", table("text label", lambda n: (text(n, 3), topic(n, 3)))),
    Kind("rare-class.csv", table("text label", lambda n: (text(n), topic(n) if n else "travel"))),
    Kind(
        "partly-labelled.csv",
        table("text label shop", lambda n: (text(n), topic(n) if n < 45 else "", n % 3)),
    ),
    Kind(
        "given-parts.csv", table("text label split", lambda n: (text(n), topic(n), ("train", "test")[n > 44]))
    ),
    Kind(
        "several-labels.jsonl",
        lines(
            lambda n: json.dumps(
                {
                    "text": f"{text(n, 3)} {text(n // 3, 3)}",
                    "labels": sorted({topic(n, 3), topic(n // 3, 3)}) if n % 13 else [],
                }
            )
        ),
    ),
    Kind(
        "ordered.csv",
        table("text label", lambda n: (text(n, 3), topic(n, 3))),
        flags=("--set", "order=sport,travel,food"),
    ),
    Kind("coders.csv", table("text coder1 coder2", lambda n: (text(n), topic(n), topic(n + (n % 9 == 0))))),
    Kind(
        "one-word.csv",
        table("text sense", lambda n: (f"{text(n)} [[plant]] here", topic(n))),
        "senses",
        refused=NOT_PORTABLE,
    ),
    Kind("several-words.xml", senseval, "senses", refused=NOT_PORTABLE),
    Kind("tokens.conll", lines(sentence), "tokens", refused=NOT_TEXTS),
    Kind(
        "numbers.csv",
        table("x y z colour class", lambda n: (*measures(n), "rgb"[n % 3], topic(n))),
        "numbers",
        refused=NOT_TEXTS,
    ),
    Kind(
        "sparse.svm",
        lines(lambda n: "{} 1:{} 2:{} 5:{}".format(n % 2, *measures(n))),
        "numbers",
        refused=NOT_TEXTS,
    ),
]
