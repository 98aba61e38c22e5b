"""Messages as JSON: their text as the command line says it, and beside that the data of their cures."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.engine.base.messages import Mention, Message, as_flag, worded

# The cures in files that hold only the text, each after words that only the engine puts there.
_TEXT_ONLY_CURES = (
    ("Not UTF-8, so read ", "(if letters look wrong, {give encoding})"),
    ("but is only a field. ", "To use it, {give text_column}."),
    (": read the sheet ", "{sheet} chooses."),
    ("with no label, to be predicted. ", "If the answers are in a key file, {give key}."),
    ("The split's shares have no effect ", "with {test} or {cv}, which use every document."),
    ("", "{map_label} names "),
)


def pack_messages(key: str, messages: Sequence[str]) -> dict[str, Any]:
    cures = [[each.place, each.cause, each.cure] if isinstance(each, Message) else None for each in messages]
    return {key: [worded(each, as_flag) for each in messages], f"{key}_cures": cures}


def unpack_messages(key: str, saved: Mapping[str, Any]) -> tuple[str, ...]:
    texts, cures = list(map(str, saved[key])), saved.get(f"{key}_cures")
    # With any other length, the texts were changed without their cures.
    if cures is None or len(cures) != len(texts):
        return tuple(map(_from_text, texts))
    return tuple(_message(*cure) if cure else text for text, cure in zip(texts, cures, strict=True))


def _message(place: object, cause: object, cure: Sequence[Any]) -> Message:
    parts = tuple(part if isinstance(part, str) else Mention(*map(str, part)) for part in cure)
    return Message(str(cause), parts, place=str(place))


def _from_text(text: str) -> str:
    for sign, cure in _TEXT_ONLY_CURES:
        known = Message("", cure)
        before, found, after = text.partition(worded(known, as_flag))
        if found and (sign in before if sign else not before):
            return Message(before.rstrip(), (*known.cure, after))
    return text
