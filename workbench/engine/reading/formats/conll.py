"""CoNLL columns and CoNLL-U: a token on each line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from workbench.engine.base.messages import Mention, Message
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.columns import ORIGIN
from workbench.engine.reading.column_names import UNRANKED, label_rank, names_token
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.options import NO_LABELS, Ambiguous
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.tokens.columns import (
    TAG,
    are_places,
    are_tags,
    divided,
    sentence_starts,
    tag_column,
    word_column,
)
from workbench.engine.reading.tokens.sentences import TaggedSentence, token_corpus

_UD_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio")
_COMMENT = re.compile(r"# ?[\w.]+( \w+)? ?=|# new(doc|par)|-DOCSTART-")
# The first line of a file of predictions.
_BY_A_MODEL = f"# {ORIGIN} = {origins.MODEL}"
_MOST_COLUMNS = 20
# The rows of a sentence.
_Rows = list[list[str]]


def _cells(line: str) -> list[str]:
    bare = line.rstrip("\r\n\t ")
    cells = bare.split("\t" if "\t" in bare else " ")
    return [*filter(None, cells)] or [""] if "" in cells and "\t" not in bare else cells


def _token_rows(source: SourceFile) -> _Rows:
    """A sample. Lines that start with # are left out, since some are comments."""
    return [_cells(line) for line in source.filled_sample if line[0] != "#" and not _COMMENT.match(line)]


def _columns(rows: _Rows) -> dict[int, tuple[str, ...]]:
    """Those that nearly every row has. A row may have more cells: a note, or a token with a space in it."""
    widths = Counter(map(len, rows))
    width = min((each for each, count in widths.items() if count > max(1, len(rows) / 4)), default=0)
    width = width or max(widths, key=widths.__getitem__, default=1)
    return dict(enumerate(zip(*(row[:width] for row in rows if len(row) >= width), strict=True)))


def _is_ud(source: SourceFile) -> bool:
    rows = _token_rows(source)
    sound = sum(len(row) == 10 and bool(re.fullmatch(r"\d+([-.]\d+)?", row[0])) for row in rows)
    restarts = (
        source.suffix in _SUFFIXES or sum(row[0] == "1" for row in rows) > 1 or source.sample[0][:1] == "#"
    )
    return sound > 0.9 * len(rows) and restarts and "" in source.sample


def _is_by_a_model(source: SourceFile) -> bool:
    return source.sample[0].strip() == _BY_A_MODEL


def _is_header(cells: list[str]) -> bool:
    return any(map(names_token, cells)) and any(
        label_rank(cell) < UNRANKED or cell.lower() in ("ner", "pos") for cell in cells
    )


def _recognises(source: SourceFile) -> bool:
    if source.suffix in _SUFFIXES or _is_ud(source) or _is_by_a_model(source):
        return True
    rows = _token_rows(source)
    # With a header it is a table, whose names say more.
    if not rows or source.suffix == ".csv" or ("\t" in source.filled_sample[0] and _is_header(rows[0])):
        return False
    columns = _columns(rows)
    width = len(columns)
    if not 2 <= width <= _MOST_COLUMNS:
        return False
    fitting = sum(len(row) == width for row in rows)
    spaced = sum(" " in "".join(row) for row in rows)
    if tag_column(columns) is not None and spaced <= 0.3 * len(rows):
        # Lines of prose vary in their number of words. Between tabs, a cell may be left out.
        tabbed = all("\t" in line or line[0] in "#-" for line in source.filled_sample)
        return tabbed or fitting >= min(0.7 * len(rows), max(len(rows) - 1, 2))
    if width > 6 or fitting < min(0.95 * len(rows), max(len(rows) - 1, 3)) or spaced > 0.02 * len(rows):
        return False
    if all(map(TAG.fullmatch, columns[width - 1])):
        return True
    label = _varying_column(source, 0)
    return (
        label is not None
        and min(len(set(columns[at])) for at in (label, 0 if width == 2 else label)) <= 0.75 * len(rows)
        and any(cell.isalpha() for row in rows for cell in row[:label])
        and (source.session.labelled or len(rows) > 30)
    )


def _varying_column(source: SourceFile, word: int) -> int | None:
    """The last column that varies within most sentences, as a tag does and an annotator's name does not."""
    rows, columns = _token_rows(source), _columns(_token_rows(source))
    blocks = [
        [row for row in map(_cells, lines) if len(row) >= len(columns) and row[0][:1] != "#"]
        for filled, lines in groupby(source.sample, key=lambda line: bool(line.strip()))
        if filled
    ]
    if len(blocks) < 2 or len(rows) > 80 * len(blocks):
        return None
    for at in range(len(columns) - 1, word, -1):
        varied = sum(len({row[at] for row in block}) > 1 for block in blocks)
        offsets = are_places(columns[at]) and len(set(columns[at])) > 20
        # A last column may mark only a few tokens.
        if not offsets and (2 * varied > len(blocks) or (varied and word + 1 < at == len(columns) - 1)):
            return at
    return None


