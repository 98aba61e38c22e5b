"""A new file set beside the earlier ones: what it repeats, what is new in it, and what changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.engine.applying.batches import (
    batch_of,
    carried_over,
    checks_of,
    corrections,
    final_record,
    seen_before,
    version_of,
    with_corrections,
    with_returned_labels,
)
from workbench.engine.applying.breakdown import ShareBreakdown, breakdown_of
from workbench.engine.applying.groups import date_column
from workbench.engine.applying.margin import USUAL_MARGIN
from workbench.engine.applying.new_topics import FEWEST_EARLIER, find_new_topics
from workbench.engine.applying.tally import Findings, Tally
from workbench.engine.applying.timeline import OVER_TIME, Timeline
from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.corpus.splitting.fingerprints import Fingerprints, fingerprints
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.model.model import Model
from workbench.engine.model.predictions import Predictions
from workbench.engine.runs.batch import FileBatch, ModelVersion
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.workflows.predict import Documents, PredictionStream, model_on, without_own_labels

# A file of which this share was seen before is no new batch.
_NEARLY_ALL = 0.9
# A larger corpus would make its first batch slow, and is not compared with it.
_LARGEST_HISTORY = 200_000
_MOST_MONTHS = 120


@dataclass(frozen=True, eq=False)
class Applied:
    """A model's labels for some texts, with what they show as a whole."""

    results: Predictions
    findings: Findings
    warnings: list[str]
    # As it is kept. The timeline has it with its corrections too.
    batch: FileBatch
    timeline: Timeline
    # The model's labels, but a person's where there is one.
    record: LabelRecord
    # How many of the texts the model learnt from, where that is known.
    learnt: int = 0
    # Those of the texts that are in the project's test set.
    sealed: Fingerprints = field(default_factory=lambda: NO_ROWS)
    # The project's batches from now on, if this one joins it.
    batches: tuple[FileBatch, ...] | None = None
    has_earlier: bool = False

    @property
    def corrected(self) -> FileBatch:
        return self.timeline.current.batch

    def to_json(self, margin: float = USUAL_MARGIN) -> dict[str, Any]:
        result, batch = self.findings.to_json(margin), self.batch
        if self.has_earlier:
            result["seen_before"] = len(batch.repeated)
            result["new_topics"] = [
                {
                    "words": list(topic.words),
                    "ids": [batch.corpus.ids[row] for row in topic.rows.tolist()],
                    "examples": [batch.corpus.texts[row] for row in topic.typical.tolist()],
                }
                for topic in batch.topics
            ]
            result["changes"] = self.timeline.latest and self.timeline.latest.to_json()
        return result | {"warnings": self.warnings}


def _labelled(
    model: Model, documents: Documents, progress: Progress, run: int = 0, scheduler: str = ""
) -> tuple[Predictions, FileBatch, list[str]]:
    with model_on(scheduler, model, progress) as cluster:
        stream = PredictionStream(model, documents, progress, for_review=True, cluster=cluster)
        results = Predictions.joined([Predictions.joined([part]) for part in stream])
    return results, batch_of(results, version_of(model, progress, run)[0]), stream.warnings


def _beside_earlier(
    batch: FileBatch, model: Model, seen: Rows, known: Sequence[tuple[Corpus, Rows]], progress: Progress
) -> tuple[FileBatch, list[str]]:
    """With its repeated rows and its new topics, and what the user should know of those."""
    if len(seen) >= _NEARLY_ALL * len(batch.corpus):
        return batch, [
            f"Nearly every row of {batch.name} was seen before, so it is not added as a new batch."
        ]
    batch, notes = replace(batch, repeated=seen), []
    if len(seen):
        notes.append(
            f"{counted(len(seen), 'row')} of {batch.name} also appeared in an earlier file. The shares "
            "leave such rows out."
        )
    if not model.has_standalone_texts:
        return batch, notes
    topics, compared = find_new_topics(batch.corpus, batch.counted, known, model.recipe, progress)
    if not compared:
        notes.append(
            f"Workbench did not look for new topics, because that needs at least {FEWEST_EARLIER} "
            "different earlier texts."
        )
    return replace(batch, topics=topics, compared_with=compared), notes


