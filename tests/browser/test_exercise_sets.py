"""Every set, answered in its page: the saved notebook earns the points that the page showed."""

import csv
import json

import nbformat
import pytest
from exercise_pages import HANDOUTS, POINTS, Sheet
from notebooks import code_in
from pages import PHONE, SITE

from lincls.cli import main
from lincls.course.sandbox import confinement
from tools.exercise_pages.handouts import master_of, page_cells, solutions

#: It spoils a list's first entry, and so leaves part of the points.
SPOIL = """
def _spoiled(right):
    if callable(right):
        return lambda *arguments: None
    if isinstance(right, str):
        return "b" if right == "a" else "a"
    wrong = np.array(right, dtype=float)
    wrong.flat[0] += 1234.5
    return wrong


{0} = _spoiled({0})"""

every_set = pytest.mark.parametrize("handout", HANDOUTS, ids=lambda path: path.stem)


def grades(master, folder):
    options = ["--unconfined"] * bool(confinement.unavailable())
    assert main(["grade", str(master), str(folder), "--out", f"{folder}_out", *options]) == 0
    with open(f"{folder}_out/grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@every_set
@pytest.mark.usefixtures("shared_fork_servers")
def test_the_saved_notebook_earns_what_the_page_showed(visit, handout, tmp_path):
    page = visit(f"exercises/{handout.stem}", PHONE)
    assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0
    cells = page_cells(handout)
    tasks = {cell.task: cell for cell in cells if cell.role == "check" and cell.task}
    sheet, right, shown = Sheet(page), solutions(handout), {}
    last_cells = {cell.task: cell.id for cell in cells if cell.role == "answer"}
    spoiled = {c: right[c] + SPOIL.format(task) for task, c in list(last_cells.items())[::2]}
    (folder := tmp_path / "saved").mkdir()
    for student, answers in [("right", right), ("wrong", spoiled)]:
        for cell, code in answers.items():
            sheet.write(cell, code)
        shown[student] = sheet.wait().check_all().standings()
        nbformat.validate(nbformat.read(sheet.save(folder / f"{student}.ipynb"), 4))
    for drill in page.locator(".lc-drill").all():
        drill.locator("input").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.close()

    earned = grades(master_of(handout), folder)
    assert earned["right"]["score"] == earned["right"]["max_score"] != earned["wrong"]["score"]
    for student, standings in shown.items():
        assert list(standings) == list(tasks)
        for task, standing in standings.items():
            if found := POINTS.fullmatch(standing):
                least, most = float(found[1]), float(found[2] or found[1])
                assert least <= float(earned[student][task]) <= most, (student, task, standing)
                assert student == "wrong" or least == most, (task, standing)
            else:
                assert standing == "Needs the notebook", (student, task, standing)
                assert tasks[task].lacks, (student, task)


@every_set
def test_a_page_holds_the_handout_and_no_solution(handout):
    text = (SITE / "exercises" / f"{handout.stem}.html").read_text("utf-8")
    data = json.loads(text.partition('type="application/json">')[2].partition("</script>")[0])
    assert [c["source"] for c in data["cells"] if c["role"] not in ("text", "written")] == code_in(
        handout
    )
    assert "SOLUTION" not in text
    assert f"../exercises/{handout.stem}.html" in (SITE / "book/index.html").read_text("utf-8")
    link = f'class="solve reference internal" href="../exercises/{handout.stem}.html"'
    assert any(link in page.read_text("utf-8") for page in SITE.glob("book/[0-9]*.html"))
    assert f'"exercises/{handout.stem}.html"' in (SITE / "passages.js").read_text("ascii")


def test_only_these_pages_load_python_and_its_licences_are_shipped():
    loading = {p for p in SITE.rglob("*.html") if "_static/exercises" in p.read_text("utf-8")}
    assert loading == {SITE / "exercises" / f"{handout.stem}.html" for handout in HANDOUTS}
    notices = (SITE / "_static/exercises/LICENSES.txt").read_text("utf-8")
    for words in ("Mozilla Public", "Python Software Foundation", "NumPy Developers", "Haverbeke"):
        assert words in notices
