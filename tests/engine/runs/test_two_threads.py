"""Work that is cut in two gives what one thread gives."""

import numpy as np
import pytest

import workbench
from workbench.engine.base import chunks
from workbench.engine.base.chunks import GrowableArray
from workbench.engine.base.progress import Progress
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.templates.context import Context
from workbench.engine.features.templates.words import Words
from workbench.engine.features.text.wording import Wording
from workbench.engine.learners.solvers import dual
from workbench.engine.model import model as model_module


def texts_of(count, words, classes=20):
    random = np.random.default_rng(0)
    numbers = random.zipf(1.3, (count, words)) % 5000 + np.arange(count)[:, None] % classes
    return [" ".join(f"W{n}" if n % 7 else f"w{n}é" for n in row) for row in numbers.tolist()]


def on_one_and_two(monkeypatch, work):
    results = []
    for threads in "12":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        results.append(work())
    return results


@pytest.mark.parametrize("targets", [False, True])
def test_tokens_and_counts(targets, monkeypatch):
    texts = [f"[[bank]] {text}" if targets else text for text in texts_of(3000, 200)]
    corpus = workbench.Corpus.from_texts(texts)

    def read():
        source = FeatureCache(corpus).source(Wording(), Progress())
        tokens, (block,) = source.tokens, (Context() if targets else Words()).blocks(source)
        arrays = (tokens.ids, tokens.starts, tokens.ends, tokens.target_starts, block.bounds, block.ids)
        return len(source.halves("")), tokens.types.tolist(), *arrays, block.values

    one, two = on_one_and_two(monkeypatch, read)
    assert (one[0], two[0]) == (1, 2)
    np.testing.assert_equal(one[1:], two[1:])


@pytest.mark.parametrize(("classes", "several"), [(16, False), (20, False), (37, False), (20, True)])
def test_an_svm_whose_classes_are_swept_in_halves(classes, several, monkeypatch):
    monkeypatch.setattr(dual, "_WORTH_A_THREAD", 0)
    spans, cut = dual._spans, []
    monkeypatch.setattr(dual, "_spans", lambda objective: cut.append(spans(objective)) or cut[-1])
    texts = texts_of(400, 30, classes)
    labels = [f"c{row % classes}" for row in range(400)]
    labels = [[label, f"c{row % 3}"] for row, label in enumerate(labels)] if several else labels
    corpus = workbench.Corpus.from_texts(texts, labels)
    one, two = on_one_and_two(monkeypatch, lambda: workbench.train(corpus, "svm", ["words"]).scores(texts))
    assert {len(each) for each in cut} == {1, 2}
    np.testing.assert_array_equal(one, two)


def test_texts_labelled_in_batches(monkeypatch):
    corpus = workbench.read("sample:topics")
    model, texts = workbench.train(corpus), [*corpus.texts, ""]
    assert all(each.only_counts for each in model.recipe.templates)
    monkeypatch.setattr(model_module, "_BATCH_CHARACTERS", 3000)
    assert model.predict(texts) == model.apply(texts, Progress()).to_list()
    assert model.predict([]) == []


@pytest.mark.parametrize("new_values", [None, np.arange(10, dtype=np.int32)[::-1]])
def test_one_growable_array_takes_over_another(new_values, monkeypatch):
    monkeypatch.setattr(chunks, "_MOVED_AT_ONCE", 3)
    first, second = GrowableArray(np.int32), GrowableArray(np.int32, 50)
    first.extend([7, 7])
    second.extend(range(10))
    first.take_over(second, new_values)
    assert first.finish().tolist() == [7, 7, *(range(10) if new_values is None else range(9, -1, -1))]
