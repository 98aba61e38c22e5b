"""Labelling a file with a language model, as `workbench ask` does."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.engine.asking.client import lacking, send
from workbench.engine.asking.keys import NO_KEY, key_for
from workbench.engine.asking.requests import NotSent, Replies, Sender, Sending
from workbench.engine.asking.server import Server, checked_address
from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_codebook
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK
from workbench.engine.corpus.labels.columns import LABEL
from workbench.engine.corpus.labels.origins import LANGUAGE_MODEL
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.corpus.splitting.seal import Seal
from workbench.engine.labelling.language_model import Asking
from workbench.engine.reading.codebooks import read_codebook
from workbench.engine.workflows.project_corpus import (
    ProjectCorpus,
    experiment_on,
    open_corpus,
    starting_recipe,
    with_seal_warning,
)
from workbench.engine.workflows.sheets import write_beside
from workbench.engine.workflows.sources import Sources
from workbench.engine.writing.exports import Destination
from workbench.engine.writing.inputs import note_input


@dataclass(frozen=True, eq=False)
class AskedFile:
    corpus: Corpus
    replies: Replies
    # How many of the texts had a stored reply beforehand.
    from_cache: int
    # Whether every text had a label already, so that the answers only go beside those.
    to_compare: bool

    def to_json(self) -> dict[str, int]:
        counts = self.replies.labelled, len(self.replies.failures), self.from_cache
        return dict(zip(("labelled", "failed", "from_cache"), counts, strict=True))


def sender_to(typed: str, allow_http: bool) -> Sender:
    """For a script, whose author agrees to a server by writing its address."""
    address = checked_address(typed)

    def sender(sending: Sending, progress: Progress) -> None:
        if sending.server.address != address:
            raise NotSent.of(sending)
        if sending.risk and not allow_http:
            raise WorkbenchError(f"{sending.risk} Nothing was sent.", "Use https, or {give allow_http}True.")
        send(sending, NO_KEY if lacking() else key_for(sending.server), progress)

    return sender


def read_instructions(path: Path) -> str:
    note_input(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise cannot_open(path, error) from error
    except ValueError as error:
        raise WorkbenchError(f"{path} is not plain text in UTF-8. Save it as that.") from error


def read_to_ask(sources: Sources, out: Destination | None, progress: Progress) -> Corpus:
    """The corpus with its codebook. It needs no labels, so no doubt about those stops it."""
    sources.check(out)
    codebook = read_codebook(str(sources.codebook), progress)
    corpus = open_corpus(sources.paths, sources.options, progress, labelled=False, classes=codebook.names)
    sources.read(progress, out, ready=corpus)
    return with_codebook(with_seal_warning(corpus), codebook)


def ask_about_file(
    corpus: Corpus,
    server: Server,
    sender: Sender,
    progress: Progress,
    *,
    instructions: str = "",
    examples: int = 0,
    limit: int | None = None,
) -> AskedFile:
    """Ask about the texts that no person or rule has labelled. If there are none, ask about all."""
    guarded = examples or isinstance(corpus, ProjectCorpus) or any(each.examples for each in corpus.codebook)
    visible = _visible(corpus, progress) if guarded else np.arange(len(corpus))
    corpus = _without_other_labels(corpus)
    rows = [row for row, text in enumerate(corpus.texts) if text.strip()]
    free = [row for row in rows if corpus.accepts(row, LANGUAGE_MODEL)]
    if not rows:
        raise WorkbenchError(f"{corpus.name} has no texts to ask about.", "{Give text_column}.")
    asking = Asking.plan(
        corpus,
        np.array((free or rows)[:limit]),
        server,
        progress,
        visible=visible,
        instructions=instructions,
        examples=examples,
        described_only=True,
    )
    stored = sum(bool(each and not each.fault) for each in asking.replies(progress).replies)
    if sending := asking.sending(progress):
        sender(sending, progress)
    replies = asking.replies(progress)
    return AskedFile(asking.applied(replies, corpus), replies, stored, to_compare=not free)


def _visible(corpus: Corpus, progress: Progress) -> Rows:
    """All but the test set that `train` would seal, and the random pool."""
    if not len(corpus.labelled) and not isinstance(corpus, ProjectCorpus):
        return np.arange(len(corpus))
    experiment = experiment_on(corpus)
    if corpus.origins and experiment.seal is None:
        # The pool that the window draws when it opens this file.
        experiment.seal = Seal()
        experiment.seal.reserve_pool(corpus, progress)
    split = experiment.split(starting_recipe(corpus), progress)
    return difference(split.visible(len(corpus)), corpus.checks)


def _without_other_labels(corpus: Corpus) -> Corpus:
    """A column that was taken for the labels is something else, if it has no class of the codebook."""
    if not len(corpus.labelled) or any(corpus.class_counts[name] for name in corpus.codebook.names):
        return corpus
    roles = {name: "field" if role == "label" else role for name, role in corpus.roles.items()}
    return replace(corpus, labels=[()] * len(corpus), roles=roles, multi_label=False)


def write_asked(
    result: AskedFile, path: str | os.PathLike[str], progress: Progress, warn: Callable[[str], object]
) -> None:
    """The user's table with the labels and their origins."""
    corpus = result.corpus
    if result.to_compare:
        answers = list(map(corpus.asked_labels, range(len(corpus))))
        record = LabelRecord(answers, [LANGUAGE_MODEL] * len(corpus), corpus.multi_label)
        write_beside(path, corpus, record.label_columns(), progress, warn)
        return
    columns = corpus.label_columns()
    is_ours = corpus.roles.get(LABEL) == "label" or not any(map(str.strip, corpus.columns.get(LABEL, ())))
    if is_ours and not corpus.workbook:
        own = {name: cells for name, cells in corpus.columns.items() if name not in columns}
        corpus = replace(corpus, columns=own, labels=[()] * len(corpus), codebook=NO_CODEBOOK)
    write_beside(path, corpus, columns, progress, warn)
