"""Any learner on several yes-or-no questions: one for each label, or one for each step of an order."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memory import memory_limit
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import WEIGHTS, Capability, Learner, Reads, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.linear.pruning import pruning_cure
from workbench.engine.learners.parameters import Parameters, saved_array
from workbench.engine.learners.weights import Linear
from workbench.engine.writing.archive import nested, within

# Questions that share a pass over the rows. More are divided into blocks of half as many, for the threads.
_AT_ONCE = 128
# The weights are held twice while the blocks are joined, and the rest of a run needs room too.
_MOST_WEIGHT_BYTES = 1.2e9
_LARGEST_SCORE = 1e6


@dataclass(frozen=True, eq=False)
class BinaryModels(Parameters):
    """Scores are each part's score for "yes", times `mix`, which is questions by classes."""

    kind = "answers"
    parts: Sequence[Parameters]
    mix: Array

    def _mixed(self, pairs: Sequence[Array]) -> Array:
        return (
            np.stack([pair[..., 1] for pair in pairs], axis=-1).clip(-_LARGEST_SCORE, _LARGEST_SCORE)
            @ self.mix
        )

    def scores(self, X: Matrix) -> Array:
        return self._mixed([part.scores(X) for part in self.parts])

    def class_weights(self) -> Array:
        return self._mixed([part.class_weights() for part in self.parts]).astype(np.float32)

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        biases, contributions = zip(*(part.explain(x) for part in self.parts), strict=True)
        return self._mixed(biases), self._mixed(contributions)

    def to_saved(self) -> Saved:
        facts, arrays = [], {"mix": self.mix}
        for number, part in enumerate(self.parts):
            own, more = part.to_saved()
            facts.append((part.kind, own))
            arrays |= nested(str(number), more)
        return {"parts": facts}, arrays

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        parts = [
            Parameters.kinds[kind].from_saved((facts, within(str(number), saved[1])), features, 2)
            for number, (kind, facts) in enumerate(saved[0]["parts"])
        ]
        return cls(parts, saved_array(saved, "mix", np.float64, (len(parts), classes)))


def mixed(parameters: Parameters, mix: Array) -> Parameters:
    """With scores that are the old ones times `mix`."""
    if isinstance(parameters, BinaryModels):
        return BinaryModels(parameters.parts, parameters.mix @ mix)
    if not isinstance(parameters, Linear):
        return parameters.mixed(mix)
    return Linear(parameters.weights @ mix.astype(np.float32), parameters.bias @ mix)


def answer_all(learner: Learner, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
    """`dataset.y` is rows by questions. Each question gets one score: its learner's for "yes"."""
    questions = dataset.y.shape[1]
    if (needed := 4 * dataset.width * questions) > min(_MOST_WEIGHT_BYTES, memory_limit() / 3):
        raise WorkbenchError(
            f"A model with {questions:,} labels and {dataset.width:,} features needs about "
            f"{3 * needed / 1e9:.1f} GB of memory. Raise min-count, set select, switch off a template, or "
            "drop the rarest labels." + pruning_cure(dataset.width, questions)
        )
    if learner.reads_codebook:
        yield from learner.fit(dataset, progress)
        return
    if not learner.shares_a_pass(dataset.numeric):
        lasts = map_threads(partial(_answer_one, learner, dataset), range(questions), progress, "Label")
        parts = [last.parameters() for last in lasts]
        result: Parameters = BinaryModels(parts, np.eye(questions))
        if all(type(part).scores is Linear.scores for part in parts):
            result = Linear(result.class_weights(), result.scores(dataset.X[:1] * 0)[0])
    elif questions <= _AT_ONCE:
        yield from _answer_together(learner, dataset, slice(None), progress)
        return
    else:
        result = Linear(np.empty((dataset.width, questions), np.float32), np.empty(questions))

        def fill(start: int, progress: Progress) -> Snapshot:
            some = slice(start, start + _AT_ONCE // 2)
            (last,) = deque(_answer_together(learner, dataset, some, progress), maxlen=1)
            own: Any = last.parameters()
            assert isinstance(result, Linear)
            result.weights[:, some], result.bias[some] = own.weights, own.bias
            return Snapshot(1, lambda: result, warnings=last.warnings)

        lasts = map_threads(fill, range(0, questions, _AT_ONCE // 2), progress, "Block of labels")
    yield Snapshot(
        1, lambda: result, warnings=tuple(dict.fromkeys(note for last in lasts for note in last.warnings))
    )


def _answer_one(learner: Learner, dataset: Dataset, question: int, progress: Progress) -> Snapshot:
    y = dataset.y[:, question].astype(np.int32)
    if y.min() == y.max():
        always = Linear(np.zeros((dataset.width, 2), np.float32), np.array([-9.0, 9.0]) * (2 * y[0] - 1))
        return Snapshot(1, lambda: always)
    (last,) = deque(learner.fit(replace(dataset, y=y, classes=("no", "yes")), progress), maxlen=1)
    found = last.parameters()
    return Snapshot(1, lambda: found, warnings=last.warnings)


def _answer_together(
    learner: Learner, dataset: Dataset, some: slice, progress: Progress
) -> Iterator[Snapshot]:
    count = (y := dataset.y[:, some]).shape[1]
    # Learners take two classes for one question, so there are never fewer than three.
    y = np.ascontiguousarray(y[:, np.arange(max(count, 3)) % count])

    def trimmed(snapshot: Snapshot) -> Linear:
        found: Any = snapshot.parameters()
        return Linear(np.ascontiguousarray(found.weights[:, :count]), found.bias[:count])

    for snapshot in learner.fit(replace(dataset, y=y, classes=tuple(map(str, range(y.shape[1])))), progress):
        yield replace(snapshot, parameters=partial(trimmed, snapshot))


@dataclass(frozen=True)
class Wrapper(Learner):
    """Fits the user's learner once for each question, and so has no one set of rules or layers to show."""

    name = "wrapper"
    inner: Any = None

    @property
    def linear(self) -> bool:  # type: ignore[override]
        return self.inner.linear

    @property
    def title(self) -> str:  # type: ignore[override]
        return self.inner.title

    @property
    def reads(self) -> Reads:  # type: ignore[override]
        return self.inner.reads

    @property
    def costly(self) -> bool:  # type: ignore[override]
        return self.inner.costly

    @property
    def shows(self) -> frozenset[Capability]:  # type: ignore[override]
        return self.inner.shows & WEIGHTS

    def with_values(self, values: Any) -> Self:
        return replace(self, inner=self.inner.with_values(values))
