"""Tells what each cell of a student notebook is for, and whether it works in a page.

Of the master, a page learns only which modules each solution needs.
"""

import hashlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lincls.course.author.first_cell import first_cell
from lincls.course.author.markup import private_kind, solution_blocks, without_markers
from lincls.course.notebooks import TITLE, WRITTEN_STUB, Cell, code_of, read_cells
from lincls.course.page.cells import PageCell, Role
from lincls.course.page.loading import BLANK, checked_by
from lincls.course.student.selfcheck import SelfCheck
from tools.exercise_pages.needs import Needs


def master_of(handout: Path) -> Path:
    return handout.parents[1] / "solutions" / handout.name


def page_cells(handout: Path) -> list[PageCell]:
    cells = read_cells(handout.read_bytes())
    roles, tasks = list(map(_role, cells)), list(map(checked_by, cells))
    namespace: dict[str, SelfCheck] = {}
    exec(cells[roles.index("checks")].source, namespace)
    lost, needs, made = _lost_in(master_of(handout)), Needs(), dict[str, PageCell]()
    for k, (cell, role) in enumerate(zip(cells, roles, strict=True)):
        is_work = role in ("answer", "written", "check")
        task = next((task for task in tasks[k:] if task is not None), "") if is_work else ""
        name = task if is_work else hashlib.sha256(cell.source.encode()).hexdigest()[:8]
        ids = (f"{role}:{name}" + f".{n}" * (n > 1) for n in range(1, len(cells) + 1))
        place = PageCell(next(free for free in ids if free not in made), role, cell.source, task)
        if role == "check" and task:
            of_test = lost[namespace["check"].check(task).test or ""]
            place = replace(place, lacks=sorted(lost[task] | of_test), test_lacks=bool(of_test))
        elif role == "given":
            place = replace(place, lacks=needs.read(cell.source))
        made[place.id] = place
    return list(made.values())


def solutions(handout: Path) -> dict[str, str]:
    """The master's code for each answer's cell, by the cell's id. It is for trying a page out."""
    answers = [cell.id for cell in page_cells(handout) if cell.role == "answer"]
    code = filter(solution_blocks, code_of(read_cells(master_of(handout).read_bytes())))
    return dict(zip(answers, map(without_markers, code), strict=True))


def _role(cell: Cell) -> Role:
    if cell.kind != "code":
        return "written" if WRITTEN_STUB in cell.source else "text"
    if cell.source.partition("\n")[0] == first_cell().source.partition("\n")[0]:
        return "installer"
    if TITLE.search(cell.source):
        return "checks"
    if checked_by(cell) is not None:
        return "check"
    return "answer" if BLANK.search(cell.source) else "given"


def _lost_in(master: Path) -> dict[str, set[str]]:
    """For each name, the absent modules that any of its values in the master needs."""
    needs, lost = Needs(), defaultdict[str, set[str]](set)
    for cell in read_cells(master.read_bytes()):
        if cell.kind == "code" and not private_kind(cell):
            needs.read(cell.source)
            for name, modules in needs.lost.items():
                lost[name] |= modules
    return lost
