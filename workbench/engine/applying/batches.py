"""Making a batch of a model's predictions, and keeping its checks and corrections."""

import datetime
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.applying.groups import columns_to_group_by, date_column, value_of
from workbench.engine.applying.held_out import held_out_evaluation
from workbench.engine.applying.label_counts import own_labels
from workbench.engine.applying.returning import labels_from
from workbench.engine.applying.shares import confusion_counts
from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, distinct, intersection, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.record import Answers, Changes, LabelRecord
from workbench.engine.corpus.renaming import renamed
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.predictions import Predictions
from workbench.engine.runs.batch import FileBatch, ModelVersion

# With no id or date to tell them apart, rows count as seen before only if this share of one file is in the
# other.
_CHANCE_OVERLAP = 0.3


def version_of(
    model: ModelContents, progress: Progress, run: int = 0
) -> tuple[ModelVersion, Evaluation | None]:
    """With the model's evaluation on held-out texts, if it has one."""
    version = ModelVersion(
        tuple(model.classes),
        run,
        model.recipe.describe(),
        model.learnt_from,
        model.codebook,
        model.multi_label,
    )
    try:
        held_out = held_out_evaluation(model, progress)
    except WorkbenchError as lack:
        return replace(version, lack=str(lack)), None
    return replace(
        version,
        confusion=confusion_counts(held_out, model.classes),
        held_out_texts=len(held_out),
        accuracy=(float(held_out.accuracy), *map(float, held_out.interval)),
    ), held_out


def batch_of(results: Predictions, version: ModelVersion) -> FileBatch:
    corpus, labels = results.corpus, results.record.labels
    if results.model.has_senses:
        found = results.cache.corpus
        corpus = replace(corpus, texts=found.texts, targets=found.targets, tasks=found.tasks)
    if results.names is not None and (sentences := results.tokens) is not None:
        version = replace(version, tags_tokens=True)
        labels = [tuple(name for _, name in pairs) for pairs in sentences]
    return FileBatch(corpus, version, labels, results.confidence)


def row_keys(
    corpus: Corpus, other: Corpus, progress: Progress
) -> tuple[list[Hashable], list[Hashable], bool]:
    """For each of two files, what identifies its rows, and whether that has an id or a date in it."""

    def keys(own: Corpus) -> list[Hashable]:
        parts: list[Sequence[Hashable]] = [fingerprints(own, progress).tolist()]
        if has_ids:
            parts.append(own.ids)
        elif has_dates:
            parts.append(list(map(value_of, columns_to_group_by(own)[date_column(own)])))
        return list(zip(*parts, strict=True))

    has_ids = all("id" in each.roles.values() for each in (corpus, other))
    has_dates = all(map(date_column, (corpus, other)))
    return keys(corpus), keys(other), has_ids or has_dates


def seen_before(corpus: Corpus, earlier: Sequence[Corpus], progress: Progress) -> Rows:
    """The rows that an earlier file had too. A common text, such as "thanks", may come again as a new row."""
    seen = [NO_ROWS]
    for other in earlier:
        ours, theirs, distinctive = row_keys(corpus, other, progress)
        left, rows = Counter(theirs), []
        for row, key in enumerate(ours):
            if left[key] > 0:
                left[key] -= 1
                rows.append(row)
        if distinctive or len(rows) >= _CHANCE_OVERLAP * min(len(corpus), len(other)):
            seen.append(np.array(rows, np.int64))
    return distinct(np.concatenate(seen))


def with_labels(batch: FileBatch, changes: Changes) -> FileBatch:
    record = batch.corpus.changed(changes, dict.fromkeys(changes, ()) if batch.corpus.blind else None)
    blind = record.blind if batch.corpus.blind else None
    return replace(
        batch, corpus=replace(batch.corpus, labels=record.labels, origins=record.origins, blind=blind)
    )


def corrections(batch: FileBatch, corpus: Corpus | None, progress: Progress) -> Changes:
    """The labels that its texts have in the project's corpus, which they join when they are reviewed."""
    if corpus is None or batch.model.tags_tokens or corpus.kind != batch.corpus.kind:
        return {}
    own = set(batch.corpus.checks.tolist())
    # A check of the corpus is no check of a later batch that happens to have the same text.
    elsewhere = () if batch.is_history else (origins.CHECK, origins.IN_POOL)
    return {
        row: (answers, origins.ONE_BY_ONE if origin in elsewhere else origin)
        for row, (answers, origin) in labels_from(corpus, batch.corpus, progress).items()
        if row not in own
    }


def with_corrections(batch: FileBatch, corpus: Corpus | None, changes: Changes) -> FileBatch:
    batch = batch if corpus is None else _with_names_of(batch, corpus)
    changes = {row: change for row, change in changes.items() if batch.corpus.accepts(row, change[1])}
    return with_labels(batch, changes) if changes else batch


