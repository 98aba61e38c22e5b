"""Line charts: one or more panels of series, with bands and marked places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import compact
from workbench.plots.canvas.figure import Figure, FigureTable, Hit
from workbench.plots.canvas.marks import Key

MOST_MARKERS = 30


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Array
    y: Array
    # A colour, or the name of one in the theme.
    colour: str = "accent"
    symbol: str | None = "o"
    dashed: bool = False
    # The lowest and highest values.
    band: tuple[Array, Array] | None = None
    # What a click on each point sends.
    payloads: Sequence[object] | None = None
    # If not, the points stand alone and the band is a bar through each.
    joined: bool = True


@dataclass(frozen=True, eq=False)
class Panel:
    x_name: str
    y_name: str
    series: Sequence[Series]
    title: str = ""
    log_x: bool = False
    log_y: bool = False
    # Where the ticks go; with none, on round numbers.
    x_ticks: Sequence[float] = ()
    whole_x: bool = False
    # An x to rule a line at, and its name.
    rule: tuple[float, str] | None = None
    # The values that y cannot go beyond.
    y_limits: tuple[float, float] = (-np.inf, np.inf)
    # What exported tables call a series, where scripts know it by another name than the legend's.
    names_in_files: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    # For groups, which stand at 0, 1, 2 and so on.
    x_names: Sequence[str] = ()
    # Whether y starts at 0, so that a small change does not look large.
    from_zero: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    caption: str
    panels: Sequence[Panel]


class ChartFigure(Figure):
    data: Chart

    def table(self) -> FigureTable:
        rows = []
        for panel in self.data.panels:
            for series in panel.series:
                part, comma, run = series.label.partition(", ")
                label = panel.names_in_files.get(part, part) + comma + run
                for x, *values in zip(series.x, series.y, *(series.band or ()), strict=True):
                    cells = [float(value) if np.isfinite(value) else None for value in values]
                    name = f"{panel.title}: {label}" if panel.title else label
                    cells += [None] * (3 - len(cells))
                    rows.append([name, panel.x_name, _x_value(panel, x), panel.y_name, *cells])
        return ["series", "x name", "x", "y name", "y", "lowest", "highest"], rows

    def draw(self) -> None:
        keys: dict[str, Key] = {}
        for column, panel in enumerate(self.data.panels):
            plot = self.axes(panel.x_name, panel.y_name, title=panel.title, column=column)
            self._draw_panel(plot, panel)
            for each in panel.series:
                symbol = each.symbol if len(each.x) <= MOST_MARKERS or not each.joined else None
                key = Key(
                    each.label,
                    self._colour(each),
                    symbol,
                    each.joined,
                    each.dashed,
                    each.dashed and not each.joined,
                )
                keys.setdefault(each.label, key)
        self.legend([key for key in keys.values() if key.label])

    def _colour(self, series: Series) -> str:
        return getattr(self.theme, series.colour, series.colour)

    def _draw_panel(self, plot: Any, panel: Panel) -> None:
        across, up = partial(_placed, log=panel.log_x), partial(_placed, log=panel.log_y)
        plot.vb.disableAutoRange()
        xs, ys = [np.empty(0)], [np.zeros(int(panel.from_zero))]
        for series in reversed(panel.series):
            x, y, colour = across(series.x), up(series.y), self._colour(series)
            if series.band:
                below, above = (edge[np.isfinite(y)] for edge in map(up, series.band))
                edge = x[np.isfinite(y)]
                if series.joined and len(x) > 1:
                    self.area(plot, np.r_[edge, edge[::-1]], np.r_[below, above[::-1]], colour)
                else:
                    self.line(plot, edge.repeat(3), np.c_[below, above, edge * np.nan].ravel(), colour, 1.4)
                ys += [below, above]
            if series.joined:
                self.line(plot, x, y, colour, 1.4 if series.dashed else 2, dashed=series.dashed)
            if len(x) == 1 or not series.joined or (series.symbol and len(x) <= MOST_MARKERS):
                self.markers(plot, x, y, colour, series.symbol or "o", 7, hollow=series.dashed)
            xs.append(x)
            ys.append(y)
        for series in panel.series:
            self.hover_points(plot, across(series.x), up(series.y), partial(_describe, panel, series))
        left, right = _span(np.concatenate(xs), 0.03)
        low, high = _span(np.concatenate(ys), 0.06)
        slack = abs(min(high, panel.y_limits[1]) - max(low, panel.y_limits[0])) * 0.04
        low, high = max(low, panel.y_limits[0] - slack), min(high, panel.y_limits[1] + slack)
        plot.vb.setRange(xRange=(left, right), yRange=(low, high), padding=0)
        if panel.x_names:
            plot.vb.setRange(xRange=(-0.5, len(panel.x_names) - 0.5), padding=0)
            plot.getAxis("bottom").set_marks(enumerate(panel.x_names))
        elif panel.x_ticks:
            marks = zip(across(np.array(panel.x_ticks)), map(compact, panel.x_ticks), strict=True)
            plot.getAxis("bottom").set_marks(marks)
        else:
            plot.getAxis("bottom").set_marks(
                _decades(left, right) if panel.log_x else None, whole=panel.whole_x
            )
        if panel.log_y:
            plot.getAxis("left").set_marks(_decades(low, high))
        if panel.rule:
            at = float(across(np.array(panel.rule[0])))
            self.line(plot, [at, at], [low, high], self.theme.faint, 1).setZValue(-10)
            self.tags(plot, [(at, low, panel.rule[1])], self.theme.muted)


class WideChartFigure(ChartFigure):
    usual_size = (1000, 500)


def _placed(values: Array, log: bool) -> Array:
    values = np.where(np.isfinite(values), values, np.nan)
    return np.log10(np.where(values > 0, values, np.nan)) if log else values


def _span(values: Array, margin: float) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    room = (high - low) * margin if high - low > 1e-9 * abs(high) else max(abs(high) * 0.05, 1)
    return low - room, high + room


def _decades(low: float, high: float) -> list[tuple[float, str]]:
    steps = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.8 else (1, 1.5, 2, 3, 4, 5, 6, 8)
    values = [
        step * 10.0**power for power in range(int(np.floor(low)), int(np.ceil(high)) + 1) for step in steps
    ]
    return [(np.log10(value), compact(value)) for value in values]


def _x_value(panel: Panel, x: float) -> float | str:
    return panel.x_names[round(x)] if panel.x_names else float(x)


def _describe(panel: Panel, series: Series, at: int) -> Hit:
    value = f"{panel.y_name}: {compact(series.y[at])}"
    if series.band and series.band[0][at] < series.band[1][at]:
        value += f", from {compact(series.band[0][at])} to {compact(series.band[1][at])}"
    x = _x_value(panel, series.x[at])
    lines = (series.label, f"{panel.x_name}: {x if isinstance(x, str) else compact(x)}", value)
    return Hit("\n".join(filter(None, lines)), series.payloads[at] if series.payloads else None)
