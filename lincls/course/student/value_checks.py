"""Checks of an answer that is read: numbers, a choice, or any value that passes a test."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lincls.course.student import values
from lincls.course.student.attempts import Ask, Question
from lincls.course.student.checks import Check, Test, from_complaint
from lincls.course.student.diagnosis.slips import find_slip
from lincls.course.student.forms import Form, as_it_looks
from lincls.course.student.verdicts import RECORDED, RIGHT, Verdict, without_value
from lincls.course.student.wording import listed, ordinal


@dataclass(kw_only=True)
class ValueCheck(Check):
    def judge(self, ask: Ask, test: Test | None = None) -> Verdict:
        (attempt,) = ask(Question(self.name))
        if attempt.outcome != "value":
            return without_value(self.name, attempt)
        answer = values.decode(attempt.value)
        if not self.form.fits(answer):
            verdict = Verdict("wrong", f"The answer must be {self.form}.")
        else:
            verdict = self._judge_value(answer, test) if self.tells else RECORDED
        if verdict.state != "wrong":
            return verdict
        return replace(verdict, details=[("your answer", values.show(answer))], attempt=attempt)

    def _judge_value(self, answer: Any, test: Test | None) -> Verdict:
        raise NotImplementedError


@dataclass(kw_only=True)
class Condition(ValueCheck):
    """Any value of which the author's test has no complaint."""

    KIND = "condition"

    def _judge_value(self, answer: Any, test: Test | None) -> Verdict:
        assert test is not None

        def tested(value: Any) -> Verdict:
            try:
                return from_complaint(test(values.decode(values.encode(value))))
            except Exception as error:
                return Verdict(
                    "wrong", f"The answer is not in the form asked for ({error!s:.200})."
                )

        verdict, plain = tested(answer), as_it_looks(answer)
        if verdict.state == "right" or repr(plain) == repr(answer):
            return verdict
        return max(tested(plain), verdict, key=lambda verdict: verdict.share)


@dataclass(kw_only=True)
class DigestCheck(ValueCheck):
    """An answer that is known only by digests. Each of its entries has an equal share."""

    #: For each entry, the digests that count as right.
    right: list[list[str]] = field(default_factory=list)

    def accepted(self, truth: Any) -> list[list[str]]:
        """The digests of all that counts as `truth`."""
        return self._digests(self._spellings(truth))

    def _spellings(self, answer: Any) -> list[list[str]]:
        raise NotImplementedError

    def _judge_value(self, answer: Any, test: Test | None) -> Verdict:
        if not (wrong := self.mismatches(answer, self.right)):
            return RIGHT
        verdict = Verdict("wrong", self._complaint(wrong), 1 - len(wrong) / len(self.right))
        # A mistake that explains the whole answer comes before one that explains a part.
        verdict = self._recognized(verdict, lambda known: not self.mismatches(answer, known))
        if verdict.hint:
            return verdict
        return self._recognized(verdict, lambda known: self._shows(known, answer))

    def mismatches(self, answer: Any, accepted: list[list[str]]) -> list[int]:
        digests = self._digests(self._spellings(answer))
        return [k for k, some in enumerate(digests) if not set(some) & set(accepted[k])]

    def _shows(self, mistake: list[list[str]], answer: Any) -> bool:
        """Whether the answer has the mistake's value in each entry that the mistake spoils."""
        spoiled = {k for k, some in enumerate(mistake) if not set(some) & set(self.right[k])}
        return bool(spoiled) and not spoiled & set(self.mismatches(answer, mistake))

    def _complaint(self, wrong: list[int]) -> str:
        return "Not right."

    def _digests(self, entries: Iterable[Iterable[str]]) -> list[list[str]]:
        return [sorted({self._digest(k, t) for t in texts}) for k, texts in enumerate(entries)]

    def _digest(self, place: int, text: str) -> str:
        return hashlib.sha256(f"{self.name}/{place}/{text}".encode()).hexdigest()[:16]


@dataclass(kw_only=True)
class Choice(DigestCheck):
    KIND = "choice"
    options: list[str]

    @property
    def form(self) -> Form:
        return Form(options=self.options)

    def _spellings(self, answer: Any) -> list[list[str]]:
        return [[str(self.form.option(answer))]]


@dataclass(kw_only=True)
class Numbers(DigestCheck):
    """An entry is right if it rounds as the truth does, or is within half a unit of the truth."""

    KIND = "numbers"
    shape: list[int]
    decimals: int
    #: What each entry is.
    entries: list[str] = field(default_factory=list)

    @property
    def form(self) -> Form:
        return Form(shape=self.shape)

    def accepted(self, truth: Any) -> list[list[str]]:
        entries = []
        for units in self._in_units(truth):
            # A truth that ends in exactly 5 may be rounded either way.
            rounded = {_whole(units - 1e-6), _whole(units + 1e-6)}
            tenths = [10 * units // 1 + step for step in range(-5, 7)]
            # Only those on the far side of a half need digests of their own.
            near = [t for t in tenths if abs(t / 10 - units) < 0.5 <= abs(t / 10 - round(units, 0))]
            entries.append([*rounded, *(f"{_whole(t)} tenths" for t in near)])
        return self._digests(entries)

    def _spellings(self, answer: Any) -> list[list[str]]:
        return [[_whole(u), f"{_whole(10 * u)} tenths"] for u in self._in_units(answer)]

    def _judge_value(self, answer: Any, test: Test | None) -> Verdict:
        verdict = super()._judge_value(answer, test)
        if verdict.state == "right" or verdict.hint:
            return verdict

        def fits(place: int, number: float) -> bool:
            (texts,) = self._spellings(number)
            return any(self._digest(place, text) in self.right[place] for text in texts)

        slip = find_slip(np.asarray(answer), self.decimals, fits, self._named)
        return slip.added_to(verdict) if slip else verdict

    def _named(self, places: list[int]) -> str:
        if len(self.right) == 1:
            return f"your {self.name}"
        if len(places) == len(self.right) > 3:
            return f"all {len(places)} entries"
        if self.entries:
            return listed(self.entries[k] for k in places)
        if len(self.shape) > 1:
            cells = zip(*np.unravel_index(places, self.shape), strict=True)
            names = [str(list(map(int, cell))) for cell in cells]
        else:
            names = [ordinal(k + 1) for k in places]
        words = listed(names if len(names) < 7 else [*names[:5], f"{len(names) - 5} more"])
        noun = "entry" if len(places) == 1 else "entries"
        return f"the {noun} at {words}" if len(self.shape) > 1 else f"the {words} {noun}"

    def _complaint(self, wrong: list[int]) -> str:
        return f"Not right: {self._named(wrong)}." if len(self.right) > 1 else "Not right."

    def _in_units(self, answer: Any) -> list[float]:
        """In units of the last decimal that is asked for."""
        return [float(x) * 10.0**self.decimals for x in np.ravel(answer)]


def _whole(number: float) -> str:
    """As at school: a half goes away from zero, also where binary falls just short of it."""
    if not math.isfinite(number):
        return str(number)
    return f"{math.copysign((abs(number) + 0.5 + 1e-9) // 1, number) + 0.0:.0f}"
