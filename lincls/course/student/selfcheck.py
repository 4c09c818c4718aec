"""The object named ``check`` in a student notebook."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lincls.course.errors import CourseError
from lincls.course.student import following, packing
from lincls.course.student.attempts import Attempt, Question, failure
from lincls.course.student.checkpoints import with_checkpoints
from lincls.course.student.checks import Check, Manual
from lincls.course.student.diagnosis.inquiring import inquiry_into
from lincls.course.student.display import Notice
from lincls.course.student.panels import CheckPanel, Forecast, ProgressPanel
from lincls.course.student.verdicts import Verdict

#: The processor time that the grader allows for one statement, or for the cases of one task.
SECONDS = 60
#: The grader's machine may be this many times slower than the student's.
SLOWER = 6
RUN_IT_FIRST = "If another cell defines that name, run it first."


class Interrupted(KeyboardInterrupt):
    """It ends "Run all" as any interrupt does, and IPython shows only its message."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class SelfCheck:
    """``check("name")`` judges one answer, and ``check.progress()`` all of them.

    Both show the points that the grader is likely to give. It tries a function on other cases of
    the same kinds, and allows it the same `seconds`.
    """

    def __init__(
        self,
        title: str,
        namespace: dict[str, Any],
        packed: str = "",
        *,
        format: int,
        seconds: float = SECONDS,
        files: Sequence[str] = (),
    ) -> None:
        if format not in range(1, packing.FORMAT + 1):
            raise CourseError(
                f"this notebook is in format {format!r}, and this lincls reads formats up to "
                f"{packing.FORMAT}; update lincls"
            )
        self.title, self.namespace, self.seconds = title, namespace, seconds
        #: By a panel's task and cell. Panels stay on the screen when this one's cell is run again.
        self._listeners: dict[tuple[str | None, object], Callable[[Forecast], None]] = getattr(
            namespace.get("check"), "_listeners", {}
        )
        self._packed, self._format = packed, format
        self._history = following.history_of(namespace)
        if lacking := [name for name in files if not Path(name).exists()]:
            print(
                f"This notebook needs {', '.join(lacking[:9])}, which came with it. Put that in "
                f"{Path.cwd()} (on Colab, drag it into the Files pane)."
            )
        if packed and not self._history.forms:
            for check in self._checks.values():
                self._watch(check)

    def __call__(self, name: str = "", hints: int = 0) -> CheckPanel | Notice:
        """Check one answer, with its first `hints` unfolded. Make it the last line of a cell."""
        if isinstance(name, str) and name not in self.names:
            leads_to = {p.name: task for task in self.names for p in self.check(task).checkpoints}
            name = leads_to.get(name, name)
        if not isinstance(name, str) or name not in self.names:
            return Notice(self._advice_on(name))
        self._history.checked(name)
        return CheckPanel(self, name, hints)

    def progress(self) -> ProgressPanel:
        """Check every answer."""
        return ProgressPanel(self)

    @property
    def names(self) -> list[str]:
        return list(self._checks)

    def check(self, name: str) -> Check:
        if name not in self.names:
            raise CourseError(f"there is no task {name!r}; the tasks are {', '.join(self.names)}")
        return self._checks[name]

    def forecast(self, name: str, afresh: bool = False) -> Forecast:
        """The verdict, and what else bears on the mark. `afresh` counts as a new check."""
        self._watch(check := self.check(name))
        if afresh:
            self._history.checked(name)
        try:
            forecast = self._forecast(check)
        except KeyboardInterrupt as interrupt:
            place = f" (in the line: {line})" if (line := failure(interrupt).line) else ""
            verdict = Verdict("stopped", f"Stopped{place}. Is there a loop that never ends?")
            self._announce(forecast := Forecast(check, verdict, []))
            raise Interrupted(f"{forecast.sign} {name}: {verdict.message}") from None
        self._announce(forecast)
        return forecast

    def follow(self, name: str | None, listener: Callable[[Forecast], None]) -> None:
        """Tell `listener` each later forecast of one task, or of all, until its cell runs again."""
        self._listeners[name, self._history.cell or listener] = listener

    def _announce(self, forecast: Forecast) -> None:
        for (name, _cell), listener in self._listeners.items():
            if name in (None, forecast.check.name):
                listener(forecast)

    def _advice_on(self, given: object) -> str:
        """For one who has given something other than a task's name."""
        meant = [n for n in self.names if n in self.namespace and self.namespace[n] is given]
        tasks = f"The tasks are {', '.join(self.names)}."
        if len(meant) == 1:
            return f'Put the name in quotes: check("{meant[0]}").'
        if meant or not isinstance(given, str) or not given:
            return f"Give check the name of a task, in quotes. {tasks}"
        close = difflib.get_close_matches(given.casefold(), self.names, n=1)
        advice = f'Did you mean check("{close[0]}")?' if close else tasks
        return f"There is no task {given[:60]!r}. {advice}"

    def _forecast(self, check: Check) -> Forecast:
        name, history = check.name, self._history
        verdict, seconds, printed, state = self._judge(check)
        verdict = with_checkpoints(check, verdict, history.ask)
        basis, remarks, slips, outdated = history.basis(name), [], [], []
        if verdict.attempt and verdict.attempt.error == "NameError":
            remarks.append(RUN_IT_FIRST)
        if not history.is_current(name):
            remarks.append(
                f"The name {name} has had another value since this answer, which is the one that "
                f'is graded. If you meant the new one, put check("{name}") below it.'
            )
        if verdict.state in ("wrong", "blank") and verdict.share < 1:
            if history.preferred(name) == "later":
                remarks.append(
                    f"You gave {name} this value after its check, and this one is graded. "
                    "If you were only trying it out, use another name there."
                )
            earlier = [task for task in self.names[: self.names.index(name)] if task in basis.tasks]
            states = {task: self._judge(self.check(task))[0].state for task in earlier}
            slips = [task for task in earlier if states[task] in ("wrong", "blank")]
            if outdated := sorted(history.outdated(name) - set(slips)):
                remarks.append(
                    f"You have changed {' and '.join(outdated)} since. Work it out again."
                )
        if not slips and (inquiry := inquiry_into(check, verdict, state)):
            finding = history.diagnose(inquiry)
            verdict = finding.added_to(verdict) if finding else verdict
        if slips:
            remarks.append(
                f"It relies on your {' and '.join(slips)}, which should be put right first. "
                "If that is the only fault here, this task keeps its points."
            )
        if (seconds := max(seconds, basis.seconds)) * SLOWER > self.seconds:
            remarks.append(
                f"This took {seconds:.1f} seconds here. The grader stops it at {self.seconds:g} "
                "seconds, and its machine may be slower than yours."
            )
        is_too_slow = seconds > self.seconds
        return Forecast(check, verdict, remarks, bool(slips or outdated), is_too_slow, printed)

    def _judge(self, check: Check) -> tuple[Verdict, float, str, int]:
        """The verdict, the seconds that the student's slowest reply took, and what was printed.

        That is by the call which the verdict shows, or else by the first that printed anything.
        Last comes the state of the variables in which the answer was judged.
        """
        test = check.test and self._history.test(check.test)
        if check.test and not test:
            return Verdict("blank", f"Run the cell that defines {check.test} first."), 0, "", 0
        times, printed = [0.0], list[str]()

        def timed(question: Question) -> list[Attempt]:
            began = following.clocks()
            attempts = self._history.ask(replace(question, keeps_printed=True))
            times.append(following.seconds_since(began))
            printed.extend(attempt.printed for attempt in attempts if attempt.printed)
            return attempts

        state, verdict = check.best_state(timed, self._history.states(check.name), test or None)
        shown = verdict.attempt.printed if verdict.attempt else next(iter(printed), "")
        return verdict, max(times), shown, state

    def _watch(self, check: Check) -> None:
        if not isinstance(check, Manual):
            self._history.forms[check.name] = check.form
        self._history.tests |= {check.test} if check.test else set()

    @cached_property
    def _checks(self) -> dict[str, Check]:
        return {check.name: check for check in packing.unpack(self._packed, self._format)}
