"""The student's own code as a tree, and a way to run it with some of its nodes replaced."""

import ast
import linecache
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType
from typing import Any

from lincls.course.student.surroundings import is_own, reached_from
from lincls.course.student.wording import ordinal

#: For a node, what takes its place: another, or in a block any number of statements.
Changes = Mapping[ast.AST, ast.AST | list[ast.stmt]]


class Source:
    """One function or method."""

    def __init__(self, function: FunctionType, tree: ast.FunctionDef, text: str) -> None:
        self.function, self.tree, self._text = function, tree, text
        self.nodes = [node for statement in tree.body for node in _inner_first(statement)]
        self.parent = {kid: node for node in ast.walk(tree) for kid in ast.iter_child_nodes(node)}
        self.parameters = [a.arg for a in tree.args.args if a.arg != "self"]
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        self.read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        stored = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        self.variables = list(dict.fromkeys(self.parameters + stored))
        self.unused = [name for name in self.parameters if name not in self.read]

    def quote(self, node: ast.AST) -> str:
        """As the student wrote it. Of a block, only its first line."""
        text = ast.get_source_segment(self._text, node) or ast.unparse(node)
        return quoted(text.split("\n")[0] if hasattr(node, "orelse") else text)

    def locate(self, node: ast.AST) -> str:
        """Its quotation, and what tells it from other code in the function that reads alike."""
        twins, around = self._reading_as(node), node
        if len(twins) < 2:
            return self.quote(node)
        while not isinstance(around, ast.stmt):
            around = self.parent[around]
            is_shown = ast.unparse(node) in ast.unparse(around).split("\n")[0]
            if sum(part in twins for part in ast.walk(around)) > 1 or "…" in self.quote(around):
                break
            if is_shown and self._reading_as(around) == [around]:
                return f"{self.quote(node)} within {self.quote(around)}"
        return f"{self.quote(node)} (the {ordinal(twins.index(node) + 1)} of {len(twins)})"

    def _reading_as(self, node: ast.AST) -> list[ast.AST]:
        """In the order of the text."""
        code = ast.unparse(node)
        alike = [n for n in self.nodes if type(n) is type(node) and ast.unparse(n) == code]
        return sorted(alike, key=lambda n: (getattr(n, "lineno", 0), getattr(n, "col_offset", 0)))

    def is_global_data(self, name: str) -> bool:
        value = self.function.__globals__.get(name)
        is_data = isinstance(value, int | float | list | tuple) or hasattr(value, "shape")
        return is_data and not hasattr(value, "__name__") and name not in self.variables

    @contextmanager
    def changed(self, changes: Changes, **names: Any) -> Iterator[None]:
        """For a while the function itself is changed, so that all who call it see that.

        The new code may read these `names`.
        """
        before = []
        for old, new in changes.items():
            parent = self.parent[old]
            for field, value in list(ast.iter_fields(parent)):
                if value is old or (isinstance(value, list) and old in value):
                    before.append((parent, field, value))
                    setattr(parent, field, _with(value, old, new))
        usual, scope = self.function.__code__, self.function.__globals__
        scope.update(names)
        try:
            with suppress(SyntaxError, ValueError, TypeError):  # The change makes no sense.
                module = compile(ast.Module([self.tree], []), usual.co_filename, "exec")
                codes = [code for code in module.co_consts if isinstance(code, CodeType)]
                self.function.__code__ = codes[-1]
            yield
        finally:
            self.function.__code__ = usual
            for name in names:
                scope.pop(name, None)
            for parent, field, value in reversed(before):
                setattr(parent, field, value)


def sources_of(answer: Any, other_tasks: Sequence[str]) -> list[Source]:
    """The answer and the helpers in its cell. Those elsewhere may not be the student's."""
    own = own_functions(answer)
    methods = vars(answer).values() if isinstance(answer, type) else [answer]
    first = [function for function in own if any(function is method for method in methods)]
    if not first:
        return []
    file = first[0].__code__.co_filename
    text = "".join(linecache.getlines(file))
    try:
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    except SyntaxError:
        return []
    trees = {(_first_line(node), node.name): node for node in nodes}
    return [
        Source(function, trees[key], text)
        for function in dict.fromkeys(first + own)
        if (code := function.__code__).co_filename == file and code.co_name not in other_tasks
        if (key := (code.co_firstlineno, code.co_name)) in trees
    ]


def own_functions(answer: Any) -> list[FunctionType]:
    return [f for f in reached_from([answer]) if type(f) is FunctionType and is_own(f)]


def built(template: str, at: ast.AST, **parts: ast.AST) -> Any:
    """The template's expression or statement, with these nodes for the names in capitals."""

    class Filling(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            if isinstance(node, ast.Name) and node.id in parts:
                return parts[node.id]
            return ast.copy_location(self.generic_visit(node), at)

    statement = ast.parse(template).body[0]
    return Filling().visit(statement.value if isinstance(statement, ast.Expr) else statement)


def altered(node: Any, **fields: Any) -> Any:
    """A shallow copy with other values in these fields."""
    return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | fields), node)


def called(node: ast.AST) -> str:
    """The "sum" of ``sum(x)``, ``np.sum(x)`` and ``x.sum()``; empty for anything but a call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""


def quoted(code: str) -> str:
    code = " ".join(code.split()).removesuffix(":")
    return f"`{code}`" if len(code) <= 80 else f"`{code[:76]} …`"


def _first_line(node: ast.FunctionDef) -> int:
    return node.decorator_list[0].lineno if node.decorator_list else node.lineno


def _with(value: Any, old: ast.AST, new: Any) -> Any:
    if value is old:
        return new
    place = value.index(old)
    return [*value[:place], *(new if isinstance(new, list) else [new]), *value[place + 1 :]]


def _inner_first(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield from _inner_first(child)
    yield node
