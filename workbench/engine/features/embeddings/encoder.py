"""From passages to vectors: windows of word pieces, read in batches of equal length and pooled."""

import contextlib
import functools
import hashlib
import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.embeddings.model_files import ModelFiles
from workbench.engine.features.embeddings.network import EncoderBackend
from workbench.engine.features.embeddings.onnx_network import OnnxNetwork
from workbench.engine.features.embeddings.settings import Settings, read_settings
from workbench.engine.features.embeddings.torch_network import TorchNetwork

# Of a text with more, this many are read, evenly spaced.
MOST_WINDOWS = 64
# Time and memory grow with the square of a window's length, whatever a model allows.
_LONGEST_WINDOW = 2048


class Passage(NamedTuple):
    """The vector is that of `focus`, read between the other two. Without them it is the whole text's."""

    focus: str
    before: str | None = None
    after: str | None = None

    @property
    def size(self) -> int:
        return len(self.focus) + len(self.before or "") + len(self.after or "")


class EncodingOptions(NamedTuple):
    """How a template reads with an encoder."""

    # 1 reads a text's first window alone, and of the model's settings heeds only pooling by the first piece.
    version: int
    # In place of the model's own.
    prompt: str = ""


class _PieceWindow(NamedTuple):
    owner: int
    ids: list[int]
    # How much it counts in its passage's vector.
    weight: int = 1
    # The pieces to average, if the model's own pooling is not wanted.
    span: slice | None = None
    prompted: int = 0


