"""Finding a sentence-transformer's files, in a folder or on the Hugging Face hub."""

import contextlib
import re
import threading
from concurrent.futures import Future, wait
from pathlib import Path
from typing import NamedTuple

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_TOKENISER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_MAKER, _EXPORTER = "sentence-transformers", "Xenova"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class ModelFiles(NamedTuple):
    network: Path
    tokeniser: Path
    # Need not exist.
    pooling: Path


def _in_folder(folder: Path) -> ModelFiles | None:
    for network in _NETWORKS:
        if (folder / network).is_file() and (folder / _TOKENISER).is_file():
            return ModelFiles(folder / network, folder / _TOKENISER, folder / _POOLING)
    return None


def _repositories(name: str) -> list[str]:
    """Where to look on the hub. Sentence-transformers' models are also published as ONNX exports."""
    if not _HUB_NAME.fullmatch(name):
        return []
    owner, _, model = name.rpartition("/")
    return [f"{_MAKER}/{model}", f"{_EXPORTER}/{model}"] if owner in ("", _MAKER) else [name]


def local_files(name: str) -> ModelFiles | None:
    """The model's files if they are on this machine. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    with contextlib.suppress(OSError, ValueError, RuntimeError):
        if found := _in_folder(Path(name).expanduser()):
            return found
        for repository in _repositories(name):
            tokeniser = try_to_load_from_cache(repository, _TOKENISER)
            if isinstance(tokeniser, str) and (found := _in_folder(Path(tokeniser).parent)):
                return found
    return None


def fetch_files(name: str, progress: Progress) -> ModelFiles:
    """The model's files, downloaded if need be."""
    if found := local_files(name):
        return found
    if not _repositories(name) or Path(name).is_dir():
        raise WorkbenchError(
            f'There is no embedding model in "{name}". '
            f"Give a hub name, or a folder that holds {_TOKENISER} and model.onnx."
        )
    # A download cannot be interrupted, so a cancel leaves it to finish into the hub's cache.
    outcome: Future[str] = Future()
    threading.Thread(target=lambda: outcome.set_result(_download(name)), daemon=True).start()
    while not outcome.done():
        progress.update(f"Downloading {name}")
        wait([outcome], 0.1)
    if found := local_files(name):
        return found
    raise WorkbenchError(
        f'Cannot download the embedding model "{name}" ({outcome.result()}). Check the connection and that '
        f"the hub has it in ONNX form, or give a folder that holds {_TOKENISER} and model.onnx."
    )


def _download(name: str) -> str:
    """Returns the last fault met."""
    fault = "no files"
    for repository in _repositories(name):
        for network in _NETWORKS:
            try:
                from huggingface_hub import hf_hub_download

                hf_hub_download(repository, network)
                hf_hub_download(repository, _TOKENISER)
            except Exception as error:  # The hub's client raises the errors of whichever HTTP library it has.
                fault = type(error).__name__
                continue
            with contextlib.suppress(Exception):
                hf_hub_download(repository, _POOLING)
            return fault
    return fault
