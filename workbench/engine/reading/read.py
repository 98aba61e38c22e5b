"""Opening a corpus: from files, folders, archives, samples or pasted text."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message, code_of, joined
from workbench.engine.base.phrases import counted, listed, quoted
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_target, without_labels
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.corpus.renaming import spelt_like
from workbench.engine.reading import limits
from workbench.engine.reading.class_files import CLASS_FILES
from workbench.engine.reading.class_folders import FOLDERS
from workbench.engine.reading.containers.archives import file_source, gather
from workbench.engine.reading.containers.folders import read_files
from workbench.engine.reading.control_codes import without_control_codes
from workbench.engine.reading.doubts import doubt_reading
from workbench.engine.reading.files import SENSE_FORMATS
from workbench.engine.reading.formats import READERS
from workbench.engine.reading.formats.chat import is_chat
from workbench.engine.reading.label_files.sense_keys import with_keys
from workbench.engine.reading.labels import (
    choose_one_label,
    map_labels,
    merge_spellings,
    warn_of_misspellings,
    without_withheld,
)
from workbench.engine.reading.options import NO_LABELS, ROLES, Ambiguous, ReadOptions
from workbench.engine.reading.previewing import Preview, preview_of
from workbench.engine.reading.samples import PROVENANCE, sample_named
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.streaming import batches, streamable
from workbench.engine.reading.tables.roles import NoLabels
from workbench.engine.reading.workbooks import with_workbook
from workbench.engine.reading.worked_example import as_worked_example

__all__ = [
    "ROLES",
    "Ambiguous",
    "Preview",
    "ReadOptions",
    "formats",
    "preview",
    "preview_pasted",
    "read_corpus",
    "read_pasted",
    "stream_corpus",
    "without_lack",
]

GUESS = ReadOptions()


def formats() -> dict[str, str]:
    """The names that the option `format` takes, with their titles."""
    layouts = {FOLDERS: "A folder for each class", CLASS_FILES: "A file for each class"}
    return {reader.name: reader.title for reader in READERS} | layouts


def read_corpus(
    paths: Sequence[str | Path],
    options: ReadOptions = GUESS,
    progress: Progress | None = None,
    *,
    labelled: bool = True,
    like: Corpus | None = None,
    may_lack_labels: bool = False,
    classes: Sequence[str] = (),
) -> Corpus:
    """The corpus that these files, folders and archives form together.

    Texts to be predicted are read with `labelled=False`, and a test corpus `like` its training corpus.
    With `may_lack_labels`, texts with no labels at all are warned of, and not refused.
    `classes` are the names of a codebook, if there is one.
    """
    session = Session(options, progress or Progress(), labelled, like, frozenset(map(spelling_key, classes)))
    try:
        return _read_paths(paths, session.aside())
    except NoLabels as lack:
        if not may_lack_labels:
            raise
        corpus = _read_paths(paths, replace(session, labelled=False))
        return replace(corpus, warnings=(lack.args[0], *corpus.warnings))


def without_lack(corpus: Corpus) -> Corpus:
    """Without the warnings that labels are missing, for work that starts from none."""
    return replace(corpus, warnings=tuple(line for line in corpus.warnings if code_of(line) != NoLabels.code))


def read_pasted(
    text: str, options: ReadOptions = GUESS, *, labelled: bool = True, like: Corpus | None = None
) -> Corpus:
    """A typed or pasted corpus, in any format that is text."""
    return _read_text(text, Session(replace(options, encoding=None), labelled=labelled, like=like))


def preview(
    paths: Sequence[str | Path],
    options: ReadOptions = GUESS,
    progress: Progress | None = None,
    *,
    labelled: bool = True,
    like: Corpus | None = None,
    may_lack_labels: bool = False,
) -> Preview:
    """What `read_corpus` makes of these files, even when it would refuse them."""
    session = Session(options, progress or Progress(), labelled, like)
    shown = preview_of(lambda: _read_paths(paths, session), session)
    if may_lack_labels and shown.problem and code_of(shown.problem) == NoLabels.code:
        return preview(paths, options, progress, labelled=False, like=like)
    return shown


def preview_pasted(text: str, options: ReadOptions = GUESS) -> Preview:
    session = Session(replace(options, encoding=None))
    return preview_of(lambda: _read_text(text, session), session)


def stream_corpus(
    path: str | Path,
    options: ReadOptions = GUESS,
    progress: Progress | None = None,
    *,
    labelled: bool = False,
    batch: int = 20_000,
    packed: bool = False,
) -> Iterator[Corpus]:
    """A CSV, TSV or JSON Lines file of any size in batches, or anything else as one.

    With `packed`, Parquet and compressed files come in batches too, and have no limit on their size.
    Each batch has all the warnings so far.
    """
    session = Session(options, progress or Progress(), labelled)
    _check_format(options)
    location = Path(path)
    if os.path.isfile(location) and (source := streamable(file := file_source(location, session), packed)):
        for part in _with_unique_ids(batches(source, batch)):
            if part.has_sequences:  # A batch could end in the middle of a sentence.
                break
            yield _finish(replace(part, name=file.name), session)
        else:
            return
    yield _read_paths([path], Session(options, session.progress, labelled))


def _with_unique_ids(parts: Iterator[Corpus]) -> Iterator[Corpus]:
    """Ids from a column could repeat across batches."""
    if "id" not in (first := next(parts)).roles.values():
        yield from chain([first], parts)
        return
    from workbench.engine.reading.seen_ids import SeenIds

    with closing(SeenIds()) as seen:
        for part in chain([first], parts):
            yield replace(part, ids=seen.made_unique(part.ids))


@contextmanager
def _without_collection() -> Iterator[None]:
    """Rows make no cycles, and searching a great many for one stops every thread for a third of a second."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _check_format(options: ReadOptions) -> None:
    if options.format not in (None, *formats()):
        raise WorkbenchError(
            f'There is no format named "{options.format}". Choose from: {", ".join(formats())}.'
        )


