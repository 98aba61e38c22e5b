"""A saved lesson opens as it was, and a wrong one is refused with its cure."""

from dataclasses import replace

import pytest

import workbench
from tests.corpus_kinds import KINDS
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.teaching.lesson_file import LESSONS, MOST_BYTES, load_lesson
from workbench.engine.teaching.lessons import CurveLesson, Lesson, LessonStep, PointLesson
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.regression import Regression
from workbench.engine.teaching.playground.training import Setup
from workbench.engine.workflows.lesson_export import lesson_on, save_lesson

TOLD = Lesson('A "title" <b>', (LessonStep('Two\nlines, """ and a \\', "Why?", "So."), LessonStep("More.")))
HEAD = 'title = "t"\nsteps = [{ text = "s" }]\n'


def again(lesson, tmp_path):
    save_lesson(lesson, tmp_path / "a.wblesson")
    return load_lesson(tmp_path / "a.wblesson")


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_any_kind_of_corpus_goes_into_a_lesson(kind, tmp_path):
    project = Project.start(workbench.read(kind.write(tmp_path)))
    project.recipe = replace(
        project.recipe.with_learner("maxent").with_settings({"C": None, "folds": 3}), seed=4
    )
    lesson = again(lesson_on(project, TOLD, "weights", Progress()), tmp_path)
    opened = lesson.project(Progress())
    assert (lesson.title, lesson.steps, lesson.tab) == (TOLD.title, TOLD.steps, "weights")
    assert (opened.recipe.learner, opened.recipe.templates) == (
        project.recipe.learner,
        project.recipe.templates,
    )
    # The test set is left out, and the student learns from all the rest.
    visible = project.experiment.split(project.recipe, Progress()).visible(len(project.corpus))
    assert opened.corpus.class_counts == project.corpus.take(visible).class_counts
    assert not len(opened.experiment.split(opened.recipe, Progress()).test)


def test_a_sample_is_only_named(tmp_path):
    project = LESSONS["smoothing"].project(Progress())
    assert (
        again(lesson_on(project, TOLD, "overview", Progress()), tmp_path).corpus
        == LESSONS["smoothing"].corpus
    )


def test_a_curve_of_ones_own(tmp_path):
    lesson = CurveLesson(TOLD.title, TOLD.steps, Regression(degree=7, penalty=0.5))
    assert again(lesson, tmp_path) == lesson


def test_points_of_ones_own(tmp_path):
    points = PRESETS["overlapping"].points().added(0.5, 2, 2)
    setups = (Setup.of("svm", 2, C=None), Setup.of("mlp", hidden=(3, 2)))
    lesson = again(PointLesson(TOLD.title, TOLD.steps, points, setups, ("network",), True), tmp_path)
    assert (lesson.setups, lesson.views, lesson.from_start) == (setups, ("network",), True)
    for held in (False, True):
        for part in ("xy", "labels"):
            assert (
                getattr(lesson.points, part)[lesson.points.held == held]
                == getattr(points, part)[points.held == held]
            ).all()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("title = ", "A lesson is TOML"),
        ("version = 3\nnew = 1", "newer Workbench"),
        (HEAD + "run = 'x.py'", 'no key "run"'),
        (HEAD + "[corpus]\npath = 'a.csv'", 'no key "path"'),
        (HEAD + "[recipe]\nown = ['x.py']", 'no key "own"'),
        (HEAD + "[corpus]\nsample = 3", '"sample" must be text'),
        (HEAD, "exactly one of"),
        ("title = 't'\n[corpus]\nsample = 'spam'", "1 to 50 steps"),
        (HEAD + "learners = [{ name = 'svm' }]\n[points]\ntraining = [[0, nan, 0]]", "a point is"),
        (HEAD + "learners = [{ name = 'svm', settings = { C = -1 } }]\n[points]\npreset = 'xor'", "C"),
        pytest.param("#" * (MOST_BYTES + 1), "5 MB", id="large"),
    ],
)
def test_a_wrong_lesson_is_refused(tmp_path, text, said):
    (tmp_path / "a.wblesson").write_text(text)
    with pytest.raises(workbench.WorkbenchError, match=f"a.wblesson.*{said}"):
        load_lesson(tmp_path / "a.wblesson")


def test_a_sample_is_never_a_path(tmp_path):
    (tmp_path / "a.csv").write_text("label,text\na,one\nb,two\n")
    (tmp_path / "a.wblesson").write_text(
        f"\ufeff{HEAD}[corpus]\nsample = '{tmp_path / 'a.csv'}'", encoding="utf-8", newline="\r\n"
    )
    with pytest.raises(workbench.WorkbenchError, match="sample"):
        load_lesson(tmp_path / "a.wblesson").project(Progress())
