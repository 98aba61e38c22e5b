"""What every learner is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, Saved
from workbench.engine.base.errors import NegativeValues, WorkbenchError
from workbench.engine.base.options import Configurable
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.sentences import bounds_of
from workbench.engine.jit.sparse_rows import take_rows
from workbench.engine.learners.cost import Cost
from workbench.engine.learners.weights_by_class import WeightsByClass

Namer = Callable[[Sequence[int]], list[str]]
# What a learner is given: a sparse matrix of features, each text's words in order, the texts as strings, or
# the texts with the places of their targets.
Reads = Literal["features", "tokens", "text", "targeted text"]
# What a trained model may be able to show.
# "before training" is the last layer of a pretrained network, both as it came and as it was trained.
Capability = Literal[
    "weights", "contributions", "rules", "hidden layer", "word vectors", "phrases", "before training"
]
WEIGHTS: frozenset[Capability] = frozenset({"weights", "contributions"})
MarginLoss = Literal["0-1", "hinge", "squared hinge", "logistic", "perceptron"]
# Columns of a table: each has a heading, and a number for each feature.
Workings = list[tuple[str, Array]]


def _numbered(columns: Sequence[int]) -> list[str]:
    return [f"x{column + 1}" for column in columns]


@dataclass(frozen=True, eq=False)
class Inputs:
    """The rows to be scored. For tokens, `sentences` gives the number of each row's sentence."""

    X: Matrix
    sentences: Array | None = None
    # For parameters that are slow to score with.
    progress: Progress = field(default_factory=Progress)

    @property
    def bounds(self) -> Array:
        """Where each sentence starts, and where the last ends. With no sentences, each row is one."""
        return np.arange(self.X.shape[0] + 1) if self.sentences is None else bounds_of(self.sentences)


class Scored(NamedTuple):
    """A learner's answers for some rows of its own dataset, in rising order."""

    rows: Rows
    scores: Array
    predicted: Array
    # With several labels a text, rows by labels.
    marks: Array | None = None


class ScoredPhrases(NamedTuple):
    texts: tuple[str, ...]
    # Phrases by classes.
    scores: Array


def rows_of(X: Matrix, rows: Rows, progress: Progress) -> Matrix:
    return take_rows(X, rows, progress) if X.ndim == 2 else X[rows]


def batches(rows: int, sentences: Array | None, size: int) -> list[slice]:
    """Stretches of about `size` rows that cut no sentence."""
    starts = np.arange(0, rows, size)
    if sentences is not None:
        starts = np.unique(sentences.searchsorted(sentences[starts]))
    return [slice(*ends) for ends in pairwise([*starts.tolist(), rows])]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training data. Every class has at least one row."""

    # One row for each document, in the form that the learner reads: a sparse matrix, or an array of strings.
    X: Matrix
    # int32 indices in `classes`, which are in code-point order. Of two classes, the second is positive.
    # With several labels a text it is bool, rows by labels, and only `PerLabel` passes it on to a learner.
    y: Array
    classes: tuple[str, ...]
    seed: int = 0
    # Gives each row's group; copies of a text share one, and stay together when a learner holds rows out.
    groups: Callable[[], Array] | None = None
    # A table of numbers or points in a plane, where the bias should be free of the penalty.
    numeric: bool = False
    feature_names: Namer = _numbered
    # Of tokens, as in `Inputs`.
    sentences: Array | None = None
    # Each template's columns, and those that new texts may well lack.
    columns: Mapping[str, range] = field(default_factory=dict)
    unreliable: range = range(0)
    # Gives some of its rows as they would be if the features had been fitted on some others alone.
    as_new: Callable[[Matrix, Matrix], Matrix] = lambda X, _: X
    # Each row's target word as a number from 0, for a learner that `shares_target_words`.
    tasks: Array | None = None
    # The main score of some answers, for a costly learner to choose by. Higher is better.
    judge: Callable[[Scored], float] | None = None

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.X, self.sentences)

    @property
    def width(self) -> int:
        """The number of features, which is 0 for raw texts."""
        return self.X.shape[1] if self.X.ndim == 2 else 0

    def subset(self, rows: Rows, progress: Progress | None = None) -> "Dataset":
        """These rows alone. They must include every class."""
        groups, X = self.groups, rows_of(self.X, rows, progress or Progress())
        sentences = None if self.sentences is None else self.sentences[rows]
        return replace(
            self, X=X, y=self.y[rows], groups=groups and (lambda: groups()[rows]), sentences=sentences
        )

    def class_sizes(self) -> Array:
        return self.y.sum(axis=0) if self.y.ndim == 2 else np.bincount(self.y, minlength=len(self.classes))

    def row_weights(self, class_weight: str) -> Array:
        """Ones, or when "balanced" weights of mean 1 that give every class the same total."""
        if class_weight == "balanced":
            return len(self.y) / (len(self.classes) * self.class_sizes()[self.y])
        return np.ones(len(self.y))

    def refuse_negative_values(self, method: str, cure: str) -> None:
        if self.X.nnz and self.X.data.min() < 0:
            (name,) = self.feature_names([int(self.X.indices[self.X.data.argmin()])])
            remedy = (
                "A table's numbers are centred on their means, which puts some below zero, so"
                if self.numeric
                else "Switch off the template that makes it, or"
            )
            raise NegativeValues(
                f'{method} cannot use negative values, and the feature "{name}" has some. {remedy} {cure}.'
            )


def saved_array(saved: Saved, name: str, dtype: Any, shape: tuple[int | None, ...]) -> Array:
    """A finite array from a model file, as kernels take it. None in `shape` allows any length."""
    array = saved[1].get(name)
    if array is None or array.dtype != dtype or array.ndim != len(shape):
        raise ValueError(f'the array "{name}" is missing or of the wrong kind')
    if any(wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)):
        raise ValueError(f'the array "{name}" has the wrong shape')
    if not np.isfinite(array).all():
        raise ValueError(f'the array "{name}" holds a value that is not finite')
    return np.require(array, requirements=["C", "A", "W"])


class Parameters(ABC):
    """What a learner learnt. It gives `class_weights`, `explain` and `hidden` if its learner shows them."""

    # Names the subclass in a model file.
    kind: ClassVar[str]
    # Every subclass that names a kind, so that a new learner's files load with no further registration.
    kinds: ClassVar[dict[str, type["Parameters"]]] = {}

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Parameters.kinds[cls.kind] = cls

    @abstractmethod
    def scores(self, X: Matrix) -> Array:
        """float64 documents by classes, never NaN. Two classes score -s and +s."""

    def scores_for(self, inputs: Inputs) -> Array:
        """As `scores`. Slow parameters report to `inputs.progress` here, and so can be cancelled."""
        return self.scores(inputs.X)

    def tag(self, inputs: Inputs) -> tuple[Array, Array] | None:
        """The scores and answers of whole sentences, or None if each token is labelled alone."""
        return None

    def decide(self, scores: Array) -> Array:
        """The class with the highest score; a tie goes to the first."""
        return np.argmax(scores, axis=1)

    def hidden(self, X: Matrix) -> list[Array]:
        """For a network, documents by units for each hidden layer."""
        return []

    def part_read(self, document: Any) -> tuple[int, int]:
        """For a learner of targeted text, the stretch of a document's characters that it reads."""
        return 0, len(document.text)

    def last_layer(self, X: Matrix, progress: Progress) -> Array:
        """For a learner that shows "before training", documents by the units of its last hidden layer."""
        raise NotImplementedError

    def output_scores(self, last_layer: Array) -> Array:
        """The scores that follow from `last_layer`."""
        raise NotImplementedError

    def mixed(self, mix: Array) -> "Parameters":
        """With scores that are the old ones times `mix`, for a learner that takes several labels itself."""
        raise NotImplementedError

    def scored_phrases(self) -> ScoredPhrases:
        """For a learner that shows "phrases": short phrases, and how far each scores above their mean."""
        raise NotImplementedError

    def phrases(self, label: int) -> list[tuple[list[int], float]]:
        """Where words count together: the runs of columns that speak most for a class, each with how much."""
        return []

    def class_weights(self) -> Array:
        """Features by classes: how much each feature speaks for each class. Both columns for two classes."""
        raise NotImplementedError

    def by_class(self) -> WeightsByClass:
        """The same weights, for code that must also serve a model with very many classes."""
        return WeightsByClass(self.class_weights())

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        """For a one-row matrix, the bias by class and the contributions by (`x.indices`, class).

        They add up to the scores.
        """
        raise NotImplementedError

    def workings(self, label: int, progress: Progress) -> Workings:
        """What the weights of one class were made from, where the parameters keep that."""
        return []

    @abstractmethod
    def to_saved(self) -> Saved: ...

    @classmethod
    @abstractmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> "Parameters":
        """Rebuild from a file. Raises ValueError on any wrong shape or index, since kernels check none."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Training so far. The last one that `fit` yields holds the result."""

    epoch: int
    # Builds the weights as they stand. Call it before asking for the next snapshot.
    parameters: Callable[[], Parameters]
    # Computes the objective as it stands, on the same terms; None for a learner that has none.
    objective: Callable[[], float] | None = None
    mistakes: int | None = None
    # The epoch whose weights early stopping would keep.
    best_epoch: int | None = None
    # Options that were left to "auto", with the values chosen.
    chosen: Mapping[str, Any] = field(default_factory=dict)
    # Figures for the user by plain name, such as "margin" and "support vectors".
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    # The rest are for a costly learner, which nobody else can afford to score or to train on folds.
    # The epochs done so far, such as 1.25, if it yields between them too.
    passes: float | None = None
    # Its answers for the rows that it learnt from since the last snapshot, and for rows that it holds out.
    recent: Scored | None = None
    held_out: Scored | None = None
    # In the last snapshot: the held-out answers of the kept weights, and each target word's weights.
    kept_held_out: Scored | None = None
    by_task: Sequence[Parameters] = ()


