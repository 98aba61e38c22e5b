"""Several files as one corpus: class folders, a file for each class, or files that hold their own labels."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from workbench.engine.corpus import limits
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.files import read_file, reader_for
from workbench.engine.corpus.read_options import Ambiguous
from workbench.engine.corpus.readers import READERS
from workbench.engine.corpus.readers.mail import header_fields, html_to_text, is_mail, messages
from workbench.engine.corpus.readers.senseval import read_key, with_key
from workbench.engine.corpus.session import Session, listed
from workbench.engine.corpus.source import Source, Unreadable
from workbench.engine.corpus.tables.names import part_named
from workbench.engine.corpus.tables.roles import NoLabels
from workbench.engine.corpus.tables.senses import with_marked_targets
from workbench.engine.errors import WorkbenchError

FOLDERS, CLASS_FILES = "folders", "class-files"
_ABOUT = re.compile(r"(.*[._-])?(readme|licen[cs]e|copying|citation|changelog)([._-].*)?|cmds", re.IGNORECASE)
_OF_CORPORA = {
    ".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".jsonl", ".ndjson", ".arff", ".conll", ".conllu", ".wsd",
}  # fmt: skip
_UNLABELLED = {"unsup", "unlabelled", "unlabeled"}
_MOST_CLASS_FILES = 200

# A file, with those of its folders and name that tell it from the others.
Placed = tuple[Source, tuple[str, ...]]


def read_files(sources: Sequence[Source], session: Session, name: str) -> Corpus:
    """`sources` are the files of a folder or archive, or several files opened together."""
    kept, keys = [], []
    for source in sources:
        if len(sources) > 1 and _ABOUT.fullmatch(source.path[-1]):
            session.assume(f"{source.path[-1]} is about the corpus, not part of it.")
        else:
            (keys if len(sources) > 1 and source.suffix == ".key" else kept).append(source)
    if not kept:
        raise WorkbenchError(f"{name} holds no files to read. Choose a folder with a folder for each class.")
    by_part = _parts(_unwrapped([(source, source.path) for source in kept]), session)
    corpora, whole = [], session.progress
    for number, files in enumerate(by_part.values()):
        session.progress = whole.part(number / len(by_part), (number + 1) / len(by_part))
        corpora.append(_read_part(files, session, name))
    session.progress = whole
    corpus = concatenate(corpora, list(by_part)) if len(by_part) > 1 else corpora[0]
    for key in keys:
        corpus = with_key(corpus, read_key(key))
        session.assume(f"Answers are taken from {key.path[-1]}.")
    return corpus


def _unwrapped(files: list[Placed]) -> list[Placed]:
    shared = len(os.path.commonprefix([path[:-1] for _, path in files]))
    return [(source, path[shared:]) for source, path in files]


def _parts(files: list[Placed], session: Session) -> dict[str, list[Placed]]:
    """The files of the corpus's own train, dev and test parts, or all of them under ""."""
    for depth in (0, 1):
        inner = [(source, path) for source, path in files if len(path) > depth + 1]
        parts = {path[depth]: part_named(path[depth]) for _, path in inner}
        if None in parts.values() or "train" not in parts.values() or len(set(parts.values())) < 2:
            continue
        found: dict[str, list[Placed]] = {"train": [], "dev": [], "test": []}
        for source, path in files:
            if len(path) > depth + 1:
                found[parts[path[depth]] or ""].append((source, path[:depth] + path[depth + 1 :]))
            else:
                session.skip_file(source.name, "outside the train and test folders")
        session.assume(f"The folders {listed(sorted(parts))} are the corpus's own parts.")
        return {part: placed for part, placed in found.items() if placed}
    return {"": files}


