"""Small changes to whole statements: their place, and whether they work in place."""

import ast
import itertools
from collections.abc import Iterator

from lincls.course.student.diagnosis.edits import Edit, edit
from lincls.course.student.diagnosis.source import Source, altered, built, called

BLOCKS = (ast.For, ast.While, ast.If)
SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr)


def copying_edits(source: Source) -> Iterator[Edit]:
    for node in source.nodes:
        match node:
            case ast.Call(ast.Attribute(_, "append"), [ast.Name() as stored]):
                words = (
                    "{} stores the array itself, which is later changed in place, and the stored "
                    "entry with it. Store a .copy()."
                )
                yield edit("aliasing", words, stored, _copy(stored), node)
            case ast.Assign(
                [ast.Name() | ast.Attribute()], ast.Name() | ast.Attribute() | ast.Subscript()
            ):
                words = (
                    "{} makes no copy: both are one array, and a change in place to either is a "
                    "change to the other. Use .copy()."
                )
                yield edit("aliasing", words, node.value, _copy(node.value), node)
            case ast.BinOp(ast.List([row]), ast.Mult(), count):
                words = "{} repeats one and the same row, so a change to it shows in all of them."
                rows = built("[ROW for _ in range(N)]", node, ROW=row, N=count)
                yield edit("aliasing", words, node, rows)
            case ast.AugAssign(ast.Name() | ast.Attribute() as target, operator, value):
                words = (
                    "{} works in place, and so also changes what was stored or named earlier. "
                    "Make a new array, as a = a + b does, or store a .copy()."
                )
                total = altered(built("0 + E", node, E=value), left=_read(target), op=operator)
                yield edit("aliasing", words, node, built("T = E", node, T=target, E=total))


def moving_edits(source: Source) -> Iterator[Edit]:
    for node in [source.tree, *source.nodes]:
        for block in (getattr(node, field, None) for field in ("body", "orelse")):
            if isinstance(block, list):
                yield from _of_neighbours(block, source)
        if isinstance(node, BLOCKS) and len(node.body) > 1:
            inside = f"{{}} stands inside {source.quote(node)}, but belongs"
            first, last = node.body[0], node.body[-1]
            yield edit(
                "loop",
                f"{inside} after it.",
                node,
                [altered(node, body=node.body[:-1]), last],
                last,
            )
            yield edit(
                "loop",
                f"{inside} before it.",
                node,
                [first, altered(node, body=node.body[1:])],
                first,
            )
        yield from _of_statement(node)


def dropping_edits(source: Source) -> Iterator[Edit]:
    for node in source.nodes:
        if isinstance(node, (*SIMPLE, ast.If)):
            words = "{} spoils a result that is right without it."
            match node:
                case ast.Assign([ast.Name(name)]) if name in source.parameters:
                    words = f"{{}} replaces the argument `{name}`, which is needed as it is given."
            yield edit("formula", words, node, built("pass", node))
        if isinstance(node, ast.If):
            yield edit(
                "comparison", "What stands under {} must be done in every case.", node, node.body
            )


def _of_neighbours(block: list[ast.stmt], source: Source) -> Iterator[Edit]:
    for first, second in itertools.pairwise(block):
        if isinstance(first, BLOCKS) and isinstance(second, SIMPLE):
            words = f"{{}} stands after {source.quote(first)}, but belongs inside it."
            yield Edit(
                "loop",
                words,
                second,
                {first: altered(first, body=[*first.body, second]), second: []},
            )
        if isinstance(second, ast.For | ast.While):
            for earlier in (s for s in block[: block.index(second)] if isinstance(s, SIMPLE)):
                words = f"{{}} must be done anew in each round of {source.quote(second)}."
                yield edit(
                    "loop", words, second, altered(second, body=[earlier, *second.body]), earlier
                )
    for early, late in itertools.combinations(block, 2):
        if not isinstance(late, ast.Return):
            words = (
                f"{{}} must come before {source.quote(early)}, which changes a value that it needs."
            )
            yield Edit("loop", words, late, {late: [], early: [late, early]})
            words = f"{{}} comes too early: it must follow {source.quote(late)}."
            yield Edit("loop", words, early, {early: [], late: [late, early]})


def _of_statement(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            words = "{} overwrites the earlier value, where it should build on it."
            for sign in "+-":
                yield edit("loop", words, node, built(f"T {sign}= E", node, T=target, E=value))
        case ast.AugAssign(target, _, value):
            words = "{} builds on the earlier value, where it should replace it."
            yield edit("loop", words, node, built("T = E", node, T=target, E=value))
        case ast.Break():
            yield edit(
                "loop",
                "{} ends the whole loop, where only this round should end.",
                node,
                built("continue", node),
            )
        case ast.Continue():
            yield edit(
                "loop",
                "{} goes on to the next round, where the loop should end.",
                node,
                built("break", node),
            )
        case ast.Expr(ast.Call(_, [ast.Name(name), *_]) | ast.BinOp(ast.Name(name)) as value):
            if called(value) != "print":
                words = "{} makes a new value and leaves the old one as it is. Assign the result."
                yield edit("aliasing", words, node, built(f"{name} = E", node, E=value))


def _copy(node: ast.AST) -> ast.AST:
    return built("__np__.copy(E) if __np__.ndim(E) else E", node, E=node)


def _read(target: ast.AST) -> ast.AST:
    return altered(target, ctx=ast.Load())
