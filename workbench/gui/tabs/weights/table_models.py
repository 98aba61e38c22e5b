"""Tables of a model's weights and of its rules."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt

from workbench.engine.analysis.weight_tables import WeightTable
from workbench.engine.learners.rules import Rule
from workbench.gui.widgets.basic import tip
from workbench.plots.canvas.text import number, one_line

_Role = Qt.ItemDataRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
# Plain numbers, since a view asks for several roles of every cell that it paints.
_DISPLAY, _ALIGNMENT, _TOOLTIP = int(_Role.DisplayRole), int(_Role.TextAlignmentRole), int(_Role.ToolTipRole)
_NAMES_AT_ONCE = 64


class Listing(QAbstractTableModel):
    """Text in the first `text_columns` columns, and numbers in the rest."""

    text_columns = 1

    def __init__(self, header: list[str], rows: int) -> None:
        super().__init__()
        self._header, self._rows = header, rows

    def cell(self, row: int, column: int) -> str:
        raise NotImplementedError

    def feature(self, row: int) -> str:
        """The feature that a row is about, if any."""
        raise NotImplementedError

    def rowCount(self, parent: Any = None) -> int:
        return self._rows

    def columnCount(self, parent: Any = None) -> int:
        return len(self._header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        name = self._header[section]
        by_role: dict[int, Any] = {
            _Role.DisplayRole: one_line(name),
            _Role.ToolTipRole: tip(name),
            _Role.TextAlignmentRole: _LEFT if section < self.text_columns else _RIGHT,
        }
        return by_role.get(role)

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role == _DISPLAY:
            return one_line(self.cell(index.row(), index.column()), 1000)
        if role == _ALIGNMENT:
            return _LEFT if index.column() < self.text_columns else _RIGHT
        if role == _TOOLTIP and index.column() < self.text_columns:
            return tip(self.cell(index.row(), index.column()))
        return None


class WeightListing(Listing):
    """Names only the features that are scrolled to."""

    def __init__(self, table: WeightTable, *, descending: bool) -> None:
        # The arrow is part of the heading, since Qt's own covers text that is aligned right.
        header = list(table.header)
        header[table.sorted_on] = f"{'▾' if descending else '▴'} {header[table.sorted_on]}"
        super().__init__(header, len(table.order))
        self.table = table
        self._names: dict[int, list[str]] = {}

    def feature(self, row: int) -> str:
        block, at = divmod(row, _NAMES_AT_ONCE)
        if block not in self._names:
            columns = self.table.order[block * _NAMES_AT_ONCE :][:_NAMES_AT_ONCE]
            self._names = dict([*self._names.items(), (block, self.table.space.names(columns))][-8:])
        return self._names[block][at]

    def cell(self, row: int, column: int) -> str:
        if not column:
            return self.feature(row)
        name, values = self.table.numbers[column - 1]
        value = values[self.table.order[row]].item()
        # Probabilities are tiny, so they keep their figures; weights line up on the decimal point.
        if isinstance(value, int) or name.startswith("q("):
            return number(value)
        return f"{value:z,.4f}".replace("-", "−").replace("inf", "∞")


class RuleListing(Listing):
    text_columns = 2

    def __init__(self, rules: list[tuple[int, Rule, str]]) -> None:
        """Each rule comes with its number, and the name of the last feature that it tests."""
        super().__init__(["if", "then", "right", "documents", "rule"], len(rules))
        self._rules = rules

    def feature(self, row: int) -> str:
        return self._rules[row][2]

    def cell(self, row: int, column: int) -> str:
        place, rule, _ = self._rules[row]
        conditions = " and ".join(rule.conditions) or "no other rule applies"
        return (conditions, rule.label, f"{rule.probability:.0%}", f"{rule.documents:,}", str(place))[column]
