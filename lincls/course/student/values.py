"""Plain values: numbers, text, arrays, pandas tables, and lists and dictionaries of them.

Only these pass between a student's code and a check. They travel as JSON, never by pickle.
"""

import re
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from lincls.course.student import frames

#: Two numbers agree within this share of the expected one, or this far from zero.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-6, 1e-9


class NotPlainError(TypeError):
    """A value that no check can compare."""


def encode(value: Any) -> Any:
    """The value in a form that `json` can write."""
    if (parts := frames.taken_apart(value)) is not None:
        return {"pandas": encode(parts)}
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, date):
        return {"datetime" if isinstance(value, datetime) else "date": value.isoformat()}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, list | range | KeysView | ValuesView | ItemsView | deque):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [encode(item) for item in value]}
    if isinstance(value, set | frozenset):
        return {"set": [encode(item) for item in sorted(value, key=repr)]}
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind == "O":
            return encode(array.tolist())
        if array.dtype.kind in "biufcU":
            items = array.ravel().tolist()
            items = encode(items) if array.dtype.kind == "c" else items
            kind = "U" if array.dtype.kind == "U" else array.dtype.name
            return {"array": [items, array.shape, kind]}
    raise NotPlainError(f"{type(value).__name__} is not a number, text, an array or a list of them")


def decode(data: Any) -> Any:
    """A fresh copy of the encoded value. Raises if `data` did not come from `encode`."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    if kind == "array":
        items, shape, dtype = content
        if dtype != "U" and np.dtype(dtype).kind not in "biufc":
            raise NotPlainError(f"arrays of {dtype} are not plain")
        if dtype == "U" and len(items) * max(map(len, items), default=0) > 10**7:
            raise NotPlainError("this array of text is too large")
        items = decode(items) if dtype.startswith("complex") else items
        return np.array(items, dtype=dtype).reshape(shape)
    if kind in ("date", "datetime"):
        return (date if kind == "date" else datetime).fromisoformat(content)
    builders: dict[str, Any] = {"tuple": tuple, "set": set, "dict": dict, "pandas": frames.rebuilt}
    return complex(*content) if kind == "complex" else builders[kind](decode(content))


def same(expected: Any, found: Any, tolerance: float = 0) -> bool:
    """Equal in shape, in labels and, within rounding or the `tolerance`, in value.

    A list is as good as an array or a tuple.
    """
    if frames.is_table(expected):
        if label_difference(expected, found):
            return False
        return same(frames.cells(expected), frames.cells(found), tolerance)
    if frames.is_table(found):
        return same(expected, frames.cells(found), tolerance)
    if isinstance(expected, dict):
        if not isinstance(found, dict) or expected.keys() != found.keys():
            return False
        return all(same(expected[key], found[key], tolerance) for key in expected)
    if isinstance(expected, np.ndarray) and expected.dtype.kind == "U":
        expected = expected.tolist()
    if isinstance(expected, list | tuple):
        if not (isinstance(found, list | tuple) or np.ndim(found) > 0):
            return False
        pairs = zip(expected, found, strict=True)
        return len(expected) == len(found) and all(same(*pair, tolerance) for pair in pairs)
    if not isinstance(expected, int | float | complex | np.ndarray | np.number | np.bool):
        return isinstance(found, type(expected)) and bool(expected == found)
    wanted, numbers = np.asarray(expected), as_numbers(found)
    if numbers is None or numbers.shape != wanted.shape:
        return False
    if wanted.dtype.kind in "biuO" and numbers.dtype.kind in "biuO" and not tolerance:
        return bool((numbers == wanted).all())  # A count that is off by one is wrong at any size.
    with np.errstate(all="ignore"):
        numbers, wanted = numbers.astype(complex), wanted.astype(complex)
        absolute = max(tolerance, ABSOLUTE_TOLERANCE)
        return bool(np.isclose(numbers, wanted, RELATIVE_TOLERANCE, absolute, equal_nan=True).all())


def label_difference(expected: Any, found: Any) -> str:
    """How `found` differs from a pandas table in type or in labels; empty if it does not."""
    wanted = frames.labels(expected)
    if type(found) is not type(expected):
        is_mere_list = list(wanted.values()) == [list(range(len(expected)))]
        if is_mere_list and not frames.is_table(found):
            return ""
        return f"The result should be a {type(expected).__name__}, with its labels."
    for axis, given in frames.labels(found).items():
        if not same(wanted[axis], given):
            return f"The result's {axis} should be {show(wanted[axis])}, not {show(given)}."
    return ""


def as_numbers(value: Any) -> np.ndarray | None:
    """The value as a numeric array, or None if it is ragged or holds anything else."""
    if holds_text(value := frames.cells(value)):  # NumPy would pad each text to the longest.
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    is_huge_integer = isinstance(value, int) and value.bit_length() < 1000
    return array if array.dtype.kind in "biufc" or is_huge_integer else None


def show(value: Any) -> str:
    """A short text for a student to read."""
    with np.printoptions(precision=6, threshold=60, edgeitems=4, suppress=True):
        text = re.sub(r",\s+dtype=int(32|64)", "", repr(value))  # The usual one varies.
    return text if len(text) <= 600 else f"{text[:600]} ..."


def holds_text(value: Any) -> bool:
    if frames.is_table(value):
        return holds_text([frames.cells(value), *frames.labels(value).values()])
    if isinstance(value, list | tuple | set | dict):
        return any(map(holds_text, value.items() if isinstance(value, dict) else value))
    return isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype.kind == "U")
