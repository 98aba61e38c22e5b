"""The record of every label, and of who gave it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse
from workbench.engine.base.sets import union
from workbench.engine.corpus.labels.asked import NO_ANSWER
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook
from workbench.engine.corpus.labels.columns import ASKED_LABEL, CHECK_LABEL, LABEL, MODEL_LABEL, ORIGIN
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.labels.origins import BY_PEOPLE, CHECK, FILE, NOT_LEARNT, cell_for, rank

# A document's labels: none if it is unlabelled, and otherwise one or more.
Answers = tuple[str, ...]
# By row, new labels and their origin.
Changes = Mapping[int, tuple[Answers, str]]


class LabelRecord:
    """Each document's labels and their origin. Every corpus is one, and every export reads from one.

    A person's label outranks a rule's, then a language model's, and then our own model's. A record never
    changes.
    """

    codebook: Codebook = NO_CODEBOOK
    # A language model's answer for each document that it was asked about, whatever label that has now.
    asked: Sequence[Answers] | None = None

    def __init__(
        self,
        labels: Sequence[Answers],
        origins: Sequence[str] | None = None,
        multi_label: bool = False,
        blind: Sequence[Answers] | None = None,
    ) -> None:
        self.labels, self.origins, self.multi_label = labels, origins, multi_label
        # The answer that a random check was given, where its label has been changed since.
        self.blind = blind

    def __len__(self) -> int:
        return len(self.labels)

    def accepts(self, row: int, origin: str) -> bool:
        """Whether a label from this origin may replace the one that a document has."""
        return not self.labels[row] or rank(origin) >= rank(self.origin(row))

    def changed(self, changes: Changes, blind: Mapping[int, Answers] | None = None) -> "LabelRecord":
        """A random check that gets another label keeps its blind answer. Undo overrules that with `blind`."""
        labels, origins = list(self.labels), list(self.origins or [FILE] * len(self))
        kept: dict[int, Answers] = {}
        for row, (answers, origin) in changes.items():
            if CHECK in (origin, origins[row]):
                kept[row] = () if origin == CHECK else labels[row]
            labels[row], origins[row] = answers, origin
        earlier = self.blind
        if any((kept := kept | dict(blind or {})).values()) or (kept and earlier):
            earlier = [kept.get(row, answers) for row, answers in enumerate(earlier or [()] * len(self))]
        return LabelRecord(labels, origins, self.multi_label, earlier)

    def edited_check(self, row: int) -> Answers:
        return self.blind[row] if self.blind else ()

    def asked_labels(self, row: int) -> Answers:
        """The labels that the language model gave a document, if it gave any."""
        return self.asked[row] if self.asked and self.asked[row] != NO_ANSWER else ()

    @cached_property
    def checks(self) -> Rows:
        """The rows that have been labelled blind, whatever label they have now."""
        edited = [row for row, answers in enumerate(self.blind or ()) if answers]
        return union(self.labelled_by(CHECK), edited).astype(np.intp)

    def label_columns(self, *, as_lists: bool = False) -> dict[str, list[str]]:
        """The labels and their origins, as exports write them. Several labels may go as a JSON list."""

        def cell(answers: Answers) -> str:
            if as_lists and self.multi_label and answers:
                return json.dumps(answers, ensure_ascii=False)
            return "; ".join(answers[: None if self.multi_label else 1])

        labels, origins = list(map(cell, self.labels)), self.origins or [FILE] * len(self)
        pairs = list(zip(labels, origins, strict=True))
        return {
            LABEL: labels,
            ORIGIN: [label and cell_for(origin) for label, origin in pairs],
            MODEL_LABEL: ["" if origin in BY_PEOPLE else label for label, origin in pairs],
            **({CHECK_LABEL: list(map(cell, self.blind))} if any(self.blind or ()) and self.blind else {}),
            **({ASKED_LABEL: list(map(cell, self.asked))} if self.asked else {}),
        }

    def learnt_labels(self, row: int) -> Answers:
        """All of a document's labels if it may have several, and otherwise its first right answer."""
        return self.labels[row][: None if self.multi_label else 1]

    def agrees(self, row: int, cell: str) -> bool:
        """Whether a cell gives a document the label that it has, or all of its labels."""
        own = self.labels[row]
        return set(self.answers_in(cell)) == set(own) if self.multi_label else cell in own

    def corrected(self, row: int, label: str) -> str:
        """The cell of a document that should have this label: beside its others, if it may have several."""
        return "; ".join([*self.labels[row], label]) if self.multi_label else label

    def classes_among(self, rows: Rows) -> tuple[tuple[str, ...], Array]:
        """The classes that some labelled rows have, and the rows' labels `encoded` by those alone."""
        present = (self.classes[at] for at in np.flatnonzero(self.counts_in(rows)).tolist())
        classes = tuple(name for name in present if name != NONE or not self.multi_label)
        return classes, self.encoded(rows, classes)

    def encoded(self, rows: Rows, classes: Sequence[str]) -> Array:
        """What a learner is to predict: ids in `classes`, with -1 for any other, or else rows of marks."""
        if self.multi_label:
            return self.marks[rows][:, ClassMap(classes, self.classes).ids].toarray()
        id_of = {name: at for at, name in enumerate(classes)}
        present, places = np.unique(self.y[rows], return_inverse=True)
        ids = [id_of.get(self.classes[at], -1) if at >= 0 else -1 for at in present.tolist()]
        return np.array(ids, np.int32)[places]

    @cached_property
    def class_counts(self) -> dict[str, int]:
        """Documents by their first label, or by each of several, in code-point order.

        A class that only the codebook names has a count of 0.
        """
        if self.multi_label:
            counts = Counter(name for answers in self.labels for name in answers)
        else:
            counts = Counter(answers[0] for answers in self.labels if answers)
        return dict(sorted((dict.fromkeys(self.codebook.names, 0) | counts).items()))

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The labels that are learnt, in code-point order.

        >>> workbench.Corpus.from_texts(["loved it", "dull", "superb"], ["good", "bad", "good"]).classes
        ('bad', 'good')
        """
        return tuple(self.class_counts)

    @cached_property
    def y(self) -> Array:
        """Each document's index in `classes`, or -1 when it is unlabelled. Of several labels, the rarest."""
        index_of = {name: index for index, name in enumerate(self.classes)}
        if self.multi_label:
            rarest = (min(answers, key=self.class_counts.__getitem__, default="") for answers in self.labels)
            return np.array([index_of.get(name, -1) for name in rarest], dtype=np.int32)
        return np.array([index_of[answers[0]] if answers else -1 for answers in self.labels], dtype=np.int32)

    @cached_property
    def marks(self) -> Matrix:
        """Documents by `classes`: true where a document is counted in a class."""
        index_of = {name: index for index, name in enumerate(self.classes)}
        if self.multi_label:
            sizes = np.array(list(map(len, self.labels)))
            ids = np.array([index_of[name] for answers in self.labels for name in answers], np.int32)
        else:
            sizes, ids = self.y >= 0, self.y[self.labelled]
        starts = np.append(0, np.cumsum(sizes))
        return scipy_sparse().csr_matrix((np.ones(len(ids), bool), ids, starts), (len(self), len(index_of)))

    def counts_in(self, rows: Rows) -> Array:
        """By class, how many of these documents it has."""
        ids = self.marks[rows].indices if self.multi_label else self.y[rows]
        return np.bincount(ids[ids >= 0], minlength=len(self.classes))

    def in_class(self, class_id: int) -> Array:
        """A mask of the documents. -1 asks for the unlabelled."""
        if self.multi_label and class_id >= 0:
            return self.marks[:, class_id].toarray()[:, 0]
        return self.y == class_id

    def written(self, row: int) -> str:
        """A document's label, or all of several, as a cell."""
        return "; ".join(self.learnt_labels(row))

    def answers_in(self, cell: str) -> tuple[str, ...]:
        """The reverse of `written`."""
        names = cell.split(";") if self.multi_label and cell.strip() not in self.class_counts else [cell]
        given = tuple(dict.fromkeys(filter(None, map(str.strip, names))))
        return tuple(name for name in given if name != NONE) or given

    @cached_property
    def labelled(self) -> Rows:
        return np.flatnonzero(self.y >= 0)

    def origin(self, row: int) -> str:
        return self.origins[row] if self.origins else FILE

    @cached_property
    def by_origin(self) -> dict[str, Rows]:
        """The labelled rows, by where their labels came from."""
        if self.origins is None:
            return {FILE: self.labelled}
        found: dict[str, list[int]] = {}
        for row in self.labelled.tolist():
            found.setdefault(self.origins[row], []).append(row)
        return {origin: np.array(rows) for origin, rows in found.items()}

    def labelled_by(self, *origins: str) -> Rows:
        some = [rows for origin, rows in self.by_origin.items() if origin in origins]
        return some[0] if len(some) == 1 else np.sort(np.concatenate([self.labelled[:0], *some]))

    @cached_property
    def learnable(self) -> Rows:
        """The labelled rows that a model may learn from."""
        return self.labelled_by(*(self.by_origin.keys() - NOT_LEARNT))
