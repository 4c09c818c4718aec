"""A page of exercises from file://: the wait until Python is ready, and the wait for a verdict.

Both are wall times in Chromium. Each start is in a new profile, with nothing cached.
"""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tools.exercise_pages.handouts import page_cells, solutions

ROOT = Path(__file__).parents[1]
#: Gives the page's clock, in seconds, when it next has nothing to do.
IDLE = """() => new Promise((resolve) => {
  const look = () => document.querySelector(".lc-bar[data-state=ready]")
    ? resolve(performance.now() / 1000) : setTimeout(look, 2);
  look();
})"""
CHECK = f"""async (button) => {{
  const began = performance.now() / 1000;
  button.click();
  return await ({IDLE})() - began;
}}"""


def measure() -> Iterator[dict[str, str]]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for handout in sorted(ROOT.glob("exercises/*.ipynb")):
            with browser.new_context() as context:
                page = context.new_page()
                page.goto((ROOT / "_build/html/exercises" / f"{handout.stem}.html").as_uri())
                ready, checks = page.evaluate(IDLE), _checks(page, handout)
            yield {
                "Set": handout.stem,
                "Ready, s": f"{ready:.1f}" + " **missed**" * (ready > 5),
                "Median check, ms": f"{1000 * statistics.median(checks):.0f}",
                "Slowest check, s": f"{max(checks):.1f}",
            }


def _checks(page: Page, handout: Path) -> list[float]:
    """Each task's first check, with the master's solutions, from the top down."""
    right, seconds = solutions(handout), []
    for cell in page_cells(handout):
        holder = page.locator(f'[data-cell="{cell.id}"]')
        if cell.role == "answer":
            holder.locator(".cm-content").focus()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(right[cell.id])
        elif cell.role == "check" and cell.task and not cell.lacks:
            seconds.append(holder.get_by_role("button", name="Check").evaluate(CHECK))
    return seconds
