"""The private half of a task, as its author writes it in a master notebook."""

import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lincls.course.errors import CourseError
from lincls.course.student import checks, code_checks, value_checks, values
from lincls.course.student.attempts import asking
from lincls.course.student.checks import Check, Test
from lincls.course.student.panels import CheckPanel
from lincls.course.student.surroundings import Surroundings, kept
from lincls.course.student.tiers import Tier

Function = Callable[..., Any]
#: The seed of the visible cases. Hidden ones have a seed that is as private as the solution.
PUBLIC = 0


@dataclass(frozen=True)
class Mistake:
    hint: str
    answer: Any


class Task:
    """A name that the student must define, worth `points`. Showing it runs the student's check."""

    def __init__(
        self, owner: Any, name: str, points: float, hints: Sequence[str], self_check: bool
    ) -> None:
        if name not in owner.namespace and not isinstance(self, ManualTask):
            raise CourseError(f"the task {name!r} must come after the cell that defines {name}")
        if not (isinstance(points, int | float) and 0 < points < np.inf):
            raise CourseError(f"the task {name!r} must be worth more than 0 points, not {points!r}")
        self.owner, self.name, self.points, self.self_check = owner, name, points, self_check
        self.solution = kept(owner.namespace.get(name))
        self._common: dict[str, Any] = {"name": name, "points": points}
        self._common["hints"] = [hints] if isinstance(hints, str) else list(hints)
        #: Wrong answers, by id.
        self.mistakes: dict[str, Mistake] = {}
        #: For each change of the solution, as (old, new), why it changes no result.
        self.equivalents: dict[tuple[str, str], str] = {}
        self.checkpoints: dict[str, Checkpoint] = {}
        self._test: Test | None = None
        self._surroundings: Surroundings | None = None

    def equivalent(self, old: str, new: str, why: str) -> None:
        """Tell ``lincls release`` why the solution is as right with `new` in place of `old`."""
        self.equivalents[old, new] = why

    def check(self, seed: int) -> Check:
        """The check with all that it needs to give a verdict, on the cases of this seed."""
        raise NotImplementedError

    def public(self) -> Check:
        """What goes into the student notebook."""
        return self.sealed(self.check(PUBLIC))

    def sealed(self, check: Check) -> Check:
        return check if self.self_check else check.without_results()

    def freeze(self) -> None:
        """From now on, no cell that reuses a name changes this task."""
        self._surroundings = Surroundings(self._functions(), self.owner.namespace)

    def bound(self, function: Any) -> Any:
        if isinstance(function, partial):
            return partial(self.bound(function.func), *function.args, **function.keywords)
        return self._surroundings.bind(function) if self._surroundings else function

    @property
    def test(self) -> Test | None:
        return self.bound(self._test)

    def _functions(self) -> list[Any]:
        return [self.solution, self._test, *(mistake.answer for mistake in self.mistakes.values())]

    def _new_id(self, given: str | None, taken: dict[str, Any]) -> str:
        """An id is the author's own, or else the place in the order. No wording is part of it."""
        if (new := str(len(taken) + 1 if given is None else given)) in taken:
            raise CourseError(f"{self.name}: the id {new!r} is used twice")
        return new

    def _ipython_display_(self) -> None:
        CheckPanel(self.owner, self.name)._ipython_display_()


class ManualTask(Task):
    """A written answer or a plot: the cells with solution markers since the last task."""

    def check(self, seed: int) -> Check:
        return checks.Manual(**self._common)


class CodeTask(Task):
    """A task whose answer is called."""

    def __init__(self, *common: Any, may_use: Sequence[str], may_change: bool) -> None:
        super().__init__(*common)
        self.may_use = [may_use] if isinstance(may_use, str) else list(may_use)
        self.may_change = may_change
        self._common |= {"may_use": self.may_use, "may_change": may_change}
        self._common["numpy_only"] = self.owner.numpy_only

    def mistake(self, hint: str, id: str | None = None) -> Callable[[Function], Function]:
        """Decorate a wrong solution. A student whose function behaves like it gets the `hint`."""

        def add(wrong: Function) -> Function:
            self.mistakes[self._new_id(id, self.mistakes)] = Mistake(hint, wrong)
            return wrong

        return add

    def slips(
        self, attempt: Function, /, together: Sequence[tuple[str, str]] = (), **hints: str
    ) -> None:
        """List ``attempt(*case, slip=name)`` as a mistake, for each slip that is given a hint.

        With ``together=[("a b", "c")]`` the slips "a+c" and "b+c" are listed too, with both hints.
        """
        try:
            inspect.signature(attempt).bind_partial(slip="")
        except TypeError:
            raise CourseError(
                f"{self.name}: the function given to slips needs a parameter named slip, after "
                "those of the task"
            ) from None
        if not all(map(_is_pair_of_texts, together)):
            raise CourseError(
                f'{self.name}: together is a list of pairs, as in [("sign", "mean")], '
                f"and not {together!r}"
            )
        for firsts, seconds in together:
            for pair in itertools.product(firsts.split(), seconds.split()):
                if lacking := [slip for slip in pair if slip not in hints]:
                    raise CourseError(f"{self.name}: the slip {lacking[0]!r} has no hint")
                hints["+".join(pair)] = " ".join(hints[slip] for slip in pair)
        for slip, hint in hints.items():
            self.mistake(hint, id=slip)(partial(attempt, slip=slip))


