"""One document's features and words, for showing to the user."""

import re
from itertools import compress

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.bans import Bans
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.tokeniser import token_spans


def document_features(
    cache: FeatureCache, settings: FeatureSettings, row: int, progress: Progress
) -> dict[str, dict[str, float]]:
    """By template, each feature's value before weighting. Raises for an unavailable template."""
    one = cache.of_one(row)
    bans = Bans(settings.options)
    listed: dict[str, dict[str, float]] = {}
    for template in settings.templates:
        template.refuse(template.unavailable(cache.corpus))
        listed[template.name] = {}
        for block in one.blocks(template, settings.options.wording, progress):
            found = block.row(0)
            features = block.vocabulary.find(Strings.of([name.partition(":")[2] for name in found]))
            allowed = bans.allows(template, block.kind, block.vocabulary, features) | (
                block.nature == "vector"
            )
            listed[template.name].update(compress(found.items(), allowed))
    return listed


def word_spans(text: str) -> list[Span]:
    """Where each token is, punctuation included."""
    return token_spans([text])


def word_at(text: str, offset: int) -> Span | None:
    """The token under a cursor. At the end of a word, that word is preferred to the punctuation after it."""
    touching = [(start, end) for start, end in word_spans(text) if start <= offset <= end]
    return max(reversed(touching), key=lambda span: text[span[0]].isalnum(), default=None)


def sentence_spans(text: str, target: Span | None) -> tuple[list[Span], int]:
    """A sentence's tokens, among which a target stays whole, and the place of the target or else 0."""
    start, end = target or (0, 0)
    before, own = word_spans(text[:start]), [(start + a, start + b) for a, b in _unspaced(text[start:end])]
    after = [(end + a, end + b) for a, b in word_spans(text[end:])]
    return [*before, *own, *after], len(before) if own else 0


def _unspaced(text: str) -> list[Span]:
    return [found.span() for found in re.finditer(r"\S+", text)]


def cut_sentence(text: str, target: Span | None) -> tuple[list[str], int]:
    spans, at = sentence_spans(text, target)
    return [text[start:end] for start, end in spans], at
