"""Checks of an answer that is called: a function, a class or a project."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lincls.course.student import frames, values
from lincls.course.student.attempts import Ask, Attempt, Question
from lincls.course.student.checks import Check, Test, from_complaint
from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.resembling import resemblance
from lincls.course.student.forms import Form
from lincls.course.student.tiers import Tier, from_measures
from lincls.course.student.verdicts import RECORDED, Verdict, without_value
from lincls.course.student.wording import listed, ordinal


@dataclass(kw_only=True)
class CodeCheck(Check):
    may_use: list[str]
    may_change: bool = False
    numpy_only: bool = False

    def question(self, calls: list[Any]) -> Question:
        return Question(self.name, calls, self.may_use, self.may_change, numpy_only=self.numpy_only)

    def _cut_short(self, attempt: Attempt) -> Verdict:
        """The verdict on an attempt without a value. One that used a library is told the rule."""
        verdict = without_value(self.name, attempt)
        if attempt.outcome != "borrowed":
            return verdict
        allowed = [f"`{module}`" for module in self.may_use]
        if self.numpy_only:
            rule = f"may use only {listed(['Python', 'NumPy', *allowed])}"
        else:
            rule = "may not call `lincls` or scikit-learn"
            rule += f", except for {listed(allowed)}" if allowed else ""
        return Finding("library", f"`{self.name}`, with its helpers, {rule}.").added_to(verdict)


@dataclass(kw_only=True)
class Function(CodeCheck):
    """Calls of a function, and what each should give. Each kind of call has an equal share."""

    KIND = "function"
    parameters: list[str]
    tolerance: float = 0
    #: See `Question`.
    use: str | None = None
    calls: list[Any]
    expected: list[Any]
    #: The id of each call's kind, or None for an example; and the words for each id.
    kind_of_call: list[str | None]
    kinds: dict[str, str]

    @property
    def form(self) -> Form:
        count = None if self.use else len(values.decode(self.calls[0]))
        return Form(is_function=True, arguments=count)

    def question(self, calls: list[Any]) -> Question:
        return replace(super().question(calls), use=self.use)

    def judge(self, ask: Ask, test: Test | None = None) -> Verdict:
        attempts = ask(self.question(self.calls))
        if fatal := [a for a in attempts if a.outcome in ("missing", "borrowed", "stopped")]:
            return self._cut_short(fatal[0])
        if all(attempt.outcome == "blank" for attempt in attempts):
            return without_value(self.name, attempts[0])
        if not self.tells:
            broken = [attempt for attempt in attempts if attempt.outcome != "value"]
            return without_value(self.name, broken[0]) if broken else RECORDED
        if not (failed := self.failures(attempts)):
            unseen = len(self.kinds.keys() - set(self.kind_of_call))
            more = f" The grader also tries {unseen} special case{'s' * (unseen > 1)}." * bool(
                unseen
            )
            return Verdict("right", f"Correct on all {len(attempts)} examples.{more}", 1)

        lost = {self.kind_of_call[k]: attempts[k] for k in reversed(failed)}
        reasons = [f"Wrong on {len(failed)} of {len(attempts)} cases."]
        reasons += _faults({words: lost[k] for k, words in self.kinds.items() if k in lost})
        attempt, expected = attempts[failed[0]], values.decode(self.expected[failed[0]])
        arguments = values.decode(self.calls[failed[0]])
        details = [*zip(self.parameters, map(values.show, arguments), strict=False)]
        details += [("tried by", self.use.strip())] if self.use else []
        details.append(("expected", values.show(expected)))
        if attempt.outcome == "value":
            details.append(("found", values.show(found := values.decode(attempt.value))))
            reasons.insert(0, _difference(expected, found, self.tolerance))
        else:
            reasons.insert(0, without_value(self.name, attempt).message)
        share = 1 - len(lost.keys() - {None}) / len(self.kinds)
        verdict = Verdict("wrong", " ".join(reasons).strip(), share, details, attempt=attempt)
        verdict = self._recognized(
            verdict, lambda signs: all(self._shows(sign, attempts[k]) for k, sign in signs)
        )
        if verdict.hint or not self.mistakes:
            return verdict
        likeness = {
            id: resemblance(signs, attempts, self.expected, self.tolerance)
            for id, (_, signs) in self.mistakes.items()
        }
        closest = max(likeness, key=likeness.__getitem__)
        if not likeness[closest]:
            return verdict
        return replace(verdict, mistake=closest, hint=self.mistakes[closest][0])

    def _shows(self, sign: dict[str, Any], attempt: Attempt) -> bool:
        known = Attempt(**{key: part for key, part in sign.items() if key != "fingerprint"})
        is_same_error = sign.get("fingerprint") in (None, attempt.fingerprint)
        return is_same_error and known.matches(attempt, self.tolerance)

    def failures(self, attempts: list[Attempt]) -> list[int]:
        """The numbers of the calls that went wrong."""
        right = [Attempt("value", value) for value in self.expected]
        return [k for k, a in enumerate(attempts) if not right[k].matches(a, self.tolerance)]


class _NoValue(BaseException):
    """Carries a failed call, or the grader's own error, past any ``except`` in an author's test."""


@dataclass(kw_only=True)
class Project(CodeCheck):
    """Any function of which the author's test has no complaint."""

    KIND = "project"
    seed: int = 0
    tiers: list[Tier] = field(default_factory=list)

    @property
    def form(self) -> Form:
        return Form(is_function=True)

    def judge(self, ask: Ask, test: Test | None = None) -> Verdict:
        suspect, has_given_nan = None, False

        def noting(question: Question) -> list[Attempt]:
            """Keeps the first call that gave a nan, or else the last."""
            nonlocal suspect, has_given_nan
            attempts = ask(question)
            if question.calls and not (has_given_nan and attempts[0].outcome == "value"):
                suspect, has_given_nan = question.calls[0], "nan" in repr(attempts[0].value)
            return attempts

        verdict, report = self.tried(noting, test)
        if report is not None and not self.tells:
            return RECORDED
        if verdict.state == "right":
            return verdict
        verdict = replace(verdict, suspect=None if verdict.share else suspect)
        return self._recognized(verdict, lambda known: values.same(known, report))

    def tried(self, ask: Ask, test: Test | None) -> tuple[Verdict, str | dict[str, float] | None]:
        """The verdict, and the test's complaint or measures if it came to its end.

        The test runs here, and the student's function wherever `ask` leads. So that function
        sees only the arguments that it is given.
        """
        assert test is not None

        def stand_in(*arguments: Any) -> Any:
            try:
                (attempt,) = ask(self.question([values.encode(arguments)]))
            except Exception as error:
                raise _NoValue(error) from None
            if attempt.outcome != "value":
                raise _NoValue(attempt)
            return values.decode(attempt.value)

        try:
            report = test(stand_in, np.random.default_rng(self.seed))
            if not (self.tiers and isinstance(report, dict)):
                return (verdict := from_complaint(report)), verdict.message
            measures = {name: float(value) for name, value in report.items()}
        except _NoValue as stop:
            if isinstance(cause := stop.args[0], Exception):
                raise cause from None
            return self._cut_short(cause), None
        except Exception as error:
            kind = type(error).__name__
            verdict = Verdict("wrong", f"The result is not in the form asked for ({kind}).")
            return verdict, verdict.message
        return from_measures(measures, self.tiers), measures


