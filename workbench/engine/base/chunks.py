"""Working through large arrays a piece at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench.engine.base.arrays import Array

# New room is cleared while the GIL is held, so it is added in steps that take a few milliseconds.
_MOST_ROOM = 50_000_000
_LARGEST_STEP = 4_000_000
_MOVED_AT_ONCE = 250_000


def running_total(sizes: Array | Sequence[int]) -> Array:
    """The bounds of pieces of these sizes laid end to end, starting with 0."""
    bounds = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """All the numbers from each start up to its end, in one array, and the bounds of each range in it."""
    bounds = running_total(ends - starts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts), bounds


def slices_of(sizes: Array, most: int) -> Iterator[slice]:
    """Consecutive stretches whose sizes add up to about `most`, each of at least one item."""
    totals = np.cumsum(sizes)
    start = 0
    while start < len(sizes):
        stop = max(start + 1, int(totals.searchsorted(totals[start] - sizes[start] + most, "right")))
        yield slice(start, stop)
        start = stop


class GrowableArray:
    """An array that is appended to in place, so that its data is never held twice."""

    def __init__(self, dtype: type, room: int = 0) -> None:
        """`room` spares growing, and costs no memory until it is written to."""
        self._array: Array = np.empty(min(room, _MOST_ROOM), dtype=dtype)
        self.size = 0

    def extend(self, values: Array | Sequence[float]) -> None:
        end = self.size + len(values)
        if end > len(self._array):
            self._array.resize(end + min(end // 8, _LARGEST_STEP), refcheck=False)
        self._array[self.size : end] = values
        self.size = end

    def take_over(self, other: "GrowableArray", new_values: Array | None = None) -> None:
        """Move another's values to the end of this one. Given `new_values`, each value v becomes the v-th."""
        start, end = self.size, self.size + other.size
        if end > len(self._array):
            self._array.resize(end, refcheck=False)
        # From the back, so that the other's memory is given up as this one's is filled.
        while other.size:
            first = max(0, other.size - _MOVED_AT_ONCE)
            values, place = other.finish()[first:], self._array[start + first : start + other.size]
            if new_values is None:
                place[:] = values
            else:
                new_values.take(values, out=place, mode="clip")
            other.size = first
        self.size = end

    def finish(self) -> Array:
        """The values. Nothing more may be added."""
        self._array.resize(self.size, refcheck=False)
        return self._array