def _read_text(text: str, session: Session) -> Corpus:
    _check_format(session.options)
    options = session.options
    laid_out = (options.delimiter, options.format, options.header, options.label_column, options.text_column)
    if session.labelled and not options.roles and all(each in (None, ()) for each in laid_out):
        text = as_worked_example(text) or text
    source = SourceFile.of_bytes(("Pasted text",), text.encode("utf-8", "replace"), session)
    return _finish(read_files([source], session, source.name), session)


@_without_collection()
def _read_paths(paths: Sequence[str | Path], session: Session) -> Corpus:
    if isinstance(paths, str | Path):
        paths = [paths]
    if not paths or not all(map(str, paths)):
        raise WorkbenchError("Choose a file or folder to read.")
    _check_format(session.options)
    samples = [sample_named(path) for path in paths]
    locations = [
        sample.path if sample else Path(path).expanduser()
        for sample, path in zip(samples, paths, strict=True)
    ]
    locations = list({os.path.abspath(location): location for location in locations}.values())
    name = listed([Path(os.path.abspath(location)).name for location in locations])
    if all(samples):
        session.labelled &= any(sample and sample.labelled for sample in samples)
        session.options = replace(session.options, encoding=session.options.encoding or "utf-8")
    corpus = read_files(
        [source for location in locations for source in gather(location, session)], session, name
    )
    if len(samples) == 1 and (sample := samples[0]):
        name = sample.name
        session.assumptions = [PROVENANCE]
        if sample.paired:
            corpus = replace(corpus, groups=[f"pair {row // 2 + 1}" for row in range(len(corpus))])
    corpus = with_workbook(corpus, locations, vars(session.options))
    return _finish(replace(corpus, name=name.encode("utf-8", "replace").decode("utf-8")), session)


