"""Project files. docs/file-layout.md describes the format."""

import contextlib
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.splits import Protocol
from workbench.engine.labelling.query import without_operators
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.requirements import (
    absent_parts,
    awaited_files,
    recipe_with_stand_ins,
    requirements,
    without_stand_ins,
)
from workbench.engine.reading.workbooks import with_workbook
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.project import Project, Revision, RunRecord
from workbench.engine.storage.batch_packing import pack_batch, unpack_batch
from workbench.engine.storage.corpus_packing import Packer, Unpacker
from workbench.engine.storage.run_packing import pack_run, unpack_run
from workbench.engine.storage.save_lock import save_lock
from workbench.engine.storage.seal_packing import pack_seal, unpack_seal
from workbench.engine.storage.worksheet_packing import pack_coursework, unpack_coursework
from workbench.engine.writing.archive import SUFFIXES, check_archive_destination, read_archive, write_archive
from workbench.engine.writing.conflicts import Conflict, check_unchanged, move_aside, stamp_of
from workbench.engine.writing.inputs import note_source

PROJECT_SUFFIX = SUFFIXES["project"]
PROJECT_VERSION = 3


def snapshot(project: Project) -> Project:
    """A copy that another thread can read while this one goes on changing. Corpora and runs are shared."""
    copies = {record: replace(record) for record in project.records}
    return replace(
        project,
        records=list(copies.values()),
        pinned=project.pinned and copies[project.pinned],
        seal=project.seal.copy(),
        undo=list(project.undo),
        redo=list(project.redo),
    )


def save_project(
    project: Project,
    path: str | os.PathLike[str],
    progress: Progress,
    *,
    compressed: bool = True,
    keep_other: bool = False,
) -> Path | None:
    """A file of other work is a `Conflict`. With `keep_other` it is renamed, and its new name returned."""
    kept, locks = None, contextlib.ExitStack()

    def last_check(draft: Path) -> None:
        nonlocal kept
        project.stamps.add(stamp_of(draft))
        # Held until the file is replaced, or two programs could both pass this check.
        locks.enter_context(save_lock(path))
        try:
            check_unchanged(path, project.stamps)
        except Conflict:
            if not keep_other:
                raise
            kept = move_aside(path)

    check_archive_destination(path, "project")
    if not keep_other:
        check_unchanged(path, project.stamps)
    progress.update("Saving the project", 0)
    packer, recipe = Packer(progress), _splittable_recipe(project, progress.quiet())
    index_of = {experiment: number for number, experiment in enumerate(project.experiments)}
    recipes = dict.fromkeys([recipe, *(each.run.recipe for each in project.records)])

    def edits(revisions: list[Revision]) -> list[dict[str, Any]]:
        return [
            {
                "edit": each.edit,
                "corpus": index_of[each.experiment] if each.experiment else None,
                "relabelling": each.relabelling and each.relabelling.to_json(),
            }
            for each in checked(revisions, progress)
        ]

    reading = {
        name: _absolute(str(value)) if name == "key" and value else value
        for name, value in project.reading.items()
    }
    header = {
        "sources": list(map(_absolute, project.sources)),
        "reading": json.loads(json.dumps(reading, default=str)),
        "requires": {need: cure for each in recipes for need, cure in requirements(each).items()},
        "recipe": recipe.to_json(),
        **pack_seal(project.seal.copy(), packer),
        "pinned": project.pinned and project.pinned.number,
        "steps": project.steps,
        **pack_coursework(project, packer),
        "undo": edits(project.undo),
        "redo": edits(project.redo),
        "corpora": [packer.corpus(experiment.corpus) for experiment in index_of],
        "batches": [
            pack_batch(replace(each, paths=tuple(map(_absolute, each.paths))), packer)
            for each in project.batches
        ],
        "runs": [
            {
                "number": each.number,
                "title": each.title,
                "note": each.note,
                "corpus": index_of[each.run.experiment],
                **pack_run(each.run, packer),
            }
            for each in project.records
        ],
    }
    members = packer.members(progress)
    with locks:
        write_archive(
            path,
            "project",
            PROJECT_VERSION,
            header,
            members,
            progress,
            compressed=compressed,
            last_check=last_check,
        )
    return kept


def _absolute(source: str) -> str:
    """So that the file is known from any folder. A sample's name stays as it is."""
    path = os.path.expanduser(source)
    return os.path.abspath(path) if os.path.exists(path) else source


