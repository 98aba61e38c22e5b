import codecs
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

import workbench
from workbench import Corpus, WorkbenchError
from workbench.engine.base.errors import Cancelled
from workbench.engine.base.progress import Progress
from workbench.engine.model.decision import vote
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs import experiment as experiments
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe


@pytest.fixture(scope="module")
def spam():
    return workbench.read("sample:spam")


def test_a_score_is_that_of_a_model_that_saw_the_training_rows_alone(spam):
    run = workbench.evaluate(spam, split="60/20/20")
    dev = spam.take(run.split.dev)
    predicted = workbench.train(spam.take(run.split.train), recipe=run.recipe.to_json()).predict(dev.texts)
    truth = [answers[0] for answers in dev.labels]
    assert [spam.classes[class_id] for class_id in run.evaluation.predicted] == predicted
    assert run.accuracy == pytest.approx(accuracy_score(truth, predicted))
    assert run.macro_f1 == pytest.approx(f1_score(truth, predicted, average="macro"))


@pytest.mark.parametrize("learner", ["svm", "naive-bayes"])
def test_nothing_depends_on_the_sealed_documents(spam, learner):
    run = workbench.evaluate(spam, learner)
    sealed = set(run.split.test.tolist())
    # A cipher changes every word, and leaves near copies as near as they were.
    texts = [codecs.encode(text, "rot13") if row in sealed else text for row, text in enumerate(spam.texts)]
    again = workbench.evaluate(replace(spam, texts=texts), recipe=run.recipe.to_json())
    np.testing.assert_array_equal(again.evaluation.scores, run.evaluation.scores)


def test_each_way_of_scoring_scores_the_right_documents(spam):
    sealed = workbench.evaluate(spam).split.test
    assert workbench.evaluate(spam, cv=4).evaluation.rows.tolist() == list(range(len(spam)))
    assert workbench.evaluate(spam, open_test=True).evaluation.rows.tolist() == sealed.tolist()
    assert workbench.evaluate(spam.take(range(300)), test=spam.take(range(300, 350))).evaluated == 50
    assert "probably too high" in workbench.evaluate(spam, test=spam.take(range(20))).warnings[0]


def test_threads_change_no_result(spam, monkeypatch):
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        results.append(workbench.evaluate(spam, cv=5, seed=3).evaluation.scores)
    np.testing.assert_array_equal(*results)


def test_watching_changes_no_result_and_ends_at_the_runs_score(spam):
    recipe = Recipe.default(spam).with_settings({"protocol": "hold-out"})
    seen = []
    watched = run_recipe(Experiment(spam), recipe, Progress(), on_epoch=seen.append)
    np.testing.assert_array_equal(
        watched.evaluation.scores, run_recipe(Experiment(spam), recipe, Progress()).evaluation.scores
    )
    assert tuple(seen) == watched.history
    assert seen[-1].dev.accuracy == watched.accuracy
    assert seen[-1].objective < seen[0].objective


def two_words():
    lines = {
        ("bank.n", "river"): "we fished from the muddy [[bank]] {}",
        ("bank.n", "money"): "the [[bank]] lent us cash {}",
        ("bass.n", "fish"): "we fished for muddy [[bass]] {}",
        ("bass.n", "music"): "the [[bass]] lent the song depth {}",
    }
    rows = [(task, sense, line.format(n)) for n in range(8) for (task, sense), line in lines.items()]
    tasks, senses, texts = zip(*rows, strict=True)
    return replace(Corpus.from_texts(texts, senses), tasks=tasks)


def test_each_target_word_has_its_own_model_and_is_found_in_raw_text():
    model = workbench.train(two_words())
    assert {word: task.classes for word, task in model.tasks.items()} == {
        "bank.n": ("money", "river"),
        "bass.n": ("fish", "music"),
    }
    texts = [
        "We fished from muddy banks",
        "we fished for muddy Bass",
        "the bass player's [[bank]] lent us cash",
        "no such word",
    ]
    assert model.predict(texts) == ["river", "fish", "money", ""]
    np.testing.assert_allclose(model.predict_proba(texts).sum(axis=1), 1)


def test_any_right_answer_counts():
    corpus = two_words()
    test = corpus.take([0, 0, 0])
    test = replace(test, ids=["p", "q", "r"], labels=[("money", "river"), ("money",), ("U", "river")])
    assert workbench.evaluate(corpus, test=test).evaluation.correct.tolist() == [True, False, True]


def test_a_mark_is_plain_text_to_a_model_of_whole_texts(spam):
    model = workbench.train(spam, templates=["words"])
    alone, in_company = model.scores(["see [[this]]"]), model.scores(iter(["see [[this]]", "a", "b"]))
    np.testing.assert_array_equal(alone[0], in_company[0])


def test_the_vote_follows_a_majority_and_leaves_ties_and_loners():
    voted = vote(np.array([0, 0, 1, 0, 1, 1, 0, 0]), ["a", "a", "a", "b", "b", None, None, None])
    assert voted.tolist() == [0, 0, 0, 0, 1, 1, 0, 0]


def test_the_vote_is_opt_in_and_reports_its_effect():
    plant = workbench.read("sample:plant")
    plain = workbench.evaluate(plant, cv=5, group="source").evaluation
    voted = workbench.evaluate(plant, cv=5, group="source", vote="source").evaluation
    assert plain.accuracy == plain.without_vote.accuracy == voted.without_vote.accuracy
    assert (voted.predicted != plain.predicted).any()


def test_remembered_models_stay_within_their_budget(spam, monkeypatch):
    monkeypatch.setattr(experiments, "MOST_MODELS", 2)
    experiment, recipe = Experiment(spam), Recipe.default(spam).with_templates(["words"])

    def task(C):
        return experiment.model(recipe.with_settings({"C": C}), spam.labelled, Progress()).tasks[""]

    first = task(1)
    assert task(1) is first
    task(2), task(3)
    assert task(1) is not first
    np.testing.assert_array_equal(task(1).parameters.class_weights(), first.parameters.class_weights())


def test_cancelling_stops_a_run(spam):
    progress = Progress(lambda message, _: progress.cancel() if message.startswith("Part") else None)
    with pytest.raises(Cancelled):
        run_recipe(Experiment(spam), Recipe.default(spam), progress)


@pytest.mark.parametrize(
    ("labels", "choices", "words"),
    [
        ("aaaa", {}, "only one class"),
        ([None] * 4, {}, "no labelled"),
        ("abab", {"templates": []}, "No template"),
        ("abab", {"min_count": 9}, "(?i)no feature"),
    ],
)
def test_what_cannot_be_trained_is_refused(labels, choices, words):
    with pytest.raises(WorkbenchError, match=words):
        workbench.train(Corpus.from_texts(["one", "two", "three", "four"], labels), **choices)


def test_the_python_api_imports_no_qt():
    program = (
        "import sys, workbench as w; w.train(w.read('sample:topics')).predict(['a']);"
        "print('PySide6' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip()
        == "False"
    )


def test_a_file_named_test_that_is_opened_alone_gives_the_same_model_as_any_other(spam):
    few = replace(
        spam,
        labels=[own if row < 60 else () for row, own in enumerate(spam.labels)],
        origins=["one by one"] * 30 + ["in bulk"] * 30 + [""] * (len(spam) - 60),
    )
    usual, named_test = (
        workbench.apply(workbench.train(each, "svm", ["words"]), spam.texts[100:200])
        for each in (few, replace(few, parts=["test"] * len(few)))
    )
    assert named_test["confidence"] == usual["confidence"] and named_test["review"] == usual["review"]
