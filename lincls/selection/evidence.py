"""Second-level Bayesian inference for logistic regression: the prior that makes the data likeliest.

With the prior wⱼ ~ N(0, 1/τⱼ) on standardized features, Laplace's approximation is

    ln p(y | X, τ) ≈ −Σ𝓛(Mᵢ) − ½Στⱼwⱼ² + ½Σ ln τⱼ − ½ ln det H − ½ ln(1 + Σ 1/τⱼ),

where w is the optimum and H the Hessian there. The last term is the intercept's. Its prior is flat,
so it is not penalized, but only over the range in which the scores are likely to fall: the width is
√(2π(1 + Σ 1/τⱼ)). An unlimited flat prior would choose τ = 0 for any sample that can be separated.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from lincls import losses
from lincls.base import inputs
from lincls.base.inputs import Floats
from lincls.base.plotting import Axes, against_strength, axes
from lincls.model import LinearModel
from lincls.optimum import NotConvergedWarning
from lincls.optimum.problem import Problem
from lincls.regularizers import L2
from lincls.sample import checked_sample

#: H is written out, so time grows as the cube of the number of features.
MOST_FEATURES = 3000
MOST_ROUNDS = 2000
#: A precision that holds a standardized weight at zero for all purposes.
PRUNED = 1e30


@dataclass(frozen=True, eq=False)
class Evidence:
    """What `maximize_evidence` found.

    Attributes
    ----------
    tau : float
        The best τ.
    log_evidence : float
        ln p(y | X, τ) there.
    model : LinearModel
        The `LinearModel` fitted with it.
    taus : ndarray
        The values of τ that were tried, falling.
    curve : ndarray
        The log evidence at each of them.
    size : float
        ℓ: the number of objects, or the sum of their weights.

    Examples
    --------
    >>> from lincls import datasets, selection
    >>> selection.maximize_evidence(*datasets.breast_cancer())
    Greatest evidence at α = 0.00103 (τ = 0.586): ln p = -56.7
    """

    tau: float
    log_evidence: float
    model: LinearModel
    taus: Floats
    curve: Floats
    size: float

    @property
    def alpha(self) -> float:
        """The best α = τ/ℓ."""
        return self.tau / self.size

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the log evidence against τ.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, the current ones.

        Returns
        -------
        matplotlib.axes.Axes
            Those axes.
        """
        return against_strength(ax, self.taus, self.curve, self.tau, "Log evidence")

    def __repr__(self) -> str:
        edge = " (the end of the range)" * (self.curve.argmax() in (0, len(self.taus) - 1))
        return (
            f"Greatest evidence at α = {self.alpha:.3g} (τ = {self.tau:.3g}){edge}: "
            f"ln p = {self.log_evidence:.1f}"
        )


