"""The figures in docs/accuracy.md: how well suspect labels are found, and what a minute of tuning gives.

python benchmarks/trust.py suspects|tuning [CORPORA_FOLDER]
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.two_runs import compare
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.labelling.suspects import find_suspects
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe
from workbench.engine.runs.separate_test import against_test
from workbench.engine.tuning.tune import DEFAULT_BUDGET, final_run, plan_tuning, search

SMS = "sms/SMSSpamCollection"
TUNED = {
    "SMS": (SMS, None),
    "TREC": ("trec/train_5500.label", "trec/TREC_10.label"),
    "mr": ("mr", None),
    "Banking77": ("banking77/train.csv", "banking77/test.csv"),
    "serve": ("senses/serve.pos", None),
}


def suspects_found(corpus: Corpus, seed: int) -> float:
    """With 5% of the labels flipped, the share of as many top suspects that are flipped ones."""
    flipped = np.random.default_rng(seed).choice(len(corpus), len(corpus) // 20, replace=False)
    y = corpus.y.copy()
    y[flipped] = 1 - y[flipped]
    experiment = Experiment(replace(corpus, labels=[(corpus.classes[class_id],) for class_id in y]))
    recipe = Recipe.default(corpus)
    split = experiment.split(recipe, Progress())
    unsealed = np.setdiff1d(flipped, split.test)
    ranked = find_suspects(experiment, recipe, split, Progress()).rows
    return float(np.isin(ranked[: len(unsealed)], unsealed).sum() / len(unsealed))


def suspects(folder: Path) -> Iterator[str]:
    corpus = workbench.read(folder / SMS)
    shares = [suspects_found(corpus, seed) for seed in range(5)]
    yield f"SMS, five seeds: mean {np.mean(shares):.1%}, from {min(shares):.1%} to {max(shares):.1%}"


def scikit_learn(corpus: Corpus, split: Split) -> float:
    """The best of its set-ups."""
    import peer

    train, scored = (
        (peer.texts_of(corpus, rows.tolist()), corpus.y[rows]) for rows in (split.train, split.dev)
    )
    return max(
        peer.pipeline(each, corpus.has_senses).fit(*train).score(*scored) for each in peer.set_ups(corpus)
    )


def tuning(folder: Path) -> Iterator[str]:
    yield "| Corpus | Scored | scikit-learn | Defaults | Tuned | McNemar p | Tried | Seconds | Change |"
    for name, (path, test) in TUNED.items():
        corpus = workbench.read(folder / path)
        recipe = Recipe.default(corpus)
        if test:
            experiment, split = against_test(corpus, workbench.read(folder / test), Progress())
        else:
            experiment = Experiment(corpus)
            split = experiment.split(recipe, Progress()).opened()
        started, cpu = time.perf_counter(), time.process_time()
        plan = plan_tuning(experiment, recipe, Progress(), split)
        standing = search(plan, DEFAULT_BUDGET, Progress())
        tuned = final_run(plan, standing, Progress())
        spent = f"{time.perf_counter() - started:.0f} ({time.process_time() - cpu:.0f} of CPU)"
        defaults = run_recipe(experiment, recipe, Progress(), split=split)
        scores = (scikit_learn(experiment.corpus, split), defaults.accuracy, tuned.accuracy)
        cells = (
            name,
            f"{tuned.evaluated:,}",
            *(f"{100 * score:.1f}" for score in scores),
            f"{compare(tuned, defaults).p:.2f}",
            len(standing.attempts),
            spent,
            "; ".join(standing.best.changes_from(recipe)) or "none",
        )
        yield f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    corpora = (
        Path(sys.argv[2]) if len(sys.argv) > 2 else Path(__file__).resolve().parents[2] / "shared/corpora"
    )
    for line in {"suspects": suspects, "tuning": tuning}[sys.argv[1]](corpora):
        print(line, flush=True)
