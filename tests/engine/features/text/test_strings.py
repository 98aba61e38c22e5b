import random

import numpy as np

from workbench.engine.features.text import strings
from workbench.engine.features.text.strings import Strings, Vocabulary, join


def random_words(seed, count):
    draw = random.Random(seed)
    return [
        "".join(draw.choices("ab\0é😀\ud800", k=draw.choice([0, 1, 2, 3, 7, 8, 9, 17]))) for _ in range(count)
    ]


def test_a_vocabulary_numbers_strings_as_a_dictionary_does():
    vocabulary, truth = Vocabulary(), {}
    for seed in range(4):
        words = [*random_words(seed, 5000), "long" * 2000 * seed]
        expected = [truth.setdefault(word, len(truth)) if word else -1 for word in words]
        assert vocabulary.add(Strings.of(words)).tolist() == expected
    assert vocabulary.strings.tolist() == list(truth)
    others = random_words(9, 5000)
    assert vocabulary.find(Strings.of(others)).tolist() == [truth.get(word, -1) for word in others]
    assert len(vocabulary) == len(truth)


def test_strings_with_the_same_hash_stay_apart():
    def mix(key):
        key = (key ^ key >> 32) * 0x9E3779B97F4A7C15 % 2**64
        return key ^ key >> 29

    def state(first):
        return mix(mix(16 << 56 ^ first))

    # The second eight bytes cancel the difference that the first eight make.
    halves = np.array([1, 5, 2, 5 ^ state(1) ^ state(2), 0, 0], dtype="<u8")
    both = Strings(halves.view(np.uint8), np.array([0, 16]), np.array([16, 32]))
    vocabulary = Vocabulary()
    assert vocabulary.add(both).tolist() == [0, 1]
    assert len(set(vocabulary._keys.tolist()) - {0}) == 1
    assert vocabulary.find(both).tolist() == [0, 1]


def test_a_vocabulary_too_large_for_the_processors_cache():
    words = Strings.of([f"feature {number}" for number in range(strings._OUTGROWS_CACHE + 5000)])
    vocabulary = Vocabulary()
    assert np.array_equal(vocabulary.add(words), np.arange(len(words)))
    assert np.array_equal(vocabulary.find(words), np.arange(len(words)))


def test_joining_matches_python():
    first, second = random_words(1, 300), random_words(2, 300)
    joined = join([Strings.of(first), " → ", Strings.of(second)])
    assert joined.tolist() == [f"{one} → {other}" for one, other in zip(first, second, strict=True)]
