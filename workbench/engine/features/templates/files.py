"""Templates in a user's own Python file. Nothing here runs unless the user has named that file."""

import hashlib
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.paths import bundled
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates import TEMPLATES, register_template
from workbench.engine.features.templates.base import Template, TemplateFile
from workbench.engine.features.templates.running import name_for, run_file
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.inputs import note_input

if TYPE_CHECKING:
    from workbench.engine.features.templates.process import FileInProcess

_registering = threading.Lock()


def write_starter(path: Path) -> None:
    """A commented template that works as it stands."""
    starter = (bundled("resources") / "template.py.txt").read_text(encoding="utf-8")
    write_text(path, [starter.replace("my-features", name_for(path))])


def file_code(path: Path) -> bytes:
    """With the same line ends everywhere, so that a file keeps its checksum on another system."""
    try:
        note_input(path)
        return path.read_bytes().replace(b"\r\n", b"\n")
    except OSError as error:
        raise cannot_open(path, error) from error


def checksum(code: bytes) -> str:
    return hashlib.sha256(code).hexdigest()


def load_templates(
    path: str | os.PathLike[str], progress: Progress | None = None, *, in_this_process: bool = False
) -> list[type[Template]]:
    """Run a file, and offer its templates in place of any that it gave before.

    The file runs in a process that Cancel can end. `in_this_process` is for a caller that is such a process.
    """
    location = Path(os.path.abspath(Path(path).expanduser()))
    code = file_code(location)
    file = TemplateFile(location.name, checksum(code), str(location))
    if same := [
        kind for kind in TEMPLATES if kind.file and kind.file == file and kind.file.path == file.path
    ]:
        return same
    # Only here, since the libraries for processes would slow the start of every command.
    from workbench.engine.features.templates.process import FileInProcess

    apart = None if in_this_process else FileInProcess(file, code)
    stand_ins = apart.stand_ins(progress or Progress()) if apart else None
    with _registering:
        before = list(TEMPLATES)
        try:
            kinds = _registered(stand_ins, file) if stand_ins else run_file(code, file)
        except WorkbenchError:
            _keep_only(before)
            raise
        for kind in kinds:
            _attach_file(kind, file, apart)
        _keep_only(
            [kind for kind in TEMPLATES if kind in kinds or not (kind.file and kind.file.path == file.path)]
        )
    return kinds


def _registered(kinds: list[type[Template]], file: TemplateFile) -> list[type[Template]]:
    try:
        return list(map(register_template, kinds))
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot use {file.name}: {error} Correct the file, and save it.") from error


def _keep_only(kinds: list[type[Template]]) -> None:
    for name in set(TEMPLATES.names()) - {kind.name for kind in kinds}:
        TEMPLATES.remove(name)
    for kind in kinds:
        TEMPLATES.add(kind)


def _attach_file(kind: Any, file: TemplateFile, apart: "FileInProcess | None") -> None:
    own = kind.unavailable

    def unavailable(self: Template, corpus: Corpus) -> str | None:
        return superseded(self) or own(self, corpus)

    kind.file, kind.section, kind.unavailable = file, "Your own", unavailable
    if apart:
        kind._gathered = lambda self, source, rows: apart.gather(self, source, rows)


def is_at_hand(name: str, sha256: str) -> bool:
    return name in TEMPLATES and (file := TEMPLATES[name].file) is not None and file.sha256 == sha256


def superseded(template: Template) -> str | None:
    """Why a template of a file can no longer be fitted, as words that follow its name."""
    if template.file is None or is_at_hand(template.name, template.file.sha256):
        return None
    if template.name not in TEMPLATES and not template.file.path:
        return f"needs the file {template.file}, which runs only when you choose it"
    return f"is from another version of {template.file.name}, so this run cannot be trained again"
