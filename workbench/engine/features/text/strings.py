"""Millions of short strings without Python objects: slices of a UTF-8 buffer, and a table of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import running_total
from workbench.engine.jit.kernels import inline_kernel, is_interpreting, prefetch, small_kernel

# Kernels read and write eight bytes at a time, so every buffer ends with some spare ones.
SPARE = 16
_FULLEST = 0.7
_OUTGROWS_CACHE = 200_000
_BATCH, _AHEAD = 512, 16


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def decode(data: Array) -> str:
    return data.tobytes().decode("utf-8", "surrogatepass")


def buffer_of(data: bytes) -> Array:
    return np.frombuffer(bytearray().join([data, bytes(SPARE)]), dtype=np.uint8)


def _wide(data: Array) -> Array:
    """The eight bytes that start at each offset, as one number."""
    return np.ndarray((len(data) - 7,), dtype="<u8", buffer=data, strides=(1,))


@dataclass(frozen=True, eq=False)
class Strings:
    """String i is `data[starts[i]:ends[i]]`. An empty one stands for "no feature"."""

    data: Array
    starts: Array
    ends: Array
    # What a vocabulary knows them by, if that has been worked out already.
    keys: Array | None = None

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Strings":
        pieces: Sequence[str] | list[bytes]
        if all(map(str.isascii, texts)):
            pieces, data = texts, encode("".join(texts))
        else:
            data = b"".join(pieces := list(map(encode, texts)))
        bounds = running_total(np.fromiter(map(len, pieces), np.int64, len(pieces)))
        return cls(buffer_of(data), bounds[:-1], bounds[1:])

    @classmethod
    def of_lines(cls, text: str) -> "Strings":
        """One string for each line feed."""
        data = buffer_of(encode(text))
        ends = np.flatnonzero(data == ord("\n"))
        return cls(data, np.append(0, ends + 1)[:-1], ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Array | slice) -> "Strings":
        return Strings(self.data, self.starts[chosen], self.ends[chosen])

    def hashed(self) -> "Strings":
        """Ready for a vocabulary. Any thread can do this half of the work."""
        return Strings(self.data, self.starts, self.ends, _keys_of(self))

    def only(self, mask: Array) -> "Strings":
        """These strings, made empty where the mask is false."""
        return Strings(self.data, self.starts, np.where(mask, self.ends, self.starts))

    def tolist(self) -> list[str]:
        view = self.data.data
        pairs = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(view[start:end], "utf-8", "surrogatepass") for start, end in pairs]

    def spell(self, ids: Array, separator: str = "") -> tuple[Array, Array]:
        """A new buffer of the chosen strings, each followed by the one-byte separator, and their bounds."""
        ids = np.ascontiguousarray(ids, dtype=np.int32)
        bounds = np.empty(len(ids) + 1, dtype=np.int64)
        byte = ord(separator) if separator else -1
        data = np.empty(12 * len(ids) + 2 * SPARE, dtype=np.uint8)
        while True:
            _spell(_wide(self.data), self.starts, self.ends, ids, byte, data, _wide(data), bounds)
            if bounds[-1] + SPARE <= len(data):
                return data[: bounds[-1] + SPARE], bounds
            data = np.empty(bounds[-1] + SPARE, dtype=np.uint8)

    def compact(self) -> "Strings":
        """The same strings end to end, in a buffer that holds nothing else."""
        data, bounds = self.spell(np.arange(len(self)))
        return Strings(data.copy(), bounds[:-1], bounds[1:])

    def lines(self) -> str:
        """The inverse of `of_lines`."""
        return decode(self.spell(np.arange(len(self)), "\n")[0][:-SPARE])


def _keys_of(strings: Strings) -> Array:
    keys, longer = np.empty(len(strings), dtype=np.uint64), np.empty(_BATCH + 1, dtype=np.int64)
    _hash(_wide(strings.data), strings.starts, strings.ends, keys, longer)
    return keys


def join(pieces: Sequence[Strings | str]) -> Strings:
    """For each i, string i of every piece run together. A `str` is the same for all."""
    count = max(len(piece) for piece in pieces if isinstance(piece, Strings))
    buffers, starts, ends, size = [], [], [], 0
    for piece in pieces:
        if isinstance(piece, str):
            piece = Strings.of([piece])[np.zeros(count, dtype=np.intp)]
        data, bounds = piece.spell(np.arange(count))
        buffers.append(data)
        starts.append(bounds[:-1] + size)
        ends.append(bounds[1:] + size)
        size += len(data)
    pooled = Strings(np.concatenate(buffers), np.concatenate(starts), np.concatenate(ends))
    data, bounds = pooled.spell(np.arange(len(pooled)).reshape(len(pieces), count).T.ravel())
    bounds = bounds[:: len(pieces)].copy()
    return Strings(data, bounds[:-1], bounds[1:])


class Vocabulary:
    """Distinct strings, numbered in the order in which they were added. Hash collisions are resolved exactly.

    Any number of threads may read a vocabulary once nothing more is added.
    """

    def __init__(self) -> None:
        self._size = 0
        self._data = np.zeros(1024, dtype=np.uint8)
        self._bounds = np.zeros(1, dtype=np.int64)
        self._keys = self._ids = np.zeros(0)
        self._widen()

    def __len__(self) -> int:
        return self._size

    @property
    def nbytes(self) -> int:
        return self._data.nbytes + self._bounds.nbytes + self._keys.nbytes + self._ids.nbytes

    @property
    def strings(self) -> Strings:
        return Strings(self._data, self._bounds[: self._size], self._bounds[1 : self._size + 1])

    def add(self, strings: Strings) -> Array:
        """Each string's number, with new numbers for new strings and -1 for empty ones."""
        return self._number(strings, adding=True)

    def find(self, strings: Strings) -> Array:
        """Each string's number, or -1."""
        return self._number(strings, adding=False)

    def _number(self, strings: Strings, adding: bool) -> Array:
        found, done = np.empty(len(strings), dtype=np.int32), 0
        keys = strings.keys if strings.keys is not None else _keys_of(strings)
        while True:
            done, self._size = _look_up(
                _wide(strings.data), strings.starts, strings.ends, keys, done, found, adding,
                self._keys, self._ids, self._data, _wide(self._data), self._bounds, self._size,
            )  # fmt: skip
            if done == len(strings):
                return found
            if self._size + 1 == len(self._bounds):
                self._widen()
            else:
                needed = len(self._data) + strings.ends[done] - strings.starts[done]
                self._data = _grown(self._data, 2 * needed)

    def _widen(self) -> None:
        slots = max(256, len(self._keys) * (4 if len(self._keys) < 1 << 16 else 2))
        # A key lies beside its number, so that one cache miss fetches both.
        table = np.zeros(slots, dtype=[("key", np.uint64), ("id", np.int32)])
        keys, ids = table["key"], table["id"]
        if self._size:
            _rehash(self._keys, self._ids, keys, ids)
        self._keys, self._ids = keys, ids
        self._bounds = _grown(self._bounds, int(_FULLEST * slots))


