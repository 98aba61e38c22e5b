import json

import pytest

from workbench import Corpus, WorkbenchError
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.learners import LEARNERS
from workbench.engine.model.recipe import Recipe, build_recipe

BASE = Recipe.default(Corpus.from_texts(["a b", "c d"], ["x", "y"])).with_templates(["words"])


@pytest.mark.parametrize("learner", LEARNERS.names())
def test_a_recipe_survives_json(learner):
    recipe = build_recipe(
        BASE,
        learner=learner,
        templates=TEMPLATES.names(),
        seed=7,
        split="60/20/20",
        settings={"min_count": "2"},
    )
    assert Recipe.from_json(json.loads(json.dumps(recipe.to_json(), allow_nan=False))) == recipe
    assert recipe.settings() == {"min-count": 2, "protocol": "hold-out", "shares": (60, 20, 20)}


def test_the_weighting_follows_the_learner_until_it_is_chosen():
    assert (BASE.learner.name, BASE.weighting) == ("svm", "tfidf")
    assert BASE.with_learner("naive-bayes").weighting == "count"
    assert build_recipe(BASE, weighting="binary").with_learner("naive-bayes").weighting == "binary"
    assert build_recipe(BASE, learner="naive-bayes", weighting="tfidf").weighting == "tfidf"


def test_a_run_is_named_by_what_changed():
    changed = build_recipe(BASE, templates="trigrams,bigrams", settings={"C": 2})
    assert changed.changes_from(BASE) == ["+ bigrams, trigrams", "− words", "C = 2"]
    assert BASE.changes_from(BASE) == []


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"learner": "svn"}, "Choose from: svm"),
        ({"templates": "word"}, "Choose from: .*words"),
        ({"weighting": "idf"}, "Choose from: count"),
        ({"seed": -1}, "not a valid value for seed"),
        ({"settings": {"C": "nan"}}, "not a valid value for C"),
        ({"settings": {"C": "-1"}}, "not a valid value for C"),
        ({"settings": {"epochs": "1.5"}}, "a whole number"),
        ({"settings": {"alpha": "1"}}, 'no option "alpha" with svm'),
        ({"settings": {"context.window": "3"}}, "which is off"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_right_ones(choices, words):
    with pytest.raises(WorkbenchError, match=words):
        build_recipe(BASE, **choices)


@pytest.mark.parametrize(
    "saved",
    [
        [],
        {"templates": 3},
        {"templates": ["words"], "lerner": "svm"},
        {"templates": ["words"], "template_versions": {"words": 99}},
    ],
)
def test_json_that_is_no_recipe_is_refused(saved):
    with pytest.raises(WorkbenchError):
        Recipe.from_json(saved)


def test_a_threshold_stays_with_the_learner_whose_scores_it_suits():
    careful = BASE.with_settings({"threshold": 0.4})
    assert careful.with_learner(careful.learner.with_values({"C": 2})).decision.threshold == 0.4
    assert careful.with_learner("naive-bayes").decision.threshold is None
    assert build_recipe(careful, learner="maxent", settings={"threshold": 1}).decision.threshold == 1
