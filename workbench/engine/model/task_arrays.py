"""How the arrays of a model's classifiers are laid out in its file.

A classifier has about fifty arrays. With thousands of target words, a zip file would have too many members
to be read quickly, so the arrays that have the same name and type are then joined end to end.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress, checked

MOST_TASKS_APART = 500


def joined(arrays: Mapping[str, Array]) -> Iterator[tuple[str, Array]]:
    """From arrays named tasks/NUMBER/NAME. Each row of an index is a task's number and its array's shape."""
    alike = defaultdict[str, list[tuple[int, Array]]](list)
    for path, array in arrays.items():
        number, name = _parted(path)
        alike[f"{array.dtype.kind}{array.itemsize}-{array.ndim}/{name}"].append((number, array))
    for name, members in alike.items():
        yield f"joined/{name}", np.concatenate([array.ravel() for _, array in members])
        yield f"index/{name}", np.array([(number, *array.shape) for number, array in members], np.int64)


def by_task(
    arrays: Mapping[str, Array], same: Mapping[str, str], progress: Progress
) -> dict[int, dict[str, Array]]:
    """Each classifier's arrays under their own names, joined or not. `same` names those stored only once."""
    found = defaultdict[int, dict[str, Array]](dict)
    for path, array in arrays.items():
        if path.startswith("tasks/"):
            task, name = _parted(path)
            found[task][name] = array
        elif path.startswith("joined/"):
            name, start = path.split("/", 2)[2], 0
            for number, *shape in checked(arrays[path.replace("joined", "index", 1)].tolist(), progress):
                found[number][name] = array[start : (start := start + math.prod(shape))].reshape(shape)
    for path, first in same.items():
        (task, name), (owner, stored_as) = _parted(path), _parted(first)
        found[task][name] = found[owner][stored_as]
    return found


def _parted(path: str) -> tuple[int, str]:
    _, number, name = path.split("/", 2)
    return int(number), name
