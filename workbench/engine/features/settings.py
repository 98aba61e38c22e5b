"""Everything in a recipe that decides the features."""

from dataclasses import dataclass, field

from workbench.engine.base.options import Configurable, option
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.cleaning import RULES, Cleaning, rule_names
from workbench.engine.features.text.expressions import compiled
from workbench.engine.features.text.tokeniser import VERSION
from workbench.engine.features.text.wording import STEMMER_LANGUAGES, Wording


@dataclass(frozen=True)
class FeatureOptions(Configurable):
    name = "features"
    help = "How words are spelt, and which features are kept. Only the training documents decide this."

    case: str = option(
        "lower",
        'With lower, "Free" and "free" count as the same word. With keep, they are two different words.',
        choices=("lower", "keep"),
    )
    stop_words: bool = option(
        False,
        'Ignore very common English words, such as "the" and "of", in the templates of single words. This '
        "gives fewer features, but those words are sometimes useful.",
        label="Drop stop words",
    )
    stemming: bool = option(
        False,
        'Cut the ending off each word, so that "served" and "serving" count as the same word. This can '
        "help when you have few texts.",
    )
    language: str = option(
        "english",
        "The language of your texts. Stemming uses its rules for word endings.",
        choices=STEMMER_LANGUAGES,
    )
    min_count: int = option(
        1,
        "Keep a feature only if at least this many training documents have it. Raise it to drop rare "
        "features, which makes the model smaller.",
        label="Minimum count",
        low=1,
        high=1_000_000,
        usual=(1, 20),
    )
    select: int = option(
        0,
        "Keep only this many features: those most strongly linked to the classes (by the chi-square "
        "test). A lower number gives a smaller model. 0 keeps them all.",
        label="Keep the best",
        low=0,
        high=100_000_000,
        usual=(0, 5000),
    )
    banned: tuple[str, ...] = option(
        (),
        "Features that the model must not use, one on each line. Write a feature, such as word:subject, "
        "or just a word, to leave out every feature that contains it.",
        label="Left out",
        advanced=True,
    )
    ban_words: bool = option(
        True,
        "If this is on, a plain word in the list of features to leave out also removes every feature that "
        "contains the word, such as word pairs.",
        label="Leave out whole words",
        advanced=True,
    )
    tokeniser: int = option(
        VERSION,
        "Which version of the rules splits a text into words. Version 2 splits l'eau in two, and reads "
        "joined letters (ligatures) as separate letters. Version 1 does neither, and is there for older "
        "models.",
        low=1,
        high=VERSION,
        advanced=True,
    )
    clean: str = option(
        "",
        f"The parts of each text to hide before features are found. Choose any of {', '.join(RULES)}.",
        has_own_page=True,
    )
    clean_patterns: tuple[str, ...] = option(
        (),
        "Other text to hide, one pattern (regular expression) on each line. "
        "The code “\\d+” means any number, so “Ticket \\d+” hides “Ticket 52”.",
        label="Your patterns",
        has_own_page=True,
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "clean", ",".join(rule_names(self.clean)))
        super().__post_init__()
        for pattern in self.clean_patterns:
            compiled(pattern)

    def applies(self, name: str) -> bool:
        return {"language": self.stemming, "ban-words": bool(self.banned)}.get(name, True)

    @property
    def cleaning(self) -> Cleaning:
        return Cleaning(rule_names(self.clean), self.clean_patterns)

    @property
    def wording(self) -> Wording:
        stemmer = self.language if self.stemming else ""
        return Wording(
            self.case == "lower", stemmer, self.stop_words, tokeniser=self.tokeniser, cleaning=self.cleaning
        )


@dataclass(frozen=True)
class FeatureSettings:
    templates: tuple[Template, ...]
    weighting: str = "tfidf"
    options: FeatureOptions = field(default_factory=FeatureOptions)
    # Pretrained vectors are scaled to length 1, for cosines, in place of being standardised.
    unit_vectors: bool = False
