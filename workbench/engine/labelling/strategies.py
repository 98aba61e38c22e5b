"""The orders in which texts are offered for labelling. Each is one function that ranks rows."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import BY_PEOPLE, IN_BULK
from workbench.engine.corpus.splitting.splits import uniform
from workbench.engine.labelling.guesses import Guesses
from workbench.engine.labelling.text_map import TextMap

# The corpus is explored until there are this many labels, and this many for each class that has turned up.
_FEWEST_SPREAD, _SPREAD_A_CLASS = 20, 3
# Only the head of an order is ever reached before the next model ranks the texts again.
_HEAD = 400


@dataclass(frozen=True, eq=False)
class Known:
    """What a strategy may go by. Map and guesses may lag behind the corpus, or not be there yet."""

    corpus: Corpus
    visible: Rows
    text_map: TextMap | None = None
    guesses: Guesses | None = None
    seed: int = 0


def at_random(known: Known) -> Rows:
    return known.visible[np.argsort(uniform(known.visible, known.seed))]


def most_useful(known: Known) -> Rows:
    """Spread over the corpus at first, and then those whose two best scores are nearest."""
    corpus, guesses, text_map = known.corpus, known.guesses, known.text_map
    enough = max(_FEWEST_SPREAD, _SPREAD_A_CLASS * len(corpus.classes))
    order = at_random(known) if guesses is None else _by_margin(guesses)
    if text_map is not None and (guesses is None or len(guesses.learnt) < enough):
        read = corpus.labelled_by(*(origin for origin in BY_PEOPLE if origin != IN_BULK))
        return np.concatenate([_spread(text_map, read), order])
    return order


def _by_margin(guesses: Guesses) -> Rows:
    """The least sure first. Each class has its turn, or one confusion would fill the whole head."""
    order = np.argsort(guesses.margins, kind="stable")
    head = order[:_HEAD]
    order[:_HEAD] = head[np.argsort(_turns(guesses.predicted[head]), kind="stable")]
    return guesses.rows[order]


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


def likely_in(known: Known, name: str) -> Rows:
    """For finding more of a rare class. With no model yet, the texts most like those that it has."""
    corpus, guesses, text_map = known.corpus, known.guesses, known.text_map
    if guesses and name in guesses.model.classes:
        return guesses.rows[np.argsort(-guesses.scores[:, guesses.model.classes.index(name)], kind="stable")]
    if text_map is None or name not in corpus.classes:
        return at_random(known)
    own = text_map.positions(np.flatnonzero(corpus.in_class(corpus.classes.index(name))))
    return text_map.rows[np.argsort(-(text_map.vectors @ text_map.vectors[own].sum(axis=0)), kind="stable")]


STRATEGIES = {"useful": most_useful, "random": at_random}
