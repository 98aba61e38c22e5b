"""Write the models and the project that every later Workbench must open, with what they must then give.

    python -m tests.engine.storage.make_kept_files

Run it once for each new format version. It leaves the files of a version that is already kept as they are.
"""

import contextlib
import datetime
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import scipy.sparse

import workbench
from tests import homework, months
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.corpus.edits import relabel
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.asked import NO_ANSWER, AskedWith
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.learners.linear import pruning
from workbench.engine.model.file import MODEL_VERSION
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.reading.read import GUESS
from workbench.engine.reading.table import TypedCell
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.runs.worksheet import Attachment, HandWeight, WrittenAnswer
from workbench.engine.storage.project_file import PROJECT_VERSION, save_project
from workbench.engine.workflows.batches import apply_in_project, open_batch
from workbench.engine.workflows.predict import from_files

DATA = Path(__file__).resolve().parent / "data"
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


# The kinds of parameters that came with format 2: what the corpus is made into, the learner and its settings.
LATER_MODELS = {
    "answers": (lambda corpus: corpus, "tree", {"order": "food,function,jail", "clean": "urls,dates"}),
    "labels": (lambda corpus: several_labels(corpus), "maxent", {}),
    "cnn": (lambda corpus: corpus, "cnn", {"epochs": 3}),
    "chain": (lambda corpus: tagged_tokens(corpus), "crf", {"joined": "token-shapes"}),
}
NEW_TEXTS = [
    "They [[serve]] soup at www.example.org",
    "Zoë [[served]] 3 years",
    "It did not [[serve]] as one",
]
CODEBOOK = Codebook(
    (Definition("fees", "Charges of any kind, café bills too", ("why this fee",)), Definition("loans"))
)
WORD_TEXTS = ["near [[bank]] water1", "my [[bank]] money2", "a [[bass]] water0", "the [[crane]] money1"]


def several_labels(corpus):
    labels = [
        [*own, *["drink"] * ("tea" in text or "wine" in text)]
        for text, own in zip(corpus.texts, corpus.labels, strict=True)
    ]
    return Corpus.from_texts(corpus.texts, labels)


