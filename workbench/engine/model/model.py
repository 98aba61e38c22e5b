"""A trained classifier of raw text."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import slices_of
from workbench.engine.base.options import Option
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import as_texts
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.contributions import explain_all, explained
from workbench.engine.model.file import read_contents, save_model
from workbench.engine.model.predicting import predict
from workbench.engine.model.predictions import Predictions
from workbench.engine.model.top_weights import model_weights

_COUNT = Option("count", "int", 10, "", low=1)

# Many texts are labelled in batches of this size, side by side, so that memory does not grow with them.
_BATCH_CHARACTERS = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model(ModelContents):
    """A trained model, which labels new texts. Make one with `workbench.train` or `workbench.load_model`.

    If it was trained on a table of numbers, give it a `Corpus` with the same columns instead of strings.

    >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
    >>> model.predict(["sorry, I will be home late"])
    ['ham']
    """

    def __repr__(self) -> str:
        return f"<Model: {self.recipe.describe()}; {len(self.classes)} classes>"

    def predict(self, texts: Iterable[str] | Corpus) -> list[Any]:
        """Return a label for each text.

        If a text can have several labels, each text gets a list of labels. If the model has several target
        words, a text that contains none of them gets the empty string.

        Args:
            texts: Strings, in which [[word]] marks a target, or a `Corpus`.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.predict(["claim your free prize now", "sorry, I will be home late"])
        ['spam', 'ham']
        """
        counts = self.learner.reads == "features" and all(each.only_counts for each in self.recipe.templates)
        if isinstance(texts, Corpus) or not counts:
            return self.apply(texts, Progress()).to_list()
        given = as_texts(texts)
        batches = list(slices_of(np.fromiter(map(len, given), np.int64, len(given)) + 20, _BATCH_CHARACTERS))

        def label(batch: slice, progress: Progress) -> list[Any]:
            return self.apply(given[batch], progress).to_list()

        return list(chain.from_iterable(map_threads(label, batches or [slice(0)], Progress(), "Batch")))

    def predict_proba(self, texts: Iterable[str] | Corpus) -> Array:
        """Probabilities of shape (texts, classes). Columns follow `classes`, and each row adds up to 1.

        If a text can have several labels, each label has a probability of its own.

        Args:
            texts: Strings, in which [[word]] marks a target, or a `Corpus`.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.predict_proba(["claim your free prize now"]).round().tolist()
        [[0.0, 1.0]]
        """
        return np.asarray(self.apply(texts, Progress()).calibrated(Progress()).probabilities)

    def scores(self, texts: Iterable[str] | Corpus) -> Array:
        """The raw scores, before they are turned into probabilities, of shape (texts, classes).

        The columns are in the order of `classes`. A higher score means that the class is more likely.

        Args:
            texts: Strings, in which [[word]] marks a target, or a `Corpus`.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> scores = model.scores(["claim your free prize now", "sorry, I will be home late", "on my way"])
        >>> scores.shape, scores.argmax(axis=1).tolist()
        ((3, 2), [1, 0, 0])
        """
        return np.asarray(self.apply(texts, Progress()).scores)

    def explain(self, text: str) -> dict[str, Any]:
        """Why a text gets its label: the `label`, its `bias`, and the `contributions` of the text's features.

        The contributions are listed strongest first. With the bias, they add up to the label's score.

        Args:
            text: One string, in which [[word]] marks a target.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> why = model.explain("claim your prize")
        >>> why["label"], sorted(why["contributions"])
        ('spam', ['word:claim', 'word:prize', 'word:your'])
        """
        found = self.apply([text], Progress())
        return {"label": found.labels[0], **explained(next(explain_all(found, Progress())), found.labels[0])}

    def top_weights(self, count: int = 10) -> dict[str, list[tuple[str, float]]]:
        """For each class, the features that are the strongest evidence for it, with their weights.

        The largest weight comes first.

        Args:
            count: How many features to give for each class.

        >>> corpus = workbench.Corpus.from_texts(["good film", "bad film"] * 2, ["+", "-"] * 2)
        >>> [name for name, _ in workbench.train(corpus, "naive-bayes", ["words"]).top_weights(1)["+"]]
        ['word:good']
        """
        return model_weights(self, _COUNT.parse(count))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `workbench.load_model` reads.

        Args:
            path: Where to write it, usually with the ending ".wbmodel".

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.save("spam.wbmodel")
        >>> workbench.load_model("spam.wbmodel").predict(["sorry, I will be home late"])
        ['ham']
        """
        save_model(self, path, Progress())

    def __reduce__(self) -> tuple[Any, ...]:
        """A script may copy a model or send it to another process. It travels as its file's bytes."""
        return model_from_bytes, (model_to_bytes(self, Progress()),)

    def apply(self, texts: Iterable[str] | Corpus, progress: Progress) -> Predictions:
        return predict(self, texts if isinstance(texts, Corpus) else raw_corpus(texts), progress)


def raw_corpus(texts: Iterable[str]) -> Corpus:
    """Its marks are left to be read text by text, so that no prediction depends on its batch."""
    given = as_texts(texts)
    return replace(Corpus.from_texts([""] * len(given)), texts=given)


def model_to_bytes(model: ModelContents, progress: Progress) -> bytes:
    """The content of its file."""
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, file := Path(folder, "model"), progress.quiet())
        return file.read_bytes()


def model_from_bytes(saved: bytes) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "model")).write_bytes(saved)
        return load_model(file, Progress())


def load_model(path: str | os.PathLike[str], progress: Progress) -> Model:
    return Model(**vars(read_contents(path, progress)))
