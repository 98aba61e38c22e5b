"""What every learner declares and does, and how it reports on its training."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.cost import Cost
from workbench.engine.learners.dataset import Dataset, Scored
from workbench.engine.learners.parameters import Parameters, Workings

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
