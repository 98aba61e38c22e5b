"""The column of workspaces at the window's left edge."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from workbench.engine.base.paths import bundled
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import having, tip
from workbench.gui.widgets.layouts import column
from workbench.gui.widgets.text_size import fix_width

_WIDTH, _ICON = 62, 22
# Sharp on any screen.
_DRAWN = 3 * _ICON


def _icon(name: str) -> QIcon:
    drawing, icon = (bundled("resources") / "icons" / f"{name}.svg").read_text(encoding="utf-8"), QIcon()
    for state, colour in ((QIcon.State.Off, theme.current().muted), (QIcon.State.On, theme.current().accent)):
        picture = QPixmap(_DRAWN, _DRAWN)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            QSvgRenderer(drawing.replace("currentColor", colour).encode()).render(painter)
        icon.addPixmap(picture, QIcon.Mode.Normal, state)
    return icon


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self, workspaces: Mapping[str, str]) -> None:
        """Each one's name, with a sentence on what it is for."""
        super().__init__()
        self._buttons: dict[str, QToolButton] = {}
        self.setProperty("role", "rail")
        for name, sentence in workspaces.items():
            made = self._buttons[name] = having(
                QToolButton(),
                text=name.title(),
                objectName=f"workspace:{name}",
                toolTip=tip(sentence),
                checkable=True,
                iconSize=QSize(_ICON, _ICON),
            )
            made.setProperty("role", "workspace")
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            made.clicked.connect(partial(self._choose, name))
        self.setLayout(column(*self._buttons.values(), None, spacing=4, margins=(4, 6, 4, 6)))
        fix_width(self, _WIDTH)
        self._colour_icons()

    def _choose(self, name: str, *_: object) -> None:
        self.chosen.emit(name)

    def mark(self, current: str | None) -> None:
        for name, each in self._buttons.items():
            each.setChecked(name == current)

    def _colour_icons(self) -> None:
        for name, each in self._buttons.items():
            each.setIcon(_icon(name))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._colour_icons()
