"""What one statement of a notebook does with names, as far as its text shows."""

import ast
from dataclasses import dataclass, field
from enum import IntEnum

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SHOWING = ("print", "display")
#: It follows each check in a handout. A fresh kernel has no ``check`` that could say this itself.
GUARD = ' if "check" in globals() else print("Run the cells above first.")'
#: It opens a paragraph that a handout adds to a statement.
RULES = "**Rules.**"


class Binding(IntEnum):
    """How much a way of giving a name its value looks like giving an answer."""

    #: The variable of a loop, ``with ... as``, ``del``, or the handout's unwritten code.
    INCIDENTAL = 0
    #: Inside a loop, by unpacking, by an import, or from its own value, as ``+=`` does.
    WORKING = 1
    #: ``name = ...``, ``name[k] = ...`` or ``def name``.
    PLAIN = 2


@dataclass
class Statement:
    binds: dict[str, Binding] = field(default_factory=dict)
    #: Those of `binds` that are changed in place, or only perhaps, and so keep their past.
    changes: set[str] = field(default_factory=set)
    #: The names that it reads when it runs. The body of a function is read later.
    reads: set[str] = field(default_factory=set)
    #: Whether it does no more than show a value.
    is_display: bool = False
    #: The task that it checks, if it is ``check("name")``.
    checks: str | None = None

    @staticmethod
    def of(node: ast.stmt) -> "Statement":
        match node:
            case ast.Expr(ast.IfExp(ast.Compare(ast.Constant("check")), guarded)):
                node = ast.Expr(guarded)
        statement = Statement()
        statement._read(node, Binding.PLAIN)
        if not isinstance(node, (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom, *SCOPES)):
            statement.changes |= statement.binds.keys() - _loop_variables(node)
        for name in statement.binds.keys() & statement.reads - statement.changes:
            statement.binds[name] = min(statement.binds[name], Binding.WORKING)  # x = sorted(x)
        match node:
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), *_])):
                statement.checks = name
            case ast.Expr(ast.Call(ast.Name(function))):
                statement.is_display = function in SHOWING
            case ast.Expr(value):
                statement.is_display = not isinstance(value, ast.Call)
            case ast.Assert():
                statement.is_display = True
        return statement

    def _read(self, node: ast.AST, binding: Binding) -> None:
        children = list(ast.iter_child_nodes(node))
        match node:
            case ast.Name(name, ast.Load()):
                self.reads.add(name)
            case ast.Name(name, context):
                self.binds[name] = Binding.INCIDENTAL if isinstance(context, ast.Del) else binding
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.binds[node.name] = Binding.INCIDENTAL if _is_unwritten(node) else binding
                children = [child for child in children if not isinstance(child, ast.stmt)]
            case ast.Lambda():
                children = [node.args]
            case ast.alias(name, asname):
                self.binds[asname or name.partition(".")[0]] = Binding.WORKING
            case ast.For(target) | ast.withitem(_, target) if target:
                self._read(target, Binding.INCIDENTAL)
                children.remove(target)
                binding = Binding.WORKING
            case ast.While() | ast.Tuple() | ast.List():
                binding = min(binding, Binding.WORKING)
            case (
                ast.AugAssign(target)
                | ast.Subscript(target, ctx=ast.Store())
                | ast.Attribute(target, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(target)))
            ) if name := _root(target):
                is_assigned = isinstance(node, ast.Subscript | ast.Attribute)
                self.binds[name] = binding = (
                    binding if is_assigned else min(binding, Binding.WORKING)
                )
                self.changes.add(name)
                self.reads.add(name)
            case _ if isinstance(node, COMPREHENSIONS):
                inner = Statement()
                for child in children:
                    inner._read(child, binding)
                self.reads |= inner.reads - inner.binds.keys()
                return
        for child in children:
            self._read(child, binding)


def _root(node: ast.expr) -> str:
    """The ``a`` of ``a.b[0]``."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _loop_variables(node: ast.stmt) -> set[str]:
    target = ast.walk(node.target) if isinstance(node, ast.For) else ()
    return {part.id for part in target if isinstance(part, ast.Name)}


def _is_unwritten(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(_is_unwritten(part) for part in node.body if isinstance(part, ast.FunctionDef))
    match node.body[-1]:
        case ast.Raise(ast.Name("NotImplementedError")):
            return not any(isinstance(part, ast.Return) for part in ast.walk(node))
    return False
