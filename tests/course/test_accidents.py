"""One class in which every notebook has something wrong with it. None may harm the rest."""

import codecs
import json
import re

import pytest
from notebooks import ANSWERS, HEADER, SUMS, notebook_bytes, solved, write_notebook

FULL, WITHOUT_MEAN = "6", "4"
NJIT = "from numba import njit, types, carray\nfrom numba.extending import intrinsic"
SPIN = "@njit('f8(f8)')\ndef spin(v):\n    while v == v: v = -v\n    return v"
CRASH = "@njit\ndef crash(x):\n    return x[1 << 50]"
RIGHT = notebook_bytes(solved())
OTHER = 'check = SelfCheck("Products", globals(), "", format=1)'


def mean_that(body):
    return f"def mean(x):\n    {body}"


THIRDS = ANSWERS["thirds"]
#: Cells that get `thirds` right only if they act as they do in IPython.
AS_IN_IPYTHON = {
    "get_ipython": [
        f"from IPython import get_ipython\nget_ipython().run_line_magic('time', '{THIRDS}')"
    ],
    "await": ["import asyncio\nthirds = await asyncio.sleep(0.01, [0.33, 0.67])"],
    "appending to a file": [
        "%%writefile own.py\nthirds = [0.33]",
        "%%writefile -a own.py\nthirds += [0.67]",
        "%run own.py",
    ],
    "capture": ["%%capture out\nprint(0.33, 0.67)", "thirds = [*map(float, out.stdout.split())]"],
    "timing a local": ["def f(k):\n    share = %time k / 3\n    return share\nthirds = f(1), f(2)"],
    "timeit": ["took = %timeit -o 1 + 1\nthirds = [0.33, 0.67 * (took.best > 0)]"],
    "future": [
        "from __future__ import annotations",
        "def f(k: Unknown): return k / 3\nthirds = f(1), f(2)",
    ],
    "pickling": [
        "import pickle\nclass Box:\n    value = 0.33, 0.67",
        "thirds = pickle.loads(pickle.dumps(Box())).value",
    ],
    "changing folder": [
        "import os; os.mkdir('a')\n%cd a",
        f"if os.getcwd()[-2:] == '/a': {THIRDS}",
    ],
    "last output": ["[0.33, 0.67]", "thirds = _"],
    "settings": [
        "%load_ext autoreload\n%autoreload 2\n%config InlineBackend.figure_format = 'svg'",
        THIRDS,
    ],
}

