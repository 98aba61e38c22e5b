"""Accuracy with default settings, beside the best set-up of peer.py. Prints docs/accuracy.md's table.

    python benchmarks/accuracy.py FOLDER [--newsgroups FOLDER] [--rows serve,trec] [--embeddings]

FOLDER holds the corpora at the paths in `ROWS`; a row whose files are absent is skipped. Both programs learn
from the same documents and are scored on the same documents.
"""

import argparse
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

import peer

import workbench
from workbench.engine.features.defaults import default_templates


@dataclass(frozen=True)
class Row:
    title: str
    # "development" scores helped to choose the defaults. docs/accuracy.md says how each kind was used.
    use: str
    train: str
    test: str | None = None
    key: str | None = None
    folds: int = 5
    seeds: int = 1
    recipe: dict[str, Any] = field(default_factory=dict)
    embeddings: bool = True


_CONTEXT: dict[str, Any] = {"recipe": {"templates": ["context"]}, "embeddings": False}
ROWS = {
    "serve": Row("serve, 5-fold", "development", "senses/serve.pos"),
    "serve-context": Row("serve, `context` alone", "development", "senses/serve.pos", **_CONTEXT),
    "line": Row("line, 5-fold", "development", "senses/line.pos"),
    "plant": Row("plant, 5-fold, ten seeds", "development", "senses/plant.wsd", seeds=10),
    "plant-context": Row("plant, `context` alone", "development", "senses/plant.wsd", seeds=10, **_CONTEXT),
    "sms": Row("SMS, 5-fold", "development", "sms/SMSSpamCollection", embeddings=False),
    "waimai": Row("waimai (Chinese), 5-fold", "development", "waimai_10k.csv", embeddings=False),
    "mr": Row(
        "Movie-review sentences, 10-fold, `nbsvm` with bigrams", "development", "mr", folds=10,
        recipe={"learner": "nbsvm", "templates": ["words", "bigrams"]}, embeddings=False,
    ),
    "senseval3": Row(
        "Senseval-3", "test", "senseval3/EnglishLS.train", "senseval3/EnglishLS.test",
        "senseval3/EnglishLS.test.key",
    ),
    "trec": Row("TREC, 50 classes", "test", "trec/train_5500.label", "trec/TREC_10.label"),
    "banking77": Row("Banking77", "test", "banking77/train.csv", "banking77/test.csv"),
    "newsgroups": Row("20 Newsgroups", "test", "20news-bydate-train", "20news-bydate-test", embeddings=False),
    "crane": Row("crane, 5-fold, ten seeds", "check", "senses/crane.wsd", seeds=10),
    "bass": Row("bass, 5-fold, ten seeds", "check", "senses/bass.wsd", seeds=10),
    "emotion": Row("emotion, 5-fold", "check", "formats/emotion_test.jsonl"),
}  # fmt: skip


def sklearn_accuracy(run: workbench.Run, set_up: str) -> float:
    """With one model for each target word."""
    corpus, right = run.corpus, []
    for train, held in run.split.pairs:
        for task in corpus.task_names:
            learnt, scored = (rows[corpus.in_task(task, rows)].tolist() for rows in (train, held))
            if not scored:
                continue
            labels = [corpus.labels[row][0] for row in learnt]
            guesses = labels[:1] * len(scored)
            if len(set(labels)) > 1:
                pipeline = peer.pipeline(set_up, corpus.has_senses).fit(peer.texts_of(corpus, learnt), labels)
                guesses = pipeline.predict(peer.texts_of(corpus, scored))
            right += [guess in corpus.labels[row] for guess, row in zip(guesses, scored, strict=True)]
    return mean(right)


def measure(row: Row, folder: Path, embeddings: bool) -> list[str]:
    corpus = workbench.read(folder / row.train)
    scoring: dict[str, Any] = {"cv": row.folds}
    if row.test:
        scoring = {"test": workbench.read(folder / row.test, key=folder / row.key if row.key else None)}

    def runs(**recipe: Any) -> list[workbench.Run]:
        return [workbench.evaluate(corpus, seed=seed, **scoring, **recipe) for seed in range(row.seeds)]

    plain = runs(**row.recipe)
    theirs = {each: [sklearn_accuracy(run, each) for run in plain] for each in peer.set_ups(corpus)}
    best = max(theirs, key=lambda each: mean(theirs[each]))
    columns = [theirs[best], [run.accuracy for run in plain], []]
    if embeddings and row.embeddings:
        added = ["embedding", "target-embedding"] if corpus.kind == "senses" else ["embedding"]
        columns[2] = [run.accuracy for run in runs(templates=[*default_templates(corpus), *added])]
    return [best, *(f"{100 * mean(scores):.1f}" if scores else "" for scores in columns)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--newsgroups", type=Path, help="where 20 Newsgroups is unpacked, if elsewhere")
    arguments.add_argument("--rows", default=",".join(ROWS), help="from " + ", ".join(ROWS))
    arguments.add_argument("--embeddings", action="store_true", help="downloads a model; slow the first time")
    chosen = arguments.parse_args()
    if unknown := set(chosen.rows.split(",")) - set(ROWS):
        arguments.error(f"there is no row {min(unknown)}")
    print("| Corpus | Use | Its features | scikit-learn | Workbench | With embeddings |\n" + "|---" * 6 + "|")
    for name in chosen.rows.split(","):
        row = ROWS[name]
        folder = (name == "newsgroups" and chosen.newsgroups) or chosen.folder
        cells = measure(row, folder, chosen.embeddings) if (folder / row.train).exists() else ["no files"]
        print("|", " | ".join([row.title, row.use, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
