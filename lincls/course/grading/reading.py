"""What can be told of a notebook or a script without running it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from lincls.course.grading.scripts import read_script
from lincls.course.lms.files import File
from lincls.course.notebooks import TITLE, Cell, code_of, defines, read_notebook

IMPORT = re.compile(r"\bfrom[ \t]+\.?([\w.]+)[ \t]+import\b|(?:\bimport|%run)[ \t]+([-\w./, ]+)")
QUOTED = re.compile(r"""(?=["']([^"'\n]{1,200})["'])""")
COMMENT = re.compile(r"(?m)(?:^|[ \t])#.*")
STUB = re.compile(r"=\s*\.\.\.\s*$|\braise NotImplementedError\b")


@dataclass(frozen=True, eq=False)
class Document:
    file: File
    cells: list[Cell]
    python: tuple[int, ...] | None = None

    @cached_property
    def code(self) -> str:
        return "\n".join(code_of(self.cells))

    @cached_property
    def titles(self) -> list[str]:
        """The assignments that it says it is for."""
        return [found[2] for found in TITLE.finditer(self.code)]

    @cached_property
    def mentions(self) -> set[str]:
        return mentions_in(self.code)


def read_document(file: File, largest: int) -> Document:
    content = file.read(largest)
    if file.suffix == ".py":
        return Document(file, read_script(content))
    return Document(file, *read_notebook(content))


def mentions_in(code: str) -> set[str]:
    """The modules that the code imports, and the texts in it that could be relative paths."""
    code = COMMENT.sub("", code)
    imported = " ".join(first + second for first, second in IMPORT.findall(code))
    names = re.findall(r"[-\w./]+", imported)
    modules = {f"{part}.py" for name in names for part in name.split(".")}
    return {text.removeprefix("./") for text in names + QUOTED.findall(code)} | modules


def is_mentioned(path: PurePosixPath, mentions: set[str]) -> bool:
    """By its own name, or by that of its top folder, which may be a package."""
    top = path.parts[0]
    names = {str(path), top, f"{top}/", f"{top}.py"} if path.parts[1:] else {top}
    return not names.isdisjoint(mentions)


def lines_of(code: str) -> list[str]:
    return [line.rstrip() for line in COMMENT.sub("", code).split("\n") if line.strip()]


def answered(code: str, tasks: list[str]) -> set[str]:
    """The tasks whose definition is more than the handout's blank, be it right or wrong."""
    lines, found = lines_of(code), set()
    for k, line in enumerate(lines):
        for task in tasks:
            is_open = task in line and task not in found and not line[0].isspace()
            if is_open and defines(line, task) and not _is_blank(lines[k : k + 200]):
                found.add(task)
    return found


def _is_blank(lines: list[str]) -> bool:
    for k, line in enumerate(lines):
        if (k and line[0] not in " \t)") or re.search(r"\breturn\b", line):
            return False
        if STUB.search(line):
            return True
    return False
