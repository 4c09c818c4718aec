"""Takes from another set's notebook the functions and classes that this set asks for again."""

import ast
from dataclasses import dataclass
from textwrap import dedent, indent

from lincls.course.notebooks import Cell
from lincls.course.page.cells import DEFINITIONS, PageCell, globals_within, outline_of
from lincls.course.student.statements import Binding, Statement


@dataclass(frozen=True)
class Piece:
    """A statement, and the source of its cell."""

    node: ast.stmt
    source: str

    @property
    def span(self) -> slice:
        parts = [self.node, *getattr(self.node, "decorator_list", [])]
        return slice(min(part.lineno for part in parts) - 1, self.node.end_lineno)

    @property
    def text(self) -> str:
        if isinstance(self.node, ast.FunctionDef | ast.ClassDef):
            return "\n".join(self.source.split("\n")[self.span])
        return ast.unparse(self.node)  # It may share its line.

    @property
    def reads(self) -> set[str]:
        return Statement.of(self.node).reads | globals_within(self.node)[0]

    def replaced_by(self, text: str) -> str:
        lines = self.source.split("\n")
        lines[self.span] = [text]
        return "\n".join(lines)


def borrowed(
    cells: list[Cell], tasks: set[str], handout: list[PageCell], work: list[PageCell]
) -> dict[str, str]:
    """By their ids, code for answers that are blank in `work`. `tasks` are those of `cells`."""
    theirs, untouched = _definitions(cells), {(cell.id, cell.source) for cell in work}
    # A helper may not take a name that has a meaning here.
    known = set[str]().union(*(cell.outline.binds for cell in [*handout, *work]))
    answers = {}
    for cell in handout:
        if cell.role != "answer" or (cell.id, cell.source) not in untouched:
            continue
        piece = theirs.get(cell.task) if cell.task in tasks else None
        for node in cell.outline.nodes:
            if piece and type(node) is type(piece.node) and getattr(node, "name", "") == cell.task:
                blank = Piece(node, cell.source)
                texts = [*_helpers(piece, theirs, known), _fitted(piece, blank)]
                code = blank.replaced_by("\n\n\n".join(texts))
                answers[cell.id] = code.removeprefix("# Your code here.").lstrip("\n")
    return answers


def _definitions(cells: list[Cell]) -> dict[str, Piece]:
    """Written functions and classes, imports and constants. What was checked is not replaced."""
    found, checked = dict[str, Piece](), set[str | None]()
    for cell in (cell for cell in cells if cell.kind == "code"):
        for node in outline_of(cell.source).nodes:
            statement = Statement.of(node)
            checked |= {statement.checks} & found.keys()
            is_constant = isinstance(node, ast.Assign) and statement.reads <= {"np"}
            for name, binding in statement.binds.items():
                is_new = binding != Binding.INCIDENTAL and name not in checked
                if is_new and (is_constant or isinstance(node, DEFINITIONS)):
                    found[name] = Piece(node, cell.source)
    return found


def _helpers(piece: Piece, theirs: dict[str, Piece], known: set[str]) -> list[str]:
    """What it needs, in the notebook's order. Their names become `known`."""
    needed, waiting = set[str](), [piece]
    for reader in waiting:
        new = reader.reads & theirs.keys() - known
        known |= new
        needed |= new
        waiting += [theirs[name] for name in new]
    return list(dict.fromkeys(theirs[name].text for name in theirs if name in needed))


def _fitted(piece: Piece, blank: Piece) -> str:
    """What the blank says beyond the name must not be lost: its arguments, or given methods."""
    match piece.node, blank.node:
        case ast.FunctionDef(args=theirs), ast.FunctionDef(name, ours):
            if ast.dump(theirs) != ast.dump(ours):
                return f"# This task asks for {name}({ast.unparse(ours)}).\n{piece.text}"
        case ast.ClassDef(body=body), ast.ClassDef(body=methods):
            return _merged(piece, body, [Piece(method, blank.source) for method in methods])
    return piece.text


def _merged(piece: Piece, body: list[ast.stmt], methods: list[Piece]) -> str:
    """The student's class, with the methods that the blank gives whole, and those that it adds."""
    lines, added = piece.source.split("\n")[: piece.span.stop], []
    theirs = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    changes = []
    for method in methods:
        name = getattr(method.node, "name", "")
        text = indent(dedent(method.text), " " * body[0].col_offset)
        if name in theirs and Statement.of(method.node).binds[name] != Binding.INCIDENTAL:
            changes.append((Piece(theirs[name], piece.source).span, text))
        elif name and name not in theirs:
            added += ["", text]
    for span, text in sorted(changes, key=lambda change: -change[0].start):
        lines[span] = [text]
    return "\n".join(lines[piece.span.start :] + added)
