"""Follows a notebook as it runs, and keeps each answer safe from later uses of its name.

The self-check and the grader both find answers here, so they judge the same ones. No rule looks at
whether a value is right, and so none lets a student offer two.
"""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from lincls.course.student.attempts import Attempt, Question
from lincls.course.student.diagnosis.diagnosing import diagnose
from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.trial import Inquiry
from lincls.course.student.forms import Form
from lincls.course.student.statements import Binding, Statement
from lincls.course.student.surroundings import (
    Namespace,
    Surroundings,
    kept,
    names_read_by,
    showing,
)

MISSING = object()
#: The number of a cell, and of a statement in it.
Step = tuple[int, int]


@dataclass(frozen=True)
class Basis:
    """What a value came from: other tasks, statements that failed, and its slowest cell."""

    tasks: frozenset[str] = frozenset()
    failures: frozenset[Step] = frozenset()
    seconds: float = 0

    def __or__(self, other: "Basis") -> "Basis":
        slowest = max(self.seconds, other.seconds)
        return Basis(self.tasks | other.tasks, self.failures | other.failures, slowest)


@dataclass
class Answer:
    #: The notebook's own object, and a copy that later changes in place do not reach.
    original: Any
    value: Any
    surroundings: Surroundings
    basis: Basis
    binding: Binding
    cell: object
    time: int
    is_checked: bool
    #: A checked answer that this one has replaced, and that returns if this proves to be scratch.
    displaced: "Answer | None" = None


