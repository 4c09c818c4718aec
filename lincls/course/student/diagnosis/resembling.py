"""Recognizes an author's mistake in an answer that does not behave exactly like it."""

from typing import Any

import numpy as np

from lincls.course.student import values
from lincls.course.student.attempts import Attempt

#: So many wrong results must be the mistake's own. One with many digits counts twice.
WITNESSES = 2


def resemblance(
    signs: list[tuple[int, dict[str, Any]]],
    attempts: list[Attempt],
    expected: list[Any],
    tolerance: float,
) -> float:
    """The share of the parts spoiled by the mistake that the answer spoils in the very same way.

    The parts are those of a tuple. A call that gave no result counts neither way, and neither
    does a changed argument or an axis of length 1.
    """

    def same(one: Any, other: Any) -> bool:
        return values.same(one, other, tolerance)

    #: For each part and call: its weight as a witness, and whether the answer is as the mistake.
    seen: dict[int, list[tuple[int, bool]]] = {}
    for place, sign in signs:
        if sign["value"] is None or attempts[place].value is None:
            continue
        right = values.decode(expected[place])
        count = len(right) if isinstance(right, tuple) else 0
        known, found = (values.decode(value) for value in (sign["value"], attempts[place].value))
        columns = [_parts(value, count) for value in (right, known, found)]
        if len({len(column) for column in columns}) > 1:
            return 0
        for number, (true, mistaken, given) in enumerate(zip(*columns, strict=True)):
            weight = 0 if same(true, mistaken) else 1 + _has_fractions(mistaken)
            seen.setdefault(number, []).append((weight, same(mistaken, given)))
    spoiled = [calls for calls in seen.values() if sum(weight for weight, _ in calls) >= WITNESSES]
    shown = [calls for calls in spoiled if all(agrees for _, agrees in calls)]
    return len(shown) / len(spoiled) if shown else 0


def _has_fractions(value: Any) -> bool:
    is_real = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return is_real and bool((np.isfinite(value) & (value.round(1) != value)).any())


def _parts(value: Any, count: int) -> list[Any]:
    is_split = count and (isinstance(value, tuple | list) or np.ndim(value))
    parts = list(value) if is_split else [value]
    numbers = map(values.as_numbers, parts)
    return [p if n is None else n.squeeze() for p, n in zip(parts, numbers, strict=True)]
