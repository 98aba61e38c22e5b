import random
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench import Corpus
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.health import health
from workbench.engine.corpus.splitting.near_copies import near_copies
from workbench.engine.corpus.splitting.splits import Protocol, make_split
from workbench.engine.model.recipe import Recipe


def words(draw, count, letters="abcdefghijklmnopqrstuvwxyz"):
    return ["".join(draw.choices(letters, k=5)) for _ in range(count)]


def groups(texts):
    return near_copies(Corpus.from_texts(texts), Progress()).groups


def families(change, size=150):
    draw, texts, labels = random.Random(0), [], []
    for _ in range(size):
        base = words(draw, 24)
        texts += [" ".join(change(base, draw)) for _ in range(4)]
        labels += [draw.choice("ab")] * 4
    return Corpus.from_texts(texts, labels)


def one_number(base, draw):
    return [*base[:9], str(draw.randrange(10**6)), *base[9:]]


def one_word(base, draw):
    return [*base[:9], *words(draw, 1), *base[10:]]


@pytest.mark.parametrize("change", [one_number, one_word])
def test_random_labels_on_near_copies_score_chance(change):
    corpus = families(change)
    assert workbench.evaluate(corpus, cv=5).accuracy < 0.62
    assert workbench.evaluate(corpus, cv=5, near_copies=False).accuracy > 0.95


def test_unrelated_texts_and_short_ones_that_differ_in_a_word_stay_apart():
    draw = random.Random(1)
    texts = [" ".join(words(draw, draw.randrange(1, 60))) for _ in range(3000)]
    texts += ["my card is lost", "my card is late", "route 66", "route 5"]
    assert groups(texts).tolist() == list(range(len(texts)))


@pytest.mark.parametrize("letters", ["абвгдежзиклмнопрст", "的一是不了人我在有他这中大来上国个到说们"])
def test_other_scripts_are_grouped_too(letters):
    draw = random.Random(2)
    one, other = words(draw, 30, letters), words(draw, 30, letters)
    texts = [" ".join(each) for each in (one, other, [*one[:-1], other[0]])]
    assert groups(texts).tolist() == [0, 1, 0]


def test_a_chain_of_similar_texts_does_not_swallow_the_corpus():
    stream = words(random.Random(3), 2030)
    found = groups([" ".join(stream[at : at + 30]) for at in range(2000)])
    assert 5 < np.bincount(found).max() <= 100


def test_a_group_that_holds_most_of_a_class_is_split_with_a_warning():
    draw = random.Random(4)
    base = words(draw, 20)
    texts = [" ".join(one_number(base, draw)) for _ in range(60)]
    texts += [" ".join(words(draw, 20)) for _ in range(140)]
    corpus = Corpus.from_texts(texts, ["notice"] * 60 + ["mail"] * 140)
    split = make_split(corpus, Protocol(protocol="hold-out"), 0, Progress())
    assert [int((rows < 60).sum()) for rows in (split.train, split.dev, split.test)] == [42, 9, 9]
    assert 'Most of "notice" is one group of near copies' in split.warnings[0]


def test_health_lists_the_groups():
    found = {each.kind: each for each in health(families(one_number, 5)).findings}
    assert found["near-copies"].groups == tuple(tuple(range(at, at + 4)) for at in range(0, 20, 4))


def test_a_recipe_saved_without_the_option_keeps_its_split():
    saved = Recipe.default(families(one_number)).to_json()
    assert Recipe.from_json(saved).protocol == Protocol()
    del saved["protocol"]["near-copies"]
    assert Recipe.from_json(saved).protocol == replace(Protocol(), near_copies=False)
