"""What the layouts of tagged tokens share: a look at a table's columns, and the giving of roles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import checked
from workbench.engine.corpus.labels.columns import is_bookkeeping
from workbench.engine.reading.column_names import (
    about_labelling,
    label_rank,
    names_role,
    names_token,
    part_named,
    words_of,
)
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable, is_blank
from workbench.engine.reading.tables.given_roles import given_roles
from workbench.engine.reading.tables.mending import fitted_records
from workbench.engine.reading.tables.nested_cells import is_nested, items_in
from workbench.engine.reading.tokens.columns import tag_column, word_column

_SAMPLED, _COMPARED = 1000, 50
_JOINED_TAGS = re.compile(r"(?:(?:[A-Z]-[\w-]++|[A-Z$]++)(?:, ?|$))++")
# A row's line, and its cells by the names of their columns.
NamedRow = tuple[int, dict[str, str]]
# Some of each column's cells, by its name.
Samples = Mapping[str, Sequence[str]]


def are_single_words(cells: Sequence[str]) -> bool:
    some = cells[:200]
    return sum(len(cell.split(None, 1)) > 1 for cell in some) <= 0.2 * len(some)


def list_in(cell: str) -> Sequence[str]:
    """A list as programs write it, or as words with spaces between."""
    items = items_in(cell)
    if items is None and cell[:1] == "[" and cell[-1] == "]" and "," in cell:
        return cell[1:-1].split(", ")
    if items is None and _JOINED_TAGS.fullmatch(cell):
        return re.split(", ?", cell)
    return cell.split() if items is None else items


class TokenTable:
    def __init__(self, table: RawTable, session: Session) -> None:
        self.table, self.session = table, session
        # In an earlier file with no tags at all, their column was not known for what it is.
        self.given = given_roles(table, replace(session, like=None))
        records = [record for record in table.records[:_SAMPLED] if not is_blank(record[1])]
        self.lines = [line for line, _ in records]
        # The start of each column that the user has not set aside.
        self.columns = {
            name: [cells[at] if at < len(cells) else "" for _, cells in records]
            for at, name in enumerate(table.names)
            if self.given.get(name) not in ("ignored", "field")
        }

    def chosen(self, role: str) -> str | None:
        return next((name for name, its in self.given.items() if its == role), None)

    @cached_property
    def lengths(self) -> dict[str, list[int]]:
        """By column, how many items each of the first cells has."""
        return {name: [len(list_in(cell)) for cell in own[:_COMPARED]] for name, own in self.columns.items()}

    def runs_beside(self, name: str, *others: str) -> bool:
        """Whether a column's lists are as long as those of one of the others, row for row."""
        own = self.lengths[name]
        return 2 * sum(count > 1 for count in own) > len(own) and any(
            sum(map(int.__eq__, own, self.lengths[other])) >= 0.8 * len(own)
            for other in others
            if other != name
        )

    def word_column(self, samples: Samples) -> str | None:
        """Of these, the column that was chosen as the text, is named as the tokens, or looks like them."""
        named = self.chosen("text") or next(filter(names_token, samples), None)
        if named is None and (at := word_column(dict(enumerate(samples.values())))) is not None:
            return list(samples)[at]
        return named if named in samples else None

    def label_column(self, samples: Samples) -> str | None:
        """Of these, the column that was chosen or is named "ner"; else one of BIO tags; else by its name."""
        names, tags = list(samples), tag_column(dict(enumerate(samples.values())))
        found = (
            self.chosen("label")
            or next((name for name in names if "ner" in words_of(name)), None)
            or (None if tags is None else names[tags])
            or min(names[::-1], key=label_rank, default=None)
        )
        return found if found in samples else None

    def settle(self, text: str, label: str, holding: str, others: Sequence[str] = ()) -> list[NamedRow]:
        """Give the columns their roles, and return all the rows. `others` hold tags that are not used."""
        table, session = self.table, self.session
        table.roles = dict.fromkeys(table.names, "ignored") | {text: "text", label: "label"}
        for name, cells in self.columns.items():
            if names_role(name, "part") and all(map(part_named, set(cells))):
                table.roles[name] = "part"
        session.assume(f'The text is in "{text}"; "{label}" holds {holding}. Each token is a document.')
        if others and not self.chosen("label"):
            cure = "To learn those, {name them with label_column}."
            session.assume(Message(f"Left out the tags in {quoted(others)}.", cure))
        return [
            (line, dict(zip(table.names, cells, strict=True)))
            for line, cells in checked(fitted_records(table, session), session.progress)
            if not is_blank(cells)
        ]

    def labels_of_whole_texts(self) -> list[str]:
        """The columns that are named as labels, and have no list of tags or spans."""
        return [
            name
            for name, cells in self.columns.items()
            if label_rank(name) < 4 and not (is_bookkeeping(name, self.columns) or about_labelling(name))
            if any(cells) and not any(map(is_nested, cells)) and not self.runs_beside(name, *self.columns)
        ]

    def ask_about(self, label: str, rivals: Sequence[str]) -> None:
        """Refuse to choose between columns of labels, unless the choice has been made."""
        rivals = [name for name in rivals if self.table.roles[name] == "ignored"]
        if rivals and self.session.labelled and not (self.chosen("label") or self.session.like):
            raise Ambiguous(
                f'"{label}" labels words within the texts, but the label could also be in {quoted(rivals)}.',
                "{Name one with label_column}.",
                place=self.table.source_name,
            )

    def part_of(self, cells: dict[str, str]) -> str:
        named = (cells[name] for name, role in self.table.roles.items() if role == "part")
        return part_named(next(named, "")) or ""
