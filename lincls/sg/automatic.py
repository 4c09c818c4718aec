"""The default step, which `steps.Automatic` explains. It is worked out as the rows are read.

The factors come from trials on dense and sparse samples. `run` is the record of `state.SCALARS`.
"""

import math
from typing import Any

from lincls._tuned.compiling import inner_loop
from lincls._tuned.rows import squared_norm
from lincls.losses import Loss
from lincls.sg.weights import Weights

#: What a run keeps for these functions: settings, notes on ‖x‖², on 𝓛′ and on ‖w‖², and results.
SCALARS = (
    *("typical_slope", "base_gain", "largest_gain", "head_start", "least_l2"),
    *("epoch_end", "epoch_length", "renew_at", "measure_at", "step", "intercept_step"),
    *("square_sum", "largest_square", "usual_square", "slope_sum", "squared_norm"),
)
#: An object whose ‖x‖² is above this many means is an outlier, and counts for far fewer.
OUTLIER, OUTLIER_WORTH = 1e4, 100.0


def settings(loss: Loss, width: int) -> dict[str, float]:
    few = min(width, 16)  # A few weights settle soon, and long steps then only add noise.
    slope = loss.bend if loss.can_diverge else loss.steepness
    base, largest = (4 * few, 1) if loss.can_diverge else (50 * few, 12)  # Over 1/𝓛″ overshoots.
    return {"typical_slope": slope, "base_gain": base / slope, "largest_gain": largest / slope}


@inner_loop
def steps(w: Weights, run: Any, square: float, slope: float) -> tuple[float, float]:
    """Take note of an object's ‖x‖² and slope, and give the steps of w and the intercept."""
    if square > run.largest_square:  # Kept apart: the very first object may be the outlier.
        square, run.largest_square = run.largest_square, square
    run.square_sum += winsorized(square, run.usual_square)
    run.slope_sum += slope**2
    if run.t >= run.renew_at:
        renew(w, run)
    return run.step, run.intercept_step


@inner_loop
def renew(w: Weights, run: Any) -> None:
    """Work out the steps for some time to come, since they change slowly."""
    if run.t >= max(run.measure_at, 32):  # This reads every weight, so it is done ever more rarely.
        run.squared_norm = squared_norm(w.unscaled, (run.scale, w.threshold))
        run.measure_at = 2 * run.t
    run.usual_square = run.square_sum / max(run.t - 1, 1)
    mean_square = (run.square_sum + winsorized(run.largest_square, run.usual_square)) / run.t

    t, width, unit = run.t + run.head_start, len(w.unscaled), run.typical_slope
    # Σ𝓛′², but not nearly 0 after a stretch of easy objects, such as those of one class.
    slopes = max(run.slope_sum / unit**2 + run.head_start, t / max(4 * width, 64))
    distance = run.squared_norm * mean_square
    length = run.epoch_length  # A stream's is 0, since it has no end in sight.
    depth = length / (length + 4 * width) if length else 1.0  # Wide objects seldom clash.
    by_time = run.base_gain / (1 + depth / 2) / three_quarters(t)
    wanted = max(by_time, three_quarters(distance / slopes) / (2 * unit))
    highest = 1 / ((1 + depth) / run.largest_gain + run.least_l2 * (t + 1) / (mean_square + 1e-300))
    gain = min(wanted, highest)

    run.renew_at = run.t * (1 + 1 / 64)
    if length:  # Long steps go far, and short last ones remove their noise.
        cooling = 1 + depth * (2 * math.sqrt((run.epoch_end + 1 - run.t) / length) - 1)
        # The shortest steps need no cure: if they are equal, their noise cancels over the epoch.
        calm = min(gain, 4 * min(width, 16) / (unit * length))
        gain = min(max(gain * cooling, calm), highest)
        run.renew_at = min(run.renew_at, run.t + length / 32, run.epoch_end + 1)
    run.step = gain / mean_square if mean_square > 0 else 0.0

    # An intercept that has had to go far, as it must if the features are not centred, is faster.
    share = min(max(abs(run.intercept) / (2 * math.sqrt(distance) + 2), 1 / min(width, 100)), 1)
    unpenalized = share * min(wanted, run.largest_gain / 2)  # It outpaces the weights up to 10 / t.
    run.intercept_step = max(share * gain, min(unpenalized, 10 / t))


@inner_loop
def winsorized(square: float, usual: float) -> float:
    return OUTLIER_WORTH * usual if square > OUTLIER * usual > 0 else square


@inner_loop
def three_quarters(x: float) -> float:
    return math.sqrt(x) * math.sqrt(math.sqrt(x))


@inner_loop
def clipped(run: Any, slope: float, square: float, cost: float, distance: float) -> float:
    """Lessen a slope that would throw this object's score, which moves by slope·gain."""
    gain = run.step * square + (run.intercept_step if run.fit_intercept else 0.0)
    if cost * gain > run.largest_gain:  # Stop at the minimum of a parabola.
        slope *= run.largest_gain / (cost * gain)
    if abs(slope) * gain > distance + 3:  # e^−M outgrows parabolas.
        slope = math.copysign((distance + 3) / gain, slope)
    return slope
