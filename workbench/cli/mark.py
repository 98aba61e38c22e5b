"""`workbench mark`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.flags import AsJson, Reading, destination, out_option, with_groups
from workbench.cli.output import print_json, print_rows, print_warnings, printable, showing_progress
from workbench.cli.wildcards import expanded, expanded_to_one
from workbench.engine.features.templates.files import checksum, file_code
from workbench.engine.teaching.marking.gradebook import Gradebook, HandIn, written_score
from workbench.engine.teaching.marking.permissions import MarkingLimits, Need, NeedKind, Permissions
from workbench.engine.workflows.marking import MarkingPlan, mark_hand_ins

_USUAL = MarkingLimits()
_REACHED: tuple[NeedKind, ...] = ("encoder", "server")


@with_groups
def command(
    paths: Annotated[
        list[str],
        Argument(
            metavar="FOLDER...", help="A folder or a zip file of the students' projects.", callback=expanded
        ),
    ],
    test: Annotated[
        str,
        Option(
            metavar="CORPUS",
            help="The teacher's file of the homework, or any labelled corpus to test on.",
            callback=expanded_to_one,
        ),
    ],
    reading: Reading,
    out: Annotated[Path | None, out_option("marks", "Save the table, with your points and comments")] = None,
    main_score: Annotated[
        str, Option(metavar="NAME", help="Score by another metric, such as macro-f1.")
    ] = "",
    run_templates: Annotated[
        bool,
        Option(
            "--run-templates",
            help="Run the students' own template files. They are Python code, and can do all that you "
            "can do on this computer.",
        ),
    ] = False,
    template_file: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE.py",
            help="Run this one template file for the hand-ins that use it. Repeat the flag for more files.",
        ),
    ] = None,
    reach: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Allow hand-ins to use this encoder or server. Repeat the flag for more."
        ),
    ] = None,
    train_slow: Annotated[
        bool, Option("--train-slow", help="Train slow learners too, such as transformer.")
    ] = False,
    seconds: Annotated[
        float, Option(metavar="N", help="Stop a hand-in that takes longer than this.")
    ] = _USUAL.seconds,
    memory: Annotated[
        float, Option(metavar="GB", help="Stop a hand-in that needs more memory than this.")
    ] = _USUAL.memory,
    as_json: AsJson = False,
) -> None:
    """Mark homework. Each student's chosen run is trained again, and scored on your test texts."""
    own_code = {path.name: file_code(path.expanduser()) for path in template_file or ()}
    needs = {Need(kind, name) for name in reach or () for kind in _REACHED}
    needs |= {Need("template", name, checksum(code)) for name, code in own_code.items()}
    wanted: dict[NeedKind, bool] = {"template": run_templates, "slow learner": train_slow}
    permissions = Permissions(frozenset(needs), frozenset(kind for kind in wanted if wanted[kind]))
    limits = MarkingLimits(seconds, memory)
    reading.sources([], test).check(written := destination("marks", out))
    with showing_progress() as progress:
        plan = MarkingPlan(tuple(paths), test, reading.options, main_score, permissions, limits)
        book = mark_hand_ins(plan, progress, own_code=list(own_code.values()))
    reading.assumed.extend(book.key.corpus.assumptions if book.key else ())
    if written:
        book.export(written.path)
    if as_json:
        print_json(book.to_json())
    else:
        _print_table(book)
        print_warnings(book.warnings)


def _print_table(book: Gradebook) -> None:
    def cells(row: HandIn) -> list[object]:
        submission, seen = row.submission, row.submission.seen(book.metric)
        reported = [
            seen and written_score(*seen, book.metric),
            submission.runs,
            submission.openings,
            submission.edited_labels,
        ]
        score = row.score.metric.number(row.score.value) if row.score else "–"
        figures = ["" if each is None else each for each in reported]
        return [
            row.written_place,
            row.student,
            submission.brief_recipe,
            score,
            *figures,
            "; ".join(row.notes),
        ]

    header = [
        "place",
        "student",
        "recipe",
        "your test",
        "they saw*",
        "runs*",
        "test opened*",
        "edited labels*",
        "note",
    ]
    print_rows([header, *map(cells, book.rows)])
    if book.key:
        print(
            f"\nScores are {book.key.metric.title} on {book.key.amount}.",
            end=" ",
        )
        print("Hand-ins are tied if the difference between their scores could be chance.")
    print("* As reported by the student's file.")
    for row in book.rows:
        if row.problem:
            print(f"No score for {printable(row.student)}: {printable(row.problem)}")
