"""How the files of a folder or archive, or several opened together, form one corpus."""

import re
from collections.abc import Sequence
from contextlib import suppress
from statistics import median

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import listed
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.class_files import CLASS_FILES, read_each, shared_start
from workbench.engine.reading.class_folders import FOLDERS, name_stem, read_documents
from workbench.engine.reading.column_names import part_named
from workbench.engine.reading.files import TABLE_SUFFIXES, reader_for
from workbench.engine.reading.formats.senseval import read_key, with_key
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, Source, Unreadable

_ABOUT = re.compile(
    r".*README.*|(?i:(readme|licen[cs]e|copying|citation|changelog)(\.\w+)*|cmds|sample_?submission\.csv"
    r"|(dataset_infos?|dataset_dict)\.json)"
)
_NOT_DOCUMENTS = {".md", ".py", ".ipynb", ".r", ".sh", ".pdf", ".png", ".jpg", ".yaml", ".yml"}
_MOST_CLASS_FILES = 200


def read_files(sources: Sequence[Source], session: Session, name: str) -> Corpus:
    kept: list[Source] = []
    keys: list[Source] = []
    for source in sources:
        if len(sources) > 1 and _ABOUT.fullmatch(source.path[-1]):
            session.assume(f"{source.path[-1]} is about the corpus, not part of it.")
        else:
            (keys if len(sources) > 1 and source.suffix == ".key" else kept).append(source)
    if not kept:
        raise WorkbenchError(f"{name} holds no files to read. Choose a folder with a folder for each class.")
    by_part = _parts(_unwrapped([(source, source.path) for source in kept]), session)
    corpora, whole, like = [], session.progress, session.like
    for number, files in enumerate(by_part.values()):
        session.progress = whole.part(number / len(by_part), (number + 1) / len(by_part))
        corpora.append(_read_part(files, session, name))
        session.like = like or (corpora[0] if corpora[0].roles else None)
    session.progress, session.like = whole, like
    corpus = concatenate(corpora, list(by_part)) if len(by_part) > 1 else corpora[0]
    for key in keys:
        corpus = with_key(corpus, read_key(key))
        session.assume(f"Answers are taken from {key.path[-1]}.")
    return corpus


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
        session.assume(f"The folders {listed(sorted(parts))} are the corpus's own parts.")
        return {part: placed for part, placed in found.items() if placed}
    return {"": files}


def _read_part(files: list[RelativeSource], session: Session, name: str) -> Corpus:
    layout = session.options.format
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


def _are_documents(sources: list[Source], session: Session) -> bool:
    """Whether each of these loose files is one document, and not a list of them."""
    if len(sources) < 2 or any(source.suffix in TABLE_SUFFIXES | {".mbox"} for source in sources):
        return False
    formats, lengths = set(), []
    for source in sources[:20]:
        with suppress(Unreadable):
            formats.add(reader_for(source).name)
            lengths.append(source.head.strip().count(b"\n") + 1)
    if formats == {"mail"}:
        return len(sources) > 20 or sources[0].suffix == ".eml" or not session.labelled
    if "lines" not in formats or session.options.format:
        return False
    stems = {name_stem(source.path[-1]) for source in sources}
    numbered = all(re.search(r"\d", source.path[-1]) for source in sources) and len(stems) <= len(sources) / 2
    numbered = numbered and not stems <= {"class", "label", "topic", "category"}
    short = median(lengths) < (100 if numbered or not session.labelled else 2)
    return short or len(sources) > _MOST_CLASS_FILES
