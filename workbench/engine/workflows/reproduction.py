"""The command, and the Python script, that give a run's score again."""

import os
import pprint
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.engine.base.commands import command_line
from workbench.engine.base.options import show_value
from workbench.engine.base.version import __version__
from workbench.engine.model.recipe import Recipe
from workbench.engine.reading.samples import PREFIX
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.run import Run
from workbench.engine.storage.project_file import PROJECT_SUFFIX

_SCRIPT = """\
# Scores a recipe with Workbench. Version {version} gave {score}.
import workbench

{reading}
recipe = {recipe}
run = workbench.evaluate(corpus, recipe=recipe{files}{scoring})
print("accuracy", run.accuracy)
print("macro-F1", run.macro_f1)
print("main score", run.main_score)
"""


def file_stem(name: str) -> str:
    """A corpus's name as the start of a file's name on any system."""
    return re.sub(r"[^\w.-]+", "-", os.path.splitext(name)[0])[:40].strip(".-") or "corpus"


@dataclass(frozen=True)
class Reproduction:
    run: Run
    paths: tuple[str, ...]
    # The reading options that were given, by the names of `ReadOptions`.
    reading: Mapping[str, Any]
    # A separate corpus that was scored on.
    test: str | None = None
    # The project file that has to hold the run, when its corpus is not simply that of some files.
    project_file: str | None = None
    # The recipe that `paths` bring with them, if they are a project.
    start: Recipe | None = None

    @classmethod
    def of(cls, project: Project, record: RunRecord, saved_as: str | None = None) -> "Reproduction":
        """From the project's file if it has one; else from its sources, if they give the run's split."""
        as_read = record.run.experiment is project.as_read and record.run.corpus not in project.seal.overruled
        as_read = as_read and not record.run.corpus.codebook
        at_hand = all(path.startswith(PREFIX) or os.path.exists(path) for path in project.sources)
        if saved_as is None and project.sources and at_hand and as_read:
            return cls(record.run, project.sources, project.reading)
        file = saved_as or file_stem(project.corpus.name) + PROJECT_SUFFIX
        return cls(record.run, (f"{file}:{record.number}",), {}, project_file=file, start=record.run.recipe)

    @property
    def _opens_test(self) -> bool:
        return self.run.split.scores_test and self.test is None

    @property
    def _template_files(self) -> list[str]:
        return list(
            dict.fromkeys(each.file.path or each.file.name for each in self.run.recipe.templates if each.file)
        )

    @property
    def _options(self) -> dict[str, Any]:
        given = {name: value for name, value in self.reading.items() if value not in (None, {})}
        if column := given.pop("target_column", None):
            given["roles"] = {**given.get("roles", {}), column: "target"}
        return {name: os.fspath(value) if name == "key" else value for name, value in given.items()}

    def command(self) -> str:
        paths = [f"./{path}" if path.startswith("-") else path for path in self.paths]
        words = ["workbench", "train", *paths, *self._reading_flags()]
        words += [] if self.start == self.run.recipe else self._recipe_flags()
        words += [word for path in self._template_files for word in ("--template-file", path)]
        words += ["--open-test"] if self._opens_test else []
        words += ["--test", self.test] if self.test else []
        return command_line(words)

    def _reading_flags(self) -> Iterator[str]:
        for name, value in self._options.items():
            flag = "--role" if name == "roles" else f"--{name.replace('_', '-')}"
            if isinstance(value, Mapping):
                yield from (word for old, new in value.items() for word in (flag, f"{old}={new}"))
            elif isinstance(value, list | tuple):
                yield from (word for each in value for word in (flag, each))
            else:
                shown = show_value(value) if isinstance(value, bool) else str(value)
                yield from (flag, {"\t": "tab", " ": "space", "": "none"}.get(shown, shown))

    def _recipe_flags(self) -> list[str]:
        recipe = self.run.recipe
        named = {
            "learner": recipe.learner.name,
            "templates": ",".join(recipe.template_names),
            "weighting": recipe.weighting,
        }
        flags = [word for name, value in named.items() for word in (f"--{name}", value)]
        start = self.start or Recipe.default(self.run.corpus)
        flags += ["--seed", str(recipe.seed)] if recipe.seed != start.seed else []
        # Options that the flags above would inherit have to be set too.
        start = start.with_learner(recipe.learner.name).with_templates(recipe.template_names)
        for key in {**start.settings(), **recipe.settings()}:
            owner, found = recipe.find_option(key)
            value = getattr(owner, found.field)
            first, *more = (repr(value) if isinstance(value, float) else show_value(value)).split("\n")
            flags += ["--set", f"{key}={first}"]
            flags += [word for line in more for word in ("--set", f"{key}+={line}")]
        return flags

    def script(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        reading = f"corpus = workbench.read({', '.join(map(repr, self.paths))}{options})"
        if self.test:
            reading += f"\ntest = workbench.read({self.test!r}{options})"
        run = self.run
        return _SCRIPT.format(
            version=__version__,
            score=f"{run.score_name} {run.measured.main.value!r}" if run.measured else "no score",
            reading=reading,
            recipe=pprint.pformat(run.recipe.to_json(), sort_dicts=False, compact=True, width=100).replace(
                "\n", "\n" + " " * len("recipe = ")
            ),
            files=f", template_file={self._template_files!r}" if self._template_files else "",
            scoring=", test=test" if self.test else ", open_test=True" if self._opens_test else "",
        )
