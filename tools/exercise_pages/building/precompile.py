"""Adds bytecode for all that a page imports. Compiling it would take most of a page's start."""

import sys
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from py_compile import PycInvalidationMode, compile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

SITE = "/site"
USED = ["lincls.course.page.desk", "lincls.course.drills", "lincls.datasets", "numpy.random"]
USED += ["numpy.ma", "numpy.linalg", "_colorize", "csv", "encodings.cp437", "statistics"]


def with_bytecode(archive: str, folder: str, target: str) -> None:
    """`folder` is where Python finds the archive's files: the archive itself, or its unpacking."""
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with ZipFile(archive) as old:
        files = {name: old.read(name) for name in old.namelist()}
    for name in [name for name in files if name.endswith(".py") and f"{folder}/{name}" in loaded]:
        Path("/tmp/source.py").write_bytes(files[name])
        mode = PycInvalidationMode.UNCHECKED_HASH
        compile("/tmp/source.py", "/tmp/code", f"{folder}/{name}", True, invalidation_mode=mode)
        place = f"{name}c" if folder == archive else cache_from_source(name)
        files[place] = Path("/tmp/code").read_bytes()
    with ZipFile(target, "w") as new:
        for name, content in files.items():
            new.writestr(ZipInfo(name), content, ZIP_DEFLATED)


ZipFile("/tmp/site.zip").extractall(SITE)
sys.path.append(SITE)
for module in USED:
    import_module(module)
library = next(path for path in sys.path if path.endswith(".zip"))
with_bytecode(library, library, "/tmp/python_stdlib.zip")
with_bytecode("/tmp/site.zip", SITE, "/tmp/site.zip")
