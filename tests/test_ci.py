"""In `.ci/run`, nothing goes untested for want of an extra or a model."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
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


@pytest.mark.skipif(os.name != "posix", reason="not on this system: it is a shell script")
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
