"""Fetching an encoder from the Hugging Face hub."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings import model_files as layout
from workbench.engine.features.embeddings.catalogue import SMALL
from workbench.engine.features.embeddings.model_files import HubName, ModelFiles, hub_name, local_files

_SETTINGS = (
    layout.MODULES,
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
_IN_A_FOLDER = f"a folder that holds {layout.TOKENISER} and model.onnx"


def fetch_files(name: str, progress: Progress) -> ModelFiles:
    """The model's files, downloaded if need be."""
    hub, found = hub_name(name), local_files(name)
    if found and (not found.revision or all(path.is_file() for path in found.paths())):
        return found
    lacking = layout.without_transformers()
    if not hub or Path(name).is_dir():
        if lacking and layout.local_forms(name):
            raise WorkbenchError(f'The embedding model "{name}" ' + lacking + ".")
        raise WorkbenchError(
            f'There is no embedding model in "{name}". Give a hub name, {_IN_A_FOLDER}, or one with '
            "config.json and model.safetensors."
        )
    # A download cannot be interrupted, so a cancel leaves it to finish into the hub's cache.
    outcome: Future[str] = Future()
    threading.Thread(target=lambda: outcome.set_result(_download(hub)), daemon=True).start()
    while not outcome.done():
        progress.update(f"Downloading {name}")
        wait([outcome], 0.1)
    if found := local_files(name):
        return found
    other_form = " A model with no ONNX form " + lacking + "." if lacking else ""
    raise WorkbenchError(
        f'Cannot download the embedding model "{name}" ({outcome.result()}). Check the name and the '
        f"connection, or give {_IN_A_FOLDER}." + other_form
    )


def _download(hub: HubName) -> str:
    """Returns the last fault met."""
    forms: list[Callable[[], None]] = [
        partial(_onnx, hub, repository, network)
        for repository in hub.repositories
        for network in layout.NETWORKS
    ]
    if not layout.without_transformers():
        # The default stays the same file for everybody. Any other is better off with a GPU's help.
        forms.insert(len(forms) if hub.repository == SMALL.name else 0, partial(_safetensors, hub))
    fault = "no weights in ONNX or safetensors form"
    for form in forms:
        try:
            form()
        except Exception as error:  # The hub's client raises the errors of whichever HTTP library it has.
            fault = type(error).__name__
            continue
        # A revision is asked for on behalf of a saved model, which may have been trained with either form.
        if not hub.revision and local_files(hub.repository):
            break
    return fault


def _onnx(hub: HubName, repository: str, network: str) -> None:
    from huggingface_hub import hf_hub_download

    path = Path(hf_hub_download(repository, network, revision=hub.revision))
    for data in layout.external_data(path):
        name = Path(network).parent / data.relative_to(path.parent)
        hf_hub_download(repository, name.as_posix(), revision=hub.revision)
    for file in _SETTINGS:
        with contextlib.suppress(Exception):
            hf_hub_download(
                hub.repository, file, revision=hub.revision if repository == hub.repository else None
            )
    # Last, since it is what makes the model count as present.
    hf_hub_download(repository, layout.TOKENISER, revision=hub.revision)


def _safetensors(hub: HubName) -> None:
    from huggingface_hub import snapshot_download

    for patterns in (layout.SMALL_FILES, [f"[0-9]*/{layout.WEIGHTS}"], [layout.WEIGHTS]):
        snapshot_download(
            hub.repository, revision=hub.revision, allow_patterns=list(patterns), ignore_patterns=["[a-z]*/*"]
        )
