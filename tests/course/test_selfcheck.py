from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from notebooks import ANSWERS, HEADER, SUMS, solution, solved, write_notebook

from lincls.course import Assignment
from lincls.course.author.master import Master
from lincls.course.notebooks import code_of
from lincls.course.sandbox.shell import Shell
from lincls.course.student import following, values
from lincls.course.student.attempts import Question


@pytest.fixture
def student(tmp_path):
    """Opens the handout of a master. What it gives runs a cell, and returns the text of a check."""

    def open_handout(*cells, header=HEADER):
        shell, master = Shell(), write_notebook(tmp_path / "m.ipynb", [header, *cells])
        assert not any(map(shell.run, code_of(Master(master).student_cells())))

        def run(source, check, **options):
            shell.run_cell(source, **options)
            assert not shell.listener.errors
            return str(eval(check, shell.user_ns))

        run.namespace = shell.user_ns
        return run

    return open_handout


@pytest.fixture
def answer(student):
    return student(*SUMS[1:])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return sum(x) / len(x)", ["✓ mean: Correct on all 21 examples. (2 of 2 points)"]),
        ("return sum(x)", ["x: array([1., 2., 6.])", "expected: 3.0", "found: 9.0", "the sum."]),
        ("return abs(x.mean())", ["Wrong on 10 of 21", "(1 of 2 points)", "The sign is lost."]),
        ("x.mean()", ["is a return missing?"]),
        ("return x", ["has shape (3,), but should have shape ()"]),
        ("return x[7]", ["raised IndexError", "in the line: return x[7]", "x: array"]),
        ("raise SystemExit", ["raised SystemExit"]),
        ("return iter(x)", ["cannot be checked"]),
        ("x.sort(); x[0] = 0; return 3", ["changed an argument"]),
        ("raise NotImplementedError", ["○ mean: Not answered yet."]),
        ("from lincls import losses; return x.mean()", ["✓"]),
        ("from lincls import losses; return x.mean() + losses.hebb(1)", ["from scratch"]),
    ],
)
def test_a_check_says_what_is_wrong(answer, body, expected):
    text = answer(f"def mean(x):\n    {body}", 'check("mean")')
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("[0.33, 0.67]", "✓"),
        ("np.array([1, 2]) / 3", "✓"),
        ("0.33, 0.66", "Not right: the 2nd entry."),
        ("[0.67, 0.33]", "Other way round."),
        ("[float('nan'), 1e308]", "Not right: the 1st and 2nd entries."),
        ("0.33", "must be a list of 2 numbers"),
        ("['0.33', '0.67']", "must be a list of 2 numbers"),
    ],
)
def test_numbers(answer, given, expected):
    assert expected in answer(f"thirds = {given}", 'check("thirds")')


def test_hints_unfold_one_by_one(answer):
    assert answer("", 'check("mean")').endswith('check("mean", hints=1).')
    text = answer("", 'check("mean", hints=1)')
    assert "Add them up." in text
    assert "Then divide." not in text


def test_progress(answer):
    text = answer("def mean(x): return x.mean()\nthirds = [0, 0.67]", "check.progress()")
    assert text.splitlines() == [
        "1 of 3 tasks pass their checks (2.5 of 6 points)",
        "✓ mean: 2 of 2 points.",
        "○ centre: 0 of 3 points.",
        "✗ thirds: 0.5 of 1 point.",
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("print('n is', len(x)); return x.mean()", "  printed: n is 3\n"),
        ("print(x.mean() < 0); return abs(x.mean())", "printed: True\n"),  # By the failing case.
        ("print('here'); return x[7]", "printed: here\n"),
        ("for k in range(9999): print(k)", " 11\n            … and more\n"),
        ("print('x' * 10**6)", "x\n            … and more\n"),
    ],
)
def test_what_a_function_prints_is_shown(answer, body, expected):
    text = answer(f"def mean(x):\n    {body}", 'check("mean")')
    assert expected in text + "\n"
    assert len(text) < 2000


def test_the_grader_keeps_nothing_that_is_printed():
    (attempt,) = Question("show", [values.encode(("a hidden case",))]).put_to(print)
    assert "hidden" not in repr(attempt)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ('check("means")', "There is no task 'means'. Did you mean check(\"mean\")?"),
        ('check("MEAN")', 'Did you mean check("mean")?'),
        ('check("xyz")', "The tasks are mean, centre, thirds."),
        ("check(mean)", 'Put the name in quotes: check("mean").'),
        ("check(thirds)", 'Put the name in quotes: check("thirds").'),
        ("check(mean(thirds))", "Give check the name of a task, in quotes. The tasks are mean,"),
        ("check()", "Give check the name of a task"),
    ],
)
def test_a_slip_in_calling_the_check_gets_one_line(answer, call, expected):
    (line,) = answer(f"mean = np.mean\nthirds = np.ones(2)\n{call}", call).splitlines()
    assert expected in line


def test_a_name_that_a_restart_has_lost_is_explained(answer):
    assert "run it first" in answer("def mean(x): return total(x) / 3", 'check("mean")')


