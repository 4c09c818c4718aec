"""Stochastic adaptation: SG that tunes its weight decay as it goes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lincls import losses, sg
from lincls.base import inputs
from lincls.base.inputs import Floats
from lincls.base.plotting import Axes, axes
from lincls.model import LinearModel
from lincls.regularizers import L2
from lincls.sample import checked_sample, require_both_classes
from lincls.scaling import Scaling
from lincls.selection.folds import stratified_splits

#: How many times α is corrected, and how many objects of each fold are asked each time.
ROUNDS, BATCH = 100, 1000
#: Held-out objects that are all classified rightly would drive τ down for ever.
LEAST_TAU = 0.01


@dataclass(frozen=True, eq=False)
class Adaptation:
    """What `adapt` found.

    Attributes
    ----------
    alphas : ndarray
        The values of α that the runs went through, round by round.
    model : LinearModel
        The mean of the `LinearModel` that each run ended with.
    size : float
        ℓ: the number of objects, or the sum of their weights.

    Examples
    --------
    >>> from lincls import datasets, selection
    >>> len(selection.adapt(*datasets.breast_cancer()).alphas)
    101
    """

    alphas: Floats
    model: LinearModel
    size: float

    @property
    def alpha(self) -> float:
        """The last α."""
        return self.alphas[-1].item()

    @property
    def tau(self) -> float:
        """The last τ = α·ℓ."""
        return self.alpha * self.size

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw τ round by round.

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
        ax.plot(self.alphas * self.size)
        ax.set(xlabel="Round", ylabel="Penalty τ", yscale="log")
        return ax

    def __repr__(self) -> str:
        return (
            f"Stochastic adaptation from τ = {self.alphas[0] * self.size:.3g}: "
            f"α = {self.alpha:.3g} (τ = {self.tau:.3g})"
        )


def adapt(
    X: Any,
    y: ArrayLike,
    loss: Any = "logistic",
    *,
    tau: float = 1.0,
    epochs: int = 50,
    folds: int = 4,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
    seed: int | None = 0,
) -> Adaptation:
    """Tune an L2 penalty, starting at `tau`, by `folds` runs of SG that share one α.

    Each run holds out another fold, since the verdict of a single fold is mostly luck. The result
    is the mean of their models, and its τ is at least 0.01 in standardized units. The runs share
    the means and deviations of the whole sample.

    A larger α would shrink w, which changes a held-out loss at the rate −𝓛′(M)·y⟨w, x⟩. Round k
    takes s = Σ𝓛′(M)·y⟨w, x⟩ / Σ|𝓛′(M)·y⟨w, x⟩| over the folds and sets ln α := ln α + 3s/√k. So α
    settles where neither longer nor shorter weights would do better on the held-out objects.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix
        A row for each object.
    y : array-like
        A label for each object.
    loss : str or Loss
        A loss of the margin, or its name; not "hebb".
    tau : float
        Where τ starts.
    epochs : int
        How many passes each run makes.
    folds : int
        How many runs there are.
    standardize : bool
        Penalize the weights of the standardized features, so that units do not matter.
    fit_intercept : bool
        Whether the score has a constant term.
    sample_weight : array-like, optional
        What each object counts for.
    pos_label : label, optional
        The positive class, unless the labels are −1/+1, 0/1 or booleans.
    seed : int or None
        Fixes the folds and the order of the objects.

    Returns
    -------
    Adaptation
        The path of α, and the model.

    Examples
    --------
    >>> from lincls import datasets, selection
    >>> X, y = datasets.breast_cancer()
    >>> 0.1 < selection.adapt(X, y, tau=1000).tau < 10
    True
    """
    loss = losses.resolve(loss)
    if isinstance(loss, losses.TargetLoss) or loss.is_homogeneous:
        raise ValueError(f"{loss!r} has no best length of weights to adapt to")
    sample = checked_sample(X, y, loss, sample_weight, pos_label=pos_label)
    require_both_classes(sample)
    scaling = Scaling.of(sample.X, sample.weights, fit_intercept)
    Z, size = scaling.apply(sample.X) if standardize else sample.X, scaling.total
    variances = scaling.variance[scaling.factor > 0]
    least = LEAST_TAU / size * (1 if standardize or not len(variances) else variances.min())

    runs = []
    for number, (_, held_out) in enumerate(stratified_splits(sample, folds, seed)):
        trainer = sg.Trainer(loss, fit_intercept=fit_intercept, seed=inputs.seed(seed) + number)
        weights = sample.weights.copy()
        weights[held_out] = 0
        runs.append((trainer, trainer.sample(Z, sample.targets, weights), held_out))

    alphas = [inputs.number(tau, "tau", above=True) / size]
    for k in range(1, ROUNDS + 1):
        fits, pulls = [], []
        for trainer, training, held_out in runs:
            trainer.regularizer = L2(alphas[-1])
            steps = -(-inputs.count(epochs, "epochs") * len(training) // ROUNDS)
            fits.append(fit := trainer.run(training, epochs + 1, max_steps=steps))
            batch = trainer.generator(f"batch {k}").permutation(held_out)[:BATCH]
            signs, products = sample.targets[batch], Z[batch] @ fit.weights
            slopes = loss.derivative(signs * (products + fit.intercept))
            pulls.append(sample.weights[batch] * slopes * signs * products)
        pooled = np.concatenate(pulls)
        signal = pooled.sum() / np.abs(pooled).sum() if pooled.any() else 0.0
        alphas.append(max(alphas[-1] * np.exp(3 * signal / np.sqrt(k)), least))
    mean = LinearModel(
        np.mean([fit.weights for fit in fits], axis=0), float(np.mean([f.intercept for f in fits]))
    )
    model = scaling.to_user_units(mean) if standardize else mean
    return Adaptation(np.array(alphas), replace(model, feature_names=sample.feature_names), size)
