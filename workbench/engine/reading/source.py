"""One file to be read, wherever it is kept."""

import codecs
import contextlib
import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import methodcaller
from typing import IO, Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading import limits
from workbench.engine.reading.decoding import decode, garbled_word, is_binary, mostly_fits
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session

_HEAD_BYTES = 2**17
_TELLING_BYTES = 150_000
_LONG_ASCII = re.compile(rb"(?<![\0-\x7f])([\0-\x7f]{200})[\0-\x7f]+([\0-\x7f]{200})")
_IF_WRONG = "(if letters look wrong, {give encoding})."
# Around text copied from a chat or a README.
_FENCE = re.compile(r"```\w*\s*")


class Unreadable(WorkbenchError):
    """A file that is refused when alone, and skipped when it is one of many."""

    def __init__(self, name: str, reason: str, cure: str) -> None:
        super().__init__(f"Cannot read {name}: {reason}.", cure)
        self.reason = reason


class EmptyFile(WorkbenchError):
    """Its cure asks for documents, so a reader of anything else gives its own."""


class EmptyWorkbook(Unreadable, EmptyFile):
    """No sheet that may be read has a filled cell."""


class NoRows(Unreadable, EmptyFile):
    """A file that is whole, but holds nothing."""


class Garbled(Ambiguous):
    """UTF-8 with a stray byte, which makes the whole file look like another encoding."""

    code = "garbled"


