"""Works in a page of exercises as a reader does."""

import re
from pathlib import Path

from notebooks import ROOT
from playwright.sync_api import expect

HANDOUTS = sorted(ROOT.glob("exercises/*.ipynb"))
POINTS = re.compile(r"([\d.]+)(?: to ([\d.]+))? of [\d.]+ points?")


class Sheet:
    def __init__(self, page):
        self.page, self.bar = page, page.locator(".lc-bar")

    def wait(self):
        """Until Python has started and has nothing to do."""
        idle = self.page.locator(".lc-bar[data-state=ready]:not([aria-busy])")
        idle.wait_for(timeout=300_000)
        return self

    def cell(self, name):
        """By its id, or by the name of the task that it answers."""
        return self.page.locator(f'[data-cell="{name if ":" in name else f"answer:{name}"}"]')

    def editor(self, name):
        return self.cell(name).locator(".cm-content")

    def write(self, name, code):
        self.editor(name).focus()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def expect_code(self, name, code):
        lines = self.editor(name).locator(".cm-line")
        expect(lines).to_have_text(code.split("\n"))

    def press(self, task, words):
        self.cell(f"check:{task}").get_by_role("button", name=words).click()

    def verdict(self, task):
        return self.cell(f"check:{task}").locator(".lc-verdict")

    def check(self, task, code):
        self.write(task, code)
        self.press(task, "Check")
        return self.wait().verdict(task)

    def check_all(self):
        self.bar.get_by_role("button", name="Check all").click()
        return self.wait()

    def standings(self):
        """What the panel of progress says of each task."""
        rows = self.page.locator(".lc-progress div:has(> span + b + b)").evaluate_all(
            "rows => rows.map((row) => [row.lastChild.textContent, row.firstChild.textContent])"
        )
        return dict(rows)

    def save(self, path):
        with self.page.expect_download() as waiting:
            self.bar.get_by_role("button", name="Save").click()
        path.write_bytes(Path(waiting.value.path()).read_bytes())
        return path

    def load(self, path):
        with self.page.expect_file_chooser() as waiting:
            self.bar.get_by_role("button", name="Load").click()
        waiting.value.set_files(path)
        return self.bar.locator(".lc-news")
