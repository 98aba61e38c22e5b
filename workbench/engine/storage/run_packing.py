"""A run as JSON and arrays: its recipe, split, predictions and history, but no weights."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.sense_table import ClassTable, SenseTable
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.corpus.splitting.units import exact_units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.requirements import recipe_with_stand_ins
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.checks import Estimate
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.history import Epoch, Scores
from workbench.engine.runs.kept_models import KeptModels
from workbench.engine.runs.run import Run
from workbench.engine.storage.corpus_packing import Packer, Unpacker
from workbench.engine.storage.message_packing import pack_messages, unpack_messages
from workbench.engine.writing.strict_json import strict

_PARTS = ("train", "dev", "test")
_LABELS = ("predicted", "before_vote")
_EPOCH_COLUMNS = 11


def pack_run(run: Run, packer: Packer) -> dict[str, Any]:
    split, scored = run.split, run.evaluation
    history = np.array([_epoch_row(epoch) for epoch in run.history], dtype=np.float64)
    return {
        "recipe": run.recipe.to_json(),
        # For readers of the file: Workbench works these out again from the predictions.
        "accuracy": run.accuracy,
        "macro_f1": run.macro_f1,
        "main_score": strict(run.main_score),
        "split": {
            **{name: packer.array(getattr(split, name)) for name in (*_PARTS, "sealed")},
            "folds": [packer.array(fold) for fold in split.folds],
            "scores_test": split.scores_test,
            "pool": packer.array(split.pool),
            "chosen": split.chosen,
            **pack_messages("warnings", split.warnings),
        },
        "predictions": scored and _pack_predictions(scored, packer),
        "estimate": run.estimate
        and {
            "labels": run.estimate.labels,
            "predictions": _pack_predictions(run.estimate.evaluation, packer),
        },
        "history": packer.array(history) if run.history else None,
        "history_figures": [[each.train.figures, each.dev and each.dev.figures] for each in run.history],
        "feature_counts": strict(run.feature_counts),
        "seconds": run.seconds,
        "size": run.size,
        "kept_models": run.experiment.kept.name if run.recipe.learner.costly else None,
        **pack_messages("warnings", run.warnings),
        "chosen": strict(run.chosen),
        "facts": {name: value for name, value in strict(run.facts).items() if value is not None},
    }


def _pack_predictions(scored: Evaluation, packer: Packer) -> dict[str, Any]:
    arrays = scored.by_row
    if isinstance(scored.scores, SenseTable):
        arrays |= {"scores": scored.scores.values, "score_classes": scored.scores.ids}
    return {
        name: packer.array(values.view(np.uint8) if values.dtype == bool else values)
        for name, values in arrays.items()
    }


def _labelled_rows(name: str, corpus: Corpus, unpacker: Unpacker) -> Any:
    rows = unpacker.integers(name, 0, len(corpus))
    if (corpus.y[rows] < 0).any():
        raise ValueError("a run used unlabelled documents")
    return rows


def _unpack_scores(saved: dict[str, Any], rows: int, classes: int, unpacker: Unpacker) -> ClassTable:
    if "score_classes" not in saved:
        return unpacker.array(saved["scores"], np.float32, (rows, classes))
    ids = unpacker.array(saved["score_classes"], np.int32, (rows, -1))
    if ((ids < -1) | (ids >= classes)).any() or (ids[:, -1] >= 0).any():
        raise ValueError("the classes of the scores")
    return SenseTable(unpacker.array(saved["scores"], np.float32, ids.shape), ids, classes)


def _unpack_predictions(
    saved: dict[str, Any], corpus: Corpus, recipe: Recipe, unpacker: Unpacker
) -> Evaluation:
    rows = _labelled_rows(saved["rows"], corpus, unpacker)
    predicted, before_vote = (unpacker.integers(saved[name], -1, len(corpus.classes)) for name in _LABELS)
    # Before version 3, a file did not say which rows go together.
    units = (
        unpacker.integers(saved["units"], 0, len(corpus))
        if "units" in saved
        else exact_units(corpus, recipe.protocol.group, Progress()).first[rows]
    )
    if {len(predicted), len(before_vote), len(units)} != {len(rows)}:
        raise ValueError("the predictions differ in length")
    scores = _unpack_scores(saved, len(rows), len(corpus.classes), unpacker)
    scheme = scheme_for(corpus, recipe.decision)
    marks = None if scheme.exclusive else unpacker.array(saved["marks"], np.uint8, scores.shape) > 0
    return Evaluation(corpus, rows, scores, predicted, before_vote, scheme, marks, units=units)


def unpack_run(
    saved: dict[str, Any], experiment: Experiment, requires: dict[str, str], unpacker: Unpacker
) -> Run:
    corpus, split = experiment.corpus, _unpack_split(saved["split"], experiment.corpus, unpacker)
    recipe, evaluation, estimate = recipe_with_stand_ins(saved["recipe"], requires), None, None
    if corpus.multi_label and "cap-shares" not in saved["recipe"].get("decision", {}):
        # Before version 3 there was no cap, and the run's model is fitted again when it is wanted.
        recipe = recipe.with_settings({"cap-shares": False})
    if "prune" not in saved["recipe"].get("learner_options", {}):
        # Nor was anything pruned. The option is set only where it could matter, even in a refit on every row.
        most = sum(map(int, saved["feature_counts"].values())) * len(corpus) / max(len(split.train), 1)
        if recipe.learner.prunes(most, len(corpus.classes)):
            recipe = recipe.with_settings({"prune": False})
    if saved["predictions"] is not None:
        evaluation = _unpack_predictions(saved["predictions"], corpus, recipe, unpacker)
        evaluation = replace(evaluation, pairs=split.pairs)
    if checks := saved.get("estimate"):
        judged = _unpack_predictions(checks["predictions"], corpus.as_checked, recipe, unpacker)
        estimate = Estimate(int(checks["labels"]), judged)
    history: Any = (
        unpacker.array(saved["history"], np.float64, (-1, _EPOCH_COLUMNS)) if saved["history"] else []
    )
    figures = saved.get("history_figures") or [[{}, {}]] * len(history)
    run = Run(
        experiment,
        recipe,
        split,
        evaluation,
        {name: int(count) for name, count in saved["feature_counts"].items()},
        float(saved["seconds"]),
        tuple(_epoch(row.tolist(), *more) for row, more in zip(history, figures, strict=True)),
        unpack_messages("warnings", saved),
        {name: tuple(value) if isinstance(value, list) else value for name, value in saved["chosen"].items()},
        {name: float(value) for name, value in saved["facts"].items()},
        estimate,
        int(saved.get("size", 0)),
    )
    if name := saved.get("kept_models"):
        experiment.kept = KeptModels(name)
        experiment.trainings[experiment.key_of(recipe, run.first_pair()[0])] = run.history, run.seconds
    return run


def _unpack_split(saved: dict[str, Any], corpus: Corpus, unpacker: Unpacker) -> Split:
    return Split(
        **{name: _labelled_rows(saved[name], corpus, unpacker) for name in _PARTS},
        folds=tuple(_labelled_rows(fold, corpus, unpacker) for fold in saved["folds"]),
        sealed=saved["sealed"] and unpacker.integers(saved["sealed"], 0, len(corpus)),
        scores_test=bool(saved["scores_test"]),
        warnings=unpack_messages("warnings", saved),
        pool=unpacker.integers(saved["pool"], 0, len(corpus)) if "pool" in saved else NO_ROWS,
        chosen=bool(saved.get("chosen")),
    )


def _epoch_row(epoch: Epoch) -> list[float | None]:
    """numpy turns each None into NaN."""
    row = [epoch.epoch, epoch.seconds, epoch.objective, epoch.mistakes, epoch.best_epoch]
    for scores in (epoch.train, epoch.dev):
        row += [scores.accuracy, scores.macro_f1, scores.log_loss] if scores else [None] * 3
    return row


def _epoch(row: list[float], on_train: dict[str, float], on_dev: dict[str, float]) -> Epoch:
    def scores(start: int, figures: dict[str, float]) -> Scores:
        accuracy, macro_f1, log_loss = cells[start : start + 3]
        return Scores(accuracy, macro_f1, log_loss, {key: float(value) for key, value in figures.items()})

    cells: list[Any] = [None if math.isnan(value) else value for value in row]
    mistakes, best = (None if value is None else int(value) for value in cells[3:5])
    train, dev = scores(5, on_train), None if cells[8] is None else scores(8, on_dev)
    return Epoch(row[0] if row[0] % 1 else int(row[0]), row[1], cells[2], mistakes, best, train, dev)
