"""A function to write: its examples, its kinds of hidden case, and what each case should give."""

import ast
import inspect
import itertools
import textwrap
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lincls.course.author.tasks import PUBLIC, CodeTask, Function
from lincls.course.errors import CourseError
from lincls.course.marking.explaining import ALLOW_IT
from lincls.course.student import code_checks, values
from lincls.course.student.attempts import Attempt, failure
from lincls.course.student.verdicts import without_value

#: The visible cases of a kind are as many as the hidden ones, if they fit into so many characters.
VISIBLE_SIZE = 100_000


@dataclass(frozen=True)
class Kind:
    words: str
    draw: Function
    cases: int


class FunctionTask(CodeTask):
    """A function or a class to write. Each kind of hidden case has an equal share of the points."""

    def __init__(
        self, *common: Any, tolerance: float, use: Function | None = None, **rules: Any
    ) -> None:
        super().__init__(*common, **rules)
        self._use = use
        self._common["tolerance"] = self.tolerance = tolerance
        self._examples: list[Any] = []
        self._stated: dict[int, Any] = {}
        self._kinds: dict[str, Kind] = {}

    def example(self, *arguments: Any, gives: Any = ...) -> None:
        """Add a visible case. `gives` is the result, if you know it apart from the solution."""
        if gives is not ...:
            self._stated[len(self._examples)] = gives
        self._examples.append(values.encode(arguments))

    def hidden(
        self, kind: str, cases: int = 10, id: str | None = None
    ) -> Callable[[Function], Function]:
        """Decorate a function that takes a NumPy generator and returns a tuple of arguments.

        Feedback names the `kind`. If it is random, the self-check gets as many cases of its own.
        """

        def add(draw: Function) -> Function:
            if cases < 1 or kind in (known.words for known in self._kinds.values()):
                raise CourseError(
                    f"{self.name}: the kind {kind!r} is listed twice, or has no cases"
                )
            self._kinds[self._new_id(id, self._kinds)] = Kind(kind, draw, cases)
            return draw

        return add

    def check(self, seed: int) -> code_checks.Function:
        if not self._kinds:
            raise CourseError(f"{self.name} has no hidden cases, and only those carry marks")
        if seed != PUBLIC:
            return self._with_mistakes(self._check_on(self.draw(seed)), is_brief=False)
        examples = [(None, call) for call in self._examples]
        if not (cases := examples + [case for id in self._kinds for case in self._visible(id)]):
            raise CourseError(f"{self.name} needs an example, or a random kind of hidden case")
        check = self._check_on(cases)
        for k, stated in self._stated.items():
            if not values.same(stated, found := values.decode(check.expected[k]), check.tolerance):
                raise CourseError(
                    f"the solution of {self.name} fails example {k + 1}: it gives "
                    f"{values.show(found)}, not {values.show(stated)}"
                )
        return self._with_mistakes(check, is_brief=True)

    def draw(self, seed: int, times: int = 1) -> list[tuple[str | None, Any]]:
        """The id of its kind and the encoded arguments, for each case."""
        kinds = self._kinds.items()
        return [
            (id, call) for id, kind in kinds for call in self._draw(id, times * kind.cases, seed)
        ]

    def _functions(self) -> list[Any]:
        return [*super()._functions(), *(kind.draw for kind in self._kinds.values())]

    def _visible(self, id: str) -> list[tuple[str | None, Any]]:
        cases = self._kinds[id].cases
        drawn = {repr(call): call for call in self._draw(id, max(cases, 5), PUBLIC)}
        if len(drawn) == 1:  # A kind that is always the same case would be given away.
            return []
        fitting = max(1, VISIBLE_SIZE // max(map(len, drawn)))
        return [(id, call) for call in itertools.islice(drawn.values(), min(cases, fitting))]

    def _draw(self, id: str, cases: int, seed: int) -> list[Any]:
        rng = np.random.default_rng([seed, zlib.crc32(f"{self.name}/{id}".encode())])
        draw = self.bound(self._kinds[id].draw)
        try:
            drawn = (draw(rng) for _ in range(cases))
            return [values.encode(case if isinstance(case, tuple) else (case,)) for case in drawn]
        except Exception as error:
            problem = f"{self._kinds[id].words!r} raised {failure(error).describe_error()}"
            raise CourseError(f"{self.name}: drawing {problem}") from error

    def _check_on(self, cases: list[tuple[str | None, Any]]) -> code_checks.Function:
        check = code_checks.Function(
            **self._common,
            **self._way_of_calling(),
            calls=[call for _, call in cases],
            expected=[],
            kind_of_call=[id for id, _ in cases],
            kinds={id: kind.words for id, kind in self._kinds.items()},
        )
        right = check.question(check.calls).put_to(self.bound(self.solution))
        for attempt in right:
            if attempt.outcome != "value":
                message = without_value(self.name, attempt).message
                message += f" {ALLOW_IT}" * (attempt.outcome == "borrowed")
                raise CourseError(f"the solution of {self.name} fails. {message}")
        return replace(check, expected=[attempt.value for attempt in right])

    def _way_of_calling(self) -> dict[str, Any]:
        if self._use is None:
            return {"parameters": list(inspect.signature(self.solution).parameters)}
        if self._use.__name__ == "<lambda>":
            raise CourseError(f"{self.name}: write `use` with def, since students are shown it")
        source = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(self._use))))
        return {"parameters": list(inspect.signature(self._use).parameters)[1:], "use": source}

    def _with_mistakes(self, check: code_checks.Function, is_brief: bool) -> code_checks.Function:
        question = check.question(check.calls)
        tried = {id: question.put_to(self.bound(m.answer)) for id, m in self.mistakes.items()}
        places = _telling(check, list(tried.values())) if is_brief else range(len(check.calls))
        known = {}
        for id, attempts in tried.items():
            # Otherwise the cases on which it does not crash tell it from other mistakes.
            only_crashes = all(attempt.error for attempt in attempts)
            signs = [(k, _sign(attempts[k], only_crashes)) for k in places]
            known[id] = self.mistakes[id].hint, signs
        return replace(check, mistakes=known)


def _telling(check: code_checks.Function, mistakes: list[list[Attempt]]) -> list[int]:
    """Few calls that tell the solution and the mistakes apart, to keep a student notebook small."""
    kinds = check.kind_of_call
    places = {k for k, kind in enumerate(kinds) if kind is None or k == kinds.index(kind)}
    right = [Attempt("value", value) for value in check.expected]
    for one, other in itertools.combinations([right, *mistakes], 2):
        differing = (k for k, a in enumerate(one) if not a.matches(other[k], check.tolerance))
        places.update(itertools.islice(differing, 2))
    return sorted(places)


def _sign(attempt: Attempt, only_crashes: bool) -> dict[str, Any]:
    """An error's text quotes the line that raised it, which may be part of the solution."""
    sign = {"outcome": attempt.outcome, "value": attempt.value, "error": attempt.error}
    return sign | {"fingerprint": attempt.fingerprint} if only_crashes else sign
