"""The model behind the labelling, and the labels that are suggested for a text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.registry import Registry
from workbench.engine.base.sets import union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.origins import MODEL
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.text_map import TextMap
from workbench.engine.model.predicting import score_rows
from workbench.engine.model.predictions import Predictions
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment


@dataclass(frozen=True, eq=False)
class LabellingData:
    """What is known at one moment. The map and the predictions may lag behind the corpus, or be missing."""

    corpus: Corpus
    # The rows that may be shown with a hint, and learnt from.
    visible: Rows
    text_map: TextMap | None = None
    predictions: Predictions | None = None
    seed: int = 0
    # By row, the labels that are under review, such as those that Apply gave.
    hints: Mapping[int, str] = field(default_factory=dict)
    # The answer for the text in view, if its vector was not ready when the rest were scored.
    late: Predictions | None = None


@dataclass(frozen=True)
class SuggestionSource:
    name: str
    # The label to suggest for a row, or "" if it has none. It must be quick.
    suggest: Callable[[LabellingData, int], str]


def _predicted(data: LabellingData, row: int) -> str:
    found = data.late if data.late and data.late.position(row) is not None else data.predictions
    if found is None or (at := found.position(row)) is None:
        return ""
    label = found.written(at)
    # The class may have been renamed or dropped since the model learnt.
    return label if set(data.corpus.answers_in(label)) <= {*data.corpus.classes, NONE} else ""


# The first source that has a label for a text gives the suggestion.
SUGGESTIONS = Registry(
    "source of suggestions",
    [
        SuggestionSource("review", lambda data, row: data.hints.get(row, "")),
        SuggestionSource("model", _predicted),
    ],
)


def learnt_rows(corpus: Corpus, visible: Rows) -> Rows:
    return corpus.learnable[np.isin(corpus.learnable, visible, kind="table")]


def predict_visible(
    experiment: Experiment, recipe: Recipe, visible: Rows, progress: Progress
) -> Predictions | None:
    """Learn from the labels among the visible rows, and score those that are ready.

    None until there are two classes.
    """
    corpus, learnt = experiment.corpus, learnt_rows(experiment.corpus, visible)
    if not experiment.can_learn(recipe, learnt):
        return None
    experiment.check(recipe := recipe.without_cost(corpus))
    model = experiment.fit(recipe, learnt, progress.part(0, 0.5))
    rows = visible if experiment.ready is None else union(experiment.ready, learnt)
    return score_rows(model, experiment.cache, corpus, rows, progress.part(0.5, 1))


def rest_labelled(
    experiment: Experiment, recipe: Recipe, visible: Rows, pool: Rows, progress: Progress
) -> Relabelling:
    """The model's label for each text that has none, or has an earlier model's. The pool's stay hidden."""
    corpus = experiment.corpus
    model = experiment.model(recipe.without_cost(corpus), learnt_rows(corpus, visible), progress.part(0, 0.5))
    rows = np.array([row for row in union(visible, pool).tolist() if corpus.accepts(row, MODEL)], np.intp)
    found = score_rows(model, experiment.cache, corpus, rows, progress.part(0.5, 1)).for_output()
    return Relabelling.of(rows.tolist(), found.record.labels, MODEL)
