"""How a file would be read, shown before it is opened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import mark
from workbench.engine.reading.session import Session

# One screenful. No split exists yet, so a few of these rows may later be drawn for the test set.
_SHOWN_ROWS = 20


@dataclass(frozen=True)
class Preview:
    """The first rows, and what was settled on the way to them. What does not apply is None."""

    columns: tuple[str, ...] = ()
    rows: tuple[list[str], ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    # Only a table's roles can be changed.
    is_table: bool = False
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    # The header's row, or 0 when there is none.
    header: int | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # When texts have several labels: all of them, commonest first.
    label_choices: tuple[str, ...] = ()
    # Of two files: the ways in which one could label the other.
    join_choices: tuple[str, ...] = ()
    # Either the corpus, or why there is none.
    corpus: Corpus | None = None
    problem: str | None = None
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def preview_of(read: Callable[[], Corpus], session: Session) -> Preview:
    """Read, and describe how far the reading came."""
    corpus, problem = None, None
    try:
        corpus = read()
    except WorkbenchError as error:
        problem = str(error)
    roles: dict[str, str] = {}
    rows: list[list[str]] = []
    if table := session.table:
        roles = {name: table.roles.get(name, "field") for name in table.names}
        rows = [
            [*map(str, cells), *[""] * len(roles)][: len(roles)] for _, cells in table.records[:_SHOWN_ROWS]
        ]
    elif (shown := corpus or session.unfinished) is not None:
        roles = {"id": "id", "label": "label", "text": "text"}
        rows = [
            [shown.ids[row], ", ".join(shown.labels[row]), mark(shown.texts[row], shown.target(row))]
            for row in range(min(len(shown), _SHOWN_ROWS))
        ]
    return Preview(
        columns=tuple(roles),
        rows=tuple(rows),
        roles=roles,
        is_table=table is not None,
        corpus=corpus,
        problem=problem,
        assumptions=corpus.assumptions if corpus else tuple(session.assumptions),
        warnings=corpus.warnings if corpus else session.warnings,
        **session.settled,
    )
