"""A trained classifier, and the contents of a model: one classifier for each task."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, holding
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import Kind, OfKind
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Codebook
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.base import Learner
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.weights import Linear
from workbench.engine.model.held_out_scores import HeldOutScores
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.model.schemes.base import LabelScheme

# The factor that turns scores into log probabilities, and the held-out scores, which format 1 lacks.
Measured = tuple[float, HeldOutScores | None]


class UnlearntWord(WorkbenchError):
    def __init__(self, word: str) -> None:
        super().__init__(f'No training document has the target word "{word}". Choose another word.')


class Calibration:
    """How a classifier scores on held-out texts. Finding out takes several fits, so it waits until wanted."""

    def __init__(
        self, measured: Measured | Callable[[Progress], Measured], probabilistic: bool = False
    ) -> None:
        self._measured, self._probabilistic = measured, probabilistic
        self._lock = threading.Lock()

    def scale(self, progress: Progress) -> float:
        return 1.0 if self._probabilistic else self._measure(progress)[0]

    def held_out(self, progress: Progress) -> HeldOutScores | None:
        return self._measure(progress)[1]

    def _measure(self, progress: Progress) -> Measured:
        with holding(self._lock, progress):
            if callable(self._measured):
                self._measured = self._measured(progress)
            return self._measured


@dataclass(frozen=True, eq=False)
class Classifier:
    """The classifier for one task: a whole corpus, or one of its target words."""

    classes: tuple[str, ...]
    # Training documents by class.
    class_counts: tuple[int, ...]
    preprocessor: Preprocessor
    parameters: Parameters
    calibration: Calibration
    # The lower-case forms by which the target is found in unmarked text.
    target_forms: tuple[str, ...] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    # The training documents, where those are not the sum of `class_counts`.
    learnt: int = 0

    @property
    def documents(self) -> int:
        return self.learnt or sum(self.class_counts)

    def inputs(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Any:
        """What its parameters score these rows from."""
        if type(self.parameters) is Linear and isinstance(self.preprocessor, FeatureSpace):
            return self.preprocessor.arrays(cache, rows, progress)
        return self.preprocessor.transform(cache, rows, progress)

    @property
    def space(self) -> FeatureSpace:
        """Its named features. Only a view of weights, or of a matrix, needs them."""
        if not isinstance(self.preprocessor, FeatureSpace):
            raise WorkbenchError(
                "This model reads raw text, so it has no features or weights to show. "
                "Choose a learner that has, such as svm."
            )
        return self.preprocessor


@dataclass(frozen=True, eq=False, repr=False)
class ModelContents(OfKind):
    recipe: Recipe
    tasks: Mapping[str, Classifier]
    # The kind of corpus that it learnt from, and which of its documents, in words.
    kind: Kind = "texts"
    learnt_from: str = ""
    # What each column of its training table was used for.
    roles: Mapping[str, str] = field(default_factory=dict)
    multi_label: bool = False
    codebook: Codebook = NO_CODEBOOK

    @classmethod
    def of(cls, corpus: Corpus, recipe: Recipe, tasks: Mapping[str, Classifier], learnt_from: str) -> Self:
        classes = {name for task in tasks.values() for name in task.classes}
        codebook = corpus.codebook.of_classes(classes & set(corpus.codebook.names))
        return cls(recipe, tasks, corpus.kind, learnt_from, corpus.roles, corpus.multi_label, codebook)

    @cached_property
    def classes(self) -> list[str]:
        """The labels, in code-point order, which is the order of the columns of scores.

        >>> model = workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"])
        >>> model.classes
        ['ham', 'spam']
        """
        return sorted({name for task in self.tasks.values() for name in task.classes})

    @property
    def documents(self) -> int:
        """How many it was trained on."""
        return sum(task.documents for task in self.tasks.values())

    @property
    def training_warnings(self) -> list[str]:
        return [warning for task in self.tasks.values() for warning in task.warnings]

    @cached_property
    def class_ids(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.classes)}

    def ids_of(self, task: Classifier) -> Array:
        """Where each class of one of its classifiers is in `classes`."""
        return np.array([self.class_ids[name] for name in task.classes], np.int32)

    def classifier_for(self, word: str) -> Classifier:
        """For a view of what was learnt about one target word. It refuses if nothing was."""
        if word not in self.tasks:
            raise UnlearntWord(word)
        if isinstance((task := self.tasks[word]).preprocessor, FeatureSpace) and not task.preprocessor.size:
            why = "has only one sense" if len(task.classes) == 1 else "gets no features"
            raise WorkbenchError(
                f'"{word}" {why} in the training documents, so the model always gives it the same answer. '
                "Choose another word."
            )
        return task

    def chance_of_known_sense(self, task: Classifier) -> float:
        """For a word that had one sense in training, the chance that its next use has that sense. Else 1.

        Take the words that were seen once more than this one, and leave out each use in turn. Where the rest
        have one sense, count whether the use left out has it too. One word of each kind is added, so a model
        with no such words follows Laplace's rule of succession.
        """
        if len(task.classes) > 1 or "" in self.tasks:
            return 1.0
        seen, words = task.documents, self._words_by_sense_counts
        same = (seen + 1) * (words[seen + 1,] + 1)
        other = words[1, seen] * (2 if seen == 1 else 1) + 1
        return same / (same + other)

    @cached_property
    def _words_by_sense_counts(self) -> Counter[tuple[int, ...]]:
        return Counter(tuple(sorted(task.class_counts)) for task in self.tasks.values())

    @cached_property
    def first_task(self) -> str:
        """The target word to show first: one that has several senses, if any does."""
        return max(self.tasks, key=lambda word: len(self.tasks[word].classes) > 1)

    @cached_property
    def scheme(self) -> LabelScheme:
        return scheme_for(self, self.recipe.decision)

    @cached_property
    def learner(self) -> Learner:
        """The recipe's learner, wrapped if this kind of label needs that."""
        return self.scheme.learner(self.recipe.learner)

    @cached_property
    def size(self) -> int:
        """The bytes of what it learnt. An array that its tasks share counts once."""
        arrays = [each for task in self.tasks.values() for each in task.parameters.to_saved()[1].values()]
        return sum({id(each): each.nbytes for each in arrays}.values())

    @cached_property
    def fields(self) -> list[str]:
        """The fields and numeric columns that it reads beside the text."""
        needs = (task.preprocessor.needs.get("metadata", ()) for task in self.tasks.values())
        return list(dict.fromkeys(name for names in needs for name in names))

    @cached_property
    def task_of_form(self) -> dict[str, str]:
        # Where words share a form, as "bank.n" and "bank.v" do, the commoner one takes it.
        by_size = sorted(self.tasks, key=lambda task: self.tasks[task].documents)
        return {form: task for task in by_size for form in self.tasks[task].target_forms}

    @cached_property
    def _field_features(self) -> set[str]:
        spaces = [task.space for task in self.tasks.values()]
        return {name for space in spaces for name in space.names(space.ranges.get("metadata", ()))}

    def reads_as_number(self, field: str) -> bool:
        """A number's feature is named after its column alone; a category's has the value too."""
        return f"metadata:{' '.join(field.split())}" in self._field_features
