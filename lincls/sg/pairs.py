"""Maximizing AUC: stochastic gradient on pairs of a positive and a negative object."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lincls import losses
from lincls.base import matrix
from lincls.base.inputs import Floats, Integers
from lincls.model import LinearModel
from lincls.regularizers import ElasticNet
from lincls.sample import UNUSED, Sample, require_both_classes
from lincls.sg import starts
from lincls.sg.results import Fit
from lincls.sg.trainer import Trainer


class PairSample(Sample):
    """The differences x₊ − x₋, all labelled +1. Only a block of them exists at any time."""

    def __init__(self, objects: Sample, rng: Any) -> None:
        require_both_classes(objects)
        vars(self).update(vars(objects), costs=UNUSED)  # Weights act through the chances.
        weights, self._is_uniform = objects.weights, not len(objects.costs)
        classes = [np.flatnonzero(side * self.targets * weights > 0) for side in (1, -1)]
        #: The rows of each class, and the chance of each to be drawn.
        self.sides = [(rows, weights[rows] / weights[rows].sum()) for rows in classes]
        self._probe = self.draw(rng, max(len(self), 10_000))

    def draw(self, rng: Any, count: int) -> Integers:
        """Random pairs (positive row, negative row), each object as often as its weight says."""
        return np.column_stack(
            [rng.choice(rows, count, p=None if self._is_uniform else p) for rows, p in self.sides]
        )

    def features(self, picks: Integers) -> matrix.Matrix:
        return self.X[picks[:, 0]].astype(np.float64, copy=False) - self.X[picks[:, 1]]

    def for_kernel(self, picks: Integers) -> tuple[Any, Integers]:
        rows = matrix.rows(self.features(picks))
        return (rows, np.ones(len(picks)), UNUSED), np.arange(len(picks))

    def judged(self) -> Integers:
        """A fixed random set of pairs stands for them all."""
        return self._probe

    def scored(self, model: LinearModel) -> tuple[Floats, Floats]:
        scores = model.scores(self.X)
        return scores[self._probe[:, 0]] - scores[self._probe[:, 1]], np.ones(len(self._probe))

    def is_separated(self, loss: losses.Loss, model: LinearModel) -> bool:
        positive, negative = (model.scores(self.X)[rows] for rows, _ in self.sides)
        return positive.min() > negative.max()


class PairTrainer(Trainer):
    """Makes pairs of all the objects that it is given, the held-out ones too."""

    def sample(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> PairSample:
        return PairSample(super().sample(X, y, sample_weight), self.generator("probe"))

    def _picks(self, sample: Any) -> Integers:
        return sample.draw(self.generator("order"), len(sample))


def train_pairs(
    X: Any,
    y: ArrayLike,
    loss: Any = losses.logistic,
    regularizer: ElasticNet | None = None,
    *,
    epochs: int | None = None,
    max_steps: int | None = None,
    sample_weight: ArrayLike | None = None,
    progress: bool = False,
    **settings: Any,
) -> Fit:
    """Maximize AUC, by minimizing the mean of 𝓛(⟨w, x₊ − x₋⟩) over positive–negative pairs.

    An epoch is ℓ random pairs, so memory grows with ℓ and not with the number of pairs.

    Parameters
    ----------
    X : array, data frame or sparse matrix
        One row per object.
    y : array
        Labels −1/+1, 0/1 or booleans; any other pair with `pos_label`.
    loss : Loss, str or callable
        A loss of the margin.
    regularizer : L1, L2, ElasticNet or None
        The penalty.
    epochs : int or None
        The most epochs: by default 20, or 1000 if there is a `stop` rule.
    max_steps : int or None
        The most steps.
    sample_weight : array or None
        What each object counts for. A pair counts for the product of its two weights.
    progress : bool
        Show a progress bar.
    **settings
        `init`, `step`, `stop`, `average`, `forgetting`, `history`, `pos_label` and `seed`, as in
        `sg.train`. In a history, ``objects`` has the two rows of each pair.

    Returns
    -------
    Fit
        The model. AUC does not depend on its intercept, which is set midway between the mean
        scores of the classes.

    Examples
    --------
    >>> from lincls import datasets, metrics, sg
    >>> X, y = datasets.breast_cancer().standardized()
    >>> metrics.roc_auc(y, sg.train_pairs(X, y, "hinge").decision_function(X)) > 0.99
    True
    """
    trainer = PairTrainer(loss, regularizer, order="replacement", fit_intercept=False, **settings)
    if isinstance(trainer.loss, losses.TargetLoss):
        raise ValueError(f"pairs need a loss of the margin, which {trainer.loss!r} is not")
    if isinstance(trainer.init, starts.Correlation | starts.Subsample):
        raise ValueError(f"init={trainer.init!r} is a start for objects, not for pairs")
    pairs = trainer.sample(X, y, sample_weight)
    fit = trainer.guarded(trainer.run(pairs, epochs, max_steps, progress), pairs)
    scores = fit.scores(pairs.X)
    return replace(fit, intercept=-float(np.mean([scores[rows] @ p for rows, p in pairs.sides])))
