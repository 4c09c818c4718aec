"""Tells how far the way to an answer is right, by the values that its author has listed."""

from dataclasses import replace

from lincls.course.student.attempts import Ask
from lincls.course.student.checks import Check
from lincls.course.student.verdicts import Verdict

SIGNS = {"right": "✓", "wrong": "✗", "blank": "○"}


def with_checkpoints(check: Check, verdict: Verdict, ask: Ask) -> Verdict:
    """The same mark, with the state of each checkpoint and a word on the first that is off."""
    if not check.checkpoints or verdict.state not in ("wrong", "blank"):
        return verdict
    judged = [(point, point.judge(ask)) for point in check.checkpoints]
    lines = "\n".join(f"{SIGNS[v.state]} {point.name}: {point.words}" for point, v in judged)
    verdict = replace(verdict, details=[*verdict.details, ("checkpoints", lines)])
    passed = [point for point, found in judged if found.state == "right"]
    for point, found in judged:
        if found.state == "wrong":
            advice = f"The first checkpoint that is off is {point.name}, {point.words}."
            advice += f" {found.message}" * (found.message != "Not right.")
            if found.hint and not verdict.hint:
                verdict = replace(verdict, hint=found.hint, mistake=f"{point.name}/{found.mistake}")
            break
    else:
        if verdict.state == "blank":
            advice = "The checkpoints that you gave are right." * bool(passed)
        elif passed:
            advice = f"You are right as far as {passed[-1].name}, so the fault comes after it."
        else:
            advice = "To find where it goes wrong, fill in the checkpoints." * (not verdict.hint)
    return replace(verdict, message=f"{verdict.message} {advice}".strip())
