"""Fetching an encoder from the Hugging Face hub."""

import errno
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from http import HTTPStatus
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings import model_files as layout
from workbench.engine.features.embeddings.catalogue import SMALL
from workbench.engine.features.embeddings.model_files import HubName, ModelFiles, hub_name, local_files

_SETTINGS = (layout.MODULES, layout.POOLING, layout.READING, "config_sentence_transformers.json")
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
            f'There is no embedding model in "{name}". Give the name of a model on the Hugging Face hub, '
            f"or {_IN_A_FOLDER}, or a folder that holds config.json and model.safetensors."
        )
    fault = _in_background(partial(_download, hub), name, progress)
    if found := local_files(name):
        return found
    raise WorkbenchError(f'Cannot download the embedding model "{name}": ' + _cause(fault, hub)) from fault


def _trainable(name: str) -> ModelFiles | None:
    return next((files for files in layout.local_forms(name) if files.network is None), None)


def will_download_weights(name: str) -> bool:
    """Whether `fetch_weights` would use the network."""
    return _trainable(name) is None and hub_name(name) is not None and not Path(name).is_dir()


def fetch_weights(name: str, progress: Progress) -> ModelFiles:
    """The model's safetensors form, which is the one that can be fine-tuned, downloaded if need be."""
    if found := _trainable(name):
        return found
    if not (will_download_weights(name) and (hub := hub_name(name))):
        raise WorkbenchError(
            f'There is no encoder to fine-tune in "{name}". Give the name of a model on the Hugging Face '
            "hub, or a folder that holds config.json, model.safetensors and its tokeniser. Workbench "
            "never opens weights in a .bin file, because such a file (a pickle) can run code."
        )

    def download() -> Exception | None:
        try:
            # Were this the default encoder's only form here, its frozen vectors would come to need PyTorch.
            if hub.repository == SMALL.name and not local_files(name):
                _download(hub)
            _safetensors(hub)
        except Exception as error:  # The hub's client raises the errors of whichever HTTP library it has.
            return error
        return None

    fault = _in_background(download, name, progress)
    if found := _trainable(name):
        return found
    cause = _cause(fault, hub) if fault else "it has no weights in safetensors form. Choose another model."
    raise WorkbenchError(f'Cannot download the encoder "{name}": {cause}') from fault


def _in_background(
    download: Callable[[], Exception | None], name: str, progress: Progress
) -> Exception | None:
    """A download cannot be interrupted, so a cancel leaves it to finish into the hub's cache."""
    outcome: Future[Exception | None] = Future()
    threading.Thread(target=lambda: outcome.set_result(download()), daemon=True).start()
    while not outcome.done():
        progress.update(f"Downloading {name}")
        wait([outcome], 0.1)
    return outcome.result()


def _download(hub: HubName) -> Exception | None:
    """Returns what stopped it. Another form of the model is tried only when one is not to be had."""
    forms: list[Callable[[], None]] = [
        partial(_onnx, hub, repository, network)
        for repository in hub.repositories
        for network in layout.NETWORKS
    ]
    if not layout.without_transformers():
        # The default stays the same file for everybody. Any other is better off with a GPU's help.
        forms.insert(len(forms) if hub.repository == SMALL.name else 0, partial(_safetensors, hub))
    faults = []
    for form in forms:
        try:
            form()
        except Exception as error:  # The hub's client raises the errors of whichever HTTP library it has.
            # A mirror of the hub may forbid one form and serve another.
            if not (_is_not_found(error) or _status(error) == HTTPStatus.FORBIDDEN):
                return error
            faults.append(error)
            continue
        # A revision is asked for on behalf of a saved model, which may have been trained with either form.
        if not hub.revision and local_files(hub.repository):
            return None
    return faults[0] if len(faults) == len(forms) else None


