"""A polynomial through noisy points, and its errors by degree."""

import numpy as np

from workbench.engine.base.number_format import fixed
from workbench.engine.teaching.playground.regression import Regression, true_curve
from workbench.plots.canvas.chart import Chart, Panel, Series
from workbench.plots.canvas.style import class_colour

# A wild curve or a huge error would flatten all else, so the plots stop here.
_FARTHEST_Y, _LARGEST_ERROR = 2.2, 1.5


def fitted_curve(model: Regression) -> Chart:
    x, (training, held) = np.linspace(-1, 1, 400), model.errors
    series = [
        Series("training points", *model.training, class_colour(1), joined=False),
        Series(f"degree {model.degree}", x, model.curve(x), symbol=None),
        Series("true curve", x, true_curve(x), "good", None, dashed=True),
        Series("held-out points", *model.held_out, "faint", dashed=True, joined=False),
    ]
    reach = max(_FARTHEST_Y, 1 + 3 * model.noise)
    return Chart(
        f"A polynomial of degree {model.degree}",
        f"The error is {fixed(training, 2)} on the training points, and {fixed(held, 2)} on the held-out "
        "points.",
        [Panel("x", "y", series, y_limits=(-reach, reach))],
    )


def errors_by_degree(model: Regression) -> Chart:
    models = model.by_degree()
    degrees, errors = np.arange(len(models)), np.array([each.errors for each in models])
    series = [
        Series("held out", degrees, errors[:, 1], payloads=models),
        Series("training", degrees, errors[:, 0], "muted", "s", dashed=True, payloads=models),
    ]
    limits = (0, _LARGEST_ERROR + model.noise)
    return Chart(
        "Error by degree",
        "The error is the root of the mean squared distance from a point to the curve. A wide gap between "
        "the two lines means that the polynomial overfits.",
        [Panel("degree", "error", series, whole_x=True, rule=(model.degree, "now"), y_limits=limits)],
    )
