"""Fine-tuning for real, on an encoder with random weights that trains in a second."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from itertools import pairwise

import numpy as np
import psutil
import pytest

import workbench
from tests import tiny_encoder as tiny
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.live_prediction import try_text
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.cost import NotAsked
from workbench.engine.learners.neural.transformer import learner as learner_module
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.costly import costly_dataset
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe
from workbench.plots.canvas.choices import Choices
from workbench.plots.registry import PLOTS

pytestmark = pytest.mark.slow
KINDS = ["texts", "ordered", "labels", "senses", "tokens"]
NEW = [
    "we met Ada in the great river [[bank]]",
    "so dull, Bob Smith! fish music [[bass]] money",
    "",
    "ça 很 😀",
]


@pytest.fixture(scope="module")
def runs(tiny_encoder, tmp_path_factory):
    """A run on each kind of task, made when it is first wanted."""
    corpora = {
        "texts": (tiny.reviews(), {}),
        "ordered": (tiny.reviews(), {"order": "bad,fair,good"}),
        "labels": (tiny.topics(), {"epochs": 6}),
        "senses": (tiny.senses(), {"epochs": 5}),
        "tokens": (tiny.names(tmp_path_factory.mktemp("names") / "names.conll"), {"epochs": 5}),
    }

    class Runs(dict):
        def __missing__(self, kind):
            corpus, more = corpora[kind]
            options = tiny.options(tiny_encoder, protocol="hold-out", **more)
            self[kind] = workbench.evaluate(corpus, "transformer", **options)
            return self[kind]

    return Runs()


def dataset_of(corpus):
    recipe = Recipe.default(corpus).with_learner("transformer")
    return costly_dataset(Experiment(corpus).cache, corpus, recipe, corpus.labelled, Progress())[1]


def transformer(folder, **more):
    return LEARNERS["transformer"]().with_values(tiny.options(folder, **more))


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_each_kind_of_task_and_every_view_works_without_training_again(runs, kind, monkeypatch):
    run = runs[kind]
    assert run.main_score["value"] > 0.9 > run.main_score["baseline"] and not run.warnings
    assert run.history[-1].objective < run.history[0].objective / 2
    monkeypatch.setattr(LEARNERS["transformer"], "fit", None)
    for name in ("boundary", "weights", "epochs", "confusion", "calibration"):
        assert PLOTS[name].compute(run, Choices(), Progress())
    with pytest.raises(NotAsked):
        PLOTS["learning-curve"].compute(run, Choices(), Progress())


def test_the_saved_models_give_the_same_answers_with_no_pytorch_no_encoder_and_no_network(runs, tmp_path):
    expected = {}
    for kind in KINDS:
        (model := runs[kind].model(Progress())).save(tmp_path / f"{kind}.wbmodel")
        expected[kind] = [model.predict(NEW), model.predict_proba(NEW).tolist(), model.top_weights(2)]
    script = """
import json, sys
sys.path[:] = json.loads(sys.argv[1])
sys.modules.update(dict.fromkeys(["torch", "transformers", "safetensors", "huggingface_hub"]))
import workbench
def watch(event, details):
    assert event not in ("socket.connect", "subprocess.Popen"), event
    assert event != "open" or sys.argv[2] not in str(details[0]), details
