"""Search by passage. Sphinx's own finds whole pages, and from file:// it cannot show their text.

Each heading, paragraph, caption and row gets an id. search.js finds them, and marks the words.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from docutils import nodes
from downloads import EXERCISES
from sphinx import addnodes
from sphinx.application import Sphinx

from tools.links.extension import book_in

INDEX = "passages.js"
REFERENCE = "book/api"
#: What follows the term in "*area under the curve*, AUC".
ABBREVIATION = re.compile(r"^\w[ ,(]*(?:or )?([A-Z]{2,})\b")
UNREAD = nodes.raw | nodes.math_block | nodes.Invisible


def _passages(node: nodes.Node) -> Iterator[nodes.Element]:
    if not isinstance(node, nodes.Element) or isinstance(node, UNREAD):
        return
    if {"toctree-wrapper", "cell_output", "tag_hide-input"}.intersection(node["classes"]):
        return
    if isinstance(node, nodes.TextElement | nodes.row):
        yield node
    else:
        for child in node.children:
            yield from _passages(child)


def _text(node: nodes.Node) -> str:
    """With each formula between backticks, which no prose holds."""
    if isinstance(node, nodes.math):
        return f"`{node.astext()}`"
    if isinstance(node, nodes.Text):
        return node.astext().replace("`", "'")
    if isinstance(node, addnodes.desc_signature):
        return node["fullname"]
    between = " · " if isinstance(node, nodes.row) else ""
    return between.join(_text(part) for part in node.children if not isinstance(part, UNREAD))


def _subjects(passage: nodes.Element) -> list[str]:
    """What a passage is about: a title, the terms that it defines, or the entries of a row."""
    if isinstance(passage, nodes.title | addnodes.desc_signature):
        return [_text(passage)]
    if isinstance(passage, nodes.row):
        return list(map(_text, passage.children))
    subjects = []
    for term, after in pairwise([*passage.children, nodes.Text("")]):
        if isinstance(term, nodes.strong | nodes.emphasis):
            subjects += [_text(term), *ABBREVIATION.findall(f"{_text(term)[-1]}{_text(after)}")]
    return subjects


def read_page(app: Sphinx, tree: nodes.document, page: str) -> None:
    if app.builder.format != "html":
        return
    targets = book_in(Path(app.srcdir)).catalogue.targets
    sections: list[dict[str, Any]] = []
    for k, passage in enumerate(list(_passages(tree))):
        is_title = isinstance(passage, nodes.title)
        holder = passage.parent if is_title else passage
        holder["ids"] = holder["ids"] or [f"passage-{k}"]
        text, subjects = " ".join(_text(passage).split()), _subjects(passage)
        if is_title and (target := targets.get(holder.get("label"))):  # Its number comes later.
            text = f"{target.name} {text.removeprefix(target.kind.title())}"
            subjects.append(target.name)
        opens = is_title and isinstance(holder, nodes.section)
        if opens or isinstance(passage, addnodes.desc_signature):
            sections.append({"title": text, "passages": []})
        if sections:
            is_code = isinstance(passage, nodes.literal_block | nodes.doctest_block)
            sections[-1]["passages"].append([holder["ids"][0], text, subjects, is_code])
    number = ".".join(map(str, app.env.toc_secnumbers.get(page, {}).get("", ())))
    content = {
        "address": app.builder.get_target_uri(page),
        "title": f"{number} {app.env.titles[page].astext()}".strip(),
        "isChapter": bool(number),
        "isReference": page.startswith(REFERENCE),
        "isExercises": page.startswith(EXERCISES),
        "sections": sections,
    }
    _stored(app, page).parent.mkdir(parents=True, exist_ok=True)
    _stored(app, page).write_text(json.dumps(content, separators=(",", ":")), "ascii")


def _stored(app: Sphinx, page: str) -> Path:
    """A later build writes only the pages that have changed."""
    return Path(app.doctreedir, f"{page}.passages.json")


def add_page(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    pages = (_stored(app, page).read_text("ascii") for page in app.env.collect_relations())
    Path(app.outdir, INDEX).write_text(f"const PAGES = [{','.join(pages)}];", "ascii")
    app.env.domaindata["math"]["has_equations"]["search"] = True  # The passages have formulas.
    yield "search", {"title": "Search", "index": INDEX}, "search.html"


def replace_sphinxs_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def drop_sphinxs_marker(_app: Sphinx, _page: str, _template: str, context: Any, _tree: Any) -> None:
    scripts = context["script_files"]
    scripts[:] = [file for file in scripts if "sphinx_highlight" not in str(file.filename)]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_js_file("search.js")
    app.add_css_file("search.css")
    app.connect("builder-inited", replace_sphinxs_search)
    app.connect("doctree-resolved", read_page, priority=900)
    app.connect("html-collect-pages", add_page)
    app.connect("html-page-context", drop_sphinxs_marker, priority=900)
    return {"parallel_read_safe": True}
