"""Predictions beside their right answers. Every score on a screen or in a file comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import Entity, entities, marks_entities
from workbench.engine.corpus.labels.numbering import NO_CLASS, ClassMap
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.evaluation import intervals
from workbench.engine.learners.base import Dataset, Inputs, Parameters
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.predictions import Predictions, label_sets
from workbench.engine.model.schemes.base import LabelScheme, Metric
from workbench.engine.model.schemes.class_scores import ClassScores
from workbench.engine.model.schemes.single import SingleLabel

# The attributes that hold one entry for each scored row.
BY_ROW = ("rows", "scores", "predicted", "before_vote", "majority", "marks", "confidence", "weights")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Rows are in corpus order; columns and class ids follow `corpus.classes`."""

    corpus: Corpus
    rows: Rows
    # float32 in a run; minus infinity for a class that the row's model never saw.
    scores: Array
    predicted: Array
    before_vote: Array
    # What always guessing the training part's commonest class, or each word's commonest sense, predicts.
    majority: Array
    scheme: LabelScheme = field(default_factory=SingleLabel)
    # With several labels a text, rows by classes. `predicted` is then the best one.
    marks: Array | None = None
    # The probability that the model gave each answer, where that is known.
    confidence: Array | None = None
    # How many documents each row stands for, where like rows were counted together.
    weights: Array | None = None

    @classmethod
    def of(cls, found: Predictions) -> "Evaluation":
        model, corpus = found.model, found.corpus
        to_corpus = ClassMap(model.classes, corpus.classes)
        majority = np.full(len(found.rows), NO_CLASS, dtype=np.int32)
        for name, members in found.by_task.items():
            task = model.tasks[name]
            majority[members] = ClassMap(task.classes, corpus.classes).ids[np.argmax(task.class_counts)]
        scores = to_corpus.widen_columns(found.scores.astype(np.float32), -np.inf)
        predicted, before_vote = to_corpus.widen_ids(found.predicted), to_corpus.widen_ids(found.before_vote)
        marks = None if found.marks is None else to_corpus.widen_columns(found.marks, False)
        return cls(corpus, found.rows, scores, predicted, before_vote, majority, model.scheme, marks)

    @classmethod
    def of_parameters(
        cls,
        parameters: Parameters,
        problem: Dataset,
        X: Matrix,
        corpus: Corpus,
        rows: Rows,
        scheme: LabelScheme,
    ) -> "Evaluation":
        """For parameters that are in no model yet, such as one epoch's. `X` is the input of the rows."""
        to_corpus = ClassMap(problem.classes, corpus.classes)
        own, chosen = scheme.judge(parameters, Inputs(X, sentences_of(corpus, rows)))
        before_vote = to_corpus.widen_ids(chosen)
        majority = np.full(len(rows), to_corpus.ids[problem.class_sizes().argmax()])
        scores = to_corpus.widen_columns(own, -np.inf)
        if (marks := scheme.marks(own, parameters, problem.classes)) is not None:
            marks = to_corpus.widen_columns(marks, False)
        voted = scheme.vote(before_vote, corpus, rows)
        return cls(corpus, rows, scores, voted, before_vote, majority, scheme, marks)

    @classmethod
    def of_ids(cls, corpus: Corpus, rows: Rows, predicted: Array) -> "Evaluation":
        """For answers that come with no scores."""
        return cls(corpus, rows, np.empty((len(rows), 0)), predicted, predicted, np.full(len(rows), NO_CLASS))

    @classmethod
    def of_points(cls, truth: Array, predicted: Array) -> "Evaluation":
        """For examples of no corpus, such as the playground's. Classes are numbers that occur in `truth`."""
        corpus = Corpus([""] * len(truth), [(str(each),) for each in truth.tolist()], [""] * len(truth))
        present, first = np.unique(truth, return_index=True)
        return cls.of_ids(corpus, np.arange(len(truth)), corpus.y[first][present.searchsorted(predicted)])

    @classmethod
    def of_labels(
        cls, model: ModelContents, truth: Sequence[Answers], answers: Array, **more: Array
    ) -> "Evaluation":
        """For a model's answers on documents of which only the right labels are known."""
        # One more document for each of the model's classes, which is not scored, gives the corpus them all.
        labels = [*truth, *((name,) for name in model.classes)]
        corpus = Corpus([""] * len(labels), labels, [""] * len(labels), multi_label=answers.ndim == 2)
        to_corpus = ClassMap(model.classes, corpus.classes)
        marks = to_corpus.widen_columns(answers, False) if answers.ndim == 2 else None
        predicted = to_corpus.widen_ids(answers) if marks is None else marks.argmax(axis=1)
        judged = cls.of_ids(corpus, np.arange(len(truth)), predicted)
        return replace(judged, scheme=model.scheme, marks=marks, **more)  # type: ignore[arg-type]

    @classmethod
    def pooled(cls, parts: Sequence["Evaluation"]) -> "Evaluation":
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in parts[0].by_row
        }
        return replace(parts[0], **arrays).subset(np.argsort(arrays["rows"]))

    def subset(self, positions: Array) -> "Evaluation":
        """Some of the scored rows, by mask or position."""
        return replace(self, **{name: values[positions] for name, values in self.by_row.items()})

    @property
    def by_row(self) -> dict[str, Any]:
        return {name: values for name in BY_ROW if (values := getattr(self, name)) is not None}

    @property
    def answers(self) -> Array:
        return self.predicted if self.marks is None else self.marks

    def labels_at(self, at: int) -> tuple[str, ...]:
        """The labels that the row at a position was given."""
        return label_sets(self.answers[at : at + 1], self.corpus.classes)[0]

    def mistaken_about(self, class_id: int) -> Array:
        """A mask of the rows in which a class was missed, or given wrongly."""
        if self.marks is None:
            return (self.truth == class_id) != (self.predicted == class_id)
        return self.corpus.in_class(class_id)[self.rows] != self.marks[:, class_id]

    def log_loss(self, probabilities: Array) -> float:
        return self.scheme.log_loss(probabilities, self.answers, self.corpus, self.rows)

    @cached_property
    def figures(self) -> list[Metric]:
        found = self.scheme.figures(self.answers, self.predicted, self.corpus, self.rows)
        return found if self.entity_f1 is None else [Metric("entity_f1", "entity F1", self.entity_f1), *found]

    def for_task(self, task: str) -> "Evaluation":
        return self.subset(self.corpus.in_task(task, self.rows)) if task else self

    def __len__(self) -> int:
        return len(self.rows)

    def is_right(self, predicted: Array) -> Array:
        return self.scheme.correct(predicted, self.corpus, self.rows)

    @cached_property
    def correct(self) -> Array:
        return self.is_right(self.answers)

    @cached_property
    def truth(self) -> Array:
        return self.scheme.truth(self.predicted, self.corpus, self.rows)

    @cached_property
    def accuracy(self) -> float:
        return float(np.average(self.correct, weights=self.weights))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy."""
        size = self.documents / intervals.inflation(self.correct - self.accuracy, self.sentences)
        return intervals.wilson_interval(self.accuracy * size, size)

    @property
    def documents(self) -> int:
        return len(self) if self.weights is None else int(self.weights.sum())

    def at_least(self, confidence: float) -> "Evaluation":
        """The answers of which the model was this sure."""
        assert self.confidence is not None
        return self.subset(self.confidence >= confidence)

    def at_threshold(self, threshold: float) -> "Evaluation":
        """Of two classes, the answers if the second were given above this score, and with no vote."""
        predicted = (self.scores[:, 1] > threshold).astype(self.predicted.dtype)
        return replace(self, predicted=predicted, before_vote=predicted)

    def wrong_in(self, edited: Corpus) -> Array:
        """A mask of the errors, by labels that may have been corrected since. Renaming changes nothing."""
        wrong, ids = ~self.correct, {name: at for at, name in enumerate(edited.classes)}
        if self.marks is None:
            renumbered = np.array([*(ids.get(name, NO_CLASS) for name in self.corpus.classes), NO_CLASS])
            was, now = renumbered[self.corpus.y[self.rows]], edited.y[self.rows]
            changed = (self.predicted >= 0) & (was != NO_CLASS) & (was != now)
            wrong[changed] = ((now != NO_CLASS) & (renumbered[self.predicted] != now))[changed]
        return wrong

    @cached_property
    def sentences(self) -> Array | None:
        return sentences_of(self.corpus, self.rows)

    @cached_property
    def by_class(self) -> ClassScores:
        return self.scheme.metrics(self.answers, self.corpus, self.rows, self.weights)

    @property
    def macro_f1(self) -> float:
        return self.by_class.macro_f1

    @property
    def weakest_class(self) -> str:
        return self.corpus.classes[
            int(np.argmin(np.where(self.by_class.support > 0, self.by_class.f1, np.inf)))
        ]

    @cached_property
    def baseline(self) -> float:
        return float(self.is_right(self.majority).mean())

    def gain_over(self, other: "Evaluation") -> float:
        return self.accuracy - other.accuracy

    @property
    def gain_over_baseline(self) -> float:
        return self.accuracy - self.baseline

    @property
    def gain_from_vote(self) -> float:
        return self.accuracy - self.accuracy_before_vote

    @property
    def no_better_than_guessing(self) -> bool:
        """Whether it gains at most three points on the baseline, and even that may be luck."""
        return self.gain_over_baseline <= 0.03 and self.interval[0] <= self.baseline

    @cached_property
    def accuracy_before_vote(self) -> float:
        return float(self.is_right(self.before_vote).mean())

    @cached_property
    def entities(self) -> tuple[set[Entity], set[Entity]] | None:
        """The true entities and the predicted ones, or None unless the labels mark stretches of tokens."""
        if self.sentences is None or not marks_entities(self.corpus.classes):
            return None
        classes = self.corpus.classes
        return entities(self.truth, classes, self.sentences), entities(
            self.predicted, classes, self.sentences
        )

    @property
    def entities_right(self) -> int:
        return len(self.entities[0] & self.entities[1]) if self.entities else 0

    @cached_property
    def entity_f1(self) -> float | None:
        """F1 over whole entities: one is right only if its start, its end and its type all are."""
        if self.entities is None:
            return None
        real, claimed = self.entities
        return 2 * self.entities_right / max(len(real) + len(claimed), 1)


def class_margin(scores: Array, class_ids: Array) -> Array:
    """For each row, how far the given class is ahead of the best other class. Never NaN."""
    at = np.arange(len(scores))
    others = scores.copy()
    others[at, class_ids] = -np.inf
    own, rival = scores[at, class_ids].astype(np.float64), others.max(axis=1)
    with np.errstate(invalid="ignore"):
        return np.where(own == rival, 0.0, own - rival)
