import json
import random
import runpy

import numpy as np
import pytest
from sklearn import metrics
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

import workbench
from tests.learner_names import ON_TEXTS
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import drop_classes
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.scales import likely_order
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.wrappers import binary as questions
from workbench.engine.learners.wrappers.per_label import best_cut
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.facets import facet
from workbench.engine.workflows.corpus_export import export_corpus

P, NAMES = Progress(), ["cost", "late", "rude", "size"]
STEPS = ["poor", "fair", "good", "great"]


def tagged(count, seed, fewest=0):
    draw = random.Random(seed)
    labels = [draw.sample(NAMES, draw.randint(fewest, 2)) for _ in range(count)]
    words = [
        [f"{name}{draw.randrange(6)}" for name in [*own, *own, *own, draw.choice(NAMES), "any"]]
        for own in labels
    ]
    return workbench.Corpus.from_texts(map(" ".join, words), labels)


def rated(count, seed):
    draw = random.Random(seed)
    steps = [draw.randrange(4) for _ in range(count)]
    texts = [
        " ".join(
            f"{'up' if draw.random() < 0.2 + step / 5 else 'down'}{draw.randrange(40)}" for _ in range(12)
        )
        for step in steps
    ]
    return workbench.Corpus.from_texts(texts, [STEPS[step] for step in steps])


def marks(lists):
    return np.array([[name in own for name in NAMES] for own in lists])


def test_the_figures_are_scikit_learns():
    train, test = tagged(200, 0), tagged(150, 1)
    run, model = workbench.evaluate(train, test=test), workbench.train(train)
    truth, said = marks(test.labels), marks(model.predict(test))
    assert run.accuracy == pytest.approx(metrics.accuracy_score(truth, said)) and 0.5 < run.accuracy < 1
    assert run.macro_f1 == pytest.approx(metrics.f1_score(truth, said, average="macro"))
    assert run.figures["micro_f1"] == pytest.approx(metrics.f1_score(truth, said, average="micro"))
    assert run.figures["precision_at_1"] == pytest.approx(
        truth[range(150), model.scores(test).argmax(axis=1)].mean()
    )
    assert run.evaluation.by_class.recall[1:] == pytest.approx(
        metrics.recall_score(truth, said, average=None)
    )
    one = facet(run, "late", P).evaluation
    assert one.by_class.f1[1] == pytest.approx(metrics.f1_score(truth[:, 1], said[:, 1]))


def test_one_pass_is_scikit_learns_one_against_the_rest():
    corpus = tagged(200, 0)
    recipe = Recipe.default(corpus).with_settings({"threshold": 0, "tolerance": 1e-6})
    problem = Experiment(corpus).dataset(recipe, corpus.labelled, P)[1]
    theirs = OneVsRestClassifier(LinearSVC(tol=1e-7)).fit(problem.X, problem.y).decision_function(problem.X)
    assert workbench.train(corpus, recipe=recipe.to_json()).scores(corpus) == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    "choices",
    [{"learner": "maxent", "tolerance": 1e-7}, {"learner": "nbsvm", "tolerance": 1e-6},
     {"learner": "perceptron", "epochs": 1}, {"learner": "naive-bayes", "alpha": 1}],
)  # fmt: skip
def test_one_pass_is_each_label_alone(choices, monkeypatch):
    corpus = tagged(120, 0)
    shared = workbench.train(corpus, templates=["words"], threshold=0, **choices).scores(corpus)
    monkeypatch.setattr(LEARNERS[choices["learner"]], "shares_a_pass", lambda *_: False)
    assert workbench.train(corpus, templates=["words"], threshold=0, **choices).scores(
        corpus
    ) == pytest.approx(shared, abs=0.02)


def test_blocks_of_labels_give_the_same(monkeypatch):
    corpus = tagged(120, 0)
    whole = workbench.train(corpus, threshold=0, tolerance=1e-6).scores(corpus)
    monkeypatch.setattr(questions, "_AT_ONCE", 2)
    assert workbench.train(corpus, threshold=0, tolerance=1e-6).scores(corpus) == pytest.approx(
        whole, abs=0.01
    )
    monkeypatch.setattr(questions, "_MOST_WEIGHT_BYTES", 10)
    with pytest.raises(workbench.WorkbenchError, match="Raise min-count"):
        workbench.train(corpus)


@pytest.mark.parametrize("learner", ON_TEXTS)
@pytest.mark.parametrize(("corpus", "options"), [(tagged(60, 0), {}), (rated(60, 0), {"order": STEPS})])
@pytest.mark.slow
def test_any_learner_serves_and_is_saved(learner, corpus, options, tmp_path):
    model = workbench.train(corpus, learner, ["words"], **options)
    model.save(tmp_path / "m.wbmodel")
    again = workbench.load_model(tmp_path / "m.wbmodel")
    assert again.predict(corpus) == model.predict(corpus)
    assert np.array_equal(again.predict_proba(corpus), model.predict_proba(corpus))


