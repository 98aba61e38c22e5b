"""How the files of a folder or archive, or several opened together, form one corpus."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import median

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import listed
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.class_files import CLASS_FILES, read_each, shared_start
from workbench.engine.reading.class_folders import FOLDERS, name_stem, read_documents
from workbench.engine.reading.column_names import part_named
from workbench.engine.reading.containers.maildir import as_mail_folders
from workbench.engine.reading.documents import DOCUMENT_READERS
from workbench.engine.reading.files import TABLE_SUFFIXES, reader_for
from workbench.engine.reading.label_files.by_path import read_by_path
from workbench.engine.reading.label_files.class_names import lists_of_names, with_class_names
from workbench.engine.reading.label_files.joining import join_label_files
from workbench.engine.reading.label_files.sense_keys import names_instances, with_keys
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, SourceFile, Unreadable

ABOUT = re.compile(
    r".*README.*|(?i:(readme|licen[cs]e|copying|citation|changelog)(\.\w+)*|cmds|sample_?submission\.csv"
    r"|(dataset_infos?|dataset_dict|users|channels|integration_logs)\.json)"
)
_NOT_DOCUMENTS = {".md", ".py", ".ipynb", ".r", ".sh", ".pdf", ".png", ".jpg", ".yaml", ".yml"}
_MOST_CLASS_FILES = 200


def read_files(sources: Sequence[SourceFile], session: Session, name: str) -> Corpus:
    kept: list[SourceFile] = []
    keys = _keys_among(sources, session)
    for source in sources:
        if len(sources) > 1 and ABOUT.fullmatch(source.path[-1]):
            session.assume(f"{source.path[-1]} describes the corpus, so it was not read as a document.")
        elif source not in keys:
            kept.append(source)
    if not kept:
        raise WorkbenchError(f"{name} holds no files to read. Choose a folder with a folder for each class.")
    files = _unwrapped(as_mail_folders([(source, source.path) for source in kept]))
    if session.options.format in (None, "mail") and (by_path := read_by_path(files, session)) is not None:
        return by_path
    files = join_label_files(files, session)
    names = lists_of_names(files, session)
    by_part = _parts(_unwrapped([each for each in files if each[0] not in names]), session)
    corpora, whole, like = [], session.progress, session.like
    for number, files in enumerate(by_part.values()):
        session.progress = whole.part(number / len(by_part), (number + 1) / len(by_part))
        corpora.append(_read_part(files, session, name))
        session.like = like or (corpora[0] if corpora[0].roles else None)
    session.progress, session.like = whole, like
    corpus = concatenate(corpora, list(by_part)) if len(by_part) > 1 else corpora[0]
    for key in keys:
        session.assume(f"Answers are taken from {key.path[-1]}.")
    return with_class_names(with_keys(corpus, keys) if keys else corpus, names, session)


def _keys_among(sources: Sequence[SourceFile], session: Session) -> list[SourceFile]:
    """The answer keys of any word-sense files: those named so, and those whose lines name instances."""
    if len(sources) < 2:
        return []
    marked_up = [
        source for source in sources[:_MOST_CLASS_FILES] if source.suffix != ".key" and _has_instances(source)
    ]
    if not marked_up:
        return [source for source in sources if source.suffix == ".key"]
    markup = "".join(source.head.decode("latin-1") for source in marked_up)
    others = [
        source for source in sources if source not in marked_up and not ABOUT.fullmatch(source.path[-1])
    ]
    return [
        source
        for source in others
        if source.suffix == ".key" or names_instances(replace(source, session=session.aside()), markup)
    ]


def _has_instances(source: SourceFile) -> bool:
    if not source.may_hold_labels:
        return False
    try:
        return source.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<instance" in source.head
    except Unreadable:
        return False


def _unwrapped(files: list[RelativeSource]) -> list[RelativeSource]:
    shared = shared_start({path[:-1] for _, path in files})
    return [(source, path[shared:]) for source, path in files]


def _parts(files: list[RelativeSource], session: Session) -> dict[str, list[RelativeSource]]:
    """The files of the corpus's own train, dev and test parts, or all of them under ""."""
    for depth in (0, 1):
        parts = {path[depth]: part_named(path[depth]) for _, path in files if len(path) > depth + 1}
        if None in parts.values() or "train" not in parts.values() or len(set(parts.values())) < 2:
            continue
        found: dict[str, list[RelativeSource]] = {"train": [], "dev": [], "test": []}
        for source, path in files:
            if len(path) > depth + 1:
                found[parts[path[depth]] or ""].append((source, path[:depth] + path[depth + 1 :]))
            else:
                session.skip_file(source.name, "outside the train and test folders")
        session.assume(f"The folders {listed(sorted(parts))} are used as the corpus's own split.")
        return {part: placed for part, placed in found.items() if placed}
    return {"": files}


def _read_part(files: list[RelativeSource], session: Session, name: str) -> Corpus:
    layout = session.options.format
    if any(source.joined for source, _ in files):
        return read_each(files, session, name)
    nested = [(source, path) for source, path in files if len(path) > 1]
    if nested and (layout == FOLDERS or (layout in (None, "mail") and _are_class_folders(files))):
        for source, path in files:
            if len(path) == 1:
                session.skip_file(source.name, "not in a class folder")
        # Once the loose files are gone, one folder may turn out to wrap all the rest.
        if len({path[0] for _, path in nested}) == 1 and all(len(path) > 2 for _, path in nested):
            return read_files([source for source, _ in nested], session, name)
        return read_documents(nested, session)
    if layout == FOLDERS or (
        layout != CLASS_FILES and _are_documents([source for source, _ in files], session)
    ):
        return read_documents(files, session)
    return read_each(files, session, name)


def _are_class_folders(files: list[RelativeSource]) -> bool:
    tables = sum(source.suffix in TABLE_SUFFIXES for source, _ in files)
    others = TABLE_SUFFIXES | _NOT_DOCUMENTS
    folders = [path[0] for source, path in files if len(path) > 1 and source.suffix not in others]
    return not tables or (len(folders) > tables and (len(set(folders)) > 1 or len(folders) > 20))


def _are_documents(sources: list[SourceFile], session: Session) -> bool:
    """Whether each of these loose files is one document, and not a list of them."""
    formatted = sum(source.suffix in DOCUMENT_READERS for source in sources)
    if 2 * formatted > len(sources) and (len(sources) > 1 or not session.labelled):
        return not any(source.suffix in TABLE_SUFFIXES for source in sources)
    if len(sources) < 2 or any(source.suffix in TABLE_SUFFIXES | {".mbox"} for source in sources):
        return False
    formats, lengths = set(), []
    for source in sources[:20]:
        with suppress(Unreadable):
            formats.add(reader_for(source).name)
            lengths.append(source.head.strip().count(b"\n") + 1)
    if formats == {"mail"}:
        return len(sources) > 20 or sources[0].suffix == ".eml" or not session.labelled
    if "lines" not in formats or "chat" in formats or session.options.format:
        return False
    stems = {name_stem(source.path[-1]) for source in sources}
    numbered = all(re.search(r"\d", source.path[-1]) for source in sources) and len(stems) <= len(sources) / 2
    numbered = numbered and not stems <= {"class", "label", "topic", "category"}
    short = median(lengths) < (100 if numbered or not session.labelled else 2)
    return short or len(sources) > _MOST_CLASS_FILES
