"""From sentences of tagged tokens to a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from operator import add
from typing import NamedTuple

from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus, Tags
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.marks import Span


class TaggedSentence(NamedTuple):
    words: Sequence[str]
    # "" for a token that has none.
    labels: Sequence[str]
    parts_of_speech: Sequence[str] | None = None
    # The corpus's own split, if it has one.
    part: str = ""
    origin: str = origins.FILE


def token_corpus(sentences: Iterable[TaggedSentence], progress: Progress) -> Corpus:
    """Each token is a document, whose text is its sentence with a space between the tokens."""
    texts, ids, groups, parts, came_from = (list[str]() for _ in range(5))
    labels: list[tuple[str, ...]] = []
    targets: list[Span | None] = []
    tags: list[Tags] = []
    answer = cache(lambda cell: (cell,) if cell else ())
    for number, sentence in enumerate(checked((each for each in sentences if each.words), progress), 1):
        words, count = sentence.words, len(sentence.words)
        starts = list(accumulate([len(each) + 1 for each in words[:-1]], initial=0))
        ends = list(map(add, starts, map(len, words)))
        targets += zip(starts, ends, strict=True)
        labels += map(answer, sentence.labels)
        ids += [f"{number}.{position}" for position in range(1, count + 1)]
        texts += [" ".join(words)] * count
        groups += [str(number)] * count
        parts += [sentence.part] * count
        came_from += [sentence.origin] * count
        known = sentence.parts_of_speech
        tags += [list(zip(starts, ends, known, strict=True)) if known else ()] * count
    corpus = Corpus(
        texts,
        labels,
        ids,
        targets,
        groups=groups,
        parts=[part or "train" for part in parts] if any(parts) else None,
        tags=tags if any(tags) else None,
        token_labelling=True,
    )
    if set(came_from) <= set(origins.SAMPLED):
        return corpus
    pairs = zip(labels, came_from, strict=True)
    strata = [own[0] if own and origin in origins.SAMPLED else "" for own, origin in pairs]
    return replace(corpus, origins=came_from, strata=strata)
