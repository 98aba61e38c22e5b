"""Checking a caller's arguments, and turning them into what the engine takes."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import as_cell
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.files import load_templates
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.reading.codebooks import read_codebook
from workbench.engine.reading.read import ReadOptions
from workbench.engine.workflows.codebooks import codebook_recipe, described, unread_codebook
from workbench.engine.workflows.project_corpus import starting_recipe


def read_options(arguments: Mapping[str, Any]) -> ReadOptions:
    if unknown := arguments.keys() - vars(ReadOptions()).keys():
        raise WorkbenchError(f"There is no reading option named {min(unknown)}. See help(workbench.read).")
    given = {name: value for name, value in arguments.items() if value is not None}
    for name, value in given.items():
        if name in ("roles", "map_label"):
            if not isinstance(value, Mapping):
                raise WorkbenchError(f"Give {name} as a dictionary, not {value!r:.40}.")
            given[name] = {as_cell(old): as_cell(new) for old, new in value.items()}
        elif name == "text_column" and isinstance(value, list | tuple):
            given[name] = tuple(map(str, value))
        elif name != "header":
            given[name] = str(value)
    return ReadOptions(**given)


def as_paths(paths: Iterable[object]) -> list[str]:
    return [as_path(path) for some in paths for path in (some if isinstance(some, list | tuple) else [some])]


def as_path(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise WorkbenchError(f"Give a file's path, not {path!r:.40}.")
    return os.fsdecode(path)


def recipe_for(
    corpus: Corpus,
    saved: Mapping[str, Any] | Recipe | None,
    learner: str | None,
    templates: Iterable[str | Template] | None,
    weighting: str | None,
    options: dict[str, Any],
    from_codebook: bool = False,
) -> Recipe:
    _check_corpus(corpus)
    named: dict[str, Any] = {name: options.pop(name) for name in ("seed", "split") if name in options}
    files = options.pop("template_file", None) or ()
    paths = files if isinstance(files, list | tuple) else [files]
    named["own"] = [kind for path in paths for kind in load_templates(as_path(path))]
    if not isinstance(saved, Recipe):
        saved = starting_recipe(corpus) if saved is None else Recipe.from_json(saved)
    saved = codebook_recipe(saved, corpus) if from_codebook else saved
    built = build_recipe(
        saved,
        learner=learner,
        templates=templates,
        weighting=weighting,
        **named,
        settings=options,
        classes=corpus.classes,
    )
    for note in unread_codebook(built) if from_codebook else ():
        warnings.warn(note, stacklevel=3)
    return built


def _check_corpus(corpus: object) -> None:
    if not isinstance(corpus, Corpus):
        raise WorkbenchError(
            "Give a Corpus, from workbench.read(path) or workbench.Corpus.from_texts(texts, labels)."
        )


def with_codebook(corpus: Corpus, codebook: object) -> Corpus:
    if codebook is None:
        return corpus
    _check_corpus(corpus)
    if isinstance(codebook, Mapping):
        given = (Definition(as_cell(name).strip(), as_cell(text)) for name, text in codebook.items())
        codebook = Codebook(tuple(each for each in given if each.name))
    elif not isinstance(codebook, Codebook):
        codebook = read_codebook(as_path(codebook), Progress())
    joined = described(corpus, codebook)
    for note in joined.warnings:
        if note not in corpus.warnings:
            warnings.warn(note, stacklevel=3)
    return joined


def as_test(test: object) -> Corpus | None:
    if test is not None and not isinstance(test, Corpus):
        raise WorkbenchError("Give test as a Corpus, such as test=workbench.read(path).")
    return test


def as_model(model: object) -> Model:
    if not isinstance(model, Model):
        raise WorkbenchError("Give a Model, from workbench.train(corpus) or workbench.load_model(path).")
    return model
