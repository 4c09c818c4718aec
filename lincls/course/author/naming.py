"""Refuses the names in a master that a handout could not honour."""

import ast
import builtins
import difflib
import itertools
import keyword
import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata, util

from lincls.course.author import markup
from lincls.course.author.editions import Edition, RanCell
from lincls.course.errors import CourseError
from lincls.course.notebooks import Cell
from lincls.course.student.libraries import LIBRARIES
from lincls.course.student.statements import Statement


def require_free_checkpoints(cells: list[RanCell], edition: Edition) -> None:
    """The handout sets each to ``...``, which would destroy whatever else has that name."""
    taken = {*edition.tasks, *itertools.chain(*edition.given.values()), *_given_by(cells), "check"}
    for task in edition.tasks.values():
        for name in task.checkpoints:
            is_pythons = keyword.iskeyword(name) or hasattr(builtins, name)
            if is_pythons or name in taken:
                raise CourseError(
                    f"{task.name}: the checkpoint {name!r} needs another name, since "
                    f"{'Python' if is_pythons else 'the handout'} already uses this one"
                )


def require_module(name: str) -> None:
    """For an entry of ``may_use``, which is compared with the names of modules."""
    if not _is_module(name):
        meant = _nearest_module(str(name))
        advice = f"Did you mean {meant!r}?" if meant else "Is it installed?"
        raise CourseError(
            f"may_use takes modules as they are imported, and {name!r} is none. {advice}"
        )


def _given_by(cells: list[RanCell]) -> set[str]:
    """The variables that the handout's own code sets, above or below."""
    names: set[str] = set()
    for cell, following in itertools.zip_longest(cells, cells[1:]):
        if cell.marker:
            continue
        if following and not markup.solution_blocks(cell.python):  # As by ``import *``.
            names |= following.before.keys() - cell.before.keys()
        with suppress(SyntaxError):  # The run of the blank reports that, with its line.
            for node in ast.parse(markup.without_solutions(Cell("code", cell.python), {})).body:
                names |= Statement.of(node).binds.keys()
    return names


def _is_module(name: str) -> bool:
    with suppress(ImportError, AttributeError, ValueError):
        return util.find_spec(name) is not None
    return False


def _nearest_module(name: str) -> str | None:
    """As far down its parts as they can be matched."""
    first, *others = name.split(".")
    packages = metadata.packages_distributions()
    spellings = {project: top for top, projects in packages.items() for project in projects}
    found = _nearest(first, spellings | {top: top for top in [*packages, *LIBRARIES]})
    for part in others:
        if not (found and (spec := util.find_spec(found))):
            break
        parts = pkgutil.iter_modules(spec.submodule_search_locations or [])
        if not (below := _nearest(part, {p.name: p.name for p in parts if p.name[0] != "_"})):
            break
        found += f".{below}"
    return found


def _nearest(word: str, meanings: Mapping[str, str]) -> str | None:
    folded = {spelling.casefold(): meaning for spelling, meaning in meanings.items()}
    close = difflib.get_close_matches(word.casefold(), folded, n=1, cutoff=0.8)
    return folded[close[0]] if close else None
