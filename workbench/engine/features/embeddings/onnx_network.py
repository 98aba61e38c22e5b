"""An encoder in ONNX form, run by onnxruntime."""

from importlib import import_module
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import thread_count
from workbench.engine.features.embeddings.model_files import ModelFiles, external_data
from workbench.engine.features.embeddings.network import EncoderBackend
from workbench.engine.features.embeddings.settings import POOLINGS, Settings

_WHOLE_TEXT = "sentence_embedding"


def ready_tokeniser(tokeniser: Any) -> Any:
    """One of the tokenizers library's, set neither to pad nor to cut."""
    if hasattr(tokeniser, "compile"):
        tokeniser.padding = tokeniser.truncation = None
        return tokeniser.compile()
    # Before version 1.0.
    tokeniser.no_padding()
    tokeniser.no_truncation()
    return tokeniser


def session_options() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


class OnnxNetwork(EncoderBackend):
    batch = 1024

    def __init__(self, files: ModelFiles, settings: Settings) -> None:
        import onnxruntime

        assert files.network
        self.settings = settings
        self._tokeniser = ready_tokeniser(
            import_module("tokenizers").Tokenizer.from_file(str(files.tokeniser))
        )
        options = session_options()
        # onnxruntime will not follow the links that the hub's cache is made of.
        if paths := external_data(files.network):
            names = [path.relative_to(files.network.parent).as_posix() for path in paths]
            self._weights = [np.memmap(path, mode="c") for path in paths]
            options.add_external_initializers_from_files_in_memory(
                names, self._weights, [len(each) for each in self._weights]
            )
        self._session = onnxruntime.InferenceSession(
            files.network, options, providers=["CPUExecutionProvider"]
        )
        self._outputs = [each.name for each in self._session.get_outputs()]

    def pieces(self, text: str, special: bool = False) -> list[int]:
        return [int(piece) for piece in self._tokeniser.encode(text, add_special_tokens=special).ids]

    def _run(self, output: str, ids: Array) -> Array:
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.ones_like(ids).cumsum(axis=1) - 1,
        }
        return self._session.run(
            [output], {each.name: given[each.name] for each in self._session.get_inputs()}
        )[0]

    def states(self, ids: Array) -> Array:
        return self._run(self._outputs[0], ids)

    def pooled(self, ids: Array, prompted: int) -> Array:
        settings = self.settings
        if settings.further and _WHOLE_TEXT in self._outputs:
            return self._run(_WHOLE_TEXT, ids)
        if settings.further or self._outputs[0] == "logits":
            raise ValueError("its ONNX file does not give the same vectors as the whole model")
        first = 0 if settings.pools_prompt else prompted
        return np.array(
            [
                np.concatenate([POOLINGS[mode][1](states, first) for mode in settings.pooling])
                for states in self.states(ids)
            ]
        )
