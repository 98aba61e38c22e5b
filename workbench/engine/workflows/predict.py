"""Labelling documents with a model, a batch at a time."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import code_of
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.engine.corpus.splitting.fingerprints import Fingerprints, among, fingerprints
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.model.decision import vote
from workbench.engine.model.model import Model
from workbench.engine.model.predictions import Predictions
from workbench.engine.reading.read import ReadOptions, stream_corpus
from workbench.engine.reading.tables.header import unnamed
from workbench.engine.workflows.project_corpus import names_project, open_corpus, with_seal_warning
from workbench.engine.workflows.sources import Sources
from workbench.engine.writing.archive import kind_of
from workbench.engine.writing.exports import Destination

if TYPE_CHECKING:
    from workbench.engine.applying.tally import Findings, Tally
    from workbench.engine.cluster.connection import Cluster

# Gives the same documents in the same batches each time that it is called.
Documents = Callable[[Progress], Iterable[Corpus]]
BATCH = 10_000


def from_files(
    model: Model, paths: Sequence[str], options: ReadOptions, *, streamed: bool = False
) -> Documents:
    """The documents of some files, with the columns that the model knows used as they were in training.

    `streamed` says that no batch will be kept, so that a packed file needs no limit on its size.
    """
    if not names_project(paths):
        options = replace(options, roles={**_usual_roles(model, options), **options.roles})
        if len(paths) == 1 and not kind_of(paths[0]):
            return lambda progress: stream_corpus(paths[0], options, progress, batch=BATCH, packed=streamed)
    return lambda progress: [with_seal_warning(open_corpus(paths, options, progress, labelled=False))]


def from_sources(
    model: Model, sources: Sources, out: Destination | None, *, streamed: bool = False
) -> Documents:
    """As `from_files`, but `out` is refused before anything is labelled if it proves to be among them."""
    read = from_files(model, sources.paths, sources.options, streamed=streamed)

    def documents(progress: Progress) -> Iterator[Corpus]:
        for corpus in read(progress):
            sources.check(out)
            yield corpus

    return documents


def _usual_roles(model: Model, options: ReadOptions) -> dict[str, str]:
    roles = dict.fromkeys(filter(None, [*model.fields, model.recipe.decision.vote]), "field")
    chosen = {*options.roles.values(), *(["text"] if options.text_column else [])}
    roles |= {name: role for name, role in model.roles.items() if role in {"text", "target"} - chosen}
    if "label" not in chosen and not options.label_column:
        roles |= {name: role for name, role in model.roles.items() if role == "label"}
    # Without a header, "column 2" of one file need not be that of another.
    numbered = set(map(unnamed, range(len(model.roles))))
    return {name: role for name, role in roles.items() if name not in numbered}


def unlabelled_part(corpus: Corpus) -> str:
    """A name for a corpus's unlabelled texts, so that their shares are not taken for those of the whole."""
    return f"the unlabelled part of {corpus.name}" if len(corpus.labelled_by(*SAMPLED)) else corpus.name


def unlabelled(corpus: Corpus, split: Split | None) -> Documents:
    """The documents that came with no label, but for those that were sealed along with a test document.

    Those that the user has labelled since are among them, so that `final_labels` can hand that work over.
    """
    rows = np.delete(np.arange(len(corpus)), corpus.labelled_by(*SAMPLED))
    free = (
        rows
        if split is None or split.sealed is None
        else difference(rows, difference(split.sealed, split.pool))
    )
    note = (
        f"Left out {counted(len(rows) - len(free), 'unlabelled document')} whose text or group is in the "
        "test set. To label those too, open the test set."
    )
    warnings = (note,) if len(free) < len(rows) else ()
    return lambda _: [
        replace(without_own_labels(corpus.take(free)), name=unlabelled_part(corpus), warnings=warnings)
    ]


def whole(corpus: Corpus) -> Documents:
    return lambda _: [without_own_labels(corpus)]


def without_own_labels(corpus: Corpus) -> Corpus:
    """Without labels, so that a model is not scored on those that it learnt."""
    return replace(corpus, labels=[()] * len(corpus), origins=None, blind=None, warnings=())


