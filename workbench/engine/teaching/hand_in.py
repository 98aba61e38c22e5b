"""What a student hands in: a project with a name, a chosen run and answers."""

from dataclasses import dataclass
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.templates.files import checksum, file_code
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.worksheet import Attachment, Worksheet, WrittenAnswer
from workbench.engine.teaching.lesson_file import lesson_of
from workbench.engine.teaching.lessons import LessonStep, TextLesson

MOST_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class AnsweredQuestion:
    step: LessonStep
    answer: WrittenAnswer


def questions_of(worksheet: Worksheet | None) -> list[AnsweredQuestion]:
    if worksheet is None:
        return []
    lesson = lesson_of(worksheet)
    return [AnsweredQuestion(lesson.steps[at], worksheet.answer(at)) for at in lesson.questions]


def unanswered(worksheet: Worksheet | None) -> list[str]:
    """Each question that has neither text nor an attachment, with its number."""
    asked = enumerate(questions_of(worksheet), 1)
    return [f"{number}. {each.step.question}" for number, each in asked if not each.answer]


def handed_worksheet(project: Project) -> Worksheet | None:
    """The project's homework. If it has none, the lesson that was worked on last."""
    own = project.own_worksheet
    return own if own and lesson_of(own).homework else next(reversed(project.worksheets), None)


def handed_runs(project: Project) -> list[RunRecord]:
    """Empty if the project only keeps the answers to a lesson in the playground. Its corpus is a stand-in."""
    own = project.own_worksheet
    return project.records if own is None or isinstance(lesson_of(own), TextLesson) else []


def chosen_run(project: Project) -> RunRecord | None:
    """The run that is marked: the pinned one, or else the last."""
    records = handed_runs(project)
    return (project.pinned or records[-1]) if records else None


def score_in_words(record: RunRecord) -> str:
    run = record.run
    return f"{run.measured.main.written} {run.score_name}" if run.measured else "no score"


def run_attachment(record: RunRecord) -> Attachment:
    run = record.run
    rows = [("recipe", run.recipe.describe()), ("split", run.split.describe())]
    if run.learner.uses_templates:
        rows += [("weighting", run.recipe.weighting), ("features", f"{run.features:,}")]
    if run.measured:
        main = run.measured.main
        rows.append((run.score_name, f"{main.written} (95% interval {main.written_interval})"))
    return Attachment(f"Run {record.number}", rows=((f"run {record.number}", ""), *rows))


def _template_code(project: Project, record: RunRecord) -> dict[str, bytes]:
    """The run's template files, exactly as they were when it was trained."""
    found = {}
    for file in (each.file for each in record.run.recipe.templates if each.file):
        held = [project.template_code.get(file.name, b"")]
        held += [file_code(Path(file.path))] if file.path and Path(file.path).is_file() else []
        if (code := next((each for each in held if checksum(each) == file.sha256), None)) is None:
            raise WorkbenchError(
                f"Run {record.number} used a version of {file.name} that is no longer here, so your teacher "
                "could not train it again. Choose a later run, or drop that file on the window."
            )
        found[file.name] = code
    return found


def prepare_hand_in(project: Project, student: str, record: RunRecord | None) -> None:
    """Give the project its student's name, pin the chosen run, and put in the code that the run needs."""
    if not (name := " ".join(student.split())[:MOST_NAME_CHARACTERS]):
        raise WorkbenchError("Type your name, so that your teacher knows whose work this is.")
    project.template_code = _template_code(project, record) if record else {}
    project.student, project.pinned = name, record
