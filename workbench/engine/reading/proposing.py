"""The best reading of a file, for a user to confirm or change."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from workbench.engine.base.arrays import Rows
from workbench.engine.base.messages import Message, code_of
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import unmark
from workbench.engine.reading.options import NO_LABELS, ReadOptions
from workbench.engine.reading.previewing import Preview
from workbench.engine.reading.source import Garbled

_SHARED_ROLES = ("text", "field", "ignored")
# These decide what the columns are, so roles chosen before no longer hold.
_LAYOUT = ("format", "sheet", "delimiter", "header", "join")
_NO_COLUMNS = dict.fromkeys(("text_column", "label_column", "group_column", "target_column"))
# A preview shows only the start of a file, so only the first sealed documents can be in it.
_SEALED_COMPARED = 300
_TELLING_LENGTH = 20


@dataclass(frozen=True)
class Proposal:
    preview: Preview
    # The options that give this preview.
    options: ReadOptions
    # What was in doubt, and has been settled by taking the likeliest.
    doubts: tuple[str, ...] = ()

    @property
    def faults(self) -> list[str]:
        """The doubts without their cures, which have been taken."""
        faults = (doubt.fault if isinstance(doubt, Message) else doubt for doubt in self.doubts)
        return [f"{fault} Workbench has made a guess, so check it above." for fault in faults]


def propose(look: Callable[[ReadOptions], Preview], options: ReadOptions) -> Proposal:
    """Preview with these options, taking the likeliest encoding, sheet, text and label where in doubt."""
    proposal = Proposal(look(options), options)
    for matter in ("encoding", "sheet", "text", "label"):
        preview, given = proposal.preview, proposal.options
        if preview.problem is None:
            break
        if matter == "encoding":
            settled = replace(given, encoding="utf-8") if code_of(preview.problem) == Garbled.code else given
        elif matter == "sheet":
            settled = replace(given, sheet=given.sheet or preview.sheet)
        else:
            guessed = {name: its for name, its in preview.roles.items() if its == matter and preview.is_table}
            settled = replace(given, roles=guessed | dict(given.roles))
        if settled != given and (again := look(settled)).problem != preview.problem:
            proposal = Proposal(again, settled, (*proposal.doubts, preview.problem))
    return proposal


def _no_columns(unlabelled: bool) -> dict[str, str | None]:
    return _NO_COLUMNS | ({"label_column": NO_LABELS} if unlabelled else {})


def with_option(options: ReadOptions, name: str, value: object) -> ReadOptions:
    changes: dict = {name: value}
    if name in _LAYOUT:
        changes |= {"roles": {}, "multi_label": None, **_no_columns(options.label_column == NO_LABELS)}
    if name == "label_column":
        roles = {column: role for column, role in options.roles.items() if role != "label"}
        changes |= {"roles": roles, "multi_label": None}
    return replace(options, **changes)


def with_role(options: ReadOptions, shown: Mapping[str, str], column: str, role: str) -> ReadOptions:
    """A role moves from the column that had it. Only text columns that were both chosen are joined."""
    roles = {name: its for name, its in options.roles.items() if its != role or its in _SHARED_ROLES}
    relabelled = "label" in (role, shown.get(column))
    # Whoever takes the label's role away does not want it given to the next likeliest column.
    unlabelled = role != "label" and (relabelled or options.label_column == NO_LABELS)
    changes: dict = _no_columns(unlabelled) | ({"multi_label": None} if relabelled else {})
    return replace(options, roles=roles | {column: role}, **changes)


def without_sealed(preview: Preview, corpus: Corpus, sealed: Rows) -> Preview:
    """A preview of an open corpus's own files, less the rows that show its sealed documents.

    Rows are matched by their text, since other options may number them differently.
    """
    first = sealed[:_SEALED_COMPARED].tolist()
    texts = {" ".join(corpus.texts[row].split()) for row in first} - {""}

    def is_sealed(index: int, cells: list[str]) -> bool:
        if not corpus.has_text:
            return index in first
        plain = (" ".join(unmark(cell)[0].split()) for cell in cells)
        return any(_overlap(cell, text) for cell in plain for text in texts)

    return replace(preview, rows=tuple(row for at, row in enumerate(preview.rows) if not is_sealed(at, row)))


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return shorter in longer if len(shorter) >= _TELLING_LENGTH else shorter == longer
