import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.serving import index, server  # noqa: F401
from workbench.cli.dispatch import dispatch
from workbench.engine.base.errors import Cancelled, WorkbenchError, extra_in, missing_extra
from workbench.engine.base.extras import EXTRAS
from workbench.engine.base.messages import as_flag, worded
from workbench.engine.base.progress import Progress
from workbench.engine.workflows import installing
from workbench.engine.workflows.installing import LAST_STEP, install, plan_install

ROOT = Path(__file__).parents[3]


@pytest.fixture
def nothing_installed(monkeypatch):
    monkeypatch.setattr(installing, "_installed", dict)


def test_every_extra_for_users_is_described():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert set(EXTRAS) == set(declared) - {"all", "bench", "dev"}


def test_a_message_keeps_its_extra_inside_an_error():
    assert missing_extra("cluster", "json") is None
    error = WorkbenchError("A cluster " + missing_extra("cluster", "json", "not_a_module") + ".")
    assert (extra_in(error), extra_in("needs the extra"), extra_in(None)) == ("cluster", "", "")
    assert worded(error, as_flag) == str(error)
    assert str(error).endswith("workbench install cluster to get it.")


@pytest.mark.slow
def test_the_command_in_the_message_reaches_this_copy_whatever_the_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = missing_extra("cluster", "not_a_module").partition(": run ")[2].removesuffix(" to get it")
    done = subprocess.run(f"{command} --help", shell=True, capture_output=True, text=True)
    assert "Install an extra" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("extra", EXTRAS)
def test_the_plan_lists_what_uv_reads_in_the_lock(extra, nothing_installed):
    from packaging.requirements import Requirement

    def exported(*flags):
        command = [
            find_uv_bin(),
            "export",
            "--frozen",
            "--offline",
            "--no-hashes",
            "--no-emit-project",
            *flags,
        ]
        lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
        listed = [Requirement(line) for line in lines if line[:1].isalpha()]
        return {
            f"{each.name}{each.specifier}" for each in listed if not each.marker or each.marker.evaluate()
        }

    planned = {
        each.requirement for name, each in plan_install(extra).missing.items() if name != "en-core-web-sm"
    }
    with_extra = {
        each for each in exported("--extra", extra) if not each.startswith(("nvidia", "cuda", "triton"))
    }
    assert with_extra - exported() <= planned <= with_extra


@pytest.mark.parametrize(
    ("system", "gpu", "backend"),
    [("Linux", False, "cpu"), ("Linux", True, "auto"), ("Windows", False, ""), ("Windows", True, "auto")],
)
def test_pytorch_comes_in_its_cpu_build_unless_there_is_a_gpu(
    system, gpu, backend, nothing_installed, monkeypatch
):
    monkeypatch.setattr(installing.platform, "system", lambda: system)
    monkeypatch.setattr(installing.shutil, "which", lambda _: gpu)
    plan = plan_install("transformers")
    assert plan.torch_backend == backend
    assert ("graphics card" in plan.describe(), "pytorch.org" in plan.describe()) == (gpu, bool(backend))
    assert plan_install("embeddings").torch_backend == ""


def test_the_syntax_extra_brings_its_model(nothing_installed):
    plan = plan_install("syntax")
    assert "github.com" in plan.describe()
    assert "spacy==" in plan.command and "en_core_web_sm-3.8.0-py3-none-any.whl" in plan.command


@pytest.mark.parametrize(
    ("virtual", "of_the_system", "words"),
    [
        (True, False, "-m uv pip install --python"),
        (False, False, "-m pip install --user "),
        (False, True, "-m pip install --user --break-system-packages "),
    ],
)
def test_where_it_cannot_install_it_gives_the_command_for_that_place(
    virtual, of_the_system, words, nothing_installed, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path) if virtual else sys.prefix)
    folders = {"stdlib": tmp_path, "purelib": tmp_path / "not" / "writable"}
    monkeypatch.setattr(installing.sysconfig, "get_path", lambda name: str(folders[name]))
    if of_the_system:
        (tmp_path / "EXTERNALLY-MANAGED").touch()
    assert dispatch(["install", "cluster"]) == 2
    command = capsys.readouterr().err.splitlines()[-1]
    assert words in command and "distributed==" in command and "workbench[" not in command


def test_an_unknown_extra_is_refused(capsys):
    assert dispatch(["install", "embedings"]) == 2
    assert "The extras are embeddings, " in capsys.readouterr().err


@pytest.mark.slow
def test_it_installs_the_locked_versions_once(index, capsys):  # noqa: F811
    assert plan_install("embeddings").describe() == "Download: about 4.0 MB, from pypi.org."
    assert index.server.asked == []
    for added in (["apple", "pear"], []):
        assert dispatch(["install", "embeddings", "--json"]) == 0
        assert json.loads(capsys.readouterr().out) == {"extra": "embeddings", "added": added}
    assert index.installed() == ["apple-1.0", "pear-1.0"]
    assert missing_extra("embeddings", "apple") is None


@pytest.mark.slow
def test_cancel_leaves_nothing_and_a_second_try_works(index):  # noqa: F811
    index.server.stalling.add("/apple-1.0-py3-none-any.whl")
    said = []

    def report(message, fraction):
        said.append(message)
        if message == "Downloading apple" and round(fraction, 1) == 0.5:
            progress.cancel()

    with pytest.raises(Cancelled):
        install(plan_install("embeddings"), progress := Progress(report))
    assert (index.installed(), LAST_STEP in said) == ([], False)
    index.server.stalling.clear()
    install(plan_install("embeddings"), Progress())
    assert index.installed() == ["apple-1.0", "pear-1.0"]


@pytest.mark.slow
def test_a_failed_download_says_so_and_leaves_nothing(index):  # noqa: F811
    del index.server.files["/pear-1.0-py3-none-any.whl"]
    with pytest.raises(WorkbenchError, match=r"(?s)Check that this computer is online.*pear"):
        install(plan_install("embeddings"), Progress())
    assert index.installed() == []


@pytest.mark.slow
def test_a_library_in_use_is_not_replaced_but_the_command_given_does_the_job(index):  # noqa: F811
    index.publish("pear", "0.5", locked=False)
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", index.python, "pear==0.5"], check=True)
    plan = plan_install("embeddings")
    with pytest.raises(WorkbenchError, match="libraries that are already installed"):
        install(plan, Progress())
    assert index.installed() == ["pear-0.5"]
    # The new venv has no uv of its own.
    with_our_uv = installing.command_line([sys.executable]) + plan.command[plan.command.index(" -m uv") :]
    subprocess.run(with_our_uv, shell=True, check=True)
    assert index.installed() == ["apple-1.0", "pear-2.0"]
