"""A change of some labels, which costs only its own size to keep, so that thousands can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import tidy
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.corpus.labels.record import Answers, Changes


def editable(corpus: Corpus) -> Corpus:
    """With what must outlast an edit written down: the strata of its splits, and its classes' colours."""
    return replace(corpus, strata=corpus.first_strata, earlier_palette=corpus.palette)


def origin_by_hand(corpus: Corpus, row: int, *, in_bulk: bool = False) -> str:
    """The origin of a label that the user gives a document."""
    if corpus.origin(row) in (origins.CHECK, origins.IN_POOL):
        return origins.IN_POOL
    was_read = corpus.strata[row] if corpus.strata else corpus.labels[row]
    return origins.CORRECTED if was_read else origins.IN_BULK if in_bulk else origins.ONE_BY_ONE


@dataclass(frozen=True, eq=False)
class Relabelling:
    changes: Changes
    # The rules from now on, if they change.
    rules: tuple[tuple[str, str], ...] | None = None
    # Only in what undoes a change: the blind answers that random checks had before it.
    blind: Mapping[int, Answers] = field(default_factory=dict)
    # The codebook from now on, if it changes.
    codebook: Codebook | None = None

    @classmethod
    def by_hand(cls, corpus: Corpus, rows: Iterable[int], label: str | None) -> "Relabelling":
        """The user's label for some rows. None or "" takes their label away."""
        rows, answers = list(map(int, rows)), corpus.answers_in(tidy(label or ""))
        origin = partial(origin_by_hand, corpus, in_bulk=len(rows) > 1)
        return cls({row: (answers, origin(row)) if answers else ((), origins.FILE) for row in rows})

    @classmethod
    def of(cls, rows: Iterable[int], labels: Iterable[str | Answers], origin: str) -> "Relabelling":
        answers = (each if isinstance(each, tuple) else (each,) if each else () for each in labels)
        return cls(
            {row: (own, origin if own else origins.FILE) for row, own in zip(rows, answers, strict=True)}
        )

    def applied(self, corpus: Corpus) -> Corpus:
        if self.codebook is not None:
            corpus = replace(editable(corpus), codebook=self.codebook)
            if not self.changes and self.rules is None:
                return corpus
        record = corpus.changed(self.changes, self.blind)
        rules = corpus.rules if self.rules is None else self.rules
        return replace(
            editable(corpus), labels=record.labels, origins=record.origins, blind=record.blind, rules=rules
        )

    def inverse(self, corpus: Corpus) -> "Relabelling":
        """What takes this back, once it has been applied to `corpus`."""
        before = {row: (corpus.labels[row], corpus.origin(row)) for row in self.changes}
        blind = {
            row: corpus.edited_check(row)
            for row, (_, origin) in self.changes.items()
            if origins.CHECK in (origin, corpus.origin(row))
        }
        codebook = None if self.codebook is None else corpus.codebook
        return Relabelling(before, None if self.rules is None else corpus.rules, blind, codebook)

    def moved(self, row_of: Mapping[int, int]) -> "Relabelling":
        """For a corpus whose rows are numbered otherwise. Rows that `row_of` lacks are left out."""
        changes = {row_of[row]: change for row, change in self.changes.items() if row in row_of}
        blind = {row_of[row]: answers for row, answers in self.blind.items() if row in row_of}
        return replace(self, changes=changes, blind=blind)

    def to_json(self) -> dict[str, Any]:
        rows: dict[tuple[Answers, str], list[int]] = {}
        for row, change in self.changes.items():
            rows.setdefault(change, []).append(row)
        return {
            "changes": [{"answers": key[0], "origin": key[1], "rows": some} for key, some in rows.items()],
            "rules": self.rules,
            "blind": list(self.blind.items()),
            **({} if self.codebook is None else {"codebook": self.codebook.to_json()}),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], documents: int) -> "Relabelling":
        """Raises ValueError, LookupError or TypeError on damage."""
        changes: dict[int, tuple[Answers, str]] = {}
        for each in saved["changes"]:
            change = tuple(map(str, each["answers"])), str(each["origin"])
            changes |= dict.fromkeys(map(int, each["rows"]), change)
        if not all(0 <= row < documents for row in changes):
            raise ValueError("a change of label lies outside the corpus")
        blind = {int(row): tuple(map(str, answers)) for row, answers in saved.get("blind", ())}
        codebook = Codebook.from_json(saved["codebook"]) if "codebook" in saved else None
        rules = None if saved["rules"] is None else rules_from_json(saved["rules"])
        return cls(changes, rules, blind, codebook)


def rules_from_json(saved: Any) -> tuple[tuple[str, str], ...]:
    return tuple((str(label), str(pattern)) for label, pattern in saved)
