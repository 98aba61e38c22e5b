"""Each sum adds up to the model's own score, and agrees with worked examples."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import workbench
from tests.learner_names import ON_TEXTS
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.live_prediction import field_values_of, try_text
from workbench.engine.explanation.sums import sums_for
from workbench.engine.explanation.sums.steps import Worked, exponential

# Manning, Raghavan and Schütze, Introduction to Information Retrieval, example 13.1.
CHINA = workbench.Corpus.from_texts(
    ["Chinese Beijing Chinese", "Chinese Chinese Shanghai", "Chinese Macao", "Tokyo Japan Chinese"],
    ["yes", "yes", "yes", "no"],
)
ASKED = "Chinese Chinese Chinese Tokyo Japan Paris"
LONG = " ".join(f"{letter}{number}" for letter in "abcdefghij" for number in range(6))


def worked_out(model, text, truth="", fields=None):
    evidence = try_text(model, text, None, fields or {}, Progress()).evidence
    return evidence, {each.title: each for each in sums_for(evidence, truth)}


def table(step):
    return {
        row[0]: dict(
            zip(step.header, (each.value if isinstance(each, Worked) else each for each in row), strict=True)
        )
        for row in step.rows
    }


def check_columns(step, evidence, last=1):
    """The rows above the total add up to it, and the last row is the model's score."""
    cells = [table(replace(step, rows=[row]))[row[0]] for row in step.rows]
    for name in step.header[2:]:
        assert sum(row[name] for row in cells[:-last]) == pytest.approx(cells[-last][name], abs=1e-5)
        assert cells[-1][name] == pytest.approx(evidence.scores[evidence.task.classes.index(name)], abs=1e-4)


def test_the_textbooks_naive_bayes():
    model = workbench.train(CHINA, "naive-bayes", ["words"], "count", alpha=1)
    prior, likelihoods, product, _ = worked_out(model, ASKED)[1]["Naive Bayes"].steps
    assert table(prior)["yes"]["q(y)"] == 3 / 4
    assert likelihoods.cells[0][2:] == ["(1 + 1) / (3 + 1 × 6) = 0.22222", "(5 + 1) / (8 + 1 × 6) = 0.42857"]
    assert '"Paris"' in likelihoods.note
    assert table(product)["yes"]["product"] == pytest.approx(3 / 4 * (3 / 7) ** 3 / 14**2)
    assert table(product)["no"]["product"] == pytest.approx(1 / 4 * (2 / 9) ** 5)


def test_the_textbooks_bernoulli():
    model = workbench.train(CHINA, "naive-bayes", ["words"], "count", alpha=1, variant="bernoulli")
    product = table(worked_out(model, ASKED)[1]["Naive Bayes"].steps[2])
    assert product["yes"]["product"] == pytest.approx(3 / 4 * 4 / 5 / 25 * (3 / 5) ** 3)
    assert product["no"]["product"] == pytest.approx(1 / 4 * (2 / 3) ** 6)


def test_a_zero_count_rules_a_class_out():
    model = workbench.train(CHINA, "naive-bayes", ["words"], "count", alpha=0)
    evidence, sums = worked_out(model, ASKED)
    assert table(sums["Naive Bayes"].steps[2])["yes"]["P(y|text)"] == 0
    check_columns(sums["Naive Bayes"].steps[3], evidence, 2)
    assert "every product is 0" in worked_out(model, "Tokyo Macao")[1]["Naive Bayes"].steps[2].note


@pytest.mark.parametrize("variant", ["multinomial", "bernoulli", "complement"])
@pytest.mark.parametrize("classes", [2, 10])
def test_naive_bayes_adds_up(toy_run, variant, classes):
    model = toy_run(classes, "naive-bayes", variant=variant).model(Progress())
    evidence, sums = worked_out(model, f"{LONG} a1 a1")
    check_columns(sums["Naive Bayes"].steps[-1], evidence, 2)
    if variant != "complement":
        shares = [row["P(y|text)"] for row in table(sums["Naive Bayes"].steps[2]).values()]
        assert shares[:-1] == pytest.approx(model.predict_proba([evidence.text])[0], abs=1e-5)


def test_gaussian_naive_bayes_adds_up(tmp_path):
    draw = np.random.default_rng(0)
    rows = (f"{draw.normal(at % 3):.3f},{draw.normal():.3f},{'abc'[at % 3]}\n" for at in range(60))
    (tmp_path / "a.csv").write_text("width,height,label\n" + "".join(rows))
    corpus = workbench.read(tmp_path / "a.csv")
    evidence, sums = worked_out(workbench.train(corpus, "naive-bayes"), "", fields=field_values_of(corpus, 4))
    check_columns(sums["Naive Bayes"].steps[-1], evidence, 2)


def test_a_product_too_small_for_a_float_is_still_written():
    assert exponential(math.log(2.5) - 1000 * math.log(10)).text == "2.5000e-1000"


