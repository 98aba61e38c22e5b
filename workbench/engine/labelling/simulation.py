"""Labelling played on a labelled corpus with its labels hidden, to test what is worth asking for."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import CHECK
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.pool import draw_pool
from workbench.engine.labelling.rules import Votes, parse_rules
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.labelling.strategies import STRATEGIES
from workbench.engine.labelling.text_map import map_texts
from workbench.engine.model.metrics import Metric
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.checks import Estimate
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project

# The model is trained again after this many labels, or after this share more, whichever is larger.
_BATCH, _GROWTH = 5, 0.04


@dataclass(frozen=True, eq=False)
class Simulation:
    # The number of labels, and the accuracy on the scored rows.
    curve: list[tuple[int, float]]
    # The main score at each of those points.
    metric: Metric
    scores: list[float]
    # What the user would have been shown at the end.
    estimate: Estimate | None


def check_can_label(corpus: Corpus) -> None:
    if not corpus.has_standalone_texts:
        raise WorkbenchError(
            f"Labelling is for texts and word senses, and {corpus.name} holds {corpus.kind}."
        )


def hide_labels(corpus: Corpus, rows: Rows, seed: int, progress: Progress) -> tuple[Corpus, Rows]:
    """The corpus with no labels, and the pool that would be drawn from some of its rows."""
    hidden = replace(corpus, labels=[()] * len(corpus), strata=None, origins=None, blind=None, parts=None)
    return hidden, rows[draw_pool(hidden.take(rows), progress, seed)]


def revealed(truth: Corpus, rows: Rows | list[int], origin: str) -> Relabelling:
    return Relabelling({int(row): (truth.labels[row], origin) for row in rows})


def seeded(truth: Corpus, rules: str, progress: Progress) -> Project:
    """A project with the labels hidden, but for those of some rules and for the whole pool as checks."""
    hidden, pool = hide_labels(truth, np.arange(len(truth)), 0, progress)
    rest = difference(np.arange(len(truth)), pool)
    ruled = Votes.of(hidden, rest, parse_rules(rules), progress).relabelling(hidden).applied(hidden)
    return Project.start(revealed(truth, pool, CHECK).applied(ruled), progress=progress)


def simulate(
    truth: Experiment,
    recipe: Recipe,
    rows: Rows,
    scored: Rows,
    labels: int,
    strategy: str,
    progress: Progress,
    checks: int = 0,
) -> Simulation:
    """Label `labels` of `rows` as the strategy asks, scoring each model on `scored`."""
    check_can_label(truth.corpus)
    if recipe.learner.costly:
        raise WorkbenchError(
            f"{recipe.learner.title} is too slow to train again after every few labels. "
            "Choose a learner such as svm."
        )
    if strategy not in (names := [each.name for each in STRATEGIES if not each.takes]):
        raise WorkbenchError(f'There is no strategy "{strategy}". Choose from: {", ".join(names)}.')
    corpus, pool = hide_labels(truth.corpus, rows, recipe.seed, progress)
    visible = difference(rows, pool)
    if not (fewest := 0 if recipe.learner.reads_codebook else 1) <= labels <= len(visible):
        raise WorkbenchError(
            f"{len(visible):,} texts can be labelled, once {len(pool):,} are kept for random checks.",
            "{Give labels} from {fewest} to {most:,}.",
            fewest=fewest,
            most=len(visible),
        )
    if not 0 <= checks <= len(pool):
        raise WorkbenchError(
            f"Only {len(pool):,} texts are set aside for random checks.", "{Give check} from 1 to that many."
        )
    # To the model, the scored texts and the pool look unlabelled. It must not read them as such.
    corpus = replace(
        corpus, parts=np.where(np.isin(np.arange(len(corpus)), visible), "train", "test").tolist()
    )
    session = LabellingSession(Project(Experiment(corpus, truth), recipe), visible, pool, seed=recipe.seed)
    session.choose(strategy)
    if useful := strategy != "random":
        session.text_map = map_texts(truth.cache, corpus, recipe, visible, progress.part(0, 0.1))
    curve, given, answers = list[tuple[int, float]](), 0, truth.corpus.labels
    scores: list[float] = []
    while given < labels or not curve:
        progress.update(f"Labelling {given:,} of {labels:,}", 0.1 + 0.9 * given / max(labels, 1))
        # With a codebook, the first model comes before the first label.
        if curve or not recipe.learner.reads_codebook:
            session.order = session.ranking()(progress.quiet())
            asked = session.query(min(max(_BATCH, int(_GROWTH * given)), labels - given))
            if not asked:
                break
            session.update({row: answers[row] for row in asked})
            given += len(asked)
        step = progress.quiet() if curve else progress.part(0.1, 0.1)
        found = session.predictions = session.training()(step) if useful else None
        experiment = session.project.experiment
        model = found.model if found else experiment.fit(recipe, experiment.corpus.learnable, step)
        judged = truth.evaluate(model, scored, step)
        curve.append((given, judged.accuracy))
        scores.append(judged.main.value)
    session.update({row: answers[row] for row in session.check(checks)})
    return Simulation(curve, judged.main.metric, scores, session.estimate(model, progress))