@dataclass(frozen=True)
class _ConllColumns:
    """Columns are counted from 0."""

    width: int
    word: int
    label: int
    part_of_speech: int | None
    # Whether the labels are like B-PER and O.
    has_tags: bool
    is_ud: bool

    def is_comment(self, line: str, cells: list[str], opens: bool) -> bool:
        """A token may start with # too, but then it has a tag."""
        if line[0] != "#":
            return line.startswith("-DOCSTART-")
        if _COMMENT.match(line) or (self.word > 0 and (self.is_ud or self.label > 0)):
            return True
        untagged = self.has_tags and not TAG.fullmatch("".join(cells[self.label : self.label + 1]))
        return (len(cells) != self.width and (opens or self.has_tags)) or (untagged and cells[0] == "#")

    def mended(self, cells: list[str]) -> list[str]:
        """Where spaces divide the columns, a space in a token or in a tag makes one cell too many."""
        word, label, spare = self.word, self.label, len(cells) - self.width
        places = range(label + spare, label - 1, -1) if word < label else ()
        tags = [at for at in places if self.has_tags and TAG.fullmatch(cells[at])]
        in_word = tags[0] - label if tags else spare
        cells = [*cells[:word], " ".join(cells[word : word + in_word + 1]), *cells[word + in_word + 1 :]]
        end = label + 1 + (spare - in_word if cells[label] != "O" and label == self.width - 1 else 0)
        return [*cells[:label], " ".join(cells[label:end]), *cells[end:]]


def _given(source: SourceFile, role: str, names: tuple[str, ...]) -> int | None:
    wanted = getattr(source.session.options, f"{role}_column")
    if wanted in (None, NO_LABELS):
        return None
    numbers = [str(number) for number in range(1, len(names) + 1)]
    for choices in (list(names), numbers):
        if str(wanted).lower() in choices:
            return choices.index(str(wanted).lower())
    raise Ambiguous(
        f'{source.name} has no column "{wanted}".',
        "Give {option} one of {names}.",
        option=Mention(f"{role}_column"),
        names=", ".join(names),
    )


def _layout(source: SourceFile) -> _ConllColumns:
    ud, columns = _is_ud(source), _columns(_token_rows(source)) or {0: ()}
    names = _UD_COLUMNS if ud else tuple(str(at + 1) for at in columns)
    word, label, tags = _given(source, "text", names), _given(source, "label", names), tag_column(columns)
    if by_a_model := _is_by_a_model(source):
        # Any column before the model's holds the labels that the corpus had.
        tags = len(columns) - 1
    if tags is None and len(columns) == 2 and len(set(columns[1])) > 2 * len(set(columns[0])) > 2:
        # There are far more words than tags, so here the tag comes first.
        tags = None if are_places(columns[0]) or word == 0 else 0
    if word is None:
        taken = next(at for at in (label, tags, len(columns) - 1) if at is not None)
        word = 1 if ud else word_column({at: cells for at, cells in columns.items() if at != taken}) or 0
    if label is None:
        usual = 3 if ud else _varying_column(source, word) or len(columns) - 1
        label = usual if tags is None else tags
        if others := [names[at] for at, cells in columns.items() if at != label and are_tags(cells)]:
            cause = f"Left out the tags in column {' and '.join(others)}."
            source.session.assume(Message(cause, "To learn those, {name them with label_column}."))
    source.session.assume(f"Each token is a document, and its label is in column {names[label]}.")
    # CoNLL-2003's second column is a part of speech. A tag must never give the label away.
    known = word == 0 and label > 1 and not (by_a_model or are_tags(columns[1]) or are_places(columns[1]))
    labels = columns.get(label, ())
    has_tags = sum(bool(TAG.fullmatch(cell)) for cell in labels) > 0.7 * len(labels)
    return _ConllColumns(len(names), word, label, 1 if known else None, has_tags, ud)


def _blocks(source: SourceFile, layout: _ConllColumns) -> Iterator[_Rows]:
    block: _Rows = []
    needed = max(layout.word, layout.label) + 1
    for number, line in enumerate(source.lines(), 1):
        cells = _cells(line)
        if cells == [""]:
            if block:
                yield block
            block = []
        elif (line[0] in "#-" and layout.is_comment(line, cells, not block)) or (
            number == 1 and _is_header(cells)
        ):
            continue
        elif len(cells) < (needed if "\t" in line else layout.width):
            source.session.skip_row(source.name, f"line {number}", f"it does not have {layout.width} columns")
        elif not layout.is_ud or cells[0].isdecimal():
            block.append(cells if len(cells) <= layout.width or "\t" in line else layout.mended(cells))
    if block:
        yield block


def _sentences(source: SourceFile, layout: _ConllColumns) -> list[_Rows]:
    blocks = list(_blocks(source, layout))
    if len(blocks) != 1 or layout.is_ud:
        return blocks
    # No blank line divides the sentences.
    columns = dict(enumerate(zip(*(rows := blocks[0]), strict=False)))
    others = {str(at): cells for at, cells in columns.items() if at not in (layout.word, layout.label)}
    return [rows[some] for some in divided(columns[layout.word], sentence_starts(others))]


def _read(source: SourceFile) -> Corpus:
    layout = _layout(source)
    origin = origins.MODEL if _is_by_a_model(source) and layout.label == layout.width - 1 else origins.FILE

    def sentence(rows: _Rows) -> TaggedSentence:
        columns = list(zip(*rows, strict=False))
        labels = columns[layout.label] if layout.label != layout.word else ("",) * len(rows)
        if layout.is_ud or (layout.has_tags and "_" in labels):
            labels = tuple("" if cell == "_" else cell for cell in labels)
        known = columns[layout.part_of_speech] if layout.part_of_speech else None
        return TaggedSentence(columns[layout.word], labels, known, origin=origin)

    return token_corpus(map(sentence, _sentences(source, layout)), source.session.progress)


CONLL = Reader("conll", "CoNLL or CoNLL-U", _recognises, _read)
