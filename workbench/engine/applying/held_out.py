"""How a model did on held-out texts, which says how far its labels can be trusted."""

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.predictions import label_sets
from workbench.engine.reading import limits

# The label of a random check whose class no training text had.
_UNKNOWN_CLASS = ("\0",)
TOO_OLD = (
    "This model was saved by an earlier Workbench. Train it again to flag unfamiliar texts, "
    "to correct its shares and to say how many of its labels are right."
)


UNMEASURED = (
    "It is not known how often this model is right, because too few of its labelled texts were drawn at "
    "random. Check some at random in the Label workspace, or give it more labelled texts."
)
TOO_MANY_SENSES = (
    "Most of this model's senses have too few examples to spare any for testing, so it is not known how "
    "often it is right on new texts. Check some of its labels at random."
)


def held_out_evaluation(model: ModelContents, progress: Progress) -> Evaluation:
    """With the confidence of each answer. Raises, saying why, if the model has too few held-out texts."""
    if len(model.classes) > limits.CLASSES:
        raise WorkbenchError(TOO_MANY_SENSES)
    tasks, scheme, truth, parts = list(model.tasks.values()), model.scheme, list[Answers](), []
    kept = map_threads(lambda task, part: task.calibration.held_out(part), tasks, progress, "Measuring word")
    for task, held in zip(tasks, kept, strict=True):
        if held is None:
            raise WorkbenchError(TOO_OLD)
        scores = held.scores.astype(float)
        chances = scheme.probabilities(scores, task.calibration.scale(progress))
        if (own := scheme.marks(scores, task.parameters, task.classes)) is not None:
            answers = own
        else:
            own = scheme.decide(scores, task.parameters)
            answers = model.ids_of(task)[own]
        # An unfamiliar text is never accepted, however sure the model is.
        parts.append(
            (answers, np.where(held.flagged, -1, scheme.confidence(chances, own)), held.units + len(truth))
        )
        truth += [names or _UNKNOWN_CLASS for names in label_sets(held.truth, task.classes)]
    if len(truth) < HANDFUL:
        raise WorkbenchError(UNMEASURED)
    answers, confidence, units = map(np.concatenate, zip(*parts, strict=True))
    return Evaluation.of_labels(model, truth, answers, confidence=confidence, units=units)
