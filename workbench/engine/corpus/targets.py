"""Finding a target word, in any of its forms, in text where it is not marked."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from workbench.engine.corpus.marks import Span

_IRREGULAR_FORMS = """
be am is are was were been being, have has had, do does did done, go goes went gone, bear bore borne born,
beat beaten, become became, begin began begun, bend bent, bind bound, bite bit bitten, blow blew blown,
break broke broken, bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen,
come came, deal dealt, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall
fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze
froze frozen, get got gotten, give gave given, grind ground, grow grew grown, hang hung, hear heard, hide
hid hidden, hold held, keep kept, know knew known, lay laid, lead led, learn learnt, leave left, lend lent,
lie lay lain, light lit, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, ring rang
rung, rise rose risen, run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook
shaken, shoot shot, show shown, sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid, smell
smelt, speak spoke spoken, spend spent, spin spun, spring sprang sprung, stand stood, steal stole stolen,
stick stuck, strike struck stricken, swim swam swum, swing swung, take took taken, teach taught, tear tore
torn, tell told, think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn,
win won, wind wound, write wrote written, child children, foot feet, tooth teeth, goose geese, mouse mice,
man men, woman women, person people, leaf leaves, life lives, knife knives, wife wives, half halves, calf
calves, shelf shelves, wolf wolves, good better best, bad worse worst, hard harder hardest, hot hotter
hottest
"""
_IRREGULAR = {forms.split()[0]: forms.split()[1:] for forms in _IRREGULAR_FORMS.split(",")}
# These scripts put no spaces between words, so a word may touch its neighbours.
_JOINED = r"(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\w"
# A pattern of more forms than this is slow, so only those that may be in the text are put in it.
_MOST_FORMS = 2000
_PLAIN = re.compile(r"[a-z0-9]+")


def lemma_of(task: str) -> str:
    """A target word's name without its part of speech: "serve-v" and "serve.v" both give "serve"."""
    return re.sub(r"[.-][a-z]$", "", task.lower())


def inflections(word: str) -> set[str]:
    """A word's English forms in lower case. Others can be listed after commas, as in "banco, bancos"."""
    forms = set()
    for given in word.lower().split(","):
        if base := re.sub(r"[.-][nvar]$", "", " ".join(given.split())):
            forms |= {base, *_IRREGULAR.get(base, ()), *_regular_forms(base)}
    return forms


def related_forms(form: str) -> set[str]:
    """The forms of any word of which this could be one."""
    bases = {form[:-cut] + ending for cut in range(1, 5) if len(form) - cut > 2 for ending in ("", "e", "y")}
    families = (inflections(base) for base in bases | _IRREGULAR.keys())
    return inflections(form).union(*(family for family in families if form in family))


def _regular_forms(word: str) -> set[str]:
    if not re.search(r"[a-z]{2}$", word) or word == "be":
        return set()
    if re.search(r"[^aeiou]y$", word):
        return {word[:-1] + "ies", word[:-1] + "ied", word + "ing"}
    if word.endswith("ie"):
        return {word + "s", word + "d", word[:-2] + "ying"}
    if word.endswith("e"):
        return {word + "s", word + "d", (word if word.endswith(("ee", "oe", "ye")) else word[:-1]) + "ing"}
    plurals = {word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")}
    if word.endswith("o"):
        plurals.add(word + "es")
    stems = {word}
    if re.search(r"(^|[^aeiou]|qu)[aeiou][^aeiouwxy]$", word):
        # One syllable always doubles: "barred" is a form of "bar", and "bared" is not.
        one_syllable = len(re.findall(r"[aeiouy]+", word)) == 1
        stems = {word + word[-1]} | (set() if one_syllable else stems)
    return plurals | {stem + ending for stem in stems for ending in ("ed", "ing")}


def find_target(text: str, forms: Iterable[str]) -> Span | None:
    """Where any of these forms first stands as a whole word, whatever its case."""
    if len(wanted := frozenset(forms)) > _MOST_FORMS:
        index = _by_first_word(wanted)
        wanted = frozenset(
            form for word in {"", *_PLAIN.findall(text.lower())} for form in index.get(word, ())
        )
    found = _pattern(wanted).search(text)
    return found.span() if found else None


@lru_cache(maxsize=2)
def _by_first_word(forms: frozenset[str]) -> dict[str, list[str]]:
    """Forms that are not in plain ASCII come under "", and are looked for in every text."""
    index: dict[str, list[str]] = {}
    for form in forms:
        first = form.isascii() and _PLAIN.search(form.lower())
        index.setdefault(first[0] if first else "", []).append(form)
    return index


@lru_cache(maxsize=512)
def _pattern(forms: frozenset[str]) -> Any:
    import regex

    return regex.compile(target_expression(forms))


def target_expression(forms: Iterable[str]) -> str:
    import regex

    spellings = {unicodedata.normalize(way, form) for form in forms if form for way in ("NFC", "NFD")}
    words = "|".join(r"\s+".join(map(regex.escape, form.split())) for form in sorted(spellings, reverse=True))
    start, end = f"(?:(?<!{_JOINED})|(?!{_JOINED}))", f"(?:(?!{_JOINED})|(?<!{_JOINED}))"
    return f"{start}(?i:{words or '(?!)'}){end}"
