"""Reading a model's weights a class at a time, which also suits those that are too many for one array."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix


@dataclass(frozen=True, eq=False)
class WeightsByClass:
    # Features by classes.
    table: Any

    def of(self, class_id: int) -> Array:
        """One class's weight for every feature."""
        return self.table[:, class_id]

    def lookup(self, class_id: int) -> "Array | SparseColumn":
        """As `of`, but only to be indexed. It takes no memory, so one may be held for every class."""
        return self.of(class_id)

    def kept(self, class_id: int, columns: Array) -> Array:
        """Those of some features, given in rising order, whose weight for a class was not pruned."""
        return columns

    def times(self, mix: Array, class_ids: Array) -> Array:
        """The weights of some classes times `mix`, which has a row for each of them."""
        return self.table[:, class_ids] @ mix

    def best_classes(self) -> Array:
        """For each feature, the class for which it speaks most."""
        return self.table.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class SparseColumn:
    features: Array
    values: Array

    def __getitem__(self, wanted: Array | int) -> Array:
        if not len(self.features):
            return np.zeros(np.shape(wanted), self.values.dtype)
        at = self.features.searchsorted(wanted).clip(max=len(self.features) - 1)
        return np.where(self.features[at] == wanted, self.values[at], 0)


class SparseWeightsByClass(WeightsByClass):
    """Its table is a sparse matrix, in which a pruned weight is zero."""

    @cached_property
    def _columns(self) -> Matrix:
        return self.table.tocsc()

    def lookup(self, class_id: int) -> SparseColumn:
        span = slice(*self._columns.indptr[class_id : class_id + 2])
        return SparseColumn(self._columns.indices[span], self._columns.data[span])

    def of(self, class_id: int) -> Array:
        own, weights = self.lookup(class_id), np.zeros(self.table.shape[0], np.float32)
        weights[own.features] = own.values
        return weights

    def kept(self, class_id: int, columns: Array) -> Array:
        features = self.lookup(class_id).features
        if len(columns) in (0, self.table.shape[0]):
            return features[: len(columns)]
        return features[columns[columns.searchsorted(features).clip(max=len(columns) - 1)] == features]

    def times(self, mix: Array, class_ids: Array) -> Array:
        whole = np.zeros((self.table.shape[1], mix.shape[1]), np.float32)
        whole[class_ids] = mix
        return (self.table @ whole).astype(np.float64)

    def best_classes(self) -> Array:
        """It is -1 for a feature that is evidence for no class."""
        best, most = np.full(self.table.shape[0], -1), np.zeros(self.table.shape[0], np.float32)
        for class_id in range(self.table.shape[1]):
            own = self.lookup(class_id)
            larger = own.values > most[own.features]
            best[own.features[larger]], most[own.features[larger]] = class_id, own.values[larger]
        return best
