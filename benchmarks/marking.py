"""How long a class's hand-ins take to mark: the figures in docs/teaching-reference.md.

python benchmarks/marking.py CORPUS [STUDENTS]
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.model.recipe import build_recipe
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage.project_file import save_project
from workbench.engine.teaching.hand_in import prepare_hand_in
from workbench.engine.teaching.lesson_file import load_lesson, worksheet_for
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.engine.workflows.lesson_export import export_homework

LEARNERS = ("svm", "maxent", "naive-bayes", "perceptron", "decision-list")
TEMPLATES = (
    None,
    "context",
    "context,collocations",
    "context-stems,subcat",
    "local-context",
    "context,bigrams",
)


def write_class(corpus: str, students: int, folder: Path) -> Path:
    """Each student has a recipe of their own. Returns the path of the teacher's file."""
    told, given = Lesson("Senses", (LessonStep("Find good features.", "Which help?"),)), folder / "a.wblesson"
    teachers = export_homework(Project.start(workbench.read(corpus)), told, "overview", given, Progress())
    lesson = load_lesson(given)
    project = lesson.project(Progress())
    project.worksheets, usual = (worksheet_for(lesson, own=True),), project.recipe
    recipes = itertools.cycle(itertools.product(LEARNERS, TEMPLATES))
    for number, (learner, templates) in enumerate(itertools.islice(recipes, students)):
        recipe = build_recipe(usual, learner=learner, templates=templates)
        # A hand-in holds up to ten runs, as a real one would.
        del project.records[:-9]
        prepare_hand_in(
            project, f"Student {number}", project.add(run_recipe(project.experiment, recipe, Progress()))
        )
        save_project(project, folder / f"{number}.wbproject", Progress())
    return teachers


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        teachers = write_class(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 30, Path(folder))
        started, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([sys.executable, "-m", "workbench", "mark", folder, "--test", teachers], check=True)
        seconds, processor = time.perf_counter() - started, sum(os.times()[2:4]) - before
    print(f"{seconds:.1f} seconds; {processor:.1f} processor seconds")


if __name__ == "__main__":
    main()
