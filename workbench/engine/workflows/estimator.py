"""Workbench as a scikit-learn classifier of raw texts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError, missing_extra
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.splits import Protocol
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.templates.base import Template
from workbench.engine.learners import LEARNERS
from workbench.engine.model.decision import Decision
from workbench.engine.model.predictions import Predictions, label_sets
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.workflows.train import train_model

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets, type_of_target
    from sklearn.utils.validation import check_is_fitted, column_or_1d
except ImportError as error:
    raise ImportError(f"TextClassifier {missing_extra('sklearn', 'sklearn') or error}.") from error

_NAMED = ("learner", "templates", "weighting", "seed", "recipe")


def _is_option(name: str) -> bool:
    """Of any learner, since the learner may be set afterwards."""
    owners = (*LEARNERS, FeatureOptions, Protocol, Decision)
    return "." in name or any(name.replace("_", "-") in owner.options() for owner in owners)


def _with_threshold_on_the_first_class(recipe: Recipe) -> Recipe:
    """The two scores are opposites. One step further down, a score on the threshold is still not above it."""
    threshold = recipe.decision.threshold
    if threshold is None:
        return recipe
    return recipe.with_settings({"threshold": math.nextafter(-threshold, -math.inf)})


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose input is raw texts.

    It takes the arguments of `workbench.train`, and `GridSearchCV` can search over any of them.

    Args:
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: Feature templates, as names such as "words" or as instances.
        weighting: How counts become values, such as "binary" or "tfidf".
        seed: The random seed. The same seed gives the same model.
        recipe: A saved recipe, as a dictionary. Other arguments override it.
        options: Options of the learner or the features, such as `C=1.0` or `min_count=2`. With
            `threshold`, `classes_[1]` is chosen when `decision_function` is above it.

    Attributes:
        classes_: Once fitted, the sorted labels, of shape (classes,).
        model_: Once fitted, a `workbench.Model`.

    >>> texts = ["win a prize", "win cash", "see you soon", "see you at six"]
    >>> classifier = workbench.TextClassifier("naive-bayes", ["words"]).fit(texts, [1, 1, 0, 0])
    >>> classifier.score(["win a car", "see you there"], [1, 0])
    1.0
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

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["_options"][name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        """In scikit-learn every parameter is an attribute, so `classifier.C = 0.5` sets an option."""
        if name not in _NAMED and "_options" in vars(self) and (name in self._options or _is_option(name)):
            self.set_params(**{name: value})
        else:
            super().__setattr__(name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The named arguments, and the options that were given.

        Args:
            deep: Makes no difference, as there is no estimator inside.

        >>> workbench.TextClassifier("svm", C=0.5).get_params()["C"]
        0.5
        """
        return {name: getattr(self, name) for name in _NAMED} | self._options

    def set_params(self, **params: Any) -> Self:
        """Change arguments, and return the classifier.

        Args:
            params: As for the constructor. Options depend on the learner and templates, so `fit` checks them.

        >>> workbench.TextClassifier("svm").set_params(learner="maxent").learner
        'maxent'
        """
        for name in params.keys() & _NAMED:
            setattr(self, name, params.pop(name))
        self._options = self._options | params
        return self

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Learn from every text, and return the classifier.

        Args:
            X: Strings, of shape (texts,), in which [[word]] marks a target.
            y: Labels, of shape (texts,); or for several labels a text, 0 and 1 of shape (texts, labels).

        >>> texts = ["win a prize", "win cash", "see you soon", "see you at six"]
        >>> classifier = workbench.TextClassifier("naive-bayes", ["words"]).fit(texts, [1, 1, 0, 0])
        >>> classifier.classes_.tolist()
        [0, 1]
        """
        if type_of_target(y) == "multilabel-indicator":
            marks = np.asarray(y.toarray() if hasattr(y, "toarray") else y) != 0
            classes = np.arange(marks.shape[1])
            names = list(map(str, classes))
            corpus = replace(
                Corpus.from_texts(X, [""] * len(marks)), labels=label_sets(marks, names), multi_label=True
            )
        else:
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
        if "threshold" in self._options and names != sorted(names) and len(names) == 2:
            recipe = _with_threshold_on_the_first_class(recipe)
        self.model_ = train_model(corpus, recipe, Progress())[0]
        self.classes_ = classes
        # The model orders classes as text, in which 10 comes before 2.
        self._columns = np.array(
            [self.model_.classes.index(name) if name in self.model_.classes else -1 for name in names]
        )
        return self

    def _apply(self, X: Iterable[str]) -> Predictions:
        check_is_fitted(self)
        return self.model_.apply(X, Progress())

    def _in_order(self, table: Array, absent: float) -> Array:
        """A label that no training text had has no column in the model."""
        return np.where(self._columns >= 0, table[:, self._columns], absent)

    def predict(self, X: Iterable[str]) -> Array:
        """Labels of shape (texts,), of the type that `fit` was given.

        If `fit` was given a table of 0 and 1, the result is such a table too.

        Args:
            X: Strings, of shape (texts,).

        >>> texts = ["win a prize", "win cash", "see you soon", "see you at six"]
        >>> classifier = workbench.TextClassifier("naive-bayes", ["words"]).fit(texts, [1, 1, 0, 0])
        >>> classifier.predict(["win a car", "see you there"]).tolist()
        [1, 0]
        """
        found = self._apply(X)
        if found.marks is not None:
            return self._in_order(found.marks, 0).astype(np.int64)
        return self.classes_[np.argsort(self._columns)[found.predicted]]

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Probabilities of shape (texts, classes). Columns follow `classes_`.

        Args:
            X: Strings, of shape (texts,).

        >>> texts = ["win a prize", "win cash", "see you soon", "see you at six"]
        >>> classifier = workbench.TextClassifier("naive-bayes", ["words"]).fit(texts, [1, 1, 0, 0])
        >>> classifier.predict_proba(["win a car", "see you there", "hello"]).shape
        (3, 2)
        """
        return self._in_order(np.asarray(self._apply(X).calibrated(Progress()).probabilities), 0)

    def decision_function(self, X: Iterable[str]) -> Array:
        """Scores of shape (texts, classes); with two classes, those of the second, of shape (texts,).

        Args:
            X: Strings, of shape (texts,).

        >>> texts = ["win a prize", "win cash", "see you soon", "see you at six"]
        >>> classifier = workbench.TextClassifier("naive-bayes", ["words"]).fit(texts, [1, 1, 0, 0])
        >>> classifier.decision_function(["win a car", "see you there", "hello"]).shape
        (3,)
        """
        scores = self._in_order(np.asarray(self._apply(X).scores), -np.inf)
        return scores[:, 1] if len(self.classes_) == 2 and not self.model_.multi_label else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags
