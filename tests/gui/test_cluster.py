"""The window's one cluster setting, with a real Dask worker on the loopback interface."""

import socket

import pytest
from PySide6.QtWidgets import QLineEdit

from tests.clusters import local_cluster, tasks_done
from workbench.engine.features.embeddings.cluster_vectors import cluster_for_vectors, use_cluster_for_vectors

pytestmark = pytest.mark.slow


@pytest.fixture
def name_cluster(user, qtbot):
    def name(address):
        user.trigger("cluster")
        (box := user.dialog().findChild(QLineEdit, "scheduler")).clear()
        qtbot.keyClicks(box, address)
        user.click(user.dialog().accept_button)

    yield name
    use_cluster_for_vectors("")


@pytest.fixture
def april(tmp_path):
    said = ["lovely superb fine", "awful dull grim"]
    rows = "".join(f"N{n},Visit {n} was {said[n % 2]}\n" for n in range(60))
    (path := tmp_path / "april.csv").write_text(f"id,text\n{rows}")
    return path


def fill_grid(window, user):
    window.show_tab("compare")
    ablation = window.tab("compare").ablation
    ablation.start()
    user.settle()
    return [cell.written for cell in ablation._cells]


def test_ablation_apply_and_vectors_follow_the_setting(window, user, reviews, april, name_cluster, tmp_path):
    user.open(reviews)
    here = fill_grid(window, user)
    with local_cluster(1, tmp_path) as lab:
        name_cluster(f" {lab.scheduler_address} ")
        assert cluster_for_vectors() == lab.scheduler_address
        user.toggle("bigrams")
        user.toggle("bigrams")
        user.settle()
        assert tasks_done(lab) == 0
        assert fill_grid(window, user) == here and tasks_done(lab) == len(here) > 3
        window.show_tab("results")
        user.drop(april)
        user.settle()
        labels = window.tab("results").applying.outcome.results.labels
        assert tasks_done(lab) == len(here) + 1 and labels == labels[:2] * 30 and labels[0] != labels[1]
    name_cluster("")
    assert cluster_for_vectors() == ""


def test_a_cluster_that_is_down_says_how_to_do_without_it(window, user, reviews, name_cluster, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("workbench.engine.cluster.connection"), "PATIENCE_SECONDS", 0.3)
    user.open(reviews)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        name_cluster(f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        assert fill_grid(window, user) == []
    assert "clear the address under “Experiment > Cluster”" in window.tab("compare").ablation.caption.text()