def _read_part(files: list[Placed], session: Session, name: str) -> Corpus:
    layout = session.options.format
    nested = [(source, path) for source, path in files if len(path) > 1]
    tables = [(source, path) for source, path in files if source.suffix in _OF_CORPORA]
    if layout == CLASS_FILES:
        return _read_each(files, session, name)
    if layout == FOLDERS or (nested and 2 * len(tables) < len(nested) and layout in (None, "mail")):
        if not nested:
            return _read_documents(files, session)
        for source, path in files:
            if len(path) == 1:
                session.skip_file(source.name, "not in a class folder")
        # Once the loose files are gone, one folder may turn out to wrap all the rest.
        if len({path[0] for _, path in nested}) == 1 and all(len(path) > 2 for _, path in nested):
            return read_files([source for source, _ in nested], session, name)
        return _read_documents(nested, session)
    if (
        len(files) > 1
        and not tables
        and not layout
        and _are_documents([source for source, _ in files], session)
    ):
        return _read_documents(files, session)
    return _read_each(files, session, name)


def _are_documents(sources: list[Source], session: Session) -> bool:
    """Whether each of these loose files is one document, and not a list of them."""
    try:
        formats = {reader_for(source).name for source in sources[:20] if source.size}
    except Unreadable:
        return len(sources) > _MOST_CLASS_FILES
    if formats == {"mail"}:
        return all(source.suffix != ".mbox" for source in sources) and (
            len(sources) > 20 or sources[0].suffix == ".eml"
        )
    if "lines" not in formats:
        return False
    lines = median(len(source.filled_sample) for source in sources[:20])
    numbered = len({re.sub(r"\d+", "", source.path[-1]) for source in sources}) <= len(sources) / 2
    return len(sources) > _MOST_CLASS_FILES or (
        lines < 100 and (numbered or lines < 2 or not session.labelled)
    )


