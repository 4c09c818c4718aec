"""Shows a thing as a widget where a front end can, and as text everywhere else."""

import re
from collections.abc import Callable
from html import escape
from importlib.util import find_spec
from typing import Any

from lincls.base.widget_view import WidgetWithStill

#: They colour signs and tints only. Text keeps the page's colour, so either theme can be read.
GREEN, RED, GRAY = "#009e73", "#d55e00", "#808080"
#: No CSS variable: JupyterLab drops those from a notebook that it does not trust.
CODE = "font-family: Menlo, Consolas, monospace"


class Displayed:
    """Nothing is worked out until it is shown, so a grader that shows nothing pays nothing."""

    #: What stands under it once the kernel that drew it is gone.
    when_reopened = (
        "This is from an earlier run. To check again, run the cells above, then this one."
    )
    _shown: WidgetWithStill | None = None

    def work_out(self) -> None:
        """Find what `text` and `html` are to show."""

    def text(self) -> str:
        raise NotImplementedError

    def html(self) -> str:
        raise NotImplementedError

    def _widget(self, widgets: Any) -> Any:
        """Takes the ipywidgets module."""
        raise NotImplementedError

    def __str__(self) -> str:
        self.work_out()
        return self.text()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        self.work_out()
        if find_spec("ipywidgets") is None:
            display({"text/plain": self.text()}, raw=True)
            return
        import ipywidgets

        self._shown = WidgetWithStill(self._widget(ipywidgets), self.when_reopened)
        self._shown.show(self._still())

    def renew_still(self) -> None:
        """Call it after a change, so that the notebook is saved with what the widget shows."""
        if self._shown:
            self._shown.update(self._still())

    def _still(self) -> dict[str, str]:
        return {"text/plain": self.text(), "text/html": self.html()}


class Notice:
    """One line, in place of a traceback."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return box(RED, escape(self._text))


def box(colour: str, *paragraphs: str) -> str:
    """HTML paragraphs on a tinted card."""
    style = (
        f"border-left: 4px solid {colour}; background-color: {colour}17; border-radius: 4px; "
        "padding: 0.3em 0.9em; max-width: 52em; line-height: 1.5; overflow-wrap: anywhere"
    )
    inside = "".join(f'<div style="margin: 0.4em 0">{part}</div>' for part in paragraphs if part)
    return f'<div role="status" style="{style}">{inside}</div>'


def row(left: str, right: str) -> str:
    """Two pieces of HTML, at either end of a line."""
    aside = f'<span style="float: right; margin-left: 1.5em; opacity: 0.8">{right}</span>'
    return f'<div style="overflow: hidden">{aside} {left}</div>'


def coloured(sign: str, colour: str) -> str:
    return f'<b style="display: inline-block; width: 1.1em; color: {colour}">{sign}</b>'


def with_code(text: str) -> str:
    """Text in which `backticks` set code apart."""
    parts = re.split("`([^`]+)`", text)
    return "".join(code(part) if k % 2 else escape(part) for k, part in enumerate(parts))


def code(text: str) -> str:
    return f'<b style="{CODE}">{escape(text)}</b>'


def preformatted(text: str) -> str:
    style = f"{CODE}; margin: 0; padding: 0; line-height: 1.4; white-space: pre; overflow-x: auto"
    return f'<div style="{style}">{escape(text)}</div>'


def button(widgets: Any, label: str, act: Callable[[], None]) -> Any:
    """As wide as its label, which the usual width would cut short."""
    made = widgets.Button(description=label, layout={"width": "auto", "padding": "0 1.1em"})
    made.on_click(lambda _button: act())
    return made
