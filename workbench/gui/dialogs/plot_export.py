"""One dialog that saves or copies any plot."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.exports import EXPORTS
from workbench.gui.dialogs.prompts import ask_save_path
from workbench.gui.state.jobs import Jobs
from workbench.gui.widgets.basic import Choice, button, column, label, row, set_role
from workbench.plots.canvas.choices import LARGEST_SIDE, SMALLEST_PAGE, Page
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.text import one_line
from workbench.plots.output.export import to_image, usual_size, writer

PREVIEW = QSize(560, 400)
_FORMATS = EXPORTS["plot"].formats
_SCALES = (("96 dpi, for screens", 1), ("192 dpi, for slides", 2), ("300 dpi, for print", 3.125))


class ExportDialog(QDialog):
    def __init__(self, figures: Sequence[Figure], parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setObjectName("export-dialog")
        self.setWindowTitle("Export plot")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.jobs = Jobs(self)
        # Copies, since a run that finishes meanwhile replaces what the window's figures show.
        self._figures = [figure.copy(self) for figure in figures]
        self.plot = Choice(
            "Plot", ((one_line(each.title(), 60), at) for at, each in enumerate(figures))
        ).shrinkable(24)
        self.format = Choice("Format", ((title, suffix[1:]) for suffix, title in _FORMATS.items()))
        self.sides = [
            QSpinBox(minimum=least, maximum=LARGEST_SIDE, singleStep=20, suffix=" px")
            for least in SMALLEST_PAGE
        ]
        self.scale = Choice("Resolution", _SCALES)
        self.scale.show_value(Page.scale)
        self.light, self.captioned = QCheckBox("Light background"), QCheckBox("Title and caption")
        self.light.setChecked(True)
        self.captioned.setChecked(True)
        self.note = label("", "muted", wrap=True)
        self._preview = label()
        self._preview.setFixedSize(PREVIEW)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._show_preview)
        self._lay_out()
        self.plot.currentIndexChanged.connect(self._take_size)
        for signal in (
            self.format.currentIndexChanged,
            self.light.toggled,
            self.captioned.toggled,
            *(side.valueChanged for side in self.sides),
        ):
            signal.connect(self._changed)
        self._take_size()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("&Plot", self.plot)
        form.addRow("&Format", self.format)
        form.addRow("&Width", self.sides[0])
        form.addRow("&Height", self.sides[1])
        form.addRow("&Resolution", self.scale)
        form.addRow("", self.light)
        form.addRow("", self.captioned)
        self.save_button = button("Save…", self._save, "primary")
        self.copy_button = button("Copy to clipboard", self._copy)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.copy_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        self.save_button.setDefault(True)
        layout = column(row(column(form, self.note, None), self._preview, spacing=16), buttons, spacing=12)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)

    @property
    def figure(self) -> Figure:
        return self._figures[self.plot.currentData()]

    def _page(self, scale: float | None = None) -> Page:
        size = (self.sides[0].value(), self.sides[1].value())
        return Page(
            size, scale or self.scale.currentData(), not self.light.isChecked(), self.captioned.isChecked()
        )

    def _take_size(self) -> None:
        for side, value in zip(self.sides, usual_size(self.figure), strict=True):
            side.setValue(value)
        self._changed()

    def _changed(self) -> None:
        kind = self.format.currentData()
        self.scale.setEnabled(kind == "png")
        for control in (*self.sides, self.light, self.captioned, self.copy_button):
            control.setEnabled(kind != "csv")
        self._soon.start()

    def _show_preview(self) -> None:
        ratio, (width, height) = self.devicePixelRatioF(), (side.value() for side in self.sides)
        scale = ratio * min(PREVIEW.width() / width, PREVIEW.height() / height, 1)
        try:
            picture = QPixmap.fromImage(to_image(self.figure, self._page(scale)))
        except WorkbenchError as error:
            self._refuse(error)
            self._preview.clear()
            return
        picture.setDevicePixelRatio(ratio)
        self._preview.setPixmap(picture)
        self._say("")

    def _say(self, text: str, role: str = "muted") -> None:
        self.note.setText(text)
        set_role(self.note, role)

    def _copy(self) -> None:
        try:
            QGuiApplication.clipboard().setImage(to_image(self.figure, self._page()))
            self._soon.stop()
            self._say("Copied, as a picture.")
        except WorkbenchError as error:
            self._refuse(error)

    def _save(self) -> None:
        kinds = {suffix: _FORMATS[suffix] for suffix in (f".{self.format.currentData()}", *_FORMATS)}
        words = "".join(
            each if each.isalnum() else " " for each in self.figure.title().lower().replace("'", "")
        ).split()
        path = ask_save_path(self, "Export plot", "-".join(words[:6]), kinds)
        if path is None:
            return
        try:
            write = writer(self.figure, path, self._page())
        except WorkbenchError as error:
            self._refuse(error)
            return
        self._soon.stop()
        self._say("Saving…")
        self.jobs.start("save", "", lambda _: write(), lambda _: self.accept(), self._refuse)

    def _refuse(self, error: WorkbenchError) -> None:
        self._soon.stop()
        self._say(str(error), "bad")

    def done(self, result: int) -> None:
        # A file that is being written is finished first.
        self.jobs.shut_down()
        super().done(result)
