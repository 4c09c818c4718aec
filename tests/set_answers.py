"""What the tests of answers to the book's sets share."""

import functools
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from notebooks import MASTERS, code_in, partly_solved

from lincls.course.author.functions import FunctionTask
from lincls.course.author.master import Master
from lincls.course.sandbox.shell import Shell
from lincls.course.student import values
from lincls.course.student.attempts import asking

#: A chapter's set by its number, and a part's assignment by a name such as "part_1".
SETS = {int(path.name[:2]) if path.name[0].isdigit() else path.name[:6]: path for path in MASTERS}
#: Right answers by other routes than the solution's, for each set and task.
RIGHT = defaultdict(list)
#: For each set: a task, a wrong answer, and the share of the points that it earns.
WRONG = defaultdict(list)


@functools.cache
def master(number):
    return Master(SETS[number])


def function_tasks(number):
    return [t for t in master(number).assignment.tasks.values() if isinstance(t, FunctionTask)]


def verdicts(number, name, answer):
    """That of the self-check, and that of the grader."""
    rubric = master(number).scheme.rubrics[name]
    with np.errstate(all="ignore"):
        return [
            with_any_library(check).judge(asking(answer), rubric.test)
            for check in (rubric.visible, rubric.hidden)
        ]


def with_any_library(check):
    """SciPy gives right answers that are independent of the solutions."""
    return replace(check, numpy_only=False) if check.form.is_function else check


def shares(number, name, answer):
    return [verdict.share for verdict in verdicts(number, name, answer)]


def right(number, name=None):
    def add(answer):
        RIGHT[number, name or answer.__name__].append(answer)
        return answer

    return add


def wrong(number, name, share):
    return lambda answer: WRONG[number].append((name, answer, share))


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def means_and_deviations(X, y):
    plus, minus = X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)
    return plus, minus, np.where(y[:, None] > 0, X - plus, X - minus)


def margins(X, y, w, w0):
    return [label * (dot(x, w) - w0) for x, label in zip(X, y, strict=True)]


def ridge(X, y, tau):
    penalty = np.diag([tau / 2] * X.shape[1] + [0])
    wide = np.c_[X, -np.ones(len(y))]
    *w, w0 = np.linalg.inv(wide.T @ wide + penalty) @ wide.T @ y
    return np.array(w), w0


class EverySet:
    """Inherit it in a class whose tests get the `number` of each of its sets."""

    def test_other_right_answers_pass_the_check_and_earn_full_marks(self, number):
        for task in function_tasks(number):
            answers = RIGHT[number, task.name]
            messages = {v.message for f in answers for v in verdicts(number, task.name, f)}
            assert {message[:7] for message in messages} == {"Correct"}, (task.name, messages)

    def test_known_mistakes_lose_what_the_check_says(self, number):
        for task in function_tasks(number):
            for mistake in task.mistakes.values():
                shown, given = shares(number, task.name, task.bound(mistake.answer))
                assert shown == given < 1, mistake.hint

    def test_a_constant_or_an_argument_earns_nothing(self, number):
        for task in function_tasks(number):
            hidden = master(number).scheme.rubrics[task.name].hidden
            # A constant that passes a kind is the result of its first case.
            firsts = [hidden.expected[hidden.kind_of_call.index(kind)] for kind in hidden.kinds]
            lazy = [lambda *_, result=result: values.decode(result) for result in firsts]
            lazy += [lambda *given, k=k: given[k] for k in range(len(hidden.parameters))]
            earned = {share for answer in lazy for share in shares(number, task.name, answer)}
            assert earned == {0}, task.name

    def test_the_check_tries_every_kind(self, number):
        for task in function_tasks(number):
            visible = master(number).scheme.rubrics[task.name].visible
            assert visible.kinds.keys() <= set(visible.kind_of_call), task.name

    def test_an_example_has_a_single_row_or_column_only_if_a_hidden_case_has(self, number):
        def single_axes(calls):
            arguments = (pair for call in calls for pair in enumerate(values.decode(call)))
            tables = ((place, a.shape) for place, a in arguments if np.ndim(a) == 2)
            return {(place, axis) for place, shape in tables for axis in (0, 1) if shape[axis] == 1}

        for task in function_tasks(number):
            rubric = master(number).scheme.rubrics[task.name]
            assert single_axes(rubric.visible.calls) <= single_axes(rubric.hidden.calls), task.name

    def test_changing_an_argument_fails_where_the_task_forbids_it(self, number):
        cells = [cell.source for cell in master(number).cells]
        for task in function_tasks(number):
            place = next(k for k, cell in enumerate(cells) if cell.startswith(f"def {task.name}("))
            words = ("as they are.", "arguments unchanged", "Do not change")
            statement = cells[place - 1].replace("rows are left as they are.", "")
            is_forbidden = any(word in statement for word in words)
            assert not (is_forbidden and task.may_change), task.name

    def test_a_wrong_answer_loses_its_kinds_in_the_check_and_the_mark(self, number):
        for name, answer, share in WRONG[number]:
            assert shares(number, name, answer) == pytest.approx([share, share]), name

    def test_more_decimals_than_asked_are_never_worse(self, number):
        for name, rubric in master(number).scheme.rubrics.items():
            if rubric.hidden.KIND == "numbers":
                truth = master(number).assignment.tasks[name].solution
                for more in range(4):
                    answer = np.round(truth, rubric.hidden.decimals + more)
                    assert shares(number, name, answer) == [1, 1], name


def notebook(number, *later, **answers):
    """The handout with the master's answers, apart from these, and with `later` cells."""
    path, names = SETS[number], master(number).assignment.names
    solutions = [source for source in code_in(path) if "### BEGIN SOLUTION" in source]
    own = {solutions[names.index(name)]: source for name, source in answers.items()}
    return [own.get(cell, cell) for cell in partly_solved(path, names, names)] + list(later)


def forecasts(cells, folder, monkeypatch):
    monkeypatch.chdir(folder)
    shell = Shell()
    assert not any(map(shell.run, cells))
    check = shell.user_ns["check"]
    return {name: check.forecast(name) for name in check.names}


def total(number):
    return sum(task.points for task in master(number).assignment.tasks.values())


def assert_full_marks(number, cells, grade, folder, monkeypatch):
    assert {f.verdict.state for f in forecasts(cells, folder, monkeypatch).values()} == {"right"}
    assert grade({"ann": cells}, master=SETS[number]).scores() == {"ann": f"{total(number)}"}
