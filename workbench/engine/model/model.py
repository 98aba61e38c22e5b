"""A trained classifier of raw text."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import as_texts
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.marks import unmark
from workbench.engine.corpus.numbering import NO_CLASS, ClassMap
from workbench.engine.corpus.sentences import as_tokens, sentences_of, words_of
from workbench.engine.corpus.targets import find_target
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.of_document import cut_sentence
from workbench.engine.learners.base import Inputs, Learner, batches
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.columns import as_in_training
from workbench.engine.model.packing import read_contents, save_model
from workbench.engine.model.schemes import scheme_for
from workbench.engine.model.schemes.base import LabelScheme

_BATCH = 4096


def said(answers: Array, classes: Sequence[str]) -> list[tuple[str, ...]]:
    if answers.ndim == 1:
        return [(classes[at],) if at >= 0 else () for at in answers.tolist()]
    return [tuple(classes[at] for at in np.flatnonzero(row).tolist()) or (NONE,) for row in answers]


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model says of some rows. Columns and class ids follow `model.classes`."""

    model: "Model"
    cache: FeatureCache
    rows: Rows
    # Which of the rows each task's classifier scored. A row with no known target word is in none.
    by_task: Mapping[str, Rows]
    scores: Array
    # -1 for a row that no task claims.
    predicted: Array
    before_vote: Array
    warnings: tuple[str, ...] = ()
    # With several labels a text, rows by classes. `predicted` is then the best one.
    marks: Array | None = None
    # Of raw sentences given to a model of tokens: what it says of all their tokens, where each sentence
    # starts among those and the last ends, and which token stands for each text.
    tagged: "Predictions | None" = None
    starts: Array | None = None
    marked: Array | None = None

    @property
    def tokens(self) -> list[list[tuple[str, str]]] | None:
        """By raw sentence, each token and its label."""
        if self.tagged is None or self.starts is None:
            return None
        corpus = self.tagged.cache.corpus
        pairs = list(zip(words_of(corpus, self.tagged.rows), self.tagged.labels, strict=True))
        return [pairs[start:stop] for start, stop in pairwise(self.starts.tolist())]

    @property
    def answers(self) -> Array:
        return self.predicted if self.marks is None else self.marks

    @property
    def said(self) -> list[tuple[str, ...]]:
        """Each row's labels, as a corpus would hold them."""
        return said(self.answers, self.model.classes)

    @property
    def labels(self) -> list[str]:
        names = (*self.model.classes, "")
        return [names[class_id] for class_id in self.predicted.tolist()]

    @property
    def label_lists(self) -> list[list[str]]:
        return [[name for name in names if name != NONE] for names in self.said]

    def probabilities(self, progress: Progress) -> Array:
        scale = np.ones((len(self.rows), 1))
        for task, positions in self.by_task.items():
            scale[positions] = self.model.tasks[task].calibration.scale(progress)
        return self.model.scheme.probabilities(self.scores, scale)


