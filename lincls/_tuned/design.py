"""The products of a design matrix Z, dense or sparse, that the solvers need.

A vector may also be a stack of vectors, one for each class. The kernels write into arrays that
they are given: numba turns a Ctrl-C into a SystemError when it has an array to return.
"""

from functools import cached_property
from typing import Any

import numpy as np

from lincls._tuned.compiling import vector_loop
from lincls._tuned.rows import add_row, column, measure, row_span
from lincls._tuned.threads import in_parts

NOTHING = np.empty(0)


class Design:
    """A C-ordered or CSR matrix. If it `has_ones`, they are its last column."""

    def __init__(self, matrix: Any, has_ones: bool = False) -> None:
        self.matrix, self.size, self.has_ones = matrix, matrix.size, has_ones
        self.length, self.width = matrix.shape
        self.is_dense = isinstance(matrix, np.ndarray)
        if self.is_dense:  # numba takes a plain tuple ten times sooner than `Rows`.
            self.rows: Any = matrix.reshape(-1), None, None, self.width
        else:
            columns = matrix.indices.view(f"u{matrix.indices.itemsize}")
            self.rows = matrix.data, columns, matrix.indptr, self.width

    @cached_property
    def T(self) -> "Design":
        """The transpose, stored anew."""
        return Design(self.matrix.T.copy() if self.is_dense else self.matrix.T.tocsr())

    @cached_property
    def twins(self) -> np.ndarray:
        """For each column, an earlier one that seems to equal it, or else −1."""
        marks = np.abs(self.row_sum(np.random.default_rng(0).random(self.length)))
        keys = np.sort(marks.view(np.int64) >> 32 << 32 | np.arange(self.width))
        order, twins = keys & 0xFFFFFFFF, np.full(self.width, -1)
        twins[order[1:]] = np.where(keys[1:] >> 32 == keys[:-1] >> 32, order[:-1], -1)
        return twins

    def times(self, vector: np.ndarray) -> np.ndarray:
        """Z·vector."""
        if vector.ndim > 1:
            return np.ascontiguousarray(vector @ self.matrix.T)
        products = np.empty(self.length)
        self._run(_multiply, vector, products, shape=0)
        return products

    def squared_lengths(self, factors: np.ndarray | None = None) -> np.ndarray:
        """Σ factorsⱼ·zᵢⱼ² for each row i."""
        lengths = np.empty(self.length)
        _measure_rows(self.rows, np.ones(self.width) if factors is None else factors, lengths)
        return lengths

    def row_sum(self, factors: np.ndarray) -> np.ndarray:
        """Σ factorsᵢ·zᵢ."""
        if factors.ndim > 1:
            return np.ascontiguousarray(factors @ self.matrix)
        return self._run(_add_rows, factors, NOTHING, shape=self.width)

    def gram_times(self, factors: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """Σ factorsᵢ·⟨zᵢ, vector⟩·zᵢ, reading each row once."""
        return self._run(_add_rows, factors, vector, shape=self.width)

    def column_sums(self, factors: np.ndarray) -> np.ndarray:
        """Σ factorsᵢ·zᵢⱼ and Σ factorsᵢ·zᵢⱼ² for each column j."""
        return self._run(_add_powers, factors, shape=(2, self.width))

    def gram(self, factors: np.ndarray) -> np.ndarray:
        """Σ factorsᵢ·zᵢzᵢᵀ. If Z is dense, no factor may be negative."""
        if not self.is_dense:
            return self._run(_add_outer_products, factors, shape=(self.width, self.width))

        def part(first: int, last: int) -> Any:
            total, block = 0, np.empty((min(last - first, 1024), self.width))  # It stays in cache.
            while first < last:
                first, count = _fill_block(self.matrix, first, last, factors, block)
                total += block[:count].T @ block[:count]
            return total

        return in_parts(part, self.length, np.count_nonzero(factors) * self.width**2 / 8)

    def _run(self, kernel: Any, *arrays: np.ndarray, shape: Any) -> np.ndarray:
        def part(first: int, last: int) -> np.ndarray:
            kernel(self.rows, first, last, *arrays, total := np.zeros(shape))
            return total

        return in_parts(part, self.length, self.size * (1 if self.is_dense else 2))


def in_quick_order(X: Any, rows: np.ndarray) -> np.ndarray:
    """Sparse rows by length: the processor then foresees where each loop ends, and runs ahead."""
    if isinstance(X, np.ndarray):
        return rows
    return rows[np.argsort(np.diff(X.indptr)[rows].astype(np.uint8), kind="stable")]


@vector_loop
def _multiply(rows: Any, first: int, last: int, vector: Any, products: Any, _total: Any) -> None:
    values, columns, starts, width = rows
    for i in range(first, last):
        begin, end = row_span(starts, width, i)
        products[i] = measure(values, columns, begin, end, vector)[0]


@vector_loop
def _measure_rows(rows: Any, factors: Any, lengths: Any) -> None:
    values, columns, starts, width = rows
    for i in range(len(lengths)):
        begin, end = row_span(starts, width, i)
        lengths[i] = weighted_sums(values, columns, begin, end, factors)[1]


@vector_loop
def _add_rows(rows: Any, first: int, last: int, factors: Any, vector: Any, total: Any) -> None:
    values, columns, starts, width = rows
    for i in range(first, last):
        if factors[i] != 0:
            begin, end = row_span(starts, width, i)
            product = measure(values, columns, begin, end, vector)[0] if len(vector) else 1.0
            add_row(values, columns, begin, end, total, factors[i] * product)


@vector_loop
def _add_powers(rows: Any, first: int, last: int, factors: Any, total: Any) -> None:
    (values, columns, starts, width), sums, squares = rows, total[0], total[1]
    for i in range(first, last):
        if factors[i] != 0:
            begin, end = row_span(starts, width, i)
            for p in range(begin, end):
                j, term = column(columns, begin, p), factors[i] * values[p]
                sums[j] += term
                squares[j] += term * values[p]


@vector_loop
def _add_outer_products(rows: Any, first: int, last: int, factors: Any, total: Any) -> None:
    values, columns, starts, width = rows
    for i in range(first, last):
        if factors[i] != 0:
            begin, end = row_span(starts, width, i)
            for p in range(begin, end):
                add_row(values, columns, begin, end, total[columns[p]], factors[i] * values[p])


@vector_loop
def _fill_block(Z: Any, first: int, last: int, factors: Any, block: Any) -> tuple[int, int]:
    """With the next rows that count, times the roots of their factors."""
    count = 0
    while first < last and count < len(block):
        if factors[first] != 0:
            root = np.sqrt(factors[first])
            for j in range(Z.shape[1]):
                block[count, j] = root * Z[first, j]
            count += 1
        first += 1
    return first, count


@vector_loop
def weighted_sums(values: Any, columns: Any, begin: int, end: int, factors: Any) -> Any:
    """Σ factorsⱼ·zⱼ and Σ factorsⱼ·zⱼ² over one row."""
    total = square = 0.0
    for p in range(begin, end):
        term = factors[column(columns, begin, p)] * values[p]
        total, square = total + term, square + term * values[p]
    return total, square