def test_a_label_is_forced_only_where_every_text_had_one_and_each_threshold_moves(tmp_path):
    assert workbench.train(tagged(200, 0)).predict(["any1"]) == [[]]
    assert len(workbench.train(tagged(200, 0, fewest=1)).predict(["any1"])[0]) == 1
    model = workbench.train(tagged(200, 0), thresholds="rude=-9,late=9")
    assert model.predict(["late1 late2 late3 any1"]) == [["rude"]]
    workbench.export(model, tmp_path / "m.py")
    assert runpy.run_path(str(tmp_path / "m.py"))["predict"](texts := tagged(50, 1).texts) == model.predict(
        texts
    )


def test_the_best_cut():
    assert best_cut(np.array([3.0, 2, 1, 0, -1]), np.array([1, 0, 1, 0, 0], bool), 1.5) == 0.5
    # That cut gives the label to three texts where two have it.
    assert best_cut(np.array([3.0, 2, 1, 0, -1]), np.array([1, 0, 1, 0, 0], bool)) == 2.5


def test_shares_and_the_score_of_new_texts():
    new, model = tagged(400, 1), workbench.train(tagged(400, 0))
    found = workbench.apply(model, new)
    assert found["accuracy"] == pytest.approx(
        metrics.accuracy_score(marks(new.labels), marks(found["labels"]))
    )
    assert [found["shares"][name]["estimate"] for name in NAMES] == pytest.approx(
        marks(new.labels).mean(axis=0), abs=0.04
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "text,labels\nvery first text,a;b\nthe second text,a\nand a third text,[]\n"
            "yet a fourth text,\nfifth of them,b",
        ),
        (
            "a.csv",
            "text,a,b\nvery first text,1,1\nthe second text,1,0\nand a third text,0,0\n"
            "yet a fourth text,,\nfifth of them,0,1",
        ),
        (
            "a.jsonl",
            "\n".join(
                json.dumps({"text": f"text no. {n}", "labels": own})
                for n, own in enumerate([["a", "b"], ["a"], [], None, ["b"]])
            ),
        ),
    ],
)
def test_none_of_these_is_an_answer_and_survives_an_export(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    corpus = workbench.read(tmp_path / name)
    assert corpus.multi_label and list(corpus.labels) == [("a", "b"), ("a",), (NONE,), (), ("b",)]
    export_corpus(corpus, tmp_path / "out.xlsx")
    assert list(workbench.read(tmp_path / "out.xlsx").labels) == list(corpus.labels)
    assert list(drop_classes(corpus, ["a"]).labels) == [("b",), (NONE,), (NONE,), (), ("b",)]


def test_a_rare_label_is_on_both_sides():
    corpus = tagged(1200, 0, fewest=1)
    labels = [(*own, f"rare{row % 5}") if row < 15 else own for row, own in enumerate(corpus.labels)]
    corpus = workbench.Corpus.from_texts([f"t{row}" for row in range(1200)], labels)
    split = Experiment(corpus).split(Recipe.default(corpus), P)
    assert corpus.counts_in(split.train).all() and corpus.counts_in(split.test).all()


def test_the_estimator_takes_an_indicator_matrix():
    corpus = tagged(200, 0)
    y = np.column_stack([np.zeros(200, int), marks(corpus.labels)])
    classifier = workbench.TextClassifier().fit(corpus.texts, y)
    assert classifier.score(corpus.texts, y) > 0.8 and classifier.predict_proba(["late1"]).argmax() == 2


def test_an_order_lowers_the_mean_error_and_kappa_is_scikit_learns():
    train, test = rated(400, 0), rated(600, 1)
    truth = np.array([STEPS.index(own[0]) for own in test.labels])
    ordered, plain = (
        np.array(
            list(map(STEPS.index, workbench.train(train, templates=["words"], order=order).predict(test)))
        )
        for order in (",".join(STEPS), "")
    )
    figures = workbench.evaluate(train, templates=["words"], test=test, order=STEPS).figures
    assert (
        figures["mean_error"] == pytest.approx(abs(ordered - truth).mean())
        and figures["mean_error"] < abs(plain - truth).mean()
    )
    assert figures["weighted_kappa"] == pytest.approx(
        metrics.cohen_kappa_score(truth, ordered, weights="quadratic")
    )
    with pytest.raises(workbench.WorkbenchError, match='leaves out "great"'):
        workbench.train(train, order=STEPS[:3])


@pytest.mark.parametrize(
    ("header", "classes", "offered"),
    [
        ("label", ["Disagree", "Neutral", "Agree", "Strongly agree"], True),
        ("label", ["1 star", "2 stars", "10 stars"], True),
        ("rating", ["1", "2", "3"], True),
        ("label", ["1", "2", "3"], False),
        ("label", ["good", "spam", "poor"], False),
    ],
)
def test_an_order_is_offered_for_scales_and_not_for_codes(header, classes, offered, tmp_path):
    (tmp_path / "a.csv").write_text(
        f"text,{header}\n" + "".join(f"this is text {n},{name}\n" for n, name in enumerate(classes * 3))
    )
    corpus = workbench.read(tmp_path / "a.csv")
    assert (
        likely_order(corpus) == (tuple(classes) if offered else ())
        and not Recipe.default(corpus).decision.order
    )
