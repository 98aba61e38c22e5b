"""The columns of the table of hand-ins."""

from collections.abc import Callable

from workbench.engine.base.number_format import in_full
from workbench.engine.teaching.marking.gradebook import Gradebook, HandIn, cause_of, written_score
from workbench.gui.widgets.cells import LEFT, RIGHT, Column, Value

_REPORTED = " The student's own file reports this, and Workbench cannot check it."


def remarks(row: HandIn) -> str:
    """Why it has no score, and what the teacher should know of it."""
    problem = " ".join(each.refusal.fault for each in row.waiting) or cause_of(row.problem)
    notes = "; ".join(row.notes)
    return " ".join(filter(None, (problem, notes and f"{notes[0].upper()}{notes[1:]}.")))


def _count(count: int | None) -> Value:
    return Value("" if count is None else f"{count:,}", count)


def hand_in_columns(book: Gradebook, running: bool) -> list[Column]:
    def test(row: HandIn) -> Value:
        if score := row.score:
            return Value(score.metric.number(score.value), score.metric.direction * score.value, bold=True)
        return Value("…" if running and not row.problem else "–", foreground="muted")

    def seen(row: HandIn) -> Value:
        found = row.submission.seen(book.metric)
        return Value(written_score(*found, book.metric), found[1]) if found else Value("")

    def points(row: HandIn) -> Value:
        if (total := book.total(row)) is None:
            return Value("")
        return Value(in_full(total), total, foreground="muted" if book.unmarked(row) else "")

    def figures(title: str, cell: Callable[[HandIn], Value], width: int, help: str) -> Column:
        return Column(title, lambda at: cell(book.rows[at]), width, align=RIGHT, help=help)

    return [
        Column(
            "place",
            lambda at: Value(book.rows[at].written_place, book.rows[at].place),
            62,
            align=LEFT,
            help="A hand-in is tied with the best of its group if the difference between their "
            "scores could be chance.",
        ),
        Column("student", lambda at: book.rows[at].student, 104),
        Column(
            "recipe",
            lambda at: book.rows[at].submission.brief_recipe,
            176,
            tooltip=lambda at: book.rows[at].submission.recipe,
        ),
        figures(
            "your test",
            test,
            66,
            "Workbench trained the student's chosen run again, and scored it on your test texts.",
        ),
        figures("they saw*", seen, 72, "The score that the student saw for the chosen run." + _REPORTED),
        figures(
            "runs*",
            lambda row: _count(row.submission.runs),
            46,
            "How many runs the student made." + _REPORTED,
        ),
        figures(
            "opened*",
            lambda row: _count(row.submission.openings),
            64,
            "How often the student opened the test set of their own project." + _REPORTED,
        ),
        figures(
            "edited*",
            lambda row: _count(row.submission.edited_labels),
            56,
            "How many labels the student changed." + _REPORTED,
        ),
        figures("points", points, 50, "The sum of your points. It is grey until every question is marked."),
        Column("note", lambda at: Value(remarks(book.rows[at]), foreground="caution"), 140),
    ]
