"""Finding the documents in a JSON file that is one object."""

from collections.abc import Iterator
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.reading.column_names import (
    UNRANKED,
    is_usual_name,
    label_rank,
    names_token,
    part_named,
    text_rank,
)
from workbench.engine.reading.formats.chat import as_message
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.source import SourceFile


def rows_in(whole: dict[str, Any], source: SourceFile) -> list[Any]:
    """The documents of a file that is one object, in any of the shapes that pandas and people write."""
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    objects = {key: value for key, value in whole.items() if isinstance(value, dict)}
    by_column = any(
        is_usual_name(key) and (text_rank(key) < UNRANKED or label_rank(key) < 4) for key in whole
    )
    if "columns" in lists and isinstance(lists.get("data", [None])[0], list):
        return [lists["columns"], *lists["data"]]
    tables = {key: value for key, value in lists.items() if isinstance(value[0], dict | list)}
    if any(isinstance(value, str) for key, value in whole.items() if key == "text"):
        return [whole]
    if any(isinstance(each, dict) and as_message(each) for each in lists.get("messages", [])[:1]):
        return lists["messages"]
    if len(tables) > 1 and all(map(part_named, tables)):
        return [
            (row if isinstance(row, dict) else dict(_numbered_cells(row))) | {"split": key}
            for key, rows in tables.items()
            for row in rows
        ]
    # A column may hold a list for each row, such as its tokens.
    by_column = by_column or any(map(names_token, tables))
    of_lists = all(isinstance(rows[0], list) for rows in tables.values()) and len(tables) > 1
    aligned = by_column and (len(lists) > len(tables) or of_lists) and len({*map(len, lists.values())}) == 1
    if tables and not aligned:
        wanted = source.session.options.sheet
        key = wanted if wanted in tables else max(tables, key=lambda key: len(tables[key]))
        source.session.settle(sheets=tuple(tables), sheet=key)
        if wanted != key and sum(2 * len(rows) > len(tables[key]) for rows in tables.values()) > 1:
            raise Ambiguous(f"{source.name} has several lists: {quoted(tables)}.", "{Choose one with sheet}.")
        source.session.assume(f'The documents are under "{key}".')
        return tables[key]
    if lists and by_column:
        if len({*map(len, lists.values())}) > 1:
            raise WorkbenchError(
                f"{source.name}: the lists {quoted(lists)} differ in length. Each list needs one value "
                "for each document."
            )
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if len(lists) == len(whole) > 1:
        source.session.assume("Each key is a class, and holds its texts.")
        return [{"label": key, "text": text} for key, texts in lists.items() for text in texts]
    if len(objects) == len(whole) > 1:
        if by_column and not any(map(is_usual_name, next(iter(objects.values())))):
            index = dict.fromkeys(key for column in objects.values() for key in column)
            return [{name: column.get(key) for name, column in objects.items()} for key in index]
        return [{"id": key} | value for key, value in objects.items()]
    inner = [
        value for value in objects.values() if any(isinstance(item, list | dict) for item in value.values())
    ]
    if inner and not by_column:
        return rows_in(max(inner, key=lambda value: len(str(value))), source)
    if len(whole) > 3 and not by_column and all(isinstance(value, str) for value in whole.values()):
        return [list(pair) for pair in whole.items()]
    return [whole]


def _numbered_cells(row: Any) -> Iterator[tuple[str, Any]]:
    return (
        (f"column {column}", cell) for column, cell in enumerate(row if isinstance(row, list) else [row], 1)
    )
