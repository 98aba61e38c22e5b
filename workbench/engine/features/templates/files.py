"""Templates in a user's own Python file. Nothing here runs unless the user has named that file."""

import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import bundled
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates import TEMPLATES, register_template
from workbench.engine.features.templates.base import Template, TemplateFile
from workbench.engine.features.templates.document import DocumentTemplate, line_of
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.inputs import note_input

_running = threading.Lock()


def _name_for(path: Path) -> str:
    name = re.sub(r"[\W_]+", "-", path.stem.lower()).strip("-")
    taken = {each for kind in TEMPLATES if kind.file is None for each in (kind.name, kind.kind)}
    return name if name[:1].isalpha() and name not in taken else f"my-{name or 'features'}"


def write_starter(path: Path) -> None:
    """A commented template that works as it stands."""
    starter = (bundled("resources") / "template.py.txt").read_text(encoding="utf-8")
    write_text(path, [starter.replace("my-features", _name_for(path))])


def file_code(path: Path) -> bytes:
    """With the same line ends everywhere, so that a file keeps its checksum on another system."""
    try:
        note_input(path)
        return path.read_bytes().replace(b"\r\n", b"\n")
    except OSError as error:
        raise WorkbenchError(
            f"Cannot open {path}: {(error.strerror or '').lower()}. Check the path."
        ) from error


def checksum(code: bytes) -> str:
    return hashlib.sha256(code).hexdigest()


def load_templates(path: str | os.PathLike[str]) -> list[type[Template]]:
    """Run a file, and offer its templates in place of any that it gave before."""
    location = Path(os.path.abspath(Path(path).expanduser()))
    code = file_code(location)
    file = TemplateFile(location.name, checksum(code), str(location))
    with _running:
        before = list(TEMPLATES)
        if same := [
            kind for kind in before if kind.file and kind.file == file and kind.file.path == file.path
        ]:
            return same
        try:
            kinds = _run(code, file)
        except WorkbenchError:
            _keep_only(before)
            raise
        _keep_only(
            [kind for kind in TEMPLATES if kind in kinds or not (kind.file and kind.file.path == file.path)]
        )
    return kinds


def _keep_only(kinds: list[type[Template]]) -> None:
    for name in set(TEMPLATES.names()) - {kind.name for kind in kinds}:
        TEMPLATES.remove(name)
    for kind in kinds:
        TEMPLATES.add(kind)


def _run(code: bytes, file: TemplateFile) -> list[type[Template]]:
    name = f"template_file_{file.sha256[:16]}"
    module = sys.modules[name] = ModuleType(name)
    # What a student prints must not land in a command's JSON.
    vars(module).update(__file__=file.path, print=partial(print, file=sys.stderr))
    try:
        exec(compile(code, file.path, "exec", dont_inherit=True), vars(module))
        kinds = [
            each
            for each in vars(module).values()
            if isinstance(each, type) and issubclass(each, Template) and each.__module__ == name
            if hasattr(each, "name") or not each.__subclasses__()
        ]
        if not kinds and callable(function := vars(module).get("features")):
            kinds = [_from_function(function, _name_for(Path(file.name)))]
        for kind in kinds:
            register_template(kind)()
    except (Exception, SystemExit) as error:
        reason = error.msg if isinstance(error, SyntaxError) else error
        cause = str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {reason}."
        raise WorkbenchError(
            f"Cannot use {line_of(error, file.path)}: {cause} Mend it, and save it."
        ) from error
    if not kinds:
        raise WorkbenchError(
            f"{file.name} has no template. Give it a subclass of workbench.DocumentTemplate, "
            "or a function features(document)."
        )
    for kind in kinds:
        _attach_file(kind, file)
    return kinds


def _from_function(function: Callable[[Any], Any], name: str) -> type[Template]:
    members = {"name": name, "help": function.__doc__ or "", "features": staticmethod(function)}
    return type("FromFunction", (DocumentTemplate,), members | {"__module__": function.__module__})


def _attach_file(kind: Any, file: TemplateFile) -> None:
    own = kind.unavailable

    def unavailable(self: Template, corpus: Corpus) -> str | None:
        return superseded(self) or own(self, corpus)

    kind.file, kind.section, kind.unavailable = file, "Your own", unavailable


def is_at_hand(name: str, sha256: str) -> bool:
    return name in TEMPLATES and (file := TEMPLATES[name].file) is not None and file.sha256 == sha256


def superseded(template: Template) -> str | None:
    """Why a template of a file can no longer be fitted, as words that follow its name."""
    if template.file is None or is_at_hand(template.name, template.file.sha256):
        return None
    if template.name not in TEMPLATES and not template.file.path:
        return f"needs the file {template.file}, which runs only when you choose it"
    return f"is from another version of {template.file.name}, so this run can no longer be refitted"
