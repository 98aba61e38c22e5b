"""The open corpus: its name, its classes and its split."""

from collections import Counter

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.schemes import scheme_for
from workbench.gui.dialogs.protocol import ask_protocol
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets import theme
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import ElidedLabel, button, tip
from workbench.gui.widgets.layouts import Card
from workbench.gui.widgets.text_size import follow_font
from workbench.plots.canvas.style import class_colour

_MOST_BARS = 7
_BARS_OF_MANY = 4
# The card's and the button's own, in pixels.
_SPLIT_MARGINS = 34


def describe(corpus: Corpus) -> str:
    size, classes = len(corpus), len(corpus.classes)
    if corpus.has_senses and corpus.tasks:
        return f"{size:,} uses of {len(corpus.task_names):,} words, {classes:,} senses"
    if corpus.has_senses:
        forms = Counter(filter(None, corpus.target_words[:2000].tolist()))
        if 0 < len(forms) <= 12:
            word = min((form for form, _ in forms.most_common(4)), key=len)
            return f"{size:,} uses of “{word}”, {classes:,} senses"
    noun = {"tokens": "tokens", "numbers": "rows"}.get(corpus.kind, "documents")
    return f"{size:,} {noun}, {classes:,} {scheme_for(corpus).noun}"


class ClassSizes(QWidget):
    """The commonest classes in their colours. A click lists a class's documents."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Classes")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._bars: list[tuple[int, str, int]] = []
        self._others = 0
        follow_font(self, self._fit)

    def _fit(self) -> None:
        self._line = self.fontMetrics().height() + 2
        self.setFixedHeight(self._line * (len(self._bars) + bool(self._others)))

    def show_classes(self, corpus: Corpus | None, task: str) -> None:
        self._bars = []
        if corpus and task in corpus.task_names:
            counts = corpus.counts_in(corpus.labelled[corpus.in_task(task, corpus.labelled)])
            order = list(corpus.listed) if corpus.order else np.argsort(-counts, kind="stable").tolist()
            self._bars = [
                (corpus.styles[index], corpus.classes[index], int(counts[index]))
                for index in order
                if counts[index]
            ]
        self.setToolTip(tip("\n".join(f"{name}: {count:,}" for _, name, count in self._bars[:30])))
        self._others = len(self._bars) - _BARS_OF_MANY if len(self._bars) > _MOST_BARS else 0
        del self._bars[len(self._bars) - self._others :]
        self._fit()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._bars:
            return
        colours, metrics, most = theme.current(), self.fontMetrics(), max(count for *_, count in self._bars)
        figures = metrics.horizontalAdvance(f"{most:,}") + 8
        names = min(
            max(metrics.horizontalAdvance(name) for _, name, _ in self._bars) + 10, int(self.width() * 0.62)
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, (index, name, count) in enumerate(self._bars):
                box = QRectF(0, line * self._line, self.width(), self._line)
                painter.setPen(QColor(colours.text))
                shown = metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideRight, names - 6)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, f"{count:,}"
                )
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(class_colour(index)))
                length = max(4.0, (self.width() - names - figures) * count / most)
                painter.drawRoundedRect(QRectF(names, box.center().y() - 4, length, 8), 4, 4)
            if self._others:
                painter.setPen(QColor(colours.muted))
                box = QRectF(0, len(self._bars) * self._line, self.width(), self._line)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, f"and {self._others:,} more")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        line = int(event.position().y() // self._line)
        if 0 <= line < len(self._bars):
            self.clicked.emit(self._bars[line][0])


class CorpusPanel(Card):
    def __init__(self, state: AppState, commands: Actions) -> None:
        links = (("show:health", "Health"), ("classes", "Classes"), ("open", "Open…"))
        super().__init__("1  Corpus", controls=[commands.button(*each) for each in links])
        self._state = state
        self.header.setSpacing(3)
        self._name, self._size = ElidedLabel(), ElidedLabel(role="muted")
        self._bars = ClassSizes()
        self._bars.clicked.connect(self._list_class)
        self._split = button(
            "",
            lambda: ask_protocol(state, self),
            help="Choose which documents are used for training, and which for scoring.",
        )
        self._split.setObjectName("split")
        self._split.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.body.setSpacing(2)
        for widget in (self._name, self._size, self._bars, self._split):
            self.body.addWidget(widget)
        for signal in (state.corpus_changed, state.run_changed):
            signal.connect(self._show_corpus)
        state.split_changed.connect(self._show_split)
        self._shown: tuple[Corpus | None, str] | None = None
        self._show_corpus()
        self._show_split()

    def _show_corpus(self) -> None:
        corpus, task = self._state.corpus, self._state.task
        if self._shown != (corpus, task):
            self._shown = (corpus, task)
            name = corpus.name if corpus else "None yet"
            self._name.setText(f"{name}, showing {task}" if task else name)
            self._size.setText(describe(corpus) if corpus else "Drop one, or choose a sample.")
            self._bars.show_classes(corpus, task)

    def _show_split(self) -> None:
        split = self._state.split
        self._split.setVisible(self._state.project is not None)
        if split:
            text = split.describe()
            if self._split.fontMetrics().horizontalAdvance(text) > self.width() - _SPLIT_MARGINS:
                text = "\n".join(text.rsplit(" / ", 1))
            self._split.setText(text)
            self._split.setToolTip(
                tip(
                    f"{split.describe()}\nThe model learns from the training documents, and each run is "
                    "scored on others (validation). The test set is kept aside for one final score.\nClick "
                    "to change this split."
                )
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_split()

    def _list_class(self, style: int) -> None:
        if corpus := self._state.corpus:
            index = corpus.styles.index(style)
            self._state.show_documents(
                np.flatnonzero(corpus.in_class(index)), f"labelled {corpus.classes[index]}", corpus
            )
