"""Tells how far the way to an answer is right, by the values that its author has listed."""

from dataclasses import replace

from lincls.course.student.attempts import Ask
from lincls.course.student.checks import Check
from lincls.course.student.diagnosis.findings import title_of
from lincls.course.student.verdicts import Verdict

SIGNS = {"right": "✓", "wrong": "✗", "blank": "○"}


def with_checkpoints(check: Check, verdict: Verdict, ask: Ask, invites: bool = True) -> Verdict:
    """The same mark, with the state of each checkpoint and a word on the first that is off.

    If none is filled in, they are mentioned only where the check `invites` the student to do that.
    """
    if not check.checkpoints or verdict.state not in ("wrong", "blank"):
        return verdict
    judged = [(point, point.judge(ask)) for point in check.checkpoints]
    if not invites and all(found.state == "blank" for _, found in judged):
        return verdict
    lines = "\n".join(f"{SIGNS[v.state]} {point.name}: {point.words}" for point, v in judged)
    verdict = replace(verdict, details=[*verdict.details, ("checkpoints", lines)])
    passed = [point for point, found in judged if found.state == "right"]
    for point, found in judged:
        if found.state == "wrong":
            advice = f"The first checkpoint that is off is {point.name}, {point.words}."
            advice += f" {found.message}" * (found.message != "Not right.")
            # The fault is already here, so this says more than a slip seen in the answer.
            if title_of(verdict.mistake):
                verdict = replace(verdict, hint=None, mistake=None)
            if found.hint and not verdict.hint:
                id = found.mistake if title_of(found.mistake) else f"{point.name}/{found.mistake}"
                verdict = replace(verdict, hint=found.hint, mistake=id)
            break
    else:
        if verdict.state == "blank":
            advice = "The checkpoints that you gave are right." * bool(passed)
        elif verdict.hint and not title_of(verdict.mistake):
            advice = ""  # The fault is named, and may be one that the checkpoints do not show.
        elif passed:
            advice = f"You are right as far as {passed[-1].name}, so the fault comes after it."
        else:
            advice = "To find where it goes wrong, fill in the checkpoints." * (not verdict.hint)
    return replace(verdict, message=f"{verdict.message} {advice}".strip())
