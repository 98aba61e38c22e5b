"""One recipe tried on one corpus: all that plots, tables and reports read."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.engine.asking.requests import Replies, require_replies
from workbench.engine.base.arrays import Rows
from workbench.engine.base.messages import one_of_each_kind
from workbench.engine.base.parallel import map_in_turn, map_threads
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.splits import HANDFUL, NO_ROWS, NOT_ACCURACY, Split
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.space import extract
from workbench.engine.features.templates.files import superseded
from workbench.engine.learners.base import Learner
from workbench.engine.learners.cost import Consent, agree, refuse
from workbench.engine.model.metrics import Metric
from workbench.engine.model.model import Model
from workbench.engine.model.predicting import requests_for
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.runs.checks import NO_ESTIMATE, Estimate, estimate
from workbench.engine.runs.costly import PlannedFit
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.history import Epoch, OnEpoch, costly_history, record_history
from workbench.engine.runs.training_warnings import class_warnings, idle_ban_warnings


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The result of training one recipe and scoring it on documents that it was not trained on.

    Make one with `workbench.evaluate`.

    Attributes:
        recipe: The learner, the templates and their options. `train` and `evaluate` take it as `recipe`.
        warnings: Reasons to doubt the score, such as a class that has no example in the training set.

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
    # The score on the random checks, if there are some and no sample of the corpus was held out.
    estimate: Estimate | None = None
    # The bytes of what its first model learnt, or 0 if that was not noted.
    size: int = 0

    def __repr__(self) -> str:
        score = f"{self.score_name} {self.measured.main.written}" if self.measured else "no score"
        return f"<Run: {self.recipe.describe()}; {score}>"

    @property
    def measured(self) -> Evaluation | None:
        """The evaluation that says how good the model is. Chosen labels never do, but random checks can."""
        return self.estimate.evaluation if self.estimate else None if self.split.chosen else self.evaluation

    @property
    def metric(self) -> Metric:
        """That of the main score."""
        return self.scheme.main_metric(self.corpus.classes)

    @property
    def scored_on(self) -> str:
        """Such as "validation" or "random checks", for the documents whose errors are shown."""
        return "random checks" if self.estimate else self.split.scored_in_words

    @property
    def score_name(self) -> str:
        """Such as "validation accuracy", for the main score of `measured`."""
        title = self.metric.title
        return (
            f"{title} on {self.estimate.checks}" if self.estimate else f"{self.split.scored_in_words} {title}"
        )

    @property
    def main_score(self) -> dict[str, Any]:
        """The main score, as a dictionary with its `name`, `value`, 95% `interval` and `baseline`.

        If the labelled texts were selected, and not drawn at random, the score comes from the random checks.
        `checks` then says how many there are. If there is nothing to score, the three numbers are None.

        >>> run = workbench.evaluate(workbench.read("sample:names"))
        >>> run.main_score["name"], run.main_score["value"] > run.main_score["baseline"]
        ('entity_f1', True)
        """
        unknown = {"name": self.metric.key, "value": None, "interval": None, "baseline": None}
        checks = {"checks": len(self.measured or ())} if self.estimate or self.split.chosen else {}
        return (self.measured.main.to_json() if self.measured else unknown) | checks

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
        """The other scores of this kind of label. The keys are the same as in `workbench train --json`.

        >>> texts = ["late and rude", "late again", "rude staff", "so late", "how rude"] * 2
        >>> labels = [["late", "rude"], ["late"], ["rude"], ["late"], ["rude"]] * 2
        >>> corpus = workbench.Corpus.from_texts(texts, labels)
        >>> workbench.evaluate(corpus, test=corpus, threshold=0).figures
        {'micro_f1': 1.0, 'precision_at_1': 1.0}
        """
        return self.evaluation.figures if self.evaluation else {}

    @property
    def accuracy(self) -> float | None:
        """The share of held-out documents that were labelled correctly, or None if nothing was held out.

        If the labelled texts were selected, and not drawn at random, this does not tell how well the model
        does on new texts. Use `main_score` then.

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
            if self.estimate:
                return f"{self.estimate.in_words()} The other {NOT_ACCURACY.removeprefix('The ')}"
            return f"{NO_ESTIMATE} {NOT_ACCURACY}"
        if self.measured is None or len(self.measured) >= HANDFUL:
            return ""
        return (
            f"That is only {counted(len(self.measured), 'document')}, so the true score could be anywhere "
            f"from {self.metric.written_range(self.measured.main.interval)}."
        )

    @property
    def obstacles(self) -> list[str]:
        """Why its model cannot be had: a costly one is gone, or a template file has changed or is missing."""
        if self.experiment.must_ask(self.recipe, self.split.train):
            return [
                "This run's trained model is not on this computer. Its scores are still valid. To "
                "explain, apply or export the model, train its recipe again."
            ]
        return [
            f"The template {each.name} {why}." for each in self.recipe.templates if (why := superseded(each))
        ]

    @property
    def features(self) -> int:
        """How many features the model has when it is trained on the whole training set.

        >>> corpus = workbench.Corpus.from_texts(["good film", "bad film"] * 2, ["+", "-"] * 2)
        >>> new = workbench.Corpus.from_texts(["good book"], ["+"])
        >>> workbench.evaluate(corpus, "naive-bayes", ["words"], test=new).features
        3
        """
        return sum(self.feature_counts.values())

    def model(self, progress: Progress, consent: Consent = refuse) -> Model:
        """The model of the training part: under k-fold, of all the folds."""
        return self.experiment.model(self.recipe, self.split.train, progress, consent=consent)

    def full_model(self, progress: Progress, consent: Consent = refuse) -> Model:
        """The same recipe refitted on every labelled row. That opens the test set, if one is sealed."""
        rows = difference(self.corpus.learnable, self.split.pool)
        # Asked first, since a refit that the user declines has seen nothing.
        if self.experiment.must_ask(self.recipe, rows):
            self.experiment.ask([PlannedFit(self.recipe, rows)], consent)
        self.experiment.expose(self.corpus, self.split.test, "a model was trained on {}", progress)
        return self.experiment.model(self.recipe, rows, progress, consent=agree)

    def first_pair(self, task: str | None = None) -> tuple[Rows, Rows]:
        """The rows learnt from and held out, of one task or all: train and dev, or the first fold's."""
        train, held = _first_pair(self.split)
        if task is None:
            return train, held
        return self.experiment.task_rows(task, train), self.experiment.task_rows(task, held)

    def paired_with(self, other: "Run") -> tuple[Evaluation, Evaluation] | None:
        """Both runs' evaluations of the same documents: of the random checks, if they have the same ones."""
        for ours, theirs in ((self.measured, other.measured), (self.evaluation, other.evaluation)):
            if ours and theirs and ours.same_documents(theirs):
                return ours, theirs.judged_by(ours.scheme)
        return None


