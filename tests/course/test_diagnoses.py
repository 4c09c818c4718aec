"""Recurring mistakes are named in a master that lists none, and other faults get no name."""

import re
import sys
import textwrap

import numpy as np
import pytest
from notebooks import HEADER, write_notebook

from benchmarks import diagnoses
from lincls.course import Assignment
from lincls.course.author.master import Master
from lincls.course.errors import CourseError
from lincls.course.notebooks import code_of
from lincls.course.sandbox import confinement
from lincls.course.sandbox.shell import Shell
from lincls.course.student import display, values
from lincls.course.student.attempts import Question, asking
from lincls.course.student.diagnosis import trial
from lincls.course.student.diagnosis.findings import PREFIX, TITLES

SOLUTIONS = {
    "loss(M)": "return np.logaddexp(0, -M)",
    "gradient(X, y, w)": "return -((y * (X @ w) <= 1) * y) @ X / len(y)",
    "auc(y, s)": "return np.mean(1 + np.sign(s[y > 0, None] - s[y < 0])) / 2",
    "path(start, steps)": "return start + np.cumsum(steps, axis=0)",
    "moments(x)": "return x.mean(), x.var(ddof=1)",
    "guess(x, scale)": "return scale * x.mean()",
}
GIVEN = """import math
import numpy as np
data = np.arange(5.0)
def trial(guess, rng):
    seen = rng.normal(5, 1, 100)
    return None if abs(guess(seen, 2) - 10) < 1 else "Too far."
"""
CENTRE = """class Centre:
    def fit(self, X, y):
        ### BEGIN SOLUTION
        self.mean = X.mean(axis=0)
        ### END SOLUTION
    def predict(self, X):
        return X - self.mean"""
CHECKS = """### CHECK
task = check.function("loss")
task.hidden("moderate")(lambda rng: rng.normal(size=4))
task.hidden("huge")(lambda rng: np.r_[rng.normal(size=3), -rng.uniform(800, 900)])
labels = lambda rng, n: rng.permutation(np.resize([1, -1, -1], n))
task = check.function("gradient")
@task.hidden("small whole numbers", cases=20)
def _(rng):
    n = rng.integers(5, 8)
    return rng.integers(-2, 3, (n, 3)) * 1.0, labels(rng, n), rng.integers(-1, 2, 3) * 1.0
task = check.function("auc")
task.hidden("distinct")(lambda rng: (labels(rng, 8), rng.permutation(8) * 1.0))
task.hidden("tied")(lambda rng: (labels(rng, 8), rng.integers(0, 3, 8) * 1.0))
task = check.function("path")
task.hidden("walks")(lambda rng: (rng.normal(size=2), rng.normal(size=(4, 2))))
task = check.function("moments")
task.hidden("hidden whole numbers")(lambda rng: rng.integers(1000, 9999, rng.integers(3, 9)))
check.project("guess", test=trial)
task = check.class_("Centre")
task.hidden("tables")(lambda rng: (rng.normal(size=(3, 3)), np.ones(3), rng.normal(size=(2, 3))))"""


def answer(name, body):
    (signature,) = [signature for signature in SOLUTIONS if signature.startswith(f"{name}(")]
    return f"def {signature}:\n{textwrap.indent(body, '    ')}"


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    header = HEADER.replace("format=1", "format=1, numpy_only=True")
    cells = [
        answer(signature.partition("(")[0], f"### BEGIN SOLUTION\n{body}\n### END SOLUTION")
        for signature, body in SOLUTIONS.items()
    ]
    path = tmp_path_factory.mktemp("master") / "recurring.ipynb"
    return write_notebook(path, [header, GIVEN, *cells, CENTRE, CHECKS])


@pytest.fixture(scope="module")
def checked(master):
    shell = Shell()
    assert not any(map(shell.run, code_of(Master(master).student_cells())))

    def run(name, cell):
        assert not shell.run(cell)
        names = set(shell.user_ns)
        with np.errstate(all="ignore"):
            verdicts = [shell.user_ns["check"].forecast(name, True).verdict for _ in range(2)]
        assert set(shell.user_ns) == names
        assert verdicts[1].share == verdicts[0].share, "a repair has stayed in the student's code"
        return verdicts[0]

    return run


