"""One of several labels as a run of its own, so that every view of two classes serves it."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import against_rest
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.learners.cost import Consent, refuse
from workbench.engine.learners.wrappers.binary import mixed
from workbench.engine.model.classifier import Calibration
from workbench.engine.model.decision import Decision
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes.multiple import MultiLabel
from workbench.engine.model.schemes.single import SingleLabel
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import Run

_latest: WeakKeyDictionary[Run, tuple[str, Run]] = WeakKeyDictionary()


def facets_of(run: Run) -> list[str]:
    """The labels that it learnt, the commonest first. Empty where a text has one label."""
    if not (names := run.scheme.facets(run.corpus.classes)):
        return []
    counts = dict(zip(run.corpus.classes, run.corpus.counts_in(run.split.train).tolist(), strict=True))
    return sorted((name for name in names if counts[name]), key=lambda name: -counts[name])


class _OneLabel(Experiment):
    """Its models are columns of the whole experiment's."""

    def __init__(self, corpus: Corpus, whole: Experiment, recipe: Recipe) -> None:
        super().__init__(corpus, whole)
        self._whole, self._recipe = whole, recipe

    def model(
        self, recipe: Recipe, rows: Rows, progress: Progress, watch: Any = None, consent: Consent = refuse
    ) -> Model:
        whole: Any = self._whole.model(self._recipe, rows, progress, consent=consent).tasks[""]
        own = np.array([name == self.corpus.classes[1] for name in whole.classes])
        count = int(np.dot(whole.class_counts, own))
        task = replace(
            whole,
            classes=self.corpus.classes,
            class_counts=(len(rows) - count, count),
            parameters=mixed(whole.parameters.inner, np.outer(own, [-1.0, 1.0])),
            calibration=Calibration(lambda progress: (whole.calibration.scale(progress), None)),
        )
        return self._model(recipe, rows, {"": task})


def facet(run: Run, label: str, progress: Progress) -> Run:
    """For the label named, or else the commonest. A run with one label a text is its own facet."""
    if not (labels := facets_of(run)):
        return run
    if (label := label or labels[0]) not in labels:
        raise WorkbenchError(f'No training document has the label "{label}". Choose from: {quoted(labels)}.')
    if (known := _latest.get(run)) is None or known[0] != label:
        known = _latest[run] = label, _facet(run, label, progress)
    return known[1]


def _facet(run: Run, label: str, progress: Progress) -> Run:
    whole, task, scheme = run.corpus, run.model(progress).tasks[""], run.scheme
    assert isinstance(scheme, MultiLabel)
    corpus = against_rest(whole, label)
    if len(corpus.classes) < 2:
        raise WorkbenchError(f'Every document has the label "{label}". Choose another label.')
    decision = Decision(float(scheme.thresholds(task.parameters, task.classes)[task.classes.index(label)]))

    def of_label(scored: Evaluation) -> Evaluation:
        column = scored.corpus.classes.index(label)
        given = scored.answers[:, column].astype(np.int32)
        scores = scored.scores[:, [column]] * np.array([-1, 1], np.float32)
        judged = corpus if scored.corpus is whole else against_rest(scored.corpus, label)
        return Evaluation(
            judged, scored.rows, scores, given, given, SingleLabel(decision), units=scored.units
        )

    return replace(
        run,
        experiment=_OneLabel(corpus, run.experiment, run.recipe),
        recipe=replace(run.recipe, decision=decision),
        evaluation=run.evaluation and of_label(run.evaluation),
        estimate=run.estimate and replace(run.estimate, evaluation=of_label(run.estimate.evaluation)),
    )


def with_threshold(run: Run, label: str, threshold: float | None) -> Recipe:
    """The run's recipe with a threshold for a facet, or for the second of two classes."""
    if not (labels := facets_of(run)):
        return run.recipe.with_settings({"threshold": threshold})
    own = {**run.recipe.decision.own_thresholds(), label or labels[0]: threshold}
    return run.recipe.with_settings(
        {"thresholds": [f"{name}={cut}" for name, cut in own.items() if cut is not None]}
    )


def together(scored: Evaluation, most: int) -> list[tuple[int, int, int, int]]:
    """Pairs of labels, the commonest first: their ids, the texts that have both, and those given both too."""
    truth = scored.corpus.marks[scored.rows].astype(np.int32)
    found = truth.multiply(scored.answers).tocsr()
    both, given = (truth.T @ truth).tocoo(), (found.T @ found).tocsr()
    pairs = sorted((-count, a, b) for a, b, count in zip(both.row, both.col, both.data, strict=True) if a < b)
    return [(int(a), int(b), -int(count), int(given[a, b])) for count, a, b in pairs[:most]]
