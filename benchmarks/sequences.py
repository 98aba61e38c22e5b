"""Taggers and the convolutional network: the figures in docs/accuracy.md and docs/speed.md.

python benchmarks/sequences.py CORPORA [tagging|crfsuite|growth|trec|torch ...]
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.learners.neural.cnn import CNN
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment

TAGGED = {
    "CoNLL-2000": ("conll2000/train.txt", "conll2000/test.txt"),
    "EWT": ("en_ewt-ud-train.conllu.gz", "en_ewt-ud-test.conllu"),
    "WNUT-17": ("wnut17train.conll", "emerging.dev.conll", "emerging.test.conll"),
}


def _tag(folder: Path, name: str, learner: str) -> float:
    *train, test = (folder / "tokens" / path for path in TAGGED[name])
    run = workbench.evaluate(workbench.read(*train), learner, test=workbench.read(test))
    return 100 * run.figures.get("entity_f1", run.accuracy)


def tagging(folder: Path) -> Iterator[str]:
    for name in TAGGED:
        yield f"{name}: " + ", ".join(
            f"{each} {_tag(folder, name, each):.2f}" for each in ("crf", "structured-perceptron")
        )


def _crfsuite(folder: Path) -> float:
    """With the features of CRFsuite's own tutorial on this corpus."""
    import pycrfsuite
    from seqeval.metrics import f1_score

    runs = [(0, range(at, at + 1)) for at in range(-2, 3)] + [(0, range(-1, 1)), (0, range(2))]
    runs += [(1, range(at, at + size)) for size in (1, 2, 3) for at in range(-2, 4 - size)]

    def read(path: str) -> Iterator[tuple[list[list[str]], list[str]]]:
        for block in (folder / "tokens" / path).read_text().strip().split("\n\n"):
            rows = [line.split() for line in block.splitlines()]
            padded = [*rows, *[["", ""]] * 2]
            features = [
                [
                    f"{number}=" + "|".join([padded[at + step][column] for step in steps])
                    for number, (column, steps) in enumerate(runs)
                ]
                for at in range(len(rows))
            ]
            yield features, [row[2] for row in rows]

    trainer, tagger = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False), pycrfsuite.Tagger()
    for sentence in read("conll2000/train.txt"):
        trainer.append(*sentence)
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(f"{scratch}/model")
        tagger.open(f"{scratch}/model")
        pairs = [(labels, tagger.tag(features)) for features, labels in read("conll2000/test.txt")]
    return 100 * f1_score(*map(list, zip(*pairs, strict=True)))


def crfsuite(folder: Path) -> Iterator[str]:
    seconds, scores = np.zeros((4, 2)), [0.0, 0.0]
    for turn, side in np.ndindex(seconds.shape):
        start = time.perf_counter()
        scores[side] = _crfsuite(folder) if side else _tag(folder, "CoNLL-2000", "structured-perceptron")
        seconds[turn, side] = time.perf_counter() - start
    ours, theirs = np.median(seconds[1:], axis=0)
    yield f"{ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times; F1 {np.round(scores, 1)}"


def growth(folder: Path) -> Iterator[str]:
    lines = (folder / "tokens" / "conll2000" / "train.txt").read_text().splitlines()
    one_sentence = [*[line for line in lines if line][:100_000], "", *lines[:2000]]
    with tempfile.TemporaryDirectory() as scratch:
        for name, some in (
            ("warm-up", lines[:999]),
            ("a tenth", lines[:22_000]),
            ("all", lines),
            ("one sentence", one_sentence),
        ):
            (path := Path(scratch, "part.conll")).write_text("\n".join(some))
            start, corpus = time.perf_counter(), workbench.read(path)
            workbench.train(corpus).predict(corpus)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            yield f"{name}: {len(corpus):,} tokens, {time.perf_counter() - start:.1f} s, peak {peak:.0f} MB"


def _coarse(path: Path) -> workbench.Corpus:
    corpus = workbench.read(path)
    return workbench.Corpus.from_texts(
        corpus.texts, [answers[0].partition(":")[0] for answers in corpus.labels]
    )


def trec(folder: Path) -> Iterator[str]:
    train, test = (_coarse(folder / "trec" / name) for name in ("train_5500.label", "TREC_10.label"))
    scores = [100 * workbench.evaluate(train, "cnn", test=test, seed=seed).accuracy for seed in range(5)]
    yield f"TREC, six classes: {np.mean(scores):.1f}, by seed {np.round(scores, 1).tolist()}"


def torch(folder: Path) -> Iterator[str]:
    """The same network and batches, each padded to its longest text."""
    import torch
    from torch import nn

    corpus, learner = _coarse(folder / "trec" / "train_5500.label"), CNN(early_stopping=False, epochs=9)
    recipe = Recipe.default(corpus).with_learner(learner)
    problem = Experiment(corpus).dataset(recipe, corpus.labelled, Progress())[1]
    ours = np.median(np.diff([time.perf_counter() for _ in learner.fit(problem, Progress())]))
    texts = [torch.tensor(row).long() for row in np.split(problem.X.indices, problem.X.indptr[1:-1])]
    words, output = nn.Embedding(problem.X.shape[1], 64), nn.Linear(300, 6)
    filters = nn.ModuleList(nn.Conv1d(64, 100, width) for width in learner.widths)
    adam, ends = torch.optim.Adam(nn.ModuleList([words, filters, output]).parameters(), fused=True), []
    for _ in range(4):
        for rows in torch.randperm(len(texts)).split(32):
            vectors = words(nn.utils.rnn.pad_sequence([texts[row] for row in rows], True)).transpose(1, 2)
            hidden = torch.cat([each(vectors).relu().amax(2) for each in filters], 1)
            adam.zero_grad()
            nn.functional.cross_entropy(
                output(nn.functional.dropout(hidden)), torch.tensor(problem.y)[rows].long()
            ).backward()
            adam.step()
        ends.append(time.perf_counter())
    yield f"An epoch: {ours:.2f} s against PyTorch's {np.median(np.diff(ends)):.2f} s"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or ("tagging", "crfsuite", "growth", "trec", "torch"):
        for line in globals()[name](Path(sys.argv[1])):
            print(line, flush=True)
