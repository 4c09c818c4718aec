"""Small changes to one expression, each of which undoes a common slip."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lincls.course.student.diagnosis.source import Changes, Source, altered, built, called
from lincls.course.student.wording import listed


@dataclass(frozen=True)
class Edit:
    kind: str
    #: They name the slip, with {} for the code at `node`. Equal words mean the same slip.
    words: str
    node: ast.AST
    changes: Changes


def edit(kind: str, words: str, old: ast.AST, new: Any, shown: ast.AST | None = None) -> Edit:
    return Edit(kind, words, shown or old, {old: new})


EQUALITY = "{} goes wrong when its two sides are equal: "
STRICT = ("ties", EQUALITY + "it must hold then too.")
LOOSE = ("ties", EQUALITY + "it must not hold then.")
TURNED = ("comparison", "{} points the wrong way.")
OPPOSITE = ("comparison", "{} tests the opposite of what is needed.")
COMPARISONS: dict[type, dict[type, tuple[str, str]]] = {
    ast.Lt: {ast.LtE: STRICT, ast.Gt: TURNED, ast.GtE: TURNED},
    ast.LtE: {ast.Lt: LOOSE, ast.GtE: TURNED, ast.Gt: TURNED},
    ast.Gt: {ast.GtE: STRICT, ast.Lt: TURNED, ast.LtE: TURNED},
    ast.GtE: {ast.Gt: LOOSE, ast.LtE: TURNED, ast.Lt: TURNED},
    ast.Eq: {ast.NotEq: OPPOSITE},
    ast.NotEq: {ast.Eq: OPPOSITE},
}
ADDS, SUBTRACTS = (
    ("sign", "{} adds where it should subtract."),
    ("sign", "{} subtracts where it should add."),
)
BOTH = ("comparison", "{} asks for both conditions, where one is enough.")
EITHER = ("comparison", "{} asks for either condition, where both are needed.")
OPERATORS: dict[type, dict[type, tuple[str, str]]] = {
    ast.Add: {ast.Sub: ADDS, ast.Mult: ("formula", "{} adds where it should multiply.")},
    ast.Sub: {ast.Add: SUBTRACTS, ast.Div: ("formula", "{} subtracts where it should divide.")},
    ast.Mult: {
        ast.Div: ("factor", "{} multiplies where it should divide."),
        ast.MatMult: (
            "shape",
            "In {}, * multiplies entry by entry. A scalar or matrix product is @.",
        ),
        ast.Add: ("formula", "{} multiplies where it should add."),
    },
    ast.Div: {
        ast.Mult: ("factor", "{} divides where it should multiply."),
        ast.FloorDiv: ("integers", "In {}, / gives a fraction where a whole number is needed: //."),
        ast.Sub: ("formula", "{} divides where it should subtract."),
    },
    ast.FloorDiv: {ast.Div: ("integers", "In {}, // cuts off the fraction. Plain division is /.")},
    ast.MatMult: {ast.Mult: ("shape", "In {}, @ sums the products. To keep them apart, use *.")},
    ast.And: {ast.Or: BOTH},
    ast.BitAnd: {ast.BitOr: BOTH},
    ast.Or: {ast.And: EITHER},
    ast.BitOr: {ast.BitAnd: EITHER},
}
#: Functions that are taken for each other, and what each gives.
CONFUSED = [
    {"sum": "a sum", "mean": "a mean", "max": "the greatest", "min": "the least"},
    {"argmin": "the place of the least", "argmax": "the place of the greatest"},
    {"minimum": "the lesser of two", "maximum": "the greater of two"},
    {"max": "the greatest of one array", "maximum": "the greater of two, entry by entry"},
    {"min": "the least of one array", "minimum": "the lesser of two, entry by entry"},
    {"max": "the greatest value", "argmax": "the place of the greatest value"},
    {"min": "the least value", "argmin": "the place of the least value"},
    {
        "log": "the natural logarithm",
        "log2": "the logarithm to base 2",
        "log10": "the logarithm to base 10",
    },
    {"log": "ln(x)", "log1p": "ln(1 + x)"},
    {"std": "the standard deviation", "var": "the variance"},
    {"mean": "the mean", "median": "the median"},
    {
        "floor": "the whole number below",
        "ceil": "the whole number above",
        "round": "the nearest whole number",
    },
    {"any": "whether one entry is true", "all": "whether all are true"},
    {"sort": "all the values, sorted", "argsort": "the sorting order", "unique": "each value once"},
    {"zeros": "zeros", "ones": "ones"},
    {"sum": "one total", "cumsum": "running totals"},
    {"dot": "a scalar or matrix product", "outer": "every product of two entries"},
    {"len": "the number of all entries", "sum": "the number of true entries"},
    {"hstack": "pieces side by side", "vstack": "pieces one below another"},
]
#: Python's own functions, and NumPy's that may have been meant.
BUILT_IN = {"int": "floor", "sorted": "sort"}
REDUCING = ("sum", "mean", "max", "min", "std", "var", "norm", "argmax", "argmin", "any", "all")
ALONG_AN_AXIS = (*REDUCING, "cumsum", "sort", "argsort", "prod", "diff", "append", "delete")
SUPERFLUOUS = {
    "abs": ("sign", "{} drops a sign that matters."),
    "sign": ("formula", "{} keeps only the sign, and the size matters too."),
    "round": ("rounding", "{} rounds, and all the digits are needed."),
    "int": ("integers", "{} cuts off a fraction that is needed."),
    "sqrt": ("formula", "{} takes a square root that does not belong there."),
    "exp": ("formula", "{} takes an exponential that does not belong there."),
    "log": ("formula", "{} takes a logarithm that does not belong there."),
    "sort": ("order", "{} sorts values whose order matters."),
    "sorted": ("order", "{} sorts values whose order matters."),
    "unique": (
        "ties",
        "{} sorts the values and drops repeated ones, which are needed as they are.",
    ),
    "clip": ("formula", "{} cuts values off, and so changes the result."),
    "sum": ("shape", "{} adds up entries that are needed one by one."),
    "mean": ("shape", "{} averages entries that are needed one by one."),
    "reshape": ("shape", "{} makes a shape that NumPy then pairs wrongly with another."),
}
TOO_FEW = {
    "range": "{} ends too soon: some cases need more rounds.",
    "linspace": "The grid {} steps over the place that is sought. Can the data tell where to look?",
}
SHUFFLES = "{} shuffles, but the task needs the order as it is given."
#: For a call by its name: a keyword, its value, and what is wrong without them and with them.
DDOF = (
    "ddof",
    "1",
    "factor",
    "divides by n. Here it must be n − 1: ddof=1.",
    "divides by n − 1. Here it must be n.",
)
FLOATS = (
    "dtype",
    "float",
    "integers",
    "makes an array of integers, which cuts off fractions. Give it dtype=float.",
    "",
)
SIDE = (
    "side",
    "'right'",
    "ties",
    "puts a value before its equals, and not after them.",
    "puts a value after its equals, and not before them.",
)
KEEPDIMS = (
    "keepdims",
    "True",
    "shape",
    "drops an axis, so that NumPy then lines the result up with the wrong one. Use keepdims=True.",
    "keeps an axis of length 1, which NumPy then pairs with every entry.",
)
KEYWORDS = {
    **dict.fromkeys(REDUCING, (KEEPDIMS,)),
    **dict.fromkeys(("std", "var"), (DDOF, KEEPDIMS)),
    **dict.fromkeys(
        ("array", "zeros_like", "ones_like", "empty_like", "full", "full_like"), (FLOATS,)
    ),
    "searchsorted": (SIDE,),
    "cov": (
        (
            "bias",
            "True",
            "factor",
            "divides by n − 1. Here it must be n: bias=True.",
            "divides by n. Here it must be n − 1.",
        ),
        ("rowvar", "False", "axis", "takes the rows for the variables. Give it rowvar=False.", ""),
    ),
}


def specific_edits(source: Source) -> Iterator[Edit]:
    families = [_of_globals, _of_comparisons, _of_operators, _of_calls]
    for family in [*families, _of_shapes, _of_matrices, _of_brackets]:
        for node in source.nodes:
            yield from family(node, source)


def refining_edits(source: Source) -> Iterator[Edit]:
    """The method is right, but carried out too coarsely."""
    for node in source.nodes:
        match node:
            case ast.Constant(float(small)) if 0 < small <= 0.01:
                words = f"The {small:g} in {{}} is too coarse for the precision that is asked for."
                for finer in (1e-12, small * 1e-6):
                    new = altered(node, value=finer)
                    yield edit("rounding", words, node, new, source.parent[node])
            case ast.Call(_, [*_, ast.Constant(int(count)) as last]) if 5 <= count <= 10_000:
                if advice := TOO_FEW.get(called(node)):
                    yield edit("rounding", advice, last, altered(last, value=20 * count), node)


def _of_globals(node: ast.AST, source: Source) -> Iterator[Edit]:
    if isinstance(node, ast.Name) and source.is_global_data(node.id):
        for name in source.variables:
            words = f"{{}} is a variable of the notebook, not of this function. Use `{name}`."
            yield edit("global", words, node, altered(node, id=name))


def _of_comparisons(node: ast.AST, source: Source) -> Iterator[Edit]:
    if not isinstance(node, ast.Compare):
        return
    for place, operator in enumerate(node.ops):
        for other, (kind, words) in COMPARISONS.get(type(operator), {}).items():
            ops = [*node.ops[:place], other(), *node.ops[place + 1 :]]
            yield edit(kind, words, node, altered(node, ops=ops))


def _of_operators(node: ast.AST, source: Source) -> Iterator[Edit]:
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        # x / 1 is only a way to drop the 1, which has words of its own.
        has_one = any(getattr(part, "value", None) == 1 for part in ast.iter_child_nodes(node))
        for other, (kind, words) in OPERATORS.get(type(node.op), {}).items():
            if not (has_one and kind == "formula"):
                yield edit(kind, words, node, altered(node, op=other()))
    match node:
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            yield edit("sign", "The minus sign in {} does not belong there.", node, operand)
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield edit(*OPPOSITE, node, operand)
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult(), right):
            kind = "sign" if isinstance(node.op, ast.Sub) else "order"
            turned = altered(node, left=right, right=left)
            yield edit(kind, "The two sides of {} are the wrong way round.", node, turned)
        case ast.BinOp(_, ast.Mult(), ast.Constant(2 | 3 | 0.5)):
            words = "{} multiplies where it should take a power, which is **."
            yield edit("formula", words, node, altered(node, op=ast.Pow()))
        case ast.BinOp(base, ast.Pow()):
            yield edit("formula", "The power in {} does not belong there.", node, base)
        case ast.IfExp(_, body, orelse):
            turned = altered(node, body=orelse, orelse=body)
            yield edit("comparison", "The two outcomes of {} are exchanged.", node, turned)


def _of_calls(node: ast.AST, source: Source) -> Iterator[Edit]:
    if not isinstance(node, ast.Call) or not (name := called(node)):
        return
    if name.startswith("log") and all(isinstance(given, ast.Constant) for given in node.args):
        return  # It is a mere number, and log2(2) would only be a way to write 1.
    arguments = node.args
    if isinstance(node.func, ast.Attribute) and not ast.unparse(node).startswith(("np.", "math.")):
        arguments = [node.func.value, *arguments]
    for group in (group for group in CONFUSED if BUILT_IN.get(name, name) in group):
        meant = BUILT_IN.get(name, name)
        for other in (other for other in group if other != meant):
            words = f"{{}} gives {group[meant]}, but the task needs {group[other]}."
            new = altered(node, func=built(f"__np__.{other}", node), args=arguments)
            if {name, other} == {"min", "max"} and isinstance(node.func, ast.Name):
                new = altered(node, func=altered(node.func, id=other))
            yield edit(
                "formula", words, node, built("int(E)", node, E=new) if name == "int" else new
            )
    if name in SUPERFLUOUS and arguments:
        yield edit(*SUPERFLUOUS[name], node, arguments[0])
    if name in ("sort", "argsort", "sorted", "unique"):
        yield edit(
            "order", "{} sorts in the wrong direction.", node, built("E[::-1]", node, E=node)
        )
    if name == "permutation" and node.args:
        unmixed = built("E if __np__.ndim(E) else __np__.arange(E)", node, E=node.args[0])
        yield edit("order", SHUFFLES, node, unmixed)
    if name == "shuffle":
        yield edit("order", SHUFFLES, node, built("None", node))
    if name == "sign" and arguments:
        for test in (">", ">="):
            new = built(f"__np__.where(E {test} 0, 1, -1)", node, E=arguments[0])
            yield edit("ties", "{} is 0 at zero, which is neither of the two labels.", node, new)
    for keyword, value, kind, lacking, needless in KEYWORDS.get(name, ()):
        is_given = any(given.arg == keyword for given in node.keywords)
        if words := (needless if is_given else lacking):
            yield edit(
                kind, f"{{}} {words}", node, _with(node, keyword, None if is_given else value)
            )
    if name in ALONG_AN_AXIS:
        has_axis = any(given.arg == "axis" for given in node.keywords)
        words = "{} works along the wrong axis." if has_axis else "{} needs to be told its axis."
        words += " axis=0 runs down each column, and axis=1 along each row."
        for axis in ("0", "1", None)[: 2 + has_axis]:
            yield edit("axis", words, node, _with(node, "axis", axis))
        for axis in ("0", "1") if name in REDUCING else ():
            yield edit("axis", words, node, _with(_with(node, "axis", axis), "keepdims", "True"))
    for place in range(len(node.args) - 1):
        turned = list(node.args)
        turned[place : place + 2] = turned[place + 1], turned[place]
        words = f"In {{}}, {listed(map(source.quote, node.args[place : place + 2]))} are exchanged."
        yield edit("order", words, node, altered(node, args=turned))


def _with(call: ast.Call, keyword: str, value: str | None) -> ast.Call:
    others = [given for given in call.keywords if given.arg != keyword]
    added = built(f"f({keyword}={value})", call).keywords if value else []
    return altered(call, keywords=others + added)


def _of_shapes(node: ast.AST, source: Source) -> Iterator[Edit]:
    match node:
        case ast.Attribute(table, "T"):
            yield edit("axis", "{} should not be transposed.", node, table)
        case ast.Subscript(ast.Attribute(_, "shape"), ast.Constant(0 | 1 as axis)):
            counted, other = ("rows", "columns") if axis == 0 else ("columns", "rows")
            new = altered(node, slice=built(str(1 - axis), node))
            yield edit("axis", f"{{}} counts the {counted}, but the {other} are meant.", node, new)
        case ast.Call(ast.Name("len"), [table]):
            new = built("E.shape[1]", node, E=table)
            yield edit("axis", "{} counts the rows, but the columns are meant.", node, new)
        case ast.Subscript(
            vector, ast.Tuple([ast.Slice(), ast.Constant(None) | ast.Attribute(_, "newaxis")])
        ):
            words = "{} is a column, so NumPy pairs each of its entries with all those of a vector."
            yield edit("shape", words, node, vector)
        case ast.Subscript(values, ast.Slice(None, None, ast.UnaryOp()), ast.Load()):
            yield edit("order", "{} reverses an order that was right.", node, values)
        case ast.Subscript(values, ast.Slice(), ast.Load()):
            yield edit("index", "{} leaves out entries that are needed.", node, values)
        case ast.Subscript(ast.Attribute(_, "r_" | "c_")):
            pass  # These join arrays, and index none.
        case ast.Subscript(_, ast.Tuple([first, second])):
            turned = altered(node, slice=altered(node.slice, elts=[second, first]))
            yield edit("axis", "In {}, the row and the column are exchanged.", node, turned)


def _of_matrices(node: ast.AST, source: Source) -> Iterator[Edit]:
    match node:
        case ast.BinOp(ast.Constant(1), ast.Div(), matrix) | ast.BinOp(
            matrix, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(1))
        ):
            words = "{} inverts each entry, not the matrix. Use np.linalg.solve."
            yield edit("shape", words, node, built("__np__.linalg.inv(E)", node, E=matrix))
        case ast.BinOp(matrix, ast.Add(), number):
            words = "{} adds a number to every entry. For the diagonal alone, use np.eye."
            new = built("A + E * __np__.eye(len(A))", node, A=matrix, E=number)
            yield edit("shape", words, node, new)


def _of_brackets(node: ast.AST, source: Source) -> Iterator[Edit]:
    words = "A bracket in {} is missing or misplaced, so it is worked out in the wrong order."
    if isinstance(node, ast.BinOp) and isinstance(left := node.left, ast.BinOp):
        yield edit("brackets", words, node, altered(left, right=altered(node, left=left.right)))
    if isinstance(node, ast.BinOp) and isinstance(right := node.right, ast.BinOp):
        yield edit("brackets", words, node, altered(right, left=altered(node, right=right.left)))
    match node:
        # len(y - 1) is only a way to drop the 1.
        case ast.BinOp(ast.Call(_, [inner]) as call, _, _) if called(call) != "len":
            yield edit("brackets", words, node, altered(call, args=[altered(node, left=inner)]))
        case ast.Call(_, [ast.BinOp(inner) as operation]):
            yield edit(
                "brackets", words, node, altered(operation, left=altered(node, args=[inner]))
            )
