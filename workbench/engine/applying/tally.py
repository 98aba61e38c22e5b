"""Class shares and other totals for new texts. They are added up a part at a time, to need little memory."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from workbench.engine.applying.acceptance import WeightedEvaluation
from workbench.engine.applying.batches import batch_of, checks_of, version_of
from workbench.engine.applying.breakdown import BETWEEN, BreakdownCount, ShareBreakdown
from workbench.engine.applying.drift import Drift, DriftCount
from workbench.engine.applying.label_counts import FEWEST_CHECKS, FEWEST_IN_A_GROUP, own_labels
from workbench.engine.applying.margin import USUAL_MARGIN
from workbench.engine.applying.shares import Shares, correction_from
from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import share_interval, wilson_interval
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.held_out_scores import FLAGGED
from workbench.engine.model.predictions import Predictions, check_confidence
from workbench.engine.runs.batch import FileBatch, ModelVersion

# The margin that shares are worked towards, unless the user wants another.


@dataclass(frozen=True, eq=False)
class Findings:
    least: float
    texts: int
    to_review: int
    unfamiliar: int
    breakdown: ShareBreakdown
    drift: Drift | None
    # Held-out texts that stand in for these, unless a new topic has shown that they cannot.
    weighted: WeightedEvaluation | None
    # For each random check: how sure the model was, or -1 if the text is unfamiliar, and 1 if it was right.
    checks: Array
    alarm: bool
    # The empty texts, which are in none of the other figures.
    empty: int = 0

    @property
    def shares(self) -> Shares:
        return self.breakdown.whole

    @property
    def classes(self) -> tuple[str, ...]:
        return self.shares.classes

    @property
    def notes(self) -> list[str]:
        return list(filter(None, [*self.breakdown.notes, self.unfamiliar_note]))

    @property
    def unfamiliar_note(self) -> str:
        assumed = not (self.alarm or self.shares.sample or self.shares.exact)
        if not assumed or self.unfamiliar <= max(3 * FLAGGED * self.texts, 5):
            return ""
        return (
            f"{self.unfamiliar / self.texts:.0%} of the texts are unfamiliar, which means unlike those that "
            f"the model learned from. About {FLAGGED:.0%} is usual. If they belong to none of the classes, "
            "the true shares may lie outside the ranges shown."
        )

    def with_batch(self, results: Predictions, batch: FileBatch, breakdown: ShareBreakdown) -> "Findings":
        """After the batch's checks or corrections have changed."""
        return replace(self, breakdown=breakdown, checks=_checks_in(results, batch))

    @property
    def accepted(self) -> tuple[float, tuple[float, float]] | None:
        """The share of the accepted labels that is right, and its interval, if that is known."""
        if len(self.checks) >= FEWEST_CHECKS:
            right = self.checks[self.checks[:, 0] >= self.least, 1]
            return (float(right.mean()), share_interval(right)) if len(right) >= FEWEST_IN_A_GROUP else None
        return self.weighted.right(self.least, self.texts - self.to_review) if self.weighted else None

    @property
    def acceptance(self) -> str:
        line, unfamiliar = f"{self.texts - self.to_review:,} accepted", self.unfamiliar
        if self.texts > self.to_review and (measured := self.accepted):
            # Rounding must not claim that all are right, nor narrow the interval.
            share, (low, high) = min(measured[0], 0.99), measured[1]
            line += (
                f", of which about {share:.0%} are right (probably {int(100 * low)}% to "
                f"{math.ceil(100 * high)}%)"
            )
        if unfamiliar == self.to_review:
            which = ", because it is" if unfamiliar == 1 else ", because they are"
        else:
            which = f"; {unfamiliar:,} of them {'is' if unfamiliar == 1 else 'are'}"
        strange = f"{which} unlike the texts that the model learned from"
        empty = f" {counted(self.empty, 'empty text')} got no label." if self.empty else ""
        return f"{line}. {self.to_review:,} to review{strange if unfamiliar else ''}.{empty}"

    def to_json(self, margin: float = USUAL_MARGIN) -> dict[str, Any]:
        (right, interval), shares = self.accepted or (None, None), self.shares
        result: dict[str, Any] = {
            "accepted": {"texts": self.texts - self.to_review, "right": right, "interval": interval},
            "empty": self.empty,
            "shares": shares_to_json(shares),
            "shares_corrected": shares.corrected,
            "notes": self.notes,
        }
        if shares.checks:
            result["checks"] = {
                "texts": shares.checks,
                "right": shares.right / shares.checks,
                "interval": wilson_interval(shares.right, shares.checks),
                "margin": margin,
                "more_needed": shares.more_checks(margin),
            }
        if self.breakdown.columns:
            groups = self.breakdown.groups.items()
            result["shares_by"] = {BETWEEN.join(group): shares_to_json(each) for group, each in groups}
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


