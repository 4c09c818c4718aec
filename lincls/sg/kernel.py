"""The inner loop of stochastic gradient: steps 2 to 4 of the book's algorithm, compiled.

Which objects to visit and how far to step arrive as arrays, and the loss as the address of a
function, so this one loop serves every method. To walk through it in a debugger, set the
environment variable NUMBA_DISABLE_JIT=1.
"""

import math
from typing import Any

from lincls._tuned.compiling import call, inner_loop
from lincls._tuned.rows import Rows, fetch_ahead, row
from lincls.base.inputs import Floats
from lincls.sg import automatic, weights
from lincls.sg.weights import Weights


@inner_loop
def take_steps(objects: Any, plan: Any, loss: Any, arrays: Any, scalars: Any) -> int:
    """Make the steps of the `plan`. Return how many were made before any overflow.

    An array is empty when unused: `costs` weighs the objects, `sizes` replaces the automatic step,
    `bands` skips an object whose margin is outside, and `trace` receives the last steps.
    """
    rows, (targets, costs) = Rows(*objects[:4]), objects[4:]
    picks, sizes, bands, trace = plan
    value, derivative = loss
    w, run = Weights(*arrays), scalars[0]

    for k in range(len(picks)):
        coming = fetch_ahead(*rows[:3], w.unscaled, targets, picks, k)
        run.t += 1

        # Pick an object, and find its score f(x) and the slope of its loss there.
        i = picks[k]
        x, y, cost = row(rows, i), targets[i], costs[i] if len(costs) else 1.0
        score, squared_length = weights.score(w, run, x, coming)
        slope = cost * (y if run.uses_margin else 1.0) * evaluate(derivative, run, score, y)

        # Choose the step η.
        if len(sizes):
            step = intercept_step = sizes[k]
        else:
            step, intercept_step = automatic.steps(w, run, squared_length, slope)
            if slope != 0:
                slope = automatic.clipped(run, slope, squared_length, cost, abs(score) + abs(y))
        if not (math.isfinite(slope) and math.isfinite(score)):
            return k
        if len(bands) and not bands[k, 0] <= y * score <= bands[k, 1]:
            step = slope = 0.0

        # Step: w := (1 − ηα₂)·w − η·𝓛′(M)·y·x.
        weights.penalize(w, run, step)
        if slope != 0:
            weights.subtract(w, run, x, step, slope)
            run.intercept -= intercept_step * slope if run.fit_intercept else 0.0
            run.corrections += 1

        # Estimate: Q := (1 − λ)·Q + λ·𝓛(M).
        if run.forgetting > 0:
            run.risk += run.forgetting * (cost * evaluate(value, run, score, y) - run.risk)

        if run.t > run.average_from:
            weights.add_to_average(w, run)
        if k >= len(picks) - len(trace):
            record(trace[k - len(picks)], score, step, w, run)
    return len(picks)


@inner_loop
def evaluate(formula: Any, run: Any, score: float, y: float) -> float:
    """A loss or its derivative: at the margin M = y·f(x), or at the score and the target."""
    return call(formula, (y * score,)) if run.uses_margin else call(formula, (score, y))


#: The columns of a trace. The weights follow them.
SCORE, STEP, RISK, INTERCEPT, WEIGHTS = range(5)


@inner_loop
def record(line: Floats, score: float, step: float, w: Weights, run: Any) -> None:
    line[SCORE], line[STEP], line[RISK], line[INTERCEPT] = score, step, run.risk, run.intercept
    weights.write(line[WEIGHTS:], w.unscaled, run.scale, w.threshold)
