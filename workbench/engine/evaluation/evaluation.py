"""Predictions beside their right answers. Every score on a screen or in a file comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import Entity
from workbench.engine.corpus.labels.numbering import NO_CLASS, ClassMap
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.labels.sense_table import ClassTable, stacked, stored
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.evaluation.baseline import baseline_counts
from workbench.engine.evaluation.score import Score
from workbench.engine.learners.dataset import Dataset, Inputs
from workbench.engine.learners.parameters import Parameters
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.metrics import ACCURACY, ENTITY_F1, MACRO_F1, Metric
from workbench.engine.model.predictions import Predictions, label_sets
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.model.schemes.class_scores import ClassScores
from workbench.engine.model.schemes.sequence import entities_in
from workbench.engine.model.schemes.single import SingleLabel

# The attributes that hold one entry for each scored row.
BY_ROW = ("rows", "scores", "predicted", "before_vote", "marks", "confidence", "units")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Rows are in corpus order; columns and class ids follow `corpus.classes`."""

    corpus: Corpus
    rows: Rows
    # float32 in a run; minus infinity for a class that the row's model never saw.
    scores: ClassTable
    predicted: Array
    before_vote: Array
    scheme: LabelScheme = field(default_factory=SingleLabel)
    # With several labels a text, rows by classes. `predicted` is then the best one.
    marks: Array | None = None
    # The probability that the model gave each answer, where that is known. It is -1 for an unfamiliar text.
    confidence: Array | None = None
    # A number that rows share if they go together, as copies of a text do. With none, sentences go together.
    units: Array | None = None
    # For each model that was scored, the rows that it learnt from and those that it answered. The baseline
    # is chosen on the first. With none, it is chosen on the scored rows themselves.
    pairs: Sequence[tuple[Rows, Rows]] = ()

    @classmethod
    def of(cls, found: Predictions) -> "Evaluation":
        model, corpus = found.model, found.corpus
        to_corpus = ClassMap(model.classes, corpus.classes)
        scores = to_corpus.widen_table(found.scores.astype(np.float32), -np.inf)
        predicted, before_vote = to_corpus.widen_ids(found.predicted), to_corpus.widen_ids(found.before_vote)
        marks = None if found.marks is None else to_corpus.widen_columns(found.marks, False)
        return cls(corpus, found.rows, scores, predicted, before_vote, model.scheme, marks)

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
        scores = to_corpus.widen_columns(own, -np.inf)
        if (marks := scheme.marks(own, parameters, problem.classes)) is not None:
            marks = to_corpus.widen_columns(marks, False)
        voted = scheme.vote(before_vote, corpus, rows)
        return cls(corpus, rows, scores, voted, before_vote, scheme, marks)

    @classmethod
    def of_ids(cls, corpus: Corpus, rows: Rows, predicted: Array) -> "Evaluation":
        """For answers that come with no scores."""
        return cls(corpus, rows, np.empty((len(rows), 0)), predicted, predicted)

    @classmethod
    def of_points(cls, truth: Array, predicted: Array) -> "Evaluation":
        """For examples of no corpus, such as the playground's. Classes are numbers that occur in `truth`."""
        corpus = Corpus([""] * len(truth), [(str(each),) for each in truth.tolist()], [""] * len(truth))
        present, first = np.unique(truth, return_index=True)
        return cls.of_ids(corpus, np.arange(len(truth)), corpus.y[first][present.searchsorted(predicted)])

    @classmethod
    def of_labels(
        cls,
        model: ModelContents,
        truth: Sequence[Answers],
        answers: Array,
        sentences: Array | None = None,
        **more: Array,
    ) -> "Evaluation":
        """For a model's answers on documents of which only the right labels are known."""
        # One more document for each of the model's classes, which is not scored, gives the corpus them all.
        labels = [*truth, *((name,) for name in model.classes)]
        corpus = Corpus([""] * len(labels), labels, [""] * len(labels), multi_label=answers.ndim == 2)
        if sentences is not None:
            groups = [*map(str, sentences.tolist()), *[""] * len(model.classes)]
            corpus = replace(corpus, groups=groups, token_labelling=True)
        to_corpus = ClassMap(model.classes, corpus.classes)
        marks = to_corpus.widen_columns(answers, False) if answers.ndim == 2 else None
        predicted = to_corpus.widen_ids(answers) if marks is None else marks.argmax(axis=1)
        judged = cls.of_ids(corpus, np.arange(len(truth)), predicted)
        return replace(judged, scheme=model.scheme, marks=marks, **more)  # type: ignore[arg-type]

    @classmethod
    def pooled(cls, parts: Sequence["Evaluation"], pairs: Sequence[tuple[Rows, Rows]]) -> "Evaluation":
        arrays: dict[str, Any] = {
            name: stacked([getattr(part, name) for part in parts]) for name in parts[0].by_row
        }
        return replace(parts[0], pairs=pairs, **arrays).subset(np.argsort(arrays["rows"]))

    def in_units(self, units: Array) -> "Evaluation":
        return replace(self, units=units)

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

    def log_loss(self, probabilities: ClassTable) -> float:
        return self.scheme.log_loss(probabilities, self.answers, self.corpus, self.rows)

    @cached_property
    def _scores(self) -> dict[Metric, Score]:
        return {}

    def score(self, metric: Metric) -> Score:
        if metric not in self._scores:
            counts = self.scheme.counts(metric, self.answers, self.predicted, self.corpus, self.rows)
            # The guess holds no reference to this evaluation, which would keep both from being freed.
            guess = partial(baseline_counts, self.scheme, metric, self.corpus, self.rows, self.pairs)
            self._scores[metric] = Score(metric, counts, self.unit_numbers, guess)
        return self._scores[metric]

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those of this kind of label, with the main one first."""
        classes = self.corpus.classes
        return list(dict.fromkeys([self.scheme.main_metric(classes), *self.scheme.metrics(classes)]))

    @property
    def main(self) -> Score:
        """The one number that says how good these answers are."""
        return self.score(self.metrics[0])

    @property
    def figures(self) -> dict[str, float]:
        """The scores beside accuracy and macro-F1, which every kind of label has."""
        return {each.key: self.score(each).value for each in self.metrics if each not in (ACCURACY, MACRO_F1)}

    @property
    def unit_numbers(self) -> Array | None:
        return self.sentences if self.units is None else self.units

    def judged_by(self, scheme: LabelScheme) -> "Evaluation":
        """With another scheme's scores, if they apply. So a model that knew no order can have a kappa."""
        lacks = not set(scheme.metrics(self.corpus.classes)) <= set(self.metrics)
        return replace(self, scheme=scheme) if lacks and scheme.exclusive == self.scheme.exclusive else self

    def same_documents(self, other: "Evaluation") -> bool:
        """Whether both are of the same documents, with the same right answers."""
        ours, theirs = self.corpus, other.corpus
        if ours is theirs or len(self) != len(other):
            return bool(np.array_equal(self.rows, other.rows))
        return all(
            (ours.ids[a], ours.labels[a], ours.texts[a]) == (theirs.ids[b], theirs.labels[b], theirs.texts[b])
            for a, b in zip(self.rows.tolist(), other.rows.tolist(), strict=True)
        )

    def for_task(self, task: str) -> "Evaluation":
        return self.subset(self.corpus.in_task(task, self.rows)) if task else self

    def by_task(self) -> dict[str, "Evaluation"]:
        """As `for_task` for each target word that has scored rows, in one pass."""
        corpus, found = self.corpus, {}
        pairs = [(train, corpus.by_task(train), np.isin(self.rows, held)) for train, held in self.pairs]
        for task, positions in corpus.by_task(self.rows).items():
            own = [
                # A word that was not learnt keeps another word's row, to show that there were some.
                (train[learnt[task]] if task in learnt else train[:1], self.rows[positions[held[positions]]])
                for train, learnt, held in pairs
            ]
            found[task] = replace(self.subset(positions), pairs=own)
        return found

    def __len__(self) -> int:
        return len(self.rows)

    def is_right(self, predicted: Array) -> Array:
        return self.scheme.correct(predicted, self.corpus, self.rows)

    @cached_property
    def correct(self) -> Array:
        return self.is_right(self.answers) & (self.predicted >= 0)

    @cached_property
    def truth(self) -> Array:
        return self.scheme.truth(self.predicted, self.corpus, self.rows)

    @cached_property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy."""
        return self.score(ACCURACY).interval

    def at_threshold(self, threshold: float, anyway: Array | bool = False) -> "Evaluation":
        """Of two classes, the answers with no vote if the second were given above this score, or `anyway`."""
        predicted = ((self.scores[:, 1] > threshold) | anyway).astype(self.predicted.dtype)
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
        return self.scheme.class_scores(self.answers, self.corpus, self.rows)

    @property
    def macro_f1(self) -> float:
        return self.by_class.macro_f1

    @property
    def weakest_class(self) -> str:
        return self.corpus.classes[
            int(np.argmin(np.where(self.by_class.support > 0, self.by_class.f1, np.inf)))
        ]

    @property
    def baseline(self) -> float:
        """The accuracy of the best answer that ignores the text."""
        return self.score(ACCURACY).baseline

    @property
    def no_better_than_guessing(self) -> bool:
        """Whether it gains at most three points on the baseline, and even that may be luck."""
        main = self.main
        worst = main.interval[main.metric.direction < 0]
        return main.gain_over_baseline <= 0.03 and main.metric.gain(worst, main.baseline) <= 0

    @cached_property
    def without_vote(self) -> "Evaluation":
        return replace(self, predicted=self.before_vote)

    @property
    def gain_from_vote(self) -> float:
        return self.main.metric.gain(self.main.value, self.without_vote.main.value)

    @cached_property
    def entities(self) -> tuple[set[Entity], set[Entity]] | None:
        """The true entities and the predicted ones, or None unless the labels mark stretches of tokens."""
        if ENTITY_F1 not in self.metrics:
            return None
        real, claimed = (entities_in(ids, self.corpus, self.rows) for ids in (self.truth, self.predicted))
        return real, claimed

    @property
    def entities_right(self) -> int:
        return len(self.entities[0] & self.entities[1]) if self.entities else 0


def class_margin(scores: ClassTable, class_ids: Array) -> Array:
    """For each row, how far the given class is ahead of the best other class. Never NaN."""
    (values, ids), own = stored(scores), scores[np.arange(len(scores)), class_ids].astype(np.float64)
    rival = values.max(axis=1, where=ids != class_ids[:, None], initial=-np.inf)
    with np.errstate(invalid="ignore"):
        return np.where(own == rival, 0.0, own - rival)
