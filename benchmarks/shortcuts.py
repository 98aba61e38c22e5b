"""What each use of numba's internals gains over the plain path.

    python benchmarks/shortcuts.py CORPUS

Each column has processes of its own, with one thread. Times are CPU seconds, the least of several runs.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.jit import kernels
from workbench.engine.learners import LEARNERS
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment

REPEATS = 3
ROUNDS = 4
# The checked cache is left out: it guards against damaged files, and saves no time.
MEASURED = [name for name in kernels.TESTED_ON if name != "checked-cache"]


def seconds(work: Callable[[], Any], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def first_score() -> float:
    return seconds(lambda: workbench.evaluate(workbench.read("sample:spam")), 1)


def training(texts: list[str], labels: list[str]) -> dict[str, float]:
    corpus = workbench.Corpus.from_texts(texts, labels)

    def features(*templates: str) -> Any:
        recipe = Recipe.default(corpus).with_templates(templates)
        return Experiment(corpus).dataset(recipe, corpus.labelled, Progress())[1]

    times = {"Features, words and bigrams": seconds(partial(features, "words", "bigrams"))}
    problem = features("words")
    for learner in (LEARNERS["svm"](), LEARNERS["maxent"]()):
        times[f"`{learner.name}` fit, words"] = seconds(partial(learner.solve, problem, Progress()))
    lbfgs = LEARNERS["maxent"](optimizer="lbfgs", epochs=8)
    times["`maxent`, 8 steps of L-BFGS"] = seconds(partial(lbfgs.solve, problem, Progress()))
    model = learner.solve(problem, Progress())
    return times | {"Scoring those documents": seconds(partial(model.scores, problem.X), 5 * REPEATS)}


def switch_off(shortcut: str | None) -> None:
    if shortcut:
        kernels.TESTED_ON[shortcut].clear()


def without(shortcut: str | None, work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), switch_off, (shortcut,)) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    corpus = workbench.read(parser.parse_args().corpus)
    rows = corpus.labelled
    data = [corpus.texts[row] for row in rows], [corpus.labels[row][0] for row in rows]
    os.environ.update(WORKBENCH_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # Columns take turns, so that a slow spell of the machine, or compiling, counts against none of them.
    rounds: dict[str | None, list[dict[str, float]]] = {each: [] for each in (None, *MEASURED)}
    for _ in range(ROUNDS):
        for shortcut, found in rounds.items():
            start = without(shortcut, first_score)
            found.append(without(shortcut, training, *data) | {"A new process's first score": start})
    columns = [{work: min(times[work] for times in found) for work in found[0]} for found in rounds.values()]
    print("| Work | With all |", " | ".join(f"Without `{name}`" for name in MEASURED), "|")
    print("|---|" + "--:|" * len(columns))
    for work in columns[0]:
        print(f"| {work} |", " | ".join(f"{times[work]:.3f}" for times in columns), "|")


if __name__ == "__main__":
    main()
