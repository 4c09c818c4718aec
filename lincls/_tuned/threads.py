"""Shares long loops among the cores, while BLAS, whose idle threads would spin, keeps to one."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

#: For less work than this, counted in entries of a matrix, waking a thread does not pay.
LEAST_WORK = 500_000
#: How many threads there are, and those besides the main one.
_team = ContextVar[tuple[int, Any]]("team", default=(0, None))


@contextmanager
def own_threads() -> Iterator[None]:
    """Take over as many threads as BLAS has, so that the usual limits hold for these too."""
    # A limit holds for the whole process, so two threads could not restore it in turn.
    if _team.get()[0] or threading.current_thread() is not threading.main_thread():
        yield
        return
    with _blas().limit(limits=1) as limit:
        count = limit.get_original_num_threads().get("blas") or 1
        token = _team.set((count, pool := ThreadPoolExecutor(max(count - 1, 1))))
        try:
            yield
        finally:
            _team.reset(token)
            pool.shutdown()


def in_parts(job: Callable[[int, int], Any], length: int, work: float) -> Any:
    """Add up ``job(first, last)`` over ranges that cover 0..length."""
    count, pool = _team.get()
    if (parts := min(count, int(work / LEAST_WORK))) <= 1:
        return job(0, length)
    ends = [length * k // parts for k in range(parts + 1)]
    others = pool.map(job, ends[1:-1], ends[2:])
    return sum(others, job(0, ends[1]))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
