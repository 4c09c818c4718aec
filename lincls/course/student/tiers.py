"""The tiers of a project: the better its measures, the more it earns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lincls.course.errors import CourseError
from lincls.course.student.verdicts import Verdict
from lincls.course.student.wording import counted, listed


@dataclass(frozen=True)
class Tier:
    """Earns `points` in all, if its bounds and those of each earlier tier are kept."""

    points: float
    at_least: dict[str, float]
    at_most: dict[str, float]

    def needs(self, measures: Mapping[str, float] | None = None) -> list[str]:
        """Its bounds in words: all of them, or those that these measures break."""
        return [
            f"{name} {side} {bound:g}"
            for name, side, bound, sign in self._bounds()
            if measures is None or not sign * measures[name] >= sign * bound
        ]

    def _bounds(self) -> Iterator[tuple[str, str, float, int]]:
        yield from ((name, "at least", bound, 1) for name, bound in self.at_least.items())
        yield from ((name, "at most", bound, -1) for name, bound in self.at_most.items())


def from_measures(measures: Mapping[str, float], tiers: list[Tier]) -> Verdict:
    if lacking := {name for t in tiers for name in t.at_least | t.at_most} - measures.keys():
        raise CourseError(f"a tier bounds {min(lacking)!r}, which the test does not measure")
    reached = next((k for k, tier in enumerate(tiers) if tier.needs(measures)), len(tiers))
    found = listed(f"{name} {_shown(name, value, tiers)}" for name, value in measures.items())
    standing = f"Tier {reached} of {len(tiers)}" if reached else "No tier"
    message = f"{standing} is reached, with {found}."
    if reached == len(tiers):
        return Verdict("right", f"Correct. {message}", 1)
    above, earned = tiers[reached], tiers[reached - 1].points if reached else 0
    message += f" Tier {reached + 1}, for {counted(above.points, 'point')}, needs"
    message += f" {listed(above.needs(measures))}."
    return Verdict("wrong", message, earned / tiers[-1].points)


def _shown(name: str, value: float, tiers: list[Tier]) -> str:
    """With digits enough that a near miss does not look like the bound itself."""
    bounds = {side.get(name) for tier in tiers for side in (tier.at_least, tier.at_most)}
    texts = (f"{float(f'{value:.{digits}g}'):.15g}" for digits in range(4, 16))
    return next((text for text in texts if float(text) not in bounds - {value}), repr(value))
