"""Finds the libraries that a student's function leans on without leave."""

import dis
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lincls.course.student.surroundings import is_own, reached_from

#: A task is solved from scratch unless its author allows these, or a part of them.
LIBRARIES = ("lincls", "sklearn")
#: Under "NumPy only" calls of these are watched too, since an import can be disguised.
NEIGHBOURS = ("scipy", "pandas", "numba")
#: These may be named under "NumPy only": they work nothing out, or their calls are watched.
HARMLESS = ("numpy", "matplotlib", "IPython", "tqdm", *LIBRARIES, *sys.stdlib_module_names)
#: Printing and magics reach these, and numba its cache, by no choice of the student's.
PLUMBING = ("lincls._tuned.caching", "lincls.course.sandbox.", "lincls.course.student.")
#: Only these does the grader name. Any other word from a student's process could spell out a case.
KNOWN = (*LIBRARIES, *NEIGHBOURS, "cvxpy", "jax", "polars", "statsmodels", "sympy", "torch")


def known_package(module: str) -> str:
    """Empty unless the module is part of one."""
    return package if (package := module.partition(".")[0]) in KNOWN else ""


def beyond_numpy(function: Any, may_use: Sequence[str]) -> list[str]:
    """The packages that its code names. Compiled code can be called without a trace."""
    modules = (module for thing in reached_from([function]) for module in _modules_of(thing))
    foreign = {module for module in modules if not _is_within(module, [*HARMLESS, *may_use])}
    # To reach an allowed part of a package, one names the package.
    named = {m.partition(".")[0] for m in foreign if not any(_is_within(p, [m]) for p in may_use)}
    return sorted(filter(_is_installed, named))


def call_watched(
    function: Callable[..., Any], arguments: Any, may_use: Sequence[str], numpy_only: bool
) -> tuple[Any, list[str]]:
    """The result, and the modules that the function called without leave."""
    borrowed: list[str] = []
    watched = LIBRARIES + NEIGHBOURS * numpy_only
    entered: FrameType | None = None  # What a library calls in its turn is its own affair.

    def watch(frame: FrameType, event: str, _argument: Any) -> None:
        nonlocal entered
        if event == "return" and frame is entered:
            entered = None
        elif event == "call" and entered is None:
            module = str(frame.f_globals.get("__name__"))
            if module.partition(".")[0] in watched and not module.startswith(PLUMBING):
                entered = frame
                is_idle = frame.f_code.co_name in ("<module>", "__getattr__", "__del__")
                if not is_idle and not _is_allowed(frame, may_use) and _is_asked_for(frame):
                    borrowed.append(module.partition(".")[0])

    before = sys.getprofile(), threading.getprofile()
    threading.setprofile(watch)
    sys.setprofile(watch)
    try:
        return function(*arguments), borrowed
    finally:
        if sys.getprofile() is not watch:
            borrowed.append("sys.setprofile")
        sys.setprofile(before[0])
        threading.setprofile(before[1])


def _is_allowed(frame: FrameType, may_use: Sequence[str]) -> bool:
    """What is allowed may have a decorator or a base class from elsewhere in its library."""
    variables = frame.f_locals
    wrapped = (variables.get(name) for name in frame.f_code.co_freevars)
    modules = [frame.f_globals.get("__name__"), type(variables.get("self")).__module__]
    modules += [function.__module__ for function in wrapped if type(function) is FunctionType]
    return any(_is_within(str(module), may_use) for module in modules)


def _is_asked_for(frame: FrameType) -> bool:
    """A plot may call pandas, and the collector of garbage may call numba."""
    caller = str(frame.f_back and frame.f_back.f_globals.get("__name__"))
    is_neighbour = _is_within(str(frame.f_globals.get("__name__")), NEIGHBOURS)
    return not (is_neighbour and _is_within(caller, ("matplotlib", "IPython", "weakref")))


def _is_within(module: str, parts: Sequence[str]) -> bool:
    return f"{module}.".startswith(tuple(f"{part}." for part in parts))


def _is_installed(package: str) -> bool:
    """Neither the notebook nor a file of the student's beside it is a package."""
    if package == "__main__":
        return False
    return package in NEIGHBOURS or bool(getattr(sys.modules.get(package), "__package__", ""))


def _modules_of(thing: Any) -> Iterator[str]:
    if isinstance(thing, ModuleType):
        yield thing.__name__
    elif isinstance(thing, np.ufunc):  # It does not say where it is from.
        is_special = getattr(sys.modules.get("scipy.special"), thing.__name__, None) is thing
        yield from ["scipy.special"] * is_special
    elif isinstance(thing, FunctionType) and is_own(thing):
        yield from _imported_by(thing.__code__)
    else:
        yield str((thing if isinstance(thing, type | FunctionType) else type(thing)).__module__)


def _imported_by(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME")
    for part in code.co_consts:
        yield from _imported_by(part) if isinstance(part, CodeType) else ()
