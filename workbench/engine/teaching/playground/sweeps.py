"""Training error against held-out error as a model is given more freedom."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.terms import HIGHEST_DEGREE
from workbench.engine.teaching.playground.training import Setup, train


def by_degree(setup: Setup) -> dict[float, Setup]:
    return {degree: replace(setup, degree=degree) for degree in range(1, HIGHEST_DEGREE + 1)}


def by_penalty(setup: Setup) -> dict[float, Setup]:
    """By λ = 1/C."""
    learner = setup.learner
    if "C" not in learner.options() or not learner.applies("C"):
        raise WorkbenchError("This learner has no λ. Choose MaxEnt, a soft-margin SVM or the MLP.")
    powers = range(-4, 4)
    return {10.0**up: replace(setup, learner=learner.with_values({"C": 10.0**-up})) for up in powers}


def sweep(points: Points, setups: Sequence[Setup], progress: Progress) -> Array:
    """Training and held-out error for each set-up; NaN for one that the learner refuses."""
    if not points.held.any():
        raise WorkbenchError("No point is held out. Add some held-out points, or choose Noisy moons.")
    errors, refusals = np.full((len(setups), 2), np.nan), []
    for at, setup in enumerate(setups):
        progress.update(f"Model {at + 1} of {len(setups)}", at / len(setups))
        try:
            errors[at] = train(points, setup, progress.quiet(), stepwise=False).errors(-1)
        except WorkbenchError as error:
            refusals.append(error)
    if len(refusals) == len(setups):
        raise refusals[0]
    return errors
