"""A plot, a table or a run that a student attached to an answer."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialogButtonBox, QSizePolicy, QWidget

from workbench.engine.runs.worksheet import Attachment
from workbench.gui.dialogs.prompts import Dialog
from workbench.gui.widgets.basic import ElidedLabel, Note, button
from workbench.gui.widgets.layouts import boxed, column, grow, row
from workbench.gui.widgets.table import Table

_BRIEF_ROWS = 6


class _Picture(QWidget):
    """As wide as its place, and no taller than it needs."""

    def __init__(self, image: QImage, name: str) -> None:
        super().__init__()
        self._image = image
        self.setAccessibleName(name)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return min(round(width * self._image.height() / self._image.width()), 2 * width)

    def sizeHint(self) -> QSize:
        return QSize(320, self.heightForWidth(320))

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, keep = self.devicePixelRatioF(), Qt.AspectRatioMode.KeepAspectRatio
        fitted = self._image.scaled(self.size() * ratio, keep, Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.drawImage(QRectF(0, 0, fitted.width() / ratio, fitted.height() / ratio), fitted)


def _content(attachment: Attachment, most_rows: int | None) -> QWidget:
    if attachment.rows:
        header, *rows = attachment.rows
        table = Table(attachment.title)
        table.show_rows(header, rows, (1,) if len(header) == 2 else (), widest=260)
        if most_rows:
            table.fit_height(most_rows)
        return table
    # It is a stranger's picture, so no other format's decoder gets to see it.
    image = QImage.fromData(attachment.picture, "PNG")  # type: ignore[arg-type]
    return Note("This picture is damaged.") if image.isNull() else _Picture(image, attachment.title)


def show_attachment(parent: QWidget, attachment: Attachment) -> None:
    dialog, content = Dialog(parent.window(), "Attachment"), _content(attachment, None)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    close = dialog.button_box(QDialogButtonBox.StandardButton.Close)
    dialog.lay_out(ElidedLabel(attachment.title, "heading"), grow(content), close)
    dialog.resize(min(880, parent.window().width()), min(640, parent.window().height() - 40))
    dialog.open()


def attachment_view(attachment: Attachment) -> QWidget:
    """For a narrow column, with a link that shows it large."""
    enlarge = button("Enlarge", lambda: show_attachment(view, attachment), "link")
    heading = row(grow(ElidedLabel(attachment.title, "muted")), enlarge)
    view = boxed(column(heading, _content(attachment, _BRIEF_ROWS), spacing=2))
    return view
