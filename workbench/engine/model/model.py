"""A trained classifier of raw text."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Rows, softmax
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import as_texts
from workbench.engine.corpus.kinds import Kind, OfKind
from workbench.engine.corpus.marks import unmark
from workbench.engine.corpus.targets import find_target
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.base import Parameters
from workbench.engine.model.columns import as_in_training
from workbench.engine.model.decision import vote
from workbench.engine.model.recipe import Recipe

_BATCH = 4096


class Calibration:
    """The factor that turns scores into log probabilities. It costs fits, so it waits until wanted."""

    def __init__(self, scale: float | Callable[[Progress], float]) -> None:
        self._scale = scale
        self._lock = threading.Lock()

    def scale(self, progress: Progress) -> float:
        while not self._lock.acquire(timeout=0.05):
            progress.check()
        try:
            if callable(self._scale):
                self._scale = float(self._scale(progress))
            return self._scale
        finally:
            self._lock.release()


@dataclass(frozen=True, eq=False)
class TaskModel:
    """The classifier for one task: a whole corpus, or one of its target words."""

    classes: tuple[str, ...]
    # Training documents by class.
    class_counts: tuple[int, ...]
    space: FeatureSpace
    parameters: Parameters
    calibration: Calibration
    # The lower-case forms by which the target is found in unmarked text.
    target_forms: tuple[str, ...] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    def probabilities(self, scores: Array, progress: Progress) -> Array:
        return softmax(scores * self.calibration.scale(progress))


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

    @property
    def labels(self) -> list[str]:
        names = (*self.model.classes, "")
        return [names[class_id] for class_id in self.predicted.tolist()]

    def probabilities(self, progress: Progress) -> Array:
        scale = np.ones((len(self.rows), 1))
        for task, positions in self.by_task.items():
            scale[positions] = self.model.tasks[task].calibration.scale(progress)
        return softmax(self.scores * scale)


@dataclass(frozen=True, eq=False, repr=False)
class Model(OfKind):
    """Predicts raw text. Make one with `workbench.train` or `workbench.load_model`."""

    recipe: Recipe
    tasks: Mapping[str, TaskModel]
    # The kind of corpus that it learnt from, and which of its documents, in words.
    kind: Kind = "texts"
    learnt_from: str = ""
    # What each column of its training table was used for.
    roles: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Model: {self.recipe.describe()}; {len(self.classes)} classes>"

    @cached_property
    def classes(self) -> list[str]:
        """The labels, in code-point order."""
        return sorted({name for task in self.tasks.values() for name in task.classes})

    @cached_property
    def fields(self) -> list[str]:
        """The fields and numeric columns that it reads beside the text."""
        needs = (task.space.needs.get("metadata", ()) for task in self.tasks.values())
        return list(dict.fromkeys(name for names in needs for name in names))

    @cached_property
    def _field_features(self) -> set[str]:
        spaces = [task.space for task in self.tasks.values()]
        return {name for space in spaces for name in space.names(space.ranges.get("metadata", ()))}

    def reads_as_number(self, field: str) -> bool:
        """A number's feature is named after its column alone; a category's has the value too."""
        return f"metadata:{' '.join(field.split())}" in self._field_features

    def predict(self, texts: Iterable[str] | Corpus) -> list[str]:
        """A label for each text."""
        return self.apply(texts, Progress()).labels

    def predict_proba(self, texts: Iterable[str] | Corpus) -> Array:
        """Texts by classes; each row adds up to 1."""
        return self.apply(texts, Progress()).probabilities(Progress())

    def scores(self, texts: Iterable[str] | Corpus) -> Array:
        """Texts by classes, before calibration."""
        return self.apply(texts, Progress()).scores

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `workbench.load_model` reads."""
        from workbench.engine.model.file import save_model

        save_model(self, path, Progress())

    def __reduce__(self) -> tuple[Any, ...]:
        """A script may copy a model or send it to another process. It travels as its file's bytes."""
        from workbench.engine.model.file import model_from_bytes, model_to_bytes

        return model_from_bytes, (model_to_bytes(self),)

    def apply(self, texts: Iterable[str] | Corpus, progress: Progress) -> Predictions:
        """Score documents that the model has not met, finding their targets where they are not marked."""
        if isinstance(texts, Corpus):
            corpus = texts
        else:
            # Marks are read text by text below, so that no prediction depends on its batch.
            given = as_texts(texts)
            corpus = replace(Corpus.from_texts(given), texts=given, targets=None)
        corpus = as_in_training(self, corpus, progress)
        if self.has_targets:
            corpus = self._with_targets(corpus, progress)
        found = self.score_rows(
            FeatureCache(corpus, one_recipe=True), corpus, np.arange(len(corpus)), progress
        )
        notes = [note for task in found.by_task for note in self.tasks[task].space.warnings_for(corpus)]
        if lost := int((found.predicted < 0).sum()):
            notes.append(f"{lost:,} texts have none of the model's target words, and so get no label.")
        return replace(found, warnings=tuple(dict.fromkeys(notes)))

    def _with_targets(self, corpus: Corpus, progress: Progress) -> Corpus:
        # Where words share a form, as "bank.n" and "bank.v" do, the commoner one takes it.
        by_size = sorted(self.tasks, key=lambda task: sum(self.tasks[task].class_counts))
        task_of = {form: task for task in by_size for form in self.tasks[task].target_forms}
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
        predicted = np.full(len(rows), -1, dtype=np.int32)
        column_of = {name: index for index, name in enumerate(self.classes)}
        threshold = self.recipe.decision.threshold

        def score(task: str, progress: Progress) -> None:
            part = self.tasks[task]
            columns = np.array([column_of[name] for name in part.classes])
            for start in range(0, len(by_task[task]), _BATCH):
                positions = by_task[task][start : start + _BATCH]
                share = progress.part(
                    start / len(by_task[task]), (start + len(positions)) / len(by_task[task])
                )
                share.update("Scoring")
                own = part.parameters.scores(part.space.transform(cache, rows[positions], share))
                scores[positions[:, None], columns] = own
                shifted = threshold is not None and len(columns) == 2
                predicted[positions] = columns[
                    (own[:, 1] > threshold) * 1 if shifted else part.parameters.decide(own)
                ]

        map_threads(score, list(by_task), progress, "Scoring word")
        voted = predicted
        if discourses := corpus.fields.get(self.recipe.decision.vote):
            tasks = corpus.tasks or [""] * len(corpus)
            voted = vote(
                predicted, [(tasks[row], discourses[row]) if discourses[row] else None for row in rows]
            )
        return Predictions(self, cache, rows, by_task, scores, voted, predicted)
