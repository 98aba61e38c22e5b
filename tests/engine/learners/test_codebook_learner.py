import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import workbench
from tests.described_texts import DESCRIPTIONS, NAMES, WORDS, own_word, text, truth
from workbench.engine.base.arrays import softmax, unit_rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.learners.codebook import labels
from workbench.engine.learners.codebook.descriptions import scores_of
from workbench.engine.learners.codebook.learner import UNLABELLED

pytestmark = pytest.mark.usefixtures("toy_encoder")
from_texts = workbench.Corpus.from_texts
NEW = [text(row) for row in range(900, 960)]


def accuracy(model, texts, answers):
    return np.mean(np.array(model.predict(texts)) == answers)


def unlabelled_read(model):
    return model.tasks[""].facts[UNLABELLED]


def test_with_nothing_else_it_is_the_cosine_with_each_name(toy_encoder):
    names = ["card_fee", "lateParcel", "pass word"]
    model = workbench.train(from_texts(["a text"]), codebook=dict.fromkeys(names, ""))
    texts = [
        f"{a} {b} {n}x"
        for n, (a, b) in enumerate([("care", "lately"), ("feed", "past"), ("part", "worst")] * 20)
    ]
    meanings = np.array([toy_encoder.vector(each) for each in ("card fee", "late parcel", "pass word")])
    cosines = np.array([toy_encoder.vector(each) for each in texts]) @ meanings.T
    assert (
        np.corrcoef(model.scores(texts).ravel(), (cosines - cosines.mean(axis=1)[:, None]).ravel())[0, 1]
        > 0.9999
    )


def test_unlabelled_texts_lead_from_a_description_to_the_rest_of_its_topic():
    def texts(rows):
        return [" ".join([*random.Random(row).sample(topics[row % 3], 4), own_word(row)]) for row in rows]

    topics = [[f"{letter}{n}{n}word" for n in range(6)] for letter in "abc"]
    codebook = {letter: f"{letter}00 {letter}11" for letter in "abc"}
    helped, alone = (
        workbench.train(from_texts(texts(range(450))), codebook=codebook, unlabelled=on)
        for on in (True, False)
    )
    new, answers = texts(range(900, 1200)), list("abc" * 100)
    assert (unlabelled_read(helped), unlabelled_read(alone)) == (450, 0)
    assert accuracy(helped, new, answers) > accuracy(alone, new, answers) + 0.01


def reviews(rows):
    """They cluster by their many words on a topic, and one word says what the writer thinks."""

    def review(row):
        topic = [f"{row // 2 % 12:02}{letter}" for letter in "abcdefgh"]
        return " ".join([("good", "awful")[row % 2], *random.Random(row).sample(topic, 5), own_word(row)])

    return list(map(review, rows))


@pytest.mark.parametrize("copies", [1, 12])
@pytest.mark.parametrize("labelled", [0, 30])
def test_clusters_that_cut_across_the_classes_do_no_harm(labelled, copies):
    given = [("+", "-")[row % 2] if row < labelled else None for row in range(360)]
    corpus = from_texts(reviews(range(360)) * copies, given + [None] * 360 * (copies - 1))
    helped, alone = (
        workbench.train(corpus, codebook={"+": "good", "-": "awful"}, unlabelled=on) for on in (True, False)
    )
    new, answers = reviews(range(900, 1200)), ["+", "-"] * 150
    assert accuracy(helped, new, answers) >= accuracy(alone, new, answers) - 0.02


