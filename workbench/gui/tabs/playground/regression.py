"""The playground's second page, on which a polynomial is fitted to noisy points."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.engine.base.number_format import fixed
from workbench.engine.teaching.playground.regression import Regression
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Note, button, delayed
from workbench.gui.widgets.cells import Value
from workbench.gui.widgets.layouts import Card, column, grow, row
from workbench.gui.widgets.option_form import OptionForm
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.text_size import fix_width
from workbench.plots.canvas.chart import ChartFigure
from workbench.plots.playground.regression import errors_by_degree, fitted_curve

_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _term(power: int) -> str:
    return {0: "1", 1: "x"}.get(power) or f"x{str(power).translate(_POWERS)}"


class RegressionPage(QWidget):
    def __init__(self, leave: Callable[[], object]) -> None:
        super().__init__()
        self.model = Regression()
        self.form, self.weights = OptionForm(self.model, live=True), Table("The polynomial's weights")
        self.curve = PlotCard("The fitted curve", ChartFigure())
        self.errors = PlotCard("Error by degree", ChartFigure())
        self.back = button("Classify points instead", leave, "link")
        about = Note("The curve predicts a number, not a class.")
        controls = Card("Fit a curve", about, self.form, row(self.back, None))
        fix_width(controls, 290)
        left = column(controls, grow(weights := Card("Weights", grow(self.weights))))
        fix_width(weights, 290)
        self.setLayout(row(left, grow(self.curve, 3), grow(self.errors, 2), spacing=6))
        # The sixteen fits take a few milliseconds, so they need no job.
        self._soon = delayed(self, 0, self._draw)
        self.form.changed.connect(self.show_model)
        self.errors.picked.connect(self.show_model)
        self._draw()

    def show_model(self, model: Regression) -> None:
        self.model = model
        self.form.show_owner(model)
        self._soon.start()

    def _draw(self) -> None:
        self.curve.show_data(fitted_curve(self.model))
        self.errors.show_data(errors_by_degree(self.model))
        weights = self.model.curve.coef.astype(float).tolist()
        rows = [(_term(power), Value(fixed(each, 2), each)) for power, each in enumerate(weights)]
        self.weights.show_rows(("term", "weight"), rows)
