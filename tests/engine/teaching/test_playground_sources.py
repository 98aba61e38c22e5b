from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.model.recipe import Recipe
from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.runs.experiment import Experiment
from workbench.engine.teaching.playground.sources import corpus_points, preset_corpus


def placed(corpus, columns=()):
    return corpus_points(Experiment(corpus), Recipe.default(corpus), "", columns, Progress())


def split_of(corpus):
    return Experiment(corpus).split(Recipe.default(corpus), Progress())


def table(values):
    names = [str(row) for row in range(len(values))]
    labels = [("ab"[row % 2],) for row in range(len(values))]
    return Corpus([""] * len(values), labels, names, numbers=Numbers(("p", "q", "r"), csr_matrix(values)))


def test_sealed_texts_are_neither_shown_nor_used():
    corpus = read_corpus(["sample:topics"], ReadOptions(), Progress())
    sealed, points = set(split_of(corpus).test.tolist()), placed(corpus)
    assert sealed and len(points) == len(corpus) - len(sealed)
    assert not {corpus.texts[row] for row in sealed} & set(points.texts)


def test_columns_are_standardised_on_training_rows_alone():
    values = np.random.default_rng(0).normal(5, 3, (100, 3))
    values[::10, 2] = np.nan
    points = placed(table(values), ("r", "p"))
    rows = np.array([int(text) for text in points.texts])
    learnt = values[rows[~points.held]][:, [2, 0]]
    assert np.allclose(points.xy, (values[rows][:, [2, 0]] - learnt.mean(axis=0)) / learnt.std(axis=0))
    assert not np.isin(rows, split_of(table(values)).test).any() and (rows % 10).all()


def test_svd_axes_owe_nothing_to_rows_held_out_or_sealed():
    values = np.random.default_rng(0).normal(size=(100, 3))
    corpus = table(values)
    values[np.setdiff1d(np.arange(100), split_of(corpus).pairs[0][0])] *= 50
    first, second = placed(corpus), placed(replace(corpus, numbers=table(values).numbers))
    assert np.allclose(first.xy[~first.held], second.xy[~second.held])


def test_the_five_largest_classes_keep_their_colours():
    corpus = read_corpus(["sample:serve"], ReadOptions(), Progress())
    points = placed(corpus)
    assert len(points.classes) == 5 and "5 largest classes" in points.name
    assert points.classes == tuple(corpus.classes[class_id] for class_id in points.styles)


def test_wrong_names_list_the_right_ones():
    with pytest.raises(WorkbenchError, match="Choose from: p, q, r"):
        placed(table(np.arange(90.0).reshape(30, 3)), ("p", "s"))
    with pytest.raises(WorkbenchError, match="xor"):
        preset_corpus(["preset:or"])
    assert preset_corpus(["mail.csv"]) is None
