"""A student at work on a set in JupyterLab. The tests share one notebook, and run in this order."""

import time

import nbformat
import pytest
from lab import SLOW, cell_with, command, rewrite, wait_for_the_kernel
from notebooks import ROOT
from playwright.sync_api import expect

from lincls.course import drills

pytestmark = pytest.mark.xdist_group("a set in JupyterLab")

RIGHT = "def margins(X, y, w, w0):\n    return y * (X @ w - w0)"
LOOPS = "def margins(X, y, w, w0):\n    open('looping', 'w').close()\n    while True: pass"
PRACTICE = [
    "from lincls.course import drills, labs\ndrills.ranking(seed=1)",
    "labs.compare_roc(lambda y, score: ([0, 1], [0, 1]), [-1, -1, 1, 1], [1, 2, 3, 10])",
]


@pytest.fixture(scope="module")
def page(browser, lab):
    """Set 1, a drill and a lab, with every cell run."""
    folder, address = lab
    notebook = nbformat.read(ROOT / "exercises/01_margins.ipynb", as_version=4)
    notebook.cells += map(nbformat.v4.new_code_cell, PRACTICE)
    nbformat.write(notebook, folder / "set.ipynb")
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:
        page = context.new_page()
        page.goto(address.format("set.ipynb"))
        wait_for_the_kernel(page)
        command(page, "notebook:run-all-cells")
        expect(output_of(page, "compare_roc")).to_contain_text("Your area", timeout=SLOW)
        yield page


def output_of(page, source):
    return cell_with(page, source).locator(".jp-OutputArea")


def shows(output, text):
    expect(output).to_contain_text(text, use_inner_text=True)


def lacks(output, text):
    expect(output).not_to_contain_text(text, use_inner_text=True)


def press(output, label):
    output.get_by_role("button", name=label, exact=True).click()


@pytest.fixture
def check(page):
    return output_of(page, 'check("margins")')


@pytest.fixture
def progress(page):
    return output_of(page, "check.progress()")


def test_the_cells_that_set_up_stay_small_when_clicked(page):
    for words in ("Run this cell first", "Run this cell too"):
        cell = page.locator(".jp-CodeCell", has_text=words)
        cell.locator(".jp-Placeholder-content").click()
        expect(cell.locator(".cm-content")).to_be_visible()
        assert cell.bounding_box()["height"] < 250


def test_a_check_says_what_is_wrong_and_what_was_printed(page, check, progress):
    shows(progress, "0 of 9 tasks")
    shows(check, "Not answered yet")
    press(check, "Show hint 1 of 2")
    shows(check, "Hint 1")
    lacks(check, "Hint 2")
    rewrite(
        page, "def margins", "def margins(X, y, w, w0):\n    print('<b>')\n    return X @ w - w0"
    )
    press(check, "Check again")
    for text in ("These are scores.", "found: array([ 2.,  2., -1.])", "printed: <b>"):
        shows(check, text)


def test_checking_all_again_renews_each_tasks_own_panel(page, check, progress):
    rewrite(page, "def margins", RIGHT)
    press(progress, "Check all again")
    shows(progress, "1 of 9 tasks")
    shows(check, "Correct")


@pytest.mark.parametrize("way", ["Check again", "Check all again", "its cell"])
def test_a_check_that_is_interrupted_says_so(page, lab, check, progress, way):
    rewrite(page, "def margins", LOOPS)
    if way == "its cell":
        cell_with(page, 'check("margins")').locator(".cm-content").press("Control+Enter")
    else:
        press(check if way == "Check again" else progress, way)
        shows(page.locator(".jp-Notebook"), "Checking margins")
    deadline = time.monotonic() + SLOW / 1000
    while not (lab[0] / "looping").exists():
        assert time.monotonic() < deadline
        page.wait_for_timeout(20)
    command(page, "notebook:interrupt-kernel")
    shows(check, "margins: Stopped (in the line: while True: pass)")
    shows(progress, "Stopped")
    shows(progress, "0 of 9 tasks")
    lacks(page.locator(".jp-Notebook"), "Traceback")
    lacks(page.locator(".jp-Notebook"), "Checking")
    (lab[0] / "looping").unlink()
    rewrite(page, "def margins", RIGHT)
    cell_with(page, 'check("margins")').locator(".cm-content").press("Control+Enter")
    shows(check, "Correct")
    shows(progress, "1 of 9 tasks")


def test_a_figure_follows_the_students_code(page):
    figure = page.locator(".jp-OutputArea", has=page.locator(".widget-slider")).first
    shows(figure, "This figure runs your code")
    rewrite(page, "def error_counts", "error_counts = lambda *rules: [1234]")
    figure.locator(".noUi-handle").first.press("ArrowRight")
    shows(figure, "1234 errors")

    roc = output_of(page, "compare_roc")
    shows(roc, "Your area is 0.500 and should be 1.000")
    roc.locator(".noUi-handle").press("Home")
    shows(roc, "should be 0.750")


def test_a_drill_is_answered_by_keyboard(page):
    drill, twin = output_of(page, "drills.ranking"), drills.ranking(seed=1)
    auc = drill.get_by_label("auc")
    auc.press_sequentially(f"{twin.problem.answers['auc']:.2f}")
    auc.press("Enter")
    shows(drill, "Right: auc. Left empty: ap,")
    page.wait_for_timeout(600)  # Until a key is no longer taken for one that Enter overtook.
    auc.press("Backspace")
    lacks(drill, "✓")
    lacks(drill, "Right:")
    drill.get_by_label("recall").fill("9")
    press(drill, "Check")
    shows(drill, "✗")
    lacks(drill, "pairs")
    press(drill, "Show the working")
    shows(drill, "pairs")
    press(drill, "Another")
    shows(drill, twin.another().problem.statement.splitlines()[-2])
    lacks(drill, "pairs")
    lacks(drill, "✗")


def test_a_reopened_set_shows_its_last_verdicts_and_what_to_run(page, check, progress):
    press(progress, "Check all again")
    shows(output_of(page, 'check("error_counts")'), "found: [1234]")
    lacks(progress, "Checking")
    lacks(check, "run the cells above")
    command(page, "docmanager:save")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    shows(check, "run the cells above")
    lacks(check, "Check again")
    page.reload()
    wait_for_the_kernel(page)
    for output, text in [
        (check, "Correct"),
        (output_of(page, 'check("error_counts")'), "found: [1234]"),
        (progress, "1 of 9 tasks"),
        (output_of(page, "drills.ranking"), "Draw the ROC"),
    ]:
        shows(output, text)
        shows(output, "run the cells above")
    expect(check).to_contain_text("model not found")  # Lab has given up on the widget,
    for words in ("model not found", "Loading widget"):  # and the reader sees none of that.
        lacks(check, words)

    for source in ('check("margins")', "check.progress()"):
        cell_with(page, source).locator(".cm-content").press("Control+Enter")
        expect(output_of(page, source)).to_have_text("Run the cells above first.")
