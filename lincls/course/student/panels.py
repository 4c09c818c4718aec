"""What a student sees: the verdict on one task, and progress through all of them."""

import textwrap
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any, Protocol

from lincls.course.student import display
from lincls.course.student.checks import Check
from lincls.course.student.display import GRAY, GREEN, RED, Displayed, box, button, code, row
from lincls.course.student.verdicts import Verdict

LOOKS = {
    "right": ("✓", GREEN),
    "wrong": ("✗", RED),
    "stopped": ("■", RED),
    "blank": ("○", GRAY),
    "recorded": ("●", GRAY),
    "by hand": ("✎", GRAY),
}


@dataclass(frozen=True)
class Forecast:
    """A verdict, and what the grader is likely to make of it."""

    check: Check
    verdict: Verdict
    remarks: list[str]
    #: Whether an earlier answer may be to blame, and whether it was over the limit of time.
    relies_on_a_slip: bool = False
    is_too_slow: bool = False
    #: What the student's function printed in one of its calls.
    printed: str = ""
    #: In a page of the book: why an answer has no verdict, and so may earn anything.
    unjudged: str = ""

    @property
    def least(self) -> float:
        return 0 if self.is_too_slow else self.verdict.points_of(self.check.points)

    @property
    def most(self) -> float:
        if (self.relies_on_a_slip or self.unjudged) and self.check.tells:
            return self.check.points
        return self.verdict.points_of(self.check.points)

    @property
    def sign(self) -> str:
        return LOOKS[self.verdict.state][0]

    @property
    def colour(self) -> str:
        return LOOKS[self.verdict.state][1]

    @property
    def title(self) -> str:
        """The sign and the task's name, in HTML."""
        return f"{display.coloured(self.sign, self.colour)} {code(self.check.name)}"

    @property
    def points(self) -> str:
        """Empty for an answer of which the student is to be told nothing."""
        return _points([self]) if self.check.tells and not self.unjudged else ""


class Forecaster(Protocol):
    @property
    def names(self) -> list[str]: ...

    def forecast(self, name: str, afresh: bool = False) -> Forecast: ...

    def follow(self, name: str | None, listener: Callable[[Forecast], None]) -> None: ...


class CheckPanel(Displayed):
    """The verdict, a button to check again, and hints that unfold one by one."""

    def __init__(self, owner: Forecaster, name: str, hints: int = 0) -> None:
        self.owner, self.name, self.unfolded = owner, name, hints

    def work_out(self) -> None:
        self._forecast = self.owner.forecast(self.name)

    def text(self) -> str:
        forecast, verdict = self._forecast, self._forecast.verdict
        points = f" ({forecast.points})" if forecast.points else ""
        lines = [f"{forecast.sign} {self.name}: {verdict.message}{points}"]
        lines += filter(None, [verdict.hint, textwrap.indent(_details(forecast), "  ")])
        lines += [*forecast.remarks, *(f"Hint {k}: {hint}" for k, hint in self._hints())]
        if self._has_more_hints():
            lines.append(f'For a hint, run check("{self.name}", hints={self.unfolded + 1}).')
        return "\n".join(lines)

    def html(self) -> str:
        forecast, verdict = self._forecast, self._forecast.verdict
        details = _details(forecast)
        return box(
            forecast.colour,
            row(f"{forecast.title}: {display.with_code(verdict.message)}", forecast.points),
            f"<b>{display.with_code(verdict.hint)}</b>" if verdict.hint else "",
            details and display.preformatted(details),
            *(f"<b>{display.with_code(remark)}</b>" for remark in forecast.remarks),
            *(f"<i>Hint {k}:</i> {escape(hint)}" for k, hint in self._hints()),
        )

    def hint_button(self) -> str:
        """Its words; none if no hint is left to show."""
        words = f"Show hint {self.unfolded + 1} of {len(self._forecast.check.hints)}"
        return words if self._has_more_hints() else ""

    def _hints(self) -> list[tuple[int, str]]:
        return list(enumerate(self._forecast.check.hints[: self.unfolded], start=1))

    def _has_more_hints(self) -> bool:
        is_right = self._forecast.verdict.state == "right"
        return not is_right and self.unfolded < len(self._forecast.check.hints)

    def _widget(self, widgets: Any) -> Any:
        def redraw(forecast: Forecast) -> None:
            self._forecast = forecast
            report.value = self.html()
            hint.description = self.hint_button()
            hint.layout.display = None if self._has_more_hints() else "none"
            self.renew_still()

        def check_again() -> None:
            report.value = _busy(self.name)
            with suppress(KeyboardInterrupt):  # The panels have been told.
                self._forecast = self.owner.forecast(self.name, afresh=True)
            report.value = self.html()

        def unfold() -> None:
            self.unfolded += 1
            redraw(self._forecast)

        report, hint = widgets.HTML(), button(widgets, "", unfold)
        self.owner.follow(self.name, redraw)
        redraw(self._forecast)
        buttons = widgets.HBox([button(widgets, "Check again", check_again), hint])
        return widgets.VBox([report, buttons])


