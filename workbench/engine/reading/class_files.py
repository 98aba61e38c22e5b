"""Several files that each hold many documents: with their own labels, or all of one class."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import joined
from workbench.engine.base.phrases import listed
from workbench.engine.corpus.combine import concatenate, unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.column_names import label_rank, part_named
from workbench.engine.reading.doubts import doubt_class_files
from workbench.engine.reading.files import SENSE_FORMATS, TABLE_SUFFIXES, read_file
from workbench.engine.reading.formats.chat import is_chat
from workbench.engine.reading.formats.lines import PLAIN_LINES
from workbench.engine.reading.label_files.annotators import merged_annotators
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, SourceFile, Unreadable
from workbench.engine.reading.tables.roles import NoLabels

CLASS_FILES = "class-files"


def shared_start(sequences: Iterable[Sequence[str]]) -> int:
    """How many items at their start all these have in common."""
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False))))


def read_each(files: list[RelativeSource], session: Session, name: str) -> Corpus:
    if len(files) == 1:
        # A test file beside a training file may come without its answers.
        alone = session.like is None or "test" not in map(part_named, files[0][0].path[:-1])
        return read_file(files[0][0]) if alone else _read_one(files[0][0], session)
    sources = dict(
        zip(unique("/".join(path) for _, path in files), (source for source, _ in files), strict=True)
    )
    parts = _parts(list(sources), session)
    read = _read_all(sources, parts, session)
    if not read:
        raise WorkbenchError(joined([f"No file in {name} could be read.", *session.warnings]))
    if chats := {file: corpus for file, corpus in read.items() if is_chat(corpus)}:
        for file in sorted(read.keys() - chats.keys()):
            session.skip_file(sources[file].name, "not a chat")
        return _together(chats, {})
    if _labels_are_first_words(read):
        read = {file: read_file(sources[file], PLAIN_LINES) for file in read}
    if not any(corpus.classes or corpus.format in SENSE_FORMATS for corpus in read.values()):
        read = _labelled_by_name(read, bool(parts), session)
    elif session.labelled:
        for file in [
            file for file, corpus in read.items() if corpus.format == "lines" and not parts.get(file)
        ]:
            session.skip_file(sources[file].name, "plain text beside files with labels")
            del read[file]
        if not parts and len(read) > 1 and (merged := merged_annotators(read, session)) is not None:
            return merged
        _check_label_columns(read, name, session)
    kinds = {corpus.kind: file for file, corpus in read.items()}
    if len(kinds) > 1:
        described = listed([f"{file} ({kind})" for kind, file in kinds.items()])
        raise WorkbenchError(
            f"{name} holds corpora of different kinds: {described}. Open them one at a time."
        )
    return _together(read, parts)


def _together(read: dict[str, Corpus], parts: dict[str, str | None]) -> Corpus:
    corpora = [
        corpus
        if corpus.format in SENSE_FORMATS
        else replace(corpus, ids=[f"{file}:{one}" for one in corpus.ids])
        for file, corpus in read.items()
    ]
    return concatenate(corpora, [parts[file] or "train" for file in read] if parts else None)


def _read_all(
    sources: dict[str, SourceFile], parts: dict[str, str | None], session: Session
) -> dict[str, Corpus]:
    read = {}
    like, whole = session.like, session.progress
    # The training file goes first, so that the others follow its columns.
    for number, file in enumerate(sorted(sources, key=lambda file: parts.get(file) != "train")):
        session.progress = whole.part(number / len(sources), (number + 1) / len(sources))
        try:
            read[file] = _read_one(sources[file], session)
        except Unreadable as error:
            session.skip_file(sources[file].name, error.reason)
            continue
        session.like = session.like or (read[file] if read[file].roles else None)
    session.like, session.progress = like, whole
    return read


def _read_one(source: SourceFile, session: Session) -> Corpus:
    """A file, whether or not it has labels."""
    by_name = session.options.format == CLASS_FILES
    if by_name and source.suffix not in TABLE_SUFFIXES:
        return read_file(source, PLAIN_LINES)
    if not by_name:
        try:
            return read_file(source)
        except NoLabels:
            pass
    labelled, session.labelled = session.labelled, False
    try:
        corpus = read_file(source)
    finally:
        session.labelled = labelled
    return replace(corpus, labels=[()] * len(corpus)) if by_name else corpus


def _labels_are_first_words(read: dict[str, Corpus]) -> bool:
    """Texts of one class often start alike. Real labels would be the same in every file."""
    if {corpus.format for corpus in read.values()} - {"lines"} != {"label-lines"}:
        return False
    found = [set(corpus.classes) for corpus in read.values()]
    coded = all(re.fullmatch(r"\w+:\w+|[-+]?\d+", label) for labels in found for label in labels)
    return not coded and 2 * len(set.intersection(*found)) < min(len(labels) or 1 for labels in found)


def _check_label_columns(read: dict[str, Corpus], name: str, session: Session) -> None:
    columns = {column for corpus in read.values() for column, role in corpus.roles.items() if role == "label"}
    classes = [label for corpus in read.values() for label in corpus.classes]
    chosen = session.options.label_column or "label" in session.options.roles.values()
    guessed = (
        len(columns) == 1
        and not chosen
        and all(label_rank(one) > 5 and "column" not in one for one in columns)
    )
    if (
        guessed
        and sum(bool(corpus.classes) for corpus in read.values()) > 1
        and len(set(classes)) == len(classes)
    ):
        raise Ambiguous(
            f'the classes could be in "{columns.pop()}"',
            "({give label_column}), or in the names of the files ({give format:class-files}).",
            place=name,
        )


def _parts(files: list[str], session: Session) -> dict[str, str | None]:
    """Each file's part, or nothing when the corpus has none."""
    parts = {file: part_named(file) for file in files}
    # TREC's test file is TREC_10.label, beside train_5500.label.
    parts |= {file: "test" for file in files if file.endswith("TREC_10.label")}
    if "train" not in parts.values() or not {"dev", "test"} & set(parts.values()):
        return {}
    described = listed([f"{file} ({part or 'train'})" for file, part in parts.items()])
    session.assume(f"The corpus comes with its own split, which is used: {described}.")
    return parts


