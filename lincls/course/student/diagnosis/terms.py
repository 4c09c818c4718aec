"""Changes that put in or take out a term, a factor or a variable. There are many of them."""

import ast
from collections.abc import Iterator

from lincls.course.student.diagnosis.edits import Edit, edit
from lincls.course.student.diagnosis.source import Source, altered, built, called

#: A nan fails every comparison, and so could mend a test by chance. asarray_chkfinite refuses it.
WRAPPINGS = {
    "-E": ("sign", "{} has the wrong sign."),
    "E.T": ("axis", "{} needs to be transposed."),
    "E[:, None]": (
        "shape",
        "{} is lined up with the columns, but goes with the rows. Make it a column with [:, None].",
    ),
    "E - 1": ("off by one", "{} is too large by one."),
    "E + 1": ("off by one", "{} is too small by one."),
    "1 - E": ("formula", "{} is needed as its complement: 1 minus it."),
    "2 * E": ("factor", "A factor 2 is missing at {}."),
    "E / 2": ("factor", "A factor ½ is missing at {}."),
    "E ** 2": ("formula", "{} needs to be squared."),
    "__np__.asarray_chkfinite(__np__.sqrt(E))[()]": ("formula", "The square root of {} is needed."),
    "abs(E)": ("sign", "{} can be negative, and its absolute value is needed."),
    "__np__.maximum(E, 0)": ("formula", "{} can be negative, and must be cut off at 0."),
    "E > 0": ("labels", "{} is used as if it held 0 and 1, or true and false. Compare it first."),
    "__np__.asarray_chkfinite(__np__.log(E))[()]": ("formula", "The logarithm of {} is needed."),
    "__np__.exp(E)": ("formula", "The exponential of {} is needed."),
    "1 / E": ("formula", "The reciprocal of {} is needed."),
    "__np__.sum(E)": ("shape", "The entries of {} have yet to be added up."),
    "__np__.mean(E)": ("shape", "The entries of {} have yet to be averaged."),
    "__np__.sort(E)": ("order", "{} is needed in rising order."),
    "__np__.unique(E)": ("ties", "{} has equal values more than once, and each is needed once."),
    "E[::-1]": ("order", "{} is in the opposite order."),
    "E / __np__.linalg.norm(E)": ("factor", "{} has yet to be brought to length 1."),
    "E - E.mean(axis=0)": ("offset", "{} has yet to be centred."),
}
#: With another variable V.
JOININGS = {
    "E * V": ("factor", "The factor `V` is missing at {}."),
    "E * V[:, None]": ("factor", "The factor `V`, row by row, is missing at {}."),
    "E / V": ("factor", "{} has yet to be divided by `V`."),
    "E / len(V)": ("factor", "{} has yet to be divided by the length of `V`."),
    "E * len(V)": ("factor", "{} is too small by a factor, the length of `V`."),
    "E - V": ("offset", "`V` has yet to be subtracted from {}."),
    "E + V": ("offset", "`V` has yet to be added to {}."),
    "E / __np__.linalg.norm(V)": ("factor", "{} has yet to be divided by the norm of `V`."),
}


def replacing_edits(source: Source) -> Iterator[Edit]:
    """Another number or variable in a place, or a term less."""
    for node in source.nodes:
        match node:
            case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
                yield from _of_number(node, number, source)
            case ast.Subscript(ast.Name() as whole, _, ast.Load()):
                yield edit("index", "{} is only a part, and all of it is needed.", node, whole)
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Pow | ast.MatMult):
            is_sum = isinstance(node.op, ast.Add | ast.Sub)
            for kept, dropped in ((node.left, node.right), (node.right, node.left)):
                words = f"In {{}}, {source.quote(dropped)} does not belong there."
                yield edit("offset" if is_sum else "factor", words, node, kept)
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
            turned = altered(node, elts=node.elts[::-1])
            yield edit("order", "The names {} are in the wrong order.", node, turned)
    names = [n for n in source.nodes if isinstance(n, ast.Name) and n.id in source.variables]
    read = [node for node in names if isinstance(node.ctx, ast.Load)]
    for node in read:
        for other in (name for name in source.variables if name != node.id):
            words = f"In {{}}, `{node.id}` is the wrong variable: `{other}` is needed."
            yield edit("formula", words, node, altered(node, id=other), source.parent[node])
    for place, one in enumerate(source.variables):
        for other in source.variables[:place]:
            swap = {one: other, other: one}
            changes = {node: altered(node, id=swap[node.id]) for node in read if node.id in swap}
            words = f"`{other}` and `{one}` have changed places."
            yield Edit("order", words, source.tree, dict(changes.items()))


