"""Bare words in bans and the second tokeniser, and that earlier recipes have neither."""

import pytest

import workbench
from workbench import Corpus
from workbench.engine.base.progress import Progress
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe


def names(text, templates="words", **options):
    model = workbench.train(
        Corpus.from_texts([text, "zz"], ["a", "b"]), learner="naive-bayes", templates=templates, **options
    )
    space = model.tasks[""].space
    return {name for name in space.names(range(space.size)) if "zz" not in name}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L’eau qu'il d'été", "l' eau qu' il d' été"),
        ("dell'arte un'ora", "dell' arte un' ora"),
        ("aujourd'hui don't o'clock c'mon all's", "aujourd'hui don't o'clock c'mon all's"),
        ("\ufb01nal \uff26\uff32\uff25\uff25 \uff11\uff12", "final free 12"),
    ],
)
def test_the_second_tokeniser(text, words):
    assert names(text) == {f"word:{word}" for word in words.split()}


def test_the_first_tokeniser_is_kept():
    assert names("l'eau \ufb01n", tokeniser=1) == {"word:l'eau", "word:\ufb01n"}


def test_a_bare_word_bans_every_feature_that_holds_it():
    left = names("Free entry for freedom", "words,bigrams", banned=["FREE"])
    assert names("Free entry for freedom", "words,bigrams") - left == {"word:free", "bigram:free entry"}
    assert names("serving soup", stemming=True, banned=["served"]) == {"word:soup"}


def test_a_recipe_from_before_takes_exact_names_and_an_idle_ban_is_warned_of():
    corpus = workbench.read("sample:spam")
    old = Recipe.from_json({"templates": ["words"], "feature_options": {"banned": ["free", "word:win"]}})
    assert old.options.tokeniser == 1
    [warning] = [
        line for line in run_recipe(Experiment(corpus), old, Progress()).warnings if "Leaving out" in line
    ]
    assert '"free"' in warning
    assert "win" not in warning
    new = old.with_settings({"ban-words": True})
    assert not [
        line for line in run_recipe(Experiment(corpus), new, Progress()).warnings if "Leaving out" in line
    ]