def _labelled_by_name(read: dict[str, Corpus], has_parts: bool, session: Session) -> dict[str, Corpus]:
    """The class is the folder, or else what differs between the names: rt-polarity.pos gives "pos"."""
    pieces = {}
    for file in read:
        outermost = re.sub(
            r"\.(txt|csv|tsv|xlsx|jsonl?|mbox)$", "", file.partition("/")[0], flags=re.IGNORECASE
        )
        pieces[file] = [
            piece
            for piece in re.split(r"([._ ]|(?<=[^\W_])-)", outermost)
            if not (has_parts and part_named(piece))
        ]
    start = shared_start(pieces.values())
    end = shared_start(own[start:][::-1] for own in pieces.values())
    names = {file: _joined(own[start : len(own) - end]) for file, own in pieces.items()}
    if len(set(names.values())) < 2:
        if session.labelled:
            raise NoLabels(f"Found no labels in {listed(list(read))}.", "{Give label_column} or {format}.")
        return read
    session.settled["format"] = CLASS_FILES
    labelled = {
        file: replace(
            corpus, labels=[(names[file] or "".join(pieces[file]),)] * len(corpus), format=CLASS_FILES
        )
        for file, corpus in read.items()
    }
    doubt_class_files(labelled, session)
    session.assume("Each file holds the texts of one class, and the file's name is the name of that class.")
    return labelled


def _joined(pieces: list[str]) -> str:
    while pieces and pieces[0] in "._ -":
        pieces = pieces[1:]
    return "".join(pieces).rstrip("._ -")
