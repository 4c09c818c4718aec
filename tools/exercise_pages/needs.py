"""Finds the code that needs more than a page has, from its imports alone."""

import ast
import sys
from functools import cache

from lincls.course.page.cells import globals_within, outline_of
from lincls.course.student.statements import Statement
from tools.exercise_pages.runtime import ROOT, shipped_files


class Needs:
    """Reads cells in their order, and knows which names would have no value in a page."""

    def __init__(self) -> None:
        #: For each such name, the modules that are to blame.
        self.lost: dict[str, set[str]] = {}

    def read(self, source: str) -> list[str]:
        """The modules that this cell needs and a page has not. To import one is not to need it."""
        needed = set[str]()
        for node in outline_of(source).nodes:
            statement = Statement.of(node)
            names = statement.reads | globals_within(node)[0]
            modules = _absent_imports(node).union(*(self.lost.get(name, ()) for name in names))
            for name in statement.binds:
                is_anew = name not in statement.changes
                self.lost[name] = modules if is_anew else modules | self.lost.get(name, set())
            if not isinstance(node, ast.Import | ast.ImportFrom):
                needed |= modules
        return sorted(needed)


def _absent_imports(node: ast.stmt) -> set[str]:
    absent = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Import | ast.ImportFrom):
            prefix = f"{part.module}." if isinstance(part, ast.ImportFrom) else ""
            absent |= {_absent(prefix + alias.name) for alias in part.names}
    return absent - {""}


def _absent(name: str) -> str:
    top, *rest = name.split(".")
    if top != "lincls":
        return "" if top == "numpy" or top in sys.stdlib_module_names else top
    part = ".".join([top, *rest[: 2 if rest[:1] == ["course"] else 1]])
    return "" if part in _shipped_modules() else part


@cache
def _shipped_modules() -> set[str]:
    paths = (file.relative_to(ROOT).with_suffix("") for file in shipped_files())
    return {".".join(path.parts).removesuffix(".__init__") for path in paths}
