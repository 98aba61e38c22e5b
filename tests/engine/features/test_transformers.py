"""Both ways of running an encoder against sentence-transformers itself, on all-MiniLM-L6-v2."""

import json
import shutil

import numpy as np
import pytest

import workbench
from tests.engine.features.test_embedding import files, own_disk_cache, small_model, vectors  # noqa: F401
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.embeddings import download, model_files, revisions
from workbench.engine.features.embeddings.catalogue import SMALL

pytestmark = pytest.mark.slow

library = pytest.importorskip("sentence_transformers", reason="needs the transformers extra")
TEXTS = ["How do I top up?", "My card has NOT arrived, and it is Tuesday.", "Ça coûte 5 €", "x"]


@pytest.fixture(scope="module")
def original(files):  # noqa: F811
    download._safetensors(model_files.hub_name(SMALL.name))
    return next(each.folder for each in model_files.local_forms(SMALL.name) if each.network is None)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.fixture
def torch_form(original, tmp_path):
    return shutil.copytree(original, tmp_path / "torch", ignore=shutil.ignore_patterns("onnx"))


def onnx_form(torch_form, files):  # noqa: F811
    folder = shutil.copytree(
        torch_form, torch_form.with_name("onnx"), ignore=shutil.ignore_patterns("*.safetensors")
    )
    shutil.copy(files.network, folder)
    return folder


def truth(folder, texts, **options):
    return library.SentenceTransformer(str(folder)).encode(texts, **options)


@pytest.mark.parametrize(
    ("pooling", "prompt", "pools_prompt", "normalised"),
    [
        (["mean_tokens"], "", True, True),
        (["cls_token"], "query: ", True, True),
        (["mean_tokens"], "Represent this question: ", False, False),
        (["max_tokens", "mean_sqrt_len_tokens"], "", True, False),
        (["weightedmean_tokens", "lasttoken"], "query: ", False, True),
    ],
)
def test_the_models_own_settings_are_followed(torch_form, files, pooling, prompt, pools_prompt, normalised):  # noqa: F811
    flags = {"pooling_mode_mean_tokens": False} | {f"pooling_mode_{name}": True for name in pooling}
    edit(torch_form / "1_Pooling/config.json", include_prompt=pools_prompt, **flags)
    if prompt:
        edit(
            torch_form / "config_sentence_transformers.json",
            prompts={"own": prompt},
            default_prompt_name="own",
        )
    if not normalised:
        (torch_form / "modules.json").write_text(
            json.dumps(json.loads((torch_form / "modules.json").read_bytes())[:2])
        )
    expected = truth(torch_form, TEXTS)
    for folder in (torch_form, onnx_form(torch_form, files)):
        assert vectors(TEXTS, model=str(folder)) == pytest.approx(expected, abs=2e-5)


def test_a_model_as_the_library_saves_it_today_with_its_own_length(original, files, tmp_path):  # noqa: F811
    model = library.SentenceTransformer(str(original))
    model.max_seq_length = 12
    model.save(str(tmp_path / "saved"), create_model_card=False)
    first, rest = "one two three four five six seven eight nine ten", "red green blue"
    one, other = model.encode([first, rest])
    expected = 10 * one + 3 * other
    for folder in (tmp_path / "saved", onnx_form(tmp_path / "saved", files)):
        found = vectors([f"{first} {rest}"], model=str(folder))[0]
        assert found == pytest.approx(expected / np.linalg.norm(expected), abs=2e-5)


def test_a_prompt_of_the_users_own(original):
    assert vectors(TEXTS, prompt="query:") == pytest.approx(
        truth(original, TEXTS, prompt="query: "), abs=2e-5
    )


def test_further_layers_are_run_or_refused_but_never_skipped(original, files, tmp_path):  # noqa: F811
    from sentence_transformers.base.modules.dense import Dense

    model = library.SentenceTransformer(str(original))
    model.append(Dense(384, 8))
    model.save(str(tmp_path / "dense"), create_model_card=False)
    assert vectors(TEXTS, model=str(tmp_path / "dense")) == pytest.approx(model.encode(TEXTS), abs=2e-5)
    with pytest.raises(WorkbenchError, match="safetensors form"):
        vectors(TEXTS, model=str(onnx_form(tmp_path / "dense", files)))


def test_a_model_of_static_vectors(original, tmp_path):
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer

    layer = StaticEmbedding(Tokenizer.from_file(str(original / "tokenizer.json")), embedding_dim=4)
    model = library.SentenceTransformer(modules=[layer])
    model.save(str(tmp_path / "static"), create_model_card=False)
    assert vectors(TEXTS, model=str(tmp_path / "static")) == pytest.approx(model.encode(TEXTS), abs=2e-5)
    with pytest.raises(WorkbenchError, match="no separate vector"):
        vectors(["a [[bank]]"], "target-embedding", model=str(tmp_path / "static"))


def test_a_targets_vector_from_an_encoder_and_from_a_plain_language_model(torch_form):
    import torch
    from transformers import AutoModel, AutoTokenizer

    text = "We fished from the [[bank]] all day"
    tuned = vectors([text], "target-embedding", model=str(torch_form))
    assert tuned == pytest.approx(vectors([text], "target-embedding"), abs=2e-5)
    (torch_form / "modules.json").unlink()
    pieces = AutoTokenizer.from_pretrained(torch_form)("We fished from the bank all day", return_tensors="pt")
    layers = AutoModel.from_pretrained(torch_form)(**pieces, output_hidden_states=True).hidden_states
    expected = torch.stack(layers[-4:])[:, 0, pieces.word_ids().index(4)].mean(0).detach().numpy()
    found = vectors([text], "target-embedding", model=str(torch_form))[0]
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=2e-5)
    assert vectors(TEXTS, model=str(torch_form)) == pytest.approx(truth(torch_form, TEXTS), abs=2e-5)


def test_a_models_own_code_is_never_run(torch_form, tmp_path):
    (torch_form / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Layer: ...")
    modules = json.loads((torch_form / "modules.json").read_bytes())
    (torch_form / "modules.json").write_text(
        json.dumps([*modules, {"idx": 3, "name": "3", "path": "", "type": "own.Layer"}])
    )
    with pytest.raises(WorkbenchError, match="code of its own"):
        vectors(TEXTS, model=str(torch_form))
    (torch_form / "modules.json").write_text(json.dumps(modules))
    edit(
        torch_form / "config.json",
        model_type="own",
        auto_map={"AutoConfig": "own.Layer", "AutoModel": "own.Layer"},
    )
    with pytest.raises(WorkbenchError, match="Cannot run"):
        vectors(TEXTS, model=str(torch_form))
    assert not (tmp_path / "ran").exists()


def test_a_saved_model_keeps_to_its_form_and_names_the_extra(torch_form, files, tmp_path, monkeypatch):  # noqa: F811
    small_model(torch_form).save(tmp_path / "tied.wbmodel")
    shutil.copy(files.network, torch_form)
    assert workbench.load_model(tmp_path / "tied.wbmodel").predict(["cheap", "lunch"]) == ["S", "H"]
    monkeypatch.setattr(revisions, "without_transformers", lambda: "needs the extra")
    with pytest.raises(WorkbenchError, match="needs the extra"):
        workbench.load_model(tmp_path / "tied.wbmodel").predict(["cheap"])
