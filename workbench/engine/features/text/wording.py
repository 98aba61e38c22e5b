"""How a text becomes the words in features: cleaning, the tokeniser, case, stems and stop words."""

from dataclasses import dataclass, field

from workbench.engine.features.text.cleaning import Cleaning
from workbench.engine.features.text.english import STOP_WORDS
from workbench.engine.features.text.tokeniser import VERSION, normalise

STEMMER_LANGUAGES = (
    "english", "arabic", "danish", "dutch", "finnish", "french", "german", "greek", "hindi", "hungarian",
    "indonesian", "italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish",
    "turkish",
)  # fmt: skip


@dataclass(frozen=True)
class Wording:
    lower: bool = True
    # A language of the Snowball stemmer, or "" for none.
    stemmer: str = ""
    drop_stop_words: bool = False
    drop_punctuation: bool = False
    tokeniser: int = VERSION
    cleaning: Cleaning = field(default_factory=Cleaning)

    def plain(self, *, lower: bool = True) -> "Wording":
        """The same tokens, with none stemmed or dropped."""
        return Wording(lower, tokeniser=self.tokeniser, cleaning=self.cleaning)

    def apply(self, lines: str) -> str:
        """Respell tokens that are each ended by a line feed. One that is dropped leaves an empty line."""
        lines = normalise(lines, self.lower, self.tokeniser)
        if not (self.stemmer or self.drop_stop_words or self.drop_punctuation):
            return lines
        if self.drop_punctuation:
            import regex

            lines = regex.sub(r"(?m)^[\p{P}\p{Sm}\p{Sk}].*", "", lines)
        words = lines.split("\n")
        if self.drop_stop_words:
            words = ["" if word.lower() in STOP_WORDS else word for word in words]
        if self.stemmer:
            import Stemmer

            stem = Stemmer.Stemmer(self.stemmer, 0).stemWord
            # Whatever is not printable, such as half a surrogate pair, is beyond the stemmer.
            words = [(word.isprintable() and stem(word)) or word for word in words]
        return "\n".join(words)
