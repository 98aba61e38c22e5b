"""Sets of points, each of which shows one thing. They are the same every time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from workbench.engine.base.arrays import Array
from workbench.engine.base.registry import Registry
from workbench.engine.teaching.playground.points import Points

# One array of points for each class.
Shape = Callable[[Generator, int], list[Array]]


@dataclass(frozen=True)
class PointPreset:
    name: str
    title: str
    shape: Shape
    # Points in each class: to learn from, and held out.
    train: int = 0
    held: int = 0
    reach: float = 3.0
    # A worked example is visited as written, positive class first; other points are shuffled.
    worked: bool = False

    def points(self) -> Points:
        random = np.random.default_rng(0)
        groups = self.shape(random, self.train + self.held)
        labels = np.concatenate([np.full(len(group), label) for label, group in enumerate(groups)])
        held = np.concatenate([np.arange(len(group)) >= len(group) - self.held for group in groups])
        order = random.permutation(len(labels))
        if self.worked:
            order = np.argsort(-labels, kind="stable")
        xy = np.clip(np.vstack(groups).round(2), -0.97 * self.reach, 0.97 * self.reach)
        return replace(Points.of(self.title, xy[order], labels[order], self.reach), held=held[order])


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _disc(random: Generator, count: int, centre: tuple[float, float], radius: float) -> Array:
    return _polar(radius * np.sqrt(random.random(count)), random.uniform(0, 2 * np.pi, count)) + centre


def _three_points(*_: object) -> list[Array]:
    return [np.array([[-1.0, -1.0]]), np.array([[1.0, 1.0], [1.0, -1.0]])]


def _four_points(*_: object) -> list[Array]:
    negative, positive = _three_points()
    return [np.vstack([negative, (0.25, 0.25)]), positive]


def _separable(random: Generator, count: int) -> list[Array]:
    return [_disc(random, count, (-1.4, -0.9), 1.25), _disc(random, count, (1.4, 0.9), 1.25)]


def _overlapping(random: Generator, count: int) -> list[Array]:
    return [random.normal((side * 0.8, side * 0.5), 0.9, (count, 2)) for side in (-1, 1)]


def _outlier(random: Generator, count: int) -> list[Array]:
    negative, positive = _disc(random, count, (-1.7, -0.6), 1), _disc(random, count, (1.7, 0.6), 1)
    return [np.vstack([negative, (0.75, -0.3)]), positive]


def _bands(random: Generator, count: int) -> list[Array]:
    """Two lines divide them, but no one line cuts the thin middle band off from the rest."""
    bands = (((0, -2.1), (0.5, 0.3), 4), ((0, -1.2), (2.5, 0.2), 2), ((-1.5, 1.0), (1.2, 0.3), 4))
    return [
        random.uniform(np.subtract(centre, reach), np.add(centre, reach), (share * count, 2))
        for centre, reach, share in bands
    ]


def _correlated(random: Generator, count: int) -> list[Array]:
    """The second coordinate says much the same as the first, with more noise."""
    firsts = [random.normal(side * 0.8, 0.9, count) for side in (-1, 1)]
    return [
        np.column_stack([x, 0.7 * x + random.normal(side * -0.1, 0.45, count)])
        for x, side in zip(firsts, (-1, 1), strict=True)
    ]


def _xor(random: Generator, count: int) -> list[Array]:
    corner = np.where(np.arange(count) % 2, 1.4, -1.4)[:, None]
    return [_disc(random, count, (0, 0), 0.95) + corner * (1, side) for side in (1, -1)]


def _circles(random: Generator, count: int) -> list[Array]:
    ring = _polar(random.normal(2.3, 0.2, count), random.uniform(0, 2 * np.pi, count))
    return [ring, _disc(random, count, (0, 0), 1.3)]


def _moons(random: Generator, count: int, noise: float = 0.18) -> list[Array]:
    arcs = (_polar(np.full(count, 1.7), random.uniform(0, np.pi, count)) - (0.85, 0.4) for _ in range(2))
    return [side * arc + random.normal(0, noise, (count, 2)) for side, arc in zip((1, -1), arcs, strict=True)]


def _noisy_moons(random: Generator, count: int) -> list[Array]:
    return _moons(random, count, 0.55)


def _spirals(random: Generator, count: int) -> list[Array]:
    along = random.permutation(np.linspace(0.02, 1, count)) ** 0.65
    arm = _polar(2.75 * along, 2.6 * np.pi * along)
    return [side * arm + random.normal(0, 0.06, (count, 2)) for side in (1, -1)]


PRESETS: Registry[PointPreset] = Registry(
    "preset",
    [
        PointPreset("three-points", "Three points (perceptron)", _three_points, reach=2, worked=True),
        PointPreset("four-points", "Four points (perceptron)", _four_points, reach=2, worked=True),
        PointPreset("separable", "Separable", _separable, 20),
        PointPreset("overlapping", "Overlapping", _overlapping, 30, 30),
        PointPreset("correlated", "Two features that agree", _correlated, 40),
        PointPreset("outlier", "One outlier", _outlier, 15),
        PointPreset("three-classes", "Three classes (one-vs-all fails)", _bands, 14),
        PointPreset("xor", "XOR", _xor, 40),
        PointPreset("circles", "Circles", _circles, 50, 25),
        PointPreset("moons", "Moons", _moons, 50, 25),
        PointPreset("noisy-moons", "Noisy moons", _noisy_moons, 30, 75),
        PointPreset("spirals", "Spirals", _spirals, 90, 30),
    ],
)
