"""A short file beside a corpus's parts that only names its classes."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.renaming import label_counts, renamed
from workbench.engine.reading.column_names import part_named
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, SourceFile

_LARGEST_BYTES = 100_000
_MOST_FILES = 40
# The names by their codes, for each file that lists some.
Lists = dict[SourceFile, dict[str, str]]


def lists_of_names(files: list[RelativeSource], session: Session) -> Lists:
    own = {source: part_named(path[-1]) or source.joined for source, path in files[: _MOST_FILES + 1]}
    parts = {part_named(source.path[-1]) for source in own}
    if len(files) > _MOST_FILES or not (
        any(source.joined for source in own) or ("train" in parts and len(parts - {None}) > 1)
    ):
        return {}
    found = {}
    for source in [
        source for source, holds_texts in own.items() if not holds_texts and source.size < _LARGEST_BYTES
    ]:
        with suppress(WorkbenchError, RecursionError):
            if names := _names(replace(source, session=session.aside()).text()):
                found[source] = names
    return found


def _names(text: str) -> dict[str, str]:
    try:
        given = json.loads(text)
    except ValueError:
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        coded = [re.fullmatch(r"(\d+)[\s,;:=]+(.+)", line) for line in lines]
        pairs = [(found[1], found[2]) for found in coded if found]
        given = dict(pairs) if len(pairs) >= max(len(lines) - 1, 2) else lines
    pairs = list(
        given.items() if isinstance(given, dict) else enumerate(given) if isinstance(given, list) else ()
    )
    names = dict(
        (str(name), str(code)) if isinstance(name, int) else (str(code), name) for code, name in pairs
    )
    short = all(
        isinstance(name, str) and len(name.split()) <= 4 and "\t" not in name for name in names.values()
    )
    distinct = short and len(set(names.values())) == len(pairs) > 1
    return names if distinct and all(map(str.isdecimal, names)) else {}


def with_class_names(corpus: Corpus, lists: Lists, session: Session) -> Corpus:
    """Codes get their names only where one list has them all, so that none is named wrongly."""
    codes = set(label_counts(corpus)) - {"-1"}
    fitting = [source for source, names in lists.items() if codes and codes <= names.keys()]
    for source in lists:
        if fitting == [source] and ("0" in codes or "0" not in lists[source]):
            session.assume(f"{source.path[-1]} names the classes.")
            corpus = renamed(corpus, {code: lists[source][code] for code in codes})
        else:
            session.skip_file(source.name, "a list of names, not of texts")
    return corpus
