"""All that needs PyTorch. Only the training process imports this; `process.py` starts it and calls it."""

import io
import warnings
from typing import Any

import numpy as np
import psutil
import torch
import transformers
from torch.nn import functional

from workbench.engine.base.arrays import Array
from workbench.engine.learners.neural.transformer.windows import CASES

_DROPOUT, _DECAY, _LARGEST_GRADIENT = 0.1, 0.01, 1.0
# What starts from nothing learns this many times as fast as what was pretrained.
_NEW_WEIGHTS_RATE = 10
_INPUTS = ["ids", "cases", "mask"]


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16(device: str) -> bool:
    """Whether the hardware itself computes in it. Where it is only imitated, it is slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    abilities = torch.cpu.get_capabilities()
    return device == "cpu" and any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


class CasedEncoder(torch.nn.Module):
    """Adds a learnt vector for each word's capitals, which many encoders' tokenisers throw away."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        pieces = encoder.get_input_embeddings().requires_grad_(False)
        self.capitals = torch.nn.Embedding.from_pretrained(
            torch.zeros(CASES, pieces.weight.shape[1]), freeze=False, padding_idx=0
        )

    def forward(self, ids: Any, cases: Any, mask: Any) -> Any:
        vectors = self.encoder.get_input_embeddings()(ids) + self.capitals(cases)
        return self.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state


