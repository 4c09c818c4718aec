"""Runs cells from the top in a fresh namespace, one statement at a time, as the grader does."""

import ast
import linecache
import pickle
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from lincls.course.page import output
from lincls.course.page.cells import RANDOM, PageCell
from lincls.course.page.output import Tell
from lincls.course.page.planning import Fact, Planner
from lincls.course.sandbox import syntax
from lincls.course.sandbox.seeding import seed
from lincls.course.student import following
from lincls.course.student.attempts import Attempt, Question
from lincls.course.student.history import Basis, History, Step
from lincls.course.student.selfcheck import SelfCheck
from lincls.course.student.statements import Statement


class PageHistory(History):
    #: The author's tests by name. As in the grader, the student's cells cannot change them.
    authors: Callable[[str], Any]

    def ask(self, question: Question) -> list[Attempt]:
        seed()
        return super().ask(question)

    def test(self, name: str) -> Any:
        return self.authors(name) or super().test(name)


class Run:
    def __init__(self, planner: Planner, tell: Tell, tests: Callable[[str], Any]) -> None:
        self._planner, self._tell = planner, tell
        self._module = ModuleType("__main__")
        self.namespace = vars(self._module)
        self.history = self.namespace[following.HISTORY] = PageHistory(self.namespace)
        self.history.authors = tests
        exec(next(cell.source for cell in planner.cells if cell.role == "checks"), self.namespace)
        self.check: SelfCheck = self.namespace["check"]
        #: The imports that the page could not make, and the steps that it has left out.
        self.absent: dict[Step, str] = {}
        self.left_out: set[Step] = set()
        #: The value of the last statement that was run, if that was an expression.
        self.value: Any = None
        self._lost: dict[str, str] = {}
        self._too_early: list[tuple[Step, ast.stmt, str | None]] = []
        #: By cell: errors that are not shown yet, since a second try may mend them.
        self._held: dict[int, dict[Step, BaseException | None]] = {}

    def play(self, plan: list[int], asked: set[int]) -> None:
        """A cell that has once been stopped is left out, unless it is `asked` for."""
        seed()
        outlines = [self._planner.cells[k].outline for k in plan]
        wanted = set().union(*(o.inputs | o.reads_later - o.settles for o in outlines))
        for k, cell in enumerate(self._planner.cells):
            fact = self._planner.fact(k)
            # The student cannot mend a given cell, so it is tried again if its values are wanted.
            is_due = k in asked or (cell.role == "given" and cell.outline.settles & wanted)
            if cell.role == "check":
                self.history.checked(cell.task)
            elif k in plan and fact and fact.stopped and not is_due:
                self._leave_out(k, cell)
            elif k in plan and cell.role in ("given", "answer", "own"):
                self._run_cell(k, cell, is_shown=cell.role != "given" or k in asked)
            self.history.cell_ended()
        self._try_again()

    @contextmanager
    def active(self, cell: str | None) -> Iterator[output.Stream]:
        """For a while the notebook is ``__main__``, and what it prints goes under `cell`."""
        before, sys.modules["__main__"] = sys.modules["__main__"], self._module
        keyboard, sys.stdin = sys.stdin, output.NoKeyboard()
        try:
            with output.shown_under(cell, self._tell) as stream:
                yield stream
        finally:
            sys.modules["__main__"], sys.stdin = before, keyboard

    def _try_again(self) -> None:
        """Run what lacked a name that is defined further down, and show the errors that remain."""
        notes = dict[int, str]()
        for step, node, lacking in list(self._too_early):
            if lacking not in self.namespace:
                continue
            number, cell = step[0], self._planner.cells[step[0]]
            failure, is_due = None, self.history.is_still_lost(Statement.of(node), step)
            if is_due:
                self._tell({"running": cell.id, "key": self._planner.keys[number]})
                with self.active(cell.id if number in self._held else None):
                    failure = self._run_statement(step, node)
                self.history.cell_ended()
            self._held.get(number, {})[step] = failure
            if not failure:
                notes.setdefault(number, output.defined_below(str(lacking), node.lineno, is_due))
        for number, failures in self._held.items():
            cell = self._planner.cells[number]
            shown = output.Stream(cell.id, self._tell)
            shown.write(notes.get(number, ""))
            if errors := list(filter(None, failures.values())):
                shown.fail(output.explained(cell, errors, self._lost))

    def _leave_out(self, number: int, cell: PageCell) -> None:
        self.left_out.add((number, 0))
        for node in cell.outline.nodes:
            self.history.ran(Statement.of(node), Basis(failures=frozenset([(number, 0)])))

    def _run_cell(self, number: int, cell: PageCell, is_shown: bool) -> None:
        planner, code = self._planner, syntax.contained(cell.source)
        file, known = output.file_of(cell.id), planner.fact(number)
        linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
        self._tell({"running": cell.id, "key": planner.keys[number], "clear": is_shown})
        self.value = None
        is_known = known is not None and not known.stopped
        watched = set() if is_known else planner.reach[number] - cell.outline.binds
        with self.active(cell.id if is_shown else None) as shown:
            before, errors = self._fingerprints(watched), dict[Step, BaseException]()
            for k, node in enumerate(cell.outline.nodes, start=1):
                if failure := self._run_statement((number, k), node):
                    errors[number, k] = failure
            if not cell.source.rstrip().endswith(";"):
                shown.show(self.value)
            if is_shown and any(step in errors for step, _, _ in self._too_early):
                self._held[number] = {**errors}
            elif errors:
                shown.fail(output.explained(cell, list(errors.values()), self._lost))
            after = self._fingerprints(watched)
        if not is_known:
            changed = [name for name in watched if before[name] != after[name]]
            fact = planner.facts[cell.id] = Fact(planner.keys[number], changed, bool(errors))
            self._tell({"ran": cell.id, "fact": vars(fact)})

    def _run_statement(self, step: Step, node: ast.stmt) -> BaseException | None:
        statement, file = Statement.of(node), output.file_of(self._planner.cells[step[0]].id)
        began, failure, self.value = following.clocks(), None, None
        if statement.checks:
            self.history.checked(statement.checks)
        try:
            if isinstance(node, ast.Expr):
                self.value = eval(compile(ast.Expression(node.value), file, "eval"), self.namespace)
            else:
                exec(compile(ast.Module([node], []), file, "exec"), self.namespace)
        except BaseException as error:
            failure = error
            if module := output.absent_module(error, self._lost):
                self.absent[step] = module
                self._lost |= dict.fromkeys(statement.binds, module)
            elif isinstance(error, NameError):
                self._too_early.append((step, node, error.name))
        failures = frozenset([step] if failure else [])
        self.history.ran(
            statement, Basis(failures=failures, seconds=following.seconds_since(began))
        )
        return failure

    def _fingerprints(self, names: set[str]) -> dict[str, object]:
        draws = random.getstate(), np.random.get_state()  # noqa: NPY002
        return {n: _fingerprint(draws if n == RANDOM else self.namespace.get(n)) for n in names}


def _fingerprint(value: Any) -> object:
    try:
        return zlib.crc32(pickle.dumps(value))
    except Exception:
        return object()  # It equals nothing, so the value counts as changed.
