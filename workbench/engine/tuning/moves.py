"""The changes that a search tries, the likeliest to help first."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.embedding import Pretrained
from workbench.engine.learners import LEARNERS, learners_for
from workbench.engine.model.recipe import Recipe

# A move that does not apply gives the recipe back unchanged.
Move = Callable[[Recipe], Recipe]

# Beyond this mean length, character n-grams cost much and seldom help.
_LONG_TEXT = 600
_ON_TEXTS = ("negation", "trigrams", "length", "layout", "bigrams", "patterns", "char-ngrams")
_ON_TARGETS = (
    "target-shape", "bigrams", "local-context", "collocations", "subcat", "object-head", "target-form",
    "context-stems", "context",
)  # fmt: skip
# These may run spaCy, which is slow, so they come last.
_PARSED = ("conjunctions", "pos", "dependencies")


def moves_for(corpus: Corpus, encoders: Sequence[Pretrained] = ()) -> list[Move]:
    """Fields are never switched on, since they often give the label away, and nothing is downloaded."""
    defaults = [partial(_defaults, Recipe.default(corpus))]
    strength: list[Move] = [partial(_scale, 1), partial(_scale, -1)]

    def toggles(*names: str) -> list[Move]:
        usable = [name for name in names if not TEMPLATES[name]().unavailable(corpus)]
        return [partial(_toggle, name) for name in usable]

    if not corpus.has_text:
        return [*defaults, *strength, *_rivals(corpus)]
    wording: list[Move] = [
        partial(_flip, "stemming", False, True),
        partial(_flip, "case", "lower", "keep"),
        partial(_flip, "stop-words", False, True),
        partial(_flip, "min-count", 1, 2),
        *(partial(_weighting, name) for name in ("tfidf", "binary")),
    ]
    rivals = _rivals(corpus)
    per_class = len(corpus) / max(len(corpus.classes), 1)
    vectors: list[Move] = [partial(_encoder, each) for each in encoders]
    vectors += [partial(_balance, per_class, factor) for factor in (2, 0.5)]
    if corpus.has_sequences:
        return [*defaults, *strength, *rivals, *toggles("token-affixes", "token-shapes", "target-shape")]
    if corpus.has_targets:
        return [*defaults, *vectors, *strength, *rivals, *toggles(*_ON_TARGETS), *wording, *toggles(*_PARSED)]
    short = sum(map(len, corpus.texts)) < _LONG_TEXT * len(corpus)
    phrases = partial(_add, ("bigrams", "char-ngrams") if short else ("bigrams",))
    return [*defaults, *vectors, phrases, *strength, *rivals, *wording, *toggles(*_ON_TEXTS)]


def _rivals(corpus: Corpus) -> list[Move]:
    """The learners that ask to be tried on this kind of corpus, in their order."""
    if not corpus.has_text:
        ranks = {each.name: each.tuning_rank_on_numbers for each in LEARNERS}
    else:
        # Of two classes, a joint margin is the default learner's over again.
        useful = (
            each for each in learners_for(corpus) if len(corpus.classes) > 2 or each.margin_kind != "joint"
        )
        ranks = {each.name: each.tuning_rank_on_text for each in useful}
    ranked = sorted((rank, name) for name, rank in ranks.items() if rank is not None)
    return [partial(_learner, name) for _, name in ranked]


def _encoder(template: Pretrained, recipe: Recipe) -> Recipe:
    """This encoder in place of another, at the same weight."""
    if recipe.template(template.name) is None:
        return recipe.with_templates([*recipe.templates, template])
    return recipe.with_settings({f"{template.name}.model": template.model})


def _balance(per_class: float, factor: float, recipe: Recipe) -> Recipe:
    """More or less say for the vectors beside the words."""
    vectors = [each for each in recipe.templates if isinstance(each, Pretrained)]
    if len(vectors) == len(recipe.templates):
        return recipe
    # Steps fall on powers of two, so that going up and down again meets the same recipe.
    weights = {each.name: 2.0 ** round(math.log2(each.vector_length(per_class) * factor)) for each in vectors}
    return recipe.with_settings(
        {f"{name}.weight": each for name, each in weights.items() if 0.25 <= each <= 4}
    )


_RULED = ("language", "banned", "ban_words", "tokeniser", "clean", "clean_patterns")


def _defaults(default: Recipe, recipe: Recipe) -> Recipe:
    """The default features and learner. What the user ruled out stays out."""
    return replace(
        _learner(default.learner.name, recipe, anew=True),
        templates=default.templates,
        weighting=default.weighting,
        options=FeatureOptions(**{name: getattr(recipe.options, name) for name in _RULED}),
    )


def _learner(name: str, recipe: Recipe, anew: bool = False) -> Recipe:
    if name == recipe.learner.name and not anew:
        return recipe
    learner = LEARNERS[name]()
    # Class weights say what the user cares about, so they go from learner to learner.
    shared = {"class-weight"} & learner.options().keys() & recipe.learner.options().keys()
    learner = learner.with_values({key: recipe.learner.values()[key] for key in shared})
    return replace(recipe, learner=learner, weighting=learner.default_weighting)


def _scale(steps: int, recipe: Recipe) -> Recipe:
    """Weaker or stronger regularisation. An option left to "auto" tunes itself."""
    options, values = recipe.learner.options(), recipe.learner.values()
    name = next((name for name in ("C", "alpha") if name in options), "")
    if not name or not values[name] or not recipe.learner.applies(name):
        return recipe
    # Steps fall on 1, 3, 10 and so on, so that going up and down again meets the same recipe.
    value = float(f"{10 ** ((round(2 * math.log10(values[name])) + steps) / 2):.1g}")
    low, high = options[name].usual or (options[name].low, options[name].high)
    return recipe.with_settings({name: value}) if low <= value <= high else recipe


def _toggle(name: str, recipe: Recipe) -> Recipe:
    if recipe.template(name) is None:
        return _add((name,), recipe)
    return recipe.without(name) if len(recipe.templates) > 1 else recipe


def _add(names: tuple[str, ...], recipe: Recipe) -> Recipe:
    return recipe.with_templates([*recipe.template_names, *names])


def _flip(name: str, one: object, other: object, recipe: Recipe) -> Recipe:
    return recipe.with_settings({name: other if recipe.options.values()[name] == one else one})


def _weighting(name: str, recipe: Recipe) -> Recipe:
    return replace(recipe, weighting=name)
