"""What the filters of a convolutional network make of one text."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.evidence import Evidence
from workbench.engine.learners.neural.cnn_network import Convolutions

START = "(start)"


@dataclass(frozen=True, eq=False)
class FilterResponses:
    """Filters are numbered from 0, as the network holds them."""

    # As the network reads them. It puts a start mark first, and has one vector for all unknown words.
    words: list[str]
    # For each filter, the number of words that it spans.
    widths: Array
    # Words by filters: the response to the window that starts at the word, after the ReLU.
    responses: Array
    # Filters by classes, and by class.
    output: Array
    bias: Array
    # The filters, with those first that count most between the predicted class and its rival.
    ranked: list[int]

    @property
    def pooled(self) -> Array:
        return self.responses.max(axis=0)

    @property
    def parts(self) -> Array:
        """Filters by classes: what each adds to the scores."""
        return self.pooled[:, None] * self.output

    def winner(self, number: int) -> int | None:
        """The word at which the window starts that pooling keeps. None if the filter never responds."""
        return int(self.responses[:, number].argmax()) if self.pooled[number] > 0 else None

    def window(self, start: int, number: int) -> str:
        return " ".join(self.words[start : start + self.widths[number]])

    def name(self, number: int) -> str:
        return f"filter {number + 1}"

    def stretch(self, filters: list[int], most: int) -> range:
        """At most so many neighbouring words: those in which most of these filters' winners start."""
        winners = [at for at in map(self.winner, filters) if at is not None]
        starts = sorted({min(max(at - 2, 0), max(len(self.words) - most, 0)) for at in winners}) or [0]
        first = max(starts, key=lambda start: sum(start <= at < start + most for at in winners))
        return range(first, min(first + most, len(self.words)))


def filter_responses(evidence: Evidence) -> FilterResponses | None:
    """None unless the model is one convolutional network."""
    network, space, classes = evidence.task.parameters, evidence.task.preprocessor, evidence.task.classes
    if not isinstance(network, Convolutions) or evidence.rival not in classes:
        return None
    cache, row = evidence.document
    x = space.transform(cache, np.array([row]), Progress())
    words = evidence.task.space.names(x.indices)
    spans = space.token_spans(cache.of_one(row), Progress())  # type: ignore[attr-defined]
    words = [
        name.partition(":")[2] if column else evidence.text[start:end] or START
        for name, column, (start, end) in zip(words, x.indices, spans, strict=True)
    ]
    responses, output = network.responses(x), network.centred_output
    lead = responses.max(axis=0) * (
        output[:, classes.index(evidence.label)] - output[:, classes.index(evidence.rival)]
    )
    return FilterResponses(
        words,
        network.widths.repeat(len(output) // len(network.widths)),
        responses,
        output,
        network.explain(x)[0],
        np.argsort(-np.abs(lead), kind="stable").tolist(),
    )