def _is_not_found(error: Exception) -> bool:
    from huggingface_hub.utils import GatedRepoError, RepositoryNotFoundError

    unknown = isinstance(error, RepositoryNotFoundError) and not isinstance(error, GatedRepoError)
    return unknown or _status(error) == HTTPStatus.NOT_FOUND


def _root(error: BaseException) -> BaseException:
    """The client says "not in the cache" of every fault that it hoped the cache would make up for."""
    from huggingface_hub.utils import LocalEntryNotFoundError

    return error.__cause__ or error if isinstance(error, LocalEntryNotFoundError) else error


def _status(error: BaseException) -> int | None:
    return getattr(getattr(_root(error), "response", None), "status_code", None)


def _cause(fault: Exception | None, hub: HubName) -> str:
    """With its cure."""
    from huggingface_hub import constants, utils

    error, status = fault and _root(fault), fault and _status(fault)
    sign_in = "set HF_TOKEN to an access token of your Hugging Face account"
    if isinstance(error, utils.GatedRepoError):
        page = f"{constants.ENDPOINT}/{hub.repository}"
        return f"its authors ask you to accept their terms first. Do that at {page}, and {sign_in}."
    if isinstance(error, utils.RepositoryNotFoundError):
        return f"the hub has no public model of that name. Check the name. If it is private, {sign_in}."
    if isinstance(error, utils.RevisionNotFoundError):
        return f'it has no revision "{hub.revision}". Check what follows the @, or leave it out.'
    if error is None or status == HTTPStatus.NOT_FOUND:
        if lacking := layout.without_transformers():
            return "it has no ONNX form, and any other form " + lacking + "."
        return "it has no weights in ONNX or safetensors form. Choose another model."
    if constants.HF_HUB_OFFLINE:
        return "offline mode is on. Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE, and start again."
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return f"the hub has had too many requests from your network. Wait five minutes, or {sign_in}."
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"the hub answered {status}, so access is denied. Check HF_TOKEN, or try another network."
    if status:
        return f"the hub answered {status}, so it is not working at present. Try again later."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        folder = constants.HF_HUB_CACHE
        return f"it cannot be kept in {folder} ({error.strerror}). Set HF_HOME to another folder."
    return (
        f"the hub cannot be reached ({type(error).__name__}). "
        f"Check the connection and any proxy, or give {_IN_A_FOLDER}."
    )


def _onnx(hub: HubName, repository: str, network: str) -> None:
    from huggingface_hub import hf_hub_download

    # First, so that the model never counts as present without them.
    _settings(hub.repository, hub.revision if repository == hub.repository else None)
    path = Path(hf_hub_download(repository, network, revision=hub.revision))
    for data in layout.external_data(path):
        name = Path(network).parent / data.relative_to(path.parent)
        hf_hub_download(repository, name.as_posix(), revision=hub.revision)
    # Last, since it is what makes the model count as present.
    hf_hub_download(repository, layout.TOKENISER, revision=hub.revision)


def _settings(repository: str, revision: str | None) -> None:
    """Any of these files may be absent, but only the answer "not found" shows that one is."""
    from huggingface_hub import hf_hub_download

    def fetched(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(repository, file, revision=revision))
        except Exception as error:
            if not _is_not_found(error):
                raise
            return None

    modules, *_ = map(fetched, _SETTINGS)
    if modules is None:
        return
    for file in layout.needed_settings(modules.parent):
        if not ((modules.parent / file).is_file() or fetched(file)):
            # The client notes this itself, but not for every mirror of the hub.
            (note := layout.absence_note(modules.parent, file)).parent.mkdir(parents=True, exist_ok=True)
            note.touch()


def _safetensors(hub: HubName) -> None:
    from huggingface_hub import snapshot_download

    for patterns in (layout.SMALL_FILES, [f"[0-9]*/{layout.WEIGHTS}"], [layout.WEIGHTS]):
        snapshot_download(
            hub.repository, revision=hub.revision, allow_patterns=list(patterns), ignore_patterns=["[a-z]*/*"]
        )
