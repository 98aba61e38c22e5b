from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from workbench import Corpus, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import add_documents, relabel, rename_classes
from workbench.engine.corpus.splitting.duplicates import text_groups
from workbench.engine.corpus.splitting.splits import Protocol, make_split


def numbered(size, shares=(6, 3, 1), **fields):
    labels = [name for name, share in zip("abc", shares, strict=False) for _ in range(share)]
    return Corpus.from_texts(
        [f"text {n}" for n in range(size)], [labels[n % len(labels)] for n in range(size)], fields=fields
    )


def split(corpus, seed=0, **protocol):
    return make_split(corpus, Protocol(**protocol), seed, Progress())


def sides(made):
    return [set(rows.tolist()) for rows in (*(made.folds or (made.train, made.dev)), made.test)]


def test_hold_out_divides_every_class_by_the_shares():
    corpus = numbered(2000)
    made = split(corpus)
    assert sorted(np.concatenate([made.train, made.dev, made.test])) == list(range(2000))
    for rows, share in ((made.train, 0.7), (made.dev, 0.15), (made.test, 0.15)):
        counts = Counter(corpus.labels[row][0] for row in rows)
        assert all(abs(counts[name] - share * size) <= 1.5 for name, size in corpus.class_counts.items())


def test_a_small_corpus_is_cross_validated_round_a_sealed_part():
    made = split(numbered(400))
    assert [len(fold) for fold in made.folds] == [68] * 5
    assert len(made.test) == 60
    assert not set(made.visible(400)) & set(made.test)
    assert all(not set(train) & {*held, *made.test} for train, held in made.pairs)


def test_the_seed_moves_dev_but_never_the_test_part():
    corpus = numbered(2000)
    assert sides(split(corpus, 1)) == sides(split(corpus, 1))
    assert sides(split(corpus, 1))[1] != sides(split(corpus, 2))[1]
    assert (
        sides(split(corpus, 1))[2]
        == sides(split(corpus, 2))[2]
        == sides(split(corpus, protocol="k-fold"))[-1]
    )


@pytest.mark.parametrize("method", ["hold-out", "k-fold", "k-fold-all"])
@pytest.mark.parametrize("seed", range(4))
def test_copies_and_groups_stay_on_one_side(method, seed):
    random = np.random.default_rng(seed)
    text_of, author_of = random.integers(0, 900, 600), random.integers(0, 900, 600)
    spellings = ("Café number {}", "cafe\u0301  NUMBER {} ")
    texts = [spellings[row % 2].format(number) for row, number in enumerate(text_of)]
    corpus = Corpus.from_texts(texts, random.choice(["x", "y"], 600), fields={"author": author_of})
    made = sides(split(corpus, seed, protocol=method, group="author"))
    assert sum(map(len, made)) == 600
    for shared in (text_of, author_of):
        seen = [{shared[row] for row in side} for side in made]
        assert sum(map(len, seen)) == len(set(shared))


def test_texts_that_differ_only_after_a_long_opening_are_not_copies():
    opening = "the same words " * 20
    corpus = Corpus.from_texts([opening + "a", opening + "b", opening + "A", "", ""])
    assert text_groups(corpus, Progress()).tolist() == [0, 1, 0, 3, 4]


@pytest.mark.parametrize("size", [300, 1500])
def test_edits_reshuffle_nothing(size):
    corpus = numbered(size)
    before = sides(split(corpus))
    edited = rename_classes(relabel(corpus, range(0, size, 7), "c"), dict.fromkeys("ab", "ab"))
    assert sides(split(edited)) == before
    grown = add_documents(edited, Corpus.from_texts([f"new {n}" for n in range(50)], ["c"] * 50))
    assert split(grown).sealed.max() < size
    assert [side & set(range(size)) for side in sides(split(grown))] == before


def test_the_only_example_of_a_class_is_learnt_from():
    corpus = relabel(numbered(1200), [5], "lone")
    corpus = replace(corpus, strata=None)
    assert all(5 in split(corpus, seed).train for seed in range(20))


def test_own_parts_are_kept_and_their_overlap_is_only_warned_of():
    corpus = numbered(100)
    texts = [*corpus.texts[:99], corpus.texts[0]]
    made = split(replace(corpus, texts=texts, parts=["train"] * 60 + ["dev"] * 20 + ["test"] * 20))
    assert sides(made) == [set(range(60)), set(range(60, 80)), set(range(80, 100))]
    assert made.warnings[0].startswith("1 of the documents that are used for scoring")


def test_a_homework_example_is_all_learnt_from():
    made = split(numbered(5, (3, 2)))
    assert (len(made.train), made.pairs) == (5, [])


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ({"shares": "70,20,20"}, "add up to 100"),
        ({"group": "who"}, 'no field "who"'),
        ({"protocol": "k-fold", "folds": 50}, "fewer parts"),
    ],
)
def test_impossible_protocols_are_refused(protocol, words):
    with pytest.raises(WorkbenchError, match=words):
        split(numbered(30), **protocol)


@pytest.mark.parametrize(("word", "warned"), [("bank", True), ("plant", False)])
def test_a_passage_flatters_the_score_only_if_the_same_word_learnt_from_it(word, warned):
    texts = [f"the bank by plant {n}" for n in (0, 1, 2, 3, 0)]
    corpus = replace(
        Corpus.from_texts(texts, "ababa"),
        tasks=["bank", "bank", "plant", "plant", word],
        parts=["train"] * 4 + ["dev"],
    )
    assert bool(make_split(corpus, Protocol(), 0, Progress()).warnings) == warned
