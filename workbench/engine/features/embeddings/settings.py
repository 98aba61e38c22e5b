"""How a model says that it is to be read, in the files that sentence-transformers writes beside it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.features.embeddings.model_files import LENGTHS, MODULES, read_json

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


def declared_modules(folder: Path) -> list[tuple[str, Path]]:
    """Each layer's class, with the folder of its files. A plain language model declares none."""
    return [(str(module["type"]), folder / module["path"]) for module in read_json(folder / MODULES)]


def read_settings(folder: Path, unread: Collection[str] = ()) -> Settings:
    def read(path: Path) -> Any:
        return {} if path in [folder / name for name in unread] else read_json(path)

    modules = {kind.rpartition(".")[2]: path for kind, path in declared_modules(folder)}
    pooling = read(modules.get("Pooling", folder / "1_Pooling") / "config.json")
    modes = pooling.get("pooling_mode") or [
        mode for mode, (flag, _) in POOLINGS.items() if pooling.get(f"pooling_mode_{flag}")
    ]
    reading, use = (
        read(folder / f"{name}.json") for name in ("sentence_bert_config", "config_sentence_transformers")
    )
    length = reading.get("max_seq_length")
    if modules and not length:
        tokeniser, network = (read(folder / name) for name in LENGTHS)
        limits = (tokeniser.get("model_max_length"), network.get("max_position_embeddings"))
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
