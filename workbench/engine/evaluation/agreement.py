"""How well two people agree on the labels of the same texts."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.model.schemes.class_scores import kappa

_DRAWS = 1000
MOST_CLASSES = 500


def alpha(table: Array, distances: Array) -> float:
    """Krippendorff's. It differs from kappa in taking chance from both coders' labels pooled."""
    pooled = table.sum(axis=0) + table.sum(axis=1)
    expected = (np.outer(pooled, pooled) * distances).sum() / max(pooled.sum() - 1, 1)
    return float(1 - 2 * (table * distances).sum() / expected) if expected else float("nan")


@dataclass(frozen=True, eq=False)
class Agreement:
    classes: list[str]
    # By the first's label and the second's.
    table: Array
    # "agreement", "kappa" and "alpha", each with the ends of its 95% interval. NaN where all labels are one.
    figures: dict[str, tuple[float, float, float]]
    weighted: bool

    @property
    def texts(self) -> int:
        return int(self.table.sum())

    def confusions(self) -> list[tuple[str, str, int]]:
        """Pairs of classes, whoever gave which, the commonest first."""
        both = np.triu(self.table + self.table.T, 1)
        pairs = [
            (self.classes[a], self.classes[b], int(both[a, b]))
            for a, b in zip(*np.nonzero(both), strict=True)
        ]
        return sorted(pairs, key=lambda pair: -pair[2])


def agreement(
    first: Sequence[str], second: Sequence[str], order: Sequence[str], progress: Progress
) -> Agreement:
    """With an order that has every label, a disagreement costs its steps squared."""
    given = {*first, *second}
    if not first:
        raise WorkbenchError(
            "No text has a label from both coders. Choose other columns, or add the second coder's file."
        )
    if len(given) > MOST_CLASSES:
        raise WorkbenchError(
            f"These columns have over {MOST_CLASSES} different labels. Choose columns that hold labels."
        )
    weighted = given <= set(order)
    classes = list(order) if weighted else sorted(given)
    id_of, steps = {name: at for at, name in enumerate(classes)}, np.arange(len(classes))
    distances = (steps[:, None] - steps) ** 2 if weighted else 1 - np.eye(len(classes))
    table = np.zeros((len(classes),) * 2)
    np.add.at(table, ([id_of[name] for name in first], [id_of[name] for name in second]), 1)
    # Drawing the table's cells again is drawing the texts again.
    chance, cells, drawn, draws = np.random.default_rng(0), np.nonzero(table), np.zeros_like(table), []
    for _ in range(_DRAWS):
        progress.check()
        drawn[cells] = chance.multinomial(len(first), table[cells] / len(first))
        draws.append((kappa(drawn, distances), alpha(drawn, distances)))
    same = int(table.trace())
    share = wilson_interval(same, len(first))
    figures = {"agreement": (same / len(first), *share)}
    for (name, measure), values in zip(
        {"kappa": kappa, "alpha": alpha}.items(), np.array(draws).T, strict=True
    ):
        known = values[np.isfinite(values)]
        low, high = np.quantile(known, [0.025, 0.975]).tolist() if len(known) else (np.nan, np.nan)
        if same == len(first) and len(known):
            # Redrawing finds no disagreement where there was none, so the lower end is that of the agreement.
            low = max(-1, 1 - (1 - share[0]) / (1 - ((table.sum(axis=0) / same) ** 2).sum()))
        figures[name] = measure(table, distances), low, high
    return Agreement(classes, table, figures, weighted)


@dataclass(frozen=True)
class ClassAgreement:
    """Agreement on one question: does a text belong to this class?"""

    name: str
    # How many texts the first coder put in the class, how many the second did, and how many both did.
    first: int
    second: int
    both: int
    texts: int

    @property
    def specific(self) -> tuple[float, float, float]:
        """When one coder gives the class, how often the other does too, with the ends of its 95% interval."""
        either = self.first + self.second - self.both
        value, low, high = (
            2 * x / (1 + x) for x in (self.both / either, *wilson_interval(self.both, either))
        )
        return value, low, high

    @property
    def kappa(self) -> float:
        """Cohen's, for this class against the rest."""
        only_first, only_second = self.first - self.both, self.second - self.both
        table = np.array([[self.both, only_first], [only_second, self.texts - self.first - only_second]])
        return kappa(table, 1 - np.eye(2))


def class_agreements(
    first: Sequence[Collection[str]], second: Sequence[Collection[str]]
) -> list[ClassAgreement]:
    """From each text's labels by two coders. The class on which they agree least comes first."""
    ours, theirs = (Counter(name for names in coder for name in names) for coder in (first, second))
    both = Counter(name for one, other in zip(first, second, strict=True) for name in one if name in other)
    found = (ClassAgreement(name, ours[name], theirs[name], both[name], len(first)) for name in ours | theirs)
    return sorted(found, key=lambda each: (each.specific[0], each.name))
