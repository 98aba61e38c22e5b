"""The labels given since a project was last written, a line each, so that a kill loses none of them."""

import contextlib
import json
from pathlib import Path
from typing import Any

from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.runs.project import Project

Entry = dict[str, Any]


def relabelled(project: Project, change: Relabelling, description: str) -> Entry:
    return {"step": project.steps, "edit": description, **change.to_json()}


def stepped(project: Project, back: bool) -> Entry:
    return {"step": project.steps, "back": back}


def append(path: Path, entry: Entry) -> None:
    with path.open("a", encoding="ascii") as file:
        # The break comes first, so that a line that a kill cut short spoils no later one.
        file.write("\n" + json.dumps(entry))


def replay(path: Path, project: Project) -> None:
    """Take each step that follows on from the project as it stands."""
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with contextlib.suppress(ValueError, LookupError, TypeError):
            entry = json.loads(line)
            if entry["step"] != project.steps + 1:
                continue
            if "back" in entry:
                project.step(entry["back"])
            else:
                project.relabel(Relabelling.from_json(entry, len(project.corpus)), str(entry["edit"]))
