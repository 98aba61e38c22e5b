"""Naive Bayes, kept as its table of counts and shown as the linear model that it is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, Saved, scipy_sparse
from workbench.engine.base.messages import Message
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import blocks, class_totals, take_rows, with_values
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import inner_splits
from workbench.engine.learners.parameters import Workings, saved_array
from workbench.engine.learners.probabilistic.gaussian_bayes import GaussianNaiveBayes
from workbench.engine.learners.weights import Linear, linear_scores

VARIANTS = ("multinomial", "bernoulli", "complement")
GAUSSIAN = "gaussian"
# Nearest the middle first, since a tie goes to the earlier.
_ALPHAS = (0.3, 0.1, 1.0, 0.03, 0.01, 0.001)


@dataclass(frozen=True, eq=False)
class Counts:
    """All that Naive Bayes learns."""

    variant: str
    alpha: float
    balanced: bool
    # Training documents by class.
    documents: Array
    # float32, features by classes: the summed values, or for Bernoulli the documents that have the feature.
    table: Array
    # By class, the sum of the table's column.
    totals: Array

    @classmethod
    def of(cls, variant: str, alpha: float, balanced: bool, documents: Array, table: Array) -> Self:
        table = table.astype(np.float32, copy=False)
        return cls(variant, alpha, balanced, documents, table, table.sum(axis=0, dtype=np.float64))

    def prior(self) -> Array:
        """q(y). It is uniform when classes are balanced, and in the complement variant."""
        if self.balanced or self.variant == "complement":
            return np.full(len(self.documents), 1 / len(self.documents))
        return self.documents / self.documents.sum()

    def likelihood(self, features: Rows | slice = slice(None)) -> Array:
        """q(x|y) as features by classes; in the complement variant, q(x|not y)."""
        counts, totals = self.table[features].astype(np.float64), self.totals
        if self.variant == "bernoulli":
            return (counts + self.alpha) / (self.documents + 2 * self.alpha)
        if self.variant == "complement":
            counts, totals = counts.sum(axis=1, keepdims=True) - counts, totals.sum() - totals
        totals = totals + self.alpha * len(self.table)
        return (counts + self.alpha) / np.where(totals > 0, totals, 1)

    def log_odds(self, features: Rows | slice) -> tuple[Array, Array]:
        """These features' weights, centred across classes, and what they add to the bias."""
        q = self.likelihood(features)
        absent = np.zeros((1, q.shape[1]))
        with np.errstate(divide="ignore"):
            logs = np.log(q)
        if self.variant == "bernoulli":
            # The absence of a feature that a class always has is dealt with text by text.
            absent = np.log1p(-np.where(q < 1, q, 0))
            logs -= absent
        possible = q > 0
        logs -= np.where(possible, logs, 0).sum(axis=1, keepdims=True) / possible.sum(1, keepdims=True).clip(
            1
        )
        # A feature that no class has is an unknown word.
        logs[~possible.any(axis=1)] = 0
        return -logs if self.variant == "complement" else logs, absent.sum(axis=0)


