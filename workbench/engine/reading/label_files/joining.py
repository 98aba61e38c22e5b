"""A file of labels that matches a file of texts line by line, or by a column of ids."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import product

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.column_names import (
    label_rank,
    names_role,
    names_serial,
    part_named,
    words_of,
)
from workbench.engine.reading.doubts import NAMES_OF_LABELS, few_repeated
from workbench.engine.reading.files import TABLE_SUFFIXES, read_file, reader_for
from workbench.engine.reading.formats.lines import PLAIN_LINES
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import RelativeSource, SourceFile
from workbench.engine.reading.table import ListCell, RawTable
from workbench.engine.reading.tables.building import table_to_corpus
from workbench.engine.reading.tables.label_cells import labels_in
from workbench.engine.reading.tables.profile import Profile

BY_LINE = "line"
_MOST_FILES = 40
_ANSWER_WORDS = {
    "answer",
    "answers",
    "key",
    "keys",
    "truth",
    "gt",
    "solution",
    "targets",
    "classes",
    "senses",
}
_PROSE_WORDS = 3


def join_label_files(files: list[RelativeSource], session: Session) -> list[RelativeSource]:
    """Without the files of labels, each of which is then read with the texts that it labels."""
    how = session.options.join
    if not 2 <= len(files) <= _MOST_FILES or (
        session.options.format in ("class-files", "folders") and not how
    ):
        if how:
            raise WorkbenchError("", "{join} needs a file of texts and a file of labels, opened together.")
        return files
    looks = {source: _Look(source) for source, _ in files}
    if len(files) == 2:
        session.settle(join_choices=(BY_LINE, *(_shared_columns(*looks.values()))))
    used = set()
    for key, text in product(looks.values(), repeat=2):
        if key is text or text.source.joined or key.source.joined or text.source in used:
            continue
        if read := _joiner(text, key, how):
            text.source.joined = read
            used.add(key.source)
    if how and not used:
        names = quoted(source.path[-1] for source in looks)
        counts = " and ".join(f"{len(look.lines):,}" for look in looks.values())
        lack = f"have {counts} lines" if how == BY_LINE else f'share no ids in a column "{how}"'
        raise Ambiguous(
            f"{names} {lack}.",
            "Correct the files. To match them in another way, {choose it with join}: by a column of ids, "
            "or line by line.",
        )
    return [(source, path) for source, path in files if source not in used]


class _Look:
    """What a file holds, found without a word to the user, and from its start where that will do."""

    def __init__(self, source: SourceFile) -> None:
        self.source, self._quiet = source, replace(source, session=source.session.aside())
        try:
            self.sample = self._quiet.filled_sample if source.may_hold_labels else []
        except WorkbenchError:
            self.sample = []
        words = words_of(source.path[-1].rpartition(".")[0] or source.path[-1]) + words_of(source.suffix)
        self.named_as_labels = any(
            word in _ANSWER_WORDS or label_rank(word) < 4 or word == "tags" for word in words
        )
        # As labels.txt and y_train.txt are, but not label_a.txt, which may hold the texts of class "a".
        self.only_named_so = self.named_as_labels and all(
            word in NAMES_OF_LABELS or part_named(word) or word in ("txt", "csv", "tsv") for word in words
        ) and not re.search(r"\d", source.path[-1])  # fmt: skip
        self.part = next(filter(None, map(part_named, source.path[::-1])), None)
        longest = [max(map(len, map(str.split, re.split(r'[,;\t|]|":', line)))) for line in self.sample]
        self.wordy = sum(longest) >= 2 * len(longest) > 0 or not (self.sample or self.named_as_labels)
        self.numbers = bool(self.sample) and all(
            re.fullmatch(r"[-+\d., ]+", line) for line in self.sample[1:]
        )

    @cached_property
    def lines(self) -> list[str]:
        lines = [line.strip() for line in self._quiet.lines()] if self.sample else []
        while lines and not lines[-1]:
            lines.pop()
        return lines

    @cached_property
    def table(self) -> RawTable | None:
        try:
            found = reader_for(self._quiet).read(self._quiet)
        except WorkbenchError:
            return None
        return found if isinstance(found, RawTable) and not found.numbers else None

    @property
    def count(self) -> int:
        """Of its documents."""
        return (
            len(self.table.records)
            if self.source.suffix in TABLE_SUFFIXES and self.table
            else len(self.lines)
        )


def _shared_columns(one: _Look, other: _Look) -> list[str]:
    """By their first lines, so that no large file is read for it."""
    first, second = (
        [name.strip('" ') for name in re.split(r"[,;\t]", "".join(each.sample[:1]))] for each in (one, other)
    )
    return [name for name in first if name and name in second] if len(first) > 1 else []


def _cells(table: RawTable, name: str) -> list[str]:
    at = [each.casefold() for each in table.names].index(name.casefold())
    return [row[at].strip() if at < len(row) else "" for _, row in table.records]


def _joiner(text: _Look, key: _Look, how: str | None) -> Callable[[], Corpus] | None:
    if not how and ((key.wordy and not key.named_as_labels) or not (text.wordy or key.only_named_so)):
        return None
    if how and (key.wordy, key.source.size) > (text.wordy, text.source.size):
        return None
    if how != BY_LINE and (column := _id_column(text, key, how)):
        return partial(_by_column, text.source, key.source, column)
    together = text.source.path[:-1] == key.source.path[:-1] and text.part == key.part
    sure = together and (
        _is_plainly_labels(key, text) or ((key.named_as_labels or key.numbers) and few_repeated(key.lines))
    )
    if how == BY_LINE or (not how and sure):
        header = len(key.lines) == text.count + 1 and key.lines.count(key.lines[0]) == 1
        if text.count and (header or len(key.lines) == text.count):
            return partial(_by_line, text.source, key.source, key.lines[header:])
        if not how and key.named_as_labels and abs(len(key.lines) - text.count) <= max(2, text.count // 20):
            raise Ambiguous(
                f"{key.source.name} has {len(key.lines):,} labels, "
                f"but {text.source.name} has {text.count:,} texts.",
                "Make sure that there is one line of labels for each text. If each file is one class, "
                "{give format:class-files}.",
            )
    return None


def _is_plainly_labels(key: _Look, text: _Look) -> bool:
    """By its name, however few lines it has and whether or not any repeats."""
    if text.only_named_so or not key.sample:
        return False
    short = all(len(line.split()) <= 3 for line in key.sample) and text.wordy and not text.named_as_labels
    return key.only_named_so or (key.named_as_labels and short)


def _id_column(text: _Look, key: _Look, wanted: str | None) -> str | None:
    """A column by which most of the key's rows name a text, or most of the texts are named."""
    if not (key.table and len(key.table.names) > 1 and text.table):
        return None
    labels, texts = key.table, text.table
    if not wanted and any(_is_prose(Profile(labels.records, at)) for at in range(len(labels.names))):
        return None
    for name in labels.names:
        suits = names_role(name, "id") or names_serial(name) or name == labels.names[0]
        if (name.casefold() == wanted.casefold() if wanted else suits) and name.casefold() in map(
            str.casefold, texts.names
        ):
            ours, theirs = _cells(texts, name), set(_cells(labels, name))
            shared = len(theirs.intersection(ours))
            other_part = text.part and key.part and text.part != key.part
            if shared and (
                wanted
                or (
                    len(set(ours)) == len(ours)
                    and 2 * shared >= min(len(ours), len(theirs))
                    and not other_part
                )
            ):
                return name
    return None


