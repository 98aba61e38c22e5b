"""Every command, plot and export on every kind of corpus. Each works, or refuses as `KINDS` says it must."""

import json
import runpy

import pytest

import workbench
from tests.chat_server import by_length
from tests.corpus_kinds import KINDS
from workbench.cli import COMMANDS
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.all_learners import train_all
from workbench.engine.learners import learners_for
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.tuning import tune
from workbench.engine.writing.exports import EXPORTS
from workbench.plots.registry import PLOTS

pytestmark = pytest.mark.slow

# CORPUS stands for the file, TRAINING for the file and its kind's flags, and MODEL for a model of it.
COMMAND_LINES = {
    "inspect": "inspect CORPUS --documents",
    "features": "features TEXT",
    "train": "train TRAINING --history",
    "predict": "predict MODEL CORPUS --explain",
    "weights": "weights MODEL",
    "plot": "plot TRAINING --out out.png",
    "ablate": "ablate TRAINING",
    "tune": "tune TRAINING --budget 0.1",
    "report": "report TRAINING --cv 3 --out out.html",
    "simulate": "simulate TRAINING --labels 10",
    "export": "export MODEL --out out.py",
}
# `ask` meets every kind below, and `mark`, with its export, in the tests of marking.
TESTED_APART = {"install", "ask", "mark"}
WITHOUT_JSON = {"plot", "report", "export"}
EXPORT_LINES = {
    "model": "train TRAINING --refit",
    "project": "report TRAINING",
    "weights": "weights MODEL",
    "predictions": "predict MODEL CORPUS --explain",
    "conll": "predict MODEL CORPUS",
    "matrix": "report TRAINING",
    "plot": "plot TRAINING --kind weights",
    "report": "report TRAINING",
    "script": "report TRAINING",
    "summary": "predict MODEL CORPUS",
    "standalone": "export MODEL",
}
# The window exports the corpus and the codebook, and "table" is the writer that other exports share.
WITHOUT_A_COMMAND = {"table", "corpus", "sample", "lesson", "codebook", "marks"}
PLOT_FLAGS = {
    "epochs": "--learner perceptron",
    "optimisers": "--learner maxent",
    "playground-units": "--learner mlp --set epochs=5",
    "playground-network": "--learner mlp --set epochs=5",
    "playground-hidden": "--learner mlp --set epochs=5",
}


@pytest.fixture(params=KINDS, ids=lambda kind: kind.name)
def kind(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tune, "affordable_encoders", lambda *_: ([], []))
    request.param.write(tmp_path)
    return request.param


@pytest.fixture
def run(kind, capsys, qapp):
    """Runs a line, and gives what it printed; None if it was rightly refused."""
    training = [kind.file, *kind.flags]
    meanings = {"CORPUS": [kind.file], "TRAINING": training, "MODEL": ["m.wbmodel"]}

    def run(name, line):
        words = line.split()
        if "MODEL" in words and run("train", "train TRAINING --out m.wbmodel") is None:
            return None
        if "TEXT" in words:
            meanings["TEXT"] = [workbench.read(kind.file).texts[0]]
        status = dispatch([each for word in words for each in meanings.get(word, [word])])
        out, err = capsys.readouterr()
        if refusal := kind.refusals.get(name):
            assert (status, refusal in err) == (2, True), err
            return None
        assert status == 0, err
        return out

    return run


def test_the_corpus_is_of_its_kind(kind):
    assert workbench.read(kind.file).kind == kind.read_as


@pytest.mark.parametrize("command", [name for name in COMMANDS if name not in TESTED_APART])
def test_a_command(run, command):
    if run(command, COMMAND_LINES[command]) is not None and command not in WITHOUT_JSON:
        assert json.loads(run(command, f"{COMMAND_LINES[command]} --json"), parse_constant=pytest.fail)


def test_a_language_model_is_asked_or_rightly_refused(kind, chat, capsys, tmp_path):
    corpus, chat.answer = workbench.read(kind.file), by_length
    names = "".join(f'"{name}"\n' for name in corpus.full_codebook.names)
    (tmp_path / "book.csv").write_text(f"name\n{names}", encoding="utf-8")
    for line in (
        f"ask {kind.file} --codebook book.csv --server {chat.address} --model m --out out.csv --examples 1",
        f"train {kind.file} --learner prompt --set server={chat.address} --set model=m --out m.wbmodel",
        f"predict m.wbmodel {kind.file} --server {chat.address}",
    ):
        flags = kind.flags if line.startswith("train") else ()
        status = dispatch([*line.split(), *flags, "--yes", "--json"])
        out, err = capsys.readouterr()
        assert status == (0 if corpus.has_standalone_texts else 2), err
        assert status or json.loads(out, parse_constant=pytest.fail)
    assert bool(chat.bodies) == corpus.has_standalone_texts


@pytest.mark.parametrize("plot", PLOTS.names())
def test_a_plot(run, plot, tmp_path):
    if run(plot, f"plot TRAINING --kind {plot} {PLOT_FLAGS.get(plot, '')} --out out.svg") is not None:
        drawing = (tmp_path / "out.svg").read_text(encoding="utf-8")
        assert "<text" in drawing and ">nan" not in drawing


@pytest.mark.parametrize("export", [name for name in EXPORTS.names() if name not in WITHOUT_A_COMMAND])
def test_an_export(run, export, tmp_path):
    out = tmp_path / f"out{next(iter(EXPORTS[export].formats))}"
    if (
        run(export, f"{EXPORT_LINES[export]} --{'summary' if export == 'summary' else 'out'} {out.name}")
        is None
    ):
        return
    assert out.stat().st_size
    if export == "script":
        runpy.run_path(str(out), run_name="__main__")
    if export == "project":
        again, first = (json.loads(run("train", f"train {each} --json")) for each in (out.name, "TRAINING"))
        assert again["accuracy"] == first["accuracy"]


def test_every_learner_is_trained_and_scored(kind):
    corpus = workbench.read(kind.file)
    entries = list(train_all(Experiment(corpus), Recipe.default(corpus), Progress()))
    assert [entry.recipe.learner.name for entry in entries] == [each.name for each in learners_for(corpus)]
    for entry in entries:
        if entry.run:
            assert entry.run.paired_with(entries[0].run) and entry.size
        elif entry.recipe.learner.costly:
            assert "Not started" in entry.problem
        else:
            assert not corpus.has_text and "negative values" in entry.problem
