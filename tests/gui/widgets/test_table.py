import pytest
from PySide6.QtCore import QPoint, Qt

from workbench.gui.widgets.cells import Column, count_cell
from workbench.gui.widgets.table import Table


@pytest.fixture
def table(qtbot):
    made = Table("Fruit", sortable=True)
    qtbot.addWidget(made)
    made.show_rows(
        ("name", "count"), [("<b>pear", count_cell(1000)), ("fig", count_cell(9)), ("lime", count_cell(20))]
    )
    made.show()
    return made


def texts(table):
    return [[cell.text for cell in row] for row in table.rows()]


def test_a_heading_sorts_by_number_and_the_chosen_row_stays_chosen(table, qtbot):
    header, orders = table.horizontalHeader(), []
    table.choose(2)
    for _ in range(2):
        at = QPoint(header.sectionViewportPosition(1) + 15, 8)
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=at)
        orders.append([count for _, count in texts(table)])
        assert table.current == 2
    assert orders == [["9", "20", "1,000"], ["1,000", "20", "9"]]
    assert table.headers() == ["name", "count"]


def test_a_hidden_column_is_left_out_of_the_rows(table):
    table.setColumnHidden(1, True)
    assert (table.headers(), texts(table)) == (["name"], [["<b>pear"], ["fig"], ["lime"]])


def test_markup_in_a_cell_stays_text_in_its_tooltip(table):
    assert "&lt;b&gt;pear" in table.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


def test_only_the_cells_in_view_are_made(table):
    made = set()
    table.show_columns([Column("number", lambda row: made.add(row) or str(row))], 1_000_000)
    table.grab()
    assert 0 in made and len(made) < 100