class History:
    """Tell it of each statement that `ran`, and when a cell ended or a task was `checked`."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        #: The form of the answer to each task.
        self.forms: dict[str, Form] = {}
        #: The names of the author's tests, whose data are kept as the answers are.
        self.tests: set[str] = set()
        #: The id of the running cell, if the front end has given one.
        self.cell: object = None
        self._answers: dict[str, Answer] = {}
        self._bases: dict[str, Basis] = {}
        #: For each name: how and when it was last bound, and when other code last computed with it.
        self._bindings: dict[str, Binding] = {}
        self._bound_at: dict[str, int] = {}
        self._used_at: dict[str, int] = {}
        self._seen: dict[str, tuple[Any, int]] = {}
        self._time = self._cell_began = 0

    def ran(self, statement: Statement, cost: Basis | None = None) -> None:
        self._time += 1
        basis = self._basis_of(statement.reads) | (cost or Basis())
        if not statement.is_display:
            self._used_at |= dict.fromkeys(statement.reads - statement.binds.keys(), self._time)
        for name, binding in statement.binds.items():
            if name in statement.changes and isinstance(self.namespace.get(name), ModuleType):
                continue
            has_past = name in statement.changes or (cost is not None and cost.failures)
            self._bases[name] = basis | self._bases.get(name, Basis()) if has_past else basis
            self._bindings[name], self._bound_at[name] = binding, self._time

    def cell_ended(self) -> None:
        for name in [*self.forms, *self.tests]:
            self._settle(name, is_checked=False)
        self._cell_began = self._time

    def checked(self, name: str) -> None:
        if name in self.forms:
            self._settle(name, is_checked=True)

    def ask(self, question: Question) -> list[Attempt]:
        if (answer := self._answer(question.name)) is None:
            return question.each(Attempt("missing"))
        with showing(self._states(question.name)[question.state], self.namespace):
            return question.put_to(answer.value)

    def diagnose(self, inquiry: Inquiry) -> Finding | None:
        name = inquiry.question.name
        if (answer := self._answer(name)) is None:
            return None
        others = [task for task in self.forms if task != name]
        with showing(self._states(name)[inquiry.question.state], self.namespace):
            # Changed code may write into any data that it reads, so it is given copies.
            copies = Surroundings([answer.value], self.namespace).values
            with showing(copies, self.namespace):
                return diagnose(answer.value, inquiry, others)

    def test(self, name: str) -> Any:
        """The author's test, with the data that it had when its cell ran; None before that."""
        answer = self._answer(name)
        return answer and answer.surroundings.bind(answer.value)

    def states(self, name: str) -> int:
        """2 if a variable that the function reads has changed since its check, and otherwise 1."""
        return len(self._states(name)) if self._answer(name) else 1

    def basis(self, name: str) -> Basis:
        answer = self._answer(name)
        basis = self._bases.get(name, Basis()) if self.is_current(name) else Basis()
        if answer is not None:
            calls = names_read_by([answer.value], self.namespace)
            basis |= answer.basis | self._basis_of(calls, as_called=True)
        if answer is None or not self._is_answered(name):  # Perhaps an ``import *`` has failed.
            basis |= self._bases.get("*", Basis())
        return replace(basis, tasks=basis.tasks - {name})

    def is_current(self, name: str) -> bool:
        """False if the name has been put to another use since its answer."""
        answer = self._answers.get(name)
        return answer is None or answer.original is self.namespace.get(name, MISSING)

    def is_still_lost(self, statement: Statement, step: Step) -> bool:
        """Whether a failed statement gives values that nothing later has given instead."""
        bases = [self._bases.get(name, Basis()) for name in statement.binds]
        return bool(bases) and all(step in basis.failures for basis in bases)

    def preferred(self, name: str) -> str:
        """Which was taken of two values that might have been meant: "earlier", "later" or ""."""
        if (answer := self._answer(name)) is None or answer.displaced:
            return "later" if answer else ""
        if self.is_current(name) or self._bindings.get(name) is Binding.INCIDENTAL:
            return ""
        return "earlier" if self.forms[name].fits(self.namespace.get(name)) else ""

    def outdated(self, name: str) -> set[str]:
        """The tasks that have been answered anew since this value was worked out from them."""
        if self._form(name).is_function:
            return set()
        since = self._bound_at.get(name, 0)
        return {
            t
            for t in self.basis(name).tasks
            if self._bound_at.get(t, 0) > since and self.is_current(t)
        }

    def _answer(self, name: str) -> Answer | None:
        self._settle(name, is_checked=False)
        return self._answers.get(name)

    def _settle(self, name: str, is_checked: bool) -> None:
        value, held = self.namespace.get(name, MISSING), self._answers.get(name)
        bound_at = self._bound_at.get(name, 0)
        seen, seen_bound_at = self._seen.get(name, (MISSING, 0))
        self._seen[name] = value, bound_at
        if value is not seen and bound_at == seen_bound_at:  # By a magic, or by ``import *``.
            self._bindings[name] = Binding.PLAIN
        is_new = value is not seen or bound_at != seen_bound_at

        if held and held.displaced and not is_checked and self._is_scratch(name, held.displaced):
            self._answers[name] = held = held.displaced
        if value is MISSING or not (is_new or is_checked):
            return
        if held is None or self._replaces(name, held, is_checked):
            binding = self._bindings.get(name, Binding.PLAIN)
            cell = held.cell if held and not is_new else self.cell
            surroundings = Surroundings([value], self.namespace)
            basis = self._bases.get(name, Basis())
            self._time += 1
            answer = Answer(
                value, kept(value), surroundings, basis, binding, cell, self._time, is_checked
            )
            if held and not is_checked and not self._is_rerun(held) and self._is_answered(name):
                answer.displaced = held if held.is_checked else held.displaced
            self._answers[name] = answer

    def _replaces(self, name: str, held: Answer, is_checked: bool) -> bool:
        """Whether the name's present value is a new answer, and not a new use of the name."""
        value, binding = self.namespace[name], self._bindings.get(name, Binding.PLAIN)
        if not self._is_answered(name) or (self._is_rerun(held) and not held.is_checked):
            return True
        if binding is Binding.INCIDENTAL:
            return held.binding is Binding.INCIDENTAL and (is_checked or not held.is_checked)
        form = self._form(name)
        if not form.fits(value):
            is_slip = is_checked and not form.is_function and not self._has_moved_on(name, held)
            return is_slip or (self._is_rerun(held) and binding is Binding.PLAIN)
        if is_checked or not held.is_checked or self._is_rerun(held):
            return True
        is_used = self._used_at.get(name, 0) > self._bound_at.get(name, 0)
        return binding is Binding.PLAIN and (form.is_function or not is_used)

    def _is_scratch(self, name: str, displaced: Answer) -> bool:
        """Whether the value came in the work on another task, and has been computed with since."""
        bound_at = self._bound_at.get(name, 0)
        if self._form(name).is_function or self._used_at.get(name, 0) <= bound_at:
            return False
        return self._has_moved_on(name, displaced)

    def _has_moved_on(self, name: str, held: Answer) -> bool:
        others = (self._bound_at.get(other, 0) for other in self.forms if other != name)
        return any(held.time < time < self._bound_at.get(name, 0) for time in others)

    def _is_rerun(self, held: Answer) -> bool:
        return self.cell is not None and self.cell == held.cell and held.time <= self._cell_began

    def _is_answered(self, name: str) -> bool:
        held, form = self._answers[name], self._form(name)
        is_unwritten = form.is_function and held.binding is Binding.INCIDENTAL
        return form.fits(held.value) and not is_unwritten

    def _form(self, name: str) -> Form:
        return self.forms.get(name, Form(is_function=True))

    def _states(self, name: str) -> list[Namespace]:
        """The variables to call a function with: first as at its check, or else as they are now."""
        answer = self._answers[name]
        helpers = {k: a.value for k, a in self._answers.items() if self._form(k).is_function}
        helpers = {k: value for k, value in helpers.items() if k in self.forms}
        earlier = answer.surroundings.values
        changed = answer.surroundings.rebound()
        changed |= {k for k in earlier if self._bound_at.get(k, 0) > answer.time}
        if not changed - helpers.keys():
            return [helpers]
        then = earlier | helpers
        return [then, helpers] if answer.is_checked else [helpers, then]

    def _basis_of(self, names: set[str], as_called: bool = False) -> Basis:
        names = names | names_read_by((self.namespace.get(name) for name in names), self.namespace)
        tasks = (name for name in names & self.forms.keys() if as_called or self._holds(name))
        basis = Basis(frozenset(tasks))
        for name in names & self._bases.keys():
            basis |= self._bases[name]
        return basis

    def _holds(self, name: str) -> bool:
        """Whether the name now holds the answer, which the running cell may just have set."""
        is_unsettled = self._bound_at.get(name, 0) != self._seen.get(name, (None, 0))[1]
        return self.is_current(name) or (is_unsettled and not self._is_answered(name))
