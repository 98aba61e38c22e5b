"""Installing an extra into the Python that is running, with uv and the versions in uv.lock."""

import functools
import importlib
import os
import platform
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import time
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from packaging.markers import Marker
from packaging.tags import sys_tags
from packaging.utils import canonicalize_name, parse_wheel_filename
from uv import find_uv_bin

from workbench.engine.base.commands import command_line, console_python
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.extras import EXTRAS
from workbench.engine.base.number_format import byte_size
from workbench.engine.base.paths import bundled, user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.features.text import parser

# From this message on, the work cannot be cancelled: half a library would be worse than none.
LAST_STEP = "Putting the files in place"
# The lock has PyPI's PyTorch, which on Linux is the CUDA build. These sizes are of the builds on pytorch.org.
_TORCH_BYTES = {"cpu": 192e6, "auto": 3e9}
_CUDA_LIBRARY = re.compile("triton|cuda-.*|nvidia-.*")
_SPACY_MODEL = canonicalize_name(parser.MODEL)
_POLL_SECONDS = 0.1


class Library(NamedTuple):
    # Such as "onnxruntime==1.32.0".
    requirement: str
    download_bytes: float


@dataclass(frozen=True)
class InstallPlan:
    """What an extra still needs on this computer."""

    extra: str
    # The libraries that are missing, by name.
    missing: Mapping[str, Library]
    # uv's --torch-backend, or "" for the PyTorch on PyPI.
    torch_backend: str
    # Why Workbench cannot install them itself, or "".
    obstacle: str

    @property
    def download_bytes(self) -> float:
        return sum(each.download_bytes for each in self.missing.values())

    def describe(self) -> str:
        if not self.missing:
            return f'The extra "{self.extra}" is installed.'
        hosts = ["pypi.org"] + ["pytorch.org"] * bool(self.torch_backend)
        hosts += ["github.com"] * (_SPACY_MODEL in self.missing)
        text = f"Download: about {byte_size(self.download_bytes)}, from {' and '.join(hosts)}."
        if self.torch_backend == "auto":
            return f"{text} PyTorch will use this computer's NVIDIA graphics card."
        return text

    @property
    def _uv_arguments(self) -> list[str]:
        backend = ["--torch-backend", self.torch_backend] if self.torch_backend else []
        return ["pip", "install", "--python", console_python(), *backend]

    @property
    def command(self) -> str:
        """What installs it from a terminal. It never names Workbench, which is another program on PyPI."""
        wanted = [self.missing[name].requirement for name in self._named]
        if _is_virtual():
            return command_line([console_python(), "-m", "uv", *self._uv_arguments, *wanted])
        # Only pip can install for one user, in a Python that the whole computer shares.
        flags = ["--user"] * bool(self.obstacle) + ["--break-system-packages"] * _belongs_to_the_system()
        if self.torch_backend:
            build = "cpu" if self.torch_backend == "cpu" else "cu130"
            flags += ["--extra-index-url", f"https://download.pytorch.org/whl/{build}"]
        return command_line([console_python(), "-m", "pip", "install", *flags, *wanted])

    @property
    def _named(self) -> list[str]:
        """The missing libraries that the extra itself names. They bring the others."""
        own = {each["name"] for each in _lock()["workbench"][0]["optional-dependencies"][self.extra]}
        return [name for name in self.missing if name in {*own, "torch", _SPACY_MODEL}] or list(self.missing)


@functools.cache
def _lock() -> dict[str, list[dict[str, Any]]]:
    """The entries of uv.lock by name. A library has several if its version depends on Python's."""
    entries: dict[str, list[dict[str, Any]]] = {}
    for entry in tomllib.loads(bundled("uv.lock").read_text(encoding="utf-8"))["package"]:
        entries.setdefault(entry["name"], []).append(entry)
    return entries


def _locked_libraries(extra: str) -> dict[str, dict[str, Any]]:
    """The lock's entry for everything that an extra needs on this system, apart from CUDA."""
    found, followed = {}, set()
    waiting = list(_lock()["workbench"][0]["optional-dependencies"][extra])
    while waiting:
        need = waiting.pop(0)
        name, extras = need["name"], tuple(need.get("extra", ()))
        applies = "marker" not in need or Marker(need["marker"]).evaluate()
        if applies and (name, extras) not in followed and not _CUDA_LIBRARY.fullmatch(name):
            followed.add((name, extras))
            entry = found[name] = next(
                e for e in _lock()[name] if need.get("version") in (None, e["version"])
            )
            waiting += entry.get("dependencies", [])
            waiting += [each for own in extras for each in entry["optional-dependencies"][own]]
    return found


def _library(entry: Mapping[str, Any]) -> Library:
    usable = set(sys_tags())
    wheels = entry.get("wheels", [])
    for wheel in wheels:
        if parse_wheel_filename(wheel["url"].rpartition("/")[2])[3] & usable:
            return Library(f"{entry['name']}=={entry['version']}", wheel["size"])
    # The tested version has no build for this computer, as on an Intel Mac. An older one may have.
    return Library(entry["name"], min((each["size"] for each in wheels), default=0))


def _installed() -> dict[str, str]:
    # Of two copies, Python imports the first.
    found = reversed(list(metadata.distributions()))
    return {canonicalize_name(each.name): each.version for each in found if each.name}


def _is_virtual() -> bool:
    return sys.prefix != sys.base_prefix


