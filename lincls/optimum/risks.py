"""The empirical risk as a function of the objects' scores, for two classes and for many.

Besides its value and its derivatives, a risk knows its `floor`: how high a plane with given slopes
can be raised and still lie under it. That is minus its convex conjugate.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import entr

from lincls._tuned.design import Design
from lincls.base.inputs import Floats, Integers
from lincls.losses import Loss
from lincls.sample import Sample


@dataclass(eq=False)
class Derivatives:
    """The first and second derivatives of a risk with respect to each score."""

    slopes: Floats
    curvatures: Floats

    def bend(self, shifts: Floats) -> Floats:
        """How the slopes change when the scores shift."""
        return self.curvatures * shifts

    def hessian_times(self, Z: Design, vector: Floats) -> Floats:
        return Z.gram_times(self.curvatures, vector)


class MarginRisk:
    """Σ sharesᵢ·𝓛(yᵢ·scoreᵢ)."""

    def __init__(self, loss: Loss, y: Floats, shares: Floats) -> None:
        self.loss, self.y, self.shares = loss, y, shares
        self.signed_shares, self.shape = y * shares, ()
        self._latest: tuple[Any, float] = None, 0.0

    def subset(self, rows: Any) -> "MarginRisk":
        return MarginRisk(self.loss, self.y[rows], self.shares[rows] / self.shares[rows].sum())

    def margins(self, scores: Floats) -> Floats:
        return self.y * scores

    def __call__(self, scores: Floats) -> float:
        if scores is not self._latest[0]:  # One search often begins where another has just ended.
            self._latest = scores, float(self.shares @ self.loss(self.y * scores))
        return self._latest[1]

    def derivatives(self, scores: Floats) -> Derivatives:
        slopes = self.loss.derivative(margins := self.y * scores)
        curvatures = np.abs(self.loss.curvature(margins, slopes))  # As if the loss were convex.
        return Derivatives(self.signed_shares * slopes, self.shares * curvatures)

    def feasible(self, slopes: Floats, balanced: bool) -> Floats:
        """Nearby slopes that the loss can have. If `balanced`, they sum to zero."""
        slopes = self.signed_shares * (slopes / self.signed_shares).clip(*self.loss.slope_range)
        if balanced:
            up, down = np.maximum(slopes, 0), np.minimum(slopes, 0)
            rise, fall = up.sum() + 1e-300, 1e-300 - down.sum()
            slopes = up * min(1, fall / rise) + down * min(1, rise / fall)
        return slopes

    def floor(self, slopes: Floats) -> float:
        return -float(self.shares @ self.loss.conjugate(slopes / self.signed_shares))


@dataclass(eq=False)
class SoftmaxDerivatives(Derivatives):
    """An object's Hessian is its share of diag(p) − ppᵀ, and `curvatures` is the diagonal."""

    probabilities: Floats
    shares: Floats

    def bend(self, shifts: Floats) -> Floats:
        p = self.probabilities
        return (shifts - np.einsum("ki,ki->i", p, shifts)) * p * self.shares

    def hessian_times(self, Z: Design, vector: Floats) -> Floats:
        return Z.row_sum(self.bend(Z.times(vector)))

    def unrolled(self, Z: Design, classes: Integers, features: Integers) -> tuple[Design, Floats]:
        """Columns for these weights, and curvatures, that give the same Hessian with one score.

        Each object becomes a row for each class, for diag(p), and one more, for −ppᵀ.
        """
        own, p = sparse.csr_array(Z.T.matrix[features]), self.probabilities
        shared, entry_class = own.copy(), classes.repeat(np.diff(own.indptr))
        shared.data *= p[entry_class, own.indices]
        spread = own.data, own.indices + Z.length * entry_class, own.indptr
        columns = sparse.hstack([sparse.csr_array(spread, (len(classes), p.size)), shared], "csr")
        return Design(columns), np.append(self.shares * p, -self.shares)


class SoftmaxRisk:
    """Σ sharesᵢ·(−ln pᵢ), the cross-entropy. `truth` and the scores have a row for each class."""

    def __init__(self, loss: Loss, truth: Floats, shares: Floats) -> None:
        self.loss, self.truth, self.shares, self.shape = loss, truth, shares, truth.shape[:1]

    def subset(self, rows: Any) -> "SoftmaxRisk":
        shares = self.shares[rows] / self.shares[rows].sum()
        return SoftmaxRisk(self.loss, np.ascontiguousarray(self.truth[:, rows]), shares)

    def margins(self, scores: Floats) -> Floats:
        """By how much the right class leads each class; by zero, itself."""
        return np.einsum("ki,ki->i", self.truth, scores) - scores

    def __call__(self, scores: Floats) -> float:
        least = (margins := self.margins(scores)).min(axis=0)
        return float(self.shares @ (np.log(np.exp(least - margins).sum(axis=0)) - least))

    def derivatives(self, scores: Floats) -> SoftmaxDerivatives:
        p = np.exp(scores - scores.max(axis=0))
        p /= p.sum(axis=0)
        slopes = self._summing_to_zero(self.shares * p)
        return SoftmaxDerivatives(
            slopes, np.abs(slopes) * (1 - np.abs(p - self.truth)), p, self.shares
        )

    def feasible(self, slopes: Floats, balanced: bool) -> Floats:
        """Nearby slopes of the form share·(p − truth). If `balanced`, each class's sum to zero."""
        slopes = self._summing_to_zero(np.maximum(slopes, 0))
        slopes /= np.maximum(np.abs(slopes).max(axis=0) / self.shares, 1)
        if balanced:  # Weigh each class so that it takes as much probability as it gives.
            factors = np.abs(np.linalg.svd(slopes @ self.truth.T)[2][-1])
            slopes *= factors / factors.max() @ self.truth
        return slopes

    def floor(self, slopes: Floats) -> float:
        """The entropy of the probabilities that these slopes stand for."""
        return float(
            entr(np.maximum(self.truth + slopes / self.shares, 0)).sum(axis=0) @ self.shares
        )

    def _summing_to_zero(self, slopes: Floats) -> Floats:
        """The right class gets minus the others' sum, which keeps digits that p − 1 would lose."""
        others = slopes - self.truth * slopes
        return others - self.truth * others.sum(axis=0)


Risk = MarginRisk | SoftmaxRisk


def risks_of(sample: Sample, loss: Loss) -> list[Risk]:
    """One risk for two classes, or for softmax. Otherwise one for each class against the rest."""
    shares = sample.weights / sample.weights.sum()
    if sample.labels is None or len(sample.labels) == 2:
        return [MarginRisk(loss, sample.targets, shares)]
    truth = (sample.targets == np.arange(len(sample.labels))[:, None]).astype(np.float64)
    if loss.is_likelihood:
        return [SoftmaxRisk(loss, truth, shares)]
    return [MarginRisk(loss, 2 * row - 1, shares) for row in truth]
