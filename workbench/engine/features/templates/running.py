"""Running a template file's code in this process."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.templates import TEMPLATES, register_template
from workbench.engine.features.templates.base import Template, TemplateFile
from workbench.engine.features.templates.document import DocumentTemplate, line_of


def name_for(path: Path) -> str:
    name = re.sub(r"[\W_]+", "-", path.stem.lower()).strip("-")
    taken = {each for kind in TEMPLATES if kind.file is None for each in (kind.name, kind.kind)}
    return name if name[:1].isalpha() and name not in taken else f"my-{name or 'features'}"


def run_file(code: bytes, file: TemplateFile) -> list[type[Template]]:
    name = f"template_file_{file.sha256[:16]}"
    module = sys.modules[name] = ModuleType(name)
    # What a student prints must not land in a command's JSON.
    vars(module).update(__file__=file.path, print=_print)
    try:
        exec(compile(code, file.path, "exec", dont_inherit=True), vars(module))
        kinds = [
            each
            for each in vars(module).values()
            if isinstance(each, type) and issubclass(each, Template) and each.__module__ == name
            if hasattr(each, "name") or not each.__subclasses__()
        ]
        if not kinds and callable(function := vars(module).get("features")):
            kinds = [_from_function(function, name_for(Path(file.name)))]
        for kind in kinds:
            register_template(kind)()
    except (Exception, SystemExit) as error:
        reason = error.msg if isinstance(error, SyntaxError) else error
        cause = str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {reason}."
        raise WorkbenchError(
            f"Cannot use {line_of(error, file.path)}: {cause} Correct the file, and save it."
        ) from error
    if not kinds:
        raise WorkbenchError(
            f"{file.name} has no template. Give it a subclass of workbench.DocumentTemplate, "
            "or a function features(document)."
        )
    for kind in kinds:
        kind.file = file
    return kinds


def _print(*values: object, **options: Any) -> None:
    options.setdefault("file", sys.stderr)
    print(*values, **options)


def _from_function(function: Callable[[Any], Any], name: str) -> type[Template]:
    members = {"name": name, "help": function.__doc__ or "", "features": staticmethod(function)}
    return type("FromFunction", (DocumentTemplate,), members | {"__module__": function.__module__})