@dataclass(frozen=True, eq=False)
class Relevance:
    """What `relevance` found.

    Attributes
    ----------
    variances : ndarray
        A prior variance for each standardized weight. Where it is zero, so is the weight.
    log_evidence : float
        ln p(y | X) under these priors.
    model : LinearModel
        The `LinearModel` fitted with them.

    Examples
    --------
    >>> from lincls import datasets, selection
    >>> selection.relevance(*datasets.penguins("Chinstrap", "Adelie")).kept
    array([0, 1, 3])
    """

    variances: Floats
    log_evidence: float
    model: LinearModel

    @property
    def kept(self) -> np.ndarray:
        """The numbers of the features that have not been pruned."""
        return np.flatnonzero(self.variances)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the prior deviation of each weight.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, the current ones.

        Returns
        -------
        matplotlib.axes.Axes
            Those axes.
        """
        ax = axes(ax)
        ax.bar(np.arange(len(self.variances)), np.sqrt(self.variances))
        ax.set(xlabel="Feature", ylabel="Prior deviation σ")
        return ax

    def __repr__(self) -> str:
        kept = f"{len(self.kept)} of {len(self.variances)}"
        return f"{kept} features are relevant: ln p = {self.log_evidence:.1f}"


def maximize_evidence(
    X: Any,
    y: ArrayLike,
    *,
    taus: ArrayLike | None = None,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> Evidence:
    """Choose one τ = 1/σ² for all weights, with no data held out.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix
        A row for each object.
    y : array-like
        A label for each object.
    taus : array-like, optional
        The values to try; by default a wide range. The best is refined between its neighbours.
    standardize : bool
        Penalize the weights of the standardized features, so that units do not matter.
    fit_intercept : bool
        Whether the score has a constant term.
    sample_weight : array-like, optional
        What each object counts for.
    pos_label : label, optional
        The positive class, unless the labels are −1/+1, 0/1 or booleans.

    Returns
    -------
    Evidence
        The best τ with its model, and the evidence at each value tried.

    Examples
    --------
    >>> from lincls import selection
    >>> result = selection.maximize_evidence([[1], [2], [3], [4]], [0, 1, 0, 1], taus=[1])
    >>> round(result.log_evidence, 2)
    -3.22
    """
    problem = _logistic_problem(X, y, standardize, fit_intercept, sample_weight, pos_label)
    if taus is None:
        units = problem.units
        high, low = 100 * problem.size / units.min() ** 2, 1e-4 / units.max() ** 2
        grid = np.geomspace(high, low, min(round(3 * np.log10(high / low)), 80))
    else:
        grid = np.unique(inputs.real_vector(taus, "taus"))[::-1]
        inputs.number(grid[-1], "each tau", above=True)

    def log_evidence(tau: float) -> float:
        return _laplace(problem, np.full(len(problem.units), tau))[0]

    curve = np.array([log_evidence(tau) for tau in grid])
    best = int(curve.argmax())
    tau = grid[best].item()
    if 0 < best < len(grid) - 1:
        bounds = np.log(grid[[best + 1, best - 1]])
        found = minimize_scalar(
            lambda t: -log_evidence(np.exp(t)), bounds=bounds, options={"xatol": 1e-3}
        )
        tau = np.exp(found.x).item()
    return Evidence(tau, log_evidence(tau), problem.model(), grid, curve, problem.size)


def relevance(
    X: Any,
    y: ArrayLike,
    *,
    fit_intercept: bool = True,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> Relevance:
    """Give each weight its own prior variance, as the relevance vector machine (RVM) does.

    MacKay's rule τⱼ := γⱼ / wⱼ² is repeated, where γⱼ = 1 − τⱼ(H⁻¹)ⱼⱼ says how far the data fix wⱼ.
    A feature is pruned when its τⱼ runs off to infinity, which happens if its weight is within one
    standard error of zero. So most useless features go, and the rest stay by luck.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix
        A row for each object.
    y : array-like
        A label for each object.
    fit_intercept : bool
        Whether the score has a constant term.
    sample_weight : array-like, optional
        What each object counts for.
    pos_label : label, optional
        The positive class, unless the labels are −1/+1, 0/1 or booleans.

    Returns
    -------
    Relevance
        The variances, the features that were kept, and the model.

    Examples
    --------
    >>> import numpy as np
    >>> from lincls import datasets, selection
    >>> X, y = datasets.penguins("Chinstrap", "Adelie", ["bill_length", "bill_depth"])
    >>> selection.relevance(np.c_[X, np.arange(len(y)) % 3], y).kept
    array([0, 1])
    """
    problem = _logistic_problem(X, y, True, fit_intercept, sample_weight, pos_label)
    taus = np.ones(len(problem.units))
    for _ in range(MOST_ROUNDS):
        log_evidence, hessian = _laplace(problem, taus)
        kept = np.flatnonzero(taus < PRUNED)
        variances = np.linalg.inv(hessian).diagonal()[: len(kept)]
        fixed, squares = 1 - taus[kept] * variances, problem.solution[kept] ** 2
        renewed = fixed / np.maximum(squares, 1 / PRUNED)
        # These two say that the evidence rises all the way to infinity, and little is left to go.
        renewed[(squares <= fixed * variances) & (fixed < 0.01) | (fixed < 1e-9)] = PRUNED
        if np.abs(np.log(renewed / taus[kept])).max(initial=0) < 1e-3:
            break
        taus[kept] = renewed
    else:
        warnings.warn("the prior variances did not settle", NotConvergedWarning, stacklevel=2)
    problem.solution[: len(taus)][taus >= PRUNED] = 0
    variances = problem.widened(np.where(taus < PRUNED, 1 / taus, 0))
    return Relevance(variances, log_evidence, problem.model())


def _logistic_problem(
    X: Any, y: ArrayLike, standardize: bool, fit_intercept: bool, sample_weight: Any, pos_label: Any
) -> Problem:
    sample = checked_sample(X, y, losses.logistic, sample_weight, pos_label=pos_label)
    if sample.X.shape[1] > MOST_FEATURES:
        raise ValueError(
            f"evidence takes up to {MOST_FEATURES:,} features; X has {sample.X.shape[1]:,}"
        )
    # The evidence compares sums of ℓ losses to a fraction of one.
    problem = Problem(sample, losses.logistic, standardize, fit_intercept, tol=1e-8)
    problem.warn_of_wild_cells()
    return problem


def _laplace(problem: Problem, taus: Floats) -> tuple[float, Floats]:
    """Solve for these precisions. Return the log evidence, and H without the pruned weights."""
    problem.solve(L2(problem.widened(taus) / problem.size))
    search, kept = problem.searches[0], np.flatnonzero(taus < PRUNED)
    precisions = (taus * problem.units**2)[kept]
    free = np.arange(len(taus), problem.Z.width)  # The intercept, if there is one.
    hessian = problem.Z.gram(problem.size * search.risk.derivatives(search.scores).curvatures)
    hessian = hessian[np.ix_(*[np.append(kept, free)] * 2)] + np.diag(
        np.append(precisions, 0 * free)
    )
    misfit = problem.size * search.risk(search.scores) + precisions @ search.weights[kept] ** 2 / 2
    spread = 1 + (problem.scaling.factor[kept] > 0) @ (1 / precisions)
    volume = np.log(precisions).sum() - len(free) * np.log(spread) - np.linalg.slogdet(hessian)[1]
    return float(volume / 2 - misfit), hessian
