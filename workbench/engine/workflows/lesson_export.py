"""Saving the present corpus and recipe as a lesson, or as the two files of a homework."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import CORRECTED, FILE
from workbench.engine.corpus.splitting.fingerprints import among, distinct, fingerprints
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.reading.samples import PREFIX
from workbench.engine.runs.project import Project
from workbench.engine.teaching.lesson_file import MOST_BYTES, lesson_text, parse_lesson
from workbench.engine.teaching.lessons import AnyLesson, Lesson, LessonCorpus, TextLesson
from workbench.engine.teaching.marking.secrecy import not_secret
from workbench.engine.workflows.corpus_export import export_corpus
from workbench.engine.writing.atomic import check_destination, write_text
from workbench.engine.writing.conflicts import free_name

_TOO_LARGE = (
    f"A lesson file may be at most {MOST_BYTES // 10**6} MB. Use a smaller corpus, or save the "
    "project and share that."
)
_TEACHER_ONLY = "teacher-only"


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


def _as_text(corpus: Corpus, progress: Progress) -> LessonCorpus:
    if corpus.has_sequences:
        opens = corpus.opens_sentence.tolist()
        lines = (
            "\n" * first + f"{word}\t{label}\n"
            for first, (word, label) in zip(opens, _items(corpus), strict=True)
        )
        return LessonCorpus(text="".join(lines).lstrip("\n"), format="conll", name=corpus.name)
    if sum(map(len, corpus.texts)) > MOST_BYTES:
        raise WorkbenchError(_TOO_LARGE)
    with tempfile.TemporaryDirectory() as folder:
        export_corpus(corpus, path := Path(folder, "corpus.jsonl"), progress)
        return LessonCorpus(text=path.read_text(encoding="utf-8"), format="jsonl", name=corpus.name)


def _written_out(
    corpus: Corpus, progress: Progress, like: Corpus | None = None
) -> tuple[LessonCorpus, Corpus]:
    """The corpus as a lesson holds it, and as it then reads back."""
    texts = _as_text(corpus, progress)
    if len(texts.text) > MOST_BYTES:
        raise WorkbenchError(_TOO_LARGE)
    again = texts.read(progress, like)
    if again.kind != corpus.kind or _items(again) != _items(corpus):
        raise WorkbenchError(
            f"{again.name} cannot be stored in a lesson file without changing it. Save the project "
            "and share that instead."
        )
    return texts, again


def _split(project: Project, progress: Progress) -> Split:
    return project.experiment.split(project.recipe, progress)


def _student_rows(project: Project, progress: Progress) -> Rows:
    """All but the test set and the random pool. A corpus's own split may have copies of them elsewhere."""
    texts = fingerprints(project.corpus, progress)
    return np.flatnonzero(~among(texts, distinct(texts[_split(project, progress).hidden])))


def _student_corpus(project: Project, progress: Progress) -> Corpus:
    corpus = project.corpus.take(_student_rows(project, progress))
    # The teacher's corrections are simply the labels that the student is given.
    origins = [FILE if each == CORRECTED else each for each in corpus.origins or ()]
    parts = corpus.parts if "dev" in (corpus.parts or ()) else None
    return replace(corpus, origins=origins if any(origins) else None, parts=parts)


def _test_corpus(project: Project, progress: Progress) -> Corpus:
    """The sealed test set. Where the labels were given in Workbench, the random checks are the fair test."""
    rows = _split(project, progress).test
    test = project.corpus.take(rows) if len(rows) else project.corpus.as_checked.take(project.corpus.checks)
    return replace(test, origins=None, blind=None, parts=None)


def _sealing_nothing(recipe: Recipe, split: Split) -> Recipe:
    """For the texts that a split leaves unsealed, so that the student learns from as many as the teacher."""
    if not len(split.test):
        return recipe
    train, dev, _ = recipe.protocol.shares
    dev = min(round(100 * dev / (train + dev)), 99)
    return recipe.with_settings({"shares": (100 - dev, dev, 0)})


def _recipe_entry(recipe: Recipe, corpus: Corpus) -> dict[str, Any]:
    if own := [each.file.name for each in recipe.templates if each.file]:
        raise WorkbenchError(
            f"A lesson cannot hold Python code, so it cannot use {own[0]}. Untick the template "
            "from that file."
        )
    named: dict[str, Any] = {
        "learner": recipe.learner.name,
        "templates": recipe.template_names,
        "weighting": recipe.weighting,
    }
    start = build_recipe(Recipe.default(corpus), **named)
    return named | {"seed": recipe.seed, "settings": recipe.settings(start)}


