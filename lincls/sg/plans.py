"""Checks on what the strategies give. The kernel trusts it, and a strategy may be a user's own."""

import numpy as np
from numpy.typing import ArrayLike

from lincls.base.inputs import Floats, Integers


def checked_picks(picks: ArrayLike, n: int) -> Integers:
    picks = np.ascontiguousarray(picks)
    is_list = picks.ndim == 1 and picks.dtype.kind in "iu" and len(picks) > 0
    if not (is_list and picks[picks.argmin()] >= 0 and picks[picks.argmax()] < n):
        raise ValueError(f"an order must pick a list of rows from 0 to {n - 1}")
    return picks.astype(np.int64, copy=False)


def checked_bands(bands: ArrayLike, n: int) -> Floats:
    bands = np.ascontiguousarray(bands, dtype=np.float64)
    if bands.shape != (n, 2) or np.isnan(bands).any():
        raise ValueError(f"an order's bands must be {n} pairs of numbers; got shape {bands.shape}")
    return bands


def checked_sizes(sizes: ArrayLike, t: Integers, l2: Floats) -> Floats:
    sizes = np.ascontiguousarray(sizes, dtype=np.float64)
    if sizes.shape != t.shape:
        raise ValueError(f"the schedule gives steps of shape {sizes.shape} for {len(t)} objects")
    if not (usable := (sizes >= 0) & (sizes < 1e300))[k := usable.argmin()]:
        raise ValueError(f"the schedule gives the step {sizes[k]} at t = {t[k]}")
    if (longest := sizes[sizes.argmax()]) * (strength := l2[l2.argmax()]) > 1 + 1e-12:
        raise ValueError(
            f"a step of {longest:g} would decay the weights past zero: "
            f"with an L2 strength of {strength:g}, keep the step below {1 / strength:g}"
        )
    return sizes
