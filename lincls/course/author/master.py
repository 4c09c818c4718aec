"""Loads a master notebook: runs it, and gathers its tasks into a scheme to mark by."""

import base64
import hashlib
import io
import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from functools import cached_property
from pathlib import Path

import cloudpickle
import numpy as np

from lincls.course.author import datafiles, handout, markup
from lincls.course.author.assignment import Assignment
from lincls.course.author.editions import Edition, RanCell, Replay
from lincls.course.author.first_cell import first_cell
from lincls.course.author.naming import require_free_checkpoints
from lincls.course.author.solutions import Solution, find_solution
from lincls.course.author.tasks import PUBLIC, ManualTask, Task
from lincls.course.errors import CourseError, about
from lincls.course.marking.scheme import Rubric, Scheme, Written, with_code_numbers
from lincls.course.notebooks import Cell, code_of, read_cells
from lincls.course.student.surroundings import names_read_by


class Master:
    """The instructor's own notebook, so it is trusted and runs in this process."""

    def __init__(self, path: Path) -> None:
        self.path, self.cells = path, read_cells(path.read_bytes())
        markers = [markup.private_kind(cell) for cell in self.cells]
        if markers.count("ASSIGNMENT") != 1:
            raise CourseError("a master needs one cell that begins with ### ASSIGNMENT")
        self.code, self.has_variants = code_of(self.cells), "VARIANT" in markers
        self.files = datafiles.files_named_in(self.cells[markers.index("ASSIGNMENT")].source, path)
        parts = [*(cell.source.encode() for cell in self.cells), *self.files.values()]
        self.digest = hashlib.sha256(b"\0".join(parts)).hexdigest()
        self.installer = first_cell().source
        #: Known once the notebook has run: the code of each solution, and the master's own numbers.
        self.solutions: dict[str, Solution] = {}
        self._ran: list[RanCell] = []
        self._own = Edition({})
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    @cached_property
    def assignment(self) -> Assignment:
        """The tasks. Reading this runs the notebook."""
        # IPython is slow to import, so the sandbox is started first.
        from lincls.course.sandbox.shell import Shell

        datafiles.write_files(self.files, Path(self._folder.name))
        shell = Shell()
        for number, cell in enumerate(self.cells):
            if cell.kind == "code":
                before = dict(shell.user_ns)
                known = dict(getattr(before.get("check"), "tasks", {}))
                with self.quietly():
                    if error := shell.run(cell.source):
                        is_about_a_file = error.error in ("FileNotFoundError", "OSError")
                        hint = ". Is the file named in Assignment's files=?" * is_about_a_file
                        raise CourseError(
                            f"cell {number + 1} fails: {error.describe_error()}{hint}"
                        )
                check = shell.user_ns.get("check")
                added = [k for k, t in getattr(check, "tasks", {}).items() if t is not known.get(k)]
                if twice := set(added) & set(known):
                    raise CourseError(
                        f"cell {number + 1} sets the task {twice.pop()!r} a second time"
                    )
                python = shell.python_of(cell.source)
                self._note(RanCell(number, markup.private_kind(cell), python, before, added), check)
        if not isinstance(check, Assignment) or not check.tasks:
            raise CourseError("a master needs check = Assignment(...), and at least one task")
        self._own.tasks = check.tasks
        require_free_checkpoints(self._ran, self._own)
        return check

    @cached_property
    def scheme(self) -> Scheme:
        """For the master's own numbers."""
        tasks = self.assignment.tasks.values()
        with self.quietly():
            rubrics = {t.name: self._rubric(t) for t in tasks if not isinstance(t, ManualTask)}
        return self._scheme(self._own, rubrics)

    def variant(self, seed: int) -> tuple[Edition, Scheme]:
        """For the numbers that this seed draws. Not while other threads use relative paths."""
        rubrics = dict(self.scheme.rubrics)
        with self.quietly():
            edition = self._replay.edition(np.random.default_rng(seed))
            for name in rubrics:
                if edition.tasks[name] is not self.assignment.tasks[name]:
                    rubrics[name] = self._rubric(edition.tasks[name])
        return edition, self._scheme(edition, rubrics)

    def student_cells(
        self, variant: tuple[Edition, Scheme] | None = None, label: str = ""
    ) -> list[Cell]:
        """The cells without solutions, and with a bare check in place of each ### CHECK cell."""
        edition, scheme = variant or (self._own, self.scheme)
        checks = [
            scheme.rubrics[name].public if name in scheme.rubrics else task.public()
            for name, task in edition.tasks.items()
        ]
        setup = handout.setup_source(self.assignment, checks, list(self.files))
        return [cell for _, cell in self._handout(edition, setup, label)]

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """For running the author's code: no output, no windows, and a folder of its own."""
        with (
            _as_in_a_kernel(self._folder.name),
            chdir(self._folder.name),
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            yield

    @cached_property
    def _replay(self) -> Replay:
        return Replay(self._ran, self.assignment)

    def _note(self, cell: RanCell, check: Assignment) -> None:
        place = f"cell {cell.number + 1}"
        if cell.tasks and cell.marker != "CHECK":
            raise CourseError(f"{place} sets a task, so it must begin with ### CHECK")
        if getattr(check, "given", None) and cell.marker != "VARIANT":
            raise CourseError(f"{place} gives numbers, so it must begin with ### VARIANT")
        if cell.marker == "VARIANT" and not isinstance(check, Assignment):
            raise CourseError(f"{place} must come after the cell that begins with ### ASSIGNMENT")
        with about(place):
            markup.solution_blocks(cell.python)
        self._ran.append(cell)
        self._own.note(cell, check)
        public = [ran.python for ran in self._ran if not ran.marker]
        for name in cell.tasks:
            check.tasks[name].freeze()
            self.solutions[name] = find_solution(name, public)

    def _handout(
        self, edition: Edition, setup: str = "", label: str = ""
    ) -> list[tuple[int, Cell]]:
        tasks_of_cell = {cell.number: cell.tasks for cell in self._ran}
        return handout.cells_by_origin(self.cells, tasks_of_cell, edition, setup, label)

    def _scheme(self, edition: Edition, rubrics: dict[str, Rubric]) -> Scheme:
        cells, written, start = self._handout(edition), {}, 0
        for ran in (ran for ran in self._ran if ran.tasks):
            for name in (name for name in ran.tasks if name not in rubrics):
                if len(ran.tasks) > 1:
                    raise CourseError(
                        f"{name} is marked by hand, so it needs a ### CHECK cell alone"
                    )
                written[name] = self._written(name, range(start, ran.number), edition, cells)
            start = ran.number + 1
        return Scheme(rubrics, self.assignment.seconds, written, [cell for _, cell in cells])

    def _written(
        self, name: str, section: range, edition: Edition, cells: list[tuple[int, Cell]]
    ) -> Written:
        numbers = [k for k in section if markup.solution_blocks(self.cells[k].source)]
        if not numbers:
            raise CourseError(f"{name} needs a model answer above it, between solution markers")
        model, numbered = [], with_code_numbers(self.cells)
        for k in numbers:
            number, cell = numbered[k]
            if edition is not self._own and k in self._replay.reached:
                number, cell = (
                    -1,
                    Cell(cell.kind, cell.source),
                )  # Its outputs are for other numbers.
            source = markup.without_markers(cell.source)
            text = source if cell.kind == "code" else markup.filled(source, edition.drawn)
            model.append((number, Cell(cell.kind, text, cell.stored)))
        asked = [
            c.source for k, c in cells if section.start <= k <= numbers[0] and c.kind != "code"
        ]
        return Written(
            edition.tasks[name].points,
            [place for place, (k, _) in enumerate(cells) if k in numbers],
            "\n\n".join(asked[-2:]).replace(markup.WRITTEN_STUB, "").strip(),
            model,
        )

    def _rubric(self, task: Task) -> Rubric:
        solution, visible = self.solutions[task.name], task.check(PUBLIC)
        hidden = task.check(solution.seed) if visible.form.is_function else visible
        return Rubric(
            task.sealed(visible),
            visible,
            hidden,
            task.test,
            self._pickled(task),
            solution.is_hidden,
        )

    def _pickled(self, task: Task) -> str | None:
        """None if it cannot travel, or would take the solution of a later task along."""
        names = self.assignment.names
        later = set(names[names.index(task.name) + 1 :])
        if later & names_read_by([task.solution], task.owner.namespace):
            return None
        try:
            return base64.b64encode(cloudpickle.dumps(task.bound(task.solution))).decode()
        except (pickle.PicklingError, TypeError):
            return None


@contextmanager
def _as_in_a_kernel(folder: str) -> Iterator[None]:
    """Plots open no window, and a module among the data files can be imported."""
    usual = os.environ.get("MPLBACKEND")
    os.environ["MPLBACKEND"] = "agg"
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        del os.environ["MPLBACKEND"]
        os.environ.update({"MPLBACKEND": usual} if usual else {})
