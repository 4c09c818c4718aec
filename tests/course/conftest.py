import csv
import html

import pytest
from notebooks import SUMS, notebook_bytes, write_notebook

from lincls.cli import main
from lincls.course.notebooks import code_of
from lincls.course.record.results import Exhibit, Question
from lincls.course.sandbox import confinement

pytest.register_assert_rewrite("set_answers")


@pytest.fixture(scope="session", autouse=True)
def _with_shared_fork_servers(shared_fork_servers):
    pass


@pytest.fixture
def examine_by(monkeypatch):
    """Puts a function of a work's code in the examiner's place. Gives the works that it sees."""

    def stand_in(result_of):
        seen = []

        class StandIn:
            def __init__(self, master, limits, protection):
                self.limits, self.protection = limits.with_defaults(10), protection

            def mark(self, work):
                seen.append(work)
                return result_of("\n".join(code_of(work.cells)))

            def question(self, task):
                return Question("Why?", [Exhibit("markdown", "The model answer.")])

            def close(self):
                pass

        monkeypatch.setattr("lincls.cli.grade.Examiner", StandIn)
        return seen

    return stand_in


class Grades(dict):
    """The rows of grades.csv by student."""

    def __init__(self, out):
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            super().__init__((row["student"], row) for row in csv.DictReader(file))
        self.out = out

    def scores(self):
        return {student: row["score"] for student, row in self.items()}

    def feedback(self, student):
        return html.unescape((self.out / "feedback" / f"{student}.html").read_text("utf-8"))


@pytest.fixture(scope="session")
def sums(tmp_path_factory):
    return write_notebook(tmp_path_factory.mktemp("master") / "sums.ipynb", SUMS)


@pytest.fixture(scope="session")
def grade(sums, tmp_path_factory):
    """Grade a path, or a dictionary of file names and their cells or bytes."""

    def run(submissions, *options, master=sums, out=None):
        if isinstance(submissions, dict):
            files, submissions = submissions, tmp_path_factory.mktemp("submissions")
            for name, content in files.items():
                path = submissions / (name if "." in name else f"{name}.ipynb")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else notebook_bytes(content))
        out = out or tmp_path_factory.mktemp("out")
        if confinement.unavailable():
            options += ("--unconfined",)
        arguments = "grade", master, submissions, "--out", out, *options
        assert main([str(argument) for argument in arguments]) == 0
        return Grades(out)

    return run
