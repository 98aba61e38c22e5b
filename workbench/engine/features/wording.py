"""How tokens are spelt in features: case, stems and stop words."""

from dataclasses import dataclass

from workbench.engine.features.tokeniser import normalise

STEMMER_LANGUAGES = (
    "english", "arabic", "danish", "dutch", "finnish", "french", "german", "greek", "hindi", "hungarian",
    "indonesian", "italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "turkish",
)  # fmt: skip

# English function words. Negations are not among them, since they often decide a label.
STOP_WORDS = frozenset(
    ["a", "about", "above", "after", "again", "against", "all", "also", "am", "among", "an", "and", "another", "any", "are", "as", "at", "be", "because", "been", "before", "being", "below", "between", "both", "but", "by", "can", "could", "did", "do", "does", "doing", "down", "during", "each", "either", "few", "for", "from", "had", "has", "have", "having", "he", "he's", "her", "here", "hers", "herself", "him", "himself", "his", "how", "i", "i'd", "i'll", "i'm", "i've", "if", "in", "into", "is", "it", "it's", "its", "itself", "just", "may", "me", "might", "mine", "more", "most", "must", "my", "myself", "of", "off", "on", "once", "only", "onto", "or", "other", "our", "ours", "ourselves", "out", "over", "own", "same", "shall", "she", "she's", "should", "since", "so", "some", "such", "than", "that", "that's", "the", "their", "theirs", "them", "themselves", "then", "there", "there's", "these", "they", "they're", "this", "those", "though", "through", "to", "too", "under", "until", "up", "upon", "us", "very", "was", "we", "we're", "we've", "were", "what", "when", "where", "whether", "which", "while", "who", "whom", "whose", "why", "will", "with", "would", "you", "you're", "you've", "your", "yours", "yourself", "yourselves"]
)


@dataclass(frozen=True)
class Wording:
    lower: bool = True
    # A language of the Snowball stemmer, or "" for none.
    stemmer: str = ""
    drop_stop_words: bool = False
    drop_punctuation: bool = False

    def apply(self, lines: str) -> str:
        """Respell tokens that are each ended by a line feed. One that is dropped leaves an empty line."""
        lines = normalise(lines, self.lower)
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
