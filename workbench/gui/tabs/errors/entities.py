"""Errors in whole names or chunks: by the way in which they are wrong, and by type."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.entity_errors import (
    KINDS,
    EntityError,
    entity_errors,
    scores_by_type,
    written,
)
from workbench.engine.runs.held_out import scored
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.errors.views import Breakdown, TableView
from workbench.gui.views.evidence_pane import EvidencePane, Subset
from workbench.gui.widgets.basic import Choice
from workbench.gui.widgets.cells import Row, Value, count_cell, percent_cell

_MEANINGS = (
    "found, but starts or ends wrongly",
    "right words, but the wrong type",
    "not found at all",
    "found where there is none",
)


def _subset(run: Run, title: str, errors: Sequence[EntityError]) -> Subset:
    evaluation, at = scored(run), {error.entity[0]: error for error in errors}
    answers = {
        "label": lambda place: Value(written(evaluation, at[place].real)),
        "predicted": lambda place: Value(written(evaluation, at[place].claimed)),
    }
    return Subset(run, evaluation, title, lambda: np.array(sorted(at), np.intp), answers=answers)


def _breakdown(run: Run, by_type: bool, progress: Progress) -> Breakdown:
    if (both := scored(run).entities) is None:
        raise WorkbenchError("These labels mark no names or chunks.")
    errors = entity_errors(*both)
    if by_type:
        types, scores = scores_by_type(*both)
        columns = (scores.precision, scores.recall, scores.f1)
        rows: list[Row] = [
            (name, *(percent_cell(each[at]) for each in columns), count_cell(scores.support[at]))
            for at, name in enumerate(types)
        ]
        subsets = [
            _subset(run, f"errors in {name}", [each for each in errors if each.entity[2] == name])
            for name in types
        ]
        caption = "An entity is correct only if its first word, its last word and its type are all right."
        return Breakdown(("type", "precision", "recall", "F1", "size"), rows, subsets, caption)
    groups = [[each for each in errors if each.kind == kind] for kind in KINDS]
    rows = [
        (kind, meaning, count_cell(len(group)))
        for kind, group, meaning in zip(KINDS, groups, _MEANINGS, strict=True)
    ]
    caption = f"{scored(run).entities_right:,} of the {len(both[0]):,} entities are completely right."
    subsets = [_subset(run, kind, group) for kind, group in zip(KINDS, groups, strict=True)]
    return Breakdown(("error", "meaning", "count"), rows, subsets, caption, (1,))


class EntitiesView(TableView):
    title = "Entities by"

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self.by = Choice("Entities by", (("kind of error", False), ("type", True)))
        self.by.currentIndexChanged.connect(self.invalidate)
        self.card.header.insertWidget(1, self.by)

    def work(self, run: Run) -> Callable[[Progress], Breakdown]:
        return partial(_breakdown, run, self.by.currentData())
