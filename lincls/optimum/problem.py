"""A sample made ready for the solvers, to be solved for one penalty after another."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from lincls._tuned.design import Design, in_quick_order
from lincls._tuned.threads import own_threads
from lincls.base import inputs, matrix
from lincls.base.inputs import Floats
from lincls.losses import Loss, TargetLoss
from lincls.model import LinearModel
from lincls.optimum import endings, solvers
from lincls.optimum.risks import risks_of
from lincls.optimum.search import Search
from lincls.regularizers import ElasticNet
from lincls.sample import Sample
from lincls.scaling import Scaling

#: The duality gap, as a share of the objective, at which a fit stops unless told otherwise.
TOLERANCE = 1e-4


class Problem:
    """The work is always done on standardized features, which keeps it accurate in any units.

    `standardize` says only whether the penalty acts on those weights or on the user's. With many
    classes, the sample's targets are their numbers, and a model has a row of weights for each.

    >>> from lincls import losses
    >>> from lincls.sample import checked_sample
    >>> sample = checked_sample([[-2], [-1], [1], [2]], [0, 0, 1, 1], losses.squared)
    >>> Problem(sample, losses.squared).solve(None).weights
    array([0.6])
    """

    def __init__(
        self,
        sample: Sample,
        loss: Loss,
        standardize: bool = True,
        fit_intercept: bool = True,
        tol: float = TOLERANCE,
    ) -> None:
        if isinstance(loss, TargetLoss):
            raise ValueError(f"{loss!r} is not a loss of the margin; train it with sg.train")
        self.loss, self.standardize = loss, standardize
        self.tol = inputs.number(tol, "tol", high=1, above=True)
        require_all_classes(sample)
        self.sample = sample
        #: The user's rows that take part, in the order that Z has them.
        self.rows = in_quick_order(sample.X, sample.objects())
        if sample.pool is not None or matrix.is_sparse(sample.X):
            sample = sample.subset(self.rows)
        self.risks = risks_of(sample, loss)
        #: The user's columns that take part. A hashed vocabulary leaves most of them empty.
        self.columns, self._X = _without_empty_columns(sample.X)
        with own_threads():
            self.scaling = Scaling.of(self._X, sample.weights, fit_intercept)
            self.Z = Design(self.scaling.apply(self._X, with_ones=fit_intercept), fit_intercept)
        #: ℓ: the number of objects, or the sum of their weights.
        self.size = self.scaling.total
        #: What turns each standardized weight into the weight that the penalty sees.
        self.units = np.where((self.scaling.factor > 0) & (not standardize), self.scaling.factor, 1)
        offsets = np.abs(self.scaling.shift * self.scaling.factor)
        self._precision = np.append(offsets, [0] * fit_intercept) * np.finfo(np.float64).eps
        #: The latest search for each risk. The next starts where it ended.
        self.searches: list[Search] = []
        self.progress = endings.Progress()

    def on(self, sample: Sample) -> "Problem":
        """The same problem for other objects."""
        other = Problem(sample, self.loss, self.standardize, self.scaling.fit_intercept, self.tol)
        other.progress = self.progress
        return other

    @np.errstate(all="ignore")  # A trial step may overflow; it is then refused.
    def solve(self, regularizer: ElasticNet | None) -> LinearModel:
        """The optimum, in the user's units."""
        l1, l2 = np.zeros((2, self.Z.width))
        if regularizer is not None:
            strengths = regularizer.strengths(self.sample.X.shape[1])
            for_l1, for_l2 = (s if len(s) == 1 else s[self.columns] for s in strengths)
            l1[: len(self.units)] = for_l1 * self.units
            l2[: len(self.units)] = for_l2 * self.units**2
        starts = [(s.weights, s.scores, s.factors) for s in self.searches] or [
            (np.zeros((*risk.shape, self.Z.width)), np.zeros((*risk.shape, self.Z.length)), [])
            for risk in self.risks
        ]
        settings = l1, l2, self.scaling.fit_intercept
        with own_threads():
            self.searches = [
                Search(self.Z, risk, *settings, *start, self.tol, self.progress, self._precision)
                for risk, start in zip(self.risks, starts, strict=True)
            ]
            for search in self.searches:
                solvers.solve(search)
            self.gap = float(np.max([self._judge(search) for search in self.searches]))
        return self.model()

    @property
    def solution(self) -> Floats:
        """The latest standardized weights, with the intercept last."""
        weights = [search.weights for search in self.searches]
        if weights[0].ndim > 1:  # Softmax cannot tell a shift of all its scores; centre them.
            is_free = self.searches[0].l1 + self.searches[0].l2 == 0
            return weights[0] - is_free * weights[0].mean(axis=0)
        return weights[0] if len(weights) == 1 else np.array(weights)

    def model(self) -> LinearModel:
        """The latest solution, in the user's units."""
        model = self._in_user_units(self.solution)
        names = self.sample.feature_names
        return LinearModel(self.widened(model.weights), model.intercept, feature_names=names)

    def widened(self, values: Floats, rest: float = 0.0) -> Floats:
        """Values for the columns that take part, with `rest` for the others."""
        wide = np.zeros((*values.shape[:-1], self.sample.X.shape[1]))
        if rest:
            wide += rest
        wide[..., self.columns] = values
        return wide

    def full_scaling(self) -> Scaling:
        """The scaling of all the user's columns."""
        own = self.scaling
        mean, variance, epsilon = map(self.widened, (own.mean, own.variance, own.epsilon))
        return replace(own, mean=mean, variance=variance, epsilon=epsilon, wild={})

    def wild_rows(self) -> np.ndarray:
        """The user's rows that hold a wild cell."""
        rows = np.unique(np.concatenate([[], *self.scaling.wild.values()])).astype(int)
        return self.rows[rows]

    def warn_of_wild_cells(self) -> None:
        if self.standardize and self.scaling.wild:
            message = "; such values were left out of the standardizing, but not out of the fit"
            warnings.warn(self._wild_cells() + message, endings.WildValueWarning, stacklevel=3)

    def _in_user_units(self, solution: Floats) -> LinearModel:
        weights, intercept = solution[..., : len(self.units)], solution[..., len(self.units) :]
        return self.scaling.to_user_units(LinearModel(weights, intercept.sum(axis=-1)))

    def _judge(self, search: Search) -> float:
        """The gap of the model as the user gets it. If that is too wide, say why."""
        if search.has_no_optimum:
            warnings.warn(endings.no_optimum(search), stacklevel=6)
            return np.nan
        if self.scaling.wild or self._precision.max() > 1e-13:
            scores = self._in_user_units(search.weights).scores(self._X).T  # Rounding may show.
            search.value = search.objective(search.weights, scores)
        if not (gap := search.gap(search.value)) <= self.tol and self.loss.is_convex:
            cause = self._wild_cells() or endings.dependent_columns(
                search, self.columns, self.sample.feature_names
            )
            if cause and gap > 1e-3:
                raise ValueError(f"rounding hides the optimum, because {cause}")
            message = f"after {search.steps} steps the gap is {gap:.2g}, above tol={self.tol:g}; "
            advice = cause or "try a stronger penalty or a larger tol"
            if search.is_unpenalized and not cause:
                advice = "without a penalty there may be no optimum, as on partly separable classes"
            warnings.warn(message + advice, endings.NotConvergedWarning, stacklevel=6)
        return gap

    def _wild_cells(self) -> str:
        wild = self.scaling.wild.items()
        cells = sorted((i, self.columns[j]) for j, at in wild for i in np.sort(self.rows[at])[:3])
        named = [
            f"row {i}, column {matrix.column_label(self.sample.feature_names, j)} "
            f"({self.sample.X[i, j]:.15g})"
            for i, j in cells[:3]
        ]
        if (count := sum(len(rows) for _, rows in wild)) <= 1:
            return f"X has a wild value in {named[0]}" if count else ""
        return f"X has {count} wild values, first in {', and in '.join(named)}"


def require_all_classes(sample: Sample) -> None:
    classes = np.maximum(sample.targets, 0).astype(np.intp)
    inputs.class_totals(classes, sample.weights, sample.labels or ())


def _without_empty_columns(X: Any) -> tuple[np.ndarray, Any]:
    if not matrix.is_sparse(X) or not 0 < X.nnz < 4 * X.shape[1]:  # Then they cost little.
        return np.arange(X.shape[1]), X
    is_used = np.zeros(X.shape[1], bool)
    is_used[X.indices[: X.nnz]] = True
    columns, places = np.flatnonzero(is_used), np.empty(X.shape[1], X.indices.dtype)
    places[columns] = np.arange(len(columns))
    parts = X.data[: X.nnz], places[X.indices[: X.nnz]], X.indptr
    return columns, sparse.csr_array(parts, (X.shape[0], len(columns)))
