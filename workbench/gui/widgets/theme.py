"""Light and dark. Both are explicit, since Qt's colour scheme does nothing on some platforms."""

from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from workbench.engine.base.paths import bundled
from workbench.gui.widgets.text_size import scaled, set_larger
from workbench.plots.canvas.style import DARK, LIGHT, ColourScheme, application_theme

CHOICES = ("system", "light", "dark")
_Role = QPalette.ColorRole
current = application_theme


class Themes(QObject):
    """Applies the user's choice to a window, and follows the system's while that is chosen."""

    changed = Signal()

    def __init__(self, choice: str, window: QWidget, *, larger: bool = False) -> None:
        super().__init__(window)
        self._window, self.larger = window, larger
        self.choose(choice)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def _follow_system(self) -> None:
        self.choose(self.choice)

    def set_larger(self, larger: bool) -> None:
        self.larger = larger
        self.choose(self.choice)

    def choose(self, choice: str) -> None:
        self.choice = choice if choice in CHOICES else "system"
        set_larger(self.larger)
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        is_dark = self.choice == "dark" or (self.choice == "system" and system_dark)
        _apply(DARK if is_dark else LIGHT, self._window)
        self.changed.emit()


def _apply(theme: ColourScheme, window: QWidget) -> None:
    """The style sheet is the window's and not the application's. Under an application's, Qt styles every
    widget again each time that a part holding it is put into a larger one, so a tab builds half as fast."""
    resources = bundled("resources")
    sheet = Template((resources / "style.qss").read_text(encoding="utf-8"))
    styled = sheet.substitute(
        vars(theme), icons=(resources / "icons").as_posix(), title=scaled(24), figure=scaled(21)
    )
    if window.styleSheet() == styled:
        return
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(_palette(theme))
    window.setStyleSheet(styled)


def _palette(theme: ColourScheme) -> QPalette:
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    texts = (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)
    colours = dict.fromkeys(texts, theme.text) | {
        _Role.Base: theme.card,
        _Role.AlternateBase: theme.window,
        _Role.ToolTipBase: theme.card,
        _Role.PlaceholderText: theme.muted,
        _Role.Highlight: theme.accent,
        _Role.Accent: theme.accent,
        _Role.HighlightedText: theme.on_accent,
        _Role.Link: theme.accent,
        _Role.Mid: theme.border,
    }
    for role, colour in colours.items():
        palette.setColor(role, QColor(colour))
    for role in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.faint))
    return palette
