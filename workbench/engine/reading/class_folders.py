"""Corpora in which each file is a document, and its folder is its class."""

import re
from collections.abc import Sequence

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading import limits
from workbench.engine.reading.decoding import is_binary
from workbench.engine.reading.documents import DOCUMENT_READERS, document_text
from workbench.engine.reading.formats.mail import Mail, header_fields, is_mail, messages
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, SourceFile, Unreadable
from workbench.engine.reading.tables.senses import with_marked_targets

FOLDERS = "folders"
_STARTS = {b"{\\rtf": ".rtf", b"%PDF-": ".pdf"}
_UNLABELLED = {"unsup", "unlabelled", "unlabeled"}


def name_stem(name: str) -> str:
    """What stands before the number in a name such as spam_017.txt."""
    return re.split(r"\d|\.\w+$", name)[0].strip("._- (").lower()


def read_documents(
    files: list[RelativeSource], session: Session, answers: Sequence[tuple[str, ...]] | None = None
) -> Corpus:
    """`answers` are the files' labels, where their names and folders do not give them."""
    session.settle(format=FOLDERS)
    spread = [source for source, _ in files[:: max(1, len(files) // 40)]]
    mail = session.options.format == "mail" or 2 * sum(map(_is_mail, spread)) > len(spread)
    if answers is None:
        classes = _classes([path for _, path in files], session)
        answers = [(name,) if name and name.lower() not in _UNLABELLED else () for name in classes]
    texts, labels, ids, headers = [], [], [], []
    for number, ((source, path), own) in enumerate(zip(files, answers, strict=True)):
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
            labels.append(own)
            ids.append("/".join(path))
    if mail:
        session.assume(
            "The subject and body of each email are its text. Its other headers are kept as fields."
        )
    corpus = Corpus(texts, labels, ids, fields=header_fields(headers), format="mail" if mail else FOLDERS)
    return with_marked_targets(corpus, session)


def _classes(paths: list[tuple[str, ...]], session: Session) -> list[str]:
    if len(paths[0]) > 1:
        session.assume("Each file is a document, and its folder is its class.")
        return [path[0] for path in paths]
    stems = [name_stem(path[-1]) for path in paths]
    if session.labelled and all(stems) and 2 <= len(set(stems)) <= len(stems) / 2:
        session.assume("Each file is a document, and the start of its name is its class.")
        return stems
    session.assume("Each file is a document.")
    return [""] * len(paths)


def _is_mail(source: SourceFile) -> bool:
    try:
        return is_mail(source.head)
    except Unreadable:
        return False


def _documents(source: SourceFile, mail: bool) -> list[Mail]:
    if source.suffix in DOCUMENT_READERS:
        return [(document_text(source, source.suffix), {})]
    if source.size > limits.MEGABYTE and is_binary(source.head):
        raise source.not_text()
    mail = mail or source.suffix in (".eml", ".mbox")
    if not mail and source.size > 4 * limits.DOCUMENT_CHARACTERS:
        raise limits.too_long(source.name)
    content = source.content()
    if source.suffix == ".eml" or (mail and is_mail(content)):
        return list(messages(source, content))
    if kind := next((kind for start, kind in _STARTS.items() if content.startswith(start)), None):
        return [(document_text(source, kind), {})]
    text = source.decode(content)
    return [(text.replace("\r\n", "\n") if "\r" in text else text, {})]
