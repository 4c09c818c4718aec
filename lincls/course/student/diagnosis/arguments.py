"""Changes the arguments, to see what the function takes for granted about them."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.infinities import SAFE_FORMS
from lincls.course.student.diagnosis.source import called
from lincls.course.student.diagnosis.trial import Case, Trial

#: So many cases must be right before the others are told apart from them.
WITNESSES = 3


def misread_argument(trial: Trial) -> Finding | None:
    def is_cured(place: int, change: Callable[[Any], Any]) -> bool:
        return trial.is_cured(partial(_changed_at, place, change))

    for place in range(len(trial.failed[0].arguments)):
        name, column = trial.name_of(place), [case.arguments[place] for case in trial.cases]
        if not all(isinstance(a, int | float | np.ndarray) and _is_real(a) for a in column):
            continue
        if _are_labels(column, -1) and is_cured(place, lambda y: (y + 1) // 2):
            words = f"This would be right for labels 0 and 1, but {name} holds −1 and +1."
            return Finding("labels", words)
        if _are_labels(column, 0) and is_cured(place, lambda y: 2 * y - 1):
            words = f"This would be right for labels −1 and +1, but {name} holds 0 and 1."
            return Finding("labels", words)
        if any(np.asarray(a).dtype.kind == "i" for a in column) and is_cured(
            place, lambda a: a * 1.0
        ):
            return Finding(
                "integers",
                f"This would be right if {name} held floats. An array made from one of integers "
                "cuts off the fractions that you put into it: make it with dtype=float.",
            )
    return None


def taken_as_sorted(trial: Trial) -> Finding | None:
    for place in range(len(trial.failed[0].arguments)):
        column = [case.arguments[place] for case in trial.cases]
        if not all(map(_is_vector, column)) or _are_labels(column, -1) or _are_labels(column, 0):
            continue
        for sign, way in ((1, "upwards"), (-1, "downwards")):
            if trial.is_cured(partial(_sorted_by, place, sign)):
                words = f"This would be right if {trial.name_of(place)} came sorted {way}"
                cure = "Sort it, and put every array that goes with it in the same order."
                return Finding("order", f"{words}, but it comes in any order. {cure}")
    return None


def ties(trial: Trial) -> Finding | None:
    for place in range(len(trial.failed[0].arguments)):
        if not all(_is_vector(case.arguments[place]) for case in trial.cases):
            continue
        untied = [case for case in trial.cases if not _has_ties(case.arguments[place])]
        if len(untied) < WITNESSES or not all(case.is_right for case in untied):
            continue
        words = f"It is right as long as the values of {trial.name_of(place)} all differ."
        hangs = partial(_hangs_on_order, trial, place)
        if any(map(hangs, trial.failed[:6])):
            # If the order may matter anyway, as in training, this shows nothing.
            if not any(map(hangs, untied[:WITNESSES])):
                return Finding(
                    "ties",
                    f"{words} With equal ones the result depends on the order of the rows. No "
                    "threshold can part them: count only when you are past the last of a group.",
                )
        elif all(_is_one_sided(trial, place, case) for case in trial.failed[:6]):
            return Finding(
                "ties", f"{words} A tie is given wholly to one side, and should count half."
            )
        elif all(_is_longer(case) for case in trial.failed):
            return Finding("ties", f"{words} Equal ones get an entry each, and should share one.")
    return None


def clipping(trial: Trial) -> Finding | None:
    """It is asked last, when no overflow has been seen."""
    nodes = (node for source in trial.sources for node in source.nodes)
    if not any(called(node) == "clip" for node in nodes):
        return None
    for place in range(len(trial.failed[0].arguments)):
        if all(_is_real(case.arguments[place]) for case in trial.cases):
            sizes = [
                [np.abs(c.arguments[place]).max() for c in some]
                for some in (trial.passed, trial.failed)
            ]
            if len(trial.passed) >= WITNESSES and min(sizes[1]) > 5 * np.median(sizes[0]):
                return Finding(
                    "overflow",
                    f"It goes wrong only where {trial.name_of(place)} has huge values. np.clip "
                    f"avoids an overflow, but changes the result. {SAFE_FORMS}",
                )
    return None


def _is_real(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "if"


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and _is_real(value)


def _has_ties(vector: np.ndarray) -> bool:
    return len(np.unique(vector)) < len(vector)


def _are_labels(column: list[Any], negative: int) -> bool:
    return set(itertools.chain.from_iterable(np.ravel(a).tolist() for a in column)) == {negative, 1}


def _changed_at(place: int, change: Callable[[Any], Any], arguments: list[Any]) -> list[Any]:
    return [change(a) if k == place else a for k, a in enumerate(arguments)]


def _reordered(order: np.ndarray, arguments: list[Any]) -> list[Any]:
    """The rows of each array that has so many."""
    has_rows = (isinstance(a, np.ndarray) and a.shape[:1] == order.shape for a in arguments)
    return [a[order] if is_so else a for a, is_so in zip(arguments, has_rows, strict=True)]


def _sorted_by(place: int, sign: int, arguments: list[Any]) -> list[Any]:
    return _reordered(np.argsort(sign * arguments[place], kind="stable"), arguments)


def _hangs_on_order(trial: Trial, place: int, case: Case) -> bool:
    """An entry for each row may move with its row."""
    count, usual = len(case.arguments[place]), case.run.value
    for order in (np.arange(count)[::-1], np.random.default_rng(0).permutation(count)):
        run = trial.rerun(case, partial(_reordered, order))
        moved = _reordered(order, [usual])[0]
        if not (run.error or trial.same(usual, run.value) or trial.same(moved, run.value)):
            return True
    return False


def _is_one_sided(trial: Trial, place: int, case: Case) -> bool:
    """Whether the truth is midway between the results with ties broken for and against a class."""
    vector = case.arguments[place]
    step = np.diff(np.unique(vector)).min(initial=1) / 4
    for labels in case.arguments:
        if _is_vector(labels) and labels.shape == vector.shape and _are_labels([labels], -1):
            nudges = (partial(np.add, sign * step * labels) for sign in (1, -1))
            ends = [trial.rerun(case, partial(_changed_at, place, n)).value for n in nudges]
            if all(isinstance(end, float) for end in ends):
                is_an_end = any(trial.same(end, case.run.value) for end in ends)
                return is_an_end and trial.same(case.expected, sum(ends) / 2)
    return False


def _is_longer(case: Case) -> bool:
    try:
        return np.size(case.run.value) > np.size(case.expected)
    except ValueError:  # It is ragged.
        return False
