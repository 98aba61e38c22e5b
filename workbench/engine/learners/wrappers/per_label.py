"""Learning several labels a text: each against the rest, with a threshold of its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, Saved
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset, Inputs, rows_of
from workbench.engine.learners.holdout import inner_splits, scores_in_slices
from workbench.engine.learners.parameters import Parameters, ScoredPhrases, saved_array
from workbench.engine.learners.weights_by_class import WeightsByClass
from workbench.engine.learners.wrappers.binary import Wrapper, answer_all
from workbench.engine.writing.archive import nested, within

_FOLDS, _ENOUGH_ROWS = 5, 10_000
# A label with fewer held-out texts than this takes the threshold that suits all such labels together.
_FEWEST_FOR_ITS_OWN = 10
_MOST_POOLED = 3_000_000
# A label may be given to this many times the texts that have it. F1 alone may ask for far more.
_MOST_GIVEN = 1.1
# A codebook's model has fair thresholds from the start, and fewer labelled texts than this would spoil them.
_FEWEST_BESIDE_CODEBOOK = 30


@dataclass(frozen=True, eq=False)
class LabelScores(Parameters):
    """A score for each label. A text has those that are above their thresholds."""

    kind = "labels"
    inner: Parameters
    thresholds: Array
    # Whether a text gets its best label even so, since every training text had one.
    forced: bool

    def scores(self, X: Matrix) -> Array:
        return self.inner.scores(X)

    def scores_for(self, inputs: Inputs) -> Array:
        return self.inner.scores_for(inputs)

    def scored_phrases(self) -> ScoredPhrases:
        return self.inner.scored_phrases()

    def class_weights(self) -> Array:
        return self.inner.class_weights()

    def by_class(self) -> WeightsByClass:
        return self.inner.by_class()

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        return self.inner.explain(x)

    def to_saved(self) -> Saved:
        facts, arrays = self.inner.to_saved()
        about = {"forced": self.forced, "kind": self.inner.kind, "inner": facts}
        return about, {"thresholds": self.thresholds, **nested("inner", arrays)}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        facts, arrays = saved
        inner = Parameters.kinds[facts["kind"]].from_saved(
            (facts["inner"], within("inner", arrays)), features, classes
        )
        return cls(inner, saved_array(saved, "thresholds", np.float64, (classes,)), bool(facts["forced"]))


@dataclass(frozen=True)
class PerLabel(Wrapper):
    chooses_thresholds: bool = True
    # False only for a recipe that an earlier release saved, so that it gives the same model again.
    caps_shares: bool = True

    @property
    def probabilistic(self) -> bool:
        return self.inner.probabilistic

    def prunes(self, features: float, classes: int) -> bool:
        # Options that are worked out for each label on its own leave no pass to share.
        return self.inner.prunes(features, classes) and self.inner.shares_a_pass(False)

    def for_scores(self) -> Learner:
        return replace(self, chooses_thresholds=False)

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        share = 0.8 if self.chooses_thresholds and not self.costly else 0
        thresholds = (
            self._thresholds(dataset, progress.part(0, share)) if share else np.zeros(len(dataset.classes))
        )
        forced = bool(dataset.y.any(axis=1).all())

        def whole(snapshot: Snapshot) -> Parameters:
            return LabelScores(snapshot.parameters(), thresholds, forced)

        pruned = self.prunes(dataset.width, len(dataset.classes))
        fit = self.inner.fit_pruned if pruned else partial(answer_all, self.inner)
        for snapshot in fit(dataset, progress.part(share, 1)):
            yield replace(snapshot, parameters=partial(whole, snapshot))

    def _thresholds(self, dataset: Dataset, progress: Progress) -> Array:
        def score(split: tuple[Rows, Rows], progress: Progress) -> Array:
            model = self.for_scores().solve(part := dataset.subset(split[0], progress), progress)
            held = rows_of(dataset.X, split[1][:_ENOUGH_ROWS], progress)
            # A new text's unknown words take no share of its length, which makes its scores larger.
            held = dataset.as_new(held, part.X) if self.caps_shares else held
            return scores_in_slices(model, held, progress).astype(np.float32)

        few = self.inner.reads_codebook and len(dataset.y) < _FEWEST_BESIDE_CODEBOOK
        if few or not (splits := inner_splits(dataset, _FOLDS, _ENOUGH_ROWS)):
            return np.zeros(len(dataset.classes))
        scores = np.vstack(map_threads(score, splits, progress, "Choosing thresholds: part"))
        truth = np.vstack([dataset.y[held[:_ENOUGH_ROWS]] for _, held in splits])
        return choose_thresholds(scores, truth, _MOST_GIVEN if self.caps_shares else _MOST_POOLED)


def choose_thresholds(scores: Array, truth: Array, most: float = _MOST_GIVEN) -> Array:
    """From held-out scores, rows by labels."""
    common = truth.sum(axis=0) >= _FEWEST_FOR_ITS_OWN
    pooled = ~common if truth[:, ~common].sum() >= _FEWEST_FOR_ITS_OWN else np.ones(len(common), bool)
    thresholds = np.full(len(common), best_cut(scores[:, pooled].ravel(), truth[:, pooled].ravel(), most))
    for label in np.flatnonzero(common):
        # The best F1 of a label that is hardly learnt comes from giving it to nearly everything.
        floor = thresholds[label] if not pooled.all() else -np.inf
        thresholds[label] = max(best_cut(scores[:, label], truth[:, label], most), floor)
    return thresholds


def best_cut(scores: Array, truth: Array, most: float = _MOST_GIVEN) -> float:
    """The threshold with the best F1 of those that give a label to at most `most` times its true number."""
    order = np.argsort(-scores, kind="stable")[: min(int(most * truth.sum()) + 1, _MOST_POOLED)]
    ranked = scores[order].astype(np.float64)
    f1 = 2 * np.cumsum(truth[order]) / (np.arange(len(order)) + 1 + truth.sum())
    f1 = np.where(ranked[:-1] > ranked[1:], f1[:-1], 0)
    if not f1.any():
        # Even the likeliest texts lack the label, so it is given to none that scores as they do.
        return max(float(ranked[0]), 0.0) if most < _MOST_POOLED else 0.0
    return float(ranked[f1.argmax() : f1.argmax() + 2].mean())