def _is_prose(profile: Profile) -> bool:
    return profile.words >= _PROSE_WORDS and not profile.repeats


def _table_of(source: SourceFile) -> RawTable:
    reader = reader_for(source)
    source.session.settle(format=reader.name)
    found = reader.read(source)
    assert isinstance(found, RawTable)
    return found


def _by_column(source: SourceFile, key: SourceFile, column: str) -> Corpus:
    session, texts, labels = source.session, _table_of(source), _table_of(key)
    added = [name for name in labels.names if name.casefold() != column.casefold()]
    given: dict[str, list[list[str]]] = {}
    for name, *cells in zip(_cells(labels, column), *(_cells(labels, name) for name in added), strict=True):
        given.setdefault(name, []).append(cells)
    ids, width = _cells(texts, column), len(texts.names)
    for name in sorted(given.keys() - set(ids)):
        session.tally(f"{key.name}: no text of {source.name} has the id of <count>", "row", name)

    def merged(name: str) -> list[str]:
        """An id that has several rows has several labels."""
        by_column = [
            tuple(dict.fromkeys(filter(None, cells))) for cells in zip(*given.get(name, ()), strict=True)
        ]
        return [ListCell(cells) if len(cells) > 1 else "".join(cells) for cells in by_column] or [""] * len(
            added
        )

    # A row with too many cells is mended by their number, so the new ones go first.
    records = [
        (line, [*merged(name), *row, *[""] * (width - len(row))])
        for name, (line, row) in zip(ids, texts.records, strict=True)
    ]
    names = unique([*added, *texts.names])
    roles = {name: "id" for name in names if name.casefold() == column.casefold()}
    roles |= {names[0]: "label"} if len(added) == 1 else {}
    session.assume(f'{key.path[-1]} is joined to {source.path[-1]} by "{column}".')
    corpus = table_to_corpus(replace(texts, names=names, records=records, roles=roles), session)
    return replace(corpus, name=source.path[-1], format="joined")


def _by_line(source: SourceFile, key: SourceFile, lines: list[str]) -> Corpus:
    session, alone = source.session, replace(source, joined=None)
    labelled, session.labelled = session.labelled, False
    try:
        corpus = read_file(alone, None if source.suffix in TABLE_SUFFIXES else PLAIN_LINES)
    finally:
        session.labelled = labelled
    # The texts' own header, if it was not counted as one.
    lines = lines[1:] if len(lines) == len(corpus) + 1 and lines.count(lines[0]) == 1 else lines
    if len(lines) != len(corpus):
        raise WorkbenchError(
            f"{key.name} has {len(lines):,} labels for {len(corpus):,} texts. Make sure that it has one "
            "line for each text."
        )
    session.assume(f"Each line of {key.path[-1]} labels that line of {source.path[-1]}.")
    return _with_token_indices(replace(corpus, labels=labels_in(lines), format="joined"), session)


def _with_token_indices(corpus: Corpus, session: Session) -> Corpus:
    """Lines of a number, a tab and a text. The number counts the tokens before one recurring word."""
    texts, targets = [], []
    for line in corpus.texts:
        index, tab, text = line.partition("\t")
        spans = [token.span() for token in re.finditer(r"\S+", text)]
        if not (tab and index.isdecimal() and len(index) < 9 and int(index) < len(spans)):
            return corpus
        texts.append(text)
        targets.append(spans[int(index)])
    starts = Counter(text[start:end].lower()[:3] for text, (start, end) in zip(texts, targets, strict=True))
    if 2 * max(starts.values()) <= len(texts):
        return corpus
    session.assume("The number before each text says which token is the target word, counting from 0.")
    return replace(corpus, texts=texts, targets=targets)
