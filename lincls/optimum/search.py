"""A search for the least objective, and the one rule that ends it: the duality gap.

Take any slopes a, one for each score. The risk lies above the plane floor(a) + ⟨a, scores⟩, and the
scores are Zw. So no weights have an objective below

    floor(a) + min over w of (⟨Zᵀa, w⟩ + penalty(w)),

and that minimum can be worked out weight by weight. With the slopes of the optimum the bound is
exact. So a solver only has to offer slopes, and its short cuts cannot cause a wrong result.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lincls._tuned.design import Design
from lincls.base.inputs import Floats
from lincls.optimum.hessian import Cholesky
from lincls.optimum.risks import Risk

#: A sum that is below this share of its terms cannot be told from zero.
ROUNDING = 1e-14
#: An excess below this is zero, give or take rounding. It matters where the least objective is 0.
NEGLIGIBLE = 1e-18
#: Give up after this many steps, or after this many in a row that gain nothing.
MOST_STEPS, PATIENCE = 1000, 50


@dataclass(eq=False)
class Search:
    """Stands at `weights`, of which the last is the intercept if there is one."""

    Z: Design
    risk: Risk
    l1: Floats
    l2: Floats
    has_intercept: bool
    weights: Floats
    scores: Floats
    #: Those of the latest Hessian that was written out, here or in the search that led here.
    factors: list[Cholesky]
    tol: float
    report: Callable[[float], None]
    #: How finely the values of each column were given, as a share of its deviation.
    precision: Floats

    def __post_init__(self) -> None:
        self.has_l1 = bool(self.l1.any())
        self.is_unpenalized = not (self.has_l1 or self.l2.any())
        #: Whether the penalty of some feature is too weak to absorb the rounding.
        self.is_faint = ((self.l1 < 1e-7) & (self.l2 < ROUNDING)).sum() > self.has_intercept
        #: The objective when it was last put to the proof, and the highest bound under it.
        self.value, self.bound, self.steps = np.inf, -np.inf, 0
        #: Whether the objective has been seen to fall for ever.
        self.has_no_optimum = False
        self._lowest, self._last_gain = np.inf, 0

    def penalty(self, weights: Floats) -> float:
        return float((np.abs(weights) @ self.l1 + weights**2 @ self.l2 / 2).sum())

    def objective(self, weights: Floats, scores: Floats) -> float:
        return self.risk(scores) + self.penalty(weights)

    def gap(self, objective: float) -> float:
        """A proved bound on (objective − least) / objective."""
        excess = objective - self.bound
        return 0.0 if excess < NEGLIGIBLE else excess / max(abs(objective), NEGLIGIBLE)

    def slack(self, objective: float) -> Floats:
        """How far each ⟨zⱼ, a⟩ may miss its value at the optimum, with the gap still in reach."""
        if self.is_faint:
            return np.full(self.Z.width, np.inf)
        budget = self.tol * abs(objective)
        slack = np.sqrt(self.l2 * (budget / self.weights.size))
        if self.has_l1:  # Without L2, all the slopes are scaled down by the worst miss.
            share = budget / (self.penalty(self.weights) + 3 * self.tol**0.5 * abs(objective))
            slack += (self.l2 == 0) * self.l1 * share
        slack[-1] = slack[-1] or slack.max()
        return slack

    def is_proved_by(self, slopes: Floats) -> bool:
        """Raise the bound, if these slopes can. True once the gap is within the tolerance."""
        self.scores = self.Z.times(self.weights)  # Free of the rounding that steps have added up.
        self.bound = max(self.bound, self._dual_value(slopes))
        if self.is_unpenalized:  # No risk is below the least value of its loss.
            self.bound = max(self.bound, self.risk.floor(0 * slopes))
        self.value = self.objective(self.weights, self.scores)
        return self.gap(self.value) <= self.tol

    def is_proved_at(self, weights: Floats, scores: Floats) -> bool:
        """Move to these weights if their gap is within the tolerance."""
        if is_proved := self.gap(value := self.objective(weights, scores)) <= self.tol:
            self.weights, self.scores, self.value = weights, scores, value
        return is_proved

    def is_proved_by_lengthening(self) -> bool:
        """Margins just short of a kink cost far more than slightly longer weights would."""
        if self.value > 0.03:  # Only where nearly every object is beyond its kink.
            return False
        factors = 1 + 10.0 ** np.arange(-8, 1)
        return any(self.is_proved_at(f * self.weights, f * self.scores) for f in factors)

    def may_go_on(self, objective: float) -> bool:
        """Count a step. False when the arithmetic has nothing more to give."""
        self.steps += 1
        self.report(objective)
        if not abs(objective - self._lowest) <= ROUNDING * abs(objective):
            self._lowest, self._last_gain = objective, self.steps
        return self.steps <= min(MOST_STEPS, self._last_gain + PATIENCE)

    def _dual_value(self, slopes: Floats) -> float:
        """The bound of the module's docstring. A free intercept needs slopes that sum to zero."""
        slopes = self.risk.feasible(slopes, balanced=self.has_intercept)
        features = slice(self.Z.width - self.has_intercept)
        l1, l2 = self.l1[features], self.l2[features]
        totals, doubt = np.abs(self.Z.row_sum(slopes)), 0.0
        if self.is_faint:  # Forgive what rounding can explain, and charge for it at these weights.
            squares = slopes**2 + np.mean(slopes**2) / (1 + self.Z.squared_lengths())
            sums = [self.Z.column_sums(part)[1] for part in np.atleast_2d(squares)]
            terms = np.sqrt(self.Z.length * np.reshape(sums, totals.shape))
            noise = (ROUNDING + self.precision) * terms
            doubt = float(np.vdot(np.clip(totals - self.l1, 0, noise), np.abs(self.weights)))
            totals = np.maximum(totals - noise, 0)
        totals = totals[..., features]
        # With no L2 part, the minimum is −∞ unless L1 outweighs ⟨zⱼ, a⟩: scale the slopes down.
        scale = np.min(l1 / totals, where=(l2 == 0) & (totals > l1), initial=1)
        gains = np.maximum(scale * totals - l1, 0) ** 2 / (2 * l2)
        return self.risk.floor(scale * slopes) - gains.sum(where=l2 > 0) - scale * doubt
