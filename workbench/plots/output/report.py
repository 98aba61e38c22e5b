"""One self-contained HTML page about a run and the project around it."""

import base64
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.workflows.reproduction import Reproduction
from workbench.engine.writing.atomic import write_text
from workbench.plots.canvas.choices import Choices, Page
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.steps import Draw, Steps, at_once
from workbench.plots.output.export import held, painted
from workbench.plots.output.pages import page_template
from workbench.plots.output.report_facts import report_facts
from workbench.plots.registry import PLOTS

# Three try other recipes, and take long. The weights are set as text, which can be searched and copied.
_LEFT_OUT = ("option-curve", "path", "optimisers", "weights")
_WIDTH, _LEAST_HEIGHT = 720, 400
# A vector picture of many thousands of points is slow to show and to print.
_LARGEST_SVG_BYTES = 1_500_000


@dataclass(frozen=True)
class Report:
    facts: dict[str, Any]
    plots: list[tuple[PlotKind, Any]]


@dataclass(frozen=True)
class ReportImage:
    title: str
    caption: str
    address: str


def gather(project: Project, record: RunRecord, how: Reproduction, word: str, progress: Progress) -> Report:
    """The slow part, which touches no Qt. `word` is the target word to plot, in a corpus of several."""
    run, choices = record.run, Choices(word=word)
    facts = report_facts(project, record, how, task_of(run, choices), progress.part(0, 0.2))
    kinds = [kind for kind in PLOTS if kind.routine and kind.name not in _LEFT_OUT]
    plots, missing = [], dict[str, list[str]]()
    for number, kind in enumerate(kinds):
        share = progress.part(0.2 + 0.8 * number / len(kinds), 0.2 + 0.8 * (number + 1) / len(kinds))
        try:
            plots.append((kind, kind.compute(run, choices, share)))
        except WorkbenchError as error:
            missing.setdefault(str(error), []).append(kind.name)
    return Report(facts | {"missing_plots": missing}, plots)


def picture(kind: PlotKind, data: Any, draw: Draw = at_once) -> ReportImage:
    def steps(suffix: str) -> Steps[tuple[str, str, Callable[[], bytes]]]:
        with held(kind.figure, data) as figure:
            page = Page((_WIDTH, max(_LEAST_HEIGHT, figure.height_needed(_WIDTH) + 30)), captioned=False)
            return figure.title(), figure.caption(), (yield from painted(figure, suffix, page))

    title, caption, encode = draw(steps("svg"))
    media, content = "svg+xml", encode()
    if len(content) > _LARGEST_SVG_BYTES:
        media, content = "png", draw(steps("png"))[2]()
    address = f"data:image/{media};base64,{base64.b64encode(content).decode('ascii')}"
    return ReportImage(title, caption, address)


def write_report(report: Report, pictures: Sequence[ReportImage], path: str | os.PathLike[str]) -> None:
    write_text(path, page_template("report").generate(**report.facts, pictures=pictures))
