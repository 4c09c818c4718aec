"""Finds a student's work in a notebook, and the place in the page for each piece of it."""

import ast
import re
from dataclasses import dataclass, field

from lincls.course.errors import CourseError
from lincls.course.notebooks import TITLE, WRITTEN_STUB, Cell, code_of, read_cells
from lincls.course.page.borrowing import borrowed
from lincls.course.page.cells import Outline, PageCell, outline_of
from lincls.course.student.statements import GUARD

#: The titles that sets had in earlier releases, and those that they have now.
RENAMED = {
    "Stochastic gradient": "Stochastic gradient descent",
    "Making SG work": "Making SGD work",
}
HANDED_OUT = re.compile(r"cell-\d+")
BLANK = re.compile(r"# (Your answer|Your code here|Replace this line with your code)\.")
CHECK = re.compile(r"""check(?:\(["'](\w+)["'][^()]*\)|\.progress\(\))""")


@dataclass
class Loaded:
    #: By the id of the handout's cell.
    answers: dict[str, str] = field(default_factory=dict)
    #: The student's other cells. Each has a `tray`: "before ID", "after ID" or "end".
    added: list[dict[str, str]] = field(default_factory=list)
    is_another_edition: bool = False


@dataclass
class Offer:
    """What another set's notebook has for answers that are blank. It replaces no work."""

    other_set: str
    answers: dict[str, str]


def work_in(
    content: bytes, handout: list[PageCell], title: str, work: list[PageCell]
) -> Loaded | Offer:
    cells = read_cells(content)
    cells = [Cell(cell.kind, cell.source.replace("\r\n", "\n"), cell.stored) for cell in cells]
    if (other := _set_of(cells, handout, title)) != title:
        return _offer(cells, handout, work, other)
    ours = {cell.source.strip() for cell in handout}
    # The same edition has every cell that is not to be edited, or at least its checks.
    checks = next(cell.source.strip() for cell in handout if cell.role == "checks")
    is_same = any(cell.source.strip() == checks for cell in cells)
    loaded = Loaded(is_another_edition=not is_same)
    places = _places(cells, handout, is_same)
    waiting: list[dict[str, str]] = []
    tray = ""
    for k, cell in enumerate(cells):
        if place := places.get(k):
            for added in waiting:
                added["tray"] = f"before {place.id}"
            waiting, tray = [], f"after {place.id}" * (place.role == "check")
            if place.role != "check":
                loaded.answers[place.id] = _answer(cell, place)
        elif cell.source.strip() in ours or not (kind := _kept_as(cell, handout, is_same)):
            tray = ""
        else:
            loaded.added.append({"kind": kind, "source": cell.source, "tray": tray or "end"})
            waiting += loaded.added[-1:] * (not tray)
    return loaded


def _set_of(cells: list[Cell], handout: list[PageCell], title: str) -> str:
    """Its set's present title. Shared names prove nothing: other sets and chapters have some."""
    code = code_of(cells)
    if any(source.lstrip().startswith("### ASSIGNMENT") for source in code):
        raise CourseError("it is a master with the solutions, and not a student's notebook")
    if found := TITLE.search("\n".join(code)):
        return RENAMED.get(found[2], found[2])
    # The cell with the title may have been deleted.
    if _tasks_of(cells) == {cell.task for cell in handout} - {""}:
        return title
    raise CourseError(f"it is not a notebook of exercises, and this page has the set “{title}”")


def _tasks_of(cells: list[Cell]) -> set[str]:
    return set(filter(None, map(checked_by, cells)))


def _offer(cells: list[Cell], handout: list[PageCell], work: list[PageCell], other: str) -> Offer:
    if answers := borrowed(cells, _tasks_of(cells), handout, work):
        return Offer(other, answers)
    raise CourseError(f"it is the set “{other}”, and has none of the functions that are blank here")


def _places(cells: list[Cell], handout: list[PageCell], is_same: bool) -> dict[int, PageCell]:
    """The handout's answers and checks, by the numbers of the cells that stand for them."""
    checks = {task: k for k, cell in reversed(list(enumerate(cells))) if (task := checked_by(cell))}
    places = {checks[c.task]: c for c in handout if c.role == "check" and c.task in checks}
    for number, place in enumerate(handout):
        if place.role not in ("answer", "written"):
            continue
        kind = "code" if place.role == "answer" else "markdown"
        free = [k for k, cell in enumerate(cells) if cell.kind == kind and k not in places]
        found = [k for k in free if is_same and _id(cells[k]) == f"cell-{number}"]
        if kind == "code":
            names = place.outline.binds & {place.task} or place.outline.binds
            binders = [k for k in free if names & outline_of(cells[k].source).binds]
            # A change to the wording alone may have moved the ids.
            found = [k for k in found if k in binders or not binders]
            found = found or [k for k in binders if k < checks.get(place.task, 0)] or binders[:1]
        elif question := place.source.partition(WRITTEN_STUB)[0].strip():
            found = [k for k in free if cells[k].source.startswith(question)] or found
        places |= dict.fromkeys(found[-1:], place)
    return places


def _answer(cell: Cell, place: PageCell) -> str:
    if place.role == "answer":
        return place.source if _is_blank(cell.source) else cell.source
    question, _, ending = place.source.partition(WRITTEN_STUB)
    return cell.source.removeprefix(question).removesuffix(ending).replace(WRITTEN_STUB, "")


def _kept_as(cell: Cell, handout: list[PageCell], is_same: bool) -> str | None:
    """The kind of cell in which it is kept, or None if there is nothing of the student's in it."""
    is_old = not is_same and HANDED_OUT.fullmatch(_id(cell))
    if not cell.source.strip() or (is_old and cell.kind != "code"):
        return None
    if cell.kind != "code":
        return cell.kind
    is_frame = TITLE.search(cell.source) or "def _install_lincls" in cell.source
    if is_frame or checked_by(cell) is not None or _is_blank(cell.source):
        return None
    if not is_old:
        return "code"
    outline, given = outline_of(cell.source), [c.outline for c in handout if c.role == "given"]
    if "source_hidden" in str(cell.stored.get("metadata")) or _code(outline) <= _code(*given):
        return None
    # The data of another edition must not replace those of this one.
    return "raw" if any(outline.data & other.data for other in given) else "code"


def checked_by(cell: Cell) -> str | None:
    """The task of a cell that only checks; "" if it shows the progress."""
    found = cell.kind == "code" and CHECK.fullmatch(cell.source.strip().removesuffix(GUARD))
    return (found[1] or "") if found else None


def _is_blank(source: str) -> bool:
    """Whether it has only the handout's blanks, of whichever edition."""
    nodes = outline_of(source).nodes
    return len(nodes) == source.count("#") == len(BLANK.findall(source)) > 0 and all(
        map(_is_unwritten, nodes)
    )


def _is_unwritten(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(value=ast.Constant(value)):
            return value is Ellipsis
        case ast.FunctionDef(body=[ast.Raise()]):
            return True
    return False


def _code(*outlines: Outline) -> set[str]:
    return {ast.dump(node) for outline in outlines for node in outline.nodes}


def _id(cell: Cell) -> str:
    """Colab keeps it in the metadata."""
    metadata = cell.stored.get("metadata")
    return str(cell.stored.get("id") or (isinstance(metadata, dict) and metadata.get("id")))
