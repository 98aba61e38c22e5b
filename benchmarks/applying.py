"""How well unfamiliar texts are flagged and shares corrected: the figures in docs/accuracy.md.

python benchmarks/applying.py CORPORA [unfamiliar|shares|start ...]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import workbench
from workbench.engine.applying.held_out import held_out_evaluation
from workbench.engine.applying.shares import confusion_counts, correction_from
from workbench.engine.base.progress import Progress
from workbench.engine.model.schemes.class_scores import class_counts

SMS = "sms/SMSSpamCollection"


def unfamiliar(folder: Path) -> Iterator[str]:
    train, test = (workbench.read(folder / "banking77" / name) for name in ("train.csv", "test.csv"))
    found = []
    for seed in range(100, 120):
        ten = np.random.default_rng(seed).choice(77, 10, replace=False)
        model, own = workbench.train(train.take(np.flatnonzero(np.isin(train.y, ten)))), np.isin(test.y, ten)
        flagged = np.array(workbench.apply(model, test.texts)["review"]) == "unfamiliar"
        best = model.scores(test.texts).max(axis=1)
        raw = best[~own] < np.quantile(best[own], flagged[own].mean())
        found.append([flagged[~own].mean(), flagged[own].mean(), raw.mean()])
    names = ("Other intents", "Its own", "Other intents, by the best raw score at the same rate of its own")
    for name, shares in zip(names, 100 * np.array(found).T, strict=True):
        yield f"{name}: {shares.mean():.1f} ({shares.min():.1f} to {shares.max():.1f})"


def shares(folder: Path) -> Iterator[str]:
    for path in ("mr", "trec/train_5500.label", SMS):
        corpus, errors, held = workbench.read(folder / path), [], []
        y = np.unique([answers[0].partition(":")[0] for answers in corpus.labels], return_inverse=True)[1]
        for seed in range(50):
            chance = np.random.default_rng(seed)
            train, rest = np.split(chance.permutation(len(corpus)), [2000])
            model = workbench.train(workbench.Corpus.from_texts(corpus.take(train).texts, y[train]))
            predicted = model.scores(corpus.take(rest)).argmax(axis=1)
            correction = correction_from(
                confusion_counts(held_out_evaluation(model, Progress()), model.classes)
            )
            for _ in range(10):
                counts = chance.multinomial(500, chance.dirichlet(np.ones(y.max() + 1)))
                rows = np.concatenate(
                    [chance.choice(np.flatnonzero(y[rest] == at), n) for at, n in enumerate(counts)]
                )
                found, real = correction.shares(class_counts(predicted[rows], len(counts)), 500), counts / 500
                assert found.corrected
                errors.append([100 * abs(each - real).mean() for each in (found.counted, found.estimate)])
                held.append((found.low <= real) & (real <= found.high))
        counted, corrected = np.mean(errors, axis=0)
        yield f"{path}: error counted {counted:.1f}, corrected {corrected:.1f}; held {np.mean(held):.1%}"


def start(folder: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        workbench.export(workbench.train(workbench.read(folder / SMS)), path := Path(scratch, "m.py"))
        for text in ("win £100 now", "see you at six"):
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-I", "-S", path], input=text.encode(), check=True, capture_output=True
            )
            yield f"{text}: {time.perf_counter() - began:.2f} s, {path.stat().st_size / 1e6:.1f} MB"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or ("unfamiliar", "shares", "start"):
        for line in globals()[name](Path(sys.argv[1])):
            print(line, flush=True)
