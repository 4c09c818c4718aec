"""Whole passes over a user's matrix, dense or sparse: its moments, and a standardized copy."""

from typing import Any

import numpy as np

from lincls._tuned.compiling import compiled, vector_loop
from lincls._tuned.rows import Rows, column, row_span
from lincls._tuned.threads import in_parts


def moments(rows: Rows, shares: np.ndarray, centres: np.ndarray, reach: Any) -> tuple[Any, ...]:
    """Each column's mean, variance and share of non-zero cells, within `reach` of its centre.

    Sums about a centre near the values keep the digits that a large mean would cost.
    """
    centres, reach = centres.astype(np.float64), reach + np.zeros(rows.width)

    def part(first: int, last: int) -> np.ndarray:
        sums = np.zeros((4, rows.width))
        _add_powers(tuple(rows), first, last, (shares, centres, reach), sums)
        return sums

    stored, kept, first, second = in_parts(part, len(shares), 3 * len(rows.values))
    zeros = np.where((stored < 1 - 1e-9) & (np.abs(centres) <= reach), 1 - stored, 0)
    total = kept + zeros + 1e-300
    offset = (first - zeros * centres) / total
    return centres + offset, np.maximum((second + zeros * centres**2) / total - offset**2, 0), kept


def scaled_dense(rows: Rows, shift: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """(X − shift)·factor, where X is padded with zeros to the length of `factor`."""
    Z = np.empty((len(rows.values) // rows.width, len(factor)))
    in_parts(lambda a, b: _scale_dense(tuple(rows), a, b, shift, factor, Z), len(Z), Z.size)
    return Z


def scaled_sparse(rows: Rows, shift: np.ndarray, factor: np.ndarray) -> tuple[Any, ...]:
    """The same as the three arrays of a CSR matrix."""
    full, length = np.flatnonzero(shift), len(rows.starts) - 1  # type: ignore[arg-type]
    size = len(rows.values) + length * len(full)
    index = np.int32 if max(size, len(factor)) < 2**31 else np.int64
    parts = np.empty(size), np.empty(size, index), np.zeros(length + 1, index)
    _scale_sparse(tuple(rows), shift, factor, full, parts)
    return parts


@vector_loop
def _add_powers(rows: Any, first: int, last: int, given: Any, totals: Any) -> None:
    shares, centres, reach = given
    stored, kept, sums, squares = totals[0], totals[1], totals[2], totals[3]
    values, columns, starts, width = rows
    for i in range(first, last):
        begin, end = row_span(starts, width, i)
        for p in range(begin, end):
            j = column(columns, begin, p)
            gap = values[p] - centres[j]
            share = shares[i] * (values[p] != 0)
            stored[j] += share
            share *= abs(gap) <= reach[j]
            kept[j] += share
            sums[j] += share * gap
            squares[j] += share * gap * gap


@vector_loop
def _scale_dense(rows: Any, first: int, last: int, shift: Any, factor: Any, Z: Any) -> int:
    values, _, _, width = rows
    for i in range(first, last):
        row = values[i * width :]
        for j in range(width):
            Z[i, j] = (row[j] - shift[j]) * factor[j]
        for j in range(width, len(factor)):
            Z[i, j] = -shift[j] * factor[j]
    return 0


@compiled
def _scale_sparse(rows: Any, shift: Any, factor: Any, full: Any, parts: Any) -> None:
    """The `full` columns, which are shifted and so have no zeros, go to the end of each row."""
    (values, columns, starts, _), (new_values, new_columns, new_starts) = rows, parts
    held, end = np.zeros(len(shift)), 0
    for i in range(len(starts) - 1):
        for p in range(starts[i], starts[i + 1]):
            j = columns[p]
            if shift[j] != 0:
                held[j] = values[p]
            else:
                new_values[end], new_columns[end] = values[p] * factor[j], j
                end += 1
        for j in full:
            new_values[end], new_columns[end] = (held[j] - shift[j]) * factor[j], j
            held[j], end = 0, end + 1
        new_starts[i + 1] = end
