"""Finds the cells that can bear on an answer, so that a check need not run all the others.

The text of the cells shows which names they set. What a cell changes in place shows only when it
runs, so until then it is taken to change all that it can reach.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from lincls.course.page.cells import RANDOM, PageCell
from lincls.course.student.checks import Check


@dataclass(frozen=True)
class Fact:
    """What a cell did when it was run. It holds for as long as the cell's `key` is the same."""

    key: str
    changed: list[str] = field(default_factory=list)
    failed: bool = False
    stopped: bool = False


class Planner:
    """Cells are known by their numbers, and `facts` by the cells' ids."""

    def __init__(self, cells: list[PageCell], tasks: list[str], facts: dict[str, Fact]) -> None:
        self.cells, self.facts, self._tasks = cells, facts, tasks
        self._outlines = [cell.outline for cell in cells]
        self._data = {RANDOM}.union(*(outline.data for outline in self._outlines))
        #: For each cell: the data that it can reach, and a digest of all the code behind them.
        self.reach: list[set[str]] = []
        self.keys: list[str] = []
        for k, outline in enumerate(self._outlines):
            behind = self._closure({k}, k + 1, trusts_facts=False)
            names = (self._outlines[j].reads | self._outlines[j].reads_later for j in behind)
            self.reach.append(set() if outline.only_defines else self._data & set().union(*names))
            self.keys.append(self.digest(behind))

    def for_cell(self, number: int) -> list[int]:
        return self._closure({number}, number + 1)

    def for_task(self, check: Check) -> list[int]:
        name, parts = check.name, [part.name for part in [check, *check.checkpoints]]
        parts += [check.test] if check.test and self.needs_answers(check.test) else []
        own = {k for k, cell in enumerate(self.cells) if cell.task == name}
        roots = own.union(*map(self.binders, parts))
        # A function may be called with the variables as they are at the notebook's end.
        plan = self._closure(roots, len(self.cells) if check.form.is_function else max(roots) + 1)
        involved = {name}.union(*(self._outlines[k].binds for k in plan)).intersection(self._tasks)
        if any(len(self.binders(task)) > 1 for task in involved):
            return list(range(len(self.cells)))  # Any cell may tell which value was meant.
        return plan

    def needs_answers(self, name: str) -> bool:
        """Whether the given code behind a name reads the answer to a task."""
        given = [cell.outline for cell in self.cells if cell.role == "given"]
        names, known = {name}, set[str]()
        while new := names - known:
            known |= new
            names = names.union(*(o.inputs | o.reads_later for o in given if o.binds & new))
        return not names.isdisjoint(self._tasks)

    def binders(self, name: str) -> list[int]:
        return [k for k, outline in enumerate(self._outlines) if name in outline.binds]

    def fact(self, number: int) -> Fact | None:
        fact = self.facts.get(self.cells[number].id)
        return fact if fact and fact.key == self.keys[number] else None

    def digest(self, numbers: Iterable[int]) -> str:
        text = "\0".join(self.cells[k].source for k in numbers if self._outlines[k].nodes)
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    def _closure(self, roots: set[int], end: int, trusts_facts: bool = True) -> list[int]:
        """The `roots` and all that they need, if functions are called up to the cell `end`."""

        def touches(k: int, name: str) -> bool:
            if self._outlines[k].binds & {name, "*"}:
                return True
            fact = self.fact(k) if trusts_facts else None
            return name in (fact.changed if fact else self.reach[k] if k < len(self.reach) else ())

        def has_failed(k: int) -> bool:
            return bool(trusts_facts and (fact := self.fact(k)) and (fact.failed or fact.stopped))

        def providers(name: str, reader: int) -> list[int]:
            found = []
            for k in reversed(range(reader)):
                found += [k] * touches(k, name)
                if name in self._outlines[k].settles and not has_failed(k):
                    return found
            # The grader tries again at the end what lacked a name that is defined further down.
            is_early = trusts_facts and has_failed(reader) and not found
            return self.binders(name) if is_early else found

        needed, waiting = set(roots), list(roots)
        for k in waiting:
            outline = self._outlines[k]
            before = outline.inputs | (outline.reads_later - outline.settles)
            if has_failed(k):  # Then earlier values of its names may show through.
                before |= outline.reads | outline.reads_later | outline.binds
            more = {j for name in before for j in providers(name, k)}
            for name in outline.reads_later:
                more.update(j for j in range(k + 1, end) if touches(j, name))
            waiting += more - needed
            needed |= more
        return sorted(needed)