class Encoder:
    """Thread-safe. The network is loaded only once a vector is wanted."""

    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self._lock = threading.Lock()
        self._loaded: EncoderBackend | None = None
        with self._explained():
            self._declared = read_settings(files.settings, files.unread)
            digest = hashlib.sha256(repr(self._declared).encode())
            for path in files.paths():
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        self.fingerprint = digest.hexdigest()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:  # The libraries' errors share no base class.
            cure = (
                "Choose another model, or give a folder that holds this one in safetensors form."
                if self.files.network
                else "Choose another model."
            )
            reason = " ".join(str(error).split())[:200]
            raise WorkbenchError(
                f"Cannot run the embedding model {self.files.network or self.files.folder} ({reason}). {cure}"
            ) from error

    @property
    def _network(self) -> EncoderBackend:
        with self._lock:
            if self._loaded is None:
                self._loaded = (OnnxNetwork if self.files.network else TorchNetwork)(
                    self.files, self._declared
                )
            return self._loaded

    def _pieces(self, text: str, settings: Settings) -> list[int]:
        text = text.encode("utf-8", "replace").decode("utf-8")
        return self._network.pieces(text.lower() if settings.lower_case else text)

    @functools.cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that open and close a text."""
        bare, framed = self._network.pieces("a"), self._network.pieces("a", special=True)
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    def _settings(self, encoding: EncodingOptions) -> Settings:
        own = self._network.settings
        if encoding.version == 1:
            return Settings(("cls",) if "cls" in own.pooling else ("mean",))
        return replace(own, prompt=encoding.prompt or own.prompt, length=min(own.length, _LONGEST_WINDOW))

    def vectors(self, passages: Sequence[Passage], encoding: EncodingOptions) -> Iterator[dict[int, Array]]:
        """After each batch, the float32 vectors that it has completed, by their passages' places."""
        with self._explained():
            settings = self._settings(encoding)
            if all(passage.before is None for passage in passages):
                whole = self._network.without_windows([each.focus for each in passages], settings.prompt)
                if whole is not None:
                    yield dict(enumerate(whole))
                    return
            by_length: dict[tuple[int, int], list[_PieceWindow]] = defaultdict(list)
            counts = []
            for owner, passage in enumerate(passages):
                windows = self._windows(owner, passage, settings, encoding)
                counts.append(len(windows))
                for window in windows:
                    by_length[len(window.ids), window.prompted].append(window)
            parts: dict[int, list[tuple[Array, int]]] = defaultdict(list)
            for (length, _), windows in sorted(by_length.items(), reverse=True):
                step = max(1, self._network.batch // max(length, 1))
                for batch in (windows[start : start + step] for start in range(0, len(windows), step)):
                    for window, vector in zip(batch, self._read(batch), strict=True):
                        parts[window.owner].append((vector, window.weight))
                    done = {each.owner for each in batch if len(parts[each.owner]) == counts[each.owner]}
                    yield {
                        owner: _joined(
                            parts.pop(owner), settings.normalised or passages[owner].before is not None
                        )
                        for owner in done
                    }

    def _windows(
        self, owner: int, passage: Passage, settings: Settings, encoding: EncodingOptions
    ) -> list[_PieceWindow]:
        opening, closing = self._frame
        room = settings.length - len(opening) - len(closing)
        if passage.before is not None and passage.after is not None:
            before = opening + self._pieces(passage.before, settings)[-(room // 3) :]
            focus = self._pieces(passage.focus, settings)[: room // 3]
            ids = before + focus + self._pieces(passage.after, settings)[: room // 3] + closing
            return [
                _PieceWindow(
                    owner, ids, span=slice(len(before), len(before) + len(focus)) if focus else slice(None)
                )
            ]
        pieces = self._pieces(settings.prompt + passage.focus, settings)
        if encoding.version == 1:
            span = slice(0, 1 if settings.pooling == ("cls",) else None)
            return [_PieceWindow(owner, opening + pieces[:room] + closing, span=span)]
        # A prompt's last blank may have become part of the text's first piece.
        prompt = self._pieces(settings.prompt, settings) if settings.prompt else []
        head = [
            a
            for a, _ in itertools.takewhile(
                lambda pair: pair[0] == pair[1], zip(prompt, pieces, strict=False)
            )
        ]
        body, room = pieces[len(head) :], room - len(head)
        if room < 1:
            raise ValueError("the prompt leaves no room for the text")
        starts = range(0, max(len(body), 1), room)
        chosen = np.unique(
            np.linspace(0, len(starts) - 1, min(len(starts), MOST_WINDOWS)).round().astype(int)
        )
        return [
            _PieceWindow(
                owner,
                opening + head + some + closing or self._pieces(".", settings),
                max(len(some), 1),
                prompted=len(opening) + len(prompt) if prompt else 0,
            )
            for some in (body[starts[index] : starts[index] + room] for index in chosen)
        ]

    def _read(self, batch: list[_PieceWindow]) -> list[Array]:
        vectors: dict[int, Array] = {}
        for own_pooling in (True, False):
            places = [place for place, each in enumerate(batch) if (each.span is None) == own_pooling]
            if not places:
                continue
            ids = np.array([batch[place].ids for place in places], dtype=np.int64)
            if own_pooling:
                vectors.update(zip(places, self._network.pooled(ids, batch[0].prompted), strict=True))
            else:
                for place, states in zip(places, self._network.states(ids), strict=True):
                    vectors[place] = states[batch[place].span].mean(axis=0, dtype=np.float32)
        return [vectors[place] for place in range(len(batch))]


def _unit(vector: Array) -> Array:
    return vector / max(np.linalg.norm(vector), np.float32(1e-12))


def _joined(parts: list[tuple[Array, int]], normalised: bool) -> Array:
    """The mean of the windows' vectors, each as the model gives it, weighted by their lengths."""
    vectors = [_unit(vector) if normalised else vector for vector, _ in parts]
    if len(vectors) == 1:
        return vectors[0]
    mean = np.average(vectors, axis=0, weights=[weight for _, weight in parts]).astype(np.float32)
    return _unit(mean) if normalised else mean


_MAKING = threading.Lock()


def encoder_for(files: ModelFiles) -> Encoder:
    with _MAKING:
        return _encoder(files, files.stamp())


@functools.lru_cache(maxsize=3)
def _encoder(files: ModelFiles, _changed: object) -> Encoder:
    return Encoder(files)