sys.addaudithook(watch)
kinds, texts = json.loads(sys.argv[3])
models = {kind: workbench.load_model(f"{kind}.wbmodel") for kind in kinds}
answers = lambda model: [model.predict(texts), model.predict_proba(texts).tolist(), model.top_weights(2)]
print(json.dumps({kind: answers(model) for kind, model in models.items()}))
"""
    arguments = [json.dumps(list(map(str, sys.path))), model.recipe.learner.model, json.dumps([KINDS, NEW])]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert json.loads(done.stdout or "null") == json.loads(json.dumps(expected)), done.stderr


def test_an_earlier_epoch_is_not_kept_for_a_lead_that_is_only_noise(tiny_encoder):
    # About 110 texts are held out, so these differ by one text.
    judged = iter([0.91, 0.9, 0.9])
    dataset = replace(dataset_of(tiny.reviews(1100)), judge=lambda _: next(judged))
    assert list(transformer(tiny_encoder, batch_size=100).fit(dataset, Progress()))[-1].best_epoch == 3


@pytest.mark.parametrize("make", [tiny.reviews, tiny.topics])
def test_onnx_runtime_gives_the_scores_that_pytorch_gave_in_the_best_epoch(tiny_encoder, make):
    # This judge likes the second epoch best, whatever it answers.
    judged = iter([0.5, 0.9, 0.7])
    dataset = replace(dataset_of(make(1100)), judge=lambda _: next(judged))
    snapshots = list(transformer(tiny_encoder, batch_size=100).fit(dataset, Progress()))
    second, last = next(each for each in snapshots if each.passes == 2), snapshots[-1]
    held = second.held_out
    assert last.best_epoch == 2 and last.kept_held_out is held
    assert last.parameters().scores(dataset.X[held.rows]) == pytest.approx(held.scores, abs=1e-4)
    assert np.abs(last.held_out.scores - held.scores).max() > 0.01
    # Neither the held-out texts nor their copies were learnt from.
    learnt = {dataset.X[row].text for each in snapshots for row in each.recent.rows}
    assert learnt.isdisjoint(each.text for each in dataset.X[held.rows]) and 100 <= len(held.rows) <= 130


def test_a_seed_fixes_the_model_and_bfloat16_comes_close(tiny_encoder):
    dataset = dataset_of(tiny.reviews(120))
    first, again, half = (
        transformer(tiny_encoder, precision=each, device="cpu").solve(dataset, Progress()).scores(dataset.X)
        for each in ("float32", "float32", "bfloat16")
    )
    assert first.tolist() == again.tolist() != half.tolist()
    assert np.corrcoef(first.ravel(), half.ravel())[0, 1] > 0.98


def test_the_loss_of_ordered_classes_is_that_of_asking_about_each_step(runs):
    """The first steps start from equal scores, where each class has a third: the losses are known by hand."""
    dataset, learner = (
        dataset_of(tiny.reviews(45)),
        runs["texts"].recipe.learner.with_values({"batch_size": 45}),
    )
    plain, ordered = (
        next(each.fit(dataset, Progress())) for each in (learner, learner.for_order(("bad", "fair", "good")))
    )
    assert plain.objective() == pytest.approx(np.log(3), rel=1e-4)
    ends, middle = -np.log(1 / 3) - np.log(2 / 3), -2 * np.log(2 / 3)
    assert ordered.objective() == pytest.approx((2 * ends + middle) / 3, rel=1e-4)


def test_a_words_contribution_is_what_the_score_loses_without_it(runs):
    model, text = runs["texts"].model(Progress()), "the film was great and so very"
    why = model.explain(text)
    scores = model.scores([text, text.replace("great", ""), ""])[:, model.classes.index("good")]
    words = {name: value for name, value in why["contributions"].items() if name.startswith("word:")}
    assert (why["label"], max(words, key=words.get)) == ("good", "word:great")
    assert [words["word:great"], why["bias"]] == pytest.approx([scores[0] - scores[1], scores[2]], abs=1e-4)
    assert why["bias"] + sum(why["contributions"].values()) == pytest.approx(scores[0])
    shades = try_text(model, text + " film" * 500, None, {}, Progress()).evidence.shades
    # The tiny encoder reads 62 pieces, and what follows them cannot have counted.
    assert max(shade.end for shade in shades) == len(text + " film" * 55)


def test_the_strongest_phrases_are_the_cues_with_the_scores_that_they_get_alone(runs):
    model = runs["texts"].model(Progress())
    tried = model.tasks[""].parameters.scored_phrases().texts
    for label, ((phrase, score),) in model.top_weights(1).items():
        text = phrase.removeprefix("phrase:")
        lead = model.scores([text])[0] - model.scores(tried).mean(axis=0)
        assert text in tiny.CUES[label] and lead[model.classes.index(label)] == pytest.approx(score, abs=1e-4)


def test_target_words_share_one_encoder_and_keep_their_own_senses(runs, tmp_path):
    (model := runs["senses"].model(Progress())).save(path := tmp_path / "senses.wbmodel")
    model = workbench.load_model(path)
    texts = ["the river bank", "the river bass", "a money bank", "a money bass"]
    assert model.predict(texts) == ["water", "tone", "firm", "water"]
    assert len({id(task.parameters.encoder) for task in model.tasks.values()}) == 1
    assert sum(name.endswith("graph.npy") for name in zipfile.ZipFile(path).namelist()) == 1
    evidence = try_text(model, "so the river bass was very", None, {}, Progress()).evidence
    strongest = max(evidence.shades, key=lambda shade: shade.weight)
    assert evidence.text[strongest.start : strongest.end] == "river"


def test_a_tagger_sees_capitals_and_gives_only_possible_tags_in_a_sentence_of_any_length(runs):
    model = runs["tokens"].model(Progress())
    first, second = model.apply(["we met Bass and the bass in Oslo", "so Smith met " * 60], Progress()).tokens
    assert [tag for _, tag in first] == ["O", "O", "B-PER", "O", "O", "O", "O", "B-LOC"]
    tags = [tag for _, tag in second]
    assert len(tags) == 180 and ("O", "I-PER") not in pairwise(tags)


def test_training_draws_the_classes_apart_in_the_last_layer(runs):
    def spread(view):
        plane = PLOTS["boundary"].compute(runs["texts"], Choices(view=view), Progress()).plane
        centres = np.array([plane.xy[plane.truth == label].mean(axis=0) for label in range(3)])
        return plane.rows.tolist(), (plane.xy - centres[plane.truth]).var() / plane.xy.var()

    (rows, after), (same_rows, before) = spread("hidden"), spread("before")
    assert rows == same_rows == runs["texts"].split.dev.tolist() and after < 0.3 and before > 0.6


def test_the_cost_is_told_first_and_long_texts_are_warned_of(tiny_encoder):
    corpus, jobs = tiny.reviews(30), []
    experiment, options = Experiment(corpus), tiny.options(tiny_encoder, length=8, epochs=1, protocol="none")
    recipe = Recipe.default(corpus).with_learner("transformer").with_settings(options)
    run = run_recipe(experiment, recipe, Progress(), consent=jobs.append)
    cost = jobs[0].cost(Progress())
    assert not jobs[0].download() and cost.seconds > 0 and 1e8 < cost.memory < 1e11
    assert "for 1 epoch." in cost.in_words() and "only their start is read" in cost.in_words()
    assert [
        note for note in run.warnings if "longer than 8 word pieces" in note or "last epoch is kept" in note
    ][1:]


def rewritten(path, change):
    """The model's file, with its graph changed."""
    import onnx

    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = "tasks/0/parameters/graph.npy"
    change(graph := onnx.load_model_from_string(np.load(io.BytesIO(members[name])).tobytes()), onnx)
    np.save(content := io.BytesIO(), np.frombuffer(graph.SerializeToString(), np.uint8))
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in (members | {name: content.getvalue()}).items():
            archive.writestr(member, data)
    return path


