"""Errors, warnings and assumptions as data, so that each front end can name the cure in its own terms."""

from collections.abc import Callable, Iterable
from string import Formatter
from typing import NamedTuple


class Mention(NamedTuple):
    """An option as a cure names it: `{give format:csv}` has the prefix "give" and the value "csv"."""

    option: str
    value: str = ""
    prefix: str = ""


# Stands in for an option when the cure is to install an extra. The prefix is then the command that does so.
EXTRA = "extra"
MentionWording = Callable[[Mention], str]
Parts = tuple[str | Mention, ...]


def as_argument(mention: Mention) -> str:
    if mention.option == EXTRA:
        return as_flag(mention)
    value = f'"{mention.value}"' if mention.value else ""
    return f"{mention.prefix} {mention.option}={value}".strip()


def as_flag(mention: Mention) -> str:
    if mention.option == EXTRA:
        return f"run {mention.prefix} {mention.value}"
    return f"{mention.prefix} --{mention.option.replace('_', '-')} {mention.value}".strip()


class Message(str):
    """A string that reads "place: cause cure" in Python's terms, and remembers those three.

    `cause` and `place` are taken as they are. `cure` is a literal, never an f-string: a name in its braces
    is one of `values` (which may be a `Mention`) or else an option. Words before an option, inside the
    braces, are the window's to change. `+` keeps the options, whereas an f-string gives plain text.

    >>> message = Message("Two sheets.", "{Give sheet} one of {names}.", place="a.xlsx", names="May, June")
    >>> print(message)
    a.xlsx: Two sheets. Give sheet= one of May, June.
    >>> worded(message, as_flag)
    'a.xlsx: Two sheets. Give --sheet one of May, June.'
    """

    place: str
    cause: str
    cure: Parts
    # Names the kind of message, so that no code depends on its wording.
    code: str

    def __new__(
        cls, cause: str, cure: str | Parts = "", *, place: str = "", code: str = "", **values: object
    ) -> "Message":
        parts = tuple(_parse(cure, values)) if isinstance(cure, str) else cure
        self = super().__new__(cls, _text(place, cause, parts, as_argument))
        self.place, self.cause, self.cure, self.code = place, cause, parts, code
        return self

    @property
    def options(self) -> tuple[str, ...]:
        """The options that cure it."""
        return tuple(dict.fromkeys(part.option for part in self.cure if isinstance(part, Mention)))

    @property
    def fault(self) -> str:
        """The place and the cause, without the cure."""
        return _text(self.place, self.cause, (), as_argument)

    def __add__(self, other: str) -> "Message":
        if not self.cure:
            return Message("", (self.fault, *_parts(other)))
        return Message(self.cause, (*self.cure, *_parts(other)), place=self.place)

    def __radd__(self, other: str) -> "Message":
        if self.cause or self.place:
            return Message(other + self.fault, self.cure)
        return Message("", (other, *self.cure))


def worded(message: object, wording: MentionWording) -> str:
    """The text of a message, an error or anything else, with its options named by `wording`."""
    text = message if isinstance(message, str) else str(message)
    return _text(text.place, text.cause, text.cure, wording) if isinstance(text, Message) else text


def code_of(message: str) -> str:
    """A message with no code is the only one of its kind, so its text serves."""
    return (message.code if isinstance(message, Message) else "") or message


def one_of_each_kind(messages: Iterable[str]) -> list[str]:
    """The first with each code. One warning may come again from every fold, with other figures."""
    kinds: dict[str, str] = {}
    for message in messages:
        kinds.setdefault(code_of(message), message)
    return list(kinds.values())


def joined(sentences: Iterable[str]) -> str:
    """Like `" ".join`, but the options are kept."""
    whole = ""
    for sentence in sentences:
        whole = whole + " " + sentence if whole else sentence
    return whole


def _parts(text: str) -> Parts:
    if not isinstance(text, Message):
        return (text,)
    return (f"{text.fault} " if text.fault and text.cure else text.fault, *text.cure)


def _parse(cure: str, values: dict[str, object]) -> Iterable[str | Mention]:
    for words, name, value, _ in Formatter().parse(cure):
        yield words
        if name in values:
            given = values[name]
            yield given if isinstance(given, Mention) else format(given, value or "")
        elif name:
            prefix, _, option = name.rpartition(" ")
            yield Mention(option, value or "", prefix)


def _text(place: str, cause: str, cure: Parts, wording: MentionWording) -> str:
    advice = "".join(part if isinstance(part, str) else wording(part) for part in cure)
    return " ".join(filter(None, (place and f"{place}:", cause, advice)))
