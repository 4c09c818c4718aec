"""Faults in how a function behaves, which show without a look at the right result."""

import ast
import re
from types import FrameType
from typing import Any

from lincls.course.student import values
from lincls.course.student.diagnosis.findings import Finding, capitalized
from lincls.course.student.diagnosis.source import Source, called
from lincls.course.student.diagnosis.trial import Trial, line_at
from lincls.course.student.wording import listed


def changed_argument(trial: Trial) -> Finding | None:
    sound = (case for case in trial.failed if case.run.error is None)
    if not (case := next((c for c in sound if trial.has_changed(c, c.run.arguments)), None)):
        return None
    pairs = enumerate(zip(case.arguments, case.run.arguments, strict=True))
    place = next(k for k, (before, after) in pairs if not values.same(before, after))
    blamed = ["The function"]

    def watch(frame: FrameType, arguments: list[Any]) -> None:
        if values.same(case.arguments[place], arguments[place]):
            blamed[0] = line_at(frame, frame.f_lineno)

    trial.rerun(case, watch=watch)
    cure = "work on a .copy()"
    if augmented := re.match(r"`\w+ ?([-+*/@%]{1,2})=", blamed[0]):
        cure += f", or write a = a {augmented[1]} b for a {augmented[1]}= b"
    return Finding(
        "aliasing",
        f"{capitalized(blamed[0])} changes the caller's {trial.name_of(place)} "
        f"in place. A second name or a slice is the same array, not a copy: {cure}.",
    )


def no_result(trial: Trial) -> Finding | None:
    empty = [case for case in trial.failed if case.run.error is None and case.run.value is None]
    if not empty or not trial.sources or trial.inquiry.question.use:
        return None
    source = trial.sources[0]
    returns = [node for node in source.nodes if isinstance(node, ast.Return) and node.value]
    if not returns and any(called(node) == "print" for node in source.nodes):
        words = "The function prints, but returns nothing. print only shows a value: use return."
    elif not returns:
        words = "The function has no return, so what it works out is lost."
    elif any(called(node) in ("sort", "append", "print", "shuffle") for node in _given(source)):
        words = "It returns what print, .sort() or .append() gives back, and that is None."
    elif not isinstance(source.tree.body[-1], ast.Return):
        words = "In this case the function reaches its end without meeting a return."
    else:
        return None
    return Finding("return", words)


def unsteady(trial: Trial) -> Finding | None:
    case = trial.failed[0]
    first, second = (values.encode(trial.rerun(case).value) for _ in range(2))
    if None in (first, second) or trial.same(values.decode(first), values.decode(second)):
        return None
    if any(called(node).startswith("empty") for s in trial.sources for node in s.nodes):
        return Finding("state", "np.empty holds whatever was in memory. Begin with np.zeros.")
    return Finding(
        "state",
        "Two calls with the same arguments give different results. The function draws random "
        "numbers of its own, or keeps something between calls, in a global or a default argument.",
    )


def ignored_argument(trial: Trial) -> Finding | None:
    for source in trial.sources:
        if not source.unused:
            continue
        unused = listed(f"`{name}`" for name in source.unused)
        words = f"{source.tree.name} never uses {unused}."
        if outer := sorted(filter(source.is_global_data, source.read)):
            names = listed(f"`{name}`" for name in outer)
            return Finding("global", f"{words} It reads the notebook's {names} instead.")
        return Finding("argument", words)
    return None


def loop_cut_short(trial: Trial) -> Finding | None:
    for source in trial.sources:
        for loop in (node for node in source.nodes if isinstance(node, ast.For | ast.While)):
            goes_on = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
            if _always_returns(loop.body) and not goes_on:
                words = (
                    f"A return inside {source.quote(loop)} ends the function in the first round."
                )
                return Finding("loop", f"{words} Return after the loop.")
    return None


def _always_returns(block: list[ast.stmt]) -> bool:
    if isinstance(last := block[-1], ast.If) and last.orelse:
        return _always_returns(last.body) and _always_returns(last.orelse)
    return isinstance(last, ast.Return)


def _given(source: Source) -> list[ast.AST]:
    """The expressions that are returned, or given a name."""
    return [n.value for n in source.nodes if isinstance(n, ast.Return | ast.Assign) and n.value]
