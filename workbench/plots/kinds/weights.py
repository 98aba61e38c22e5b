"""The features that speak most for and against each class, as bars."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QPen, QPolygonF

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import compact, fixed
from workbench.engine.base.phrases import listed
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.ranking import Ranker, Weight
from workbench.engine.explanation.weight_tables import matching_columns, shown_weights
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.model import Model
from workbench.engine.model.top_weights import top_phrases
from workbench.engine.projection.plane import task_model
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable, Hit
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.marks import symbol_path
from workbench.plots.canvas.steps import Steps, at_once
from workbench.plots.canvas.style import class_colour, class_symbol, tint
from workbench.plots.canvas.text import one_line, paint_text
from workbench.plots.kinds.score_series import titled

# In lines of text: a panel's least width, the gap between panels, and the height of a class's name.
PANEL_WIDTH = 13.5
GAP = 1.0
# The least room for a bar and its number.
BAR_WIDTH = 5.0
HEADING = 1.2


@dataclass(frozen=True)
class ClassBars:
    label: str
    # Its place in the corpus's palette.
    style: int
    weights: Sequence[Weight]
    heading: str = ""


@dataclass(frozen=True)
class Bars:
    title: str
    caption: str
    measure: str
    classes: Sequence[ClassBars]


def model_bars(
    model: Model, choices: Choices, progress: Progress, palette: Sequence[str] = (), texts: Iterable[str] = ()
) -> Bars:
    """A model's top weights. If its corpus is at hand, give the palette and the training texts too."""
    if "phrases" not in model.learner.shows:
        model.learner.require("weights")
    task = choices.word or model.first_task
    if task not in model.tasks:
        raise WorkbenchError(f'The model has no target word "{task}".')
    own, palette = model.classifier_for(task), palette or model.classes
    if unknown := [name for name in choices.classes if name not in own.classes]:
        raise WorkbenchError(
            f'There is no class "{unknown[0]}" to draw. Choose from: {", ".join(own.classes)}.'
        )
    headings = {name: name for name in choices.classes} or model.scheme.telling_classes(own.classes)
    if "phrases" in model.learner.shows:
        return _phrase_bars(own, task, headings, choices, palette)
    learner, ranker = model.learner, Ranker(own, texts)
    columns, table = (
        matching_columns(own.space, choices.template, choices.search),
        shown_weights(own, learner),
    )
    # Whoever searches wants to see all that matches.
    readable = choices.rank == "readable" and not (choices.template or choices.search)
    by_frequency = choices.rank == "frequency"
    labels, classes = list(headings), []
    for at, label in enumerate(labels):
        progress.update("Ranking the weights", at / len(labels))
        class_id, weights = own.classes.index(label), []
        values, kept = table.of(class_id), table.kept(class_id, columns)
        if by_frequency:
            values = values * own.space.mean_magnitude
        for side in ("for", "against"):
            if readable and choices.side == side == "for" and "word vectors" in learner.shows:
                weights += ranker.phrases(label, choices.top)
            elif choices.side in (side, "both"):
                found = ranker.strongest(
                    values, kept, choices.top, against=side == "against", merged=readable
                )
                weights += found[::-1] if (side, choices.side) == ("against", "both") else found
        classes.append(ClassBars(label, palette.index(label), weights, headings[label]))
    if not any(each.weights for each in classes):
        filtered = choices.search or choices.template
        raise WorkbenchError(
            "No feature with a weight matches. Change the search or the template."
            if filtered
            else f"{model.recipe.learner.title} has no such weights to show."
        )
    measure = model.recipe.learner.weight_label + (" × frequency" if by_frequency else "")
    sides = "for or against" if choices.side == "both" else choices.side
    notes = [f"A longer bar is stronger evidence {sides} its class."]
    if any(math.isinf(weight.value) for each in classes for weight in each.weights):
        notes = [
            "A bar marked ∞ is a feature that some class never had in training. A text with that feature "
            "cannot get that class."
        ]
    if any(weight.repeats for each in classes for weight in each.weights):
        notes.append("If a word has several weights, only the largest is shown.")
    others = "the other class" if len(own.classes) == 2 else "the other classes, on average"
    source = f"{own.documents:,} training documents" if own.documents else "the codebook"
    notes.append(
        f"Each bar's length shows the {measure}{f' against {others}' * learner.weights_are_logs}. The model "
        f"learned from {source}."
    )
    return Bars(titled(f"Top weights {sides} each class", task), " ".join(notes), measure, classes)


