import random
import threading

import numpy as np
import pytest

import workbench
from workbench.engine.base.parallel import map_ahead, meanwhile


def test_a_model_and_its_scores_do_not_depend_on_the_number_of_threads(monkeypatch):
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdeéFG", k=draw.randrange(1, 12))) for _ in range(60_000)]
    texts = [" ".join(draw.choices(words, k=draw.randrange(300))) for _ in range(1200)]
    labels, found = draw.choices("ABCDE", k=len(texts)), []
    for threads in "12":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        corpus = workbench.Corpus.from_texts(texts, labels)
        model = workbench.train(corpus, "svm", ["words", "bigrams", "char-ngrams"], epochs=20, C=0.1)
        space = model.tasks[""].space
        found.append((space.names(range(space.size)), model.scores(texts)))
    assert found[0][0] == found[1][0]
    assert np.array_equal(found[0][1], found[1][1])


def test_work_ahead_keeps_its_order_and_its_errors(monkeypatch):
    monkeypatch.setenv("WORKBENCH_THREADS", "2")
    assert list(map_ahead(str, range(500))) == list(map(str, range(500)))
    with pytest.raises(ZeroDivisionError):
        list(map_ahead(lambda number: 1 / (number - 7), range(20)))


def test_a_busy_helper_delays_nobody(monkeypatch):
    monkeypatch.setenv("WORKBENCH_THREADS", "2")
    begun, released = threading.Event(), threading.Event()
    with meanwhile(lambda: (begun.set(), released.wait(60))[1]) as was_released:
        assert begun.wait(60)
        assert sum(map_ahead(abs, range(10))) == 45
        released.set()
        assert was_released()