@pytest.mark.parametrize("learner", ON_TEXTS)
@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.slow
def test_every_learners_scores_add_up(toy_run, learner, classes):
    evidence, sums = worked_out(toy_run(classes, learner).model(Progress()), LONG)
    (step,) = [step for each in sums.values() for step in each.steps if step.title == "The scores"]
    assert len(step.rows) <= 43
    check_columns(step, evidence)
    if blocks := sums.get("Block vectors"):
        *rows, totals = blocks.steps[0].rows
        for at, name in enumerate(step.header[2:], 3):
            listed = sum(row[2] * row[at] for row in rows if row[2] != "")
            rest = sum(row[-1] for row in rows if row[2] == "" and row[0] == name)
            assert listed + rest == pytest.approx(totals[at], abs=1e-4) == table(step)["score"][name]


def loss_of(learner, settings, scores, own):
    """From the definitions."""
    charge = {
        "perceptron": lambda m: max(0, -m),
        "maxent": lambda m: math.log1p(math.exp(-m)),
        "multiclass-svm": lambda m: max(0, 1 - m),
        "svm": lambda m: max(0, 1 - m) ** (1 if settings else 2),
    }[learner]
    if learner == "maxent" and not settings:
        return np.logaddexp.reduce(scores) - scores[own]
    if len(scores) == 2 and learner != "multiclass-svm":
        return charge(scores[1] if own else -scores[1])
    if learner == "svm" or settings:
        return sum(charge(score if at == own else -score) for at, score in enumerate(scores))
    return charge(scores[own] - np.delete(scores, own).max())


@pytest.mark.parametrize(
    ("learner", "classes", "settings"),
    [
        *(
            (name, classes, {})
            for name in ("maxent", "perceptron", "svm", "multiclass-svm")
            for classes in (2, 3)
        ),
        ("svm", 3, {"loss": "hinge"}),
        *((name, 3, {"multiclass": "one-vs-all"}) for name in ("maxent", "perceptron")),
    ],
)
@pytest.mark.parametrize("truth", "ab")
def test_the_update_is_down_the_slope_of_the_loss(toy_run, learner, classes, settings, truth):
    evidence, sums = worked_out(toy_run(classes, learner, **settings).model(Progress()), "a1 a2 a3 b1", truth)
    _, middle, update = next(iter(sums.values())).steps
    scores, own, value = evidence.scores.astype(float), "ab".index(truth), table(update)["word:a1"]["φ"]
    loss = loss_of(learner, settings, scores, own)
    if "loss" in middle.header:
        assert sum(row["loss"] for row in table(middle).values()) == pytest.approx(loss)
    else:
        assert table(middle)[truth]["P(y|text)"] == pytest.approx(math.exp(-loss))
    for at in range(classes == 2, classes):
        slope = (
            loss_of(learner, settings, scores + 1e-6 * value * (np.arange(classes) == at), own) - loss
        ) / 1e-6
        assert table(update)["word:a1"]["abc"[at]] == pytest.approx(-slope, abs=1e-4)
    assert loss > 0 or truth == "a"


def test_tf_idf_by_hand():
    model = workbench.train(CHINA, "svm", ["words"], "tfidf-textbook")
    found = table(worked_out(model, ASKED)[1]["TF-IDF"].steps[0])
    assert list(found["word:tokyo"].values())[1:] == pytest.approx([1, 3, 1 / 3, 1, "4", 2, 2 / 3])
    assert found["word:chinese"]["tf × idf"] == 0


@pytest.mark.parametrize(("weighting", "last"), [("tfidf", "value"), ("tfidf-textbook", "tf × idf")])
def test_tf_idf_gives_the_models_values(weighting, last):
    model = workbench.train(workbench.read("sample:spam"), "svm", ["words", "bigrams"], weighting)
    evidence, sums = worked_out(model, "Call now, call now to claim your free free free prize, zyx")
    values = dict(zip(evidence.explanation.features, evidence.explanation.values, strict=True))
    assert {name: row[last] for name, row in table(sums["TF-IDF"].steps[0]).items()} == pytest.approx(values)


def test_the_rule_that_fired():
    evidence, sums = worked_out(workbench.train(CHINA, "decision-list", ["words"]), "Macao Tokyo")
    rules, scores = sums["Decision list"].steps
    assert "fired" in rules.rows[0][0] and rules.rows[0][1:5] == ["word:macao", evidence.label, 1, 0]
    assert rules.rows[0][5].value == pytest.approx(math.log(1.5 / 0.5))
    assert [row[-1] for row in scores.rows] == pytest.approx(evidence.scores)


def test_a_users_words_stay_text():
    corpus = workbench.Corpus.from_texts(["50% off_now", "see you"], [r"\input{x}$", "a&b"])
    for learner in ("naive-bayes", "svm", "maxent", "decision-list"):
        for each in worked_out(workbench.train(corpus, learner), "50% off_now #new")[1].values():
            assert r"\input" not in each.as_latex() and not re.search(r"[^\\]&b", each.as_latex())
            assert each.title == "TF-IDF" or r"\input{x}$" in each.as_text()
