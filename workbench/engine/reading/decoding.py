"""From bytes to text."""

import codecs
import contextlib
import re
from collections.abc import Sequence

_BINARY_STARTS = (
    b"\x89PNG",
    b"%PDF-",
    b"\xff\xd8\xff",
    b"GIF87a",
    b"GIF89a",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
)
_CONTROL = re.compile("[\0-\x07\x0e-\x19\x1c-\x1f]")
# Those that programs still write. With every old one to choose from, a lone accent is often misjudged.
_IN_USE = """ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le cp874 cp1250 cp1251
    cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 mac-roman iso8859-2 iso8859-5 koi8-r koi8-u big5hkscs
    gb18030 cp932 euc_jis_2004 iso2022_jp_2 cp949"""


def decode(content: bytes, likely: Sequence[str] = ()) -> tuple[str, str]:
    """The text, and Python's name for its encoding. The `likely` ones are tried before any is guessed."""
    for name in likely:
        with contextlib.suppress(UnicodeError):
            return content.decode(name).removeprefix("\ufeff"), codecs.lookup(name).name
    import chardet

    name = chardet.detect(content, include_encodings=_IN_USE.split())["encoding"] or "utf-8"
    return content.decode(name, "replace"), codecs.lookup(name).name


def mostly_fits(content: bytes, encoding: str) -> bool:
    """Whether an encoding reads at least half of the characters that are not ASCII."""
    text = content.decode(encoding, "replace")
    return 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def garbled_word(text: str) -> str | None:
    """The first word that looks like "cafÃ©", which is what a wrong encoding makes of "café"."""
    if text.isascii():
        return None
    from ftfy.badness import is_bad

    return next(filter(is_bad, text.split(" ")), None) if is_bad(text) else None


def is_binary(head: bytes) -> bool:
    start = head[:4096]
    if head.startswith(_BINARY_STARTS) or b"\0" not in start:
        return head.startswith(_BINARY_STARTS)
    text = decode(start)[0]
    text = text.rstrip("\0") or text
    return len(_CONTROL.findall(text)) > max(2, len(text) / 30)
