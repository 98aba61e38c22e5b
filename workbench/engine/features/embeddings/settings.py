"""How a model says that it is to be read, in the files that sentence-transformers writes beside it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.features.embeddings.model_files import MODULES

# Word pieces, for a model that declares no length.
USUAL_LENGTH = 256


def _weighted_mean(states: Array, first: int) -> Array:
    weights = np.arange(first + 1, len(states) + 1, dtype=np.float32)
    return (states[first:] * weights[:, None]).sum(axis=0) / weights.sum()


# From a window's states and the first piece that counts to its vector, each with its older flag.
POOLINGS: dict[str, tuple[str, Callable[[Array, int], Array]]] = {
    "cls": ("cls_token", lambda states, first: states[first]),
    "max": ("max_tokens", lambda states, first: states[first:].max(axis=0)),
    "mean": ("mean_tokens", lambda states, first: states[first:].mean(axis=0)),
    "mean_sqrt_len_tokens": (
        "mean_sqrt_len_tokens",
        lambda states, first: states[first:].sum(axis=0) / (len(states) - first) ** 0.5,
    ),
    "weightedmean": ("weightedmean_tokens", _weighted_mean),
    "lasttoken": ("lasttoken", lambda states, _: states[-1]),
}


@dataclass(frozen=True)
class Settings:
    pooling: tuple[str, ...] = ("mean",)
    pools_prompt: bool = True
    prompt: str = ""
    normalised: bool = True
    length: int = USUAL_LENGTH
    lower_case: bool = False
    # The layers that follow the pooling and have weights of their own.
    further: tuple[str, ...] = ()


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def declared_modules(folder: Path) -> list[tuple[str, Path]]:
    """Each layer's class, with the folder of its files. A plain language model declares none."""
    return [(str(module["type"]), folder / module["path"]) for module in _read(folder / MODULES)]


def read_settings(folder: Path) -> Settings:
    modules = {kind.rpartition(".")[2]: path for kind, path in declared_modules(folder)}
    pooling = _read(modules.get("Pooling", folder / "1_Pooling") / "config.json")
    modes = pooling.get("pooling_mode") or [
        mode for mode, (flag, _) in POOLINGS.items() if pooling.get(f"pooling_mode_{flag}")
    ]
    reading, use = (
        _read(folder / f"{name}.json") for name in ("sentence_bert_config", "config_sentence_transformers")
    )
    length = reading.get("max_seq_length")
    if modules and not length:
        # Newer releases leave the length to the tokeniser.
        limits = (
            _read(folder / "tokenizer_config.json").get("model_max_length"),
            _read(folder / "config.json").get("max_position_embeddings"),
        )
        length = min(filter(None, limits), default=None)
    return Settings(
        (modes,) if isinstance(modes, str) else tuple(modes or ["mean"]),
        bool(pooling.get("include_prompt", True)),
        (use.get("prompts") or {}).get(use.get("default_prompt_name")) or "",
        list(modules)[-1:] in ([], ["Normalize"]),
        int(length or USUAL_LENGTH),
        bool(reading.get("do_lower_case")),
        tuple(kind for kind in modules if kind not in ("Transformer", "Pooling", "Normalize")),
    )
