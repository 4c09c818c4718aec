"""The checks as the text that a student notebook carries.

It is compressed so that hints are not read by accident.
"""

import base64
import json
import zlib
from collections.abc import Iterable
from typing import Any

from lincls.course.errors import CourseError
from lincls.course.student.checks import Check, Manual
from lincls.course.student.code_checks import Function, Project
from lincls.course.student.tiers import Tier
from lincls.course.student.value_checks import Choice, Condition, Numbers

#: The version of the format in which student notebooks are written.
FORMAT = 3
KINDS = {kind.KIND: kind for kind in (Function, Project, Numbers, Choice, Condition, Manual)}


def pack(checks: Iterable[Check]) -> str:
    """Results are cut to ten digits, so that rounding seldom changes a released notebook."""
    packed = [check.as_data() for check in checks]
    for data in packed:
        for key in data.keys() & {"expected", "mistakes"}:
            data[key] = json.loads(json.dumps(data[key]), parse_float=_ten_digits)
    text = json.dumps(packed, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def unpack(packed: str, format: int) -> list[Check]:
    try:
        unpacked = json.loads(zlib.decompress(base64.b64decode(packed)))
    except (ValueError, zlib.error):
        raise CourseError(
            "the data of the checks are damaged; copy the first cell from a fresh handout"
        ) from None
    current = map(_from_format_1, unpacked) if format == 1 else unpacked
    return list(map(_rebuilt, current))


def _rebuilt(data: dict[str, Any]) -> Check:
    data["checkpoints"] = list(map(_rebuilt, data.get("checkpoints", [])))
    if "tiers" in data:
        data["tiers"] = [Tier(**tier) for tier in data["tiers"]]
    return KINDS[data.pop("kind")](**data)


def _ten_digits(number: str) -> float:
    return float(f"{round(float(number), 11):.10g}") + 0.0


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 knew a mistake by its hint, and did not say which example was of which kind."""
    mistakes = list(data.get("mistakes", {}).items())
    kind = data["kind"].removesuffix("Check").lower()
    if kind == "function":
        data |= {"kinds": {"1": "the examples"}, "kind_of_call": ["1"] * len(data["calls"])}
        mistakes = [(hint, [*enumerate(map(_attempt_1, known))]) for hint, known in mistakes]
    elif kind == "answer":
        kind = "numbers" if data["options"] is None else "choice"
        unused = ["options"] if kind == "numbers" else ["shape", "decimals"]
        data = {key: data[key] for key in data.keys() - unused} | {"tells": bool(data["right"])}
    return data | {"kind": kind, "mistakes": {str(k + 1): m for k, m in enumerate(mistakes)}}


def _attempt_1(data: dict[str, Any]) -> dict[str, Any]:
    return data | {"error": data["detail"]} if data["outcome"] == "error" else data
