"""What a word or a phrase is about, so that a list of evidence need not repeat itself."""

from workbench.engine.features.text.english import word_set

_FILLERS = word_set("a an the of and or to is are was were be been it its this that 's s * _ <start> <end>")
# Beside a verb these are evidence: "serve on" and "serve in" differ.
_PREPOSITIONS = word_set("in on at for with by from as")


def subject_of(phrase: str, *, placed: bool = False) -> str:
    """The stems of its telling words. `placed` is for words at a known distance from a target."""
    import Stemmer

    telling = [
        word
        for word in phrase.lower().split()
        if word not in _FILLERS and (placed or word not in _PREPOSITIONS) and word.isprintable()
        if any(letter.isalnum() or ord(letter) > 0x2600 or letter in "$£€¥" for letter in word)
    ]
    return " ".join(Stemmer.Stemmer("english", 0).stemWords(telling))


def spelt_words(feature: str) -> str:
    """Its words, without the marks for the target and for any word."""
    return " ".join(word for word in feature.lower().split() if word not in ("_", "*")) or feature
