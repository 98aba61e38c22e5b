import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.engine.base import parallel
from workbench.engine.base.progress import Progress
from workbench.engine.runs.experiment import Experiment


class Texts(list):
    """Unlike a plain list, it can be referred to weakly."""


def with_copies():
    spam = workbench.read("sample:spam")
    twice = spam.take([*range(len(spam))] * 2)
    return replace(twice, texts=Texts(twice.texts))


@pytest.mark.parametrize("learner", ["svm", "maxent"])
def test_a_model_lets_its_corpus_go_once_it_is_calibrated(learner, tmp_path):
    corpus = with_copies()
    model = workbench.train(corpus, learner, ["words"])
    dropped = [weakref.ref(corpus), weakref.ref(corpus.texts)]
    del corpus
    model.predict_proba(["call now"]) if learner == "svm" else model.save(tmp_path / "model.wbmodel")
    # Work that was withdrawn stays in the helper thread's queue until that thread next runs.
    parallel._helper().submit(int).result()
    gc.collect()
    assert [reference() for reference in dropped] == [None, None]
    corpus = with_copies()
    attached = Experiment(corpus).fit(model.recipe, corpus.labelled, Progress())
    np.testing.assert_array_equal(model.predict_proba(["call now"]), attached.predict_proba(["call now"]))


def test_a_model_of_senses_lets_its_corpus_go():
    corpus = workbench.Corpus.from_texts(
        ["a [[bank]] loan", "the river [[bank]]"] * 3, ["money", "shore"] * 3
    )
    model, dropped = workbench.train(corpus), weakref.ref(corpus)
    del corpus
    model.predict_proba(["a bank loan"])
    parallel._helper().submit(int).result()
    gc.collect()
    assert dropped() is None
    assert model.predict(["a bank loan"]) == ["money"]
