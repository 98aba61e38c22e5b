"""Dividing lines into cells, and finding the delimiter and quote mark that do so best."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from workbench.engine.reading import limits
from workbench.engine.reading.column_names import is_usual_name, text_rank
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.table import Record, is_blank
from workbench.engine.reading.tables.profile import Profile, is_number

# In order of preference: running text seldom holds the earlier ones.
_DELIMITERS = {"\t": "tab characters", ";": "semicolons", "|": "bars", ",": "commas"}
# Excel's way of naming the delimiter, in a file's first line.
DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# Stands for the delimiter of a file that has one column.
_ONE_COLUMN = "\x1f"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    backslashes: bool = False
    padded: bool = False

    def rows(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashes else None,
            skipinitialspace=self.padded,
            strict=strict,
        )


def parse(lines: Iterable[str], dialect: Dialect, on_fault: Callable[[int], None]) -> Iterator[Record]:
    """Rows with their first lines. A stray quote mark spoils its own line and swallows no others."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.DOCUMENT_CHARACTERS))
    unread = iter(lines)
    put_back: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := put_back.popleft() if put_back else next(unread, None)) is not None:
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in dialect.rows(feed()):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            cells, sound = _loose_cells(taken[0], dialect)
            if not sound:
                on_fault(number)
            yield number, cells
            number += 1
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()


def _loose_cells(line: str, dialect: Dialect) -> tuple[list[str], bool]:
    """The cells of one line that breaks the rules, and whether its only fault is spaces after a quote."""
    quote, delimiter = re.escape(dialect.quote), re.escape(dialect.delimiter)
    cell = re.compile(
        f" *{quote}(.*?){quote} *(?:{delimiter}|$)(?<!{quote}{quote}.)|([^{delimiter}]*)(?:{delimiter}|$)"
    )
    bare = line.rstrip("\r\n")
    try:
        return next(dialect.rows([re.sub(f"{quote} +(?={delimiter}|$)", dialect.quote, bare)])), True
    except csv.Error:
        found = [match for match in cell.finditer(bare) if match[0] or bare.endswith(dialect.delimiter)]
        return [
            match[2] if match[1] is None else match[1].replace(dialect.quote * 2, dialect.quote)
            for match in found
        ], False


def _heads_texts(cells: list[str]) -> bool:
    return len(cells) == 1 and is_usual_name(cells[0]) and text_rank(cells[0]) < 4


@dataclass(frozen=True)
class _DialectTrial:
    dialect: Dialect
    rows: list[Record]
    faults: int

    @classmethod
    def of(cls, lines: list[str], dialect: Dialect) -> "_DialectTrial":
        faults: list[int] = []
        rows = [record for record in parse(lines, dialect, faults.append) if not is_blank(record[1])]
        split = [len(cells) > 1 for _, cells in rows]
        # A title above the table says nothing about its delimiter.
        titled = True in split[:4] and sum(split) >= 3 and not _heads_texts(rows[0][1])
        return cls(dialect, rows[split.index(True) :] if titled else rows, len(faults))

    @property
    def evenness(self) -> float:
        """The share of rows that have the commonest number of cells, if that is more than one."""
        widths = Counter(len(cells) for _, cells in self.rows if len(cells) > 1)
        return max(widths.values(), default=0) / max(len(self.rows), 1)

    @property
    def divided(self) -> float:
        return sum(len(cells) > 1 for _, cells in self.rows) / max(len(self.rows), 1)

    @property
    def headed(self) -> bool:
        """Whether a row near the top is a header, judging by its names."""
        for index, (_, cells) in enumerate(self.rows[:15]):
            names = sum(map(is_usual_name, cells))
            terse = all(len(cell.split()) <= 4 for cell in cells)
            if len(cells) > 1 and (names > 1 or (names and terse and not index and self.divided > 0.5)):
                return True
        return False

    def is_table(self, labelled: bool) -> bool:
        """Whether the delimiter divides columns, and is not just punctuation in running text."""
        if self.headed or (self.dialect.delimiter == "\t" and self.divided >= 0.6):
            return True
        if self.divided < 0.8:
            return False
        divided = [record for record in self.rows if len(record[1]) > 1]
        punctuation = (self.dialect.padded and self.dialect.delimiter != " ") or all(
            cells[1].startswith(" ") or (cells[0][-1:].isdigit() and re.match(r"\d{3} ", cells[1]))
            for _, cells in divided
        )
        ends = (Profile(divided, 0), Profile([(line, cells[-1:]) for line, cells in divided], 0))
        has_labels = any(end.repeats and end.words <= 3 for end in ends)
        if punctuation:
            return has_labels and (labelled or len(divided) >= 20)
        return has_labels or self.evenness >= 0.9


