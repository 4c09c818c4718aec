"""Cross-validation along a path of penalties, each fit starting from the one before."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from lincls import losses, metrics, regularizers
from lincls._tuned.threads import own_threads
from lincls.base import inputs
from lincls.base.inputs import Booleans, Floats
from lincls.base.plotting import Axes, against_strength
from lincls.model import LinearModel
from lincls.optimum.problem import Problem
from lincls.optimum.risks import risks_of
from lincls.sample import Sample, checked_sample
from lincls.selection.folds import stratified_splits

MEASURES = {"loss": "mean loss", "error": "share of errors", "auc": "1 − AUC"}


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """What `cross_validate` found.

    Attributes
    ----------
    alphas : ndarray
        The values of α that were tried, falling.
    risks : ndarray
        The held-out measure, with a row for each fold and a column for each α.
    path : list of LinearModel
        For each α, the `LinearModel` fitted to the whole sample.
    measure : str
        "loss", "error" or "auc".
    size : float
        ℓ: the number of objects, or the sum of their weights.

    Examples
    --------
    >>> from lincls import datasets, selection
    >>> selection.cross_validate(*datasets.breast_cancer(), alphas=[1, 0.1, 0.01, 1e-3, 1e-4])
    Best of 5 penalties by 5-fold cross-validation: α = 0.001 (τ = 0.569), mean loss 0.0781 ± 0.026
    """

    alphas: Floats
    risks: Floats
    path: list[LinearModel]
    measure: str
    size: float

    @property
    def mean(self) -> Floats:
        """The mean over the folds, for each α."""
        return self.risks.mean(axis=0)

    @property
    def se(self) -> Floats:
        """The usual standard error over folds. Folds share objects, so it is only a guide."""
        return self.risks.std(axis=0, ddof=1) / np.sqrt(len(self.risks))

    @property
    def best(self) -> int:
        """The column with the least mean; of equals, the one with the strongest penalty."""
        return best_column(self.risks)

    @property
    def alpha(self) -> float:
        """The best α."""
        return self.alphas[self.best].item()

    @property
    def tau(self) -> float:
        """The best τ = α·ℓ."""
        return self.alpha * self.size

    @property
    def model(self) -> LinearModel:
        """The fit to the whole sample at the best α."""
        return self.path[self.best]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the mean held-out risk against τ, within one standard error.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default, the current ones.

        Returns
        -------
        matplotlib.axes.Axes
            Those axes.
        """
        taus, name = self.alphas * self.size, f"Held-out {MEASURES[self.measure]}"
        ax = against_strength(ax, taus, self.mean, self.tau, name)
        band = self.mean - self.se, self.mean + self.se
        ax.fill_between(taus, *band, color=ax.lines[-1].get_color(), alpha=0.2, linewidth=0)
        return ax

    def __repr__(self) -> str:
        edge = " (the end of the range)" * (self.best in (0, len(self.alphas) - 1))
        return (
            f"Best of {len(self.alphas)} penalties by {len(self.risks)}-fold cross-validation: "
            f"α = {self.alpha:.3g} (τ = {self.tau:.3g}){edge}, "
            f"{MEASURES[self.measure]} {self.mean[self.best]:.3g} ± {self.se[self.best]:.2g}"
        )


def cross_validate(
    X: Any,
    y: ArrayLike,
    loss: Any = "logistic",
    penalty: str = "l2",
    *,
    l1_ratio: float | None = None,
    alphas: ArrayLike | None = None,
    folds: int = 5,
    measure: str = "loss",
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
    seed: int | None = 0,
) -> CrossValidation:
    """Choose α by how well its fit does on objects that were held out.

    Each fold is standardized by its own training part. For groups, other splitters or more than two
    classes, use `LinearClassifierCV`.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix
        A row for each object.
    y : array-like
        A label for each object.
    loss : str or Loss
        A loss of the margin, or its name; not "hebb".
    penalty : str
        "l2", "l1" or "elasticnet".
    l1_ratio : float, optional
        The share of L1 in "elasticnet". None means a half.
    alphas : array-like, optional
        The values to try. By default they fall, four to a factor of ten, from one that leaves
        almost no weights down to τ = 0.01.
    folds : int
        Into how many parts the sample is cut, each with its share of both classes.
    measure : str
        "loss", "error", or "auc" for 1 − AUC.
    standardize : bool
        Penalize the weights of the standardized features, so that units do not matter.
    fit_intercept : bool
        Whether the score has a constant term.
    sample_weight : array-like, optional
        What each object counts for.
    pos_label : label, optional
        The positive class, unless the labels are −1/+1, 0/1 or booleans.
    seed : int or None
        Fixes the folds.

    Returns
    -------
    CrossValidation
        The best α with its model, and every fold's measure at every α.

    Examples
    --------
    >>> from lincls import datasets, selection
    >>> result = selection.cross_validate(*datasets.penguins(), penalty="l1")
    >>> result.path[0].weights.any(), result.model.weights.any()
    (np.False_, np.True_)
    """
    loss, ratio = losses.resolve(loss), regularizers.ratio_of(penalty, l1_ratio)
    sample = checked_sample(X, y, loss, sample_weight, pos_label=pos_label)
    whole = Problem(sample, loss, standardize, fit_intercept)
    grid, risks = held_out_risks(
        whole, ratio, alphas, stratified_splits(sample, folds, seed), measure
    )
    path = [whole.solve(regularizers.ElasticNet(alpha, ratio or 0)) for alpha in grid]
    whole.progress.close()
    whole.warn_of_wild_cells()
    return CrossValidation(grid, risks, path, measure, whole.size)