def _outside(onnx):
    tensor = onnx.TensorProto(name="outside", dims=[4], data_type=2, data_location=1)
    tensor.external_data.add(key="location", value="beside.bin")
    return tensor


@pytest.mark.parametrize(
    "change",
    [
        lambda model, onnx: model.graph.initializer.append(_outside(onnx)),
        lambda model, onnx: model.graph.node.append(
            onnx.helper.make_node("Constant", [], ["x"], value=_outside(onnx))
        ),
        lambda model, onnx: model.graph.node.append(onnx.helper.make_node("Loop", [], ["x"])),
        lambda model, onnx: model.graph.node.append(onnx.helper.make_node("Own", [], ["x"], domain="own")),
    ],
)
def test_a_graph_that_names_a_file_loops_or_calls_code_is_refused(runs, tmp_path, change):
    runs["texts"].model(Progress()).save(path := tmp_path / "model.wbmodel")
    assert workbench.load_model(rewritten(path, lambda *_: None)).predict(["great"]) == ["good"]
    with pytest.raises(WorkbenchError, match="damaged"):
        workbench.load_model(rewritten(path, change))


def test_a_graph_that_cannot_run_gets_a_message(runs, tmp_path):
    runs["texts"].model(Progress()).save(path := tmp_path / "model.wbmodel")
    with pytest.raises(WorkbenchError, match="Cannot run this model's encoder"):
        workbench.load_model(rewritten(path, lambda model, _: model.graph.node.pop())).predict(["great"])


def test_without_pytorch_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(learner_module, "missing_extra", lambda extra, *_: f"needs {extra}")
    with pytest.raises(WorkbenchError, match="Fine-tuned transformer needs transformers"):
        workbench.train(tiny.reviews(30), "transformer")


def test_an_encoders_pickles_and_code_are_never_used(tiny_encoder, tmp_path):
    pickled, coded = (shutil.copytree(tiny_encoder, tmp_path / name) for name in ("pickled", "coded"))
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    with pytest.raises(WorkbenchError, match=r"never opens weights in a \.bin file"):
        workbench.train(tiny.reviews(30), "transformer", model=str(pickled))
    (coded / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (coded / "config.json").write_text(json.dumps(own))
    with pytest.raises(WorkbenchError, match=r"Cannot fine-tune .*Choose another encoder"):
        workbench.train(tiny.reviews(30), "transformer", model=str(coded))
    assert not (tmp_path / "ran").exists()


def trainers():
    """Not the process of a template file, which another test may have left waiting."""
    children = psutil.Process().children()
    return [each for each in children if "transformer.process import serve" in " ".join(each.cmdline())]


def test_cancel_ends_pytorchs_process_even_while_it_loads(tiny_encoder):
    progress = Progress(lambda message, _: message.startswith("Loading PyTorch") and progress.cancel())
    with pytest.raises(Cancelled):
        transformer(tiny_encoder).solve(dataset_of(tiny.reviews(30)), progress)
    assert not trainers()


def test_a_process_that_dies_gets_a_message(tiny_encoder):
    progress = Progress(
        lambda message, _: message.startswith("Loading") and [each.kill() for each in trainers()]
    )
    with pytest.raises(WorkbenchError, match="PyTorch stopped without a message"):
        transformer(tiny_encoder).solve(dataset_of(tiny.reviews(30)), progress)
