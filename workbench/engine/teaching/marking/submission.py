"""What a hand-in says of itself. A worker reads it, and none of it has been checked."""

import base64
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from workbench.engine.model.metrics import METRICS, Metric
from workbench.engine.runs.project import Project
from workbench.engine.runs.worksheet import Attachment, WrittenAnswer
from workbench.engine.teaching.hand_in import (
    MOST_NAME_CHARACTERS,
    AnsweredQuestion,
    chosen_run,
    handed_runs,
    handed_worksheet,
    questions_of,
)
from workbench.engine.teaching.lesson_file import lesson_of
from workbench.engine.teaching.lessons import LessonStep
from workbench.engine.teaching.marking.collecting import MOST_CODE_BYTES
from workbench.engine.teaching.marking.permissions import Need, needs_of

_MOST_PICTURE_BYTES, _MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 3_000_000, 60, 40, 500


@dataclass(frozen=True)
class Submission:
    student: str = ""
    title: str = ""
    questions: tuple[AnsweredQuestion, ...] = ()
    # Of the chosen run. `scores` are by the metric's name, with the student's main score first.
    run: int | None = None
    recipe: str = ""
    brief_recipe: str = ""
    order: tuple[str, ...] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    needs: tuple[Need, ...] = ()
    runs: int | None = None
    openings: int | None = None
    edited_labels: int | None = None
    # Its template files.
    code: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, project: Project) -> "Submission":
        worksheet, record = handed_worksheet(project), chosen_run(project)
        about_run: dict[str, Any] = {}
        if record:
            recipe, scored = record.run.recipe, record.run.measured
            about_run = {
                "run": record.number,
                "recipe": recipe.describe()[:_MOST_CHARACTERS],
                "brief_recipe": recipe.describe_briefly()[:_MOST_CHARACTERS],
                "order": recipe.decision.order,
                "scores": {each.name: scored.score(each).value for each in scored.metrics} if scored else {},
                "needs": tuple(needs_of(recipe)),
            }
        return cls(
            " ".join(project.student.split())[:MOST_NAME_CHARACTERS],
            lesson_of(worksheet).title if worksheet else "",
            tuple(questions_of(worksheet)),
            runs=len(handed_runs(project)),
            openings=len(project.openings),
            edited_labels=project.edited_labels,
            code=tuple(each for each in project.template_code.values() if len(each) <= MOST_CODE_BYTES),
            **about_run,
        )

    def seen(self, metric: Metric | None) -> tuple[Metric, float] | None:
        """The score that the student saw: by the teacher's metric if the run has it, or else by its own."""
        name = metric.name if metric and metric.name in self.scores else next(iter(self.scores), None)
        return None if name is None else (METRICS[name], self.scores[name])

    def to_json(self) -> dict[str, Any]:
        """Attachments are cut to the size that Workbench itself gives them."""

        def attachment(each: Attachment) -> list[Any]:
            picture = each.picture if len(each.picture) <= _MOST_PICTURE_BYTES else b""
            rows = [
                [cell[:_MOST_CHARACTERS] for cell in row[:_MOST_COLUMNS]] for row in each.rows[:_MOST_ROWS]
            ]
            return [each.title[:_MOST_CHARACTERS], base64.b64encode(picture).decode(), rows]

        return vars(self) | {
            "questions": [
                [asdict(each.step), each.answer.text, list(map(attachment, each.answer.attachments))]
                for each in self.questions
            ],
            "needs": list(map(asdict, self.needs)),
            "code": [base64.b64encode(each).decode() for each in self.code],
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Submission":
        def attachment(title: str, picture: str, rows: list[list[str]]) -> Attachment:
            return Attachment(title, base64.b64decode(picture), tuple(map(tuple, rows)))

        questions = tuple(
            AnsweredQuestion(
                LessonStep(**step), WrittenAnswer(text, tuple(attachment(*each) for each in attached))
            )
            for step, text, attached in saved["questions"]
        )
        made: dict[str, Any] = {
            "questions": questions,
            "needs": tuple(Need(**each) for each in saved["needs"]),
            "code": tuple(map(base64.b64decode, saved["code"])),
            "order": tuple(saved["order"]),
        }
        return cls(**saved | made)
