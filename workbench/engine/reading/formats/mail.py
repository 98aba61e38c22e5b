"""Raw mail and mbox files. Attachments are never decoded."""

import email
import email.errors
import email.header
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from email.message import Message

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.decoding import decode, is_binary
from workbench.engine.reading.documents import html_to_text
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile

_HEADER = re.compile(rb"^([A-Za-z][\w-]*):", re.MULTILINE)
_OF_MAIL = {b"received", b"return-path", b"mime-version", b"delivered-to", b"to", b"content-type"}
_ENVELOPE = re.compile(rb"^From(?: \S* +.*\d\d:\d\d.*| *| \S*[@-]\S* *)\r?\n(?=[\w-]+:)", re.MULTILINE)
_MOST_FIELDS = 40

# A message's text and its other headers.
Mail = tuple[str, dict[str, str]]


def is_mail(start: bytes) -> bool:
    """Whether these bytes begin with the headers of a mail, and not of a news article."""
    if not (start.startswith(b"From") or _HEADER.match(start)):
        return False
    headers = re.split(rb"\r?\n\r?\n", start[:20_000], maxsplit=1)[0]
    names = {name.lower() for name in _HEADER.findall(headers)}
    if b"newsgroups" in names or (b"lines" in names and b"received" not in names):
        return False
    return bool(_ENVELOPE.match(start)) or (bool(names & _OF_MAIL) and bool(names & {b"from", b"subject"}))


def _decoded(content: bytes, charset: str | None) -> str:
    import webencodings

    declared = webencodings.lookup(charset or "ascii") or webencodings.UTF8
    # Mail that claims to be ASCII or Latin-1, which the web reads as Windows does, is often UTF-8.
    first = ["utf-8"] if declared.name == "windows-1252" else []
    return decode(content, [*first, declared.codec_info.name])[0]


def _header_text(raw: str) -> str:
    value = " ".join(
        (raw if raw.isascii() else _decoded(raw.encode("utf-8", "surrogateescape"), None)).split()
    )
    if "=?" not in value:
        return value
    try:
        pieces = email.header.decode_header(value)
    except (email.errors.HeaderParseError, ValueError):
        return value
    return "".join(piece if isinstance(piece, str) else _decoded(piece, charset) for piece, charset in pieces)


def _bodies(part: Message) -> Iterator[str]:
    if part.get_content_disposition() == "attachment":
        return
    inner = part.get_payload() if part.is_multipart() else None
    if isinstance(inner, list):
        children = [child for child in inner if isinstance(child, Message)]
        if part.get_content_subtype() == "alternative":
            children.sort(key=lambda child: child.get_content_type() != "text/plain")
            yield next(filter(None, ("\n".join(_bodies(child)).strip() for child in children)), "")
        else:
            for child in children:
                yield from _bodies(child)
    elif part.get_content_maintype() in ("text", "multipart") and not part.get_filename():
        content = part.get_payload(decode=True)
        text = _decoded(content if isinstance(content, bytes) else b"", part.get_content_charset())
        is_html = part.get_content_subtype() == "html" or text.lstrip()[:5].lower() == "<html"
        yield html_to_text(text) if is_html else text.replace("\r\n", "\n")


def _parsed(content: bytes) -> Mail:
    message = email.message_from_bytes(content)
    headers: dict[str, str] = {}
    for name, value in message.raw_items():
        if name.lower() not in headers:
            headers[name.lower()] = _header_text(value)
    body = "\n".join(_bodies(message)).strip()
    return "\n\n".join(filter(None, [headers.pop("subject", ""), body])), headers


def messages(source: SourceFile, content: bytes) -> Iterator[Mail]:
    """The one message of a mail file, or all those of an mbox."""
    starts = [found.start() for found in _ENVELOPE.finditer(content)] if _ENVELOPE.match(content) else [0]
    # A saved mail may quote another whole, envelope and all.
    if len(starts) > 1 and source.suffix not in (".mbox", ".mbx") and len(source.path) > 2 and source.suffix:
        starts = [0]
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(content)], strict=True), 1):
        source.session.progress.check()
        one = content[start:end]
        try:
            yield _parsed(re.sub(rb"(?m)^>(>*From )", rb"\1", one) if one.startswith(b"From ") else one)
        except (RecursionError, ValueError, LookupError):
            source.session.tally(
                "Skipped <count> (damaged or nested too deeply)", "mail", f"{source.name} #{number}"
            )


def header_fields(headers: Iterable[dict[str, str]]) -> dict[str, list[str]]:
    """The commonest headers, as fields."""
    found = list(headers)
    counts = Counter(name for one in found for name in one)
    return {name: [one.get(name, "") for one in found] for name, _ in counts.most_common(_MOST_FIELDS)}


def _read(source: SourceFile) -> Corpus:
    # A mail may carry raw bytes, but only after its headers.
    if is_binary(source.head) and not _HEADER.match(source.head) and not is_mail(source.head):
        raise source.not_text()
    mails = list(messages(source, source.content()))
    return Corpus(
        texts=[text for text, _ in mails],
        labels=[()] * len(mails),
        ids=[str(number) for number in range(1, len(mails) + 1)],
        fields=header_fields(headers for _, headers in mails),
    )


def _recognises(source: SourceFile) -> bool:
    return source.suffix == ".eml" or is_mail(source.head)


MAIL = Reader("mail", "Mail or mbox", _recognises, _read)
