import numpy as np
import pytest

from workbench.plots.canvas.axis import round_values
from workbench.plots.canvas.lasso import inside
from workbench.plots.canvas.regions import Regions, contour

X, Y = np.meshgrid(np.linspace(-2, 2, 50), np.linspace(-3, 3, 70))


def test_a_contour_is_one_closed_line_at_its_level():
    x, y = contour(np.hypot(X, Y), (-2, 2), (-3, 3), 1.5)
    assert np.isnan(x).sum() == 1
    assert (x[0], y[0]) == (x[-2], y[-2])
    assert np.hypot(x, y)[:-1] == pytest.approx(1.5, abs=0.002)


def test_borders_lie_where_the_two_best_scores_tie():
    def scores(x, y):
        return np.stack([x, y - x, 0.3 - y], axis=-1)

    x, y = Regions.of((-2, 2), (-3, 3), scores(X, Y), ["#000000"] * 3, None).borders
    ordered = np.sort(scores(x[~np.isnan(x)], y[~np.isnan(x)]))
    assert len(ordered) > 100
    assert np.median(ordered[:, 2] - ordered[:, 1]) < 1e-9


def test_a_concave_loop_holds_only_the_points_within_it():
    loop = np.array([(0, 0), (4, 0), (4, 4), (2, 1), (0, 4)], float)
    points = np.array([(0.5, 2), (2, 2), (3.5, 2), (2, 0.5), (5, 1)])
    assert inside(loop, points).tolist() == [True, False, True, True, False]


def test_ticks_fall_on_round_numbers():
    assert round_values(38, 102, 4) == [40, 60, 80, 100]
    assert round_values(0.9, 3.1, 10, smallest_step=1) == [1, 2, 3]
    assert round_values(1, 1, 5) == []