def held_out_risks(
    whole: Problem, l1_ratio: float | None, alphas: ArrayLike | None, splits: Any, measure: str
) -> tuple[Floats, Floats]:
    """The falling values of α, and the `measure` for each of the `splits` at each of them."""
    inputs.choice(measure, MEASURES, "measure")
    if alphas is not None and np.ndim(alphas) == 0:
        raise ValueError(f"alphas must list the values to try, or be None; got {alphas!r}")
    if not len(splits):
        raise ValueError("cv gave no folds. A generator of splits serves once: make it a list")
    if l1_ratio is None or whole.loss.is_homogeneous:
        raise ValueError("there is nothing to choose without a penalty, or for Hebb's loss")
    alphas = _usual_alphas(whole, l1_ratio) if alphas is None else alphas
    grid, sample, risks = np.sort(inputs.real_vector(alphas, "alphas"))[::-1], whole.sample, []
    takes_part, is_tame = sample.weights > 0, np.ones(len(sample.targets), bool)
    is_tame[whole.wild_rows()] = False
    for number, parts in enumerate(splits, 1):
        training, held_out = (np.arange(len(is_tame))[rows][takes_part[rows]] for rows in parts)
        if measure == "loss" and is_tame[held_out].any():  # A wild row would outweigh all the rest.
            held_out = held_out[is_tame[held_out]]
        try:
            if not (len(training) and len(held_out)):
                lacking = "held out" if len(training) else "left to train on"
                raise ValueError(f"no rows are {lacking}")
            if measure == "auc" and len(set(sample.targets[held_out])) < len(sample.labels or ()):
                raise ValueError("the held-out rows lack a class, so they have no AUC")
            fold = whole.on(sample.subset(training))
            trial = fold, is_tame[training[fold.rows]], sample.subset(held_out), measure
            with own_threads():
                path = (fold.solve(regularizers.ElasticNet(alpha, l1_ratio)) for alpha in grid)
                risks.append([_judged(model, *trial) for model in path])
        except ValueError as error:
            raise ValueError(f"in fold {number}, {error}") from None
    return grid, np.array(risks)


def best_column(risks: Floats) -> int:
    """That with the least mean; of equals, the first."""
    return int(np.argmax(risks.mean(axis=0) <= risks.mean(axis=0).min() + 1e-12))


def _usual_alphas(problem: Problem, l1_ratio: float) -> Floats:
    """L1 keeps every weight at zero while α·r is above the steepest slope of the risk there."""
    problem.solve(regularizers.L1(1e30))
    units, steepest = problem.units, 0.0
    for search in problem.searches:
        slopes = search.risk.derivatives(search.scores).slopes
        if problem.loss.kinks:  # A whole class sits on one, and pulls as much as the other needs.
            slopes = search.risk.derivatives(0.99 * search.scores).slopes
            slopes = search.risk.feasible(slopes, search.has_intercept)
        steepest = max(
            steepest, np.max(np.abs(problem.Z.row_sum(slopes))[..., : len(units)] / units)
        )
    problem.searches = []
    highest = 1.01 * steepest / l1_ratio if l1_ratio else np.inf
    highest = min(highest, 10 * problem.loss.bend / units.min() ** 2) if l1_ratio < 1 else highest
    size = max(problem.size, len(problem.sample))  # Weights may have been scaled to sum to 1.
    lowest = 0.01 / size / np.median(units) ** (1 if l1_ratio == 1 else 2)
    highest = max(highest, 100 * lowest)
    return np.geomspace(highest, lowest, min(round(4 * np.log10(highest / lowest)) + 1, 60))


def _judged(
    model: LinearModel, fold: Problem, is_tame: Booleans, held_out: Sample, measure: str
) -> float:
    """The measure of the fold's latest model on the rows that it holds out."""
    scores, y, weights = model.scores(held_out.X).T, held_out.targets, held_out.weights
    if measure == "error":
        is_wrong = (scores >= 0) != (y > 0) if scores.ndim == 1 else scores.argmax(axis=0) != y
        return float(np.average(is_wrong, weights=weights))
    if measure == "auc":
        if scores.ndim > 1 and fold.loss.is_likelihood:
            scores = log_softmax(scores, axis=0)
        pairs = [(y, scores)] if scores.ndim == 1 else [(y == k, s) for k, s in enumerate(scores)]
        return 1 - float(np.mean([metrics.roc_auc(*p, sample_weight=weights) for p in pairs]))
    # A score far beyond those of training tells of a stray cell, not of the penalty.
    seen = np.array([search.scores for search in fold.searches])
    low, high = seen.min(where=is_tame, initial=np.inf), seen.max(where=is_tame, initial=-np.inf)
    scores = scores.clip(2 * low - high, 2 * high - low).reshape(*seen.shape[:-1], -1)
    risks = risks_of(held_out, fold.loss)
    return float(np.mean([risk(s) for risk, s in zip(risks, scores, strict=True)]))
