"""Labelling, ablation and vectors on two real Dask worker processes, on the loopback interface."""

import csv
import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import workbench
from tests.clusters import has_job, local_cluster, soon, tasks_done
from tests.corpus_kinds import KINDS, text, topic
from workbench.cli.dispatch import dispatch
from workbench.engine.applying import on_cluster
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.ablation import ablate
from workbench.engine.features.embeddings import cluster_vectors, download, vector_cache
from workbench.engine.features.embeddings.encoder import Encoder, EncodingOptions, Passage, encoder_for
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.workflows import many_files, predict
from workbench.engine.workflows.label_file import FileOptions
from workbench.engine.writing.inputs import forget_inputs

pytestmark = pytest.mark.slow
CORPUS = workbench.Corpus.from_texts([text(n, 3) for n in range(300)], [topic(n, 3) for n in range(300)])
SOME_KINDS = ("three-classes", "several-labels", "one-word", "several-words", "tokens", "numbers")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with local_cluster(2, tmp_path_factory.mktemp("workers")) as running:
        yield running


@pytest.fixture(autouse=True)
def small_batches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(predict, "BATCH", 25)
    monkeypatch.setattr(on_cluster, "TEXTS_A_TASK", 10)


@pytest.fixture
def same(lab, capsys):
    """Runs a command here and on the cluster, which must print the same and write the same to out.csv."""

    def run(*arguments):
        forget_inputs()
        assert dispatch([*arguments, "--json", "--out", "out.csv"]) == 0, capsys.readouterr().err
        return capsys.readouterr(), Path("out.csv").read_bytes()

    def compare(*arguments):
        before, here = tasks_done(lab), run(*arguments)
        assert tasks_done(lab) == before
        assert run(*arguments, "--scheduler", lab.scheduler_address) == here
        assert tasks_done(lab) > before and not has_job(lab)
        return json.loads(here[0].out)

    return compare


