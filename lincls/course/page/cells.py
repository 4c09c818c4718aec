"""A cell of a page's notebook, and what its text shows that it does with names."""

import ast
from dataclasses import dataclass, field
from functools import lru_cache
from symtable import SymbolTable, symtable
from typing import Literal

from lincls.course.sandbox import syntax
from lincls.course.student.statements import SCOPES, Statement

#: Stands for the state that ``random`` and ``np.random.rand`` share among all cells.
RANDOM = "<random>"
DEFINITIONS = (ast.Import, ast.ImportFrom, *SCOPES)
#: The first six are code. An "own" cell is one that the student has added.
Role = Literal["installer", "checks", "given", "answer", "check", "own", "written", "text"]


@dataclass(frozen=True)
class PageCell:
    #: For an answer or a check, it outlasts changes to the set.
    id: str
    role: Role
    source: str
    #: The task that it answers or checks.
    task: str = ""
    #: What it needs that only a notebook has, and whether the task's test needs that too.
    lacks: list[str] = field(default_factory=list)
    test_lacks: bool = False

    @property
    def outline(self) -> "Outline":
        return outline_of(self.source if self.role in ("given", "answer", "own") else "")


@dataclass
class Outline:
    nodes: list[ast.stmt] = field(default_factory=list)
    #: The names that it may set or change, and those that it sets anew unless it fails.
    binds: set[str] = field(default_factory=set)
    settles: set[str] = field(default_factory=set)
    #: Those of `binds` that are not just modules, functions or classes.
    data: set[str] = field(default_factory=set)
    #: What it reads as it runs, what of that before it has set it, and what its functions read.
    reads: set[str] = field(default_factory=set)
    inputs: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)

    @property
    def only_defines(self) -> bool:
        return all(isinstance(node, DEFINITIONS) for node in self.nodes)

    @property
    def may_print(self) -> bool:
        code = (node for node in self.nodes if not isinstance(node, DEFINITIONS))
        return any(isinstance(part, ast.Expr) for node in code for part in ast.walk(node))


@lru_cache(maxsize=512)
def outline_of(source: str) -> Outline:
    outline = Outline(syntax.one_by_one(ast.parse(syntax.contained(source)).body))
    for node in outline.nodes:
        statement, (read, written) = Statement.of(node), globals_within(node)
        binds = statement.binds.keys() | written | set(filter(None, [statement.checks]))
        if _draws(node):
            read.add(RANDOM)
        if isinstance(node, SCOPES) or any(isinstance(n, ast.Lambda) for n in ast.walk(node)):
            outline.reads_later |= read | written
        reads = statement.reads | (set() if isinstance(node, ast.FunctionDef) else read)
        outline.reads |= reads
        outline.inputs |= reads - outline.settles - _loop_variables(node)
        outline.binds |= binds
        if isinstance(node, (ast.Assign, *DEFINITIONS)):
            outline.settles |= statement.binds.keys() - statement.changes
        is_method_call = isinstance(node, ast.Expr)  # Perhaps of a module.
        outline.data |= written if isinstance(node, DEFINITIONS) or is_method_call else binds
    return outline


def globals_within(node: ast.stmt) -> tuple[set[str], set[str]]:
    """The global names that the functions and classes in a statement read, and that they set."""
    try:
        waiting: list[SymbolTable] = symtable(ast.unparse(node), "", "exec").get_children()
    except SyntaxError:  # It will fail when it is run.
        waiting = []
    read, written = set[str](), set[str]()
    for table in waiting:
        waiting += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global():
                (written if symbol.is_assigned() else read).add(symbol.get_name())
    return read, written


def _loop_variables(node: ast.stmt) -> set[str]:
    targets = [loop.target for loop in ast.walk(node) if isinstance(loop, ast.For)]
    return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}


def _draws(node: ast.stmt) -> bool:
    for part in ast.walk(node):
        match part:
            case ast.Attribute(ast.Attribute(_, "random") | ast.Name("random"), name):
                if name not in ("default_rng", "Generator", "RandomState"):
                    return True
    return False
