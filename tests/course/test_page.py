"""The Python of a page of exercises, without a browser, against the grader."""

import base64
import json
from dataclasses import asdict

import numpy as np
import pytest
from notebooks import (
    ANSWERS,
    CHAPTERS,
    ROOT,
    SUMS,
    code_in,
    notebook_bytes,
    solution,
    write_notebook,
)

from lincls.course.author.master import Master
from lincls.course.author.release import student_notebook
from lincls.course.errors import CourseError
from lincls.course.notebooks import TITLE
from lincls.course.page import loading, output, standing
from lincls.course.page.desk import Desk
from tools.exercise_pages import runtime
from tools.exercise_pages.handouts import page_cells, solutions
from tools.exercise_pages.markup import markdown_of
from tools.exercise_pages.needs import Needs

GIVEN = "data = np.array([1.0, 2, 3])"
TEST = "def is_small(x):\n    return None if x < data[0] else 'Too large.'"
MORE = [
    GIVEN,
    solution("total = data.sum()"),
    '### CHECK\ncheck.numbers("total", decimals=2)',
    "def report():\n    return mean(data)\n\n\nhalf = data / 2",
    TEST,
    solution("small = 0"),
    '### CHECK\ncheck.condition("small", test=is_small)',
]
RIGHT = ANSWERS | {"total": "total = data.sum()", "small": "small = 0"}
HELPED = "def mean(x):\n    return add(x) / len(x)"
ADD = "def add(x):\n    return np.sum(x)"
#: For each story: answers in place of the right ones, and the cells added after tasks' checks.
STORIES = {
    "right": ({}, {}),
    "helper_deleted": ({"mean": HELPED}, {}),
    "helper_below": ({"mean": HELPED}, {"total": ADD}),
    "helper_replaced": ({"mean": f"{ADD}\n{HELPED}"}, {"total": "add = 3"}),
    "redefined_later": ({}, {"total": "def mean(x):\n    return 0"}),
    "name_reused": ({}, {"total": "for thirds in range(3):\n    pass"}),
    "value_tried_out": ({}, {"total": "thirds = [0, 0.67]"}),
    "value_as_scratch": ({}, {"total": "thirds = [1, 1]", "small": "z = sum(thirds)"}),
    "changed_in_place": (
        {"thirds": "thirds = v"},
        {"mean": "v = np.array([1, 2.0])", "centre": "z = np.divide(v, 3, out=v)"},
    ),
    "changed_by_an_alias": (
        {"thirds": "thirds = v"},
        {"mean": "v = np.array([1, 2.0])\nu = v", "centre": "u /= 3"},
    ),
    "shared_generator": (
        {"thirds": "thirds = [next(g) / 3, next(g) / 3]"},
        {"mean": "g = iter(range(9))", "centre": "z = next(g)"},
    ),
    "shared_draws": (
        {"thirds": "thirds = [1 / 3, np.random.rand() - 0.0485]"},
        {"mean": "z = np.random.rand()"},
    ),
    "earlier_value_shows": ({"thirds": "v = 1 / 0\nthirds = [v, 2 * v]"}, {"mean": "v = 1 / 3"}),
    "defined_too_late": ({"thirds": "thirds = [v, 2 * v]"}, {"total": "v = 1 / 3"}),
    "error_before_answer": ({"thirds": "1 / 0\nx = (\nthirds = [0.33, 0.67]"}, {}),
    "test_replaced": ({"small": "def is_small(x): pass\nsmall = 5"}, {}),
    "data_of_test_changed": ({"small": "small = 5"}, {"total": "data = data + 9"}),
    "star_import": ({"thirds": "thirds = [1 / 3, sqrt(4) / 3]"}, {"mean": "from math import *"}),
}


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    master = Master(write_notebook(folder / "solutions/sums.ipynb", [*SUMS, *MORE]))
    (path := folder / "exercises/sums.ipynb").parent.mkdir()
    path.write_text(student_notebook(master), "utf-8")
    return path


