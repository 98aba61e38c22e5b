"""The words and numbers of a report. No sealed document is among them."""

import json
from datetime import date
from typing import Any

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable, show_value
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import intersection
from workbench.engine.base.version import __version__
from workbench.engine.comparison.two_runs import by_fit, compare
from workbench.engine.corpus.health import health
from workbench.engine.corpus.labels import origins
from workbench.engine.evaluation.confusion import cell_members
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import p_in_words
from workbench.engine.features.weighting import WEIGHTINGS
from workbench.engine.model.decision import Decision
from workbench.engine.model.metrics import Metric
from workbench.engine.model.recipe import INPUT_NAMES
from workbench.engine.runs.checks import NO_ESTIMATE
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.run import Run
from workbench.engine.workflows.reproduction import Reproduction
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.style import class_colour
from workbench.plots.kinds.weights import run_bars

MOST_ERRORS = 12
_EXCERPT = 320
_MANY_CLASSES = 12


def report_facts(
    project: Project, record: RunRecord, how: Reproduction, task: str, progress: Progress
) -> dict[str, Any]:
    run, corpus = record.run, record.run.corpus
    reference = project.pinned or project.records[0]
    scored = run.measured or run.evaluation
    words = scored.by_task() if scored and corpus.tasks else {}
    visible = run.split.visible(len(corpus))
    shown = run.experiment.task_rows(task, intersection(visible, corpus.labelled))
    return {
        "version": __version__,
        "today": date.today().isoformat(),
        "record": record,
        "run": run,
        "corpus": corpus,
        "scored": scored,
        "no_estimate": NO_ESTIMATE,
        "task": task,
        "colours": dict(zip(corpus.classes, map(class_colour, corpus.styles), strict=True)),
        "health": health(corpus, visible, progress.part(0, 0.3)),
        "class_sizes": corpus.counts_in(shown),
        "edits": _edits(project, run),
        "recipe": _recipe_rows(run),
        "recipe_json": json.dumps(run.recipe.to_json(), ensure_ascii=False),
        "words": words,
        "reference": reference,
        "runs": [(each, _against(each, reference, run.metric, progress)) for each in project.records],
        "verdict": _verdict(record, reference),
        "openings": project.openings,
        "errors": _errors(scored) if scored else [],
        "command": how.command(),
        "project_file": how.project_file,
        **_weights(run, task, progress.part(0.3, 1)),
    }


def _edits(project: Project, run: Run) -> list[str]:
    """The edits that led to the run's corpus."""
    ahead = project.redo[::-1]
    revisions = [*(each.experiment for each in project.undo), project.experiment]
    revisions += [each.experiment for each in ahead]
    came_from = [
        f"labels by origin “{origins.cell_for(origin)}”: {len(rows):,}"
        for origin, rows in run.corpus.by_origin.items()
        if origin
    ]
    if run.experiment not in revisions:
        return came_from or ["edits that were later undone"]
    made = (*project.undo, *ahead)[: revisions.index(run.experiment)]
    # Labels may have been given in thousands, so they are counted and not listed.
    return [each.edit for each in made if not each.relabelling] + came_from


def _recipe_rows(run: Run) -> list[tuple[str, str, str, str]]:
    """A name, what it does, its options and its count of features."""

    def options(owner: Configurable) -> str:
        values = {name: value for name, value in owner.values().items() if owner.applies(name)}
        shown = {name: show_value(value).replace("\n", ", ") for name, value in values.items()}
        if owner is recipe.learner:
            shown |= {name: f"{show_value(value)} (chosen)" for name, value in run.chosen.items()}
        return "; ".join(f"{name} = {text}" for name, text in shown.items() if text)

    recipe = run.recipe
    rows = [(recipe.learner.title, recipe.learner.help, options(recipe.learner), "")]
    if recipe.learner.uses_templates:
        counts, weighting = run.feature_counts, WEIGHTINGS[recipe.weighting]
        rows += [
            (each.name, each.help, options(each), f"{counts.get(each.name, 0):,}")
            for each in recipe.templates
        ]
        rows.append((weighting.title, weighting.help, options(recipe.options), ""))
    else:
        reads = f"It reads {INPUT_NAMES[recipe.learner.reads]}, and no template."
        rows.append(("Input", reads, options(recipe.options), ""))
    if recipe.decision != Decision():
        rows.append(("Decision", "What happens after scoring.", options(recipe.decision), ""))
    return rows


def _against(record: RunRecord, reference: RunRecord, metric: Metric, progress: Progress) -> str:
    progress.check()
    if record is reference or not (record.run.measured or record.run.evaluation):
        return ""
    try:
        found = compare(record.run, reference.run, metric)
    except WorkbenchError:
        return "not comparable"
    return f"{found.written}{' on selected texts' * by_fit(record.run, reference.run)}, {p_in_words(found.p)}"


def _verdict(record: RunRecord, reference: RunRecord) -> str:
    try:
        found = compare(record.run, reference.run)
    except WorkbenchError:
        return ""
    if record is reference or by_fit(record.run, reference.run):
        return ""
    return found.verdict(f"Run {record.number}", f"run {reference.number}")


def _errors(scored: Evaluation) -> list[dict[str, Any]]:
    """Evenly spaced from the most confident error to the least, so that they are a fair sample."""
    corpus, wrong = scored.corpus, cell_members(scored, None)
    found = []
    for index in wrong[np.linspace(0, len(wrong) - 1, min(len(wrong), MOST_ERRORS)).astype(int)].tolist():
        row = int(scored.rows[index])
        text, (start, end) = corpus.texts[row], corpus.target(row) or (0, 0)
        if not corpus.has_text:
            text = "; ".join(f"{name} = {cells[row]}" for name, cells in corpus.columns.items())
        first = max(0, start - _EXCERPT // 2)
        last = max(end, first + _EXCERPT)
        found.append(
            {
                "id": corpus.ids[row],
                "truth": corpus.written(row),
                "predicted": "; ".join(scored.labels_at(index)),
                "before": ("…" if first else "") + text[first:start],
                "target": text[start:end],
                "after": text[end:last] + ("…" if last < len(text) else ""),
            }
        )
    return found


def _weights(run: Run, task: str, progress: Progress) -> dict[str, Any]:
    top = 5 if len(run.corpus.classes) > _MANY_CLASSES and not task else 10
    try:
        bars = run_bars(run, Choices(word=task, top=top), progress)
    except WorkbenchError as error:
        return {"weights": [], "weights_caption": str(error)}
    values = (weight.value for each in bars.classes for weight in each.weights)
    longest = max((value for value in values if np.isfinite(value)), default=1)
    weights = [
        (
            each.label,
            [
                (one.feature, f"{one.value:#.3g}".rstrip("."), min(one.value / longest, 1))
                for one in each.weights
            ],
        )
        for each in bars.classes
    ]
    return {"weights": weights, "weights_caption": bars.caption}
