"""The child's side of a run: plays the cells, reports each statement, and answers questions."""

import ast
import base64
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from lincls.course.sandbox import elsewhere
from lincls.course.sandbox.drawing import Drawing
from lincls.course.sandbox.seeding import seed
from lincls.course.sandbox.shell import Listener, Shell
from lincls.course.student.attempts import Question, failure
from lincls.course.student.diagnosis.trial import Inquiry
from lincls.course.student.forms import Form
from lincls.course.student.history import Basis, History, Step
from lincls.course.student.statements import Statement
from lincls.course.student.surroundings import kept

Message = dict[str, Any]


class Player(Listener):
    """Each public method but the listener's two is a request that the grader can make."""

    def __init__(self, shell: Shell, tell: Callable[[Message], None]) -> None:
        self._shell, self._tell, self._namespace = shell, tell, shell.user_ns
        self._history = shell.answer_history = History(self._namespace)
        self._right: dict[str, Any] = {}
        self._step: Step = (0, 0)
        self._running: list[tuple[Step, Statement]] = []
        self._left_out: set[Step] = set()
        self._too_early: dict[Step, tuple[ast.stmt, str | None]] = {}
        self._is_interruptible = False
        shell.listener = self

    def interrupt(self, *_signal: Any) -> None:
        """Ctrl-C is the grader's way to say that time is up. It must not cut a reply in half."""
        if self._is_interruptible:
            self._is_interruptible = False
            raise KeyboardInterrupt

    def prepare(
        self, forms: dict[str, Message], files: list[str], right: dict[str, str]
    ) -> Message:
        """`right` has pickled answers, to be put in the place of the notebook's own."""
        self._history.forms = {name: Form(**form) for name, form in forms.items()}
        self._right = {name: pickle.loads(base64.b64decode(data)) for name, data in right.items()}
        self._namespace.update({name: kept(value) for name, value in self._right.items()})
        elsewhere.restore_numpy_names()
        if files:
            self._shell.ast_transformers.append(elsewhere.PathsToCompanions(files))
        seed()
        return {}

    def play(
        self, cells: list[tuple[int, str]], left_out: list[Step], watched: list[int]
    ) -> Message:
        """What the `watched` cells show is reported."""
        self._left_out = {(cell, statement) for cell, statement in left_out}
        for number, source in cells:
            self._step = number, 0
            if self._step not in self._left_out:
                self._tell({"at": self._step, "line": ""})
                self._run(source, is_watched=number in watched)
        self._run_what_came_too_early()
        return {}

    def describe(self, name: str) -> Message:
        history = self._history
        basis = history.basis(name)
        return {
            "tasks": sorted(basis.tasks),
            "failures": sorted(basis.failures),
            "states": history.states(name),
            "preferred": history.preferred(name),
            "outdated": sorted(history.outdated(name)),
        }

    def ask(self, **question: Any) -> Message:
        def reply() -> Message:
            attempts = self._history.ask(Question(**question))
            return {"attempts": [vars(attempt) for attempt in attempts]}

        return self._unless_interrupted(reply)

    def diagnose(self, question: Message, **inquiry: Any) -> Message:
        def reply() -> Message:
            finding = self._history.diagnose(Inquiry(Question(**question), **inquiry))
            return vars(finding) if finding else {}

        return self._unless_interrupted(reply)

    def before(self, node: ast.stmt, line: str) -> bool:
        self._is_interruptible = False
        self._step = step = self._step[0], self._step[1] + 1
        statement = Statement.of(node)
        if statement.checks:  # It counts even if the cell that defines `check` is gone.
            self._history.checked(statement.checks)
        if step in self._left_out:
            self._history.ran(statement, Basis(failures=frozenset([step])))
            return False
        self._tell({"at": step, "line": line[:200]})
        self._running.append((step, statement))
        sys.path_importer_cache.pop(os.getcwd(), None)  # A module may just have been written.
        self._is_interruptible = True
        return True

    def after(self, node: ast.stmt, error: BaseException | None) -> None:
        self._is_interruptible = False
        step, statement = self._running.pop()
        self._history.ran(statement, Basis(failures=frozenset([step] if error else [])))
        if error:
            self._tell({"failed": step, "attempt": vars(failure(error))})
        if isinstance(error, NameError):
            self._too_early[step] = node, error.name
        self._put_right(functions=True)

    def _unless_interrupted(self, reply: Callable[[], Message]) -> Message:
        seed()
        try:
            self._is_interruptible = True
            message = reply()
            self._is_interruptible = False
        except KeyboardInterrupt:
            return {"interrupted": True}
        return message

    def _run(self, source: str, is_watched: bool = False) -> None:
        drawing = Drawing()
        with drawing.catching(self._shell) if is_watched else nullcontext():
            self._shell.run_cell(source, store_history=True)
        if is_watched:
            self._tell({"drawn": self._step, "text": drawing.text, "pictures": drawing.pictures})
        self._history.cell_ended()
        self._put_right(functions=False)
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")  # As the inline backend does.

    def _run_what_came_too_early(self) -> None:
        """A student may have run a cell after another that stands below it."""
        waiting, self._too_early = self._too_early, {}
        for step, (node, lacking) in waiting.items():
            if lacking in self._namespace and self._history.is_still_lost(Statement.of(node), step):
                self._tell({"mended": step})
                self._step = step[0], step[1] - 1
                self._run(ast.unparse(node))
        self._too_early = {}

    def _put_right(self, functions: bool) -> None:
        """A function as soon as it is defined, and a value once the cell has worked it out."""
        for name, right in self._right.items():
            own, form = self._namespace.get(name), self._history.forms[name]
            if form.is_function != functions or own is right:
                continue
            if functions and callable(own):
                self._namespace[name] = _as_callable_as(own, right)
                if (module := getattr(own, "__globals__", {})).get(name) is own:
                    module[name] = right  # It came from a file of the student's.
            elif not functions and self._history.is_current(name):
                self._namespace[name] = (
                    np.array(right) if isinstance(own, np.ndarray) else kept(right)
                )


def _as_callable_as(own: Any, right: Any) -> Any:
    """Compiled code can call only what numba knows."""
    if hasattr(own, "py_func") and not hasattr(right, "py_func"):
        from numba.extending import register_jitable

        return register_jitable(right)
    return right