def test_labels_overrule_clusters_that_the_descriptions_point_to():
    """The descriptions name two topics, which satisfies the guard. But the labels follow one other word."""

    def texts(rows):
        about = (" ".join(random.Random(row).sample(WORDS[NAMES[row // 2 % 2]], 3)) for row in rows)
        return [
            f"{next(about)} {('good', 'awful')[row % 2]} {own_word(row)} {own_word(7 * row)}" for row in rows
        ]

    codebook = {"+": DESCRIPTIONS["fees"], "-": DESCRIPTIONS["parcels"]}
    assert unlabelled_read(workbench.train(from_texts(texts(range(400))), codebook=codebook)) > 0
    model = workbench.train(from_texts(texts(range(400)), ["+", "-"] * 40 + [None] * 320), codebook=codebook)
    assert accuracy(model, texts(range(900, 1000)), ["+", "-"] * 50) > 0.95


def test_one_wrong_label_does_not_undo_the_descriptions():
    model = workbench.train(
        from_texts(map(text, range(240)), ["login"] + [None] * 239), codebook=DESCRIPTIONS
    )
    assert accuracy(model, NEW, NAMES * 20) > 0.9


def test_its_maxent_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(labels, "_ITERATIONS", 300)
    chance = np.random.default_rng(0)
    X, y = unit_rows(chance.normal(size=(60, 5)) + 0.5), chance.integers(3, size=60)
    table = labels.corrected(
        np.zeros((6, 3), np.float32), labels.Labelled(X, np.eye(3, dtype=np.float32)[y]), Progress()
    )
    wide = np.column_stack([X, np.full(60, labels._BIAS)])
    theirs = (
        LogisticRegression(C=labels._COST, fit_intercept=False, tol=1e-8).fit(wide, y).predict_proba(wide)
    )
    assert softmax(scores_of(X, table)) == pytest.approx(theirs, abs=2e-3)


@pytest.mark.parametrize("labelled", [0, 30])
def test_it_is_an_ordinary_model(tmp_path, labelled):
    corpus = from_texts(map(text, range(120)), [truth(row) if row < labelled else None for row in range(120)])
    (model := workbench.train(corpus, codebook=DESCRIPTIONS)).save(path := tmp_path / "m.wbmodel")
    loaded = workbench.load_model(path)
    assert np.array_equal(loaded.scores(NEW), model.scores(NEW)) and loaded.predict(NEW) == NAMES * 20
    assert (
        loaded.codebook["fees"].description == DESCRIPTIONS["fees"]
        and "a codebook of 3" in loaded.learnt_from
    )
    why = loaded.explain(NEW[0])
    assert why["bias"] + sum(why["contributions"].values()) == pytest.approx(
        loaded.scores(NEW[:1]).max(), abs=1e-4
    )
    applied = workbench.apply(loaded, [*NEW, ""])
    assert applied["labels"] == [*NAMES * 20, None]
    assert bool(applied["accepted"] and applied["accepted"]["right"]) == bool(labelled)


def test_without_an_encoder_it_matches_the_words_of_the_descriptions():
    model = workbench.train(from_texts(["a text"]), templates=["words", "char-ngrams"], codebook=DESCRIPTIONS)
    assert model.predict(NEW) == NAMES * 20


@pytest.mark.parametrize("labelled", [1, 90])
def test_several_labels_a_text(labelled):
    def both(row):
        return sorted({truth(row), truth(row + 1)}) if row % 4 == 0 else [truth(row)]

    def texts(rows):
        return [f"{text(row)} {text(row + 1)}" if row % 4 == 0 else text(row) for row in rows]

    corpus = from_texts(texts(range(240)), [both(row) if row < labelled else None for row in range(240)])
    pairs = list(
        zip(
            workbench.train(corpus, codebook=DESCRIPTIONS).predict(texts(range(900, 960))),
            map(both, range(900, 960)),
            strict=True,
        )
    )
    assert all(given and set(given) <= set(right) for given, right in pairs)
    assert np.mean([given == right for given, right in pairs]) >= (0.95 if labelled > 1 else 0.75)


def test_ordered_classes():
    model = workbench.train(from_texts(map(text, range(60))), codebook=DESCRIPTIONS, order=NAMES)
    assert model.predict(NEW) == NAMES * 20


def test_each_target_word_gets_its_own_senses_from_their_glosses():
    words = ["bank", "line"] * 45
    corpus = from_texts([f"the [[{word}]] {text(row)}" for row, word in enumerate(words)])
    senses = [Definition(f"bank%{name}", gloss) for name, gloss in DESCRIPTIONS.items()]
    senses += [Definition(str(at), gloss, word="line") for at, gloss in enumerate(DESCRIPTIONS.values())]
    model = workbench.train(
        replace(corpus, tasks=[f"{word}.n" for word in words]), codebook=Codebook(tuple(senses))
    )
    assert model.predict([f"two banks {NEW[0]}", f"a line {NEW[0]}", f"a line {NEW[2]}"]) == [
        "bank%fees",
        "0",
        "2",
    ]


def test_what_cannot_learn_from_a_codebook_says_so():
    with pytest.raises(WorkbenchError, match="Write a codebook first"):
        workbench.train(workbench.read("sample:spam"), "codebook")
    with pytest.raises(WorkbenchError, match="A codebook is for texts and word senses"):
        workbench.train(workbench.read("sample:names"), codebook=DESCRIPTIONS)
    with pytest.raises(WorkbenchError, match="svm needs labels"), pytest.warns(match="from the labels alone"):
        workbench.train(from_texts(NEW), "svm", codebook=DESCRIPTIONS)
