"""Class shares and other totals for new texts. They are added up by batch, to need little memory."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from workbench.engine.applying.acceptance import WeightedEvaluation
from workbench.engine.applying.drift import Drift, DriftCount
from workbench.engine.applying.groups import (
    MOST_GROUPS,
    column_named,
    columns_to_group_by,
    has_dates,
    months,
    value_of,
)
from workbench.engine.applying.held_out import held_out_evaluation
from workbench.engine.applying.shares import Correction, Shares, correction_for
from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.chunks import ranges
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted, natural_order, quoted
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.held_out_scores import FLAGGED
from workbench.engine.model.predictions import Predictions, check_confidence
from workbench.engine.model.schemes.class_scores import class_counts


@dataclass(frozen=True, eq=False)
class Findings:
    classes: list[str]
    held_out: Evaluation | None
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
    weighted: WeightedEvaluation | None
    # The empty texts, which are in none of the other figures.
    empty: int = 0

    @property
    def accepted(self) -> tuple[float, tuple[float, float]] | None:
        """The share of the accepted labels that is right, and its interval, if that is known."""
        return self.weighted.right(self.least, self.texts - self.to_review) if self.weighted else None

    @property
    def acceptance(self) -> str:
        line, unfamiliar = f"{self.texts - self.to_review:,} accepted", self.unfamiliar
        if self.texts > self.to_review and (measured := self.accepted):
            # Rounding must not claim that all are right, nor narrow the interval.
            share, (low, high) = min(measured[0], 0.99), measured[1]
            line += f", of which about {share:.0%} are right ({int(100 * low)} to {math.ceil(100 * high)})"
        strange = f"; {unfamiliar:,} of them {'is' if unfamiliar == 1 else 'are'} unlike what it learnt from"
        empty = f" {counted(self.empty, 'empty text')} got no label." if self.empty else ""
        return f"{line}. {self.to_review:,} to review{strange if unfamiliar else ''}.{empty}"

    def to_json(self) -> dict[str, Any]:
        def by_class(shares: Shares) -> dict[str, Any]:
            rows = zip(
                self.classes, shares.estimate.tolist(), shares.low.tolist(), shares.high.tolist(), strict=True
            )
            return {
                name: {"estimate": estimate, "interval": [low, high]} for name, estimate, low, high in rows
            }

        right, interval = self.accepted or (None, None)
        result: dict[str, Any] = {
            "accepted": {"texts": self.texts - self.to_review, "right": right, "interval": interval},
            "empty": self.empty,
            "shares": by_class(self.shares),
            "shares_corrected": self.shares.corrected,
            "notes": self.notes,
        }
        if self.by:
            result["shares_by"] = {name: by_class(shares) for name, shares in self.groups.items()}
        if drift := self.drift:
            result |= {
                "main_score": drift.evaluation.main.to_json(),
                "accuracy": drift.evaluation.accuracy,
                "macro_f1": drift.evaluation.macro_f1,
                "earlier_accuracy": drift.earlier,
                "changed_classes": list(map(asdict, drift.classes)),
                "changed_words": list(map(asdict, drift.words)),
            }
        return result


class Tally:
    def __init__(self, model: ModelContents, least: float = 0, by: str = "") -> None:
        check_confidence(least)
        self._model, self._least, self._by, self._drift = model, least, by, DriftCount(model)
        # How many texts were given each label, and last how many were given an answer at all.
        self._counts = np.zeros(len(model.classes) + 1, np.int64)
        self._groups: dict[str, Array] = {}
        self._texts = self._empty = self._to_review = self._unfamiliar = 0

    def add(self, results: Predictions, progress: Progress) -> "Tally":
        self._counts += self._count(results, np.arange(len(results)))
        self._empty += int(results.is_empty.sum())
        self._texts += int((~results.is_empty).sum())
        self._to_review += int(results.to_review(self._least).sum())
        self._unfamiliar += int(results.unfamiliar.sum())
        self._drift.add(results, progress)
        if self._by:
            self._by, members = column_named(results.corpus, self._by), dict[str, list[int]]()
            for row, cell in enumerate(columns_to_group_by(results.corpus)[self._by]):
                members.setdefault(value_of(cell), []).append(row)
            self._check_groups(len(members.keys() | self._groups.keys()) // (31 if has_dates(members) else 1))
            for value, rows in members.items():
                _add_to(self._groups, value, self._count(results, rows))
        return self

    def _count(self, results: Predictions, rows: Rows | list[int]) -> Array:
        if results.names is not None and results.tagged and (starts := results.starts) is not None:
            # A tagger's shares are of the tokens.
            results, rows = results.tagged, ranges(starts[:-1][rows], starts[1:][rows])[0]
        counts = class_counts(results.answers[rows], len(self._model.classes))
        return np.append(counts, (results.predicted[rows] >= 0).sum())

    def _check_groups(self, count: int) -> None:
        if count > MOST_GROUPS:
            raise WorkbenchError(
                f'"{self._by}" has over {MOST_GROUPS} values, too many to give shares for.',
                "Choose another column.",
            )

    def findings(self, progress: Progress) -> Findings:
        monthly, merged = has_dates(self._groups), dict[str, Array]()
        try:
            held_out = held_out_evaluation(self._model, progress)
            correction = correction_for(held_out, self._model.classes)
        except WorkbenchError as lack:
            held_out, correction = None, Correction(np.empty(0), str(lack))
        month_of, date_note = months(self._groups) if monthly else ({}, "")
        for value, counts in self._groups.items():
            _add_to(merged, month_of.get(value, value), counts)

        def corrected(counts: Array) -> Shares:
            return correction.shares(counts[:-1], int(counts[-1]))

        shares = corrected(self._counts)
        groups = {name: corrected(merged[name]) for name in sorted(merged, key=natural_order)}
        notes = [shares.note, date_note]
        if small := [name for name, each in groups.items() if each.note and each.note != shares.note]:
            notes.append(f"{groups[small[0]].note[:-1]}: {quoted(small, most=4)}.")
        if self._unfamiliar > max(3 * FLAGGED * self._texts, 5):
            notes.append(
                f"{self._unfamiliar / self._texts:.0%} of the texts are unfamiliar, where {FLAGGED:.0%} is "
                "usual. If they are of none of the classes, the shares are off by more than their intervals."
            )
        return Findings(
            self._model.classes, held_out, self._least, self._texts, self._to_review, self._unfamiliar,
            shares, self._by, monthly, groups, list(filter(None, notes)), self._drift.drift(held_out),
            WeightedEvaluation.of(held_out, self._model.classes, shares) if held_out else None,
            self._empty,
        )  # fmt: skip


def _add_to(groups: dict[str, Array], name: str, counts: Array) -> None:
    groups[name] = groups.get(name, 0) + counts
