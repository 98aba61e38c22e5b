"""Write the models and the project that every later Workbench must open, with what they must then give.

    python tests/engine/storage/make_kept_files.py

Run it once for each new format version. It leaves the files of a version that is already kept as they are.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.sparse

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.corpus.edits import relabel
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.model.file import MODEL_VERSION
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage.project_file import PROJECT_VERSION, save_project

DATA = Path(__file__).parent / "data"
NEED_A_DOWNLOAD = ("embedding", "target-embedding", "dependencies")
# Model-written and model-labelled.
FRAMES = {
    "food": "They/PRP [[serve]]/VB {}/NN to/TO guests/NNS for/IN $20/CD !/.",
    "function": "The/DT {}/NN did/VBD not/RB [[serve]]/VB as/IN a/DT shelter/NN ./.",
    "jail": "Zoë/NNP [[served]]/VBD 3/CD years/NNS over/IN {}/NN",
}
NOUNS = ("soup", "rice", "tea", "bread", "fish", "cake", "wine", "salt")
# One for each kind of parameters, and between them every weighting.
MODELS = {
    "linear": ("svm", "tfidf", {}),
    "perceptron": ("perceptron", "tfidf-textbook", {"stemming": True}),
    "naive-bayes": ("naive-bayes", "count", {"stop-words": True}),
    "mlp": ("mlp", "tfidf", {"hidden": "4,3", "epochs": 20}),
    "tree": ("tree", "binary", {"case": "keep"}),
    "decision-list": ("decision-list", "binary", {"vote": "story"}),
}


def kept_corpus():
    """Senses with tags, a field and a number, so that every template has something to read."""
    rows = [(sense, frame.format(noun).split()) for noun in NOUNS for sense, frame in FRAMES.items()]
    corpus = Corpus.from_texts(
        (" ".join(word.rpartition("/")[0] for word in words) for _, words in rows),
        (sense for sense, _ in rows),
        fields={"story": (f"story {row % 6}" for row in range(len(rows)))},
    )
    tags = [
        tuple(
            (*found.span(), word.rpartition("/")[2])
            for found, word in zip(re.finditer(r"\S+", text), words, strict=True)
        )
        for text, (_, words) in zip(corpus.texts, rows, strict=True)
    ]
    pages = scipy.sparse.csr_matrix(np.arange(len(rows), dtype=float)[:, None] % 5)
    return replace(corpus, tags=tags, numbers=Numbers(("page",), pages), name="kept")


def every_template(corpus):
    names = [name for name in TEMPLATES.names() if name not in NEED_A_DOWNLOAD]
    settings = {"lexicon.lists": ["drink: tea, win*"], "patterns.custom": [r"sup = s\w+p"]}
    return build_recipe(Recipe.default(corpus), templates=names, settings=settings)


def write_models(folder, corpus):
    expected = {}
    for name, (learner, weighting, settings) in MODELS.items():
        start = every_template(corpus)
        templates = None if name == "linear" else ["words", "collocations"]
        recipe = build_recipe(
            start, learner=learner, templates=templates, weighting=weighting, settings=settings
        )
        model = Experiment(corpus).fit(recipe, corpus.labelled[3:], Progress())
        model.save(folder / f"{name}.wbmodel")
        expected[name] = {
            "labels": model.predict(corpus)[:6],
            "scores": model.scores(corpus)[:6].tolist(),
            "probabilities": model.predict_proba(corpus)[:6].tolist(),
        }
    return expected


def write_project(folder, corpus):
    project = Project.start(corpus, ("kept.conll",), {"encoding": "utf-8"})

    def add(recipe, **details):
        project.recipe = recipe
        return project.add(run_recipe(project.experiment, recipe, Progress(), **details))

    first = add(every_template(corpus), on_epoch=lambda _: None)
    first.note, project.pinned = "Every template, café", first
    project.edit(relabel(project.corpus, [0], "jail"), "relabel")
    project.edit(relabel(project.corpus, [1], None), "unlabel")
    project.step(back=True)
    second = add(build_recipe(Recipe.default(corpus), learner="maxent", split="60/20/20"))
    project.count_opening(second.number)
    add(second.run.recipe, split=second.run.split.opened())
    save_project(project, folder / "kept.wbproject", Progress())
    return {"accuracies": [record.run.accuracy for record in project.records]}


def main():
    for name, write in {
        f"model-{MODEL_VERSION}": write_models,
        f"project-{PROJECT_VERSION}": write_project,
    }.items():
        folder = DATA / name
        if (folder / "expected.json").exists():
            print(f"{folder} is kept already.")
            continue
        folder.mkdir(parents=True, exist_ok=True)
        expected = write(folder, kept_corpus())
        (folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
        print(f"Wrote {folder}.")


if __name__ == "__main__":
    main()
