"""The Markdown that stands for each cell in a page. The page's script brings it to life."""

from html import escape

from lincls.course.notebooks import WRITTEN_STUB
from lincls.course.page.cells import PageCell

GUIDE = """<div class="lc-guide">

**In this page** there is nothing to install, and no cell to run first. Write an answer and press
*Check*, which runs whatever the task needs. Your work stays in this browser. *Save* gives you
{notebook} with your answers, to hand in or to go on with in Jupyter, and *Load* takes one back.
From your notebook of another set, *Load* takes only the functions and classes that this set asks
for again, and only into answers that are still blank.

In an editor, <kbd>Shift</kbd>+<kbd>Enter</kbd> checks and <kbd>Tab</kbd> indents. To leave it by
the keyboard, press <kbd>Esc</kbd> and then <kbd>Tab</kbd>.

<noscript>The editors and the checks need JavaScript.</noscript>

</div>"""


def markdown_of(cell: PageCell, is_folded: bool, file: str) -> str:
    notebook = f"{{download}}`the notebook <{file}>`"
    modules = " and ".join(f"`{module}`" for module in cell.lacks)
    match cell.role:
        case "text":
            return cell.source
        case "installer":
            return ""
        case "checks":
            return GUIDE.format(notebook=notebook)
        case "written":
            question, _, ending = cell.source.partition(WRITTEN_STUB)
            return f"{question}\n\n{_holder(cell, 'lc-cell', '')}\n\n{ending}"
        case "answer":
            return _holder(cell, "lc-cell", _code(cell.source))
        case "check" if not cell.task:
            return '<div class="lc-progress"></div>'
        case "check":
            need = f"This task needs {modules}, which this page lacks. Do it in {notebook}."
            return _holder(cell, "lc-task", _note(need) * bool(modules))
    if "np" in cell.outline.settles:
        return _holder(cell, "lc-given", _fold("Set-up code", cell.source))
    if modules:
        what = "figure" if {"lincls.viz", "lincls.course.labs"} & set(cell.lacks) else "code"
        need = f"This {what} needs {modules}, which this page lacks. It runs in {notebook}."
        return _holder(cell, "lc-given", f"{_note(need)}\n\n{_fold('Code', cell.source)}")
    if "drills" in cell.outline.reads:
        return _holder(cell, "lc-drill", "")
    if is_folded:
        return _holder(cell, "lc-given", _fold("Given code", cell.source))
    return _holder(cell, "lc-given" + " lc-runs" * cell.outline.may_print, _code(cell.source))


def _holder(cell: PageCell, kind: str, inside: str) -> str:
    return f'<div class="{kind}" data-cell="{escape(cell.id)}">\n\n{inside}\n\n</div>'


def _note(text: str) -> str:
    return f'<div class="lc-elsewhere">\n\n{text}\n\n</div>'


def _fold(title: str, source: str) -> str:
    code = _code(source.replace("# @title ", "# "))
    return f'<details class="fold code"><summary>{title}</summary>\n\n{code}\n\n</details>'


def _code(source: str) -> str:
    return f"`````python\n{source}\n`````"