def lesson_on(project: Project, lesson: Lesson, tab: str, progress: Progress) -> TextLesson:
    """A sample is only named. Any other corpus is written out, without its test set."""
    recipe = project.recipe
    if sample := sample_of(project):
        texts, again = LessonCorpus(sample), project.corpus
    else:
        texts, again = _written_out(_student_corpus(project, progress), progress)
        split = _split(project, progress)
        recipe = _sealing_nothing(recipe, split)
        # With fewer texts, "auto" might choose k-fold where the teacher has a dev part.
        if len(split.dev) and len(split.test) and not again.parts:
            recipe = recipe.with_settings({"protocol": "hold-out"})
    return TextLesson(lesson.title, lesson.steps, texts, _recipe_entry(recipe, again), tab)


def homework_on(project: Project, lesson: Lesson, tab: str, progress: Progress) -> TextLesson:
    """The whole homework, as the teacher's file holds it. A student's project seals a test set of its own."""
    texts, again = _written_out(_student_corpus(project, progress), progress)
    test = _test_corpus(project, progress)
    held_back = _written_out(test, progress, again)[0] if len(test) else None
    return TextLesson(lesson.title, lesson.steps, texts, _recipe_entry(project.recipe, again), tab, held_back)


def _checked_text(lesson: AnyLesson) -> str:
    text = lesson_text(lesson)
    if len(text.encode()) > MOST_BYTES:
        raise WorkbenchError(_TOO_LARGE)
    try:
        parse_lesson(text)
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot save the lesson: {error}") from error
    return text


def save_lesson(lesson: AnyLesson, path: str | os.PathLike[str]) -> None:
    write_text(path, [_checked_text(lesson)])


def save_homework(whole: AnyLesson, path: Path) -> Path:
    """Write the student's file at `path`, and the teacher's beside it. Returns the path of the teacher's."""
    if path.stem.endswith(_TEACHER_ONLY):
        raise WorkbenchError(
            f"{path.name} is the name of a teacher's file. Give the name of the students' file, and both "
            "will be written."
        )
    student = replace(
        whole, homework="student", steps=tuple(replace(each, answer="") for each in whole.steps)
    )
    if isinstance(student, TextLesson):
        student = replace(student, test=None)
    # The user has agreed to replace the student's file, and so its partner, but no other.
    partner = path.with_stem(f"{path.stem}-{_TEACHER_ONLY}")
    partner = partner if path.exists() else free_name(path, _TEACHER_ONLY)
    texts = {partner: _checked_text(replace(whole, homework="teacher")), path: _checked_text(student)}
    check_destination(path)
    for place, text in texts.items():
        write_text(place, [text])
    return partner


def export_homework(project: Project, lesson: Lesson, tab: str, path: Path, progress: Progress) -> Path:
    """As `save_homework`. The teacher's file holds the test set, which counts as an opening."""
    partner = save_homework(homework_on(project, lesson, tab, progress), path)
    rows = _split(project, progress).test
    project.experiment.expose(project.corpus, rows, "it was saved in a teacher's file", progress)
    return partner


def _amount(corpus: Corpus) -> str:
    if corpus.has_sequences:
        return counted(int(corpus.opens_sentence.sum()), "sentence")
    return counted(len(corpus), "text" if corpus.has_text else "row")


def lesson_caveat(project: Project, progress: Progress) -> str:
    """What a teacher must know before saving a lesson."""
    if sample_of(project) or len(rows := _student_rows(project, progress)) == len(project.corpus):
        return ""
    left_out = "The test set is" if len(_split(project, progress).test) else "The texts for random checks are"
    return f"{left_out} left out, so the file holds {_amount(project.corpus.take(rows))}."


def homework_contents(project: Project | None, progress: Progress) -> tuple[str, str, str]:
    """What the student's file will hold, what the teacher's will, and a warning if one is due.

    Without a project, the homework is on the playground.
    """
    test = project and _test_corpus(project, progress)
    given = (
        f"{_amount(_student_corpus(project, progress))}, the recipe" if project else "The playground's set-up"
    )
    students = f"{given}, the steps and the questions. It has no answers{', and no test texts' * bool(test)}."
    if not (project and test):
        lack = (
            "This project has no test set, so hand-ins will get no test score. To get one, press "
            "the split on the Corpus card, and keep some texts for testing."
        )
        return students, "The same, with your answers. You need it for marking.", lack * bool(project)
    opening = " Saving it counts as opening the test set." * bool(len(_split(project, progress).test))
    teachers = f"The same, with your answers and the test set of {_amount(test)}. You need it for marking."
    return students, teachers + opening, not_secret(test, progress)
