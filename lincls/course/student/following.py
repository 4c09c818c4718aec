"""Feeds a `History` from the events of the student's own kernel."""

import ast
import re
import time
from contextlib import suppress
from typing import Any

from lincls.course.student.history import Basis, History
from lincls.course.student.statements import Statement
from lincls.course.student.surroundings import Namespace

#: Cell magics whose body is ordinary code.
WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|prun|capture)\b.*")
#: A page of the book, which feeds a history itself, keeps it in the namespace by this name.
HISTORY = "__history__"


def history_of(namespace: Namespace) -> History:
    """The one history of this notebook, which outlives a rerun of its first cell."""
    if HISTORY in namespace:
        return namespace[HISTORY]
    shell = namespace.get("get_ipython", lambda: None)()
    if shell is None or shell.user_ns is not namespace:
        return History(namespace)
    if not hasattr(shell, "answer_history"):
        shell.answer_history = _Follower(shell)
    return shell.answer_history


class _Follower(History):
    def __init__(self, shell: Any) -> None:
        super().__init__(shell.user_ns)
        self._shell, self._began = shell, clocks()
        self._pending: list[Statement] = []
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def checked(self, name: str) -> None:
        checks = [k for k, statement in enumerate(self._pending) if statement.checks == name]
        self._catch_up(checks[0] + 1 if checks else len(self._pending))
        super().checked(name)

    def _before_cell(self, info: Any) -> None:
        self.cell, self._began, self._pending = getattr(info, "cell_id", None), clocks(), []
        with suppress(Exception):  # The kernel will tell the student what is wrong with the cell.
            code = self._shell.transform_cell(WRAPPING_MAGIC.sub("", info.raw_cell))
            self._pending = [Statement.of(node) for node in ast.parse(code).body]

    def _after_cell(self, _result: Any) -> None:
        self._catch_up(len(self._pending))
        self.cell_ended()
        self.cell = None

    def _catch_up(self, count: int) -> None:
        seconds = seconds_since(self._began)
        for statement in self._pending[:count]:
            self.ran(statement, Basis(seconds=seconds))
        del self._pending[:count]


def seconds_since(began: tuple[float, float]) -> float:
    """The lesser of the `clocks` leaves out both waiting and the spinning of idle threads."""
    return min(now - then for now, then in zip(clocks(), began, strict=True))


def clocks() -> tuple[float, float]:
    return time.process_time(), time.perf_counter()