def wrapping_edits(source: Source) -> Iterator[Edit]:
    for template, (kind, words) in WRAPPINGS.items():
        for node in _quantities(source):
            yield Edit(kind, *_located(words, node, source), {node: built(template, node, E=node)})


def selecting_edits(source: Source) -> Iterator[Edit]:
    """An index that the code has elsewhere, or an unused argument, in a new place."""
    subscripts = [node for node in source.nodes if isinstance(node, ast.Subscript)]
    indices = {ast.unparse(node.slice) for node in subscripts if not _is_fixed(node.slice)}
    for node in _quantities(source):
        is_selected = isinstance(source.parent[node], ast.Subscript)
        for index in sorted(indices) if isinstance(node, ast.Name) and not is_selected else ():
            words = f"{{}} is taken whole, but must be taken at `[{index}]`."
            new = built(f"E[{index}]", node, E=node)
            yield Edit("index", *_located(words, node, source), {node: new})
        for name in source.unused:
            yield edit(
                "argument", f"{{}} stands where `{name}` is needed.", node, built(name, node)
            )


def joining_edits(source: Source) -> Iterator[Edit]:
    """An argument that is never used is the likeliest to be missing."""
    subscripts = (node for node in source.nodes if isinstance(node, ast.Subscript))
    rounds = {node.slice.id for node in subscripts if isinstance(node.slice, ast.Name)}
    entries = [f"{name}[{index}]" for name in source.parameters for index in sorted(rounds)]
    names = dict.fromkeys(source.unused + source.variables + entries)
    for place, (template, (kind, words)) in enumerate(JOININGS.items()):
        for name in names if place == 0 else source.parameters:
            named = words.replace("`V`", f"`{name}`")
            for node in _quantities(source):
                new = built(template.replace("V", name), node, E=node)
                yield Edit(kind, *_located(named, node, source), {node: new})


def _is_fixed(index: ast.AST) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(index))


def _of_number(node: ast.Constant, value: float, source: Source) -> Iterator[Edit]:
    parent = source.parent[node]
    match parent:
        case ast.Compare(_, [ast.Eq() | ast.NotEq()]) if value == 0:
            words = "{} looks for the label 0, but the labels are −1 and +1."
            yield edit("labels", words, node, altered(node, value=-1), parent)
    while not isinstance(parent, ast.stmt | ast.Call | ast.Subscript | ast.Compare | ast.BinOp):
        parent = source.parent[parent]
    is_place = isinstance(parent, ast.Subscript) or ast.unparse(parent).startswith("range(")
    for other in dict.fromkeys(
        [value - 1, value + 1, 0, 1, -1, 2, 0.5, float("inf"), -float("inf")]
    ):
        is_dropped = other == 0 and isinstance(parent, ast.BinOp)  # That has words of its own.
        if other != value and not is_dropped:
            kind, words = "formula", f"The number {value:g} in {{}} is not the right one."
            if is_place and abs(other - value) == 1:
                kind, words = "off by one", "{} is off by one."
            yield edit(kind, words, node, altered(node, value=other), parent)
    for name in source.unused:
        words = f"In {{}}, the fixed number {value:g} stands where `{name}` is needed."
        yield edit("argument", words, node, built(name, node), parent)


def _quantities(source: Source) -> Iterator[ast.AST]:
    """Outer expressions first: a factor that a product lacks is missing from all of it."""
    for node in reversed(source.nodes):
        parent = source.parent.get(node)
        if isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(parent, ast.Expr):
            continue
        if called(node) in ("range", "zip", "enumerate"):
            continue
        is_variable = isinstance(node, ast.Name) and node.id in source.variables
        is_field = isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
        if is_variable or is_field or isinstance(node, ast.BinOp | ast.Call | ast.Subscript):
            yield node


def _located(words: str, node: ast.AST, source: Source) -> tuple[str, ast.AST]:
    """A bare name may stand in many places, so it is shown with what is around it."""
    if isinstance(node, ast.Name):
        return "In {}: " + words.replace("{}", f"`{node.id}`"), source.parent[node]
    return words, node
