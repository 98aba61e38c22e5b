"""The text of the lesson that is under way."""

from collections.abc import Collection

from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.gui.widgets.basic import button, column, label, row


class LessonPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setProperty("role", "info")
        self.title, self.text = label(role="heading"), label(wrap=True)
        close = button("End the lesson", self.end, "link")
        self.setLayout(layout := column(row(self.title, None, close), self.text, spacing=0))
        layout.setContentsMargins(10, 4, 8, 6)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.end()

    def tell(self, title: str, text: str, tabs: Collection[str]) -> None:
        """It stays in view while one of `tabs` is."""
        self.title.setText(title)
        self.text.setText(text)
        self._tabs = tabs
        self.show()

    def follow_tab(self, name: str) -> None:
        self.setVisible(name in self._tabs)

    def end(self) -> None:
        self._tabs = ()
        self.hide()
