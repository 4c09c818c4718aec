"""Makes the site a printed book: it gains parts and appendices, and nothing in it folds."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from docutils import nodes
from downloads import EXERCISES
from folds import SETUP, code_cells, source_of
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import is_exercise_node, solution_node


class ForPaper(SphinxPostTransform):
    default_priority = 5  # Before myst-nb makes its buttons.
    formats = ("latex",)

    def run(self, **_options: Any) -> None:
        self._drop_exercises()
        self._drop_folded_code()
        self._put_solutions_last()
        self._put_setup_last()
        self._open_parts()
        for link in list(self.document.findall(addnodes.download_reference)):
            link.parent.replace(link, nodes.Text(link.astext()))

    def _drop_exercises(self) -> None:
        for page in list(self.document.findall(addnodes.start_of_file)):
            if page["docname"].startswith(EXERCISES):
                page.parent.remove(page)

    def _drop_folded_code(self) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if "tag_hide-input" in cell["classes"]:
                cell.attributes.pop("hide_mode", None)
                del cell[0]

    def _put_solutions_last(self) -> None:
        for section in list(self.document.findall(nodes.section)):
            if solutions := [part for part in section if isinstance(part, solution_node)]:
                section[:] = [part for part in section if not isinstance(part, solution_node)]
                section += [_heading("Solutions"), *solutions]

    def _put_setup_last(self) -> None:
        """The code that is printed needs it, so it cannot be left out."""
        for page in self.document.findall(addnodes.start_of_file):
            cells = [cell for cell in code_cells(page) if SETUP in cell["classes"]]
            if sources := list(filter(None, map(source_of, cells))):
                for source in sources:
                    source.parent.remove(source)
                page.next_node(nodes.section).extend([_heading("Set-up code"), *sources])

    def _open_parts(self) -> None:
        openings = {
            part["includefiles"][0]: _opening(part)
            for part in self.env.tocs[self.config.root_doc].findall(addnodes.toctree)
        }
        for page in self.document.findall(addnodes.start_of_file):
            if page["docname"] in openings:
                page.insert(0, _latex(openings[page["docname"]]))


class MendLinks(SphinxPostTransform):
    """Two kinds of link that sphinx-exercise and sphinx-proof lose on paper."""

    default_priority = 15  # After links are resolved, and before sphinx-exercise rewrites them.
    formats = ("latex",)

    def run(self, **_options: Any) -> None:
        for link in self.document.findall(addnodes.number_reference):
            if "refuri" in link:  # To a problem in another chapter.
                link["refid"] = link["refuri"].partition("#")[2]
        # A theorem finds its chapter by the title, in which a quote may since have been curled.
        for page in self.document.findall(addnodes.start_of_file):
            if chapter := page.next_node(nodes.section):
                chapter["names"].append(self.env.titles[page["docname"]].astext().lower())


class Boxes(SphinxPostTransform):
    """Sphinx would set every box alike, and its title plainly. paper.sty needs their kinds."""

    default_priority = 200  # After `labels`.
    formats = ("latex",)

    def run(self, **_options: Any) -> None:
        for box in list(self.document.findall(nodes.Admonition)):
            if not (kind := _kind(box)):
                continue
            if isinstance(box, solution_node):
                del box[0].next_node(nodes.reference)[1:]  # The problem's name and stars.
            elif isinstance(box[0], nodes.title):
                for label in [part for part in box[0] if isinstance(part, nodes.inline)]:
                    role = _latex(rf"\DUrole{{{','.join(label['classes'])}}}{{")
                    box[0].replace(label, [role, *label.children, _latex("}")])
            wrapper = nodes.container(classes=[kind])
            box.parent.replace(box, wrapper)
            wrapper += box


def _kind(box: nodes.Element) -> str | None:
    if is_exercise_node(box) or isinstance(box, solution_node):
        return "problem"
    if "realtype" in box:
        is_proved = box["realtype"] not in ("definition", "algorithm", "example", "remark")
        return "theorem" if is_proved else "definition"
    return next((kind for kind in ("proof", "question") if kind in box["classes"]), None)


def _heading(text: str) -> nodes.rubric:
    heading = nodes.rubric("", text)
    heading["heading-level"] = 2
    return heading


def _latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")


def unpack_fonts(app: Sphinx) -> None:
    """XeLaTeX cannot read the site's fonts as they are packed."""
    if app.builder.format == "latex":
        for font in Path(app.srcdir, "book/_static/fonts").glob("*.woff2"):
            subprocess.run(["woff2_decompress", shutil.copy(font, app.outdir)], check=True)


def _opening(part: addnodes.toctree) -> str:
    """Chapters are numbered as on the site: not at all before the first part, and from 1 in it."""
    if not part["caption"]:
        return r"\setcounter{secnumdepth}{-2}"
    if not part["numbered"]:
        return r"\appendix\setcounter{secnumdepth}{0}\addtocontents{toc}{\setcounter{tocdepth}{0}}"
    return rf"\setcounter{{secnumdepth}}{{1}}\part{{{part['caption'].partition('. ')[2]}}}"


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_post_transform(ForPaper)
    app.add_post_transform(MendLinks)
    app.add_post_transform(Boxes)
    app.connect("builder-inited", unpack_fonts)
    return {"parallel_read_safe": True}
