"""A figure as a PNG, SVG or PDF with its title and caption, or as a table of its numbers."""

import gc
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsItem, QStyleOptionGraphicsItem

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.atomic import write_bytes
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import write_table
from workbench.plots.canvas.choices import Page
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.steps import Draw, Steps, at_once
from workbench.plots.canvas.style import DARK, GREY, LIGHT, ColourScheme
from workbench.plots.canvas.text import one_line, paint_text
from workbench.plots.output.svg import portable

MARGIN = 12
# In multiples of the text's size.
HEADING, LINE = 2, 1.25
DOTS_PER_INCH = 96
MOST_PIXELS = 120_000_000
_PIXELS_A_STEP = 1_000_000


def ensure_application() -> None:
    """Figures are widgets, so a program without a window needs an application, but no display."""
    if QApplication.instance() is None:
        # Windows and macOS always have one, and there the offscreen platform finds no fonts by itself.
        platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        QApplication(["workbench", *platform])
        # A figure collected on a worker thread crashes Qt, and such a program soon ends.
        gc.disable()


def usual_size(figure: Figure, text_size: int = Page.text_size) -> tuple[int, int]:
    width, height = figure.usual_size
    if not figure.height_needed(width):
        return width, height
    probe = type(figure)(LIGHT)
    probe.setFont(_page_font(figure, text_size))
    probe.data = figure.data
    caption = _wrapped(figure.caption(), _page_font(figure, text_size - 1), width - 2 * MARGIN - 2, 10)
    around = 2 * MARGIN + 4 + math.ceil(text_size * (HEADING + LINE * len(caption)))
    needed = probe.height_needed(width - 2 * MARGIN) + around
    shiboken6.delete(probe)
    return width, max(height, needed + 8)


def _theme(page: Page) -> ColourScheme:
    return GREY if page.greyscale else DARK if page.dark else LIGHT


def _page_font(figure: Figure, pixels: int) -> QFont:
    """A size in pixels and no hinting make text as wide in every format."""
    font = QFont(QFontInfo(figure.font()).family())
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def save(
    figure: Figure, path: str | os.PathLike[str], page: Page | None = None, draw: Draw = at_once
) -> None:
    """Write in the format that the suffix names. Only what is given to `draw` needs the GUI thread."""
    draw(_writer(figure, path, page or Page()))()


def save_new(kind: type[Figure], data: object, path: str | os.PathLike[str], draw: Draw) -> None:
    """As `save`, for data that no figure shows."""

    def steps() -> Steps[Callable[[], None]]:
        with held(kind, data) as figure:
            return (yield from _writer(figure, path, Page()))

    draw(steps())()


def _writer(figure: Figure, path: str | os.PathLike[str], page: Page) -> Steps[Callable[[], None]]:
    suffix = EXPORTS["plot"].suffix(path)
    if suffix in EXPORTS["table"].formats:
        return partial(write_table, path, *figure.table())
    encode = yield from painted(figure, suffix[1:], page)
    return lambda: write_bytes(path, encode())


def render(figure: Figure, kind: str, page: Page | None = None, draw: Draw = at_once) -> bytes:
    """The content of a "png", "svg" or "pdf" file."""
    return draw(painted(figure, kind, page or Page()))()


@contextmanager
def held(kind: type[Figure], data: object) -> Iterator[Figure]:
    """A figure that lasts only as long as its export. Use it within the steps."""
    figure = kind.holding(data)
    try:
        yield figure
    finally:
        _delete(figure)


def _delete(figure: Figure) -> None:
    # If the program ends between two steps, Qt has deleted it already.
    if shiboken6.isValid(figure):
        shiboken6.delete(figure)


def painted(figure: Figure, kind: str, page: Page) -> Steps[Callable[[], bytes]]:
    """Paint, and return the slower rest of `render`, which any thread may do."""
    if kind == "png":
        return partial(_png_bytes, (yield from image_of(figure, page)))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    size, title = (
        QSize(*(page.size or usual_size(figure, page.text_size))),
        one_line(page.title or figure.title()),
    )
    device: QSvgGenerator | QPdfWriter
    if kind == "svg":
        device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        device.setOutputDevice(buffer)
        device.setSize(size)
        device.setViewBox(QRectF(0, 0, size.width(), size.height()))
        device.setDescription(one_line(figure.caption(), 2000))
    else:
        device = QPdfWriter(buffer)
        points = QSizeF(size) * 72 / DOTS_PER_INCH
        device.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        device.setPageMargins(QMarginsF())
        device.setCreator("Workbench")
    device.setResolution(DOTS_PER_INCH)
    device.setTitle(title)
    with QPainter(device) as painter:
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(_theme(page).card))
        yield from _paint_page(painter, figure, size, page, 1)
        yield
    content = bytes(buffer.data().data())
    return partial(portable, content, QFontInfo(figure.font()).family()) if kind == "svg" else lambda: content


