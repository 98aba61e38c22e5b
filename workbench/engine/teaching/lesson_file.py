"""Lessons as TOML files, ours among them. docs/teaching-reference.md describes the format."""

import json
import os
import tomllib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.paths import bundled
from workbench.engine.base.registry import Registry
from workbench.engine.runs.worksheet import Worksheet
from workbench.engine.teaching.lessons import (
    AnyLesson,
    CurveLesson,
    LessonCorpus,
    LessonStep,
    PointLesson,
    TextLesson,
)
from workbench.engine.teaching.playground.points import LETTERS, MOST_CLASSES, MOST_POINTS, Points
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.regression import Regression
from workbench.engine.teaching.playground.training import Setup
from workbench.engine.writing.exports import LESSON_SUFFIX

VERSION = 2
MOST_BYTES = 5_000_000
MOST_STEPS, MOST_CHARACTERS, MOST_STEP_POINTS = 50, 1000, 100
_ABOUT = ("unit", "goal", "homework")
# What each key holds. A list has one entry, which says what its items are.
_SHAPE: dict[str, Any] = {
    "version": int,
    "title": str,
    **dict.fromkeys(_ABOUT, str),
    "view": str,
    "corpus": dict.fromkeys(("sample", "text", "format", "name", "seeds"), str),
    "test": dict.fromkeys(("text", "format", "name"), str),
    "recipe": {"learner": str, "templates": [str], "weighting": str, "seed": int, "settings": dict},
    "points": {
        "preset": str,
        "classes": [str],
        "training": [[float]],
        "held-out": [[float]],
        "plots": [str],
        "from-start": bool,
    },
    "curve": dict,
    "learners": [{"name": str, "degree": int, "settings": dict}],
    "steps": [{"text": str, "question": str, "answer": str, "points": int}],
}
_KINDS = {
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}


def _check(value: Any, shape: Any, key: str) -> None:
    kind = shape if isinstance(shape, type) else type(shape)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise WorkbenchError(f'"{key}" must be {_KINDS[kind]}.')
    if isinstance(shape, list):
        for each in value:
            _check(each, shape[0], key)
    elif isinstance(shape, dict):
        for name, each in value.items():
            if name not in shape:
                raise WorkbenchError(
                    f'there is no key "{name:.40}" in {key}. Choose from: {", ".join(shape)}.'
                )
            _check(each, shape[name], name)


def _points(title: str, saved: dict[str, Any]) -> str | Points:
    if "preset" in saved:
        return PRESETS[saved["preset"]].name
    training, classes = saved.get("training", []), tuple(saved.get("classes", LETTERS))
    rows = [*training, *saved.get("held-out", [])]
    if not (0 < len(rows) <= MOST_POINTS and 2 <= len(classes) <= MOST_CLASSES):
        raise WorkbenchError(
            f"give a preset, or up to {MOST_POINTS:,} points of 2 to {MOST_CLASSES} classes."
        )
    for row in rows:
        if len(row) != 3 or row[2] not in range(len(classes)) or not (np.abs(row) < 1e6).all():
            raise WorkbenchError(
                f"a point is [x, y, class], with classes counted from 0, and not {row!s:.60}."
            )
    table = np.array(rows, float)
    points = Points.of(title, table[:, :2], table[:, 2], float(np.ceil(np.abs(table[:, :2]).max() + 0.01)))
    return replace(
        points, held=np.arange(len(rows)) >= len(training), classes=classes, styles=tuple(range(len(classes)))
    )


def _setup(saved: dict[str, Any]) -> Setup:
    usual = Setup.of(saved.get("name", ""), saved.get("degree", 1))
    return replace(usual, learner=usual.learner.with_values(saved.get("settings", {})))


def parse_lesson(text: str) -> AnyLesson:
    saved = tomllib.loads(text)
    if isinstance(version := saved.get("version"), int) and version > VERSION:
        raise WorkbenchError("it was saved by a newer Workbench. Upgrade to open it.")
    _check(saved, _SHAPE, "a lesson")
    title, steps = (
        saved.get("title", "").strip(),
        tuple(LessonStep(**each) for each in saved.get("steps", [])),
    )
    if not (0 < len(title) <= 100 and 0 < len(steps) <= MOST_STEPS):
        raise WorkbenchError(f"give it a title of up to 100 characters, and 1 to {MOST_STEPS} steps.")
    for number, step in enumerate(steps, 1):
        if len(step.text + step.question + step.answer) > MOST_CHARACTERS:
            raise WorkbenchError(f"step {number} has over {MOST_CHARACTERS:,} characters. Divide it.")
        if not 0 <= step.points <= MOST_STEP_POINTS:
            raise WorkbenchError(f"step {number} may have 0 to {MOST_STEP_POINTS} points.")
    about = {key: saved[key] for key in _ABOUT if key in saved}
    if about.get("homework", "student") not in ("student", "teacher"):
        raise WorkbenchError('"homework" must be "student" or "teacher".')
    if sum(key in saved for key in ("corpus", "points", "curve")) != 1:
        raise WorkbenchError("give it exactly one of [corpus], [points] and [curve].")
    if "curve" in saved:
        return CurveLesson(title, steps, Regression().with_values(saved["curve"]), **about)
    if "corpus" in saved:
        return TextLesson(
            title,
            steps,
            LessonCorpus(**saved["corpus"]),
            saved.get("recipe", {}),
            saved.get("view", "overview"),
            LessonCorpus(**saved["test"]) if "test" in saved else None,
            **about,
        )
    points, setups = saved["points"], tuple(map(_setup, saved.get("learners", [])))
    if len(setups) not in (1, 2):
        raise WorkbenchError("a lesson with [points] needs one or two [[learners]].")
    plots, from_start = tuple(points.get("plots", ())), points.get("from-start", False)
    return PointLesson(title, steps, _points(title, points), setups, plots, from_start, **about)