@dataclass(frozen=True, eq=False, repr=False)
class Model(ModelContents):
    """Predicts raw text. Make one with `workbench.train` or `workbench.load_model`.

    A model of a numeric table takes a `Corpus` with the same columns or fields in place of strings.

    >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
    >>> model.predict(["sorry, I will be home late"])
    ['ham']
    """

    def __repr__(self) -> str:
        return f"<Model: {self.recipe.describe()}; {len(self.classes)} classes>"

    @cached_property
    def classes(self) -> list[str]:
        """The labels, in code-point order, which is the order of the columns of scores.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.classes
        ['ham', 'spam']
        """
        return sorted({name for task in self.tasks.values() for name in task.classes})

    @cached_property
    def scheme(self) -> LabelScheme:
        return scheme_for(self, self.recipe.decision)

    @cached_property
    def learner(self) -> Learner:
        """As it learnt this kind of label."""
        return self.scheme.learner(self.recipe.learner)

    def predict(self, texts: Iterable[str] | Corpus) -> list[Any]:
        """A label for each text; "" for one that has none of a model's several target words.

        A model of several labels a text gives a list of them for each.

        Args:
            texts: Strings, in which [[word]] marks a target, or a `Corpus`.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.predict(["claim your free prize now", "sorry, I will be home late"])
        ['spam', 'ham']
        """
        found = self.apply(texts, Progress())
        return found.labels if found.marks is None else found.label_lists

    def predict_proba(self, texts: Iterable[str] | Corpus) -> Array:
        """Probabilities of shape (texts, classes). Columns follow `classes`, and each row adds up to 1.

        With several labels a text, each label has a probability of its own.

        Args:
            texts: Strings, in which [[word]] marks a target, or a `Corpus`.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.predict_proba(["claim your free prize now"]).round().tolist()
        [[0.0, 1.0]]
        """
        return self.apply(texts, Progress()).probabilities(Progress())

    def scores(self, texts: Iterable[str] | Corpus) -> Array:
        """The learner's scores before calibration, of shape (texts, classes). Columns follow `classes`.

        Args:
            texts: Strings, in which [[word]] marks a target, or a `Corpus`.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> scores = model.scores(["claim your free prize now", "sorry, I will be home late", "on my way"])
        >>> scores.shape, scores.argmax(axis=1).tolist()
        ((3, 2), [1, 0, 0])
        """
        return self.apply(texts, Progress()).scores

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `workbench.load_model` reads.

        Args:
            path: Where to write it, by custom with the ending ".wbmodel".

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.save("spam.wbmodel")
        >>> workbench.load_model("spam.wbmodel").predict(["sorry, I will be home late"])
        ['ham']
        """
        save_model(self, path, Progress())

    def __reduce__(self) -> tuple[Any, ...]:
        """A script may copy a model or send it to another process. It travels as its file's bytes."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "model"))
            return model_from_bytes, (file.read_bytes(),)

    def apply(self, texts: Iterable[str] | Corpus, progress: Progress) -> Predictions:
        """Score documents that the model has not met, finding their targets where they are not marked."""
        corpus = as_in_training(self, texts if isinstance(texts, Corpus) else raw_corpus(texts), progress)
        if self.has_targets:
            corpus = self._with_targets(corpus, progress)
        found = self.score_rows(
            FeatureCache(corpus, one_recipe=True), corpus, np.arange(len(corpus)), progress
        )
        if self.has_sequences and not corpus.has_sequences:
            found = self._with_tokens(found, progress)
        notes = [note for task in found.by_task for note in self.tasks[task].space.warnings_for(corpus)]
        if found.tagged is not None:
            notes = [note for note in notes if not note.startswith("No target word")]
        if lost := int((found.predicted < 0).sum()):
            notes.append(f"{lost:,} texts have none of the model's target words, and so get no label.")
        return replace(found, warnings=tuple(dict.fromkeys(notes)))

    def _with_tokens(self, found: Predictions, progress: Progress) -> Predictions:
        """Raw sentences are tagged whole. A text's own label is its marked token's, or else its first's."""
        texts = found.cache.corpus
        cut = [
            cut_sentence(text, texts.target(row)) for row, text in checked(enumerate(texts.texts), progress)
        ]
        corpus = as_tokens([words for words, _ in cut])
        tagged = self.score_rows(
            FeatureCache(corpus, one_recipe=True), corpus, np.arange(len(corpus)), progress
        )
        starts = np.cumsum([0, *(len(words) for words, _ in cut)])
        marked = np.where(np.diff(starts) > 0, starts[:-1] + np.array([at for _, at in cut], np.intp), -1)
        if self.learner.tags_sentences:
            filled, rows = marked >= 0, marked[marked >= 0]
            found.scores[filled], found.predicted[filled] = tagged.scores[rows], tagged.predicted[rows]
        return replace(found, tagged=tagged, starts=starts, marked=marked)

    def _with_targets(self, corpus: Corpus, progress: Progress) -> Corpus:
        task_of = self.task_of_form
        texts, targets, tasks = [], [], []
        for row, text in enumerate(corpus.texts):
            progress.check()
            target, named = corpus.target(row), corpus.tasks[row] if corpus.tasks else ""
            if target is None:
                text, target = unmark(text)
            target = target or find_target(text, task_of.keys())
            texts.append(text)
            targets.append(target)
            tasks.append(named or task_of.get(text[slice(*target)].lower() if target else "", ""))
        return replace(corpus, texts=texts, targets=targets, tasks=None if "" in self.tasks else tasks)

    def score_rows(self, cache: FeatureCache, corpus: Corpus, rows: Rows, progress: Progress) -> Predictions:
        """Score rows of a corpus whose features are in `cache`."""
        if "" in self.tasks:
            by_task = {"": np.arange(len(rows))}
        else:
            known = [task for task in corpus.task_names if task in self.tasks]
            by_task = {
                task: positions
                for task in known
                if len(positions := np.flatnonzero(corpus.in_task(task, rows)))
            }
        scores = np.full((len(rows), len(self.classes)), -np.inf)
        predicted = np.full(len(rows), NO_CLASS, dtype=np.int32)

        def score(name: str, progress: Progress) -> None:
            task, members = self.tasks[name], by_task[name]
            to_model = ClassMap(task.classes, self.classes)
            sentences = sentences_of(corpus, rows[members])
            for some in batches(len(members), sentences, _BATCH):
                batch, share = (
                    members[some],
                    progress.part(some.start / len(members), some.stop / len(members)),
                )
                share.update("Scoring")
                X = task.space.transform(cache, rows[batch], share)
                own, chosen = self.scheme.judge(
                    task.parameters, Inputs(X, None if sentences is None else sentences[some])
                )
                scores[batch[:, None], to_model.ids], predicted[batch] = own, to_model.widen_ids(chosen)

        map_threads(score, list(by_task), progress, "Scoring word")
        voted = self.scheme.vote(predicted, corpus, rows)
        marks = self.scheme.marks(scores, next(iter(self.tasks.values())).parameters, self.classes)
        return Predictions(self, cache, rows, by_task, scores, voted, predicted, marks=marks)


def raw_corpus(texts: Iterable[str]) -> Corpus:
    """Its marks are left to be read text by text, so that no prediction depends on its batch."""
    given = as_texts(texts)
    return replace(Corpus.from_texts([""] * len(given)), texts=given)


def model_from_bytes(saved: bytes) -> Model:
    """Users' pickles name this function by its path."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "model")).write_bytes(saved)
        return Model(**vars(read_contents(file, Progress())))
