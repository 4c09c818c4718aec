"""Says where a notebook failed, in terms that its student can find, and whose fault that is."""

import re
import sys

from lincls.course.notebooks import Cell
from lincls.course.sandbox.notebook import PARSING_ERRORS, Failure, Origin, RunningNotebook
from lincls.course.student.diagnosis.findings import PREFIX
from lincls.course.student.verdicts import Verdict

HEADING = re.compile(r"^#{1,6} +(.{1,80})", re.MULTILINE)
IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
#: What another version of a library may raise on code that was right for the student's own.
VERSION_ERRORS = (*IMPORT_ERRORS, "AttributeError", "TypeError", "ValueError")
#: What the sandbox raises on code that uses the network or other processes.
DENIALS = ("PermissionError", "URLError", "gaierror")
ALLOW_IT = "Do without it, or allow it with the task's may_use=."


def advice_to_author(mistake: str | None) -> str | None:
    """For a solution that breaks a rule of its own task, by the id of that mistake."""
    return ALLOW_IT if mistake == f"{PREFIX}library" else None


def failed_statements(notebook: RunningNotebook) -> list[str]:
    """The first twenty. One that stumbles over an unwritten answer is no news."""
    failures = [notebook.failures[step] for step in sorted(notebook.failures)]
    notes = [sentence(f, notebook) for f in failures if f.attempt.error != "NotImplementedError"]
    return list(dict.fromkeys(notes))[:20]


def reason(verdict: Verdict, origin: Origin, notebook: RunningNotebook) -> str:
    """Why points were lost. A statement that failed on the way to the answer is named first."""
    if not origin.failures:
        return "Not answered." if verdict.state == "blank" else verdict.message
    cause = sentence(origin.failures[0], notebook)
    if verdict.attempt and verdict.attempt.outcome == "error":
        return f"{verdict.message} {cause}"
    return f"The answer depends on a statement that failed. {cause}"


def might_pass_another_time(
    name: str, verdict: Verdict, origin: Origin, notebook: RunningNotebook
) -> bool:
    """Whether a limit or a missing library had a part in the loss."""
    errors = [failure.attempt.error for failure in origin.failures]
    errors += [verdict.attempt.error] if verdict.attempt else []
    is_stopped = name in notebook.breaches or any(failure.breach for failure in origin.failures)
    is_unseen = bool(unseen_error(name, verdict, notebook))
    return is_stopped or is_unseen or any(e in (*IMPORT_ERRORS, "MemoryError") for e in errors)


def doubt(name: str, verdict: Verdict, origin: Origin, notebook: RunningNotebook) -> str | None:
    """Why the loss may be the fault of this machine; None if there is no sign of that."""
    again = "Grade it again, or mark it by hand."
    if (breach := notebook.breaches.get(name)) and breach.is_doubtful:
        return f"it {breach.text}. {again}"
    cells = [cell for cell in notebook.work.cells if cell.kind == "code"]
    lacking = "A file may not have been handed in, or the grader's libraries or limits differ."
    for failure in origin.failures:
        if failure.breach and failure.breach.is_doubtful:
            return f"{sentence(failure, notebook)} {again}"
        is_newer = (notebook.work.python or ())[:2] > sys.version_info[:2]
        suspects = VERSION_ERRORS + DENIALS + PARSING_ERRORS * is_newer
        error = failure.attempt.error
        is_shown = (
            error in IMPORT_ERRORS or error not in VERSION_ERRORS or _was_seen_to_pass(name, cells)
        )
        if error in suspects and is_shown and _ran_cleanly(cells[failure.step[0]]):
            return f"{sentence(failure, notebook)} It ran for the student. {lacking} {again}"
    if verdict.attempt and (error := verdict.attempt.error) in VERSION_ERRORS:
        is_import = error in IMPORT_ERRORS and any(map(_ran_cleanly, cells))
        if is_import or (verdict.share == 0 and _was_seen_to_pass(name, cells)):
            return f"it raised {verdict.attempt.describe_error()}. {lacking} {again}"
    return None


def unseen_error(name: str, verdict: Verdict, notebook: RunningNotebook) -> str | None:
    """A note on an error that may be a slip or a matter of versions, with nothing to tell which."""
    cells = notebook.work.cells
    error = verdict.attempt.error if verdict.attempt else ""
    was_checked = any(f" {name}:" in str(cell.stored.get("outputs")) for cell in cells)
    if verdict.share or error not in VERSION_ERRORS or was_checked:
        return None
    note = (
        f"{name} raised {error} here. If it worked for the student, a library's version may differ."
    )
    return note if any(map(_ran_cleanly, cells)) else None


def _ran_cleanly(cell: Cell) -> bool:
    """By the outputs that the student saved."""
    has_run = cell.stored.get("execution_count") or "executionInfo" in str(
        cell.stored.get("metadata")
    )
    return bool(has_run) and "'output_type': 'error'" not in str(cell.stored.get("outputs"))


def _was_seen_to_pass(name: str, cells: list[Cell]) -> bool:
    return any(f"✓ {name}:" in str(cell.stored.get("outputs")) for cell in cells)


def sentence(failure: Failure, notebook: RunningNotebook) -> str:
    heading, number = "", 0
    for cell in notebook.work.cells:
        if cell.kind == "code" and (number := number + 1) > failure.step[0]:
            break
        if cell.kind == "markdown":
            heading = [heading, *HEADING.findall(cell.source)][-1]
    under = f", under “{heading.strip()}”," if heading else ""
    line = f" (in the line: {failure.attempt.line})" if failure.attempt.line else ""
    what = (
        failure.breach.text + line
        if failure.breach
        else f"raised {failure.attempt.describe_error()}"
    )
    return f"Code cell {number}{under} {what}."