def without_texts(documents: Documents, texts: Fingerprints) -> Documents:
    def kept(progress: Progress) -> list[Corpus]:
        some = [
            each.take(np.flatnonzero(~among(fingerprints(each, progress), texts)))
            for each in documents(progress)
        ]
        if not any(map(len, some)):
            raise WorkbenchError("Every one of these texts is in the test set, so none is left to label.")
        return some

    return kept


def model_on(scheduler: str, model: Model, progress: Progress) -> "AbstractContextManager[Cluster | None]":
    """The scheduler's cluster with the model on its workers, or None to label on this computer."""
    # Only this computer has a language model's replies, and the user's consent to ask for more.
    if not scheduler or model.learner.asks_server:
        return nullcontext()
    from workbench.engine.applying.on_cluster import send_model

    return send_model(model, scheduler, progress)


class PredictionStream:
    """Iterating gives each batch's calibrated predictions. `warnings`, `count` and any tally follow along."""

    def __init__(
        self,
        model: Model,
        documents: Documents,
        progress: Progress,
        tally: "Tally | None" = None,
        *,
        for_review: bool = False,
        cluster: "Cluster | None" = None,
    ) -> None:
        """`cluster` comes from `model_on`."""
        self._cluster = cluster
        self.model, self.progress, self.count = model, progress, 0
        self._documents, self._tally, self._for_review = documents, tally, for_review or tally is not None
        self._read_warnings: tuple[str, ...] = ()
        self.assumptions: tuple[str, ...] = ()
        # By kind, the start and size of the first batch that gave it, and the warning.
        self._model_warnings: dict[str, tuple[int, int, str]] = {}

    @property
    def warnings(self) -> list[str]:
        return [
            *self._read_warnings,
            *(
                warning
                if size == self.count
                else f"First met in documents {start + 1:,} to {start + size:,}: " + warning
                for start, size, warning in self._model_warnings.values()
            ),
        ]

    def __iter__(self) -> Iterator[Predictions]:
        for found in self._voted() if self.model.recipe.decision.vote else self._scored():
            self._read_warnings, self.assumptions = found.corpus.warnings, found.corpus.assumptions
            for warning in found.warnings:
                # Batches differ in their counts, and each kind of warning is said once.
                self._model_warnings.setdefault(code_of(warning), (self.count, len(found), warning))
            self.count += len(found)
            # A cluster's workers have flagged the unfamiliar texts already.
            unflagged = self._for_review and not self._cluster
            found = found.for_review(self.progress) if unflagged else found.calibrated(self.progress)
            if self._tally:
                self._tally.add(found, self.progress)
            yield found

    def findings(self) -> "Findings":
        assert self._tally is not None
        return self._tally.findings(self.progress)

    def _scored(self) -> Iterator[Predictions]:
        corpora = self._documents(self.progress)
        if cluster := self._cluster:
            from workbench.engine.applying.on_cluster import predictions_on

            for found in predictions_on(cluster, self.model, corpora, self.progress, self._for_review):
                self.progress.update(f"Labelled {self.count + len(found):,} documents on {cluster.address}")
                yield found.for_output()
            return
        for corpus in corpora:
            self.progress.update(f"Labelling from document {self.count + 1:,}")
            yield self.model.apply(corpus, self.progress.quiet()).for_output()

    def _voted(self) -> Iterator[Predictions]:
        """A discourse may span batches, so a first pass gathers every vote."""
        field, before = self.model.recipe.decision.vote, []
        known: dict[Hashable, Hashable] = {}
        discourses: list[Hashable | None] = []
        for found in self._scored():
            before.append(found.before_vote)
            corpus = found.corpus
            cells = corpus.fields.get(field) or corpus.columns.get(field) or [""] * len(corpus)
            keys = zip(found.cache.corpus.tasks or [""] * len(corpus), map(str.strip, cells), strict=True)
            pairs = zip(keys, found.is_empty, strict=True)
            discourses += [
                known.setdefault(key, key) if key[1] and not empty else None for key, empty in pairs
            ]
        if not known:
            warning = f'These documents have no "{field}", so no vote is taken among them.'
            self._model_warnings[field] = (0, len(discourses), warning)
        voted, start = vote(np.concatenate(before), discourses), 0
        again = [found] if len(before) == 1 else self._scored()
        for found in again:
            yield replace(found, predicted=voted[start : start + len(found)])
            start += len(found)
