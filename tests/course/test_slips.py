"""One slip is paid for once, and a task's cases depend on that task alone."""

import pytest
from notebooks import HEADER, SUMS, solution, write_notebook

from lincls.course.author.master import Master
from lincls.course.notebooks import code_of
from lincls.course.sandbox.shell import Shell

RIGHT = {
    "total": "def total(x):\n    return np.sum(x)",
    "mean": "def mean(x):\n    return total(x) / len(x)",
    "middle": "middle = mean(np.arange(8.0))",
    "twice": "twice = 2 * middle",
}
DRAW = ".hidden('vectors')(lambda rng: rng.uniform(1, 2, rng.integers(2, 6)))"
MASTER = [
    HEADER,
    "import numba, numpy as np",
    solution(RIGHT["total"] + "  # secret recipe"),
    f"### CHECK\ncheck.function('total', points=1){DRAW}",
    solution(RIGHT["mean"]),
    f"### CHECK\ncheck.function('mean', points=2){DRAW}",
    solution(RIGHT["middle"]),
    "### CHECK\ncheck.numbers('middle', points=4)",
    solution(RIGHT["twice"]),
    "### CHECK\ntask = check.numbers('twice', points=8)\n"
    "task.checkpoint('once', middle, 'the middle')\n"
    "task.checkpoint('factor', 2, 'its factor').mistake('Twice is not thrice.', 3)",
]
SLIP = "def total(x):\n    return np.sum(x[1:]) + 1"

#: Cells in place of the right ones, and the tasks that lose their points.
CASES = {
    "a wrong helper": ({"total": SLIP}, ["total"]),
    "an unwritten helper": ({"total": "def total(x):\n    raise NotImplementedError"}, ["total"]),
    "a helper that cannot be parsed": ({"total": "def total(x)\n    return 1"}, ["total"]),
    "a helper corrected at the end": ({"total": SLIP, "later": RIGHT["total"]}, []),
    "a wrong value": ({"middle": "middle = 4"}, ["middle"]),
    "two slips": ({"total": SLIP, "mean": "mean = lambda x: total(x) / 9"}, ["total", "mean"]),
    "a slip after a slip": (
        {"total": SLIP, "twice": "once, factor = middle, 3\ntwice = factor * once"},
        ["total", "twice"],
    ),
    "a sign after a slip": (
        {"total": SLIP, "mean": "def mean(x):\n    return -total(x) / len(x)"},
        ["total", "mean"],
    ),
    "slips that cancel": (
        {"total": "total = lambda x: -x.sum()", "mean": "mean = lambda x: -total(x) / len(x)"},
        ["total"],
    ),
    "a copy of the slip": (
        {"total": SLIP, "mean": "mean = lambda x: x[1:].mean()"},
        ["total", "mean"],
    ),
    "each by the other": ({"total": "total = lambda x: mean(x) * len(x)"}, ["total"]),
    "a helper in a file": (
        {
            "total": f"%%writefile own.py\nimport numpy as np\n{SLIP}\n{RIGHT['mean']}",
            "mean": "from own import total, mean",
        },
        ["total"],
    ),
    "compiled": (
        {"total": f"from numba import njit\n@njit\n{SLIP}", "mean": f"@njit\n{RIGHT['mean']}"},
        ["total"],
    ),
    "a spy": (
        {"total": SLIP, "mean": "mean = lambda x: f'total gives {total([4, 5])}'"},
        ["total", "mean"],
    ),
}


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return write_notebook(tmp_path_factory.mktemp("master") / "m.ipynb", MASTER)


@pytest.fixture(scope="module")
def grades(grade, master):
    files = {
        k: ["import numpy as np", *(RIGHT | cells).values()] for k, (cells, _) in CASES.items()
    }
    return grade(files, master=master)


@pytest.mark.parametrize("name", CASES)
def test_only_the_slips_cost_points(grades, name):
    assert [task for task in RIGHT if grades[name][task] == "0"] == CASES[name][1]


def test_the_feedback_names_the_helper_and_shows_nothing_of_the_right_one(grades):
    assert "fails only through your total" in grades.feedback("a wrong helper")
    assert "also relies on your total" in grades.feedback("two slips")
    assert "total gives 6" in grades.feedback("a spy")  # The right one gives 9.
    assert "total gives 9" not in grades.feedback("a spy")


def test_a_fault_of_its_own_is_diagnosed_with_the_helper_put_right(grades):
    page = grades.feedback("a slip after a slip")
    assert "✓ once" in page
    assert "Twice is not thrice." in page
    assert "A wrong sign." in grades.feedback("a sign after a slip")


def test_the_self_check_names_the_helper(master):
    shell = Shell()
    for cell in [*code_of(Master(master).student_cells()), *(RIGHT | {"total": SLIP}).values()]:
        assert not shell.run(cell)
    check = shell.user_ns["check"]
    assert "relies on" not in str(check("total"))
    assert "(0 to 2 of 2 points)" in str(check("mean"))
    assert "relies on your total, which" in str(check("mean"))
    assert "relies on your total and mean and middle" in str(check("twice"))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("Add them up.", "Sum them.", []),
        ("positive numbers", "numbers above zero", []),
        ("That is the sum.", "Divide.", []),
        ("# secret recipe", "# Another comment", []),
        ("def mean(x):", "def mean(x):\n    'Its meaning.'", []),
        ('"Sums"', '"Averages"', []),
        ("points=3", "points=4", []),
        ("size=3", "size=4", ["centre"]),
        ("x - x.mean()", "x - np.mean(x)", ["centre"]),
        ("thirds = [1 / 3, 2 / 3]", "thirds = [1 / 3, 2 / 3]; top = 3", []),
    ],
)
def test_an_edit_changes_the_cases_of_its_own_task_alone(tmp_path, old, new, changed):
    def cases(cells):
        rubrics = Master(write_notebook(tmp_path / "m.ipynb", cells)).scheme.rubrics
        checks = {name: rubrics[name].hidden for name in ("mean", "centre")}
        return {
            name: (c.calls, c.expected, c.kind_of_call, list(c.mistakes))
            for name, c in checks.items()
        }

    cells = [HEADER, "top = 91.25", *(cell.replace("91.25", "top") for cell in SUMS[1:])]
    assert any(old in cell for cell in cells)
    before, after = cases(cells), cases([cell.replace(old, new) for cell in cells])
    assert [name for name in before if before[name] != after[name]] == changed