ACTIVE = "a = (y * (X @ w) <= 1) * y\n"
LOOP = "g = np.zeros(3)\nfor i in range(len(y)):\n    if y[i] * X[i] @ w <= 1:\n        "
WALK = "w, seen = start.copy(), []\nfor step in steps:\n    "
#: The task, the function's body, the kind of mistake, and words of its diagnosis.
WRONG = [
    ("loss", "return np.log(1 + np.exp(-M))", "overflow", "`np.exp(-M)` overflows"),
    ("loss", "return [math.log(1 + math.exp(-m)) for m in M]", "overflow", "np.logaddexp"),
    ("loss", "return M * 0 - np.log(np.exp(M) / (1 + np.exp(M)))", "overflow", "is exactly 0"),
    ("loss", "return np.log1p(np.exp(np.clip(-M, -50, 50)))", "overflow", "np.clip avoids"),
    ("loss", "return np.logaddexp(0, -M) / np.log(2)", "factor", "base 2"),
    ("loss", "return -np.logaddexp(0, -M)", "sign", "opposite sign"),
    ("loss", "return np.logaddexp(0, -M) + 0.25", "offset", "too large by 0.25"),
    ("loss", "return np.logaddexp(0, -M)[:, None]", "shape", "axis of length 1"),
    ("loss", "return np.logaddexp(0, -M) + np.zeros((4, 1))", "shape", "(n, 1)"),
    ("loss", "return np.logaddexp(0, -M).round(3)", "rounding", "rounded"),
    ("loss", "return max(0, -M)", "arrays", "np.maximum"),
    ("loss", "return math.log(1 + math.exp(-M))", "arrays", "np.exp"),
    ("loss", "print(np.logaddexp(0, -M))", "return", "prints"),
    ("loss", "return np.logaddexp(0, -data[:4])", "global", "`data` is a variable of the notebook"),
    ("loss", "return np.logaddexp(0, -m)", "name", "`m` is not defined"),
    ("loss", "M *= -1\nreturn np.logaddexp(0, M)", "aliasing", "`M *= -1` changes the caller's"),
    ("loss", "return np.random.rand(4)", "state", "different results"),
    ("gradient", "return -((y * (X @ w) < 1) * y) @ X / len(y)", "ties", "must hold then too"),
    ("loss", "return np.log2(1 + np.exp(-M))", "factor", "only some of the failures"),
    ("loss", "return np.logaddexp(1e-3, -M)", "rounding", "0.001 in `np.logaddexp(1e-3, -M)`"),
    ("loss", "return np.logaddexp(0, -np.random.default_rng(0).permutation(M))", "order", "order"),
    ("gradient", "return -((y * (X @ w) <= 1) * y) @ X / (len(y) - 1)", "offset", "`1` does not"),
    ("gradient", ACTIVE + "return -a @ X", "factor", "a sum stands where a mean"),
    ("gradient", ACTIVE + "return -np.mean(a * X, axis=0)", "shape", "[:, None]"),
    ("gradient", ACTIVE + "return -np.mean(a[:, None] * X, axis=1)", "axis", "wrong axis"),
    ("gradient", ACTIVE + "return -a[:, None] * X / len(y)", "shape", "not yet reduced"),
    ("gradient", ACTIVE + "return X @ a", "shape", "matrix product"),
    ("gradient", LOOP + "g -= y[i] * X[i]\n    return g / len(y)", "loop", "first round"),
    ("gradient", LOOP + "g -= X[i]\nreturn g / len(y)", "factor", "`y[i]` is missing"),
    ("gradient", LOOP + "g = -y[i] * X[i]\nreturn g / len(y)", "loop", "overwrites"),
    ("auc", "return np.mean(s[y > 0, None] > s[y < 0])", "ties", "should count half"),
    ("auc", "t = y[np.argsort(s)]\nreturn np.cumsum(t < 0)[t > 0].mean() / 5", "ties", "order of"),
    ("auc", "return np.mean(1 + np.sign(s[y == 1, None] - s[y == 0])) / 2", "labels", "0 and 1"),
    ("path", WALK + "w += step\n    seen.append(w)\nreturn seen", "aliasing", ".copy()"),
    ("path", WALK + "seen.append(w)\n    w = w + step\nreturn seen", "loop", "must come before"),
    ("path", "return [start, *(start + steps.cumsum(0))]", "off by one", "too many, at the start"),
    ("path", "return (start + steps.cumsum(0)).T", "axis", "transposed"),
    ("path", "return (start + steps.cumsum(0))[::-1]", "order", "opposite order"),
    ("moments", "return x.mean(), x.var()", "factor", "ddof=1"),
    ("moments", "return x.var(ddof=1), x.mean()", "order", "another order"),
    ("moments", "return x.mean()", "shape", "only the 1st of the 2 values"),
    ("moments", "r = 0 * x[:2]\nr[:] = x.mean(), x.var(ddof=1)\nreturn r", "integers", "float"),
    ("moments", "x = x.copy()\nx -= x.mean()\nreturn 0, 0", "integers", "array of integers"),
    ("guess", "return x.sum() / np.sum(x > 99) * scale", "zero", "`np.sum(x > 99)` is 0"),
    ("guess", "return scale * len(x) * np.nan", "not finite", "put one there itself"),
    ("guess", "return scale * data.mean()", "global", "never uses `x`"),
    ("guess", "return scale * x.mean() if x else 0", "arrays", "one true or false"),
]


