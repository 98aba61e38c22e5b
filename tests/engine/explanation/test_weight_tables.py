import numpy as np
import pytest

from workbench.engine.base.progress import Progress
from workbench.engine.explanation.ranking import Ranker
from workbench.engine.explanation.weight_tables import matching_columns, rows_with, weight_table


def ranked_weights(model, label, columns, count, against=False, by_frequency=False):
    values = model.parameters.class_weights()[:, model.classes.index(label)]
    values = values * model.space.mean_magnitude if by_frequency else values
    return Ranker(model).strongest(values, columns, count, against=against)


def parts(run):
    model = run.model(Progress()).tasks[""]
    return model, np.arange(model.space.size), run.corpus.classes[1]


def test_ranking_agrees_with_a_full_sort(toy_run):
    model, columns, label = parts(toy_run(3))
    weights = model.parameters.class_weights()[:, 1]
    for choice, key in (
        ({}, -weights),
        ({"against": True}, weights),
        ({"by_frequency": True}, -weights * model.space.mean_magnitude),
    ):
        found = ranked_weights(model, label, columns, 5, **choice)
        assert [each.feature for each in found] == model.space.names(np.argsort(key)[:5])


def test_uses_and_counts_come_from_unsealed_and_training_documents(toy_run):
    run = toy_run(3)
    model, _, label = parts(run)
    having = {row for row, text in enumerate(run.corpus.texts) if "b2" in text.split()}
    (weight,) = ranked_weights(model, label, matching_columns(model.space, "words", "B2"), 5)
    assert weight.documents == len(having & set(run.split.train))
    assert having & set(run.split.sealed)
    assert set(rows_with(run, "", "word:b2", Progress())) == having - set(run.split.sealed)


def test_the_table_sorts_by_name_and_by_number(toy_run):
    model, columns, _ = parts(toy_run(3))
    table = weight_table(model, columns, "", None, "", Progress())
    assert model.space.names(table.sorted_by(0, False, Progress()).order) == sorted(
        model.space.names(columns)
    )
    weights = model.parameters.class_weights()[table.sorted_by(3, True, Progress()).order, 1]
    assert (np.diff(weights) <= 0).all()


def test_maxent_counts_differ_by_lambda_times_the_weight(toy_run):
    run = toy_run(3, "maxent", tolerance=1e-7, C=2)
    model, columns, label = parts(run)
    numbers = dict(weight_table(model, columns, label, run, "", Progress()).numbers)
    assert numbers["empirical"] - numbers["expected"] == pytest.approx(numbers[label] / 2, abs=5e-3)
    assert numbers["λw"] == pytest.approx(numbers[label] / 2)


def test_naive_bayes_shows_its_counts_and_their_smoothed_shares(toy_run):
    run = toy_run(3, "naive-bayes", alpha=1)
    model, columns, label = parts(run)
    numbers = dict(weight_table(model, columns, label, run, "", Progress()).numbers)
    own = [run.corpus.texts[row] for row in run.split.train if run.corpus.labels[row][0] == label]
    counts = numbers["count"]
    assert counts[model.space.column("word:b2")] == " ".join(own).split().count("b2")
    assert numbers["q(x|y)"] == pytest.approx((counts + 1) / (counts + 1).sum())