def write_csv(path, header, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_parts(count, size):
    Path("in").mkdir()
    for part in range(count):
        rows = [(n, text(n % 500, 3)) for n in range(part * size, (part + 1) * size)]
        write_csv(f"in/part-{part:02}.csv", ["id", "text"], rows)


def outputs(folder):
    return {each.name: each.read_bytes() for each in Path(folder).glob("*.csv")}


@pytest.mark.parametrize(
    "kind", [each for each in KINDS if each.name in SOME_KINDS], ids=lambda each: each.name
)
def test_predict_and_ablate_give_what_one_machine_gives(kind, same, tmp_path):
    path = str(kind.write(tmp_path))
    workbench.train(workbench.read(path)).save("m.wbmodel")
    assert same("predict", "m.wbmodel", path, "--explain", "--min-confidence", "0.8")["predictions"]
    templates = workbench.load_model("m.wbmodel").recipe.template_names[:3]
    grid = same("ablate", path, "--worth", "--cv", "2", "--templates", ",".join(templates))
    assert list(grid["worth"]) == templates
    if kind.read_as in ("senses", "tokens"):
        write_csv(
            "raw.csv", ["id", "text"], [(n, f"{text(n)} plant" * (n % 5) + "it" * (n % 2)) for n in range(40)]
        )
        same("predict", "m.wbmodel", "raw.csv", "--explain")


def test_a_vote_across_batches_with_a_template_file_that_no_worker_has(same, own_templates):
    Path("mine.py").write_text("def features(document):\n    yield f'last {document.text[-2:]}'\n")
    write_csv("old.csv", ["text", "label", "shop"], [(text(n), topic(n), f"shop {n % 4}") for n in range(80)])
    flags = ["--template-file", "mine.py"]
    recipe = ["--templates", "words,mine", "--set", "vote=shop", *flags]
    assert len(same("ablate", "old.csv", *recipe, "--learners", "svm,naive-bayes")["rows"]) == 6
    workbench.train(workbench.read("old.csv"), "svm", ["words", "mine"], vote="shop").save("m.wbmodel")
    voted = same("predict", "m.wbmodel", "old.csv", *flags)["predictions"]
    assert [each["label"] for each in voted] == list(map(topic, range(80)))


def test_a_template_that_only_this_process_knows_is_one_message(lab):
    @workbench.register_template
    class Here(workbench.DocumentTemplate):
        name = "here"

        def features(self, document):
            yield document.text[:3]

    try:
        with pytest.raises(WorkbenchError, match=r"On the cluster: .*here.*template file"):
            workbench.ablate(CORPUS, "svm", ["words", "here"], scheduler=lab.scheduler_address)
        model = workbench.train(CORPUS, "naive-bayes", ["words", "here"])
        with pytest.raises(WorkbenchError, match=r"On the cluster: .*needs the template here"):
            workbench.apply(model, ["soup"], scheduler=lab.scheduler_address)
    finally:
        TEMPLATES.remove("here")


def test_python_gives_the_same_on_a_cluster(lab):
    model, texts = workbench.train(CORPUS), [text(n, 3) for n in range(400, 445)] + [""]
    on_lab, before = {"scheduler": lab.scheduler_address}, tasks_done(lab)
    assert workbench.apply(model, texts, **on_lab) == workbench.apply(model, texts)
    assert tasks_done(lab) == before + 5
    grid = (CORPUS, "svm", ["words", "bigrams"])
    assert workbench.ablate(*grid, worth=True, **on_lab) == workbench.ablate(*grid, worth=True)


def kill_a_busy_worker(lab):
    busy = []
    soon(lambda: busy.extend(name for name, each in lab.scheduler.workers.items() if each.processing) or busy)
    victim = next(each for each in lab.workers.values() if each.worker_address == busy[0])
    (process,) = (child for child in psutil.Process().children() if child.pid == victim.pid)
    process.kill()


@pytest.mark.parametrize("whole_files", [True, False], ids=["whole files", "batches"])
def test_a_worker_that_is_killed_half_way_changes_nothing(lab, monkeypatch, whole_files):
    monkeypatch.setattr(predict, "BATCH", 500)
    monkeypatch.setattr(on_cluster, "TEXTS_A_TASK", 1000)
    monkeypatch.setattr(many_files, "LARGEST_SENT_BYTES", 10**6 * whole_files)
    write_parts(10, 1500)
    model, options, killed = workbench.train(CORPUS), FileOptions(least=0.9), []
    here = many_files.label_files(model, ["in"], Path("here"), options, Progress())
    soon(lambda: len(lab.scheduler.workers) == 2)
    before, workers = tasks_done(lab), set(lab.scheduler.workers)

    def half_way():
        soon(lambda: len(list(Path("there").glob("*.csv"))) >= 4)
        kill_a_busy_worker(lab)
        killed.append(len(list(Path("there").glob("*.csv"))))

    (killer := threading.Thread(target=half_way)).start()
    there = many_files.label_files(
        model, ["in"], Path("there"), options, Progress(), scheduler=lab.scheduler_address
    )
    killer.join()
    assert killed[0] < 10 and not workers <= set(lab.scheduler.workers)
    assert outputs("there") == outputs("here") and there.findings.to_json() == here.findings.to_json()
    assert (tasks_done(lab) - before < 30) == whole_files


def test_a_command_that_is_killed_goes_on_without_doing_finished_files_again(lab, capsys, monkeypatch):
    write_parts(12, 4000)
    workbench.train(CORPUS).save("m.wbmodel")
    command = ["predict", "m.wbmodel", "in", "--json", "--out-dir"]
    on_lab = ["there", "--scheduler", lab.scheduler_address]
    with subprocess.Popen([sys.executable, "-m", "workbench", *command, *on_lab]) as first:
        try:
            soon(lambda: len(list(Path("there/.workbench").glob("[!.]*.npz"))) >= 3)
        finally:
            first.kill()
    soon(lambda: not has_job(lab) and not any(each.processing for each in lab.scheduler.workers.values()))
    finished, before = len(list(Path("there/.workbench").glob("[!.]*.npz"))), tasks_done(lab)
    assert dispatch([*command, *on_lab]) == 0
    resumed = json.loads(capsys.readouterr().out)
    assert sum(each["reused"] for each in resumed["files"]) == finished < 11
    assert tasks_done(lab) - before == 12 - finished
    monkeypatch.setattr(predict, "BATCH", 10_000)
    assert dispatch([*command, "here"]) == 0
    assert json.loads(capsys.readouterr().out) | {"files": []} == resumed | {"files": []}
    assert outputs("here").items() <= outputs("there").items()
    soon(
        lambda: (
            not [
                each
                for worker in lab.scheduler.workers.values()
                for each in Path(worker.local_directory).rglob("*.*")
            ]
        )
    )


def test_cancel_stops_the_workers_too(lab):
    slow = Recipe.default(CORPUS).with_settings({"tolerance": 0, "epochs": 10**6, "optimizer": "subgradient"})
    experiment, progress = Experiment(CORPUS), Progress()

    def cancel():
        soon(lambda: any(each.executing for each in lab.scheduler.workers.values()))
        progress.cancel()

    (canceller := threading.Thread(target=cancel)).start()
    with pytest.raises(Cancelled):
        list(ablate(experiment, [slow], experiment.split(slow, progress), progress, lab.scheduler_address))
    canceller.join()
    soon(lambda: not has_job(lab) and not any(each.executing for each in lab.scheduler.workers.values()))
    assert workbench.apply(workbench.train(CORPUS), ["soup"], scheduler=lab.scheduler_address)["labels"] == [
        "food"
    ]


def test_losing_every_worker_or_the_scheduler_is_one_message(tmp_path, monkeypatch):
    from workbench.engine.cluster import connection
    from workbench.engine.cluster.opening import open_cluster

    monkeypatch.setattr(connection, "WITHOUT_WORKERS_SECONDS", 1)
    with local_cluster(1, tmp_path) as lab, open_cluster(lab.scheduler_address, bool, Progress()) as cluster:
        lab.scale(0)
        soon(lambda: not lab.scheduler.workers)
        with pytest.raises(WorkbenchError, match="has no workers"):
            list(cluster.map(print, [(1, ())], Progress()))
        monkeypatch.setattr(connection, "WITHOUT_WORKERS_SECONDS", 60)
        threading.Timer(0.3, lab.close).start()
        with pytest.raises(WorkbenchError, match="the connection was lost"):
            list(cluster.map(print, [(1, ())], Progress()))


@pytest.fixture
def encoder_files(tmp_path, monkeypatch):
    """The real default encoder. The workers do not have it."""
    pytest.importorskip("onnxruntime")
    monkeypatch.setattr(vector_cache, "user_folder", lambda _: tmp_path)
    try:
        return download.fetch_files(TEMPLATES["embedding"]().model, Progress())
    except WorkbenchError as error:
        pytest.skip(str(error))


def test_vectors_are_the_same_and_only_many_go_to_the_cluster(lab, encoder_files, monkeypatch, tmp_path):
    def embed(passages):
        (cache := tmp_path / str(time.monotonic_ns())).mkdir()
        monkeypatch.setattr(vector_cache, "user_folder", lambda _: cache)
        return vector_cache.embed(encoder_for(encoder_files), passages, EncodingOptions(2), Progress())

    monkeypatch.setattr(vector_cache, "_CHARACTERS_AT_ONCE", 500)
    monkeypatch.setattr(cluster_vectors, "FEWEST_CHARACTERS", 1000)
    passages, before = list(map(Passage, CORPUS.texts[:60])), tasks_done(lab)
    here = embed(passages)
    with cluster_vectors.vectors_on(lab.scheduler_address):
        embed(passages[:5])
        assert tasks_done(lab) == before
        monkeypatch.setattr(Encoder, "vectors", None)
        there = embed(passages)
    assert tasks_done(lab) > before + 2 and np.allclose(here, there, atol=1e-6)


def test_workers_are_sent_the_encoder_that_a_model_needs(lab, encoder_files, same):
    write_csv("old.csv", ["text", "label"], [(text(n), topic(n)) for n in range(40)])
    same("ablate", "old.csv", "--templates", "words,embedding")
    model = workbench.train(workbench.read("old.csv"), "svm", ["words", "embedding"])
    texts = [text(n) for n in range(100, 130)]
    there, here = (
        workbench.apply(model, texts, scheduler=lab.scheduler_address),
        workbench.apply(model, texts),
    )
    assert there["labels"] == here["labels"] and there["confidence"] == pytest.approx(
        here["confidence"], abs=1e-5
    )
