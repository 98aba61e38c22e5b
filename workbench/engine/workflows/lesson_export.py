"""Saving the present corpus and recipe as a lesson."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.reading.samples import PREFIX
from workbench.engine.runs.project import Project
from workbench.engine.teaching.lesson_file import MOST_BYTES, lesson_text, parse_lesson
from workbench.engine.teaching.lessons import Lesson, LessonCorpus, PointLesson, TextLesson
from workbench.engine.workflows.corpus_export import export_corpus
from workbench.engine.writing.atomic import write_text

_TOO_LARGE = f"A lesson may have {MOST_BYTES // 10**6} MB. Use a smaller corpus, or share the project."


def sample_of(project: Project) -> str:
    """The name of the sample, if the corpus is one as it came."""
    as_read = project.experiment is project.as_read and not any(project.reading.values())
    named = len(project.sources) == 1 and project.sources[0].startswith(PREFIX)
    return project.sources[0].removeprefix(PREFIX) if as_read and named else ""


def _items(corpus: Corpus) -> list[tuple[object, ...]]:
    def item(row: int) -> tuple[object, ...]:
        text, target = corpus.texts[row], corpus.target(row)
        words = text[slice(*target)] if corpus.has_sequences and target else " ".join(text.split())
        return words, corpus.written(row)

    return list(map(item, range(len(corpus))))


def _written_out(corpus: Corpus, progress: Progress) -> LessonCorpus:
    if corpus.has_sequences:
        opens = corpus.opens_sentence.tolist()
        lines = (
            "\n" * first + f"{word}\t{label}\n"
            for first, (word, label) in zip(opens, _items(corpus), strict=True)
        )
        texts = LessonCorpus(text="".join(lines).lstrip("\n"), format="conll", name=corpus.name)
    elif sum(map(len, corpus.texts)) > MOST_BYTES:
        raise WorkbenchError(_TOO_LARGE)
    else:
        with tempfile.TemporaryDirectory() as folder:
            export_corpus(corpus, path := Path(folder, "corpus.jsonl"), progress)
            texts = LessonCorpus(text=path.read_text(encoding="utf-8"), format="jsonl", name=corpus.name)
    if len(texts.text) > MOST_BYTES:
        raise WorkbenchError(_TOO_LARGE)
    return texts


def lesson_on(project: Project, told: Lesson, tab: str, progress: Progress) -> TextLesson:
    recipe, sample = project.recipe, sample_of(project)
    if own := [each.file.name for each in recipe.templates if each.file]:
        raise WorkbenchError(f"A lesson runs no code, so it cannot use {own[0]}. Switch its template off.")
    # Whoever learnt from the random pool would spoil it for this project's checks.
    pool = project.seal.pool(project.corpus, progress)
    corpus = (
        project.corpus.take(np.delete(np.arange(len(project.corpus)), pool)) if len(pool) else project.corpus
    )
    texts = LessonCorpus(sample) if sample else _written_out(corpus, progress)
    again = texts.read(progress)
    if not sample and (again.kind != project.corpus.kind or _items(again) != _items(corpus)):
        raise WorkbenchError(f"{again.name} would not read back the same from a lesson. Share the project.")
    named: dict[str, Any] = {
        "learner": recipe.learner.name,
        "templates": recipe.template_names,
        "weighting": recipe.weighting,
    }
    start = build_recipe(Recipe.default(again), **named)
    return TextLesson(
        told.title, told.steps, texts, named | {"seed": recipe.seed, "settings": recipe.settings(start)}, tab
    )


def save_lesson(lesson: PointLesson | TextLesson, path: str | os.PathLike[str]) -> None:
    text = lesson_text(lesson)
    if len(text.encode()) > MOST_BYTES:
        raise WorkbenchError(_TOO_LARGE)
    try:
        parse_lesson(text)
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot save the lesson: {error}") from error
    write_text(path, [text])


def export_lesson(
    project: Project, told: Lesson, tab: str, path: str | os.PathLike[str], progress: Progress
) -> None:
    """Unless its corpus is a sample, a lesson holds every text, and so opens the test set."""
    save_lesson(lesson_on(project, told, tab, progress), path)
    if not sample_of(project):
        everything = np.arange(len(project.corpus))
        project.experiment.expose(project.corpus, everything, "a lesson was saved with {}", progress)


def lesson_caveat(project: Project) -> str:
    """What a teacher must know before saving."""
    if sample_of(project):
        return ""
    sealed = len(project.seal.test_set)
    lines = ["The texts that were set aside for random checks are left out."] * project.seal.has_pool
    lines += [
        f"The file will hold the {counted(sealed, 'text')} of the test set with their labels, and a "
        "student can read them. Saving it counts as opening the test set."
    ] * bool(sealed)
    return " ".join(lines)