class Page:
    """Stands for the page's script: it keeps the work, and what Python tells it."""

    def __init__(self, handout):
        self.handout = list(map(asdict, page_cells(handout)))
        self.desk, self.events = Desk(self.handout, self.hear), []
        self.work = {"cells": self.handout, "facts": {}, "verdicts": {}}

    def hear(self, event):
        self.events.append(event := json.loads(json.dumps(event)))
        if "ran" in event:
            self.work["facts"][event["ran"]] = event["fact"]
        if "checked" in event:
            self.work["verdicts"][event["checked"]] = event["verdict"]

    def write(self, answers, added=()):
        self.work["cells"] = cells = []
        for cell in self.handout:
            task = cell["task"]
            cells.append(
                cell | {"source": (RIGHT | answers)[task]} if cell["role"] == "answer" else cell
            )
            if cell["role"] == "check" and task in added:
                cells.append({"id": f"own:{task}", "role": "own", "source": added[task]})
        return self

    def check(self, name):
        self.events.clear()
        self.desk.check(self.work, name)
        return standing.restored(
            self.work["verdicts"][name]["forecast"], self.desk._set.check(name)
        )

    def due(self):
        return self.desk.review(self.work)["due"]

    def ran(self):
        return [
            event["running"]
            for event in self.events
            if event.get("running", "") and "given" not in event["running"]
        ]

    def output(self, code):
        self.write({}, {"total": code}).events.clear()
        self.desk.run(self.work, "own:total")
        return "".join(e.get("printed", e.get("error")) for e in self.events if "under" in e)

    def load(self, content):
        return self.desk.load(base64.b64encode(content).decode(), self.work["cells"])


@pytest.fixture
def page(handout):
    return Page(handout)


def test_after_any_edit_the_page_shows_what_the_grader_gives(page, handout, grade):
    """One page goes through all the stories, and checks again only what it says is due."""
    shown, notebooks = {}, {}
    for story, work in STORIES.items():
        page.write(*work)
        for name in page.due():
            page.check(name)
        assert page.due() == [], story
        kept = {n: v["forecast"] for n, v in page.work["verdicts"].items()}
        forecasts = {n: standing.restored(kept[n], page.desk._set.check(n)) for n in RIGHT}
        shown[story] = {name: (f.least, f.most) for name, f in forecasts.items()}
        notebooks[story] = [cell["source"] for cell in page.work["cells"]]
    grades = grade(notebooks, master=handout.parents[1] / "solutions/sums.ipynb")
    earned = {s: {n: (float(grades[s][n]),) * 2 for n in RIGHT} for s in STORIES}
    assert shown == earned
    losing = {story for story in STORIES if earned[story] != earned["right"]}
    assert losing == {
        "helper_deleted",
        "redefined_later",
        "value_tried_out",
        "test_replaced",
        "data_of_test_changed",
    }


def test_a_check_runs_only_what_can_bear_on_it(page):
    page.write({"small": "while True: pass"}, {"total": "print(data)", "mean": "while True: pass"})
    assert page.check("centre").verdict.state == "right"
    assert page.ran() == ["answer:centre"]
    page.write({"small": "small = data[0] - 1"}, {"total": "print(data)"})
    page.check("small")
    assert {"answer:total", "own:total"} < set(page.ran())  # They might have changed `data`.
    page.check("small")
    assert page.ran() == ["answer:small"]


def test_a_stopped_cell_is_left_out_and_what_needs_it_gets_no_verdict(page):
    page.write({"thirds": "thirds = [v, 2 * v]"}, {"mean": "v = 1 / 3"}).check("thirds")
    page.work["facts"]["own:mean"] |= {"stopped": True}
    assert "stopped" in page.check("thirds").verdict.message
    assert page.ran() == ["answer:thirds"]
    page.desk.run(page.work, "own:mean")
    assert page.check("thirds").verdict.state == "right"
    page.check("total")
    for cell, fact in page.work["facts"].items():
        fact["stopped"] = cell.startswith("given")
    assert page.check("total").verdict.state == "right"


@pytest.mark.parametrize(
    "code",
    [
        "from not_in_a_page import add\n" + HELPED,
        "def mean(x):\n    import not_in_a_page",
        "import not_in_a_page as p\nadd = p.add\n" + HELPED,
    ],
)
def test_what_the_page_lacks_is_explained_and_is_not_called_wrong(page, code):
    forecast = page.write({"mean": code}).check("mean")
    assert "but not not_in_a_page" in forecast.verdict.message
    assert (forecast.least, forecast.most, forecast.unjudged) == (0, 2, "Needs the notebook")


