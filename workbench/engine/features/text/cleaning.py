"""Hiding quoted replies, footers and the like from the templates.

What is hidden is blanked, never cut out, so each character keeps its place and highlights still land.
"""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.marks import Span
from workbench.engine.features.text.expressions import compiled, spans_matching

# A footer starts within this many lines of the end; a greeting, within fewer.
_FOOTER_LINES, _GREETING_LINES = 20, 8
# It joins the letters on both sides, and is no part of a feature's name.
_SOFT_HYPHEN = "\u00ad"

HEADERS = r"\A(?:From [^\n]*+\n)?(?:[A-Za-z][\w-]*+:[^\n]*+\n(?:[ \t]++\S[^\n]*+\n)*+){2,}+(?=\r?\n|\Z)"
QUOTES = (
    r"(?mi)^[ \t]*+(?:\w{0,4}>|\|)[^\n]*+"
    r"|^(?:In article <|Quoted from)[^\n]*+"
    r"|^[^\n]{0,200}\b(?:wrote|writes|a écrit|schrieb[^\n]{0,80}|escribió|ha scritto) ?:[ \t\r]*+$"
    # These programs mark no line of the quoted mail, which runs to the end.
    r"|^[ \t]*+-{2,}+ ?Original Message ?-{2,}+(?s:.*+)"
    r"|(?<=\S\s{1,20})^From: [^\n]*+\nSent: (?s:.*+)"
)
_RULED_LINE = (
    r"(?mi)^[ \t]*+(?:[-_=*~]{2,}+[ \t\r]*+$|Sent from my |Get Outlook for "
    r"|This (?:e-?mail|message)\b[^\n]{0,120}\b(?:confidential|intended)|To unsubscribe\b)"
)
_GREETING = (
    r"(?mi)^[ \t]*+(?:(?:(?:best|kind|warm)(?:est)? )?regards|best(?: wishes)?|cheers|(?:many )?thanks"
    r"|thank you|(?:yours )?(?:sincerely|faithfully))[,.!]?[ \t\r]*+$"
)
ENDINGS = ((_RULED_LINE, _FOOTER_LINES), (_GREETING, _GREETING_LINES))
URLS = r"(?i:\b(?:https?://|ftp://|www\.))[^\s<>\x22]++|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++"
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?\b", r"(?:19|20)\d\d\b"
DATES = (
    rf"\b(?:(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?"
    rf"(?:{_DAY}(?: of)?[ -]{_MONTH}(?:[.,]?[ -]{_YEAR})?|{_MONTH}\.? (?:{_YEAR}|{_DAY}(?:,? {_YEAR})?))"
    r"|\d{4}([-/])\d\d\1\d\d(?:T[\d:.]++Z?)?\b|\d\d?([-/])\d\d?\2(?:\d\d){1,2}\b|\d\d?\.\d\d?\.\d{4}\b"
    r"|(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?: ?(?i:[ap]m))?\b)"
)
_TAGS = (
    r"(?is)<(script|style)\b.*?(?:</\1\s*+>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(?:!doctype|/?[a-z][a-z\d]*+(?::[a-z]++)?)(?:\s[^<>]*+)?/?>"
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_VISIBLE = re.compile(r"[^\r\n]")


def _matching(expression: str) -> Callable[[str], Iterator[Span]]:
    return lambda text: (match.span() for match in compiled(expression).finditer(text))


def _footer(text: str) -> Iterator[Span]:
    """From the first sign of an ending near the end, provided that something is said before it."""
    body = text.rstrip()
    opening = len(body) - len(body.lstrip())
    for expression, lines in ENDINGS:
        start = len(body.rsplit("\n", lines)[0])
        if found := compiled(expression).search(body, max(start, opening + 1)):
            yield found.start(), len(body)


@dataclass(frozen=True)
class CleaningRule:
    title: str
    help: str
    find: Callable[[str], Iterator[Span]]


# In the order in which they are applied: each sees what the earlier ones left.
RULES = {
    "headers": CleaningRule(
        "Email headers", 'The lines at the top of a mail, such as "From:" and "Subject:".', _matching(HEADERS)
    ),
    "html": CleaningRule(
        "HTML tags",
        "HTML tags, scripts and styles. A code such as &amp; is read as the character that it stands for.",
        _matching(_TAGS),
    ),
    "quotes": CleaningRule(
        "Quoted replies",
        'Lines that start with ">", and everything from "Original Message" onwards.',
        _matching(QUOTES),
    ),
    "footers": CleaningRule(
        "Signatures and footers", "A closing greeting, a signature or a disclaimer.", _footer
    ),
    "urls": CleaningRule("Web and email addresses", "Web and mail addresses.", _matching(URLS)),
    "dates": CleaningRule("Dates", "Dates and times of day.", _matching(DATES)),
}


def rule_names(given: object) -> tuple[str, ...]:
    """The rules named in a list, or in text with commas between."""
    listed = given if isinstance(given, list | tuple) else str(given or "").split(",")
    names = {str(name).strip().lower() for name in listed} - {"", "none"}
    if unknown := sorted(names - RULES.keys()):
        raise WorkbenchError(f'"{unknown[0]}" is no value for clean: choose from {", ".join(RULES)}.')
    return tuple(name for name in RULES if name in names)


@dataclass(frozen=True)
class Cleaning:
    rules: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rules or self.patterns)

    def apply(self, text: str, target: Span | None = None, document: str = "") -> str:
        """A text of the same length. The target word is never hidden."""
        cleaned = text
        for name in self.rules:
            cleaned = _blanked(cleaned, sorted(RULES[name].find(cleaned)))
            if name == "html":
                cleaned = _ENTITY.sub(_character, cleaned)
        for pattern in self.patterns:
            # On the text as the user sees it, so that a pattern means the same whichever rules are on.
            cleaned = _blanked(
                cleaned, spans_matching(compiled(f"(?m){pattern}", pattern), text, pattern, document)
            )
        if target and cleaned != text:
            start, end = target
            cleaned = cleaned[:start] + text[start:end] + cleaned[end:]
        return cleaned


def _blanked(text: str, spans: list[Span]) -> str:
    pieces, at = [], 0
    for start, end in spans:
        if end > at:
            start = max(start, at)
            hidden = text[start:end]
            pieces += [text[at:start], _VISIBLE.sub(" ", hidden) if "\n" in hidden else " " * len(hidden)]
            at = end
    return "".join([*pieces, text[at:]]) if pieces else text


def _character(entity: re.Match[str]) -> str:
    meant = html.unescape(entity[0])
    return meant.ljust(len(entity[0]), _SOFT_HYPHEN if meant.strip() else " ")


def squeezed(cleaned: str) -> str:
    """Without the blanks that keep places, for reading and for pretrained models."""
    lines = (" ".join(line.split()) for line in cleaned.replace(_SOFT_HYPHEN, "").split("\n"))
    return "\n".join(filter(None, lines))
