"""The feature templates, in the order in which they are shown."""

from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.registry import Registry
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.characters import CharacterRuns
from workbench.engine.features.templates.collocations import Collocations, TargetForm
from workbench.engine.features.templates.context import Context, ContextStems, LocalContext
from workbench.engine.features.templates.embedding import Embedding, TargetEmbedding
from workbench.engine.features.templates.layout import Layout, Length
from workbench.engine.features.templates.lexicon import Lexicon
from workbench.engine.features.templates.metadata import Metadata
from workbench.engine.features.templates.negation import Negation
from workbench.engine.features.templates.patterns import Patterns
from workbench.engine.features.templates.shapes import TargetShape
from workbench.engine.features.templates.syntax import Dependencies, ObjectHead, Subcat
from workbench.engine.features.templates.tags import Conjunctions, PartsOfSpeech
from workbench.engine.features.templates.tokens import TokenAffixes, TokenShapes, TokenTags, TokenWords
from workbench.engine.features.templates.words import Bigrams, Trigrams, Words

TEMPLATES: Registry[type[Template]] = Registry(
    "template",
    [
        Words, Bigrams, Trigrams, CharacterRuns, Patterns, Length, Layout, Metadata, Negation, Lexicon,
        Embedding,
        Context, ContextStems, LocalContext, Collocations, TargetForm, TargetShape, TargetEmbedding,
        TokenWords, TokenAffixes, TokenShapes, TokenTags,
        Subcat, ObjectHead, PartsOfSpeech, Conjunctions, Dependencies,
    ],
    "workbench.templates",
)  # fmt: skip


def register_template(template: type[Template]) -> type[Template]:
    """A class decorator that offers a template to recipes by its name, and makes it a frozen dataclass.

    Args:
        template: A subclass of `DocumentTemplate`, with a `name` that no built-in template has.

    >>> @workbench.register_template
    ... class FirstWord(workbench.DocumentTemplate):
    ...     name = "first-word"
    ...     def features(self, document):
    ...         return document.words[:1]
    >>> corpus = workbench.Corpus.from_texts(["who won", "who lost", "we won", "we lost"], list("QQAA"))
    >>> workbench.train(corpus, "naive-bayes", ["first-word"]).predict(["who knows"])
    ['Q']
    """
    name = getattr(template, "name", "")
    if not (issubclass(template, Template) and name.replace("-", "_").isidentifier()):
        raise WorkbenchError(
            f'{template.__name__} must extend DocumentTemplate and have a name such as name = "first-word".'
        )
    if "__dataclass_fields__" not in vars(template):
        dataclass(frozen=True)(template)
    for other in TEMPLATES:
        clash = other.name == name or (other.kind or other.name) == (template.kind or name)
        # Running a notebook's cell again replaces its template.
        if clash and (other.name != name or other.__module__.startswith(f"{__name__}.")):
            raise WorkbenchError(f'The template {other.name} already uses the name "{name}". Choose another.')
    return TEMPLATES.add(template)
