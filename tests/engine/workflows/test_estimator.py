import copy
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

import workbench
from tests.corpus_kinds import text
from tests.learner_names import ON_POINTS
from workbench import TextClassifier


@pytest.fixture(scope="module")
def data():
    corpus = workbench.read("sample:topics")
    return np.array(corpus.texts, dtype=object), np.array([label for (label,) in corpus.labels])


def test_cross_val_score_is_that_of_the_python_api(data):
    texts, labels = data
    expected = []
    for train, test in StratifiedKFold(3).split(texts, labels):
        model = workbench.train(
            workbench.Corpus.from_texts(texts[train], labels[train]), "maxent", "words", C=5
        )
        expected.append(np.mean(model.predict(list(texts[test])) == labels[test]))
    assert cross_val_score(TextClassifier("maxent", "words", C=5), texts, labels, cv=3).tolist() == expected


def test_grid_search_sets_learners_and_their_options(data):
    grid = [{"learner": ["majority"]}, {"learner": ["svm"], "C": [0.5], "words.punctuation": [False]}]
    search = GridSearchCV(TextClassifier(templates=["words"]), grid, cv=2, error_score="raise").fit(*data)
    assert search.best_estimator_.model_.recipe.settings() == {"C": 0.5, "words.punctuation": False}


def test_clone_keeps_the_parameters_and_not_the_fit(data):
    fitted = TextClassifier("maxent", ["words"], min_count=2).fit(*data)
    fresh = clone(fitted)
    assert is_classifier(fresh)
    assert fresh.get_params() == fitted.get_params()
    assert "min_count=2" in repr(fresh)
    with pytest.raises(NotFittedError):
        fresh.predict(["a"])


def test_numeric_labels_keep_their_type_and_order():
    texts = ["red red", "green green", "blue blue"] * 3
    fitted = TextClassifier("maxent", "words").fit(np.array(texts)[:, None], [100, 2, 30] * 3)
    assert fitted.classes_.tolist() == [2, 30, 100]
    assert fitted.predict(texts[:3]).tolist() == [100, 2, 30]
    for table in (fitted.predict_proba(texts[:3]), fitted.decision_function(texts[:3])):
        assert table.argmax(axis=1).tolist() == [2, 0, 1]


def test_two_classes_have_one_score_and_a_copy_gives_the_same():
    fitted = TextClassifier("svm", "words").fit(["good", "bad"] * 4, [10, 9] * 4)
    scores = fitted.decision_function(["good", "bad"])
    assert scores[0] > 0 > scores[1]
    assert np.array_equal(copy.deepcopy(fitted).decision_function(["good", "bad"]), scores)


@pytest.mark.parametrize("learner", ON_POINTS)
@pytest.mark.parametrize("labels", [(2, 10), (-2, -1), (0, 1), ("a", "b")])
def test_a_threshold_is_on_the_decision_function(learner, labels):
    texts, y = [text(row) for row in range(40)], labels * 20
    scores = TextClassifier(learner, "words").fit(texts, y).decision_function(texts)
    # The last is a score itself, which is not above the threshold.
    for threshold in (0.8, -0.3, float(np.sort(scores)[25])):
        fitted = TextClassifier(learner, "words", threshold=threshold).fit(texts, y)
        assert fitted.predict(texts).tolist() == [labels[int(score > threshold)] for score in scores]
        assert fitted.model_.predict(texts) == [str(label) for label in fitted.predict(texts)]


def test_an_option_is_an_attribute(data):
    classifier = TextClassifier("svm", "words", C=9)
    twin = copy.copy(classifier)
    classifier.C, classifier.min_count, classifier.note = 0.5, 2, "the user's own"
    assert (classifier.C, twin.C, hasattr(twin, "min_count")) == (0.5, 9, False)
    assert classifier.get_params() == TextClassifier("svm", "words", C=0.5, min_count=2).get_params()
    for each in (classifier, clone(classifier)):
        assert each.fit(*data).model_.recipe.settings() == {"C": 0.5, "min-count": 2}


@pytest.mark.parametrize(
    ("options", "X", "words"),
    [({"nonsense": 1}, ["a", "b"], "no option"), ({}, [1, 2], "not a string"), ({}, np.eye(2), "2 columns")],
)
def test_mistakes_are_explained(options, X, words):
    with pytest.raises(ValueError, match=words):
        TextClassifier(**options).fit(X, ["x", "y"])


@pytest.mark.slow
def test_the_rest_of_the_api_needs_no_scikit_learn():
    code = "import sys; sys.modules['sklearn'] = None; from workbench import *; "
    code += "print(train.__name__); from workbench import TextClassifier"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "train\n"
    last = done.stderr.splitlines()[-1]
    assert last.startswith('ImportError: TextClassifier needs the extra "sklearn": run ')
    assert last.endswith("workbench install sklearn to get it.")
