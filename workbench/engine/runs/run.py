"""One recipe tried on one corpus: all that plots, tables and reports read."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import one_of_each_kind
from workbench.engine.base.number_format import percent
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.phrases import counted, quoted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import BY_PEOPLE, CHOSEN, IN_POOL
from workbench.engine.corpus.splitting.splits import HANDFUL, NO_ROWS, NOT_ACCURACY, Split, overlap_warnings
from workbench.engine.corpus.splitting.units import exact_units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.space import extract
from workbench.engine.features.templates.files import superseded
from workbench.engine.learners.base import Learner
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.runs.experiment import Experiment, check_classes
from workbench.engine.runs.history import Epoch, OnEpoch, record_history


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A recipe's held-out score. It keeps predictions but no weights, which are refitted on demand.

    Make one with `workbench.evaluate`.

    Attributes:
        recipe: The learner, the templates and their options. `train` and `evaluate` take it as `recipe`.
        warnings: Reasons to doubt the score, such as a class that the training part lacks.

    >>> run = workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", ["words"], cv=3)
    >>> run.accuracy > 0.8
    True
    """

    experiment: Experiment
    recipe: Recipe
    split: Split
    # None when nothing was held out.
    evaluation: Evaluation | None
    # Features by template, in a model of the whole training part.
    feature_counts: Mapping[str, int]
    seconds: float
    # Empty unless the training was watched.
    history: tuple[Epoch, ...] = ()
    warnings: tuple[str, ...] = ()
    # Values chosen for "auto" options, and figures such as the margin. Under k-fold, those of the first fold.
    chosen: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        score = "no score" if self.accuracy is None else f"{self.split.score_name} {percent(self.accuracy)}"
        return f"<Run: {self.recipe.describe()}; {score}>"

    @property
    def corpus(self) -> Corpus:
        return self.experiment.corpus

    @property
    def scheme(self) -> LabelScheme:
        return scheme_for(self.corpus, self.recipe.decision)

    @property
    def learner(self) -> Learner:
        """As it learns this kind of label."""
        return self.scheme.learner(self.recipe.learner)

    @property
    def figures(self) -> dict[str, float]:
        """The further scores of this kind of label, by their keys in `workbench train --json`.

        >>> texts = ["late and rude", "late again", "rude staff", "so late", "how rude"] * 2
        >>> labels = [["late", "rude"], ["late"], ["rude"], ["late"], ["rude"]] * 2
        >>> corpus = workbench.Corpus.from_texts(texts, labels)
        >>> workbench.evaluate(corpus, test=corpus, threshold=0).figures
        {'micro_f1': 1.0, 'precision_at_1': 1.0}
        """
        return {each.key: each.value for each in self.evaluation.figures} if self.evaluation else {}

    @property
    def accuracy(self) -> float | None:
        """The share of held-out documents labelled rightly, or None when nothing was held out.

        >>> run = workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", ["words"], cv=3)
        >>> 0.8 < run.accuracy <= 1
        True
        """
        return self.evaluation.accuracy if self.evaluation else None

    @property
    def macro_f1(self) -> float | None:
        """The mean of the classes' F1, from 0 to 1, or None when nothing was held out.

        >>> run = workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", ["words"], cv=3)
        >>> 0.8 < run.macro_f1 <= 1
        True
        """
        return self.evaluation.macro_f1 if self.evaluation else None

    @property
    def evaluated(self) -> int:
        """How many documents were scored.

        >>> new = workbench.Corpus.from_texts(["free prize", "sorry, I will be home late"], ["spam", "ham"])
        >>> workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", test=new).evaluated
        2
        """
        return len(self.evaluation or ())

    @property
    def caveat(self) -> str:
        """What must be said beside the score, if anything."""
        if self.split.chosen:
            return NOT_ACCURACY
        if self.evaluation is None or self.evaluated >= HANDFUL:
            return ""
        low, high = self.evaluation.interval
        return (
            f"That is only {counted(self.evaluated, 'document')}, so the true accuracy could be anywhere "
            f"from {low:.0%} to {high:.0%}."
        )

    @property
    def obstacles(self) -> list[str]:
        """Why it cannot be refitted, if one of the user's template files has changed or is missing."""
        return [
            f"The template {each.name} {why}." for each in self.recipe.templates if (why := superseded(each))
        ]

    @property
    def features(self) -> int:
        """How many features a model of the whole training part has.

        >>> corpus = workbench.Corpus.from_texts(["good film", "bad film"] * 2, ["+", "-"] * 2)
        >>> new = workbench.Corpus.from_texts(["good book"], ["+"])
        >>> workbench.evaluate(corpus, "naive-bayes", ["words"], test=new).features
        3
        """
        return sum(self.feature_counts.values())

    def model(self, progress: Progress) -> Model:
        """The model of the training part: under k-fold, of all the folds."""
        return self.experiment.model(self.recipe, self.split.train, progress)

    def full_model(self, progress: Progress) -> Model:
        """The same recipe refitted on every labelled row. That opens the test set, if one is sealed."""
        rows = np.setdiff1d(self.corpus.learnable, self.split.pool)
        self.experiment.expose(self.corpus, self.split.test, "a refit learnt from {}", progress)
        return self.experiment.model(self.recipe, rows, progress)

    def first_pair(self, task: str = "") -> tuple[Rows, Rows]:
        """One task's rows learnt from and held out: train and dev, or those of the first fold."""
        train, held = _first_pair(self.split)
        return self.experiment.task_rows(task, train), self.experiment.task_rows(task, held)

    def comparable(self, other: "Run") -> bool:
        """Whether both were scored on the same documents with the same right answers."""
        ours, theirs = self.evaluation, other.evaluation
        if ours is None or theirs is None or len(ours) != len(theirs):
            return False
        if self.corpus is other.corpus:
            return bool(np.array_equal(ours.rows, theirs.rows))
        return all(
            (self.corpus.ids[a], self.corpus.labels[a]) == (other.corpus.ids[b], other.corpus.labels[b])
            and self.corpus.texts[a] == other.corpus.texts[b]
            for a, b in zip(ours.rows.tolist(), theirs.rows.tolist(), strict=True)
        )