def _with_names_of(batch: FileBatch, corpus: Corpus) -> FileBatch:
    """With the present names of any classes that have been renamed, and their present descriptions."""
    model = batch.model
    pairs = zip(model.palette, corpus.palette, strict=False)
    names = {
        old: new
        for old, new in pairs
        if old in model.classes
        and old not in corpus.class_counts
        and new in corpus.class_counts
        and new not in model.classes
    }
    classes = tuple(names.get(name, name) for name in model.classes)
    described = (corpus.codebook[name] for name in classes if model.run and name in corpus.codebook)
    model = replace(
        model, classes=classes, codebook=model.codebook.renamed(names).with_definitions(described)
    )
    if not names:
        return replace(batch, model=model)
    labels = [tuple(names.get(name, name) for name in answers) for answers in batch.labels]
    return replace(batch, model=model, labels=labels, corpus=renamed(batch.corpus, names))


def final_record(batch: FileBatch, changes: Changes, answers: LabelRecord) -> LabelRecord:
    """The model's `answers`, but for the checks, the other labels that people gave, and `changes`."""
    if batch.model.tags_tokens:
        return answers
    own = own_labels(batch.corpus, batch.model.classes)
    rows = own.labelled_by(origins.CHECK, origins.IN_POOL, *origins.CHOSEN).tolist()
    changes = {row: (own.learnt_labels(row), own.origin(row)) for row in rows} | dict(changes)
    if batch.labelled_first is not None:
        # An exported sheet must say which labels came after the checks were drawn, to give the same shares.
        first = set(batch.labelled_first.tolist())
        late = [row for row, (_, origin) in changes.items() if origin in origins.CHOSEN and row not in first]
        changes |= {row: (changes[row][0], origins.IN_POOL) for row in late}
    return LabelRecord(batch.labels, answers.origins, answers.multi_label).changed(changes)


def checks_of(batch: FileBatch) -> Rows:
    return intersection(batch.corpus.checks, batch.counted)


def start_checking(batch: FileBatch, corrected: FileBatch) -> FileBatch:
    """Fix which texts the checks are drawn from: all that no person has labelled so far."""
    if batch.labelled_first is not None:
        return batch
    corpus = own_labels(corrected.corpus, batch.model.classes)
    settled = corpus.labelled_by(*origins.CHOSEN, origins.CORRECTED)
    filed, known = corpus.labelled_by(origins.FILE), {*batch.model.classes, NONE}
    if 2 * sum(not known.isdisjoint(corpus.labels[row]) for row in filed.tolist()) > len(filed):
        settled = union(settled, filed)
    return replace(batch, labelled_first=settled)


def next_checks(batch: FileBatch, count: int) -> Rows:
    """The next texts of one fixed random order, so that stopping and going on never chooses among them."""
    assert batch.labelled_first is not None
    rows = difference(batch.counted, union(batch.labelled_first, batch.corpus.checks))
    return rows[np.argsort(uniform(rows, len(batch.corpus)), kind="stable")[:count]]


def with_check(batch: FileBatch, row: int, answers: Answers) -> FileBatch:
    """No answers takes a check back."""
    today = datetime.date.today().isoformat()
    changed = with_labels(batch, {row: (answers, origins.CHECK if answers else origins.FILE)})
    return replace(changed, checked_on=tuple(dict.fromkeys((*batch.checked_on, today))))


def with_returned_labels(batch: FileBatch, sheet: Corpus, progress: Progress) -> FileBatch:
    """With the labels that people gave in a copy of its file. A check that it has already stays as it is."""
    ours, theirs, _ = row_keys(batch.corpus, sheet, progress)
    rows: dict[Hashable, list[int]] = {}
    for at, key in reversed(list(enumerate(ours))):
        rows.setdefault(key, []).append(at)
    own, changes = set(batch.corpus.checks.tolist()), {}
    for line, key in enumerate(theirs):
        row = rows[key].pop() if rows.get(key) else None
        if (
            row is not None
            and row not in own
            and sheet.labels[line]
            and sheet.origin(line) in origins.BY_PEOPLE
        ):
            changes[row] = sheet.labels[line], sheet.origin(line)
    return with_labels(batch, changes)


def carried_over(old: FileBatch, new: FileBatch, corpus: Corpus) -> FileBatch:
    """`new` has another model's labels for the texts of `old`.

    Checks can measure only labels that were fixed before them, so they now count as ordinary labels. An
    answer of "none of these" is dropped if there is a class now that there was not.
    """
    old = _with_names_of(old, corpus)
    own, learnt = old.corpus, set(new.model.classes) - set(old.model.classes)
    changes = {
        row: ((), origins.FILE)
        if learnt and own.labels[row] == (NONE,)
        else (own.labels[row], origins.ONE_BY_ONE)
        for row in union(own.checks, own.labelled_by(origins.IN_POOL)).tolist()
    }

    def has_class(rows: Rows) -> bool:
        return 2 * sum(not learnt.isdisjoint(new.labels[row]) for row in rows.tolist()) > len(rows)

    return replace(
        with_labels(old, changes),
        model=new.model,
        labels=new.labels,
        confidence=new.confidence,
        topics=tuple(replace(each, has_class=each.has_class or has_class(each.rows)) for each in old.topics),
        labelled_first=None,
        checked_on=(),
    )
