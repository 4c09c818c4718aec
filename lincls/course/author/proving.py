"""Proves a master before it is released, in the grader's own sandbox."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

from lincls.course.author import markup
from lincls.course.author.master import Master
from lincls.course.author.mutating import Finding, try_mutants
from lincls.course.author.naming import require_module
from lincls.course.author.tasks import CodeTask, Task
from lincls.course.errors import CourseError, about
from lincls.course.marking import explaining
from lincls.course.marking.examiner import Examiner
from lincls.course.marking.marks import judge
from lincls.course.marking.scheme import Rubric
from lincls.course.notebooks import Cell
from lincls.course.sandbox.limits import Limits
from lincls.course.sandbox.protection import Protection, choose
from lincls.course.student import values
from lincls.course.student.attempts import asking
from lincls.course.work import Work

WHERE = {
    Protection.LANDLOCK: "under the grader's confinement (Landlock and seccomp)",
    Protection.USER: "as an unprivileged user under seccomp, who can read any file open to all",
    Protection.NONE: "without confinement",
}


@dataclass(frozen=True)
class Proof:
    """The `findings` are weak spots, which do not stop a release."""

    mutants: int
    findings: list[Finding]
    protection: Protection
    #: Why the proof ran without confinement, if it did.
    unconfined: str | None

    def __str__(self) -> str:
        count = len(self.findings)
        outcome = f"{count} need{'s' * (count == 1)} a look:" if count else "none needs a look."
        lines = [f"The solutions earn full marks and the blank none, {WHERE[self.protection]}."]
        if self.unconfined:
            lines += [f"Grade it once where you will grade the class, since {self.unconfined}"]
        lines += [f"Of {self.mutants} small changes to the solutions, {outcome}"]
        return "\n".join(f"  {line}" for line in [*lines, *map(str, self.findings)])


def prove(master: Master) -> Proof:
    """Raises if the master is not fit to release."""
    try:
        protection, unconfined = choose([master.path]), None
    except CourseError as error:  # Only the author's own code is about to run.
        protection, unconfined = Protection.NONE, str(error)
    _require_no_leak(master)
    tasks = master.assignment.tasks
    with master.quietly():
        for task in tasks.values():
            for module in task.may_use if isinstance(task, CodeTask) else ():
                with about(task.name):
                    require_module(module)
        for name, rubric in master.scheme.rubrics.items():
            _require_test_passed(tasks[name], rubric)
    with closing(Examiner(master, Limits(), protection)) as examiner:
        _require_worthless_blank(examiner, Work(master.student_cells()))
        with master.quietly():
            _require_mistakes_caught(master)
        return Proof(*try_mutants(master, examiner), protection, unconfined)


def _require_no_leak(master: Master) -> None:
    for number, cell in enumerate(master.cells):
        if not markup.private_kind(cell):
            with about(f"cell {number + 1}"):
                markup.require_no_foreign_marks(Cell(cell.kind, markup.without_solutions(cell, {})))


def _require_test_passed(task: Task, rubric: Rubric) -> None:
    """In the students' own check, whose seed is not the grader's."""
    if (test := rubric.test) is None:
        return
    reports = [None]

    def noting(*arguments: Any) -> Any:
        reports.append(test(*arguments))
        return reports[-1]

    check = rubric.public if rubric.public.form.is_function else rubric.visible
    verdict = check.judge(asking(task.bound(task.solution)), noting)
    if verdict.state in ("right", "recorded"):
        return
    report, name = reports[-1], task.name
    if isinstance(report, dict) and not getattr(check, "tiers", None):
        raise CourseError(
            f"{name}: its test returns measures, but the task has no tiers. Bound them with "
            "task.tier in a project, or have the test return None or a complaint"
        )
    if not isinstance(report, dict | str | tuple | None):
        raise CourseError(
            f"{name}: its test returns {values.show(report)}. It must return None for a right "
            "answer, and otherwise a complaint as text"
        )
    advice = explaining.advice_to_author(verdict.mistake)
    if isinstance(report, dict):
        advice = "Loosen the tier, so that it holds on any seed."
    why = f"{verdict.message} {advice or ''}".strip()
    raise CourseError(f"the solution of {name} lacks full marks in the students' own check. {why}")


def _require_worthless_blank(examiner: Examiner, handout: Work) -> None:
    with closing(examiner.open(handout)) as blank:
        for name, rubric in examiner.scheme.rubrics.items():
            if judge(rubric, blank).share > 0:
                raise CourseError(
                    f"{name} earns marks unsolved; is its solution between the markers?"
                )
        for failure in blank.failures.values():
            raise CourseError(
                "the unsolved notebook must run from top to bottom, on any machine. "
                f"{explaining.sentence(failure, blank)} Move that line into a solution or "
                "a ### CHECK cell, or have the notebook make its own data"
            )


def _require_mistakes_caught(master: Master) -> None:
    for name, rubric in master.scheme.rubrics.items():
        task = master.assignment.tasks[name]
        checks = {"hidden": rubric.hidden} | (
            {"visible": rubric.visible} if task.self_check else {}
        )
        for id, mistake in task.mistakes.items():
            for cases, check in checks.items():
                verdict = check.judge(asking(task.bound(mistake.answer)), rubric.test)
                if verdict.state == "right":
                    raise CourseError(
                        f"{name}: no {cases} case catches the mistake {mistake.hint!r}"
                    )
                if verdict.mistake != id:
                    raise CourseError(
                        f"{name}: the {cases} cases cannot tell the mistake {mistake.hint!r} from "
                        f"{verdict.hint or 'an unknown one'!r}"
                    )
