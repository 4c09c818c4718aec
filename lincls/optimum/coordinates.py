"""Coordinate descent on a lasso: each weight in turn goes to its best value, the others fixed.

The lasso is ⟨gradient, d⟩ + ⟨d, Hd⟩/2 + Σ l1ⱼ|startⱼ + dⱼ|, as a function of the move d, where
H = Zᵀ·diag(curvatures)·Z + diag(l2). A slope costs one column of Z, because the descent keeps
bent = curvatures · Z·d up to date.
"""

from typing import Any

from lincls._tuned.compiling import compiled
from lincls._tuned.design import weighted_sums
from lincls._tuned.rows import column, measure, row_span
from lincls._tuned.shuffling import permutation
from lincls.base.inputs import Floats


@compiled
def descend(columns: Any, lasso: Any, goal: Any, sweeps: int, move: Floats, bent: Floats) -> Any:
    """Improve the `move`. True if it met the `goal` for the cost of `sweeps` over all columns.

    The intercept follows every change, by an `offset` that is left out of `bent`. That centres the
    columns without filling in their zeros.
    """
    values, rows, starts, length = columns
    chosen, has_ones, curvatures, gradient, start, l1, l2 = lasso
    accuracy, final, slack = goal
    diagonal, sums, costs, gains = l2 + 1e-100, 0 * l2, 0 * l2, 0 * l2
    for j in range(len(move)):
        begin, end = row_span(starts, length, chosen[j])
        total, square = weighted_sums(values, rows, begin, end, curvatures)
        sums[j], diagonal[j], costs[j] = total * has_ones, diagonal[j] + square, end - begin + 10
    offset = -(gradient[-1] + l2[-1] * move[-1] + bent.sum()) / diagonal[-1] if has_ones else 0.0
    means, fall, count = sums / diagonal[-1], diagonal[-1] * offset**2, len(move) - has_ones
    diagonal += 1e-12 * diagonal - means * sums
    costs /= costs.sum()

    order, spent, due, worthwhile, turn = permutation(count, 0, 0), 0.0, 0.0, 0.0, 0
    is_done = count == 0
    while spent < sweeps and not is_done:
        # Any stride below 2 still descends, and one above 1 gets along a valley sooner.
        gain, is_tight, stride = 0.0, True, 1 + 0.7 * spent / (spent + 3)
        for j in order:
            begin, end = row_span(starts, length, chosen[j])
            slope = gradient[j] + l2[j] * move[j] + offset * sums[j]
            slope += measure(values, rows, begin, end, bent)[0]
            # Soft thresholding: the weight goes to zero, unless its slope outweighs L1.
            size = stride / diagonal[j]
            low, high = -size * (slope + l1[j]), -size * (slope - l1[j])
            best = min(max(-start[j], move[j] + low), move[j] + high)
            change, move[j] = best - move[j], best
            gains[j], spent = diagonal[j] * change**2, spent + costs[j]
            if change != 0:
                gain, offset = gain + gains[j], offset - change * means[j]
                is_tight &= abs(change) <= size * slack[j]
                for p in range(begin, end):
                    i = column(rows, begin, p)
                    bent[i] += change * values[p] * curvatures[i]
        fall += gain
        if len(order) == count:
            is_done = gain <= accuracy**2 * fall and (is_tight or fall > final)
            worthwhile, due, turn = gain / 5, spent + 3, turn + 1
        # Most weights settle at once. Between full sweeps, visit those that gain most for the cost.
        order = order[gains[order] > worthwhile * costs[order]]
        if len(order) == 0 or spent > due:
            order = permutation(count, 0, turn)  # A fixed order crawls if features are alike.
    move[-1] += offset
    return is_done
