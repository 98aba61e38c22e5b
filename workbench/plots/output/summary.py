"""One page on what some texts are about, for a reader who will not open Workbench."""

import base64
import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import shiboken6
from PySide6.QtGui import QPainter, QPdfWriter, QTextDocument

from workbench.engine.applying.groups import MONTH
from workbench.engine.applying.tally import Findings, Tally
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import percent
from workbench.engine.base.progress import Progress
from workbench.engine.model.predictions import Predictions
from workbench.engine.writing.atomic import write_bytes, write_text
from workbench.engine.writing.exports import EXPORTS
from workbench.plots.canvas.chart import Chart, ChartFigure
from workbench.plots.canvas.choices import Page
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.text import excerpt
from workbench.plots.kinds.shares import MOST_LINES, ShareBars, SharesFigure, caption_of, trend_chart
from workbench.plots.output.export import a4_pdf, render
from workbench.plots.output.pages import page_template

_WIDTH, _MOST_BARS = 660, 8


@dataclass(frozen=True, eq=False)
class Summary:
    facts: dict[str, Any]
    bars: ShareBars
    trend: Chart | None


def gather(results: Predictions, findings: Findings, palette: Sequence[str], progress: Progress) -> Summary:
    """With no groups asked for, the trend is by month if there are dates."""
    if not findings.by:
        with contextlib.suppress(WorkbenchError):
            findings = Tally(results.model, findings.least, MONTH).add(results, progress).findings(progress)
    bars, shares, examples = ShareBars(findings, palette, _MOST_BARS), findings.shares, []
    for at in bars.order[:MOST_LINES] if results.model.has_text else ():
        rows = np.flatnonzero(
            np.array([findings.classes[at] in names for names in results.record.labels]) & ~results.unfamiliar
        )
        # The surest are often the oddest, such as a text that is one key word.
        rows = rows[np.argsort(-results.confidence[rows], kind="stable")]
        for row in rows[len(rows) // 4 :][:1].tolist():
            corpus = results.cache.corpus
            examples.append((findings.classes[at], excerpt(corpus.texts[row], corpus.target(row), 70)))
    first = bars.order[0]
    facts = {
        "name": results.corpus.name,
        "findings": findings,
        "largest": (findings.classes[first], shares.estimate[first], shares.low[first], shares.high[first]),
        "caption": caption_of(shares),
        "more": len(findings.classes) - len(bars.order),
        "change": _change(findings),
        "examples": examples,
        "codebook": [
            each for at in bars.order if (each := results.model.codebook[findings.classes[at]]).description
        ],
        "right": (held := findings.held_out) and (held.accuracy, held.interval),
        "learnt_from": results.model.learnt_from,
    }
    return Summary(facts, bars, trend_chart(findings, palette) if len(findings.groups) > 1 else None)


def _change(findings: Findings) -> str:
    """The largest move from the first month to the last, of those that have enough texts."""
    months = [(name, each) for name, each in findings.groups.items() if name[0].isdigit() and not each.note]
    if not findings.monthly or len(months) < 2:
        return ""
    (start, before), (end, after) = months[0], months[-1]
    moves = np.abs(after.estimate - before.estimate) * ((after.low > before.high) | (after.high < before.low))
    if not moves.any():
        return f"From {start} to {end}, no share moved by more than the model's mistakes could explain."
    at = int(moves.argmax())
    return (
        f"The largest change from {start} to {end}: “{findings.classes[at]}” went from "
        f"{percent(before.estimate[at], 0)} to {percent(after.estimate[at], 0)}."
    )


def _picture(figure: Figure, data: object, height: int) -> dict[str, Any]:
    try:
        figure.set_data(data)
        size = (_WIDTH, height)
        content = base64.b64encode(render(figure, "png", Page(size, scale=2, captioned=False))).decode(
            "ascii"
        )
        return {"address": f"data:image/png;base64,{content}", "size": size, "title": figure.title()}
    finally:
        shiboken6.delete(figure)


def writer(summary: Summary, path: str | os.PathLike[str]) -> Callable[[], None]:
    """Paint now, on the GUI thread, and return the rest, which any thread may do."""
    page = page_template("summary").render(
        **summary.facts,
        bars=_picture(SharesFigure(), summary.bars, 36 + 29 * len(summary.bars.order)),
        trend=summary.trend and _picture(ChartFigure(), summary.trend, 290),
    )
    if EXPORTS["summary"].suffix(path) == ".pdf":
        return partial(write_bytes, path, _as_pdf(page))
    return partial(write_text, path, [page])


def _as_pdf(page: str) -> bytes:
    """On one sheet, however long it is."""

    def paint(document: QTextDocument, device: QPdfWriter) -> None:
        document.setTextWidth(_WIDTH + 10)
        scale = min(device.width() / document.size().width(), device.height() / document.size().height())
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            document.drawContents(painter)

    return a4_pdf(page, paint)
