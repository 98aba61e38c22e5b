"""A lesson: a corpus or points, a recipe, the view to open, and steps with questions."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.labelling.simulation import seeded
from workbench.engine.model.recipe import build_recipe
from workbench.engine.reading.read import ReadOptions, read_corpus, read_pasted
from workbench.engine.reading.samples import PREFIX
from workbench.engine.runs.project import Project
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.training import Setup


@dataclass(frozen=True)
class LessonStep:
    text: str = ""
    question: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]
    # Of one of ours, in the name of its file.
    name: str = field(default="", kw_only=True)

    @property
    def summary(self) -> str:
        """Its opening, for a card."""
        return textwrap.shorten(self.steps[0].text, 100, placeholder="…")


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
class LessonCorpus:
    """A sample, or a corpus written out. Never a path, so a lesson reads nothing of the student's."""

    sample: str = ""
    text: str = ""
    format: str = ""
    name: str = ""
    # Rules to start from, with the corpus's own labels hidden but for the random checks.
    seeds: str = ""

    def read(self, progress: Progress) -> Corpus:
        if self.sample:
            return read_corpus([PREFIX + self.sample], ReadOptions(), progress)
        corpus = read_pasted(self.text, ReadOptions(format=self.format or None))
        return replace(corpus, name=self.name or corpus.name)


@dataclass(frozen=True)
class TextLesson(Lesson):
    corpus: LessonCorpus
    # The arguments of `build_recipe`.
    recipe: Mapping[str, Any]
    tab: str = "overview"

    def project(self, progress: Progress) -> Project:
        corpus, sample = self.corpus.read(progress), self.corpus.sample
        if self.corpus.seeds:
            project = seeded(corpus, self.corpus.seeds, progress)
        else:
            project = Project.start(corpus, (PREFIX + sample,) if sample else ())
        project.recipe = build_recipe(project.recipe, **self.recipe)
        return project
