"""Small joints of English, for messages."""

from collections.abc import Iterable


def listed(words: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}"


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number}{ending or 'th'}"


def precision(decimals: int) -> str:
    if decimals > 0:
        return f"to {counted(decimals, 'decimal')}"
    return f"to the nearest {10**-decimals if decimals else 'whole number'}"
