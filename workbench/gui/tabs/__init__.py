"""The tabs, each a widget made from the `AppState` when it is first shown."""

import pkgutil
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tab:
    name: str
    title: str
    # Its class within this package, as "module:Class". It is imported when first needed.
    widget: str
    needs_corpus: bool = True

    def load(self) -> Any:
        return pkgutil.resolve_name(f"{__name__}.{self.widget}")


TABS = (
    Tab("overview", "Overview", "overview:OverviewTab"),
    Tab("documents", "Documents", "documents.tab:DocumentsTab"),
    Tab("curves", "Curves", "curves:CurvesTab"),
    Tab("boundary", "Boundary", "boundary:BoundaryTab"),
    Tab("weights", "Weights", "weights.tab:WeightsTab"),
    Tab("errors", "Errors", "errors.tab:ErrorsTab"),
    Tab("try_it", "Try it", "try_it:TryItTab"),
    Tab("compare", "Compare", "compare.tab:CompareTab"),
    Tab("playground", "Playground", "playground.tab:PlaygroundTab", needs_corpus=False),
)
