"""scikit-learn as a competent user sets it up for text: TF-IDF with damped counts, and a linear SVM."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from workbench import Corpus
from workbench.engine.corpus.marks import mark

WORDS, PAIRS, CHARACTERS = "words", "words and pairs", "words, pairs and characters"
# Characters in the mean text, beyond which runs of characters take too long to be worth trying.
_SHORT = 400
_tfidf = partial(TfidfVectorizer, sublinear_tf=True)


def set_ups(corpus: Corpus) -> list[str]:
    short = not corpus.has_senses and sum(map(len, corpus.texts)) < _SHORT * len(corpus)
    return [WORDS, PAIRS, *[CHARACTERS] * short]


def texts_of(corpus: Corpus, rows: Sequence[int]) -> list[str]:
    """With each target word marked."""
    return [mark(corpus.texts[row], corpus.target(row)) for row in rows]


def _neighbours(text: str) -> list[str]:
    """The target, and the three tokens on each side of it, each with its place."""
    found = re.search(r"\[\[(.+?)\]\]", text)
    if found is None:
        return []
    before, after = (
        re.findall(r"\w+|\S", side.lower()) for side in (text[: found.start()], text[found.end() :])
    )
    return [
        f"0={found[1].lower()}",
        *(f"-{place}={word}" for place, word in enumerate(reversed(before[-3:]), 1)),
        *(f"+{place}={word}" for place, word in enumerate(after[:3], 1)),
    ]


def pipeline(set_up: str = WORDS, senses: bool = False) -> Any:
    parts = [_tfidf(ngram_range=(1, 1 if set_up == WORDS else 2))]
    if set_up == CHARACTERS:
        parts.append(_tfidf(analyzer="char_wb", ngram_range=(1, 5)))
    if senses:
        parts.append(_tfidf(analyzer=_neighbours))
    return make_pipeline(make_union(*parts), LinearSVC(random_state=0))
