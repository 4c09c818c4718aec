"""Relations between the found and the expected results that hold in every case."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lincls.course.student import values
from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.trial import Trial
from lincls.course.student.wording import counted, ordinal

#: A relation is believed if it explains so many different wrong results.
WITNESSES = 2
REDUCTIONS: dict[str, Any] = {"sum": np.sum, "mean": np.mean, "least": np.min, "greatest": np.max}
TRANSPOSED = "is transposed: rows and columns are exchanged."
CONSTANTS = {
    -1: "has the opposite sign.",
    2: "is twice what it should be.",
    0.5: "is half of what it should be.",
    100: "is 100 times too large: give a share, not a percentage.",
    math.log(2): "is ln 2 times what it should be: a natural logarithm stands for one to base 2.",
    1 / math.log(2): "is 1 / ln 2 times too large: a logarithm to base 2 stands for a natural one.",
    1 / math.log(10): "is 1 / ln 10 times what it should be: a logarithm is to base 10.",
    math.log10(2): "is log10(2) times what it should be: a logarithm is to base 10, not 2.",
}


@dataclass(frozen=True)
class Pair:
    expected: np.ndarray
    found: np.ndarray
    arguments: list[Any]

    def passes(self, test: Callable[[np.ndarray, np.ndarray], Any]) -> Any:
        return test(self.expected, self.found)


#: The kind of mistake, the words that follow "The result", and a test of expected and found.
Relation = tuple[str, str, Callable[[np.ndarray, np.ndarray], Any]]


def relation(trial: Trial) -> Finding | None:
    cases = [case for case in trial.cases if case.run.error is None]
    if not cases:
        return None
    expected, found = [case.expected for case in cases], [case.run.value for case in cases]
    columns = {"The result": (expected, found)}
    if isinstance(expected[0], tuple):
        count = len(expected[0])
        if any(not isinstance(e, tuple) or len(e) != count for e in expected):
            return None
        for k in range(count):
            if trial.same([parts[k] for parts in expected], found):
                words = f"That is only the {ordinal(k + 1)} of the {count} values to return."
                return Finding("shape", words)
        if all(not _has_parts(value, count) for value in found):
            return Finding("shape", f"Return {counted(count, 'value')}, as one tuple.")
        if not all(_has_parts(value, count) for value in found):
            return None
        for order in itertools.islice(itertools.permutations(range(count)), 1, 24):
            turned = [[value[k] for k in order] for value in found]
            if trial.same(expected, turned) and not trial.same(expected, found):
                return Finding("order", "The parts of the result are right, but in another order.")
        columns = {
            f"The {ordinal(k + 1)} part of the result": (
                [e[k] for e in expected],
                [f[k] for f in found],
            )
            for k in range(count)
        }
    explained = {}
    for subject, (wanted, given) in columns.items():
        arrays = [list(map(_floats, column)) for column in (wanted, given)]
        if not any(array is None for column in arrays for array in column):
            pairs = [Pair(*row) for row in zip(*arrays, (c.arguments for c in cases), strict=True)]
            explained[subject] = _explained(pairs, trial)
    if len(columns) > 1 and len(explained) == len(columns) and len({*explained.values()}) == 1:
        explained = {"Each part of the result": explained.popitem()[1]}
    told = [(found[0], f"{subject} {found[1]}") for subject, found in explained.items() if found]
    return Finding(told[0][0], " ".join(text for _, text in told[:2])) if told else None


def _has_parts(value: Any, count: int) -> bool:
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    return bool(is_sequence) and len(value) == count


def _floats(value: Any) -> Any:
    numbers = values.as_numbers(value)
    return None if numbers is None or numbers.dtype.kind == "c" else numbers.astype(float)


def _explained(pairs: list[Pair], trial: Trial) -> tuple[str, str] | None:
    same = trial.same
    wrong = [pair for pair in pairs if not same(pair.expected, pair.found)]
    if len({pair.expected.tobytes() for pair in wrong}) < WITNESSES:
        return None

    def holds(test: Callable[[Pair], Any]) -> bool:
        try:
            return all(map(test, wrong)) and all(map(test, pairs))
        except (ValueError, IndexError, TypeError, ZeroDivisionError):
            return False

    is_misshapen = any(pair.expected.shape != pair.found.shape for pair in wrong)
    for kind, words, test in _of_shapes(same) if is_misshapen else _of_values(same, wrong):
        if holds(partial(Pair.passes, test=test)):
            return kind, words
    if is_misshapen:
        return _of_axes(trial, holds, wrong[0])
    for kind, words, fits in _with_arguments(trial, wrong[0]):
        if holds(fits):
            return kind, words
    for kind, words, test in _of_any_constant(same, wrong):
        if holds(partial(Pair.passes, test=test)):
            return kind, words
    if holds(lambda pair: _is_stretched(pair.expected, pair.found, same)):
        return "factor", "is right but for a common factor, which differs from case to case."
    if holds(lambda pair: pair.passes(_is_near)):
        return "rounding", (
            "is right in its first digits only. Is something rounded, a small constant added, or "
            "a search made in coarse steps or stopped early?"
        )
    return None


def _of_shapes(same: Callable[[Any, Any], bool]) -> Iterator[Relation]:
    words = "has the right numbers in the wrong shape: an axis of length 1 is too many, or missing."
    yield "shape", words, lambda e, f: same(e.squeeze(), f.squeeze())
    yield "axis", TRANSPOSED, lambda e, f: same(e, f.T)
    yield (
        "shape",
        "has the right numbers in the wrong shape.",
        lambda e, f: same(e.ravel(), f.ravel()),
    )
    yield "off by one", "has one entry too many, at the start.", lambda e, f: same(e, f[1:])
    yield "off by one", "has one entry too many, at the end.", lambda e, f: same(e, f[:-1])
    yield "off by one", "lacks its first entry.", lambda e, f: same(e[1:], f)
    yield "off by one", "lacks its last entry.", lambda e, f: same(e[:-1], f)
    yield "off by one", "lacks an entry at each end.", lambda e, f: same(e[1:-1], f)
    words = (
        "is a square table where a vector is asked for. A column of shape (n, 1) has met a "
        "vector of shape (n,), and NumPy has paired every entry with every other."
    )
    yield "shape", words, lambda e, f: e.ndim == 1 and f.shape == e.shape * 2
    yield "shape", "is only the last entry of what is asked for.", lambda e, f: same(e[-1], f)
    yield "shape", "is only the first entry of what is asked for.", lambda e, f: same(e[0], f)
    yield "shape", "holds every step, but only the last is asked for.", lambda e, f: same(e, f[-1])
    for (name, reduce), axis in itertools.product(REDUCTIONS.items(), (None, 0, 1)):
        along = "" if axis is None else f" along axis {axis}"
        reduced = partial(reduce, axis=axis)
        words = f"is not yet reduced: its {name}{along} is asked for."
        yield "shape", words, _after(same, of_found=reduced)
        words = f"is the {name}{along} of the entries that are asked for."
        yield "shape", words, _after(same, reduced)


def _after(
    same: Callable[[Any, Any], bool], of_expected: Any = np.asarray, of_found: Any = np.asarray
) -> Callable[[np.ndarray, np.ndarray], bool]:
    """Whether the two agree once these functions are applied to them."""
    return lambda e, f: same(of_expected(e), of_found(f))


def _of_axes(trial: Trial, holds: Callable[..., bool], first: Pair) -> tuple[str, str] | None:
    for (place, _), axis in itertools.product(enumerate(first.arguments), (0, 1)):

        def is_turned(pair: Pair, place: int = place, axis: int = axis) -> bool:
            sizes = np.shape(pair.arguments[place])
            return (pair.found.shape, pair.expected.shape) == ((sizes[axis],), (sizes[1 - axis],))

        if holds(is_turned):
            given, wanted = ("row", "column") if axis == 0 else ("column", "row")
            return "axis", (
                f"has an entry for each {given} of {trial.name_of(place)}, but needs one for each "
                f"{wanted}. Is a sum or a product taken along the wrong axis?"
            )
    return None


def _of_values(same: Callable[[Any, Any], bool], wrong: list[Pair]) -> Iterator[Relation]:
    words = (
        "repeats one row. If you store one array again and again, and change it in place, all "
        "the entries are that same array: store a .copy()."
    )
    yield "aliasing", words, lambda e, f: e.ndim == 2 and same(e[-1], f[-1]) and (f == f[-1]).all()
    for factor, words in CONSTANTS.items():
        yield "sign" if factor < 0 else "factor", words, _after(same, partial(np.multiply, factor))
    yield "axis", TRANSPOSED, lambda e, f: same(e, f.T)
    yield "order", "is in the opposite order.", lambda e, f: same(e[::-1], f)
    words = "has the right numbers in another order."
    yield "order", words, lambda e, f: same(np.sort(e, axis=None), np.sort(f, axis=None))
    words = "has 0 and 1 where −1 and +1 are asked for."
    yield "labels", words, lambda e, f: (abs(e) == 1).all() and same((e + 1) / 2, f)
    yield "formula", "is 1 minus what it should be.", lambda e, f: same(1 - e, f)
    if not any(pair.found.any() for pair in wrong):  # Zeros are a multiple of anything.
        return
    words = "has lost its fractions. Is it kept in an array of integers, or divided with //?"
    yield "integers", words, lambda e, f: same(np.trunc(e), f) or same(np.floor(e), f)
    for decimals in range(7):
        words = "is rounded. Return it with all its digits."
        yield "rounding", words, _after(same, partial(np.round, decimals=decimals))
    yield "sign", "has lost its sign: it is the absolute value.", lambda e, f: same(abs(e), f)
    yield "formula", "is the reciprocal: a ratio is upside down.", lambda e, f: same(1 / e, f)
    yield "formula", "is the square of what it should be.", lambda e, f: same(e**2, f)
    yield "formula", "is the square root of what it should be.", lambda e, f: same(e, f**2)
    yield (
        "formula",
        "is what is asked for, but before its logarithm is taken.",
        lambda e, f: same(np.exp(e), f),
    )
    yield "formula", "is the logarithm of what it should be.", lambda e, f: same(e, np.exp(f))


def _of_any_constant(same: Callable[[Any, Any], bool], wrong: list[Pair]) -> Iterator[Relation]:
    expected, found = (
        np.concatenate([getattr(p, k).ravel() for p in wrong]) for k in ("expected", "found")
    )
    top = np.argmax(np.where(np.isfinite(expected), abs(expected), 0))
    factor, offset = found[top] / expected[top], found[top] - expected[top]
    if factor and np.isfinite(factor) and abs(factor - 1) > 1e-3:
        words = f"is always {factor:.4g} times what it should be."
        yield "factor", words, lambda e, f: same(factor * e, f)
    if np.isfinite(offset):
        words = f"is always too {'large' if offset > 0 else 'small'} by {abs(offset):.4g}."
        yield (
            "off by one" if abs(offset) == 1 else "offset",
            words,
            lambda e, f: same(e + offset, f),
        )


def _with_arguments(trial: Trial, first: Pair) -> Iterator[tuple[str, str, Callable[[Pair], bool]]]:
    """Factors and terms that differ from case to case."""
    for place, argument in enumerate(first.arguments):
        if (numbers := _floats(argument)) is not None:
            for size, advice in _sizes(trial.name_of(place), numbers.ndim):
                yield from _scalings(trial, place, size, advice)


def _sizes(name: str, axes: int) -> Iterator[tuple[Callable[[Any], Any], dict[int, str]]]:
    """A number that goes with an argument, and the words if the result has it to a power."""
    if axes == 0:
        yield float, {1: f"has a factor {name} too many.", -1: f"lacks a factor {name}."}
        return
    n = f"n, the length of {name}"
    yield (
        len,
        {
            1: f"is too large by the factor {n}: a sum stands where a mean is asked for.",
            -1: f"is too small by the factor {n}: a mean stands where a sum is asked for.",
        },
    )
    ddof = "In np.var and np.std, ddof=1 divides by n − 1, and the default by n."
    words = {
        1: f"is divided by n − 1 where it should be by {n}. {ddof}",
        -1: f"is divided by {n}, where it should be by n − 1. {ddof}",
    }
    yield (lambda a: len(a) / (len(a) - 1)), words
    yield (lambda a: math.sqrt(len(a) / (len(a) - 1))), words
    root = f"the square root of {n}."
    yield (
        (lambda a: math.sqrt(len(a))),
        {1: f"is too large by {root}", -1: f"is too small by {root}"},
    )
    norm = f"the norm of {name}"
    yield (
        np.linalg.norm,
        {1: f"has yet to be divided by {norm}.", -1: f"is divided by {norm} once too often."},
    )


def _scalings(
    trial: Trial, place: int, size: Callable[[Any], Any], advice: dict[int, str]
) -> Iterator[tuple[str, str, Callable[[Pair], bool]]]:
    for power, words in advice.items():

        def fits(pair: Pair, power: int = power) -> bool:
            return trial.same(pair.expected * size(pair.arguments[place]) ** power, pair.found)

        yield "factor", words, fits


def _is_near(expected: np.ndarray, found: np.ndarray) -> bool:
    size = abs(expected[np.isfinite(expected)]).max(initial=0)
    return np.allclose(found, expected, rtol=0, atol=1e-7 + 3e-3 * size)


def _is_stretched(expected: np.ndarray, found: np.ndarray, same: Callable[..., bool]) -> bool:
    lengths = np.linalg.norm(expected), np.linalg.norm(found)
    return expected.size > 1 and all(lengths) and same(expected / lengths[0], found / lengths[1])