@pytest.mark.parametrize(("name", "body", "kind", "words"), WRONG)
def test_a_recurring_mistake_is_named(checked, name, body, kind, words):
    verdict = checked(name, answer(name, body))
    assert words in verdict.hint
    assert verdict.mistake == PREFIX + kind
    assert kind in TITLES


def test_an_authors_mistake_that_crashes_is_known_by_more_than_the_class_of_its_error():
    notebook = {"__name__": "__main__"}
    exec("def top(x): return x.max()", notebook)
    check = Assignment("Tops", notebook, format=1)
    task = check.function("top")
    task.hidden("numbers")(lambda rng: rng.normal(size=3))
    task.mistake("It is empty.")(lambda x: x[:0].max())
    exec("def top(x): return max(x, 0)", notebook)
    verdict = check.forecast("top").verdict
    assert "needs one true or false" in verdict.hint
    exec("def top(x): return x[x > 99].max()", notebook)
    verdict = check.forecast("top").verdict
    assert verdict.hint == "It is empty."
    assert "the least or greatest of nothing" in verdict.message


def test_the_search_for_a_repair_leaves_the_notebook_as_it_was(checked):
    # With += for its second =, this would write into `offset`.
    body = "z = offset\nz = np.cos(M) + np.random.rand() * 0\nreturn z"
    checked("loss", f"offset = np.ones(4)\nnp.random.seed(0)\n{answer('loss', body)}")
    then = "assert (offset == 1).all()\ndrawn = np.random.rand()\nnp.random.seed(0)\n"
    checked("loss", then + "assert drawn == np.random.rand(41)[-1]")  # After two checks.


def test_the_line_that_changes_an_argument_is_blamed_and_not_a_helper_that_it_calls(checked):
    cell = "def twice(a):\n    return 2 * a\n" + answer("loss", "M -= twice(M)\nreturn M")
    assert checked("loss", cell).hint.startswith("`M -= twice(M)` changes")


def test_an_argument_changed_without_an_augmented_assignment_gets_no_word_on_one(checked):
    assert checked("loss", answer("loss", "M[0] = 9\nreturn M")).hint.endswith("on a .copy().")
    assert "a = a * b for a *= b" in checked("loss", answer("loss", "M *= 2\nreturn M")).hint


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return np.logaddexp(0 * (M-1), -(M-1))", "In `M-1` within `-(M-1)`, `1` does not"),
        ("z = M-1\nz = M-1\nreturn np.logaddexp(0, -z)", "In `M-1` (the 2nd of 2), `1` does not"),
    ],
)
def test_code_that_occurs_twice_is_quoted_with_its_place(checked, body, words):
    assert words in checked("loss", answer("loss", body)).hint


def test_a_method_is_diagnosed_as_a_function_is(checked):
    assert "first one `self`" in checked("Centre", CENTRE.replace("(self, X)", "(X)")).hint
    assert "needs `self.`" in checked("Centre", CENTRE.replace("- self.mean", "- mean")).hint
    assert "`X.mean(axis=1)` works along" in checked("Centre", CENTRE.replace("=0", "=1")).hint


