"""Starts the sandbox for a master, proves it by the master itself, and marks works in it."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from lincls.course.errors import CourseError
from lincls.course.marking import explaining, written
from lincls.course.marking.marks import mark_notebook
from lincls.course.marking.scheme import Scheme, Source
from lincls.course.notebooks import Cell
from lincls.course.record.results import Exhibit, Question, Result
from lincls.course.sandbox.launching import Launcher
from lincls.course.sandbox.limits import Limits
from lincls.course.sandbox.notebook import Drawn, RunningNotebook
from lincls.course.sandbox.protection import Protection
from lincls.course.sandbox.session import Session
from lincls.course.sandbox.watchdog import Allowance
from lincls.course.work import Work


class Examiner:
    """Marks any number of works against one master, from any thread. Close it afterwards.

    Creating it raises unless the master, handed in as a student's, earns full marks.
    """

    def __init__(self, master: Source, limits: Limits, protection: Protection) -> None:
        self._launcher = Launcher(master.code)  # It warms up while the master runs.
        self.solution = Work([Cell("code", source) for source in master.code])
        self._files, self._installer = master.files, master.installer
        try:
            self.scheme, self.protection = master.scheme, protection
            self.limits = limits.with_defaults(self.scheme.seconds)
            self._require_full_marks()
        except BaseException:
            self.close()
            raise

    def mark(self, work: Work, variant: Scheme | None = None) -> Result:
        """`variant` is the scheme for this student's own numbers, if they have any."""
        scheme = variant or self.scheme
        answers = written.find_answers(scheme, work.cells)
        result, drawn = self._run(work, scheme, written.to_be_drawn(answers.values()))
        shown = {name: written.exhibits(answer, drawn) for name, answer in answers.items()}
        usual = self.scheme.written
        own = {k: self.question(k, scheme) for k, w in scheme.written.items() if w != usual[k]}
        return replace(result, answers=shown, questions=own)

    def question(self, name: str, variant: Scheme | None = None) -> Question:
        text = (variant or self.scheme).written[name].question
        return Question(text, self.model_answer(name, variant))

    def model_answer(self, name: str, variant: Scheme | None = None) -> list[Exhibit]:
        return written.exhibits((variant or self.scheme).written[name].model, self._drawn_by_master)

    def open(self, work: Work, right: dict[str, str] | None = None) -> RunningNotebook:
        limits, rubrics = self.limits, self.scheme.rubrics
        # The master's data take the place of a student's copy, which may have been changed.
        data = {str(PurePosixPath(work.folder, name)): file for name, file in self._files.items()}
        cells = [Cell("code", "") if c.source == self._installer else c for c in work.cells]
        return RunningNotebook(
            replace(work, cells=cells, files=work.files | data),
            partial(Session, self._launcher, limits, self.protection),
            Allowance(limits.seconds, limits.total_seconds),
            {name: rubric.visible.form for name, rubric in rubrics.items()},
            right or {},
            self.protection != Protection.NONE,
        )

    def close(self) -> None:
        self._launcher.close()

    def _run(self, work: Work, scheme: Scheme, watched: list[int]) -> tuple[Result, Drawn]:
        with closing(self.open(work)) as notebook:
            notebook.watched = watched
            return mark_notebook(scheme, notebook, partial(self.open, work)), notebook.drawn

    def _require_full_marks(self) -> None:
        models = written.to_be_drawn(task.model for task in self.scheme.written.values())
        result, self._drawn_by_master = self._run(self.solution, self.scheme, models)
        for name, rubric in self.scheme.rubrics.items():
            mark = result.marks.get(name)
            if mark is None or mark.score < round(rubric.hidden.points, 2):
                why = " ".join([mark.reason] if mark else result.notes)
                advice = explaining.advice_to_author(mark.mistake_id if mark else None)
                tight = "a limit or a bound of its test" if rubric.test else "a limit"
                usual = f"Is it random, does it read a file of yours, or is {tight} too tight?"
                raise CourseError(
                    f"the solution of {name} fails when it is graded as a student's would be. "
                    f"{why} {advice or usual}"
                )
