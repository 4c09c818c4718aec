"""Slips in an answer of numbers. Each is undone, and the result tried against the same digests."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from lincls.course.student.diagnosis.findings import Finding, capitalized
from lincls.course.student.wording import precision

#: Whether a number would be right in a place.
Fits = Callable[[int, float], bool]
#: In units of the last decimal. Smaller numbers are multiples of each other by chance.
SIZEABLE = 15
#: So many wrong entries are looked into, and more only while one slip explains them all.
MOST = 30
#: Slips that no other mistake is likely to imitate.
SIGN, PERCENTAGE, SHARE, ROUNDED = TELLING = (
    "has the opposite sign.",
    "is 100 times too large: give a share, not a percentage.",
    "is 100 times too small: give a percentage, not a share.",
    "is rounded too much",
)
#: Any slight change of method can give these, so they claim no cause.
BY_ONE, LAST_DECIMAL = NEAR = (
    "is off by one. Is the first or the last one counted as the statement asks?",
    "is off only in its last decimal. Either something is rounded too soon, or a detail of the "
    "method differs from the statement.",
)


def find_slip(
    answer: np.ndarray, decimals: int, fits: Fits, named: Callable[[list[int]], str]
) -> Finding | None:
    """`named` gives the words for some places."""
    given = answer.astype(float).ravel().tolist()
    wrong = [k for k, number in enumerate(given) if not fits(k, number)]
    if answer.ndim == 2 and all(fits(k, x) for k, x in enumerate(answer.T.ravel())):
        return Finding("axis", "Rows and columns are exchanged.")
    if len(wrong) > 1 and all(fits(k, x) for k, x in enumerate(given[::-1])):
        return Finding("order", "The numbers are right, but in the opposite order.")
    if 1 < len(wrong) <= MOST:
        homes = [{j for j in wrong if fits(j, given[k])} for k in wrong]
        if all(homes) and set().union(*homes) == set(wrong):
            return Finding("order", f"The numbers are right, but {named(wrong)} are out of order.")
    places: dict[tuple[str, str], list[int]] = {}
    for count, k in enumerate(wrong):
        if count >= MOST and count not in map(len, places.values()):
            break
        for kind, words, meant in _readings(given[k], decimals) if math.isfinite(given[k]) else ():
            if any(fits(k, number) for number in meant):
                places.setdefault((kind, words), []).append(k)
                break
    # Among several wrong numbers, one may well be near to the truth or twice it by chance.
    is_all_explained = sum(map(len, places.values())) == len(wrong)

    def is_likely(words: str, found: list[int]) -> bool:
        is_whole, is_telling = len(found) == len(wrong), words.startswith(TELLING)
        if words in NEAR:
            return is_whole
        # A guess of one digit fits by chance, and the slip would give the truth away.
        if len(found) == 1 and float(f"{given[found[0]]:.1g}") == given[found[0]]:
            return is_telling and len(wrong) < max(2, len(given))
        return is_whole or is_telling or is_all_explained or len(found) > 1

    if not (places := {slip: found for slip, found in places.items() if is_likely(slip[1], found)}):
        return None
    (kind, words), found = max(places.items(), key=lambda pair: len(pair[1]))
    subject = named(found) if len(found) == 1 else f"each of {named(found)}"
    if len(found) == len(wrong) > 2:
        subject = "every entry" if len(wrong) == len(given) else "every wrong entry"
    return Finding(kind, f"{capitalized(subject)} {words}")


def _readings(x: float, decimals: int) -> Iterator[tuple[str, str, list[float]]]:
    """Each slip that could have led to `x`, with the numbers that would then be right."""
    unit = 10.0**-decimals
    yield "sign", SIGN, [-x]
    if abs(x) >= 100 * unit:
        yield "factor", PERCENTAGE, [x / 100]
    if unit <= abs(100 * x) <= 100 and x != round(x):
        yield "factor", SHARE, [100 * x]
    shown = next(
        (
            d
            for d in range(max(decimals - 3, min(decimals - 1, 2), 0), decimals)
            if round(x, d) == x
        ),
        None,
    )
    if shown is not None and abs(x) >= 2 * 10.0**-shown:
        half = 10 ** (decimals - shown) // 2
        near = [x + step * unit for step in range(-half, half + 1)]
        yield "rounding", f"{ROUNDED}: give it {precision(decimals)}.", near
    if 0 <= x <= 1 and decimals > 1 and abs(x - 0.5) > 2 * unit:
        yield "formula", "is 1 minus the right value.", [1 - x]
    if x == round(x) and (decimals <= 0 or abs(x) > 2):
        yield "off by one", BY_ONE, [x - 1, x + 1]
    if abs(x) < SIZEABLE * unit:
        return
    if decimals > 0:
        yield "rounding", LAST_DECIMAL, [x - unit, x + unit]
    yield "factor", "is twice the right value.", [x / 2]
    yield "factor", "is half of the right value.", [2 * x]
    if decimals > 1:
        bases = [x * math.log(2), x / math.log(2)]
        yield "factor", "is off by the factor ln 2. Is a logarithm to the wrong base?", bases
        yield "formula", "is the reciprocal of the right value: a ratio is upside down.", [1 / x]
    if decimals > 1 and x > 0 and abs(x - 1) > 0.2:
        yield "formula", "is the square of the right value.", [math.sqrt(x)]
        yield "formula", "is the square root of the right value.", [x * x]
