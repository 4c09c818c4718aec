"""Puts the kinds of evidence in order: what is surest, and says most, comes first."""

import io
import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any

import numpy as np

from lincls.course.student.diagnosis import (
    arguments,
    conduct,
    crashes,
    infinities,
    repairs,
    results,
)
from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.trial import Inquiry, OutOfTime, Trial

Detector = Callable[[Trial], Finding | None]

#: Faults in themselves, whatever the right result is.
EVIDENT: Sequence[Detector] = (
    conduct.no_result,
    conduct.loop_cut_short,
    conduct.changed_argument,
    crashes.plain_crash,
)
SPECIFIC_REPAIR = partial(repairs.repair, families=repairs.SPECIFIC)
GENERAL_REPAIR = partial(repairs.repair, families=repairs.GENERAL)
#: True, but perhaps only the consequence of another slip.
SIGNS: Sequence[Detector] = (crashes.vague_crash, infinities.infinity)
#: Of these kinds, the symptom adds nothing to the cause.
SAID_TWICE = ("aliasing", "integers", "rounding")


def diagnose(answer: Any, inquiry: Inquiry, other_tasks: Sequence[str] = ()) -> Finding | None:
    """None unless a recurring mistake is recognized. The code of `other_tasks` is not blamed."""
    with (
        redirect_stdout(_Nowhere()),
        redirect_stderr(_Nowhere()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        suppress(OutOfTime),
        _random_state_kept(),
    ):
        trial = Trial(answer, inquiry, other_tasks)
        return _diagnosis(trial) if trial.failed else None
    return None


def _first(trial: Trial, *detectors: Detector) -> Finding | None:
    for detector in detectors:
        # A student's value may answer a look with any error, and that must not end the check.
        with suppress(Exception, OutOfTime):
            if finding := detector(trial):
                return finding
    return None


def _diagnosis(trial: Trial) -> Finding | None:
    first = partial(_first, trial)
    if not trial.inquiry.expected:
        return first(*EVIDENT, *SIGNS, conduct.ignored_argument)
    if finding := first(*EVIDENT, conduct.unsteady):
        return finding
    misreading = first(arguments.misread_argument)
    symptom = misreading or first(results.relation, arguments.ties, arguments.taken_as_sorted)
    # The search may use up the time, so what is quick to find is found before it.
    last_resort = first(
        *SIGNS, infinities.hidden_infinity, arguments.clipping, conduct.ignored_argument
    )
    # Code that is right but for a nan needs that case treated, not another formula.
    is_traced = bool(trial.passed) and bool(first(infinities.sole_infinity))
    narrow = None if symptom or is_traced else trial.narrowed()
    part = narrow and _first(narrow, arguments.misread_argument, results.relation)
    cause = first(SPECIFIC_REPAIR)
    is_vague = not symptom or symptom.kind in ("factor", "offset", "rounding")
    if not cause and is_vague and not is_traced:
        cause = first(GENERAL_REPAIR)
    if not cause and narrow and (part := part or _first(narrow, SPECIFIC_REPAIR, GENERAL_REPAIR)):
        return Finding(part.kind, f"{part.text} That explains only some of the failures.")
    if not cause:
        return symptom or last_resort
    if misreading and misreading.kind != cause.kind:
        return misreading
    if not symptom or symptom.kind == cause.kind in SAID_TWICE:
        return cause
    return Finding(cause.kind, f"{symptom.text} {cause.text}")


@contextmanager
def _random_state_kept() -> Iterator[None]:
    """The cells below must draw the same numbers as in the grader, however many calls are made."""
    pythons, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)  # noqa: NPY002


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)
