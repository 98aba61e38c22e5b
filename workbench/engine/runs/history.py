"""What happened during training, epoch by epoch. Watching changes nothing that is learnt."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.sense_table import as_probabilities
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.learners.base import Snapshot
from workbench.engine.learners.cost import agree
from workbench.engine.learners.dataset import Dataset, Scored
from workbench.engine.learners.parameters import Parameters
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.costly import evaluation_of
from workbench.engine.runs.experiment import Experiment

# Scoring every row after every epoch would cost more than the training.
MOST_WATCHED_ROWS = 5000
EVERY_EPOCH_UNTIL = 40


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_f1: float
    # None for a margin model, whose scores are not probabilities until it is calibrated.
    log_loss: float | None
    # The further scores of this kind of label, by their keys.
    figures: Mapping[str, float] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "log_loss": self.log_loss,
            **self.figures,
        }


@dataclass(frozen=True)
class Epoch:
    # A costly learner is also watched between its epochs, as at 1.25.
    epoch: float
    # Time spent training, without the watching.
    seconds: float
    objective: float | None
    mistakes: int | None
    best_epoch: int | None
    train: Scores
    # For a costly learner, on the training rows that it holds out itself.
    dev: Scores | None


OnEpoch = Callable[[Epoch], None]


def _spread(corpus: Corpus, rows: Rows) -> Array:
    """Positions in the rows, with sentences whole."""
    if (sentences := sentences_of(corpus, rows)) is not None:
        return np.flatnonzero(sentences % (1 + len(rows) // MOST_WATCHED_ROWS) == 0)
    count = len(rows)
    return np.linspace(0, count - 1, min(count, MOST_WATCHED_ROWS)).astype(np.int64)


def costly_history(
    experiment: Experiment, recipe: Recipe, train: Rows, progress: Progress, on_epoch: OnEpoch | None
) -> tuple[Epoch, ...]:
    """Train a costly learner, once the user has agreed. Its own answers are scored, which costs nothing."""
    corpus, history, started = experiment.corpus, list[Epoch](), time.perf_counter()

    def judge(scored: Scored, dataset: Dataset) -> Scores:
        judged = evaluation_of(scored, dataset, corpus, train, recipe)
        loss = judged.log_loss(as_probabilities(judged.scores, judged.scheme.probabilities))
        return Scores(judged.accuracy, judged.macro_f1, loss, judged.figures)

    def watch(snapshot: Snapshot, _: Preprocessor, dataset: Dataset) -> None:
        if snapshot.recent is None or len(dataset.y) < len(train):
            return
        scores = judge(snapshot.recent, dataset), snapshot.held_out and judge(snapshot.held_out, dataset)
        objective, seconds = snapshot.objective and snapshot.objective(), time.perf_counter() - started
        passes = round(snapshot.passes or snapshot.epoch, 2)
        history.append(Epoch(passes, seconds, objective, None, snapshot.best_epoch, *scores))  # type: ignore[arg-type]
        if on_epoch:
            on_epoch(history[-1])

    experiment.model(recipe, train, progress, watch, agree)
    return tuple(history)


def record_history(
    experiment: Experiment,
    recipe: Recipe,
    train: Rows,
    held: Rows,
    progress: Progress,
    on_epoch: OnEpoch | None = None,
) -> tuple[Epoch, ...]:
    """Train on rows of one task, scoring them and the held rows as it goes. The model is remembered."""
    corpus, history = experiment.corpus, list[Epoch]()
    scheme = scheme_for(corpus, recipe.decision)
    samples: list[tuple[Matrix, Rows]] = []
    clock = {"spent": 0.0, "resumed": time.perf_counter()}
    skipped: list[tuple[Snapshot, Dataset]] = []

    def judge(parameters: Parameters, dataset: Dataset, X: Matrix, rows: Rows) -> Scores:
        judged = Evaluation.of_parameters(parameters, dataset, X, corpus, rows, scheme)
        loss = None
        if scheme.learner(recipe.learner).probabilistic:
            loss = judged.log_loss(as_probabilities(judged.scores, scheme.probabilities))
        return Scores(judged.accuracy, judged.macro_f1, loss, judged.figures)

    def record(snapshot: Snapshot, dataset: Dataset) -> None:
        parameters = snapshot.parameters()
        on_train, *on_dev = (judge(parameters, dataset, X, rows) for X, rows in samples)
        objective = float(snapshot.objective()) if snapshot.objective else None
        details = (objective, snapshot.mistakes, snapshot.best_epoch, on_train, on_dev[0] if on_dev else None)
        history.append(Epoch(snapshot.epoch, clock["spent"], *details))
        if on_epoch:
            on_epoch(history[-1])

    def watch(snapshot: Snapshot, preprocessor: Preprocessor, dataset: Dataset) -> None:
        clock["spent"] += time.perf_counter() - clock["resumed"]
        if not samples:
            # A sample of a discourse would vote otherwise than the whole.
            positions, dev = (
                _spread(corpus, train),
                held if recipe.decision.vote else held[_spread(corpus, held)],
            )
            samples.append((dataset.X[positions], train[positions]))
            if len(dev):
                samples.append((preprocessor.transform(experiment.cache, dev, progress.quiet()), dev))
        skipped.clear()
        if snapshot.epoch % (1 + snapshot.epoch // EVERY_EPOCH_UNTIL):
            skipped.append((snapshot, dataset))
        else:
            record(snapshot, dataset)
        clock["resumed"] = time.perf_counter()

    model = experiment.model(recipe, train, progress, watch)
    if not samples:
        # It has no epochs, and this says why.
        model.classifier_for(model.first_task)
    for last in skipped:
        record(*last)
    return tuple(history)
