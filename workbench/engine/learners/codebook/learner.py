"""The learner that starts from a codebook."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse, unit_rows
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.codebook.descriptions import (
    adapted,
    by_cosine,
    scores_of,
    weight_of_unlabelled,
)
from workbench.engine.learners.codebook.labels import Labelled, corrected, refitted, spread_guesses
from workbench.engine.learners.codebook.neighbours import NeighbourGraph
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import inner_splits
from workbench.engine.learners.linear.svm import SVM
from workbench.engine.learners.weights import Linear
from workbench.engine.learners.wrappers.binary import answer_all

UNLABELLED = "unlabelled texts learnt from"
_FOLDS, _ENOUGH_HELD_OUT = 3, 200
# The labels per class at which the SVM counts as much as the vectors' model.
_EVEN_AT = 15
# Takes an SVM's scores to about the scale of log probabilities.
_SVM_SCALE = 4.0
# How much a name counts beside its description, in the search for its texts among the unlabelled ones.
# It is used nowhere else until there are labels, since it may be a mere code such as "neg".
_NAME = 0.3


@dataclass(frozen=True, eq=False, kw_only=True)
class CodebookDataset(Dataset):
    """`X` and `y` hold the labelled texts alone, so a class may have no row. Only they are ever held out."""

    # A row for each class's name, and one for its description, or else for its name again.
    names: Matrix
    descriptions: Matrix
    examples: Matrix
    # Examples by classes.
    example_marks: Array
    # The columns of the pretrained vectors, if there are any, and what each has been multiplied by.
    vector_columns: Rows
    stretch: Array
    # For senses, what a text's vectors are first compared with, in place of those of `descriptions`.
    glosses: Array | None = None
    graph: NeighbourGraph | None = None
    # How many of its texts have no label.
    unlabelled: int = 0

    @property
    def marks(self) -> Array:
        return self.y if self.y.ndim == 2 else self.y[:, None] == np.arange(len(self.classes))

    def vectors(self, X: Matrix) -> Array:
        return X[:, self.vector_columns].toarray() / self.stretch

    @property
    def meanings(self) -> Array:
        """A vector for each class, from its name and its description."""
        return unit_rows(self.vectors(self.descriptions) + _NAME * self.vectors(self.names))

    @property
    def labelled(self) -> Labelled:
        """The labelled texts, and then the examples."""
        marks = np.vstack([self.marks, self.example_marks])
        # A text that has none of several labels counts equally towards every class.
        marks = (marks | ~marks.any(axis=1, keepdims=True)).astype(np.float32)
        vectors = np.vstack([self.vectors(self.X), self.vectors(self.examples)])
        return Labelled(vectors, marks / marks.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class CodebookLearner(Learner):
    """A weighted sum of two linear models, which both learn from the codebook and from the labels.

    The first reads only the pretrained vectors. It starts as the cosine between a text and each description,
    and is then corrected by the unlabelled texts and by the labels. The second is an SVM on all the features,
    whose share grows with the number of labels.
    """

    name = "codebook"
    title = "Codebook and labels"
    help = "Starts from your descriptions of the classes, and learns from labels and unlabelled texts too."
    example = (
        'Even with no labels, it gives "they charged me twice" the class that you described as "Fees: a '
        'charge that the bank added".'
    )
    reads_codebook = True

    unlabelled: bool = option(
        True,
        "Also learn from the texts that have no label. Workbench first checks whether they are likely to "
        "help, and ignores them if not.",
        label="Unlabelled texts",
    )

    @classmethod
    def takes_any_rows(cls) -> bool:
        return False

    @classmethod
    def refusal(cls, data: OfKind) -> str:
        if data.codebook and data.has_standalone_texts:
            return ""
        return (
            f"{cls.name} learns from descriptions of the classes, and there are none. Write a codebook first."
        )

    def for_points(self) -> Learner:
        return SVM()

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        assert isinstance(dataset, CodebookDataset)
        columns, used = dataset.vector_columns, False
        per_class = (len(dataset.y) + len(dataset.example_marks)) / len(dataset.classes)
        if share := per_class / (per_class + _EVEN_AT) if len(columns) else 1:
            table = share * _svm(dataset, progress.part(0, 0.4))
        else:
            table = np.zeros((dataset.width + 1, len(dataset.classes)), np.float32)
        if len(columns):
            progress.update("Learning from the codebook", 0.4)
            on_vectors, used = _on_vectors(dataset, progress)
            if dataset.y.ndim == 2:
                # A text gets a second label only if that suits it as well as most texts' best label does.
                usual = dataset.graph.vectors if dataset.graph else dataset.meanings
                on_vectors[-1] -= np.median(scores_of(usual, on_vectors).max(axis=1))
            table[columns] += (1 - share) * on_vectors[:-1] / dataset.stretch[:, None]
            table[-1] += (1 - share) * on_vectors[-1]
        if dataset.y.ndim == 1:
            # That changes no answer, and two classes then score -s and +s.
            table -= table.mean(axis=1, keepdims=True)
        model = Linear(table[:-1], table[-1].astype(np.float64))
        yield Snapshot(1, lambda: model, facts={UNLABELLED: dataset.unlabelled if used else 0})


def _svm(dataset: CodebookDataset, progress: Progress) -> Array:
    """Its weights, with the bias as a last row. Each name and description is one more labelled text."""
    X = scipy_sparse().vstack(
        [dataset.X, dataset.examples, dataset.names, dataset.descriptions], format="csr"
    )
    own = np.eye(len(dataset.classes), dtype=bool)
    marks = np.vstack([dataset.marks, dataset.example_marks, own, own])
    # A sum of two models needs no exact optimum of either.
    *_, last = answer_all(SVM(tolerance=0.03), Dataset(X, marks, dataset.classes, dataset.seed), progress)
    model = last.parameters()
    assert isinstance(model, Linear)
    return _SVM_SCALE * np.vstack([model.weights, model.bias], dtype=np.float32)


def _on_vectors(dataset: CodebookDataset, progress: Progress) -> tuple[Array, bool]:
    """The model of the pretrained vectors, and whether it learnt from the unlabelled texts."""
    meanings, labelled, graph = dataset.meanings, dataset.labelled, dataset.graph
    plain = by_cosine(dataset.vectors(dataset.descriptions) if dataset.glosses is None else dataset.glosses)
    if graph is None:
        return corrected(plain, labelled, progress), False
    weight = weight_of_unlabelled(meanings, graph)
    start = adapted(plain, meanings, graph, weight, progress)
    if not len(labelled):
        return start, weight > 0
    at, won, lost = graph.closest(labelled.vectors, progress), 0, 0
    # Cross-validation, with and without the unlabelled texts. The examples come last, and are never held out.
    for _, held in inner_splits(dataset, _FOLDS, _ENOUGH_HELD_OUT):
        kept = labelled.without(held)
        alone = scores_of(labelled.vectors[held], corrected(plain, kept, progress))
        helped = spread_guesses(corrected(start, kept, progress), kept, np.delete(at, held), graph, progress)
        before, after = (dataset.marks[held, each.argmax(axis=1)] for each in (alone, helped[at[held]]))
        won, lost = won + int((after & ~before).sum()), lost + int((before & ~after).sum())
    # In standard deviations of what chance would give.
    gain = (won - lost) / max(won + lost, 1) ** 0.5
    if gain < -1:
        return corrected(plain, labelled, progress), False
    table = corrected(start, labelled, progress)
    # The less weight the unlabelled texts had before there were labels, the clearer their gain must be.
    # Spreading gives each text one class, so with several labels a text the gain must always be clear.
    if gain < np.interp(weight if dataset.y.ndim == 1 else 0, (0, 0.5, 1), (2, 0, -1)):
        return table, weight > 0
    return refitted(table, labelled, at, graph, progress), True
