"""Keeps the result of the default step from being worse than no model at all.

The last steps of a run know nothing of the objects that came before them. They may leave one far
outlier with a huge loss, or weights that are mostly noise.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from lincls.losses import Loss
from lincls.sample import Sample


def safeguarded(fit: Any, start: Any, sample: Sample, loss: Loss, penalty: Any) -> Any:
    """The fit, changed only if its objective is above both that of w = 0 and the start's."""
    at_zero = sample.risk_at_zero(loss)
    if at_zero <= 0 or (objective := sample.objective(loss, penalty, fit)) <= at_zero:
        return fit  # Hebb's loss is least at w = 0, which is not what it is for.
    if objective <= sample.objective(loss, penalty, start):
        return fit
    w = np.append(fit.weights, fit.intercept)
    zero = replace(fit, weights=np.zeros(len(fit.weights)), intercept=0.0)
    for _ in range(100):
        with np.errstate(over="ignore"):
            excess = sample.losses(loss, fit) - sample.losses(loss, zero)
        if excess.max() > 30 * at_zero:  # Put this object on the boundary, and keep w's zeros.
            row = sample.features(sample.judged()[[excess.argmax()]])
            x = np.append(row.T @ np.ones(1), 1) * (w != 0)
            w = w - (w @ x) / (x @ x) * x
        else:
            w = w / 2
        fit = replace(fit, weights=w[:-1], intercept=w[-1].item())
        if sample.objective(loss, penalty, fit) <= at_zero:
            return fit
    return zero