def _applied(
    results: Predictions,
    batch: FileBatch,
    others: Sequence[FileBatch],
    warnings: list[str],
    progress: Progress,
    least: float = 0,
    by: str | Sequence[str] = "",
) -> Applied:
    unfamiliar = results.unfamiliar.copy()
    unfamiliar[batch.without_class] = True
    results = replace(results, unfamiliar=unfamiliar)
    findings = Tally(results.model, least, by).add(results, progress, batch).findings(progress)
    return Applied(
        results, findings, warnings, batch, Timeline.of([*others, batch], batch, progress), results.record
    )


def apply_model(
    model: Model,
    documents: Documents,
    progress: Progress,
    least: float = 0,
    by: str | Sequence[str] = "",
    earlier: Sequence[Documents] = (),
    scheduler: str = "",
) -> Applied:
    """Label documents that fit in memory. Each of `earlier` is a batch that came before them."""
    results, batch, warnings = _labelled(model, documents, progress, scheduler=scheduler)
    others: list[FileBatch] = []
    for each in earlier:
        old = _labelled(model, each, progress, scheduler=scheduler)[1]
        others.append(
            replace(old, repeated=seen_before(old.corpus, [one.corpus for one in others], progress))
        )
    if others:
        seen = seen_before(batch.corpus, [each.corpus for each in others], progress)
        known = [(each.corpus, each.counted) for each in others]
        batch, notes = _beside_earlier(batch, model, seen, known, progress)
        warnings += notes
    return replace(_applied(results, batch, others, warnings, progress, least, by), has_earlier=bool(others))


def apply_in_project(
    model: Model,
    documents: Documents,
    project: Project | None,
    record: RunRecord | None,
    progress: Progress,
    *,
    paths: Sequence[str] = (),
    is_corpus: bool = False,
    scheduler: str = "",
) -> Applied:
    """Ask before showing a result that has `sealed` texts. The project is not changed.

    Texts that were read from `paths` and labelled by one of the project's runs make a batch, and the result
    then has the project's `batches`. `is_corpus` says that they are the project's own documents.
    """
    results, batch, warnings = _labelled(
        model, documents, progress.part(0, 0.6), record.number if record else 0, scheduler
    )
    new, batches = fingerprints(results.corpus, progress), None
    batch = replace(batch, paths=tuple(paths), is_history=is_corpus)
    if project and record and paths and model.has_standalone_texts:
        batch = replace(batch, model=replace(batch.model, palette=tuple(record.run.corpus.palette)))
        batch, batches, notes = _joined(batch, model, project, record, progress.part(0.6, 1))
        warnings += notes
        if batch.labels is not results.record.labels:
            return replace(open_batch(batch, project, progress), batches=batches, warnings=warnings)
    learnt = fingerprints(record.run.corpus, progress)[record.run.split.train] if record else NO_ROWS
    return replace(
        _applied(results, batch, (), warnings, progress),
        learnt=int(np.isin(new, learnt).sum()),
        sealed=project.seal.sealed_among(new) if project else new[:0],
        batches=batches,
    )


def _joined(
    batch: FileBatch, model: Model, project: Project, record: RunRecord, progress: Progress
) -> tuple[FileBatch, tuple[FileBatch, ...] | None, list[str]]:
    """The batch as it joins, all the batches with it, and notes. A file that came before joins only once."""
    batches = list(project.batches)
    same = next((each for each in batches if _is_same_file(batch, each, progress)), None)
    if same and (len(checks_of(same)) or sorted(same.corpus.texts) == sorted(batch.corpus.texts)):
        kept = with_returned_labels(same, batch.corpus, progress)
        note = f"These are the texts of the batch {same.name}, which keeps the labels and checks that it has."
        return kept, tuple(kept if each is same else each for each in batches), [note]
    place = batches.index(same) if same else len(batches)
    before, after = batches[:place], batches[place + 1 :]
    corpus, visible = record.run.corpus, record.run.split.unsealed(len(record.run.corpus))
    seen = seen_before(batch.corpus, [corpus, *(each.corpus for each in before)], progress)
    # A topic that still has no class stays new, so the batch that brought it is nothing to go by.
    known = [(corpus, visible)] + [
        (each.corpus, each.counted) for each in before if not (each.is_history or len(each.without_class))
    ]
    batch, notes = _beside_earlier(batch, model, seen, known, progress)
    if len(seen) > len(batch.repeated):
        return batch, None, notes
    if not batches:
        before = _history(model, batch.model, record, progress)
    return batch, (*before, batch, *after), notes


