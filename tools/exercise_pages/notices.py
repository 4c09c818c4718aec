"""The licences of what the pages of exercises redistribute."""

import json
from pathlib import Path
from zipfile import ZipFile

PYODIDE = """Pyodide {version} is under the Mozilla Public License 2.0
(https://mozilla.org/MPL/2.0/). Its source is at https://github.com/pyodide/pyodide/tree/{version}
Here its scripts are bundled, and bytecode is added to its standard library.
It is built with Emscripten, and holds CPython and the libraries that CPython uses.
Their licences follow."""


def notices(cache: Path) -> str:
    texts = {}
    for name in json.loads((cache / "packages.json").read_text("utf-8")):
        folder = cache / "node_modules" / name
        version = json.loads((folder / "package.json").read_text("utf-8"))["version"]
        if name == "pyodide":  # Its package has no file of a licence.
            held = (Path(__file__).parent / "pyodide_licenses.txt").read_text("utf-8")
            texts[f"{name} {version}"] = f"{PYODIDE.format(version=version)}\n\n{held}"
        else:
            texts[f"{name} {version}"] = next(folder.glob("LICENSE*")).read_text("utf-8")
    with ZipFile(next(cache.glob("numpy-*.whl"))) as numpy:
        names = (name for name in numpy.namelist() if "/licenses/" in name and name[-1] != "/")
        texts |= {name: numpy.read(name).decode(errors="replace") for name in names}
    rule = "=" * 80
    return "\n\n".join(f"{rule}\n{name}\n{rule}\n\n{text.strip()}" for name, text in texts.items())
