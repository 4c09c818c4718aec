"""The object named ``check`` in a master notebook."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from lincls.course.author.functions import FunctionTask
from lincls.course.author.tasks import AnswerTask, ConditionTask, ManualTask, ProjectTask, Task
from lincls.course.errors import CourseError
from lincls.course.student.checks import Check, Test
from lincls.course.student.selfcheck import SECONDS, SelfCheck
from lincls.course.student.surroundings import kept
from lincls.course.student.value_checks import Choice, Numbers

AnyTask = TypeVar("AnyTask", bound=Task)
#: The version of the format of master notebooks.
FORMAT = 1


def fit_and_predict(Model, X, y, X_new):  # type: ignore[no-untyped-def]
    model = Model()
    model.fit(X, y)
    return model.predict(X_new)


class Assignment(SelfCheck):
    """Collects the tasks of a master. In each method, `name` is what the student must define.

    With ``self_check=False`` the student's check looks only at the form of an answer, and with
    ``may_change=True`` a function may change its arguments. A task can say otherwise for itself.
    With ``numpy_only=True`` a function may use no library but NumPy and its task's `may_use`.
    `files` are data files or folders beside the master, which go to students and to the grader.
    `seconds` is the processor time for one statement, or for the hidden cases of one task.

    >>> total = 6.25
    >>> check = Assignment("Sums", globals(), format=1)
    >>> check.numbers("total", decimals=2).mistake("That is the mean.", 3.125)
    >>> total = 3.13
    >>> print(check("total"))
    ✗ total: Not right. (0 of 1 point)
    That is the mean.
      your answer: 3.13
    """

    def __init__(
        self,
        title: str,
        namespace: dict[str, Any],
        *,
        format: int,
        files: Sequence[str] = (),
        self_check: bool = True,
        may_change: bool = False,
        numpy_only: bool = False,
        seconds: float = SECONDS,
    ) -> None:
        if format != FORMAT:
            raise CourseError(
                f"this master is in format {format!r}, and this lincls reads format {FORMAT}; "
                "update lincls"
            )
        if not (isinstance(seconds, int | float) and 0 < seconds < 1e6):
            raise CourseError(f"seconds must be a positive number, not {seconds!r}")
        super().__init__(title, namespace, format=format, seconds=seconds)
        #: In a ### VARIANT cell, the source of one student's numbers.
        self.rng = np.random.default_rng(0)
        self.given: dict[str, Any] = {}
        self.self_check, self.may_change, self.numpy_only = self_check, may_change, numpy_only
        self.tasks: dict[str, Task] = {}

    def function(
        self,
        name: str,
        points: float = 1,
        hints: Sequence[str] = (),
        may_use: Sequence[str] = (),
        *,
        tolerance: float = 0,
        may_change: bool | None = None,
        self_check: bool | None = None,
    ) -> FunctionTask:
        """A function to write. `may_use` allows libraries, as in ``["lincls.sg", "sklearn"]``.

        A result may be off by `tolerance`, if that is more than rounding.
        """
        common, rules = (
            self._common(name, points, hints, self_check),
            self._rules(may_use, may_change),
        )
        return self._add(FunctionTask(*common, **rules, tolerance=tolerance))

    def class_(
        self,
        name: str,
        points: float = 1,
        hints: Sequence[str] = (),
        may_use: Sequence[str] = (),
        *,
        use: Callable[..., Any] = fit_and_predict,
        tolerance: float = 0,
        may_change: bool | None = None,
        self_check: bool | None = None,
    ) -> FunctionTask:
        """A class to write, judged as a `function` is, by what ``use(the_class, *case)`` returns.

        Students are shown `use`. It sees ``np``, and imports the rest itself. If you give none, a
        case is ``X, y, X_new``: a model made with no arguments is fitted, and then predicts.
        """
        common = self._common(name, points, hints, self_check)
        rules = self._rules(may_use, may_change)
        return self._add(FunctionTask(*common, **rules, tolerance=tolerance, use=use))

    def manual(self, name: str, points: float = 1, hints: Sequence[str] = ()) -> ManualTask:
        """A written answer or a plot, marked by hand. Yours stands above, between the markers."""
        return self._add(ManualTask(*self._common(name, points, hints, self_check=False)))

    def give(self, *names: str) -> None:
        """In a ### VARIANT cell: students get a cell that sets these variables to their numbers."""
        for name in names:
            if not isinstance(name, str) or name not in self.namespace:
                raise CourseError(
                    f'give takes the names of variables, as in give("X"), not {name!r}'
                )
            self.given[name] = kept(self.namespace[name])

    def numbers(
        self,
        name: str,
        points: float = 1,
        hints: Sequence[str] = (),
        *,
        decimals: int = 2,
        entries: Sequence[str] = (),
        self_check: bool | None = None,
    ) -> AnswerTask:
        """A number, or a list of them, to work out to so many `decimals`.

        `entries` say what each number is, as in ``["the AUC", "the greatest index"]``.
        """
        common = self._common(name, points, hints, self_check)
        shape = list(np.shape(self.namespace.get(name, 0)))
        if entries and (isinstance(entries, str) or len(entries) != np.prod(shape)):
            raise CourseError(f"{name}: entries must be a list with a text for each number")
        form = {"shape": shape, "decimals": decimals, "entries": list(entries)}
        return self._add(AnswerTask(*common, kind=Numbers, **form))

    def choice(
        self,
        name: str,
        points: float = 1,
        hints: Sequence[str] = (),
        *,
        options: Sequence[str],
        self_check: bool | None = None,
    ) -> AnswerTask:
        """One of `options`, such as "abcd". Without `self_check`, trying them all tells nothing."""
        common = self._common(name, points, hints, self_check)
        return self._add(AnswerTask(*common, kind=Choice, options=[str(o) for o in options]))

    def condition(
        self,
        name: str,
        points: float = 1,
        hints: Sequence[str] = (),
        *,
        test: Test,
        self_check: bool | None = None,
    ) -> ConditionTask:
        """Any value for which `test`, defined in an ordinary cell, has no complaint to return.

        For part of the points, the test returns a share below 1 and its complaint, as a pair.
        """
        return self._add(ConditionTask(*self._common(name, points, hints, self_check), test=test))

    def project(
        self,
        name: str,
        points: float = 1,
        hints: Sequence[str] = (),
        may_use: Sequence[str] = (),
        *,
        test: Test,
        may_change: bool | None = None,
        self_check: bool | None = None,
    ) -> ProjectTask:
        """Any function for which ``test(function, rng)`` has no complaint, as for a `condition`.

        Define `test` in an ordinary cell. The grader runs its own copy, with a private seed.
        For marks in tiers it returns a dictionary of measures, which ``task.tier`` bounds.
        """
        common, rules = (
            self._common(name, points, hints, self_check),
            self._rules(may_use, may_change),
        )
        return self._add(ProjectTask(*common, **rules, test=test))

    @property
    def names(self) -> list[str]:
        return list(self.tasks)

    def check(self, name: str) -> Check:
        return self.tasks[name].public() if name in self.tasks else super().check(name)

    def _common(
        self, name: str, points: float, hints: Sequence[str], self_check: bool | None
    ) -> tuple[Any, ...]:
        return self, name, points, hints, self.self_check if self_check is None else self_check

    def _rules(self, may_use: Sequence[str], may_change: bool | None) -> dict[str, Any]:
        return {
            "may_use": may_use,
            "may_change": self.may_change if may_change is None else may_change,
        }

    def _add(self, task: AnyTask) -> AnyTask:
        self.tasks[task.name] = task
        return task
