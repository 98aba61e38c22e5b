"""Groups of new texts that are unlike all earlier ones.

Were nothing new, the texts nearest to a new text would be a mix of new and earlier ones. So the search first
finds new texts that have far too many other new texts nearby, and joins those into groups. A known topic that
has only grown gives such a group too, but there the earlier texts lie among the new ones, and it is let pass.
A rare class has too few earlier texts to show that by their number, so their labels are looked at too.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, unit_rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.near_copies import near_copies
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.features.cache import FeatureCache
from workbench.engine.labelling.text_map import word_matrix
from workbench.engine.labelling.themes import TYPICAL, key_words
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.batch import NewTopic
from workbench.engine.runs.codebook_data import unit_vectors, vector_templates

FEWEST_EARLIER = 50
MOST_EARLIER, _MOST_NEW = 6000, 3000
# Many more new texts than earlier ones would show every gap among the earlier ones as a topic.
_MOST_NEW_FOR_EACH_EARLIER = 1.25
# A text's neighbours are those nearer than its third nearest earlier text. It stands out if so many of them
# are new that this would have that chance with no change at all.
# The stricter chance finds tight topics, and the other finds broad ones.
_EARLIER_NEIGHBOURS, _CHANCES = 3, (0.002, 0.01)
_FEWEST_TEXTS, _LEAST_SHARE = 10, 0.02
# These were set on simulations with Banking77's training part: see `_is_apart`.
_MOST_OVERLAP, _SMALL_GROUP = 0.6, 5
# A group is a known class if this share of the class's earlier texts, and at least this many, lie inside it.
_CLASS_INSIDE, _FEWEST_INSIDE = 1 / 3, 3
# That goes only for a class of under this share of the mean size, or a similar class could hide a new one.
_RARE = 0.5
_AT_ONCE = 250


def find_new_topics(
    texts: Corpus, rows: Rows, earlier: Sequence[tuple[Corpus, Rows]], recipe: Recipe, progress: Progress
) -> tuple[tuple[NewTopic, ...], int]:
    """Among some rows of new texts, the largest first, and how many earlier texts they were compared with.

    Texts are compared by their pretrained vectors if the recipe has those, and otherwise by their words.
    """
    progress.update("Looking for new topics", 0)
    both, before = _side_by_side(earlier, texts, rows, progress)
    copies = near_copies(both, progress).groups
    # Copies would be each other's neighbours, so only the first of each is compared.
    firsts = np.flatnonzero((copies == np.arange(len(both))) & [bool(text.strip()) for text in both.texts])
    firsts = firsts[np.argsort(uniform(fingerprints(both, progress)[firsts], 11), kind="stable")]
    old, new = firsts[firsts < before], firsts[firsts >= before]
    if len(old) < FEWEST_EARLIER:
        return (), 0
    sampled = min(len(new), _MOST_NEW, int(_MOST_NEW_FOR_EACH_EARLIER * len(old)))
    if sampled < _FEWEST_TEXTS:
        return (), len(old)
    order, cache = np.concatenate([old, new]), FeatureCache(both)
    try:
        vectors = _vectors(cache, recipe, order, progress.part(0.1, 0.7))
    except WorkbenchError:
        # No text has a word.
        return (), 0
    groups = new_groups(vectors, len(old), sampled, progress.part(0.7, 0.95))
    labels = [both.labels[row] for row in old.tolist()]
    groups = [group for group in groups if not _is_known_class(vectors, group, labels)]
    if not groups:
        return (), len(old)
    space, words = word_matrix(
        cache, both, recipe.options.with_values({"stemming": False}), order, progress.quiet()
    )
    topics = [
        NewTopic(
            rows[np.flatnonzero(np.isin(copies[before:], order[group]))],
            key_words(space, words, group),
            # The very nearest to the centre are often one sentence in slightly different words.
            rows[order[group[: len(group) // 3 : max(len(group) // (3 * TYPICAL), 1)][:TYPICAL]] - before],
        )
        for group in groups
    ]
    return tuple(sorted(topics, key=lambda topic: -len(topic.rows))), len(old)


def _side_by_side(
    earlier: Sequence[tuple[Corpus, Rows]], texts: Corpus, rows: Rows, progress: Progress
) -> tuple[Corpus, int]:
    """A sample of the earlier texts and then the new ones, and how many of them are earlier ones."""
    keys = [uniform(fingerprints(corpus, progress)[some], 11) for corpus, some in earlier]
    cut = np.sort(np.concatenate([[0], *keys]))[: MOST_EARLIER + 1][-1]
    parts = [(corpus, some[own <= cut]) for (corpus, some), own in zip(earlier, keys, strict=True)]
    found = [(corpus, row) for corpus, some in (*parts, (texts, rows)) for row in some.tolist()]
    labels = [corpus.labels[row] for corpus, row in found[: len(found) - len(rows)]] + [()] * len(rows)
    both = Corpus([corpus.texts[row] for corpus, row in found], labels, list(map(str, range(len(found)))))
    if texts.has_senses:
        both = replace(both, targets=[corpus.target(row) for corpus, row in found])
    return both, len(found) - len(rows)


def _vectors(cache: FeatureCache, recipe: Recipe, rows: Rows, progress: Progress) -> Array | Matrix:
    if vector_templates(recipe):
        vectors = unit_vectors(cache, recipe, rows, progress)
        return unit_rows(vectors - vectors.mean(axis=0))
    options = recipe.options.with_values({"stemming": True})
    return word_matrix(cache, cache.corpus, options, rows, progress, stop_words=False)[1]


@dataclass(frozen=True, eq=False)
class _Neighbours:
    # For each text: its nearest earlier texts, and its likeness to each of them.
    earlier: Array
    likeness: Array
    # New texts by new texts: whether the second is nearer to the first than the last of those earlier ones.
    nearer: Array

    @classmethod
    def of(cls, vectors: Array | Matrix, old: int, progress: Progress) -> "_Neighbours":
        count, dense = vectors.shape[0], isinstance(vectors, np.ndarray)
        columns = vectors.T if dense else vectors.T.tocsr()  # type: ignore[union-attr]
        earlier, likeness, nearer = [], [], []
        for start in range(0, count, _AT_ONCE):
            progress.update("Looking for new topics", start / count)
            cosines = vectors[start : start + _AT_ONCE] @ columns
            cosines = cosines if dense else cosines.toarray()  # type: ignore[union-attr]
            np.fill_diagonal(cosines[:, start:], -1)
            nearest = np.argpartition(cosines[:, :old], -_EARLIER_NEIGHBOURS, axis=1)
            earlier.append(nearest[:, -_EARLIER_NEIGHBOURS:].copy())
            likeness.append(np.take_along_axis(cosines, earlier[-1], axis=1))
            nearer.append(cosines[:, old:] > likeness[-1].min(axis=1, keepdims=True).clip(0) + 1e-6)
        return cls(np.vstack(earlier), np.vstack(likeness), np.vstack(nearer)[old:])


def new_groups(vectors: Array | Matrix, old: int, sampled: int, progress: Progress) -> list[Array]:
    """The positions of each group's texts, the most central first.

    The rows of `vectors` have length 1. The first `old` are the earlier texts. The groups are looked for
    among the next `sampled`, and then take in the other new texts that are as near.
    """
    near = _Neighbours.of(vectors[: old + sampled], old, progress)
    taken, groups = np.zeros(vectors.shape[0], bool), []
    for core in (each for chance in _CHANCES for each in _clumps(near, old, chance)):
        progress.check()
        # Each text's mean likeness to the group's other texts.
        central = vectors @ np.asarray(vectors[core].sum(axis=0)).ravel() / len(core)
        central[core] = (central[core] * len(core) - 1) / (len(core) - 1)
        if taken[core].mean() > 0.5 or not _is_apart(near, core, central, old):
            continue
        members = union(core, _as_near(central, old))
        if len(members := members[~taken[members]]) >= _LEAST_SHARE * (len(central) - old):
            taken[members] = True
            groups.append(members[np.argsort(-central[members], kind="stable")])
    return groups


def _clumps(near: _Neighbours, old: int, chance: float) -> list[Array]:
    """The new texts that stand out, joined where they are each other's neighbours. Largest first."""
    from scipy.sparse.csgraph import connected_components
    from scipy.special import nbdtrc

    # By the negative binomial distribution, the chance that more than so many new texts are nearer.
    beyond = nbdtrc(np.arange(len(near.nearer) + 1), _EARLIER_NEIGHBOURS, old / len(near.earlier))
    needed = int((beyond > chance).sum()) + 1
    flagged = np.flatnonzero(near.nearer.sum(axis=1) >= max(needed, _FEWEST_TEXTS // 2))
    links = near.nearer[np.ix_(flagged, flagged)]
    component = connected_components(links & links.T, directed=False)[1]
    sizes = np.bincount(component)
    largest = np.argsort(-sizes, kind="stable")[: (sizes >= _FEWEST_TEXTS).sum()]
    return [old + flagged[component == number] for number in largest.tolist()]


def _is_apart(near: _Neighbours, group: Array, central: Array, old: int) -> bool:
    """Whether a group lies apart from the earlier texts, and is not just a known topic that has grown.

    However much a known topic grows, its new texts are as near to the earlier ones as those are to each
    other, so about half of the pairs are mutual. Some of the earlier texts are also near the group's centre.
    """
    mutual = (near.likeness[group] > near.likeness.min(axis=1)[near.earlier[group]]).mean()
    inside = (central[:old] > np.median(central[group])).sum()
    # A small group must show it more clearly, since it may be a chance gap among the earlier texts.
    return bool(mutual + (inside + _SMALL_GROUP) / len(group) < _MOST_OVERLAP)


def _is_known_class(vectors: Array | Matrix, group: Array, labels: Sequence[Sequence[str]]) -> bool:
    """Whether the earlier texts of some rare class are as near to the group's centre as its own texts are.

    `labels` are those of the earlier texts, which are the first rows of `vectors`.
    """
    central = vectors @ np.asarray(vectors[group].sum(axis=0)).ravel() / len(group)
    edge = np.quantile((central[group] * len(group) - 1) / (len(group) - 1), 0.25)
    sizes = Counter(name for own in labels for name in own if name != NONE)
    near = np.flatnonzero(central[: len(labels)] > edge).tolist()
    inside = Counter(name for row in near for name in labels[row])
    rare = [name for name, size in sizes.items() if size * len(sizes) < _RARE * sizes.total()]
    return any(inside[name] >= max(_FEWEST_INSIDE, _CLASS_INSIDE * sizes[name]) for name in rare)


def _as_near(central: Array, old: int) -> Array:
    """The new texts from a group's centre outwards, until earlier texts become common among them."""
    order = np.argsort(-central, kind="stable")
    # It goes on while there are four times as many new texts as the earlier ones would lead one to expect.
    gain = np.cumsum(np.where(order >= old, 1, -4 * (len(central) - old) / old))
    inside = order[: int(gain.argmax()) + 1]
    return inside[inside >= old]
