"""The support vector machine, by coordinate ascent on its dual (Hsieh and others, 2008).

The optimum of hinge with L2 is w = Σ aᵢyᵢzᵢ / l2, where each multiplier aᵢ lies between 0 and its
object's share, and Σ aᵢyᵢ = 0. An object with M > 1 has aᵢ = 0, one with M < 1 has its whole share,
and only those with M = 1 are in between. An elastic net then shrinks each weight by l1 / l2.

With many features, mending one aᵢ at a time is far cheaper than a step of Newton's method. But on
some samples it crawls, and then it hands over.
"""

from typing import Any

import numpy as np

from lincls._tuned.compiling import compiled
from lincls._tuned.rows import column, fetch_ahead, measure, row_span, shrink
from lincls._tuned.shuffling import permutation
from lincls.base.inputs import Integers
from lincls.optimum.hessian import price_of_cholesky
from lincls.optimum.multipliers import method_of_multipliers
from lincls.optimum.risks import MarginRisk
from lincls.optimum.search import Search

MOST_ROUNDS = 5000


def dual_coordinate_ascent(search: Search) -> None:
    assert isinstance(search.risk, MarginRisk)
    Z, y, shares = search.Z, search.risk.y, search.risk.shares
    softness = np.where(search.l2 > 0, 1 / search.l2, 0)
    lengths = Z.squared_lengths(softness)
    if search.has_intercept:  # It is penalized for leaving its last value, and so ends up free.
        softness[-1] = 0.1 * np.median(lengths) + 1
        lengths += softness[-1]
    a, search.weights, restless = np.zeros(len(y)), np.zeros(Z.width), np.arange(len(y))
    cuts, raw = search.l1 * softness if search.has_l1 else None, np.zeros(Z.width)
    fixed = Z.rows, y, shares, lengths, softness, search.has_intercept
    # For each round: enough to outweigh the cost of its proof.
    visits = 6 * len(y) + 400_000 // (Z.size // len(y) + 10)
    earlier, streak, highest = a.copy(), 0, 0.0
    # The cheaper Newton's steps are, the sooner they take over.
    for search.steps in range(1, int(min(15 + 3 * price_of_cholesky(Z), MOST_ROUNDS)) + 1):
        passes = min(visits // (len(restless) + 1), 3**search.steps, 1000)
        _ascend(fixed, restless, passes, search.steps, a, raw, cuts, search.weights)
        if search.is_proved_by(-y * a) or search.is_proved_by_lengthening():
            return
        search.report(search.value)
        margins = y * search.scores
        restless = np.flatnonzero((margins < 1.1) & (a < shares) | (margins > 0.9) & (a > 0))
        # Nesterov's momentum carries the multipliers along a valley, for as long as it helps.
        streak, highest = (streak + 1) * (search.bound > highest), search.bound
        a, earlier = (a + max(streak - 2, 0) / (streak + 1) * (a - earlier)).clip(0, shares), a
        features = slice(Z.width - search.has_intercept)
        raw = softness * Z.row_sum(y * a)
        search.weights[features] = (raw if cuts is None else raw - raw.clip(-cuts, cuts))[features]
    search.scores, search.steps = Z.times(search.weights), 0
    method_of_multipliers(search)


@compiled
def _ascend(
    fixed: Any, objects: Integers, passes: int, seed: int, a: Any, raw: Any, cuts: Any, weights: Any
) -> None:
    """Set the multiplier of each of `objects` in turn to its best value."""
    (values, columns, starts, width), y, shares, lengths, softness, has_intercept = fixed
    imbalance = (a * y).sum()
    for turn in range(passes):
        picks = objects[permutation(len(objects), seed, turn)]
        for k, i in enumerate(picks):
            coming = fetch_ahead(values, columns, starts, weights, y, picks, k)
            begin, end = row_span(starts, width, i)
            margin = y[i] * measure(values, columns, begin, end, weights, coming)[0]
            best = a[i] + (1 - margin) / (lengths[i] + 1e-300)
            best = min(max(best, 0.0), shares[i])
            if best != a[i]:
                change, a[i] = y[i] * (best - a[i]), best
                imbalance += change
                for p in range(begin, end):
                    j = column(columns, begin, p)
                    if cuts is None or cuts[j] == 0:
                        weights[j] += change * softness[j] * values[p]
                    else:
                        raw[j] += change * softness[j] * values[p]
                        weights[j] = shrink(raw[j], cuts[j])
        if has_intercept:
            weights[-1] += softness[-1] * imbalance
