"""Finds the expression in which an inf or a nan is born.

The values themselves are watched, since in a browser NumPy gives no warning of an overflow.
"""

import ast
from contextlib import ExitStack
from typing import Any

import numpy as np

from lincls.course.student import values
from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.source import Source, built, called
from lincls.course.student.diagnosis.trial import Case, Trial

SAFE_FORMS = (
    "np.logaddexp(0, t) is a safe ln(1 + exp(t)), and the exp of minus that a safe "
    "1 / (1 + exp(t)). Before you add up exponentials, subtract the greatest exponent from all."
)
OVERFLOW = Finding("overflow", "{} overflows to inf: a float ends near exp(709). " + SAFE_FORMS)
UNDERFLOW = Finding(
    "overflow",
    "{} is exactly 0 here, since a float cannot hold so small a number or difference, and its "
    "logarithm is −inf. Stay with logarithms: add them in place of multiplying. " + SAFE_FORMS,
)
VANISHED = Finding(
    "overflow", "{} is so small that it rounds to 0, and is divided by. " + SAFE_FORMS
)
LOG_OF_ZERO = Finding("overflow", "{} is 0 here, and its logarithm is −inf. Treat that case apart.")
NEGATIVE = Finding("formula", "{} is negative here, so that its logarithm or root is nan.")
ZERO = Finding(
    "zero", "{} is 0 here, and is divided by. Decide what the result is then, and treat it apart."
)
EMPTY = Finding(
    "zero",
    "{} is the mean of nothing here, which is nan. Does the code select by a value that this case "
    "does not have, or a slice with no entries?",
)
UNTRACED = Finding(
    "not finite",
    "The result has inf or nan where a number is expected. Does the code put one there itself? "
    "If not, look for an overflow, a division by zero, or the mean of nothing.",
)


def infinity(trial: Trial) -> Finding | None:
    spoilt = list(filter(_is_spoilt, trial.failed))
    if 2 * len(spoilt) >= len(trial.failed):  # Or else the main fault is another.
        return _birth(trial, spoilt[0]) or UNTRACED
    return None


def sole_infinity(trial: Trial) -> Finding | None:
    """One that is in every wrong result."""
    return _birth(trial, trial.failed[0]) if all(map(_is_spoilt, trial.failed)) else None


def hidden_infinity(trial: Trial) -> Finding | None:
    """One that has turned finite again, as in 1 / inf. It must part failed cases from passed."""
    if len(trial.passed) < 3 or any(_birth(trial, case) for case in trial.passed[:12]):
        return None
    births = [_birth(trial, case) for case in trial.failed[:5]]
    return births[0] if all(births) else None


def _is_spoilt(case: Case) -> bool:
    return _infinities(case.run.value) > _infinities(case.expected)


def _infinities(value: Any) -> tuple[int, int]:
    """The counts of nan and of inf."""
    if (numbers := values.as_numbers(value)) is not None and numbers.dtype.kind == "f":
        return int(np.isnan(numbers).sum()), int(np.isinf(numbers).sum())
    parts = map(_infinities, value if numbers is None and isinstance(value, tuple | list) else ())
    nans, infs = np.sum([(0, 0), *parts], axis=0)
    return nans, infs


def _birth(trial: Trial, case: Case) -> Finding | None:
    watched: list[tuple[Source, ast.AST, str]] = []
    births: list[Finding] = []
    nodes = (node for source in trial.sources for node in source.nodes)
    has_tiny_numbers = any(called(node) in ("exp", "prod") for node in nodes)

    def note(number: int, value: Any) -> Any:
        source, node, role = watched[number]
        if not births and (numbers := values.as_numbers(value)) is not None:
            is_tiny = has_tiny_numbers and numbers.dtype.kind == "f"
            if role == "divisor":
                is_tiny = any(called(part) == "exp" for part in ast.walk(node))
            if fault := _fault(role, numbers, is_tiny):
                births.append(Finding(fault.kind, fault.text.replace("{}", source.locate(node))))
        return value

    with ExitStack() as stack:
        for source in trial.sources:
            changes: dict[ast.AST, ast.AST] = {}
            for node, role in filter(None, map(_risk, source.nodes)):
                changes[node] = built(
                    f"__note__({len(watched)}, E)", node, E=changes.get(node, node)
                )
                watched.append((source, node, role))
            stack.enter_context(source.changed(changes, __note__=note))
        trial.rerun(case)
    return births[0] if births else None


def _risk(node: ast.AST) -> tuple[ast.AST, str] | None:
    """The node to watch, and its part in what may go wrong."""
    match node:
        case ast.BinOp(_, ast.Div(), divisor) | ast.AugAssign(_, ast.Div(), divisor):
            return divisor, "divisor"
        case ast.Call(_, [argument]) if called(node) in ("log", "log2", "log10", "sqrt"):
            return argument, "root" if called(node) == "sqrt" else "logarithm"
        case ast.BinOp(_, ast.Pow(), exponent) if not isinstance(exponent, ast.Constant):
            return node, "power"
    role = {"exp": "power", "cosh": "power", "mean": "mean"}.get(called(node))
    return (node, role) if role else None


def _fault(role: str, numbers: np.ndarray, is_tiny: bool) -> Finding | None:
    match role:
        case "power" if np.isinf(numbers).any():
            return OVERFLOW
        case "mean" if np.isnan(numbers).all():
            return EMPTY
        case "divisor" if not numbers.all():
            return VANISHED if is_tiny else ZERO
        case "logarithm" | "root" if (numbers < 0).any():
            return NEGATIVE
        case "logarithm" if not numbers.all():
            return UNDERFLOW if is_tiny else LOG_OF_ZERO
    return None
