"""Training, scoring and tuning."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from workbench.api.arguments import (
    as_test,
    recipe_for,
    with_codebook,
)
from workbench.engine.asking.requests import sending_through
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.opening import scheduler_address
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.features.templates.base import Template
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.run import Run
from workbench.engine.workflows.evaluate import score_ablation, score_recipe
from workbench.engine.workflows.train import train_model
from workbench.engine.writing.strict_json import strict


def train(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    recipe: Mapping[str, Any] | Recipe | None = None,
    codebook: str | os.PathLike[str] | Mapping[str, str] | Codebook | None = None,
    **options: Any,
) -> Model:
    """Train a model on every labelled document. Each default is chosen to suit the corpus.

    Possible problems, such as a class with only one example, are reported through Python's `warnings`.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: Feature templates, as names such as "words" or as instances.
        weighting: How counts become values, such as "binary" or "tfidf".
        recipe: A run's `recipe`, or one from `workbench train --json`. Other arguments override it.
        codebook: A table of classes, or a dictionary from each class's name to its description. The model
            then learns from it and from the unlabelled texts too, and the corpus needs no labels.
        options: `seed`, `template_file`, and any option of the learner or the features, such as `C=1.0`.
            Write `_` for `-` in its name, as in `min_count=2`.

    >>> model = workbench.train(workbench.read("sample:spam"), "svm", ["words"], "tfidf", C=1.0)
    >>> model.predict(["claim your free prize now", "sorry, I will be home late"])
    ['spam', 'ham']
    """
    corpus = with_codebook(corpus, codebook)
    chosen = recipe_for(corpus, recipe, learner, templates, weighting, options, codebook is not None)
    model, notes = train_model(corpus, chosen, Progress())
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return model


def evaluate(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    cv: int | None = None,
    test: Corpus | None = None,
    open_test: bool = False,
    recipe: Mapping[str, Any] | Recipe | None = None,
    codebook: str | os.PathLike[str] | Mapping[str, str] | Codebook | None = None,
    **options: Any,
) -> Run:
    """Train a model, and score it on documents that it did not learn from.

    By default these are the validation set. A corpus of fewer than 1,000 documents is cross-validated
    instead. In both cases the test set is kept aside.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: Feature templates, as names such as "words" or as instances.
        weighting: How counts become values, such as "binary" or "tfidf".
        cv: Cross-validate: divide the corpus into this many parts, and score each in turn.
        test: Train on all of `corpus`, and score the model on this second corpus.
        open_test: Score on the test set. Do this once, when you have chosen your recipe.
        recipe: A run's `recipe`, or one from `workbench train --json`. Other arguments override it.
        codebook: As for `train`.
        options: As for `train`. Also `split`, the percentages for training, validation and test.

    >>> texts = ["claim your free prize", "sorry, I will be home late"]
    >>> new = workbench.Corpus.from_texts(texts, ["spam", "ham"])
    >>> run = workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", ["words"], test=new)
    >>> run.evaluated, run.accuracy
    (2, 1.0)
    """
    corpus = with_codebook(corpus, codebook)
    chosen = recipe_for(corpus, recipe, learner, templates, weighting, options, codebook is not None)
    return score_recipe(corpus, chosen, Progress(), test=as_test(test), cv=cv, open_test=open_test)


def tune(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    budget: float = 60,
    test: Corpus | None = None,
    scheduler: str = "",
    recipe: Mapping[str, Any] | Recipe | None = None,
    **options: Any,
) -> Run:
    """Search for a better recipe, and score the best one on documents that the search never saw.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: The learner from which the search starts.
        templates: The templates from which it starts.
        weighting: The weighting from which it starts.
        budget: How many seconds to search for.
        test: Search on all of `corpus`, and score the best recipe on this second corpus.
        scheduler: The address of a Dask cluster that you trust, to run the trials on.
        recipe: As for `evaluate`.
        options: As for `evaluate`.

    >>> corpus = workbench.read("sample:spam")
    >>> best = workbench.tune(corpus, budget=1)
    >>> workbench.train(corpus, recipe=best.recipe).classes
    ['ham', 'spam']
    """
    from workbench.engine.workflows.tune import tune_recipe

    start = recipe_for(corpus, recipe, learner, templates, weighting, options)
    return tune_recipe(corpus, start, budget, Progress(), test=as_test(test), scheduler=scheduler).best_run(
        Progress()
    )


def ablate(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    cv: int | None = None,
    test: Corpus | None = None,
    worth: bool = False,
    scheduler: str = "",
    recipe: Mapping[str, Any] | Recipe | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Find out which templates help: score with all of them, then leave out one at a time.

    Returns the dictionary that `workbench ablate --json` prints.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: The templates to leave out one by one.
        weighting: How counts become values, such as "binary" or "tfidf".
        cv: Cross-validate: divide the corpus into this many parts, and score each in turn.
        test: Train on all of `corpus`, and score the model on this second corpus.
        worth: Also return `worth`, which says how much of the gain over the baseline each template brings.
        scheduler: The address of a Dask cluster that you trust, to train on. The scores are the same.
        recipe: As for `evaluate`.
        options: As for `evaluate`.

    >>> grid = workbench.ablate(workbench.read("sample:spam"), "svm", ["words", "bigrams"])
    >>> [row["without"] for row in grid["rows"]]
    [None, 'words', 'bigrams']
    """
    chosen = recipe_for(corpus, recipe, learner, templates, weighting, options)
    grid = score_ablation(
        corpus, [chosen], Progress(), as_test(test), cv, worth, scheduler_address(scheduler)
    )
    return strict(grid.to_json())


def allow_sending(server: str, *, allow_http: bool = False) -> AbstractContextManager[None]:
    """Within this `with` block, the learner `prompt` may send texts to one server. Elsewhere it sends none.

    The key is taken from WORKBENCH_API_KEY, or else from the system's keyring.

    Args:
        server: The base address of an OpenAI-compatible API. Any other server is still refused.
        allow_http: Let the texts and the key go unencrypted to another computer.

    >>> corpus, address = workbench.read("sample:spam"), "http://127.0.0.1:8080/v1"
    >>> with workbench.allow_sending(address):
    ...     model = workbench.train(corpus, "prompt", server=address, model="smollm2")
    >>> model.classes
    ['ham', 'spam']
    """
    from workbench.engine.workflows.ask import sender_to

    return sending_through(sender_to(str(server), allow_http))