def _belongs_to_the_system() -> bool:
    return not _is_virtual() and Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists()


def _obstacle() -> str:
    libraries = Path(sysconfig.get_path("purelib"))
    if _belongs_to_the_system():
        return "This Python belongs to the operating system, so Workbench does not change it."
    # uv does not see what `pip install --user` has installed.
    if not _is_virtual() and libraries not in Path(str(find_spec("uv").origin)).parents:  # type: ignore[union-attr]
        return "Workbench was installed with pip for your account only, so you must use pip to add to it."
    try:
        # On Windows, only trying shows whether a folder can be written.
        (trial := libraries / f".workbench-{secrets.token_hex(6)}").mkdir()
        trial.rmdir()
    except OSError:
        needed = " The command needs an administrator." if _is_virtual() else ""
        return f"Your account may not write in {libraries}.{needed}"
    return ""


def plan_install(extra: str) -> InstallPlan:
    """Uses no network."""
    if extra not in (*EXTRAS, "all"):
        raise WorkbenchError(
            f'There is no extra named "{extra}". The extras are {", ".join(EXTRAS)} and all.'
        )
    installed, locked = _installed(), _locked_libraries(extra)
    missing = {name: _library(entry) for name, entry in locked.items() if name not in installed}
    if "spacy" in locked and _SPACY_MODEL not in installed:
        missing[_SPACY_MODEL] = Library(f"{parser.MODEL}@{parser.MODEL_URL}", parser.MODEL_BYTES)
    # On Windows and macOS, the PyTorch on PyPI has no CUDA. "auto" takes the build that suits the card.
    backend = "auto" if shutil.which("nvidia-smi") else "cpu" if platform.system() == "Linux" else ""
    if backend and "torch" in missing:
        missing["torch"] = missing["torch"]._replace(download_bytes=_TORCH_BYTES[backend])
    return InstallPlan(extra, missing, backend if "torch" in missing else "", _obstacle() if missing else "")


def install(plan: InstallPlan, progress: Progress) -> None:
    """Add the missing libraries, and change none that is there. Until `LAST_STEP`, it changes nothing."""
    if plan.obstacle:
        raise WorkbenchError(plan.obstacle)
    if not plan.missing:
        return
    with tempfile.TemporaryDirectory(dir=user_folder("cache"), ignore_cleanup_errors=True) as scratch:
        # This process has some of the installed libraries in use, so they must keep their versions.
        kept = [f"{name}=={version}" for name, version in _installed().items()]
        versions = [*kept, *(each.requirement for each in plan.missing.values())]
        Path(scratch, "versions.txt").write_text("\n".join(versions), encoding="utf-8")
        uv = [*plan._uv_arguments, "--only-binary", ":all:"]
        wanted = [*plan.missing, "--constraints", "versions.txt"]
        listing = _run_uv(
            [*uv, *wanted, "--dry-run"], scratch, lambda _: progress.update("Looking up the libraries")
        )
        needed = re.findall(r"^ \+ (.*)$", listing, re.MULTILINE)

        def show_download(output: str) -> None:
            done = set(re.findall(r"^ *Downloaded (\S+)", output, re.MULTILINE))
            running = [
                name for name in re.findall(r"^Downloading (\S+)", output, re.MULTILINE) if name not in done
            ]
            got = sum(each.download_bytes for name, each in plan.missing.items() if name in done)
            progress.update(
                f"Downloading {', '.join(running[:3])}".strip(), got / max(plan.download_bytes, 1)
            )

        # An install into the scratch folder can be killed at any moment, and leaves the files in uv's cache.
        _run_uv([*uv, *needed, "--no-deps", "--target", "trial"], scratch, show_download)
        progress.update(LAST_STEP)
        # OneDrive refuses the hard links that uv would make.
        copying = ["--link-mode", "copy"] if sys.platform == "win32" else []
        _run_uv([*uv, *needed, "--no-deps", *copying], scratch, lambda _: None)
    importlib.invalidate_caches()


def _run_uv(arguments: list[str], folder: str, watch: Callable[[str], object]) -> str:
    """Returns what uv printed. `watch` is given the text so far, and stops uv if it raises."""
    log = Path(folder, "uv.log")
    with log.open("wb") as output:
        child = subprocess.Popen(
            [find_uv_bin(), "--color", "never", *arguments],
            cwd=folder,
            # Schools and companies often sign their network's traffic with a certificate of their own.
            env={"UV_SYSTEM_CERTS": "1", **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # It gets no console of its own on Windows, and Ctrl+C reaches it only through `watch`.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            start_new_session=True,
        )
    try:
        while child.poll() is None:
            watch(log.read_text(encoding="utf-8", errors="replace"))
            time.sleep(_POLL_SECONDS)
    finally:
        child.kill()
        child.wait()
    printed = log.read_text(encoding="utf-8", errors="replace")
    if child.returncode:
        raise _failure(printed)
    return printed


def _failure(printed: str) -> WorkbenchError:
    if "No solution found" in printed and "network" not in printed:
        cause = (
            "No version of this extra suits both this computer and the libraries that are already installed."
        )
    else:
        cause = "The install failed. Check that this computer is online and has free space, and try again."
    details = textwrap.shorten(re.split(r"error: |× ", printed, maxsplit=1)[-1], 300, placeholder="…")
    return WorkbenchError(f"{cause}\nDetails: {details}")
