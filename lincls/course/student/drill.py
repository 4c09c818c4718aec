"""Shows a problem with a box for each answer, and marks the answers."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from lincls.base import inputs
from lincls.course.student.attempts import asking
from lincls.course.student.display import GRAY, GREEN, RED, Displayed, box, button, coloured
from lincls.course.student.value_checks import Numbers

#: Enter can overtake the last keys on their way to the kernel. They follow within these seconds.
MOMENT = 0.5
#: A line of a `table`: its label, and its numbers.
ROW = re.compile(r" *(\S.*?)((?: +-?[\d.]+){2,})")
TICK, CROSS, UNREAD = coloured("✓", GREEN), coloured("✗", RED), coloured("?", RED)


@dataclass(frozen=True)
class Problem:
    """One problem of a `Drill`.

    Attributes
    ----------
    statement : str
        What the student is asked.
    answers : dict of str to float
        The right answers, by name.
    working : str
        The solution, step by step.

    Examples
    --------
    >>> from lincls.course import drills
    >>> list(drills.ranking().problem.answers)[:3]
    ['auc', 'ap', 'precision']
    """

    statement: str
    answers: dict[str, float]
    working: str


class Drill(Displayed):
    """A problem with a box for each answer, the working on request, and another at a click.

    Without widgets, use `check`, `working` and `another`.

    Parameters
    ----------
    make : callable
        Given a random generator, it returns a `Problem`.
    seed : int or None
        The same seed gives the same problems. None gives new ones.

    Attributes
    ----------
    problem : Problem
        The present problem.

    Examples
    --------
    >>> from lincls.course import drills
    >>> half = lambda rng: drills.Problem("Halve 3.", {"half": 1.5}, "3/2 = 1.5")
    >>> drills.Drill(half, seed=0).check(half=1.5)
    {'half': True}
    """

    when_reopened = "For a problem that you can answer here, run the cells above, then this one."

    def __init__(self, make: Callable[[np.random.Generator], Problem], seed: int | None) -> None:
        self._make, self._rng = make, np.random.default_rng(seed)
        self.another()

    def another(self) -> "Drill":
        """Go on to a fresh problem.

        Returns
        -------
        Drill
            This drill, so that a cell shows it.
        """
        self.problem = self._make(self._rng)
        return self

    def check(self, **answers: float) -> dict[str, bool]:
        """Mark some or all of the answers.

        Parameters
        ----------
        **answers : float
            Each under its name in the problem.

        Returns
        -------
        dict of str to bool
            Whether each is right to two decimals.
        """
        right = {name: inputs.choice(name, self.problem.answers, "each name") for name in answers}
        return {name: _is_right(answers[name], right[name]) for name in answers}

    def working(self) -> None:
        """Print the solution."""
        print(self.problem.working)

    def text(self) -> str:
        names = ", ".join(f"{name}=..." for name in self.problem.answers)
        advice = f"Keep the drill in a variable, and call its .check({names}) or .working()."
        return f"{self.problem.statement}\n\n{advice}"

    def html(self) -> str:
        return card(self.problem.statement)

    def _widget(self, widgets: Any) -> Any:
        return _Form(self, widgets).whole


class _Form:
    def __init__(self, drill: Drill, widgets: Any) -> None:
        self.drill, self.checked_at = drill, -np.inf
        self.statement, self.verdict, self.working = (widgets.HTML() for _ in range(3))
        names = list(drill.problem.answers)
        self.signs = {name: widgets.HTML(layout={"width": "1.3em"}) for name in names}
        self.boxes = {name: self._box(widgets, name, max(map(len, names))) for name in names}
        fields = [widgets.HBox([self.boxes[name], self.signs[name]]) for name in names]
        actions = {"Check": self.check, "Show the working": self.explain, "Another": self.renew}
        buttons = [button(widgets, label, act) for label, act in actions.items()]
        wrapping = {"flex_flow": "row wrap", "max_width": "54em", "margin": "0.3em 0"}
        rows = [widgets.HBox(parts, layout=wrapping) for parts in (fields, buttons)]
        self.whole = widgets.VBox([self.statement, *rows, self.verdict, self.working])
        self.statement.value = drill.html()

    def _box(self, widgets: Any, name: str, longest: int) -> Any:
        def on_message(_box: Any, content: dict[str, str], _buffers: Any) -> None:
            if content.get("event") == "submit":
                self.check()

        def on_text(_change: Any) -> None:
            if time.monotonic() < self.checked_at + MOMENT:
                self._mark()
            else:
                self.signs[name].value = self.verdict.value = ""

        style, layout = {"description_width": f"{longest}ch"}, {"width": f"{longest + 12}ch"}
        entry = widgets.Text(description=name, style=style, layout=layout)
        entry.on_msg(on_message)
        entry.observe(on_text, "value")
        return entry

    def check(self) -> None:
        self._mark()
        self.checked_at = time.monotonic()

    def explain(self) -> None:
        self.working.value = card(self.drill.problem.working)

    def renew(self) -> None:
        self.checked_at = -np.inf
        self.statement.value = self.drill.another().html()
        self.drill.renew_still()
        for part in (*self.boxes.values(), self.verdict, self.working):
            part.value = ""

    def _mark(self) -> None:
        typed = {name: entry.value for name, entry in self.boxes.items()}
        signs, self.verdict.value = marks(self.drill, typed)
        for name, sign in self.signs.items():
            sign.value = signs.get(name, "")


def marks(drill: Drill, typed: dict[str, str]) -> tuple[dict[str, str], str]:
    """The sign for each box, and the verdict, in HTML. A box that is left empty is not wrong."""
    given = {name: _as_number(text) for name, text in typed.items() if text.strip()}
    right = drill.check(**given)
    signs = {n: TICK if right[n] else UNREAD if np.isnan(given[n]) else CROSS for n in given}
    words = {TICK: "Right", CROSS: "Not right", UNREAD: "Not a number", None: "Left empty"}
    groups = {word: [n for n in typed if signs.get(n) == s] for s, word in words.items()}
    lines = [f"<b>{word}:</b> {escape(', '.join(ns))}." for word, ns in groups.items() if ns]
    colour = GRAY if not given else GREEN if all(right.values()) else RED
    return signs, box(colour, " ".join(lines))


def reseeded(drill: Drill, seed: int) -> Drill:
    """A drill of the same kind, whose problem follows from the seed."""
    return Drill(drill._make, seed)


def table(**rows: Any) -> str:
    """Rows of numbers as text, each after its name."""
    width = max(map(len, rows))
    return "\n".join(
        f"{name:>{width}}" + "".join(f"{v:6g}" for v in row) for name, row in rows.items()
    )


def card(text: str) -> str:
    """A paragraph for each line, and a true table for each `table`."""
    parts: list[str] = []
    for is_table, run in groupby(text.split("\n"), key=lambda line: bool(ROW.fullmatch(line))):
        lines = list(run)
        parts += [_html_table(lines)] if is_table else map(_prose, lines)
    return box(GRAY, *parts)


def _prose(line: str) -> str:
    return escape(re.sub(r"-(?=\d)", "−", line).replace("<=", "≤"))


def _html_table(lines: list[str]) -> str:
    look = f"padding: 0.1em 0.7em; text-align: right; border-bottom: 1px solid {GRAY}50"
    rows = ""
    for label, numbers in (found.groups() for found in map(ROW.fullmatch, lines) if found):
        cells = "".join(f'<td style="{look}">{n}</td>' for n in numbers.replace("-", "−").split())
        rows += f'<tr><th scope="row" style="{look}">{escape(label)}</th>{cells}</tr>'
    style = "border-collapse: collapse; white-space: nowrap; margin: 0.2em 0"
    return f'<div style="overflow-x: auto"><table style="{style}">{rows}</table></div>'


def _is_right(given: float, truth: float) -> bool:
    """By the same rule as the answer to a task."""
    check = Numbers(name="answer", points=1, hints=[], shape=[], decimals=2)
    check.right = check.accepted(truth)
    return check.judge(asking(given)).state == "right"


def _as_number(text: str) -> float:
    """Takes "0.5", "0,5", "−0.5" and "1/2"; anything else is NaN."""
    above, _, below = text.replace(",", ".").replace("−", "-").partition("/")
    try:
        return float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        return np.nan
