"""Training a model on every labelled document."""

from workbench.engine.base.messages import one_of_each_kind
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.learners.cost import agree
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.training_warnings import class_warnings
from workbench.engine.workflows.project_corpus import experiment_on, uncounted


def train_model(corpus: Corpus, recipe: Recipe, progress: Progress) -> tuple[Model, list[str]]:
    """The model, which lets go of the corpus once it is calibrated, and the warnings about it."""
    experiment = experiment_on(corpus, one_recipe=True)
    experiment.check(recipe)
    model = experiment.fit(recipe, corpus.learnable, progress, standalone=True, consent=agree)
    return model, one_of_each_kind(
        [
            *class_warnings(corpus, [(corpus.learnable, NO_ROWS)], recipe),
            *model.training_warnings,
            *uncounted(corpus),
        ]
    )
