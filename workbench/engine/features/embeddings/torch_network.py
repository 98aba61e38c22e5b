"""Any encoder with safetensors weights, run by sentence-transformers on a GPU if there is one."""

import threading
from dataclasses import replace
from typing import Any

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import thread_count
from workbench.engine.features.embeddings.model_files import WEIGHTS, ModelFiles
from workbench.engine.features.embeddings.network import EncoderBackend
from workbench.engine.features.embeddings.settings import USUAL_LENGTH, Settings, declared_modules

# A language model's last layer is trained to guess words, so a word's sense is read from several layers.
_LAYERS = 4


class TorchNetwork(EncoderBackend):
    def __init__(self, files: ModelFiles, settings: Settings) -> None:
        modules = declared_modules(files.folder)
        for kind, folder in modules:
            if not kind.startswith("sentence_transformers."):
                raise ValueError(f"it needs code of its own, {kind}, which Workbench never runs")
            if any(folder.glob("*.bin")) and not any(folder.glob(WEIGHTS)):
                raise ValueError(
                    f"the weights in {folder.name} are a pickle, which Workbench never opens because it "
                    "can run code"
                )

        import torch
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(thread_count())
        self._model: Any = SentenceTransformer(
            str(files.folder),
            trust_remote_code=False,
            local_files_only=True,
            model_kwargs={"use_safetensors": True, "dtype": torch.float32},
        ).eval()
        self._transformer = getattr(self._model[0], "auto_model", None)
        self._is_plain = not modules
        self._lock = threading.Lock()
        self.batch = 512 if self._model.device.type == "cpu" else 8192
        length = self._model.max_seq_length if self._transformer else None
        self.settings = replace(
            settings, length=length or USUAL_LENGTH, normalised=settings.normalised and not self._is_plain
        )

    def pieces(self, text: str, special: bool = False) -> list[int]:
        if self._transformer is None:
            raise ValueError("it gives no separate vector for each word")
        with self._lock:
            return list(self._model.tokenizer(text, add_special_tokens=special)["input_ids"])

    def _inputs(self, ids: Array) -> dict[str, Any]:
        import torch

        given = torch.from_numpy(ids).to(self._model.device)
        return {"input_ids": given, "attention_mask": torch.ones_like(given)}

    def states(self, ids: Array) -> Array:
        import torch

        assert self._transformer
        with self._lock, torch.inference_mode():
            found = self._transformer(**self._inputs(ids), output_hidden_states=self._is_plain)
            if self._is_plain:
                return torch.stack(found.hidden_states[-_LAYERS:]).mean(dim=0).cpu().numpy()
            return found.last_hidden_state.cpu().numpy()

    def pooled(self, ids: Array, prompted: int) -> Array:
        import torch

        with self._lock, torch.inference_mode():
            found = self._model(self._inputs(ids) | {"prompt_length": prompted})
            return found["sentence_embedding"].cpu().numpy()

    def without_windows(self, texts: list[str], prompt: str) -> Array | None:
        if self._transformer is not None:
            return None
        with self._lock:
            return self._model.encode(texts, prompt=prompt, show_progress_bar=False)
