"""The rows' squared lengths. A kernel in `sparse_rows` would replace the primitives that it offers."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.jit.kernels import kernel


@kernel
def add_squares(starts: Array, values: Array, lengths: Array) -> None:
    for row in range(len(lengths)):
        total = 0.0
        for at in range(starts[row], starts[row + 1]):
            total += np.float64(values[np.uint64(at)]) ** 2
        lengths[row] = total
