"""Runs a wrong answer again, on the public cases and on changed ones, within a limit of time."""

import copy
import linecache
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

from lincls.course.student import values
from lincls.course.student.attempts import Question
from lincls.course.student.diagnosis.source import own_functions, quoted, sources_of

#: The processor time for one diagnosis.
SECONDS = 3
#: A changed call may be endless. It gets so many seconds and lines, and more if the case is slow.
GRACE, LINES, SLOWER, LINES_A_SECOND = 0.05, 20_000, 30, 1e8
#: A part of the cases is looked into by itself only if so many of them fail.
LEAST_FAILURES = 5


@dataclass(frozen=True)
class Inquiry:
    """Why does the answer fail on these calls? All of it is public."""

    question: Question
    #: For each call, the encoded right result. A project has none.
    expected: Sequence[Any] = ()
    parameters: Sequence[str] = ()
    tolerance: float = 0
    #: For each call, the id of its kind, or None for an example.
    kinds: Sequence[str | None] = ()


@dataclass(frozen=True)
class Run:
    value: Any = None
    error: BaseException | None = None
    #: What has become of the arguments.
    arguments: Sequence[Any] = ()


@dataclass
class Case:
    call: Any
    arguments: list[Any]
    expected: Any
    run: Run
    seconds: float
    is_right: bool = False


class OutOfTime(BaseException):
    """The diagnosis has had its time. It passes any ``except Exception`` of the student's."""


class _Endless(BaseException):
    pass


class Trial:
    def __init__(self, answer: Any, inquiry: Inquiry, other_tasks: Sequence[str]) -> None:
        self.inquiry, self.sources = inquiry, sources_of(answer, other_tasks)
        self.files = {function.__code__.co_filename for function in own_functions(answer)}
        self._function = inquiry.question.caller(answer)
        self._deadline = time.process_time() + SECONDS
        self._keep([self._case(k, call) for k, call in enumerate(inquiry.question.calls or ())])

    def narrowed(self) -> "Trial | None":
        """On the first kind of case alone, if that mostly fails and others fail too.

        The first kind is the ordinary one, where a fault shows without those of special cases.
        """
        kinds = self.inquiry.kinds
        first = next(filter(None, kinds), None)
        narrow = copy.copy(self)
        narrow._keep([case for case, kind in zip(self.cases, kinds, strict=False) if kind == first])
        fails = max(LEAST_FAILURES, 0.8 * len(narrow.cases)) <= len(narrow.failed)
        return narrow if fails and len(set(kinds) - {None}) > 1 else None

    def _keep(self, cases: list[Case]) -> None:
        self.cases = cases
        self.failed = [case for case in self.cases if not case.is_right]
        self.passed = [case for case in self.cases if case.is_right]
        # A short case that failed refutes most guesses, and soonest.
        self._order = sorted(self.cases, key=lambda case: (case.is_right, len(repr(case.call))))

    def name_of(self, place: int) -> str:
        names = self.inquiry.parameters or (self.sources[0].parameters if self.sources else ())
        return f"`{names[place]}`" if place < len(names) else f"argument {place + 1}"

    def same(self, expected: Any, found: Any) -> bool:
        try:
            return values.same(expected, found, self.inquiry.tolerance)
        except Exception:
            return False

    def is_cured(self, change: Callable[[list[Any]], list[Any]] = list) -> bool:
        """Whether the code, as it now is, gets all cases right once their arguments are changed."""
        for place, case in enumerate(self._order):
            run = self.rerun(case, change)
            is_right = run.error is None and self.same(case.expected, run.value)
            if not is_right or (change is list and self.has_changed(case, run.arguments)):
                self._order.insert(0, self._order.pop(place))
                return False
        return True

    def has_changed(self, case: Case, arguments: Sequence[Any]) -> bool:
        return not (self.inquiry.question.may_change or values.same(case.arguments, arguments))

    def rerun(
        self,
        case: Case,
        change: Callable[[list[Any]], list[Any]] = list,
        watch: Callable[[FrameType, list[Any]], None] | None = None,
    ) -> Run:
        """`watch` sees the frame and the arguments before each line of the student's."""
        arguments = change(list(values.decode(case.call)))
        lines, allowed = LINES + LINES_A_SECOND * case.seconds, GRACE + SLOWER * case.seconds
        began, look_at = self._clock(), time.perf_counter() + allowed

        def trace(frame: FrameType, event: str, _argument: Any) -> Any:
            nonlocal lines
            if frame.f_code.co_filename not in self.files:
                return None
            lines -= 1
            # The wall clock is quick to read, but it also runs while the machine is busy elsewhere.
            if lines < 0 or (time.perf_counter() > look_at and self._clock() > began + allowed):
                raise _Endless
            if watch:
                # After a return it is the caller's line that goes on.
                watch(frame.f_back or frame if event == "return" else frame, arguments)
            return trace

        usual = sys.gettrace()
        sys.settrace(trace)
        try:
            return self._run(arguments)
        finally:
            sys.settrace(usual)

    def _case(self, number: int, call: Any) -> Case:
        self._clock()
        began = time.perf_counter()
        run = self._run(list(values.decode(call)))
        case = Case(call, list(values.decode(call)), None, run, time.perf_counter() - began)
        if self.inquiry.expected:
            case.expected = values.decode(self.inquiry.expected[number])
            is_right = run.error is None and self.same(case.expected, run.value)
            case.is_right = is_right and not self.has_changed(case, run.arguments)
        return case

    def _run(self, arguments: list[Any]) -> Run:
        try:
            return Run(self._function(*arguments), None, arguments)
        except (Exception, SystemExit, _Endless) as error:
            return Run(None, error, arguments)

    def _clock(self) -> float:
        if (now := time.process_time()) > self._deadline:
            raise OutOfTime
        return now


def line_at(frame: FrameType, number: int) -> str:
    line = linecache.getline(frame.f_code.co_filename, number).partition("  #")[0]
    return quoted(line) if line.strip() else "a line"