def _protect_sources(project: Project, path: str | os.PathLike[str]) -> None:
    """A relative source may start from any folder above the project, or have moved along with it."""
    folders = Path(os.path.realpath(path)).parents
    batches = (path for each in project.batches for path in each.paths)
    for source in filter(None, [*project.sources, *batches, str(project.reading.get("key") or "")]):
        named = Path(os.path.expanduser(source))
        # "." or ".." would be found from everywhere, and so protect the whole disk.
        if named.name not in ("", ".."):
            for location in {named, folders[0] / named.name, *(folder / named for folder in folders)}:
                note_source(location)


def _splittable_recipe(project: Project, progress: Progress) -> Recipe:
    """The present recipe, with the latest protocol that works: a project that cannot be split cannot open."""
    earlier = [each.run.recipe.protocol for each in reversed(project.records)]
    for protocol in dict.fromkeys([project.recipe.protocol, *earlier, Protocol()]):
        recipe = replace(project.recipe, protocol=protocol)
        try:
            project.experiment.split(recipe, progress)
        except WorkbenchError:
            continue
        return recipe
    return replace(project.recipe, protocol=Protocol("none"))


def _revisions(saved: list[dict[str, Any]], experiments: dict[int, Experiment]) -> list[Revision]:
    """Read from the present outwards, since a change of labels applies to the revision before it."""
    revisions, documents = [], len(experiments[0].corpus)
    for each in reversed(saved):
        change = Relabelling.from_json(each["relabelling"], documents) if each.get("relabelling") else None
        whole = None if change and each["corpus"] is None else experiments[each["corpus"]]
        documents = len(whole.corpus) if whole else documents
        revisions.append(Revision(str(each["edit"]), whole, change))
    return revisions[::-1]


def _keep_rules_meaning(header: dict[str, Any]) -> None:
    """Before format 3, AND, OR and NOT were ordinary words in a rule."""
    changes = (each.get("relabelling") for each in (*header["undo"], *header["redo"]))
    for holder in filter(None, (*header["corpora"], *changes)):
        if holder.get("rules"):
            holder["rules"] = [(label, without_operators(pattern)) for label, pattern in holder["rules"]]


def load_project(
    path: str | os.PathLike[str], progress: Progress, *, with_sources: bool = True
) -> tuple[Project, list[str]]:
    """The project, and a warning for each plug-in that it used and that is absent here.

    Unless `with_sources`, the paths that it names are not looked up: one may lead to another computer.
    """
    # Taken first, so that a save from elsewhere during the reading counts as a change.
    stamp = stamp_of(path)
    with read_archive(path, "project", PROJECT_VERSION, progress) as (header, arrays):
        if header["version"] < 3:
            _keep_rules_meaning(header)
        if not with_sources:
            header |= {"sources": [], "reading": {}}
        unpacker, requires = Unpacker(arrays, progress), header["requires"]
        experiments: dict[int, Experiment] = {}
        for number, corpus in enumerate(header["corpora"]):
            experiments[number] = Experiment(
                with_workbook(unpacker.corpus(corpus), header["sources"], header["reading"]),
                experiments.get(0),
            )
        records = {}
        for saved in header["runs"]:
            progress.check()
            run = unpack_run(saved, experiments[saved["corpus"]], requires, unpacker)
            records[saved["number"]] = RunRecord(
                int(saved["number"]), str(saved["title"]), run, str(saved["note"])
            )
        undo, redo = (_revisions(header[name], experiments) for name in ("undo", "redo"))
        recipe = recipe_with_stand_ins(header["recipe"], requires)
        project = Project(
            experiments[0],
            without_stand_ins(recipe, experiments[0].corpus),
            records=list(records.values()),
            pinned=None if header["pinned"] is None else records[header["pinned"]],
            seal=unpack_seal(header, list(records.values()), unpacker, progress),
            undo=undo,
            redo=redo,
            sources=tuple(map(str, header["sources"])),
            reading=dict(header["reading"]),
            stamps={stamp},
            steps=int(header.get("steps", 0)),
            batches=tuple(unpack_batch(each, records, unpacker) for each in header.get("batches", ())),
            **unpack_coursework(header, unpacker),
        )
    _protect_sources(project, path)
    recipes = [recipe, *(each.run.recipe for each in project.records)]
    absent = {name: cure for each in recipes for name, cure in absent_parts(each).items()}
    waiting: list[str] = [
        Message(
            f"{Path(path).name} needs the template file {file}.", "If you trust it, {give template_file}."
        )
        for file in dict.fromkeys(
            awaited_files(recipe) or [file for each in recipes[::-1] for file in awaited_files(each)][:1]
        )
    ]
    return project, waiting + [
        f'"{name}" is not installed here, so the recipe goes without it. The runs that used it keep their '
        f"scores. To train them again, {cure}."
        for name, cure in absent.items()
    ]
