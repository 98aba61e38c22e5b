"""Finding written answers that are copies of one another."""

import unicodedata
from collections.abc import Sequence
from itertools import combinations, pairwise

import regex

# A short answer is often the same by chance. Words of the question do not count towards these lengths.
FEWEST_WORDS, FEWEST_FOR_NEAR_COPY = 6, 10
# The share of their pairs of neighbouring words that two near copies have in common.
_ALIKE = 0.7
# Chinese and Japanese have no spaces. There, two characters count as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\W\p{Han}\p{Hiragana}\p{Katakana}]+")


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def copied_pairs(answers: Sequence[str], question: str) -> list[tuple[int, int]]:
    """The positions of the answers to one question that are the same, or nearly so, two at a time."""
    given, words = set(_words(question)), list(map(_words, answers))
    length = [sum(word not in given for word in each) for each in words]
    pairs = [set(pairwise(each)) for each in words]

    def copies(a: int, b: int) -> bool:
        if words[a] == words[b]:
            return True
        alike = 2 * len(pairs[a] & pairs[b]) >= _ALIKE * (len(pairs[a]) + len(pairs[b]))
        return alike and min(length[a], length[b]) >= FEWEST_FOR_NEAR_COPY

    long_enough = [at for at, count in enumerate(length) if count >= FEWEST_WORDS]
    return [pair for pair in combinations(long_enough, 2) if copies(*pair)]
