"""Yarowsky's bootstrapping: from a few seeds, the model labels what it is surest of, and learns again."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, intersection, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.units import field_values
from workbench.engine.labelling.suggestions import learnt_rows, predict_visible
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.checks import Estimate, estimate
from workbench.engine.runs.experiment import Experiment

# A class grows by at most this share in a round, so that the largest cannot swallow the rest.
_GROWTH = 0.3
# The share of a discourse's labels that must agree before the rest of it takes theirs.
_AGREEMENT = 0.75


@dataclass(frozen=True, eq=False)
class Round:
    """Round 0 is the seeds."""

    number: int
    rows: Rows
    estimate: Estimate | None


def latest_round(corpus: Corpus) -> int:
    return max(map(origins.round_of, corpus.by_origin), default=0)


def next_round(
    experiment: Experiment, recipe: Recipe, visible: Rows, discourse: str, progress: Progress
) -> Relabelling:
    """`discourse` names the field within which a word keeps one sense, if there is one."""
    corpus = experiment.corpus
    if not scheme_for(corpus).exclusive:
        raise WorkbenchError(
            "Bootstrapping gives each text one label, so it cannot be used where a text may have several."
        )
    if (found := predict_visible(experiment, recipe, visible, progress)) is None:
        raise WorkbenchError(
            "Bootstrapping needs labelled texts of two classes to start from. Write a rule for each class, "
            "or label some texts."
        )
    learnt = learnt_rows(corpus, visible)
    free, new = ~np.isin(found.rows, learnt), dict[int, str]()
    sizes = Counter(corpus.labels[row][0] for row in learnt.tolist())
    for class_id, name in enumerate(found.model.classes):
        candidates = np.flatnonzero(free & (found.predicted == class_id) & (found.margins > 0))
        surest = candidates[np.argsort(-found.margins[candidates], kind="stable")]
        new |= dict.fromkeys(found.rows[surest[: int(np.ceil(_GROWTH * max(sizes[name], 1)))]].tolist(), name)
    if discourse:
        known = {row: corpus.labels[row][0] for row in learnt.tolist()}
        new |= _by_discourse(
            corpus,
            field_values(corpus, discourse, "name the discourse"),
            known | new,
            difference(visible, learnt),
        )
    if not new:
        raise WorkbenchError("No text is left that the model could label.")
    return Relabelling.of(new, new.values(), origins.of_round(latest_round(corpus) + 1))


def _by_discourse(corpus: Corpus, sources: list[str], labels: dict[int, str], free: Rows) -> dict[int, str]:
    def key(row: int) -> tuple[str, str]:
        return corpus.tasks[row] if corpus.tasks else "", sources[row]

    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row, name in labels.items():
        if sources[row]:
            votes[key(row)][name] += 1
    senses = {
        discourse: name
        for discourse, counts in votes.items()
        for name, count in counts.most_common(1)
        if count >= _AGREEMENT * counts.total()
    }
    return {row: senses[key(row)] for row in free.tolist() if key(row) in senses}


def last_round_taken_back(corpus: Corpus) -> Relabelling:
    rows = corpus.labelled_by(origins.of_round(latest_round(corpus))).tolist()
    return Relabelling.of(rows, [""] * len(rows), origins.FILE)


def rounds(experiment: Experiment, recipe: Recipe, visible: Rows, progress: Progress) -> list[Round]:
    """Each round so far, with the model of it and all before it against the random checks."""
    corpus, last = experiment.corpus, latest_round(experiment.corpus)
    added = [corpus.labelled_by(origins.of_round(number)) for number in range(1, last + 1)]
    learnt = difference(intersection(corpus.learnable, visible), np.concatenate([visible[:0], *added]))
    found = []
    for number, rows in enumerate([learnt, *added]):
        progress.update("Measuring the rounds", number / (last + 1))
        learnt, measured = union(learnt, rows), None
        if len(corpus.checks) and (len(learnt) or recipe.learner.reads_codebook):
            measured = estimate(
                experiment,
                experiment.model(recipe.without_cost(corpus), learnt, progress.quiet()),
                progress.quiet(),
            )
        found.append(Round(number, rows, measured))
    return found
