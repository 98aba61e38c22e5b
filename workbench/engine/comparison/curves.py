"""Scores on training and held-out documents as the training size, or one option, varies."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable, Option
from workbench.engine.base.parallel import map_in_turn, map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, intersection
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.labels.origins import BY_PEOPLE
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.learners.cost import Consent, agree, refuse
from workbench.engine.model.classifier import UnlearntWord
from workbench.engine.model.metrics import LOG_LOSS, Metric
from workbench.engine.model.model import Model
from workbench.engine.model.predicting import score_rows
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.costly import PlannedFit
from workbench.engine.runs.run import Run
from workbench.engine.runs.sampling import stratified_order

REPEATS = 3
MOST_FOLDS = 5
MOST_SIZES = 7
OPTION_POINTS = 7
MOST_TRAINING_ROWS_SCORED = 2000

Pair = tuple[Rows, Rows]


@dataclass(frozen=True, eq=False)
class Curve:
    """Scores by metric, each an array of repeats by `x`. NaN marks a fit that was impossible."""

    x: Array
    train: dict[Metric, Array]
    held: dict[Metric, Array]
    # By metric, the held-out score of the best answer that ignores the text.
    baseline: dict[Metric, float]
    # Each repeat's share of the held-out documents.
    shares: Array

    def mean(self, scores: Array) -> Array:
        return self.shares @ scores


_known: WeakKeyDictionary[Run, dict[Hashable, Curve]] = WeakKeyDictionary()


def _shuffled(run: Run, rows: Rows, seed: int | Sequence[int]) -> Rows:
    """Tokens stay in their sentences."""
    if (sentences := sentences_of(run.corpus, rows)) is None:
        return rows[stratified_order(run.corpus.y[rows], seed)]
    return rows[np.argsort(np.random.default_rng(seed).random(len(rows))[sentences], kind="stable")]


def _first(run: Run, shuffled: Rows, count: int) -> Rows:
    """And the rest of the last one's sentence."""
    if run.corpus.has_sequences and count < len(shuffled):
        count += int(np.append(run.corpus.opens_sentence[shuffled[count:]], True).argmax())
    return np.sort(shuffled[:count])


def size_curve(run: Run, task: str, metric: Metric, progress: Progress, consent: Consent = refuse) -> Curve:
    """Nested, stratified subsets of the training rows, drawn several times, or once in each fold.

    Where the run has an estimate, they are scored on the random checks. A costly learner gets one
    draw, and every other size.
    """
    pairs, checks = _pairs(run, task), run.estimate and run.estimate.evaluation.for_task(task)
    if checks:
        pairs = [(run.experiment.task_rows(task, run.split.train), checks.rows)]
    costly = run.learner.costly
    pairs = pairs * REPEATS if len(pairs) == 1 and not costly else pairs
    y = run.corpus.y
    whole = round(float(np.mean([len(train) for train, _ in pairs])))
    fewest = len(np.unique(y[pairs[0][0]]))
    steps = (4, 10, 25, *(50 * 2**power for power in range(24)))
    sizes = [size for size in steps if fewest <= size <= 0.75 * whole][1 - MOST_SIZES :]
    sizes = [size for size in sizes if size <= 0.4 * whole][::-2][::-1] if costly else sizes
    orders = [_shuffled(run, train, (run.recipe.seed, at)) for at, (train, _) in enumerate(pairs)]

    def setting(repeat: int, point: int) -> tuple[Recipe, Rows]:
        return run.recipe, _first(run, orders[repeat], sizes[point] if point < len(sizes) else len(y))

    return _trace(run, ("size", task), [*sizes, whole], pairs, setting, metric, progress, consent)


def numeric_options(recipe: Recipe) -> dict[str, Option]:
    """The options that a curve can vary, by their typed names; the learner's come first."""
    owners: list[tuple[str, Configurable]] = [("", recipe.learner)]
    owners += [] if recipe.learner.reads_raw_text else [("", recipe.options)]
    owners += [(f"{template.name}.", template) for template in recipe.features.templates]
    return {
        prefix + name: option
        for prefix, owner in owners
        for name, option in owner.options().items()
        if option.kind in ("int", "float")
        and owner.applies(name)
        and np.isfinite(option.usual or (option.low, option.high)).all()
    }


def present_value(run: Run, key: str) -> float | None:
    """The option's value in the run, or the one that "auto" chose."""
    owner, option = run.recipe.find_option(key)
    value = getattr(owner, option.field)
    return run.chosen.get(key) if value is None else value


def option_curve(
    run: Run, task: str, key: str, metric: Metric, progress: Progress, consent: Consent = refuse
) -> Curve:
    """The run again at values across an option's usual range."""
    options = numeric_options(run.recipe)
    if key not in options:
        raise WorkbenchError(
            f'"{key}" is not a numeric option of this recipe. Choose from: {", ".join(options)}.'
        )
    if run.split.scores_test:
        raise WorkbenchError(
            "This run was scored on a test set, which must not be used to choose an option. Draw this "
            "curve for a run with a validation set or cross-validation."
        )
    option, present = options[key], present_value(run, key)
    low, high = option.usual or (option.low, option.high)
    logarithmic = option.log and high > 0
    spread = (
        np.geomspace(low or 1, high, OPTION_POINTS) if logarithmic else np.linspace(low, high, OPTION_POINTS)
    )
    found = {round(float(f"{each:.2g}")) if option.kind == "int" else float(f"{each:.2g}") for each in spread}
    found = {min(max(each, option.low), option.high) for each in found}
    values = sorted(found if present is None or (logarithmic and present <= 0) else found | {present})
    pairs = _pairs(run, task)

    def setting(repeat: int, point: int) -> tuple[Recipe, Rows]:
        return run.recipe.with_settings({key: values[point]}), pairs[repeat][0]

    return _trace(run, ("option", task, key), values, pairs, setting, metric, progress, consent)


