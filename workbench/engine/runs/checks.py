"""How good a model is, from the random checks alone."""

from dataclasses import dataclass

from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.predicting import score_rows
from workbench.engine.runs.experiment import Experiment

NO_ESTIMATE = "There is no estimate yet. To get one, check texts at random in the Label workspace."


@dataclass(frozen=True, eq=False)
class Estimate:
    """How a model that learnt from this many labels does on the random checks."""

    labels: int
    evaluation: Evaluation

    @property
    def checks(self) -> str:
        return counted(len(self.evaluation), "random check")

    def in_words(self) -> str:
        main = self.evaluation.main
        return (
            f"On {self.checks}, the model scores {main.written} ({main.metric.title}, "
            f"95% interval {main.written_interval})."
        )


def estimate(experiment: Experiment, model: ModelContents, progress: Progress) -> Estimate | None:
    """None until a text has been checked."""
    if not len(checked := experiment.checks(progress)):
        return None
    found = Evaluation.of(
        score_rows(model, experiment.cache, experiment.corpus.as_checked, checked, progress)
    )
    return Estimate(
        model.documents, found.in_units(units(experiment.corpus, model.recipe.protocol, progress)[checked])
    )
