"""Says what an error means, for those that NumPy's beginners meet again and again."""

import difflib
import re
import traceback
from types import FrameType

import numpy as np

from lincls.course.student.diagnosis.findings import Finding, capitalized
from lincls.course.student.diagnosis.trial import Trial, line_at
from lincls.course.student.wording import listed

#: By a pattern for the error: the kind of mistake, and the words, in which {} is the line.
PLAIN = {
    "truth value of an array": (
        "arrays",
        "{} needs one true or false, but gets a whole array: if, and, or, not and Python's own "
        "max and min work on single numbers. For each entry, use np.where, &, |, ~, np.maximum "
        "or np.minimum; for one answer, .any() or .all().",
    ),
    "arrays can be converted to Python scalars": (
        "arrays",
        "{} treats an array as one number. float, int and the functions of math take single "
        "numbers; for arrays use NumPy's, such as np.exp and np.log.",
    ),
    "Cannot cast ufunc.*float.*(int|bool)": (
        "integers",
        "{} writes fractions into an array of integers. Make that array with dtype=float, or "
        "write a = a + b, which makes a new one.",
    ),
    "Integers to negative integer powers": (
        "integers",
        "{} raises integers to a negative power, which NumPy refuses. Write the base as 2.0.",
    ),
    "bitwise_xor|operand type.* for \\^": ("formula", "In {}, ^ is no power. Write ** for that."),
    "bitwise_(and|or)|operand type.* for [&|]": (
        "brackets",
        "In {}, & or | is applied to numbers. They bind more tightly than a comparison, so put "
        "each comparison in brackets: (a > 0) & (b > 0).",
    ),
    "boolean (subtract|negative)": (
        "arrays",
        "{} subtracts or negates true and false, which NumPy refuses. Make numbers of them first, "
        "with .astype(float).",
    ),
    "^OverflowError: math range": (
        "overflow",
        "{} overflows: the number is too large for a float. Rearrange the formula so that exp "
        "never gets a large positive argument; np.logaddexp(0, t) is a safe ln(1 + exp(t)).",
    ),
    "^ZeroDivisionError": (
        "zero",
        "{} divides by zero. Decide what the result is in that case, and treat it first.",
    ),
    "NoneType": (
        "return",
        "{} computes with None. That comes from a function with no return, or from a method "
        "such as .sort() or .append(), which works in place and gives nothing back.",
    ),
}
#: These can have many causes, so that a repair, if one is found, says more.
VAGUE = {
    "matmul|not aligned|solve.*mismatch": (
        "shape",
        "The shapes in {} do not fit a matrix product: in A @ B, the last axis of A must be as "
        "long as the first of B. Is a transpose missing, or are the two exchanged?",
    ),
    "broadcast": (
        "shape",
        "The shapes in {} do not fit entry by entry. NumPy lines shapes up from the right, so to "
        "pair a vector v with the rows of a table, write v[:, None]. If two tables differ in size, "
        "look at how each size is found.",
    ),
    "boolean index did not match": ("shape", "In {}, the mask is not as long as the array's axis."),
    "AxisError": ("axis", "{} asks for an axis that the array does not have."),
    "too many indices|invalid index to scalar|not subscriptable|not iterable|has no len|unsized": (
        "shape",
        "{} treats a value as if it had more axes than it has: a number as an array, or a vector "
        "as a table.",
    ),
    "out of (bounds|range)": (
        "index",
        "{} reaches past the end. The places of n entries run from 0 to n − 1.",
    ),
    "indices must be|valid indices|used as indices|interpreted as an integer|to a scalar index": (
        "index",
        "{} needs a whole number, as an index, a size or an axis, and gets something else. "
        "/ always gives a float, a list takes no array as its index, and np.max(a, b) is not "
        "np.maximum(a, b).",
    ),
    "values to unpack|cannot unpack": (
        "shape",
        "In {}, the names on the left are not as many as the values on the right.",
    ),
    "can't multiply sequence|concatenate list|TypeError.*(operand|supported).*'list'": (
        "arrays",
        "{} does arithmetic on a Python list. Make an array of it with np.array.",
    ),
    "zero-size array|empty sequence|argument is empty": (
        "index",
        "{} takes the least or greatest of nothing: the selection is empty in this case, which "
        "needs a treatment of its own.",
    ),
    "with a sequence|same number of dimensions|must match exactly": (
        "shape",
        "{} puts together pieces whose shapes differ.",
    ),
    "^OverflowError": ("overflow", "In {} a number has grown beyond what a float can hold."),
    "Singular matrix": ("zero", "The matrix in {} is singular here, and so has no inverse."),
    "math domain error|expected a (positive|nonnegative) input": (
        "overflow",
        "{} takes the logarithm of 0, or the logarithm or root of a negative number. A tiny "
        "number may have been rounded to 0.",
    ),
    "object is not callable": (
        "name",
        "{} calls something that is no function. Is a * missing before a bracket, or has a "
        "variable taken the name of a function?",
    ),
    "^UnboundLocalError": (
        "loop",
        "{} reads a variable that has no value yet: it is set only later, or in a branch or loop "
        "that this case never enters.",
    ),
}