def sign_for(given, truth, kind, **options):
    namespace = {"answer": truth}
    check = Assignment("Quiz", namespace, format=1)
    getattr(check, kind)("answer", **options)
    namespace["answer"] = given
    return str(check("answer"))[0]


@pytest.mark.parametrize(
    ("truth", "decimals", "right", "wrong"),
    [
        (0.125, 2, [0.12, 0.13, 0.125], [0.14, 0.11]),
        (1.1451, 2, [1.145, 1.15, 1.1449, 1.1451], [1.14, 1.16]),
        (-1.14496, 2, [-1.145, -1.14], [-1.15, 1.14]),
        (3, 0, [3, 3.0, 2.9999], [3.5, 4, 2]),
    ],
)
def test_rounding(truth, decimals, right, wrong):
    signs = [sign_for(given, truth, "numbers", decimals=decimals) for given in right + wrong]
    assert signs == ["✓"] * len(right) + ["✗"] * len(wrong)


def test_more_decimals_are_never_worse_and_a_whole_unit_is_always_wrong():
    rng = np.random.default_rng(0)
    truths = (rng.integers(-2000, 2000, 300) / 200 + rng.normal(0, 4e-4, 300)).tolist()
    for digits, shift in [(2, 0), (3, 0), (4, 0), (9, 0), (9, 0.0101), (9, -0.0101)]:
        unit = Decimal(10) ** -digits
        for truth in truths:
            given = float(Decimal(truth + shift).quantize(unit, ROUND_HALF_UP))
            assert sign_for(given, truth, "numbers") == ("✗" if shift else "✓"), (truth, given)


@pytest.mark.parametrize("given", ["c", " C ", "с", "С", "(c)", "c.", "ｃ"])
def test_an_option_is_taken_as_it_looks(given):
    assert [sign_for(given, truth, "choice", options="abc") for truth in "bc"] == ["✗", "✓"]


def test_options_that_only_look_alike_stay_apart():
    assert [sign_for(given, "с", "choice", options="cс") for given in "cс"] == ["✗", "✓"]


def test_a_condition_is_given_a_true_minus_as_a_hyphen(student):
    test = "def odd(signs):\n    return None if signs == ['+-'] else 'Use + and -.'"
    run = student(test, solution("order = ['+-']"), "### CHECK\ncheck.condition('order', test=odd)")
    assert run("order = ['+−']", 'check("order")').startswith("✓")
    assert "Use + and -." in run("order = ['−+']", 'check("order")')


def test_a_condition_keeps_its_data_when_their_names_are_reused(student):
    test = "limits = np.array([1, 2])\nwithin = lambda x: limits[0] < x < limits[1]\n"
    test += "def outside(x):\n    return None if within(x) else 'No.'"
    task = "### CHECK\ncheck.condition('x', test=outside)"
    run = student("import numpy as np", test, solution("x = 1.5"), task)
    run("limits += 10\nwithin = None\nfor outside in range(3): pass", "0")
    assert [run(f"x = {x}", 'check("x")')[0] for x in (1.2, 11.5)] == ["✓", "✗"]


def test_without_a_self_check_an_answer_is_only_recorded(student):
    run = student(*SUMS[1:], header=HEADER.replace("format=1", "format=1, self_check=False"))
    texts = []
    for cells in (
        solved(),
        solved(mean="mean = np.sum", centre="centre = abs", thirds="thirds = 1, 2"),
    ):
        texts.append([run("\n".join(cells), f"check({name!r})") for name in ANSWERS])
        texts[-1].append(run("", "check.progress()"))
    assert texts[0] == texts[1]
    assert all("Recorded" in text and "point" not in text for text in texts[0])
    checks = [run.namespace["check"].check(name).as_data() for name in ANSWERS]
    assert not [
        data for data in checks if data.get("expected") or data.get("right") or data["mistakes"]
    ]
    assert "must be a list of 2" in run("thirds = 5", 'check("thirds")')


@pytest.mark.parametrize(
    ("cell", "name", "seconds", "words"),
    [
        ("def mean(x):\n    spend(1)\n    return x.mean()", "mean", 21, "(2 of 2 points)"),
        ("spend(15)\nsums = 1, 2\nthirds = [s / 3 for s in sums]", "thirds", 15, "(1 of 1 point)"),
        ("spend(70)\nthirds = [1 / 3, 2 / 3]", "thirds", 70, "(0 to 1 of 1 point)"),
    ],
)
def test_the_check_warns_of_the_limit_of_time(answer, monkeypatch, cell, name, seconds, words):
    spent = []
    answer.namespace["spend"] = spent.append
    monkeypatch.setattr(following, "clocks", lambda: (sum(spent), sum(spent)))
    text = answer(cell, f"check({name!r})")
    assert f"took {seconds}.0 seconds here. The grader stops it at 60" in text
    assert words in text
    assert "seconds" not in answer(ANSWERS[name], f"check({name!r})")


def test_a_rerun_of_the_answers_own_cell_is_a_new_answer(answer):
    answer("thirds = [0.33, 0.67]", "check('thirds')", cell_id="its own")
    assert "✓ thirds" in answer("thirds = 5", "check.progress()", cell_id="another")
    assert "✗ thirds" in answer("thirds = 5", "check.progress()", cell_id="its own")
