"""A model's answers for some documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import tags_in_words
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.numbering import NO_CLASS
from workbench.engine.corpus.labels.origins import MODEL
from workbench.engine.corpus.labels.record import Answers, LabelRecord
from workbench.engine.corpus.labels.sense_table import ClassTable, as_probabilities, stacked, stored
from workbench.engine.corpus.sentences import words_of
from workbench.engine.features.cache import FeatureCache
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.held_out_scores import familiarity_signs
from workbench.engine.model.schemes.class_scores import class_counts

# The reasons to review a label.
UNSURE, UNFAMILIAR = "unsure", "unfamiliar"
_BY_ROW = ("scores", "predicted", "before_vote", "marks", "probabilities", "unfamiliar", "empty", "names")
_BATCH = 4096


def check_confidence(least: float) -> None:
    if not (isinstance(least, int | float) and 0 <= least <= 1):
        raise WorkbenchError(cure="{min_confidence} takes a probability from 0 to 1, such as 0.8.")


def label_sets(answers: Array, classes: Sequence[str]) -> list[Answers]:
    """From class ids or rows of marks, the names of each document's labels."""
    if answers.ndim == 1:
        return [(classes[at],) if at >= 0 else () for at in answers.tolist()]
    return [tuple(classes[at] for at in np.flatnonzero(row).tolist()) or (NONE,) for row in answers]


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array has an entry for each of `rows`. Columns and class ids follow `model.classes`."""

    model: ModelContents
    # The documents as they were given. Those of `cache` also have the target words that the model found.
    corpus: Corpus
    cache: FeatureCache
    rows: Rows
    # The positions that each task's classifier scored. A row with no known target word is in none.
    by_task: Mapping[str, Rows]
    scores: ClassTable
    # -1 for a row that no task claims.
    predicted: Array
    before_vote: Array
    warnings: tuple[str, ...] = ()
    # With several labels a text, rows by classes. `predicted` is then the best one.
    marks: Array | None = None
    # These two need held-out fits, so they are empty until `calibrated` and `for_review` fill them.
    probabilities: ClassTable = field(default_factory=lambda: np.empty((0, 0)))
    unfamiliar: Array = field(default_factory=lambda: np.empty(0, bool))
    # For raw sentences given to a model of tokens: the predictions for all their tokens, where each
    # sentence starts among those and the last ends, and which token stands for each text.
    tagged: "Predictions | None" = None
    starts: Array | None = None
    marked: Array | None = None
    # Set by `for_output`: a mask of the texts that are empty, and what a tagger found in each sentence.
    empty: Array | None = None
    names: Array | None = None

    @classmethod
    def joined(cls, batches: Sequence["Predictions"]) -> "Predictions":
        """The predictions for several whole corpora, as one. Their features are not kept."""
        first, ends = batches[0], np.cumsum([0, *map(len, batches)])
        if len(batches) == 1:
            return replace(first, cache=FeatureCache(first.cache.corpus))
        arrays: dict[str, Any] = {
            name: stacked([getattr(each, name) for each in batches])
            for name in _BY_ROW
            if getattr(first, name) is not None
        }
        by_task: dict[str, Rows] = {}
        for each, start in zip(batches, ends, strict=False):
            for task, positions in each.by_task.items():
                by_task[task] = np.append(by_task.get(task, positions[:0]), start + positions)
        corpus = concatenate([each.corpus for each in batches])
        cache = FeatureCache(concatenate([each.cache.corpus for each in batches]))
        if first.tagged:
            tokens = [each.tagged for each in batches if each.tagged]
            sizes = np.concatenate([np.diff(each.starts) for each in batches if each.starts is not None])
            starts = np.append(0, np.cumsum(sizes))
            # Each sentence's marked token, counted from the sentence's own start.
            places = np.concatenate(
                [np.asarray(each.marked) - np.asarray(each.starts)[:-1] for each in batches]
            )
            marked = np.where(sizes > 0, starts[:-1] + places, -1)
            arrays |= {"tagged": cls.joined(tokens), "starts": starts, "marked": marked}
        return cls(first.model, corpus, cache, np.arange(ends[-1]), by_task, **arrays)

    def __len__(self) -> int:
        return len(self.rows)

    def position(self, row: int) -> int | None:
        """Where a row's answer is, if it has one. The rows must be sorted."""
        at = int(np.searchsorted(self.rows, row))
        return at if at < len(self) and self.rows[at] == row and self.predicted[at] >= 0 else None

    @property
    def answers(self) -> Array:
        return self.predicted if self.marks is None else self.marks

    @cached_property
    def record(self) -> LabelRecord:
        """The answers as labels whose origin is the model."""
        labels = label_sets(self.answers, self.model.classes)
        for at in np.flatnonzero(self.predicted < 0).tolist():
            labels[at] = ()
        if self.names is not None:
            labels = [
                own and (found,) if found else own for own, found in zip(labels, self.names, strict=True)
            ]
        return LabelRecord(labels, [MODEL] * len(self), self.marks is not None)

    def written(self, at: int) -> str:
        """The answer at one position, as a cell."""
        return "; ".join(label_sets(self.answers[at : at + 1], self.model.classes)[0])

    @property
    def labels(self) -> list[str]:
        """Each row's best label, or "" if it has none."""
        names = (*self.model.classes, "")
        return [names[class_id] for class_id in self.predicted.tolist()]

    def to_list(self) -> list[Any]:
        """A label for each row, or a list of them where a text may have several."""
        listed: list[Any] = [
            "".join(names) if self.marks is None else [name for name in names if name != NONE]
            for names in self.record.labels
        ]
        return [None if empty else each for each, empty in zip(listed, self.is_empty, strict=True)]

    @property
    def is_empty(self) -> Array:
        return np.zeros(len(self), bool) if self.empty is None else self.empty

    def for_output(self) -> "Predictions":
        """As they are handed to a user. An empty text has no label, and a tagger's is all that it found."""
        texts = self.cache.corpus.texts
        empty = np.array([self.model.has_text and not texts[row].strip() for row in self.rows.tolist()], bool)
        names = None
        if (sentences := self.tokens) is not None:
            # Where a word is marked, the user asks about that word alone.
            unmarked = (self.cache.corpus.target(row) is None for row in self.rows.tolist())
            found = [
                tags_in_words(pairs, self.model.classes) if own else ""
                for pairs, own in zip(sentences, unmarked, strict=True)
            ]
            names = np.array(found, dtype=object)
        return replace(
            self,
            by_task={task: positions[~empty[positions]] for task, positions in self.by_task.items()},
            predicted=np.where(empty, NO_CLASS, self.predicted),
            before_vote=np.where(empty, NO_CLASS, self.before_vote),
            marks=None if self.marks is None else self.marks & ~empty[:, None],
            empty=empty,
            names=names,
        )

    @property
    def tokens(self) -> list[list[tuple[str, str]]] | None:
        """For each raw sentence, each token and its label."""
        if self.tagged is None or self.starts is None:
            return None
        pairs = list(zip(words_of(self.tagged.corpus, self.tagged.rows), self.tagged.labels, strict=True))
        return [pairs[start:stop] for start, stop in pairwise(self.starts.tolist())]

    def ranking(self, at: int) -> list[str]:
        """The classes that the row at a position could have, the likeliest first."""
        scores, ids = (each[at] for each in stored(self.scores))
        order = np.lexsort((ids, -scores))
        return [self.model.classes[ids[place]] for place in order if scores[place] > -np.inf]

    def counts(self) -> dict[str, int]:
        classes = self.model.classes
        return dict(zip(classes, class_counts(self.answers, len(classes)).tolist(), strict=True))

    @cached_property
    def margins(self) -> Array:
        """How far each row is from another answer. 0 where the model has no two classes to choose from."""
        model, scores = self.model, stored(self.scores)[0].astype(np.float32)
        return model.scheme.margins(scores, next(iter(model.tasks.values())).parameters, model.classes)

    def calibrated(self, progress: Progress) -> "Predictions":
        """With `probabilities`."""
        scale = np.ones((len(self), 1))
        for task, positions in self.by_task.items():
            progress.check()
            scale[positions] = self.model.tasks[task].calibration.scale(progress)
        tagged = self.tagged.calibrated(progress) if self.tagged and self.names is not None else self.tagged
        chances = as_probabilities(self.scores, lambda scores: self.model.scheme.probabilities(scores, scale))
        return replace(self, probabilities=chances, tagged=tagged)

    def for_review(self, progress: Progress) -> "Predictions":
        """Calibrated, and with a flag on each text less like the training texts than 95% of those are."""
        flagged = (self.predicted < 0) & ~self.is_empty
        for name, members in self.by_task.items():
            task = self.model.tasks[name]
            if (held_out := task.calibration.held_out(progress)) is None or not len(held_out.familiarity):
                continue
            for start in range(0, len(members), _BATCH):
                rows = self.rows[some := members[start : start + _BATCH]]
                X = task.preprocessor.transform(self.cache, rows, progress.quiet())
                coverage = task.preprocessor.coverage(X, rows, self.cache, progress.quiet())
                flagged[some] |= held_out.unfamiliar(
                    familiarity_signs(stored(self.scores)[0][some], *coverage)
                )
        return replace(self.calibrated(progress), unfamiliar=flagged)

    @cached_property
    def confidence(self) -> Array:
        """Once calibrated, the probability that each answer is right. It is 0 for a text with no label."""
        own = self.model.scheme.confidence(self.probabilities, self.answers) * (self.predicted >= 0)
        for name, positions in self.by_task.items():
            own[positions] *= self.model.chance_of_known_sense(self.model.tasks[name])
        if self.names is not None and self.tagged and self.starts is not None:
            # A sentence is as sure as its least sure token.
            for at in np.flatnonzero(self.names != "").tolist():
                own[at] = self.tagged.confidence[self.starts[at] : self.starts[at + 1]].min()
        return own

    def to_review(self, least: float) -> Array:
        # A probability can round to 1, and at 1 the user asks to see everything.
        return (self.unfamiliar | (self.confidence < least) | (least >= 1)) & ~self.is_empty

    def review_reasons(self, least: float) -> list[str | None]:
        pairs = zip(self.unfamiliar.tolist(), self.to_review(least).tolist(), strict=True)
        return [UNFAMILIAR if strange else UNSURE if doubted else None for strange, doubted in pairs]
