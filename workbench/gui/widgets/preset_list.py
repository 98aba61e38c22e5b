"""A template's presets as radio buttons, each with what it will cost."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton, QWidget

from workbench.engine.features.templates.base import Preset
from workbench.gui.widgets.basic import Note, having, literal, tip
from workbench.gui.widgets.layouts import clear, column
from workbench.gui.widgets.wording import with_controls


class PresetList(QWidget):
    """Emits `chosen` with a preset's values. None is checked if the options were set otherwise."""

    chosen = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self._buttons: list[tuple[QRadioButton, Preset]] = []
        self._column = column(spacing=0)
        self.setLayout(self._column)
        self.hide()

    def fill(self, presets: Sequence[Preset]) -> None:
        if presets == [preset for _, preset in self._buttons]:
            return
        clear(self._column)
        self._buttons = []
        for preset in presets:
            button = having(
                QRadioButton(literal(preset.title)),
                objectName=f"preset:{preset.title}",
                autoExclusive=False,
                enabled=not preset.obstacle,
                toolTip=tip(preset.help),
                accessibleDescription=preset.cost,
            )
            button.clicked.connect(lambda _=False, values=preset.values: self.chosen.emit(values))
            cost = Note(preset.cost)
            cost.setContentsMargins(22, 0, 0, 4)
            self._column.addWidget(button)
            self._column.addWidget(cost)
            self._buttons.append((button, preset))
        if obstacle := next((each.obstacle for each in presets if each.obstacle), ""):
            self._column.addWidget(Note(with_controls(obstacle)))
        self.setVisible(bool(presets))

    def show_values(self, values: Mapping[str, object]) -> None:
        for button, preset in self._buttons:
            button.setChecked(all(values[name] == value for name, value in preset.values.items()))