def _read_documents(files: list[Placed], session: Session) -> Corpus:
    """Each file is a document, or an mbox of them, and its outermost folder is its class."""
    session.settle(format=FOLDERS)
    spread = [source for source, _ in files[:: max(1, len(files) // 40)]]
    mail = session.options.format == "mail" or 2 * sum(map(_is_mail, spread)) > len(spread)
    texts, labels, ids, headers = [], [], [], []
    for number, (source, path) in enumerate(files):
        if not number % 50:
            session.progress.update(f"Reading {len(files):,} files", number / len(files))
        try:
            documents = _documents(source, mail)
        except Unreadable as error:
            session.skip_file(source.name, error.reason)
            continue
        for text, fields in documents:
            texts.append(text)
            headers.append(fields)
            labels.append((path[0],) if len(path) > 1 and path[0].lower() not in _UNLABELLED else ())
            ids.append("/".join(path))
    session.assume(
        f"Each {'mail' if mail else 'file'} is a document"
        + (", and its folder is its class." if any(labels) else ".")
    )
    if mail:
        session.assume("A mail's subject and body are its text, and its other headers are fields.")
    corpus = Corpus(texts, labels, ids, fields=header_fields(headers), format="mail" if mail else FOLDERS)
    return with_marked_targets(corpus, session)


def _is_mail(source: Source) -> bool:
    try:
        return is_mail(source.head)
    except Unreadable:
        return False


def _documents(source: Source, mail: bool) -> list[tuple[str, dict[str, str]]]:
    if not mail and source.size > 4 * limits.DOCUMENT_CHARACTERS and source.suffix != ".mbox":
        source.sample  # noqa: B018 (a large picture or film is skipped, not refused)
        raise limits.too_long(source.name)
    content = source.content()
    if source.suffix in (".eml", ".mbox") or (mail and is_mail(content)):
        return list(messages(source, content))
    text = source.decode(content).replace("\r\n", "\n")
    return [(html_to_text(text) if source.suffix in (".html", ".htm") else text, {})]


def _read_each(files: list[Placed], session: Session, name: str) -> Corpus:
    """Each file is a small corpus. If none has labels, their names are the classes."""
    if len(files) == 1:
        return read_file(files[0][0], READERS["lines"] if session.options.format == CLASS_FILES else None)
    read: dict[tuple[str, ...], Corpus] = {}
    like, whole = session.like, session.progress
    # The training file goes first, so that the others follow its columns.
    files = sorted(files, key=lambda placed: part_named("/".join(placed[1])) != "train")
    for number, (source, path) in enumerate(files):
        session.progress = whole.part(number / len(files), (number + 1) / len(files))
        try:
            corpus = _read_one_of_many(source, session)
        except Unreadable as error:
            session.skip_file(source.name, error.reason)
            continue
        while path in read:
            path = (*path[:-1], f"{path[-1]} (again)")
        read[path] = corpus
        session.like = session.like or (corpus if corpus.roles else None)
    session.like, session.progress = like, whole
    if not read:
        raise WorkbenchError(f"No file in {name} could be read. {' '.join(session.warnings)}")
    parts = _file_parts(list(read), session)
    if not any(corpus.classes or corpus.format == "senseval" for corpus in read.values()):
        read = _labelled_by_name(read, parts, session)
    elif session.labelled:
        for path in [
            path for path, corpus in read.items() if corpus.format == "lines" and not parts.get(path)
        ]:
            session.skip_file("/".join(path), "plain text beside files with labels")
            del read[path]
    _check_alike(read, name)
    corpora = [
        corpus
        if corpus.format == "senseval"
        else replace(corpus, ids=[f"{'/'.join(path)}:{one}" for one in corpus.ids])
        for path, corpus in read.items()
    ]
    return concatenate(corpora, [parts.get(path) or "train" for path in read] if parts else None)


def _read_one_of_many(source: Source, session: Session) -> Corpus:
    if session.options.format == CLASS_FILES:
        return read_file(source, READERS["lines"])
    try:
        return read_file(source)
    except NoLabels:
        labelled, session.labelled = session.labelled, False
        try:
            return read_file(source)
        finally:
            session.labelled = labelled


def _check_alike(read: dict[tuple[str, ...], Corpus], name: str) -> None:
    kinds = {corpus.kind: "/".join(path) for path, corpus in read.items()}
    if len(kinds) > 1:
        described = listed([f"{file} ({kind})" for kind, file in kinds.items()])
        raise WorkbenchError(
            f"{name} holds corpora of different kinds: {described}. Open them one at a time."
        )


def _file_parts(paths: list[tuple[str, ...]], session: Session) -> dict[tuple[str, ...], str | None]:
    parts = {path: part_named(re.sub(r"(?<=\d)(?=train|test|dev)", " ", "/".join(path))) for path in paths}
    others = [path for path in paths if parts[path] is None]
    # TREC's test file is TREC_10.label, beside train_5500.label.
    if (
        len(paths) == 2
        and len(others) == 1
        and "train" in parts.values()
        and others[0][-1].endswith(".label")
    ):
        parts[others[0]] = "test"
    if "train" not in parts.values() or not {"dev", "test"} & set(parts.values()):
        return {}
    described = listed([f"{'/'.join(path)} ({part or 'train'})" for path, part in parts.items()])
    session.assume(f"These are the corpus's own parts: {described}.")
    return parts


def _labelled_by_name(
    read: dict[tuple[str, ...], Corpus], parts: dict[tuple[str, ...], str | None], session: Session
) -> dict[tuple[str, ...], Corpus]:
    """The class is the folder, or else what differs between the names: rt-polarity.pos gives "pos"."""
    pieces = {
        path: [
            piece
            for piece in re.split(r"([._ -]+)", path[0])
            if not (parts and part_named(piece)) and piece.lower() not in ("txt", "csv", "mbox")
        ]
        for path in read
    }
    start = len(os.path.commonprefix(list(pieces.values())))
    end = len(os.path.commonprefix([own[start:][::-1] for own in pieces.values()]))
    names = {path: "".join(own[start : len(own) - end]).strip("._ -") for path, own in pieces.items()}
    by_name = defaultdict(list)
    for path, label in names.items():
        by_name[label].append(path)
    if len(by_name) < 2:
        if session.labelled:
            files = listed(["/".join(path) for path in read])
            raise Ambiguous(
                f"Found no labels in {files}. Name their column with --label-column, or give --format."
            )
        return read
    session.assume("Each file holds one class, named after it.")
    session.settled["format"] = CLASS_FILES
    return {
        path: replace(corpus, labels=[(names[path] or path[0],)] * len(corpus), format=CLASS_FILES)
        for path, corpus in read.items()
    }
