"""A run scored again with only some of its templates."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse
from workbench.engine.base.errors import NoFeatures, WorkbenchError
from workbench.engine.base.phrases import listed
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.evaluation.baseline import baseline_counts
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.score import totals_by_unit
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.dataset import Dataset
from workbench.engine.runs.run import Run

TemplateSet = frozenset[str]
# Up to this many training rows, making the features costs more than learning from them.
_MOST_ROWS_KEPT = 5000


def _for_scored_words(corpus: Corpus, train: Rows, held: Rows) -> tuple[Rows, Rows]:
    """A target word with no held-out row needs no model."""
    needed = np.isin(corpus.task_codes[train], corpus.task_codes[held])
    return train[needed] if needed.any() else train, held


class SubsetScorer:
    """Gives the totals of the run's main score, by unit. Safe to use from several threads."""

    def __init__(self, run: Run, progress: Progress) -> None:
        assert run.evaluation is not None
        self._run, self._whole = run, run.evaluation
        self._pairs = [_for_scored_words(run.corpus, train, held) for train, held in run.split.pairs]
        self._order = np.argsort(np.concatenate([held for _, held in self._pairs]))
        small = sum(len(train) for train, _ in self._pairs) <= _MOST_ROWS_KEPT
        plain = run.recipe.learner.takes_any_rows() and not run.corpus.tasks
        self._matrices = [self._matrix(*pair, progress) for pair in self._pairs] if small and plain else []

    def _matrix(self, train: Rows, held: Rows, progress: Progress) -> tuple[FeatureSpace, Dataset, Matrix]:
        space, dataset = self._run.experiment.matrix(self._run.recipe, train, progress)
        return space, dataset, space.transform(self._run.experiment.cache, held, progress)

    def by_unit(self, templates: TemplateSet, progress: Progress) -> Array:
        if len(templates) == len(self._run.recipe.templates):
            return self._whole.main.by_unit
        parts = [self._counts(templates, at, progress) for at in range(len(self._pairs))]
        counts = (np.vstack if isinstance(parts[0], np.ndarray) else scipy_sparse().vstack)(parts)
        return totals_by_unit([counts[self._order]], self._whole.unit_numbers)[0]

    def _counts(self, templates: TemplateSet, at: int, progress: Progress) -> Array | Matrix:
        """With no features to learn from, a model can only give the baseline's answer."""
        run, (train, held) = self._run, self._pairs[at]
        try:
            if templates and len(train):
                return self._evaluate(templates, at, progress).score(run.metric).counts
        except NoFeatures:
            pass
        except WorkbenchError as error:
            cause = f"The templates' worth cannot be measured, since {listed(sorted(templates))} cannot be "
            raise WorkbenchError(f"{cause}trained without the rest. " + str(error)) from error
        return baseline_counts(run.scheme, run.metric, run.corpus, held, [(train, held)])

    def _evaluate(self, templates: TemplateSet, at: int, progress: Progress) -> Evaluation:
        run, (train, held) = self._run, self._pairs[at]
        if not (self._matrices and self._matrices[at][0].is_separable):
            model = run.experiment.fit(run.recipe.with_templates(sorted(templates)), train, progress)
            return run.experiment.evaluate(model, held, progress)
        space, dataset, X = self._matrices[at]
        dataset = replace(dataset, X=space.restricted(dataset.X, templates))
        parameters = run.scheme.learner_for(dataset.classes, run.recipe.learner).solve(dataset, progress)
        X = space.restricted(X, templates)
        return Evaluation.of_parameters(parameters, dataset, X, run.corpus, held, run.scheme)
