import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.learner_names import ON_TEXTS
from workbench.engine.features.embeddings.model_files import local_files
from workbench.engine.features.templates import TEMPLATES

PROJECT = f"{Path(__file__).parents[1]}/storage/data/project-1/kept.wbproject:1"
RELOAD = """
import pathlib, sys
import numpy, workbench

corpus = workbench.read(sys.argv[2])
for path in pathlib.Path(sys.argv[1]).glob("*.wbmodel"):
    model = workbench.load_model(path)
    numpy.save(path.with_suffix(".npy"), [model.scores(corpus), model.predict_proba(corpus)])
assert not [name for name in sys.modules if name.startswith(("PySide6", "pyqtgraph"))]
"""


def assert_identical_in_a_new_process(models, corpus, folder):
    for name, model in models.items():
        model.save(folder / f"{name}.wbmodel")
    subprocess.run([sys.executable, "-c", RELOAD, folder, PROJECT], check=True)
    for name, model in models.items():
        expected = [model.scores(corpus), model.predict_proba(corpus)]
        assert np.array_equal(np.load(folder / f"{name}.npy"), expected), name


@pytest.mark.filterwarnings("ignore:With alpha = 0")
@pytest.mark.slow
def test_every_learner_and_template_scores_identically_in_a_new_process(tmp_path):
    corpus = workbench.read(PROJECT)
    models = {name: workbench.train(corpus, name, ["words", "collocations"]) for name in ON_TEXTS}
    for variant in ("bernoulli", "complement"):
        models[variant] = workbench.train(corpus, "naive-bayes", ["words"], variant=variant, alpha=0.3)
    models["unsmoothed"] = workbench.train(corpus, "naive-bayes", ["words"], alpha=0)
    models |= {each.name: workbench.train(corpus, "maxent", [each]) for each in corpus.recipe.templates}
    assert_identical_in_a_new_process(models, corpus, tmp_path)


@pytest.mark.slow
def test_templates_with_outside_models_score_identically_in_a_new_process(tmp_path):
    corpus = workbench.read(PROJECT)
    others = [each() for each in TEMPLATES if each().requirements() and not corpus.recipe.template(each.name)]
    ready = [
        each
        for each in others
        if not each.unavailable(corpus) and ("model" not in each.options() or local_files(each.model))
    ]
    if not ready:
        pytest.skip("no outside model is installed")
    model = workbench.train(corpus, "maxent", ready)
    assert_identical_in_a_new_process({"outside": model}, corpus, tmp_path)
    with zipfile.ZipFile(tmp_path / "outside.wbmodel") as file:
        header = json.loads(file.read("workbench.json"))
    assert header["requires"].keys() == {need for each in ready for need in each.requirements()}
    assert header["libraries"].keys() & {"spacy", "onnxruntime"}


def test_the_same_model_gives_the_same_bytes(model, tmp_path):
    model.save(tmp_path / "a.wbmodel")
    workbench.load_model(tmp_path / "a.wbmodel").save(tmp_path / "b.wbmodel")
    assert (tmp_path / "a.wbmodel").read_bytes() == (tmp_path / "b.wbmodel").read_bytes()


def test_a_missing_plug_in_is_named_with_its_cure(tmp_path):
    @workbench.register_template
    class First(workbench.DocumentTemplate):
        name = "first-letter"

        def features(self, document):
            yield document.text[:1]

    try:
        workbench.train(workbench.read("sample:topics"), "maxent", ["first-letter"]).save(
            tmp_path / "a.wbmodel"
        )
    finally:
        TEMPLATES.remove("first-letter")
    with pytest.raises(workbench.WorkbenchError, match=r"needs the template first-letter: .*test_file"):
        workbench.load_model(tmp_path / "a.wbmodel")


@pytest.mark.parametrize(
    ("version", "words"), [(0, "needs version 0 of the template words"), (99, "Upgrade")]
)
def test_another_version_of_a_template_is_not_misread(model, rewrite, tmp_path, version, words):
    model.save(path := tmp_path / "a.wbmodel")
    rewrite(path, lambda header: header["recipe"]["template_versions"].update(words=version))
    with pytest.raises(workbench.WorkbenchError, match=words):
        workbench.load_model(path)
