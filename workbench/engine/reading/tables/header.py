"""Finding the header among a file's first rows."""

import re
from collections import Counter
from itertools import zip_longest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import checked
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.labels.classes import spelling_key, tidy
from workbench.engine.reading import limits
from workbench.engine.reading.column_names import UNRANKED, is_usual_name, label_rank, text_rank
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import EmptyFile
from workbench.engine.reading.table import RawTable, Record, filled_width, is_blank, is_qualtrics
from workbench.engine.reading.tables.profile import MISSING, Profile, is_moment, is_number, word_count

_SEARCHED_ROWS = 30
# What SurveyMonkey writes under a question.
_ANSWER_KINDS = {"Response", "Open-Ended Response"}


def unnamed(column: int) -> str:
    return f"column {column + 1}"


def make_table(
    name: str, records: list[Record], session: Session, delimiter: str | None = None, noun: str = "line"
) -> RawTable:
    """A table of the rows below the header, or of all the rows when there is none."""
    filled = [record for record in checked(records, session.progress) if not is_blank(record[1])]
    if not filled:
        raise EmptyFile(f"{name} is empty. Choose a file with a text and a label in each row.")
    limits.check_columns(name, max(filled_width(cells) for _, cells in filled[:_SEARCHED_ROWS]))
    index = _header_index(name, filled, session)
    line, cells = (0, []) if index is None else filled[index]
    body = filled if index is None else filled[index + 1 :]
    session.settle(header=line)
    last_header, further = line, list[str]()
    if index is not None and len(body) > 2 and is_qualtrics(body[1]):
        last_header, body = body[1][0], body[2:]
        session.assume(f"Left out Qualtrics's two further header {noun}s.")
    elif index is not None and _is_second_header(body, cells):
        (last_header, further), body = body[0], body[1:]
        session.assume(
            f"{noun.capitalize()} {last_header} is a second header, so it was not read as a document."
        )
    if session.options.header is None:
        session.assume("The columns have no names." if index is None else f"The header is in {noun} {line}.")
    if index:
        session.assume(f"Left out {counted(index, noun)} above the header.")
    body = [record for record in body if record[1] != cells]
    both = [one if one.strip() else other for one, other in zip_longest(cells, further, fillvalue="")]
    names = [" ".join(tidy(cell).split()).removeprefix("# ") for cell in both[: filled_width(both)]]
    if names and body and _has_row_names(body, len(cells)):
        names.insert(0, "")
    names += [""] * (_width(body, len(names), delimiter) - len(names))
    titles = unique(title or unnamed(column) for column, title in enumerate(names))
    table = RawTable(name, titles, [], has_header=index is not None, delimiter=delimiter, place_noun=noun)
    table.header_cells = cells
    first, last = last_header + 1 if line else filled[0][0], filled[-1][0]
    if len(names) == 1 and delimiter:
        last = max(number for number, row in records if row)
    table.records = rows_below(table, [record for record in records if first <= record[0] <= last], session)
    return table


def rows_below(table: RawTable, records: list[Record], session: Session) -> list[Record]:
    """The rows that are documents. Among texts to be predicted, an empty row keeps its place."""
    kept = []
    for line, cells in checked(records, session.progress):
        if is_blank(cells):
            if not session.labelled and (cells or len(table.names) == 1):
                kept.append((line, cells))
        elif cells == table.header_cells and len(table.names) > 1:
            session.skip_row(table.source_name, table.place(line), "it repeats the header")
        else:
            kept.append((line, cells))
    return kept


def _is_second_header(body: list[Record], header: list[str]) -> bool:
    """Surveys put each question's wording, or its options, under the names of the columns."""
    if len(body) < 4 or len(header) < 2 or body[0][1] == header:
        return False
    signs = 0
    for column, cell in enumerate(body[0][1][:200]):
        below, bare = Profile(body[1:200], column), cell.strip()
        if spelling_key(bare) in below.counts:
            # A ticked option repeats its heading.
            if len(below.counts) > 1:
                return False
            signs += not "".join(header[column : column + 1]).strip()
        elif bare in _ANSWER_KINDS:
            signs += 2
        elif (below.numeric or below.moments) and len(below.cells) == below.rows:
            if is_number(bare) or is_moment(bare):
                return False
            signs += not bare or bare.lower() not in MISSING
        elif bare and below.repeats and below.novelty < 0.1:
            signs += 1
    return signs >= 2


def _has_row_names(body: list[Record], header_width: int) -> bool:
    # R's write.table gives its row names no heading.
    return all(len(row) == header_width + 1 and row[-1] for _, row in body) and Profile(body, 0).counts_rows