def tagged_tokens(corpus):
    sentences = (
        "".join(f"{text[start:end]} {'B-THING' if tag == 'NN' else 'O'}\n" for start, end, tag in tags)
        for text, tags in zip(corpus.texts, corpus.tags, strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kept.conll")).write_text("\n".join(sentences), encoding="utf-8")
        return workbench.read(path)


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
    names = [each.name for each in TEMPLATES if each.name not in NEED_A_DOWNLOAD and not each.only_for_tokens]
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
    for name, (made, learner, settings) in LATER_MODELS.items():
        model = workbench.train(made(corpus), learner, **settings)
        model.save(folder / f"{name}.wbmodel")
        expected[name] = {"labels": model.predict(NEW_TEXTS), "scores": model.scores(NEW_TEXTS).tolist()}
    # Enough texts for a track record.
    topics = workbench.train(workbench.read("sample:topics"), "svm", ["words"], min_count=3)
    topics.save(folder / "track-record.wbmodel")
    found = workbench.apply(topics, list(corpus.texts), min_confidence=0.6)
    expected["track-record"] = {"review": found["review"], "shares": found["shares"]}
    return expected | write_large_models(folder)


def write_large_models(folder):
    """The layouts that came with format 3 for very large models, forced on small ones."""
    corpus = replace(workbench.read("sample:topics"), codebook=Codebook((Definition("sports", "Games"),)))
    with mock.patch.multiple(pruning, MOST_DENSE_CLASSES=2, MOST_DENSE_WEIGHTS=0, KEPT_WEIGHTS=500):
        pruned = workbench.train(corpus, "svm", ["words"], min_count=3)
        pruned.save(folder / "sparse-linear.wbmodel")
    uses = [(word, cue) for word in ("bank", "bass") for cue in ("water", "money")] + [("crane", "water")]
    uses = [(word, cue, number) for word, cue in uses for number in range(6)]
    senses = Corpus.from_texts(
        [f"[[{word}]] {cue}{number % 3}" for word, cue, number in uses],
        [f"{word}%{cue}" for word, cue, _ in uses],
    )
    words = workbench.train(replace(senses, tasks=[word for word, _, _ in uses]), "maxent", ["context"])
    with mock.patch("workbench.engine.model.file.MOST_TASKS_APART", 2):
        words.save(folder / "words.wbmodel")
    return {
        "sparse-linear": {"labels": pruned.predict(NEW_TEXTS), "scores": pruned.scores(NEW_TEXTS).tolist()},
        "words": {
            "labels": words.predict(WORD_TEXTS),
            "probabilities": words.predict_proba(WORD_TEXTS).tolist(),
        },
    }


def write_months(folder):
    """A codebook, a language model's answers, and a batch with random checks and a new topic."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        months.write_month(Path("january.csv"), 1, months.USUAL, labelled=True)
        months.write_month(Path("february.csv"), 2, months.USUAL | {"loans": 60}, checks=50)
        corpus = workbench.read("january.csv")
        asked = [("cards",), NO_ANSWER, *[()] * (len(corpus) - 2)]
        project = Project.start(
            replace(
                corpus, codebook=CODEBOOK, asked=asked, asked_with=AskedWith("tiny", "Be brief.", 1, "0f")
            )
        )
        record = homework.train(project, learner="svm", templates=["words"])
        model = record.run.model(Progress())
        paths = ["february.csv"]
        applied = apply_in_project(
            model, from_files(model, paths, GUESS), project, record, Progress(), paths=paths
        )
        project.batches = applied.batches
    # Outside the temporary folder, or the file would hold its name.
    save_project(project, folder / "months.wbproject", Progress())
    return {"months": batch_facts(project)}


def batch_facts(project):
    batch = project.batches[-1]
    shares = open_batch(batch, project, Progress()).to_json()["shares"]
    return {
        "names": [each.name for each in project.batches],
        "labels": [own[0] for own in batch.labels[:40]],
        "topics": [list(topic.words) for topic in batch.topics],
        "shares": {name: round(share["estimate"], 4) for name, share in shares.items()},
    }


def write_hand_in(folder):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        students, _ = homework.set_homework(homework.write_corpus(Path("texts.csv"), 120), Path())
        project = homework.begin(students)
        record = homework.train(project, templates=["words"])
        attached = (Attachment("A table", rows=(("a", "1"),)), Attachment("A plot", b"\x89PNG"))
        answers = {0: WrittenAnswer("Words, café.", attached), 2: "Nothing."}
        project.hand_weights = {"": (HandWeight("word:a1", "a", 2.5),)}
        homework.hand_in(project, folder / "hand-in.wbproject", "Student 1", answers)
    return {"hand-in": record.run.accuracy}


def write_labelling(folder):
    """A sheet that was labelled from nothing: a pool, checks, rules, labels to undo, and typed cells."""
    texts = [f"{frame} number{row}" for row, frame in enumerate(["money back", "parcel late"] * 30)]
    days = [
        TypedCell(f"2026-01-{row % 28 + 1:02}", datetime.date(2026, 1, row % 28 + 1)) for row in range(60)
    ]
    corpus = replace(Corpus.from_texts(texts), name="sheet", columns={"text": texts, "day": days})
    project = Project.start(corpus)
    pool = project.experiment.split(project.recipe, Progress()).pool.tolist()
    rest = [row for row in range(60) if row not in pool]

    def give(rows, origin, **more):
        change = Relabelling.of(rows, [("refund", "delivery")[row % 2] for row in rows], origin)
        project.relabel(replace(change, **more), origin)

    give(rest[:12], origins.ONE_BY_ONE)
    give(pool[:4], origins.CHECK)
    give(rest[12:20], origins.RULE, rules=(("refund", "money"), ("delivery", "parcel")))
    record = project.add(run_recipe(project.experiment, project.recipe, Progress()))
    save_project(project, folder / "labelling.wbproject", Progress())
    return {"pool": pool, "train": record.run.split.train.tolist()}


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
    project.seal.count_opening(second.number)
    add(second.run.recipe, split=second.run.split.opened())
    save_project(project, folder / "kept.wbproject", Progress())
    expected = {"accuracies": [record.run.accuracy for record in project.records]}
    return expected | write_labelling(folder) | write_months(folder) | write_hand_in(folder)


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
