"""What a saved recipe says of the user's template files, which it names but never holds or runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template, TemplateFile
from workbench.engine.features.templates.files import is_at_hand

KEY = "template_files"


class NeedsTemplateFile(WorkbenchError):
    """The user must supply a file before this can be opened."""


def saved_files(templates: Sequence[Template]) -> dict[str, Any]:
    files = {
        each.name: {"name": each.file.name, "sha256": each.file.sha256} for each in templates if each.file
    }
    return {KEY: files} if files else {}


def saved_file(saved: Mapping[str, Any], name: str) -> TemplateFile | None:
    entry = saved.get(KEY, {}).get(name)
    return entry and TemplateFile(" ".join(str(entry["name"]).split())[:200], str(entry["sha256"])[:64])


def check_file(saved: Mapping[str, Any], name: str) -> None:
    if (file := saved_file(saved, name)) and not is_at_hand(name, file.sha256):
        other = name in TEMPLATES and TEMPLATES[name].file
        raise NeedsTemplateFile(
            f"it needs the template file {file}{f', and was given {other}' if other else ''}.",
            "That is Python code: if you trust it, {give template_file}.",
        )
