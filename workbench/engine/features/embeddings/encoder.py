"""A sentence-transformer, run through onnxruntime."""

import contextlib
import functools
import hashlib
import json
from typing import Any, NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import thread_count
from workbench.engine.features.embeddings.model_files import ModelFiles

# Word pieces. Sentence-transformers are trained on no more, and time grows faster than length.
LONGEST = 256


class Passage(NamedTuple):
    """The vector is that of `focus`, read between the other two. Without them it is the whole text's."""

    focus: str
    before: str | None = None
    after: str | None = None


class Encoder:
    """Reads one passage at a time, so that a vector never depends on its batch. Thread-safe."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._first_token = False
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            self._first_token = bool(json.loads(files.pooling.read_bytes())["pooling_mode_cls_token"])
        with files.network.open("rb") as network:
            digest = hashlib.file_digest(network, "sha256")
        digest.update(files.tokeniser.read_bytes() + bytes([self._first_token]))
        self.fingerprint = digest.digest()

    @functools.cached_property
    def _tokeniser(self) -> Any:
        from tokenizers import Tokenizer

        tokeniser: Any = Tokenizer.from_file(str(self._files.tokeniser))
        if hasattr(tokeniser, "compile"):
            tokeniser.padding = tokeniser.truncation = None
            return tokeniser.compile()
        # Before version 1.0.
        tokeniser.no_padding()
        tokeniser.no_truncation()
        return tokeniser

    @functools.cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(self._files.network, options, providers=["CPUExecutionProvider"])

    def _pieces(self, text: str, special: bool = False) -> list[int]:
        text = text.encode("utf-8", "replace").decode("utf-8")
        return [int(piece) for piece in self._tokeniser.encode(text, add_special_tokens=special).ids]

    @functools.cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that open and close a text."""
        bare, framed = self._pieces("a"), self._pieces("a", special=True)
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    def vector(self, passage: Passage) -> Array:
        """float32, of length 1."""
        try:
            return self._vector(passage)
        except Exception as error:  # Neither library's errors share a base class.
            raise WorkbenchError(
                f"Cannot run the embedding model {self._files.network} ({str(error)[:200]}). "
                "Choose a sentence-transformer in ONNX form."
            ) from error

    def _vector(self, passage: Passage) -> Array:
        opening, closing = self._frame
        room = LONGEST - len(opening) - len(closing)
        if passage.before is None or passage.after is None:
            pieces = [*opening, *self._pieces(passage.focus)[:room], *closing]
            pooled = slice(0, 1 if self._first_token else None)
        else:
            before = opening + self._pieces(passage.before)[-(room // 3) :]
            focus = self._pieces(passage.focus)[: room // 3]
            pieces = before + focus + self._pieces(passage.after)[: room // 3] + closing
            pooled = slice(len(before), len(before) + len(focus)) if focus else slice(None)
        ids = np.array([pieces], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
        states = self._session.run([self._session.get_outputs()[0].name], inputs)[0]
        vector = states[0, pooled, :].mean(axis=0, dtype=np.float32)
        return vector / max(np.linalg.norm(vector), np.float32(1e-12))


def encoder_for(files: ModelFiles) -> Encoder:
    try:
        return _encoder(files, files.network.stat().st_mtime_ns)
    except OSError as error:
        raise WorkbenchError(f"Cannot read the embedding model {files.network}: {error.strerror}.") from error


@functools.lru_cache(maxsize=2)
def _encoder(files: ModelFiles, _changed: int) -> Encoder:
    return Encoder(files)
