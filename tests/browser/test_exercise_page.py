"""What a reader does in a page of exercises. Python starts as seldom as the tests allow."""

import json
import re
import string
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from exercise_pages import HANDOUTS, Sheet
from notebooks import code_in, write_notebook
from pages import DESKTOP, PHONE, SITE
from playwright.sync_api import expect

from tools.exercise_pages.handouts import page_cells, solutions

HANDOUT = HANDOUTS[2]  # It has a drill.
NAME, RIGHT = f"exercises/{HANDOUT.stem}", solutions(HANDOUT)
ANSWERS = [cell for cell in page_cells(HANDOUT) if cell.role == "answer"]
VALUE = next(cell.task for cell in ANSWERS if "= ..." in cell.source)
FUNCTION = next(cell.task for cell in ANSWERS if cell.source.startswith("def "))
RIGHT_VALUE, RIGHT_FUNCTION = RIGHT[f"answer:{VALUE}"], RIGHT[f"answer:{FUNCTION}"]
WRONG_FUNCTION = f"def {FUNCTION}(*arguments):\n    return 7"
LOOP = "print('begun')\nwhile True:\n    pass"
MARKUP = "<img src=x onerror=alert(1)>"
CUT_OFF = """(boxes) => boxes.filter((box) =>
    box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1
    || getComputedStyle(box, "::after").content.includes("scroll")).map((box) => box.innerText)"""


