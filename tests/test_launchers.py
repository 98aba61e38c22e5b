"""This system's double-click launcher, with the real uv, on a tiny project and a server on this computer."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from uv import find_uv_bin

from tests.serving import server, uv_offline, zipped  # noqa: F401

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
WINDOWS = sys.platform == "win32"
PROJECT = """\
[project]
name = "workbench"
version = "1"
requires-python = ">=3.11"

[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
"""
LOCK = """\
version = 1
requires-python = ">=3.11"

[[package]]
name = "workbench"
version = "1"
source = {{ editable = "." }}

[package.optional-dependencies]
tools = [{{ name = "uv" }}]

[[package]]
name = "uv"
version = "1"
source = {{ registry = "{address}/simple" }}
wheels = [
{wheels}]
"""
PLATFORMS = [
    "macosx_10_12_x86_64",
    "macosx_11_0_arm64",
    "manylinux2014_aarch64",
    "manylinux2014_x86_64",
    "win_amd64",
]
MAIN = "import os, sys; print(ascii([os.path.basename(os.getcwd()), *sys.argv[1:]])); sys.exit(3)"


@pytest.fixture(scope="module")
def wheel():
    program = Path(find_uv_bin())
    return zipped({f"uv-1.data/scripts/{program.name}": program.read_bytes()})


@pytest.fixture
def download(server, wheel, tmp_path):  # noqa: F811
    """A downloaded copy, in a folder with an awkward name, on a computer that has no uv."""
    folder = tmp_path / "Zoë & Ádám (1)"
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    files = [f"/uv-1-py3-none-{platform}.whl" for platform in PLATFORMS]
    server.files = dict.fromkeys(files, wheel)
    checksum = hashlib.sha256(wheel).hexdigest()
    wheels = "".join(
        f'    {{ url = "{server.address}{each}", hash = "sha256:{checksum}" }},\n' for each in files
    )
    (folder / "src" / "workbench").mkdir(parents=True)
    for name, text in {
        "pyproject.toml": PROJECT,
        "uv.lock": LOCK.format(address=server.address, wheels=wheels),
        "src/workbench/__init__.py": "",
        "src/workbench/__main__.py": MAIN,
    }.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    # The test must install no system packages.
    (tmp_path / "dpkg-query").write_text("#!/bin/sh\necho install ok installed\n", encoding="utf-8")
    (tmp_path / "dpkg-query").chmod(0o755)
    path = [each for each in os.get_exec_path() if not shutil.which("uv", path=each)]
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL"))
    }
    environment |= uv_offline(server, tmp_path)
    environment["PATH"] = os.pathsep.join([str(tmp_path), str(Path(sys._base_executable).parent), *path])
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def start(*words, typing=""):
        launcher = copy.folder / "scripts" / ("run.cmd" if WINDOWS else "run.command")
        command = [str(launcher), *(words or ["go"])]
        done = subprocess.run(
            " ".join(f'"{word}"' for word in command),
            shell=True,
            cwd=elsewhere,
            env=environment,
            input=f"{typing}\n".encode(),
            capture_output=True,
            timeout=300,
        )
        return done.returncode, done.stdout.decode().strip(), done.stderr.decode(errors="replace")

    copy = SimpleNamespace(folder=folder, start=start, server=server, environment=environment)
    return copy


def test_it_asks_then_sets_up_once_and_passes_on_arguments(download):
    status, out, said = download.start("train", "my é & mail.csv", typing="y")
    assert (status, out) == (3, ascii(["elsewhere", "train", "my é & mail.csv"])), said
    assert said.index("Download them now?") < said.index("Installing Workbench's libraries")
    assert download.start() == (3, "['elsewhere', 'go']", "")
    download.folder = download.folder.rename(download.folder.with_name("moved"))
    assert download.start()[:2] == (3, "['elsewhere', 'go']")
    assert len(download.server.asked) == 1


@pytest.mark.parametrize("answer", ["n", ""])
def test_without_a_yes_nothing_is_downloaded(download, answer):
    status, _, said = download.start(typing=answer)
    assert (status, download.server.asked) == (1, [])
    assert "Nothing was downloaded" in said


def test_a_failed_download_is_explained(download):
    download.server.files.clear()
    status, _, said = download.start(typing="y")
    assert status == 1 and "could not download uv" in said


def test_a_download_that_is_not_the_locked_file_is_never_unpacked(download):
    download.server.files = dict.fromkeys(download.server.files, b"<html>Sign in to use this network</html>")
    status, _, said = download.start(typing="y")
    assert status == 1 and "not the file that Workbench expects" in said
    assert not any((download.folder / ".uv" / name).exists() for name in ("uv", "uv.exe"))


def test_a_missing_python_is_explained(download):
    download.environment["UV_PYTHON_PREFERENCE"] = "only-managed"
    download.environment["UV_PYTHON_INSTALL_DIR"] = str(download.folder / "none")
    status, _, said = download.start(typing="y")
    assert status == 1 and "could not get Python" in said


def test_a_failed_install_is_explained_and_tried_again(download):
    source = (download.folder / "src").rename(download.folder / "away")
    status, _, said = download.start(typing="y")
    assert status == 1 and "could not install its libraries" in said
    source.rename(download.folder / "src")
    assert download.start()[0] == 3


def test_a_launcher_that_is_alone_says_where_it_belongs(download):
    (download.folder / "uv.lock").unlink()
    status, _, said = download.start()
    assert (status, download.server.asked) == (1, [])
    assert "folder" in said