def _spaced_numbers(lines: list[str]) -> bool:
    """Whether this is a numeric table in which spaces divide the cells."""
    rows = [line.split() for line in lines if line.strip()]
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or len(rows[0]) < 3 or re.search("[\t;|]|, ", lines[-1]):
        return False
    return all(sum(map(is_number, row)) >= len(row) - 1 for row in rows[1:])


def _first_lines(source: SourceFile, most: int) -> list[str]:
    """Fewer of them if they are very long."""
    lines, size = [], 0
    for line in islice(source.lines(), most):
        lines.append(line)
        if (size := size + len(line)) > 2000 * most and len(lines) > 3:
            break
    return lines


def _best_trial(source: SourceFile) -> _DialectTrial:
    options = source.session.options
    lines = _first_lines(source, 300)
    declared = DECLARED.fullmatch(lines[0]) if lines else None
    given = options.delimiter or (declared and declared[1]) or (options.format == "tsv" and "\t")
    if declared:
        lines[0] = "\n"
    given = given or (_spaced_numbers(lines) and " ")
    text = "".join(lines)
    trials = []
    for delimiter in [given] if given else [mark for mark in _DELIMITERS if mark in text] or [","]:
        source.session.progress.check()
        trials.append(_best_quoting(lines, text, delimiter, options.quote))
    return max(
        trials,
        key=lambda trial: (
            trial.headed,
            trial.is_table(source.session.labelled),
            round(trial.evenness + trial.divided, 1),
        ),
    )


def _best_quoting(lines: list[str], text: str, delimiter: str, quote: str | None) -> _DialectTrial:
    plain = Dialect(delimiter, '"' if quote is None else quote)
    best = _DialectTrial.of(lines, plain)
    after = [cell for _, cells in best.rows for cell in cells[1:] if cell]
    heading = best.rows[0][1][1:] if best.headed else after
    if delimiter == " " or (delimiter != "\t" and heading and all(cell.startswith(" ") for cell in heading)):
        plain = replace(plain, padded=True)
        best = _DialectTrial.of(lines, plain)
    rivals = [replace(plain, padded=True)] if f'{delimiter} "' in text else []
    if '\\"' in text:
        rivals.append(replace(plain, backslashes=True))
    if quote is None and "'" in text:
        single = _DialectTrial.of(lines, replace(plain, quote="'"))
        rows = [cells for _, cells in best.rows]
        wrapped = any(
            all(re.fullmatch(r"'.*'", cells[column], re.DOTALL) for cells in rows[1:] or rows)
            for column in (0, -1)
        )
        if not single.faults and (single.evenness > best.evenness or (wrapped and len(rows) > 1)):
            return single
    for trial in (_DialectTrial.of(lines, dialect) for dialect in rivals):
        if (-trial.faults, trial.evenness) > (-best.faults, best.evenness):
            best = trial
    return best


def _tabs_are_quoted(source: SourceFile, dialect: Dialect) -> bool:
    """Tab-separated text often has no quoting, and then a quote mark is part of its text."""
    lines = _first_lines(source, 20_000)
    if not any(dialect.quote in line for line in lines):
        return True
    bare = _DialectTrial.of(lines, replace(dialect, quote=""))
    source.session.progress.check()
    quoted = _DialectTrial.of(lines, dialect)
    if quoted.evenness != bare.evenness:
        return quoted.evenness > bare.evenness
    # A program that quotes at all also quotes a cell with a quote mark inside it.
    inner = any(
        dialect.quote in cell and cell[0] != dialect.quote for _, cells in bare.rows for cell in cells
    )
    return not quoted.faults and len(quoted.rows) == len(bare.rows) and not inner


def guess_dialect(source: SourceFile) -> Dialect:
    session, trial = source.session, _best_trial(source)
    dialect, options = trial.dialect, session.options
    limits.check_columns(source.name, min((len(cells) for _, cells in trial.rows[:2]), default=0))
    ragged = session.labelled and trial.divided >= 0.5 and not _heads_texts(trial.rows[0][1])
    if not (options.delimiter or ragged or trial.is_table(session.labelled)):
        dialect = Dialect(_ONE_COLUMN, dialect.quote)
    elif not options.delimiter:
        mark = _DELIMITERS.get(dialect.delimiter, repr(dialect.delimiter))
        session.assume(f"The file has {mark} between its columns.")
    if dialect.delimiter == "\t" and options.quote is None and not _tabs_are_quoted(source, dialect):
        dialect = replace(dialect, quote="", backslashes=False)
    session.settle(
        delimiter=None if dialect.delimiter == _ONE_COLUMN else dialect.delimiter, quote=dialect.quote
    )
    return dialect


def is_delimited(source: SourceFile) -> bool:
    return _best_trial(source).is_table(source.session.labelled)
