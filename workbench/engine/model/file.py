"""Saving and reading a model's contents. docs/file-layout.md describes the format."""

import math
import os
from typing import Any, get_args

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import map_words
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.kinds import Kind
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.learners import parameters_from_saved
from workbench.engine.learners.wrappers.per_label import LabelScores
from workbench.engine.model.classifier import Calibration, Classifier, ModelContents
from workbench.engine.model.held_out_scores import HeldOutScores
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.requirements import check_requirements, library_versions, requirements
from workbench.engine.model.task_arrays import MOST_TASKS_APART, by_task, joined
from workbench.engine.writing.archive import nested, read_archive, within, write_archive
from workbench.engine.writing.strict_json import strict

MODEL_VERSION = 3


def save_model(model: ModelContents, path: str | os.PathLike[str], progress: Progress) -> None:
    def calibrated(task: Classifier, progress: Progress) -> float:
        task.calibration.held_out(progress)
        return task.calibration.scale(progress)

    scales = map_words(
        calibrated, list(model.tasks.values()), model.documents, progress.part(0, 0.8), "Calibrating word"
    )
    tasks, arrays = [], dict[str, Array]()
    for number, (name, task) in enumerate(model.tasks.items()):
        progress.check()
        space, space_arrays = task.preprocessor.to_saved()
        parameters, parameter_arrays = task.parameters.to_saved()
        arrays |= nested(f"tasks/{number}/features", space_arrays)
        arrays |= nested(f"tasks/{number}/parameters", parameter_arrays)
        if record := task.calibration.held_out(progress):
            arrays |= nested(f"tasks/{number}/held-out", record.arrays())
        tasks.append(
            {
                "name": name,
                "classes": task.classes,
                "class_counts": task.class_counts,
                "documents": task.documents,
                "target_forms": task.target_forms,
                "scale": scales[number],
                "chosen": strict(task.chosen),
                "facts": {fact: float(value) for fact, value in task.facts.items() if math.isfinite(value)},
                "features": space,
                "parameters_kind": task.parameters.kind,
                "parameters": parameters,
            }
        )
    # The target words of a transformer share its encoder, which is written once.
    first_named = {id(array): name for name, array in reversed(arrays.items())}
    same = {name: first for name, array in arrays.items() if (first := first_named[id(array)]) != name}
    same = {name: first for name, first in same.items() if arrays[name].size}
    header = {
        "kind": model.kind,
        "multi_label": model.multi_label,
        "learnt_from": model.learnt_from,
        "roles": dict(model.roles),
        "codebook": model.codebook.to_json(),
        "requires": requirements(model.recipe),
        "libraries": library_versions(model.recipe),
        "recipe": model.recipe.to_json(),
        "tasks": tasks,
        "same_arrays": same,
    }
    progress.update("Saving the model", 0.9)
    distinct = {name: array for name, array in arrays.items() if name not in same}
    members = joined(distinct) if len(tasks) > MOST_TASKS_APART else distinct.items()
    write_archive(path, "model", MODEL_VERSION, header, members, progress)


def read_contents(path: str | os.PathLike[str], progress: Progress) -> ModelContents:
    with read_archive(path, "model", MODEL_VERSION, progress) as (header, arrays):
        check_requirements(header["recipe"], header["requires"])
        recipe = Recipe.from_json(header["recipe"])
        own = by_task(arrays, header.get("same_arrays", {}), progress)
        tasks = {
            str(saved["name"]): _load_task(recipe, saved, own[number])
            for number, saved in checked(enumerate(header["tasks"]), progress)
        }
        if not tasks or header["kind"] not in get_args(Kind):
            raise ValueError("tasks")
        roles = {name: str(role) for name, role in header["roles"].items()}
        several = bool(header.get("multi_label"))
        if any(isinstance(task.parameters, LabelScores) != several for task in tasks.values()):
            raise ValueError("parameters")
        codebook = Codebook.from_json(header.get("codebook", ()))
        return ModelContents(
            recipe, tasks, header["kind"], str(header["learnt_from"]), roles, several, codebook
        )


def _load_task(recipe: Recipe, saved: dict[str, Any], arrays: dict[str, Array]) -> Classifier:
    classes, counts = tuple(map(str, saved["classes"])), tuple(map(int, saved["class_counts"]))
    scale = float(saved["scale"])
    if not len(set(classes)) == len(classes) == len(counts) > 0 or not 0 < scale < math.inf:
        raise ValueError("classes")
    space = recipe.preprocessor.from_saved(recipe.features, (saved["features"], within("features", arrays)))
    parameters = parameters_from_saved(
        saved["parameters_kind"],
        (saved["parameters"], within("parameters", arrays)),
        space.size,
        len(classes),
    )
    forms = tuple(map(str, saved["target_forms"]))
    held = within("held-out", arrays)
    return Classifier(
        classes,
        counts,
        space,
        parameters,
        Calibration((scale, HeldOutScores.from_arrays(held, len(classes)) if held else None)),
        forms,
        dict(saved["chosen"]),
        dict(saved["facts"]),
        learnt=int(saved.get("documents", 0)),
    )
