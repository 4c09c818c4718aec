"""Standardizes features without filling in a sparse matrix, and takes the weights back."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lincls._tuned import tables
from lincls.base import matrix
from lincls.base.inputs import Floats, Integers
from lincls.base.matrix import Matrix
from lincls.base.spread import scale_factors
from lincls.model import LinearModel

#: A cell is wild if it is this many times farther from its column's median than any tame one,
#: and its column has this many tame cells other than zero for each wild one.
WILD_DISTANCE, TAME_MAJORITY = 20, 4


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map z = (x − shift)·factor, made from the weighted moments of the features.

    Wild cells, such as 999999 for "unknown", have no say in the moments. One of them would inflate
    its column's deviation, and the penalty would then crush that column's weight.
    """

    total: float
    mean: Floats
    variance: Floats
    fit_intercept: bool
    is_sparse: bool
    #: The precision in which the values were given.
    epsilon: Any = np.finfo(np.float64).eps
    #: The rows of the wild cells, for each column that has some.
    wild: dict[int, Integers] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Matrix, weights: Floats, fit_intercept: bool) -> "Scaling":
        total = weights.sum().item()
        shares, heaviest = weights / total, int(weights.argmax())
        typical = matrix.dense_row(X, heaviest)
        mean, variance, filled = tables.moments(matrix.rows(X), shares, typical, np.inf)
        # A column has no wild cells if its few non-zero values are of much the same size,
        suspects = (filled > 0.5) | (mean**2 < 0.4 * filled * (variance + mean**2))
        if suspects.any():  # or if those beyond two deviations do not hold most of the variance.
            _, inner, filled = tables.moments(matrix.rows(X), shares, mean, 2 * np.sqrt(variance))
            suspects &= (inner < variance / 4) & (filled > 0)
        # A table of float64 may hold a column that was float32, and has its rounding.
        narrow = (variance > 0) & (variance < 1e-12 * mean**2)
        epsilon, wild = np.full(len(mean), np.finfo(X.dtype).eps, dtype=np.float64), {}
        for j, rows, stored in matrix.each_column(X, np.flatnonzero(suspects | narrow)):
            rest = 1 - shares[rows].sum() if len(rows) < len(shares) else 0  # The zeros, as one.
            values, tame = np.append(stored, np.float64(0)), np.append(shares[rows], rest)
            if len(places := _wild_places(values, tame)):
                is_wild = np.full(len(shares), len(rows) in places)
                is_wild[rows] = np.isin(np.arange(len(rows)), places)
                wild[j], tame[places] = np.flatnonzero(is_wild), 0
                mean[j] = np.average(values, weights=tame)
                variance[j] = np.average((values - mean[j]) ** 2, weights=tame)
            if narrow[j] and abs(mean[j]) < 2**23 and (values.astype(np.float32) == values).all():
                epsilon[j] = np.finfo(np.float32).eps
        return cls(total, mean, variance, fit_intercept, matrix.is_sparse(X), epsilon, wild)

    def joined(self, other: "Scaling") -> "Scaling":
        """The scaling of both sets of objects together."""
        share, gap = other.total / (self.total + other.total), other.mean - self.mean
        variance = (1 - share) * self.variance + share * (other.variance + (1 - share) * gap**2)
        mean, total = self.mean + share * gap, self.total + other.total
        is_sparse = self.is_sparse or other.is_sparse
        return replace(other, total=total, mean=mean, variance=variance, is_sparse=is_sparse)

    @cached_property
    def factor(self) -> Floats:
        """1 / deviation. A constant feature is dropped, unless it must serve as the intercept."""
        factor = scale_factors(self.mean, self.variance, self.epsilon)
        if self.fit_intercept:
            return factor
        return np.where(factor > 0, factor, scale_factors(0 * self.mean, self.mean**2, 0))

    @cached_property
    def shift(self) -> Floats:
        """The mean. A sparse column is centred only if that matters; it is then half full."""
        matters = np.abs(self.mean) * self.factor > 1 if self.is_sparse else True
        return np.where(self.fit_intercept & matters, self.mean, 0)

    def apply(self, X: Matrix, with_ones: bool = False) -> Matrix:
        """A standardized float64 copy of X; `with_ones` adds a last column for the intercept."""
        shift = np.append(self.shift, [-1.0] * with_ones)
        factor = np.append(self.factor, [1.0] * with_ones)
        if not matrix.is_sparse(X):
            return tables.scaled_dense(matrix.rows(X), shift, factor)
        parts = tables.scaled_sparse(matrix.rows(X), shift, factor)
        return sparse.csr_array(parts, shape=(X.shape[0], len(factor)))

    def to_user_units(self, model: LinearModel) -> LinearModel:
        """The same rule, for features that have not been standardized."""
        weights = model.weights * self.factor + 0.0  # Adding zero turns −0 into 0.
        return LinearModel(weights, _plain(model.intercept - weights @ self.shift))

    def to_standard_units(self, model: LinearModel) -> LinearModel:
        weights = np.divide(
            model.weights, self.factor, out=0 * model.weights, where=self.factor > 0
        )
        return LinearModel(weights, _plain(model.intercept + model.weights @ self.shift))


def _plain(intercept: Any) -> Any:
    return intercept if np.ndim(intercept) else float(intercept)


def _wild_places(values: Floats, shares: Floats) -> Integers:
    """The cells of a column that lie beyond a wide empty band around the rest."""
    present = values[shares > 0]
    some = np.sort(present[:: len(present) // 100 + 1])
    median = 0.0 if shares[-1] > 0.5 else some[len(some) // 2]
    distances = np.abs(values - median) * (shares > 0)
    octaves = distances.view(np.int64) >> 52  # Their binary exponents show the bands with no sort.
    occupied = np.flatnonzero(np.bincount(octaves))
    for last in occupied[:-1][(np.diff(occupied) >= 4) & (occupied[:-1] > 0)]:
        is_wild = octaves > last
        telling = shares @ (~is_wild & (values != 0) & (distances > 0))
        is_far = distances[is_wild].min() > WILD_DISTANCE * distances[~is_wild].max()
        if is_far and TAME_MAJORITY * (shares @ is_wild) <= telling + 1e-12:
            return np.flatnonzero(is_wild)
    return np.empty(0, dtype=np.int64)