def _pairs(run: Run, task: str) -> list[Pair]:
    """One task's training and held-out rows. Many folds are merged into a few; a costly learner has one."""
    split, own = run.split, run.experiment.task_rows
    merged = [
        np.sort(np.concatenate(split.folds[at::MOST_FOLDS])) for at in range(len(split.folds[:MOST_FOLDS]))
    ]
    merged = [] if run.learner.costly else merged
    pairs = [(own(task, difference(split.train, fold)), own(task, fold)) for fold in merged]
    pairs = [pair for pair in pairs if len(pair[0]) and len(pair[1])] or [run.first_pair(task)]
    if not len(split.train):
        raise WorkbenchError(
            "A curve shows how the score changes as the model learns. Label some texts first."
        )
    if not len(pairs[0][0]):
        raise UnlearntWord(task)
    return pairs


def _trace(
    run: Run,
    key: Hashable,
    x: Sequence[float],
    pairs: list[Pair],
    setting: Callable[[int, int], tuple[Recipe, Rows]],
    metric: Metric,
    progress: Progress,
    consent: Consent,
) -> Curve:
    if run.learner.asks_server:
        raise WorkbenchError(
            "A curve would send every text to the language model again for each of its points, so none is "
            "drawn. To see what examples add, train again with more of them."
        )
    # Log loss calibrates every margin model, which costs several more fits, so it waits until it is wanted.
    calibrated = metric == LOG_LOSS or run.learner.probabilistic or run.learner.costly
    metrics = [*run.scheme.metrics(run.corpus.classes), LOG_LOSS]
    if metric not in metrics:
        raise WorkbenchError(f"This run has no {metric.title}.")
    known = _known.setdefault(run, {})
    if (key, calibrated) in known:
        return known[key, calibrated]
    experiment, scored = run.experiment, run.first_pair()[0] if not run.corpus.tasks else None

    def is_the_run(recipe: Recipe, rows: Rows) -> bool:
        if recipe.learner.costly and not experiment.must_ask(recipe, rows):
            return True
        return recipe == run.recipe and scored is not None and np.array_equal(rows, scored)

    most_scored = MOST_TRAINING_ROWS_SCORED
    if run.learner.costly:
        jobs = (setting(0, point) for point in range(len(x)))
        new = [job for job in jobs if experiment.must_ask(*job)]
        experiment.ask([PlannedFit(*job, pairs[0][1]) for job in new], consent)
        most_scored //= 5

    def measure(cell: tuple[int, int], progress: Progress) -> Array:
        try:
            recipe, rows = setting(*cell)
            get = experiment.model if is_the_run(recipe, rows) else experiment.fit
            model = get(recipe, rows, progress, consent=agree)
        except WorkbenchError:
            if run.learner.costly:
                raise
            return np.full((2, len(metrics)), np.nan)
        own = intersection(rows, run.corpus.labelled_by(*BY_PEOPLE)) if run.corpus.origins else rows
        parts = (_first(run, _shuffled(run, own, recipe.seed), most_scored), pairs[cell[0]][1])
        return np.array([_scores(run, model, part, calibrated, progress) for part in parts])

    def first_alike(repeat: int, point: int) -> tuple[int, int]:
        return (0 if point == len(x) - 1 and pairs[repeat] is pairs[0] else repeat), point

    grid = [[first_alike(repeat, point) for point in range(len(x))] for repeat in range(len(pairs))]
    cells = sorted({cell for line in grid for cell in line})
    each_of = map_in_turn if run.learner.costly else map_threads
    results = dict(zip(cells, each_of(measure, cells, progress, "Curve: training model"), strict=True))
    table = np.array([[results[cell] for cell in line] for line in grid])
    train, held = ({each: table[:, :, part, at] for at, each in enumerate(metrics)} for part in (0, 1))
    shares = np.array([max(len(rows), 1) for _, rows in pairs], float)
    shares /= shares.sum()
    baseline = shares @ np.array([_baseline(run, *pair) for pair in pairs])
    curve = Curve(np.array(x, float), train, held, dict(zip(metrics, baseline.tolist(), strict=True)), shares)
    known[key, calibrated] = curve
    return curve


def _scores(run: Run, model: Model, rows: Rows, calibrated: bool, progress: Progress) -> list[float]:
    corpus, metrics = run.corpus.as_checked, run.scheme.metrics(run.corpus.classes)
    if not len(rows):
        return [np.nan] * (len(metrics) + 1)
    found = score_rows(model, run.experiment.cache, corpus, rows, progress)
    judged, loss = Evaluation.of(found), np.nan
    if calibrated:
        probabilities = ClassMap(model.classes, corpus.classes).widen_table(
            found.calibrated(progress).probabilities, 0
        )
        loss = judged.log_loss(probabilities)
    return [*(judged.score(each).value for each in metrics), loss]


def _baseline(run: Run, train: Rows, held: Rows) -> list[float]:
    corpus, metrics = run.corpus.as_checked, run.scheme.metrics(run.corpus.classes)
    if not len(held):
        return [np.nan] * (len(metrics) + 1)
    prior = corpus.counts_in(train) / len(train)
    guesses = np.full(len(held), prior.argmax())
    priors = np.broadcast_to(prior, (len(held), len(prior)))
    # Chosen labels say nothing of which class is commonest, so the checks have a baseline of their own.
    pairs = [] if held[0] in corpus.checks else [(train, held)]
    judged = Evaluation(corpus, held, priors, guesses, guesses, run.scheme, pairs=pairs)
    return [*(judged.score(each).baseline for each in metrics), judged.log_loss(priors)]