def _faults(by_kind: dict[str, Attempt]) -> list[str]:
    """A sentence for each way of failing, with the kinds of case on which it was seen."""
    ways = {"value": "gives a wrong result", "error": "raises an error"}
    ways["changed"] = "changes an argument"
    seen: dict[str, list[str]] = {}
    for words, attempt in by_kind.items():
        seen.setdefault(ways.get(attempt.outcome, "gives no result"), []).append(f"“{words}”")
    return [f"It {way} in the test{'s' * (len(k) > 1)} {listed(k)}." for way, k in seen.items()]


def _difference(expected: Any, found: Any, tolerance: float) -> str:
    if found is None:
        return "The function returned None: is a return missing?"
    if frames.is_table(expected):
        return values.label_difference(expected, found)
    if isinstance(expected, tuple) and isinstance(found, tuple) and len(expected) == len(found):
        are_right = [values.same(*pair, tolerance) for pair in zip(expected, found, strict=True)]
        if any(are_right):
            wrong = [ordinal(k + 1) for k, is_right in enumerate(are_right) if not is_right]
            noun = "part is" if len(wrong) == 1 else "parts are"
            return f"In the case below, only the {listed(wrong)} {noun} wrong."
    wanted, numbers = values.as_numbers(expected), values.as_numbers(found)
    if wanted is not None and numbers is not None and wanted.shape != numbers.shape:
        return f"The result has shape {numbers.shape}, but should have shape {wanted.shape}."
    return ""
