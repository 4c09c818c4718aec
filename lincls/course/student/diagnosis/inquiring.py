"""Decides whether a verdict calls for a diagnosis, and on which calls."""

from dataclasses import replace

from lincls.course.student.checks import Check
from lincls.course.student.code_checks import Function, Project
from lincls.course.student.diagnosis.trial import Inquiry
from lincls.course.student.verdicts import Verdict

#: Outcomes that are their own explanation.
TOLD = ("missing", "blank", "borrowed", "stopped")


def inquiry_into(check: Check, verdict: Verdict, state: int) -> Inquiry | None:
    """What to ask about wrong code, unless the author has named its mistake.

    An author's mistake that crashes is known only by its error, which other slips may raise too.
    """
    outcome = verdict.attempt.outcome if verdict.attempt else "value"
    if verdict.state != "wrong" or outcome in TOLD or not check.tells:
        return None
    if verdict.hint and outcome != "error":
        return None
    if isinstance(check, Function):
        question = replace(check.question(check.calls), state=state)
        kinds = check.kind_of_call
        return Inquiry(question, check.expected, check.parameters, check.tolerance, kinds)
    if isinstance(check, Project) and verdict.suspect is not None:
        return Inquiry(replace(check.question([verdict.suspect]), state=state))
    return None
