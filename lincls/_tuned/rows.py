"""Loops over one row, dense or sparse. numba compiles each for one kind and drops the other."""

from typing import Any, NamedTuple

import numpy as np

from lincls._tuned.compiling import inner_loop, prefetch, vector_loop

#: How many steps before its turn a row is sent for.
LOOK_AHEAD = 8
#: How many of its entries at once. The processor follows a longer dense row by itself.
DENSE_HEAD, SPARSE_HEAD = 128, 24

Row = tuple[Any, Any, Any, Any]


class Rows(NamedTuple):
    """A view of the rows for compiled code. A dense matrix has no `columns` and no `starts`."""

    values: np.ndarray
    columns: np.ndarray | None
    starts: np.ndarray | None
    width: int


@inner_loop
def row_span(starts: Any, width: int, i: Any) -> tuple[Any, Any]:
    """Where row i begins and ends among the `values` of its `Rows`."""
    if starts is None:
        return np.uintp(i * width), np.uintp((i + 1) * width)
    return np.uintp(starts[i]), np.uintp(starts[i + 1])


@inner_loop
def row(rows: Rows, i: int) -> Row:
    """Row i, as the first four arguments of the loops below."""
    begin, end = row_span(rows.starts, rows.width, i)
    return rows.values, rows.columns, begin, end


@inner_loop
def column(columns: Any, begin: int, p: int) -> Any:
    """The column of value p, in the row that starts at `begin`."""
    return p - begin if columns is None else np.uintp(columns[p])


@vector_loop
def measure(
    values: Any, columns: Any, begin: int, end: int, raw: Any, coming: Any = None, cut: Any = None
) -> tuple[float, float]:
    """⟨w, x⟩ and ‖x‖², in one pass over the row.

    For w see `weight`. `coming` is what `fetch_ahead` has left to be fetched on the way.
    """
    if columns is not None:
        return measure_sparse(values, columns, begin, end, raw, coming, cut)
    product = square = 0.0
    for p in range(begin, end):
        x = np.float64(values[p])
        product, square = product + x * weight(raw, p - begin, cut), square + x * x
    return product, square


@inner_loop
def measure_sparse(
    values: Any, columns: Any, begin: Any, end: Any, raw: Any, coming: Any, cut: Any
) -> tuple[float, float]:
    """Scattered weights defeat vector registers, but two sums can still run side by side."""
    product = square = other_product = other_square = 0.0
    p, one = begin, np.uintp(1)
    if p == end:
        return product, square
    while p + one < end:
        if coming is not None:
            ahead = min(coming[0] + p - begin, coming[1])
            prefetch(values, ahead)
            prefetch(columns, ahead)
        x, other = np.float64(values[p]), np.float64(values[p + one])
        product, square = product + x * weight(raw, columns[p], cut), square + x * x
        other_product += other * weight(raw, columns[p + one], cut)
        other_square += other * other
        p += one + one
    x = np.float64(values[end - one]) * (p < end)  # The odd entry, or zero.
    product = product + other_product + x * weight(raw, columns[end - one], cut)
    return product, square + other_square + x * x


@inner_loop
def weight(raw: np.ndarray, j: int, cut: Any) -> float:
    """rawⱼ; or, given a `cut` of (scale, thresholds), scale·rawⱼ after soft thresholding."""
    if cut is None:
        return raw[j]
    scale, thresholds = cut
    return shrink(scale * raw[j], thresholds[0] if len(thresholds) == 1 else thresholds[j])


@inner_loop
def write_scores(rows: Rows, weights: np.ndarray, intercept: float, scores: np.ndarray) -> None:
    """X·w + intercept, with no float64 copy of X."""
    for i in range(len(scores)):
        scores[i] = measure(*row(rows, i), weights)[0] + intercept


@inner_loop
def shrink(value: float, threshold: float) -> float:
    """Soft thresholding: move `value` towards zero by `threshold`, but not past it."""
    clipped = value if value < threshold else threshold
    return value - (clipped if clipped > -threshold else -threshold)


@vector_loop
def squared_norm(raw: np.ndarray, cut: Any) -> float:
    total = 0.0
    for j in range(len(raw)):
        total += weight(raw, j, cut) ** 2
    return total


@inner_loop
def add_row(values: Any, columns: Any, begin: int, end: int, to: np.ndarray, factor: float) -> None:
    for p in range(begin, end):
        to[column(columns, begin, p)] += factor * values[p]


@inner_loop
def fetch_ahead(
    values: Any, columns: Any, starts: Any, raw: Any, targets: Any, picks: Any, k: int
) -> tuple[Any, Any]:
    """Send for the head of a later row: waiting for shuffled rows would take most of the time.

    Return the span of its tail, for `measure`. All at once, it would hold up the weights' loads.
    """
    last = len(picks) - 1
    i = np.uintp(picks[np.uintp(min(k + LOOK_AHEAD, last))])
    begin, end = row_span(starts, len(raw), i)
    prefetch(targets, i)
    if columns is None:
        for p in range(0, min(len(raw), DENSE_HEAD), 8):
            prefetch(values, begin + np.uintp(p))
        prefetch(values, end - np.uintp(1))
    else:
        prefetch(starts, picks[np.uintp(min(k + 2 * LOOK_AHEAD, last))])
        for p in range(0, SPARSE_HEAD, 8):
            prefetch(values, begin + np.uintp(p))
            prefetch(columns, begin + np.uintp(p))
    return begin + np.uintp(SPARSE_HEAD), end
