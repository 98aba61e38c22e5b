"""Each class's share of some texts, and its correction while those texts have no random checks of their own.

With M[i, j] the share of held-out texts of class i that were labelled j, the counted shares of new texts are
(true shares) · M, which is solved for the true ones: adjusted classify and count.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.applying.prediction_powered import CheckedSample
from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import interval, percent
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import Z_95

TOO_WEAK = "The model confuses its classes too much for its counts to be corrected."
TOO_SMALL = f"The model labelled fewer than {HANDFUL} texts, so its part of the shares is very uncertain."
# Were there endless new texts, an interval that still reached this far each way would say next to nothing.
_WIDEST = 0.25
# As by Agresti and Coull, errors are added to those seen, so that a spotless few claim no certainty.
_UNSEEN_ERRORS = 2
# M is of models that learnt from four fifths of the texts, and so differ a little from this one.
# The correction is doubted by this share of itself, and M's variance is raised by that factor.
_DOUBT, UNSTEADY = 0.07, 1.25
# The most imaginary texts that are added to each class. None are once there are a handful for each.
_ADDED_TEXTS = 6
# Among so many held-out texts, a class that has few is a rare one, and unlike the ordinary classes.
_MANY_TEXTS = 1000


@dataclass(frozen=True, eq=False)
class Shares:
    """Arrays by class. Shares that cannot be corrected are the counted ones, with an interval of 0 to 1."""

    texts: int
    counted: Array
    estimate: Array
    low: Array
    high: Array
    corrected: bool
    note: str = ""
    # The model's classes, and then any other answers that people gave, such as "none of these".
    classes: tuple[str, ...] = ()
    # How many of the texts people have labelled, how many of those are random checks, and how many of the
    # checks the model got right.
    by_people: int = 0
    checks: int = 0
    right: int = 0
    # Set if the checks corrected the shares, and true if it was a language model's labels that they
    # corrected.
    sample: CheckedSample | None = None
    by_language_model: bool = False
    # How many of the labels that people gave came with the file.
    from_file: int = 0

    @property
    def known(self) -> Array:
        """A mask of the classes whose share has an interval."""
        return self.high - self.low < 1

    @property
    def exact(self) -> bool:
        return self.by_people == self.texts > 0

    @property
    def counts(self) -> Array:
        """About how many of the texts each class has."""
        return np.rint(self.estimate * self.texts).astype(int)

    @property
    def order(self) -> list[int]:
        """The ids of the classes, the largest first."""
        return np.argsort(-self.estimate, kind="stable").tolist()

    @property
    def margin(self) -> float:
        """The furthest that any interval reaches from its share."""
        return float(np.maximum(self.high - self.estimate, self.estimate - self.low).max())

    def more_checks(self, margin: float) -> int | None:
        """About how many more checks would give that margin. None until there are checks to judge by."""
        if self.sample is None:
            return None
        return 0 if self.margin <= margin else self.sample.more_checks(margin * self.texts)

    @property
    def basis(self) -> str:
        """What the shares rest on, as a sentence."""
        if self.exact:
            return exact_basis([self])
        if self.sample:
            who = "language model" if self.by_language_model else "model"
            return (
                f"The shares are corrected by {counted(self.checks, 'random check')} of these texts. The "
                f"{who} got {self.right:,} of them right."
            )
        if self.corrected:
            return (
                "The model made some mistakes on earlier texts, and probably makes similar ones here. "
                "Workbench has adjusted the shares for those mistakes. The model's real mistakes on these "
                "texts have not been measured."
            )
        return "The shares are plain counts of the model's labels, so they may be far off."

    def written(self, class_id: int) -> tuple[str, str]:
        """A class's share and its interval."""
        if not self.known[class_id]:
            return "not known", ""
        ends = self.low[class_id], self.high[class_id]
        return percent(self.estimate[class_id]), "exact" if self.exact else interval(ends)


def exact_basis(groups: Sequence[Shares]) -> str:
    """Why shares are exact, when every text has a label that is not the model's."""
    source = (
        "The texts came with labels in their file."
        if all(each.from_file == each.texts for each in groups)
        else "Every text has a label from a person or from its file."
    )
    return f"{source} The shares count those labels, not the model's, so they are exact."


