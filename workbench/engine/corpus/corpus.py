"""The documents of an experiment."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import natural_order
from workbench.engine.base.sets import distinct
from workbench.engine.corpus.from_python import EMPTY_LIST, as_answers, as_fields, as_texts
from workbench.engine.corpus.kinds import Kind, OfKind
from workbench.engine.corpus.labels.asked import AskedWith
from workbench.engine.corpus.labels.classes import NONE, Palette
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook
from workbench.engine.corpus.labels.origins import CHECK
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.corpus.marks import Span, mostly_marked, unmark

# The (start, end, part-of-speech tag) of each tagged word of a text.
Tags = Sequence[tuple[int, int, str]]

_MOST_OFFERED = 1000

# The attributes that hold one value for each document, with the value that means "none".
PER_DOCUMENT: dict[str, Any] = {
    "texts": "", "labels": (), "ids": "", "targets": None, "tasks": "", "groups": "", "parts": "",
    "tags": (), "strata": "", "origins": "", "blind": (), "asked": (),
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Numbers:
    """Numeric columns: a sparse float64 matrix of documents by `names`, with NaN for a missing value."""

    names: tuple[str, ...]
    values: Matrix


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(LabelRecord, OfKind):
    """Texts and their labels. A corpus never changes: an edit makes a new one that shares what it can.

    Make one with `workbench.read` or `Corpus.from_texts`.

    Attributes:
        texts: One string for each document.
        labels: For each document, a tuple of its labels. The tuple is empty if it has no label.
        ids: One name for each document.
        warnings: The problems that were found while its files were read.

    >>> corpus = workbench.Corpus.from_texts(["loved it", "not seen yet"], ["good", None])
    >>> len(corpus), list(corpus.ids), list(corpus.labels)
    (2, ['1', '2'], [('good',), ()])
    """

    texts: Sequence[str]
    # Each document's right answers, of which the first is learnt. Empty when it is unlabelled.
    labels: Sequence[tuple[str, ...]]
    ids: Sequence[str]
    targets: Sequence[Span | None] | None = None
    # The target word, such as "serve.v", when there are several: each gets a model of its own.
    tasks: Sequence[str] | None = None
    # Documents with the same non-empty group stay on one side of every split.
    groups: Sequence[str] | None = None
    # The corpus's own split: "train", "dev" or "test".
    parts: Sequence[str] | None = None
    tags: Sequence[Tags] | None = None
    # The labels as first read, set by the first edit, so that mending labels never reshuffles a split.
    strata: Sequence[str] | None = None
    # Where each label came from, in the words of `origins.py`. None when all are the file's.
    origins: Sequence[str] | None = None
    blind: Sequence[tuple[str, ...]] | None = None
    asked: Sequence[tuple[str, ...]] | None = None
    asked_with: AskedWith = field(default_factory=AskedWith)
    # The user's rules, each a class and a pattern, and what each class is meant to hold.
    rules: tuple[tuple[str, str], ...] = ()
    codebook: Codebook = NO_CODEBOOK
    # The `palette` before the last edit.
    earlier_palette: tuple[str, ...] = ()
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    numbers: Numbers | None = None
    # A table's cells as they were read, by column and in order, to be written back beside predictions.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # What each of those columns was used for, so that a second file can be read in the same way.
    roles: Mapping[str, str] = field(default_factory=dict)
    # Each token is a document whose text is its sentence; a sentence's tokens are adjacent and share a group.
    token_labelling: bool = False
    # Whether a document has all of its answers, and not any one of them.
    multi_label: bool = False
    # The classes from lowest to highest, if they have an order. A new recipe starts from it.
    order: tuple[str, ...] = ()
    name: str = "corpus"
    format: str = "texts"
    # The xlsx file that it was read from, and how, so that an export can be a copy of that file.
    workbook: tuple[str, Mapping[str, Any]] | None = None
    # What reading guessed, and what it found amiss.
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        labels: Iterable[object] | None = None,
        *,
        fields: Mapping[str, Iterable[object]] | None = None,
    ) -> "Corpus":
        """A corpus of strings, from lists, arrays or pandas series.

        Args:
            texts: [[word]] marks a target, if at least half of the texts have one.
            labels: One for each text, kept as a string. None, NaN or "" means unlabelled. Lists give a
                text several labels, and then an empty list means none of them.
            fields: Metadata: each name with one value for each text.

        >>> corpus = workbench.Corpus.from_texts(["a river [[bank]]", "a [[bank]] loan"], ["shore", "money"])
        >>> list(corpus.texts)
        ['a river bank', 'a bank loan']
        """
        given = as_texts(texts)
        answers: list[tuple[str, ...]] = [()] * len(given) if labels is None else as_answers(labels)
        if several := any(len(each) > 1 for each in answers):
            answers = [(NONE,) if each == (EMPTY_LIST,) else each for each in answers]
        else:
            answers = [() if each == (EMPTY_LIST,) else each for each in answers]
        named = {} if fields is None else as_fields(fields)
        beside: dict[str, Sequence[object]] = {"labels": answers, **named}
        for name, cells in beside.items():
            if len(cells) != len(given):
                raise WorkbenchError(
                    f"There are {len(given)} texts but {len(cells)} {name}: give one for each."
                )
        unmarked = list(map(unmark, given)) if mostly_marked(given) else None
        return cls(
            texts=[text for text, _ in unmarked] if unmarked else given,
            labels=answers,
            ids=[str(number) for number in range(1, len(given) + 1)],
            targets=[target for _, target in unmarked] if unmarked else None,
            fields=named,
            multi_label=several,
        )

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}: {len(self)} documents, {len(self.classes)} classes>"

    @cached_property
    def kind(self) -> Kind:
        if self.token_labelling:
            return "tokens"
        if self.targets is not None:
            return "senses"
        has_columns = self.numbers is not None or (bool(self.fields) and "text" not in self.roles.values())
        return "numbers" if has_columns and not any(self.texts) else "texts"

    @cached_property
    def palette(self) -> Palette:
        """Names by colour and shape. A class keeps its place through edits; one that goes leaves a gap."""
        known, names = set(self.earlier_palette), dict.fromkeys((*self.codebook.names, *self.classes))
        made = Palette((*self.earlier_palette, *(name for name in names if name not in known)))
        made.order = self.order
        return made

    @cached_property
    def styles(self) -> tuple[int, ...]:
        """For each of `classes`, its place in the palette."""
        place = {name: at for at, name in enumerate(self.palette)}
        place |= {name: self.palette.index(name) for name in self.order}
        return tuple(place[name] for name in self.classes)

    @cached_property
    def listed(self) -> tuple[int, ...]:
        """The ids of the classes in their order, or else as people read them: 2 before 10."""
        step = {name: at for at, name in enumerate(self.order)}
        keys = [(step.get(name, len(step)), natural_order(name)) for name in self.classes]
        return tuple(sorted(range(len(keys)), key=keys.__getitem__))

    def offered(self, task: str) -> Sequence[int]:
        """The ids of the classes to choose from, as `listed`. Of too many senses, only one target word's."""
        if len(self.classes) <= _MOST_OFFERED or not self.tasks:
            return self.listed
        rows = self.labelled[
            self.in_task(task if task in self._code_of_task else self.first_task, self.labelled)
        ]
        return sorted(set(self.y[rows].tolist()), key=lambda at: natural_order(self.classes[at]))

    @cached_property
    def full_codebook(self) -> Codebook:
        """Every class, described or not, in the order in which they appeared."""
        names = dict.fromkeys((*self.order, *self.palette))
        return Codebook(
            tuple(self.codebook[name] for name in names if name in self.class_counts and name != NONE)
        )

    @cached_property
    def own_split(self) -> Sequence[str] | None:
        """`parts`, if they divide the corpus. A file named test.csv, opened alone, is the whole corpus."""
        return self.parts if len(set(self.parts or ())) > 1 else None

    @property
    def first_strata(self) -> Sequence[str]:
        """What splits are stratified by."""
        return self.strata or np.array([*self.classes, ""], dtype=object)[self.y].tolist()

    @cached_property
    def task_names(self) -> tuple[str, ...]:
        """The target words, or ("",) for a corpus with one task."""
        return tuple(sorted(set(self.tasks))) if self.tasks else ("",)

    @cached_property
    def _code_of_task(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.task_names)}

    @cached_property
    def task_codes(self) -> Array:
        """Each document's index in `task_names`."""
        return np.array([self._code_of_task[task] for task in self.tasks or [""] * len(self)], np.int32)

    @cached_property
    def senses_by_task(self) -> Array:
        """For each of `task_names`, how many classes its documents have."""
        rows = self.labelled
        pairs = distinct(self.y[rows].astype(np.int64) * len(self.task_names) + self.task_codes[rows])
        return np.bincount(pairs % len(self.task_names), minlength=len(self.task_names))

    @cached_property
    def first_task(self) -> str:
        """The target word to show first. If the first by name has one sense, it is the word with most."""
        if not self.tasks or self.senses_by_task[0] > 1:
            return self.task_names[0]
        return self.task_names[int(self.senses_by_task.argmax())]

    def by_task(self, rows: Rows) -> dict[str, Rows]:
        """For each task that some of these rows belong to, the positions of those rows."""
        if not self.tasks or not len(rows):
            return {"": np.arange(len(rows))} if len(rows) else {}
        order = np.argsort(codes := self.task_codes[rows], kind="stable")
        present, starts = np.unique(codes[order], return_index=True)
        stretches = zip(present.tolist(), pairwise([*starts.tolist(), len(rows)]), strict=True)
        return {self.task_names[code]: order[start:stop] for code, (start, stop) in stretches}

    def within_tasks(self, numbers: Array) -> Array:
        """From a number for each document, one that only documents of the same task can share."""
        return numbers.astype(np.int64) * len(self.task_names) + self.task_codes if self.tasks else numbers

    def in_task(self, task: str, rows: Rows) -> Array:
        """Which of these rows belong to a task, as a mask."""
        if not self.tasks:
            return np.ones(len(rows), dtype=bool)
        return self.task_codes[rows] == self._code_of_task[task]

    @cached_property
    def opens_sentence(self) -> Array:
        """Of tokens, a mask of those that are first in their sentence."""
        keys = self.groups or self.texts
        return np.fromiter(map(operator.ne, keys, [None, *keys]), bool, len(keys))

    def target(self, row: int) -> Span | None:
        return None if self.targets is None else self.targets[row]

    @cached_property
    def target_words(self) -> Array:
        """Each document's target in lower case, or ""."""
        spans = zip(self.texts, self.targets or [None] * len(self), strict=True)
        return np.array([text[slice(*span)].lower() if span else "" for text, span in spans], dtype=object)

    @cached_property
    def as_checked(self) -> "Corpus":
        """With each random check's blind answer in place of any later label. The estimate is made on this."""
        if not self.blind:
            return self
        record = self.changed({row: (answers, CHECK) for row, answers in enumerate(self.blind) if answers})
        return replace(self, labels=record.labels, origins=record.origins, blind=None)

    def take(self, rows: Rows | Sequence[int]) -> "Corpus":
        """A corpus of some of these documents."""
        chosen = np.asarray(rows, dtype=np.intp).tolist()

        def pick(values: Sequence[Any]) -> list[Any]:
            return [values[row] for row in chosen]

        present = {name: getattr(self, name) for name in PER_DOCUMENT if getattr(self, name) is not None}
        changes: dict[str, Any] = {name: pick(values) for name, values in present.items()}
        return replace(
            self,
            fields={name: pick(values) for name, values in self.fields.items()},
            columns={name: pick(values) for name, values in self.columns.items()},
            numbers=self.numbers and Numbers(self.numbers.names, self.numbers.values[chosen]),
            **changes,
        )
