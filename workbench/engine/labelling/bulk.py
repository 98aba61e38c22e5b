"""Taking back one bulk action or rule, and finding those that lower the estimate."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from workbench.engine.base.arrays import Rows
from workbench.engine.base.number_format import percent
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.seal import USED_CHECKS
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import SIGNIFICANT, between
from workbench.engine.labelling.rules import Votes
from workbench.engine.labelling.suggestions import learnt_rows
from workbench.engine.runs.checks import estimate
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project

# Each costs a fit, so only this many of the latest bulk actions, and of the latest rules, are tried.
_MOST_TRIED = 5
FRESH_CHECKS = (
    "You changed the model because of these checks, so this figure is probably too high. Check at least "
    f"{HANDFUL} more texts to get a fair figure."
)


@dataclass(frozen=True, eq=False)
class Removal:
    """What takes back one action, and leaves all later work as it is."""

    title: str
    change: Relabelling


@dataclass(frozen=True, eq=False)
class Harm:
    """An action without which the model does clearly better on the random checks."""

    removal: Removal
    now: Evaluation
    without: Evaluation

    def describe(self) -> str:
        return (
            f"Without “{self.removal.title}”, the model would get {percent(self.without.accuracy, 0)} of "
            f"the checks right. It now gets {percent(self.now.accuracy, 0)}."
        )


def bulk_actions(project: Project) -> Iterator[Removal]:
    """The latest first. A text that has been labelled again since is no longer part of the action."""
    corpus, later = project.corpus, set[int]()
    row_now: dict[int, int] | None = None
    for revision in reversed(project.undo):
        if undo := revision.relabelling:
            undo = undo if row_now is None else undo.moved(row_now)
            if len(revision.relabelling.changes) > 1 and undo.rules is None:
                rows = [
                    row
                    for row in undo.changes
                    if row not in later and corpus.labels[row] and corpus.origin(row) in origins.BY_PEOPLE
                ]
                if rows:
                    yield Removal(revision.edit, undo.moved(dict(zip(rows, rows, strict=True))))
            later.update(undo.changes)
        elif revision.experiment and (ids := revision.experiment.corpus.ids) is not corpus.ids:
            row_of = {name: row for row, name in enumerate(corpus.ids)}
            row_now = {row: row_of[name] for row, name in enumerate(ids) if name in row_of}
        else:
            row_now = None


def _rule_removals(corpus: Corpus, visible: Rows, progress: Progress) -> Iterator[Removal]:
    votes = Votes.of(corpus, visible, corpus.rules, progress)
    for at, (label, pattern) in list(enumerate(corpus.rules))[: -_MOST_TRIED - 1 : -1]:
        rules, matches = ([*some[:at], *some[at + 1 :]] for some in (votes.rules, votes.matches))
        others = Votes(tuple(rules), visible, matches)  # type: ignore[arg-type]
        yield Removal(f"the rule {label:.30}: {pattern:.40}", others.relabelling(corpus))


def find_harm(project: Project, visible: Rows, progress: Progress) -> Harm | None:
    """The action whose removal gains most, if any gains more than chance would. Give it a snapshot."""
    experiment, corpus = project.experiment, project.corpus

    def measured(experiment: Experiment) -> Evaluation | None:
        learnt = learnt_rows(experiment.corpus, visible)
        if not experiment.can_learn(project.recipe, learnt):
            return None
        found = estimate(
            experiment,
            experiment.fit(project.recipe.without_cost(corpus), learnt, progress.quiet()),
            progress.quiet(),
        )
        return found.evaluation if found else None

    if len(corpus.checks) < HANDFUL:
        return None
    removals = [
        *islice(bulk_actions(project), _MOST_TRIED),
        *_rule_removals(corpus, visible, progress.quiet()),
    ]
    if not removals or (now := measured(experiment)) is None:
        return None
    found = []
    for removal in removals:
        without = measured(Experiment(removal.change.applied(corpus), experiment))
        # The test is one-sided, since only harm is looked for.
        if without and (change := between(without, now)).gain > 0 and change.p < 2 * SIGNIFICANT:
            found.append(Harm(removal, now, without))
    return max(found, key=lambda harm: harm.without.accuracy, default=None)


def use_up_checks(project: Project) -> None:
    """A model that was chosen by some checks does too well on them, so the estimate then wants new ones."""
    project.seal.add_to(USED_CHECKS, fingerprints(project.corpus, Progress())[project.corpus.checks])


def needs_fresh_checks(experiment: Experiment) -> bool:
    fresh = len(experiment.fresh_checks(Progress()))
    return fresh < min(HANDFUL, len(experiment.corpus.checks))
