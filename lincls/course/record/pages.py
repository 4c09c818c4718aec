"""A feedback page for each student, and the report on the class."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import jinja2

from lincls.course.record.gradebook import Grade, Gradebook, Role
from lincls.course.record.lateness import counted
from lincls.course.record.likenesses import Likeness
from lincls.course.record.overview import Overview
from lincls.course.record.results import GRADED
from lincls.course.record.scoring import EXTENSION, LATE, TOTAL, UNMARKED
from lincls.course.record.sheets import Sheet, label
from lincls.course.record.spreadsheets import amount, number
from lincls.course.student.diagnosis.findings import title_of


@dataclass(frozen=True)
class Kept:
    """A cell that a person entered, and what lincls would have put there."""

    file: str
    student: str
    column: str
    cell: str
    own: str


@dataclass
class Run:
    """What the report has to say of the latest run alone."""

    limits: list[str] = field(default_factory=list)
    #: Each student whose score changed, with the old score and the new.
    moved: list[tuple[str, str, str]] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)
    likenesses: list[Likeness] = field(default_factory=list)
    #: By student: why the grade has no place in the roster; and other news from there.
    unplaced: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, list[str]] = field(default_factory=dict)
    #: By student: the tasks whose answer has changed since it was marked by hand.
    changed: dict[str, list[str]] = field(default_factory=dict)


def kept_in(file: str, sheet: Sheet, name_column: str) -> list[Kept]:
    shown = sheet.shown()
    return [
        Kept(
            file, shown[key].get(name_column, ""), label(c), cell, sheet.own.get(key, {}).get(c, "")
        )
        for key, row in sheet.entered.items()
        for c, cell in row.items()
        if c not in (name_column, sheet.naming) and cell != sheet.own.get(key, {}).get(c)
    ]


def concerns(book: Gradebook, run: Run) -> dict[str, list[str]]:
    """Who needs a look, and why. Those without a score come first."""
    found = {}
    for grade in sorted(book.grades(), key=lambda grade: bool(grade.score)):
        student, entry = grade.student, book.entries.get(grade.student)
        reasons = [*run.remarks.get(student, []), *_oddities(grade)]
        if student in run.unplaced:
            reasons.append(f"Not in the file to upload: {run.unplaced[student]}.")
        reasons += _about_hand_marks(book, run, student)
        is_settled = entry is None or TOTAL in book.set_by_hand(student)
        if entry and not is_settled:
            reasons += entry.result.notes + entry.remarks
            if entry.master != book.master:
                reasons.append("Marked by an earlier master or release, and not since.")
            if not entry.result.is_final:
                reasons.append("The next run will mark it again.")
        if reasons or (entry and not is_settled and entry.result.needs_a_look):
            found[student] = reasons
    return found


def pages(book: Gradebook, run: Run) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each page."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"number": number, "counted": counted}
    templates.globals |= {"GRADED": GRADED, "UNMARKED": UNMARKED}
    templates.globals |= {"TOTAL": TOTAL, "EXTENSION": EXTENSION, "LATE": LATE}

    def render(template: str, **values: object) -> bytes:
        return templates.get_template(template).render(book=book, **values).encode(errors="replace")

    grades = {grade.student: grade for grade in book.grades()}
    overview = Overview(book)
    for student, entry in book.entries.items():
        page = render(
            "feedback.html",
            grade=grades[student],
            entry=entry,
            standing=overview.standings[student],
            words=book.adjustments.get(student, {}),
            by_hand=book.set_by_hand(student),
        )
        yield entry.page, page
    fates = [fate for entry in book.entries.values() for fate in entry.files] + book.strays
    report = render(
        "report.html",
        run=run,
        grades=grades,
        concerns=concerns(book, run),
        overview=overview,
        mistakes=_mistakes(book),
        roles=Counter(role for _, role in {(fate.path, fate.role) for fate in fates}),
        all_roles=list(Role),
    )
    yield "report.html", report


def _oddities(grade: Grade) -> list[str]:
    score = amount(grade.score)
    if score is not None and not 0 <= score <= round(grade.max_score, 2) + 0.05:
        return [f"The score is not between 0 and {number(grade.max_score)}."]
    return []


def _about_hand_marks(book: Gradebook, run: Run, student: str) -> list[str]:
    reasons = []
    if tasks := run.changed.get(student):
        reasons.append(
            f"The work has changed since you entered {', '.join(tasks)}. That still counts; to "
            "end this notice, save it again in the marking view or edit its score or comment."
        )
    delay = book.standing(student).delay
    if delay and delay.penalty is None and TOTAL not in book.set_by_hand(student):
        reasons.append(
            f"{delay.cause} To settle it, add a row to adjustments.csv with the task 'late' and "
            "the number of days as its score; 0 means on time."
        )
    if "late_penalty" in book.sheet.entered.get(student, {}):
        reasons.append("A late_penalty entered in grades.csv has no effect; give an extension.")
    return reasons


def _mistakes(book: Gradebook) -> list[tuple[str, str, int]]:
    """Counted by id, and shown in the words of the latest master. Format 1 had no ids."""
    counts: Counter[tuple[str, str]] = Counter()
    hints = {}
    for entry in sorted(book.entries.values(), key=lambda entry: entry.master == book.master):
        for task, mark in entry.result.marks.items():
            if mark.mistake:
                key = task, mark.mistake_id or mark.mistake
                counts[key] += 1
                hints[key] = title_of(mark.mistake_id) or mark.mistake
    return [(key[0], hints[key], count) for key, count in counts.most_common()]
