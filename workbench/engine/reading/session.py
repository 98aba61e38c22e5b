"""What the steps of one reading share: the user's options, and what has been guessed and found amiss."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import MOST_LISTED, counted, listed
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.reading.options import NO_LABELS, Ambiguous, ReadOptions

if TYPE_CHECKING:
    from workbench.engine.reading.table import RawTable

PREVIEW_ROWS = 50


@dataclass
class Session:
    options: ReadOptions = field(default_factory=ReadOptions)
    progress: Progress = field(default_factory=Progress)
    # False for texts that are to be predicted.
    labelled: bool = True
    # A corpus read earlier, whose columns and spelling of labels this one follows.
    like: Corpus | None = None
    # The spelling keys of a codebook's names. They show which column is the label, and are never doubted.
    class_keys: frozenset[str] = frozenset()
    assumptions: list[str] = field(default_factory=list)
    # For the preview: the first file's format, encoding, delimiter and so on, and its table.
    settled: dict[str, Any] = field(default_factory=dict)
    table: "RawTable | None" = None
    unfinished: Corpus | None = None
    _warnings: list[str] = field(default_factory=list)
    _tallies: dict[tuple[str, str], tuple[int, list[object]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.labelled &= self.options.label_column != NO_LABELS

    def aside(self) -> "Session":
        """For a look at a file that will be read again, and warned of then."""
        return Session(self.options, self.progress, self.labelled, self.like, self.class_keys)

    def names_class(self, label: str) -> bool:
        return bool(self.class_keys) and spelling_key(label) in self.class_keys

    def assume(self, sentence: str) -> None:
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)

    def warn(self, sentence: str) -> None:
        if sentence not in self._warnings:
            self._warnings.append(sentence)

    def doubt(self, cause: str, cure: str, *, settled: bool = False) -> None:
        """Refuse a reading that looks wrong, or only warn if the user has said how to read the file."""
        options = self.options
        if not self.labelled or self.like is not None:
            return
        if not (settled or options.format or options.label_column or "label" in options.roles.values()):
            raise Ambiguous(cause, cure)
        self.warn(
            Message(cause, "If you did not intend this, the file was misread and its scores mean nothing.")
        )

    def settle(self, **found: Any) -> None:
        self.settled = found | self.settled

    def tally(self, sentence: str, noun: str, place: object) -> None:
        """Count a fault. In the one warning for its kind, <count> is as "3 rows", and places follow."""
        count, places = self._tallies.get((sentence, noun), (0, []))
        self._tallies[sentence, noun] = (count + 1, [*places, place] if count < MOST_LISTED else places)

    def skip_file(self, name: str, reason: str) -> None:
        self.tally(f"Skipped <count> ({reason})", "file", name)

    def skip_row(self, name: str, place: str, reason: str) -> None:
        self.tally(f"{name}: skipped <count> ({reason})", "row", place)

    @property
    def warnings(self) -> tuple[str, ...]:
        tallies = [
            _with_count(sentence, counted(count, noun)) + f": {listed(places, count)}."
            for (sentence, noun), (count, places) in self._tallies.items()
        ]
        return (*self._warnings, *tallies)


def _with_count(sentence: str, count: str) -> str:
    if isinstance(sentence, Message):
        return Message(_with_count(sentence.cause, count), sentence.cure, place=sentence.place)
    # The last, since the names of files and columns come before it and may hold anything.
    return count.join(sentence.rsplit("<count>", 1))
