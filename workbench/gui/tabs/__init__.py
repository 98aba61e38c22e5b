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
    shortcut: str | None = None

    def load(self) -> Any:
        return pkgutil.resolve_name(f"{__name__}.{self.widget}")


@dataclass(frozen=True)
class Workspace:
    """A step of the work. Its icon is resources/icons/NAME.svg."""

    name: str
    help: str
    tabs: tuple[Tab, ...]
    # Whether the recipe and the runs stand beside its tabs.
    shows_recipe: bool = False
    needs_corpus: bool = True


WORKSPACES = (
    Workspace(
        "data",
        "Read the documents, and check them.",
        (
            Tab("documents", "Documents", "documents.tab:DocumentsTab", "Ctrl+2"),
            Tab("health", "Health", "health:HealthTab"),
            Tab("cleaning", "Cleaning", "cleaning:CleaningTab"),
            Tab("coders", "Coders", "coders:CodersTab"),
        ),
    ),
    Workspace(
        "label",
        "Describe your classes, and label texts: one by one, by theme or by rule.",
        (
            Tab("codebook", "Codebook", "label.codebook.tab:CodebookTab"),
            Tab("one_by_one", "One by one", "label.one_by_one:OneByOneTab", "Ctrl+0"),
            Tab("themes", "Themes", "label.themes:ThemesTab"),
            Tab("rules", "Rules", "label.rules:RulesTab"),
        ),
    ),
    Workspace(
        "train",
        "Choose features and a learner, and see what it learns.",
        (
            Tab("overview", "Overview", "overview:OverviewTab", "Ctrl+1"),
            Tab("curves", "Curves", "curves:CurvesTab", "Ctrl+3"),
            Tab("boundary", "Boundary", "boundary:BoundaryTab", "Ctrl+4"),
            Tab("weights", "Weights", "weights.tab:WeightsTab", "Ctrl+5"),
        ),
        shows_recipe=True,
    ),
    Workspace(
        "check",
        "Read the errors, try a text, and compare runs.",
        (
            Tab("errors", "Errors", "errors.tab:ErrorsTab", "Ctrl+6"),
            Tab("try_it", "Try it", "try_it:TryItTab", "Ctrl+7"),
            Tab("compare", "Compare", "compare.tab:CompareTab", "Ctrl+8"),
        ),
        shows_recipe=True,
    ),
    Workspace(
        "apply",
        "Label new texts, report their shares and what changed, and export the model.",
        (
            Tab("results", "Results", "apply.results:ResultsTab"),
            Tab("shares", "Shares", "apply.shares:SharesTab"),
            Tab("what_changed", "What changed", "apply.what_changed:WhatChangedTab"),
            Tab("export", "Export the model", "apply.export:ExportTab"),
            Tab("inside", "Inside the model", "apply.inside:InsideTab"),
        ),
        needs_corpus=False,
    ),
    Workspace(
        "learn",
        "Follow a lesson, watch a model learn to separate points, or mark homework.",
        (
            Tab("lessons", "Lessons", "lessons:LessonsTab"),
            Tab("playground", "Playground", "playground.tab:PlaygroundTab", "Ctrl+9"),
            Tab("marking", "Marking", "marking.tab:MarkingTab"),
        ),
        needs_corpus=False,
    ),
)
TABS = {tab.name: tab for workspace in WORKSPACES for tab in workspace.tabs}
HOME = "overview"
# Where labelling starts, and where it goes on once there are labels.
LABELLING_START, LABELLING_HOME = "codebook", "one_by_one"
