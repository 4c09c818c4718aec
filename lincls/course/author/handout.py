"""The cells that students get in place of a master's."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from lincls.course.author import markup, rules
from lincls.course.author.assignment import Assignment
from lincls.course.author.editions import Edition
from lincls.course.author.first_cell import FOLDED, is_folded
from lincls.course.author.tasks import ManualTask
from lincls.course.errors import CourseError, about
from lincls.course.notebooks import Cell, defines
from lincls.course.student import frames, packing
from lincls.course.student.checks import Check
from lincls.course.student.statements import GUARD

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


def cells_by_origin(
    cells: list[Cell], tasks_of_cell: dict[int, list[str]], edition: Edition, setup: str, label: str
) -> list[tuple[int, Cell]]:
    """Each with the number of the master's cell that it stands for.

    `label` is a comment that says whose numbers these are.
    """
    handout, added = [], _rules_by_cell(cells, tasks_of_cell, edition)
    stubs = {name: rules.checkpoint_stubs(task) for name, task in edition.tasks.items()}
    for number, cell in enumerate(cells):
        with about(f"cell {number + 1}"):
            match markup.private_kind(cell):
                case "ASSIGNMENT":
                    made = [Cell("code", f"{setup}\n{label}".strip(), {"metadata": FOLDED})]
                case "CHECK":
                    made = [Cell("code", f'check("{n}"){GUARD}') for n in tasks_of_cell[number]]
                case _ if cell.kind == "code" and cell.source.strip() == "check.progress()":
                    made = [Cell("code", f"check.progress(){GUARD}")]
                case "VARIANT":
                    given = edition.given[number]
                    made = [Cell("code", f"{label}\n{_assignments(given)}".strip())] * bool(given)
                case _:
                    source = markup.without_solutions(cell, stubs)
                    text = source if cell.kind == "code" else markup.filled(source, edition.drawn)
                    text = "\n\n".join([text, *added[number]])
                    is_titled = cell.kind == "code" and is_folded(cell)
                    made = [Cell(cell.kind, _titled(text) if is_titled else text, cell.stored)]
        handout += [(number, cell) for cell in made]
    return handout


def _rules_by_cell(
    cells: list[Cell], tasks_of_cell: dict[int, list[str]], edition: Edition
) -> defaultdict[int, list[str]]:
    """The rules of all tasks close the first text, and a task's own the text above its answer."""
    texts = [
        number
        for number, cell in enumerate(cells)
        if cell.kind == "markdown" and not markup.solution_blocks(cell.source)
    ]
    added = defaultdict(list)
    marked = [task for task in edition.tasks.values() if not isinstance(task, ManualTask)]
    if texts and marked:
        added[texts[0]].append(rules.of_assignment(marked))
    for check, names in tasks_of_cell.items():
        for name in names:
            code = (k for k in range(check) if cells[k].kind == "code")
            answers = (k for k in code if markup.solution_blocks(cells[k].source))
            answer = max((k for k in answers if defines(cells[k].source, name)), default=check)
            above = [number for number in texts if number < answer]
            if above and (own := rules.of_task(edition.tasks[name])):
                added[above[-1]].append(own)
    return added


def setup_source(assignment: Assignment, checks: Iterable[Check], files: list[str]) -> str:
    title = assignment.title
    quoted = f'"{title}"' if title.isprintable() and not set(title) & set('"\\') else repr(title)
    lines = ["# @title Run this cell too. It holds the data for the checks."]
    lines += ["from lincls.course import SelfCheck", "", "check = SelfCheck(", f"    {quoted},"]
    # One line, however long: a click unfolds the cell, which must not then fill the screen.
    lines += ["    globals(),", f'    """{packing.pack(checks)}""",']
    lines += [f"    format={packing.FORMAT},", f"    seconds={assignment.seconds:g},"]
    tops = sorted({name.partition("/")[0] for name in files})
    return "\n".join([*lines, *[f"    files={tops},"] * bool(tops), ")"])


def digest_of_numbers(cells: list[Cell], edition: Edition) -> str:
    """Of the numbers that a student is shown, so that it moves with them and not with the words."""
    texts = [markup.without_solutions(cell, {}) for cell in cells if cell.kind != "code"]
    places = sorted({found[0] for text in texts for found in markup.PLACEHOLDER.finditer(text)})
    shown = [markup.filled(place, edition.drawn) for place in places]
    shown += [_literal(value) for given in edition.given.values() for value in given.values()]
    numbers = [
        [f"{float(n):.8g}" for n in NUMBER.findall(text.replace("−", "-"))] for text in shown
    ]
    return hashlib.sha256(repr(sorted(filter(None, numbers))).encode()).hexdigest()[:6]


def _titled(code: str) -> str:
    """Of a folded cell, Colab shows only an "@title". Its first comment becomes that."""
    return re.sub(r"\A# (?!@title)", "# @title ", code)


def _assignments(given: dict[str, Any]) -> str:
    lines = "\n".join(f"{name} = {_literal(value)}" for name, value in given.items())
    libraries = [("np.", "import numpy as np\n"), ("pd.", "import pandas as pd\n")]
    imports = "".join(line for prefix, line in libraries if prefix in lines)
    return f"{imports}\n{lines}".strip()


def _literal(value: Any) -> str:
    if frames.is_table(value):
        content = value.to_dict("list") if value.ndim == 2 else value.tolist()
        return f"pd.{type(value).__name__}({_literal(content)}, {_literal(value.index.tolist())})"
    match value:
        case np.ndarray():
            return f"np.array({_literal(value.tolist())})"
        case np.generic():
            return _literal(value.item())
        case float() if not np.isfinite(value):
            return f"float('{value}')"
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case tuple():
            return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
        case dict():
            return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
        case None | int() | float() | str():
            return repr(value)
    raise CourseError(
        f"give takes numbers, text, arrays and tables, and not a {type(value).__name__}"
    )
