"""What the checks enforce, in words that `release` adds to the statements."""

from collections.abc import Sequence

from lincls.course.author.functions import FunctionTask
from lincls.course.author.tasks import AnswerTask, CodeTask, ProjectTask, Task
from lincls.course.student import values
from lincls.course.student.statements import RULES
from lincls.course.student.value_checks import Numbers
from lincls.course.student.wording import counted, listed, precision


def of_assignment(tasks: Sequence[Task]) -> str:
    assignment, rules = tasks[0].owner, []
    if code := [task for task in tasks if isinstance(task, CodeTask)]:
        rules.append(
            "Write functions with Python and NumPy only: one that uses SciPy, pandas, "
            "scikit-learn, `lincls` or the like earns nothing, unless its task allows that."
            if assignment.numpy_only
            else "A function that calls `lincls` or scikit-learn earns nothing, unless its task "
            "allows that."
        )
        if not assignment.may_change:
            unless = ", unless its task says otherwise" * any(task.may_change for task in code)
            rules.append(f"A function must leave its arguments unchanged{unless}.")
    if any(isinstance(task, FunctionTask) for task in tasks):
        rules.append(
            "A function's result must have the right shape, and agree with the exact one to "
            f"one part in {1 / values.RELATIVE_TOLERANCE:,.0f}, so do not round it."
        )
    seconds = counted(assignment.seconds, "second")
    rules.append(f"The grader allows {seconds} for one statement, or for all calls of a function.")
    return f"{RULES} {' '.join(rules)}"


def of_task(task: Task) -> str:
    """Empty if the task has no rules of its own."""
    rules, name = [], f"`{task.name}`"
    if isinstance(task, CodeTask):
        if task.may_change != task.owner.may_change:
            way = (
                "may change its arguments"
                if task.may_change
                else "must leave its arguments unchanged"
            )
            rules.append(f"{name} {way}.")
        if task.may_use:
            rules.append(f"{name} may use {listed(f'`{part}`' for part in task.may_use)}.")
    if isinstance(task, FunctionTask) and task.tolerance:
        rules.append(f"The result of {name} may be off by {task.tolerance:g}.")
    if isinstance(task, AnswerTask) and isinstance(check := task.blank, Numbers):
        entries = f": {'; '.join(check.entries)}" if check.entries else ""
        rules.append(f"Give {name} as {check.form}, {precision(check.decimals)} or finer{entries}.")
    if task.self_check and task.checkpoints:
        rules.append(
            "The checkpoints in the cell carry no marks. Fill in any of them, and the check tells "
            "you whether you are on the right way."
        )
    if isinstance(task, ProjectTask):
        rules.append(
            f"The grader tests {name} as the check does, but draws other random data, so leave "
            "some room."
        )
    table = ""
    if isinstance(task, ProjectTask) and task.tiers:
        rules.append(f"{name} earns the points of the highest tier that it reaches.")
        table = "\n\n| Tier | Points | Needs |\n|---|---|---|" + "".join(
            f"\n| {k + 1} | {tier.points:g} | {listed([f'tier {k}'] * (k > 0) + tier.needs())} |"
            for k, tier in enumerate(task.tiers)
        )
    return f"{RULES} {' '.join(rules)}{table}" if rules else ""


def checkpoint_stubs(task: Task) -> list[str]:
    """The lines that stand above the blank for its answer."""
    lines = []
    for point in task.checkpoints.values() if task.self_check else ():
        check = point.blank
        lines += [f"# Checkpoint: {check.words} ({check.form}, {precision(check.decimals)})."]
        lines += [f"{check.name} = ..."]
    return lines + [""] * bool(lines)
