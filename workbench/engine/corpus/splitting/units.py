"""The documents that must stay on one side of every split: copies, near copies and groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memo import Memo
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.duplicates import first_with_same, text_groups
from workbench.engine.corpus.splitting.near_copies import near_copies

# Fewer near copies than this stay together whatever their class: so small a class is hardly scored anyway.
_FEWEST_TO_RELEASE = 5
_BUDGET_BYTES = 20_000_000
_known: WeakKeyDictionary[Corpus, Memo] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Units:
    # For each document, the first row of all that must stay with it.
    first: Array
    warnings: tuple[str, ...] = ()

    @property
    def nbytes(self) -> int:
        return self.first.nbytes


def field_values(corpus: Corpus, name: str, use: str) -> list[str]:
    if name not in corpus.fields:
        cure = f"Choose from: {', '.join(corpus.fields)}." if corpus.fields else "It has no fields."
        raise WorkbenchError(f'{corpus.name} has no field "{name}" to {use}. {cure}')
    return list(corpus.fields[name])


def exact_units(corpus: Corpus, group: str, progress: Progress) -> Units:
    """Copies, the corpus's own groups, and those of the field `group`."""

    def find() -> Units:
        named = [corpus.groups, field_values(corpus, group, "group by") if group else None]
        links = [first_with_same(names) for names in named if names is not None]
        return Units(_connected([text_groups(corpus, progress), *links]))

    return _known.setdefault(corpus, Memo(_BUDGET_BYTES)).get(group, find, progress)


def near_units(corpus: Corpus, group: str, left_out: Rows, progress: Progress) -> Units:
    """Those units joined by near copies. The texts and labels of the rows `left_out` are not read."""
    exact = exact_units(corpus, group, progress).first
    return _known[corpus].get(
        (group, left_out.tobytes()), lambda: _with_near_copies(corpus, exact, left_out, progress), progress
    )


def _connected(links: Sequence[Array]) -> Array:
    """For each row, the first that it can reach through any of these links."""
    if len(links) == 1:
        return links[0]
    from scipy.sparse import coo_matrix, csgraph

    size = len(links[0])
    ends = (np.tile(np.arange(size), len(links)), np.concatenate(links))
    _, component = csgraph.connected_components(
        coo_matrix((np.ones(len(ends[0])), ends), (size, size)), False
    )
    return np.unique(component, return_index=True)[1][component]


def _with_near_copies(corpus: Corpus, exact: Array, left_out: Rows, progress: Progress) -> Units:
    """A unit that would hold most of a class falls back to closer copies, and then to exact ones."""
    found, copies = near_copies(corpus, progress, left_out), text_groups(corpus, progress)
    if np.array_equal(found.groups, copies):
        return Units(exact)

    def joined(links: Array) -> Array:
        return links if exact is copies else _connected([exact, links])

    # The labels as first read, so that mending one moves nothing.
    labels = corpus.strata or [answers[0] if answers else "" for answers in corpus.labels]
    classes = first_with_same(labels)
    if corpus.tasks:
        classes = first_with_same(zip(corpus.tasks, classes.tolist(), strict=True))
    classes[left_out] = left_out + len(corpus)
    links, names = found.groups, set[str]()
    unit = joined(links)
    for closer in (found.same_words, copies):
        if not len(rows := _crowded(unit, exact, classes)):
            break
        names.update(labels[row] for row in rows.tolist())
        links = np.where(np.isin(unit, unit[rows]), closer, links)
        unit = joined(links)
    if not names:
        return Units(unit)
    warning = (
        f"Most of {quoted(sorted(names))} is one group of near copies. Some of them are used for training "
        "and others for scoring, so the score is probably too high. Add more varied texts."
    )
    return Units(unit, (warning,))


def _crowded(unit: Array, exact: Array, classes: Array) -> Array:
    """One row of each class that lies mostly in one unit, where exact copies and groups would divide it."""
    size = len(unit)
    _, rows, cell, held = np.unique(
        classes * size + unit, return_index=True, return_inverse=True, return_counts=True
    )
    divided = np.bincount(cell, exact != exact[rows][cell]) > 0
    most = (held >= _FEWEST_TO_RELEASE) & (2 * held > np.bincount(classes)[classes[rows]])
    return rows[most & divided]