def _width(body: list[Record], named: int, delimiter: str | None) -> int:
    """How many columns there are, apart from those into which a few long texts spill."""
    if not body:
        return named
    widths = Counter(filled_width(row) for _, row in body)
    if named:
        reach = [
            width
            for width in widths
            if sum(n for other, n in widths.items() if other >= width) > len(body) / 2
        ]
        widest = max([named, *reach])
        ragged = delimiter and len({len(row) for _, row in body}) > 1
        return (
            named
            if ragged or (delimiter and len(body[0][1]) > named and body[0][1][named][:1] == " ")
            else widest
        )
    lengths = Counter(len(row) for _, row in body)
    if len(lengths) == 1 or not delimiter:
        return max(widths)
    commonest, count = lengths.most_common(1)[0]
    if count >= 0.9 * len(body):
        return commonest
    return min(
        (length for length, n in lengths.items() if length > 1 and n >= 0.05 * len(body)), default=commonest
    )


def _header_index(name: str, rows: list[Record], session: Session) -> int | None:
    given = session.options.header
    if given is not None and given is not True:
        if not given:
            return None
        index = next((index for index, (line, _) in enumerate(rows) if line >= given), None)
        if index is None:
            raise WorkbenchError(
                f"{name} ends before row {given}.", "Give {header} the number of an earlier one."
            )
        return index
    if len(rows) > 2 and is_qualtrics(rows[2]):
        return 0
    options = session.options
    wanted = [*options.text_columns, options.label_column, options.group_column, options.target_column]
    known = {column.casefold() for column in wanted if column and not column.isdecimal()}
    if session.like:
        known |= {column.casefold() for column in session.like.roles}

    sizes = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows[:200]]
    usual = Counter(sizes[len(sizes) // 2 :]).most_common(1)[0][0]
    # Titles and notes have fewer cells than the table below them.
    first = next(
        (index for index, size in enumerate(sizes) if size >= min(usual, max(2, usual / 2 + 0.1))), 0
    )
    for index, (_, cells) in enumerate(rows[:_SEARCHED_ROWS]):
        named = [cell for cell in cells if is_usual_name(cell) or cell.strip().casefold() in known]
        if len(named) >= 2 and _names_columns(cells, rows[index + 1 :]):
            apart = (
                index <= first or rows[index][0] > rows[index - 1][0] + 1 or max(sizes[:index]) < sizes[index]
            )
            if apart or (index <= 5 and len(named) == sizes[index]):
                return index
    for index in dict.fromkeys([0, first] if sizes[0] > 1 or usual == 1 else [first]):
        if (index == first or sizes[index] >= usual - 1 or len(rows[index][1]) >= usual) and _is_header(
            rows[index][1], rows[index + 1 :], known
        ):
            return index
    if sizes[0] == 1 and is_usual_name(rows[0][1][0]) and text_rank(rows[0][1][0]) < UNRANKED:
        return 0
    return first if given else None


def _names_columns(cells: list[str], below: list[Record]) -> bool:
    """False when a cell is also a value of its column, as "spam" may be."""
    others = [row for _, row in below[:5000] if row != cells]
    return not any(
        cell.strip() and not is_number(cell) and sum(row[column : column + 1] == [cell] for row in others) > (
            min(text_rank(cell), label_rank(cell)) < 4
        ) and not _ticks_by_name(cells, column, others)
        for column, cell in enumerate(cells[:50])
    )  # fmt: skip


def _ticks_by_name(cells: list[str], column: int, others: list[list[str]]) -> bool:
    """Whether a column holds its own name or nothing, and a neighbour does too."""

    def ticks(at: int) -> bool:
        values = {"".join(row[at : at + 1]) for row in others}
        return 0 <= at < len(cells) and set(map(spelling_key, values)) == {"", spelling_key(cells[at])}

    return ticks(column) and (ticks(column - 1) or ticks(column + 1))


def _is_header(cells: list[str], below: list[Record], known: set[str]) -> bool:
    if any(cell.strip().casefold() in known for cell in cells):
        return True
    if not _names_columns(cells, below):
        return False
    below = [record for record in below if record[1] != cells]
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:
        return True
    votes = 0.0
    for column, cell in enumerate(cells[:50]):
        profile = Profile(below, column)
        if not cell.strip():
            continue
        if is_usual_name(cell) and (min(text_rank(cell), label_rank(cell)) < 4 or len(cells) == 1):
            votes += 2
        elif not profile.cells:
            continue
        elif profile.numeric:
            votes += -2 if is_number(cell) else 2
        elif profile.moments:
            votes += -2 if any(map(str.isdigit, cell)) else 2
        elif spelling_key(cell) in profile.counts and profile.repeats:
            votes += 0.5 if _ticks_by_name(cells, column, [row for _, row in below[:5000]]) else -2
        elif profile.repeats and profile.novelty < 0.1 and profile.words < 4:
            votes += 1 if len(profile.cells) < 20 else 1.5
        elif profile.words >= 2.5 and len(cells) > 1:
            short = word_count(cell) <= min(3, profile.words / 2.5)
            votes += 0.6 if short else 0 if cell.rstrip().endswith(("?", ":")) else -1
            if re.fullmatch(r"\w+", cell, re.ASCII) and _seldom_one_word(profile.cells):
                votes += 0.5
        votes += 0.5 * is_usual_name(cell)
    return votes >= 1


def _seldom_one_word(cells: list[str]) -> bool:
    return sum(word_count(cell) < 2 for cell in cells[:300]) <= 0.03 * len(cells[:300])
