"""The teacher's test texts, and the scoring of what a student's model answered for them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import NONE, spelling_key
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.splitting.fingerprints import distinct, fingerprints
from workbench.engine.corpus.splitting.splits import Protocol, units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import between
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.separate_test import scorable_rows


@dataclass(frozen=True, eq=False)
class ModelAnswers:
    """What a student's model answered for the test texts."""

    classes: tuple[str, ...]
    predicted: Array
    # With several labels a text, rows by classes.
    marks: Array | None
    # How many of the test texts were among those that it learnt from, or had a near copy there.
    leaked: int

    def to_json(self) -> dict[str, Any]:
        marks = None if self.marks is None else np.flatnonzero(self.marks).tolist()
        return vars(self) | {"predicted": self.predicted.tolist(), "marks": marks}

    @classmethod
    def from_json(cls, saved: Any, rows: int) -> "ModelAnswers":
        """Raises ValueError, LookupError or TypeError unless there is one answer for each of the rows."""
        classes, predicted = tuple(map(str, saved["classes"])), np.array(saved["predicted"], np.int64)
        if predicted.shape != (rows,) or not -1 <= predicted.min() <= predicted.max() < len(classes):
            raise ValueError("the answers do not fit the test texts")
        marks = None
        if saved["marks"] is not None:
            marks = np.zeros((rows, len(classes)), bool)
            marks.flat[np.array(saved["marks"], np.intp)] = True
        return cls(classes, predicted, marks, int(saved["leaked"]))


class AnswerKey:
    """Every hand-in is scored on the same texts and by the same main score, whatever its student chose."""

    def __init__(
        self, test: Corpus, decision: Decision, progress: Progress, given: Corpus | None = None
    ) -> None:
        """`given` has the texts that the students were given, if those are known."""
        self.given = distinct(fingerprints(given, progress)) if given else np.empty(0, np.int64)
        rows = scorable_rows(test)
        # A tagger needs whole sentences, and a vote whole discourses, so the unlabelled texts stay.
        self.corpus, self.rows = test, rows
        self.scheme = scheme_for(test, decision)
        self.scheme.check(test)
        self.metric = self.scheme.metric_named(decision.main_score, test.classes)
        self._units = units(test.take(rows), Protocol(), progress)
        self._spelling = {spelling_key(name): name for name in test.classes}
        self._padded: dict[frozenset[str], Corpus] = {}

    @property
    def amount(self) -> str:
        """As in "73 test documents"."""
        return counted(len(self.rows), "test token" if self.corpus.has_sequences else "test document")

    @cached_property
    def questions(self) -> Corpus:
        """The test texts with no trace of their labels, which is all that a worker is given."""
        blank: dict[str, Any] = dict.fromkeys(("origins", "blind", "asked", "strata", "parts", "workbook"))
        empty: dict[str, Any] = {"rules": (), "earlier_palette": (), "assumptions": (), "warnings": ()}
        size = len(self.corpus)
        ids = [str(row + 1) for row in range(size)]
        return replace(
            self.corpus, labels=[()] * size, ids=ids, columns={}, codebook=NO_CODEBOOK, **blank, **empty
        )

    @cached_property
    def digest(self) -> str:
        """Of all that a model's answers can depend on."""
        test = self.corpus
        beside = ascii((test.texts, test.targets, test.tasks, test.groups, test.tags, test.fields))
        return hashlib.sha256(
            fingerprints(test, Progress()).tobytes() + self.given.tobytes() + beside.encode()
        ).hexdigest()

    def _spelt(self, classes: Iterable[str]) -> list[str]:
        known = self.corpus.class_counts
        return [name if name in known else self._spelling.get(spelling_key(name), name) for name in classes]

    def lacking(self, answers: ModelAnswers) -> list[str]:
        """The classes of the test texts that the model cannot give."""
        return sorted(set(self.corpus.classes) - set(self._spelt(answers.classes)) - {NONE})

    def check(self, answers: ModelAnswers) -> None:
        if not set(self.corpus.classes) & set(self._spelt(answers.classes)):
            raise WorkbenchError("It has none of the classes of your test texts. Is it for another homework?")

    def _with_classes(self, classes: frozenset[str]) -> Corpus:
        """One more document for each class that the test lacks, which is not scored, gives it them all."""
        extra, test = sorted(classes - set(self.corpus.classes)), self.corpus
        if extra and classes not in self._padded:
            longer = test.take([*range(len(test)), *[0] * len(extra)])
            self._padded[classes] = replace(longer, labels=[*test.labels, *((name,) for name in extra)])
        return self._padded.get(classes, test)

    def judge(self, answers: ModelAnswers, beside: Iterable[str] = ()) -> Evaluation:
        """Two evaluations can be compared if each is made `beside` the classes of the other."""
        own = self._spelt(answers.classes)
        corpus = self._with_classes(frozenset([*own, *self._spelt(beside)]))
        to_corpus = ClassMap(own, corpus.classes)
        predicted, marks = to_corpus.widen_ids(answers.predicted[self.rows]), None
        if not self.scheme.exclusive:
            given = (
                answers.predicted[:, None] == np.arange(len(own)) if answers.marks is None else answers.marks
            )
            marks = to_corpus.widen_columns(given[self.rows], False)
        judged = Evaluation.of_ids(corpus, self.rows, predicted)
        return replace(judged, scheme=self.scheme, marks=marks, units=self._units)

    def tells_apart(self, one: ModelAnswers, other: ModelAnswers) -> bool:
        """By the same paired test as Compare makes of two runs."""
        both = self.judge(one, other.classes), self.judge(other, one.classes)
        return between(*both, self.metric).significant
