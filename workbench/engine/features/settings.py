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
    help = "How words are spelt, and which features are kept. All is decided on the training documents alone."

    case: str = option("lower", 'Whether "Free" and "free" are one word or two.', choices=("lower", "keep"))
    stop_words: bool = option(
        False, 'Leave common English words such as "the" out of words and context.', label="Drop stop words"
    )
    stemming: bool = option(False, 'Cut words to their stems, so that "served" and "serving" are one.')
    language: str = option("english", "The language to stem.", choices=STEMMER_LANGUAGES)
    min_count: int = option(
        1,
        "Keep only features found in at least this many training documents.",
        label="Minimum count",
        low=1,
        high=1_000_000,
        usual=(1, 20),
    )
    select: int = option(
        0,
        "Keep only this many features, the best by chi-square; 0 keeps them all.",
        label="Keep the best",
        low=0,
        high=100_000_000,
        usual=(0, 5000),
    )
    banned: tuple[str, ...] = option(
        (),
        "One a line: a feature such as word:subject, or a word, for every feature that holds it.",
        label="Left out",
        advanced=True,
    )
    ban_words: bool = option(
        True,
        "A bare word in the list leaves out every feature that holds it.",
        label="Leave out whole words",
        advanced=True,
    )
    tokeniser: int = option(
        VERSION,
        "1 keeps l'eau as one word, and ligatures as they are written.",
        low=1,
        high=VERSION,
        advanced=True,
    )
    clean: str = option("", f"What to hide from the features, of {', '.join(RULES)}.", has_own_page=True)
    clean_patterns: tuple[str, ...] = option(
        (),
        r"Regular expressions to hide, one a line, such as ^Ticket #\d+",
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