def _first_pair(split: Split) -> tuple[Rows, Rows]:
    return next(iter(split.pairs), (split.train, NO_ROWS))


def run_recipe(
    experiment: Experiment,
    recipe: Recipe,
    progress: Progress,
    *,
    split: Split | None = None,
    on_epoch: OnEpoch | None = None,
) -> Run:
    """Train and score on the recipe's own split, or on the one given. `on_epoch` watches the first fit."""
    started = time.perf_counter()
    experiment.check(recipe)
    split = split or experiment.split(recipe, progress.part(0, 0.02))
    if recipe.learner.uses_templates and (split.folds or experiment.corpus.tasks):
        # Folds and words report only their number, which would hide a download or an encoder's minutes.
        extract(experiment.cache, recipe.features, progress, np.union1d(split.train, split.dev))
    watched = on_epoch is not None and not experiment.corpus.tasks
    history = record_history(experiment, recipe, *_first_pair(split), progress, on_epoch) if watched else ()
    pairs = split.pairs or [(split.train, NO_ROWS)]
    first: list[Model] = []

    def score(number: int, progress: Progress) -> tuple[Evaluation, list[str]]:
        train, held = pairs[number]
        model = (experiment.fit if number else experiment.model)(recipe, train, progress.part(0, 0.9))
        if not number:
            first.append(model)
        notes = [note for task in model.tasks.values() for note in task.warnings]
        return experiment.evaluate(model, held, progress.part(0.9, 1)), notes

    parts, notes = zip(*map_threads(score, range(len(pairs)), progress, "Fold"), strict=True)
    counts: Counter[str] = Counter()
    for name, task in first[0].tasks.items():
        rows = experiment.task_rows(name, split.train)
        counts.update(
            (
                experiment.dataset(recipe, rows, progress.quiet())[0] if split.folds else task.preprocessor
            ).counts
        )
    warnings = [
        *split.warnings,
        *class_warnings(experiment.corpus, pairs, recipe),
        *one_of_each_kind(note for some in notes for note in some),
        *_idle_bans(first[0]),
    ]
    lone = first[0].tasks.get("")
    return Run(
        experiment,
        recipe,
        split,
        Evaluation.pooled(parts) if split.pairs else None,
        dict(counts),
        time.perf_counter() - started,
        history,
        tuple(dict.fromkeys(warnings)),
        lone.chosen if lone else {},
        lone.facts if lone else {},
    )