def _phrase_bars(
    own: Classifier, task: str, headings: dict[str, str], choices: Choices, palette: Sequence[str]
) -> Bars:
    classes = []
    for label, heading in headings.items():
        signs = {"for": (1,), "against": (-1,), "both": (1, -1)}[choices.side]
        found = [top_phrases(own, label, choices.top, sign, choices.search) for sign in signs]
        ranked = found[0] + found[1][::-1] if len(found) > 1 else found[0]
        weights = [Weight(f"phrase:{text}", score, 0, False, text) for text, score in ranked]
        classes.append(ClassBars(label, palette.index(label), weights, heading))
    if not any(each.weights for each in classes):
        raise WorkbenchError(
            "No phrase matches. Change the search."
            if choices.search
            else "No phrase occurs twice in a class."
        )
    sides = "for or against" if choices.side == "both" else choices.side
    tried = len(own.parameters.scored_phrases().texts)
    caption = (
        f"A longer bar is a phrase that scores more strongly on its own. The model scored {tried:,} short "
        "phrases from the training documents, and 0 is their average score."
    )
    return Bars(titled(f"Strongest phrases {sides} each class", task), caption, "score", classes)


def run_bars(run: Run, choices: Choices, progress: Progress) -> Bars:
    task = task_of(run, choices)
    task_model(run, task, progress.part(0, 0.8))
    chosen = choices.with_values({"word": task})
    texts = (run.corpus.texts[row] for row in run.experiment.task_rows(task, run.split.train))
    return model_bars(run.model(progress), chosen, progress.part(0.8, 1), run.corpus.palette, texts)


class WeightsFigure(Figure):
    """A click sends the `Weight`."""

    data: Bars
    usual_size = (1200, 320)

    def table(self) -> FigureTable:
        rows = (
            [each.label, weight.feature, weight.value, weight.documents or None]
            for each in self.data.classes
            for weight in each.weights
        )
        return ["class", "feature", self.data.measure, "documents"], rows

    def height_needed(self, width: int) -> int:
        return math.ceil(_PanelLayout(self.data, self.font(), width - 16, 0).height) + 4

    def bars_within(self, height: int) -> int:
        """How many bars one row of panels has room for."""
        return int((height - 5) / (QFontMetricsF(self.font()).height() + 1) - HEADING)

    def draw(self) -> None:
        _Panels(self)


def _name_width(bars: Bars, metrics: QFontMetricsF, share: float) -> float:
    """The width within which about this share of the names fit."""
    names = sorted((weight.words for each in bars.classes for weight in each.weights), key=len)
    longest = names[: math.ceil(share * len(names))][-40:]
    return max(metrics.horizontalAdvance(one_line(name)) for name in longest)


class _PanelLayout:
    """Where each class's panel goes. Lines spread a little to fill the room."""

    def __init__(self, bars: Bars, font: QFont, width: float, room: float) -> None:
        self.text, count = QFontMetricsF(font).height(), len(bars.classes)
        signs = {weight.value > 0 for each in bars.classes for weight in each.weights}
        named = min(_name_width(bars, QFontMetricsF(font), 0.9) / self.text + BAR_WIDTH, 1.3 * PANEL_WIDTH)
        # Long names are cut only if every class then fits in one row.
        one_row = count * (PANEL_WIDTH + GAP) <= width / self.text + GAP
        least = (PANEL_WIDTH if one_row else max(PANEL_WIDTH, named)) * (1.45 if len(signs) > 1 else 1)
        fit = max(1, min(count, int((width / self.text + GAP) / (least + GAP))))
        rows = math.ceil(count / fit)
        self.columns = math.ceil(count / rows)
        self.wide = (width - GAP * self.text * (self.columns - 1)) / self.columns
        self.lines = HEADING + max(len(each.weights) for each in bars.classes)
        lines = rows * self.lines + (rows - 1) * GAP
        self.line = min(max(room / lines, self.text + 1), 1.8 * self.text)
        self.height = lines * self.line

    def box(self, at: int) -> QRectF:
        row, column = divmod(at, self.columns)
        left, top = column * (self.wide + GAP * self.text), row * (self.lines + GAP) * self.line
        return QRectF(left, top, self.wide, self.lines * self.line)


