"""MaxEnt on a run's features: its weights as the penalty eases, and its optimisers side by side."""

import time
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.probabilistic.maxent import USUAL_C, MaxEnt
from workbench.engine.model.top_weights import largest
from workbench.engine.runs.run import Run
from workbench.engine.runs.sampling import stratified_sample

MOST_ROWS = 5000
PATH_POINTS = 10
RACE_EPOCHS = 50


@dataclass(frozen=True, eq=False)
class WeightPath:
    """One class against the rest. By penalty, `weights` holds costs by `features`."""

    label: str
    documents: int
    costs: Array
    features: list[str]
    weights: dict[str, Array]
    # By penalty and cost, how many weights are not zero.
    used: dict[str, Array]


@dataclass(frozen=True, eq=False)
class OptimiserTrace:
    """One optimiser's course: arrays by step."""

    optimizer: str
    passes: Array
    seconds: Array
    objective: Array


@dataclass(frozen=True, eq=False)
class OptimiserComparison:
    cost: float
    documents: int
    laps: list[OptimiserTrace]
    # The optimisers that cannot work on these features.
    absent: list[str]


def _dataset(run: Run, task: str, progress: Progress) -> Dataset:
    rows = stratified_sample(run, run.experiment.task_rows(task, run.split.train), MOST_ROWS)
    if len(np.unique(run.corpus.y[rows])) < 2:
        raise WorkbenchError("These training documents have fewer than two classes. Choose another word.")
    return run.experiment.matrix(run.recipe, rows, progress)[1]


def weight_path(run: Run, task: str, label: str, count: int, progress: Progress) -> WeightPath:
    """From the cost at which L1 keeps no weight. With no label: the second of two, or else the commonest."""
    whole = _dataset(run, task, progress.part(0, 0.1))
    label = label or whole.classes[1 if len(whole.classes) == 2 else int(whole.class_sizes().argmax())]
    if label not in whole.classes:
        raise WorkbenchError(f'There is no class "{label}" to draw. Choose from: {", ".join(whole.classes)}.')
    y = (whole.y == whole.classes.index(label)).astype(np.int32)
    dataset = replace(whole, y=y, classes=("the rest", label))
    steepest = float(np.abs(dataset.X.T @ (y - y.mean())).max())
    costs = np.geomspace(0.5, 500, PATH_POINTS) / max(steepest, 1e-3)

    def solve(learner: MaxEnt, progress: Progress) -> Array:
        weights = learner.solve(dataset, progress).class_weights()
        return weights[:, 1] - weights[:, 0]

    learners = [MaxEnt(C=cost, penalty=penalty) for penalty in ("l1", "l2") for cost in costs]
    l1, l2 = np.split(
        np.array(map_threads(solve, learners, progress.part(0.1, 1), "Path: training model")), 2
    )
    # Summed along the path, so that a feature that L1 admits early ranks high.
    best = largest(np.abs(l1).sum(axis=0) + 1e-6 * np.abs(l2[-1]), count)
    paths = {"L1": l1, "L2": l2}
    return WeightPath(
        label,
        len(y),
        costs,
        dataset.feature_names(best.tolist()),
        {name: path[:, best] for name, path in paths.items()},
        {name: np.count_nonzero(path, axis=1) for name, path in paths.items()},
    )


def compare_optimisers(run: Run, task: str, progress: Progress) -> OptimiserComparison:
    """Every optimiser on one L2 objective, one after another, timed by the processor's clock."""
    dataset = _dataset(run, task, progress.part(0, 0.1))
    own = run.recipe.learner
    cost = (run.chosen.get("C") or own.C if isinstance(own, MaxEnt) else None) or USUAL_C
    names = [name for name in MaxEnt.options()["optimizer"].choices if name != "auto"]
    laps, absent = [], []
    for at, name in enumerate(names):
        progress.update(f"Trying the optimiser {name}", 0.1 + 0.9 * at / len(names))
        try:
            laps.append(
                _lap(MaxEnt(C=cost, optimizer=name, epochs=RACE_EPOCHS, tolerance=1e-6), dataset, progress)
            )
        except WorkbenchError:
            absent.append(name)
    return OptimiserComparison(cost, len(dataset.y), laps, absent)


def _lap(learner: MaxEnt, dataset: Dataset, progress: Progress) -> OptimiserTrace:
    # An untimed start, so that compiling a kernel is not counted.
    replace(learner, epochs=1).solve(dataset, progress.quiet())
    steps, spent, resumed = [], 0.0, time.thread_time()
    for snapshot in learner.fit(dataset, progress.quiet()):
        spent += time.thread_time() - resumed
        assert snapshot.objective is not None
        steps.append((snapshot.facts["passes over the data"], spent, snapshot.objective()))
        resumed = time.thread_time()
    return OptimiserTrace(learner.optimizer, *np.array(steps).T)
