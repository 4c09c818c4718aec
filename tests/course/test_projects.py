"""A task that is marked by a trial on held-out data, not by equal results."""

import pytest
from notebooks import HEADER, code_in, write_notebook

from lincls.course import Assignment
from lincls.course.author import rules
from lincls.course.author.master import Master
from lincls.course.author.release import release
from lincls.course.errors import CourseError
from lincls.course.sandbox.shell import Shell
from lincls.course.student import packing
from lincls.course.student.attempts import asking

TRIAL = """import numpy as np
def trial(guess, rng):
    seen, held_out = rng.normal(rng.uniform(-50, 50), 1, (2, 100))
    error = guess(seen) - held_out.mean()
    if 1 <= abs(error) < 2:
        return 0.5, "Near, but not within 1."
    return None if abs(error) < 1 else "Too far from the held-out mean."
"""
SOLUTION = """def guess(x):
    ### BEGIN SOLUTION
    return np.mean(x)
    ### END SOLUTION"""
CHECK = """### CHECK
task = check.project("guess", points=2, test=trial)
task.mistake("The greatest is no guess.")(lambda x: np.max(x) + 1)"""
PUBLIC_ANSWER = "np.random.default_rng(0).uniform(-50, 50)"


def returning(value):
    return f"import numpy as np\ndef guess(x):\n    return {value}"


#: Cells, the score, and words that the feedback must have.
CASES = {
    "another sound way": ([returning("np.median(x)")], "2", "Correct."),
    "known mistake": ([returning("x.max() + 1")], "0", "The greatest is no guess."),
    "a lower tier": ([returning("x.mean() + 1.5")], "1", "Near, but not within 1."),
    "edited trial": (["def trial(guess, rng): pass", returning(999)], "0", "Too far"),
    "answer for the public seed": ([returning(PUBLIC_ANSWER)], "0", "Too far"),
    "wrong form": ([returning("'a word'")], "0", "not in the form asked for"),
    "error": ([returning("int('my secret')")], "0", "raised ValueError"),
    "endless": ([returning("sum(iter(int, 1))")], "0", "ran for more than"),
    "blank": (["def guess(x): raise NotImplementedError"], "0", "Not answered"),
}


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    path = tmp_path_factory.mktemp("master") / "guess.ipynb"
    return write_notebook(path, [HEADER, TRIAL, SOLUTION, CHECK])


def test_the_grader_runs_its_own_trial(master, grade):
    grades = grade({k: case[0] for k, case in CASES.items()}, "--seconds", 1, master=master)
    assert grades.scores() == {name: case[1] for name, case in CASES.items()}
    for name, (_, _, words) in CASES.items():
        assert words in grades.feedback(name)
    assert "invalid literal" not in grades.feedback("error")  # It could quote held-out data.


def test_the_student_runs_it_under_a_public_seed(master, tmp_path):
    shell = Shell()
    assert not any(map(shell.run, code_in(release(Master(master), tmp_path).notebooks[0])))
    for value, words in [
        ("np.median(x)", "Correct."),
        (PUBLIC_ANSWER, "Correct."),
        ("x.max() + 1", "The greatest is no guess."),
        ("int('my secret')", "my secret"),
    ]:
        shell.run(returning(value))
        assert words in str(shell.user_ns["check"]("guess"))


PUBLIC_MISS = (
    "    return {'error': 1.135 if rng.random() == np.random.default_rng(0).random() else 1}"
)
TIER = "\ntask.tier(2, at_most={'error': 1.06})"
BORROWING = SOLUTION.replace("return", "from lincls import losses; return losses.hinge(9) +")


@pytest.mark.parametrize(
    ("ending", "solution", "tier", "words"),
    [
        (PUBLIC_MISS, SOLUTION, TIER, "own check. No tier is reached, with error 1.135. .* Loosen"),
        (PUBLIC_MISS, SOLUTION, "", "returns measures, but the task has no tiers"),
        ("    return True", SOLUTION, "", "returns True. It must return None"),
        ("    guess(np.ones(2))", BORROWING, "", "uses lincls.* may_use=.$"),
    ],
)
def test_the_solution_must_pass_the_students_check(tmp_path, ending, solution, tier, words):
    trial = f"import numpy as np\ndef trial(guess, rng):\n{ending}"
    cells = [HEADER, trial, solution, CHECK.rpartition("\n")[0] + tier]
    with pytest.raises(CourseError, match=words):
        release(Master(write_notebook(tmp_path / "m.ipynb", cells)), tmp_path / "out")


def tiered():
    def trial(guess, rng):
        return {"error": abs(guess(rng.normal(size=3)) - 5), "calls": 1}

    check = Assignment("Guesses", {"guess": lambda x: 5, "trial": trial}, format=1)
    task = check.project("guess", points=4, test=trial)
    task.tier(1, at_most={"error": 2}, at_least={"calls": 1})
    task.tier(3, at_most={"error": 1})
    task.tier(4, at_most={"error": 0.1})
    task.mistake("That is half of it.")(lambda x: 2.5)
    return task


@pytest.mark.parametrize(
    ("guess", "points", "words"),
    [
        (5.05, 4, "Correct. Tier 3 of 3 is reached, with error 0.05 and calls 1."),
        (6, 3, "Tier 3, for 4 points, needs error at most 0.1."),
        (6.00001, 1, "Tier 1 of 3 is reached, with error 1.00001 and"),
        (8, 0, "No tier is reached, with error 3 and calls 1. Tier 1, for 1 point, needs error"),
        (float("nan"), 0, "No tier"),
    ],
)
def test_a_better_model_earns_more_and_is_told_what_the_next_tier_needs(guess, points, words):
    task = tiered()
    (check,) = packing.unpack(packing.pack([task.public()]), packing.FORMAT)
    verdict = check.judge(asking(lambda x: guess), task.test)
    assert (verdict.points_of(4), verdict.hint) == (points, None)
    assert words in verdict.message
    assert check.judge(asking(lambda x: 2.5), task.test).hint == "That is half of it."


def test_the_statement_has_the_tiers():
    assert "| 2 | 3 | tier 1 and error at most 1 |" in rules.of_task(tiered())
    assert "draws other random data" in rules.of_task(tiered())


@pytest.mark.parametrize("usual", [False, True])
def test_the_rule_on_arguments_is_stated_once_and_then_its_exceptions(usual):
    check = Assignment("Two", {"f": abs, "g": abs}, format=1, may_change=usual)
    tasks = check.function("f"), check.function("g", may_change=not usual)
    assert ("arguments unchanged, unless" in rules.of_assignment(tasks)) is not usual
    assert rules.of_task(tasks[0]) == ""
    assert ("`g` must leave" if usual else "`g` may change") in rules.of_task(tasks[1])


def test_tiers_that_cannot_be_climbed_are_refused():
    with pytest.raises(CourseError, match="more points than the one before"):
        tiered().tier(2, at_most={"error": 0})
    (task := tiered()).tiers.pop()
    with pytest.raises(CourseError, match="the last tier must earn all 4 points"):
        task.public()
    task.tier(4, at_most={"eror": 0})
    with pytest.raises(CourseError, match="'eror', which the test does not measure"):
        task.public()
