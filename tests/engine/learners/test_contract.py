"""What every learner promises, with each value of each of its choices and switches."""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.learner_names import ON_POINTS, QUICK
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.sentences import as_tokens
from workbench.engine.learners import LEARNERS, parameters_from_saved
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment

WORD_ORDER = Path(__file__).parents[3] / "sample_corpora" / "word-order.csv"
# The learner that needs a codebook has tests of its own.
EVERY = [name for name in QUICK if not LEARNERS[name].reads_codebook]
# Those that can be given any matrix.
NAMES = ON_POINTS
LEARNING = [name for name in NAMES if name != "majority"]
WORDS = {
    "food": "bread cheese soup apple rice salad",
    "law": "judge court jail trial writ appeal",
    "sport": "goal match team score race coach",
}


def variations(names=EVERY):
    for learner in map(LEARNERS.__getitem__, names):
        changes = [{}]
        for option in learner.options().values():
            others = option.choices or ((True, False) if option.kind == "bool" else (None,) * option.auto)
            changes += [{option.name: value} for value in others if value != option.default]
        for change in changes:
            # The other optimisers and the network need many epochs to finish, and few to keep these promises.
            brief = {"epochs": 30} if "epochs" in learner.options() and "margin" not in change else {}
            marks = [pytest.mark.slow] if change or learner.name == "cnn" else []
            yield pytest.param(
                learner().with_values(change | brief), id=f"{learner.name} {change}", marks=marks
            )


def topics(labels=tuple(WORDS), each=12):
    random = np.random.default_rng(0)
    names = list(labels) * each
    texts = [
        " ".join([*random.choice(WORDS[name].split(), 4), *random.choice(["the", "a", "of", "my"], 2)])
        for name in names
    ]
    return texts, names


def corpus_for(learner, texts, labels):
    """For a tagger, every word has its text's label."""
    if not learner.tags_sentences:
        return workbench.Corpus.from_texts(texts, labels)
    sentences = [text.split() for text in texts]
    tags = [(label,) for words, label in zip(sentences, labels, strict=True) for _ in words]
    return replace(as_tokens(sentences), labels=tags)


def dataset_for(learner, plain):
    """A learner that cannot take any matrix gets the topics, in the form that it reads."""
    if learner.takes_any_rows():
        return plain
    corpus = corpus_for(learner, *topics(tuple(WORDS)[: len(plain.classes)]))
    recipe = Recipe.default(corpus).with_learner(learner)
    return Experiment(corpus).dataset(recipe, corpus.labelled, Progress())[1]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", list(variations()))
def test_a_model_through_the_api(learner, classes, tmp_path):
    texts, labels = topics(tuple(WORDS)[:classes])
    options = {name.replace("-", "_"): value for name, value in learner.values().items()}

    def train():
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", UserWarning)
            return workbench.train(corpus_for(learner, texts, labels), learner.name, **options)

    model = train()
    asked = [*texts[:6], "", "unheard of", " ".join(texts * 60), "goal " * 10_000]
    scores, probabilities = model.scores(asked), model.predict_proba(asked)
    assert np.array_equal(train().scores(asked), scores)
    assert np.array_equal(np.vstack([model.scores([text]) for text in asked]), scores)
    assert np.isfinite(scores).all()
    assert (probabilities >= 0).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    if classes == 2:
        assert scores[:, 0] == pytest.approx(-scores[:, 1], abs=1e-4, rel=1e-12)
    if learner.name != "majority":
        assert np.mean(np.array(model.predict(texts)) == labels) > 0.8
    model.save(tmp_path / "model.wbmodel")
    loaded = workbench.load_model(tmp_path / "model.wbmodel")
    assert np.array_equal(loaded.scores(asked), scores)
    assert np.array_equal(loaded.predict_proba(asked), probabilities)
    assert loaded.predict(asked) == model.predict(asked)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("learner", [each for each in variations(NAMES) if "hard" not in each.id])
def test_awkward_rows_train_and_are_explained(learner, numeric, noisy, dataset_of):
    plain = noisy(3, rows=40)
    rows = np.vstack([np.zeros((2, 12)), plain.X.toarray(), np.ones((1, 12))])
    dataset = dataset_of(np.hstack([rows, np.zeros((43, 1))]), [0, 1, *plain.y, 3], numeric=numeric)
    with warnings.catch_warnings(action="error"):
        for snapshot in learner.fit(dataset, Progress()):
            assert snapshot.objective is None or np.isfinite(snapshot.objective())
        model = snapshot.parameters()
        json.dumps([dict(snapshot.facts), dict(snapshot.chosen), model.to_saved()[0]], allow_nan=False)
        learner.with_values(snapshot.chosen)
        assert model.class_weights().shape == (13, 4)
        assert np.isfinite(model.class_weights()).all()
        for row in (0, 5, 42):
            bias, contributions = model.explain(dataset.X[row])
            assert bias + contributions.sum(axis=0) == pytest.approx(
                model.scores(dataset.X[row])[0], abs=1e-9, rel=1e-8
            )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("rows", [[[0], [0]], [[1], [1]], [[1], [2]]])
def test_the_least_data(name, numeric, rows, dataset_of, fit):
    dataset = dataset_of(rows, [0, 1], numeric=numeric)
    with warnings.catch_warnings(action="error"):
        assert np.isfinite(fit(name, dataset).parameters().scores(dataset.X)).all()


@pytest.mark.parametrize("name", EVERY)
def test_a_text_is_explained_in_full(name):
    model = workbench.train(corpus_for(LEARNERS[name], *topics()), name)
    for text in ("judge court of goal", "unheard of"):
        why = model.explain(text)
        score = model.scores([text])[0, model.classes.index(why["label"])]
        assert why["label"] == model.predict([text])[0]
        assert why["bias"] + sum(why["contributions"].values()) == pytest.approx(score, abs=1e-5)
    assert list(json.loads(json.dumps(model.top_weights(2)))) == model.classes


