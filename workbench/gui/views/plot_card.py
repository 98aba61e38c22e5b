"""A figure in a card, with its title, controls, caption and Export link."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QStackedLayout, QWidget

from workbench.gui.dialogs.plot_export import ExportDialog
from workbench.gui.widgets.basic import ElidedLabel, Note, button, having, set_text_or_hide, tip
from workbench.gui.widgets.layouts import ScrollPage, boxed, column, grow, row
from workbench.gui.widgets.terms import LinkedText, Term
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.style import tint
from workbench.plots.canvas.text import paint_text


class _BriefCaption(QLabel):
    """A caption for a low card. It shows as many sentences as fit on one line; its tooltip has them all."""

    def __init__(self, card: "PlotCard") -> None:
        super().__init__(card, textFormat=Qt.TextFormat.PlainText)
        self._card = card

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.text()
            while ". " in shown and self.fontMetrics().horizontalAdvance(shown) > self.width():
                shown = shown[: shown.rindex(". ") + 1]
            paint_text(painter, self.rect().toRectF(), shown, self._card.figure.theme.muted)


class PlotCard(QFrame):
    """Shows a message until it is given data. `export-plot` offers every card that is in view."""

    # The height that the figure has, before any scrolling.
    room_changed = Signal(int)
    # A click in whichever figure is shown.
    picked = Signal(object)

    def __init__(self, title: str, figure: Figure, *, compact: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.figure = figure
        self._figures = {type(figure): figure}
        self.stale = False
        # What the mouse can do here. It follows the caption, but is not exported.
        self.hint = ""
        self.heading = Term(title, "heading")
        self.export_button = button("Export", self.export, "link")
        self.export_button.setAccessibleName(f"Export {title}")
        self.message = Note()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        # For a plot that is drawn only on request.
        self.offer = having(button("Draw it…", lambda: None), objectName="draw-it", visible=False)
        self.caption = _BriefCaption(self) if compact else LinkedText()
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._scroll = ScrollPage(title)
        self._scroll.setMinimumHeight(60)
        self._scroll.viewport().installEventFilter(self)
        self._veil = _Veil(self)
        self._more = ElidedLabel("scroll for more", "muted")
        self._more.hide()
        self._header = row(self.heading, self._more, None, self.export_button, spacing=6)
        self._pages = QStackedLayout()
        self._pages.addWidget(boxed(column(None, self.message, row(None, self.offer, None), None)))
        self._pages.addWidget(self._scroll)
        self.column = column(self._header, grow(self._pages), self.caption, spacing=2, margins=(10, 5, 10, 5))
        self.setLayout(self.column)
        self._adopt(figure)

    def add_controls(self, *controls: QWidget) -> None:
        """Put these beside the title, before Export."""
        for control in controls:
            self._header.insertWidget(self._header.count() - 1, control)

    def use_figure(self, kind: type[Figure]) -> None:
        """Show a figure of this class. The card keeps one of each, since they are slow to make."""
        if kind not in self._figures:
            self._figures[kind] = kind()
        if self._figures[kind] is not self.figure:
            self.figure.drawn.disconnect(self._refresh)
            self.figure.picked.disconnect(self.picked)
            self._scroll.takeWidget().setParent(self)
            self._adopt(self._figures[kind])

    def _adopt(self, figure: Figure) -> None:
        self.figure = figure
        self._scroll.setWidget(figure)
        self._veil.setParent(self._scroll)
        figure.drawn.connect(self._refresh)
        figure.picked.connect(self.picked)
        self._refresh()

    @property
    def has_plot(self) -> bool:
        return self.figure.data is not None

    def show_data(self, data: Any) -> None:
        self.figure.set_data(data)

    def show_message(self, text: str) -> None:
        """In place of the plot: that it is being computed, or why there is none."""
        self.message.setText(text)
        self.offer.hide()
        self.figure.set_data(None)

    def set_stale(self, stale: bool) -> None:
        """Dim a plot that no longer matches the recipe."""
        self.stale = stale
        self._veil.setVisible(stale)
        self._veil.raise_()

    def export(self) -> None:
        ExportDialog([self.figure], self).open()

    def _refresh(self) -> None:
        caption = f"{self.figure.caption()} {self.hint}".strip() if self.has_plot else ""
        self._pages.setCurrentIndex(int(self.has_plot))
        self.export_button.setEnabled(self.has_plot)
        set_text_or_hide(self.caption, caption)
        self.caption.setToolTip(tip(caption))
        self.set_stale(self.stale)
        self._fit()

    def _fit(self) -> None:
        # Measured without the scroll bar, whose coming and going would otherwise change the answer.
        width = self._scroll.width() - self._scroll.verticalScrollBar().sizeHint().width()
        self.figure.setMinimumHeight(self.figure.height_needed(width) if self.has_plot else 0)
        scrolls = self.figure.minimumHeight() > self._scroll.height()
        self._more.setVisible(scrolls and not self.caption.wordWrap())
        self._scroll.setFocusPolicy(Qt.FocusPolicy.StrongFocus if scrolls else Qt.FocusPolicy.NoFocus)
        self._veil.resize(self._scroll.size())
        self.room_changed.emit(self._scroll.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def sizeHint(self) -> QSize:
        return QSize(320, 160)


class _Veil(QWidget):
    def __init__(self, card: PlotCard) -> None:
        super().__init__(card)
        self._card = card
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint(self._card.figure.theme.card, 0.55))