def test_output_is_bounded_and_a_traceback_has_only_the_students_lines(page):
    assert page.output("print(1)\ndata") == "1\narray([1., 2., 3.])\n"
    assert page.output("# Nothing yet.") == ""
    flood = page.output("for k in range(9999): print(k)")
    assert flood.endswith("not shown.\n")
    assert flood.count("\n") < output.MOST_LINES + 5
    assert len(page.output("print('x' * 10**6)")) < output.MOST_CHARACTERS + 50
    lines = page.output("x = 1\nmean('a')").split("\n")
    assert lines[:4] == [
        "In line 2:",
        "    mean('a')",
        "In line 2 of your mean:",
        "    return np.mean(x)",
    ]
    assert "Error" in lines[4]
    assert page.output("x = 1\ny = (2 +)").startswith("In line 2:\n    y = (2 +)")
    assert "only in a notebook" in page.output("%timeit 1")
    assert "SystemExit" in page.output("raise SystemExit")


def test_a_notebook_from_jupyter_is_loaded_with_its_added_cells_in_their_places(page, handout):
    cells = code_in(handout)
    cells[cells.index("import numpy as np")] += "\nimport math"
    cells.insert(3, ADD)
    cells[4] = HELPED
    cells.insert(6, "mean([1])")
    assert page.load(notebook_bytes([*cells, ""]))["answers"]["answer:mean"] == HELPED
    added = [(c["source"], c["tray"]) for c in page.load(notebook_bytes(cells))["added"]]
    before = "before answer:mean"
    assert added == [(cells[2], before), (ADD, before), ("mean([1])", "after check:mean")]


def test_a_notebook_of_format_1_is_loaded():
    path = ROOT / "tests/course/format1_notebooks/04_novikoff.json"
    notebook, page = json.loads(path.read_bytes()), Page(ROOT / "exercises/04_novikoff.ipynb")
    blanks = [
        c
        for c in notebook["cells"]
        if "# Your answer" in "".join(c["source"]) or "# Replace" in "".join(c["source"])
    ]
    for k, cell in enumerate(blanks):
        cell["source"] = (
            "".join(cell["source"])
            .replace("...", str(k))
            .replace("raise NotImplementedError", f"return {k}")
        )
    loaded = page.load(json.dumps(notebook).encode())
    assert loaded["is_another_edition"]
    kept = [*loaded["answers"].values(), *(cell["source"] for cell in loaded["added"])]
    assert {cell["source"] for cell in blanks} <= set(kept)
    assert len(loaded["answers"]) >= 3
    assert all(cell.partition(":")[2] in code for cell, code in loaded["answers"].items())
    assert not any("SelfCheck" in code or "## " in code for code in kept)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "not a Jupyter notebook"),
        (notebook_bytes(["x = 1"])[:-9], "damaged"),
        (notebook_bytes(["x = 1"]), "not a notebook of exercises"),
        (notebook_bytes([*RIGHT.values()]), "not a notebook of exercises"),
        (notebook_bytes(SUMS), "master"),
        ((ROOT / "exercises/01_margins.ipynb").read_bytes(), "it is the set"),
    ],
    ids=["empty", "cut", "foreign", "same names", "master", "other set"],
)
def test_another_file_is_refused_with_the_cause(page, content, why):
    assert why in page.load(content)["refusal"]


def test_no_chapter_and_no_other_set_can_replace_a_sets_work():
    handouts = {path: page_cells(path) for path in ROOT.glob("exercises/*.ipynb")}
    files = {path: path.read_bytes() for path in [*handouts, *CHAPTERS]}
    for own, cells in handouts.items():
        title = TITLE.search("\n".join(code_in(own)))[2]
        for path in {*handouts, ROOT / "book" / own.name} & files.keys() - {own}:
            with pytest.raises(CourseError, match=r"it is the set|not a notebook of exercises"):
                loading.work_in(files[path], cells, title, cells)


