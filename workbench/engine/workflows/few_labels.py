"""Learning from rules, and simulated labelling, on corpora as the command line names them."""

from dataclasses import replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.splits import FEWEST_TO_SCORE, NO_ROWS, Split, make_split
from workbench.engine.labelling.rules import Rule, RuleReport, Votes
from workbench.engine.labelling.simulation import Simulation, check_can_label, simulate
from workbench.engine.learners.cost import Consent, agree
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.history import OnEpoch
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.runs.separate_test import against_test
from workbench.engine.workflows.project_corpus import experiment_on


def score_rules(
    corpus: Corpus,
    rules: tuple[Rule, ...],
    recipe: Recipe,
    progress: Progress,
    *,
    test: Corpus | None = None,
    open_test: bool = False,
    on_epoch: OnEpoch | None = None,
    consent: Consent = agree,
) -> tuple[Run, list[RuleReport]]:
    """Learn from the rules' labels alone. Without `test`, the corpus's own labels score a held-out part."""
    check_can_label(corpus)
    split = Split(NO_ROWS, NO_ROWS, NO_ROWS)
    if test is None and len(corpus.labelled) >= FEWEST_TO_SCORE:
        split = experiment_on(corpus).split(recipe, progress)
        if split.folds:
            recipe = recipe.with_settings({"protocol": "hold-out"})
            split = experiment_on(corpus).split(recipe, progress)
        split = split.opened() if open_test else split
    rows = difference(split.visible(len(corpus)), split.dev)
    votes = Votes.of(corpus, rows, rules, progress.part(0, 0.2))
    own = {row: (corpus.labels[row], origins.CHECK) for row in split.dev.tolist()}
    given = Relabelling.of(rows.tolist(), votes.answers(corpus), origins.RULE).changes
    ruled = Relabelling({**given, **own}).applied(replace(corpus, labels=[()] * len(corpus), origins=None))
    if len(learnt := {ruled.labels[row][0] for row in ruled.learnable.tolist()}) < 2:
        how = f"only the label {quoted(learnt)}" if learnt else "no labels"
        raise WorkbenchError(
            f"The rules give {how} to the texts of {corpus.name}. Write rules that match for two classes or "
            "more."
        )
    if test is None:
        experiment, split = (
            Experiment(ruled, one_recipe=True),
            replace(split, train=ruled.learnable, test=NO_ROWS),
        )
    else:
        experiment, split = against_test(ruled, test, progress)
    run = run_recipe(
        experiment, recipe, progress.part(0.2, 1), split=split, on_epoch=on_epoch, consent=consent
    )
    reports = votes.reports(corpus)
    idle = [f"{each.label}: {each.pattern}" for each in reports if not each.covered]
    notes = [f"No text matches {quoted(idle)}."] if idle else []
    if strange := sorted(learnt - set((test or corpus).classes or learnt)):
        notes.append(
            f"The rules give the label {quoted(strange)}, which no text of {(test or corpus).name} has."
        )
    return replace(run, warnings=(*notes, *run.warnings)), reports


def simulate_on(
    corpus: Corpus,
    test: Corpus | None,
    recipe: Recipe,
    labels: int,
    strategy: str,
    checks: int,
    progress: Progress,
) -> tuple[Simulation, Split]:
    """Scored on `test`, or else on a random fifth that is set aside first."""
    check_can_label(corpus)
    if test is None:
        experiment = Experiment(replace(corpus, parts=None))
        experiment.check(recipe)
        fifth = replace(recipe.protocol, protocol="hold-out", shares=(80, 20, 0))
        split = make_split(experiment.corpus, fifth, recipe.seed, progress)
    else:
        joined, split = against_test(corpus, test, progress)
        experiment = Experiment(joined.corpus)
        experiment.check(recipe)
    return simulate(experiment, recipe, split.train, split.dev, labels, strategy, progress, checks), split