def shares_to_json(shares: Shares) -> dict[str, Any]:
    columns = (each.tolist() for each in (shares.estimate, shares.low, shares.high, shares.counts))
    return {
        name: {"estimate": estimate, "interval": [low, high], "texts": texts}
        for name, estimate, low, high, texts in zip(shares.classes, *columns, strict=True)
    }


def _checks_in(results: Predictions, batch: FileBatch) -> Array:
    if batch.model.tags_tokens or not len(rows := checks_of(batch)):
        return np.empty((0, 2))
    corpus = own_labels(batch.corpus, batch.model.classes)
    right = [set(batch.labels[row]) == set(corpus.learnt_labels(row)) for row in rows.tolist()]
    return np.column_stack([np.where(results.unfamiliar[rows], -1, results.confidence[rows]), right])


class Tally:
    def __init__(self, model: ModelContents, least: float = 0, by: str | Sequence[str] = "") -> None:
        check_confidence(least)
        self._model, self._least, self._drift = model, least, DriftCount(model)
        self._breakdown, self._checks, self._alarm = BreakdownCount(by), [np.empty((0, 2))], False
        self._measured: tuple[ModelVersion, Evaluation | None] | None = None
        self._texts = self._empty = self._to_review = self._unfamiliar = 0
        self._tags_tokens = False

    def add(self, results: Predictions, progress: Progress, batch: FileBatch | None = None) -> "Tally":
        """`batch` is that of these results, if more is known of it than their own file says."""
        self._measured = self._measured or version_of(self._model, progress)
        batch = batch or batch_of(results, self._measured[0])
        self._empty += int(results.is_empty.sum())
        self._texts += int((~results.is_empty).sum())
        self._to_review += int(results.to_review(self._least).sum())
        self._unfamiliar += int(results.unfamiliar.sum())
        self._alarm |= bool(batch.topics)
        self._tags_tokens = batch.model.tags_tokens
        self._checks.append(_checks_in(results, batch))
        self._drift.add(results, progress)
        self._breakdown.add(batch, progress)
        return self

    def to_saved(self) -> Saved:
        """The totals of one of many files, as JSON and arrays. It holds no text whole."""
        drift, arrays = self._drift.to_saved()
        facts: dict[str, Any] = {
            "counts": [self._texts, self._empty, self._to_review, self._unfamiliar],
            "drift": drift,
        }
        facts |= {"breakdown": self._breakdown.to_saved(), "tags_tokens": self._tags_tokens}
        return facts, arrays | {"checks": np.vstack(self._checks)}

    def add_file(self, saved: Saved, progress: Progress) -> Shares:
        """Add what `to_saved` gave for one of many files, and give that file's own shares."""
        (facts, arrays), is_first = saved, self._measured is None
        self._measured = self._measured or version_of(self._model, progress)
        texts, empty, to_review, unfamiliar = facts["counts"]
        self._texts, self._empty = self._texts + texts, self._empty + empty
        self._to_review, self._unfamiliar = self._to_review + to_review, self._unfamiliar + unfamiliar
        # One file's checks do not say how many of another's labels are right.
        self._checks = [arrays["checks"] if is_first else np.empty((0, 2))]
        self._drift.add_file((facts["drift"], arrays))
        version = replace(self._measured[0], tags_tokens=facts["tags_tokens"])
        return self._breakdown.add_file(facts["breakdown"], version)

    def findings(self, progress: Progress) -> Findings:
        assert self._measured is not None
        (version, held_out), breakdown, weighted = self._measured, self._breakdown.breakdown(), None
        if self._alarm:
            held_out = None
        if held_out:
            whole = breakdown.whole
            counts = whole.counted[: len(version.classes)] * whole.texts
            mix = correction_from(version.confusion).shares(counts, whole.texts)
            weighted = WeightedEvaluation.of(held_out, self._model.classes, mix)
        return Findings(
            self._least, self._texts, self._to_review, self._unfamiliar, breakdown,
            self._drift.drift(held_out), weighted, np.vstack(self._checks), self._alarm, self._empty,
        )  # fmt: skip
