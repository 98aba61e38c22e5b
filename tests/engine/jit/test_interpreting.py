"""Small kernels as plain Python. numba is loaded in this process, so the interpreter gets one of its own."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

import workbench
from workbench.engine.features.text import strings
from workbench.engine.features.text.strings import SavedVocabulary, Strings

SCORING = """
import json, sys
import workbench
from workbench.engine.jit.kernels import interpreting_small_work

for path, texts in json.load(sys.stdin):
    model = workbench.load_model(path)
    for text in texts:
        with interpreting_small_work():
            print(json.dumps([model.scores([text]).tolist(), "numba" in sys.modules]))
"""
PIECES = ["free", "prize", "call", "now", "l'eau", "qu'il", "don't", "snake_case", "11,166", "3.5", "!!!"]
PIECES += ["...", "£100", "café", "ﬁne", "中文", "👍🏽", "👨‍👩‍👧", "🇫🇷", "FREE", "'", "_", "\t"]
PIECES += ["internationalisation", "internationalization"]


def scored_elsewhere(jobs):
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", SCORING],
        input=json.dumps(jobs),
        capture_output=True,
        text=True,
        check=True,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def texts_of(count, seed):
    draw = random.Random(seed)
    return [
        draw.choice(["", " "]).join(draw.choices(PIECES[: draw.choice([4, 9, 99])], k=draw.randint(1, 16)))
        for _ in range(count)
    ]


def test_one_text_gets_the_compiled_scores_without_numba(tmp_path):
    corpus = workbench.Corpus.from_texts(texts_of(90, 0), list("abc") * 30)
    jobs, wanted = [], []
    for weighting in ("tfidf", "binary", "count", "tfidf-textbook"):
        model = workbench.train(corpus, "svm", ["words", "bigrams", "char-ngrams"], weighting=weighting)
        model.save(path := tmp_path / f"{weighting}.wbmodel")
        jobs.append((str(path), texts := texts_of(12, weighting)))
        wanted += [model.scores([text]) for text in texts]
    found = scored_elsewhere(jobs)
    assert not any(loaded for _, loaded in found)
    np.testing.assert_allclose([scores for scores, _ in found], wanted, rtol=0, atol=1e-12)


def test_longer_work_changes_to_compiled_kernels_half_way(tmp_path):
    model = workbench.train(workbench.read("sample:spam"))
    model.save(path := tmp_path / "spam.wbmodel")
    text = " ".join(f"free prize {number}" for number in range(150))
    ((scores, loaded),) = scored_elsewhere([(str(path), [text])])
    assert loaded
    np.testing.assert_allclose(scores, model.scores([text]), rtol=0, atol=1e-12)


def saved(names):
    stored = Strings.of(names)
    return SavedVocabulary(stored.data, np.append(0, stored.ends))


@pytest.mark.parametrize("interpreting", [True, False])
def test_a_saved_vocabulary_tells_apart_names_that_differ_only_in_the_middle(interpreting, monkeypatch):
    monkeypatch.setattr(strings, "is_interpreting", lambda: interpreting)
    names = ["a", "a\0", "é", "abcdefgh", *(f"the same start {letter} and the same end" for letter in "xy")]
    asked = [*reversed(names), "", "b", "the same start z and the same end"]
    assert saved(names).find(Strings.of(asked)).tolist() == [5, 4, 3, 2, 1, 0, -1, -1, -1]


@pytest.mark.parametrize("name", ["a", "a name that is longer than sixteen bytes"])
def test_a_saved_vocabulary_refuses_a_repeated_name(name):
    with pytest.raises(ValueError, match="repeated"):
        saved([name, "other", name])


def test_predict_on_one_text_loads_nothing_that_it_does_not_need(tmp_path):
    workbench.train(workbench.read("sample:spam")).save(model := tmp_path / "spam.wbmodel")
    (text := tmp_path / "one.txt").write_text("claim your free prize now\n")
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "predict", model, text]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.split("\t")[1] == "spam"
    assert "numpy" in imported
    assert not imported & {"numba", "scipy.sparse", "PySide6", "workbench.engine.runs.experiment"}
