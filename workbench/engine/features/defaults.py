"""The templates that a corpus starts with. Which label a text has plays no part in the choice."""

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.tags import Conjunctions
from workbench.engine.features.text.tokeniser import UNSPACED, kinds_in

# Characters. Beyond this mean length, single words say nearly all, and phrases only cost time.
_SHORT_TEXT = 400
# Characters in the whole corpus, beyond which a template costs more memory than it is worth.
_MOST_FOR_CHARACTERS, _MOST_FOR_PAIRS = 5_000_000, 100_000_000
# With several labels a text, pairs of words added nothing to the scores that were measured. Beyond this many
# labels in a large corpus, they also make training slow.
_MOST_LABELS_FOR_PAIRS = 300


def default_templates(corpus: Corpus) -> tuple[Template, ...]:
    """None needs a download or a tagger, so a model made with them predicts raw text anywhere."""
    if corpus.has_sequences:
        return (
            *_named("local-context", "collocations", "target-form", "target-shape"),
            Conjunctions(tags=False),
        )
    if corpus.has_senses:
        return _named(
            "context",
            "context-stems",
            "local-context",
            "collocations",
            "target-form",
            "subcat",
            "object-head",
        )
    if not corpus.has_text:
        return _named("metadata")
    characters = sum(map(len, corpus.texts))
    long = characters > _SHORT_TEXT * len(corpus)
    large = characters > _MOST_FOR_CHARACTERS
    many_labels = large and corpus.multi_label and len(corpus.classes) > _MOST_LABELS_FOR_PAIRS
    if characters > _MOST_FOR_PAIRS or ((long or many_labels) and not _unspaced(corpus)):
        return _named("words")
    if long or large:
        return _named("words", "bigrams")
    return _named("words", "bigrams", "char-ngrams", "patterns")


def tagger_templates(corpus: Corpus) -> tuple[Template, ...]:
    return _named("token-words", "token-affixes", "token-shapes", *(["token-tags"] if corpus.tags else []))


def _unspaced(corpus: Corpus) -> bool:
    """Whether much is in a script such as Chinese, where a token is a character and a word needs two."""
    kinds = kinds_in("".join(text[:1000] for text in corpus.texts[:: len(corpus) // 100 + 1]))
    return bool((kinds == UNSPACED).mean() > 0.2)


def _named(*names: str) -> tuple[Template, ...]:
    return tuple(TEMPLATES[name]() for name in names)
