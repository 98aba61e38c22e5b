"""Each template's share of a run's gain over the baseline: its Shapley value.

Leaving one template out says little, because the others make up for it. So the templates are added one at a
time, in every order, and a template's worth is the mean of what it adds. The worths add up to the gain.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.ablation import without_it
from workbench.engine.comparison.subsets import SubsetScorer, TemplateSet
from workbench.engine.evaluation.intervals import effective_count, student_95
from workbench.engine.evaluation.score import Score, jackknife
from workbench.engine.evaluation.significance import Gain
from workbench.engine.model.metrics import Metric
from workbench.engine.runs.run import Run

# Every order is tried if that takes few subsets, or not very many on a corpus that is not large.
_FEW_SUBSETS, _MOST_SUBSETS, _MOST_ROWS = 32, 128, 8000
_ROUNDS, _EXACT_PLACES = 2, 2
EXPLANATION = (
    "A template's worth is how much it adds to the {measure}. Workbench adds the templates one at a time, "
    "in different orders, and takes the average. The worths add up to the model's gain over the baseline."
)
SAMPLED = (
    "Only some orders of the templates were tried. The number after ± shows how uncertain that makes the "
    "worth."
)
# A template, and those that were there before it.
Addition = tuple[str, TemplateSet]


@dataclass(frozen=True)
class Worth:
    share: float
    # The 95% interval of the share, for other documents and, if orders were sampled, for other orders.
    interval: tuple[float, float]
    # How far the share may be from the mean over all orders. It is 0 when all were tried.
    doubt: float
    # The score with this template alone, and what it adds to all the others: the cost of removing it.
    alone: float
    added_last: float

    @property
    def within_noise(self) -> bool:
        return self.interval[0] <= 0 <= self.interval[1]


@dataclass(frozen=True, eq=False)
class Worths:
    whole: Score
    templates: dict[str, Worth]
    sampled: bool

    def written(self, name: str) -> str:
        """Such as "+11.5", or "+11.5 ±0.8" if orders were sampled."""
        worth, written = self.templates[name], self.whole.metric.written_gain
        return written(worth.share) + (f" ±{written(worth.doubt)[1:]}" if self.sampled else "")

    def in_words(self, name: str, measure: str) -> str:
        worth, metric = self.templates[name], self.whole.metric
        share, whole, low, high = map(
            metric.written_gain,
            (worth.share, self.whole.gain_over_baseline, *worth.interval),
        )
        noise = ", so it may be luck" if worth.within_noise else ""
        lines = [
            f"The model gains {whole} in {measure} over the baseline. This template's share is {share} "
            f"(95% interval {low} to {high}{noise}).",
            f"With this template alone, the model scores {metric.written(worth.alone)}.",
            f"If you switch it off, the model {without_it(metric, worth.added_last)}. That differs from its "
            "share, because templates overlap.",
        ]
        return "\n".join([*lines, SAMPLED] if self.sampled else lines)

    def to_json(self) -> dict[str, Any]:
        details = {name: vars(each) for name, each in self.templates.items()}
        shares = {name: each.share for name, each in self.templates.items()}
        return {"worth": shares, "worth_details": details, "orders_sampled": self.sampled}


def has_worths(run: Run) -> bool:
    return run.evaluation is not None and run.learner.uses_templates


def template_worths(run: Run, progress: Progress, scheduler: str = "") -> Worths:
    if run.evaluation is None or not has_worths(run):
        raise WorkbenchError(
            "A template's worth needs held-out documents, and a learner that uses templates, such as svm."
        )
    names, rows = run.recipe.template_names, sum(len(train) for train, _ in run.split.pairs)
    exact = 2 ** len(names) <= (_MOST_SUBSETS if rows <= _MOST_ROWS else _FEW_SUBSETS)
    rounds = [] if exact else sampled_rounds(names, _ROUNDS, run.recipe.seed)
    subsets = subsets_needed(names, rounds)
    if scheduler and not run.learner.costly:
        from workbench.engine.comparison.on_cluster import totals_on_cluster

        totals = totals_on_cluster(run, subsets, scheduler, progress)
    else:
        found = map_threads(
            SubsetScorer(run, progress.quiet()).by_unit, subsets, progress, "Set of templates"
        )
        totals = dict(zip(subsets, found, strict=True))
    return Worths(run.evaluation.main, from_totals(run.metric, names, rounds, totals), bool(rounds))


def subsets_needed(names: Sequence[str], rounds: list[list[Addition]]) -> list[TemplateSet]:
    needed = {subset for own in _weights(names, rounds).values() for subset in own}
    return sorted(needed, key=lambda subset: (len(subset), *sorted(subset)))


def from_totals(
    metric: Metric, names: Sequence[str], rounds: list[list[Addition]], totals: Mapping[TemplateSet, Array]
) -> dict[str, Worth]:
    """`totals` has each subset's totals of the metric, by unit."""
    scores = {subset: float(metric.formula(own.sum(axis=0))) for subset, own in totals.items()}
    values = {subset: metric.direction * score for subset, score in scores.items()}
    moves = {subset: jackknife(metric, own) for subset, own in totals.items()}
    found, everything = {}, frozenset(names)
    for name, weights in _weights(names, rounds).items():
        share = sum(weight * values[subset] for subset, weight in weights.items())
        by_unit = np.sum([weight * moves[subset] for subset, weight in weights.items()], axis=0)
        doubt = _sampling_doubt(name, rounds, values)
        reach = math.hypot(Gain.of(share, by_unit).reach, doubt)
        last = values[everything] - values[everything - {name}]
        found[name] = Worth(share, (share - reach, share + reach), doubt, scores[frozenset([name])], last)
    return found


