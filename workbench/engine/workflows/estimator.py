"""Workbench as a scikit-learn classifier of raw texts."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError, missing_extra
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.numbering import ClassMap
from workbench.engine.features.templates.base import Template
from workbench.engine.model.model import Predictions
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.runs.experiment import Experiment

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d
except ImportError as error:
    raise ImportError(f"TextClassifier {missing_extra('sklearn', 'sklearn') or error}.") from error

_NAMED = ("learner", "templates", "weighting", "seed", "recipe")


class TextClassifier(ClassifierMixin, BaseEstimator):
    """Takes the arguments of `workbench.train`, and each is a parameter for `GridSearchCV`.

    Once fitted it has `classes_`, and `model_`, which is a `workbench.Model`.
    """

    def __init__(
        self,
        learner: str | None = None,
        templates: Iterable[str | Template] | None = None,
        weighting: str | None = None,
        *,
        seed: int | None = None,
        recipe: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self.learner, self.templates, self.weighting = learner, templates, weighting
        self.seed, self.recipe = seed, recipe
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _NAMED} | self._options

    def set_params(self, **params: Any) -> Self:
        """Which options there are depends on the learner and templates, so `fit` is what checks them."""
        for name in params.keys() & _NAMED:
            setattr(self, name, params.pop(name))
        self._options = self._options | params
        return self

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """`X` holds texts, in which [[word]] marks a target."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        classes, class_ids = np.unique(labels, return_inverse=True)
        names = [str(label) for label in classes]
        if "" in names:
            raise WorkbenchError("Some labels are empty. Label those texts, or leave them out.")
        corpus = Corpus.from_texts(X, [names[class_id] for class_id in class_ids])
        recipe = build_recipe(
            Recipe.default(corpus) if self.recipe is None else Recipe.from_json(self.recipe),
            learner=self.learner,
            templates=self.templates,
            weighting=self.weighting,
            seed=self.seed,
            settings=self._options,
        )
        experiment = Experiment(corpus)
        experiment.check(recipe)
        self.model_ = experiment.fit(recipe, corpus.labelled, Progress(), standalone=True)
        self.classes_ = classes
        # The model orders classes as text, in which 10 comes before 2.
        self._columns = ClassMap(names, self.model_.classes).ids
        return self

    def _apply(self, X: Iterable[str]) -> Predictions:
        check_is_fitted(self)
        return self.model_.apply(X, Progress())

    def predict(self, X: Iterable[str]) -> Array:
        predicted = self._apply(X).predicted
        return self.classes_[np.argsort(self._columns)[predicted]]

    def predict_proba(self, X: Iterable[str]) -> Array:
        return self._apply(X).probabilities(Progress())[:, self._columns]

    def decision_function(self, X: Iterable[str]) -> Array:
        """Texts by classes; of two classes, only the score of the second."""
        scores = self._apply(X).scores[:, self._columns]
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