class _Panels(Drawing):
    """Every class in one item: a plot for each of 77 would take a second to build."""

    _data: Bars

    def __init__(self, figure: WeightsFigure) -> None:
        super().__init__(figure)
        bars, font = figure.data, figure.font()
        self._tag_font = QFont(font)
        self._tag_font.setPixelSize(round(0.82 * QFontInfo(font).pixelSize()))
        self.setFlag(self.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        values = [weight.value for each in bars.classes for weight in each.weights]
        finite = [value for value in values if math.isfinite(value)]
        # An infinite weight runs past the longest finite one.
        limit = 1.3 * max(map(abs, finite), default=1)
        self._low, self._high = max(min(0, *values), -limit), min(max(0, *values), limit)
        metrics = QFontMetricsF(font)
        self._note = metrics.horizontalAdvance(max(map(_brief, values), key=len)) + 5
        self._longest_name = 1 + _name_width(bars, metrics, 1)
        tags = {weight.template for each in bars.classes for weight in each.weights}
        self._tag = 8 + max(map(QFontMetricsF(self._tag_font).horizontalAdvance, tags))

    def _panels(self) -> Iterator[tuple[ClassBars, QRectF, float]]:
        grid = _PanelLayout(self._data, self.font(), self.size().width(), self.size().height())
        return ((each, grid.box(at), grid.line) for at, each in enumerate(self._data.classes))

    def hit(self, at: QPointF) -> Hit | None:
        for each, box, line in self._panels():
            if box.contains(at):
                index = math.floor((at.y() - box.top()) / line - HEADING)
                if not 0 <= index < len(each.weights):
                    return Hit(each.label) if index < 0 else None
                weight = each.weights[index]
                facts = f"{self._data.measure} for {each.label}: {compact(weight.value)}"
                text = f"{weight.words}\n{facts}"
                if weight.single:
                    text += f"\n{weight.feature}, in {weight.documents:,} training documents"
                    text += f"\nFrom the template {weight.template}"
                if repeats := [f"{one.feature} ({_brief(one.value)})" for one in weight.repeats]:
                    text += f"\nThe same word is also in {listed(repeats, most=5)}"
                return Hit(text, weight if weight.single else None)
        return None

    def paint(self, painter: QPainter, style: Any, *_: Any) -> None:
        at_once(self.paint_in_steps(painter, style))

    def paint_in_steps(self, painter: QPainter, style: Any) -> Steps[None]:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for each, box, line in self._panels():
            if box.intersects(style.exposedRect):
                self._paint_class(painter, each, box, line)
                yield

    def _paint_class(self, painter: QPainter, each: ClassBars, box: QRectF, line: float) -> None:
        theme, colour, bold = self._theme, self._ink(class_colour(each.style)), QFont(self.font())
        bold.setBold(True)
        painter.setFont(bold)
        marker = symbol_path(class_symbol(each.style), 9).translated(box.left() + 6, box.top() + line / 2)
        painter.fillPath(marker, QColor(colour))
        heading = QRectF(box.left() + 16, box.top(), box.width() - 16, line)
        paint_text(painter, heading, each.heading or each.label, theme.text)
        painter.setPen(QPen(QColor(theme.border), 1))
        painter.drawLine(QLineF(box.left(), box.top() + line, box.right(), box.top() + line))
        painter.setFont(self.font())
        top = box.top() + HEADING * line
        if not each.weights:
            paint_text(painter, QRectF(box.left(), top, box.width(), line), "no such feature", theme.muted)
            return
        # The same in every panel, so that bars can be compared across them.
        least_bar = BAR_WIDTH * QFontMetricsF(self.font()).height()
        names = min(max(box.width() - least_bar, box.width() * 0.6), self._longest_name + self._tag)
        scale = (box.width() - names - 6 - self._note) / (self._high - self._low)
        both = self._low < 0 < self._high
        zero = box.left() + names + 6 - self._low * scale * both
        for at, weight in enumerate(each.weights):
            y = top + at * line
            self._paint_name(painter, QRectF(box.left(), y, names, line), weight)
            length = min(max(weight.value, self._low), self._high) * scale
            bar = QRectF(zero, y + 0.17 * line, length if both else abs(length), 0.66 * line).normalized()
            fill = tint(colour, 1 if weight.value > 0 else 0.5)
            if math.isinf(weight.value):
                _paint_arrow(painter, bar, fill, leftwards=both and weight.value < 0)
            else:
                painter.fillRect(bar, fill)
            paint_text(
                painter, QRectF(bar.right() + 4, y, self._note, line), _brief(weight.value), theme.muted
            )
        painter.setPen(QPen(QColor(theme.faint), 1))
        painter.drawLine(QLineF(zero, top, zero, top + line * len(each.weights)))

    def _paint_name(self, painter: QPainter, box: QRectF, weight: Weight) -> None:
        """The template stands before it where there is room. A long phrase keeps the word that it quotes."""
        words = one_line(weight.words)
        cut = Qt.TextElideMode.ElideLeft if words.find("“") > 0 else Qt.TextElideMode.ElideRight
        paint_text(painter, box, words, self._theme.text, 1, cut)
        if box.width() >= self._longest_name + self._tag - 1:
            painter.setFont(self._tag_font)
            paint_text(painter, box, weight.template, self._theme.muted)
            painter.setFont(self.font())


def _paint_arrow(painter: QPainter, bar: QRectF, fill: QColor, leftwards: bool) -> None:
    """A bar with no end."""
    start, tip = (bar.right(), bar.left()) if leftwards else (bar.left(), bar.right())
    neck, middle = tip + math.copysign(bar.height(), start - tip), bar.center().y()
    upper = [(start, 0.25), (neck, 0.25), (neck, 0.6)]
    corners = [*upper, (tip, 0), *((x, -share) for x, share in reversed(upper))]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawPolygon(QPolygonF([QPointF(x, middle + share * bar.height()) for x, share in corners]))


def _brief(value: float) -> str:
    return fixed(value, 2) if 0.1 <= abs(value) < 100 else compact(float(f"{value:.2g}"))


WEIGHTS = PlotKind(
    "weights",
    "The features that are the strongest evidence for or against each class.",
    run_bars,
    WeightsFigure,
    ("word", "classes", "top", "side", "rank", "template", "search"),
)