def load_lesson(path: str | os.PathLike[str]) -> AnyLesson:
    try:
        if os.path.getsize(path) > MOST_BYTES:
            raise WorkbenchError(
                f"a lesson may have {MOST_BYTES // 10**6} MB. Share a large corpus as a project."
            )
        return parse_lesson(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise cannot_open(path, error) from error
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise WorkbenchError(f"Cannot open {path}: {error}. A lesson is TOML, saved as UTF-8.") from error
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot open {path}: {error}") from error


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null."""
    return {name: "auto" if value is None else value for name, value in values.items()}


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if value}


def _saved_points(points: str | Points) -> dict[str, Any]:
    if isinstance(points, str):
        return {"preset": points}
    rows = [[*xy, label] for xy, label in zip(points.xy.tolist(), points.labels.tolist(), strict=True)]
    training, held = ([rows[at] for at in np.flatnonzero(points.held == side)] for side in (False, True))
    return {"classes": points.classes, "training": training, "held-out": held}


def write_drawn(points: Points) -> str:
    """As a lesson holds its points, but in JSON, which is quick enough to follow a drag."""
    return json.dumps(_saved_points(points))


def parse_drawn(text: str) -> Points:
    try:
        _check(saved := json.loads(text), _SHAPE["points"], "points")
        points = _points("Your points", saved)
    except (ValueError, RecursionError, WorkbenchError) as error:
        raise WorkbenchError(f"The saved points cannot be read: {error}") from error
    return PRESETS[points].points() if isinstance(points, str) else points


def _saved_setup(setup: Setup) -> dict[str, Any]:
    usual = Setup.of(setup.learner.name).learner.values()
    changed = {name: value for name, value in setup.learner.values().items() if value != usual[name]}
    return _filled({"name": setup.learner.name, "degree": setup.degree, "settings": _settings(changed)})


def lesson_text(lesson: AnyLesson) -> str:
    import tomli_w

    saved: dict[str, Any] = {"version": VERSION, "title": lesson.title}
    saved |= _filled({key: getattr(lesson, key) for key in _ABOUT})
    saved["steps"] = [_filled(asdict(step)) for step in lesson.steps]
    if isinstance(lesson, TextLesson):
        recipe = {**lesson.recipe, "settings": _settings(lesson.recipe.get("settings", {}))}
        saved |= {"view": lesson.tab, "recipe": _filled(recipe), "corpus": _filled(asdict(lesson.corpus))}
        saved |= {"test": _filled(asdict(lesson.test))} if lesson.test else {}
    elif isinstance(lesson, CurveLesson):
        saved["curve"] = lesson.regression.values()
    else:
        shown = {"plots": lesson.views, "from-start": lesson.from_start}
        saved["learners"] = list(map(_saved_setup, lesson.setups))
        saved["points"] = _filled(shown | _saved_points(lesson.points))
    return tomli_w.dumps(saved, multiline_strings=True)


def worksheet_for(lesson: AnyLesson, *, own: bool) -> Worksheet:
    """One with no answers yet. It leaves out the lesson's texts, which its project holds."""
    if isinstance(lesson, TextLesson):
        lesson = replace(lesson, corpus=LessonCorpus(), test=None)
    return Worksheet(lesson_text(lesson), own)


def lesson_of(worksheet: Worksheet) -> AnyLesson:
    try:
        return parse_lesson(worksheet.lesson)
    except (ValueError, RecursionError) as error:
        raise WorkbenchError(f"The project's lesson cannot be read: {error}") from error


# A file's name is its place in the menu, a hyphen, and the lesson's name.
LESSONS: Registry[AnyLesson] = Registry(
    "lesson",
    [
        replace(load_lesson(path), name=path.stem.partition("-")[2])
        for path in sorted((bundled("resources") / "lessons").glob(f"*{LESSON_SUFFIX}"))
    ],
)


def course() -> dict[str, list[AnyLesson]]:
    """Our lessons in their order, by unit."""
    units: dict[str, list[AnyLesson]] = {}
    for lesson in LESSONS:
        units.setdefault(lesson.unit, []).append(lesson)
    return units