def _first_pair(split: Split) -> tuple[Rows, Rows]:
    return next(iter(split.pairs), (split.train, NO_ROWS))


def _train_costly(
    experiment: Experiment,
    recipe: Recipe,
    split: Split,
    progress: Progress,
    on_epoch: OnEpoch | None,
    consent: Consent,
) -> tuple[tuple[Epoch, ...], float]:
    """Train every model that the run or its views will need and that is not kept already.

    Returns the epochs of the first, and the seconds that the models took when they were trained.
    """
    # Under k-fold, the model that is shown and exported is one more than those that are scored.
    pairs = [*split.pairs, (split.train, NO_ROWS)] if split.folds else [_first_pair(split)]
    wanted = [pair for pair in pairs if experiment.must_ask(recipe, pair[0])]
    experiment.ask([PlannedFit(recipe, *pair) for pair in wanted], consent)

    def train(pair: tuple[Rows, Rows], progress: Progress) -> None:
        started, watcher = time.perf_counter(), on_epoch if pair is pairs[0] else None
        history = costly_history(experiment, recipe, pair[0], progress, watcher)
        experiment.trainings[experiment.key_of(recipe, pair[0])] = history, time.perf_counter() - started

    map_in_turn(train, wanted, progress, "Model")
    noted = [experiment.trainings.get(experiment.key_of(recipe, rows), ((), 0.0)) for rows, _ in pairs]
    return noted[0][0], sum(seconds for _, seconds in noted)


