"""The tabs, each a widget made from the `AppState` when it is first shown."""

import importlib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tab:
    # Also the name of its module in this package.
    name: str
    title: str
    widget: str
    needs_corpus: bool = True

    def load(self) -> Any:
        return getattr(importlib.import_module(f"{__name__}.{self.name}"), self.widget)


TABS = (
    Tab("overview", "Overview", "OverviewTab"),
    Tab("documents", "Documents", "DocumentsTab"),
    Tab("curves", "Curves", "CurvesTab"),
    Tab("boundary", "Boundary", "BoundaryTab"),
    Tab("weights", "Weights", "WeightsTab"),
    Tab("errors", "Errors", "ErrorsTab"),
    Tab("try_it", "Try it", "TryItTab"),
    Tab("compare", "Compare", "CompareTab"),
    Tab("playground", "Playground", "PlaygroundTab", needs_corpus=False),
)
