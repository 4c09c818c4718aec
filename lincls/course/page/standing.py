"""The verdicts that the page remembers, as the notebook's own panels show them."""

import base64
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from lincls.course.student.checks import Check
from lincls.course.student.panels import CheckPanel, Forecast, ProgressPanel
from lincls.course.student.verdicts import Verdict


def stored(forecast: Forecast) -> str:
    """As text for the browser to keep, without the check, which is large and is known anyway."""
    bare = replace(forecast, check=None, verdict=replace(forecast.verdict, attempt=None))  # type: ignore[arg-type]
    return base64.b64encode(pickle.dumps(bare)).decode()


def restored(text: str, check: Check) -> Forecast:
    return replace(pickle.loads(base64.b64decode(text)), check=check)


def unjudged(check: Check, standing: str, message: str = "") -> Forecast:
    return Forecast(check, Verdict("blank", message), [], unjudged=standing)


@dataclass
class Standing:
    """A `Forecaster` that runs nothing."""

    forecasts: dict[str, Forecast]

    @property
    def names(self) -> list[str]:
        return list(self.forecasts)

    def forecast(self, name: str, afresh: bool = False) -> Forecast:
        return self.forecasts[name]

    def follow(self, name: str | None, listener: Callable[[Forecast], None]) -> None:
        pass

    def views(self, name: str) -> list[dict[str, str]]:
        """A task's panel with no hint, with one, and so on; each with the words of its button."""
        views: list[dict[str, str]] = []
        while not views or views[-1]["button"]:
            panel = CheckPanel(self, name, hints=len(views))
            panel.work_out()
            views.append({"html": panel.html(), "button": panel.hint_button()})
        return views

    def progress(self) -> dict[str, Any]:
        panel = ProgressPanel(self)
        panel.work_out()
        states = {name: forecast.verdict.state for name, forecast in self.forecasts.items()}
        summary = {"points": panel.points(), "doubt": panel.doubt(), "states": states}
        return {"html": panel.html(), **summary}
