"""How far a model's labels can be trusted, by its track record."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.numbering import ClassMap
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.model.model import Model, Predictions
from workbench.engine.model.track_record import familiarity_signs

TOO_OLD = (
    "This model was saved by an earlier Workbench. Train it again to flag unfamiliar texts, "
    "to correct its shares and to say how many of its labels are right."
)
UNMEASURED = (
    "Too few of this model's labels are a random sample to say how often it is right. "
    "Check some at random in the Label workspace, or give it more labelled texts."
)
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class Trust:
    """What the model said of held-out texts. Answers are its class ids, or rows of marks."""

    confidence: Array
    predicted: Array
    truth: Array
    # Why there are no such texts, if there are none.
    lack: str = ""

    @classmethod
    def of(cls, model: Model, progress: Progress) -> "Trust":
        tasks = list(model.tasks.values())
        records = map_threads(
            lambda task, part: task.calibration.record(part), tasks, progress, "Measuring word"
        )
        parts: list[tuple[Array, ...]] = []
        for task, record in zip(tasks, records, strict=True):
            if record is None:
                return cls(np.empty(0), np.empty(0, np.intp), np.empty(0, np.intp), TOO_OLD)
            to_model, scores, scheme = (
                ClassMap(task.classes, model.classes),
                record.scores.astype(float),
                model.scheme,
            )
            chances = scheme.probabilities(scores, task.calibration.scale(progress))
            if (marks := scheme.marks(scores, task.parameters, task.classes)) is not None:
                parts.append((scheme.confidence(chances, marks), marks, record.truth > 0))
            else:
                own = scheme.decide(scores, task.parameters)
                parts.append((scheme.confidence(chances, own), *map(to_model.widen_ids, (own, record.truth))))
        sure, predicted, truth = map(np.concatenate, zip(*parts, strict=True))
        return (
            cls(sure, predicted, truth)
            if len(truth) >= HANDFUL
            else cls(sure[:0], predicted[:0], truth[:0], UNMEASURED)
        )

    def right(self, least: float = 0) -> tuple[float, tuple[float, float]] | None:
        """Of the labels with at least this confidence, the share that is right, with its interval."""
        sure = self.confidence >= least
        same = (self.predicted == self.truth)[sure]
        right, total = int(same.all(axis=tuple(range(1, same.ndim))).sum()), int(sure.sum())
        return (right / total, wilson_interval(right, total)) if total else None


def unfamiliar(found: Predictions, progress: Progress) -> Array:
    """A mask of the texts that are less like the training texts than 95% of those are."""
    flagged = found.predicted < 0
    for name, members in found.by_task.items():
        task = found.model.tasks[name]
        if (record := task.calibration.record(progress)) is None:
            continue
        for start in range(0, len(members), _BATCH):
            some = members[start : start + _BATCH]
            rows = found.rows[some]
            X = task.space.transform(found.cache, rows, progress.quiet())
            known = task.space.known_shares(X, task.space.sizes(found.cache, rows, progress.quiet()))
            flagged[some] = record.unfamiliar(familiarity_signs(found.scores[some], X, known))
    return flagged
