"""Finds the answers that are marked by hand. No metadata is needed, since editors drop them."""

import base64
import binascii
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any

from lincls.course.marking.scheme import Answer, Scheme, with_code_numbers
from lincls.course.notebooks import Cell
from lincls.course.record.results import Exhibit
from lincls.course.sandbox.notebook import Drawn
from lincls.course.student.statements import GUARD, RULES

#: The most that one answer shows: parts, characters of one text, and characters of one picture.
MOST_PARTS, LONGEST_TEXT, LARGEST_PICTURE = 40, 20_000, 8_000_000
#: Formats that can hold no script, each by the bytes that it begins with.
PICTURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff"}
EMBEDDED = re.compile(r"!\[[^\]\n]{0,300}\]\(data:(image/\w+);base64,([\w+/=]+)\)")
#: Only so many cells are compared with the handout's, since that takes the square of their number.
MOST_CELLS = 2000


def find_answers(scheme: Scheme, cells: list[Cell]) -> dict[str, Answer]:
    """For each task, the new or changed cells between the handout's cells around its answer."""
    if not scheme.written:
        return {}
    given, found = ([_gist(cell) for cell in some[:MOST_CELLS]] for some in (scheme.handout, cells))
    blanks = {place for task in scheme.written.values() for place in task.places}
    anchors = [gist if gist and place not in blanks else None for place, gist in enumerate(given)]
    blocks = SequenceMatcher(None, anchors, found, autojunk=False).get_matching_blocks()
    met = {a + k: b + k for a, b, size in blocks for k in range(size)}
    answers, numbered = {}, with_code_numbers(cells)
    for name, task in scheme.written.items():
        start = max((met[place] for place in met if place < task.places[0]), default=-1)
        # Students also write below the check, unless the next answer begins there.
        check = next(
            k for k in range(task.places[-1], len(given)) if given[k] == _gist_of_check(name)
        )
        last = task.places[-1] if check + 1 in blanks else check
        stop = min((met[place] for place in met if place > last), default=len(found))
        answers[name] = [
            numbered[k] for k in range(start + 1, stop) if _is_new(cells[k], found[k], given)
        ]
    return answers


def to_be_drawn(answers: Iterable[Answer]) -> list[int]:
    """The code cells that were saved without a picture."""
    code = [(number, cell) for answer in answers for number, cell in answer if cell.kind == "code"]
    return [
        n for n, cell in code if not any(part.kind in PICTURES for part in _parts(cell, "", []))
    ]


def exhibits(answer: Answer, drawn: Drawn) -> list[Exhibit]:
    """Its text, and its outputs as they were saved; or else what was `drawn` when it ran here."""
    parts = (_parts(cell, *drawn.get(number, ("", []))) for number, cell in answer)
    return [part for some in parts for part in some][:MOST_PARTS]


def _parts(cell: Cell, printed: str, pictures: list[str]) -> list[Exhibit]:
    if cell.kind != "code":
        bundles = _objects(cell.stored.get("attachments"))
        bundles += [{kind: data} for kind, data in EMBEDDED.findall(cell.source)]
        text = EMBEDDED.sub("", cell.source)
        return [Exhibit("markdown", text[:LONGEST_TEXT]), *filter(None, map(_picture, bundles))]
    saved = list(filter(None, map(_output, _objects(cell.stored.get("outputs")))))
    saved = saved or list(filter(None, [_output({"text": printed})]))
    fresh = filter(None, (_picture({"image/png": data}) for data in pictures))
    return [Exhibit("code", cell.source[:LONGEST_TEXT]), *saved, *fresh]


def _picture(bundle: dict[str, Any]) -> Exhibit | None:
    for kind, beginning in PICTURES.items():
        if 0 < len(data := _joined(bundle.get(kind))) <= LARGEST_PICTURE:
            try:
                content = base64.b64decode(data)
            except (binascii.Error, ValueError):
                continue
            if content.startswith(beginning):
                return Exhibit(kind, base64.b64encode(content).decode())
    return None


def _output(output: dict[str, Any]) -> Exhibit | None:
    bundle = output["data"] if isinstance(output.get("data"), dict) else {}
    text = _joined(output.get("text") or bundle.get("text/plain") or output.get("evalue"))
    return _picture(bundle) or (Exhibit("text", text[:LONGEST_TEXT]) if text.strip() else None)


def _objects(stored: Any) -> list[dict[str, Any]]:
    items = (
        stored.values() if isinstance(stored, dict) else stored if isinstance(stored, list) else ()
    )
    return [item for item in items if isinstance(item, dict)][:MOST_PARTS]


def _joined(text: Any) -> str:
    """A notebook may store any text as a list of lines."""
    lines = text if isinstance(text, list) else [text]
    return "".join(line for line in lines if isinstance(line, str))


def _is_new(cell: Cell, gist: str, given: list[str]) -> bool:
    is_ours = "SelfCheck(" in cell.source or "_install_lincls(" in cell.source
    return bool(cell.source.strip()) and (not gist or gist not in given) and not is_ours


def _gist(cell: Cell) -> str:
    """Its letters and digits, which an editor or an export leaves as they are.

    A check is the same cell with its guard and without, and a statement with its rules.
    """
    source = re.sub(f"\n{re.escape(RULES)}.*", "", cell.source[:LONGEST_TEXT])
    return _letters(source).removesuffix(_letters(GUARD))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", text))


def _gist_of_check(name: str) -> str:
    return _gist(Cell("code", f"check{name}"))