@pytest.mark.parametrize(
    ("name", "body", "state"),
    [
        ("loss", "return np.where(M < -30, -M, np.log1p(np.exp(-M)))", "right"),
        ("gradient", LOOP + "g -= y[i] * X[i]\nreturn g / len(y)", "right"),
        ("loss", "return np.cos(M)", "wrong"),
        ("loss", "return 0 * M", "wrong"),
        ("loss", "return str(M)", "wrong"),
        ("loss", "return (m for m in M)", "wrong"),
        ("gradient", "return np.tanh(y @ X) + w", "wrong"),
        ("auc", "return np.mean((s > np.median(s)) == (y > 0))", "wrong"),
        ("moments", "return np.median(x) ** 0.3, np.ptp(x)", "wrong"),
        ("guess", "return scale + x.max() ** 2", "wrong"),
    ],
)
def test_a_right_answer_or_an_unrelated_fault_gets_no_diagnosis(checked, name, body, state):
    verdict = checked(name, answer(name, body))
    assert (verdict.state, verdict.hint) == (state, None)


def test_a_change_that_never_ends_or_doubles_an_array_is_given_up(checked):
    body = "a = M\nwhile len(a) < 150:\n    a = np.append(a, M)\nreturn np.logaddexp(0, a[:4])"
    assert "`a[:4]` has the wrong sign" in checked("loss", answer("loss", body)).hint


def test_code_in_a_hint_stays_text():
    shown = display.with_code("<b> in `a <i> b`, and a lone `")
    assert re.fullmatch(r"&lt;b&gt; in <b [^>]*>a &lt;i&gt; b</b>, and a lone `", shown)


def test_a_diagnosis_that_runs_out_of_time_leaves_the_verdict(checked, monkeypatch):
    monkeypatch.setattr(trial, "SECONDS", -1)
    verdict = checked("loss", answer("loss", "return -np.logaddexp(0, -M)"))
    assert (verdict.state, verdict.hint) == ("wrong", None)


@pytest.mark.parametrize(
    ("before", "body", "library"),
    [
        ("from scipy.special import log_expit", "return -log_expit(M)", "scipy"),
        ("from scipy import special", "return -special.log_expit(M)", "scipy"),
        ("", "import scipy.special\nreturn -scipy.special.log_expit(M)", "scipy"),
        ("import pandas as pd", "return np.logaddexp(0, -pd.Series(M).to_numpy())", "pandas"),
        ("", "return np.logaddexp(0, -__import__('pandas').Series(M))", "pandas"),
        (
            "import numba\nsame = numba.njit(lambda x: x)",
            "return np.logaddexp(0, -same(M))",
            "numba",
        ),
        ("import scipy, functools", "return functools.partial(np.logaddexp, 0)(-M)", None),
    ],
)
def test_numpy_only_is_enforced(checked, before, body, library):
    verdict = checked("loss", f"{before}\n{answer('loss', body)}")
    assert verdict.share == (library is None)
    assert library is None or f"uses {library}" in verdict.message
    assert library is None or "may use only Python and NumPy." in verdict.hint


def test_an_allowed_module_may_lean_on_the_rest_of_its_library():
    notebook = {"__name__": "__main__"}
    exec(
        "from sklearn import dummy, metrics\n"
        "def f(y): return metrics.mean_absolute_error(y, 0 * y)\n"
        "def g(y): return dummy.DummyRegressor().fit(y[:, None], y).score(y[:, None], y)",
        notebook,
    )
    for name, own, other in [("f", "metrics", "dummy"), ("g", "dummy", "metrics")]:
        for module, outcome in [(own, "value"), (other, "borrowed")]:
            question = Question(name, [values.encode((np.arange(3.0),))], [f"sklearn.{module}"])
            assert question.put_to(notebook[name])[0].outcome == outcome


def test_a_class_is_the_students_own_however_python_was_started(checked, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "__package__", "launcher")
    assert checked("Centre", CENTRE).state == "right"


def test_other_libraries_pass_unless_a_master_asks_for_numpy_only():
    from scipy.special import expit

    notebook = {"__name__": "__main__", "np": np}
    exec("def f(x): return 1 / (1 + np.exp(-x))", notebook)
    for options, may_use, share in [
        ({}, [], 1),
        ({"numpy_only": True}, ["scipy"], 1),
        ({"numpy_only": True}, ["pandas"], 0),
    ]:
        check = Assignment("Sigmoid", dict(notebook), format=1, **options)
        (task := check.function("f", may_use=may_use)).hidden("any")(lambda rng: rng.normal())
        assert task.public().judge(asking(expit)).share == share


