"""The labels given since a project was last written, a line each, so that a kill loses none of them.

The first line says where the project can be had from, in case no autosave is ever finished.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.runs.project import Project

JournalEntry = dict[str, Any]


def opening(project: Project, saved_as: Path | None) -> JournalEntry:
    sources = [os.path.abspath(each) if os.path.exists(each) else each for each in project.sources]
    return {"project": saved_as and os.path.abspath(saved_as), "sources": sources, "reading": project.reading}


def latest_step(project: Project, *, back: bool | None = None) -> JournalEntry:
    """What the project has just done: an edit of labels or, with `back`, an undo or a redo."""
    revision = (project.redo if back else project.undo)[-1]
    entry: JournalEntry = {"step": project.steps, "edit": revision.edit, "pool": project.seal.has_pool}
    entry |= {} if back is None else {"back": back}
    if undo := revision.relabelling:
        # The change itself, and its texts, let it be replayed even if earlier steps are missing.
        rows = list(undo.changes)
        texts = fingerprints(project.corpus, Progress())[rows].tolist()
        entry |= undo.inverse(project.corpus).to_json() | {"rows": rows, "texts": texts}
    return entry


def append(path: Path, entry: JournalEntry) -> None:
    with path.open("a", encoding="ascii") as file:
        # The break comes first, so that a line that a kill cut short spoils no later one.
        file.write("\n" + json.dumps(entry, default=str))


def entries(path: Path) -> Iterator[JournalEntry]:
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with contextlib.suppress(ValueError):
            if isinstance(entry := json.loads(line), dict):
                yield entry


def replay(path: Path, project: Project, progress: Progress) -> None:
    """Take each step that the project lacks. Labels go to their own texts, even if rows have moved."""
    done, in_step = project.steps, True
    for entry in entries(path):
        progress.check()
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if entry["step"] <= done:
                continue
            # An edit that is not in the journal leaves a gap, and Undo then no longer means what it did.
            in_step = in_step and entry["step"] == project.steps + 1
            if in_step and "back" in entry and (project.undo if entry["back"] else project.redo):
                project.step(entry["back"])
            else:
                project.relabel(_change(entry, project.corpus, progress), str(entry["edit"]))


def _change(entry: JournalEntry, corpus: Corpus, progress: Progress) -> Relabelling:
    if "texts" not in entry:
        return Relabelling.from_json(entry, len(corpus))
    texts, row_of = fingerprints(corpus, progress), {}
    for row, text in zip(entry["rows"], entry["texts"], strict=True):
        if 0 <= row < len(texts) and texts[row] == text:
            row_of[row] = row
        elif len(found := np.flatnonzero(texts == text)):
            row_of[row] = int(found[0])
    return Relabelling.from_json(entry, max(entry["rows"], default=0) + 1).moved(row_of)
