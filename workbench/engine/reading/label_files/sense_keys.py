"""Word-sense answer keys: lines of a word, an instance and its senses, or of the last two alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.targets import lemma_of
from workbench.engine.reading.formats.senseval import ordered
from workbench.engine.reading.source import SourceFile, Unreadable

_WEIGHT = re.compile(r"/[\d.]+$")


def names_instances(source: SourceFile, markup: str) -> bool:
    """Whether its first lines look like a key's, and one names an instance in the start of some XML."""
    try:
        rows = [line.split() for line in source.filled_sample]
    except Unreadable:
        return False
    ids = set(re.findall(r"""<instance\b[^<>]*?\bid\s*=\s*["']?([^\s"'>]+)""", markup))
    return all(len(row) > 1 for row in rows) and any(not ids.isdisjoint(row[:2]) for row in rows)


def with_keys(corpus: Corpus, sources: Iterable[SourceFile]) -> Corpus:
    """Ids may repeat from word to word, so an answer must be for the instance's own word."""
    uses = Counter(corpus.ids)
    answers: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for source in sources:
        for number, line in enumerate(source.lines(), 1):
            cells = line.partition("!!")[0].split()
            if len(cells) == 1:
                raise WorkbenchError(
                    "",
                    "give {key} lines of word, instance and senses.",
                    place=f"{source.name}, line {number}",
                )
            if cells:
                wordless = len(cells) == 2 or (cells[0] in uses and cells[1] not in uses)
                word, instance, *senses = ["", *cells] if wordless else cells
                answers[instance][word] = ordered([_WEIGHT.sub("", sense) for sense in senses])

    def answer(instance: str, task: str, old: tuple[str, ...]) -> tuple[str, ...]:
        by_word = answers.get(instance, {})
        if len(by_word) == uses[instance] == 1:
            return next(iter(by_word.values()))
        alike = [own for word, own in by_word.items() if lemma_of(word) == lemma_of(task)]
        return by_word.get(task) or next(iter(alike), old)

    tasks = corpus.tasks or [""] * len(corpus)
    return replace(corpus, labels=list(map(answer, corpus.ids, tasks, corpus.labels)))
