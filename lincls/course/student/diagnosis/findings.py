"""A recognized mistake of a kind that recurs."""

import re
from dataclasses import dataclass, replace

from lincls.course.student.verdicts import Verdict

#: It sets the id of a recurring mistake apart from those of an author's own.
PREFIX = "recurring/"
#: For the report on a class: the title of each kind.
TITLES = {
    "aliasing": "An array is changed in place, or shared.",
    "argument": "An argument is ignored or misread.",
    "arrays": "Code for one number is applied to an array.",
    "axis": "A wrong axis, or a missing transpose.",
    "brackets": "Misplaced brackets.",
    "comparison": "A wrong condition.",
    "factor": "A factor is missing, or too many.",
    "formula": "A wrong term, function or variable in a formula.",
    "global": "A variable of the notebook is used in place of an argument.",
    "index": "A wrong index.",
    "integers": "Whole numbers and fractions are confused.",
    "labels": "Labels 0 and 1 are confused with −1 and +1.",
    "library": "A library is used that the task does not allow.",
    "loop": "A statement is in the wrong place.",
    "name": "A name is misspelt or undefined.",
    "not finite": "The result has inf or nan.",
    "off by one": "Off by one.",
    "offset": "A term is missing, or too many.",
    "order": "A reversed or exchanged order.",
    "overflow": "Overflow, or the logarithm of zero.",
    "return": "A return is missing.",
    "rounding": "Too much rounding.",
    "shape": "Shapes that do not fit.",
    "sign": "A wrong sign.",
    "state": "The result changes from call to call.",
    "ties": "Equal values are mishandled.",
    "zero": "Division by zero.",
}


@dataclass(frozen=True)
class Finding:
    #: A key of `TITLES`.
    kind: str
    text: str

    def added_to(self, verdict: Verdict) -> Verdict:
        if verdict.hint:
            return replace(verdict, message=f"{verdict.message} {self.text}")
        return replace(verdict, mistake=PREFIX + self.kind, hint=self.text)


def title_of(mistake: str | None) -> str | None:
    """None unless this is the id of a recurring mistake."""
    is_recurring = mistake is not None and mistake.startswith(PREFIX)
    return TITLES.get(str(mistake).removeprefix(PREFIX)) if is_recurring else None


def capitalized(text: str) -> str:
    """Unless it may begin with a symbol or a name: W is not w."""
    is_prose = re.match(r"(an?|the|each|every|its|their|your) ", text)
    return text[0].upper() + text[1:] if is_prose else text
