"""The checks themselves: what makes the tests fail, and what the scripts install."""

import os
import shutil
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
shell_script = pytest.mark.skipif(os.name != "posix", reason="not on this system: it is a shell script")
FILES = {
    "test_module.py": "import pytest\npytest.importorskip('an_absent_extra')\n",
    "test_cases.py": """
import pytest

@pytest.fixture
def model(): pytest.skip("no model")

def test_fixture(model): pass
def test_import(): pytest.importorskip("an_absent_extra")
@pytest.mark.skipif(True, reason="no parser")
def test_mark(): pass
def test_corpora(corpora): pass
@pytest.mark.skipif(True, reason="not on this system: it has no such thing")
def test_system(): pass
@pytest.mark.xfail
def test_known(): assert False
""",
}


@pytest.mark.parametrize(
    ("flags", "status", "summary"),
    [
        ([], 0, "6 skipped, 1 xfailed in"),
        (["--require-extras"], 1, "1 failed, 2 skipped, 1 xfailed, 3 errors"),
    ],
)
def test_a_skip_for_an_absent_extra_fails_when_extras_are_required(flags, status, summary, tmp_path):
    tests = tmp_path / "project" / "tests"
    tests.mkdir(parents=True)
    shutil.copy(ROOT / "tests" / "conftest.py", tests)
    for name, text in FILES.items():
        (tests / name).write_text(text, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors", *flags],
        cwd=tests.parent,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert summary in done.stdout
    assert done.returncode == status


def deprecated_call(category):
    warnings.warn("this will be removed", category, stacklevel=2)


@pytest.mark.parametrize("category", [DeprecationWarning, PendingDeprecationWarning, FutureWarning])
def test_a_deprecated_call_fails_only_when_it_is_ours(category):
    def call_from(module):
        exec("call(category)", {"__name__": module, "call": deprecated_call, "category": category})

    for ours in ("workbench", "workbench.engine.reading", __name__):
        with pytest.raises(category):
            call_from(ours)
    with warnings.catch_warnings(record=True) as shown:
        call_from("a_library.module")
    assert [each.category for each in shown] == [category]


def test_the_lock_names_only_the_public_index():
    packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    libraries = [each for each in packages if each["name"] != "workbench"]
    assert {each["source"].get("registry") for each in libraries} == {"https://pypi.org/simple"}
    files = [file for each in libraries for file in (*each.get("wheels", ()), each.get("sdist")) if file]
    assert all(file["url"].startswith("https://files.pythonhosted.org/") for file in files)


@pytest.fixture
def checkout(tmp_path):
    """Runs a script in a copy whose uv and pytest only record their arguments. Returns the last record."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "uv.lock"):
        shutil.copy(ROOT / name, tmp_path)
    programs, log = tmp_path / ".venv" / "bin", tmp_path / "log"
    programs.mkdir(parents=True)
    stand_ins = {
        # Its libraries are those in the folder "site".
        "python": f'[ "$1" = -m ] && echo "$*" >log || PYTHONPATH=site exec "{sys.executable}" -S "$@"',
        "uv": 'echo "$*" >log',
        "dpkg-query": "echo install ok installed",
    }
    for name, code in stand_ins.items():
        (programs / name).write_text(f"#!/bin/sh\n{code}\n", encoding="utf-8")
        (programs / name).chmod(0o755)

    def run(script, *arguments):
        log.write_bytes(b"")
        environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
        subprocess.run([tmp_path / "scripts" / script, *arguments], env=environment, check=True)
        return log.read_text(encoding="utf-8").strip()

    return run


def pretend_installed(folder, name, version):
    (record := folder / "site" / f"{name}-{version}.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n", encoding="utf-8")


@shell_script
@pytest.mark.slow
def test_setup_installs_once_for_each_lock_and_keeps_the_extras_that_are_there(checkout, tmp_path):
    first = checkout("setup", "syntax,cluster")
    assert first.startswith("sync --frozen --inexact --extra=cluster --extra=syntax --compile")
    assert [checkout("setup"), checkout("setup", "syntax")] == ["", ""]
    for library in ("spacy", "scikit_learn", "onnxruntime"):
        pretend_installed(tmp_path, library, "1.0")
    with (tmp_path / "uv.lock").open("a", encoding="utf-8") as lock:
        lock.write("\n")
    assert "--inexact --extra=sklearn --extra=syntax --compile" in checkout("setup")


@shell_script
@pytest.mark.slow
@pytest.mark.parametrize(("version", "kept"), [("2.13.0+cpu", True), ("2.12.0", False)])
def test_setup_keeps_a_special_build_of_pytorch(checkout, tmp_path, version, kept):
    pretend_installed(tmp_path, "torch", version)
    command = checkout("setup", "transformers")
    assert [f"--no-install-package={name}" in command for name in ("torch", "nvidia-cublas")] == [kept, kept]


@shell_script
@pytest.mark.slow
def test_slow_tests_run_only_with_all(checkout):
    assert checkout("test", "-x").endswith("-m not slow -x")
    assert checkout("test", "-x", "--all", "tests").endswith("-m  -x tests")


@shell_script
@pytest.mark.parametrize("download_status", [0, 1])
def test_without_micromamba_the_model_is_downloaded_or_the_script_fails(download_status, tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\n[ "$1" = -c ] && exit 1\necho "$@"\nexit {download_status}\n')
    python.chmod(0o755)
    command = [ROOT / "scripts" / "install-spacy-model", python]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.stdout == "-m spacy download en_core_web_sm\n"
    assert done.returncode == download_status
    assert ("could not download" in done.stderr) == bool(download_status)
