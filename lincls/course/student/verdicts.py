"""What a check has to say of an answer."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lincls.course.student.attempts import Attempt


@dataclass(frozen=True)
class Verdict:
    """The `share` of the points earned, and why.

    An answer that fails only on an example is "wrong" with the share 1: examples carry no marks.
    A check is "stopped" only by the student, who interrupts the kernel.
    """

    state: Literal["right", "wrong", "stopped", "blank", "recorded", "by hand"]
    message: str
    share: float = 0
    details: list[tuple[str, str]] = field(default_factory=list)
    #: The id of a recognized mistake, and its hint.
    mistake: str | None = None
    hint: str | None = None
    #: The attempt that the message is about.
    attempt: Attempt | None = None
    #: Of a project that earns nothing: the encoded arguments of the call that is most suspect.
    suspect: Any = None

    def points_of(self, points: float) -> float:
        return round(points * self.share, 2)


RIGHT = Verdict("right", "Correct.", 1)
RECORDED = Verdict("recorded", "Recorded. This answer is checked only when it is graded.")


def without_value(name: str, attempt: Attempt) -> Verdict:
    """The verdict on an attempt that did not end in a value."""
    detail = attempt.detail
    message = {
        "missing": f"{name} is not defined: no cell that has run sets exactly this name.",
        "blank": "Not answered yet.",
        "error": f"{name} raised {attempt.describe_error()}.",
        "not plain": f"The answer cannot be checked: {detail or 'it is not a plain value'}.",
        "changed": f"{name} changed an argument. Leave the caller's arrays as they are.",
        "borrowed": f"This task is to be solved from scratch, but it uses {detail or 'a library'}.",
        "stopped": f"{name} {detail}.",
    }[attempt.outcome]
    is_blank = attempt.outcome in ("blank", "missing")
    return Verdict("blank" if is_blank else "wrong", message, attempt=attempt)