class ProgressPanel(Displayed):
    """Every task with its points. The widget follows the checks that are run after it."""

    def __init__(self, owner: Forecaster) -> None:
        self.owner = owner

    def work_out(self) -> None:
        self._forecasts = {name: self.owner.forecast(name) for name in self.owner.names}

    def text(self) -> str:
        lines = [
            " ".join([f"{forecast.sign} {name}: {_standing(forecast)}.", *forecast.remarks])
            for name, forecast in self._forecasts.items()
        ]
        return "\n".join([self._headline(), *lines, *self._range()])

    def html(self) -> str:
        forecasts = self._forecasts.values()
        lines = [
            row(forecast.title, _standing(forecast))
            + "".join(
                f'<div style="margin-left: 1.4em">{escape(r)}</div>' for r in forecast.remarks
            )
            for forecast in forecasts
        ]
        colour = GREEN if self._count("right", "by hand") == len(forecasts) else GRAY
        return box(colour, f"<b>{self._headline()}</b>", self._bar(), *lines, *self._range())

    def points(self) -> str:
        return _points([forecast for forecast in self._forecasts.values() if forecast.check.tells])

    def doubt(self) -> str:
        """Why the points are a range, if they are."""
        causes = Counter(
            forecast.unjudged.lower().replace("needs", "needing") or "relying on an earlier answer"
            for forecast in self._forecasts.values()
            if forecast.check.tells and forecast.least != forecast.most
        )
        return ", ".join(f"{n} task{'s' * (n > 1)} {cause}" for cause, n in causes.items())

    def _range(self) -> list[str]:
        words = "The total is a range because some answers may or may not earn their points"
        return [f"{words}: {doubt}."] if (doubt := self.doubt()) else []

    def _bar(self) -> str:
        """A segment for each task."""
        fills = (
            forecast.colour + "40" * (forecast.verdict.state == "blank")  # Faint.
            for forecast in self._forecasts.values()
        )
        look = "flex: 1; height: 0.5em; margin-right: 3px; border-radius: 3px; background-color"
        segments = "".join(f'<div style="{look}: {fill}"></div>' for fill in fills)
        return f'<div style="display: flex">{segments}</div>'

    def _count(self, *states: str) -> int:
        return sum(forecast.verdict.state in states for forecast in self._forecasts.values())

    def _headline(self) -> str:
        told = [forecast for forecast in self._forecasts.values() if forecast.check.tells]
        parts = []
        if told:
            passing = f"{self._count('right')} of {len(told)} tasks pass their checks"
            parts.append(f"{passing} ({self.points()})")
        if untold := len(self._forecasts) - len(told) - self._count("by hand"):
            parts.append(f"{self._count('recorded')} of {untold} answers are recorded for grading")
        if by_hand := [
            f.check.points for f in self._forecasts.values() if f.verdict.state == "by hand"
        ]:
            parts.append(f"{sum(by_hand):g} points are marked by hand")
        return "; ".join(parts)

    def _widget(self, widgets: Any) -> Any:
        def note(forecast: Forecast) -> None:
            self._forecasts[forecast.check.name] = forecast
            report.value = self.html()
            self.renew_still()

        def check_all() -> None:
            with suppress(KeyboardInterrupt):  # The panels have been told.
                for name in self.owner.names:
                    news.value = _busy(name)
                    self.owner.forecast(name)
            news.value = ""

        report, news = widgets.HTML(self.html()), widgets.HTML()
        self.owner.follow(None, note)
        buttons = widgets.HBox([button(widgets, "Check all again", check_all)])
        return widgets.VBox([report, buttons, news])


def _busy(name: str) -> str:
    return box(GRAY, f"Checking {code(name)}… If this takes too long, interrupt the kernel.")


def _standing(forecast: Forecast) -> str:
    if (state := forecast.verdict.state) == "stopped":
        return "Stopped"
    words = {"recorded": "Recorded", "by hand": "Marked by hand"}
    return forecast.unjudged or forecast.points or words.get(state, "Not recorded")


def _points(forecasts: list[Forecast]) -> str:
    least, most = (round(sum(getattr(f, end) for f in forecasts), 2) for end in ("least", "most"))
    total = sum(forecast.check.points for forecast in forecasts)
    span = f"{least:g}" if least == most else f"{least:g} to {most:g}"
    return f"{span} of {total:g} point{'s' * (total != 1)}"


def _details(forecast: Forecast) -> str:
    details = forecast.verdict.details + [("printed", forecast.printed)] * bool(forecast.printed)
    width = max((len(label) for label, _ in details), default=0)
    return "\n".join(
        f"{label:>{width}}: " + text.replace("\n", "\n" + " " * (width + 2))
        for label, text in details
    )
