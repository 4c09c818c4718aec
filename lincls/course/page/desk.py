"""Answers the requests of a page. Each brings all the work, so a new process loses nothing."""

import base64
import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from lincls.course.errors import CourseError
from lincls.course.page import loading, output, standing
from lincls.course.page.cells import PageCell
from lincls.course.page.output import Tell
from lincls.course.page.planning import Fact, Planner
from lincls.course.page.running import Run
from lincls.course.page.standing import Standing, unjudged
from lincls.course.sandbox.elsewhere import restore_numpy_names
from lincls.course.student import drill
from lincls.course.student.checks import Check, Manual
from lincls.course.student.panels import Forecast
from lincls.course.student.selfcheck import RUN_IT_FIRST
from lincls.course.student.verdicts import Verdict

Message = dict[str, Any]
ELSEWHERE, UNCHECKED = "Needs the notebook", "Not checked yet"
STOPPED = "Stopped. Is there a loop that never ends?"


def serve(handout: str, post: Callable[[str], None]) -> Callable[[str], str]:
    """The `Desk`, with JSON coming in and going out."""
    desk = Desk(json.loads(handout), lambda event: post(json.dumps(event)))

    def answer(request: str) -> str:
        method, arguments = json.loads(request)
        return json.dumps(getattr(desk, method)(**arguments))

    return answer


