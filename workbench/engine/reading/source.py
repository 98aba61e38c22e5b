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
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading import limits
from workbench.engine.reading.decoding import decode, is_binary
from workbench.engine.reading.session import Session

_HEAD_BYTES = 2**17
_IF_WRONG = "(if letters look wrong, {give encoding})."
# Around text copied from a chat or a README.
_FENCE = re.compile(r"```\w*\s*")


class Unreadable(WorkbenchError):
    """A file that is refused when alone, and skipped when it is one of many."""

    def __init__(self, name: str, reason: str, cure: str) -> None:
        super().__init__(f"Cannot read {name}: {reason}.", cure)
        self.reason = reason


@dataclass(eq=False)
class SourceFile:
    # Its folders and name, starting from what the user opened.
    path: tuple[str, ...]
    size: int
    opener: Callable[[], IO[bytes]]
    session: Session
    # Reads it together with the file that holds its labels, if there is one.
    joined: "Callable[[], Corpus] | None" = None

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
        session = self.session
        encoding = session.options.encoding
        self._refuse_binary(self.head)
        if not encoding:
            found = decode(self._telling_chunk())[1]
            encoding = "utf-8" if found in ("ascii", "utf-8-sig") else found
            if encoding != "utf-8":
                session.assume(Message(f"Text that is not UTF-8 is read as {encoding}", _IF_WRONG))
        session.settle(encoding=encoding)
        return encoding

    def _telling_chunk(self) -> bytes:
        """A file may be larger than memory, so it is judged by its first chunk that is not all ASCII."""
        chunk = next((chunk for chunk in self.chunks() if not chunk.isascii()), self.head)
        if len(chunk) not in (limits.MEGABYTE, _HEAD_BYTES):
            return chunk
        # No character is cut in two before a space or a zero at a multiple of four.
        return chunk[: next((at for at in range(len(chunk) - 4, 0, -4) if chunk[at] <= 32), None)]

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
        errors = "strict" if self.session.options.encoding else "replace"
        damaged = f"{self.name}: a character could not be read, and stands as \ufffd, in <count>"
        try:
            with self.open() as stream, io.TextIOWrapper(stream, encoding, errors, newline="") as text:
                while line := text.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        raise limits.too_long(f"{self.name}, line {number}")
                    unreported += len(line) + 50
                    if unreported > 50_000:
                        unreported = 0
                        done = min(stream.tell() / self.size, 1.0) if self.size else None
                        self.session.progress.update(f"Reading {self.path[-1]}", done)
                    if "\ufffd" in line:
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
            try:
                return content.decode(given).lstrip("\ufeff")
            except UnicodeError:
                raise self._wrong_encoding() from None
        text, encoding = decode(content, ["utf-8"])
        if not encoding.startswith("utf"):
            sentence = Message("Not UTF-8, so guessed the encoding of <count>", _IF_WRONG.removesuffix("."))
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
RelativeSource = tuple[SourceFile, tuple[str, ...]]
