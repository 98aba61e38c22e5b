"""One dialog that saves or copies any plot."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import table_text
from workbench.gui.dialogs.prompts import ToolDialog, ask_save_path
from workbench.gui.state.drawing import drawing
from workbench.gui.widgets.basic import Choice, Note, button, delayed, having, label
from workbench.gui.widgets.cells import Column
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.choices import LARGEST_SIDE, SMALLEST_PAGE, TEXT_SIZES, Page
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.text import one_line
from workbench.plots.output.export import image_of, save, usual_size

PREVIEW = QSize(560, 400)
_FORMATS = EXPORTS["plot"].formats
_WORDS = {"title": "Title", "x_label": "Bottom axis", "y_label": "Left axis"}
_SCALES = (("96 dpi, for screens", 1), ("192 dpi, for slides", 2), ("300 dpi, for print", 3.125))


class ExportDialog(ToolDialog):
    def __init__(self, figures: Sequence[Figure], parent: QWidget) -> None:
        super().__init__(parent, "export-dialog", "Export plot")
        # Copies, since a run that finishes meanwhile replaces what the window's figures show.
        self._figures = [figure.copier(self) for figure in figures]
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
        self.light = having(QCheckBox("Light background"), checked=True)
        self.captioned = having(QCheckBox("Title and caption"), checked=True)
        self.words = {
            name: having(QLineEdit(), accessibleName=title, objectName=f"export:{name}")
            for name, title in _WORDS.items()
        }
        self.text_size = QSpinBox(
            minimum=TEXT_SIZES[0], maximum=TEXT_SIZES[1], value=Page.text_size, suffix=" px"
        )
        self.legend = having(QCheckBox("Legend"), checked=True)
        self.greyscale = QCheckBox("Safe for greyscale")
        self.entries = Table("Legend entries")
        self.entries.clicked.connect(self.entries.edit)
        self._legend_names: dict[str, str] = {}
        self.note = Note()
        self._preview = label()
        self._preview.setFixedSize(PREVIEW)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._soon = delayed(self, 150, self._show_preview)
        self._lay_out()
        self.plot.currentIndexChanged.connect(lambda: self._describe(self.figure))
        for signal in (
            self.format.currentIndexChanged,
            self.light.toggled,
            self.captioned.toggled,
            self.legend.toggled,
            self.greyscale.toggled,
            self.text_size.valueChanged,
            *(line.textChanged for line in self.words.values()),
            *(side.valueChanged for side in self.sides),
        ):
            signal.connect(self._changed)
        self._describe(figures[0])

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("&Plot", self.plot)
        form.addRow("&Format", self.format)
        form.addRow("&Width", self.sides[0])
        form.addRow("&Height", self.sides[1])
        form.addRow("&Resolution", self.scale)
        form.addRow("Text si&ze", self.text_size)
        for name, title in _WORDS.items():
            form.addRow(title, self.words[name])
        form.addRow(row(column(self.light, self.greyscale), column(self.captioned, self.legend)))
        self._form = form
        self.save_button = button("Save…", self._save, "primary")
        self.copy_button = button("Copy to clipboard", self._copy)
        buttons = self.button_box(QDialogButtonBox.StandardButton.Close, self.copy_button, self.save_button)
        self.save_button.setDefault(True)
        self.lay_out(
            row(column(form, self.entries, self.note), self._preview, spacing=16), buttons, spacing=12
        )

    @property
    def figure(self) -> Figure:
        return self._figures[self.plot.currentData()]()

    @property
    def _as_table(self) -> bool:
        return f".{self.format.currentData()}" in EXPORTS["table"].formats

    def _page(self, scale: float | None = None) -> Page:
        size = (self.sides[0].value(), self.sides[1].value())
        return Page(
            size,
            scale or self.scale.currentData(),
            not self.light.isChecked(),
            self.captioned.isChecked(),
            legend=self.legend.isChecked(),
            legend_names=dict(self._legend_names),
            text_size=self.text_size.value(),
            greyscale=self.greyscale.isChecked(),
            **{name: line.text() for name, line in self.words.items()},
        )

    def _describe(self, figure: Figure) -> None:
        names = figure.legend_names
        for line, own in zip(
            self.words.values(), (figure.title(), *(figure.axis_names or ("", ""))), strict=True
        ):
            line.clear()
            line.setPlaceholderText(one_line(own))
            self._form.setRowVisible(line, bool(own))
        self._legend_names = {}

        def rename(at: int, name: str) -> None:
            self._legend_names[names[at]] = name.strip() or names[at]
            self.entries.refresh()
            self._changed()

        def entry(at: int) -> str:
            return self._legend_names.get(names[at], names[at])

        self.entries.show_columns(
            [Column("legend: click to edit", entry, stretch=True, edit=rename)], len(names)
        )
        for control in (self.entries, self.legend):
            control.setVisible(bool(names))
        for side, value in zip(self.sides, usual_size(figure), strict=True):
            side.setValue(value)
        self._changed()

    def _changed(self) -> None:
        kind = self.format.currentData()
        self.scale.setEnabled(kind == "png")
        looks = (self.light, self.captioned, self.legend, self.greyscale, self.text_size, self.entries)
        for control in (*self.sides, *looks, *self.words.values()):
            control.setEnabled(not self._as_table)
        self.jobs.cancel("preview")
        self._soon.start()

    def _show_preview(self) -> None:
        ratio, (width, height) = self.devicePixelRatioF(), (side.value() for side in self.sides)
        scale = ratio * min(PREVIEW.width() / width, PREVIEW.height() / height, 1)

        def show(image: QImage) -> None:
            picture = QPixmap.fromImage(image)
            picture.setDevicePixelRatio(ratio)
            self._preview.setPixmap(picture)
            self._say("")

        def refuse(error: WorkbenchError) -> None:
            self._refuse(error)
            self._preview.clear()

        self._draw("preview", self._page(scale), show, refuse)

    def _draw(
        self, job: str, page: Page, done: Callable[[QImage], None], failed: Callable[[WorkbenchError], None]
    ) -> None:
        figure = self.figure
        self.jobs.start(job, "", drawing(lambda _, draw: draw(image_of(figure, page))), done, failed)

    def _say(self, text: object, role: str = "muted") -> None:
        # A preview that is still due would wipe the note.
        self._soon.stop()
        self.jobs.cancel("preview")
        self.note.say(text, role)

    def _copy(self) -> None:
        if self._as_table:
            suffix, table = f".{self.format.currentData()}", self.figure.table()
            self.jobs.start("copy", "", lambda _: table_text(suffix, *table), self._copy_text, self._refuse)
            return
        self._draw("copy", self._page(), self._copy_picture, self._refuse)

    def _copy_picture(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._say("Copied, as a picture.")

    def _copy_text(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._say("Copied, as a table.")

    def _save(self) -> None:
        kinds = {suffix: _FORMATS[suffix] for suffix in (f".{self.format.currentData()}", *_FORMATS)}
        words = "".join(
            each if each.isalnum() else " " for each in self.figure.title().lower().replace("'", "")
        ).split()
        path = ask_save_path(self, "Export plot", "-".join(words[:6]), kinds)
        if path is None:
            return
        figure, page = self.figure, self._page()
        self._say("Saving…")
        work = drawing(lambda _, draw: save(figure, path, page, draw))
        self.jobs.start("save", "", work, lambda _: self.accept(), self._refuse)

    def _refuse(self, error: WorkbenchError) -> None:
        self._say(error, "bad")
