"""Calls a function or reads a value, and notes what happened.

The self-check does this in the student's kernel, and the grader in a confined process.
"""

import io
import re
import traceback
import zlib
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from lincls.course.student import libraries, values

#: The most that is kept of what one call prints.
MOST_LINES, MOST_CHARACTERS = 12, 1200

Outcome = Literal[
    "value", "missing", "blank", "error", "not plain", "changed", "borrowed", "stopped"
]


@dataclass(frozen=True)
class Attempt:
    """How it ended, and the encoded value if there was one.

    An `error` is named by its class, and comes with a `detail` and the `line` that raised it.
    """

    outcome: Outcome
    value: Any = None
    detail: str = ""
    error: str = ""
    line: str = ""
    printed: str = ""

    def matches(self, other: "Attempt", tolerance: float = 0) -> bool:
        """Whether `other` ended in the same way as this one."""
        if (self.outcome, self.error) != (other.outcome, other.error):
            return False
        if self.value == other.value:
            return True
        return values.same(values.decode(self.value), values.decode(other.value), tolerance)

    @property
    def fingerprint(self) -> int:
        """Tells apart errors of one class, by the sizes that they name or else by their opening."""
        sizes = sorted({*re.findall(r"\b\d+\b", self.detail)})
        is_catch_all = self.error in ("ValueError", "TypeError")
        opening = self.detail.split()[:2] if is_catch_all else []
        return zlib.crc32(repr(sizes or opening).encode())

    def describe_error(self) -> str:
        detail = f": {self.detail}" if self.detail else ""
        return self.error + detail + (f" (in the line: {self.line})" if self.line else "")


@dataclass(frozen=True)
class Question:
    """Asks for the value of a name or, given the encoded arguments of `calls`, for its results."""

    name: str
    calls: Sequence[Any] | None = None
    #: The parts of libraries that the function may call, and whether it may change arguments.
    may_use: Sequence[str] = ()
    may_change: bool = False
    #: For a class: the code of a function that takes it and the arguments, and tries its methods.
    use: str | None = None
    #: Which version of the variables that it reads the function is to see; see `History`.
    state: int = 0
    #: Whether to keep what each call prints. The grader never does: it could spell out a case.
    keeps_printed: bool = False
    #: Whether every library but NumPy needs leave.
    numpy_only: bool = False

    def each(self, attempt: Attempt) -> list[Attempt]:
        return [attempt] * (1 if self.calls is None else len(self.calls))

    def put_to(self, answer: Any) -> list[Attempt]:
        if self.calls is None:
            return [_holding(answer)]
        if answer is Ellipsis:
            return self.each(Attempt("blank"))
        if self.numpy_only and (borrowed := libraries.beyond_numpy(answer, self.may_use)):
            return self.each(Attempt("borrowed", detail=borrowed[0]))
        function = self.caller(answer)
        return [_call(function, arguments, self) for arguments in self.calls]

    def caller(self, answer: Any) -> Callable[..., Any]:
        """What takes the arguments of a call."""
        return answer if self.use is None else partial(_function_in(self.use), answer)


#: Gives an attempt for each call of a question.
Ask = Callable[[Question], list[Attempt]]


def asking(answer: Any) -> Ask:
    """An `Ask` for an answer that is at hand."""
    return lambda question: question.put_to(answer)


def failure(error: BaseException) -> Attempt:
    """The error, with the line of the notebook that it came from."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f.line for f in frames if "ipykernel_" in f.filename or "ipython-input" in f.filename]
    message = str(error)
    if isinstance(error, SyntaxError):
        lines, message = [error.text], error.msg
    line = (lines[-1] or "").strip() if lines else ""
    return Attempt("error", detail=str(message)[:300], error=type(error).__name__, line=line[:200])


def _function_in(source: str) -> Callable[..., Any]:
    """It sees nothing of the notebook, so no cell can change how a class is tried."""
    defined: dict[str, Any] = {}
    exec(source, {"np": np}, defined)
    return defined.popitem()[1]


def _call(function: Callable[..., Any], arguments: Any, question: Question) -> Attempt:
    """Call `function` on its own copy of the encoded `arguments`."""
    with redirect_stdout(printed := _Beginning()):
        attempt = _outcome_of(function, arguments, question)
    return replace(attempt, printed=str(printed)) if question.keeps_printed else attempt


def _outcome_of(function: Callable[..., Any], arguments: Any, question: Question) -> Attempt:
    given = values.decode(arguments)
    try:
        result, borrowed = libraries.call_watched(
            function, given, question.may_use, question.numpy_only
        )
    except NotImplementedError:
        return Attempt("blank")
    except (Exception, SystemExit) as error:
        return failure(error)
    if borrowed:
        return Attempt("borrowed", detail=borrowed[0])
    attempt = _holding(result)
    if attempt.outcome != "value" or question.may_change:
        return attempt
    is_unchanged = Attempt("value", arguments).matches(_holding(given))
    return attempt if is_unchanged else Attempt("changed", attempt.value)


def _holding(value: Any) -> Attempt:
    if value is Ellipsis:
        return Attempt("blank")
    try:
        return Attempt("value", values.encode(value))
    except Exception as error:
        return Attempt("not plain", detail=str(error)[:200])


class _Beginning(io.TextIOBase):
    """Keeps only the start of what is written, since a loop may print without end."""

    _text = ""

    def write(self, text: str) -> int:
        if len(self._text) <= MOST_CHARACTERS:
            self._text += text[: MOST_CHARACTERS + 1]
        return len(text)

    def __str__(self) -> str:
        shown = "\n".join(self._text[:MOST_CHARACTERS].split("\n")[:MOST_LINES]).rstrip()
        is_cut = len(self._text) > MOST_CHARACTERS or shown != self._text.rstrip()
        return shown + "\n… and more" * is_cut
