"""Exercises: writing them (`Assignment`), checking oneself (`SelfCheck`), and marking a class.

The package holds no solutions. They live in master notebooks, which ``lincls release`` turns into
student notebooks and ``lincls grade`` marks against.
"""

from typing import TYPE_CHECKING, Any

from lincls.course.student.selfcheck import SelfCheck

if TYPE_CHECKING:
    from lincls.course.author.assignment import Assignment

__all__ = ["Assignment", "SelfCheck"]


def __getattr__(name: str) -> Any:
    """The author's side loads on first use, since a page of the book has only the student's."""
    if name != "Assignment":
        raise AttributeError(f"module 'lincls.course' has no attribute {name!r}")
    from lincls.course.author.assignment import Assignment

    return Assignment


def __dir__() -> list[str]:
    return __all__