@dataclass(frozen=True, eq=False)
class BayesWeights(Linear):
    """With alpha = 0 a weight can be infinite: one zero count rules a class out."""

    kind = "naive-bayes"

    counts: Counts

    @classmethod
    def from_counts(cls, counts: Counts, progress: Progress) -> Self:
        weights = np.empty(counts.table.shape, np.float32)
        bias = np.log(counts.prior())
        for block in blocks(weights, progress):
            weights[block], absent = counts.log_odds(block)
            bias += absent
        return cls(weights, bias - bias.mean(), counts)

    def _inputs(self, X: Matrix) -> tuple[Matrix, Array]:
        """The values as the variant reads them, and the bias, which can differ by row."""
        # A numeric column that was never negative in training may be so later; a count cannot be.
        values = X.data > 0 if self.counts.variant == "bernoulli" else X.data.clip(0)
        X = with_values(X, values)
        if self.counts.variant != "bernoulli" or self.counts.alpha > 0:
            return X, self.bias
        always = (self.counts.table == self.counts.documents).astype(np.float32)
        lacking = linear_scores(X, always, -always.sum(axis=0, dtype=np.float64)) < 0
        return X, np.where(lacking, -np.inf, self.bias)

    def scores(self, X: Matrix) -> Array:
        X, bias = self._inputs(X)
        return linear_scores(X, self.weights, bias)

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        x, bias = self._inputs(x)
        return bias.ravel(), super().explain(x)[1]

    def workings(self, label: int, progress: Progress) -> Workings:
        counts = self.counts
        features = np.arange(len(counts.table))
        likelihood = np.empty(len(features))
        for block in blocks(counts.table, progress):
            likelihood[block] = counts.likelihood(features[block])[:, label]
        given = "q(x|not y)" if counts.variant == "complement" else "q(x|y)"
        return [("count", counts.table[:, label]), (given, likelihood)]

    def to_saved(self) -> Saved:
        counts = self.counts
        settings = {"variant": counts.variant, "alpha": counts.alpha, "balanced": counts.balanced}
        return settings, {"documents": counts.documents.astype(np.int64), "counts": counts.table}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        variant, alpha = saved[0].get("variant"), saved[0].get("alpha")
        documents = saved_array(saved, "documents", np.int64, (classes,))
        table = saved_array(saved, "counts", np.float32, (features, classes))
        if variant not in VARIANTS or not isinstance(alpha, int | float) or not 0 <= alpha < np.inf:
            raise ValueError("the variant or the smoothing is wrong")
        if (
            (documents < 1).any()
            or (table < 0).any()
            or (variant == "bernoulli" and (table > documents).any())
        ):
            raise ValueError("the counts are impossible")
        counts = Counts.of(variant, alpha, bool(saved[0].get("balanced")), documents, table)
        return cls.from_counts(counts, Progress())


def label_log_ratios(dataset: Dataset, alpha: float, progress: Progress) -> Array:
    """Features by labels: ln q(x|label) - ln q(x|not that label)."""
    counts = (dataset.X.T @ scipy_sparse().csr_matrix(dataset.y, dtype=np.float32)).toarray(order="C")
    everywhere, totals = np.asarray(dataset.X.sum(axis=0)).T, counts.sum(axis=0, dtype=np.float64)
    added, whole = alpha * len(counts), everywhere.sum(dtype=np.float64)
    for block in blocks(counts, progress):
        inside = (counts[block] + alpha) / (totals + added)
        outside = ((everywhere[block] - counts[block]).clip(0) + alpha) / (whole - totals + added)
        counts[block] = np.log(inside / outside)
    return counts