class Desk:
    """`work` is the notebook's cells, and the `facts` and `verdicts` that the page was told of."""

    def __init__(self, handout: list[Message], tell: Tell) -> None:
        restore_numpy_names()
        self._handout, self._tell = [PageCell(**cell) for cell in handout], tell
        self._test, self._drill = cache(self._authors_test), cache(self._given_drill)
        self._set = Run(Planner(self._handout, [], {}), tell, self._test).check

    def check(self, work: Message, name: str) -> None:
        """Run afresh what the task needs, and tell the verdict."""
        planner, check = self._planner(work), self._set.check(name)
        own = {k for k, cell in enumerate(planner.cells) if cell.task == name}
        place = planner.cells[max(own)]

        def plan() -> list[int]:
            return planner.for_task(check)

        def remember(event: str, forecast: Forecast) -> None:
            verdict = {"key": planner.digest(plan()), "forecast": standing.stored(forecast)}
            self._tell({event: name, "verdict": verdict})

        if place.test_lacks:
            why = "Its check needs more than this page has. Save your work, and open the notebook."
            return remember("checked", unjudged(check, ELSEWHERE, why))
        remember("checking", stopped := Forecast(check, Verdict("stopped", STOPPED), []))
        if check.test:
            self._test(check.test)
        run = self._play(planner, plan, own)
        remember("checking", stopped)
        self._tell({"running": None})
        with run.active(planner.cells[min(own)].id):
            forecast = run.check.forecast(name)
        return remember("checked", _allowing_for_the_page(forecast, run))

    def run(self, work: Message, cell: str) -> None:
        planner = self._planner(work)
        for number in (k for k, other in enumerate(planner.cells) if other.id == cell):
            self._play(planner, lambda k=number: planner.for_cell(k), {number})  # type: ignore[misc]

    def review(self, work: Message) -> Message:
        """Each task's last verdict, whether that still holds, and the progress. It runs nothing."""
        planner, last, now, due = self._planner(work), {}, {}, []
        for name in self._set.names:
            check, known = self._set.check(name), work["verdicts"].get(name)
            if known:
                last[name] = standing.restored(known["forecast"], check)
            key = planner.digest(planner.for_task(check))
            if known and known["key"] == key:
                now[name] = last[name]
            else:
                now[name] = self._unchecked(check, planner)
                due += [name] * bool(now[name].unjudged or known)
        views = {name: Standing(last).views(name) for name in last}
        return {"views": views, "due": due, "progress": Standing(now).progress()}

    def drill(self, cell: str, seed: int, typed: dict[str, str]) -> Message:
        problem = drill.reseeded(self._drill(cell), seed)
        signs, verdict = drill.marks(problem, typed)
        return {
            "statement": problem.html(),
            "names": list(problem.problem.answers),
            "working": drill.card(problem.problem.working),
            "signs": signs,
            "verdict": verdict,
        }

    def load(self, content: str, cells: list[Message]) -> Message:
        """`cells` are the page's, as they are now."""
        file, work = base64.b64decode(content), [PageCell(**cell) for cell in cells]
        try:
            return vars(loading.work_in(file, self._handout, self._set.title, work))
        except CourseError as error:
            return {"refusal": str(error)}

    def _planner(self, work: Message) -> Planner:
        facts = {cell: Fact(**fact) for cell, fact in work["facts"].items()}
        return Planner([PageCell(**cell) for cell in work["cells"]], self._set.names, facts)

    def _play(self, planner: Planner, plan: Callable[[], list[int]], asked: set[int]) -> Run:
        """What a run brings to light may call for more cells, and so for another run."""
        played: set[int] = set()
        while True:
            played.update(plan())
            run = Run(planner, self._tell, self._test)
            run.play(sorted(played), asked)
            if played.issuperset(plan()):
                return run

    def _unchecked(self, check: Check, planner: Planner) -> Forecast:
        if isinstance(check, Manual):
            return Forecast(check, check.judge(lambda _question: []), [])
        handed_out = {cell.source for cell in self._handout}
        cells = [planner.cells[k] for k in planner.binders(check.name)]
        cells += [cell for cell in planner.cells if cell.task == check.name]
        if any(cell.source not in handed_out for cell in cells):
            return unjudged(check, UNCHECKED)
        return Forecast(check, Verdict("blank", ""), [f"{ELSEWHERE}."] * bool(cells[-1].lacks))

    def _run_given(self, is_wanted: Callable[[PageCell], bool]) -> Run:
        """A run of the handout without its answers, as far as the wanted cells need."""
        given = [cell for cell in self._handout if cell.role != "answer"]
        planner = Planner(given, [], {})
        plans = (planner.for_cell(k) for k, cell in enumerate(given) if is_wanted(cell))
        run = Run(planner, lambda _event: None, lambda _name: None)
        run.play(sorted(set[int]().union(*plans)), set())
        return run

    def _authors_test(self, name: str) -> Any:
        """None if it uses an answer, and so must be run among the student's cells."""
        if Planner(self._handout, self._set.names, {}).needs_answers(name):
            return None
        return self._run_given(lambda cell: name in cell.outline.binds).history.test(name)

    def _given_drill(self, cell: str) -> Any:
        return self._run_given(lambda other: other.id == cell).value


def _allowing_for_the_page(forecast: Forecast, run: Run) -> Forecast:
    """A failure that the grader would not meet says nothing of the points."""
    check, attempt = forecast.check, forecast.verdict.attempt
    if forecast.verdict.state == "right":
        return forecast
    # The page has run every cell that could define it.
    forecast = replace(forecast, remarks=[r for r in forecast.remarks if r != RUN_IT_FIRST])
    failures = run.history.basis(check.name).failures
    absent = [module for step, module in run.absent.items() if step in failures]
    absent += filter(None, [output.absent_in(attempt.detail if attempt else "")])
    if absent and getattr(check, "numpy_only", False) and not getattr(check, "may_use", ()):
        why = f"This page lacks {absent[0]}, and this task is to be solved with NumPy alone."
        return unjudged(check, ELSEWHERE, why)
    if absent:
        return unjudged(check, ELSEWHERE, output.only_in_the_notebook(absent[0]))
    if failures & run.left_out:
        why = "It needs a cell that you have stopped. Mend that one, or run it again."
        return unjudged(check, UNCHECKED, why)
    if forecast.verdict.state == "blank" and failures:
        why = "An error has left it without a value. See the message under the cell."
        return replace(forecast, verdict=replace(forecast.verdict, message=why))
    return forecast