def _await_replies(
    experiment: Experiment, recipe: Recipe, split: Split, progress: Progress
) -> tuple[float, list[str]]:
    """Have a reply for every text that the run scores, so that the user is asked once for them all.

    Returns the seconds that the server took over them, and warnings about those that gave no label.
    """
    corpus, cache = experiment.corpus, experiment.cache
    # The checks measure a run that has no sample of its own.
    checks = experiment.checks(progress) if split.chosen or not split.pairs else NO_ROWS
    requests = [
        request
        for train, held in [*split.pairs, (split.train, checks)]
        for request in requests_for(experiment.model(recipe, train, progress), cache, corpus, held, progress)
    ]
    sealed = split.scores_test and experiment.seal is not None
    require_replies(requests, progress, [each.text for each in requests] if sealed else ())
    replies = Replies.to(requests, progress)
    return replies.seconds, [f"{line} Each counts as an error." for line in replies.warnings]


def run_recipe(
    experiment: Experiment,
    recipe: Recipe,
    progress: Progress,
    *,
    split: Split | None = None,
    on_epoch: OnEpoch | None = None,
    consent: Consent = refuse,
) -> Run:
    """Train and score on the recipe's own split, or on the one given. `on_epoch` watches the first fit."""
    started = time.perf_counter()
    experiment.check(recipe)
    split = split or experiment.split(recipe, progress.part(0, 0.02))
    if recipe.learner.uses_templates and (split.folds or experiment.corpus.tasks):
        # Folds and words report only their number, which would hide a download or an encoder's minutes.
        extract(experiment.cache, recipe.features, progress, union(split.train, split.dev))
    history, costly, warned = tuple[Epoch, ...](), recipe.learner.costly, list[str]()
    if recipe.learner.asks_server:
        seconds, warned = _await_replies(experiment, recipe, split, progress)
        started = time.perf_counter() - seconds
    elif costly:
        history, seconds = _train_costly(experiment, recipe, split, progress.part(0, 0.93), on_epoch, consent)
        started, progress = time.perf_counter() - seconds, progress.part(0.93, 1)
    elif on_epoch is not None and not experiment.corpus.tasks:
        history = record_history(experiment, recipe, *_first_pair(split), progress, on_epoch)
    pairs = split.pairs or [(split.train, NO_ROWS)]
    first: list[Model] = []

    def score(number: int, progress: Progress) -> tuple[Evaluation, list[str]]:
        train, held = pairs[number]
        get = experiment.fit if number and not costly else experiment.model
        model = get(recipe, train, progress.part(0, 0.9))
        if not number:
            first.append(model)
        return experiment.evaluate(model, held, progress.part(0.9, 1)), model.training_warnings

    parts, notes = zip(
        *(map_in_turn if costly else map_threads)(score, range(len(pairs)), progress, "Part"), strict=True
    )
    counts: Counter[str] = Counter()
    by_task = experiment.corpus.by_task(split.train) if split.folds else {}
    for name, task in first[0].tasks.items():
        fitted = task.preprocessor
        if split.folds and (fitted.size or not recipe.learner.uses_templates):
            fitted = experiment.dataset(recipe, split.train[by_task.get(name, NO_ROWS)], progress.quiet())[0]
        counts.update(fitted.counts)
    warnings = [
        *split.warnings,
        *warned,
        *class_warnings(experiment.corpus, pairs, recipe),
        *one_of_each_kind(note for some in notes for note in some),
        *idle_ban_warnings(first[0]),
        *first[0].scheme.warnings(experiment.corpus.classes),
    ]
    shared = recipe.learner.shares_target_words
    lone = next(iter(first[0].tasks.values())) if shared else first[0].tasks.get("")
    run = Run(
        experiment,
        recipe,
        split,
        experiment.pooled(parts, recipe, split, progress) if split.pairs else None,
        dict(counts),
        time.perf_counter() - started,
        history,
        tuple(dict.fromkeys(warnings)),
        lone.chosen if lone else {},
        lone.facts if lone else {},
        size=first[0].size,
    )
    if not run.measured and len(experiment.corpus.checks):
        run = replace(run, estimate=estimate(experiment, run.model(progress.quiet()), progress.quiet()))
    return replace(run, warnings=(run.caveat, *run.warnings)) if split.chosen else run