@dataclass(frozen=True)
class Visit:
    """One example, as a mistake-driven learner met it."""

    epoch: int
    row: int
    # By class, before any update.
    scores: Array
    mistake: bool
    # The running weights after the visit.
    weights: Parameters
    # What training would return if it ended here: the average so far, or else the running weights.
    result: Parameters


@dataclass(frozen=True)
class Learner(Configurable, ABC):
    """A learning method with its options. Its docstring states its objective.

    It declares here what it can do, and other code asks that instead of its name.
    """

    title: ClassVar[str]
    reads: ClassVar[Reads] = "features"
    shows: ClassVar[frozenset[Capability]] = WEIGHTS
    default_weighting: ClassVar[str] = "tfidf"
    # Whether each score is a weighted sum of the features and a bias.
    linear: ClassVar[bool] = True
    # What `Parameters.class_weights` holds, for an axis label.
    weight_label: ClassVar[str] = "weight"
    # Whether those are logarithms of probabilities, less their mean over the classes.
    weights_are_logs: ClassVar[bool] = False
    # For an SVM, whether its margins lie between each class and the rest or between rival classes.
    margin_kind: ClassVar[Literal["one-vs-all", "joint"] | None] = None
    # Of two classes and the score f that its loss sees, whether they score -f/2 and +f/2, or -f and +f.
    halves_binary_score: ClassVar[bool] = True
    # Its peak memory for each feature and class, in bytes, while one finished model is kept and another is
    # trained to calibrate it. A recipe that would need too much is refused.
    bytes_a_weight: ClassVar[int] = 8
    # Whether it labels whole sentences, which its parameters `tag`.
    tags_sentences: ClassVar[bool] = False
    # Whether it takes minutes or money. It then starts only when the user asks for that very job, after
    # being shown its `cost`: never for a toggle, Train all, tuning, a curve, labelling or a calibration fold.
    costly: ClassVar[bool] = False
    # Of a costly learner, whether it is the answers that cost, since they come from a server. Training it is
    # then free and needs no consent, but scoring a text that has no stored reply raises `NotSent`.
    asks_server: ClassVar[bool] = False
    # Whether one training serves all the target words of a corpus, where others train once for each.
    shares_target_words: ClassVar[bool] = False
    # Whether it is given a `CodebookDataset`, and so needs no labels. It learns every kind of label itself.
    reads_codebook: ClassVar[bool] = False
    # Options and values for points in a plane, where its defaults for text would hide what there is to see.
    playground_options: ClassVar[tuple[tuple[str, Any], ...]] = ()
    # Its turn among the learners that tuning tries, lowest first. None leaves it out.
    tuning_rank_on_text: ClassVar[int | None] = None
    tuning_rank_on_numbers: ClassVar[int | None] = None

    @property
    def slow_to_train(self) -> bool:
        return self.costly and not self.asks_server

    @property
    def uses_templates(self) -> bool:
        return self.reads == "features"

    @property
    def reads_raw_text(self) -> bool:
        """Whether its model has no list of features or words."""
        return self.reads in ("text", "targeted text")

    @property
    def has_sums(self) -> bool:
        """Whether its answer can be worked out from its features, as a lecture does."""
        return "contributions" in self.shows and not self.reads_raw_text

    def require(self, capability: Capability) -> None:
        """A view calls this first, so that it says why it is empty."""
        if capability not in self.shows:
            cures = {
                "rules": "tree",
                "hidden layer": "mlp",
                "word vectors": "cnn",
                "before training": "transformer",
            }
            lacking = "pretrained layers" if capability == "before training" else capability
            raise WorkbenchError(
                f"{self.title} has no {lacking} to show. "
                f"Choose a learner that has, such as {cures.get(capability, 'svm')}."
            )

    @property
    def margin_loss(self) -> MarginLoss:
        """What training charges for an example, as a function of its margin; "0-1" if it charges none."""
        return "0-1"

    @property
    def one_vs_all(self) -> bool:
        return "one-vs-all" in (self.margin_kind, self.values().get("multiclass"))

    def joint_margin(self, classes: int) -> bool:
        """Whether its loss sees a class's lead over the best rival, and not each class's own score."""
        return self.halves_binary_score if classes == 2 else not self.one_vs_all

    @property
    def traceable(self) -> bool:
        """Whether it learns linear weights from one mistake at a time, and `trace` replays that."""
        return False

    @property
    def probabilistic(self) -> bool:
        """Whether the softmax of the scores is a probability as it is. Other learners are calibrated."""
        return False

    @classmethod
    def takes_any_rows(cls) -> bool:
        return cls.reads == "features" and not cls.tags_sentences

    @classmethod
    def refusal(cls, data: OfKind) -> str:
        """Why it cannot learn from a kind of corpus, if it cannot."""
        if cls.tags_sentences and not data.has_sequences:
            return f"{cls.name} labels each token of a sentence, but this corpus has {data.kind}. Choose svm."
        if cls.reads != "features" and not data.has_standalone_texts:
            return f"{cls.name} reads whole texts, but this corpus has {data.kind}. Choose another learner."
        return ""

    def obstacle(self) -> str:
        """Why it cannot train on this machine, with the cure. Its saved models may still predict."""
        return ""

    def download(self) -> str:
        """What must be fetched before it can train or tell its cost, as a sentence for the user."""
        return ""

    def cost(self, jobs: Sequence[tuple[Self, Dataset, Matrix]], progress: Progress) -> Cost:
        """What these jobs would take. Each has the learner as it is set, a dataset, and rows to score."""
        return Cost()

    def before_training(self, parameters: Parameters, progress: Progress) -> Parameters:
        """For a pretrained network, these parameters with the hidden layers that they started from."""
        raise NotImplementedError

    def for_several_labels(self) -> "Learner | None":
        """The form of this method that learns all of a text's labels at once. None asks for a wrapper."""
        return None

    def for_order(self, order: tuple[str, ...]) -> "Learner | None":
        """The form of this method that uses this order of the classes. None asks for a wrapper."""
        return None

    def for_sentences(self) -> "Learner":
        """The form of this method that suits the tokens of sentences."""
        return self

    def shares_a_pass(self, numeric: bool) -> bool:
        """Whether `fit` takes three or more yes-or-no labels at once, and gives a column for each."""
        return False

    def prunes(self, features: float, classes: int) -> bool:
        """Whether a model of this size keeps only the weights that matter, and comes from `fit_pruned`."""
        return False

    def fit_pruned(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        """As `fit`, for classes or for several labels a text."""
        raise NotImplementedError

    @abstractmethod
    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        """Train, yielding after each epoch, or once for a method without epochs."""

    def trace(self, dataset: Dataset) -> Iterator[Visit]:
        """The steps of `fit`, example by example, for a learner that is `traceable`."""
        raise NotImplementedError

    def workings(
        self,
        parameters: Parameters,
        label: int,
        chosen: Mapping[str, Any],
        dataset: Callable[[], Dataset],
        progress: Progress,
    ) -> Workings:
        """What explains the weights of one class, from the training data that `dataset` builds."""
        return []

    def for_scores(self) -> "Learner":
        """The same method, without any choosing of thresholds, for when only its scores are wanted."""
        return self

    def for_points(self) -> "Learner":
        """The form of this method that suits points in a plane."""
        return self

    def refuse_conflict(self) -> None:
        if reason := self.conflict():
            raise WorkbenchError(reason)

    def solve(self, dataset: Dataset, progress: Progress) -> Parameters:
        """Train to the end."""
        return deque(self.fit(dataset, progress), maxlen=1)[0].parameters()
