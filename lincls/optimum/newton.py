"""Newton's method: minimize a quadratic model of the risk, then search along the line to there."""

from typing import Any

import numpy as np

from lincls.base.inputs import Floats
from lincls.optimum.hessian import Goal, Hessian
from lincls.optimum.lasso import growth, step_with_l1
from lincls.optimum.search import ROUNDING, Search

#: A line search ends where the slope has fallen to this share of what it was (Wolfe's condition).
#: With each further trial it asks for less.
FLAT_ENOUGH = 0.08
#: Damping keeps a move within this many times the largest weight.
RADIUS = 1000
#: A search that takes more steps has been missing some narrow valley, and looks more closely.
ROUGH_STEPS = 40
#: Without a penalty, classes count as separated when the risk is this share of that at w = 0.
SEPARATED = 1e-4


def newtons_method(search: Search) -> None:
    """For a smooth convex loss."""
    newton = Newton(search, search.risk)
    # On a small sample another step costs next to nothing, and gives the weights their last digits.
    is_small = search.Z.size < 20_000
    aim = min(search.tol, 1e-10) if is_small else search.tol
    promise = abs(newton.value)
    while search.may_go_on(newton.value):
        # If promises keep shrinking at their present rate, one below `final` is the last needed.
        final = np.sqrt(aim * abs(newton.value) * max(promise, aim * abs(newton.value)))
        if search.risk.loss.is_quadratic and not is_small:
            final = np.inf
        promise = newton.step(final)
        is_near = promise <= (final if newton.share == 1 else aim * abs(newton.value))
        if is_separated(search) or (is_near and newton.is_on_a_ray()):
            search.has_no_optimum = search.risk.loss.derivative(100.0) < 0
            if search.has_no_optimum:
                return
            is_near = True
        if is_near:
            if search.is_proved_by(newton.foreseen_slopes()):
                return
            newton.renew()


def local_descent(search: Search) -> None:
    """For a loss that is not convex. There is nothing to prove, so it goes on until it stalls."""
    newton = Newton(search, search.risk, longest=1)
    while search.may_go_on(newton.value) and not is_separated(search):
        if newton.step() <= search.tol**2 * abs(newton.value):
            break
    is_leaving = is_separated(search) or search.risk.margins(newton.shifts).max() > 0.5
    search.has_no_optimum = search.is_unpenalized and is_leaving
    search.bound = np.nan


def is_separated(search: Search) -> bool:
    if not search.is_unpenalized or search.risk.margins(search.scores).min() < 0:
        return False
    return 0 <= search.risk(search.scores) <= SEPARATED * search.risk.loss(0.0)


class Newton:
    """Takes steps on a smooth `risk`, which may stand in for that of the search."""

    def __init__(self, search: Search, risk: Any, longest: float = np.inf) -> None:
        self.search, self.risk, self.longest = search, risk, longest
        self.shifts = 0 * search.scores
        #: How much of its move the last step made. It is 1 where the model holds.
        self.share, self._accuracy = 1.0, 0.3
        self.renew()

    def renew(self) -> None:
        """Take note of changed scores or a changed risk."""
        self.derivatives = self.risk.derivatives(self.search.scores)
        self.value = self.risk(self.search.scores) + self.search.penalty(self.search.weights)

    def step(self, final: float = 0) -> float:
        """Move the weights. Return the fall that the slope promised (Newton's decrement)."""
        search, self._model = self.search, self.derivatives
        gradient = search.Z.row_sum(self._model.slopes) + search.l2 * search.weights
        move = self._direction(gradient, Goal(self._accuracy, final, search.slack(self.value)))
        self.shifts = search.Z.times(move)
        promise = -float(np.vdot(gradient, move))
        if search.has_l1:
            promise -= np.sum(growth(search.weights, move) @ search.l1)
        if promise > 0:
            self._line_search(move, promise)
        # The nearer the optimum, the better the model, and the more it pays to solve it closely.
        finest = 1e-6 if search.is_faint or search.risk.loss.kinks else 0.1
        self._accuracy = min(max(abs(promise / (self.value or 1)) ** 0.5, finest), 0.3)
        if search.steps > ROUGH_STEPS:
            self._accuracy /= 1000
        return promise

    def foreseen_slopes(self) -> Floats:
        """Those of the last model at its minimum. They meet the conditions of the bound."""
        return self._model.slopes + self._model.bend(self.shifts)

    def is_on_a_ray(self) -> bool:
        """Whether the last move cost no object any margin, and so could be repeated for ever."""
        if not self.search.is_unpenalized:
            return False
        lengths = np.sqrt(self.search.Z.squared_lengths()) + 1e-300
        gains = (rises := self.risk.margins(self.shifts)) / lengths
        return bool(rises.max() > 0.5 and -gains.min() < 1e-7 * gains.max())

    def _direction(self, gradient: Floats, goal: Goal) -> Floats:
        search = self.search
        # Levenberg's damping keeps the move finite where the risk has no curvature.
        unbalanced = np.abs(np.abs(gradient) - search.l1).reshape(-1, search.Z.width).max(axis=0)
        radius = RADIUS**2 if search.risk.loss.is_quadratic else RADIUS
        damping = unbalanced / (radius * (1 + np.abs(search.weights).max())) + 1e-100
        if search.is_unpenalized and search.steps <= ROUGH_STEPS:
            damping += 100 * (ROUNDING + search.precision)  # Do not chase the data's rounding.
        hessian = Hessian(search.Z, self._model, search.l2 + damping, search.factors)
        if search.has_l1:
            return step_with_l1(hessian, gradient, search, goal)
        return hessian.solve(-gradient, goal)

    def _longest_share(self, move: Floats, promise: float) -> float:
        search, longest = self.search, self.longest
        if search.has_l1:  # A weight must not be carried past the zero that it was sent to.
            zeros = -search.weights / move
            longest = np.min(zeros, where=(zeros >= 1) & (search.l1 > 0), initial=longest)
        if search.is_unpenalized and not search.risk.loss.kinks:
            # The line may fall for ever, and whole steps show that best.
            longest = min(longest, 1 if promise > 1e-12 * self.value else 10)
        return longest

    def _line_search(self, move: Floats, promise: float) -> None:
        """Go along the `move` to where the objective is almost level."""
        search, longest = self.search, self._longest_share(move, promise)
        low, share, high = 0.0, 1.0, np.inf
        for trial in range(100):
            weights, scores = search.weights + share * move, search.scores + share * self.shifts
            derivatives = self.risk.derivatives(scores)
            slope = np.vdot(derivatives.slopes, self.shifts) + np.vdot(search.l2 * weights, move)
            if search.has_l1:
                slope += np.vdot(search.l1 * np.sign(weights - 1e-9 * share * move), move)
            is_cornered = slope < 0 and (share >= longest or high - share < 1e-9 * share)
            is_flat = abs(slope) <= FLAT_ENOUGH * min(1 + trial, 5) * promise
            if is_flat or is_cornered or promise < 1e-28:
                value = self.value - share * (promise - slope) / 2
                if share * promise > 0.01 * abs(self.value):  # Too far to trust that parabola.
                    value = self.risk(scores) + search.penalty(weights)
                if value <= self.value + 1e-14 * abs(self.value):
                    search.weights, search.scores = weights, scores
                    self.derivatives, self.value, self.share = derivatives, value, share
                    return
                slope = np.inf
            low, high = (share, high) if slope < 0 else (low, share)
            curvature = np.vdot(derivatives.bend(self.shifts), self.shifts)
            guess = share - slope / (curvature + np.vdot(search.l2 * move, move))
            if trial > 5 or not low < guess < min(high, 4 * share):  # Newton's, or else bisection.
                guess = 4 * share if high == np.inf else np.sqrt(max(low, high / 20) * high)
            share = min(guess, longest)
