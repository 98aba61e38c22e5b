"""Each template's share of the gain, against the definition of the Shapley value."""

import itertools
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import workbench
from tests.engine.model.test_label_kinds import STEPS, rated, tagged
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.comparison import worth
from workbench.engine.comparison.worth import template_worths

P = Progress()
CASES = {
    "texts": (lambda: workbench.read("sample:spam"), ["words", "patterns", "metadata"], {}),
    "naive-bayes": (
        lambda: workbench.read("sample:topics"),
        ["words", "bigrams"],
        {"learner": "naive-bayes"},
    ),
    "selection": (lambda: workbench.read("sample:topics"), ["words", "bigrams"], {"select": 200}),
    "several": (lambda: tagged(120, 0), ["words", "bigrams"], {}),
    "ordered": (lambda: rated(150, 0), ["words", "bigrams"], {"order": STEPS, "main_score": "mean-error"}),
    "names": (lambda: workbench.read("sample:names"), ["token-words", "token-shapes"], {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_worth_is_the_mean_gain_over_every_order_of_real_runs(case):
    read, names, options = CASES[case]
    corpus = read()
    run = workbench.evaluate(corpus, templates=names, **options)

    @cache
    def score(templates):
        if not templates:
            return run.main_score["baseline"]
        return workbench.evaluate(corpus, templates=sorted(templates), **options).main_score["value"]

    found, sign = template_worths(run, P), -1 if case == "ordered" else 1
    for name, own in found.templates.items():
        before = [frozenset(order[: order.index(name)]) for order in itertools.permutations(names)]
        assert own.share == pytest.approx(sign * np.mean([score(b | {name}) - score(b) for b in before]))
        assert own.alone == pytest.approx(score(frozenset([name])))
        assert own.added_last == pytest.approx(
            sign * (score(frozenset(names)) - score(frozenset(names) - {name}))
        )
    assert not found.sampled


def test_a_target_word_with_no_features_falls_back_on_its_commonest_sense():
    serve, plant = workbench.read("sample:serve"), workbench.read("sample:plant")
    nouns = plant.take([row for row, text in enumerate(plant.texts) if "he plant " in text])
    parts = serve.take(range(150)), nouns
    both = {
        name: [*getattr(parts[0], name), *getattr(parts[1], name)] for name in ("texts", "labels", "targets")
    }
    tasks = ["serve"] * 150 + ["plant"] * len(nouns)
    corpus = replace(serve, **both, ids=list(map(str, range(len(tasks)))), tasks=tasks, columns={}, fields={})
    run = workbench.evaluate(corpus, templates=["context", "object-head"])
    assert template_worths(run, P).templates["object-head"].alone > run.main_score["baseline"] + 0.05


@pytest.mark.slow
def test_syntax_is_worth_much_for_the_verb_and_nothing_for_the_noun(monkeypatch):
    runs = [workbench.evaluate(workbench.read(f"sample:{word}")) for word in ("serve", "plant")]
    verb, noun = (template_worths(run, P).templates for run in runs)
    assert verb["subcat"].share == pytest.approx(0.115, abs=0.01) and not verb["subcat"].within_noise
    assert noun["subcat"].within_noise and abs(noun["subcat"].share) < 0.01
    monkeypatch.setattr(worth, "_MOST_ROWS", 0)
    sampled = template_worths(runs[0], P)
    assert sampled.sampled and "±" in sampled.written("subcat")
    assert sum(each.share for each in sampled.templates.values()) == pytest.approx(
        sampled.whole.gain_over_baseline
    )
    assert (
        sum(abs(each.share - verb[name].share) <= each.doubt for name, each in sampled.templates.items()) >= 6
    )


def test_the_command_gives_shares_that_add_up_and_the_grid_has_their_sign(capsys):
    line = ["ablate", "sample:word-order", "--templates", "words,bigrams", "--worth"]
    assert dispatch([*line, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    main, without = found["main_score"], found["rows"][2]
    assert sum(found["worth"].values()) == pytest.approx(main["value"] - main["baseline"])
    assert without["adds"] == pytest.approx(found["worth_details"]["bigrams"]["added_last"])
    assert without["adds"] > 0.4 and without["significant"]
    assert dispatch(line) == 0 and "loses 48.0*" in capsys.readouterr().out
    assert dispatch([*line, "--learners", "svm,maxent"]) == 2
