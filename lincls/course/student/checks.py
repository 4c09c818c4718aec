"""The public half of a task: what a student notebook carries in order to judge an answer.

It holds results and digests, never the code of a solution or of a mistake. The grader judges by
the same classes, filled with hidden cases.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar

from lincls.course.student.attempts import Ask
from lincls.course.student.forms import Form
from lincls.course.student.verdicts import RIGHT, Verdict

#: An author's test, as it was when its cell ran.
Test = Callable[..., Any]


@dataclass(kw_only=True)
class Check:
    KIND: ClassVar[str]
    name: str
    points: float
    hints: list[str]
    #: If False, the check looks only at the form of the answer.
    tells: bool = True
    #: By each known mistake's id: its hint, and the signs by which it is recognized.
    mistakes: dict[str, tuple[str, Any]] = field(default_factory=dict)
    #: The name of the notebook's function that judges the answer, where one does.
    test: str | None = None
    #: Values on the way to the answer. They carry no marks.
    checkpoints: list["Check"] = field(default_factory=list)
    #: What a checkpoint is.
    words: str = ""

    @property
    def form(self) -> Form:
        return Form()

    def judge(self, ask: Ask, test: Test | None = None) -> Verdict:
        raise NotImplementedError

    def best_state(self, ask: Ask, states: int, test: Test | None) -> tuple[int, Verdict]:
        """Of the states in which a function can be called, the first in which it does best here."""
        tried = []
        for state in range(states):
            tried.append((state, self.judge(in_state(ask, state), test)))
            if tried[-1][1].state in ("right", "recorded"):
                return tried[-1]
        return max(tried, key=lambda pair: pair[1].share)

    def without_results(self) -> "Check":
        """A check that can look only at the form of an answer."""
        emptied: dict[str, Any] = {key: [] for key in ("expected", "right") if hasattr(self, key)}
        return replace(self, tells=False, mistakes={}, checkpoints=[], **emptied)

    def as_data(self) -> dict[str, Any]:
        checkpoints = [point.as_data() for point in self.checkpoints]
        return {"kind": self.KIND, **asdict(self), "checkpoints": checkpoints}

    def _recognized(self, verdict: Verdict, is_shown: Callable[[Any], bool]) -> Verdict:
        for mistake, (hint, signs) in self.mistakes.items():
            if is_shown(signs):
                return replace(verdict, mistake=mistake, hint=hint)
        return verdict


@dataclass(kw_only=True)
class Manual(Check):
    """A written answer or a plot."""

    KIND = "manual"

    def judge(self, ask: Ask, test: Test | None = None) -> Verdict:
        return Verdict("by hand", "Your answer above is marked by hand. Save it with its outputs.")


def in_state(ask: Ask, state: int) -> Ask:
    return lambda question: ask(replace(question, state=state))


def from_complaint(complaint: Any) -> Verdict:
    """A test returns None, a complaint, or a share of the points and a complaint."""
    match complaint:
        case None:
            return RIGHT
        case (int() | float() as share, str(text)) if 0 <= share < 1:
            return Verdict("wrong", text, share)
    return Verdict("wrong", str(complaint))
