"""A project where the command line or the Python API expects a corpus."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.fingerprints import Fingerprints, among, fingerprints
from workbench.engine.model.recipe import Recipe
from workbench.engine.reading.read import GUESS, ReadOptions, read_corpus
from workbench.engine.writing.archive import kind_of
from workbench.engine.writing.exports import LESSON_SUFFIX
from workbench.engine.writing.inputs import note_input

# A command that reads no project starts sooner without these.
if TYPE_CHECKING:
    from workbench.engine.corpus.splitting.seal import Seal
    from workbench.engine.runs.experiment import Experiment
    from workbench.engine.runs.project import Project, RunRecord
    from workbench.engine.runs.run import Run


@dataclass(frozen=True, eq=False, repr=False)
class ProjectCorpus(Corpus):
    """A project's corpus, which brings its recipe and so its split."""

    path: str = field(kw_only=True)
    project: Project = field(kw_only=True)
    # The run that was named, as in "mail.wbproject:3". Without one, corpus and recipe are the latest.
    record: RunRecord | None = field(kw_only=True)
    recipe: Recipe = field(kw_only=True)
    # The project's seal as it was saved, and the texts that it seals at present.
    seal: Seal = field(kw_only=True)
    sealed: Fingerprints = field(kw_only=True)


def _file_and_run(path: str) -> tuple[str, int | None]:
    numbered = None if os.path.exists(path) else re.fullmatch(r"(.+):([0-9]{1,9})", path)
    return (numbered[1], int(numbered[2])) if numbered else (path, None)


def names_project(paths: Sequence[str]) -> bool:
    """A lesson counts as one, since it too brings a corpus and a recipe."""
    return any(kind_of(_file_and_run(path)[0]) == "project" or is_lesson(path) for path in paths)


def is_lesson(path: str) -> bool:
    return path.lower().endswith(LESSON_SUFFIX)


def _load(path: str, progress: Progress) -> tuple[Project, list[str]]:
    """A project, or the one that a lesson starts, with any notes on opening it."""
    if not is_lesson(path):
        from workbench.engine.storage.project_file import load_project

        return load_project(path, progress)
    from workbench.engine.teaching.lesson_file import load_lesson
    from workbench.engine.teaching.lessons import TextLesson

    note_input(path)
    if not isinstance(lesson := load_lesson(path), TextLesson):
        raise WorkbenchError(
            f"{path} is a lesson for the playground, and has no texts. Open it in the window."
        )
    return lesson.project(progress), []


def _test_texts(path: str, progress: Progress) -> Corpus | None:
    """Those of a teacher's file, which is all that counts when it is given as the test corpus."""
    if not is_lesson(path):
        return None
    from workbench.engine.teaching.lesson_file import load_lesson

    note_input(path)
    return load_lesson(path).test_texts(progress)


def open_corpus(
    paths: Sequence[str],
    options: ReadOptions,
    progress: Progress,
    *,
    labelled: bool = True,
    like: Corpus | None = None,
    may_lack_labels: bool = False,
    classes: Sequence[str] = (),
) -> Corpus:
    """As `read_corpus`, but the path may be that of a project or a lesson."""
    for path in paths:
        if kind_of(path) == "model":
            raise WorkbenchError(f"{path} is a model, and holds no documents. Give a corpus or a project.")
    if not names_project(paths):
        return read_corpus(
            paths,
            options,
            progress,
            labelled=labelled,
            like=like,
            may_lack_labels=may_lack_labels,
            classes=classes,
        )
    from workbench.engine.corpus.splitting.seal import sides

    if len(paths) > 1:
        raise WorkbenchError("A project or a lesson cannot be joined with other files. Give it alone.")
    path, number = _file_and_run(paths[0])
    if like and (test := _test_texts(os.path.expanduser(path), progress)):
        return test
    project, notes = _load(os.path.expanduser(path), progress)
    record = next((each for each in project.records if each.number == number), None)
    if number is not None and record is None:
        raise WorkbenchError(f"{path} has no run {number}. It holds {len(project.records)}, numbered from 1.")
    if options != GUESS:
        notes.append(f"Reading options cannot be used with {path}, because its corpus has already been read.")
    chosen = record.run if record else project
    seal, split = project.seal.copy(), project.experiment.split(project.recipe, progress)
    _, sealed = sides(fingerprints(project.corpus, progress), split)
    own = {each.name: getattr(chosen.corpus, each.name) for each in fields(Corpus)}
    own["warnings"] += tuple(notes)
    return ProjectCorpus(
        **own, path=path, project=project, record=record, recipe=chosen.recipe, seal=seal, sealed=sealed
    )


def starting_recipe(corpus: Corpus) -> Recipe:
    return corpus.recipe if isinstance(corpus, ProjectCorpus) else Recipe.default(corpus)


def experiment_on(corpus: Corpus, *, one_recipe: bool = False) -> Experiment:
    """One that splits a project's corpus as the project does, and leaves the project as it is."""
    from workbench.engine.runs.experiment import Experiment

    experiment = Experiment(corpus, one_recipe=one_recipe)
    if isinstance(corpus, ProjectCorpus):
        experiment.seal = corpus.seal.copy()
        own = corpus.record.run.experiment if corpus.record else corpus.project.experiment
        if all(getattr(corpus, name) is getattr(own.corpus, name) for name in ("texts", "targets", "labels")):
            experiment.kept, experiment.trainings = own.kept, own.trainings
    return experiment


def with_seal_warning(corpus: Corpus) -> Corpus:
    """For a command that lists every document, as it does a project's sealed ones."""
    if not isinstance(corpus, ProjectCorpus):
        return corpus
    if not (count := int(among(fingerprints(corpus, Progress()), corpus.sealed).sum())):
        return corpus
    warning = (
        f"This includes {counted(count, 'document')} of the test set of {corpus.path}. If you read them, "
        "your final test score may be too high."
    )
    return replace(corpus, warnings=(warning, *corpus.warnings))


def uncounted(corpus: Corpus, test: Corpus | None = None, run: Run | None = None) -> tuple[str, ...]:
    """A warning for each project among the corpora whose sealed texts were learnt from or scored.

    Without a run, or with a test corpus, every labelled document was.
    """
    given = [corpus] if test is None else [corpus, test]
    projects = {each.path: each for each in given if isinstance(each, ProjectCorpus)}
    if not projects:
        return ()
    if run is None or test is not None:
        used = np.concatenate([fingerprints(each, Progress())[each.labelled] for each in given])
    else:
        used = fingerprints(corpus, Progress())[np.concatenate([run.split.train, run.split.dev])]
    return tuple(
        f"This used {counted(count, 'document')} of the test set of {path}. That counts as opening the test "
        "set, but the file was not changed, so it has no record of this."
        for path, project in projects.items()
        if (count := int(among(used, project.sealed).sum()))
    )
