"""These use the real all-MiniLM-L6-v2, and skip where it cannot be had."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.embeddings import download, vector_cache
from workbench.engine.features.embeddings.encoder import MOST_WINDOWS, Encoder
from workbench.engine.features.embeddings.onnx_network import OnnxNetwork
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.text.wording import Wording
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.tuning import encoders
from workbench.engine.tuning.moves import moves_for

pytestmark = pytest.mark.slow

for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
    pytest.importorskip(module)


@pytest.fixture(scope="module")
def files():
    try:
        return download.fetch_files(TEMPLATES["embedding"]().model, Progress())
    except WorkbenchError as error:
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def own_disk_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_cache, "user_folder", lambda _: tmp_path)


@pytest.fixture
def computed(monkeypatch):
    passages, real = [], Encoder.vectors

    def recorded(self, given, manner):
        for completed in real(self, given, manner):
            passages.extend(given[index] for index in completed)
            yield completed

    monkeypatch.setattr(Encoder, "vectors", recorded)
    return passages


@pytest.fixture
def folder(files, tmp_path):
    """A copy of the encoder."""
    (tmp_path / "encoder").mkdir()
    for path in (files.network, files.tokeniser):
        shutil.copy(path, tmp_path / "encoder")
    return tmp_path / "encoder"


def swap_two_words(folder):
    tokeniser = json.loads((folder / "tokenizer.json").read_bytes())
    words = tokeniser["model"]["vocab"]
    words["cheap"], words["lunch"] = words["lunch"], words["cheap"]
    (folder / "tokenizer.json").write_text(json.dumps(tokeniser))


def small_model(name):
    corpus = Corpus.from_texts(["cheap pills", "cheap loans", "lunch at noon", "lunch with me"], list("SSHH"))
    return workbench.train(corpus, "svm", [TEMPLATES["embedding"](model=str(name))])


def vectors(texts, template="embedding", progress=None, **options):
    cache = FeatureCache(Corpus.from_texts(texts))
    block = cache.blocks(TEMPLATES[template](**options), Wording(), progress or Progress())[0]
    return block.values.reshape(len(texts), -1)


def test_similarities_match_those_published_for_the_model(files):
    # From the Sentence Transformers quickstart.
    found = vectors(["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."])
    assert (found @ found.T)[np.triu_indices(3, 1)] == pytest.approx([0.6660, 0.1046, 0.1411], abs=2e-4)


def test_a_targets_vector_follows_its_sense_not_its_sentence(files):
    texts = [
        "The [[bank]] of the river was muddy",
        "We fished from the grassy [[bank]]",
        "The [[bank]] lent me money",
    ]
    river, grass, money, muddy = vectors([*texts, "The bank of the river was [[muddy]]"], "target-embedding")
    assert river @ grass > river @ money > river @ muddy


def test_an_embedding_is_one_group_and_survives_saving(files, fit, apply):
    texts = ["cheap pills", "see you at lunch", "", "odd \ud800 " + "very long " * 2000]
    space, X = fit(texts, "words embedding")
    assert space.groups == {"embedding": range(384)}
    assert X[2].nnz == 0
    assert (
        apply(FeatureSpace.from_saved(space.settings, space.to_saved()), texts[:1]) == X[0].toarray()
    ).all()


def test_the_disk_cache_keeps_what_was_done_before_a_cancel(files, computed):
    texts = ["text " * number for number in range(1, 25)]
    progress = Progress(lambda message, _: message.startswith("Embedding 17") and progress.cancel())
    with pytest.raises(Cancelled):
        vectors(texts, progress=progress)
    assert 16 <= len(computed) < 24
    first = vectors(texts)
    assert np.array_equal(vectors(texts), first)
    assert len(computed) == len(set(computed))


def test_a_damaged_disk_cache_is_only_slower(files, tmp_path):
    (tmp_path / "embeddings-1.sqlite").write_bytes(b"not a database" * 100)
    assert np.linalg.norm(vectors(["hello"])) == pytest.approx(1)


def test_a_model_in_a_folder(files, tmp_path):
    assert np.array_equal(vectors(["hi"], model=str(files.tokeniser.parent)), vectors(["hi"]))
    with pytest.raises(WorkbenchError, match="no embedding model"):
        vectors(["hi"], model=str(tmp_path))
    (tmp_path / "tokenizer.json").write_bytes(files.tokeniser.read_bytes())
    (tmp_path / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(WorkbenchError, match="Cannot run the embedding model"):
        vectors(["hi"], model=str(tmp_path))


def test_only_training_downloads_and_being_offline_is_said_plainly(monkeypatch):
    asked = []

    def offline(repository, *_, **__):
        asked.append(repository)
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    template, corpus = TEMPLATES["embedding"](model="somebody/absent"), Corpus.from_texts(["hi"])
    assert template.unavailable(corpus) is None
    assert "downloads it" in template.cannot_predict(corpus, [])
    assert not asked
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    with pytest.raises(WorkbenchError, match=r"Cannot download .* \(ConnectionError\)"):
        vectors(["hi"], model="somebody/absent")


def test_a_vector_depends_on_neither_its_batch_nor_the_threads(files, folder, tmp_path, monkeypatch):
    texts = [
        f"the {noun} is {how}" for noun in ("card", "loan", "fee") for how in ("late", "lost", "very high")
    ]
    together = vectors(texts)
    monkeypatch.setattr(vector_cache, "user_folder", lambda _: tmp_path / "absent")
    monkeypatch.setattr(OnnxNetwork, "batch", 1)
    monkeypatch.setenv("WORKBENCH_THREADS", "1")
    assert np.array_equal(vectors(texts, model=str(folder)), together)


def test_a_long_text_is_the_mean_of_its_windows_by_length(files):
    # Each of these words is one piece, and a window holds 254 beside the two special ones.
    first, rest = "money " * 254, "river " * 100
    whole, one, other = vectors([first + rest, first, rest])
    expected = 254 * one + 100 * other
    assert whole == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)
    assert vectors([first + rest], version=1)[0] == pytest.approx(one, abs=1e-6)


def test_a_huge_text_is_read_from_end_to_end_in_bounded_time(files, monkeypatch):
    read = []

    def pooled(self, ids, prompted):
        read.extend(ids.tolist())
        return np.ones((len(ids), 384), np.float32)

    monkeypatch.setattr(OnnxNetwork, "pooled", pooled)
    vectors(["money " * 1_000_000 + "river " * 300])
    # One more for the text that gives the width.
    assert len(read) == MOST_WINDOWS + 1
    money, river = 2769, 2314
    assert {money, river} <= {piece for ids in read for piece in ids}


@pytest.mark.parametrize("linked", [False, True])
def test_weights_in_a_file_of_their_own(folder, tmp_path, linked):
    onnx = pytest.importorskip("onnx")
    network = onnx.load(folder / "model.onnx")
    onnx.save(network, folder / "model.onnx", save_as_external_data=True, location="weights.data")
    assert (folder / "model.onnx").stat().st_size < 2_000_000
    if linked:
        # As in the hub's cache.
        for name in ("model.onnx", "weights.data"):
            (tmp_path / f"blob-{name}").mkdir()
            (folder / name).symlink_to((folder / name).rename(tmp_path / f"blob-{name}" / "blob"))
    assert vectors(["hi there"], model=str(folder)) == pytest.approx(vectors(["hi there"]), abs=1e-6)
    model = small_model(folder)
    with (folder / "weights.data").open("r+b") as file:
        file.seek(10_000_000)
        file.write(b"\1" * 8)
    with pytest.raises(WorkbenchError, match="another encoder"):
        model.predict(["cheap"])


def test_a_saved_model_refuses_another_encoder_by_name(folder, tmp_path):
    small_model(folder).save(tmp_path / "tied.wbmodel")
    original, before = (folder / "tokenizer.json").read_bytes(), vectors(["cheap"], model=str(folder))
    swap_two_words(folder)
    with pytest.raises(WorkbenchError, match="trained with another encoder") as refusal:
        workbench.load_model(tmp_path / "tied.wbmodel").predict(["cheap"])
    assert str(folder) in str(refusal.value)
    assert not np.allclose(vectors(["cheap"], model=str(folder)), before, atol=0.01)
    (folder / "tokenizer.json").write_bytes(original)
    assert workbench.load_model(tmp_path / "tied.wbmodel").predict(["cheap", "lunch"]) == ["S", "H"]


def test_nothing_remembered_outlives_an_encoders_files(folder):
    corpus = Corpus.from_texts(["cheap pills", "cheap loans", "lunch at noon", "lunch with me"], list("SSHH"))
    experiment = Experiment(corpus)
    recipe = Recipe.default(corpus).with_templates([TEMPLATES["embedding"](model=str(folder))])
    experiment.model(recipe, corpus.labelled, Progress())
    swap_two_words(folder)
    assert experiment.model(recipe, corpus.labelled, Progress()).predict(["cheap", "lunch"]) == ["S", "H"]


def test_a_model_keeps_to_its_revision_when_the_hub_has_moved_on(folder, tmp_path, monkeypatch):
    old, new, repository = "a" * 40, "b" * 40, tmp_path / "hub" / "models--somebody--encoder"
    shutil.copytree(folder, repository / "snapshots" / old)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(old)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    model = small_model("somebody/encoder")
    swap_two_words(folder)
    shutil.copytree(folder, repository / "snapshots" / new)
    (repository / "refs" / "main").write_text(new)
    assert model.predict(["cheap", "lunch"]) == ["S", "H"]
    shutil.rmtree(repository / "snapshots" / old)
    with pytest.raises(WorkbenchError, match=f"another encoder .* somebody/encoder@{old}"):
        model.predict(["cheap"])


def test_a_recipe_from_before_the_windows_keeps_its_reading():
    saved = {"templates": ["embedding"], "template_versions": {"embedding": 1}}
    earlier = Recipe.from_json(saved)
    assert (earlier.templates[0].version, earlier.templates[0].weight) == (1, 0.7)
    assert Recipe.from_json(earlier.to_json()) == earlier
    assert earlier.to_json()["template_versions"] == {"embedding": 1}


def test_the_estimate_follows_the_corpus_and_the_cache(files):
    template, small = TEMPLATES["embedding"](), TEMPLATES["embedding"]().listed[0]
    texts = [f"text number {number}" for number in range(100, 140)]
    corpus = Corpus.from_texts(texts)
    whole = template.seconds(corpus, small)
    assert whole == pytest.approx(2 * template.seconds(Corpus.from_texts(texts[:20]), small))
    vectors(texts[:10])
    assert template.seconds(corpus, small) == pytest.approx(0.75 * whole)


def test_a_search_takes_the_encoders_that_fit_its_time_and_names_the_rest(files, monkeypatch):
    monkeypatch.setattr(encoders, "local_files", lambda name: name == TEMPLATES["embedding"]().model)
    corpus = Corpus.from_texts(["cheap pills", "see you at lunch"], list("SH"))
    ready, notes = encoders.affordable_encoders(corpus, Recipe.default(corpus), 0, Progress())
    assert not ready and "all-MiniLM-L6-v2 was not tried" in notes[0]
    ready, notes = encoders.affordable_encoders(corpus, Recipe.default(corpus), 600, Progress())
    assert (ready, notes) == ([TEMPLATES["embedding"]()], [])
    with_vectors = Recipe.default(corpus).with_templates(["words", "embedding"])
    tried = [move(with_vectors).template("embedding") for move in moves_for(corpus, ready)]
    assert {each.weight for each in tried if each} == {None, 1, 4}


def test_a_model_of_format_1_scores_as_it_did(files):
    kept = Path(__file__).parents[1] / "storage/data/model-1"
    long = "He [[served]] four years. " + "The court sat again. " * 60 + "Lunch was tea and cake. " * 60
    scores = workbench.load_model(kept / "encoders.wbmodel").scores(["They [[serve]] soup at noon", long])
    np.testing.assert_allclose(scores, json.loads((kept / "encoders.json").read_bytes())["scores"], atol=1e-5)