def plain_crash(trial: Trial) -> Finding | None:
    return _explained(trial, PLAIN)


def vague_crash(trial: Trial) -> Finding | None:
    crashed = [case for case in trial.failed if case.run.error]
    is_main_fault = 2 * len(crashed) >= len(trial.failed)
    return _explained(trial, VAGUE) if is_main_fault else None


def _explained(trial: Trial, meanings: dict[str, tuple[str, str]]) -> Finding | None:
    if (error := next(filter(None, (c.run.error for c in trial.failed)), None)) is None:
        return None
    places = traceback.walk_tb(error.__traceback__)
    if not (own := [place for place in places if place[0].f_code.co_filename in trial.files]):
        return _miscalled(trial, error) if meanings is PLAIN else None
    frame, line = own[-1][0], line_at(*own[-1])
    if meanings is VAGUE and type(error) is NameError:
        if hasattr(frame.f_locals.get("self"), "__dict__") and error.name in vars(
            frame.f_locals["self"]
        ):
            return Finding("name", f"In {line}, `{error.name}` needs `self.` before it.")
        known = [*frame.f_locals, *frame.f_globals]
        close = difflib.get_close_matches(str(error.name), known, n=1, cutoff=0.75)
        advice = f"Did you mean `{close[0]}`?" if close else "It is no argument and no variable."
        return Finding("name", f"`{error.name}` is not defined in {line}. {advice}")
    for pattern, (kind, words) in meanings.items():
        if re.search(pattern, f"{type(error).__name__}: {error}"):
            shapes = _shapes(frame, line) if kind in ("shape", "axis", "index") else ""
            return Finding(kind, capitalized(words.format(line)) + shapes)
    return None


def _miscalled(trial: Trial, error: BaseException) -> Finding | None:
    """The error came before any line of the student's ran."""
    if not isinstance(error, TypeError) or not re.search(
        r"\(\) (takes|missing|got an)", str(error)
    ):
        return None
    if trial.inquiry.question.use:
        words = "A method does not take the arguments that it is given. Is its first one `self`?"
        return Finding("argument", words)
    names = listed(map(trial.name_of, range(len(trial.failed[0].arguments))))
    return Finding("argument", f"The check passes {names}. Keep the def line as it was handed out.")


def _shapes(frame: FrameType, line: str) -> str:
    named = {name: frame.f_locals.get(name) for name in re.findall(r"(?<![.\w])\w+", line)}
    arrays = {k: v for k, v in named.items() if isinstance(v, np.ndarray | np.generic)}
    shapes = [f"`{name}` has shape {array.shape}" for name, array in arrays.items()]
    return f" Here {listed(shapes)}." if shapes else ""
