"""The report on a batch as Word, PDF, HTML or a workbook."""

import base64
import os
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from workbench.engine.applying.changes import CLEAR
from workbench.engine.applying.report.content import BARS, MOST_BARS, MOST_LINES, BatchReport
from workbench.engine.applying.report.workbook import report_sheets
from workbench.engine.writing.atomic import write_bytes, write_text
from workbench.engine.writing.documents import DrawnPicture, PictureSlot, as_word
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import write_workbook
from workbench.plots.canvas.chart import ChartFigure
from workbench.plots.canvas.choices import Page
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.steps import Draw, Steps, at_once
from workbench.plots.kinds.shares import ShareBars, SharesFigure, trend_chart
from workbench.plots.output.export import a4_pdf, held, painted
from workbench.plots.output.pages import page_template

_WIDTH, _FOOTER = 660, 24


def save(
    report: BatchReport, palette: Sequence[str], path: str | os.PathLike[str], draw: Draw = at_once
) -> None:
    """Only what is given to `draw` needs the GUI thread."""
    suffix = EXPORTS["summary"].suffix(path)
    if suffix == ".xlsx":
        write_workbook(path, report_sheets(report))
        return
    parts = report.parts
    slots = [each.name for each in parts if isinstance(each, PictureSlot)]
    pictures = {name: _picture(report, name, palette, draw) for name in slots}
    if suffix == ".docx":
        write_bytes(path, as_word(parts, pictures))
        return
    addresses = {name: base64.b64encode(each.png).decode("ascii") for name, each in pictures.items()}
    page = page_template("summary").render(
        title=report.title, parts=parts, pictures=pictures, addresses=addresses
    )
    if suffix == ".pdf":
        write_bytes(path, draw(a4_pdf(page, partial(_paint_pages, report.title))))
    else:
        write_text(path, [page.encode("utf-8", "replace").decode("utf-8")])


def _picture(report: BatchReport, name: str, palette: Sequence[str], draw: Draw) -> DrawnPicture:
    shares, timeline = report.shares, report.timeline
    if name == BARS:
        bars = ShareBars(shares, palette, MOST_BARS)
        return _drawn(SharesFigure, bars, 36 + 27 * len(bars.order), draw)
    # What the first lines speak of must be in the chart, however small a class it is.
    changed = [one.name for each in (timeline.latest, timeline.overall) if each for one in each.having(CLEAR)]
    names = list(dict.fromkeys([*changed, *(shares.classes[at] for at in shares.order)]))[:MOST_LINES]
    chart = trend_chart(report.trend, palette, names)
    return _drawn(ChartFigure, chart, 290, draw)


def _drawn(kind: type[Figure], data: object, height: int, draw: Draw) -> DrawnPicture:
    size = (_WIDTH, height)

    def steps() -> Steps[tuple[str, Callable[[], bytes]]]:
        with held(kind, data) as figure:
            return figure.title(), (yield from painted(figure, "png", Page(size, scale=2, captioned=False)))

    title, encode = draw(steps())
    return DrawnPicture(encode(), size, title)


def _paint_pages(title: str, document: QTextDocument, device: QPdfWriter) -> Steps[None]:
    device.setTitle(title)
    width, height = device.width(), device.height() - _FOOTER
    document.setUseDesignMetrics(True)
    document.setPageSize(QSizeF(width, height))
    yield from _keep_headings_with_their_text(document, height)
    with QPainter(device) as painter:
        for number in range(document.pageCount()):
            yield
            if number:
                device.newPage()
            painter.save()
            painter.translate(0, -number * height)
            document.drawContents(painter, QRectF(0, number * height, width, height))
            painter.restore()
            painter.setPen(QColor("#596579"))
            place = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(
                QRectF(0, height, width, _FOOTER), place, f"{number + 1} of {document.pageCount()}"
            )
        yield


def _keep_headings_with_their_text(document: QTextDocument, height: int) -> Steps[None]:
    """Qt has no rule for this, so a heading near the foot of a page is sent to the next."""
    block, layout = document.begin(), document.documentLayout()
    while block.isValid():
        if (form := block.blockFormat()).headingLevel():
            yield
            box, following = layout.blockBoundingRect(block), layout.blockBoundingRect(block.next())
            if box.top() // height != max(box.top() + 120, following.bottom()) // height:
                form.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(form)
                # Left to itself, Qt lays out only a part again, and the rest is never drawn.
                yield
                document.setPageSize(document.pageSize())
        block = block.next()
