"""Which encoding a file is in."""

import codecs
import re
from collections.abc import Iterable

# The name of an error handler that reads a stray byte as Windows does.
AS_WINDOWS = "workbench-cp1252"
_WINDOWS = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32"), (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"),
)  # fmt: skip
_BINARY_STARTS = (
    b"\x89PNG",
    b"%PDF-",
    b"\xff\xd8\xff",
    b"GIF87a",
    b"GIF89a",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
)
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_OTHER_SCRIPTS = [
    "gb18030", "big5", "cp932", "euc_jp", "cp949",
    "cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874",
]  # fmt: skip
# The accented letters of each language that an encoding serves. The right one explains nearly all.
_WESTERN = ("àâçéèêëîïôùûüœ", "äöüßé", "áéíóúñü", "áàâãçéêíóôõú", "àèéìòùïç", "åäöé", "æøåé", "áðéíóúýþæö")
_ALPHABETS = {
    "cp1252": _WESTERN,
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýžäľô", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
    "cp1254": ("çğıöşüâİ",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_PUNCTUATION = "‘’“”„–—…€£«»°•\xa0¿¡©®™§"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _WINDOWS[error.object[error.start]], error.start + 1


codecs.register_error(AS_WINDOWS, _as_windows)


def marked_encoding(head: bytes) -> str | None:
    """The encoding shown by a byte-order mark, or by the zero bytes of UTF-16."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    start = head[:2000]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 20:
        encoding = "utf-16-be" if even > odd else "utf-16-le"
        if not any(
            character.isascii() and ord(character) in _CONTROLS
            for character in start.decode(encoding, "ignore")
        ):
            return encoding
    return None


def is_binary(head: bytes) -> bool:
    if head.startswith(_BINARY_STARTS):
        return True
    start = head[:4096].rstrip(b"\0") or head[:4096]
    controls = len(start) - len(start.translate(None, _CONTROLS))
    return controls > max(2, len(start) / 30) and b"\0" in start and not marked_encoding(head)


def guess_encoding(chunks: Iterable[bytes]) -> tuple[str, bool]:
    """The likeliest encoding of a file with no mark, and whether some of its bytes fit that badly."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    good = bad = 0
    evidence = b""
    for chunk in chunks:
        if chunk.isascii() and not decoder.getstate()[0]:
            continue
        text = decoder.decode(chunk)
        sound = text.encode("utf-8", "ignore").decode("utf-8")
        bad += len(text) - len(sound)
        good += len(sound) - len(sound.encode("ascii", "ignore"))
        if len(text) > len(sound) and len(evidence) < 50_000:
            evidence += b"\n".join(line for line in chunk.split(b"\n") if not line.isascii())[:50_000]
    if pending := decoder.getstate()[0]:
        bad += len(pending)
    if good >= bad:
        return "utf-8", bad > 0
    return _legacy_encoding(evidence)


def _legacy_encoding(evidence: bytes) -> tuple[str, bool]:
    high = bytes(byte for byte in evidence if byte > 127)
    in_runs = sum(len(run) for run in re.findall(rb"[\x80-\xff]{4,}", evidence) if len(set(run)) > 2)
    if in_runs > 0.3 * len(high):
        from charset_normalizer import from_bytes

        whole_lines = evidence.rpartition(b"\n")[0] if len(evidence) >= 50_000 else evidence
        if best := from_bytes(whole_lines or evidence, cp_isolation=_OTHER_SCRIPTS).best():
            return best.encoding, True

    # charset-normalizer often takes short Western text for Baltic or Central European.
    def misfits(encoding: str) -> int:
        text = evidence.decode(encoding, "replace")
        unusual = high.decode(encoding, "replace")
        out_of_place = len(re.findall(r"[a-z][À-ÖØ-ÞŠŽŒŸ„¿¡£©®§][a-z]|[a-z][“”–—•][a-z]", text))
        return out_of_place + min(
            len(re.sub(f"[{letters}{letters.upper()}{_PUNCTUATION}]", "", unusual))
            for letters in _ALPHABETS[encoding]
        )

    scores = {encoding: misfits(encoding) for encoding in _ALPHABETS}
    best_fit = min(scores, key=scores.__getitem__)
    letters = [letter for letter in high.decode(best_fit, "replace") if letter.isalpha()]
    natural = sum(map(str.islower, letters)) >= 0.7 * len(letters)
    clearly_better = natural and scores["cp1252"] >= 4 + 5 * scores[best_fit]
    return best_fit if clearly_better else "cp1252", scores["cp1252"] > 0