class ProjectTask(CodeTask):
    """A function with no one right result: any that passes a test, under a private seed."""

    def __init__(self, *common: Any, test: Test, **rules: Any) -> None:
        super().__init__(*common, **rules)
        self._test = test
        self.tiers: list[Tier] = []

    def tier(
        self,
        points: float,
        *,
        at_least: Mapping[str, float] | None = None,
        at_most: Mapping[str, float] | None = None,
    ) -> None:
        """Add the next tier: `points` in all, if the test's measures also keep these bounds."""
        below = self.tiers[-1].points if self.tiers else 0
        if not (below < points <= self.points and (at_least or at_most)):
            raise CourseError(
                f"{self.name}: a tier needs a bound, and more points than the one before it, "
                f"up to the task's {self.points:g}"
            )
        bounds = ({k: float(v) for k, v in (side or {}).items()} for side in (at_least, at_most))
        self.tiers.append(Tier(points, *bounds))

    def check(self, seed: int) -> Check:
        assert self._test is not None
        if self.tiers and self.tiers[-1].points != self.points:
            raise CourseError(f"{self.name}: the last tier must earn all {self.points:g} points")
        check = code_checks.Project(
            **self._common, test=self._test.__name__, seed=seed, tiers=self.tiers
        )
        known = {}
        for id, mistake in self.mistakes.items():
            verdict, report = check.tried(asking(self.bound(mistake.answer)), self.test)
            if verdict.state == "wrong" and report is not None:
                known[id] = mistake.hint, report
        return replace(check, mistakes=known)


class Checkpoint:
    """A value on the way to an answer."""

    def __init__(self, blank: value_checks.Numbers, value: Any) -> None:
        self.blank, self.value = blank, kept(value)
        self.mistakes: dict[str, Mistake] = {}

    def mistake(self, hint: str, value: Any) -> None:
        """A student who has this wrong value here gets the `hint`."""
        self.mistakes[str(len(self.mistakes) + 1)] = Mistake(hint, kept(value))

    def check(self) -> Check:
        check = _filled(self.blank, self.value, self.mistakes)
        for id, mistake in self.mistakes.items():
            if check.judge(asking(mistake.answer)).mistake != id:
                raise CourseError(
                    f"{check.name}: the mistake {mistake.hint!r} rounds as the right value does, "
                    "or as another mistake"
                )
        return check


class ValueTask(Task):
    """A task whose answer is read."""

    def checkpoint(self, name: str, value: Any, words: str, *, decimals: int = 2) -> Checkpoint:
        """Add a `value` on the way, which a student may put into the variable `name`.

        It carries no marks. The `words` say what it is, as in "the mean of the first column".
        """
        others = [task.checkpoints for task in self.owner.tasks.values()]
        if not name.isidentifier() or any(name in taken for taken in [self.owner.tasks, *others]):
            raise CourseError(f"{self.name}: a checkpoint needs a name of its own, not {name!r}")
        blank = value_checks.Numbers(
            name=name, points=0, hints=[], words=words, shape=[*np.shape(value)], decimals=decimals
        )
        self.checkpoints[name] = Checkpoint(blank, value)
        return self.checkpoints[name]

    def _with_checkpoints(self, check: Check) -> Check:
        return replace(check, checkpoints=[point.check() for point in self.checkpoints.values()])


class AnswerTask(ValueTask):
    """Numbers to work out, or an option to choose. Each entry carries an equal share."""

    def __init__(self, *common: Any, kind: type[value_checks.DigestCheck], **form: Any) -> None:
        super().__init__(*common)
        self.blank = kind(**self._common, **form)

    def mistake(
        self, hint: str, answer: Any, id: str | None = None, *, entry: int | str | None = None
    ) -> None:
        """A student who gives this wrong answer, or has it as this `entry`, gets the `hint`.

        An entry is given by its words in ``entries=``, or by its place, counted from 0.
        """
        if isinstance(entry, str):
            if entry not in (entries := getattr(self.blank, "entries", [])):
                raise CourseError(f"{self.name} has no entry {entry!r} in entries={entries}")
            numbers = np.ravel(self.solution).tolist()
            numbers[entries.index(entry)] = answer
            answer = np.reshape(np.array(numbers, object), np.shape(self.solution)).tolist()
        elif entry is not None:
            if not (np.ndim(self.solution) and entry in range(len(self.solution))):
                raise CourseError(f"{self.name} has no entry {entry!r}; they are counted from 0")
            answer = [*self.solution[:entry], answer, *self.solution[entry + 1 :]]
        self.mistakes[self._new_id(id, self.mistakes)] = Mistake(hint, kept(answer))

    def check(self, seed: int) -> Check:
        return self._with_checkpoints(_filled(self.blank, self.solution, self.mistakes))


class ConditionTask(ValueTask):
    """Something to find, of which there may be many: any value that passes a test."""

    def __init__(self, *common: Any, test: Test) -> None:
        super().__init__(*common)
        self._test = test

    def check(self, seed: int) -> Check:
        assert self._test is not None
        check = value_checks.Condition(**self._common, test=self._test.__name__)
        return self._with_checkpoints(check)


def _is_pair_of_texts(pair: Any) -> bool:
    return isinstance(pair, tuple | list) and [type(part) for part in pair] == [str, str]


def _filled(blank: value_checks.DigestCheck, truth: Any, mistakes: dict[str, Mistake]) -> Check:
    def accepted(answer: Any) -> list[list[str]]:
        if not blank.form.fits(answer):
            raise CourseError(f"{blank.name}: {values.show(answer)} is not a possible answer")
        return blank.accepted(answer)

    known = {id: (mistake.hint, accepted(mistake.answer)) for id, mistake in mistakes.items()}
    return replace(blank, right=accepted(truth), mistakes=known)
