"""Why a model gave a document its label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.targeted_texts import TargetedText, TargetedTexts
from workbench.engine.learners.sequence.chain import Chain
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.occlusion import occluded
from workbench.engine.model.predictions import Predictions

TOGETHER = "the words together"


@dataclass(frozen=True, eq=False)
class Explanation:
    """A document's active features by its task's classes. Bias and contributions add up to the scores."""

    classes: tuple[str, ...]
    features: list[str]
    # Each feature's column, or -1 for a group such as an embedding.
    columns: Array
    # After weighting. A group's value is the length of its vector.
    values: Array
    bias: Array
    contributions: Array
    # How many of the first features belong to the sentence, and not to the token alone.
    pinned: int = 0
    # Of a model that reads raw text, where each feature stands in the text, if it has a place.
    spans: Sequence[Span | None] = ()

    def for_class(self, name: str) -> tuple[float, dict[str, float]]:
        """The bias and the contributions, strongest first."""
        class_id = self.classes.index(name)
        column = self.contributions[:, class_id]
        totals: dict[str, float] = {}
        # A learner that reads words in order meets a word again each time that it comes.
        for feature, value in zip(self.features, column.tolist(), strict=True):
            totals[feature] = totals.get(feature, 0.0) + value
        return float(self.bias[class_id]), dict(sorted(totals.items(), key=lambda entry: -abs(entry[1])))


def explain_vector(task: Classifier, x: Matrix) -> Explanation:
    bias, contributions = task.parameters.explain(x)
    columns, values = x.indices, x.data.astype(np.float64)
    groups = {
        name: (columns >= span.start) & (columns < span.stop) for name, span in task.space.groups.items()
    }
    single = ~np.any([np.zeros(len(columns), dtype=bool), *groups.values()], axis=0)
    return Explanation(
        task.classes,
        [*task.space.names(columns[single]), *groups],
        np.concatenate([columns[single], np.full(len(groups), -1)]),
        np.concatenate([values[single], [np.linalg.norm(values[members]) for members in groups.values()]]),
        bias,
        np.vstack(
            [contributions[single], *(contributions[members].sum(axis=0) for members in groups.values())]
        ),
    )


def _in_sentence(task: Classifier, x: Matrix, found: Predictions, position: int) -> Explanation:
    own, chain = explain_vector(task, x), task.parameters
    if not isinstance(chain, Chain):
        return own
    first = found.cache.corpus.opens_sentence[found.rows[position]] or not position
    before = "" if first else found.model.classes[found.predicted[position - 1]]
    step = chain.steps(x)[task.classes.index(before) if before else -1]
    scores = found.scores[position, found.model.ids_of(task)]
    rest = scores - own.bias - own.contributions.sum(axis=0) - step
    return Explanation(
        own.classes,
        [f"previous label: {before or 'none'}", "the rest of the sentence", *own.features],
        np.r_[-1, -1, own.columns],
        np.r_[1, 1, own.values],
        own.bias,
        np.vstack([step, rest, own.contributions]),
        pinned=2,
    )


def _by_occlusion(
    task: Classifier, document: TargetedText, found: Predictions, position: int, progress: Progress
) -> Explanation:
    """Words act together in a network, so what is left of the score gets a line of its own."""
    bias, spans, parts = occluded(task.parameters, document, progress)
    rest = found.scores[position, found.model.ids_of(task)] - bias - parts.sum(axis=0)
    words = [" ".join(document.text[start:end].split()) for start, end in spans]
    return Explanation(
        task.classes,
        [TOGETHER, *(f"word:{each}" for each in words)],
        np.full(1 + len(words), -1),
        np.ones(1 + len(words)),
        bias,
        np.vstack([rest, parts]),
        pinned=1,
        spans=[None, *spans],
    )


def explain_all(
    found: Predictions, progress: Progress, positions: Rows | None = None
) -> Iterator[Explanation | None]:
    """An explanation for each predicted row in order; None for a row that no task claims."""
    found.model.learner.require("contributions")
    positions = np.arange(len(found.rows)) if positions is None else positions
    if found.tagged and (marked := found.marked) is not None and found.model.learner.tags_sentences:
        found, positions = found.tagged, marked[positions]
    vectors: dict[int, tuple[Classifier, Matrix, int]] = {}
    asked = np.isin(np.arange(len(found.rows)), positions)
    for name, members in found.by_task.items():
        task, wanted = found.model.tasks[name], members[asked[members]]
        X = task.preprocessor.transform(found.cache, found.rows[wanted], progress.quiet())
        vectors |= {position: (task, X, at) for at, position in enumerate(wanted.tolist())}
    for position in positions.tolist():
        progress.check()
        if position not in vectors:
            yield None
            continue
        task, X, at = vectors[position]
        if isinstance(task.preprocessor, TargetedTexts):
            yield _by_occlusion(task, X[at], found, position, progress.quiet())
        else:
            yield _in_sentence(task, X[at : at + 1], found, position)


def explained(explanation: Explanation | None, label: str) -> dict[str, Any]:
    """One label's bias and contributions, as JSON gives them."""
    bias, contributions = explanation.for_class(label) if explanation else (None, {})
    return {"bias": bias, "contributions": contributions}
