"""What is amiss in a corpus, found before it misleads an experiment."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.number_format import percent
from workbench.engine.base.phrases import counted, quoted
from workbench.engine.base.progress import Progress, checked
from workbench.engine.base.sets import distinct, intersection
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.recurring_lines import recurring_lines
from workbench.engine.corpus.splitting.duplicates import first_with_same, text_groups
from workbench.engine.corpus.splitting.near_copies import near_copies

_RARE = 5
LOPSIDED = 0.8
_MOST_NUMERIC_COLUMNS = 200


@dataclass(frozen=True)
class Finding:
    # balance, rare-classes, empty, duplicates, near-copies, conflicts, overlap, near-overlap, giveaway
    # or recurring-lines
    kind: str
    message: str
    # The documents to show for it. None of them is sealed.
    rows: tuple[int, ...] = ()
    # Of near copies: those documents by group, the largest first.
    groups: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class Health:
    """Of the documents that may be looked at. `sealed` counts the others."""

    documents: int
    unlabelled: int
    sealed: int
    class_counts: dict[str, int]
    findings: tuple[Finding, ...]


def health(corpus: Corpus, visible_rows: Rows | None = None, progress: Progress | None = None) -> Health:
    """Rows that are not visible are sealed: their labels are never read, nor their texts listed."""
    progress = progress or Progress()
    progress.update("Checking the corpus")
    rows = (
        np.arange(len(corpus)) if visible_rows is None else distinct(np.asarray(visible_rows, dtype=np.intp))
    )
    labelled = rows[corpus.y[rows] >= 0]
    sizes = corpus.counts_in(labelled).tolist()
    counts = {name: size for name, size in zip(corpus.classes, sizes, strict=True) if size}
    copies = _copies(corpus, progress)
    near = near_copies(corpus, progress).groups
    findings = (
        *_giveaways(corpus, labelled, progress),
        *_recurring(corpus, labelled, near, progress),
        *_overlap(corpus, rows, copies),
        *_near_overlap(corpus, rows, near, text_groups(corpus, progress)),
        *_repeats(corpus, rows, copies),
        *_near_copies(corpus, rows, near, text_groups(corpus, progress)),
        *_empty(corpus, rows),
        *_balance(corpus, labelled, counts),
    )
    return Health(len(rows), len(rows) - len(labelled), len(corpus) - len(rows), counts, findings)


def _copies(corpus: Corpus, progress: Progress) -> Array:
    """For each document, the first that is the same. Two targets in one text are different documents."""
    groups = text_groups(corpus, progress)
    if corpus.targets is None:
        return groups
    return first_with_same(checked(zip(groups.tolist(), corpus.targets, strict=True), progress))


def _recurring(corpus: Corpus, labelled: Rows, near: Array, progress: Progress) -> Iterator[Finding]:
    if lines := recurring_lines(corpus, labelled, near, progress):
        top = lines[0]
        message = (
            f"{counted(len(lines), 'line')} recur{'s' * (len(lines) == 1)} within one class, such as "
            f'"{top.text[:60]}" in {len(top.rows):,} documents of "{top.label}". A model may learn who '
            "wrote a text, and not what it says. You can hide such lines under Data > Cleaning."
        )
        yield Finding(
            "recurring-lines", message, tuple(dict.fromkeys(row for line in lines for row in line.rows))
        )


def _balance(corpus: Corpus, labelled: Rows, counts: dict[str, int]) -> Iterator[Finding]:
    largest = max(counts, key=counts.__getitem__, default="")
    if largest and (share := counts[largest] / len(labelled)) >= LOPSIDED:
        yield Finding(
            "balance",
            f'"{largest}" has {percent(share, 0)} of the documents, so a model that always gives that answer '
            f"scores {percent(share, 0)}. Look at macro-F1 as well as accuracy: it counts every class "
            "equally.",
        )
    if rare := [name for name, count in counts.items() if count < _RARE]:
        rows = labelled[np.isin(corpus.y[labelled], np.flatnonzero(np.isin(corpus.classes, rare)))]
        message = (
            f"These classes have fewer than {_RARE} documents, which is too few to learn or score well: "
            f"{quoted(rare)}."
        )
        yield Finding("rare-classes", message, tuple(rows.tolist()))


def _empty(corpus: Corpus, rows: Rows) -> Iterator[Finding]:
    empty = tuple(row for row in rows.tolist() if not corpus.texts[row] or corpus.texts[row].isspace())
    if empty and corpus.has_text:
        yield Finding("empty", f"The text is empty in {counted(len(empty), 'document')}.", empty)


def _repeats(corpus: Corpus, rows: Rows, copies: Array) -> Iterator[Finding]:
    families = defaultdict(list)
    for row in rows[np.bincount(copies[rows], minlength=len(corpus))[copies[rows]] > 1].tolist():
        families[copies[row]].append(row)
    if conflicts := [
        family for family in families.values() if len(set(corpus.y[family].tolist()) - {-1}) > 1
    ]:
        shown = tuple(row for family in conflicts for row in family)
        message = f"Copies of {counted(len(conflicts), 'text')} have different labels."
        yield Finding("conflicts", message, shown)
    if shown := tuple(row for family in families.values() for row in family):
        message = (
            f"{len(shown):,} documents have a duplicate (another document with the same text). Together they "
            f"hold only {counted(len(families), 'different text')}."
        )
        yield Finding("duplicates", message, shown)


def _near_copies(corpus: Corpus, rows: Rows, near: Array, copies: Array) -> Iterator[Finding]:
    """Each text is listed once, however many copies, targets or tokens it has."""
    rows = np.sort(rows[np.unique(copies[rows], return_index=True)[1]])
    families = defaultdict(list)
    for row in rows[np.bincount(near[rows], minlength=len(corpus))[near[rows]] > 1].tolist():
        families[near[row]].append(row)
    if groups := tuple(sorted(map(tuple, families.values()), key=len, reverse=True)):
        shown = tuple(row for group in groups for row in group)
        message = (
            f"{len(shown):,} texts are near copies of one another, in {counted(len(groups), 'group')}. "
            f"The largest has {len(groups[0]):,}."
        )
        yield Finding("near-copies", message, shown, groups)


def _in_test(corpus: Corpus, visible: Rows) -> Array:
    in_test = np.ones(len(corpus), dtype=bool)
    in_test[visible] = False
    return in_test if corpus.own_split is None else in_test | [part == "test" for part in corpus.own_split]


def _near_overlap(corpus: Corpus, rows: Rows, near: Array, copies: Array) -> Iterator[Finding]:
    # Each target word has its own model, which never meets another word's passages.
    held, near, copies = _in_test(corpus, rows), corpus.within_tasks(near), corpus.within_tasks(copies)
    if count := int((np.isin(near[held], near[~held]) & ~np.isin(copies[held], copies[~held])).sum()):
        message = (
            f"Near copies of {counted(count, 'test document')} are outside the test set, so the test "
            "score may be too high."
        )
        yield Finding("near-overlap", message)


def _overlap(corpus: Corpus, rows: Rows, copies: Array) -> Iterator[Finding]:
    in_test, anything_sealed = _in_test(corpus, rows), len(rows) < len(corpus)
    if count := int(np.isin(copies[in_test], copies[~in_test]).sum()):
        # Listing the copies would show sealed texts.
        shared = np.isin(copies, intersection(copies[in_test], copies[~in_test])) & (not anything_sealed)
        message = (
            f"Copies of {counted(count, 'test document')} are also outside the test set, so the test "
            "score may be too high."
        )
        yield Finding("overlap", message, tuple(np.flatnonzero(shared).tolist()))


def _giveaways(corpus: Corpus, labelled: Rows, progress: Progress) -> Iterator[Finding]:
    rows, y = labelled.tolist(), corpus.y[labelled].tolist()
    if len(set(y)) < 2 or len(y) < 10:
        return
    columns: dict[str, Sequence[Hashable]] = {
        name: [cells[row] for row in rows] for name, cells in checked(corpus.fields.items(), progress)
    }
    if corpus.numbers and len(corpus.numbers.names) <= _MOST_NUMERIC_COLUMNS:
        for column, name in enumerate(corpus.numbers.names):
            columns[name] = corpus.numbers.values[:, column].toarray()[labelled, 0].tolist()
    by_chance = Counter(y).most_common(1)[0][1] / len(y)
    for name, cells in columns.items():
        progress.check()
        share = _share_predicted(cells, y)
        if share >= 0.95 and 1 - share <= (1 - by_chance) / 5:
            yield Finding(
                "giveaway",
                f'The field "{name}" is enough to tell the label of {percent(share, 0)} of the documents. '
                "Do not train on it, unless new documents will have it too.",
            )


def _share_predicted(cells: Sequence[Hashable], y: Sequence[int]) -> float:
    """The share of labels that other documents with the same value vote for. A unique id scores 0."""
    votes: dict[Hashable, list[int]] = defaultdict(list)
    for (cell, _), count in Counter(zip(cells, y, strict=True)).items():
        votes[cell].append(count)
    ranked = ([*sorted(counts, reverse=True), 0] for counts in votes.values())
    return sum(counts[0] for counts in ranked if counts[0] - 1 > counts[1]) / len(y)