@dataclass(eq=False)
class SourceFile:
    # Its folders and name, starting from what the user opened.
    path: tuple[str, ...]
    size: int
    opener: Callable[[], IO[bytes]]
    session: Session
    # Reads it together with the file that holds its labels, if there is one.
    joined: "Callable[[], Corpus] | None" = None
    # From an open stream, how many of the `size` bytes have been read. A compressed file gives its own.
    position: Callable[[Any], int] = methodcaller("tell")
    # The start of a file is read several times, and its faults are counted once.
    _last_damaged: int = field(default=0, init=False)

    @classmethod
    def of_bytes(cls, path: tuple[str, ...], content: bytes, session: Session) -> "SourceFile":
        return cls(path, len(content), lambda: io.BytesIO(content), session)

    @property
    def name(self) -> str:
        return "/".join(self.path)

    @cached_property
    def suffix(self) -> str:
        return os.path.splitext(self.path[-1])[1].lower()

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except OSError as error:
            reason = (error.strerror or str(error)).lower()
            raise Unreadable(
                self.name, reason, "Check that the file is complete, and that you have permission to open it."
            ) from error

    def chunks(self) -> Iterator[bytes]:
        with self.open() as stream:
            while chunk := stream.read(limits.MEGABYTE):
                self.session.progress.check()
                yield chunk

    def content(self) -> bytes:
        limits.check_file_size(self.name, self.size)
        return b"".join(self.chunks())

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def encoding(self) -> str:
        session = self.session
        encoding = session.options.encoding
        self._refuse_binary(self.head)
        telling = self._telling_bytes()
        if not encoding:
            found = decode(telling)[1]
            encoding = "utf-8" if found in ("ascii", "utf-8-sig") else found
        session.settle(encoding=encoding)
        self._check_encoding(telling, encoding)
        if encoding not in ("utf-8", session.options.encoding):
            session.assume(Message(f"Text that is not UTF-8 is read as {encoding}", _IF_WRONG))
        if not session.options.encoding:
            self._warn_if_garbled(encoding)
        return encoding

    def _telling_bytes(self) -> bytes:
        """A file may be larger than memory, so it is judged by its first stretches that are not ASCII."""
        # Zeros are a sign of UTF-16 or UTF-32, in which no byte can be left out.
        if b"\0" in self.head:
            return self.head
        found = b""
        for chunk in (chunk for chunk in self.chunks() if not chunk.isascii()):
            found += _LONG_ASCII.sub(rb"\1\2", chunk)
            if len(found) > _TELLING_BYTES:
                # No character is cut in two at a space or a line's end.
                return found[: max(found.rfind(mark, 0, _TELLING_BYTES) for mark in b" \n") + 1 or None]
        # ISO-2022-JP is all ASCII, and is known by its escapes.
        return found or (self.head if b"\x1b" in self.head else b"")

    def _check_encoding(self, content: bytes, encoding: str) -> None:
        if self.session.options.encoding:
            if not mostly_fits(content, encoding):
                raise self._wrong_encoding()
        elif not (encoding.startswith("utf") or content.isascii()) and mostly_fits(content, "utf-8"):
            raise Garbled(
                "the file is in UTF-8, except for a stray byte in this line.",
                "So that no text is garbled, type that character again, or {give encoding:utf-8}.",
                place=self._first_fault("utf-8"),
            )

    def _warn_if_garbled(self, encoding: str) -> None:
        """Text may have been garbled before it was saved, so this is no reason to refuse it."""
        lines = enumerate(self.head.decode(encoding, "replace").split("\n"), 1)
        accented = [(number, line[:2000]) for number, line in lines if not line.isascii()][:100]
        found = [(number, word) for number, line in accented if (word := garbled_word(line))]
        if 4 * len(found) > len(accented):
            cause = f'some letters look garbled, as in "{found[0][1].strip():.30}".'
            cure = "If they look right in another program, {give encoding}."
            self.session.warn(Message(cause, cure, place=f"{self.name}, line {found[0][0]}"))

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, without their ends."""
        text = self.head.decode(self.encoding, "replace").lstrip("\ufeff")
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        whole = lines[:-1] if len(self.head) == _HEAD_BYTES and len(lines) > 1 else lines
        return ["" if _FENCE.fullmatch(line) else line for line in whole[:1000]]

    @cached_property
    def filled_sample(self) -> list[str]:
        return [line for line in self.sample if line.strip()]

    def lines(self, longest: int | None = None) -> Iterator[str]:
        """The lines with their ends. Only CR and LF end one."""
        longest = longest or limits.DOCUMENT_CHARACTERS + 1000
        encoding, number, unreported, fenced = self.encoding, 0, 0, False
        damaged = f"{self.name}: a character could not be read, and is shown as \ufffd, in <count>"
        try:
            with self.open() as stream, io.TextIOWrapper(stream, encoding, "replace", newline="") as text:
                while line := text.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        raise limits.too_long(f"{self.name}, line {number}")
                    unreported += len(line) + 50
                    if unreported > 50_000:
                        unreported = 0
                        done = min(self.position(stream) / self.size, 1.0) if self.size else None
                        self.session.progress.update(f"Reading {self.path[-1]}", done)
                    if "\ufffd" in line and number > self._last_damaged:
                        self._last_damaged = number
                        self.session.tally(damaged, "line", number)
                    # Joined files have a byte-order mark each, and DOS programs end a file with Ctrl-Z.
                    line = line.lstrip("\ufeff").rstrip("\x1a\0")
                    fenced = fenced or (number == 1 and bool(_FENCE.fullmatch(line)))
                    yield "\n" if fenced and _FENCE.fullmatch(line) else line
        except UnicodeError:
            raise self._wrong_encoding() from None

    def text(self) -> str:
        return "".join(self.lines(limits.FILE_BYTES))

    def decode(self, content: bytes) -> str:
        """This file's content as one document. It keeps nothing, since a folder may hold very many."""
        self._refuse_binary(content)
        if given := self.session.options.encoding:
            self._check_encoding(content, given)
            text = content.decode(given, "replace").lstrip("\ufeff")
            if "\ufffd" in text:
                self.session.tally("A character could not be read in <count>", "file", self.name)
            return text
        text, encoding = decode(content, ["utf-8"])
        self._check_encoding(content, encoding)
        if not encoding.startswith("utf"):
            sentence = Message(
                "The text is not UTF-8, so the encoding was guessed for <count>", _IF_WRONG.removesuffix(".")
            )
            self.session.tally(sentence, "file", self.name)
        return text

    def _refuse_binary(self, head: bytes) -> None:
        given = self.session.options.encoding
        if not (given and codecs.lookup(given).name.startswith(("utf-16", "utf-32"))) and is_binary(head):
            raise self.not_text()

    @property
    def may_hold_labels(self) -> bool:
        """Scripts and reports beside a corpus are not looked into, which would make them inputs."""
        return self.suffix not in (".py", ".html", ".tex", ".svg", ".png", ".pdf")

    def not_text(self) -> Unreadable:
        return Unreadable(self.name, "it is not text", "Save it as CSV, a spreadsheet or plain text.")

    def _first_fault(self, encoding: str) -> str:
        """The place of the first character that an encoding cannot read."""
        line = 1
        with contextlib.suppress(UnicodeError):
            for text in codecs.iterdecode(self.chunks(), encoding, "replace"):
                line += text.partition("\ufffd")[0].count("\n")
                if "\ufffd" in text:
                    break
        return f"{self.name}, line {line}"

    def _wrong_encoding(self) -> WorkbenchError:
        encoding = self.session.options.encoding or "utf-8"
        cure = "Give {another encoding}, or leave it out."
        return WorkbenchError(f"this is not {encoding}.", cure, place=self._first_fault(encoding))


# A file, with those of its folders and name that tell it from the others.
RelativeSource = tuple[SourceFile, tuple[str, ...]]
