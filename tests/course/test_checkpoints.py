"""Values on the way to an answer: they guide, and carry no marks."""

import pytest
from notebooks import HEADER, solution, write_notebook

from lincls.course import Assignment
from lincls.course.author.master import Master
from lincls.course.errors import CourseError
from lincls.course.notebooks import code_of
from lincls.course.sandbox.shell import Shell

CHECK = """### CHECK
task = check.numbers("spread", entries=["the variance", "the deviation"])
task.checkpoint("centre", 3, "the mean")
task.checkpoint("squares", 14, "the sum of squares").mistake("Subtract the mean first.", 41)"""
CELLS = [HEADER, solution("spread = [7, 7**0.5]"), CHECK]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_notebook(tmp_path_factory.mktemp("master") / "spread.ipynb", CELLS)


@pytest.fixture(scope="module")
def handout(path):
    return code_of(Master(path).student_cells())


def shown(handout, answer, name="spread"):
    shell = Shell()
    assert not any(map(shell.run, [*handout[:2], answer]))
    return str(shell.user_ns["check"](name))


def test_the_handout_has_a_blank_for_each(handout):
    assert handout[1].splitlines()[:2] == [
        "# Checkpoint: the mean (one number, to 2 decimals).",
        "centre = ...",
    ]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("centre = 3", "Not answered yet. The checkpoints that you gave are right."),
        ("centre = 3.7", "The first checkpoint that is off is centre, the mean."),
        ("centre, squares, spread = 3, 41, [20, 4.5]", "Subtract the mean first."),
        ("centre, squares, spread = 9, 41, [20, 4.5]", "is off is centre"),
        ("centre, squares, spread = 3, 14, [4.67, 2.16]", "right as far as squares"),
        ("spread = [7, 2.16]", "Not right: the deviation. To find where it goes wrong"),
        ("centre, spread = 9, [7, 2.65]", "Correct. (1 of 1 point)"),
        ("centre = [1, 2, 6]", "The answer must be one number."),
    ],
)
def test_the_check_points_to_the_first_that_is_off(handout, answer, words):
    assert words in shown(handout, answer)


def test_a_checkpoint_can_be_checked_by_its_own_name(handout):
    assert "✓ centre: the mean" in shown(handout, "centre = 3", "centre")


def test_an_exam_holds_none(tmp_path):
    cells = [HEADER.replace("format=1", "format=1, self_check=False"), *CELLS[1:]]
    master = Master(write_notebook(tmp_path / "exam.ipynb", cells))
    assert "centre" not in "".join(code_of(master.student_cells()))
    assert master.scheme.rubrics["spread"].public.checkpoints == []


@pytest.mark.parametrize("name", ["sales", "later", "np", "pi", "sum", "lambda", "check", "last"])
def test_a_name_that_the_handout_needs_is_refused(tmp_path, name):
    given = "import numpy as np\nfrom math import *\nsales = [1, 2, 6]"
    last = [solution("last = 1"), "### CHECK\ncheck.numbers('last')"]
    cells = [HEADER, given, CELLS[1], CHECK.replace("centre", name), "later = 2", *last]
    with pytest.raises(CourseError, match=f"the checkpoint '{name}' needs another name"):
        Master(write_notebook(tmp_path / "m.ipynb", cells)).student_cells()


def test_a_name_of_the_solution_or_within_a_function_is_free(tmp_path):
    cells = [HEADER, "def f(centre): squares = 1", solution("centre = 3", "spread = [7, 2.65]")]
    master = Master(write_notebook(tmp_path / "m.ipynb", [*cells, CHECK]))
    assert "centre = ..." in code_of(master.student_cells())[2]


def test_a_mistake_that_rounds_as_the_truth_is_refused():
    task = Assignment("Sums", {"total": 1}, format=1).numbers("total")
    task.checkpoint("half", 0.5, "half of it").mistake("Too much.", 0.501)
    with pytest.raises(CourseError, match="rounds as the right value does"):
        task.public()