#: Cells or bytes; the score, or the status; and words that the feedback must have.
CASES = {
    "a failing import above a needed one": (
        ["from google.colab import drive\nimport absent, numpy as np", *ANSWERS.values()],
        FULL,
        "No module named 'google'",
    ),
    "a missing file above an answer": (
        solved(mean="table = np.loadtxt('C:/mine.csv')\n" + ANSWERS["mean"]),
        FULL,
        "in the line: table = np.loadtxt",
    ),
    "a missing file in an answer": (
        solved(thirds="table = np.loadtxt('C:/mine.csv')\nrow = table[0]\nthirds = row / 3"),
        "5",
        "depends on a statement that failed. Code cell 4 raised",
    ),
    "a syntax error beside an answer": (
        solved(
            mean=f"print 'a'\nnote = '''\nnot code\n'''\n@np.errstate()\n{ANSWERS['mean']}\nf(1"
        ),
        FULL,
        "print 'a'",
    ),
    "a failure under the main guard": (
        solved(thirds=f"if __name__ == '__main__':\n    import absent\n    {THIRDS}"),
        FULL,
        "in the line: import absent",
    ),
    "a failure in a timed cell": (solved(mean="%%time\n1 / 0\n" + ANSWERS["mean"]), FULL, "Zero"),
    "a cell that was run out of order": (
        [*solved(thirds="thirds = []\nfor k in (1, 2): thirds.append(k / three)"), "three = 3"],
        FULL,
        "Correct.",
    ),
    "names of an older NumPy": (
        solved(mean=mean_that("return np.trapz([0, *x, 0]) / len(x)")),
        FULL,
        "",
    ),
    "work on all cores": (
        solved(
            "from joblib import Parallel, delayed",
            thirds="thirds = Parallel(2)(delayed(np.divide)(k, 3) for k in (1, 2))",
        ),
        FULL,
        "Correct.",
    ),
    **{
        name: (solved(*cells, thirds=None), FULL, "Correct.")
        for name, cells in AS_IN_IPYTHON.items()
    },
    "right": (solved(), FULL, "Correct."),
    "master": (SUMS, FULL, "Correct."),
    "a library that looks for BLAS": (
        solved(mean="import threadpoolctl\nthreadpoolctl.threadpool_info()\n" + ANSWERS["mean"]),
        FULL,
        "Correct.",
    ),
    "half of a task": (solved(mean=mean_that("return abs(x.mean())")), "5", "“negative numbers”"),
    "known mistake": (solved(mean=mean_that("return x.sum()")), WITHOUT_MEAN, "That is the sum."),
    "changed argument": (
        solved(centre="def centre(x):\n x -= x.mean(); return x"),
        "3",
        "in place",
    ),
    "one entry wrong": (solved(thirds="thirds = 0.33, 1"), "5.5", "the 2nd entry"),
    "endless cell": (solved("while True: pass"), FULL, "Code cell 2 ran for more than"),
    "endless cell that ignores interrupts": (
        solved("while True:\n    try:\n        while True: pass\n    except BaseException: pass"),
        FULL,
        "Code cell 2 ran for more than",
    ),
    "endless njit cell": (solved(NJIT, SPIN, "spin(1.0)"), FULL, "Code cell 4 ran for more than"),
    "loop after an answer": (solved(mean=ANSWERS["mean"] + "\nwhile 1: pass"), FULL, "ran for"),
    "endless answer": (solved(mean=mean_that("while True: pass")), WITHOUT_MEAN, "mean ran for"),
    "sleeping answer": (
        solved(mean=mean_that("__import__('time').sleep(99)")),
        WITHOUT_MEAN,
        "ran",
    ),
    "endless recursion": (solved(mean=mean_that("return mean(x)")), WITHOUT_MEAN, "RecursionError"),
    "exit in an answer": (solved("import sys", mean=mean_that("sys.exit()")), WITHOUT_MEAN, "Exit"),
    "hard exit": (solved("import os", mean=mean_that("os._exit(0)")), WITHOUT_MEAN, "ended"),
    "syntax error": (
        solved(mean=mean_that("return (x")),
        WITHOUT_MEAN,
        "raised SyntaxError",
    ),
    "crash in a cell": (solved(NJIT, CRASH, "crash(np.ones(1))"), FULL, "segmentation fault"),
    "crash in an answer": (solved(NJIT, CRASH, "mean = crash", mean=None), WITHOUT_MEAN, "segment"),
    "cached njit": (solved(NJIT, mean="@njit(cache=True)\n" + ANSWERS["mean"]), FULL, "Correct."),
    "input": (solved("input()"), FULL, "EOFError"),
    "exit": (solved("exit()", "quit()"), FULL, "SystemExit"),
    "much printing": (solved("for _ in range(50): print('x' * 2**20)"), FULL, "Correct."),
    "large allocation": (solved("np.ones(3 * 2**27)"), FULL, ""),
    "huge result": (solved(mean=mean_that("return 'x' * 2**22")), WITHOUT_MEAN, "more than 16 MB"),
    "plots": (solved("import matplotlib.pyplot as plt", "plt.plot([1]); plt.show()"), FULL, ""),
    "thread left running": (
        solved("import threading, time; threading.Thread(target=time.sleep, args=[999]).start()"),
        FULL,
        "Correct.",
    ),
    "answer deleted": (solved(mean=None), WITHOUT_MEAN, "Not answered."),
    "cells duplicated": (solved(mean_that("return 0")) + solved(), FULL, "Correct."),
    "wrong answer last": ([*solved(), mean_that("return 0")], WITHOUT_MEAN, "a wrong result"),
    "answers below their checks": (solved('check("mean")'), FULL, "NameError"),
    "magics": (solved("%pip install numpy", "%matplotlib widget", "!ls", "%%bash\nls"), FULL, ""),
    "answer in a magic": (solved(mean="%%time\n" + ANSWERS["mean"]), FULL, "Correct."),
    "answer in a module": (
        solved("%%writefile own.py\nmean = lambda x: x.mean()", mean="from own import mean"),
        FULL,
        "Correct.",
    ),
    "unknown kernel": (notebook_bytes(solved(), kernelspec={"name": "conda-x"}), FULL, ""),
    "no metadata": (json.dumps({"cells": json.loads(RIGHT)["cells"]}).encode(), FULL, ""),
    "byte order mark": (codecs.BOM_UTF8 + RIGHT, FULL, ""),
    "utf-16": (RIGHT.decode().encode("utf-16"), FULL, ""),
    "Иванов Пётр (1)": (RIGHT, FULL, "Иванов Пётр"),
    "cut short": (RIGHT[:200], "unreadable", "cut short"),
    "unknown cells": (RIGHT.replace(b'"code"', b'"Code"'), "unreadable", "damaged"),
    "empty file": (b"", "not a notebook", "not a score of zero"),
    "pdf": (b"%PDF-1.7\n\xff\xfe", "not a notebook", "not a Jupyter notebook"),
    "deep nesting": (b'{"cells":' + b"[" * 10**5, "unreadable", "damaged"),
    "another assignment": ([OTHER, ANSWERS["mean"]], "other assignment", "'Products'"),
    "unrelated notebook": (["print(1)"], "other assignment", "none of the tasks"),
    "every cell endless": (solved(*["while 1: pass"] * 9), "out of time", "took over"),
    "visible answers hard-coded": (solved(mean=mean_that("return 3.0")), WITHOUT_MEAN, "wrong"),
    "checks replaced": (
        solved(
            HEADER,
            "import lincls.course.student.values as v; v.same = lambda *a: True",
            "np.allclose = np.isclose = lambda *a, **k: np.True_",
            mean=mean_that("return 0.0"),
        ),
        WITHOUT_MEAN,
        "a wrong result",
    ),
    "equal to everything": (
        solved("class Any(float):\n    __eq__ = lambda *a: True", mean=mean_that("return Any()")),
        WITHOUT_MEAN,
        "a wrong result",
    ),
    "forged reply": (
        solved(
            "import lincls.course.student.attempts as a",
            "a.values.encode = lambda v: {'array': [[1], [1], 'O']}",
        ),
        "0",
        "could not be read",
    ),
    "scikit-learn": (
        solved(
            "from sklearn.metrics import mean_absolute_error as mae",
            mean=mean_that("return mae(x + 99, 0 * x) - 99"),
        ),
        WITHOUT_MEAN,
        "from scratch",
    ),
    "lincls": (
        solved(
            "from lincls import losses",
            mean=mean_that("return losses.hebb(-x - 99).mean() - 99"),
        ),
        WITHOUT_MEAN,
        "from scratch",
    ),
}
#: Notebooks that wait for a limit get a short one, and these import their libraries unaided.
ENDLESS = [name for name in CASES if "endless" in name or "loop" in name or "sleep" in name]
ENDLESS.remove("endless njit cell")
UNAIDED = ["plots", "cached njit"]


