"""Patterns such as *.csv, which the shells of Windows pass on as they are."""

import glob
import os
from collections.abc import Iterable

from workbench.engine.base.errors import WorkbenchError


def expanded(paths: Iterable[str]) -> list[str]:
    """A name that exists, or a pattern that matches nothing, stays as it is."""
    return [match for path in paths for match in _matches(path) or [path]]


def expanded_to_one(path: str | None) -> str | None:
    if path is None:
        return None
    matches = expanded([path])
    if len(matches) > 1:
        raise WorkbenchError(f"{path} matches {len(matches):,} files. Name one, or a folder that holds them.")
    return matches[0]


def _matches(path: str) -> list[str]:
    if os.path.lexists(path) or not {"*", "?"} & set(path):
        return []
    # On Windows, brackets are ordinary characters of a name.
    return sorted(glob.glob(os.path.expanduser(path).replace("[", "[[]")))