@pytest.mark.skipif(bool(confinement.unavailable()), reason="unconfined, only titles are shown")
def test_feedback_has_the_diagnosis_and_the_report_counts_its_kind(master, grade):
    wrong = [
        answer("loss", "return np.log(1 + np.exp(-M))"),
        answer("guess", "return scale * data.mean()"),
        answer("path", "import pandas\nreturn pandas.DataFrame(steps).cumsum().values + start"),
        answer("moments", "raise ValueError(f'math domain error {x}')"),
    ]
    # It gives way only on the further calls of a diagnosis.
    brittle = "import os, sys\n" + answer("loss", "return os._exit(0) if sys.gettrace() else -M")
    right = answer("auc", SOLUTIONS["auc(y, s)"])
    grades = grade({"ann": [GIVEN, *wrong], "bob": [GIVEN, brittle, right]}, master=master)
    assert grades.scores() == {"ann": "0.5", "bob": "1"}
    page = grades.feedback("ann")
    assert "`np.exp(-M)` overflows" in page
    assert "never uses `x`" in page
    hidden = Master(master).scheme.rubrics["moments"].hidden.calls
    assert not [call for call in hidden if str(call["tuple"][0]["array"][0][0]) + "," in page]
    assert "it uses pandas." in page
    assert "may use only Python and NumPy." in page
    report = (grades.out / "report.html").read_text("utf-8")
    assert TITLES["overflow"] in report
    assert TITLES["library"] in report


class TestAnAuthorsMistake:
    @staticmethod
    def hint_for(function):
        check = Assignment("Ends", {"ends": lambda x: (x[:2], x.max())}, format=1)
        task = check.function("ends")
        task.hidden("numbers")(lambda rng: rng.normal(size=rng.integers(3, 6)))
        task.mistake("Mirrored.")(lambda x: (-x[:2], x.min()))
        return task.public().judge(asking(function)).hint

    @pytest.mark.parametrize(
        "function",
        [
            lambda x: (-x[:2, None], [x.min()]),
            lambda x: (x[:2], x.min()),
            lambda x: (-x[:2], x.min() + (0 * x[3] if len(x) > 3 else 1 // 0)),
            lambda x: (np.negative(x[:2], out=x[:2]), 0),
        ],
        ids=["another shape", "in one part", "with a crash", "in place"],
    )
    def test_is_recognized_in_other_company(self, function):
        assert self.hint_for(function) == "Mirrored."

    def test_is_not_seen_where_it_is_not(self):
        assert self.hint_for(lambda x: (x[:2], x.mean())) is None
        assert self.hint_for(lambda x: x[99]) is None


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([0.123, 0.876, 41], "the AUC and the error are out of order"),
        ([41, 0.123, 0.876], "opposite order"),
        ([-0.876, 0.123, 41], "The AUC has the opposite sign"),
        ([87.6, 12.3, 41], "Each of the AUC and the error is 100 times too large"),
        ([0.876, 0.877, 41], "The error is 1 minus"),
        ([0.88, 0.123, 7], "The AUC is rounded too much"),
        ([0.876, 0.122, 41], "last decimal"),
        ([0.876, 0.123, 42], "The count is off by one."),
        ([0.7, 0.122, 41], None),
        ([0.7, 0.246, 7], None),
        ([0.876, 0.246, 41], "The error is twice"),
        ([0.5, 0.3, 7], "Ties."),
        ([0.61, 0.3, 7], None),
        ([0, float("nan"), float("inf")], None),
    ],
)
def test_a_slip_in_numbers_is_named_unless_nothing_is_to_be_told(given, words):
    check = Assignment("Numbers", {"found": [0.876, 0.123, 41]}, format=1)
    task = check.numbers("found", decimals=3, entries=["the AUC", "the error", "the count"])
    task.mistake("Ties.", [0.5, 0.123, 41])
    hint = task.public().judge(asking(given)).hint
    assert hint is None if words is None else words in hint
    untold = task.public().without_results().judge(asking(given))
    assert (untold.state, untold.hint) == ("recorded", None)


