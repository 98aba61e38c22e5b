"""Exports of chats, as messages with a date and a sender and no labels."""

import datetime
import re
from typing import Any

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.table import RawTable, Record

_ROLES = {"date": "field", "sender": "field", "text": "text"}
_TIME = r"(?:[上下]午 ?|오[전후] )?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_DATE = r"\d{1,4}[-/.]\s?\d\d?[-/.]\s?\d{1,4}\.?"
_WHEN = rf"{_DATE}[,T]? ?(?:à |um |at )?{_TIME}|{_TIME}(?:,\s{_DATE})?"
# As WhatsApp writes it on Android and on iPhones, and as IRC, Signal and Zoom do.
_START = re.compile(rf"\u200e?(?:\[({_WHEN})\]|({_WHEN})(?:\s[-–])?)\s+")
_SENDER = re.compile(r"<([^<>]{1,60})> |([^:\t]{1,60}?) ?:\s")
# The keys of the sender, the time and the text in the JSON of Telegram, Slack, Messenger and Discord.
_KEYS = (
    ("from", "date", "text"),
    ("user", "ts", "text"),
    ("sender_name", "timestamp_ms", "content"),
    ("author", "timestamp", "content"),
)


def is_chat(corpus: Corpus) -> bool:
    return list(corpus.roles) == list(_ROLES) and not corpus.classes


def _is_message(line: str) -> bool:
    return bool((start := _START.match(line)) and _SENDER.match(line, start.end()))


def _recognises(source: SourceFile) -> bool:
    lines = source.filled_sample
    if source.suffix in (".csv", ".tsv") or not any(map(_START.match, lines[:3])):
        return False
    return sum(map(_is_message, lines)) >= max(2, 0.15 * len(lines))


def _read(source: SourceFile) -> RawTable:
    records: list[Record] = []
    # The lines of the message that is being read. A notice, such as "Ann joined", has no sender.
    lines: list[list[str]] = []
    current: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        if not (start := _START.match(line)):
            current.append(line.rstrip("\r\n"))
            if line.strip() and not records:
                source.session.skip_row(source.name, f"line {number}", "before the first message")
        elif sender := _SENDER.match(line, start.end()):
            records.append((number, [start[1] or start[2], (sender[1] or sender[2]).strip()]))
            lines.append(current := [line[sender.end() :].rstrip("\r\n")])
        else:
            current = []
            source.session.skip_row(source.name, f"line {number}", "a notice with no sender")
    for (_, cells), own in zip(records, lines, strict=True):
        cells.append("\n".join(own).replace("\u200e", "").strip())
    source.session.assume("Each message of the chat is a document, with its date and sender.")
    return RawTable(source.name, list(_ROLES), records, roles=dict(_ROLES))


def as_message(record: dict[str, Any]) -> dict[str, Any] | None:
    """A message of a chat's JSON, without the tool's bookkeeping. None for any other object."""
    marked = record.get("type") in ("message", "service", "Default", "Reply") or "timestamp_ms" in record
    keys = next((keys for keys in _KEYS if keys[1] in record), None) if marked else None
    if keys is None or record.keys() & {"label", "labels", "class", "category"}:
        return None
    sender, when, text = map(record.get, keys)
    for about in (sender, record.get("user_profile")):
        if isinstance(about, dict):
            sender = about.get("real_name") or about.get("name")
    if isinstance(text, list):  # Telegram divides a text at each link or change of style.
        text = "".join(str(each.get("text", "") if isinstance(each, dict) else each) for each in text)
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", str(when)):
        when = f"{datetime.datetime.fromtimestamp(int(str(when)[:10]), datetime.UTC):%Y-%m-%d %H:%M:%S}"
    return dict(zip(_ROLES, (when, sender or record.get("actor"), text), strict=True))


CHAT = Reader("chat", "A chat's messages", _recognises, _read)