class SavedVocabulary(Vocabulary):
    """Strings that lie end to end, to which none is added. A few can be found without making the table."""

    def __init__(self, data: Array, bounds: Array) -> None:
        """Raises ValueError if a string is repeated."""
        self._data, self._bounds, self._size = data, bounds, len(bounds) - 1
        self._keys = self._ids = np.zeros(0)
        outlines = _outlines(self.strings)
        ordered = np.sort(outlines)
        alike = self.strings[np.isin(outlines, ordered[1:][ordered[1:] == ordered[:-1]])].tolist()
        if len(set(alike)) < len(alike):
            raise ValueError("a string is repeated")

    @cached_property
    def _table(self) -> Vocabulary:
        table = Vocabulary()
        table.add(self.strings)
        # The table has its own copy, so this one can go.
        self._data = table._data
        return table

    def find(self, strings: Strings) -> Array:
        if not is_interpreting():
            return self._table.find(strings)
        alike = np.flatnonzero(np.isin(_outlines(self.strings), _outlines(strings)))
        numbers = dict(zip(self.strings[alike].tolist(), alike.tolist(), strict=True))
        return np.array([numbers.get(each, -1) for each in strings.tolist()], dtype=np.int32)


def _outlines(strings: Strings) -> Array:
    """A hash of each string's length and its first and last eight bytes, made without a kernel."""
    wide, lengths = _wide(strings.data), (strings.ends - strings.starts).astype(np.uint64)
    beyond = 8 * (8 - np.minimum(lengths, 8))
    head, tail = wide[strings.starts] << beyond, wide[np.maximum(strings.ends - 8, strings.starts)] << beyond
    # Halved, since `isin` overflows on larger numbers in numpy 2.0.
    return ((head >> beyond) * np.uint64(0x9E3779B97F4A7C15) + tail + lengths) >> np.uint64(1)


def _grown(array: Array, size: int) -> Array:
    larger = np.zeros(size, dtype=array.dtype)
    larger[: len(array)] = array
    return larger