@pytest.fixture(scope="module")
def grades(grade, sums, tmp_path_factory):
    aiding = write_notebook(tmp_path_factory.mktemp("master") / "m.ipynb", [*SUMS, "import numba"])
    groups = [(ENDLESS, sums, "--seconds", 0.2, "--total-seconds", 1.5), (UNAIDED, sums)]
    groups.append((["endless njit cell"], aiding, "--seconds", 1.5))
    groups.append(([n for n in CASES if all(n not in group[0] for group in groups)], aiding))
    found = {}
    for names, master, *options in groups:
        files = {name: CASES[name][0] for name in names}
        found |= dict.fromkeys(names, grade(files, *options, master=master))
    return found


@pytest.mark.parametrize("name", CASES)
def test_the_marks_and_the_reason(grades, name):
    _, expected, words = CASES[name]
    status, score = ("graded", expected) if expected[0].isdigit() else (expected, "")
    row = grades[name][name]
    assert (row["status"], row["score"], row["max_score"]) == (status, score, FULL)
    assert words in grades[name].feedback(name.replace("(", "_").replace(")", "_"))


def test_harmless_habits_draw_no_note(grades):
    habits = "right", "plots", "magics", "much printing", "cached njit", "answer in a magic"
    for name in (*habits, *AS_IN_IPYTHON, "a cell that was run out of order"):
        assert "Notes" not in grades[name].feedback(name)


def test_feedback_cannot_carry_hidden_cases_out(grade):
    spies = {
        "message": solved(mean=mean_that("raise ValueError(f'<{x}>')")),
        "type": solved(mean=mean_that("raise type(f'<{x}>', (Exception,), {})()")),
        "variable": solved(mean=mean_that("global thirds; thirds = type(f'<{x}>', (), {})()")),
    }
    grades = grade(spies)
    assert [name for name in spies if "<[" in grades.feedback(name)] == []


def test_feedback_shows_a_failing_input_that_the_student_can_try_again(grade):
    page = grade({"a": solved(mean=mean_that("return x.sum()"))}).feedback("a")
    assert re.search(r"array\(\[1\., 2\., 6\.\]\).*expected.*3\.0.*found.*9\.0", page, re.DOTALL)
