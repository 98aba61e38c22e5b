"""A run as JSON and arrays: its recipe, split, predictions and history, but no weights."""

import math
from typing import Any

import numpy as np

from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.requirements import recipe_with_stand_ins
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.history import Epoch, Scores
from workbench.engine.runs.run import Run
from workbench.engine.storage.corpus_packing import Packer, Unpacker
from workbench.engine.storage.message_packing import pack_messages, unpack_messages
from workbench.engine.writing.strict_json import strict

_PARTS = ("train", "dev", "test")
_LABELS = ("predicted", "before_vote", "majority")
_EPOCH_COLUMNS = 11


def pack_run(run: Run, packer: Packer) -> dict[str, Any]:
    split, scored = run.split, run.evaluation
    history = np.array([_epoch_row(epoch) for epoch in run.history], dtype=np.float64)
    return {
        "recipe": run.recipe.to_json(),
        # For readers of the file: Workbench works these out again from the predictions.
        "accuracy": run.accuracy,
        "macro_f1": run.macro_f1,
        "split": {
            **{name: packer.array(getattr(split, name)) for name in (*_PARTS, "sealed")},
            "folds": [packer.array(fold) for fold in split.folds],
            "scores_test": split.scores_test,
            "pool": packer.array(split.pool),
            "chosen": split.chosen,
            **pack_messages("warnings", split.warnings),
        },
        "predictions": None
        if scored is None
        else {name: packer.array(_storable(values)) for name, values in scored.by_row.items()},
        "history": packer.array(history) if run.history else None,
        "feature_counts": strict(run.feature_counts),
        "seconds": run.seconds,
        **pack_messages("warnings", run.warnings),
        "chosen": strict(run.chosen),
        "facts": {name: value for name, value in strict(run.facts).items() if value is not None},
    }


def _storable(values: Any) -> Any:
    return values.view(np.uint8) if values.dtype == bool else values


def unpack_run(
    saved: dict[str, Any], experiment: Experiment, requires: dict[str, str], unpacker: Unpacker
) -> Run:
    corpus, split, scored = experiment.corpus, saved["split"], saved["predictions"]

    def labelled_rows(name: str) -> Any:
        rows = unpacker.integers(name, 0, len(corpus))
        if (corpus.y[rows] < 0).any():
            raise ValueError("a run used unlabelled documents")
        return rows

    recipe, evaluation = recipe_with_stand_ins(saved["recipe"], requires), None
    if scored is not None:
        rows = labelled_rows(scored["rows"])
        labels = [unpacker.integers(scored[name], -1, len(corpus.classes)) for name in _LABELS]
        if {len(each) for each in labels} != {len(rows)}:
            raise ValueError("the predictions differ in length")
        scores = unpacker.array(scored["scores"], np.float32, (len(rows), len(corpus.classes)))
        predicted, before_vote, majority = labels
        scheme = scheme_for(corpus, recipe.decision)
        marks = None if scheme.exclusive else unpacker.array(scored["marks"], np.uint8, scores.shape) > 0
        evaluation = Evaluation(corpus, rows, scores, predicted, before_vote, majority, scheme, marks)
    history: Any = (
        unpacker.array(saved["history"], np.float64, (-1, _EPOCH_COLUMNS)) if saved["history"] else []
    )
    return Run(
        experiment,
        recipe,
        Split(
            **{name: labelled_rows(split[name]) for name in _PARTS},
            folds=tuple(map(labelled_rows, split["folds"])),
            sealed=split["sealed"] and unpacker.integers(split["sealed"], 0, len(corpus)),
            scores_test=bool(split["scores_test"]),
            warnings=unpack_messages("warnings", split),
            pool=unpacker.integers(split["pool"], 0, len(corpus)) if "pool" in split else NO_ROWS,
            chosen=bool(split.get("chosen")),
        ),
        evaluation,
        {name: int(count) for name, count in saved["feature_counts"].items()},
        float(saved["seconds"]),
        tuple(_epoch(row.tolist()) for row in history),
        unpack_messages("warnings", saved),
        {name: tuple(value) if isinstance(value, list) else value for name, value in saved["chosen"].items()},
        {name: float(value) for name, value in saved["facts"].items()},
    )


def _epoch_row(epoch: Epoch) -> list[float | None]:
    """numpy turns each None into NaN."""
    row = [epoch.epoch, epoch.seconds, epoch.objective, epoch.mistakes, epoch.best_epoch]
    for scores in (epoch.train, epoch.dev):
        row += [scores.accuracy, scores.macro_f1, scores.log_loss] if scores else [None] * 3
    return row


def _epoch(row: list[float]) -> Epoch:
    cells: list[Any] = [None if math.isnan(value) else value for value in row]
    mistakes, best = (None if value is None else int(value) for value in cells[3:5])
    train, dev = Scores(*cells[5:8]), None if cells[8] is None else Scores(*cells[8:])
    return Epoch(int(row[0]), row[1], cells[2], mistakes, best, train, dev)
