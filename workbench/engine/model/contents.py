"""What a model holds, which is also what its file holds."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.kinds import Kind, OfKind
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.base import Parameters
from workbench.engine.model.recipe import Recipe


class Calibration:
    """The factor that turns scores into log probabilities. It costs fits, so it waits until wanted."""

    def __init__(self, scale: float | Callable[[Progress], float]) -> None:
        self._scale = scale
        self._lock = threading.Lock()

    def scale(self, progress: Progress) -> float:
        while not self._lock.acquire(timeout=0.05):
            progress.check()
        try:
            if callable(self._scale):
                self._scale = float(self._scale(progress))
            return self._scale
        finally:
            self._lock.release()


@dataclass(frozen=True, eq=False)
class TaskModel:
    """The classifier for one task: a whole corpus, or one of its target words."""

    classes: tuple[str, ...]
    # Training documents by class.
    class_counts: tuple[int, ...]
    space: FeatureSpace
    parameters: Parameters
    calibration: Calibration
    # The lower-case forms by which the target is found in unmarked text.
    target_forms: tuple[str, ...] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class ModelContents(OfKind):
    recipe: Recipe
    tasks: Mapping[str, TaskModel]
    # The kind of corpus that it learnt from, and which of its documents, in words.
    kind: Kind = "texts"
    learnt_from: str = ""
    # What each column of its training table was used for.
    roles: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def fields(self) -> list[str]:
        """The fields and numeric columns that it reads beside the text."""
        needs = (task.space.needs.get("metadata", ()) for task in self.tasks.values())
        return list(dict.fromkeys(name for names in needs for name in names))

    @cached_property
    def _field_features(self) -> set[str]:
        spaces = [task.space for task in self.tasks.values()]
        return {name for space in spaces for name in space.names(space.ranges.get("metadata", ()))}

    def reads_as_number(self, field: str) -> bool:
        """A number's feature is named after its column alone; a category's has the value too."""
        return f"metadata:{' '.join(field.split())}" in self._field_features
