"""The markers by which a master sets its private parts off from what students get."""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache

from lincls.course.errors import CourseError
from lincls.course.notebooks import WRITTEN_STUB, Cell, defines

SOLUTION_MARK = re.compile(r"^(\s*)#+\s*(BEGIN|END)[\s_-]*SOLUTION\W*$", re.IGNORECASE)
PRIVATE_MARK = re.compile(
    r"\A\s*###\s*(ASSIGNMENT|CHECK|VARIANT)\s*$", re.IGNORECASE | re.MULTILINE
)
PLACEHOLDER = re.compile(r"\{\{ *(\w+)(?::([^{} ]+))? *\}\}")
#: What otter-grader and nbgrader hide, and near misses of our own markers.
FOREIGN_MARK = re.compile(
    r"(BEGIN|END)[ _-]*(SOLUTION|HIDDEN TESTS|TESTS|PROMPT|QUESTION|MARK SCHEME)"
    r"|#\s*(SOLUTION|HIDDEN|(HASHED )?AUTOTEST)\b|\*\*SOLUTION:?\*\*|<!--\s*SOLUTION"
    r"|(?i:[^#\s]\s*#\s*solution( no prompt)?\s*$|#\s*(begin|end)[ _-]*solution\b)"
)


def private_kind(cell: Cell) -> str | None:
    found = cell.kind == "code" and PRIVATE_MARK.match(cell.source)
    return found[1].upper() if found else None


def solution_blocks(source: str) -> list[range]:
    """The lines between each pair of markers, counted from 0."""
    blocks: list[range] = []
    start = None
    for number, line in enumerate(source.split("\n")):
        if (mark := SOLUTION_MARK.match(line)) is None:
            continue
        if (mark[2].upper() == "BEGIN") != (start is None):
            raise CourseError(f"{line.strip()} is out of place; the markers must alternate")
        blocks += [] if start is None else [range(start, number)]
        start = number + 1 if start is None else None
    if start is not None:
        raise CourseError("### BEGIN SOLUTION has no ### END SOLUTION")
    return blocks


def without_solutions(cell: Cell, answers: Mapping[str, list[str]]) -> str:
    """`answers` has the name of each task, and any lines to put above its blank."""
    lines = cell.source.split("\n")
    for block in reversed(solution_blocks(cell.source)):
        stub = _stub(cell.kind, lines[block.start - 1 : block.stop], answers)
        lines[block.start - 1 : block.stop + 1] = stub
    return "\n".join(lines)


def filled(text: str, drawn: dict[str, object]) -> str:
    """Markdown with each ``{{ name }}`` of a ### VARIANT cell replaced by its value."""

    def value_of(found: re.Match[str]) -> str:
        if found[1] not in drawn:  # Formulas have double braces too.
            return found[0]
        value = drawn[found[1]]
        if found[2]:
            try:
                return format(value, found[2])
            except (TypeError, ValueError):
                raise CourseError(f"{found[0]} is no format for a {type(value).__name__}") from None
        value = value.tolist() if hasattr(value, "tolist") else value
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    return PLACEHOLDER.sub(value_of, text)


def without_markers(source: str) -> str:
    return "\n".join(line for line in source.split("\n") if not SOLUTION_MARK.match(line))


def require_no_foreign_marks(student_cell: Cell) -> None:
    """What another tool would have hidden must not reach students unnoticed."""
    for line in student_cell.source.split("\n"):
        if FOREIGN_MARK.search(line[:2000]):
            raise CourseError(
                f"this is not a marker that lincls knows: {line.strip()}. "
                "Put a solution between ### BEGIN SOLUTION and ### END SOLUTION"
            )


def _stub(kind: str, marker_and_lines: list[str], answers: Mapping[str, list[str]]) -> list[str]:
    if kind != "code":
        return [WRITTEN_STUB]
    marker, *lines = marker_and_lines
    first_line = next((line for line in lines if line.strip()), "")
    if indent := re.split(r"\S", first_line)[0] or re.split(r"\S", marker)[0]:
        return [f"{indent}raise NotImplementedError  # Replace this line with your code."]
    assigned = _assigned_by("\n".join(lines))
    asked = [name for name in answers if name in assigned]
    stubs = [line for name in asked for line in [*answers[name], f"{name} = ...  # Your answer."]]
    return stubs or ["# Your code here."]


@lru_cache(maxsize=256)  # Every student's variant has the same cells.
def _assigned_by(code: str) -> set[str]:
    try:
        nodes = ast.walk(ast.parse(code))
    except SyntaxError:  # It has magics.
        return {name for name in re.findall(r"\w+", code) if defines(code, name)}
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
