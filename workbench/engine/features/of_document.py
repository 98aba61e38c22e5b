"""One document's features and words, for showing to the user."""

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.text.tokeniser import token_spans


def document_features(
    cache: FeatureCache, settings: FeatureSettings, row: int, progress: Progress
) -> dict[str, dict[str, float]]:
    """By template, each feature's value before weighting. Raises for an unavailable template."""
    one = cache.of_one(row)
    banned = {name.strip() for name in settings.options.banned}
    listed = {}
    for template in settings.templates:
        template.refuse(template.unavailable(cache.corpus))
        blocks = one.blocks(template, settings.options.wording, progress)
        found = (feature for block in blocks for feature in block.row(0).items())
        listed[template.name] = {name: value for name, value in found if name not in banned}
    return listed


def word_spans(text: str) -> list[Span]:
    """Where each token is, punctuation included."""
    return token_spans([text])


def word_at(text: str, offset: int) -> Span | None:
    """The token under a cursor. At the end of a word, that word is preferred to the punctuation after it."""
    touching = [(start, end) for start, end in word_spans(text) if start <= offset <= end]
    return max(reversed(touching), key=lambda span: text[span[0]].isalnum(), default=None)
