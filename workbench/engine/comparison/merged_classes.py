"""Comparing a run on fine classes with one on the same classes merged."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.sense_table import SenseTable, stored
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.runs.run import Run


@dataclass(frozen=True, eq=False)
class Merging:
    """Fewer classes make an easier task. So the fine run's answers are merged too, and then compared."""

    fine: Run
    coarse: Run
    # Both on the merged classes.
    of_fine: Evaluation
    of_coarse: Evaluation

    def in_words(self, fine: str, coarse: str) -> str:
        """For runs called such as "run 1" and "run 2". Classes that were only renamed need no words."""
        own, merged = self.fine.measured, self.of_fine.main
        many, few = (len(each.corpus.classes) for each in (self.fine, self.coarse))
        if own is None or many == few:
            return ""
        before, after = (each.metric.written(each.baseline) for each in (own.main, merged))
        return (
            f"Both runs are scored on the {counted(few, 'class')} of {coarse}. On its own {many:,} "
            f"classes, {fine} scores {own.main.written}, and guessing scores {before}. When its answers "
            f"are merged in the same way, with no new training, it scores {merged.written}, and guessing "
            f"scores {after}."
        )


def _merging(fine: Run, coarse: Run) -> Merging | None:
    before, after, ours, theirs = fine.corpus, coarse.corpus, fine.measured, coarse.measured
    if not (ours and theirs and fine.scheme.exclusive and coarse.scheme.exclusive) or before.has_sequences:
        return None
    if before is after or (list(before.ids), list(before.texts)) != (list(after.ids), list(after.texts)):
        return None
    # The last entry is for "no class", whose number is -1.
    into = np.full(len(before.classes) + 1, -1)
    into[before.y] = after.y
    if (into[before.y] != after.y).any() or into[-1] >= 0 or not np.array_equal(ours.rows, theirs.rows):
        return None
    predicted, before_vote = into[ours.predicted], into[ours.before_vote]
    # Each merged class scores as the best of its parts.
    (fine_scores, fine_ids), ids = stored(ours.scores), stored(theirs.scores)[1]
    values = np.full(ids.shape, -np.inf, np.float32)
    for column, merged in zip(fine_scores.T, into[fine_ids].T, strict=True):
        np.maximum(values, column[:, None], out=values, where=ids == merged[:, None])
    scores = replace(theirs.scores, values=values) if isinstance(theirs.scores, SenseTable) else values
    answers = replace(theirs, scores=scores, predicted=predicted, before_vote=before_vote, confidence=None)
    return Merging(fine, coarse, answers, theirs)


def merging_between(one: Run, other: Run) -> Merging | None:
    """None unless both were scored on the same documents, and one's classes are merges of the other's."""
    return _merging(one, other) or _merging(other, one)
