"""Offers every notebook in a form that starts on a clean machine, with the wheel that it installs.

The role {wheel}`text` links to the wheel.
"""

import json
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxRole

from lincls.course.author.first_cell import first_cell
from lincls.course.author.wheel import WHEEL_NAME, write_wheel
from tools.links.pages import standing_alone

FOLDER, EXERCISES = "_downloads", "exercises/"
HOW_TO_START = "book/preface", "running-the-notebooks"


def file_name(page: str) -> str:
    """As in book_01_margins.ipynb: the exercises, saved in the same folder, have the plain name."""
    return f"{page.replace('/', '_')}.ipynb"


class Wheel(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[Any]]:
        return [nodes.inline(self.rawtext, self.text, classes=["wheel"])], []


class Links(SphinxPostTransform):
    """Follows a chapter's link to its exercises with all that there is to download."""

    default_priority = 200
    formats = ("html",)

    def run(self, **_options: Any) -> None:
        for link in list(self.document.findall(addnodes.download_reference)):
            if link["reftarget"].startswith("../exercises/"):
                paragraph = link.parent
                place = paragraph.parent.index(paragraph) + 1
                paragraph.parent.insert(place, self._box(link))
        for text in list(self.document.findall(nodes.inline)):
            if "wheel" in text["classes"]:
                text.parent.replace(text, _download(text.astext(), WHEEL_NAME))

    def _box(self, link: addnodes.download_reference) -> nodes.container:
        page, (preface, section) = self.env.docname, HOW_TO_START
        name = Path(link["reftarget"]).stem
        address = self.app.builder.get_relative_uri(page, EXERCISES + name)
        solve = nodes.reference("", "Solve in the page", refuri=address, classes=["solve"])
        solve["internal"] = True
        if not page.endswith(f"/{name}"):  # A part's assignment, after the chapter's own set.
            return _buttons(solve, _download("The assignment", link["filename"]))
        files = {
            "The exercises": link["filename"],
            "This chapter": file_name(page),
            "The package": WHEEL_NAME,
        }
        box = _buttons(solve, *(_download(*file) for file in files.items()))
        guide = f"{self.app.builder.get_relative_uri(page, preface)}#{section}"
        advice = nodes.paragraph(
            "",
            "The page needs nothing installed. For a notebook, save the package in the same "
            "folder, or drag it into Colab's Files pane. Its first cell installs it. ",
            nodes.reference("", "How to start", refuri=guide, internal=True),
        )
        box.append(advice)
        return box


def _buttons(*links: nodes.reference) -> nodes.container:
    items = [nodes.list_item("", nodes.paragraph("", "", link)) for link in links]
    return nodes.container("", nodes.bullet_list("", *items), classes=["downloads"])


def _download(text: str, name: str) -> addnodes.download_reference:
    return addnodes.download_reference("", text, filename=name, reftarget=name)


def fill_menu(_app: Sphinx, page: str, _template: str, context: Any, _tree: Any) -> None:
    if context.get("page_source_suffix") == ".ipynb":
        context["downloads"] = {
            "This page as a notebook": f"{FOLDER}/{file_name(page)}",
            "The package that it needs": f"{FOLDER}/{WHEEL_NAME}",
        }
        if page.startswith(EXERCISES):  # Its Save button gives the notebook, with the answers.
            context["downloads"] = {"The package, for the notebook": f"{FOLDER}/{WHEEL_NAME}"}


def write_files(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    folder = Path(app.outdir, FOLDER)
    folder.mkdir(exist_ok=True)
    write_wheel(folder)
    for page in app.env.found_docs:
        if (source := Path(app.env.doc2path(page))).suffix == ".ipynb":
            if not page.startswith(EXERCISES):
                copy_with_first_cell(source, folder / file_name(page))
            Path(app.outdir, "_sources", f"{page}.ipynb").unlink(missing_ok=True)
    for notebook in folder.rglob("*.ipynb"):  # downloads.js says why.
        arguments = json.dumps([notebook.name, notebook.read_text("utf-8")])
        notebook.with_suffix(".ipynb.js").write_text(f"saveNotebook(...{arguments});", "ascii")


def copy_with_first_cell(source: Path, target: Path) -> None:
    notebook, cell = nbformat.read(source, as_version=4), first_cell()
    standing_alone(notebook)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(cell.source, id="install", **cell.stored))
    nbformat.write(notebook, target)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("wheel_name", WHEEL_NAME, "html")  # A new version renews every link.
    app.add_js_file("downloads.js")
    app.add_role("wheel", Wheel())
    app.add_post_transform(Links)
    app.connect("html-page-context", fill_menu)
    app.connect("build-finished", write_files)
    return {"parallel_read_safe": True}
