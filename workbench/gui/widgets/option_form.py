"""The form of any `Configurable`, made from its declared options."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QSlider, QVBoxLayout, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import AUTO, Configurable, Option, show_value
from workbench.gui.widgets.basic import Choice, button, delayed, having, label, literal, set_text_or_hide, tip
from workbench.gui.widgets.layouts import clear, column, row
from workbench.gui.widgets.text_size import follow_font

_STEPS = 120
_KEY_PAUSE_MS, _TYPING_PAUSE_MS = 300, 700
Commit = Callable[[Any], None]


def option_title(option: Option) -> str:
    return option.label or (option.name[0].upper() + option.name[1:]).replace("-", " ")


class _Editor(QWidget):
    # Whether it takes a whole line, with no label to its left.
    wide = False

    def show_value(self, value: Any, owner: Configurable) -> None:
        raise NotImplementedError


class _Switch(_Editor):
    wide = True

    def __init__(self, option: Option, commit: Commit) -> None:
        super().__init__()
        self.box = QCheckBox(literal(option_title(option)))
        self.box.clicked.connect(lambda: commit(self.box.isChecked()))
        self.setLayout(row(self.box))

    def show_value(self, value: Any, owner: Configurable) -> None:
        self.box.setChecked(bool(value))


class _Menu(_Editor):
    def __init__(self, option: Option, commit: Commit) -> None:
        super().__init__()
        self._name = option.name
        values = (AUTO, *option.choices) if option.auto else option.choices
        self.choice = Choice(option_title(option), [(value, value) for value in values]).shrinkable(6)
        self.choice.currentIndexChanged.connect(lambda: commit(self.choice.currentData()))
        self.setLayout(row(self.choice))

    def show_value(self, value: Any, owner: Configurable) -> None:
        self.choice.show_value(show_value(value))
        items = self.choice.model()
        assert isinstance(items, QStandardItemModel)
        for index in range(self.choice.count()):
            try:
                conflict = owner.with_values({self._name: self.choice.itemData(index)}).conflict()
            except WorkbenchError as error:
                conflict = str(error)
            items.item(index).setEnabled(conflict is None or owner.conflict() is not None)
            items.item(index).setToolTip(tip(conflict or ""))


class _Text(_Editor):
    def __init__(self, option: Option, commit: Commit) -> None:
        super().__init__()
        self.line = having(QLineEdit(), accessibleName=option_title(option))
        self.line.editingFinished.connect(lambda: commit(self.line.text().strip()))
        self.setLayout(row(self.line))

    def show_value(self, value: Any, owner: Configurable) -> None:
        self.line.setText(show_value(value))
        if not self.line.hasFocus():
            self.line.setCursorPosition(0)


class _Lines(_Editor):
    wide = True

    def __init__(self, option: Option, commit: Commit) -> None:
        super().__init__()
        self._option = option
        self.text = having(
            QPlainTextEdit(), accessibleName=option_title(option), tabChangesFocus=True, acceptDrops=False
        )
        self.text.setPlaceholderText(option.help)
        follow_font(self, lambda: self.text.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 14))
        self._pause = delayed(self, _TYPING_PAUSE_MS, lambda: commit(self.text.toPlainText()))
        self.text.textChanged.connect(self._pause.start)
        self.setLayout(column(label(option_title(option)), self.text, spacing=2))

    def show_value(self, value: Any, owner: Configurable) -> None:
        typing = self._pause.isActive() or self._option.parse(self.text.toPlainText()) == value
        if not typing:
            self.text.setPlainText(show_value(value))
            self._pause.stop()


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Number(_Editor):
    """A slider over the usual range beside a box for any value. One drag is one change."""

    def __init__(self, option: Option, commit: Commit) -> None:
        super().__init__()
        self._option = option
        self._low, self._high = option.usual or (option.low, option.high)
        self._log = option.log and self._low > 0
        title = option_title(option)
        steps = _STEPS if option.kind == "float" or self._log else int(min(_STEPS, self._high - self._low))
        self.slider = having(
            _Slider(Qt.Orientation.Horizontal), maximum=steps, accessibleName=title, minimumWidth=40
        )
        self.slider.setSingleStep(max(1, steps // 30))
        self.line = having(
            QLineEdit(), accessibleName=f"{title} value", alignment=Qt.AlignmentFlag.AlignRight
        )
        follow_font(
            self, lambda: self.line.setFixedWidth(self.fontMetrics().horizontalAdvance("0.0001") + 14)
        )
        self.auto = having(
            QCheckBox("Auto"),
            toolTip=tip("Let Workbench choose this value. It tries several on a part of the training set."),
        )
        self._pause = QTimer(self, singleShot=True, interval=_KEY_PAUSE_MS)
        for signal in (self._pause.timeout, self.slider.sliderReleased, self.line.editingFinished):
            signal.connect(lambda: commit(self.line.text().strip()))
        self.slider.valueChanged.connect(self._slid)
        self.auto.clicked.connect(lambda: commit(None if self.auto.isChecked() else self._slider_value()))
        self.setLayout(row(self.slider, self.line, *([self.auto] if option.auto else []), spacing=5))

    def _slider_value(self) -> float:
        share = self.slider.value() / self.slider.maximum()
        low, high = self._low, self._high
        value = low * (high / low) ** share if self._log else low + (high - low) * share
        return round(value) if self._option.kind == "int" else min(max(float(f"{value:.2g}"), low), high)

    def _slid(self) -> None:
        self.line.setText(show_value(self._slider_value()))
        if not self.slider.isSliderDown():
            self._pause.start()

    def show_value(self, value: Any, owner: Configurable) -> None:
        if self.slider.isSliderDown() or self._pause.isActive():
            return
        self.auto.setChecked(value is None)
        self.line.setText(show_value(value))
        low, high = self._low, self._high
        share = 0.5
        if value is not None:
            held = min(max(value, low), high)
            share = math.log(held / low) / math.log(high / low) if self._log else (held - low) / (high - low)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(share * self.slider.maximum()))


def _editor(option: Option, commit: Commit) -> _Editor:
    if option.kind in ("int", "float") and all(map(math.isfinite, option.usual or (option.low, option.high))):
        return _Number(option, commit)
    by_kind: dict[str, Callable[[Option, Commit], _Editor]] = {
        "bool": _Switch,
        "choice": _Menu,
        "lines": _Lines,
    }
    return by_kind.get(option.kind, _Text)(option, commit)


class OptionForm(QWidget):
    """Emits `changed` with a new, valid `Configurable`. A value that is refused is flagged in place."""

    changed = Signal(object)

    def __init__(self, owner: Configurable, only: Sequence[str] | None = None, *, live: bool = False) -> None:
        """With `live`, every move of a slider is a change."""
        super().__init__()
        self.owner = owner
        self.editors: dict[str, _Editor] = {}
        self._titles: dict[str, QWidget] = {}
        self._expanded = False
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(8)
        grid.setColumnStretch(1, 1)
        self.problem = label(role="bad", wrap=True)
        self._more = button("More options", self._toggle_more, "link")
        self.setLayout(column(grid, self.problem, self._more, spacing=2))
        listed = [
            each
            for each in owner.options().values()
            if (not each.has_own_page if only is None else each.name in only)
        ]
        for line, option in enumerate(sorted(listed, key=lambda each: each.advanced)):
            editor = _editor(option, lambda value, name=option.name: self._commit(name, value))  # type: ignore[misc]
            if live and isinstance(editor, _Number):
                editor.slider.valueChanged.connect(editor.line.editingFinished)
            editor.setObjectName(f"option:{option.name}")
            editor.setToolTip(tip(option.help))
            self.editors[option.name] = editor
            if editor.wide:
                grid.addWidget(editor, line, 0, 1, 2)
            else:
                title = self._titles[option.name] = label(option_title(option))
                title.setToolTip(tip(option.help))
                grid.addWidget(title, line, 0)
                grid.addWidget(editor, line, 1)
        self.show_owner(owner)

    def show_owner(self, owner: Configurable) -> None:
        """Show other values of the same kind of `Configurable`."""
        self.owner = owner
        set_text_or_hide(self.problem, owner.conflict() or "")
        folded = False
        for name, editor in self.editors.items():
            option, value = owner.options()[name], owner.values()[name]
            editor.show_value(value, owner)
            optional = owner.applies(name) and option.advanced and value == option.default
            folded |= optional
            for widget in (editor, self._titles.get(name, editor)):
                widget.setVisible(owner.applies(name) and (self._expanded or not optional))
        self._more.setText("Fewer options" if self._expanded else "More options")
        self._more.setVisible(folded)

    def _toggle_more(self) -> None:
        self._expanded = not self._expanded
        self.show_owner(self.owner)

    def _commit(self, name: str, value: Any) -> None:
        try:
            owner = self.owner.with_values({name: value})
        except WorkbenchError as error:
            set_text_or_hide(self.problem, str(error))
            return
        different = owner != self.owner
        self.show_owner(owner)
        if different:
            self.changed.emit(owner)


class FormSlot(QVBoxLayout):
    """Holds the form of whichever `Configurable` was shown last, such as the chosen learner."""

    def __init__(self, changed: Callable[[Any], object], *, live: bool = False) -> None:
        super().__init__()
        self._changed, self._live = changed, live
        self._form: OptionForm | None = None

    def show_owner(self, owner: Configurable) -> None:
        if self._form is None or type(self._form.owner) is not type(owner):
            clear(self)
            self._form = OptionForm(owner, live=self._live)
            self._form.changed.connect(self._changed)
            self.addWidget(self._form)
        elif self._form.owner != owner:
            self._form.show_owner(owner)
