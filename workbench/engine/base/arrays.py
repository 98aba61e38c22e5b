"""Names for the array types that cross the engine's interfaces."""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Positions of documents in a corpus.
Rows: TypeAlias = NDArray[np.integer[Any]]
# Documents by features, with float32 values and int32 indices. scipy is too slow to import for a name.
if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    Matrix: TypeAlias = csr_matrix
else:
    Matrix = object
# What is saved of a fitted object: strict JSON, and plain numeric arrays by name.
Saved: TypeAlias = tuple[dict[str, Any], dict[str, Array]]


def scipy_sparse() -> Any:
    """The module, for code that is imported at launch: it would delay the window by a fifth."""
    import scipy.sparse

    return scipy.sparse


class CsrArrays(NamedTuple):
    """What a `Matrix` is made of. A linear model needs no more, and so need not wait for scipy's import."""

    data: Array
    indices: Array
    indptr: Array
    shape: tuple[int, int]

    def matrix(self) -> Matrix:
        return scipy_sparse().csr_matrix((self.data, self.indices, self.indptr), shape=self.shape, copy=False)


def softmax(scores: Array) -> Array:
    """Rows of probabilities. Infinite scores are allowed: those equal to the row's best share it all."""
    best = scores.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        odds = np.exp(np.where(scores == best, 0.0, scores - best))
    return odds / odds.sum(axis=1, keepdims=True)


def unit_rows(vectors: Array) -> Array:
    """Each row scaled to length 1, as float32. A row of zeros stays as it is."""
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)).astype(np.float32)
