import os
import subprocess
import sys

import pytest

from workbench.cli.dispatch import dispatch

TOPICS = ["plot", "sample:topics", "--templates", "words"]


@pytest.mark.slow
def test_a_plot_needs_no_display(tmp_path):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in unset}
    flags = ["--kind", "boundary", "--class", "sports", "--class", "other", "--out", str(tmp_path / "b.pdf")]
    done = subprocess.run([sys.executable, "-m", "workbench", *TOPICS, *flags], env=bare, capture_output=True)
    assert done.returncode == 0
    assert [line.partition(b":")[0] for line in done.stderr.splitlines()] == [b"Assumed"]
    assert b"These are the 2 chosen of 3 classes" in done.stdout
    assert (tmp_path / "b.pdf").read_bytes().startswith(b"%PDF")


def test_flags_reach_the_plot(qapp, tmp_path):
    flags = ["--kind", "weights", "--top", "2", "--side", "against", "--out", str(tmp_path / "w.csv")]
    assert dispatch([*TOPICS, *flags]) == 0
    lines = (tmp_path / "w.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    assert len(lines) == 6
    assert all(float(line.split(",")[-2]) < 0 for line in lines)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--kind", "pie"], "learning-curve, boundary, weights"),
        (["--out", "plot.gif"], ".png, .svg, .pdf"),
        (["--size", "10x10"], "from 320x240"),
        (["--top", "3"], "--top has no effect on learning-curve"),
        (["--metric", "auc"], "auto, accuracy, macro-f1"),
        (["--word", "bank"], "no target word"),
        (["--kind", "boundary", "--class", "golf"], "Choose from: other, politics, sports"),
    ],
)
def test_a_mistake_is_one_message(tmp_path, monkeypatch, capsys, flags, said):
    monkeypatch.chdir(tmp_path)
    assert dispatch([*TOPICS, "--out", "plot.png", *flags]) == 2
    assert said in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
