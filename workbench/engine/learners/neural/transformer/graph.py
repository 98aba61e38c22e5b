"""An encoder as an ONNX graph and its weights. It runs without PyTorch."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.errors import Cancelled, WorkbenchError, missing_extra
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.embeddings.onnx_network import session_options
from workbench.engine.features.targeted_texts import TargetedText
from workbench.engine.learners.neural.transformer.windows import LONGEST, PaddedWindows, WindowCutter
from workbench.engine.learners.parameters import saved_array
from workbench.engine.writing.archive import nested, within

# Multiplications in one call: enough to be efficient, and few enough for a cancel to be prompt.
_WORK_AT_ONCE = 6e9
_LOOPS = ("Loop", "Scan", "SequenceMap")
# The target words of a model share one encoder, and so must those that are read from its file.
_loaded: WeakValueDictionary[int, "EncoderGraph"] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class EncoderGraph:
    """The weights are inputs of the graph, so one graph serves before training and after each epoch."""

    # The bytes of the graph, and of the tokeniser's JSON.
    graph: Array
    tokeniser: Array
    weights: Mapping[str, Array]
    # The most pieces in a window, and whether the documents are the tokens of sentences.
    length: int
    tagging: bool

    @cached_property
    def cutter(self) -> WindowCutter:
        return WindowCutter(self.tokeniser.tobytes().decode(), self.length, self.tagging)

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = session_options()
        options.add_session_config_entry("session.load_model_format", "ONNX")
        return onnxruntime.InferenceSession(
            checked_graph(self.graph), options, providers=["CPUExecutionProvider"]
        )

    @property
    def inputs(self) -> list[str]:
        return [each.name for each in self._session.get_inputs()]

    def states(self, batch: PaddedWindows) -> Array:
        """Windows by pieces by the width of the last layer."""
        given = {**self.weights, **batch._asdict()}
        return self._session.run(["states"], {name: given[name] for name in self.inputs})[0]

    def vectors(self, documents: Array, width: int, progress: Progress) -> Array:
        """For each `TargetedText`, the mean of the last layer over its target's pieces, or over them all."""
        found = np.zeros((len(documents), width))
        # The largest array is the table of word pieces, in which nothing is multiplied.
        multiplied = sum(sorted(each.size for each in self.weights.values())[:-1])
        with _explained():
            windows, done = self.cutter.windows(documents, progress), 0
            at_once = min(int(_WORK_AT_ONCE / (multiplied + 1)), 4096)
            for batch, rows in windows.batches(np.arange(len(windows.ids)), at_once):
                progress.update("Reading the texts", done / len(documents))
                sums = np.pad(self.states(batch).cumsum(axis=1, dtype=np.float64), ((0, 0), (1, 0), (0, 0)))
                window, first, end = batch.spans.T
                found[rows] = (sums[window, end] - sums[window, first]) / (end - first)[:, None]
                done += len(rows)
            if not np.isfinite(found).all():
                raise ValueError("it gives a value that is not finite")
        return found

    def part_read(self, document: TargetedText) -> Span:
        with _explained():
            return self.cutter.part_read(document)

    def to_saved(self) -> Saved:
        arrays = {"graph": self.graph, "tokeniser": self.tokeniser, **nested("weights", self.weights)}
        return {"length": self.length, "tagging": self.tagging}, arrays

    @classmethod
    def from_saved(cls, saved: Saved) -> Self:
        if lacking := missing_extra("embeddings", "onnx", "onnxruntime", "tokenizers"):
            raise WorkbenchError(f"a fine-tuned transformer {lacking}.")
        facts, arrays = saved
        if (known := _loaded.get(id(arrays["graph"]))) is not None:
            return known  # type: ignore[return-value]
        weights, length = within("weights", arrays), int(facts["length"])
        for name, each in weights.items():
            saved_array(({}, weights), name, each.dtype, each.shape)
        for name in ("graph", "tokeniser"):
            saved_array(saved, name, np.uint8, (None,))
        if not 0 < length <= LONGEST:
            raise ValueError("length")
        checked_graph(arrays["graph"])
        _loaded[id(arrays["graph"])] = made = cls(
            arrays["graph"], arrays["tokeniser"], weights, length, bool(facts["tagging"])
        )
        return made


def checked_graph(graph: Array) -> bytes:
    """The graph, if it does nothing but sums. Raises ValueError if it names a file, loops or calls code."""
    import onnx
    from google.protobuf.message import DecodeError, Message

    def check(part: Any) -> None:
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location):
            raise ValueError("its graph names another file")
        if isinstance(part, onnx.FunctionProto) or (
            isinstance(part, onnx.NodeProto) and (part.domain or part.op_type in _LOOPS)
        ):
            raise ValueError("its graph has a loop, or an operator that is not one of ONNX's own")
        for field, value in part.ListFields():
            if field.message_type:
                for inner in [value] if isinstance(value, Message) else value:
                    check(inner)

    try:
        model = onnx.load_model_from_string(graph.tobytes())
    except DecodeError as error:
        raise ValueError("its graph is damaged") from error
    check(model)
    # ONNX Runtime is given only what was checked.
    model.DiscardUnknownFields()
    return bytes(model.SerializeToString())


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (Cancelled, MemoryError):
        raise
    except Exception as error:  # The libraries' errors share no base class.
        reason = " ".join(str(error).split())[:200]
        raise WorkbenchError(
            f"Cannot run this model's encoder ({reason}). Copy the model's file again, or train the model "
            "again."
        ) from error
