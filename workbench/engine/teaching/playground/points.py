"""Labelled points in a plane. An edit makes new points and leaves the old ones whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError

MOST_CLASSES = 5
MOST_POINTS = 1000
LETTERS = ("A", "B", "C", "D", "E")


@dataclass(frozen=True, eq=False)
class Points:
    name: str
    xy: Array
    # Indices in `classes`.
    labels: Array
    # Whether each point is kept from the learner, to be scored.
    held: Array
    # The text of each point that stands for a document.
    texts: tuple[str, ...]
    classes: tuple[str, ...] = LETTERS
    # Each class's index among the colours and markers.
    styles: tuple[int, ...] = tuple(range(MOST_CLASSES))
    axes: tuple[str, str] = ("x₁", "x₂")
    # A plot shows at least this far from the origin each way.
    reach: float = 3.0

    @classmethod
    def of(cls, name: str, xy: object, labels: object, reach: float = 3.0) -> Self:
        """Training points."""
        class_ids = np.asarray(labels, np.intp)
        coordinates = np.asarray(xy, np.float64).reshape(-1, 2)
        return cls(
            name, coordinates, class_ids, np.zeros(len(class_ids), bool), ("",) * len(class_ids), reach=reach
        )

    def __len__(self) -> int:
        return len(self.labels)

    def added(self, x: float, y: float, label: int, held: bool = False) -> Self:
        if len(self) >= MOST_POINTS:
            raise WorkbenchError(f"The playground holds {MOST_POINTS:,} points. Delete some to add more.")
        return replace(
            self,
            xy=np.vstack([self.xy, (x, y)]),
            labels=np.append(self.labels, label),
            held=np.append(self.held, held),
            texts=(*self.texts, ""),
        )

    def moved(self, at: int, x: float, y: float) -> Self:
        xy = self.xy.copy()
        xy[at] = x, y
        return replace(self, xy=xy)

    def without(self, gone: int | slice) -> Self:
        kept = np.delete(np.arange(len(self)), gone)
        texts = tuple(self.texts[at] for at in kept)
        return replace(self, xy=self.xy[kept], labels=self.labels[kept], held=self.held[kept], texts=texts)
