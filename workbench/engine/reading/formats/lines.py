"""Files with one document on each line: fastText, a label and then its text, or text alone."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.column_names import text_rank
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.options import NO_LABELS
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.tables.senses import with_marked_targets

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]*")
_OPENING_WORD = re.compile(
    r"an?|the|this|that|these|i|i'm|it|it's|we|you|s?he|they|my|our|wh(at|en|ere|ich|o|y)|how|is|are|do|does"
    r"|can|could|please|if|in|to|there|hi|hello|dear|thanks|rt|very|not|[-*•>]",
    re.IGNORECASE,
)


def _numbered(source: SourceFile) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, without its end."""
    return ((number, line.rstrip("\r\n")) for number, line in enumerate(source.lines(), 1) if line.strip())


def _corpus(source: SourceFile, rows: Sequence[tuple[str, tuple[str, ...], str]]) -> Corpus:
    corpus = Corpus(
        ids=[row[0] for row in rows], labels=[row[1] for row in rows], texts=[row[2] for row in rows]
    )
    return with_marked_targets(corpus, source.session)


def _read_fasttext(source: SourceFile) -> Corpus:
    rows = []
    for number, line in _numbered(source):
        labels = tuple(dict.fromkeys(label.rstrip(",") for label in _FASTTEXT_LABEL.findall(line)))
        rows.append((str(number), labels, _FASTTEXT_LABEL.sub("", line).removeprefix(", ").strip()))
    return _corpus(source, rows)


def _is_fasttext(source: SourceFile) -> bool:
    lines = source.filled_sample
    return 2 * sum(
        bool(re.match(r"\s*__label__[^\s,]+,?(\s|$)|.*\s__label__\S+\s*$", line)) for line in lines
    ) > len(lines)


def _label_column(source: SourceFile) -> int | None:
    """Which word of each line is its label: the first, or the second after MALLET's instance name."""
    rows = [line.split(None, 2) for line in source.filled_sample]
    for column in (0, 1):
        words = Counter(row[column] for row in rows if len(row) > column + 1)
        total = words.total()
        if total < 0.9 * len(rows) or (column and not all(re.search(r"[\d/_]", row[0]) for row in rows)):
            continue
        coded = sum(
            count for word, count in words.items() if re.search(r"\w[:_]\w|^[-+]?\d+$|^[A-Z]{2,}$", word)
        )
        new = sum(count == 1 for count in words.values()) / total
        if words.keys() == {"+", "-"}:
            return column
        # Texts to be predicted may well start with a number or a shout.
        enough = source.session.labelled or (total >= 20 and len(words) <= total / 5)
        if coded == total and (
            (enough and new < 0.5) or all(re.match(r"[A-Z]+:[a-z]", word) for word in words)
        ):
            return column
        ordinary = sum(count for word, count in words.items() if _OPENING_WORD.fullmatch(word))
        sure = source.session.labelled or (total >= 20 and all(word.islower() for word in words))
        if sure and len(words) > 1 and new <= (0.1 if total > 20 else 0.4) and ordinary < 0.1 * total:
            return column
    return None


def _read_labelled(source: SourceFile) -> Corpus:
    column = _label_column(source) or 0
    source.session.assume(f"The label is the {('first', 'second')[column]} word of each line.")
    rows = []
    for number, line in _numbered(source):
        words = [*line.split(None, column + 1), "", ""]
        rows.append((words[0] if column else str(number), (words[column].rstrip(":,"),), words[column + 1]))
    return _corpus(source, rows)


def _with_blanks(source: SourceFile) -> Iterator[tuple[int, str]]:
    """Each line without its end, but for the blank ones that close the file."""
    held = []
    for number, line in enumerate(source.lines(), 1):
        held.append((number, line.rstrip("\r\n")))
        if line.strip():
            yield from held
            held.clear()


def plain_lines(source: SourceFile) -> Iterator[tuple[int, str]]:
    """The lines that are texts, each with its number. They are read as they are needed."""
    lines = (_numbered if source.session.labelled else _with_blanks)(source)
    start = list(islice(lines, 2))
    if len(start) > 1 and text_rank(start[0][1]) == 0 and source.session.options.header is not False:
        source.session.assume("The header is in line 1.")
        del start[0]
    return chain(start, lines)


def corpus_of_lines(source: SourceFile, lines: Iterable[tuple[int, str]]) -> Corpus:
    return _corpus(source, [(str(number), (), line) for number, line in lines])


def _read_plain(source: SourceFile) -> Corpus:
    return corpus_of_lines(source, plain_lines(source))


FASTTEXT = Reader("fasttext", "fastText", _is_fasttext, _read_fasttext)
LABELLED_LINES = Reader(
    "label-lines",
    "A label, then its text",
    lambda source: source.session.options.label_column != NO_LABELS and _label_column(source) is not None,
    _read_labelled,
)
PLAIN_LINES = Reader("lines", "One text on each line", lambda source: True, _read_plain)
