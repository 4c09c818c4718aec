"""Newton's step under L1: the minimum of the quadratic model plus Σ l1ⱼ|wⱼ|, which is a lasso.

Coordinate descent finds which weights are zero. Where it crawls along a valley, one linear system
settles the others (an active-set step).
"""

from dataclasses import dataclass

import numpy as np

from lincls._tuned.design import Design
from lincls.base.inputs import Floats, Integers
from lincls.optimum.coordinates import descend
from lincls.optimum.hessian import RELIABLE_PIVOT, Cholesky, Goal, Hessian, price_of_cholesky
from lincls.optimum.risks import Derivatives, SoftmaxDerivatives
from lincls.optimum.search import Search

#: How often the two methods take turns, and how often an active-set step drops weights.
MOST_ROUNDS, MOST_DROPS = 2, 5


def step_with_l1(hessian: Hessian, gradient: Floats, search: Search, goal: Goal) -> Floats:
    """The move from the weights of the `search` to the minimum of the model."""
    Z, derivatives, weights = hessian.Z, hessian.derivatives, search.weights
    # A zero takes no part if L1 holds it with room to spare, or if its twin can do its work.
    pull = np.abs(gradient) / search.l1
    is_idle = (pull < 0.95) | (Z.twins >= 0) & (pull < pull[..., Z.twins] * (1 + 1e-9))
    working = np.nonzero((weights != 0) | ~is_idle)
    features, move = working[-1], np.zeros(weights.shape)
    if not len(features):
        return move
    columns, curvatures, chosen = None, derivatives.curvatures, np.arange(len(features))
    l1, l2 = search.l1[features], hessian.l2[features]
    if isinstance(derivatives, SoftmaxDerivatives):
        columns, curvatures = derivatives.unrolled(Z, *working)
    elif Z.length > 2 * Z.width and price_of_cholesky(Z) < 15:
        root = Cholesky(Z, curvatures, hessian.l2)  # Its few rows have the same H as Z's many.
        if root.least_pivot > RELIABLE_PIVOT:
            columns, curvatures, l2 = Design(root.R.T[features]), np.ones(Z.width), 0 * l2
            goal = goal._replace(accuracy=goal.accuracy / 10)
    has_ones = Z.has_ones and columns is None
    if columns is None:
        columns, chosen = Z.T, features
    lasso = Lasso(
        columns, chosen, has_ones, curvatures, gradient[working], weights[working], l1, l2
    )
    move[working] = lasso.minimize(goal._replace(slack=goal.slack[features]))
    return move


@dataclass(eq=False)
class Lasso:
    """⟨gradient, d⟩ + ⟨d, Hd⟩/2 + Σ l1ⱼ|startⱼ + dⱼ|, for the `chosen` rows of `columns`."""

    columns: Design
    chosen: Integers
    #: Whether the last is the intercept's column of ones.
    has_ones: bool
    curvatures: Floats
    gradient: Floats
    start: Floats
    l1: Floats
    l2: Floats

    def minimize(self, goal: Goal) -> Floats:
        """The best move d. Working with it, not with start + d, keeps its last digits."""
        move = np.zeros(len(self.start))
        # An active-set step costs about 100 sweeps, and some 200 µs besides.
        sweeps = 100 + 200_000 * self.columns.length // (self.columns.size * len(move) + 1)
        for _ in range(MOST_ROUNDS):
            if self._descend(move, goal, min(sweeps, 300)):
                break
            move = self._active_set_step(move, goal)
        return move

    def _descend(self, move: Floats, goal: Goal, sweeps: int) -> bool:
        bent = self.curvatures * (self._shifts(move) if move.any() else 0)
        model = self.curvatures, self.gradient, self.start, self.l1, self.l2
        lasso = self.chosen, self.has_ones, *model
        return descend(self.columns.rows, lasso, tuple(goal), sweeps, move, bent)

    def _active_set_step(self, move: Floats, goal: Goal) -> Floats:
        """Minimize with the signs held, dropping the weights that would have to change theirs."""
        signs = np.sign(self.start + move) * (self.l1 > 0)
        # To drop them all at once is quick, and usually right. To drop the first is always right.
        for is_bold in (True, False):
            base = move.copy()
            for _ in range(MOST_DROPS if is_bold or self.columns.size > 10**5 else len(move)):
                step = self._step_with_signs(base, signs, goal)
                crossing = signs * (self.start + base + step) < 0
                if is_bold and crossing.any():
                    base[crossing] = -self.start[crossing]
                    continue
                first = np.min(-(self.start + base) / step, where=crossing, initial=1)
                base += first * (1 + 1e-12) * step
                base = np.where(signs * (self.start + base) < 0, -self.start, base)
                if not crossing.any():
                    break
            self._descend(base, goal._replace(accuracy=0.0), 10)  # It undoes a wrong drop.
            if self._value(base) < self._value(move):
                return base
        return move

    def _step_with_signs(self, move: Floats, signs: Floats, goal: Goal) -> Floats:
        step, free = np.zeros(len(move)), np.flatnonzero((self.start + move != 0) | (self.l1 == 0))
        if len(free):
            Z = Design(Design(self.columns.matrix[self.chosen[free]]).T.matrix, self.has_ones)
            slopes = (self.gradient + self.l2 * move + self.l1 * signs)[free]
            slopes += Z.row_sum(self.curvatures * self._shifts(move))
            hessian = Hessian(Z, Derivatives(slopes, self.curvatures), self.l2[free] + 1e-100, [])
            step[free] = -hessian.solve(slopes, goal._replace(slack=goal.slack[free]))
        return step

    def _shifts(self, move: Floats) -> Floats:
        spread = np.zeros(self.columns.length)
        spread[self.chosen] = move
        return self.columns.row_sum(spread)

    def _value(self, move: Floats) -> float:
        bending = self.curvatures @ self._shifts(move) ** 2 + self.l2 @ move**2
        return float(self.gradient @ move + bending / 2 + self.l1 @ growth(self.start, move))


def growth(weights: Floats, move: Floats) -> Floats:
    """|weights + move| − |weights|, without losing the digits of a small move."""
    signs = np.sign(weights + move)
    return signs * move + (signs * weights - np.abs(weights))
