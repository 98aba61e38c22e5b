"""Whether one run is really better than another."""

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import byte_size, fixed
from workbench.engine.base.options import show_value
from workbench.engine.comparison.merged_classes import merging_between
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import Comparison, between
from workbench.engine.model.metrics import Metric
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.run import Run


def by_fit(run: Run, reference: Run) -> bool:
    """Whether they can be compared only by their fit to chosen labels, for want of the same random checks."""
    both = run.paired_with(reference)
    return both is not None and both[0] is not run.measured


def on_same_task(run: Run, reference: Run) -> tuple[Evaluation, Evaluation] | None:
    """Both runs' answers for the same documents. If classes were merged between them, for the merged ones."""
    if both := run.paired_with(reference):
        return both
    if (merging := merging_between(run, reference)) is None:
        return None
    fine, coarse = merging.of_fine, merging.of_coarse
    return (fine, coarse) if merging.fine is run else (coarse, fine)


def compare(run: Run, reference: Run, metric: Metric | None = None) -> Comparison:
    """By the run's main score, unless a metric is given.

    Raises, saying why, unless both were scored on the same documents with the same right answers.
    """
    metric = metric or run.metric
    if both := on_same_task(run, reference):
        if not all(metric in each.metrics for each in both):
            raise WorkbenchError(f"One of these runs has no {metric.title}. Choose another main score.")
        return between(*both, metric)
    ours, theirs = run.evaluation, reference.evaluation
    if ours is None or theirs is None:
        raise WorkbenchError(
            "One of these runs has no score. Train it again with a validation set or cross-validation."
        )
    if len(run.corpus.classes) != len(reference.corpus.classes) and run.corpus.ids is reference.corpus.ids:
        raise WorkbenchError(
            "These runs have different classes, so their scores measure different tasks. Workbench can "
            "compare them only if the one edit between them merged classes, and they have the same split "
            "and random seed."
        )
    if run.split.scores_test != reference.split.scores_test:
        raise WorkbenchError(
            "These runs were not scored on the same documents, because only one was scored on the test set. "
            "To compare recipes, choose two runs that did not use the test set."
        )
    cause = (
        "the corpus was edited between them"
        if run.corpus is not reference.corpus
        else (
            f"one was scored on {len(ours):,} documents and the other on {len(theirs):,}, with another "
            "split or random seed"
        )
    )
    raise WorkbenchError(
        f"These runs were not scored on the same documents and labels ({cause}), so the gap between their "
        "scores says nothing about their recipes. Train both with the same corpus, split and random seed."
    )


def time_and_size(one: Run, other: Run) -> list[tuple[str, str, str]]:
    """What each run cost, in rows like those of `recipe_differences`. An older project noted no sizes.

    A quick run's time is mostly other work: making features, loading code and scoring each epoch. So times
    are given only beside a costly learner's. `train_all` times the quick learners fairly.
    """
    seconds = (f"{fixed(each.seconds, 2 if each.seconds < 10 else 0)} s" for each in (one, other))
    sizes = (byte_size(each.size) if each.size else "–" for each in (one, other))
    timed = one.recipe.learner.costly or other.recipe.learner.costly
    return [*[("time taken", next(seconds), next(seconds))] * timed, ("model size", next(sizes), next(sizes))]


def recipe_differences(one: Recipe, other: Recipe) -> list[tuple[str, str, str]]:
    """Each setting that differs, with its value in both. An option that a recipe lacks is a dash."""
    templates = dict.fromkeys([*one.template_names, *other.template_names])
    options = {**one.settings(), **other.settings()}

    def option_value(recipe: Recipe, key: str) -> str:
        try:
            owner, option = recipe.find_option(key)
        except WorkbenchError:
            return "–"
        return show_value(getattr(owner, option.field)).replace("\n", ", ") or "none"

    def values(recipe: Recipe) -> list[str]:
        switches = ("on" if recipe.template(name) else "off" for name in templates)
        chosen = (option_value(recipe, key) for key in options)
        return [recipe.learner.title, *switches, recipe.weighting, *chosen, str(recipe.seed)]

    names = ["learner", *templates, "weighting", *options, "seed"]
    return [entry for entry in zip(names, values(one), values(other), strict=True) if entry[1] != entry[2]]
