"""Makes each notebook of exercises/ a page in which it can be solved."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
from downloads import EXERCISES
from sphinx.application import Sphinx

from lincls.course.author.first_cell import FOLDED
from tools.exercise_pages import runtime
from tools.exercise_pages.handouts import master_of, page_cells
from tools.exercise_pages.markup import markdown_of

FOLDER = "_static/exercises"


def prepare_runtime(app: Sphinx) -> None:
    if app.builder.format == "html":
        app.config.exercises_runtime = runtime.prepare()


def read_source(app: Sphinx, page: str, source: list[str]) -> None:
    if not page.startswith(EXERCISES):
        return
    path, notebook = Path(app.env.doc2path(page)), nbformat.reads(source[0], as_version=4)
    for other in [master_of(path), *runtime.HERE.glob("*.py")]:
        app.env.note_dependency(str(other))
    texts = [
        markdown_of(cell, stored.metadata == FOLDED, path.name)
        for cell, stored in zip(page_cells(path), notebook.cells, strict=True)
    ]
    notebook.cells = [nbformat.v4.new_markdown_cell(text) for text in texts if text]
    notebook.metadata["mystnb"] = {"execution_mode": "off"}
    source[0] = nbformat.writes(notebook)


def add_script(app: Sphinx, page: str, _template: str, context: Any, _tree: Any) -> None:
    if not page.startswith(EXERCISES):
        return
    path, version = Path(app.env.doc2path(page)), app.config.exercises_runtime
    notebook = json.loads(path.read_bytes())
    cells = list(map(asdict, page_cells(path)))
    # A verdict is forgotten when the checks or the code that judges have changed.
    checks = next(cell["source"] for cell in cells if cell["role"] == "checks")
    data = {
        "name": path.stem,
        "edition": hashlib.sha256(f"{version}{checks}".encode()).hexdigest()[:8],
        "cells": cells,
        "notebook": notebook | {"cells": [cell | {"source": ""} for cell in notebook["cells"]]},
        "payload": [
            {"url": f"{context['pathto'](f'{FOLDER}/{name}.js', 1)}?v={version}", "size": size}
            for name, size in runtime.sizes().items()
        ],
    }
    text = json.dumps(data).replace("<", r"\u003c")
    context["body"] += f'<script id="lc-set" type="application/json">{text}</script>'
    context["body"] += (
        f'<script defer src="{context["pathto"](f"{FOLDER}/page.js", 1)}?v={version}"></script>'
    )
    context["licences"] = f"{FOLDER}/LICENSES.txt"
    app.add_css_file("exercises.css")


def publish_runtime(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.format == "html":
        runtime.publish(Path(app.outdir, FOLDER))


def pages_to_renew(app: Sphinx, *_changes: Any) -> list[str]:
    """They name the runtime by its digest, so that a browser's cache cannot mix two of them."""
    version = app.config.exercises_runtime
    before, app.env.exercises_runtime = getattr(app.env, "exercises_runtime", None), version  # type: ignore[attr-defined]
    return [page for page in app.env.found_docs if page.startswith(EXERCISES) and before != version]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("exercises_runtime", "", "")
    app.connect("builder-inited", prepare_runtime)
    app.connect("env-get-outdated", pages_to_renew)
    app.connect("source-read", read_source, priority=400)  # Before its links are converted.
    app.connect("html-page-context", add_script)
    app.connect("build-finished", publish_runtime)
    return {"parallel_read_safe": True}