@pytest.mark.parametrize(
    ("given", "hint"),
    [
        ([0.9, 0.6, 0.1], None),
        ([1.1, 0.6, -1.3], None),
        ([0.9, -0.4, 0.1], None),
        ([1.1, -0.4, -1.3], "w₁ has the opposite sign."),
        ([2.2, 0.8, -2.6], "Every entry is twice the right value."),
    ],
)
def test_one_digit_is_no_evidence_and_a_symbol_keeps_its_case(given, hint):
    check = Assignment("Step", {"w": [1.1, 0.4, -1.3]}, format=1)
    task = check.numbers("w", entries=["w₀", "w₁", "w₂"])
    assert task.public().judge(asking(given)).hint == hint


@pytest.mark.parametrize("count", [11, 50])
def test_many_wrong_entries_are_not_listed_twice(count):
    truth = np.arange(count) + 1.5
    check = Assignment("Many", {"many": truth}, format=1).numbers("many").public()
    verdict = check.judge(asking(-truth))
    assert verdict.message == f"Not right: all {count} entries."
    assert verdict.hint == "Every entry has the opposite sign."
    assert check.judge(asking(np.r_[1.5, -truth[1:]])).hint.startswith("Every wrong entry has")


def test_the_measure_counts_attempts_and_survives_an_endless_one(
    master, tmp_path, monkeypatch, capsys
):
    for folder in ("solutions", "exercises"):
        (tmp_path / folder).mkdir()
    (tmp_path / "solutions" / master.name).write_bytes(master.read_bytes())
    write_notebook(tmp_path / "exercises" / master.name, code_of(Master(master).student_cells()))
    bodies = ["return x.mean(), x.var(ddof=1)", "return x.mean(), x.var()", "while True: pass"]
    attempts = "".join(f"-- a slip\n{answer('moments', body)}\n" for body in bodies)
    (file := tmp_path / "attempts.txt").write_text(f"==== recurring moments\n{attempts}")
    monkeypatch.setattr(diagnoses, "ROOT", tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    diagnoses.main([str(file), "--seconds", "1"])
    printed = capsys.readouterr().out
    assert "ddof=1" in printed
    assert "Of the 2 wrong ones, 50% get a diagnosis." in printed


def test_slips_of_one_function_are_listed_alone_and_in_pairs():
    check = Assignment("Sums", {"total": lambda x: x.sum()}, format=1)
    task = check.function("total")
    task.hidden("numbers")(lambda rng: rng.normal(size=3))

    def attempt(x, slip):
        return (-1 if "sign" in slip else 1) * (x.mean() if "mean" in slip else x.sum())

    task.slips(attempt, sign="Turned.", mean="A mean.", together=[("sign", "mean")])
    assert task.public().judge(asking(lambda x: x.mean())).hint == "A mean."
    assert task.public().judge(asking(lambda x: -x.mean())).hint == "Turned. A mean."
    with pytest.raises(CourseError, match="'axis' has no hint"):
        task.slips(attempt, half="Halved.", together=[("half", "axis")])
    for flat in [("sign", "mean"), ("up", "on"), "sign mean", [("sign", "mean", "half")]]:
        with pytest.raises(CourseError, match="together is a list of pairs"):
            task.slips(attempt, sign="Turned.", together=flat)
    with pytest.raises(CourseError, match="needs a parameter named slip"):
        task.slips(lambda x, bug: x, half="Halved.")


def test_a_mistake_may_be_given_for_one_entry():
    task = Assignment("Pair", {"pair": (0.25, 7)}, format=1).numbers("pair")
    task.mistake("Doubled.", 14, entry=1)
    assert task.public().judge(asking([0.9, 14])).hint == "Doubled."
    assert task.public().judge(asking([14, 7])).hint is None
    with pytest.raises(CourseError, match="no entry 2"):
        task.mistake("Beyond.", 1, entry=2)


def test_an_entry_may_be_given_by_its_words():
    check = Assignment("Counts", {"table": np.array([[1, 2], [3, 4]])}, format=1)
    task = check.numbers("table", entries=["TP", "FN", "FP", "TN"])
    task.mistake("Halved.", 1.5, entry="FP")
    assert task.public().judge(asking([[1, 9], [1.5, 4]])).hint == "Halved."
    with pytest.raises(CourseError, match="no entry 'fp' in entries="):
        task.mistake("Misspelt.", 1, entry="fp")
