"""Weights under lazy regularization.

A step must cost only as much as its row has entries, yet a penalty moves every weight. So the
weights are kept as

    w = shrink(scale · unscaled, threshold),

where `shrink` is soft thresholding. L2 lowers the one number `scale`, L1 raises the one number
`threshold`, and only the loss touches `unscaled`. This is the regularized dual averaging of
Xiao (2010); it holds a useless weight at exactly zero. `run` is the record of `state.SCALARS`.
"""

from typing import Any, NamedTuple

from lincls._tuned.compiling import inner_loop
from lincls._tuned.rows import Row, add_row, measure, weight
from lincls.base.inputs import Floats

#: What a run keeps for these functions, besides the arrays.
SCALARS = "scale", "scale_sum", "intercept_sum", "average_from"


class Weights(NamedTuple):
    unscaled: Floats
    #: The sum of the past values of scale·unscaled is unscaled_sum + scale_sum·unscaled.
    unscaled_sum: Floats
    #: These four hold one number for all the weights, or one for each.
    l1: Floats
    l2: Floats
    threshold: Floats
    threshold_sum: Floats


@inner_loop
def score(w: Weights, run: Any, x: Row, coming: Any) -> tuple[float, float]:
    """f(x) = ⟨w, x⟩ + intercept, and ‖x‖²."""
    if run.has_l1:
        product, squared_length = measure(*x, w.unscaled, coming, (run.scale, w.threshold))
        return product + run.intercept, squared_length
    product, squared_length = measure(*x, w.unscaled, coming)
    return run.scale * product + run.intercept, squared_length


@inner_loop
def subtract(w: Weights, run: Any, x: Row, step: float, slope: float) -> None:
    """w := w − step·slope·x."""
    factor = -(step / run.scale) * slope
    add_row(*x, w.unscaled, factor)
    if run.scale_sum > 0:  # The past weights did not include this change.
        add_row(*x, w.unscaled_sum, -run.scale_sum * factor)


@inner_loop
def penalize(w: Weights, run: Any, step: float) -> None:
    """Multiply the weights by 1 − ηα₂, and move them towards zero by ηα₁."""
    if run.has_l1:
        for j in range(len(w.l1)):
            w.threshold[j] = w.threshold[j] * decay(step, w.l2[j]) + step * w.l1[j]
    if len(w.l2) == 1:
        run.scale *= decay(step, w.l2[0])
    if run.scale < 1e-6 or len(w.l2) > 1:  # Before digits are lost.
        use_up_scale(w, run, step)


@inner_loop
def use_up_scale(w: Weights, run: Any, step: float) -> None:
    """Make the scale 1. Weights with an α₂ of their own, which it cannot stand for, decay now."""
    for j in range(len(w.unscaled)):
        w.unscaled_sum[j] += run.scale_sum * w.unscaled[j]
        w.unscaled[j] *= decay(step, w.l2[j]) if len(w.l2) > 1 else run.scale
    run.scale, run.scale_sum = 1.0, 0.0


@inner_loop
def decay(step: float, l2: float) -> float:
    return max(1 - step * l2, 0.0)


@inner_loop
def add_to_average(w: Weights, run: Any) -> None:
    run.scale_sum += run.scale
    run.intercept_sum += run.intercept
    for j in range(len(w.threshold)):
        w.threshold_sum[j] += w.threshold[j]


@inner_loop
def write(weights: Floats, unscaled: Floats, scale: float, threshold: Floats) -> None:
    for j in range(len(unscaled)):
        weights[j] = weight(unscaled, j, (scale, threshold))
