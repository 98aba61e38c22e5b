"""One sentence as a model of tokens labels it."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.entities import marks_entities, role_of
from workbench.engine.corpus.sentences import words_of
from workbench.engine.learners.sequence.chain import Chain
from workbench.engine.model.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Tagging:
    words: list[str]
    classes: list[str]
    best: Array
    # The labels that choosing from left to right would give. None if each token is labelled alone.
    greedy: Array | None
    # Tokens by classes: how far each label's score is behind the token's best.
    gaps: Array
    # Whether a label's score sums all the paths through it. If not, it is that of the best such path.
    summed: bool
    # The token that is asked about.
    at: int

    @property
    def labels(self) -> list[str]:
        return [self.classes[class_id] for class_id in self.best.tolist()]

    @property
    def headline(self) -> str:
        """What the token in question was labelled, in words where the labels mark names."""
        word, label = f"“{self.words[self.at]}”", self.labels[self.at]
        role = role_of(label) if marks_entities(self.classes) else ""
        return f"{word} {role} ({label})" if role else f"{word} is labelled {label}"


def tagging_of(found: Predictions, at: int, progress: Progress) -> Tagging | None:
    """Of one raw sentence, or of the tokens of one. None for any other model's predictions."""
    if found.tagged and (marked := found.marked) is not None:
        found, at = found.tagged, int(marked[0])
    if not (found.model.has_sequences and len(found.rows)):
        return None
    (task,), greedy, summed = found.model.tasks.values(), None, False
    if isinstance(chain := task.parameters, Chain):
        greedy, summed = chain.greedy(task.space.transform(found.cache, found.rows, progress)), chain.summed
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(
            (scores := np.asarray(found.scores)) - scores.max(axis=1, keepdims=True), neginf=-99
        )
    words = words_of(found.cache.corpus, found.rows)
    return Tagging(words, found.model.classes, found.predicted, greedy, gaps, summed, at)