def _finish(corpus: Corpus, session: Session) -> Corpus:
    """The steps that are the same for every format."""
    options, like = session.options, session.like
    if options.label_column == NO_LABELS and corpus.classes:
        corpus = without_labels(corpus)
    session.unfinished = corpus
    if not len(corpus):
        raise WorkbenchError(
            joined([f"{corpus.name} holds no documents that can be read.", *session.warnings])
        )
    if options.key:
        corpus = _answered(corpus, Path(options.key), session)
    corpus = replace(corpus, ids=unique(corpus.ids))
    # One word needs no task, unless it is to be matched with one of another corpus's several.
    if corpus.tasks and len(corpus.task_names) == 1 and session.labelled and not (like and like.tasks):
        corpus = replace(corpus, tasks=None)
    for step in (without_control_codes, merge_spellings, without_withheld, map_labels, choose_one_label):
        session.progress.check()
        corpus = step(corpus, session)
    if like:
        corpus = spelt_like(corpus, like.classes)
    if like and not like.has_text and like.roles:
        wanted = [name for name, role in like.roles.items() if role == "field"]
        if absent := [name for name in wanted if name not in corpus.roles]:
            session.warn(f"{corpus.name} lacks {quoted(absent)}, which {like.name} has.")
    if options.target:
        corpus = with_target(corpus, options.target, session.progress, keep_all=not session.labelled)
    _check(corpus, session)
    return replace(
        corpus,
        assumptions=(*session.assumptions, *corpus.assumptions),
        warnings=(*session.warnings, *corpus.warnings),
    )


def _answered(corpus: Corpus, path: Path, session: Session) -> Corpus:
    answered = with_keys(corpus, gather(path, session))
    if not answered.classes and session.labelled:
        raise WorkbenchError(
            f"{path.name} names no instance of {corpus.name}.", "Give {key} the file that does."
        )
    return answered


def _check_classes(corpus: Corpus) -> None:
    """The limit is on the classes that one classifier chooses among, and each target word has its own."""
    count, owner = len(corpus.classes), corpus.name
    if count > limits.CLASSES and corpus.tasks:
        most = int(corpus.senses_by_task.argmax())
        count, owner = int(corpus.senses_by_task[most]), f'"{corpus.task_names[most]}" in {corpus.name}'
    if count > limits.CLASSES:
        raise Ambiguous(
            f"{owner} has {count:,} classes, over the limit of {limits.CLASSES:,}.",
            "Check that the right column is the label ({label_column}), or merge some.",
        )


def _check(corpus: Corpus, session: Session) -> None:
    # A sentence is the text of each of its tokens.
    rows: Sequence[int] = (
        np.flatnonzero(corpus.opens_sentence).tolist() if corpus.has_sequences else range(len(corpus))
    )
    for row in checked(rows, session.progress):
        text = corpus.texts[row]
        if len(text) > limits.DOCUMENT_CHARACTERS:
            raise limits.too_long(f"{corpus.name}, {corpus.ids[row]}")
        if not corpus.roles and corpus.has_text and not text.strip():
            session.tally("The text is empty in <count>", "document", corpus.ids[row])
        elif session.labelled and corpus.targets is not None and corpus.targets[row] is None:
            session.tally("No target word is marked in <count>", "document", corpus.ids[row])
    if not session.labelled:
        return
    doubt_reading(corpus, session)
    if not corpus.has_sequences:
        warn_of_misspellings(corpus, session)
    _check_classes(corpus)
    if is_chat(corpus):
        raise NoLabels(
            f"{corpus.name} is a chat, which has no labels.", "Label its messages, or {give label_column}."
        )
    if not corpus.classes and corpus.format in ("lines", FOLDERS, "mail") and session.options.format is None:
        raise NoLabels(
            f"Found no labels in {corpus.name}.",
            "Open it with a file or folder for each other class, "
            "put a label and a tab before each text, or {give delimiter} or {format}.",
        )
    if unlabelled := len(corpus) - len(corpus.labelled):
        kept = (
            f"Kept {counted(unlabelled, 'document')} with no label. You can label them, or let a model do it."
        )
        cure = "If the answers are in a key file, {give key}." if corpus.format in SENSE_FORMATS else ""
        session.warn(Message(kept, cure, code=NoLabels.code))
