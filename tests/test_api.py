"""The Python API with what scripts really pass to it."""

import copy
import pickle

import numpy as np
import pytest

import workbench
from workbench import Corpus, WorkbenchError

TEXTS = [f"{text} {n}" for n, text in enumerate(["goal team", "vote law"] * 10)]
LABELS = [0, 1] * 10
CORPUS = Corpus.from_texts(TEXTS, LABELS)


class Unknown:
    """Behaves as pandas's NA does."""

    def __ne__(self, other):
        return self

    def __bool__(self):
        raise TypeError("ambiguous")


class Frame:
    """Like a DataFrame, it iterates over its column names."""

    ndim = 2

    def __init__(self, **columns):
        self.columns, self.shape = columns, np.array(list(columns.values())).T.shape

    def __iter__(self):
        return iter(self.columns)

    def __array__(self, dtype=None, copy=None):
        return np.array(list(self.columns.values()), dtype=object).T


@pytest.mark.parametrize(
    "labels",
    [
        np.array(LABELS),
        np.array(LABELS, dtype=np.float32),
        np.array(LABELS)[:, None],
        np.array(LABELS).astype("S"),
        [0, 1.0, 0.0, 1] * 5,
        [[label] for label in LABELS],
        Frame(label=LABELS),
        CORPUS.labels,
    ],
)
def test_labels_mean_the_same_in_any_container(labels):
    assert Corpus.from_texts(np.array(TEXTS), labels).labels == [("0",), ("1",)] * 10


@pytest.mark.parametrize(
    "gap", [None, "", np.nan, np.float32("nan"), np.datetime64("NaT", "s"), Unknown(), ()]
)
def test_any_missing_value_is_no_label(gap):
    corpus = Corpus.from_texts(TEXTS[:3], [False, gap, 0.5])
    assert corpus.labels == [("False",), (), ("0.5",)]


def test_a_missing_field_is_empty():
    corpus = Corpus.from_texts(TEXTS[:2], fields={"stars": np.array([4, np.nan])})
    assert corpus.fields == {"stars": ["4", ""]}


def test_a_table_of_one_column_gives_its_texts_and_not_its_heading():
    assert workbench.train(CORPUS).predict(Frame(text=["vote", "goal", "law"])) == ["1", "0", "1"]


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda: Corpus.from_texts(None), "list of texts"),
        (lambda: Corpus.from_texts({"text": TEXTS}), "list of texts"),
        (lambda: Corpus.from_texts(Frame(text=TEXTS, label=LABELS)), "one column of texts"),
        (lambda: Corpus.from_texts(TEXTS, 5), "list of labels"),
        (lambda: Corpus.from_texts(TEXTS, fields=LABELS), "dictionary"),
        (lambda: workbench.train(CORPUS, templates=5), "list of templates"),
        (lambda: workbench.train(CORPUS, templates=[5]), "no template named"),
        (lambda: workbench.train(CORPUS, learner=5), "no learner named"),
        (lambda: workbench.evaluate(CORPUS, test="test.csv"), "workbench.read"),
        (lambda: workbench.evaluate(CORPUS, split=0.2), "70/15/15"),
        (lambda: workbench.evaluate(CORPUS, split="0.7/0.15/0.15"), "whole percentages"),
        (lambda: workbench.read(None), "path"),
        (lambda: workbench.read("sample:spam", map_label=["a=b"]), "dictionary"),
        (lambda: workbench.load_model(None), "path"),
    ],
)
def test_a_wrong_argument_is_refused_with_its_cure(call, cure):
    with pytest.raises(WorkbenchError, match=cure):
        call()


def test_numbers_and_lists_serve_where_the_command_line_has_words(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"x,y\n0,goal {name}\n1,vote {name}\n", encoding="utf-8")
    corpus = workbench.read(
        sorted(tmp_path.glob("*.csv")), text_column=2, label_column=1, map_label={0: "sport", 1: None}
    )
    assert list(corpus.labels) == [("sport",), ()] * 2
    assert workbench.evaluate(CORPUS, split=(50, 50, 0)).evaluated == 10


@pytest.mark.parametrize("travel", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_model_can_be_copied_and_sent_to_another_process(travel):
    model = workbench.train(CORPUS)
    assert np.array_equal(travel(model).predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_a_class_that_only_the_test_corpus_has_is_named_once():
    run = workbench.evaluate(CORPUS, test=Corpus.from_texts(["goal", "rain", "jazz"], [0, "sky", "art"]))
    assert run.warnings == (
        '"art", "sky" are missing from the training set, so the model cannot predict them there.',
    )


def test_a_learners_warning_is_given_once_and_not_for_each_fold():
    run = workbench.evaluate(CORPUS, "naive-bayes", alpha=0, cv=5)
    assert sum("alpha = 0" in warning for warning in run.warnings) == 1
