"""Finding the files in what the user opened. Archives are unpacked in memory, so nothing is ever written."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.reading import limits
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import SourceFile, Unreadable
from workbench.engine.writing.inputs import note_input

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open, b"\xfd7zXZ\0": lzma.open, **{b"BZh%d1AY" % n: bz2.open for n in range(1, 10)},
}  # fmt: skip
_ZIPPED = (b"PK\x03\x04", b"PK\x05\x06")
_ARCHIVE_SUFFIX = re.compile(r"(\.tar)?\.(gz|bz2|xz)$|\.(zip|tar|tgz)$", re.IGNORECASE)
HOUSEKEEPING = re.compile(r"\..+|~\$.*|__MACOSX|__pycache__|thumbs\.db|desktop\.ini|Icon\r", re.IGNORECASE)
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
# Of lines, and of the items of a list in JSON.
_ROW_ENDS = (b"\n", b"\r", b"},", b"],")
ARCHIVE_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    UnicodeError,
)


def gather(path: Path, session: Session) -> list[SourceFile]:
    """The files of a file, folder or archive, in order of their names."""
    name = _printable(Path(os.path.abspath(path)).name or str(path))
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).lower()
        raise WorkbenchError(f"Cannot read {path}: {reason}. Check the name.") from error
    unpacker = _ArchiveReader(name, session)
    if stat.S_ISDIR(status.st_mode):
        found: list[SourceFile] = []
        for source in _walk(str(path), (name,), session, set()):
            found.extend(unpacker.files_among_others(source))
            limits.check_file_count(name, len(found))
    elif stat.S_ISREG(status.st_mode):
        found = list(unpacker.files(file_source(path, session)))
    else:
        # A pipe can be read only once.
        pipe = SourceFile((name,), 0, partial(_open, path), session)
        with pipe.open() as stream:
            content = stream.read(limits.FILE_BYTES + 1)
        found = list(unpacker.files(SourceFile.of_bytes((name,), content, session)))
    return sorted(found, key=lambda source: source.path)


def _open(path: str | Path) -> IO[bytes]:
    note_input(path)
    return open(path, "rb")


def file_source(path: Path, session: Session) -> SourceFile:
    return SourceFile((_printable(path.name),), path.stat().st_size, partial(_open, path), session)


def is_packed(source: SourceFile) -> bool:
    return source.head.startswith((*_ZIPPED, *_COMPRESSED)) or _is_tar(source.head)


@contextmanager
def _opened_unpacked(source: SourceFile, unpack: Callable[[IO[bytes]], IO[bytes]]) -> Iterator[IO[bytes]]:
    with source.open() as packed:
        try:
            with unpack(packed) as stream:
                stream.packed = packed  # type: ignore[attr-defined]
                yield stream
        except ARCHIVE_DAMAGE as error:
            # A text in the wrong encoding is no damage to the archive.
            if isinstance(error, UnicodeError):
                raise
            raise Unreadable(
                source.name, "it is damaged or cut short", "Download or save it again."
            ) from error


def _lone_member(source: SourceFile) -> zipfile.ZipInfo | None:
    """The one file of a zip that holds no other, and that needs no password."""
    limits.check_file_count(source.name, sum(chunk.count(b"PK\x01\x02") for chunk in source.chunks()))
    with (
        suppress(*ARCHIVE_DAMAGE, RuntimeError),
        source.opener() as packed,
        zipfile.ZipFile(packed) as archive,
    ):
        members = [each for each in archive.infolist() if not each.filename.startswith("__MACOSX/")]
        if len(members) == 1 and "/" not in members[0].filename:
            archive.open(members[0]).close()
            return members[0]
    return None


def _open_member(member: zipfile.ZipInfo, packed: IO[bytes]) -> IO[bytes]:
    with zipfile.ZipFile(packed) as archive:
        return archive.open(member)


def unpacked_as_read(source: SourceFile) -> SourceFile | None:
    """The one file in a compressed file, which is never held whole. None for any other archive."""
    unpack = next((opener for mark, opener in _COMPRESSED.items() if source.head.startswith(mark)), None)
    name = _ARCHIVE_SUFFIX.sub("", source.path[-1]) or source.path[-1]
    if source.head.startswith(_ZIPPED) and (member := _lone_member(source)):
        name, unpack = zip_name(member), partial(_open_member, member)
    if unpack is None:
        return None
    opener: Any = partial(_opened_unpacked, source, unpack)
    inner = SourceFile((name,), source.size, opener, source.session, position=lambda each: each.packed.tell())
    return None if is_packed(inner) else inner


def _printable(name: str) -> str:
    return name if name.isascii() else name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _walk(folder: str, path: tuple[str, ...], session: Session, above: set[str]) -> Iterator[SourceFile]:
    session.progress.update(f"Looking in {path[-1]}")
    _check_depth(path)
    real = os.path.realpath(folder)
    if real in above:
        session.skip_file("/".join(path), "a link to its own folder")
        return
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError as error:
        raise Unreadable(
            "/".join(path), str(error.strerror).lower(), "Check that you have permission to open it."
        ) from error
    for entry in entries:
        session.progress.check()
        if HOUSEKEEPING.fullmatch(entry.name) and not os.path.isdir(os.path.join(entry.path, "cur")):
            continue
        inner = (*path, _printable(entry.name))
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
            yield from _walk(entry.path, inner, session, above | {real})
        elif os.path.isfile(entry) if entry.is_symlink() else entry.is_file():
            yield SourceFile(inner, entry.stat().st_size, partial(_open, entry.path), session)
        else:
            session.skip_file("/".join(inner), "not an ordinary file")


def _check_depth(path: tuple[str, ...]) -> None:
    if len(path) > limits.NESTED_FOLDERS:
        raise WorkbenchError(
            f"{path[0]} has folders inside folders, deeper than the limit of {limits.NESTED_FOLDERS}. "
            "Open one of the inner folders."
        )


class _ArchiveReader:
    """Keeps count across all the archives of one thing opened."""

    def __init__(self, name: str, session: Session) -> None:
        self.name, self.session = name, session
        self.packed = self.unpacked = self.members = self.rows = 0

    def files_among_others(self, source: SourceFile, depth: int = 0) -> Iterator[SourceFile]:
        """Of very many files, only those named like archives are looked into."""
        if not _ARCHIVE_SUFFIX.search(source.path[-1]) and source.suffix not in (
            ".xlsx",
            ".xlsm",
            ".ods",
            ".docx",
        ):
            yield source
            return
        try:
            yield from self.files(source, depth)
        except Unreadable as error:
            self.session.skip_file(source.name, error.reason)

    def files(self, source: SourceFile, depth: int = 0) -> Iterator[SourceFile]:
        head = source.head
        decompress = next((opener for mark, opener in _COMPRESSED.items() if head.startswith(mark)), None)
        if not is_packed(source):
            yield source
            return
        if depth > limits.NESTED_ARCHIVES:
            raise WorkbenchError(
                f"{self.name} has archives nested deeper than the limit of {limits.NESTED_ARCHIVES}. "
                "Unpack it yourself."
            )
        self.packed += 0 if depth else source.size
        path = (*source.path[:-1], _ARCHIVE_SUFFIX.sub("", source.path[-1]) or source.path[-1])
        try:
            with source.opener() as stream:
                if head.startswith(_ZIPPED):
                    members = self._zip(source, stream, path)
                else:
                    members = self._stream(decompress(stream) if decompress else stream, stream, path)
                # The outer archive is measured whole before an inner one is opened.
                found = list(members)
        except (*ARCHIVE_DAMAGE, RuntimeError) as error:
            reason = "it needs a password" if "password" in str(error) else "it is damaged or cut short"
            raise Unreadable(source.name, reason, "Download or save it again.") from error
        for member in found:
            if member is source:
                yield member
            else:
                yield from (self.files if member.path == path else self.files_among_others)(member, depth + 1)

    def _zip(self, source: SourceFile, stream: IO[bytes], path: tuple[str, ...]) -> Iterator[SourceFile]:
        # Counting the entries' signatures takes no memory, as listing them would.
        entries = sum(chunk.count(b"PK\x01\x02") for chunk in source.chunks())
        limits.check_file_count(self.name, self.members + entries)
        with zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
            declared = sum(member.file_size for member in members)
            limits.check_unpacked_size(self.name, self.unpacked + declared, self.packed)
            if _OFFICE_MEMBERS & set(archive.namelist()):
                yield source
                return
            for member in members:
                if stat.S_ISLNK(member.external_attr >> 16):
                    self.session.skip_file(member.filename, "not an ordinary file")
                elif not member.is_dir() and (inner := self._admit(path, zip_name(member), member.file_size)):
                    with archive.open(member) as content:
                        yield self._member(inner, content)

    def _stream(self, stream: IO[bytes], packed: IO[bytes], path: tuple[str, ...]) -> Iterator[SourceFile]:
        is_tar = _is_tar(stream.read(512))
        stream.seek(0)
        if not is_tar:
            # Measured first and held after, so that refusing takes no memory.
            size = 0
            for chunk in self._chunks(stream):
                size += len(chunk)
                limits.check_file_size(self.name, size)
                limits.check_unpacked_size(self.name, size, packed.tell())
            self._admit(path, "", size)
            stream.seek(0)
            yield self._member(path, stream)
            return
        with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", errors="replace") as archive:
            for member in archive:
                inner = self._admit(path, member.name, member.size)
                if inner and member.isfile():
                    content = archive.extractfile(member) or io.BytesIO()
                    yield self._member(inner, content)
                elif inner and not member.isdir():
                    self.session.skip_file(member.name, "not an ordinary file")

    def _admit(self, path: tuple[str, ...], name: str, size: int) -> tuple[str, ...] | None:
        """Count a member, and give its path unless it is to be left out."""
        self.members += 1
        self.unpacked += size
        limits.check_file_count(self.name, self.members)
        limits.check_file_size(f"{name} in {self.name}", size)
        limits.check_unpacked_size(self.name, self.unpacked, self.packed)
        if self.members % 100 == 1:
            self.session.progress.update(f"Unpacking {self.name}")
        steps = tuple(step for step in re.split(r"[/\\]", name) if step not in ("", "."))
        if ".." in steps:
            self.session.skip_file(name, "its path leads out of the archive")
        _check_depth(path + steps)
        # A Maildir's folders begin with a dot.
        plain = (
            steps[:-3] + steps[-2:] if steps[-2:-1] in (("cur",), ("new",)) and ".." not in steps else steps
        )
        return path + steps if steps and not any(map(HOUSEKEEPING.fullmatch, plain)) else None

    def _member(self, path: tuple[str, ...], stream: IO[bytes]) -> SourceFile:
        chunks = []
        for chunk in self._chunks(stream):
            chunks.append(chunk)
            self.rows += max(map(chunk.count, _ROW_ENDS))
            limits.check_unpacked_rows(self.name, self.rows, self.packed)
        return SourceFile.of_bytes(path, b"".join(chunks), self.session)

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        while chunk := stream.read(limits.MEGABYTE):
            self.session.progress.check()
            yield chunk


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head[:257]


def zip_name(member: zipfile.ZipInfo) -> str:
    # macOS writes names in UTF-8 without setting the flag that says so.
    try:
        return (
            member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode("utf-8")
        )
    except UnicodeError:
        return member.filename
