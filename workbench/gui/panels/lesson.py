"""The text of the lesson that is under way."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.gui.widgets.basic import button, column, label, row


class LessonPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setProperty("role", "info")
        self.title, self.text = label(role="heading"), label(wrap=True)
        close = button("End the lesson", self.hide, "link")
        self.setLayout(layout := column(row(self.title, None, close), self.text, spacing=0))
        layout.setContentsMargins(10, 4, 8, 6)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def tell(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)
        self.show()
