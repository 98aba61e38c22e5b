"""From bytes to text."""

import codecs
import logging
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

# It would print a line of its own for a damaged file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(content: bytes, likely: Sequence[str] = ()) -> tuple[str, str]:
    """The text, and Python's name for its encoding. The `likely` ones are tried before any is guessed."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=list(likely))
    return found.unicode_markup or "", codecs.lookup(found.original_encoding or "utf-8").name


def is_binary(head: bytes) -> bool:
    start = head[:4096]
    if head.startswith(_BINARY_STARTS) or b"\0" not in start:
        return head.startswith(_BINARY_STARTS)
    text = decode(start)[0]
    text = text.rstrip("\0") or text
    return len(_CONTROL.findall(text)) > max(2, len(text) / 30)