def sampled_rounds(names: Sequence[str], count: int, seed: int) -> list[list[Addition]]:
    """Each round is a Latin square of orders, in which every template comes once at every place.

    What a template adds depends most on its place, so this is far steadier than orders drawn freely.
    """
    random, size, rounds = np.random.default_rng(seed), len(names), []
    for _ in range(count):
        shuffled, steps = random.permutation(size), random.permutation(size)
        orders = [[names[at] for at in shuffled[(steps + turn) % size]] for turn in range(size)]
        rounds.append([(name, frozenset(order[:at])) for order in orders for at, name in enumerate(order)])
    return rounds


def _weights(names: Sequence[str], rounds: list[list[Addition]]) -> dict[str, dict[TemplateSet, float]]:
    """For each template, how much each subset's score counts in its worth. With no rounds, of all orders."""
    # The first two places matter most and have few subsets, so they are never sampled.
    additions = [(name, before) for name, before in itertools.chain(*rounds) if len(before) >= _EXACT_PLACES]
    additions += [
        (name, frozenset(before))
        for name in names
        for size in range(_EXACT_PLACES if rounds else len(names))
        for before in itertools.combinations([other for other in names if other != name], size)
    ]
    at_place = Counter((name, len(before)) for name, before in additions)
    weights: dict[str, dict[TemplateSet, float]] = {name: defaultdict(float) for name in names}
    for name, before in additions:
        weight = 1 / (len(names) * at_place[name, len(before)])
        weights[name][before | {name}] += weight
        weights[name][before] -= weight
    # Where the exact places meet the sampled ones, a little of the gain is left over. It is shared equally.
    left: dict[TemplateSet, float] = defaultdict(float, {frozenset(names): 1.0, frozenset(): -1.0})
    for subset, weight in itertools.chain(*(own.items() for own in weights.values())):
        left[subset] -= weight
    for own, subset in itertools.product(weights.values(), left):
        own[subset] += left[subset] / len(names)
    return weights


def _sampling_doubt(name: str, rounds: list[list[Addition]], values: dict[TemplateSet, float]) -> float:
    """Half the width of a 95% interval, from how much the rounds disagree at each place."""
    if not rounds:
        return 0.0
    by_place = defaultdict(list)
    for added, before in itertools.chain(*rounds):
        gain = values[before | {added}] - values[before]
        by_place[added, len(before)].append(gain if len(before) >= _EXACT_PLACES else 0)
    places = range(len({added for added, _ in by_place}))
    every = {key: np.var(gains, ddof=1) / len(rounds) for key, gains in by_place.items()}
    own = sum(every[name, place] for place in places)
    # A template's own few orders may agree by luck, so the other templates' count too.
    variance = (own + sum(every.values()) / len(places)) / 2
    freedom = effective_count(np.array(list(every.values()))) * (len(rounds) - 1)
    return student_95(freedom) * float(max(own, variance)) ** 0.5 / len(places)