def _is_same_file(batch: FileBatch, other: FileBatch, progress: Progress) -> bool:
    if other.is_history or len(batch.corpus) != len(other.corpus):
        return False
    # The very same cells may have been read again, with another column as the text.
    if other.paths == batch.paths and other.corpus.columns and other.corpus.columns == batch.corpus.columns:
        return True
    return len(seen_before(batch.corpus, [other.corpus], progress)) == len(batch.corpus)


def _history(model: Model, version: ModelVersion, record: RunRecord, progress: Progress) -> list[FileBatch]:
    """The project's own corpus, as the period before its first batch."""
    if len(record.run.corpus) > _LARGEST_HISTORY:
        return []
    corpus = record.run.corpus.take(record.run.split.unsealed(len(record.run.corpus)))
    labels, bare = list(map(corpus.learnt_labels, range(len(corpus)))), without_own_labels(corpus)
    unread = np.delete(np.arange(len(corpus)), corpus.labelled_by(*origins.SAMPLED, *origins.CHOSEN))
    if len(unread) and model.learner.costly:
        return []
    if len(unread):
        found = model.apply(bare.take(unread), progress).for_output().record.labels
        for row, answers in zip(unread.tolist(), found, strict=True):
            labels[row] = answers
    return [FileBatch(bare, version, labels, np.zeros(len(corpus)), is_history=True)]


def _predicted_again(
    batch: FileBatch, record: RunRecord, progress: Progress, scheduler: str = ""
) -> tuple[Predictions, FileBatch, list[str]]:
    model = record.run.model(progress.part(0, 0.4))
    return _labelled(model, lambda _: [batch.corpus], progress.part(0.4, 1), record.number, scheduler)


def open_batch(batch: FileBatch, project: Project, progress: Progress) -> Applied:
    """One of the project's batches, with the model of the run that labelled it."""
    record = next(each for each in project.records if each.number == batch.model.run)
    return _applied(_predicted_again(batch, record, progress)[0], batch, (), [], progress)


def label_again(
    batch: FileBatch, project: Project, record: RunRecord, progress: Progress, scheduler: str = ""
) -> Applied:
    """One of the project's batches, with the labels of another run."""
    results, new, warnings = _predicted_again(batch, record, progress, scheduler)
    new = replace(new, model=replace(new.model, palette=tuple(record.run.corpus.palette)))
    new = carried_over(batch, new, project.corpus)
    batches = tuple(new if each is batch else each for each in project.batches)
    return replace(_applied(results, new, (), warnings, progress), batches=batches)


def refreshed(
    applied: Applied,
    batch: FileBatch,
    batches: Sequence[FileBatch],
    corpus: Corpus | None,
    by: Sequence[str] | None,
    progress: Progress,
) -> Applied:
    """With the checks that `batch` has now, the labels that `corpus` has, and the other batches beside it.

    With None for `by`, the shares are by month if the texts cover several.
    """
    listed = batches if batch in batches else [batch]
    changes = {each: corrections(each, corpus, progress) for each in listed}
    every = [with_corrections(each, corpus, changes[each]) for each in listed]
    timeline = Timeline.of(every, corrected := every[listed.index(batch)], progress)
    if by is None:
        months = {day[:7] for day in timeline.current.days if day}
        by = [date_column(batch.corpus)] if 1 < len(months) <= _MOST_MONTHS else []
    breakdown = shares_by(timeline, by, progress)
    return replace(
        applied,
        findings=applied.findings.with_batch(applied.results, corrected, breakdown),
        batch=batch,
        timeline=timeline,
        record=final_record(corrected, changes[batch], applied.results.record),
    )


def shares_by(timeline: Timeline, by: Sequence[str], progress: Progress) -> ShareBreakdown:
    """Of the batch in view, or of all the batches if the first column is OVER_TIME."""
    if by and by[0] == OVER_TIME:
        return timeline.breakdown(by[1], progress) if by[1:] else timeline.trend
    return breakdown_of(timeline.current.batch, by, progress)


def without_batch(batches: Sequence[FileBatch], batch: FileBatch) -> tuple[FileBatch, ...]:
    """The corpus goes with the last batch, so that the next is compared with the corpus as it is then."""
    left = tuple(each for each in batches if each is not batch)
    return () if all(each.is_history for each in left) else left
