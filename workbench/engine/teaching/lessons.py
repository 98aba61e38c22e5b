"""A lesson: a corpus or points, a recipe, the view to open, and steps with questions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.labelling.simulation import seeded
from workbench.engine.model.recipe import build_recipe
from workbench.engine.reading.read import ReadOptions, read_corpus, read_pasted
from workbench.engine.reading.samples import PREFIX
from workbench.engine.runs.project import Project
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.regression import Regression
from workbench.engine.teaching.playground.training import Setup


@dataclass(frozen=True)
class LessonStep:
    text: str = ""
    question: str = ""
    answer: str = ""
    # The most that an answer to the question can earn, in a homework.
    points: int = 0

    @property
    def templates(self) -> list[str]:
        """Those that the step says to tick or untick, by name or by title, in the order of its words."""
        clauses = re.findall(r"\b(?:tick|untick|switch on|switch off) ([^.:;]*)", self.text.lower())
        found = (
            (match.start(), kind.name)
            for kind in TEMPLATES
            for words in filter(None, (kind.name, kind.title.lower()))
            if (match := re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", " ".join(clauses)))
        )
        return list(dict.fromkeys(name for _, name in sorted(found)))


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]
    # Of one of ours, in the name of its file.
    name: str = field(default="", kw_only=True)
    # For its card: the part of the course that it belongs to, and what the student will learn.
    unit: str = field(default="", kw_only=True)
    goal: str = field(default="", kw_only=True)
    # Of a homework, whose file this is.
    homework: Literal["", "student", "teacher"] = field(default="", kw_only=True)

    @property
    def questions(self) -> list[int]:
        """The steps that ask something, by their numbers from 0."""
        return [at for at, step in enumerate(self.steps) if step.question]

    def test_texts(self, progress: Progress) -> Corpus | None:
        """Only a teacher's file has any."""
        return None

    def project(self, progress: Progress) -> Project:
        """The project that the lesson starts. In the playground, it is only a place to keep the answers."""
        points = PRESETS["separable"].points()
        numbers = Numbers(points.axes, scipy_sparse().csr_matrix(points.xy))
        labels = [(points.classes[each],) for each in points.labels.tolist()]
        ids = [str(row + 1) for row in range(len(points))]
        return Project.start(Corpus([""] * len(points), labels, ids, numbers=numbers, name=self.title))


@dataclass(frozen=True)
class PointLesson(Lesson):
    # The name of a preset, or its own.
    points: str | Points
    # One learner, or two side by side.
    setups: tuple[Setup, ...]
    # The small plots, where the learner's usual ones will not do.
    views: tuple[str, ...] = ()
    from_start: bool = False


@dataclass(frozen=True)
class CurveLesson(Lesson):
    regression: Regression


@dataclass(frozen=True)
class LessonCorpus:
    """A sample, or a corpus written out. Never a path, so a lesson reads nothing of the student's."""

    sample: str = ""
    text: str = ""
    format: str = ""
    name: str = ""
    # Rules to start from, with the corpus's own labels hidden but for the random checks.
    seeds: str = ""

    def read(self, progress: Progress, like: Corpus | None = None) -> Corpus:
        if self.sample:
            return read_corpus([PREFIX + self.sample], ReadOptions(), progress)
        corpus = read_pasted(self.text, ReadOptions(format=self.format or None), like=like)
        return replace(corpus, name=self.name or corpus.name)


@dataclass(frozen=True)
class TextLesson(Lesson):
    corpus: LessonCorpus
    # The arguments of `build_recipe`.
    recipe: Mapping[str, Any]
    tab: str = "overview"
    # Only in a teacher's file.
    test: LessonCorpus | None = None

    def test_texts(self, progress: Progress) -> Corpus | None:
        if self.test is None:
            return None
        # Workbench wrote these texts, so there is no guess about reading them for the teacher to check.
        return replace(self.test.read(progress, self.corpus.read(progress)), assumptions=())

    def project(self, progress: Progress) -> Project:
        """The test texts of a teacher's file are its sealed test set."""
        corpus, sample = self.corpus.read(progress), self.corpus.sample
        if self.test:
            test = self.test.read(progress, corpus)
            corpus = concatenate([corpus, replace(test, parts=["test"] * len(test))])
        if self.corpus.seeds:
            project = seeded(corpus, self.corpus.seeds, progress)
        else:
            project = Project.start(corpus, (PREFIX + sample,) if sample else ())
        project.recipe = build_recipe(project.recipe, **self.recipe)
        return project


AnyLesson = PointLesson | CurveLesson | TextLesson