@pytest.mark.parametrize("name", EVERY)
def test_watching_changes_nothing(name, noisy):
    dataset = dataset_for(learner := LEARNERS[name](), noisy(3, rows=300))
    epochs = []
    for snapshot in learner.fit(dataset, Progress()):
        watched = snapshot.parameters()
        epochs.append((snapshot.epoch, snapshot.objective and snapshot.objective()))
    assert [epoch for epoch, _ in epochs] == list(range(1, len(epochs) + 1))
    assert np.array_equal(watched.scores(dataset.X), learner.solve(dataset, Progress()).scores(dataset.X))


@pytest.mark.parametrize("learner", list(variations()))
def test_cancel(learner, noisy):
    progress = Progress(lambda *_: progress.cancel())
    if learner.name == "majority":
        progress.cancel()
    with pytest.raises(Cancelled):
        learner.solve(dataset_for(learner, noisy(2, rows=20, features=60)), progress)


@pytest.mark.parametrize("name", EVERY)
def test_a_rare_class_is_named(name):
    texts, labels = topics(each=6)
    corpus = corpus_for(LEARNERS[name], [*texts, "violin"], [*labels, "music"])
    notes = [note for note in workbench.evaluate(corpus, name, cv=3).warnings if '"music"' in note]
    assert any("one example" in note for note in notes)
    assert any("missing" in note for note in notes)


@pytest.mark.parametrize(
    ("name", "options"), [*((name, {}) for name in LEARNING), ("maxent", {"optimizer": "iterative-scaling"})]
)
def test_negative_values_work_or_are_refused_by_name(name, options, dataset_of, fit, accuracy):
    dataset = dataset_of([[1, 0, 2], [1, 0, -2], [0, 1, 3], [0, 1, -3]] * 3, [1, 0] * 6)
    if name in ("naive-bayes", "nbsvm") or options:
        with pytest.raises(WorkbenchError, match=r'negative values.*"x3"'):
            fit(name, dataset, **options)
    else:
        assert accuracy(fit(name, dataset).parameters(), dataset) == 1


@pytest.mark.parametrize("rate", [1e3, 1e12])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("svm", {"optimizer": "subgradient"}),
        ("maxent", {"optimizer": "gradient"}),
        ("maxent", {"optimizer": "sgd", "penalty": "none"}),
        ("mlp", {}),
        ("mlp", {"activation": "tanh"}),
        ("mlp", {"activation": "logistic"}),
    ],
)
def test_a_diverging_rate_stops_with_advice(name, options, rate, noisy, fit):
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises(WorkbenchError, match=r"diverged.*Lower the rate"),
    ):
        fit(name, noisy(3), rate=rate, **options)


@pytest.mark.parametrize("name", [name for name in NAMES if "class-weight" in LEARNERS[name].options()])
def test_balanced_weights_favour_the_rare_class(name, dataset_of, fit):
    # The first feature is commoner in the rare class, though most of its documents are in the other.
    rows = [[1, 0]] * 30 + [[0, 1]] * 150 + [[1, 0]] * 15 + [[0, 1]] * 2
    dataset = dataset_of(rows, [0] * 180 + [1] * 17)
    plain, balanced = (fit(name, dataset, class_weight=way).parameters() for way in ("none", "balanced"))
    assert balanced.decide(balanced.scores(dataset.X[0])) == [1]
    assert balanced.scores(dataset.X[0])[0, 1] > plain.scores(dataset.X[0])[0, 1]


@pytest.mark.parametrize("name", EVERY)
def test_damaged_parameters_are_refused(name, noisy, fit):
    dataset = dataset_for(LEARNERS[name](), noisy(3))
    model = fit(name, dataset).parameters()
    settings, arrays = model.to_saved()
    for key, array in ((key, array) for key, array in arrays.items() if array.size):
        wrong_value = (
            np.full_like(array, np.nan)
            if array.dtype.kind == "f"
            else np.full(array.shape, -7).astype(array.dtype)
        )
        for damaged in (array[:-1], array.astype(np.int8), wrong_value):
            with pytest.raises(ValueError):
                parameters_from_saved(model.kind, (settings, {**arrays, key: damaged}), dataset.width, 3)
    for key in settings.keys() - {"balanced"}:
        with pytest.raises(ValueError):
            parameters_from_saved(model.kind, ({**settings, key: "odd"}, arrays), dataset.width, 3)
    with pytest.raises(ValueError, match="no installed learner"):
        parameters_from_saved("oracle", (settings, arrays), 12, 3)


@pytest.mark.parametrize("name", LEARNING)
def test_only_a_learner_that_is_not_linear_learns_xor(name, dataset_of, fit, accuracy):
    dataset = dataset_of([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    for each in (dataset, replace(dataset, numeric=True)):
        assert (accuracy(fit(name, each).parameters(), each) == 1) == (name in ("mlp", "tree"))


@pytest.mark.parametrize("name", LEARNING)
def test_word_order_defeats_words_and_yields_to_bigrams(name):
    pair = ["I like apples but not oranges", "I like oranges but not apples"]
    corpus = workbench.read(WORD_ORDER)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        assert len(set(workbench.train(corpus, name, ["words"]).predict(pair))) == 1
        assert workbench.train(corpus, name, ["bigrams"]).predict(pair) == ["apples", "oranges"]


@pytest.mark.parametrize("learner", list(LEARNERS))
def test_each_learner_explains_itself(learner):
    assert learner.title
    assert all(text.endswith(".") for text in (learner.help, learner.example))
    assert all(option.label and option.help.endswith(".") for option in learner.options().values())
