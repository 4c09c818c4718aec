"""Answers that are marked by hand are found wherever students really put them."""

import base64
import io
import json
from contextlib import closing

import pytest
from notebooks import HEADER, solution
from PIL import Image

from lincls.course.author.master import Master
from lincls.course.errors import CourseError
from lincls.course.marking.examiner import Examiner
from lincls.course.marking.written import find_answers
from lincls.course.notebooks import Cell, code_of
from lincls.course.sandbox import confinement
from lincls.course.sandbox.limits import Limits
from lincls.course.sandbox.protection import Protection
from lincls.course.sandbox.shell import Shell
from lincls.course.student.statements import GUARD, RULES
from lincls.course.work import Work

STUB, PLOT_STUB = "*Your answer here.*", "# Your code here."
MASTER = [
    Cell("code", HEADER),
    Cell("code", "import matplotlib.pyplot as plt"),
    Cell("markdown", "## 1. Why is the sky blue?"),
    Cell("markdown", solution("Short waves scatter.")),
    Cell("code", "### CHECK\ncheck.manual('why', points=3)"),
    Cell("markdown", "## 2. Plot a line"),
    Cell("code", solution("plt.plot([0, 1])")),
    Cell("code", "### CHECK\ncheck.manual('plot', points=2)"),
    Cell("markdown", "## The end"),
]


def png(width):
    Image.new("RGB", (width, 1)).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def master_of(cells, folder):
    stored = [{"cell_type": cell.kind, "source": cell.source} for cell in cells]
    (folder / "m.ipynb").write_text(json.dumps({"cells": stored}))
    return Master(folder / "m.ipynb")


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return master_of(MASTER, tmp_path_factory.mktemp("master"))


@pytest.fixture(scope="module")
def examiner(master):
    protection = Protection.NONE if confinement.unavailable() else Protection.LANDLOCK
    with closing(Examiner(master, Limits(), protection)) as examiner:
        yield examiner


@pytest.fixture
def answers(master, examiner):
    """Marks the handout with some of its cells, named by their text, replaced by others."""

    def run(changes):
        cells = [new for cell in master.student_cells() for new in changes.get(cell.source, [cell])]
        return examiner.mark(Work(cells)).answers

    return run


def text(source, **stored):
    return Cell("markdown", source, stored)


CHECK = Cell("code", 'check("why")' + GUARD)
PLACES = {
    "in its place": {STUB: [text("Mine.")]},
    "under the stub": {STUB: [text(STUB), text("Mine.")]},
    "under the check": {CHECK.source: [CHECK, text("Mine.")]},
    "with the check deleted": {STUB: [text("Mine.")], CHECK.source: []},
    "with the question deleted": {STUB: [text("Mine.")], MASTER[2].source: []},
    "in the question's cell": {MASTER[2].source: [text(f"{MASTER[2].source}\nMine.")], STUB: []},
    "under a check with no guard": {CHECK.source: [Cell("code", 'check("why")'), text("Mine.")]},
    "as a comment": {STUB: [Cell("code", "# Mine.")]},
    "after the editor has tidied": {
        STUB: [text("Mine.")],
        CHECK.source: [Cell("code", "check('why')\n")],
    },
}


@pytest.mark.parametrize("changes", PLACES.values(), ids=PLACES)
def test_a_written_answer_is_found(answers, changes):
    found = answers(changes)
    assert ["Mine." in part.content for part in found["why"]] == [True]
    assert found["plot"] == []


def test_pasted_pictures_are_shown_and_nothing_that_could_hold_a_script(answers):
    pictures = {
        "a": {"image/png": png(1)},
        "b": {"image/svg+xml": "<svg>"},
        "c": {"image/png": "PHN2Zz4="},
    }
    cell = text(f"![](attachment:a) ![x](data:image/png;base64,{png(2)})", attachments=pictures)
    assert [part.content for part in answers({STUB: [cell]})["why"][1:]] == [png(1), png(2)]


def test_a_plot_is_shown_as_it_was_saved(answers):
    outputs = [{"text": ["Hello"]}, {"data": {"image/png": png(3), "text/html": "<script>"}}, 5]
    parts = answers({PLOT_STUB: [Cell("code", "plt.plot([1])", {"outputs": outputs})]})["plot"]
    assert [part.content for part in parts] == ["plt.plot([1])", "Hello", png(3)]


@pytest.mark.skipif(bool(confinement.unavailable()), reason="unconfined code shows nothing")
def test_a_plot_that_was_not_saved_is_drawn_in_the_sandbox(answers, examiner):
    cell = Cell("code", "print('Hello')\nplt.plot([1]); plt.show(); plt.close()\nplt.plot([2])")
    kinds = [part.kind for part in answers({PLOT_STUB: [cell]})["plot"]]
    assert kinds == ["code", "text", "image/png", "image/png"]
    assert [part.kind for part in examiner.model_answer("plot")] == ["code", "image/png"]
    assert [part.content for part in examiner.model_answer("why")] == ["Short waves scatter."]


def test_the_student_is_told_that_it_is_marked_by_hand(master):
    shell = Shell()
    assert not any(map(shell.run, code_of(master.student_cells())))
    assert "marked by hand" in str(shell.user_ns["check"]("why"))
    assert str(shell.user_ns["check"].progress()).startswith("5 points are marked by hand")


def test_it_needs_a_model_answer(tmp_path):
    with pytest.raises(CourseError, match="why needs a model answer"):
        _ = master_of([*MASTER[:3], MASTER[4]], tmp_path).scheme


def test_a_handout_from_before_the_rules_has_the_same_written_answer(tmp_path):
    total = [Cell("code", solution("total = 3")), Cell("code", "### CHECK\ncheck.numbers('total')")]
    master = master_of([*MASTER[:5], *total], tmp_path)
    handout = [text("Mine.") if cell.source == STUB else cell for cell in master.student_cells()]
    older = [Cell(cell.kind, cell.source.partition(f"\n\n{RULES}")[0]) for cell in handout]
    assert sum(RULES in cell.source for cell in handout) == 1
    for cells in (handout, older):
        assert [cell.source for _, cell in find_answers(master.scheme, cells)["why"]] == ["Mine."]
