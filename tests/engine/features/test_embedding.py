"""These use the real all-MiniLM-L6-v2, and skip where it cannot be had."""

import numpy as np
import pytest

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.embeddings import model_files, vector_cache
from workbench.engine.features.embeddings.encoder import Encoder
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.text.wording import Wording

for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
    pytest.importorskip(module)


@pytest.fixture(scope="module")
def files():
    try:
        return model_files.fetch_files(TEMPLATES["embedding"]().model, Progress())
    except WorkbenchError as error:
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def own_disk_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_cache, "user_folder", lambda _: tmp_path)


@pytest.fixture
def computed(monkeypatch):
    passages, real = [], Encoder.vector
    monkeypatch.setattr(
        Encoder, "vector", lambda self, passage: passages.append(passage) or real(self, passage)
    )
    return passages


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
    texts = [f"text {number}" for number in range(24)]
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

    def offline(repository, _):
        asked.append(repository)
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    template, corpus = TEMPLATES["embedding"](model="somebody/absent"), Corpus.from_texts(["hi"])
    assert template.unavailable(corpus) is None
    assert "downloads it" in template.cannot_predict(corpus, [])
    assert not asked
    with pytest.raises(WorkbenchError, match=r"Cannot download .* \(ConnectionError\)"):
        vectors(["hi"], model="somebody/absent")
