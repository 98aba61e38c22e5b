"""What is said of new texts as a whole. It is gathered a batch at a time, so they need not fit in memory."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from workbench.engine.applying.drift import Drift, DriftCount
from workbench.engine.applying.groups import (
    MOST_GROUPS,
    column_named,
    columns_to_group_by,
    has_dates,
    months,
    value_of,
)
from workbench.engine.applying.results import Results, check_confidence
from workbench.engine.applying.shares import Correction, LabelCorrection, Shares
from workbench.engine.applying.trust import Trust
from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import natural_order, quoted
from workbench.engine.base.progress import Progress
from workbench.engine.model.model import Model
from workbench.engine.model.schemes.class_scores import class_counts
from workbench.engine.model.track_record import FLAGGED


def acceptance(trust: Trust, least: float, texts: int, to_review: int, unfamiliar: int) -> str:
    said = f"{texts - to_review:,} accepted"
    if texts > to_review and (measured := trust.right(least)):
        share, (low, high) = measured
        # Rounding must not claim that all are right.
        said += f", of which about {min(share, 0.99):.0%} are right ({int(100 * low)} to {100 * high:.0f})"
    strange = f"; {unfamiliar:,} of them {'is' if unfamiliar == 1 else 'are'} unlike what it learnt from"
    return f"{said}. {to_review:,} to review{strange if unfamiliar else ''}."


@dataclass(frozen=True, eq=False)
class Findings:
    classes: list[str]
    trust: Trust
    least: float
    texts: int
    to_review: int
    unfamiliar: int
    shares: Shares
    # The column that the groups come from, and whether they are its months.
    by: str
    monthly: bool
    groups: dict[str, Shares]
    notes: list[str]
    drift: Drift | None

    @property
    def acceptance(self) -> str:
        return acceptance(self.trust, self.least, self.texts, self.to_review, self.unfamiliar)

    def to_json(self) -> dict[str, Any]:
        def by_class(shares: Shares) -> dict[str, Any]:
            rows = zip(
                self.classes, shares.estimate.tolist(), shares.low.tolist(), shares.high.tolist(), strict=True
            )
            return {
                name: {"estimate": estimate, "interval": [low, high]} for name, estimate, low, high in rows
            }

        right, interval = self.trust.right(self.least) or (None, None)
        result: dict[str, Any] = {
            "accepted": {"texts": self.texts - self.to_review, "right": right, "interval": interval},
            "shares": by_class(self.shares),
            "shares_corrected": self.shares.corrected,
            "notes": self.notes,
        }
        if self.by:
            result["shares_by"] = {name: by_class(shares) for name, shares in self.groups.items()}
        if drift := self.drift:
            result |= {
                "accuracy": drift.accuracy,
                "macro_f1": drift.macro_f1,
                "earlier_accuracy": drift.earlier,
                "changed_classes": list(map(asdict, drift.classes)),
                "changed_words": list(map(asdict, drift.words)),
            }
        return result


class Tally:
    def __init__(self, model: Model, least: float = 0, by: str = "") -> None:
        check_confidence(least)
        self._model, self._least, self._by, self._drift = model, least, by, DriftCount(model)
        self._counts = np.zeros(len(model.classes) + model.multi_label, np.int64)
        self._groups: dict[str, Array] = {}
        self._texts = self._to_review = self._unfamiliar = 0

    def add(self, results: Results, progress: Progress) -> "Tally":
        self._counts += self._count(results.answers)
        self._texts += len(results)
        self._to_review += int(results.to_review(self._least).sum())
        self._unfamiliar += int(results.unfamiliar.sum())
        self._drift.add(results, progress)
        if self._by:
            self._by, members = column_named(results.corpus, self._by), dict[str, list[int]]()
            for row, cell in enumerate(columns_to_group_by(results.corpus)[self._by]):
                members.setdefault(value_of(cell), []).append(row)
            self._check_groups(len(members.keys() | self._groups.keys()) // (31 if has_dates(members) else 1))
            for value, rows in members.items():
                _add_to(self._groups, value, self._count(results.answers[rows]))
        return self

    def _count(self, answers: Array) -> Array:
        counts = class_counts(answers, len(self._model.classes))
        return np.append(counts, len(answers)) if self._model.multi_label else counts

    def _check_groups(self, count: int) -> None:
        if count > MOST_GROUPS:
            raise WorkbenchError(
                f'"{self._by}" has over {MOST_GROUPS} values, too many to give shares for.',
                "Choose another column.",
            )

    def findings(self, progress: Progress) -> Findings:
        trust, monthly = Trust.of(self._model, progress), has_dates(self._groups)
        correction, merged = (
            (LabelCorrection if self._model.multi_label else Correction)(trust, len(self._model.classes)),
            dict[str, Array](),
        )
        month_of, date_note = months(self._groups) if monthly else ({}, "")
        for value, counts in self._groups.items():
            _add_to(merged, month_of.get(value, value), counts)
        shares = correction.shares(self._counts)
        groups = {name: correction.shares(merged[name]) for name in sorted(merged, key=natural_order)}
        notes = [shares.note, date_note]
        if small := [name for name, each in groups.items() if each.note and each.note != shares.note]:
            notes.append(f"{groups[small[0]].note[:-1]}: {quoted(small, most=4)}.")
        if self._unfamiliar > max(3 * FLAGGED * self._texts, 5):
            notes.append(
                f"{self._unfamiliar / self._texts:.0%} of the texts are unfamiliar, where {FLAGGED:.0%} is "
                "usual. If they are of none of the classes, the shares are off by more than their intervals."
            )
        return Findings(
            self._model.classes, trust, self._least, self._texts, self._to_review, self._unfamiliar, shares,
            self._by, monthly, groups, list(filter(None, notes)), self._drift.drift(trust),
        )  # fmt: skip


def _add_to(groups: dict[str, Array], name: str, counts: Array) -> None:
    groups[name] = groups.get(name, 0) + counts
