"""Everything in a recipe that decides the features."""

from dataclasses import dataclass, field

from workbench.engine.base.options import Configurable, option
from workbench.engine.features.templates.base import Template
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
        (), "Features to leave out, one name a line, such as word:subject.", label="Left out", advanced=True
    )

    def applies(self, name: str) -> bool:
        return name != "language" or self.stemming

    @property
    def wording(self) -> Wording:
        return Wording(self.case == "lower", self.language if self.stemming else "", self.stop_words)


@dataclass(frozen=True)
class FeatureSettings:
    templates: tuple[Template, ...]
    weighting: str = "tfidf"
    options: FeatureOptions = field(default_factory=FeatureOptions)
