"""Reads the cells of a notebook file, and forgives whatever else is amiss in it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from lincls.course.errors import CourseError

KINDS = {kind: kind for kind in ("code", "markdown", "raw")}
#: Its second group is the title of the assignment that a notebook is for.
TITLE = re.compile(r"""\b(?:SelfCheck|Assignment)\(\s{0,20}(["'])(.{1,300}?)\1,""")
WRITTEN_STUB = "*Your answer here.*"


class DamagedNotebookError(CourseError):
    """The file begins as a notebook does, but cannot be read."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    #: The cell as the file has it.
    stored: dict[str, Any] = field(default_factory=dict, compare=False)


def read_cells(content: bytes) -> list[Cell]:
    return read_notebook(content)[0]


def read_notebook(content: bytes) -> tuple[list[Cell], tuple[int, ...] | None]:
    """The cells, and the version of Python if the metadata give it: editors often drop them."""
    try:
        stored = json.loads(content)
        cells = [
            Cell(KINDS[cell["cell_type"]], "".join(cell.get("source", "")), cell)
            for cell in stored["cells"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        if begins_as_notebook(content):
            raise DamagedNotebookError("the notebook is damaged or cut short") from None
        raise CourseError("the file is not a Jupyter notebook") from None
    try:
        major, minor = stored["metadata"]["language_info"]["version"].split(".")[:2]
        return cells, (int(major), int(minor))
    except (ValueError, KeyError, TypeError, AttributeError):
        return cells, None


def begins_as_notebook(content: bytes) -> bool:
    return bool(re.search(rb'"(cells|nbformat)"\s*:', content[:4096]))


def code_of(cells: list[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.kind == "code"]


def defines(source: str, name: str) -> bool:
    """Whether a cell seems to define `name`. It need not be valid Python."""
    name = re.escape(name)
    return bool(re.search(rf"\bdef {{1,9}}{name}\b|\b{name}\b[\w, ]{{0,80}}[:=](?!=)", source))
