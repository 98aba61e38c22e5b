"""A linear classifier whose weights a student types, set beside the weights that a learner finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.probabilistic.maxent import MaxEnt
from workbench.engine.runs.run import Run
from workbench.engine.runs.worksheet import HandWeight

# The feature that every text has.
BIAS = "(bias)"
_MOST_MATCHES = 20_000


@dataclass(frozen=True, eq=False)
class HandTrial:
    """Three models' answers for the same held-out documents."""

    weights: Sequence[HandWeight]
    by_hand: Evaluation
    # MaxEnt, given only the features that were typed, and then the run's own learner with all of its own.
    learnt: Evaluation
    whole: Evaluation
    # For each typed weight: the training documents that have its feature, and the weight that MaxEnt found.
    documents: Array
    learnt_weights: Array
    # Held-out documents by typed weights: whether the document has the feature.
    present: Array

    def reasons(self, at: int) -> list[HandWeight]:
        """The weights that counted for the held-out document at a position."""
        return [each for each, has in zip(self.weights, self.present[at], strict=True) if has]


def can_set_by_hand(run: Run) -> bool:
    plain = run.corpus.has_standalone_texts and run.scheme.exclusive
    return plain and run.learner.uses_templates and not run.learner.reads_codebook


def _held_out(run: Run, task: str) -> Evaluation:
    if not can_set_by_hand(run):
        raise WorkbenchError(
            "Weights can be set by hand only if each text has one label, and the run uses "
            "templates. Choose svm."
        )
    if run.evaluation is None or run.split.scores_test or not (found := run.evaluation.for_task(task)):
        raise WorkbenchError(
            "Your weights are scored on a validation set or by cross-validation. Choose a run that was "
            "scored in one of those ways."
        )
    return found


def first_weights(run: Run, task: str) -> list[HandWeight]:
    """A bias for the commonest class, which then wins wherever no other weight counts."""
    rows = run.experiment.task_rows(task, run.split.train)
    commonest = np.bincount(run.corpus.y[rows], minlength=1).argmax()
    return [HandWeight(BIAS, run.corpus.classes[commonest], 1.0)] if len(rows) else []


def feature_named(run: Run, task: str, typed: str, progress: Progress) -> str:
    """The full name of a feature. Of those that a bare word could mean, it is the one in most documents."""
    if (typed := " ".join(typed.split())) == BIAS:
        return BIAS
    space, _ = run.experiment.matrix(run.recipe, run.experiment.task_rows(task, run.split.train), progress)
    if space.column(typed) is not None:
        return typed
    columns = space.search(typed)
    columns = columns[np.argsort(-space.document_frequency[columns].astype(np.int64), kind="stable")]
    names = space.names(columns[:_MOST_MATCHES])
    for name in names:
        if typed.casefold() in (name.casefold(), name.partition(":")[2].casefold()):
            return name
    cure = (
        f"Did you mean “{names[0]:.60}”?"
        if names
        else ("Try another word, or change By hand to Table to see all the features.")
    )
    raise WorkbenchError(f"No training document has the feature “{typed:.60}”. {cure}")


def _presence(X: Matrix, space: FeatureSpace, features: Sequence[str]) -> Array:
    found = np.zeros((X.shape[0], len(features)), bool)
    for at, name in enumerate(features):
        if name == BIAS:
            found[:, at] = True
        elif (column := space.column(name)) is not None:
            found[:, at] = X[:, [column]].toarray()[:, 0] != 0
    return found


def _sparse(present: Array) -> Matrix:
    return scipy_sparse().csr_matrix(present.astype(np.float32))


def try_weights(run: Run, task: str, weights: Sequence[HandWeight], progress: Progress) -> HandTrial:
    """Under cross-validation, MaxEnt is trained for each fold, and its weights are the mean of the folds'."""
    whole, experiment, classes = _held_out(run, task), run.experiment, run.corpus.classes
    weights = [each for each in weights if each.label in classes]
    features = list(dict.fromkeys([BIAS, *(each.feature for each in weights)]))
    places = [features.index(each.feature) for each in weights]
    labels = [classes.index(each.label) for each in weights]
    present, learnt = np.zeros((len(whole), len(features)), bool), whole.predicted.copy()
    present[:, 0] = True
    tables, documents = [], []
    # Counts, since TF-IDF gives 0 to a word that every text has.
    recipe = replace(run.recipe, weighting="count")
    for pair in run.split.pairs:
        train, held = (experiment.task_rows(task, np.sort(rows)) for rows in pair)
        # A rare target word may have too little to learn from in a fold.
        if not (len(held) and experiment.can_learn(recipe, train)):
            continue
        space, dataset = experiment.matrix(recipe, train, progress.quiet())
        at = whole.rows.searchsorted(held)
        present[at] = _presence(space.transform(experiment.cache, held, progress.quiet()), space, features)
        known = _presence(dataset.X, space, features)
        # The first feature is the bias, which MaxEnt has already.
        used = np.arange(len(features)) > 0
        model = MaxEnt(C=1).solve(
            Dataset(_sparse(known & used), dataset.y, dataset.classes), progress.quiet()
        )
        to_corpus = ClassMap(dataset.classes, classes)
        learnt[at] = to_corpus.widen_ids(model.decide(model.scores(_sparse(present[at] & used))))
        table = model.class_weights().astype(float)
        table[0] = model.scores(_sparse(np.zeros((1, len(features)))))[0]
        # A typed weight lifts one class above the others, so a learnt one is measured in the same way.
        count = len(dataset.classes)
        lead = (table - table.mean(axis=1, keepdims=True)) * count / max(count - 1, 1)
        tables.append(to_corpus.widen_columns(lead, 0.0))
        documents.append(known.sum(axis=0))
    if not tables:
        raise WorkbenchError("This word has too few labelled texts to try weights on. Choose another word.")
    typed = np.zeros((len(features), len(classes)))
    np.add.at(typed, (places, labels), [each.weight for each in weights])
    sizes = np.bincount(run.corpus.y[experiment.task_rows(task, run.split.train)], minlength=len(classes))
    # A tie goes to the commoner class.
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    by_hand = order[(present @ typed).round(9)[:, order].argmax(axis=1)]
    return HandTrial(
        weights,
        replace(whole, predicted=by_hand, before_vote=by_hand),
        replace(whole, predicted=learnt, before_vote=learnt),
        whole,
        np.mean(documents, axis=0).round().astype(int)[places],
        np.mean(tables, axis=0)[places, labels],
        present[:, places],
    )
