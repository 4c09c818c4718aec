"""What a cell prints, and its errors, as plain text of a bounded length."""

import ast
import io
import re
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import groupby
from typing import Any, NoReturn

from lincls.course.page.cells import PageCell
from lincls.course.student.display import Displayed

#: Sends an event to the page at once, so that it is seen even if the run is stopped.
Tell = Callable[[dict[str, Any]], None]
MOST_LINES, MOST_CHARACTERS, MOST_ERRORS, MOST_FRAMES = 200, 20_000, 3, 6
#: A check knows the student's own lines by this beginning, which IPython gives to its cells.
PREFIX = "<ipython-input-"
NO_INPUT = "input() has nobody to ask, here or in the grader. Write the value into your code"
MAGIC = re.compile(r"\s*(\w+ *= *)?[%!]")


def file_of(cell: str) -> str:
    return f"{PREFIX}{cell}>"


class Stream(io.TextIOBase):
    """With no `cell`, it shows nothing."""

    def __init__(self, cell: str | None, tell: Tell) -> None:
        self._cell, self._tell = cell, tell
        self._lines, self._characters = MOST_LINES, MOST_CHARACTERS

    def write(self, text: str) -> int:
        if self._cell and text and self._characters >= 0:
            kept = "\n".join(text[: self._characters].split("\n")[: self._lines + 1])
            self._lines -= kept.count("\n")
            self._characters -= len(kept)
            if kept != text:
                self._characters, kept = -1, f"{kept}\n… The rest is not shown.\n"
            self._tell({"under": self._cell, "printed": kept})
        return len(text)

    def show(self, value: Any) -> None:
        if value is not None and self._cell:
            try:
                self.write(f"{value}\n" if isinstance(value, Displayed) else f"{value!r}\n")
            except Exception as error:
                self.fail(_traceback(error, self._cell))

    def fail(self, text: str) -> None:
        if self._cell:
            self._tell({"under": self._cell, "error": text})


class NoKeyboard(io.TextIOBase):
    def readline(self, _size: int | None = -1) -> NoReturn:
        raise EOFError(NO_INPUT)

    read = readline


@contextmanager
def shown_under(cell: str | None, tell: Tell) -> Iterator[Stream]:
    def warn(message: Any, kind: type[Warning], file: str, line: int, *_rest: Any) -> None:
        place = f" ({_place(file, line, cell)})" if file.startswith(PREFIX) else ""
        stream.write(f"{kind.__name__}: {message}{place}\n")

    stream: Any = Stream(cell, tell)
    with redirect_stdout(stream), redirect_stderr(stream), warnings.catch_warnings():
        warnings.showwarning = warn  # type: ignore[assignment]
        yield stream


def absent_module(error: BaseException, lost: dict[str, str]) -> str | None:
    """What the page lacks, if that is the cause. `lost` has the names that it has cost."""
    if isinstance(error, NameError):
        return lost.get(error.name or "")
    if isinstance(error, ImportError | AttributeError):
        return absent_in(f"{type(error).__name__}: {error}")
    return None


def absent_in(message: str) -> str | None:
    if found := re.search(r"No module named '([\w.]+)'", message):
        return None if found[1].startswith("numpy.") else found[1]
    found = re.search(r"cannot import name '(\w+)' from '(lincls|lincls\.course)'", message)
    return found and f"{found[2]}.{found[1]}"


def only_in_the_notebook(module: str) -> str:
    return (
        f"This page has Python, NumPy and lincls.datasets, but not {module}. "
        "Do without it, or save your work and go on in the notebook."
    )


def defined_below(name: str, line: int, has_run: bool) -> str:
    fate = "was put off until then, and has run" if has_run else "was left out"
    return (
        f"{name} is defined only further down, so line {line} {fate}. "
        "It is better to move the definition above that line.\n"
    )


def explained(cell: PageCell, errors: list[BaseException], lost: dict[str, str]) -> str:
    try:
        ast.parse(cell.source)
    except SyntaxError as error:
        if MAGIC.match(error.text or ""):
            return f"Line {error.lineno}: commands that begin with % or ! work only in a notebook."
        place = "".join(traceback.format_exception_only(error)[1:]).rstrip()
        return f"In line {error.lineno or 1}:\n{place or error.msg}"
    texts = (
        only_in_the_notebook(m) if (m := absent_module(e, lost)) else _traceback(e, cell.id)
        for e in errors
    )
    return "\n\n".join(list(dict.fromkeys(texts))[:MOST_ERRORS])


def _traceback(error: BaseException, cell: str) -> str:
    frames = [
        f"In {_place(frame.filename, frame.lineno, cell)}:\n    {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(PREFIX)
    ]
    ending = "".join(traceback.format_exception_only(error)).strip()[:1000]
    return "\n".join([*[frame for frame, _ in groupby(frames)][-MOST_FRAMES:], ending])


def _place(file: str, line: int | None, cell: str | None) -> str:
    kind, _, name = file.removeprefix(PREFIX).removesuffix(">").partition(":")
    owners = {"answer": f" of your {name}", "given": " of the given code"}
    return f"line {line}" + owners.get(kind, " of another cell") * (file != file_of(cell or ""))
