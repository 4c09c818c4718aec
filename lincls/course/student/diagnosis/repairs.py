"""Looks for one small change to the student's code after which every public case is right.

The change is thereby shown to be the only fault, and its words name the slip.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lincls.course.student.diagnosis import edits, moves, terms
from lincls.course.student.diagnosis.edits import Edit
from lincls.course.student.diagnosis.findings import Finding
from lincls.course.student.diagnosis.source import Changes, Source
from lincls.course.student.diagnosis.trial import Trial

Family = Callable[[Source], Iterable[Edit]]
#: In the order of how much their words say, since two changes may have the same effect.
SPECIFIC: Sequence[Family] = (
    moves.copying_edits,
    edits.refining_edits,
    edits.specific_edits,
    moves.dropping_edits,
    moves.moving_edits,
)
GENERAL: Sequence[Family] = (
    terms.replacing_edits,
    terms.selecting_edits,
    terms.wrapping_edits,
    terms.joining_edits,
)
#: On fewer cases, a change may be right by chance.
LEAST_CASES = 4
#: A slip of these kinds spoils most results. A change that mends a few counts does so by chance.
PERVASIVE, MOST = ("brackets", "factor", "formula", "offset", "sign"), 0.6


def repair(trial: Trial, families: Sequence[Family]) -> Finding | None:
    nodes = (node for source in trial.sources for node in source.nodes)
    if len(trial.cases) < LEAST_CASES or any(map(_swallows_all, nodes)):
        return None
    for family in families:
        for source in trial.sources:
            if finding := _repair(trial, source, family(source)):
                return finding
    return None


def _swallows_all(node: ast.AST) -> bool:
    """Such code would also swallow the signal that ends a change which loops for ever."""
    match node:
        case ast.ExceptHandler(caught):
            return not caught or "BaseException" in ast.unparse(caught)
        case ast.Try(finalbody=last):
            return bool(last)
    return False


def _is_whole(result: object) -> bool:
    return isinstance(result, int | float) and float(result).is_integer()


def _repair(trial: Trial, source: Source, candidates: Iterable[Edit]) -> Finding | None:
    def cures(changes: Changes) -> bool:
        with source.changed(changes, __np__=np):
            return trial.is_cured()

    is_rare = len(trial.failed) < MOST * len(trial.cases)
    is_chancy = is_rare and all(_is_whole(case.expected) for case in trial.cases)
    alike = defaultdict(list)
    for edit in (edit for edit in candidates if not (is_chancy and edit.kind in PERVASIVE)):
        if cures(edit.changes):
            return Finding(edit.kind, edit.words.replace("{}", source.locate(edit.node), 1))
        alike[edit.words].append(edit)
    # One who makes a slip once often makes it wherever there is the chance.
    for first, *others in alike.values():
        changes = {old: new for edit in [*others[::-1], first] for old, new in edit.changes.items()}
        is_repeatable = first.kind != "loop" and len(first.changes) < len(changes) <= 4
        if is_repeatable and cures(changes):
            words = first.words.replace("{}", source.quote(first.node), 1)
            return Finding(first.kind, f"{words} The same slip occurs more than once.")
    return None