@small_kernel(lambda ids: len(ids))
def _spell(
    source: Array, starts: Array, ends: Array, ids: Array, separator: int,
    data: Array, wide: Array, bounds: Array,
) -> None:  # fmt: skip
    """Fills in all the bounds, and as much of `data` as fits."""
    at = 0
    for index in range(len(ids)):
        bounds[index] = at
        start = starts[ids[index]]
        length = ends[ids[index]] - start
        if at + length < len(wide) - 1 + (separator < 0):
            wide[at] = source[start]
            for step in range(8, length, 8):
                wide[at + step] = source[start + step]
            data[at + length] = separator & 0xFF
        at += length + (separator >= 0)
    bounds[len(ids)] = at


@inline_kernel
def _head(wide: Array, start: int, length: int) -> np.uint64:
    """The first `length` bytes at an offset, for a length below eight."""
    return wide[start] & ((np.uint64(1) << np.uint64(8 * length)) - np.uint64(1))


@inline_kernel
def _mix(key: np.uint64) -> np.uint64:
    key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return key ^ (key >> np.uint64(29))


@inline_kernel
def _slot(key: np.uint64, slots: int) -> np.int64:
    return np.int64(_mix(key) >> np.uint64(24)) & (slots - 1)


@small_kernel(lambda starts: len(starts))
def _hash(source: Array, starts: Array, ends: Array, keys: Array, longer: Array) -> None:
    """A string under eight bytes is its own key. A longer one has a hash with the top bit set."""
    for first in range(0, len(starts), _BATCH):
        count = 0
        # The longer ones are set aside without a branch, which no processor could predict.
        for index in range(first, min(first + _BATCH, len(starts))):
            start, length = starts[index], ends[index] - starts[index]
            keys[index] = (np.uint64(length) << np.uint64(56)) | _head(source, start, length & 7)
            longer[count] = index
            count += length >= 8
        for which in range(count):
            index = longer[which]
            start, end = starts[index], ends[index]
            key = _mix((np.uint64(end - start) << np.uint64(56)) ^ source[start])
            for at in range(start + 8, end - 8, 8):
                key = _mix(key ^ source[at])
            keys[index] = _mix(_mix(key) ^ source[end - 8]) | np.uint64(1 << 63)


@small_kernel(lambda starts, done: 2 * (len(starts) - done))
def _look_up(
    source: Array, starts: Array, ends: Array, wanted: Array, done: int, found: Array, adding: bool,
    keys: Array, ids: Array, text: Array, stored: Array, bounds: Array, size: int,
) -> tuple[int, int]:  # fmt: skip
    """Open addressing. Returns how many strings are done, not all if room ran out, and the new size."""
    slots, last = len(keys), len(starts) - 1
    for index in range(done, len(starts)):
        # Asking well ahead lets the cache misses overlap. A slot is as wide as three numbers.
        prefetch(ids, 3 * _slot(wanted[np.uint64(min(index + 3 * _AHEAD, last))], slots))
        if size > _OUTGROWS_CACHE:
            prefetch(bounds, ids[_slot(wanted[min(index + 2 * _AHEAD, last)], slots)])
            prefetch(text, bounds[ids[_slot(wanted[min(index + _AHEAD, last)], slots)]])
        key = wanted[np.uint64(index)]
        slot, number = np.uint64(_slot(key, slots)), -1
        if keys[slot] == key and np.int64(key) > 0:
            found[np.uint64(index)] = ids[slot]
            continue
        start = starts[index]
        length = ends[index] - start
        while keys[slot] != 0:
            if keys[slot] == key:
                number = ids[slot]
                if length < 8:
                    break
                at = bounds[number]
                if bounds[number + 1] - at == length:
                    differences = stored[at + length - 8] ^ source[start + length - 8]
                    differences |= stored[at] ^ source[start]
                    for step in range(8, length - 8, 8):
                        differences |= stored[at + step] ^ source[start + step]
                    if differences == 0:
                        break
                number = -1
            slot = (slot + np.uint64(1)) & np.uint64(slots - 1)
        if number < 0 and adding and length > 0:
            at = bounds[size]
            if size + 1 == len(bounds) or at + length >= len(stored):
                return index, size
            for step in range(0, length, 8):
                stored[at + step] = source[start + step]
            keys[slot], ids[slot], number = key, size, size
            size += 1
            bounds[size] = at + length
        found[index] = number
    return len(starts), size


@small_kernel(lambda old_keys: len(old_keys) // 2)
def _rehash(old_keys: Array, old_ids: Array, keys: Array, ids: Array) -> None:
    for old in range(len(old_keys)):
        if old_keys[old] != 0:
            slot = _slot(old_keys[old], len(keys))
            while keys[slot] != 0:
                slot = (slot + 1) & (len(keys) - 1)
            keys[slot], ids[slot] = old_keys[old], old_ids[old]