def a4_pdf(html: str, paint: Callable[[QTextDocument, QPdfWriter], Steps[None]]) -> Steps[bytes]:
    """A page of HTML as a PDF. `paint` lays it out on the sheets."""
    buffer, document = QBuffer(), QTextDocument()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = QPdfWriter(buffer)
    device.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    device.setPageMargins(QMarginsF(16, 14, 16, 14), QPageLayout.Unit.Millimeter)
    device.setResolution(DOTS_PER_INCH)
    device.setCreator("Workbench")
    yield
    document.setHtml(html)
    yield
    yield from paint(document, device)
    return bytes(buffer.data().data())


def image_of(figure: Figure, page: Page) -> Steps[QImage]:
    size = QSize(*(page.size or usual_size(figure, page.text_size)))
    pixels = size * page.scale
    if pixels.width() * pixels.height() > MOST_PIXELS or max(pixels.width(), pixels.height()) > 32_000:
        raise WorkbenchError(
            f"A picture of {pixels.width():,} by {pixels.height():,} pixels is too large. "
            "Choose a smaller size or scale, or SVG or PDF."
        )
    image = QImage(pixels, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        rows = _PIXELS_A_STEP // pixels.width()
        for top in range(0, pixels.height(), rows):
            yield
            painter.fillRect(0, top, pixels.width(), rows, QColor(_theme(page).card))
    image.setDevicePixelRatio(page.scale)
    with QPainter(image) as painter:
        yield from _paint_page(painter, figure, size, page, page.scale)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(page.scale * DOTS_PER_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _paint_page(painter: QPainter, figure: Figure, size: QSize, page: Page, pen_scale: float) -> Steps[None]:
    theme, text = _theme(page), page.text_size
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    room = QRectF(MARGIN, MARGIN, size.width() - 2 * MARGIN, size.height() - 2 * MARGIN)
    font, heading, small = (_page_font(figure, pixels) for pixels in (text, text + 2, text - 1))
    if page.captioned:
        heading.setBold(True)
        painter.setFont(heading)
        box, step = QRectF(room.left() + 2, room.top(), room.width(), 1.5 * text), LINE * text
        paint_text(painter, box, page.title or figure.title(), theme.text)
        room.setTop(room.top() + HEADING * text)
        painter.setFont(small)
        lines = _wrapped(figure.caption(), small, room.width() - 2, max(int(room.height() / 3 / step), 1))
        room.setBottom(room.bottom() - step * len(lines) - (4 if lines else 0))
        for index, line in enumerate(lines):
            box = QRectF(room.left() + 2, room.bottom() + 4 + step * index, room.width() - 2, step)
            paint_text(painter, box, line, theme.muted)
    yield
    twin = type(figure)(theme, pen_scale=pen_scale)
    twin.page = page
    try:
        yield from _lay_out_twin(figure, twin, font, room.size().toSize())
        yield from _paint_scene(painter, twin, room)
    finally:
        _delete(twin)


def _paint_scene(painter: QPainter, figure: Figure, room: QRectF) -> Steps[None]:
    """As `QGraphicsScene.render`, but clipping each item afresh: Qt's SVG keeps a clip after `restore`."""
    onto_page = QTransform.fromTranslate(room.left(), room.top())
    for item in figure.scene().items(Qt.SortOrder.AscendingOrder):
        if not item.isVisible() or item.flags() & QGraphicsItem.GraphicsItemFlag.ItemHasNoContents:
            continue
        views = (plot.vb for plot in figure.plots() if plot.vb.isAncestorOf(item))
        clips = [onto_page.mapRect(view.sceneBoundingRect()) for view in views]
        painter.save()
        painter.setClipRect(clips[0] if clips else room.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN))
        painter.setTransform(QGraphicsItem.deviceTransform(item, onto_page), True)
        painter.setOpacity(item.effectiveOpacity())
        style = QStyleOptionGraphicsItem()
        style.exposedRect = item.boundingRect()
        try:
            if hasattr(item, "paint_in_steps"):
                yield from item.paint_in_steps(painter, style)
            else:
                item.paint(painter, style, None)
        finally:
            painter.restore()
        yield


def _wrapped(text: str, font: QFont, width: float, most: int) -> list[str]:
    metrics, lines = QFontMetricsF(font), list[str]()
    for word in text.split():
        if lines and (len(lines) >= most or metrics.horizontalAdvance(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _lay_out_twin(figure: Figure, twin: Figure, font: QFont, size: QSize) -> Steps[None]:
    """The same data at another size."""
    twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    # Or Qt would take it for an open window, and not quit if the user closed the real one meanwhile.
    twin.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    twin.setUpdatesEnabled(False)
    twin.setFont(font)
    twin.setFixedSize(size)
    twin.show()
    yield
    twin.take_from(figure)
    if (short := twin.height_needed(size.width()) - size.height()) > 0:
        raise WorkbenchError(
            f"This plot does not fit. Make it at least {short + 16:,} pixels taller, or show less in it."
        )
    twin.settle()
    for item in twin.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    yield