def class_warnings(corpus: Corpus, pairs: list[tuple[Rows, Rows]], recipe: Recipe) -> list[str]:
    """Name the classes that are too rare to be learnt or scored. One that a codebook teaches never is."""
    taught = corpus.codebook.names if recipe.learner.reads_codebook else ()
    unseen = {
        class_id
        for train, held in pairs
        for class_id in np.flatnonzero((corpus.counts_in(held) > 0) & (corpus.counts_in(train) == 0)).tolist()
        if corpus.classes[class_id] not in taught
    }
    # A class that only a test part has is named once, as unseen.
    learnt = {
        corpus.classes[class_id]
        for train, _ in pairs
        for class_id in np.flatnonzero(corpus.counts_in(train)).tolist()
    }
    lone = [name for name, count in corpus.class_counts.items() if count == 1 and name in learnt - {*taught}]
    warnings = (
        [f"Only one example of {quoted(lone, most=8)}: add more, or merge or drop the class."] if lone else []
    )
    if unseen:
        where = "the training part" if len(pairs) == 1 else "the training part of a fold"
        names = quoted((corpus.classes[class_id] for class_id in sorted(unseen)), most=8)
        verb, them = ("is", "it") if len(unseen) == 1 else ("are", "them")
        warnings.append(f"{names} {verb} missing from {where}, so the model cannot predict {them} there.")
    return warnings


def against_test(
    corpus: Corpus, test: Corpus, progress: Progress, *, one_recipe: bool = True
) -> tuple[Experiment, Split]:
    """Both corpora as one experiment, split so as to learn from all of the first and score the second."""
    if len(test.labelled) and not len(test.labelled_by(*BY_PEOPLE)):
        raise WorkbenchError(
            f"Every label in {test.name} came from a model or a rule, so none can be scored against.",
            "Give texts that people labelled, or name their column with {label_column}.",
        )
    if not len(test.labelled):
        raise WorkbenchError(
            f"{test.name} has no labels to score against.", "If they are in a key file, {give key}."
        )
    check_classes(corpus)
    joined = replace(concatenate([corpus, test], ["train", "test"]), name=corpus.name)
    train, scored = corpus.learnable, test.labelled_by(*BY_PEOPLE) + len(corpus)
    chosen = len(test.labelled_by(*CHOSEN, IN_POOL)) > 0
    warnings = overlap_warnings(joined, exact_units(joined, "", progress).first, train, scored)
    return Experiment(joined, one_recipe=one_recipe), Split(
        train,
        scored,
        NO_ROWS,
        scores_test=True,
        warnings=(*warnings, NOT_ACCURACY) if chosen else warnings,
        chosen=chosen,
    )


def _idle_bans(model: Model) -> list[str]:
    spaces = [task.preprocessor for task in model.tasks.values()]
    idle = [ban for ban in spaces[0].idle_bans if all(ban in space.idle_bans for space in spaces)]
    if not idle:
        return []
    exact = (
        "" if spaces[0].settings.options.ban_words else " This recipe takes whole names, such as word:free."
    )
    return [
        f"Leaving out {quoted(idle)} changes nothing: no feature of the training documents matches.{exact}"
    ]
