"""Query strategies: the orders in which texts are offered for labelling."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.registry import Registry
from workbench.engine.corpus.labels.origins import BY_PEOPLE, IN_BULK
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.labelling.query import search
from workbench.engine.labelling.suggestions import LabellingData, learnt_rows
from workbench.engine.labelling.text_map import TextMap
from workbench.engine.model.predictions import Predictions

# The corpus is explored until there are this many labels, and this many for each class that has turned up.
_FEWEST_SPREAD, _SPREAD_A_CLASS = 20, 3
# Only the head of an order is ever reached before the next model ranks the texts again.
_HEAD = 400


def at_random(data: LabellingData) -> Rows:
    return data.visible[np.argsort(uniform(data.visible, data.seed))]


def most_useful(data: LabellingData) -> Rows:
    """Spread over the corpus at first, and then those whose two best scores are nearest."""
    corpus, found, text_map = data.corpus, data.predictions, data.text_map
    enough = max(_FEWEST_SPREAD, _SPREAD_A_CLASS * len(corpus.classes))
    order = at_random(data) if found is None else _by_margin(found)
    if text_map is not None and (found is None or len(learnt_rows(found.corpus, found.rows)) < enough):
        read = corpus.labelled_by(*(origin for origin in BY_PEOPLE if origin != IN_BULK))
        return np.concatenate([_spread(text_map, read), order])
    return order


def _by_margin(found: Predictions) -> Rows:
    """The least sure first. Each class has its turn, or one confusion would fill the whole head."""
    order = np.argsort(found.margins, kind="stable")
    head = order[:_HEAD]
    order[:_HEAD] = head[np.argsort(_turns(found.predicted[head]), kind="stable")]
    return found.rows[order]


def _turns(groups: Array) -> Array:
    """For each entry, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), np.intp)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns


def _spread(text_map: TextMap, read: Rows) -> Rows:
    """The most typical text of each cluster in which none has been read, the largest cluster first."""
    covered, found = text_map.positions(read), [np.empty(0, np.intp)]
    for cluster, likeness in text_map.covers:
        order = np.lexsort((-likeness, cluster))
        names, firsts, sizes = np.unique(cluster[order], return_index=True, return_counts=True)
        bare = ~np.isin(names, cluster[covered])
        found.append(order[firsts[bare]][np.argsort(-sizes[bare], kind="stable")])
        covered = np.concatenate([covered, found[-1]])
    return text_map.rows[np.concatenate(found)]


def likely_in(data: LabellingData, name: str) -> Rows:
    """For finding more of a rare class. With no model yet, the texts most like those that it has."""
    corpus, found, text_map = data.corpus, data.predictions, data.text_map
    if found and name in found.model.classes:
        return found.rows[np.argsort(-found.scores[:, found.model.classes.index(name)], kind="stable")]
    if text_map is None or name not in corpus.classes:
        return at_random(data)
    own = text_map.positions(np.flatnonzero(corpus.in_class(corpus.classes.index(name))))
    return text_map.rows[np.argsort(-(text_map.vectors @ text_map.vectors[own].sum(axis=0)), kind="stable")]


@dataclass(frozen=True)
class QueryStrategy:
    name: str
    title: str
    help: str
    # Given what the user typed or chose, if it `takes` anything, it returns rows with the best first.
    rank: Callable[[LabellingData, str, Progress], Rows]
    takes: Literal["", "class", "search"] = ""


STRATEGIES = Registry(
    "strategy",
    [
        QueryStrategy(
            "useful",
            "Most useful",
            "Shows texts of many different kinds at first, and then those that the model is least sure of.",
            lambda data, *_: most_useful(data),
        ),
        QueryStrategy(
            "random",
            "Random",
            "Shows the texts in random order. To measure the model, use the random checks instead.",
            lambda data, *_: at_random(data),
        ),
        QueryStrategy(
            "likely",
            "From one class",
            "You choose a class, and see the texts that the model thinks most likely to belong to it. "
            "Use it to find more texts of a rare class.",
            lambda data, name, _: likely_in(data, name),
            "class",
        ),
        QueryStrategy(
            "search",
            "Search",
            'Search for words or "whole phrases", and join them with AND, OR, NOT and brackets. A star '
            "stands for any ending, as in refund*.",
            lambda data, query, progress: search(data.corpus, data.visible, query, progress),
            "search",
        ),
    ],
)
