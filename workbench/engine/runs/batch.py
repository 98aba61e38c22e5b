"""A file of new texts that has joined a project, with the labels that a model gave it at that time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.splitting.splits import NO_ROWS


@dataclass(frozen=True, eq=False)
class ModelVersion:
    """What shares and reports need to know of the model that labelled a batch. It holds no weights."""

    classes: tuple[str, ...]
    # Its run in the project, or 0 for a model from a file.
    run: int = 0
    description: str = ""
    learnt_from: str = ""
    codebook: Codebook = NO_CODEBOOK
    multi_label: bool = False
    # Whether it labels each token. Its shares are then shares of the tokens.
    tags_tokens: bool = False
    # How it did on held-out texts: see `shares.confusion_counts`. Without them, `lack` says why.
    confusion: Array | None = None
    lack: str = ""
    held_out_texts: int = 0
    # The share of those that it got right, and the two ends of that share's interval.
    accuracy: tuple[float, ...] = ()
    # Its corpus's palette. A class keeps its place there, which shows what a renamed class is called now.
    palette: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class NewTopic:
    """A group of a batch's texts that are like each other and unlike the earlier texts."""

    rows: Rows
    words: tuple[str, ...]
    # A few texts near the centre of the group.
    typical: Rows
    # Whether the model that labelled the batch has since been given a class for it.
    has_class: bool = False


@dataclass(frozen=True, eq=False)
class FileBatch:
    """It never changes: a check or a correction makes a new one."""

    # Every row and column of the file. Its labels are those that the file had, and the batch's checks.
    corpus: Corpus
    model: ModelVersion
    # The model's answers. They are never changed, since the checks measure these very answers.
    labels: Sequence[Answers]
    confidence: Array
    # Rows that an earlier batch had too. They are in none of this batch's shares.
    repeated: Rows = field(default_factory=lambda: NO_ROWS)
    topics: tuple[NewTopic, ...] = ()
    # How many earlier texts it was compared with to find those topics. 0 means that there was no search.
    compared_with: int = 0
    # The rows that a person had labelled when checking began, and from which no check is drawn.
    # None until then, and for checks that came with the file.
    labelled_first: Rows | None = None
    # The days on which checks were made here, as in 2026-07-31.
    checked_on: tuple[str, ...] = ()
    # Whether it stands for the project's own corpus.
    is_history: bool = False
    # The files that it was read from.
    paths: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.corpus.name

    @cached_property
    def counted(self) -> Rows:
        """The rows that its shares are of: those that are new and that got a label."""
        wanted = np.fromiter(map(bool, self.labels), bool, len(self.labels))
        wanted[self.repeated] = False
        return np.flatnonzero(wanted)

    @cached_property
    def without_class(self) -> Rows:
        """The rows of the new topics for which the model has no class."""
        return np.concatenate([NO_ROWS, *(each.rows for each in self.topics if not each.has_class)])
