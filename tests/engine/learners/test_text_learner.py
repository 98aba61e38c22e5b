"""The manual's learner of raw text goes through the whole product with no other edit."""

import zlib

import numpy as np
import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.two_runs import compare
from workbench.engine.labelling.simulation import simulate
from workbench.plots.canvas.choices import Choices
from workbench.plots.registry import PLOTS

P = Progress()


def test_it_is_given_the_texts_themselves(text_learner):
    model = workbench.train(workbench.Corpus.from_texts(["Aa, bb!", "cc dd"] * 2, list("xyxy")), text_learner)

    def size(known):
        packer = zlib.compressobj(9, zdict=known)
        return len(packer.compress(b"aa, bb! aa") + packer.flush())

    gap = size(b"cc dd cc dd") - size(b"aa, bb! aa, bb!")
    assert gap > 0 and model.scores(["Aa, bb! aa"]).tolist() == [[gap / 2, -gap / 2]]


def test_what_the_cleaning_hides_is_hidden_from_it(text_learner):
    corpus = workbench.Corpus.from_texts(["#aaaaaaaa hello", "#bbbbbbbb hello"] * 2, list("xyxy"))
    model = workbench.train(corpus, text_learner, clean_patterns=[r"#\w+"])
    assert model.scores(["#aaaaaaaa hello"]).tolist() == [[0, 0]]


def test_it_is_scored_compared_saved_and_applied(text_learner, tmp_path):
    corpus = workbench.read("sample:spam")
    run = workbench.evaluate(corpus, text_learner)
    assert compare(run, workbench.evaluate(corpus, "majority")).significant and run.accuracy > 0.85
    (model := run.model(P)).save(path := tmp_path / "m.wbmodel")
    loaded = workbench.load_model(path)
    assert np.array_equal(loaded.predict_proba(corpus.texts[:20]), model.predict_proba(corpus.texts[:20]))
    applied = workbench.apply(loaded, corpus, min_confidence=0.8)
    assert applied["labels"] == model.predict(corpus) and applied["shares_corrected"]
    assert dispatch(["weights", str(path)]) == 2


def test_it_learns_from_labelling(text_learner):
    run = workbench.evaluate(workbench.read("sample:spam"), text_learner, split="70/30/0")
    curve = simulate(run.experiment, run.recipe, run.split.train, run.split.dev, 60, "useful", P).curve
    assert curve[-1][1] > run.evaluation.baseline


def test_it_takes_several_labels_an_order_and_senses(text_learner):
    texts = ["late and rude", "late again", "rude staff", "so late", "how rude"] * 2
    several = [["late", "rude"], ["late"], ["rude"], ["late"], ["rude"]] * 2
    model = workbench.train(workbench.Corpus.from_texts(texts, several), text_learner, threshold=0)
    assert model.predict(["rude staff"]) == [["rude"]]
    steps = workbench.Corpus.from_texts(["awful film", "passable one", "wonderful show"] * 2, list("123123"))
    assert workbench.train(steps, text_learner, order="1,2,3").predict(steps) == list("123123")
    run = workbench.evaluate(workbench.read("sample:plant"), text_learner)
    assert run.accuracy > run.evaluation.baseline


def test_views_that_need_weights_say_so(text_learner):
    run, refused = workbench.evaluate(workbench.read("sample:spam"), text_learner), {}
    for kind in PLOTS:
        try:
            if kind.routine:
                kind.compute(run, Choices(), P)
        except workbench.WorkbenchError as error:
            refused[kind.name] = str(error)
    assert "Compression has no weights" in refused["weights"] == refused["boundary"]
    assert not {"learning-curve", "confusion", "roc", "calibration"} & refused.keys()
    with pytest.raises(workbench.WorkbenchError, match="no contributions"):
        run.model(P).explain("free prize")
