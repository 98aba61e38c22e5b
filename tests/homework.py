"""A homework and its hand-ins, made as a teacher and the students would make them."""

import csv
import random
from dataclasses import replace

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.model.recipe import build_recipe
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.runs.worksheet import WrittenAnswer
from workbench.engine.storage.project_file import save_project
from workbench.engine.teaching.hand_in import prepare_hand_in
from workbench.engine.teaching.lesson_file import load_lesson, worksheet_for
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.engine.workflows.lesson_export import export_homework

TOLD = Lesson(
    "Homework 2",
    (
        LessonStep(
            "Try some features.", "Which features help most, and why?", "The teacher's secret answer.", 3
        ),
        LessonStep("Read the errors."),
        LessonStep("Look at Weights.", "What surprised you?", "", 2),
    ),
)


def write_corpus(path, size=400):
    """Each text has a word of its own, such as text17, and words that lean towards its class."""
    draw = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["label", "text"])
        for number in range(size):
            own = "abc"[number % 3]
            words = (
                (own if draw.random() < 0.35 else draw.choice("abc")) + str(draw.randrange(15))
                for _ in range(9)
            )
            writer.writerow([own, f"text{number} {' '.join(words)}"])
    return path


def set_homework(source, folder, told=TOLD):
    """The paths of the students' file and of the teacher's."""
    path = folder / "homework.wblesson"
    return path, export_homework(Project.start(workbench.read(source)), told, "overview", path, Progress())


def begin(homework):
    lesson = load_lesson(homework)
    project = lesson.project(Progress())
    project.worksheets = (worksheet_for(lesson, own=True),)
    return project


def train(project, **choices):
    project.recipe = build_recipe(project.recipe, **choices)
    return project.add(run_recipe(project.experiment, project.recipe, Progress()))


def pretend(project, recipe):
    """A last run that is said to be of this recipe, which is never trained."""
    return project.add(replace(train(project).run, recipe=recipe))


def hand_in(project, path, student, answers=(), chosen=None):
    worksheet = project.own_worksheet
    for step, answer in dict(answers).items():
        worksheet = worksheet.with_answer(step, WrittenAnswer(answer) if isinstance(answer, str) else answer)
    project.keep(worksheet)
    prepare_hand_in(project, student, chosen or project.records[-1])
    path.parent.mkdir(parents=True, exist_ok=True)
    save_project(project, path, Progress())
    return path
