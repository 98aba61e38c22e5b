"""The groups of flags that several subcommands share."""

import dataclasses
import functools
import inspect
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from workbench.cli.interrupts import on_ctrl_c
from workbench.cli.output import print_assumptions
from workbench.cli.wildcards import expanded, expanded_to_one
from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.files import load_templates, write_starter
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.reading.read import ReadOptions
from workbench.engine.workflows.project_corpus import starting_recipe
from workbench.engine.workflows.sources import Sources
from workbench.engine.writing.exports import EXPORTS, Destination
from workbench.engine.writing.inputs import note_input

CorpusPaths = Annotated[
    list[str],
    Argument(
        metavar="CORPUS...",
        help="Files, a folder, an archive, a project, a lesson, or a sample such as sample:spam.",
        callback=expanded,
    ),
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A saved model.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
TestPath = Annotated[
    str | None,
    Option(
        "--test",
        metavar="CORPUS",
        help="Train on the whole of the first corpus, and score the model on this one.",
        callback=expanded_to_one,
    ),
]
CodebookPath = Annotated[
    str | None,
    Option(
        "--codebook",
        metavar="FILE",
        help="Also learn from this table of class names and descriptions. The corpus then needs no labels.",
    ),
]
Folds = Annotated[
    int | None,
    Option(
        "--cv",
        metavar="K",
        help="Cross-validate: divide the corpus into K parts, and score each with a model trained on the "
        "others.",
    ),
]
OpenTest = Annotated[
    bool,
    Option(
        "--open-test", help="Score on the test set, which is otherwise kept aside. Do this once, at the end."
    ),
]
Scheduler = Annotated[
    str,
    Option(
        metavar="ADDRESS",
        help="Do the work on the Dask cluster at this address. Your texts are sent to it, so you "
        "must trust it.",
        callback=lambda address: address.strip(),
    ),
]


TemplateFilePaths = Annotated[
    list[Path] | None,
    Option(
        "--template-file",
        metavar="FILE.py",
        help="Run this Python file, which defines your own templates. Repeat the flag for more files.",
    ),
]


def file_templates(paths: Sequence[Path] | None) -> list[type[Template]]:
    progress = Progress()
    with on_ctrl_c(progress.cancel):
        return [kind for path in paths or () for kind in load_templates(path, progress)]


def destination(export: str, out: Path | None) -> Destination | None:
    """Where an optional --out leads, refused at once if it cannot be written."""
    return None if out is None else EXPORTS[export].to(out)


def out_option(export: str, help: str) -> Any:
    suffixes = list(EXPORTS[export].formats)
    return Option(metavar=f"FILE{suffixes[0]}", help=f"{help}: {', '.join(suffixes)}.")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is a dataclass of flags into those flags, and gather them for the call."""
    parameters = list(inspect.signature(command).parameters.values())
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if dataclasses.is_dataclass(each.annotation)
    }

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{flag.name: given.pop(flag.name) for flag in dataclasses.fields(group)})
        command(**given)
        # Afterwards, so that a refusal stays one message.
        for group in given.values():
            print_assumptions(group.assumed if isinstance(group, Reading) else ())

    spread = [each for each in parameters if each.name not in groups]
    spread += [flag for group in groups.values() for flag in inspect.signature(group).parameters.values()]
    spread = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in spread]
    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in spread}
    return gathered


def _pairs(flag: str, form: str, given: Sequence[str] | None) -> list[tuple[str, str]]:
    for each in given or ():
        if "=" not in each:
            raise WorkbenchError(f'{flag} takes {form}, not "{each}".')
    return [(key.strip(), value) for key, _, value in (each.partition("=") for each in given or ())]


def _named(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True)
class Reading:
    """How a corpus is read. Whatever is not given is guessed."""

    format: Annotated[str | None, _named("NAME", "The file format, such as csv or conll.")] = None
    encoding: Annotated[str | None, _named("NAME", "The encoding of the file, such as utf-8 or cp1252.")] = (
        None
    )
    delimiter: Annotated[
        str | None,
        _named("CHAR", "What separates the columns: a character, or tab, comma, semicolon, pipe or space."),
    ] = None
    quote: Annotated[str | None, _named("CHAR", "The character that quotes a cell, or none.")] = None
    header: Annotated[
        str | None,
        _named(
            "[ROW]", "The row that holds the column names, counted from 1. Give none if there is no such row."
        ),
    ] = None
    sheet: Annotated[str | None, _named("NAME", "The sheet of a workbook to read, by name or number.")] = None
    text_column: Annotated[
        list[str] | None,
        _named(
            "NAME",
            "The column that holds the texts, by name or by number from 1. Repeat the flag to "
            "join several columns.",
        ),
    ] = None
    label_column: Annotated[str | None, _named("NAME", "The column that holds the labels, or none.")] = None
    group_column: Annotated[
        str | None,
        _named(
            "NAME",
            "Documents with the same value in this column are never divided between training and testing.",
        ),
    ] = None
    role: Annotated[
        list[str] | None, _named("COLUMN=ROLE", "Say what a column is for, such as notes=ignored.")
    ] = None
    map_label: Annotated[
        list[str] | None,
        _named("OLD=NEW", "Rename a class, or merge it into another. Repeat the flag for more classes."),
    ] = None
    multi_label: Annotated[
        str | None,
        _named(
            "first|whole|LABEL",
            "What to do if a cell has several labels: keep the first, take the whole cell as one "
            "label, or ask only whether LABEL is among them.",
        ),
    ] = None
    target: Annotated[
        str | None, _named("WORD", "Treat the labels as senses of this word, in any of its forms.")
    ] = None
    key: Annotated[str | None, _named("FILE", "The file of correct answers for a Senseval corpus.")] = None
    join: Annotated[
        str | None,
        _named(
            "line|COLUMN",
            "How to match a file of labels to a file of texts: line by line, or by a column that both have.",
        ),
    ] = None

    @property
    def options(self) -> ReadOptions:
        given = dataclasses.asdict(self)
        given["roles"] = dict(_pairs("--role", "COLUMN=ROLE", given.pop("role")))
        given["map_label"] = dict(_pairs("--map-label", "OLD=NEW", self.map_label))
        header = (self.header or "auto").lower()
        words = {"auto": None, "yes": True, "true": True, "no": False, "none": False, "false": False}
        given["header"] = int(header) if header.isdecimal() else words.get(header, -1)
        return ReadOptions(**given)

    def sources(self, paths: Sequence[str], test: str | None = None, codebook: str | None = None) -> Sources:
        return Sources(tuple(paths), self.options, test, self.assumed.extend, codebook)

    @functools.cached_property
    def assumed(self) -> list[str]:
        """What the reading of those sources has assumed so far."""
        return []


@dataclass(frozen=True)
class RecipeFlags:
    learner: Annotated[str | None, _named("NAME", "The learner, such as svm, maxent or naive-bayes.")] = None
    settings: Annotated[
        list[str] | None,
        _named(
            "OPTION=VALUE",
            "Set an option, such as C=10. For one template's option, write TEMPLATE.option. "
            "Repeat the flag for more options.",
            "--set",
        ),
    ] = None
    templates: Annotated[
        str | None,
        _named("A,B", "The feature templates, with commas between them. The default depends on the corpus."),
    ] = None
    weighting: Annotated[
        str | None,
        _named("NAME", "How counts become feature values: count, binary, tfidf or tfidf-textbook."),
    ] = None
    seed: Annotated[
        int | None, _named("N", "The random seed. The same seed gives the same split and the same shuffling.")
    ] = None
    split: Annotated[
        str | None,
        _named("70/15/15", "The percentages of the texts for the training, validation and test sets."),
    ] = None
    recipe: Annotated[
        Path | None, _named("FILE.json", "Start from a recipe saved by train --json. Other flags change it.")
    ] = None
    template_file: TemplateFilePaths = None

    def __post_init__(self) -> None:
        """The files are run first, since a project that needs them may be the corpus."""
        for path in self.template_file or ():
            if path.suffix == ".py" and not os.path.lexists(path.expanduser()):
                write_starter(path.expanduser())
                raise WorkbenchError(
                    f"There was no {path}, so Workbench wrote an example template there. Edit it, and run "
                    "this again."
                )
        file_templates(self.template_file)

    def build(self, corpus: Corpus, *, from_codebook: bool = False) -> Recipe:
        start = self._saved(self.recipe) if self.recipe else starting_recipe(corpus)
        if from_codebook:
            from workbench.engine.workflows.codebooks import codebook_recipe

            start = codebook_recipe(start, corpus)
        return build_recipe(
            start,
            learner=self.learner,
            templates=self.templates,
            own=file_templates(self.template_file),
            weighting=self.weighting,
            seed=self.seed,
            split=self.split,
            settings=parse_settings(self.settings),
            classes=corpus.classes,
        )

    @staticmethod
    def _saved(path: Path) -> Recipe:
        try:
            note_input(path)
            saved = json.loads(path.read_bytes())
            # The whole output of `train --json` will do.
            return Recipe.from_json(saved.get("recipe", saved) if isinstance(saved, dict) else saved)
        except OSError as error:
            raise cannot_open(path, error) from error
        except WorkbenchError as error:
            raise WorkbenchError(f"{path}: " + str(error)) from error
        except (ValueError, RecursionError) as error:
            raise WorkbenchError(
                f"{path} is not JSON ({error}). Give the output of `train --json`."
            ) from error


def parse_settings(given: Sequence[str] | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for key, value in _pairs("--set", "OPTION=VALUE", given):
        # OPTION+=VALUE adds a line, since cmd.exe cannot pass a line break.
        name = key.removesuffix("+")
        settings[name] = f"{settings[name]}\n{value}" if name != key and name in settings else value
    return settings