@dataclass(frozen=True)
class NaiveBayes(Learner):
    """Chooses the class with the highest log q(y) + Σ x log q(x|y), the logs centred across classes.

    Multinomial: q(x|y) = (count(x, y) + α) / (count(y) + α × the number of features).
    Bernoulli: q(x|y) = (documents of y with x + α) / (documents of y + 2α); absent features count too.
    Complement (Rennie and others, 2003): the score is -Σ x log q(x|not y), with no prior.
    Gaussian: q(x|y) is a normal density with the mean and variance of x in y.
    A word that was not seen in training is ignored.
    """

    name = "naive-bayes"
    title = "Naive Bayes"
    help = "Counts how often each feature occurs in each class, and treats the features as independent."
    example = (
        'If "free" is 20 times as likely in spam as in other mail, each use of it multiplies the odds of '
        "spam by 20."
    )
    default_weighting = "count"
    weight_label = "log-odds"
    weights_are_logs = True
    bytes_a_weight = 27
    playground_options = (("variant", GAUSSIAN),)
    tuning_rank_on_text = 2
    tuning_rank_on_numbers = 4

    variant: str = option(
        "multinomial",
        "How features are counted. Multinomial counts every use of a feature. Bernoulli notes only "
        "whether it is present or absent. Complement counts its uses in all the other classes. Gaussian "
        "fits a bell curve to each feature, and replaces multinomial when the corpus is a table of "
        "measurements.",
        label="Variant",
        choices=(*VARIANTS, GAUSSIAN),
    )
    alpha: float | None = option(
        None,
        "A number that is added to every count (smoothing), so that a word never seen in a class does not "
        "rule that class out. Raise it to trust rare words less. Auto chooses it by cross-validation on "
        "the training data.",
        kind="float",
        label="Smoothing α",
        low=0.0,
        high=1e9,
        usual=(1e-3, 10.0),
        log=True,
        auto=True,
    )
    class_weight: str = shared.class_weight_option()

    @property
    def probabilistic(self) -> bool:
        return self.variant != "complement"

    @property
    def linear(self) -> bool:  # type: ignore[override]
        return self.variant != GAUSSIAN

    def applies(self, name: str) -> bool:
        if name == "alpha":
            return self.variant != GAUSSIAN
        return name != "class-weight" or self.variant != "complement"

    def for_points(self) -> Learner:
        return GaussianNaiveBayes(class_weight=self.class_weight)

    def shares_a_pass(self, numeric: bool) -> bool:
        return self.variant not in ("bernoulli", GAUSSIAN) and self.alpha != 0 and not numeric

    def _fit_labels(self, dataset: Dataset, progress: Progress) -> Snapshot:
        alpha, sizes = self.alpha or _ALPHAS[1], dataset.class_sizes()
        priors = np.log((sizes + 0.5) / (len(dataset.y) - sizes + 0.5))
        even = self.variant == "complement" or self.class_weight == "balanced"
        model = Linear(label_log_ratios(dataset, alpha, progress) / 2, priors * (0 if even else 0.5))
        return Snapshot(1, lambda: model, chosen={} if self.alpha else {"alpha": alpha})

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        measured = dataset.numeric and dataset.has_negative_values
        if self.variant == GAUSSIAN or (self.variant == "multinomial" and measured):
            for snapshot in self.for_points().fit(dataset, progress):
                yield replace(snapshot, chosen={} if self.variant == GAUSSIAN else {"variant": GAUSSIAN})
            return
        dataset.refuse_negative_values("Naive Bayes", "use variant=gaussian or another learner")
        if dataset.y.ndim == 2:
            yield self._fit_labels(dataset, progress)
            return
        chosen: dict[str, Any] = {}
        alpha = self.alpha
        if alpha is None:
            alpha = chosen["alpha"] = self._choose_alpha(dataset, progress)
        progress.update("Counting", 0.7)
        counts = self._counts(alpha, dataset.class_sizes(), self._table(dataset, progress))
        weights = BayesWeights.from_counts(counts, progress)
        warnings = []
        if alpha == 0 and (zeros := int(np.isinf(weights.weights).sum())):
            warnings.append(
                Message(
                    f"With alpha = 0, {zeros:,} pairs of a feature and a class have probability zero, so a "
                    "single word can rule a class out. Set alpha above 0 to smooth the counts.",
                    code="zero-probability",
                )
            )
        yield Snapshot(1, lambda: weights, chosen=chosen, warnings=tuple(warnings))

    def _table(self, dataset: Dataset, progress: Progress) -> Array:
        return class_totals(dataset.X, dataset.y, len(dataset.classes), progress, self.variant == "bernoulli")

    def _counts(self, alpha: float, documents: Array, table: Array) -> Counts:
        return Counts.of(self.variant, alpha, self.class_weight == "balanced", documents, table)

    def _choose_alpha(self, dataset: Dataset, progress: Progress) -> float:
        """Counts each fold once for all the candidates. Words that the fold lacks are unknown to it."""
        right = np.zeros(len(_ALPHAS))
        weights = dataset.row_weights(self.class_weight)
        splits = inner_splits(dataset)
        for fold, (kept, held) in enumerate(splits):
            progress.update("Choosing alpha", 0.7 * fold / len(splits))
            part = dataset.subset(kept, progress)
            table = self._table(part, progress).astype(np.float32)
            known = np.flatnonzero(table.any(axis=1))
            table, X = table[known], take_rows(dataset.X, held, progress)
            progress.check()
            X = X[:, known]
            for index, alpha in enumerate(_ALPHAS):
                model = BayesWeights.from_counts(self._counts(alpha, part.class_sizes(), table), progress)
                right[index] += weights[held][model.decide(model.scores(X)) == dataset.y[held]].sum()
        return _ALPHAS[int(right.argmax())]
