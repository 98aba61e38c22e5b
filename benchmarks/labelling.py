"""What choosing texts, random checks and rules give: the labelling figures in docs/accuracy.md.

python benchmarks/labelling.py CORPORA [choosing|embedding|checks|rules ...]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.labelling.rules import read_rules
from workbench.engine.labelling.simulation import Simulation
from workbench.engine.model.recipe import Recipe
from workbench.engine.workflows.few_labels import score_rules, simulate_on

LABELS = 770


def plays(
    folder: Path, strategy: str, seeds: int, more: tuple[str, ...] = (), checks: int = 0, labels: int = LABELS
) -> list[Simulation]:
    train, test = (workbench.read(folder / "banking77" / name) for name in ("train.csv", "test.csv"))
    usual = Recipe.default(train)
    usual = usual.with_templates([*usual.templates, *more])
    return [
        simulate_on(
            train, None if checks else test, replace(usual, seed=seed), labels, strategy, checks, Progress()
        )[0]
        for seed in range(seeds)
    ]


def last_scores(played: list[Simulation]) -> str:
    scores = [100 * each.curve[-1][1] for each in played]
    return f"{np.mean(scores):.1f} ({', '.join(f'{score:.1f}' for score in scores)})"


def choosing(folder: Path) -> Iterator[str]:
    for strategy in ("useful", "random"):
        yield f"Banking77, {strategy}: {last_scores(plays(folder, strategy, 3))}"


def embedding(folder: Path) -> Iterator[str]:
    for strategy in ("useful", "random"):
        yield f"With embedding, {strategy}: {last_scores(plays(folder, strategy, 3, ('embedding',)))}"


def checks(folder: Path) -> Iterator[str]:
    ends = [
        (*each.estimate.evaluation.interval, each.curve[-1][1])
        for each in plays(folder, "useful", 100, checks=100, labels=100)
    ]
    yield f"Held the true accuracy {sum(low <= true <= high for low, high, true in ends)} times of 100"


def rules(folder: Path) -> Iterator[str]:
    *four, fifth = sorted((folder / "youtube-spam").glob("*.csv"))
    corpus, test = workbench.read(*four), workbench.read(fifth)
    written = read_rules(folder / "youtube-spam" / "rules.txt", test.classes)
    run, _ = score_rules(corpus, written, Recipe.default(corpus), Progress(), test=test)
    yield f"YouTube spam from rules: {100 * run.accuracy:.1f}"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or ("choosing", "embedding", "checks", "rules"):
        for line in globals()[name](Path(sys.argv[1])):
            print(line, flush=True)
