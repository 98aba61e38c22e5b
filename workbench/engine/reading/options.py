"""What a user can say about how a corpus is read. Whatever is left out is guessed."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError

ROLES = ("text", "label", "target", "group", "field", "ignored", "id", "part")
# As `label_column`, it says that the texts have no labels yet. As `multi_label`, that a cell is one label.
NO_LABELS, WHOLE_CELLS = "none", "whole"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_FORMAT_NAMES = dict.fromkeys(("xlsx", "xls", "ods"), "spreadsheet") | {"mbox": "mail", "conllu": "conll"}


class Ambiguous(WorkbenchError):
    """A file can be read in more than one way. The message names the option that settles it."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    # One character, or "tab", "comma", "semicolon", "pipe" or "space".
    delimiter: str | None = None
    # One character, or "" or "none" when cells are not quoted.
    quote: str | None = None
    # The header's row, counted from 1; 0 or False when there is none; True to have its row found.
    header: bool | int | None = None
    # A sheet or a column is given by its name, or by its number from 1.
    sheet: str | None = None
    # Several text columns are joined.
    text_column: str | tuple[str, ...] | None = None
    label_column: str | None = None
    group_column: str | None = None
    target_column: str | None = None
    # One of ROLES for any column. Several text columns are joined.
    roles: Mapping[str, str] = field(default_factory=dict)
    # Old label to new. A new label of "" leaves the documents unlabelled.
    map_label: Mapping[str, str] = field(default_factory=dict)
    # "first", "whole", or the one label to set against the rest.
    multi_label: str | None = None
    target: str | None = None
    key: str | Path | None = None
    # How a file of labels matches a file of texts: "line", or a column that both have.
    join: str | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.text_column,) if isinstance(self.text_column, str) else self.text_column or ()

    def __post_init__(self) -> None:
        if isinstance(names := self.text_column, list | tuple):
            object.__setattr__(
                self, "text_column", tuple(names) if len(names) > 1 else next(iter(names), None)
            )
        if self.format in _FORMAT_NAMES:
            object.__setattr__(self, "format", _FORMAT_NAMES[self.format])
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            if len(delimiter) != 1 or delimiter in '\r\n"':
                raise WorkbenchError(
                    cure="{delimiter} takes one character, or tab, comma, semicolon, pipe or space."
                )
            object.__setattr__(self, "delimiter", delimiter)
        if self.quote == "none":
            object.__setattr__(self, "quote", "")
        if self.quote and (len(self.quote) != 1 or self.quote in f"\r\n\t ,;|\\{self.delimiter or ''}"):
            raise WorkbenchError("The quote mark must be one character that is not a delimiter, or none.")
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise WorkbenchError(
                cure="{header} takes the number of the header's row, or 0 when there is none."
            )
        if self.encoding is not None:
            _check_encoding(self.encoding)
        for column, role in self.roles.items():
            if role not in ROLES:
                raise WorkbenchError(
                    f'"{column}" cannot have the role "{role}". Choose from: {", ".join(ROLES)}.'
                )


def _check_encoding(name: str) -> None:
    try:
        codecs.lookup(name)
        "a".encode(name).decode(name, "replace")
    except (LookupError, ValueError):
        raise WorkbenchError(
            f'There is no encoding named "{name}".',
            "Give {encoding} a name such as utf-8, cp1252 or gb18030.",
        ) from None
