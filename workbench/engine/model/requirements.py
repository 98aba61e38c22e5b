"""What a saved recipe needs beyond Workbench itself, and what stands in for a plug-in that is absent."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.blocks import Block
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template, TemplateFile
from workbench.engine.features.templates.files import superseded
from workbench.engine.features.text.source import Source
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.model import template_files
from workbench.engine.model.recipe import DEFAULT_LEARNER, Recipe

# The libraries whose versions can change a text's features, by the extra that brings them.
_LIBRARIES = {"syntax": ("spacy",), "embeddings": ("onnxruntime", "tokenizers")}


@dataclass(frozen=True)
class _Absent(Configurable):
    """Keeps a missing plug-in's name and options, so that its runs are listed and saved again unchanged."""

    saved: ClassVar[dict[str, Any]]
    cure: ClassVar[str]

    def values(self) -> dict[str, Any]:
        return self.saved


@dataclass(frozen=True)
class _AbsentTemplate(_Absent, Template):
    def unavailable(self, corpus: Corpus) -> str:
        return superseded(self) or f"is not installed here in the version that made this run: {self.cure}"

    def blocks(self, source: Source) -> list[Block]:
        raise WorkbenchError(f"The template {self.name} {self.unavailable(source.corpus)}.")


@dataclass(frozen=True)
class _AbsentLearner(_Absent, Learner):
    def conflict(self) -> str:
        return (
            f"The learner {self.name} is not installed here in the version that made this run: {self.cure}."
        )

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        raise WorkbenchError(self.conflict())


def requirements(recipe: Recipe) -> dict[str, str]:
    """Each extra, outside model and plug-in that the recipe needs, with how to get it."""
    needs = {need: cure for each in recipe.templates for need, cure in each.requirements().items()}
    parts: list[Configurable] = [*recipe.templates, recipe.learner]
    for part in parts:
        if isinstance(part, Template) and part.file:
            needs[part.name] = f"supply the template file {part.file}"
        elif isinstance(part, _Absent):
            needs[part.name] = part.cure
        elif (module := type(part).__module__).partition(".")[0] != "workbench":
            needs[part.name] = _plug_in_cure(module)
    return needs


def _plug_in_cure(module: str) -> str:
    from importlib.metadata import entry_points

    for group in ("workbench.templates", "workbench.learners"):
        for point in entry_points(group=group):
            if point.dist and point.module.partition(".")[0] == module.partition(".")[0]:
                return f"install the package {point.dist.name} (version {point.dist.version})"
    return f"first run the Python code that registers it ({module})"


def library_versions(recipe: Recipe) -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    names = ["numpy", "PyStemmer"] if recipe.options.stemming else ["numpy"]
    names += [name for need in requirements(recipe) for name in _LIBRARIES.get(need, (need,))]
    found = {}
    for name in names:
        with contextlib.suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _cure(name: str, requires: Mapping[str, str]) -> str:
    return " ".join(requires.get(name, "upgrade Workbench").split())[:200]


def check_requirements(saved: Mapping[str, Any], requires: Mapping[str, str]) -> None:
    """Refuse a model's recipe, saying what to install, unless this Workbench gives the very same features."""
    if (name := saved["learner"]) not in LEARNERS:
        raise WorkbenchError(f"it needs the learner {name:.60}: {_cure(name, requires)}.")
    for name in saved["templates"]:
        template_files.check_file(saved, name)
        if name not in TEMPLATES:
            raise WorkbenchError(f"it needs the template {name:.60}: {_cure(name, requires)}.")
        version = saved["template_versions"][name]
        if version < TEMPLATES[name].version and "version" not in TEMPLATES[name].options():
            raise WorkbenchError(
                f"it needs version {version} of the template {name}, and this is version "
                f"{TEMPLATES[name].version}. Install the earlier one, or train the model again."
            )


def recipe_with_stand_ins(saved: Mapping[str, Any], requires: Mapping[str, str]) -> Recipe:
    """A saved recipe in which whatever cannot be made here refuses to run, and says why."""

    def stand_in(base: type, name: str, options: dict[str, Any], **more: Any) -> Any:
        details = {
            "name": str(name),
            "title": str(name),
            "saved": dict(options),
            "cure": _cure(name, requires),
        }
        return type(base.__name__, (base,), details | more)()

    templates: list[Template] = []
    for name in saved["templates"]:
        try:
            own = {
                key: saved[key]
                for key in ("template_options", "template_versions", template_files.KEY)
                if key in saved
            }
            templates += Recipe.from_json({"templates": [name], **own}).templates
        except WorkbenchError:
            version, file = int(saved["template_versions"][name]), template_files.saved_file(saved, name)
            more = {"file": file, "section": "Your own", "title": ""} if file else {}
            templates.append(
                stand_in(_AbsentTemplate, name, saved["template_options"][name], version=version, **more)
            )
    try:
        learner = LEARNERS[saved["learner"]]().with_values(saved["learner_options"])
    except WorkbenchError:
        learner = stand_in(_AbsentLearner, saved["learner"], saved["learner_options"])
    rest = Recipe.from_json({**saved, "templates": [], "learner": DEFAULT_LEARNER, "learner_options": {}})
    return replace(rest, templates=tuple(templates), learner=learner)


def absent_parts(recipe: Recipe) -> dict[str, str]:
    """The names of a recipe's missing plug-ins, with how to get them."""
    parts = (*(each for each in recipe.templates if not each.file), recipe.learner)
    return {part.name: part.cure for part in parts if isinstance(part, _Absent)}


def awaited_files(recipe: Recipe) -> list[TemplateFile]:
    """The template files that a saved recipe names, and that the user has not supplied."""
    return [each.file for each in recipe.templates if each.file and isinstance(each, _Absent)]


def with_supplied_files(recipe: Recipe) -> Recipe:
    if not awaited_files(recipe):
        return recipe
    return recipe_with_stand_ins(recipe.to_json(), requirements(recipe))


def without_stand_ins(recipe: Recipe, corpus: Corpus) -> Recipe:
    default = Recipe.default(corpus)
    # A template of the user's own stays, and waits for its file.
    present = [each for each in recipe.templates if each.file or not isinstance(each, _Absent)]
    if len(present) < len(recipe.templates):
        recipe = recipe.with_templates(present or default.templates)
    return replace(recipe, learner=default.learner) if isinstance(recipe.learner, _Absent) else recipe
