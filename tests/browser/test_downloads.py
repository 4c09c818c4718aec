"""Every notebook that the site offers starts on a clean machine, with the wheel beside it."""

import io
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote

import nbformat
from notebooks import ROOT, code_in
from pages import CHAPTER_PAGES, PAGES, SITE, every_page, every_screen
from playwright.sync_api import expect

from lincls.course.author.first_cell import first_cell
from lincls.course.author.wheel import WHEEL_NAME


def offered(name, suffix):
    page = SITE / f"{name}.html"
    links = re.findall(rf'href="([^"]+\.{suffix})"', page.read_text("utf-8"))
    return {(page.parent / unquote(link)).resolve() for link in links}


@every_page
def test_a_page_offers_its_notebooks_with_the_first_cell_and_the_wheel(name):
    source, expected = ROOT / f"{name}.ipynb", []
    if source.exists():
        expected.append([first_cell().source, *code_in(source)])
    if name in CHAPTER_PAGES:
        sets = {source.name, *re.findall(r"exercises/(part\w+\.ipynb)", source.read_text("utf-8"))}
        expected += [code_in(ROOT / "exercises" / file) for file in sets]
    notebooks = offered(name, "ipynb")
    assert sorted(map(code_in, notebooks)) == sorted(expected)
    assert len({path.name for path in notebooks}) == len(notebooks)
    for path in notebooks:
        assert code_in(path)[0] == first_cell().source
        nbformat.validate(nbformat.read(path, 4))
        assert path.with_suffix(".ipynb.js").exists()
    wheels = [path.name for path in offered(name, "whl") if zipfile.is_zipfile(path)]
    assert wheels == [WHEEL_NAME] * (source.exists() or name == "book/preface")


def saved(page, link):
    """The name and the content of the file that a click on `link` saves."""
    with page.expect_download() as waiting:
        link.click()
    return waiting.value.suggested_filename, Path(waiting.value.path()).read_bytes()


@every_screen
def test_a_click_saves_each_file_and_the_advice_leads_to_the_preface(visit, screen):
    page = visit(CHAPTER_PAGES[0], screen)
    box = page.locator(".downloads")
    files = dict(saved(page, link) for link in box.locator("li a.download").all())
    assert list(files) == ["01_margins.ipynb", "book_01_margins.ipynb", WHEEL_NAME]
    assert files["01_margins.ipynb"] == (ROOT / "exercises/01_margins.ipynb").read_bytes()
    assert "lincls/losses.py" in zipfile.ZipFile(io.BytesIO(files[WHEEL_NAME])).namelist()
    in_prose = page.get_by_role("link", name="the exercise notebook")
    assert saved(page, in_prose) == ("01_margins.ipynb", files["01_margins.ipynb"])
    box.get_by_role("link", name="How to start").click()
    expect(page.get_by_role("heading", name="Running the notebooks")).to_be_in_viewport()


def test_the_bars_menu_saves_them_too(visit):
    page = visit(PAGES[0])
    for text, name in [("notebook", "book_index.ipynb"), ("package", WHEEL_NAME)]:
        page.get_by_role("button", name="Download").click()
        link = page.locator("#download-menu a", has_text=text)
        assert saved(page, link) == (name, (SITE / "_downloads" / name).read_bytes())