class TorchTrainer:
    """Each public method takes plain values and arrays, and returns a dictionary of them."""

    def load(self, folder: str, device: str, precision: str, threads: int) -> dict[str, Any]:
        """Read an encoder afresh. Returns its tokeniser, its sizes and where it will run."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(threads)
        # A weight that the files lack, such as an unused pooler's, is drawn at random.
        torch.manual_seed(0)
        vars(self).clear()
        safely = {"trust_remote_code": False, "local_files_only": True}
        # The attention is named here, since a model's own settings could name code to fetch for it.
        encoder, report = transformers.AutoModel.from_pretrained(
            folder,
            attn_implementation="eager",
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
            **safely,
        )
        if lacking := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            raise ValueError(f"its files lack the weights {lacking[0]}")
        if encoder.config.is_encoder_decoder:
            raise ValueError("it has a decoder too")
        tokeniser = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        self._network = CasedEncoder(encoder).eval()
        self._device = best_device() if device == "auto" else device
        self._half = precision == "bfloat16" or (precision == "auto" and has_bfloat16(self._device))
        self._peak = 0
        # RoBERTa keeps its first two positions for itself.
        positions = getattr(encoder.config, "max_position_embeddings", 0) - 2
        return {
            "tokeniser": np.frombuffer(tokeniser.backend_tokenizer.to_str().encode(), np.uint8),
            "longest": int(min(tokeniser.model_max_length, positions if positions > 0 else 2**20)),
            "width": encoder.config.hidden_size,
            "layers": encoder.config.num_hidden_layers,
            "device": self._device,
            "bfloat16": self._half,
        }

    def export(self, ids: Array, cases: Array, mask: Array) -> dict[str, Any]:
        """The network as an ONNX graph whose weights are inputs.

        To check the graph by, it also gives its own vectors for this batch, and the weights that will learn.
        """
        file, given = io.BytesIO(), tuple(map(torch.from_numpy, (ids, cases, mask)))
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            # Traced on another shape, so that the caller's check shows whether the graph serves every shape.
            torch.onnx.export(
                self._network,
                tuple(each[:, :-1].repeat(2, 1) for each in given),
                file,
                dynamo=False,
                export_params=False,
                # Without these two, weights that are equal now would be merged, and could never differ.
                keep_initializers_as_inputs=True,
                do_constant_folding=False,
                opset_version=17,
                input_names=_INPUTS,
                output_names=["states"],
                dynamic_axes={name: {0: "windows", 1: "pieces"} for name in (*_INPUTS, "states")},
            )
        (states := self._network(*given)).sum().backward()
        learnt = [name for name, each in self._network.named_parameters() if each.grad is not None]
        self._network.zero_grad()
        graph = np.frombuffer(file.getvalue(), np.uint8)
        return {"graph": graph, "states": states.detach().numpy(), "learnt": learnt}

    def weights(self, learnt_only: bool) -> dict[str, Any]:
        """By the names that the graph gives them. The output layer's are "output" and "bias"."""
        named = [*self._network.named_parameters(), *self._network.named_buffers()]
        if learnt_only:
            named = [(name, each) for name, each in named if each.requires_grad]
            named += [("output", self._output), ("bias", self._bias)]
        return {name: each.detach().cpu().numpy() for name, each in named}

    def begin(self, bias: Array, seed: int) -> dict[str, Any]:
        """Add an output layer, with one unit for each entry of `bias`."""
        torch.manual_seed(seed)
        self._network.to(self._device)
        width = self._network.encoder.config.hidden_size
        self._output = torch.zeros(width, len(bias), device=self._device, requires_grad=True)
        self._bias = torch.tensor(bias, dtype=torch.float32, device=self._device, requires_grad=True)
        pretrained = [each for each in self._network.encoder.parameters() if each.requires_grad]
        groups = [
            {
                "params": [each for each in pretrained if each.ndim > 1],
                "rate_factor": 1,
                "weight_decay": _DECAY,
            },
            {"params": [each for each in pretrained if each.ndim < 2], "rate_factor": 1},
            {
                "params": [self._network.capitals.weight, self._output, self._bias],
                "rate_factor": _NEW_WEIGHTS_RATE,
            },
        ]
        self._optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
        return {}

    def _logits(self, learning: bool, ids: Array, cases: Array, mask: Array, spans: Array) -> Any:
        self._network.train(learning)
        # Held-out texts are scored in float32, as the saved model will score them.
        with torch.autocast(self._device, torch.bfloat16, enabled=self._half and learning):
            states = self._network(*map(self._tensor, (ids, cases, mask)))
        sums = functional.pad(states.float().cumsum(1), (0, 0, 1, 0))
        window, first, end = self._tensor(spans).T
        vectors = (sums[window, end] - sums[window, first]) / (end - first)[:, None]
        return functional.dropout(vectors, _DROPOUT, learning) @ self._output + self._bias

    def _tensor(self, array: Array) -> Any:
        return torch.from_numpy(array).to(self._device)

    def score(self, **batch: Array) -> dict[str, Any]:
        with torch.inference_mode():
            return {"logits": self._logits(False, **batch).cpu().numpy()}

    def learn(self, kind: str, wanted: Array, allowed: Array, share: float, **batch: Array) -> dict[str, Any]:
        """Add the gradient of `share` times the batch's loss.

        `wanted` and `allowed` are masks of documents by units: the right ones, and the rivals among which
        they stand. For ordered classes, `allowed` holds each unit's step, counted from 1.
        """
        logits = self._logits(True, **batch)
        loss = _LOSSES[kind](logits, self._tensor(wanted), self._tensor(allowed))
        held = torch.cuda.max_memory_allocated() if self._device == "cuda" else 0
        self._peak = max(self._peak, held or psutil.Process().memory_info().rss)
        (share * loss).backward()
        return {"loss": loss.item(), "logits": logits.detach().cpu().numpy(), "bytes": self._peak}

    def update(self, rate: float) -> dict[str, Any]:
        groups = self._optimiser.param_groups
        torch.nn.utils.clip_grad_norm_(
            [each for group in groups for each in group["params"]], _LARGEST_GRADIENT
        )
        for group in groups:
            group["lr"] = rate * group["rate_factor"]
        self._optimiser.step()
        self._optimiser.zero_grad()
        return {}


def _log_share(logits: Any, part: Any, whole: Any) -> Any:
    """ln of the probability of the units `part`, under a softmax over the units `whole`."""
    return logits.masked_fill(~part, -1e9).logsumexp(1) - logits.masked_fill(~whole, -1e9).logsumexp(1)


def _one_label(logits: Any, wanted: Any, allowed: Any) -> Any:
    return -_log_share(logits, wanted, allowed > 0).sum()


def _several_labels(logits: Any, wanted: Any, allowed: Any) -> Any:
    return functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="sum")


def _ordered(logits: Any, wanted: Any, steps: Any) -> Any:
    """Asks of each step whether the answer is above it, so that a far miss costs more than a near one."""
    own, allowed = (steps * wanted).sum(1, keepdim=True), steps > 0
    sides = (allowed & ((steps > step) == (own > step)) for step in range(1, max(int(steps.max()), 2)))
    return -sum(_log_share(logits, side, allowed).sum() for side in sides)


_LOSSES = {"one label": _one_label, "several labels": _several_labels, "ordered": _ordered}
