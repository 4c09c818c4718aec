"""What must hold for every master in solutions/."""

import base64
import json
import re
import zlib
from contextlib import closing

import nbformat
import pytest
from notebooks import MASTERS, ROOT, code_in, partly_solved

from lincls.course.author.master import Master
from lincls.course.author.proving import prove
from lincls.course.author.release import student_notebook
from lincls.course.author.tasks import CodeTask
from lincls.course.marking.examiner import Examiner
from lincls.course.notebooks import Cell, read_cells
from lincls.course.sandbox import confinement
from lincls.course.sandbox.limits import Limits
from lincls.course.sandbox.protection import Protection
from lincls.course.sandbox.shell import Shell
from lincls.course.work import Work


@pytest.fixture(scope="module", params=MASTERS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture(scope="module")
def master(path):
    return Master(path)


def unpacked(source):
    return zlib.decompress(base64.b64decode(source.split('"""')[1])).decode()


def content_of(notebook):
    """The cells and the checks' data, apart from last digits and the compressor's choices."""
    cells = [(cell.kind, cell.source) for cell in read_cells(notebook.encode())]
    (setup,) = [source for _, source in cells if "SelfCheck(" in source]
    numbers = []
    data = json.loads(unpacked(setup), parse_float=lambda number: numbers.append(float(number)))
    return ([cell for cell in cells if cell[1] != setup], setup.split('"""')[::2], data), numbers


def test_the_student_notebook_is_fresh_and_valid(path, master):
    released = (ROOT / "exercises" / path.name).read_text("utf-8")
    (stored, stored_numbers), (fresh, numbers) = map(
        content_of, (released, student_notebook(master))
    )
    assert stored == fresh, "run: make notebooks"
    assert stored_numbers == pytest.approx(numbers, rel=1e-8, abs=1e-9)
    nbformat.validate(nbformat.reads(released, as_version=4))


def test_colab_folds_each_folded_cell_under_a_title(path):
    cells = nbformat.read(ROOT / "exercises" / path.name, as_version=4).cells
    folded = [cell for cell in cells if cell.metadata]
    assert len(folded) >= 2
    assert all(c.metadata.cellView == "form" and c.source.startswith("# @title ") for c in folded)


def test_there_are_enough_tasks_and_mistakes(master):
    tasks = master.assignment.tasks.values()
    assert len(tasks) >= 6
    assert all(len(task.mistakes) >= 2 for task in tasks if isinstance(task, CodeTask))


def test_numpy_only_is_enforced(master):
    assert master.assignment.numpy_only


def test_no_solution_is_in_the_student_notebook_or_the_package(path):
    cells = code_in(ROOT / "exercises" / path.name)
    student = "\n".join([*cells, *(unpacked(cell) for cell in cells if "SelfCheck(" in cell)])
    package = "".join(file.read_text("utf-8") for file in ROOT.glob("lincls/**/*.py"))
    blocks = re.findall(r"BEGIN SOLUTION(.*?)### END", "\n".join(code_in(path)), re.DOTALL)
    lines = {line.strip() for block in blocks for line in block.splitlines()}
    assert not [line for line in lines if len(line) > 15 and line in student + package]


def test_right_and_half_right_notebooks_get_their_marks(path, master):
    tasks = master.assignment.tasks
    names = list(tasks)
    protection = Protection.NONE if confinement.unavailable() else Protection.LANDLOCK
    with closing(Examiner(master, Limits(), protection)) as examiner:
        for part in (names, names[: len(names) // 2]):
            work = Work([Cell("code", source) for source in partly_solved(path, names, part)])
            assert examiner.mark(work).score == sum(tasks[name].points for name in part)


def test_each_known_mistake_gets_its_hint_in_the_student_notebook(path, master):
    shell = Shell()
    assert not any(map(shell.run, code_in(ROOT / "exercises" / path.name)))
    for name, task in master.assignment.tasks.items():
        for mistake in task.mistakes.values():
            shell.user_ns[name] = task.bound(mistake.answer)
            assert mistake.hint in str(shell.user_ns["check"](name))


@pytest.mark.slow
def test_no_small_change_of_a_solution_is_misjudged(master):
    proof = prove(master)
    assert proof.mutants > len(master.assignment.tasks)
    assert "\n".join(map(str, proof.findings)) == ""