class Correction:
    def __init__(self, counts: Array, lack: str = "") -> None:
        """`counts` is the confusion matrix of held-out texts, unless `lack` says why there is none."""
        self.lack, same, classes = lack, np.eye(len(counts)), len(counts)
        if self.lack:
            return
        sizes = counts.sum(axis=1)
        self._sizes = np.maximum(sizes, 1)
        confusion = np.where(sizes[:, None] > 0, counts / self._sizes[:, None], same)
        if np.linalg.cond(confusion) > 1e6:
            self.lack = TOO_WEAK
            return
        self._inverse = np.linalg.inv(confusion)
        stray = (
            np.where(same, 1, 1 / max(classes - 1, 1))
            * (_UNSEEN_ERRORS / (sizes + 2 * _UNSEEN_ERRORS))[:, None]
        )
        # Row i: for a text of class i, the variance of what it adds to each class's estimate.
        self._variances = np.maximum(confusion @ self._inverse**2 - same, 0) + stray
        if Z_95 * self._variance(sizes / max(sizes.sum(), 1), np.inf).max() ** 0.5 > _WIDEST:
            self.lack = TOO_WEAK

    def _variance(self, shares: Array, texts: float) -> Array:
        """From chance mistakes on the new texts, and from doubt about M itself."""
        return (shares / texts + UNSTEADY * shares**2 / self._sizes) @ self._variances

    def shares(self, counts: Array, texts: int) -> Shares:
        """`counts` says how many of the texts were given each label."""
        counted = counts / max(texts, 1)
        if self.lack or not texts:
            return Shares(
                texts, counted, counted, 0 * counted, 0 * counted + 1, False, self.lack or TOO_SMALL
            )
        estimate = _nearest_shares(counted @ self._inverse)
        reach = Z_95 * np.sqrt(self._variance(estimate, texts) + (_DOUBT * (estimate - counted)) ** 2)
        low, high = np.clip([estimate - reach, estimate + reach], 0, 1)
        return Shares(texts, counted, estimate, low, high, True, TOO_SMALL if texts < HANDFUL else "")


def _steadied(counts: Array, ordinary: Array, texts_a_class: float) -> Correction:
    """With few held-out texts, each class's rates are drawn towards the `ordinary` ones of all classes.

    Otherwise one mistake in a class's two texts would double that class's share.
    """
    # Only real texts may show that the model is good enough to correct.
    if (measured := Correction(counts)).lack or texts_a_class >= HANDFUL or counts.sum() >= _MANY_TEXTS:
        return measured
    return Correction(counts + _ADDED_TEXTS * (1 - texts_a_class / HANDFUL) * ordinary)


class LabelCorrection:
    """With several labels a text, each label's share is corrected on its own."""

    def __init__(self, counts: Array) -> None:
        pooled = counts.sum(axis=0)
        ordinary = pooled / np.maximum(pooled.sum(axis=1, keepdims=True), 1)
        self._labels = [_steadied(each, ordinary, pooled[1].sum() / len(counts)) for each in counts]
        texts, extra, found = counts[0].sum(), counts[:, 0, 1], counts[:, 1, 1]
        self._given = (extra + found) / texts
        # How much of each label's corrected share makes up for its false alarms.
        self._false = extra / texts / np.maximum(found / np.maximum(counts[:, 1].sum(axis=1), 1), 0.1)

    def shares(self, counts: Array, texts: int) -> Shares:
        each = [
            own.shares(np.array([texts - count, count]), texts)
            for own, count in zip(self._labels, counts, strict=True)
        ]
        columns = np.array([(one.counted[1], one.estimate[1], one.low[1], one.high[1]) for one in each])
        weak = sum(not one.corrected for one in each)
        note = (
            f"{weak:,} of the labels are too rare, or too often wrong, for their shares to be corrected. "
            "Those shares are plain counts."
        )
        note = each[0].note if weak in (0, len(each)) else note
        counted, estimate, low, high = columns.T
        # A label's false alarms are mostly texts of other labels, and so change when their shares do.
        moved = np.abs(counted - self._given).sum() / max(self._given.sum(), 1e-9)
        low, high = np.clip([low - moved * self._false / 2, high + moved * self._false / 2], 0, 1)
        return Shares(texts, counted, estimate, low, high, weak < len(each), note)


def _nearest_shares(values: Array) -> Array:
    """The nearest point at which none is negative and all add up to 1."""
    excess = (np.cumsum(np.sort(values)[::-1]) - 1) / np.arange(1, len(values) + 1)
    return np.maximum(values - excess.max(), 0)


def confusion_counts(held_out: Evaluation, classes: Sequence[str]) -> Array:
    """True classes by given ones. With several labels a text, such a table of no and yes for each label."""
    ids = ClassMap(classes, held_out.corpus.classes).ids
    if held_out.marks is not None:
        scores = held_out.by_class
        support, missed, extra = scores.support[ids], scores.missed[ids], scores.extra[ids]
        cells = (len(held_out) - support - extra, extra, missed, support - missed)
        return np.column_stack(cells).reshape(-1, 2, 2).astype(float)
    counts = np.zeros((len(held_out.corpus.classes),) * 2)
    np.add.at(counts, (held_out.truth, held_out.predicted), 1)
    return counts[np.ix_(ids, ids)]


def correction_from(counts: Array | None, lack: str = "") -> Correction | LabelCorrection:
    """`counts` are from `confusion_counts`, unless `lack` says why they are missing or must not be used."""
    if counts is None or lack:
        return Correction(np.empty(0), lack)
    if counts.ndim == 3:
        return LabelCorrection(counts)
    right = np.trace(counts) / max(counts.sum(), 1)
    ordinary = np.where(np.eye(len(counts)), right, (1 - right) / max(len(counts) - 1, 1))
    return _steadied(counts, ordinary, counts.sum() / len(counts))
