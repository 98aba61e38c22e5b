"""One file to be read, wherever it is kept."""

import codecs
import contextlib
import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.reading import limits
from workbench.engine.reading.decoding import AS_WINDOWS, guess_encoding, is_binary, marked_encoding
from workbench.engine.reading.session import Session

_HEAD_BYTES = 2**17
# Around text copied from a chat or a README.
_FENCE = re.compile(r"```\w*\s*")


class Unreadable(WorkbenchError):
    """A file that is refused when alone, and skipped when it is one of many."""

    def __init__(self, name: str, reason: str, cure: str) -> None:
        super().__init__(f"Cannot read {name}: {reason}.", cure)
        self.reason = reason


@dataclass(eq=False)
class Source:
    # Its folders and name, starting from what the user opened.
    path: tuple[str, ...]
    size: int
    opener: Callable[[], IO[bytes]]
    session: Session

    @classmethod
    def of_bytes(cls, path: tuple[str, ...], content: bytes, session: Session) -> "Source":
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
            raise Unreadable(self.name, reason, "Check that it is whole and that you may open it.") from error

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
        return self._encoding_of(self.head, self.chunks())

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, without their ends."""
        text = self.head.decode(self.encoding, self._errors.replace("strict", "ignore")).lstrip("\ufeff")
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
        try:
            with self.open() as stream, io.TextIOWrapper(stream, encoding, self._errors, newline="") as text:
                while line := text.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        raise limits.too_long(f"{self.name}, line {number}")
                    unreported += len(line) + 50
                    if unreported > 50_000:
                        unreported = 0
                        done = min(stream.tell() / self.size, 1.0) if self.size else None
                        self.session.progress.update(f"Reading {self.path[-1]}", done)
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
        if (
            content.isascii()
            and not self.session.options.encoding
            and b"\0" not in content
            and not is_binary(content)
        ):
            return content.decode("ascii")
        encoding = self._encoding_of(content, iter([content]))
        try:
            return content.decode(encoding, self._errors_for(encoding)).lstrip("\ufeff")
        except UnicodeError:
            raise self._wrong_encoding() from None

    def not_text(self) -> Unreadable:
        return Unreadable(self.name, "it is not text", "Save it as CSV, a spreadsheet or plain text.")

    def _encoding_of(self, head: bytes, chunks: Iterator[bytes]) -> str:
        session = self.session
        given = session.options.encoding
        wide = given and codecs.lookup(given).name.startswith(("utf-16", "utf-32"))
        if not wide and is_binary(head):
            raise self.not_text()
        encoding = given or marked_encoding(head)
        if not encoding:
            encoding, doubtful = guess_encoding(chunks)
            if doubtful and encoding == "utf-8":
                session.tally("Stray bytes among the UTF-8 of <count> were read as cp1252", "file", self.name)
            elif doubtful:
                cure = "(if letters look wrong, {give encoding})"
                session.tally(Message(f"Not UTF-8, so read <count> as {encoding}", cure), "file", self.name)
            elif encoding != "utf-8":
                session.assume(f"Text that is not UTF-8 is read as {encoding}.")
        session.settle(encoding=encoding)
        return encoding

    @property
    def _errors(self) -> str:
        return self._errors_for(self.encoding)

    def _errors_for(self, encoding: str) -> str:
        name = codecs.lookup(encoding).name
        if self.session.options.encoding and name != "cp1252":
            return "strict"
        return AS_WINDOWS if name in ("utf-8", "cp1252") else "replace"

    def _wrong_encoding(self) -> WorkbenchError:
        encoding = self.session.options.encoding or "utf-8"
        line = 1
        with contextlib.suppress(UnicodeError):
            for text in codecs.iterdecode(self.chunks(), encoding, "replace"):
                line += text.partition("\ufffd")[0].count("\n")
                if "\ufffd" in text:
                    break
        return WorkbenchError(
            f"this is not {encoding}.",
            "Give {another encoding}, or leave it out.",
            place=f"{self.name}, line {line}",
        )


# A file, with those of its folders and name that tell it from the others.
RelativeSource = tuple[Source, tuple[str, ...]]