def serious_faults(page):
    page.add_style_tag(content="* { transition: none !important; animation: none !important }")
    options = {"resultTypes": ["violations"], "preload": False}
    return [
        (rule["id"], node["html"][:150], node["failureSummary"])
        for rule in Axe().run(page, "body", options).response["violations"]
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


def type_every_key(sheet):
    """No shortcut of the site or of its theme may take one from an editor."""
    page, keys = sheet.page, f"{string.digits} {string.ascii_letters}{string.punctuation}"
    sheet.write(VALUE, "z")
    page.keyboard.press("ArrowLeft")  # Before a letter, no bracket or quote closes itself.
    page.keyboard.type(keys)
    for key in ("ArrowRight", "Escape", "Control+k"):
        page.keyboard.press(key)
    expect(page.locator("#pst-search-dialog input")).to_be_focused()
    page.keyboard.press("Escape")
    expect(sheet.editor(VALUE)).to_be_focused()
    page.keyboard.press("/")
    assert sheet.editor(VALUE).text_content() == f"{keys}z/"


@pytest.mark.parametrize("engine", ["chromium", "firefox"])
def test_an_endless_loop_is_stopped_loses_nothing_and_blocks_no_other_task(visit, engine):
    sheet = Sheet(page := visit(NAME, engine=engine)).wait()
    expect(sheet.check(FUNCTION, RIGHT_FUNCTION)).to_contain_text("Correct")
    sheet.write(VALUE, LOOP)
    sheet.press(VALUE, "Check")
    expect(sheet.cell(VALUE).locator(".lc-output")).to_contain_text("begun")
    sheet.press(VALUE, "Stop")
    expect(sheet.wait().verdict(VALUE)).to_contain_text("Stopped")

    page.reload()
    sheet.wait().expect_code(VALUE, LOOP)
    expect(sheet.verdict(FUNCTION)).to_contain_text("Correct")
    sheet.write(FUNCTION, WRONG_FUNCTION)
    assert sheet.check_all().standings()[VALUE] == "Stopped"
    expect(sheet.verdict(FUNCTION)).to_contain_text("Wrong on")


def test_by_keyboard_alone(visit):
    sheet = Sheet(page := visit(NAME)).wait()
    sheet.editor(FUNCTION).focus()
    for key in ("Control+a", "Delete"):
        page.keyboard.press(key)
    page.keyboard.type(f"def {FUNCTION}(*arguments):\nreturn 7")
    assert sheet.editor(FUNCTION).inner_text() == WRONG_FUNCTION
    page.keyboard.press("Tab")
    assert sheet.editor(FUNCTION).inner_text().endswith("\n        return 7")
    for key in ("Control+z", "Shift+Enter"):
        page.keyboard.press(key)
    assert sheet.editor(FUNCTION).inner_text() == WRONG_FUNCTION
    expect(sheet.verdict(FUNCTION)).to_contain_text("Wrong on")
    for key in ("Escape", "Tab", "Tab", "Enter"):  # To Check, and on to the hint.
        page.keyboard.press(key)
    expect(sheet.verdict(FUNCTION)).to_contain_text("Hint 1:")

    # A verdict and its points hold only for the code that was checked.
    expect(sheet.check(FUNCTION, RIGHT_FUNCTION)).to_contain_text("Correct")
    sheet.press(FUNCTION, "Reset")
    expect(sheet.cell(f"check:{FUNCTION}").get_by_text("before your last change")).to_be_visible()
    expect(sheet.bar.get_by_role("status")).to_contain_text("0 of")
    page.keyboard.press("Control+z")
    expect(sheet.cell(f"check:{FUNCTION}").get_by_text("before your last change")).to_be_hidden()

    # A flood of output scrolls on the screen, and nothing does on paper.
    sheet.check(VALUE, f"for k in range(999): print('x' * 200)  # {'y' * 200}\n{RIGHT_VALUE}")
    expect(sheet.verdict(VALUE)).to_be_in_viewport()
    output = sheet.cell(VALUE).locator(".lc-output")
    assert output.bounding_box()["height"] < 250
    output.press("PageDown")
    expect(output).not_to_have_js_property("scrollTop", 0)
    assert "mono" in sheet.editor(VALUE).evaluate("(e) => getComputedStyle(e).fontFamily").lower()
    assert serious_faults(page) == []
    page.set_viewport_size({"width": 500, "height": 900})
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    expect(page.locator("pre.scrolls").first).to_be_visible()
    page.emulate_media(media="print")
    assert page.locator("pre, .cm-scroller").evaluate_all(CUT_OFF) == []


def test_on_a_dark_phone_with_output_a_scratch_cell_and_a_drill(visit):
    sheet = Sheet(page := visit(NAME, PHONE, color_scheme="dark")).wait()
    expect(sheet.editor(VALUE)).to_have_attribute("autocorrect", "off")
    expect(sheet.check(VALUE, f"{VALUE} = {MARKUP!r}")).to_contain_text(MARKUP)
    printing = RIGHT_FUNCTION.replace("return ", "print(") + ")"
    expect(sheet.check(FUNCTION, printing)).to_contain_text(re.compile("print.*return"))
    sheet.check(FUNCTION, WRONG_FUNCTION)
    sheet.press(FUNCTION, "Scratch cell")
    deep = "def deep(): deep()\ndeep()"
    page.keyboard.insert_text(f"print({VALUE}, {FUNCTION}(), 'x' * 99)\nimport scipy\n{deep}")
    page.locator(".lc-added").get_by_role("button", name="Run").tap()
    for words in (f"{MARKUP} 7", "but not scipy", "RecursionError"):
        expect(page.locator(".lc-added .lc-output")).to_contain_text(words)

    drill = page.locator(".lc-drill").first
    drill.locator("input").first.fill("1000")
    page.keyboard.press("Enter")
    expect(drill).to_contain_text("Not right:")
    drill.get_by_role("button", name="Show the working").tap()
    expect(drill.get_by_role("status").last).not_to_be_empty()
    assert page.locator("article img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert serious_faults(page) == []
    drill.get_by_role("button", name="Another").tap()
    expect(drill.locator("input").first).to_have_value("")


@pytest.fixture
def address():
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.parametrize("engine", ["chromium", "firefox"])
def test_keys_and_checks_work_over_http_and_no_other_host_is_asked(request, address, engine):
    with request.getfixturevalue(engine).new_context(**DESKTOP) as context:
        page, asked = context.new_page(), []
        context.on("request", lambda request: asked.append(request.url[:100]))
        page.goto(f"{address}{NAME}.html")
        type_every_key(sheet := Sheet(page))
        expect(sheet.wait().check(VALUE, RIGHT_VALUE)).to_contain_text("Correct")
    assert any("site.zip" in url for url in asked)
    assert [url for url in asked if not url.startswith((address, "data:"))] == []


def without_python(page):
    """Writing and saving need none, so its scripts are not let into the page."""
    page.add_init_script("HTMLHeadElement.prototype.append = () => {}")
    return page


def test_two_tabs_keep_each_others_work_and_a_new_edition_keeps_all(browser):
    with browser.new_context(**DESKTOP) as context:
        first, second = (Sheet(without_python(context.new_page())) for _ in range(2))
        for sheet in (first, second):
            sheet.page.goto((SITE / f"{NAME}.html").as_uri())
        first.write(VALUE, "one = 1")
        second.write(FUNCTION, "two = 2")
        second.press(VALUE, "Scratch cell")
        second.page.keyboard.insert_text("three = 3")
        expect(first.page.locator(".lc-added")).to_contain_text("three = 3")
        first.expect_code(FUNCTION, "two = 2")
        second.expect_code(VALUE, "one = 1")

        # The page as it would be built with one task renamed, and with its cells moved by one.
        text = (SITE / f"{NAME}.html").read_text("utf-8").replace(f":{VALUE}", ":renamed")
        text = text.replace('"cells": [', '"cells": [{"id": "new", "role": "text", "source": ""}, ')
        first.page.route(
            f"**/{NAME}.html", lambda route: route.fulfill(body=text, content_type="text/html")
        )
        first.page.reload()
        first.expect_code(FUNCTION, "two = 2")
        expect(first.page.locator(".lc-added .cm-content")).to_have_text(["one = 1", "three = 3"])


def test_a_full_storage_is_told_and_the_work_can_still_be_saved(browser, tmp_path):
    with browser.new_context(**DESKTOP) as context:
        sheet = Sheet(page := without_python(context.new_page()))
        page.goto((SITE / f"{NAME}.html").as_uri())
        page.evaluate("""() => {
            for (let size = 2 ** 23; size >= 1; size /= 2) {
                try { localStorage.setItem(size, "x".repeat(size)); } catch {}
            }
        }""")
        sheet.write(VALUE, RIGHT_VALUE)
        expect(sheet.bar).to_contain_text("not keeping your work")
        assert RIGHT_VALUE in code_in(sheet.save(tmp_path / "saved.ipynb"))
        page.evaluate("localStorage.clear()")
        sheet.write(FUNCTION, "two = 2")
        expect(sheet.bar).not_to_contain_text("not keeping your work")
        page.reload()
        assert RIGHT_VALUE in code_in(sheet.save(tmp_path / "saved.ipynb"))


def test_loading_asks_before_it_replaces_work_and_refuses_what_is_not_this_set(visit, tmp_path):
    sheet = Sheet(page := visit(NAME)).wait()
    assert json.loads(sheet.save(tmp_path / "blank.ipynb").read_bytes()) == json.loads(
        HANDOUT.read_bytes()
    )
    sheet.write(FUNCTION, RIGHT_FUNCTION)
    notebook = json.loads(sheet.save(path := tmp_path / "edited.ipynb").read_bytes())
    note = {"cell_type": "markdown", "id": "mine", "metadata": {}, "source": MARKUP}
    notebook["cells"].insert(5, note)
    path.write_text(json.dumps(notebook))
    (tmp_path / "cut.ipynb").write_text(path.read_text()[:3000])

    sheet.write(VALUE, "mine = 1")
    expect(sheet.load(tmp_path / "cut.ipynb")).to_contain_text("damaged or cut short")
    expect(sheet.load(HANDOUTS[0])).to_contain_text("it is the set")
    sheet.load(path)
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    sheet.expect_code(VALUE, "mine = 1")
    news = sheet.load(path)
    with page.expect_download() as waiting:
        page.get_by_role("button", name="Save mine, then load").click()
    assert "mine = 1" in code_in(waiting.value.path())
    expect(news).to_contain_text("Loaded edited.ipynb. Press “Check all”")
    expect(page.locator(".lc-added .cm-content")).to_have_text(MARKUP)
    expect(sheet.check_all().verdict(FUNCTION)).to_contain_text("Correct")
    expect(news).not_to_contain_text("Check all")
    assert code_in(sheet.save(tmp_path / "again.ipynb")) == code_in(path)

    sheet.press(FUNCTION, "Reset")
    sheet.write(VALUE, "mine = 1")
    other = ['check = SelfCheck("Other", globals())', RIGHT_VALUE, WRONG_FUNCTION]
    other += [f'check("{task}")' for task in (VALUE, FUNCTION)]
    sheet.load(write_notebook(tmp_path / "other.ipynb", other))
    page.get_by_role("button", name="Take my code").click()
    expect(sheet.editor(FUNCTION)).to_contain_text("return 7")
    sheet.expect_code(VALUE, "mine = 1")
