"""Bring .venv into line with uv.lock. scripts/setup and scripts/run.cmd run this with the Python of .venv.

Usage: sync.py --check [EXTRAS]    exit with status 0 if there is nothing to do
       sync.py UV [EXTRAS]         install, with that copy of uv

It imports only the standard library, since nothing else may be installed yet.
"""

import hashlib
import os
import platform
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STAMP = ROOT / ".venv" / "installed"


def fingerprint() -> str:
    """Changes when the folder is moved, or when a new release asks for other libraries."""
    files = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "uv.lock"))
    return hashlib.sha256(os.fsencode(ROOT) + files).hexdigest()


def is_current(extras: set[str]) -> bool:
    words = STAMP.read_text(encoding="utf-8").split() if STAMP.exists() else []
    return {fingerprint(), *extras} <= set(words)


def installed_versions() -> dict[str, str]:
    return {
        re.sub(r"[-_.]+", "-", each.name or "").lower(): each.version for each in metadata.distributions()
    }


def uv_arguments(extras: set[str], installed: dict[str, str]) -> list[str]:
    packages = {
        each["name"]: each for each in tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    }
    # Extras that were installed earlier, here or from the window, follow a new lock with everything else.
    extras = extras | {
        extra
        for extra, libraries in packages["workbench"]["optional-dependencies"].items()
        if all(each["name"] in installed for each in libraries)
    }
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        # The lock's numba has no build for Intel Macs, so they get the newest versions that have one.
        return ["pip", "install", "--only-binary", "numba,llvmlite", "-e", f".[{','.join(sorted(extras))}]"]
    # --inexact keeps what the lock does not list, such as spaCy's model.
    arguments = ["sync", "--frozen", "--inexact", *(f"--extra={extra}" for extra in sorted(extras))]
    # A special build of PyTorch, such as 2.13.0+cpu, stays. The lock's build would replace it, and on Linux
    # bring several GB of CUDA libraries.
    if "+" in installed.get("torch", ""):
        with_torch = (name for name in packages if re.fullmatch("torch|triton|cuda-.*|nvidia-.*", name))
        arguments += [f"--no-install-package={name}" for name in with_torch]
    return arguments


def install(uv: str, extras: set[str]) -> int:
    STAMP.unlink(missing_ok=True)
    print("Installing Workbench's libraries in the folder .venv. This takes a few minutes, once.", flush=True)
    command = [
        uv,
        *uv_arguments(extras, installed_versions()),
        "--compile-bytecode",
        "--python",
        sys.executable,
    ]
    environment = os.environ | {"UV_PROJECT_ENVIRONMENT": str(STAMP.parent)}
    if subprocess.run(command, cwd=ROOT, env=environment).returncode:
        print(
            "\nWorkbench could not install its libraries. The lines above give the details.\n"
            "Check that this computer is online and has 2 GB of free space.\n"
            "Close Workbench if it is open, and try again. For other causes, read docs/installing.md."
        )
        return 1
    STAMP.write_text(" ".join([fingerprint(), *sorted(extras)]), encoding="utf-8")
    return 0


if __name__ == "__main__":
    wanted = set(" ".join(sys.argv[2:]).replace(",", " ").split())
    if sys.argv[1] == "--check":
        sys.exit(not is_current(wanted))
    sys.exit(install(sys.argv[1], wanted))
