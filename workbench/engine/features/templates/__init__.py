"""The feature templates, in the order in which they are shown."""

from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.registry import Registry
from workbench.engine.features.templates.base import Template

_BUILT_IN = (
    "words:Words",
    "words:Bigrams",
    "words:Trigrams",
    "characters:CharacterRuns",
    "patterns:Patterns",
    "layout:Length",
    "layout:Layout",
    "metadata:Metadata",
    "negation:Negation",
    "lexicon:Lexicon",
    "embedding:Embedding",
    "context:Context",
    "context:ContextStems",
    "context:LocalContext",
    "collocations:Collocations",
    "collocations:TargetForm",
    "shapes:TargetShape",
    "embedding:TargetEmbedding",
    "tokens:TokenWords",
    "tokens:TokenAffixes",
    "tokens:TokenShapes",
    "tokens:TokenTags",
    "syntax:Subcat",
    "syntax:ObjectHead",
    "tags:PartsOfSpeech",
    "tags:Conjunctions",
    "syntax:Dependencies",
)
TEMPLATES: Registry[type[Template]] = Registry(
    "template",
    [f"{__name__}.{each}" for each in _BUILT_IN],
    "workbench.templates",
)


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