@pytest.mark.parametrize(
    ("name", "former"),
    [("03_stochastic_gradient", "Stochastic gradient"), ("05_making_sg_work", "Making SG work")],
)
def test_a_set_is_known_by_its_former_title(name, former):
    page = Page(path := ROOT / f"exercises/{name}.ipynb")
    cells = [TITLE.sub(f'SelfCheck("{former}",', code) for code in code_in(path)]
    assert page.load(notebook_bytes(cells))["is_another_edition"]


def test_a_set_is_known_without_the_cell_that_has_its_title(page, handout):
    cells = [code for code in code_in(handout) if not TITLE.search(code)]
    assert page.load(notebook_bytes([HELPED, *cells]))["added"][0]["source"] == HELPED


def test_another_set_fills_only_blanks_and_brings_only_the_helpers_that_are_called(page):
    other = [
        'check = SelfCheck("Other", globals())',
        "import math, os\nONE = 1; unused = 2\ndata = [9]",
        add := "def add(x):  # Mine.\n    return math.fsum(x) * ONE + 0 * data[0]",
        f"{HELPED}\nprint(mean([1]))",
        'check("mean")',
        "def mean(x):\n    return 'tried out'",
        "thirds = [0, 1]\ndef total():\n    return 1",
        'check("thirds")',
        'check("total")',
        'check("centre")',
        "def centre(x, more):\n    return x - add(x) / len(x)",
    ]
    offer = page.load(notebook_bytes(other))
    assert offer["other_set"] == "Other"
    assert list(offer["answers"]) == ["answer:mean", "answer:centre"]
    assert offer["answers"]["answer:mean"].split("\n\n\n") == [
        "import math",
        "ONE = 1",
        add,
        HELPED,
    ]
    assert offer["answers"]["answer:centre"] == f"# This task asks for centre(x).\n{other[-1]}"
    assert "it is the set “Other”" in page.write({}).load(notebook_bytes(other))["refusal"]


def test_each_assignment_takes_the_code_of_the_one_before():
    first, second, third = sorted(ROOT.glob("exercises/part_*.ipynb"))

    def taken(source, page):
        right = solutions(source)
        cells = [right.get(c.id, c.source) for c in page_cells(source) if c.role != "text"]
        answers = page.load(notebook_bytes(cells))["answers"]
        page.work["cells"] = [
            c | {"source": answers.get(c["id"], c["source"])} for c in page.handout
        ]
        return {cell.partition(":")[2]: code for cell, code in answers.items()}

    *same, changed = taken(first, page := Page(second))
    assert (same, changed) == (
        ["fit_scaler", "prepare", "mean_loss", "gradient", "make_batches"],
        "train",
    )
    assert {page.check(name).verdict.state for name in same} == {"right"}
    exec(taken(second, Page(third))["Classifier"], namespace := {"np": np})
    model = namespace["Classifier"]().fit(X := np.array([[0.0], [1]]), np.array([-1, 1]))
    assert (list(model.predict(X)), model.theta) == ([-1, 1], 0)


def test_a_helper_from_below_gets_advice_and_only_an_error_that_remains_is_shown(page):
    def shown(answer, helper):
        state = page.write({"thirds": answer}, {"total": helper}).check("thirds").verdict.state
        last = max(
            k
            for k, e in enumerate(page.events)
            if e.get("running") == "answer:thirds" and e.get("clear")
        )
        texts = (
            "".join(e.get(kind, "") for e in page.events[last:]) for kind in ("printed", "error")
        )
        return state, *texts

    answer = "v = third()\nprint(third())\nthirds = [v, 2 * v]"
    state, note, error = shown(answer, "def third():\n    return 1 / 3")
    assert (state, error) == ("right", "")
    assert "third is defined only further down, so line 1" in note
    assert "ZeroDivisionError" in shown(answer, "def third():\n    return 1 / 0")[2]
    assert "NameError: name 'third'" in shown(answer, "")[2]


def test_input_and_a_missing_name_are_explained(page):
    assert "input() has nobody to ask" in page.output("x = input('x?')")
    forecast = page.write({"mean": "def mean(x):\n    return input()"}).check("mean")
    assert "input() has nobody to ask" in forecast.verdict.message
    forecast = page.write({"thirds": "third = 1"}).check("thirds")
    assert "no cell that has run sets exactly this name" in forecast.verdict.message
    assert page.write({"mean": HELPED}).check("mean").remarks == []


