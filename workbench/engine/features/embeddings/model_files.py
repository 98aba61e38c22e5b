"""Finding an encoder's files on this machine, in a folder or in the Hugging Face hub's cache."""

import contextlib
import functools
import json
import mmap
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workbench.engine.base.errors import missing_extra

NETWORKS = ("onnx/model.onnx", "model.onnx")
TOKENISER, MODULES, CONFIGURATION = "tokenizer.json", "modules.json", "config.json"
POOLING, READING = "1_Pooling/config.json", "sentence_bert_config.json"
# Newer releases of sentence-transformers leave a model's length to these.
LENGTHS = ("tokenizer_config.json", CONFIGURATION)
# What sentence-transformers reads. Weights in any other form are pickles.
SMALL_FILES, WEIGHTS = ("*.json", "*.txt", "*.model"), "*.safetensors"
_MAKER, _EXPORTER = "sentence-transformers", "Xenova"
_HUB_NAME = re.compile(r"((?:\w[\w.-]*/)?\w[\w.-]*)(?:@(\w[\w.-]*))?", re.ASCII)
# How ONNX's protocol buffer opens the name of a file of weights. The last byte is the name's length.
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


class ModelFiles(NamedTuple):
    folder: Path
    # None for weights that only sentence-transformers can run.
    network: Path | None
    # Where its pooling, prompt and length are declared: an export leaves them with the original.
    settings: Path
    # The hub's commit, or "" for a folder.
    revision: str = ""
    # Files of settings to pass over, for a saved model that was trained before they were fetched.
    unread: tuple[str, ...] = ()

    @property
    def tokeniser(self) -> Path:
        return self.folder / TOKENISER

    def paths(self) -> list[Path]:
        """The files that its vectors depend on, but for an ONNX model's settings."""
        if self.network:
            return [self.network, *external_data(self.network), self.tokeniser]
        folders = (self.folder, *self.folder.glob("[0-9]*_*/"))
        return sorted(
            path for each in folders for kind in (*SMALL_FILES, WEIGHTS) for path in each.glob(kind)
        )

    def declarations(self) -> list[Path]:
        """The files of its settings."""
        return [*self.settings.glob("*.json"), *self.settings.glob("[0-9]*_*/*.json")]

    def stamp(self) -> tuple[object, ...]:
        """Quick to get, and different once any file has changed."""
        return tuple(_stamp(path) for path in sorted({*self.paths(), *self.declarations()}))


def _stamp(path: Path) -> tuple[object, ...]:
    with contextlib.suppress(OSError):
        facts = path.stat()
        return path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
    return (path,)


def external_data(network: Path) -> list[Path]:
    """The files in which an ONNX network keeps weights."""
    return [network.parent / name for name in _locations(network, _stamp(network))]


@functools.lru_cache(maxsize=8)
def _locations(network: Path, _changed: object) -> list[str]:
    with (
        contextlib.suppress(OSError, ValueError),
        network.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        # In slices, since a search holds the interpreter's lock.
        slices = (data[start : start + 2**22 + 256] for start in range(0, len(data), 2**22))
        names = {
            name.decode()
            for some in slices
            for found in _LOCATION.finditer(some)
            if len(name := some[found.end() : found.end() + found[1][0]]) == found[1][0]
        }
        return sorted(name for name in names if not Path(name).anchor and ".." not in Path(name).parts)
    return []


class HubName(NamedTuple):
    repository: str
    revision: str | None
    # Where else it may be published in ONNX form.
    export: str | None

    @property
    def repositories(self) -> list[str]:
        return [self.repository, self.export] if self.export else [self.repository]


def hub_name(name: str) -> HubName | None:
    """From OWNER/MODEL or OWNER/MODEL@REVISION. The owner is sentence-transformers unless it is given."""
    if not (found := _HUB_NAME.fullmatch(name)):
        return None
    owner, _, model = found[1].rpartition("/")
    if owner in ("", _MAKER):
        return HubName(f"{_MAKER}/{model}", found[2], f"{_EXPORTER}/{model}")
    return HubName(found[1], found[2], None)


def without_transformers() -> str | None:
    return missing_extra("transformers", "sentence_transformers")


def _in_folder(folder: Path, settings: Path, revision: str = "") -> Iterator[ModelFiles]:
    for network in NETWORKS:
        if (folder / network).is_file() and (folder / TOKENISER).is_file():
            yield ModelFiles(folder, folder / network, settings, revision)
            break
    declared = (folder / CONFIGURATION).is_file() or (folder / MODULES).is_file()
    if declared and any([*folder.glob(WEIGHTS), *folder.glob(f"0_*/{WEIGHTS}")]):
        yield ModelFiles(folder, None, folder, revision)


def _snapshot(repository: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = (
        try_to_load_from_cache(repository, file, revision=revision)
        for file in (TOKENISER, CONFIGURATION, MODULES)
    )
    return next((Path(path).parent for path in paths if isinstance(path, str)), None)


# On a cluster's worker, the copies that came from the user's computer, with the names that they have there.
_copies: list[tuple[str, ModelFiles]] = []


@contextlib.contextmanager
def standing_in(name: str, copy: ModelFiles) -> Iterator[None]:
    """Within this block, the name means this copy."""
    _copies.append((name, copy))
    try:
        yield
    finally:
        _copies.remove((name, copy))


def _copies_of(name: str) -> list[ModelFiles]:
    return [files for known, files in reversed(_copies) if known == name]


def local_forms(name: str) -> list[ModelFiles]:
    """Each form of the model that is on this machine, ONNX first. Never uses the network."""
    if copies := _copies_of(name):
        return copies
    found: list[ModelFiles] = []
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        folder = Path(name).expanduser()
        found += _in_folder(folder, folder)
        if not found and (hub := hub_name(name)):
            original = _snapshot(hub.repository, hub.revision) or _snapshot(hub.repository, None)
            for repository in hub.repositories:
                if snapshot := _snapshot(repository, hub.revision):
                    found += _in_folder(snapshot, original or snapshot, snapshot.name)
    return sorted(found, key=lambda files: files.network is None)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def needed_settings(folder: Path) -> list[str]:
    """The files in which a model's list of layers says that its pooling and its length are."""
    try:
        modules, reading = read_json(folder / MODULES), read_json(folder / READING)
        pooling = [f"{each['path']}/{CONFIGURATION}" for each in modules if each["type"].endswith(".Pooling")]
        return [*pooling, *(() if reading.get("max_seq_length") else (READING, *LENGTHS))] if modules else []
    except (ValueError, LookupError, TypeError, AttributeError):  # The encoder reports a damaged file.
        return []


def absence_note(snapshot: Path, file: str) -> Path:
    """The empty file by which the hub's cache remembers that a model has no such file."""
    return snapshot.parent.parent / ".no_exist" / snapshot.name / file


def _has_settings(files: ModelFiles) -> bool:
    """False if a download broke off: a file is needed, and the hub has not said that there is none."""
    folder = files.settings
    needed = needed_settings(folder) if files.revision and files.network else ()
    return all((folder / name).is_file() or absence_note(folder, name).is_file() for name in needed)


def local_files(name: str) -> ModelFiles | None:
    """The form that training would use, if one that can be run is on this machine."""
    if copies := _copies_of(name):
        return copies[0]
    runnable = (files for files in local_forms(name) if files.network or not without_transformers())
    return next(filter(_has_settings, runnable), None)