def test_a_range_of_points_comes_with_its_cause(page):
    progress = page.write({}).desk.review(page.work)["progress"]
    assert progress["points"].startswith("0 to ")
    assert progress["doubt"] == f"{len(RIGHT)} tasks not checked yet"
    assert progress["doubt"] in progress["html"]
    for name in page.due():
        page.check(name)
    progress = page.desk.review(page.work)["progress"]
    assert not progress["doubt"]
    assert "range" not in progress["html"]


def test_what_needs_more_than_numpy_is_found_through_names_and_functions():
    needs = Needs()
    assert needs.read("import numpy as np\nfrom lincls import datasets, sg\nimport math") == []
    assert needs.read("X = datasets.digits().X * np.pi * math.e") == []
    assert needs.read("def f():\n    return sg.train") == needs.read("w = f()") == ["lincls.sg"]
    assert needs.read("def g(sg):\n    return sg") == needs.read("w = 1\nv = w") == []
    assert needs.read("def h():\n    from scipy import special") == ["scipy"]


def test_a_set_with_a_written_answer_and_with_tasks_that_need_the_package(tmp_path):
    question, more = (
        "Why?\n\n",
        [
            "from lincls import curves",
            solution("area = curves.roc([1, -1], [1, 0]).auc"),
            '### CHECK\ncheck.numbers("area")',
            "def is_flat(x):\n    return None if curves.roc([1, -1], x).auc == 0.5 else 'No.'",
            solution("flat = [0, 0]"),
            '### CHECK\ncheck.condition("flat", test=is_flat)',
            "def is_even(x):\n    return None if mean(x) == 0 else 'Uneven.'",
            solution("even = [-1, 1]"),
            '### CHECK\ncheck.condition("even", test=is_even)',
            "MARKDOWN",
            '### CHECK\ncheck.manual("why", points=1)',
        ],
    )
    notebook = json.loads(notebook_bytes([*SUMS, *more]))
    notebook["cells"][-2] = {"cell_type": "markdown", "source": question + solution("Because.")}
    (master := tmp_path / "solutions/more.ipynb").parent.mkdir()
    master.write_text(json.dumps(notebook))
    (path := tmp_path / "exercises/more.ipynb").parent.mkdir()
    path.write_text(text := student_notebook(Master(master)), "utf-8")

    cells = {cell.id: cell for cell in page_cells(path)}
    lacking = {c.task: (c.lacks, c.test_lacks) for c in cells.values() if c.task and c.lacks}
    assert lacking == {"area": (["lincls.curves"], False), "flat": (["lincls.curves"], True)}
    note = markdown_of(cells["check:area"], False, path.name)
    assert "needs `lincls.curves`" in note
    assert "<more.ipynb>" in note
    page = Page(path)
    assert page.check("flat").unjudged == "Needs the notebook"
    page.write({"area": "", "flat": "", "even": "even = [2, -2]"})
    assert page.check("even").verdict.state == "right"  # Its test calls an answer.
    assert page.check("why").verdict.state == "by hand"
    loaded = page.load(text.replace("*Your answer here.*", "Mine.").encode())
    assert (loaded["answers"]["written:why"], loaded["added"]) == ("Mine.", [])


def test_three_tasks_in_four_work_in_the_page():
    cells = [cell for path in ROOT.glob("exercises/*.ipynb") for cell in page_cells(path)]
    tasks = [cell for cell in cells if cell.role == "check" and cell.task]
    assert sum(not task.lacks for task in tasks) >= 0.75 * len(tasks) > 90


def test_all_that_is_fetched_is_pinned_by_a_hash_and_by_no_address():
    packages = json.loads((runtime.BUILDING / "package-lock.json").read_bytes())["packages"]
    assert all("integrity" in p and "resolved" not in p for name, p in packages.items() if name)
    assert "--hash=sha256:" in (runtime.BUILDING / "numpy.txt").read_text()


def test_a_fetch_that_fails_says_so_and_is_tried_again(monkeypatch, tmp_path):
    monkeypatch.setattr(runtime, "CACHE", tmp_path / "cache")
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "empty"))
    with pytest.raises(runtime.RuntimeBuildError, match="could not fetch Pyodide"):
        runtime.prepare()
    assert not list(runtime.CACHE.glob("*.stamp"))
